package spmd

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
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
	// A counted loop with no more than maxTightTrip in a trip gets a second copy with no poll, for when it
	// turns out to have at most shortTrips. That halves what polls cost a sparse matrix product, from 10% to 5%.
	maxTightTrip = 40
	shortTrips   = 256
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
	chosen := p.choose(m, f)
	if p.callees == nil {
		p.callees = map[*ir.Func]unpolled{}
	}
	p.callees[f] = chosen.unpolled
	switch {
	case chosen.mayStop:
		return chosen.write()
	case chosen.hasDeadLoop: // it may be endless
		return opt.Sweep(f)
	}
	return f
}

// polls is where one function is to poll.
type polls struct {
	*analysis.Func
	unpolled
	dead        []bool // a poll would keep a dead loop alive, so dead code is left out
	hasDeadLoop bool
	isPolled    []bool                            // by loop or call
	tight       map[ir.Value]analysis.CountedLoop // the loops to write twice
}

// choose decides for inner loops first, since they gain most by having no poll.
func (p *poller) choose(m *ir.Module, f *ir.Func) *polls {
	c := &polls{Func: analysis.Of(f), isPolled: make([]bool, f.Len()), tight: map[ir.Value]analysis.CountedLoop{}}
	c.dead = c.Dead()
	var workAtHeads []int64 // of the open loops
	for v := range f.Len() {
		in := f.At(v)
		if !in.Op.IsInert() && !c.dead[v] {
			c.work++
		}
		switch {
		case in.Op == ir.OpLoop && c.dead[v]:
			c.hasDeadLoop = true
		case in.Op == ir.OpLoop:
			workAtHeads = append(workAtHeads, c.work)
		case in.Op == ir.OpEnd && f.Op(in.Construct()) == ir.OpLoop && !c.dead[in.Construct()]:
			innermost := len(workAtHeads) - 1
			c.chooseForLoop(in.Construct(), c.work-workAtHeads[innermost])
			workAtHeads = workAtHeads[:innermost]
		case in.Op == ir.OpCall:
			if callee := p.callees[m.Funcs[in.Callee()]]; !callee.mayStop && c.hasRoomFor(callee.work) {
				c.work += callee.work
			} else {
				c.isPolled[v], c.mayStop = true, true
			}
		}
	}
	return c
}

// chooseForLoop is given the work of one trip, which has been counted already. It includes a jump, so it is not 0.
func (c *polls) chooseForLoop(loop ir.Value, trip int64) {
	repeats, isKnown := c.TripCount(loop, int(min(maxUnpolledLoop/trip, maxCountedTrips)), c.ConstBits)
	if isKnown && c.hasRoomFor(trip*int64(repeats)) {
		c.work += trip * int64(repeats)
		return
	}
	c.isPolled[loop], c.mayStop = true, true
	if trip > maxTightTrip || analysis.Contains(c.Func.Func, loop+1, c.End(loop), ir.OpLoop) {
		return
	}
	if counted, ok := c.CountedLoop(loop); ok && c.hasRoomFor(trip*shortTrips) {
		c.work += trip * shortTrips
		c.tight[loop] = counted
	}
}

func (c *polls) hasRoomFor(work int64) bool { return c.work+work <= maxUnpolledFunc }

// write polls after each chosen call, and on each back edge of each chosen loop. So a loop's last trip has no poll.
func (c *polls) write() *ir.Func {
	r := ir.NewRewriter(c.Func.Func)
	r.Drop = c.dead
	field := r.PtrOffset(r.Arg(0), int64(unsafe.Offsetof(abi.Header{}.Cancelled)))
	word := r.Convert(ir.OpIntToPtr, ir.PtrGlobal, r.Load(ir.I64, field, 8, 0))
	whole := r.Block()
	poll := func() { r.BreakIf(r.CompareInt(ir.OpNe, r.Load(ir.I32, word, 4, ir.FlagVolatile), 0), whole) }
	r.Visit = func(v ir.Value) bool {
		switch in := c.At(v); {
		case in.Op == ir.OpContinue && c.isPolled[in.Target()]:
			poll()
		case in.Op == ir.OpCall && c.isPolled[v]:
			r.Copy(v)
			poll()
			return true
		case in.Op == ir.OpLoop:
			if counted, ok := c.tight[v]; ok {
				c.writeTwice(r, counted)
				return true
			}
		}
		return false
	}
	r.Range(1, c.Len())
	r.End()
	r.Return()
	return r.Finish()
}

// writeTwice copies a tight loop without its poll and with it.
//
//	for i = first; i < limit; i++ {}   =>   if limit-first is from 1 to shortTrips { the loop } else { the loop, with a poll }
func (c *polls) writeTwice(r *ir.Rewriter, l analysis.CountedLoop) {
	length := r.Binary(ir.OpSub, r.Get(l.Limit), r.Get(l.First))
	either := r.If(r.CompareInt(ir.OpLtU, r.BinaryInt(ir.OpAdd, length, -1), shortTrips))
	for _, isPolled := range [...]bool{false, true} {
		if isPolled {
			r.Else()
		}
		c.isPolled[l.Loop] = isPolled
		if r.Reachable() {
			r.Open(l.Loop)
			r.Regions(l.Loop)
			r.Break(either, r.End()...)
		}
	}
	r.SetResults(l.Loop, r.End())
}
