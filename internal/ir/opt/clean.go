package opt

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Sweep only removes dead code. It takes any function.
func Sweep(f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	r.Drop = analysis.Of(f).Dead()
	return r.Run()
}

// clean takes any function. It drops dead code and loop parameters that never change, turns
// small branches into selects (speculate.go), and reuses what has been loaded or stored (memory.go).
// The builder folds whatever that uncovers. It is linear in the instructions.
//
//	store %p %a; if %c { %x = load %p; break %x } else { break 0 }   =>   store %p %a; select %c %a 0
//
// That example takes two runs: the branch is small only once its load has gone.
func clean(m *ir.Module, f *ir.Func, opts Options) *ir.Func {
	c := cleaner{Rewriter: ir.NewRewriter(f), f: analysis.Of(f)}
	c.Drop = c.f.Dead()
	c.memory = newMemoryTracker(m, c.Rewriter, opts)
	c.Visit = c.visit
	return c.Run()
}

type cleaner struct {
	*ir.Rewriter
	f      *analysis.Func
	memory *memoryTracker
}

func (c *cleaner) visit(v ir.Value) bool {
	switch op := c.f.Op(v); {
	case op == ir.OpLoop:
		c.loop(v)
	case op.Opens() && canSpeculate(c.Rewriter, v):
		speculate(c.Rewriter, v)
	case op.Reads() || op.Writes():
		c.memory.copy(v)
	default:
		return false
	}
	return true
}

func (c *cleaner) loop(loop ir.Value) {
	f := c.f
	for i, init := range f.Operands(loop) {
		param := f.Receiver(loop, i)
		if c.Drop[param] {
			continue
		}
		changes := false
		f.EachSource(param, func(source ir.Value) { changes = changes || source != init && source != param })
		if !changes {
			c.Drop[param] = true
			c.Set(param, c.Get(init))
		}
	}
	repeats := false
	for exit := range f.Exits(loop) {
		repeats = repeats || f.Op(exit) == ir.OpContinue
	}
	if repeats {
		c.memory.enterLoop(loop)
		c.Open(loop)
	} else { // as in do { } while (0)
		c.SetLabel(loop, c.Block())
	}
	c.Regions(loop)
	c.SetResults(loop, c.End())
}
