package analysis

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// This file is the part of Bounds that finds the intervals of a loop's parameters.
//
// It guesses them, walks the body, and widens any that a continue has left, until none is left. A counter is
// widened to the end of its type at once, since the loop's own test narrows it again. That leaves a parameter
// such as w in for (i = 0; i < 7; i++) w += 2, which no test bounds. So a counter that is bounded
// serves as the loop's clock, and the others are at most their first value plus their gain in each trip so far.

// paramState is what is known of a parameter, besides its interval.
type paramState struct {
	first, next Interval // what the loop gives it, and what the continues do
	// How it has had to be widened. A nested loop starts from that when it is walked again.
	rises, falls bool
	step         uint64
	gain         Interval // in one trip, if hasGain
	hasGain      bool
	clock        ir.Value // the parameter that tells how many trips there have been, or None
}

const (
	// A parameter that is no counter may settle by itself within so many walks, as a running maximum does.
	walksBeforeWidening = 2
	maxWalks            = 7
	headroom            = 64
	// maxEffort bounds the steps of a run, for each instruction. Past it each loop is walked once, knowing nothing of its parameters.
	maxEffort = 200
	// maxGainSteps bounds the search for a parameter's gain.
	maxGainSteps = 64
)

func (b *Bounds) isExhausted() bool { return b.steps > maxEffort*b.size }

func (b *Bounds) eachParam(loop ir.Value, visit func(v ir.Value, s *valueState)) {
	b.eachWanted(loop+1, b.f.Body(loop), func(v ir.Value) { visit(v, b.state(v)) })
}

func (b *Bounds) loop(loop ir.Value) {
	b.openLoops = append(b.openLoops, loop)
	b.construct(loop).maxTrips = -1
	b.eachParam(loop, func(v ir.Value, _ *valueState) { b.guess(loop, v) })
	unsettled := b.unsettled
	for walks := 1; ; walks++ {
		b.unsettled = unsettled
		b.walkBody(loop)
		if !b.widenParams(loop, walks) {
			break
		}
	}
	hasResults := false
	b.eachWanted(b.f.End(loop)+1, b.f.Next(loop), func(ir.Value) { hasResults = true })
	if b.tightenParams(loop) && (b.unsettled > unsettled || hasResults) && !b.isExhausted() {
		b.unsettled = unsettled
		b.walkBody(loop)
	}
	b.openLoops = b.openLoops[:len(b.openLoops)-1]
	if b.isEndless(loop) {
		b.arriveAnyhow(loop)
	} else if b.construct(loop).maxTrips < 0 {
		b.leaveUntested(loop)
	}
}

// leaveUntested takes each break out of a loop whatever its condition. With no clock the loop may never end. Once more
// is known, the optimiser may find that what it hands on never changes, and then drop it for doing nothing.
//
//	while (k >= n) k /= d;   with d = 1, leaves k as it was, and not below n
func (b *Bounds) leaveUntested(loop ir.Value) {
	f := b.f
	for exit := b.next[loop+1]; exit < f.End(loop); exit = b.next[exit+1] {
		in := f.At(exit)
		if in.Op != ir.OpBreak || in.Target() > loop {
			continue
		}
		if k := b.construct(in.Target()); !slices.ContainsFunc(k.arrivals, func(a arrival) bool { return a.exit == exit }) {
			k.arrivals = append(k.arrivals, arrival{})
		}
		for i, a := range f.Operands(exit) {
			to := f.Receiver(exit, i)
			if !b.isWanted[to] {
				continue
			}
			unchanged := Whole(f.TypeOf(a))
			if a < loop || f.Op(a).IsFloating() {
				unchanged = b.Of(a).Signed(f.TypeOf(a))
			} else if a < f.Body(loop) {
				unchanged = b.state(a).param.first
			}
			b.state(to).Interval = b.state(to).Join(unchanged)
		}
	}
}

func (b *Bounds) walkBody(loop ir.Value) {
	start := b.mark()
	b.forgetArrivals(loop)
	b.eachParam(loop, func(_ ir.Value, s *valueState) { s.param.next = Nothing })
	b.region(b.f.Body(loop))
	b.rewind(start)
}

// isEndless reports whether no instruction leaves a loop.
func (b *Bounds) isEndless(loop ir.Value) bool {
	if len(b.construct(loop).arrivals) > 0 {
		return false
	}
	for v := loop; v < b.f.End(loop); v++ {
		if in := b.f.At(v); in.Op == ir.OpReturn || in.Op == ir.OpBreak && in.Target() == loop || in.Op.IsExit() && in.Target() < loop {
			return false
		}
	}
	return true
}

// guess gives a parameter its interval for the first walk.
func (b *Bounds) guess(loop, v ir.Value) {
	s, t := b.state(v), b.f.TypeOf(v)
	if s.param == nil {
		s.param = &paramState{}
	}
	p := s.param
	p.first, p.hasGain, p.clock = b.Of(b.f.Given(loop, v)).Signed(t), false, ir.None
	step := b.f.Step(v)
	if step != ir.None {
		by := b.Of(step).Signed(b.f.TypeOf(step))
		p.rises, p.falls, p.step = by.Max > 0, by.Min < 0, GCD(uint64(by.Step), distance(by.Min, 0))
	}
	x := p.widened(p.first, t)
	if step != ir.None && p.rises != p.falls {
		x = b.upToSentinel(loop, v, x)
	}
	if b.isExhausted() {
		x = Whole(t)
	}
	b.define(v, x)
}

// upToSentinel ends a counter's interval at the value that a test such as i != n waits for. Being no ordering, that would not narrow it.
func (b *Bounds) upToSentinel(loop, v ir.Value, x Interval) Interval {
	for _, test := range ExitTests(b.f.Func, loop) {
		in := b.f.At(b.f.At(test.If).Cond())
		if !in.Op.IsEquality() {
			continue
		}
		sentinel, counter := in.Args[0], in.Args[1]
		if sentinel == v {
			sentinel, counter = counter, sentinel
		}
		if counter == v && IsInvariant(b.f.Func, loop, sentinel) {
			both := b.state(v).param.first.Join(b.Of(sentinel).Signed(b.f.TypeOf(v)))
			return x.clamp(both.Min, both.Max)
		}
	}
	return x
}

// widened returns an interval that goes on to the end of a type, in the directions in which the parameter moves.
func (p *paramState) widened(x Interval, t ir.Type) Interval {
	step, all := GCD(uint64(x.Step), p.step), Whole(t)
	if x.IsEmpty() || step == 0 {
		return x
	}
	// At first it stops a little short, so that a step taken before the loop's test does not seem to wrap round.
	if short := Between(all.Min-all.Min/headroom, all.Max-all.Max/headroom); x.IsWithin(short.Min, short.Max) {
		all = short
	}
	if p.rises {
		x.Max = all.Max
	}
	if p.falls {
		x.Min -= int64(distance(all.Min, x.Min) / step * step)
	}
	return stepping(x.Min, x.Max, step)
}

// widenParams makes room for what the continues have given, and reports whether there was a need to.
func (b *Bounds) widenParams(loop ir.Value, walks int) (changed bool) {
	b.eachParam(loop, func(v ir.Value, s *valueState) {
		p, t := s.param, b.f.TypeOf(v)
		x := s.Join(p.first).Join(p.next)
		if x == s.Interval {
			return
		}
		if _, isCounter := b.gainOf(v); isCounter || walks > walksBeforeWidening {
			p.rises, p.falls, p.step = p.rises || x.Max > s.Max, p.falls || x.Min < s.Min, uint64(x.Step)
			if !isCounter {
				p.step = 1
			}
			if wide := p.widened(x, t); isCounter || x.Min < 0 {
				x = wide
			} else { // as a rule, a size that is halved or an index that is chosen stays positive
				x = wide.clamp(0, wide.Max)
			}
		}
		if walks >= maxWalks || b.isExhausted() {
			x = Whole(t)
		}
		b.define(v, x)
		changed = true
	})
	return changed
}

// tightenParams narrows the parameters to what they were really given, and to what the number of trips allows. It reports whether any has changed.
func (b *Bounds) tightenParams(loop ir.Value) (changed bool) {
	k, clock := b.construct(loop), ir.None
	tighten := func(v ir.Value, x Interval) {
		changed = changed || x != b.state(v).Interval
		b.define(v, x)
	}
	b.eachParam(loop, func(v ir.Value, s *valueState) {
		p := s.param
		tighten(v, p.first.Join(p.next))
		p.gain, p.hasGain = b.gainOf(v)
		// A clock moves one way, by too little to come round again.
		half := b.f.TypeOf(v).Mask() >> 1
		if !p.hasGain || s.IsEmpty() || s.width() >= half || !p.gain.IsWithin(1, int64(half)) && !p.gain.IsWithin(-int64(half), -1) {
			return
		}
		if trips := p.tripsTo(s.Interval); clock == ir.None || trips < k.maxTrips {
			clock, k.maxTrips = v, trips
		}
	})
	b.eachParam(loop, func(v ir.Value, s *valueState) {
		if clock != ir.None && v != clock && s.param.hasGain {
			s.param.clock = clock
			tighten(v, s.meet(b.afterTrips(v, 0), b.f.TypeOf(v)).Signed(b.f.TypeOf(v)))
		}
	})
	return changed
}

// tripsTo returns the most trips after which a clock can be in an interval.
func (p *paramState) tripsTo(x Interval) int64 {
	switch {
	case p.gain.IsEmpty():
		return 0
	case p.gain.Min > 0:
		return max(x.Max-p.first.Min, 0) / p.gain.Min
	}
	return max(p.first.Max-x.Min, 0) / -p.gain.Max
}

// afterTrips returns a parameter's interval by what its clock shows now.
func (b *Bounds) afterTrips(v ir.Value, depth int) Interval {
	p := b.state(v).param
	trips := b.state(p.clock).param.tripsTo(b.of(p.clock, depth).Signed(b.f.TypeOf(p.clock)))
	return p.first.Plus(p.gainIn(min(trips, b.construct(b.f.At(v).Construct()).maxTrips))).wrapped(b.f.TypeOf(v))
}

// gainIn returns what up to some trips add.
func (p *paramState) gainIn(trips int64) Interval {
	return p.gain.Times(Between(0, trips)).Join(Exactly(0))
}

// gainOf returns what one trip adds to a parameter, if each only adds to it.
func (b *Bounds) gainOf(param ir.Value) (Interval, bool) {
	g := gainSearch{Bounds: b, param: param, left: maxGainSteps}
	return g.ofSources(param)
}

type gainSearch struct {
	*Bounds
	param ir.Value
	left  int
}

// ofSources is "of" for all that the exits give a parameter or result.
func (g *gainSearch) ofSources(receiver ir.Value) (Interval, bool) {
	all := Nothing
	for giver := range g.f.Givers(receiver) {
		if g.f.Op(giver) == ir.OpLoop {
			continue
		}
		gain, ok := g.of(g.f.Given(giver, receiver))
		if !ok {
			return all, false
		}
		all = all.Join(gain)
	}
	return all, true
}

// of returns by how much a value exceeds the parameter.
func (g *gainSearch) of(v ir.Value) (Interval, bool) {
	f, in := g.f, g.f.At(v)
	g.left--
	switch {
	case v == g.param:
		return Exactly(0), true
	case v < g.param || g.left < 0:
	case in.Op == ir.OpResult:
		return g.ofSources(v)
	case in.Op == ir.OpSelect:
		yes, isKnown := g.of(in.Args[1])
		no, isKnownToo := g.of(in.Args[2])
		return yes.Join(no), isKnown && isKnownToo
	case in.Op == ir.OpParam && in.Construct() > g.param: // of an inner loop
		inner, trips := g.state(v).param, g.construct(in.Construct()).maxTrips
		if inner != nil && inner.hasGain && trips >= 0 {
			first, ok := g.of(f.Given(in.Construct(), v))
			return first.Plus(inner.gainIn(trips)), ok
		}
	case in.Op == ir.OpAdd || in.Op == ir.OpSub || in.Op == ir.OpPtrAdd:
		for side := range 2 {
			if gain, ok := g.of(in.Args[side]); ok {
				other := in.Args[1-side]
				term := g.state(other).Signed(f.TypeOf(other))
				if in.Op == ir.OpSub {
					term = term.negated()
				}
				return gain.Plus(term), true
			}
			if in.Op != ir.OpAdd {
				break
			}
		}
	}
	return Between(math.MinInt64, math.MaxInt64), false
}
