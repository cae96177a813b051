package plan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A streaming store goes to memory without first reading the cache line, which
// saves a third of a copy's traffic. That pays when the data would leave the
// cache before anybody read it, and whole lines are written at once.

// maxStreams is about how many lines a core can be filling at once.
const maxStreams = 4

// findStreams finds the buffers that the kernel only writes, each place once.
func (v *Version) findStreams() []bool {
	f := v.F
	writeOnly := make([]bool, len(f.Params))
	for i, t := range f.Params {
		writeOnly[i] = t == ir.PtrGlobal
	}
	stores := 0
	for x := range f.Len() {
		in := f.At(x)
		if c := v.Clusters[x]; in.Op == ir.OpStore && f.TypeOf(in.Address()) == ir.PtrGlobal && (c == nil || c.Members[0] == x) {
			stores++
		}
		for i, a := range f.Operands(x) {
			root := f.At(analysis.Root(f.Func, a))
			if root.Op != ir.OpArg || in.Op == ir.OpPtrAdd {
				continue
			}
			address := v.Of[a]
			if in.Op != ir.OpStore || i != 0 || in.IsVolatile() || address.Kind != shape.Affine || v.rewrites(x) || v.isSparse(x) {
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
func (v *Version) isSparse(store ir.Value) bool {
	var readsData func(x ir.Value, depth int) bool
	readsData = func(x ir.Value, depth int) bool {
		return v.Of[x].IsVector() && (depth == 0 || !v.F.Op(x).IsPure() ||
			slices.ContainsFunc(v.F.Operands(x), func(a ir.Value) bool { return readsData(a, depth-1) }))
	}
	for c := v.F.Parent(store); c != ir.None; c = v.F.Parent(c) {
		if in := v.F.At(c); in.Op == ir.OpIf && readsData(in.Cond(), 8) {
			return true
		}
	}
	return false
}

// rewrites reports whether a store is in a loop that does not change its address.
func (v *Version) rewrites(store ir.Value) bool {
	loop := SourceLoop(v.Shapes, store)
	return loop != ir.None && v.F.At(store).Address() < loop
}

// usuallyPrefetches reports whether loads are likely to gain by asking for what later tiles will want. Those that come in bursts
// between barriers have gained up to 45%, and many streams through memory up to 60%. One stream has lost 35%, and square tiles of a matrix 25%.
func (p *Planner) usuallyPrefetches() bool {
	const manyStreams = 3
	if p.Barriers || !p.Streaming {
		return p.Barriers && p.Local[1] == 1
	}
	type stream struct {
		base     ir.Value
		kibibyte int64
	}
	f, streams := p.f, map[stream]bool{}
	for x := range f.Len() {
		if f.Op(x) != ir.OpLoad || f.TypeOf(f.At(x).Address()) != ir.PtrGlobal || p.anyVector.isScattered(x) {
			continue
		}
		base, offset := analysis.SplitOffset(f.Func, f.At(x).Address())
		if p.anyVector.Of[base].Stride <= 0 {
			continue
		}
		if loop := SourceLoop(p.anyVector.Shapes, x); loop != ir.None && !analysis.IsInvariant(f.Func, loop, base) {
			return true // each trip may be in a stream of its own
		}
		streams[stream{base, offset >> 10}] = true
	}
	return len(streams) >= manyStreams
}
