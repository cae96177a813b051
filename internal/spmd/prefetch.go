package spmd

import "github.com/trefoil/trefoil/internal/ir"

// prefetch asks for the memory that a load will want some tiles later. The
// processor does that itself, but for few streams and not across pages.
func (z *vectoriser) prefetch(load ir.Value) {
	// At 2048 bytes ahead, 16 streams evicted each other's lines before use.
	const maxStride, distance = 2 * cacheLine, 512
	ptr := z.src.At(load).Args[0]
	address := z.of[ptr]
	if c := z.clusters[load]; c != nil && c.members[0] != load || z.src.TypeOf(ptr) != ir.PtrGlobal ||
		address.kind != affine || address.stride <= 0 || address.stride > maxStride || !z.c.tries(Prefetch) {
		return
	}
	if z.prefetched == nil {
		z.prefetched = map[lanes]bool{}
	}
	span := address.stride * int64(z.c.Lanes)
	for part := range z.owners(address.dims) {
		l := z.get(ptr, part)
		for offset := int64(0); offset < span; offset += cacheLine {
			line := lanes{base: l.base, delta: (l.delta + offset) &^ (cacheLine - 1)}
			if !z.prefetched[line] {
				z.prefetched[line] = true
				z.Emit(ir.Inst{Op: ir.OpPrefetch, Args: [3]ir.Value{z.PtrOffset(line.base, line.delta+max(distance, 2*span*int64(z.wide)))}})
			}
		}
	}
}
