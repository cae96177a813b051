package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// shareMajorities rewrites the bitwise majority of three integers, however it is spelt, for
// processors without three-way logic. A hash's rounds pass their words along, so each then
// finds one of its two differences in the round before, and needs three instructions.
//
//	a&b | c&(a|b)  =>  b ^ (a^b)&(b^c)
func shareMajorities(f *ir.Func) *ir.Func {
	found := map[ir.Value][]ir.Value{}
	for v := range f.Len() {
		const majority, maxDepth = 0xe8, 3
		if in := f.At(v); in.Op != ir.OpOr && in.Op != ir.OpXor || !in.Type.IsInt() {
			continue
		}
		var leaves [4]ir.Value
		if truthTable(f, v, maxDepth, &leaves) == majority && leaves[3] == ir.None {
			found[v] = slices.Sorted(slices.Values(leaves[:3]))
		}
	}
	if len(found) == 0 {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		words := found[v]
		if words == nil {
			return false
		}
		oldest, middle, newest := r.Get(words[0]), r.Get(words[1]), r.Get(words[2])
		r.Set(v, r.Binary(ir.OpXor, middle, r.Binary(ir.OpAnd, r.Binary(ir.OpXor, newest, middle), r.Binary(ir.OpXor, middle, oldest))))
		return true
	}
	return r.Run()
}

// truthTable returns bitwise logic as a function of the first three leaves that it meets. Any other goes last.
func truthTable(f *ir.Func, v ir.Value, depth int, leaves *[4]ir.Value) uint64 {
	switch in := f.At(v); {
	case f.IsConst(v, -1):
		return 0xff
	case depth > 0 && in.Op.IsBitwise():
		return ir.Eval(in.Op, ir.I8, ir.I8, truthTable(f, in.Args[0], depth-1, leaves), truthTable(f, in.Args[1], depth-1, leaves), 0)
	}
	i := 0
	for i < 3 && leaves[i] != ir.None && leaves[i] != v {
		i++
	}
	leaves[i] = v
	return [...]uint64{0xf0, 0xcc, 0xaa, 0}[i]
}
