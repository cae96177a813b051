package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// access emits the tests that go before a load, store or atomic operation,
// once for each object that it may be to.
func (c *instrumenter) access(v ir.Value) {
	ptr := c.Src.At(v).Address()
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
			c.failIf(c.Truth(true), c.siteOf(v, nullPointer, nil))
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
	ptr := c.Src.At(v).Address()
	address := c.Convert(ir.OpPtrToInt, ir.I64, c.Get(ptr))
	// Buffers may overlap, so one that holds the whole access is preferred.
	for _, bytes := range [...]int{c.Src.AccessType(v).Size(), 1} {
		for _, o := range c.exposedTo(ptr) {
			at := offset{terms: []term{{c.Binary(ir.OpSub, address, c.Convert(ir.OpPtrToInt, ir.I64, o.address.emit(c.Builder))), 1}}}
			c.If(c.Not(c.exceeds(o, at.terms[0].value, bound{subscript: inBytes, bytes: int64(bytes), align: 1})))
			c.Break(tested, c.test(v, o, at))
			c.End()
		}
	}
	c.failIf(c.Truth(true), c.siteOf(v, wildPointer, nil), address)
}

// alignmentOf returns what the address of an access must be a multiple of.
func alignmentOf(in *ir.Inst) int64 {
	if in.Op == ir.OpAtomic {
		return int64(in.Type.Size())
	}
	return max(int64(in.Align()), 1)
}

func (c *instrumenter) siteOf(v ir.Value, kind mistake, o *object) site {
	t := c.Src.AccessType(v)
	s := site{mistake: kind, subscript: inBytes, object: o, writes: kindOf(c.Src.At(v)).writes(), bytes: int64(t.Size()), align: alignmentOf(c.Src.At(v))}
	// The IR has no type for a variable, so its elements are taken to be like the one accessed.
	s.element = max(s.bytes, s.align)
	if o != nil && o.element > 0 {
		s.element = o.element
	}
	return s
}

// test emits the tests of an access to an object, and returns the shadow of what it reads.
func (c *instrumenter) test(v ir.Value, o *object, at offset) ir.Value {
	in, s := c.Src.At(v), c.siteOf(v, refused, o)
	index, form := c.subscriptOf(at)
	s.subscript = form
	b := bound{subscript: form, bytes: s.bytes, align: 1, reads: !s.writes, writes: s.writes}
	if slices.ContainsFunc(at.terms, func(t term) bool { return t.scale%s.align != 0 }) {
		c.failIf(c.Binary(ir.OpOr, c.exceeds(o, index, b), c.isMisaligned(o, at, s.align)), s, index)
	} else {
		b.align, b.phase = s.align, at.constant&(s.align-1)
		c.failIf(c.exceeds(o, index, b), s, index)
	}
	if c.canRace(o) {
		c.testRaces(v, o, at)
	}

	t := c.shadowType(v)
	state := c.Int(t, -1)
	if !o.isShadowed() {
		return state
	}
	shadow, align := c.PtrAdd(o.shadow, c.sum(at, ir.I64)), int(alignmentOf(in))
	if in.Op != ir.OpStore {
		state = c.Load(t, shadow, align, 0)
		s.mistake = uninitialised
		c.failIf(c.isUninitialised(state, c.demanded[v]), s, index)
	}
	if in.Op == ir.OpStore {
		c.Store(shadow, c.stateOf(in.Stored()), align, 0)
	} else if s.writes && c.demanded[v] == 0 {
		c.Store(shadow, c.Int(t, -1), align, 0)
	}
	return state
}

func (c *instrumenter) sizeOf(o *object) ir.Value {
	if o.param >= 0 {
		return c.added(ir.I32, Extra{meaning: objectSize, object: o})
	}
	return c.Int(ir.I32, o.size)
}

// exceeds compares an index with a limit that is the same for all work-items.
func (c *instrumenter) exceeds(o *object, index ir.Value, b bound) ir.Value {
	t := c.TypeOf(index)
	if o.param >= 0 {
		return c.Compare(ir.OpLeU, c.added(t, Extra{meaning: indexLimit, object: o, bound: b}), index)
	}
	return c.Compare(ir.OpLeU, c.Const(t, b.limit(o.memory(nil))), index)
}

// isMisaligned takes a variable to be aligned for any access, as compilers make it.
func (c *instrumenter) isMisaligned(o *object, at offset, align int64) ir.Value {
	address := c.sum(at, ir.I32)
	if o.param >= 0 {
		address = c.Binary(ir.OpAdd, address, c.added(ir.I32, Extra{meaning: objectAddress, object: o}))
	}
	return c.CompareInt(ir.OpNe, c.BinaryInt(ir.OpAnd, address, align-1), 0)
}
