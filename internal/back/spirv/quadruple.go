package spirv

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

const (
	// Larger bodies gain little from wider loads, and cost the driver time.
	maxQuadrupledBody = 40
	// NVIDIA's driver unrolls loops with fixed bounds whole: 128 trips of 25 instructions took it 150 ms.
	maxDriverUnrolling = 1000
)

// quadruple needs loops that are not yet rotated. It unrolls by four or eight the small counted loops
// whose bounds are multiples of that, and which so need no test between the copies and no remainder:
//
//	for (k = 0; k < n; k++) f(k);   =>   for (k = 0; k < n; k += 4) { f(k); f(k+1); f(k+2); f(k+3); }
//
// It is for loops whose bound the driver cannot see, and for long ones that it would otherwise unroll too far.
func quadruple(src *ir.Func, facts []uint64) *ir.Func {
	f, r, changed := analysis.Of(src), ir.NewRewriter(src), false
	zeros := alignments(f, facts)
	r.Visit = func(v ir.Value) bool {
		l, size, ok := smallCountedLoop(f, v)
		if !ok {
			return false
		}
		log := min(zeros[l.Limit], zeros[l.First], quadLog+1)
		trips, fixed := f.ConstInt(l.Limit)
		long := fixed && trips*int64(size) > maxDriverUnrolling && f.At(v).UnrollHint() == ir.UnrollDefault
		if log < quadLog || fixed && !long {
			return false
		}
		changed = true
		label := r.OpenLoop(v, r.NewOperands(v))
		if long {
			r.SetUnrollHint(label, ir.UnrollNever)
		}
		opt.RepeatTrips(r, l, 1<<log)
		r.SetResults(v, r.End())
		return true
	}
	if out := r.Run(); changed {
		return out
	}
	return src
}

// smallCountedLoop returns an instruction, which may be any, as a counted loop with a short, straight body, and the size of that.
func smallCountedLoop(f *analysis.Func, loop ir.Value) (l analysis.CountedLoop, size int, ok bool) {
	if f.Op(loop) != ir.OpLoop || f.At(loop).UnrollHint() == ir.UnrollNever {
		return l, 0, false
	}
	l, ok = f.CountedLoop(loop)
	for v := f.Body(loop); ok && v < l.BackEdge; v = f.Next(v) {
		switch op := f.Op(v); {
		case op.IsInert() || v == l.Test:
		case op == ir.OpPtrAdd && f.TypeOf(v) == ir.PtrPrivate:
			ok = false // unrolling the loop whole may turn the array into values
		default:
			size++
			ok = op.IsPure() || op.IsLoadOrStore()
		}
	}
	return l, size, ok && !l.IsRotated && size <= maxQuadrupledBody
}
