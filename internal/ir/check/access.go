package check

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

// askAboutBuffer adds the parameters that the tests of an argument need.
func (c *instrumenter) askAboutBuffer(o *object) {
	if !o.isBuffer() {
		return
	}
	o.start = c.Number(func(l *confine.Launch) uint64 { return l.Args[o.Param].Start })
	o.isWriteOnly = c.Number(func(l *confine.Launch) uint64 {
		if l.Args[o.Param].IsWriteOnly {
			return 1
		}
		return 0
	})
}

// access copies a load, store or atomic operation, with its tests. One that is misaligned does not happen.
func (c *instrumenter) access(v ir.Value) {
	in := c.Src.At(v)
	places, address := c.Places(v)
	state := c.variable(c.Int(c.shadowType(v), 0))
	eachPlace := func(visit func(o *object, p confine.Place)) {
		for _, p := range places {
			c.If(p.IsIt)
			visit(&c.objects[p.Object], p)
			c.End()
		}
	}
	isFound, fits := c.Truth(false), c.Truth(false)
	for _, p := range places {
		isFound = c.Binary(ir.OpOr, isFound, p.IsIt)
		fits = c.Binary(ir.OpOr, fits, c.Binary(ir.OpAnd, p.IsIt, c.Fits(p, int64(c.Src.AccessType(v).Size()))))
		if o := &c.objects[p.Object]; o.isBuffer() && !kindOf(in).writes() {
			isReadable := c.Binary(ir.OpOr, c.CompareInt(ir.OpEq, o.isWriteOnly, 0), c.Not(p.IsIt))
			c.unless(isReadable, func() { c.Report(c.mistake(confine.WriteOnly, v, p)) })
		}
	}
	c.Set(v, c.Guarded(c.isAligned(alignmentOf(in), places, address), in.Type, func() ir.Value {
		if c.dead[v] { // the optimiser drops an unused load, unless it is volatile
			c.unless(fits, func() { c.Load(in.Type, c.Get(in.Address()), in.Align(), ir.FlagVolatile) })
		}
		c.Copy(v)
		eachPlace(func(o *object, p confine.Place) {
			c.testRaces(v, o, p)
			c.useShadow(v, o, p, state)
		})
		return c.Get(v)
	}, func() {
		eachPlace(func(_ *object, p confine.Place) { c.Report(c.mistake(confine.Misaligned, v, p)) })
		if address != ir.None {
			c.unless(isFound, func() { c.Report(c.mistake(confine.Misaligned, v, confine.Place{Object: -1, Offset: address})) })
		}
	}))
	c.states[v] = c.Load(c.shadowType(v), state, 1, 0)
}

// mistake describes one of an old access.
func (c *instrumenter) mistake(cause confine.Cause, v ir.Value, p confine.Place) confine.Mistake {
	in := c.Src.At(v)
	m := confine.Mistake{Cause: cause, Bytes: int64(c.Src.AccessType(v).Size()), Object: p.Object, Offset: p.Offset}
	switch cause {
	case confine.Uninitialised: // such memory is small, and in vectors 64 bits cost more
		m.Offset = c.Resize(p.Offset, ir.I32, false)
	case confine.Misaligned:
		m.Writes, m.Alignment = kindOf(in).writes(), alignmentOf(in)
	default:
		m.Writes = kindOf(in).writes()
	}
	return m
}

// alignmentOf returns what the address of an access must be a multiple of.
func alignmentOf(in *ir.Inst) int64 {
	if in.Op == ir.OpAtomic {
		return int64(in.Type.Size())
	}
	return max(int64(in.Align()), 1)
}

// isAligned takes a variable to be aligned for any access, as compilers make it.
func (c *instrumenter) isAligned(alignment int64, places []confine.Place, address ir.Value) ir.Value {
	bits := c.Int(ir.I32, 0)
	if address != ir.None {
		bits = c.Resize(address, ir.I32, false)
	}
	for _, p := range places {
		switch o := &c.objects[p.Object]; {
		case !o.isBuffer():
			bits = c.Select(p.IsIt, c.lowBits(p.Offset, alignment, maxSumDepth), bits)
		case address == ir.None:
			bits = c.Select(p.IsIt, c.Binary(ir.OpAdd, c.lowBits(p.Offset, alignment, maxSumDepth), o.start), bits)
		}
	}
	return c.CompareInt(ir.OpEq, c.BinaryInt(ir.OpAnd, bits, alignment-1), 0)
}

const maxSumDepth = 6

// lowBits returns an i32 that equals a new i64, modulo an alignment. It leaves out the terms that are plainly
// multiples of that, so that what remains is mostly the same for all work-items, whatever their indices are.
func (c *instrumenter) lowBits(x ir.Value, alignment int64, depth int) ir.Value {
	switch in := *c.At(x); {
	case uint64(alignment-1)&^c.KnownZeros(x) == 0:
		return c.Int(ir.I32, 0)
	case in.Op == ir.OpAdd && depth > 0:
		return c.Binary(ir.OpAdd, c.lowBits(in.Args[0], alignment, depth-1), c.lowBits(in.Args[1], alignment, depth-1))
	}
	return c.Resize(x, ir.I32, false)
}
