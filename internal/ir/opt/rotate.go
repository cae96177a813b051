package opt

import "github.com/trefoil/trefoil/internal/ir"

// maxHeader is the most instructions that rotation duplicates.
const maxHeader = 5

// rotate moves a loop's cheap leading test to its end, with a copy before the
// loop. Then the body runs at least once, so loads can be hoisted from it.
//
//	loop { if !c break; body; continue }  =>  if c { loop { body; if !c break; continue } }
func rotate(f *ir.Func) *ir.Func {
	if !hasLoop(f, 0, f.Len()) {
		return f
	}
	r, exits, changed := ir.NewRewriter(f), Exits(f), false
	r.Visit = func(v ir.Value) bool {
		if f.Op(v) != ir.OpLoop {
			return false
		}
		test, back := leadingTest(f, v), soleContinue(f, exits, v)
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
	size := 0
	for v := f.Body(loop); size <= maxHeader; v++ {
		switch in := f.At(v); {
		case in.Op == ir.OpNop || in.Op.IsFloating():
		case in.Op.IsPure() && !in.Type.IsFloat():
			size += Cost(in.Op)
		case isBareExit(f, loop, v):
			return v
		default:
			return ir.None
		}
	}
	return ir.None
}

func isBareExit(f *ir.Func, loop, v ir.Value) bool {
	if _, ok := findExitTest(f, loop, v); !ok || f.NumResults(v) > 0 {
		return false
	}
	for inner := v + 1; inner < f.End(v); inner++ {
		if op := f.Op(inner); op != ir.OpNop && op != ir.OpElse && op != ir.OpBreak && !op.IsFloating() {
			return false
		}
	}
	return true
}

func rotateLoop(r *ir.Rewriter, loop, test, back ir.Value) {
	f := r.Src
	// header copies the test for the parameters that an instruction supplies.
	header := func(supplier ir.Value) []ir.Value {
		params := append([]ir.Value(nil), r.NewOperands(supplier)...)
		for i, x := range params {
			r.Set(f.Receiver(loop, i), x)
		}
		r.Range(f.Body(loop), f.Next(test))
		return params
	}
	guard := r.Block()
	r.SetLabel(loop, guard)
	if inits := header(loop); r.Reachable() {
		label := r.OpenLoop(loop, inits)
		r.Range(f.Body(loop), test)
		if r.Range(f.Next(test), back); r.Reachable() {
			r.Continue(label, header(back)...)
		}
		r.Break(guard, r.End()...)
	}
	r.SetResults(loop, r.End())
}
