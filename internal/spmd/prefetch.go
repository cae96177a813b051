package spmd

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// prefetch asks for the memory that a load will want some tiles later, or some
// steps later in its loop. The processor does that itself, but for few streams
// and not across pages.
func (z *vectoriser) prefetch(load ir.Value) {
	const (
		maxStride = 2 * cacheLine
		// At 2048 bytes ahead, 16 streams evicted each other's lines before use.
		distance = 512
		// Steps are often a power of two, so all the lines go to one set of eight.
		stepsAhead = 4
	)
	ptr := z.src.At(load).Args[0]
	address := z.of[ptr]
	if c := z.clusters[load]; c != nil && c.members[0] != load || z.src.TypeOf(ptr) != ir.PtrGlobal ||
		address.kind != affine || address.stride <= 0 || address.stride > maxStride {
		return
	}
	span, ahead, beside := address.stride*int64(z.c.Lanes), z.Int(ir.I32, 0), int64(0)
	switch {
	case z.leaps(ptr, z.loops[load]) && z.c.tries(PrefetchSteps):
		ahead = z.BinaryInt(ir.OpMul, z.stepOf(ptr, z.loops[load], maxStepDepth)(), stepsAhead)
	case z.c.tries(OtherPrefetch) != z.c.usuallyPrefetches():
		beside = max(distance, 2*span*int64(z.wide))
	default:
		return
	}
	if z.prefetched == nil {
		z.prefetched = map[lanes]bool{}
	}
	for part := range z.owners(address.dims) {
		l := z.get(ptr, part)
		for offset := int64(0); offset < span; offset += cacheLine {
			line := lanes{base: l.base, delta: (l.delta + offset) &^ (cacheLine - 1)}
			if !z.prefetched[line] {
				z.prefetched[line] = true
				z.Emit(ir.Inst{Op: ir.OpPrefetch, Args: [3]ir.Value{z.PtrOffset(z.PtrAdd(line.base, ahead), line.delta+beside)}})
			}
		}
	}
}

// usuallyPrefetches reports whether loads come in bursts between barriers, and the next group's follow
// on. That has gained up to 45%; a steady stream has lost 35%, and square tiles of a matrix 25%.
func (c *compiler) usuallyPrefetches() bool { return c.Barriers && c.Local[1] == 1 }

// maxStepDepth bounds the arithmetic between a loop's counter and an address.
const maxStepDepth = 8

// leaps reports whether an address moves by a step that can be told, each time round a loop of the source.
func (z *vectoriser) leaps(ptr, loop ir.Value) bool {
	return loop != ir.None && z.src.At(loop).Imm != eachItem && ptr > loop && z.stepOf(ptr, loop, maxStepDepth) != nil
}

// stepOf returns a way to compute, as an i32, what a value gains each time round a loop; or nil.
func (z *vectoriser) stepOf(v, loop ir.Value, depth int) func() ir.Value {
	f, in := z.src, z.src.At(v)
	isFixed := func(x ir.Value) bool { return x < loop || f.Op(x).IsFloating() }
	number := func(x ir.Value) ir.Value { return z.Resize(z.first(x, 0), ir.I32, false) }
	switch {
	case isFixed(v):
		return func() ir.Value { return z.Int(ir.I32, 0) }
	case depth == 0:
		return nil
	case in.Op == ir.OpParam:
		step := ir.None
		opt.EachSource(f, z.exits, v, func(next ir.Value) {
			if sum := f.At(next); sum.Op == ir.OpAdd || sum.Op == ir.OpPtrAdd {
				if other := sum.Args[0] + sum.Args[1] - v; (sum.Args[0] == v || sum.Args[1] == v) && isFixed(other) && z.of[other].uniform() {
					step = other
				}
			}
		})
		if step == ir.None {
			return nil
		}
		return func() ir.Value { return number(step) }
	case in.Op == ir.OpTrunc || in.Op == ir.OpZExt || in.Op == ir.OpSExt:
		return z.stepOf(in.Args[0], loop, depth-1)
	case in.Op != ir.OpAdd && in.Op != ir.OpPtrAdd && in.Op != ir.OpMul && in.Op != ir.OpShl:
		return nil
	}
	x, y := in.Args[0], in.Args[1]
	if in.Op == ir.OpMul && isFixed(x) {
		x, y = y, x
	}
	first, second := z.stepOf(x, loop, depth-1), z.stepOf(y, loop, depth-1)
	switch {
	case first == nil || second == nil:
		return nil
	case in.Op == ir.OpAdd || in.Op == ir.OpPtrAdd:
		return func() ir.Value { return z.Binary(ir.OpAdd, first(), second()) }
	case isFixed(y) && z.of[y].uniform():
		return func() ir.Value { return z.Binary(in.Op, first(), number(y)) }
	}
	return nil
}
