package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

// Each private or local object has a shadow of its own size, whose bytes are zero where its own have been
// written. So a stray read, which gives zero, is not reported as uninitialised too. A private shadow is
// accessed just as its object is, so the optimiser promotes both, and most tests fold away.
//
// Reading what is uninitialised only to copy it is no mistake: that is how a
// half-filled struct is assigned, or one component of a vector set. The shadow
// is then copied too.

// allComponents is the demand for a whole value.
const allComponents = 1<<ir.MaxLen - 1

func (c *instrumenter) shadowType(access ir.Value) ir.Type {
	return c.Src.AccessType(access).AsInt()
}

// findCopies finds the components of each value that are used for more than a copy, and the values that have others.
func (c *instrumenter) findCopies() {
	f := c.Src
	c.demanded, c.isCopy = make([]uint16, f.Len()), make([]bool, f.Len())
	for v := f.Len() - 1; v > 0; v-- {
		in := f.At(v)
		if in.Op == ir.OpAtomic && (in.AtomicKind().Combines() || in.AtomicKind() == ir.AtomicCompareExchange) {
			// What it stores depends on the old value, even if that is not used again.
			c.demanded[v] = allComponents
		}
		for i, a := range f.Operands(v) {
			switch {
			case in.Op == ir.OpExtract:
				c.demanded[a] |= (c.demanded[v] & 1) << in.Component()
			case in.Op == ir.OpBuild:
				c.demanded[a] |= c.demanded[v] >> i & 1
			case in.Op != ir.OpStore || i == 0 || !c.keepsState(v):
				c.demanded[a] = allComponents
			}
		}
	}
	for v := range f.Len() {
		switch in := f.At(v); {
		case in.Type == ir.Void || ^c.demanded[v]&(1<<in.Type.Len()-1) == 0:
		case in.Op == ir.OpExtract || in.Op == ir.OpBuild:
			c.isCopy[v] = slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return c.isCopy[a] })
		default:
			c.isCopy[v] = slices.ContainsFunc(c.targets(v), (*object).startsUninitialised)
		}
	}
}

// keepsState reports whether all that a store may be to can be uninitialised.
func (c *instrumenter) keepsState(store ir.Value) bool {
	targets := c.targets(store)
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(o *object) bool { return !o.startsUninitialised() })
}

// stateOf returns the shadow of an old value.
func (c *instrumenter) stateOf(v ir.Value) ir.Value {
	switch in := c.Src.At(v); {
	case !c.isCopy[v]:
		return c.Int(in.Type.AsInt(), 0)
	case in.Op == ir.OpExtract:
		return c.Extract(c.stateOf(in.Args[0]), in.Component())
	case in.Op == ir.OpBuild:
		var parts []ir.Value
		for _, part := range c.Src.Operands(v) {
			parts = append(parts, c.stateOf(part))
		}
		return c.Build(parts...)
	}
	return c.states[v]
}

// useShadow does to an object's shadow what an access does to the object. What it reads goes to the variable.
func (c *instrumenter) useShadow(v ir.Value, o *object, p confine.Place, variable ir.Value) {
	if o.shadow == ir.None {
		return
	}
	in, t := c.Src.At(v), c.shadowType(v)
	c.unless(c.isFilled(o), func() {
		shadow, align := c.PtrAdd(o.shadow, p.Offset), int(alignmentOf(in))
		if in.Op == ir.OpStore {
			c.Store(shadow, c.stateOf(in.Stored()), align, 0)
			return
		}
		state, missing := c.Load(t, shadow, align, 0), c.Int(t.Elem(), 0)
		for i := range t.Len() {
			if c.demanded[v]>>i&1 != 0 {
				missing = c.Binary(ir.OpOr, missing, c.Extract(state, i))
			}
		}
		c.unless(c.CompareInt(ir.OpEq, missing, 0), func() { c.Report(c.mistake(confine.Uninitialised, v, p)) })
		c.Store(variable, state, 1, 0)
		if kindOf(in).writes() && c.demanded[v] == 0 {
			c.Store(shadow, c.Int(t, 0), align, 0)
		}
	})
}

// maxStraightFill is the most stores that fill a shadow without a loop, which would keep it in memory.
const maxStraightFill = 64

func (c *instrumenter) makeShadow(o *object) {
	if !o.startsUninitialised() || !o.isRead() {
		return
	}
	if o.Space == ir.Local {
		o.shadow, o.filled.words = c.newLocal(o.Param >= 0, o.sizeIn, o.alignment, -1)
		c.prepareScan(o)
		return
	}
	o.shadow = c.NewSlot(ir.Slot{Name: confine.Shadow, Size: o.Size, Align: o.alignment})
	step := o.smallest
	if o.Size%step != 0 {
		step = 1
	}
	fill := func(offset ir.Value) {
		c.Store(c.PtrAdd(o.shadow, c.Resize(offset, ir.I64, true)), c.Int(ir.IntType(8*int(step)), -1), int(step), 0)
	}
	if o.Size/step > maxStraightFill {
		c.repeat(c.Int(ir.I32, o.Size), c.Int(ir.I32, step), fill)
		return
	}
	for i := range o.Size / step {
		fill(c.Int(ir.I32, i*step))
	}
}
