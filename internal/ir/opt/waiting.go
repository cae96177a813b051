package opt

import "github.com/trefoil/trefoil/internal/ir"

// SeesSubgroups reports whether a kernel can tell which sub-group a work-item is in.
func SeesSubgroups(m *ir.Module, kernel int) (sees bool) {
	m.Walk(kernel, func(in *ir.Inst) {
		q, _ := in.Query()
		sees = sees || in.Op == ir.OpSubgroupBarrier || in.Op == ir.OpSubgroupShuffle || in.Op == ir.OpWorkItem && q == ir.SubgroupSize
	})
	return sees
}

// WaitingLoops marks the loops that may be waiting for another work-item: those
// that use the result of an atomic, or of a volatile load of shared memory, or
// that call a function which polls says does so. At None it says whether f does.
func WaitingLoops(f *ir.Func, polls []bool) []bool {
	waiting, parents, uses := make([]bool, f.Len()), f.Parents(), f.UseCounts()
	for v := range f.Len() {
		in := f.At(v)
		isVolatile := in.Op == ir.OpLoad && in.Flags&ir.FlagVolatile != 0 && f.TypeOf(in.Args[0]) != ir.PtrPrivate
		if (in.Op == ir.OpAtomic || isVolatile) && uses[v] > 0 || in.Op == ir.OpCall && polls != nil && polls[in.Imm] {
			for c := parents[v]; !waiting[c]; c = parents[c] {
				waiting[c] = true
			}
		}
	}
	for c := ir.Value(1); c < f.Len(); c++ {
		waiting[c] = waiting[c] && f.Op(c) == ir.OpLoop
	}
	return waiting
}
