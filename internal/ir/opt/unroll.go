package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Budgets for the size of an unrolled loop, in instructions.
const (
	unrollBudget = 256
	// Unrolling a loop that indexes a private array may move the array into registers.
	arrayUnrollBudget  = 8_000
	pragmaUnrollBudget = 30_000
	// Past maxUnrolledFunc no loop is unrolled, and past maxUnaskedFunc only those that ask for it.
	maxUnrolledFunc = 120_000
	maxUnaskedFunc  = 20_000
	// An array larger than this gains nothing from being values, which would all be spilled.
	maxRegisterArray = 512
	// A loop up to maxRepeatedBody that is too long to unroll gets repeats copies of its body.
	maxRepeatedBody = 32
	repeats         = 4
	maxTripCount    = 1024
	// A loop that compares its counter with this many constants gets the same budget as one with an array: each copy keeps one case.
	minCases = 3
)

// unroll replaces loops whose trip count is a small constant by copies of their bodies, in which
// the builder folds the counters and the exit tests. It needs loops that are not yet rotated,
// and costs as much as it writes.
//
//	for (i = 0; i < 2; i++) a[i] = i;   =>   a[0] = 0; a[1] = 1;
func unroll(f *ir.Func, opts Options) *ir.Func {
	if !analysis.Contains(f, 0, f.Len(), ir.OpLoop) {
		return f
	}
	u := unroller{Rewriter: ir.NewRewriter(f), f: analysis.Of(f), tripEnds: map[ir.Value]ir.Label{}, opts: opts}
	u.Visit = u.visit
	if out := u.Run(); u.changed {
		return out
	}
	return f
}

type unroller struct {
	*ir.Rewriter
	f        *analysis.Func
	tripEnds map[ir.Value]ir.Label // by loop being unrolled: the block of this trip, which its continue leaves
	opts     Options
	changed  bool
	byData   []bool // by slot: see isIndexedByData
}

func (u *unroller) visit(v ir.Value) bool {
	switch in := u.f.At(v); in.Op {
	case ir.OpContinue:
		tripEnd, isUnrolled := u.tripEnds[in.Target()]
		if isUnrolled {
			u.Break(tripEnd, u.NewOperands(v)...)
		}
		return isUnrolled
	case ir.OpLoop:
		size, budget := u.measure(v)
		if trips, fits := u.fittingTrips(v, size, budget); fits {
			u.writeOut(v, trips)
		} else if l, suits := u.suitsRepeating(v); suits && budget > 0 && size <= maxRepeatedBody {
			u.repeatBody(l)
		} else {
			return false
		}
		u.changed = true
		return true
	}
	return false
}

// fittingTrips returns a loop's trip count, if all the copies would be within the budgets.
func (u *unroller) fittingTrips(loop ir.Value, size, budget int) (trips int, fits bool) {
	maxTrips := min(budget/size, u.maxTrips(loop))
	if maxTrips == 0 {
		return 0, false
	}
	// It is the copy that is asked for constants: an outer loop's counter may be one by now.
	trips, known := u.f.TripCount(loop, maxTrips, func(v ir.Value) (uint64, bool) { return u.ConstBits(u.Get(v)) })
	maxFunc := maxUnrolledFunc
	if u.f.At(loop).UnrollHint() == ir.UnrollDefault && budget > unrollBudget {
		maxFunc = maxUnaskedFunc
	}
	return trips, known && int(u.Len()+u.f.Len()-loop)+trips*size <= maxFunc
}

func (u *unroller) writeOut(loop ir.Value, trips int) {
	params := slices.Clone(u.NewOperands(loop))
	u.SetLabel(loop, u.Block())
	// There is one copy more than there are continues. In it, some exit is sure to be taken.
	for trip := 0; trip <= trips && u.Reachable(); trip++ {
		u.SetParams(loop, params)
		u.tripEnds[loop] = u.Block()
		u.Range(u.f.Body(loop), u.f.End(loop))
		params = u.End()
	}
	delete(u.tripEnds, loop)
	u.Unreachable()
	u.SetResults(loop, u.End())
}

func (u *unroller) maxTrips(loop ir.Value) int {
	f, accesses := u.f, 0
	if u.opts.MaxUnrolledAccesses == 0 {
		return maxTripCount
	}
	for v := loop; v < f.End(loop); v++ {
		if in := f.At(v); (in.Op.IsLoadOrStore() || in.Op == ir.OpAtomic) && f.TypeOf(in.Address()) != ir.PtrPrivate {
			accesses++
		}
	}
	if accesses == 0 {
		return maxTripCount
	}
	return u.opts.MaxUnrolledAccesses / accesses
}

// suitsRepeating reports whether an innermost loop counts between constants that are a multiple of repeats apart.
func (u *unroller) suitsRepeating(loop ir.Value) (analysis.CountedLoop, bool) {
	f := u.f
	l, counted := f.CountedLoop(loop)
	if !counted || l.Test != leadingTest(f.Func, loop) || l.IsRotated || f.Op(l.Limit) != ir.OpConst {
		return l, false
	}
	first, constant := u.ConstBits(u.Get(l.First))
	return l, constant && (f.At(l.Limit).Bits()-first)%repeats == 0 && !analysis.Contains(f.Func, loop+1, f.End(loop), ir.OpLoop)
}

// repeatBody unrolls by a factor, so that the accesses of neighbouring trips can be joined.
func (u *unroller) repeatBody(l analysis.CountedLoop) {
	label := u.OpenLoop(l.Loop, u.NewOperands(l.Loop))
	u.SetUnrollHint(label, ir.UnrollNever)
	RepeatTrips(u.Rewriter, l, repeats)
	u.SetResults(l.Loop, u.End())
}

// RepeatTrips copies several trips of a loop that is not rotated into its open copy, with the test only
// in the first. The trip count must be a multiple of that number.
func RepeatTrips(r *ir.Rewriter, l analysis.CountedLoop, trips int) {
	f := r.Src
	r.Range(f.Body(l.Loop), l.BackEdge)
	for trip := 1; trip < trips && r.Reachable(); trip++ {
		r.SetParams(l.Loop, r.NewOperands(l.BackEdge))
		r.Range(f.Body(l.Loop), l.Test)
		r.Range(f.Next(l.Test), l.BackEdge)
	}
	r.Range(l.BackEdge, f.End(l.Loop))
}

// measure returns the size of a loop's body, and how much its copies may total.
func (u *unroller) measure(loop ir.Value) (size, budget int) {
	f := u.f
	indexesArray, nested, synchronises, cases := false, false, false, 0
	for v := loop; v < f.End(loop); v++ {
		in := f.At(v)
		// Address arithmetic and brackets mostly fold away in the copies.
		if in.Op != ir.OpPtrAdd && in.Op != ir.OpSExt && in.Op != ir.OpCheck && !in.Op.IsInert() && (in.Op.Opens() || !in.Op.IsControl()) {
			size++
		}
		nested = nested || in.Op == ir.OpLoop && v != loop
		synchronises = synchronises || in.Op == ir.OpBarrier
		if in.Op.IsEquality() && f.Op(in.Args[1]) == ir.OpConst && f.Op(in.Args[0]) == ir.OpParam && f.At(in.Args[0]).Construct() == loop &&
			f.Op(f.Step(in.Args[0])) == ir.OpConst {
			cases++
		}
		if in.Op == ir.OpPtrAdd && in.Type == ir.PtrPrivate && in.Args[1] > loop && f.Op(in.Args[1]) != ir.OpConst {
			root := f.At(analysis.Root(f.Func, v))
			indexesArray = indexesArray || root.Op == ir.OpSlotAddr && f.Slots[root.SlotIndex()].Size <= maxRegisterArray && !u.isIndexedByData(root.SlotIndex())
		}
	}
	switch hint := f.At(loop).UnrollHint(); {
	case hint == ir.UnrollNever:
		return size, 0
	case hint == ir.UnrollFully:
		return size, pragmaUnrollBudget
	case indexesArray, cases >= minCases && !synchronises:
		return size, arrayUnrollBudget
	case hint != ir.UnrollDefault:
		return size, min(hint*size, arrayUnrollBudget)
	case nested || synchronises:
		return size, 0
	}
	return size, unrollBudget
}

// isIndexedByData reports whether some index into a private array depends on a buffer's or on
// local memory's contents. Then the array stays in memory, however much is unrolled.
func (u *unroller) isIndexedByData(slot int) bool {
	f := u.f
	if u.byData != nil {
		return u.byData[slot]
	}
	u.byData = make([]bool, len(f.Slots))
	isData := make([]bool, f.Len())
	for range 2 { // the second walk sees what a loop carries
		for v := range f.Len() {
			switch in := f.At(v); {
			case in.Op == ir.OpLoad:
				isData[v] = f.TypeOf(in.Address()) == ir.PtrGlobal || f.TypeOf(in.Address()) == ir.PtrLocal || isData[in.Address()]
			case in.Op.IsReceiver():
				f.EachSource(v, func(source ir.Value) { isData[v] = isData[v] || isData[source] })
			case in.Op.IsPure():
				isData[v] = slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return isData[a] })
			}
			if isData[v] && f.Op(v) == ir.OpPtrAdd && f.Op(analysis.Root(f.Func, v)) == ir.OpSlotAddr {
				u.byData[f.At(analysis.Root(f.Func, v)).SlotIndex()] = true
			}
		}
	}
	return u.byData[slot]
}
