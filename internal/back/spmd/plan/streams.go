package plan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// maxStreams is about how many lines a core can be filling at once.
const maxStreams = 4

// findStreams finds the buffers that the kernel only writes, each place once.
func (ver *Version) findStreams() []bool {
	f := ver.F
	writeOnly := make([]bool, len(f.Params))
	for i, t := range f.Params {
		writeOnly[i] = t == ir.PtrGlobal
	}
	stores := 0
	for v := range f.Len() {
		in := f.At(v)
		if c := ver.Clusters[v]; in.Op == ir.OpStore && f.TypeOf(in.Args[0]) == ir.PtrGlobal && (c == nil || c.Members[0] == v) {
			stores++
		}
		for i, a := range f.Operands(v) {
			root := f.At(analysis.Root(f.Func, a))
			if root.Op != ir.OpArg || in.Op == ir.OpPtrAdd {
				continue
			}
			address := ver.Of[a]
			if in.Op != ir.OpStore || i != 0 || in.IsVolatile() || address.Kind != shape.Affine || ver.rewrites(v) || ver.isSparse(v) {
				writeOnly[root.ArgIndex()] = false
			}
		}
	}
	if stores > maxStreams {
		clear(writeOnly)
	}
	return writeOnly
}

// isSparse reports whether data decides which lanes make a store.
func (ver *Version) isSparse(store ir.Value) bool {
	var readsData func(v ir.Value, depth int) bool
	readsData = func(v ir.Value, depth int) bool {
		return ver.Of[v].IsVector() && (depth == 0 || !ver.F.Op(v).IsPure() ||
			slices.ContainsFunc(ver.F.Operands(v), func(a ir.Value) bool { return readsData(a, depth-1) }))
	}
	for c := ver.F.Parent(store); c != ir.None; c = ver.F.Parent(c) {
		if in := ver.F.At(c); in.Op == ir.OpIf && readsData(in.Args[0], 8) {
			return true
		}
	}
	return false
}

// rewrites reports whether a store is in a loop that does not change its address.
func (ver *Version) rewrites(store ir.Value) bool {
	loop := SourceLoop(ver.Shapes, store)
	return loop != ir.None && ver.F.At(store).Args[0] < loop
}
