package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// In a short loop of serial code, a test for each access costs as much as the access. So an index that
// moves by a constant is tested before the loop, for the first trip and the last:
//
//	for (j = start; j < end; j++) sum += a[j]   =>   if (start < length && end-1 < length) { the loop with no test } else { the loop }

// maxTestedAhead bounds, in instructions, the loops that get a second copy for that.
const maxTestedAhead = 200

// serialLoop copies a loop of serial code, given its first values.
func (z *vectoriser) serialLoop(loop ir.Value, inits []ir.Value) {
	r := z.copier
	copyLoop := func() []ir.Value {
		r.OpenLoop(loop, inits)
		r.Regions(loop)
		return r.End()
	}
	checks, allHold := z.testAhead(loop, inits)
	if checks == nil {
		r.SetResults(loop, copyLoop())
		return
	}
	label := z.IfLikely(allHold)
	z.testedAhead = checks
	z.Break(label, copyLoop()...)
	z.testedAhead = nil
	z.Else()
	if z.src.End(loop) <= z.restartsUntil {
		z.Break(z.restart)
	}
	z.Break(label, copyLoop()...)
	r.SetResults(loop, z.End())
}

// testAhead returns the checks that can be settled before a loop, and whether they all hold.
// It takes only those that every trip is sure to make, so if one fails there will be a stray.
func (z *vectoriser) testAhead(loop ir.Value, inits []ir.Value) (checks []ir.Value, allHold ir.Value) {
	f, r := z.F, z.copier
	l, isCounted := f.CountedLoop(loop)
	if !isCounted || !l.IsRotated || f.TypeOf(l.Counter) != ir.I32 || f.End(loop)-loop > maxTestedAhead ||
		slices.ContainsFunc(f.Insts[loop+1:l.Test], func(in ir.Inst) bool { return in.Op == ir.OpLoop || in.Op.IsExit() && in.Target() <= loop }) {
		return nil, ir.None
	}
	r.SetParams(loop, inits)
	wide := func(x ir.Value, isSigned bool) ir.Value { return z.Resize(x, ir.I64, isSigned) }
	// The counter is tested after its step, which may wrap round.
	second := z.BinaryInt(ir.OpAdd, r.Get(l.Counter), 1)
	repeats := z.BinaryInt(ir.OpMaxS, z.Binary(ir.OpSub, wide(r.Get(l.Limit), l.IsSigned), wide(second, l.IsSigned)), 0)
	allHold = z.Truth(true)
	for v := f.Body(loop); v < l.Test; v = f.Next(v) {
		if !f.At(v).IsChecked() || slices.Contains(checks, f.At(v).Check()) {
			continue
		}
		index, limit := f.At(f.At(v).Check()).Args[0], f.At(f.At(v).Check()).Args[1]
		growth, isKnown := f.GrowthOf(index, loop)
		if !isKnown || growth.HasUnknown || f.TypeOf(index) != ir.I32 || !analysis.IsInvariant(f.Func, loop, limit) {
			continue
		}
		first := wide(z.inFirstTrip(index, loop), false)
		last := z.Binary(ir.OpAdd, first, z.BinaryInt(ir.OpMul, repeats, int64(int32(growth.Constant))))
		if int32(growth.Constant) < 0 {
			last = z.Binary(ir.OpMaxU, first, last)
		}
		checks, allHold = append(checks, f.At(v).Check()), z.Binary(ir.OpAnd, allHold, z.Compare(ir.OpLtU, last, wide(r.Get(limit), false)))
	}
	return checks, allHold
}

// inFirstTrip copies some arithmetic of a loop whose parameters have been set.
func (z *vectoriser) inFirstTrip(v, loop ir.Value) ir.Value {
	if !analysis.IsInvariant(z.src, loop, v) && z.src.Op(v) != ir.OpParam {
		for _, a := range z.src.Operands(v) {
			z.inFirstTrip(a, loop)
		}
		z.copier.Copy(v)
	}
	return z.copier.Get(v)
}

// maxSharedRun bounds, in instructions, the code that gets a second copy so that its accesses can share a test.
const maxSharedRun = 100

// shareTest takes a checked access of serial code. If others in its straight run have the same check, as the members of
// a struct do, it copies all up to the last of them, and returns the place after that. Else it returns None.
func (z *vectoriser) shareTest(first ir.Value) (stop ir.Value) {
	f, r, check := z.src, z.copier, z.src.At(first).Check()
	for v := first + 1; v < first+maxSharedRun && !f.Op(v).IsControl() && f.Op(v) != ir.OpCall; v++ {
		if f.At(v).IsChecked() && f.At(v).Check() == check {
			stop = v + 1
		}
	}
	if stop == ir.None || z.isSharing || first <= z.restartsUntil || slices.Contains(z.testedAhead, check) {
		return ir.None
	}
	// What needs nothing from memory comes before both copies. The rest must leave them as results.
	var results []ir.Value
	before := map[ir.Value]ir.Value{}
	for v := first; v < stop; v++ {
		switch op := f.Op(v); {
		case op.IsInert() || f.TypeOf(v) == ir.Void || op == ir.OpCheck:
		case op.IsPure() && !slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return slices.Contains(results, a) }):
			r.Range(v, v+1)
			before[v] = r.Get(v)
		default:
			results = append(results, v)
		}
	}
	label, tested := z.IfLikely(z.Compare(ir.OpLtU, r.Get(f.At(check).Args[0]), r.Get(f.At(check).Args[1]))), z.testedAhead
	copyRun := func(known []ir.Value) {
		z.isSharing, z.testedAhead = true, known
		r.Range(first, stop)
		if z.Reachable() {
			z.Break(label, ir.MapValues(results, r.Get)...)
		}
		z.isSharing = false
		for v, x := range before { // the arm's own copy may have folded
			r.Set(v, x)
		}
	}
	copyRun(append(slices.Clone(tested), check))
	z.Else()
	copyRun(tested)
	for i, x := range z.End() {
		r.Set(results[i], x)
	}
	return stop
}

// serialAccess copies a checked access of serial code.
func (z *vectoriser) serialAccess(v ir.Value) ir.Value {
	r, check := z.copier, z.src.At(v).Check()
	switch in := z.src.At(check); {
	case slices.Contains(z.testedAhead, check):
	case v <= z.restartsUntil:
		z.BreakIf(z.Compare(ir.OpLeU, r.Get(in.Args[1]), r.Get(in.Args[0])), z.restart)
	default:
		return r.GuardedAccess(v, z.recordAlone)
	}
	return r.UncheckedAccess(v)
}
