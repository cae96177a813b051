package check

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

// The pass "check" puts tests around each access, and each barrier that may diverge.
//
// It needs a kernel that is flattened, pinned and promoted. It leaves one with further parameters, and may add local variables
// to the module. A work-item goes on after a test has failed, so the vectoriser sees the control flow that it would anyway.
//
//	x = load tile+i    =>    x = load tile+i
//	                         if.likely (load shadow+i) == 0 { } else { stray i }

// instrumenter is the state of that pass. "Old" values are of its input, and "new" ones of its output.
type instrumenter struct {
	*confine.Tracer
	f       *analysis.Func
	module  *ir.Module
	kernel  *Kernel
	objects []object

	// By old value.
	dead     []bool
	demanded []uint16   // the components that must be initialised
	isCopy   []bool     // it may be uninitialised without that being a mistake yet
	states   []ir.Value // for such a load, the shadow of what it read

	divergence     *divergence
	stamps, passed ir.Value // see barrier.go

	races, hasSubgroupBarrier bool
	fenced                    map[ir.Space]ir.Value // variables: the barriers passed that had a fence for the space
	// hasShared says that the group has set up some local memory for the tests.
	hasShared bool
}

func (k *Kernel) instrument(m *ir.Module, in *ir.Func, index int, races bool) (out *ir.Func) {
	f := analysis.Of(in)
	m.Funcs[index] = in
	c := &instrumenter{
		Tracer: confine.NewTracer(m, index), f: f, module: m, kernel: k, dead: f.Dead(), states: make([]ir.Value, f.Len()),
		races: races, hasSubgroupBarrier: analysis.Contains(f.Func, 0, f.Len(), ir.OpSubgroupBarrier),
	}
	c.surveyObjects()
	c.findCopies()
	c.divergence = c.findDivergence()
	c.planScans()

	c.fenced = map[ir.Space]ir.Value{ir.Local: c.variable(c.Int(ir.I32, 0)), ir.GlobalSpace: c.variable(c.Int(ir.I32, 0))}
	c.makeStamps()
	for i := range c.objects {
		if o := &c.objects[i]; o.smallest > 0 {
			c.askAboutBuffer(o)
			c.makeShadow(o)
			c.makeCells(o)
		}
	}
	if c.hasShared {
		c.localBarrier()
	}
	out, k.Traced = c.Run(c.visit)
	return out
}

func (c *instrumenter) visit(v ir.Value) bool {
	switch {
	case c.isAccess(v):
		c.access(v)
	case c.Src.Op(v) == ir.OpBarrier:
		c.barrier(v)
	default:
		return false
	}
	return true
}

// unless emits code for the rare case that a condition fails.
func (c *instrumenter) unless(cond ir.Value, rare func()) {
	c.IfLikely(cond)
	c.Else()
	if c.Reachable() {
		rare()
	}
	c.End()
}

// variable returns a new one, which the optimiser will promote.
func (c *instrumenter) variable(initial ir.Value) ir.Value {
	address := c.NewVariable()
	c.Store(address, initial, 1, 0)
	return address
}

// increase adds to an i32 variable, and returns the sum.
func (c *instrumenter) increase(variable, by ir.Value) ir.Value {
	sum := c.Binary(ir.OpAdd, c.Load(ir.I32, variable, 1, 0), by)
	c.Store(variable, sum, 1, 0)
	return sum
}

// linear returns some ids as one i32, the first dimension changing fastest, and how many there are.
func (c *instrumenter) linear(id, size ir.Query) (index, count ir.Value) {
	index, count = c.Int(ir.I32, 0), c.Int(ir.I32, 1)
	for dim := range 3 {
		index = c.Binary(ir.OpAdd, index, c.Binary(ir.OpMul, c.Resize(c.WorkItem(id, dim), ir.I32, false), count))
		count = c.Binary(ir.OpMul, count, c.Resize(c.WorkItem(size, dim), ir.I32, false))
	}
	return index, count
}

// newLocal returns local memory, each of whose 32-bit words the group sets at its start, and how many those are.
// Unless the size depends on the launch, it is asked for with a nil one.
func (c *instrumenter) newLocal(dependsOnLaunch bool, size func(*confine.Launch) int64, align, word int64) (memory, words ir.Value) {
	bytes := func(l *confine.Launch) uint64 { return uint64(ir.AlignUp(size(l), 4)) }
	if dependsOnLaunch {
		memory, words = c.LocalMemory(confine.Shadow, bytes), c.Number(func(l *confine.Launch) uint64 { return bytes(l) / 4 })
	} else {
		g := &ir.Global{Name: confine.Shadow, Space: ir.Local, Linkage: ir.Internal, Size: int64(bytes(nil)), Align: max(align, 4)}
		c.module.Globals = append(c.module.Globals, g)
		memory, words = c.GlobalAddr(len(c.module.Globals)-1, ir.Local), c.Int(ir.I32, g.Size/4)
	}
	c.shareWords(memory, words, func(address ir.Value) { c.Store(address, c.Int(ir.I32, word), 4, 0) })
	c.hasShared = true
	return memory, words
}

// shareWords visits the 32-bit words of some local memory. Each work-item takes a share.
func (c *instrumenter) shareWords(memory, words ir.Value, visit func(address ir.Value)) {
	own, count := c.linear(ir.LocalID, ir.LocalSize)
	c.repeat(words, count, func(first ir.Value) {
		index := c.Binary(ir.OpAdd, first, own)
		c.If(c.Compare(ir.OpLtS, index, words))
		visit(c.PtrAdd(memory, c.BinaryInt(ir.OpMul, c.Resize(index, ir.I64, true), 4)))
		c.End()
	})
}

// repeat emits a loop over the i32s below a limit, from zero.
func (c *instrumenter) repeat(limit, step ir.Value, body func(i ir.Value)) {
	loop := c.Loop(ir.UnrollDefault, c.Int(ir.I32, 0))
	if c.Reachable() {
		i := c.Param(loop, 0)
		c.BreakIf(c.Compare(ir.OpLeS, limit, i), loop)
		body(i)
		c.Continue(loop, c.Binary(ir.OpAdd, i, step))
	}
	c.End()
}
