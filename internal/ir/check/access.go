package check

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// access emits the tests that go before a load, store or atomic operation,
// once for each object that it may be to.
func (c *instrumenter) access(v ir.Value) {
	ptr := c.Src.At(v).Args[0]
	from, at := c.locate(ptr)
	initialised := c.Int(c.shadowType(v), -1)
	tested := c.Block()
	for i, candidate := range c.origins[ptr] {
		last := i == len(c.origins[ptr])-1
		c.If(c.Binary(ir.OpOr, c.CompareInt(ir.OpEq, from, int64(candidate)), c.Truth(last)))
		switch candidate {
		case runtime:
			c.Break(tested, initialised)
		case nowhere:
			c.failIf(c.Truth(true), c.siteOf(v, nullPointer, nil), func() []ir.Value { return []ir.Value{c.sum(at, ir.I64)} })
		case anywhere:
			c.testByAddress(v, tested)
		default:
			c.Break(tested, c.test(v, c.objects[candidate], at))
		}
		c.End()
	}
	c.Unreachable()
	c.states[v] = c.EndValue(c.shadowType(v))
}

func (c *instrumenter) testByAddress(v ir.Value, tested ir.Label) {
	ptr := c.Src.At(v).Args[0]
	address := c.Convert(ir.OpPtrToInt, ir.I64, c.Get(ptr))
	// Buffers may overlap, so one that holds the whole access is preferred.
	for _, bytes := range [...]int{opt.AccessType(c.Src, v).Size(), 1} {
		for _, o := range c.exposedTo(ptr) {
			at := offset{terms: []term{{c.Binary(ir.OpSub, address, c.Convert(ir.OpPtrToInt, ir.I64, c.Emit(o.address))), 1}}}
			c.If(c.Not(c.isOutside(o, at, int64(bytes))))
			c.Break(tested, c.test(v, o, at))
			c.End()
		}
	}
	c.failIf(c.Truth(true), c.siteOf(v, wildPointer, nil), func() []ir.Value { return []ir.Value{address} })
}

func (s *survey) alignment(v ir.Value) int64 {
	in := s.f.At(v)
	if in.Op == ir.OpAtomic {
		return int64(in.Type.Size())
	}
	return max(int64(in.Imm), 1)
}

func (c *instrumenter) siteOf(v ir.Value, kind mistake, o *object) site {
	t := opt.AccessType(c.Src, v)
	s := site{mistake: kind, object: o, writes: kindOf(c.Src.At(v)).writes(), bytes: int64(t.Size()), align: c.alignment(v)}
	// The IR has no type for a variable, so its elements are taken to be like the one accessed.
	s.element = max(s.bytes, s.align)
	if o != nil && o.element > 0 {
		s.element = o.element
	}
	return s
}

// test emits the tests of an access to an object, and returns the shadow of what it reads.
func (c *instrumenter) test(v ir.Value, o *object, at offset) ir.Value {
	in := c.Src.At(v)
	writes, isBuffer := kindOf(in).writes(), o.param >= 0 && o.space() != ir.Local
	fail := func(bad ir.Value, kind mistake) {
		c.failIf(bad, c.siteOf(v, kind, o), func() []ir.Value { return []ir.Value{c.sum(at, ir.I64)} })
	}
	fail(c.isOutside(o, at, int64(opt.AccessType(c.Src, v).Size())), outOfBounds)
	fail(c.isMisaligned(o, at, c.alignment(v)), misaligned)
	switch {
	case writes && o.space() == ir.Constant:
		fail(c.Truth(true), readOnly)
	case writes && isBuffer:
		fail(c.CompareInt(ir.OpNe, c.extra(ReadOnly, o.param), 0), readOnly)
	case isBuffer:
		fail(c.CompareInt(ir.OpNe, c.extra(WriteOnly, o.param), 0), writeOnly)
	}
	if c.canRace(o) {
		c.testRaces(v, o, at)
	}

	t := c.shadowType(v)
	state := c.Int(t, -1)
	if !o.isShadowed() {
		return state
	}
	shadow, align := c.PtrAdd(o.shadow, c.sum(at, ir.I64)), int(c.alignment(v))
	if in.Op != ir.OpStore {
		state = c.Load(t, shadow, align, 0)
		fail(c.isUninitialised(state, c.demanded[v]), uninitialised)
	}
	if in.Op == ir.OpStore {
		c.Store(shadow, c.stateOf(in.Args[1]), align, 0)
	} else if writes && c.demanded[v] == 0 {
		c.Store(shadow, c.Int(t, -1), align, 0)
	}
	return state
}

func (c *instrumenter) sizeOf(o *object) ir.Value {
	if o.param >= 0 {
		return c.extra(Size, o.param)
	}
	return c.Int(ir.I64, o.size)
}

// isOutside returns whether some of the bytes at an offset lie outside the
// object. A lone subscript is compared as it is, often in 32 bits, with a limit
// that is the same for all work-items.
func (c *instrumenter) isOutside(o *object, at offset, bytes int64) ir.Value {
	if len(at.terms) != 1 || at.constant < 0 || at.constant >= at.terms[0].scale {
		at = offset{terms: []term{{c.sum(at, ir.I64), 1}}}
	}
	index, scale := at.terms[0].value, at.terms[0].scale
	room := c.BinaryInt(ir.OpMaxS, c.BinaryInt(ir.OpAdd, c.sizeOf(o), scale-at.constant-bytes), 0)
	limit := c.BinaryInt(ir.OpDivU, room, scale)
	if in := c.Insts[index]; in.Op == ir.OpSExt || in.Op == ir.OpZExt {
		greatest := int64(math.MaxUint32)
		if in.Op == ir.OpSExt {
			greatest = math.MaxInt32 + 1
		}
		index = c.Resize(in.Args[0], ir.I32, in.Op == ir.OpSExt)
		limit = c.Resize(c.BinaryInt(ir.OpMinU, limit, greatest), ir.I32, false)
	}
	return c.Compare(ir.OpLeU, limit, index)
}

// isMisaligned takes a variable to be aligned for any access, as compilers make it.
func (c *instrumenter) isMisaligned(o *object, at offset, align int64) ir.Value {
	rest := offset{constant: at.constant}
	for _, term := range at.terms {
		if term.scale%align != 0 {
			rest.terms = append(rest.terms, term)
		}
	}
	if o.param >= 0 && o.space() != ir.Local {
		rest.terms = append(rest.terms, term{c.extra(Skew, o.param), 1})
	}
	return c.CompareInt(ir.OpNe, c.BinaryInt(ir.OpAnd, c.sum(rest, ir.I32), align-1), 0)
}
