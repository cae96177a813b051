package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Each private or local object has a shadow of its own size, whose bytes are
// all ones where its own have been written. A private shadow is accessed just
// as its object is, so the optimiser promotes both, and most tests fold away.
//
// Reading what is uninitialised only to copy it is no mistake: that is how a
// half-filled struct is assigned, or one component of a vector set. The shadow
// is then copied too.

// allComponents is the demand for a whole value.
const allComponents = 1<<ir.MaxLen - 1

func (c *instrumenter) shadowType(access ir.Value) ir.Type {
	return c.Src.AccessType(access).AsInt()
}

// findDemand returns the components of each value that are used for more than a copy.
func (c *instrumenter) findDemand() []uint16 {
	f := c.Src
	demanded := make([]uint16, f.Len())
	for v := f.Len() - 1; v > 0; v-- {
		in := f.At(v)
		if in.Op == ir.OpAtomic && (in.AtomicKind().Combines() || in.AtomicKind() == ir.AtomicCompareExchange) {
			// What it stores depends on the old value, even if that is not used again.
			demanded[v] = allComponents
		}
		for i, a := range f.Operands(v) {
			switch {
			case in.Op == ir.OpExtract:
				demanded[a] |= (demanded[v] & 1) << in.Component()
			case in.Op == ir.OpBuild:
				demanded[a] |= demanded[v] >> i & 1
			case in.Op != ir.OpStore || i == 0 || !c.keepsState(in.Address()):
				demanded[a] = allComponents
			}
		}
	}
	return demanded
}

// keepsState reports whether all that a pointer may point into has a shadow.
func (c *instrumenter) keepsState(ptr ir.Value) bool {
	return !slices.Contains(c.origins[ptr], runtime) &&
		!slices.ContainsFunc(c.targets(ptr), func(o *object) bool { return !o.isShadowed() })
}

// stateOf returns the shadow of an old value.
func (c *instrumenter) stateOf(v ir.Value) ir.Value {
	switch in := c.Src.At(v); in.Op {
	case ir.OpLoad, ir.OpAtomic:
		return c.states[v]
	case ir.OpExtract:
		return c.Extract(c.stateOf(in.Args[0]), in.Component())
	case ir.OpBuild:
		var parts []ir.Value
		for _, part := range c.Src.Operands(v) {
			parts = append(parts, c.stateOf(part))
		}
		return c.Build(parts...)
	default:
		return c.Int(in.Type.AsInt(), -1)
	}
}

func (c *instrumenter) isUninitialised(state ir.Value, components uint16) ir.Value {
	t := c.TypeOf(state)
	all := c.Int(t.Elem(), -1)
	for i := range t.Len() {
		if components>>i&1 != 0 {
			all = c.Binary(ir.OpAnd, all, c.Extract(state, i))
		}
	}
	return c.CompareInt(ir.OpNe, all, -1)
}

// clearShadows makes and clears the shadows, the cells for races and the stamps for barriers.
func (c *instrumenter) clearShadows() {
	shared := c.hasBarrier
	if shared {
		c.clearStamps()
	}
	for _, o := range c.objects {
		if c.canRace(o) {
			c.makeCells(o)
		}
		switch {
		case o.smallest == 0 || !o.isShadowed():
			continue
		case o.space() == ir.Private:
			o.shadow = c.NewSlot(ir.Slot{Size: o.size, Align: o.align})
			c.clearPrivate(o)
			continue
		case o.param >= 0:
			o.shadow = c.added(ir.PtrLocal, Extra{meaning: objectSize, object: o})
		default:
			o.shadow = c.newLocal(o.size, o.align)
		}
		c.clearLocal(o.shadow, c.sizeOf(o))
		shared = true
	}
	if shared {
		c.Emit(ir.Inst{Op: ir.OpBarrier, Args: [3]ir.Value{c.Int(ir.I32, localFence)}})
	}
}

func (c *instrumenter) newLocal(size, align int64) ir.Value {
	c.module.Globals = append(c.module.Globals, &ir.Global{
		Name: "shadow", Space: ir.Local, Linkage: ir.Internal, Size: ir.AlignUp(size, 4), Align: max(align, 4),
	})
	return c.GlobalAddr(len(c.module.Globals)-1, ir.Local)
}

// maxStraightClear is the most stores that clear a shadow without a loop, which would keep it in memory.
const maxStraightClear = 64

func (c *instrumenter) clearPrivate(o *object) {
	t, count := ir.IntType(8*int(o.smallest)), o.size/o.smallest
	if count > maxStraightClear || o.size%o.smallest != 0 {
		if o.size%o.smallest != 0 {
			t = ir.I8
		}
		c.clear(o.shadow, t, c.Int(ir.I32, 0), c.Int(ir.I32, 1), c.Int(ir.I32, o.size))
		return
	}
	for i := range count {
		c.Store(c.PtrOffset(o.shadow, i*o.smallest), c.Int(t, 0), t.Size(), 0)
	}
}

// clearLocal shares the work among the group.
func (c *instrumenter) clearLocal(memory, size ir.Value) {
	index, count := c.placeInGroup()
	c.clear(memory, ir.I32, index, count, size)
}

// clear zeroes the elements first, first+step and so on that begin within size bytes.
func (c *instrumenter) clear(memory ir.Value, t ir.Type, first, step, size ir.Value) {
	loop := c.Loop(ir.UnrollDefault, c.Int(ir.I32, 0))
	round := c.Param(loop, 0)
	c.BreakIf(c.Compare(ir.OpLeU, size, c.BinaryInt(ir.OpMul, round, int64(t.Size()))), loop)
	at := c.BinaryInt(ir.OpMul, c.Binary(ir.OpAdd, round, first), int64(t.Size()))
	c.If(c.Compare(ir.OpLtU, at, size))
	c.Store(c.PtrAdd(memory, at), c.Int(t, 0), t.Size(), 0)
	c.End()
	c.Continue(loop, c.Binary(ir.OpAdd, round, step))
	c.End()
}
