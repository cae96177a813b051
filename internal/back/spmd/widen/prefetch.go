package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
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
	address := z.Of[ptr]
	if c := z.Clusters[load]; c != nil && c.Members[0] != load || z.src.TypeOf(ptr) != ir.PtrGlobal ||
		address.Kind != shape.Affine || address.Stride <= 0 || address.Stride > maxStride {
		return
	}
	span, ahead, beside := address.Stride*int64(z.Lanes), z.Int(ir.I32, 0), int64(0)
	switch {
	case z.leaps(ptr, z.F.Loop(load)) && z.follows(z.plan.PrefetchSteps, abi.PrefetchSteps):
		ahead = z.BinaryInt(ir.OpMul, z.stepOf(ptr, z.F.Loop(load), maxStepDepth)(), stepsAhead)
	case z.follows(z.plan.PrefetchTiles, abi.OtherPrefetch):
		beside = max(distance, 2*span*int64(z.Wide))
	default:
		return
	}
	if z.prefetched == nil {
		z.prefetched = map[lanes]bool{}
	}
	for part := range z.Owners(address.Dims) {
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

// leaps reports whether an address moves by a step that can be told, each time round a loop of the source.
func (z *vectoriser) leaps(ptr, loop ir.Value) bool {
	return loop != ir.None && !z.src.At(loop).IsEachItem() && ptr > loop && z.stepOf(ptr, loop, maxStepDepth) != nil
}
