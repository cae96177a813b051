package spirv

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// maxQuadrupledBody is the size past which a body gains little from wider loads, and costs the driver time.
const maxQuadrupledBody = 40

// quadruple needs loops that are not yet rotated. It unrolls by four the small counted loops whose
// bounds are multiples of four, and which so need no test between the copies and no remainder:
//
//	for (k = 0; k < n; k++) f(k);   =>   for (k = 0; k < n; k += 4) { f(k); f(k+1); f(k+2); f(k+3); }
//
// A loop whose limit is a constant is left to the optimiser's pass "unroll", which may remove it altogether.
func quadruple(src *ir.Func, facts []uint64) *ir.Func {
	const copies = 1 << quadLog
	f, r, changed := analysis.Of(src), ir.NewRewriter(src), false
	known := alignments(f, facts)
	r.Visit = func(v ir.Value) bool {
		l, ok := smallCountedLoop(f, v)
		if !ok || f.Op(l.Limit) == ir.OpConst || !known.IsMultiple(l.First, copies) || !known.IsMultiple(l.Limit, copies) {
			return false
		}
		changed = true
		r.Open(v)
		opt.RepeatTrips(r, l, copies)
		r.SetResults(v, r.End())
		return true
	}
	if out := r.Run(); changed {
		return out
	}
	return src
}

// smallCountedLoop returns an instruction, which may be any, as a counted loop with a short, straight body.
func smallCountedLoop(f *analysis.Func, loop ir.Value) (l analysis.CountedLoop, ok bool) {
	if f.Op(loop) != ir.OpLoop || f.At(loop).UnrollHint() == ir.UnrollNever {
		return l, false
	}
	l, ok = f.CountedLoop(loop)
	size := 0
	for v := f.Body(loop); ok && v < l.BackEdge; v = f.Next(v) {
		switch op := f.Op(v); {
		case op.IsInert() || op == ir.OpCheck || v == l.Test:
		case op == ir.OpPtrAdd && f.TypeOf(v) == ir.PtrPrivate:
			ok = false // unrolling the loop whole may turn the array into values
		default:
			size++
			ok = op.IsPure() || op.IsLoadOrStore()
		}
	}
	return l, ok && !l.IsRotated && size <= maxQuadrupledBody
}
