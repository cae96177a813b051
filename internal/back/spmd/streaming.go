package spmd

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A streaming store goes to memory without first reading the cache line, which
// saves a third of a copy's traffic. That pays when the data would leave the
// cache before anybody read it, and whole lines are written at once.

const (
	cacheLine = 64
	// maxStreams is about how many lines a core can be filling at once.
	maxStreams = 4
)

// findStreams finds the buffers that the kernel only writes, each place once.
func (z *vectoriser) findStreams() {
	f := z.src
	z.writeOnly = make([]bool, len(f.Params))
	if !z.c.Streaming || !z.c.DistinctBuffers {
		return
	}
	for i, t := range f.Params {
		z.writeOnly[i] = t == ir.PtrGlobal
	}
	stores := 0
	for v := range f.Len() {
		in := f.At(v)
		if c := z.clusters[v]; in.Op == ir.OpStore && f.TypeOf(in.Args[0]) == ir.PtrGlobal && (c == nil || c.members[0] == v) {
			stores++
		}
		for i, a := range f.Operands(v) {
			root := f.At(analysis.Root(f, a))
			if root.Op != ir.OpArg || in.Op == ir.OpPtrAdd {
				continue
			}
			address := z.of[a]
			if in.Op != ir.OpStore || i != 0 || in.Flags&ir.FlagVolatile != 0 || address.kind != affine || z.rewrites(v) || z.isSparse(v) {
				z.writeOnly[root.Imm] = false
			}
		}
	}
	if stores > maxStreams {
		clear(z.writeOnly)
	}
}

// isSparse reports whether data decides which lanes make a store.
func (z *vectoriser) isSparse(store ir.Value) bool {
	var readsData func(v ir.Value, depth int) bool
	readsData = func(v ir.Value, depth int) bool {
		return z.of[v].kind > affine && (depth == 0 || !z.src.Op(v).IsPure() ||
			slices.ContainsFunc(z.src.Operands(v), func(a ir.Value) bool { return readsData(a, depth-1) }))
	}
	for c := z.parents[store]; c != ir.None; c = z.parents[c] {
		if in := z.src.At(c); in.Op == ir.OpIf && readsData(in.Args[0], 8) {
			return true
		}
	}
	return false
}

// rewrites reports whether a store is in a loop that does not change its address.
func (z *vectoriser) rewrites(store ir.Value) bool {
	loop := z.loops[store]
	return loop != ir.None && z.src.At(loop).Imm != eachItem && z.src.At(store).Args[0] < loop
}

// streams reports whether a store that fills its vectors should bypass the caches.
func (z *vectoriser) streams(store ir.Value) bool {
	ptr := z.src.At(store).Args[0]
	root := z.src.At(analysis.Root(z.src, ptr))
	return root.Op == ir.OpArg && len(z.writeOnly) > 0 && z.writeOnly[root.Imm] && z.c.rowLimit()*z.of[ptr].stride >= cacheLine
}

// storeStreaming stores vectors end to end, bypassing the caches if they are aligned.
func (z *vectoriser) storeStreaming(start ir.Value, vectors ...ir.Value) {
	store := func(flags ir.Flags) {
		for i, x := range vectors {
			z.Store(z.PtrOffset(start, int64(i*z.TypeOf(x).Size())), x, 1, flags)
		}
	}
	alignment := int64(4 * z.c.Lanes)
	base, offset := analysis.SplitOffset(z.Func, start) // parts side by side share the test
	low := z.Convert(ir.OpPtrToInt, ir.I32, z.PtrOffset(base, offset%alignment))
	z.If(z.CompareInt(ir.OpEq, z.BinaryInt(ir.OpAnd, low, alignment-1), 0))
	store(ir.FlagStreaming)
	z.Else()
	store(0)
	z.End()
	z.streamed = true
}

// finishKernel ends the function, making streamed stores visible to other threads.
func (z *vectoriser) finishKernel() *ir.Func {
	if z.streamed {
		z.Emit(ir.Inst{Op: ir.OpFence, Args: [3]ir.Value{z.Int(ir.I32, ir.OrderSeqCst)}})
	}
	return z.Finish()
}
