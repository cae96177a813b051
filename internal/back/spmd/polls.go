package spmd

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A poll reads the word at abi.Header.Cancelled, and returns from the function if it is set. The word
// stays set, so each caller polls after the call and returns too. Nothing is resumed, so no
// register need be saved, and a back end needs no instruction for it beyond a load and a branch.

// Work is counted in instructions of the IR.
const (
	// maxUnpolledLoop is the most work in a loop with no poll. In a longer one, a poll's cost seldom shows.
	maxUnpolledLoop = 1 << 15
	// maxUnpolledFunc bounds the work of all such loops and calls in a function together. At the
	// 100 ns of an instruction that misses every cache, that is 13 ms, and it is usually under 0.1 ms.
	maxUnpolledFunc = 1 << 17
	// maxCountedTrips bounds the compile time that goes into finding a trip count, which is done trip by trip.
	maxCountedTrips = 512
)

// poller is the pass that lets a launch be cancelled. It must see callees before their callers.
type poller struct{ callees map[*ir.Func]unpolled }

// unpolled is what a call of a function means for the caller's polls.
type unpolled struct {
	work int64 // the most that it does, if no loop with a poll repeats
	// mayStop says that it has polls, so its results may be missing.
	mayStop bool
}

// addPolls takes a vectorised function, and leaves one that does a bounded amount of work between polls. It
// comes last, so that no other pass has to work around them. Its cost is linear in the function's size.
//
//	loop { body; continue }   =>   block B { loop { body; if cancelled break B; continue } }
func (p *poller) addPolls(m *ir.Module, f *ir.Func) *ir.Func {
	polled, summary := p.choose(m, f)
	if p.callees == nil {
		p.callees = map[*ir.Func]unpolled{}
	}
	p.callees[f] = summary
	if !summary.mayStop {
		return f
	}
	return withPolls(f, polled)
}

// choose marks the loops and calls that need a poll. Inner loops are decided first, since they gain most by having none.
func (p *poller) choose(m *ir.Module, f *ir.Func) (polled []bool, summary unpolled) {
	polled = make([]bool, f.Len())
	facts := analysis.Of(f)
	var workAtHeads []int64 // of the open loops
	for v := range f.Len() {
		in := f.At(v)
		if !in.Op.IsInert() {
			summary.work++
		}
		var at ir.Value
		var more int64
		var isSmall bool
		switch {
		case in.Op == ir.OpLoop:
			workAtHeads = append(workAtHeads, summary.work)
			continue
		case in.Op == ir.OpEnd && f.Op(in.Construct()) == ir.OpLoop:
			innermost := len(workAtHeads) - 1
			trip := summary.work - workAtHeads[innermost]
			workAtHeads, at = workAtHeads[:innermost], in.Construct()
			repeats, isKnown := facts.TripCount(at, int(min(maxUnpolledLoop/trip, maxCountedTrips)), f.ConstBits)
			more, isSmall = trip*int64(repeats), isKnown
		case in.Op == ir.OpCall:
			callee := p.callees[m.Funcs[in.Callee()]]
			at, more, isSmall = v, callee.work, !callee.mayStop
		default:
			continue
		}
		if isSmall && summary.work+more <= maxUnpolledFunc {
			summary.work += more
		} else {
			polled[at], summary.mayStop = true, true
		}
	}
	return polled, summary
}

// withPolls polls after each marked call, and on each back edge of each marked loop. So a loop's last trip has no poll.
func withPolls(f *ir.Func, polled []bool) *ir.Func {
	r := ir.NewRewriter(f)
	field := r.PtrOffset(r.Arg(0), int64(unsafe.Offsetof(abi.Header{}.Cancelled)))
	word := r.Convert(ir.OpIntToPtr, ir.PtrGlobal, r.Load(ir.I64, field, 8, 0))
	whole := r.Block()
	poll := func() { r.BreakIf(r.CompareInt(ir.OpNe, r.Load(ir.I32, word, 4, ir.FlagVolatile), 0), whole) }
	r.Visit = func(v ir.Value) bool {
		switch in := f.At(v); {
		case in.Op == ir.OpContinue && polled[in.Target()]:
			poll()
		case in.Op == ir.OpCall && polled[v]:
			r.Copy(v)
			poll()
			return true
		}
		return false
	}
	r.Range(1, f.Len())
	r.End()
	r.Return()
	return r.Finish()
}
