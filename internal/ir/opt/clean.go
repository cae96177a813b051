package opt

import "github.com/trefoil/trefoil/internal/ir"

// clean drops dead code and loop parameters that never change, turns small
// branches into selects, and reuses what has been loaded or stored. The
// builder folds whatever that uncovers. It is linear in the instructions.
func clean(m *ir.Module, f *ir.Func, opts Options) *ir.Func {
	c := cleaner{Rewriter: ir.NewRewriter(f), exits: Exits(f)}
	c.Drop = Dead(f)
	c.memory = newMemoryTracker(m, c.Rewriter, opts)
	c.Visit = c.visit
	return c.Run()
}

type cleaner struct {
	*ir.Rewriter
	exits  []ir.Value
	memory *memoryTracker
}

func (c *cleaner) visit(v ir.Value) bool {
	switch op := c.Src.Op(v); {
	case op == ir.OpLoop:
		c.loop(v)
	case op == ir.OpIf || op == ir.OpBlock:
		if !canSpeculate(c.Rewriter, v) {
			return false
		}
		speculate(c.Rewriter, v)
	case op.Reads() || op.Writes():
		c.memory.copy(v)
	default:
		return false
	}
	return true
}

func (c *cleaner) loop(loop ir.Value) {
	f := c.Src
	repeats := false
	for exit := c.exits[loop]; exit != ir.None; exit = c.exits[exit] {
		repeats = repeats || f.Op(exit) == ir.OpContinue
	}
	for i, init := range f.Operands(loop) {
		param := f.Receiver(loop, i)
		if c.Drop[param] {
			continue
		}
		constant := true
		EachSource(f, c.exits, param, func(source ir.Value) {
			constant = constant && (source == init || source == param)
		})
		if constant {
			c.Drop[param] = true
			c.Set(param, c.Get(init))
		}
	}
	if repeats {
		c.memory.enterLoop(loop)
		c.Open(loop)
	} else {
		c.SetLabel(loop, c.Block())
	}
	c.Regions(loop)
	c.SetResults(loop, c.End())
}
