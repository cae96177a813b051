package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// maxHeader is the most instructions that rotation duplicates.
const maxHeader = 5

// rotate moves a loop's cheap leading test to its end, with a copy before the loop. Then
// the body runs at least once, so loads can be hoisted from it. It is linear in the instructions.
//
//	loop { if !c break; body; continue }  =>  if c { loop { body; if !c break; continue } }
func rotate(f *ir.Func) *ir.Func {
	if !analysis.Contains(f, 0, f.Len(), ir.OpLoop) {
		return f
	}
	r, facts, changed := ir.NewRewriter(f), analysis.Of(f), false
	r.Visit = func(v ir.Value) bool {
		if f.Op(v) != ir.OpLoop {
			return false
		}
		test, back := leadingTest(f, v), facts.BackEdge(v)
		if test == ir.None || back == ir.None {
			return false
		}
		changed = true
		rotateLoop(r, v, test, back)
		return true
	}
	if out := r.Run(); changed {
		return out
	}
	return f
}

// leadingTest returns the if that does nothing but leave the loop, when only a
// little integer arithmetic comes before it; else None.
func leadingTest(f *ir.Func, loop ir.Value) ir.Value {
	for v, size := f.Body(loop), 0; size <= maxHeader; v++ {
		switch in := f.At(v); {
		case in.Op.IsInert():
		case in.Op.IsPure() && !in.Type.IsFloat():
			size += Cost(in.Op)
		default:
			if test, ok := analysis.AsExitTest(f, loop, v); ok && test.IsBare {
				return v
			}
			return ir.None
		}
	}
	return ir.None
}

func rotateLoop(r *ir.Rewriter, loop, test, back ir.Value) {
	f := r.Src
	// header copies the test for the parameters that the loop or its continue gives, and returns those.
	header := func(giver ir.Value) []ir.Value {
		params := slices.Clone(r.NewOperands(giver))
		r.SetParams(loop, params)
		r.Range(f.Body(loop), f.Next(test))
		return params
	}
	// The first copy of the test has no loop to leave yet, so it leaves a block around it.
	guard := r.Block()
	r.SetLabel(loop, guard)
	inits := header(loop)
	if r.Reachable() {
		label := r.OpenLoop(loop, inits)
		r.Range(f.Body(loop), test) // the body may use what the test computed
		r.Range(f.Next(test), back)
		if r.Reachable() {
			r.Continue(label, header(back)...)
		}
		r.Break(guard, r.End()...)
	}
	r.SetResults(loop, r.End())
}
