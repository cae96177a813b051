package spmd

import "github.com/trefoil/trefoil/internal/ir"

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

// leaps reports whether an address moves by a step that can be told, each time round a loop of the source.
func (z *vectoriser) leaps(ptr, loop ir.Value) bool {
	return loop != ir.None && z.src.At(loop).Imm != eachItem && ptr > loop && z.stepOf(ptr, loop, maxStepDepth) != nil
}
