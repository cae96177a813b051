package spirv

import (
	"maps"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// maxOpenQuads bounds the loads that a store is compared with.
const maxOpenQuads = 32

// joinAccesses needs the addresses that align leaves. Where a straight run of code loads several
// words of an aligned 16 bytes, beginning with the first, it leaves one load of all four:
//
//	x = load #16 p;  y = load #4 p+4   =>   q = load f32x4 #16 p;  x = extract 0 q;  y = extract 1 q
//
// The words may be scalars or the components of vectors, so a float3 takes one access and not three.
// Buffers are padded, so the words that were not asked for exist. Checked loads are left alone. The cost is linear.
func joinAccesses(f *ir.Func, distinctBuffers bool) *ir.Func {
	leaders, isShared := findLeaders(analysis.Aliasing{Func: f, DistinctBuffers: distinctBuffers})
	if !slices.Contains(isShared, true) {
		return f
	}
	r, loaded := ir.NewRewriter(f), make([]ir.Value, f.Len())
	r.Visit = func(v ir.Value) bool {
		leader, in := leaders[v], f.At(v)
		if !isShared[leader] {
			return false
		}
		if leader == v {
			loaded[v] = r.Load(in.Type.Vec(1<<quadLog), r.Get(in.Address()), maxChunkSize, in.Flags)
		}
		_, offset := analysis.SplitOffset(f, in.Address())
		first, words := int(offset&(maxChunkSize-1)/wordSize), make([]ir.Value, in.Type.Len())
		for i := range words {
			words[i] = r.Convert(ir.OpBitcast, in.Type.Elem(), r.Extract(loaded[leader], first+i))
		}
		r.Set(v, r.Build(words...))
		return true
	}
	return r.Run()
}

// findLeaders returns, by load, the load of its quad's first word that can stand in for it.
// isShared marks the leaders of whose quad several words are loaded.
func findLeaders(a analysis.Aliasing) (leaders []ir.Value, isShared []bool) {
	type quad struct {
		base   ir.Value
		offset int64
	}
	f := a.Func
	leaders, isShared = make([]ir.Value, f.Len()), make([]bool, f.Len())
	open := map[quad]ir.Value{} // the leaders whose memory has not changed since
	for v := range f.Len() {
		switch in := f.At(v); {
		case in.Op == ir.OpLoad && in.Type.Elem().Size() == wordSize && !in.IsChecked() && isBufferAccess(f, v):
			base, offset := analysis.SplitOffset(f, in.Address())
			q := quad{base, offset &^ (maxChunkSize - 1)}
			if offset+int64(in.Type.Size()) > q.offset+maxChunkSize {
				continue
			}
			if leader, ok := open[q]; ok && offset%wordSize == 0 {
				leaders[v], isShared[leader] = leader, true
			} else if in.Align() >= maxChunkSize && offset == q.offset {
				leaders[v], open[q], isShared[v] = v, v, in.Type.IsVector()
			}
		case in.Op == ir.OpStore && !in.IsVolatile() && len(open) <= maxOpenQuads:
			// Aliasing knows only the leader's own words, so any store to the same buffer counts as one to its quad.
			root := analysis.Root(f, in.Address())
			maps.DeleteFunc(open, func(q quad, leader ir.Value) bool {
				return analysis.Root(f, q.base) == root || a.AccessesOverlap(leader, v)
			})
		case !in.Op.IsPure() && in.Op != ir.OpLoad && in.Op != ir.OpNop:
			clear(open)
		}
	}
	return leaders, isShared
}

// joinStores needs the addresses that align leaves. It makes one store of four in a row that fill an aligned 16 bytes.
// NVIDIA's driver does that itself for code without tests, but not for the stores under one.
//
//	store #16 p x;  store #4 p+4 y;  store #8 p+8 z;  store #4 p+12 w   =>   store #16 p (build x y z w)
func joinStores(f *ir.Func) *ir.Func {
	const words = 1 << quadLog
	quads := map[ir.Value][]ir.Value{} // by each of their stores
	var row []ir.Value
	continuesRow := func(store *ir.Inst) bool {
		firstBase, firstOffset := analysis.SplitOffset(f, f.At(row[0]).Address())
		base, offset := analysis.SplitOffset(f, store.Address())
		return base == firstBase && offset == firstOffset+int64(wordSize*len(row))
	}
	for v := range f.Len() {
		switch in := f.At(v); {
		case in.Op.IsPure() || in.Op.IsInert():
		case in.Op != ir.OpStore || in.IsChecked() || !isBufferAccess(f, v) || !isWord(f.TypeOf(in.Stored())):
			row = nil
		case row != nil && continuesRow(in):
			row = append(row, v)
		case in.Align() >= maxChunkSize:
			row = []ir.Value{v}
		default:
			row = nil
		}
		if len(row) == words {
			for _, store := range row {
				quads[store] = row
			}
			row = nil
		}
	}
	if len(quads) == 0 {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		quad := quads[v]
		if quad != nil && v == quad[words-1] {
			word := func(store ir.Value) ir.Value { return r.Convert(ir.OpBitcast, ir.I32, r.Get(f.At(store).Stored())) }
			r.Store(r.Get(f.At(quad[0]).Address()), r.Build(ir.MapValues(quad, word)...), maxChunkSize, 0)
		}
		return quad != nil
	}
	return r.Run()
}

func isWord(t ir.Type) bool { return t == ir.I32 || t == ir.F32 }
