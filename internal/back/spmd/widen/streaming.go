package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file writes stores that bypass the caches: see plan/streams.go.

const cacheLine = 64

// streams reports whether a store that fills its vectors should bypass the caches.
func (z *vectoriser) streams(store ir.Value) bool {
	ptr := z.src.At(store).Address()
	root := z.src.At(analysis.Root(z.src, ptr))
	return root.Op == ir.OpArg && z.Source != shape.Callers && z.plan.Stream && z.plan.Streams[root.ArgIndex()] && z.setting.RowLimit()*z.Of[ptr].Stride >= cacheLine
}

// storeStreaming stores vectors end to end, bypassing the caches if they are aligned.
func (z *vectoriser) storeStreaming(start ir.Value, vectors ...ir.Value) {
	store := func(flags ir.Flags) {
		for i, x := range vectors {
			z.Store(z.PtrOffset(start, int64(i*z.TypeOf(x).Size())), x, 1, flags)
		}
	}
	alignment := int64(4 * z.Lanes)
	base, offset := analysis.SplitOffset(z.Func, start) // parts side by side share the test
	low := z.Convert(ir.OpPtrToInt, ir.I32, z.PtrOffset(base, offset%alignment))
	z.If(z.CompareInt(ir.OpEq, z.BinaryInt(ir.OpAnd, low, alignment-1), 0))
	store(ir.FlagStreaming)
	z.Else()
	store(0)
	z.End()
	z.streamed = true
}
