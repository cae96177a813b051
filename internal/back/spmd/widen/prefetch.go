package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// prefetch asks for the memory that a load will want some tiles later.
// The processor does that itself, but for few streams and not across pages.
func (z *vectoriser) prefetch(load ir.Value) {
	const (
		maxStride = 2 * cacheLine
		// At 2048 bytes ahead, 16 streams evicted each other's lines before use.
		distance = 512
	)
	ptr := z.src.At(load).Address()
	address := z.Of[ptr]
	if c := z.Clusters[load]; c != nil && c.Members[0] != load || z.src.TypeOf(ptr) != ir.PtrGlobal ||
		address.Kind != shape.Affine || address.Stride <= 0 || address.Stride > maxStride {
		return
	}
	z.MayPrefetch = true
	if !z.plan.Prefetch {
		return
	}
	span := address.Stride * int64(z.Lanes)
	ahead := max(distance, 2*span*int64(z.Wide))
	if z.prefetched == nil {
		z.prefetched = map[lanes]bool{}
	}
	for part := range z.Owners(address.Dims) {
		l := z.get(ptr, part)
		for offset := int64(0); offset < span; offset += cacheLine {
			line := lanes{base: l.base, delta: (l.delta + offset) &^ (cacheLine - 1)}
			if !z.prefetched[line] {
				z.prefetched[line] = true
				z.Emit(ir.Inst{Op: ir.OpPrefetch, Args: [3]ir.Value{z.PtrOffset(line.base, line.delta+ahead)}})
			}
		}
	}
}
