package plan

import (
	"iter"
	"math"

	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file estimates times from the prices in cost.go, for each choice that the planner has.

const (
	// loopTrips is how many times a loop is taken to run.
	loopTrips = 16
	// busyShare is how many of the lanes a ragged loop keeps running.
	busyShare = 0.55
	// idleShare is how much longer a divergent loop runs for each further part, since it ends with the slowest lane.
	idleShare = 0.12
	// perCycle is how many vector instructions recent processors start in a cycle.
	perCycle = 2
	// overlap is how many trips a processor works on at once, when they do not depend on each other.
	overlap = 2
	// maxAccessWork is the most that an access holds up other parts. The rest of a gather overlaps with their arithmetic.
	maxAccessWork = 12
	// The work of going round a loop, and of starting a tile.
	loopOverhead, tileOverhead = 1.5, 6
)

// runs is how often an instruction runs: for one work-item, and for a vector, which stays until its last lane is done.
type runs struct{ scalar, vector float64 }

// eachRun yields the instructions from one up to another, which must hold whole constructs.
func (v *Version) eachRun(from, to ir.Value) iter.Seq2[ir.Value, runs] {
	return func(yield func(ir.Value, runs) bool) {
		open := []runs{{1, 1}}
		for x := from; x < to; x++ {
			switch in, now := v.F.At(x), open[len(open)-1]; {
			case in.Op == ir.OpLoop && v.isRagged(x):
				open = append(open, runs{now.scalar * loopTrips, now.vector * loopTrips / busyShare})
			case in.Op == ir.OpLoop:
				open = append(open, runs{now.scalar * loopTrips, now.vector * loopTrips})
			case in.Op == ir.OpEnd && v.F.Op(in.Construct()) == ir.OpLoop:
				open = open[:len(open)-1]
			case !in.Op.IsInert() && !yield(x, now):
				return
			}
		}
	}
}

// isRagged reports whether neighbouring work-items may make quite different numbers of trips.
// They do not if the loop is left only when one strided value passes another.
func (v *Version) isRagged(loop ir.Value) bool {
	f := v.F
	if !v.IsMasked(loop) || f.At(loop).IsEachItem() {
		return false
	}
	for exit := range f.Exits(loop) {
		if f.Op(exit) != ir.OpBreak {
			continue
		}
		if f.Op(f.Parent(exit)) != ir.OpIf {
			return true
		}
		c, ok := analysis.AsComparison(f.Func, f.At(f.Parent(exit)).Cond(), true)
		if x, y := v.Of[c.Low], v.Of[c.High]; !ok || max(x.Kind, y.Kind) == shape.Varying || max(x.Stride-y.Stride, y.Stride-x.Stride) > 1 {
			return true
		}
	}
	return v.Leaks(loop)
}

// memoryTime is the time of a function's accesses alone, other than to private arrays. It chooses the dimension of the lanes.
func (v *Version) memoryTime() (time float64) {
	f := v.F
	for x, runs := range v.eachRun(1, f.Len()) {
		switch {
		case !f.Op(x).IsLoadOrStore() || f.Op(analysis.Root(f.Func, f.At(x).Address())) == ir.OpSlotAddr:
		case v.isDense(v.Clusters[x]):
			time += runs.scalar * denseCost
		default:
			time += runs.scalar * v.accessCost(x)
		}
	}
	return time
}

// serialRatio is the time of some instructions as serial code, over that as full vectors.
func (v *Version) serialRatio(from, to ir.Value) float64 {
	scalar, vector, anyByLane := 0.0, 0.0, false
	for x, runs := range v.eachRun(from, to) {
		if v.F.At(x).IsVolatile() { // such code may count on moving in step
			return math.Inf(1)
		}
		p := v.priceOf(x)
		scalar, vector, anyByLane = scalar+runs.scalar*p.scalar, vector+runs.vector*p.vector, anyByLane || p.byLane
	}
	if !anyByLane { // arithmetic alone never gains, however ragged its loop
		return math.MaxFloat32
	}
	return scalar * float64(v.Lanes) / vector
}

// byDims has a number for each shape.Dims.
type byDims [4]float64

// total returns the sum for a tile, in which a number counts once for each part that pays it.
func (b *byDims) total(t shape.Tile) float64 {
	return b[0] + b[shape.Across]*float64(t.Wide) + b[shape.Down]*float64(t.High) + b[shape.Across|shape.Down]*float64(t.Parts())
}

// body is one trip of a loop, without the loops inside it.
type body struct {
	trips      float64
	diverges   bool
	work       byDims
	scalarWork float64 // of what differs between work-items
	pressure   byDims  // vector registers, where most are needed
	masks      float64 // for each part
	// Cycles: of the longest chain from one trip to the next, and of the longest within a trip.
	carried, depth float64
}

// tileTime is how long a vector of work-items takes over some bodies, as part of a tile.
func tileTime(bodies []body, t shape.Tile, has target.Capabilities) (time float64) {
	registers, parts := float64(has.Registers), float64(t.Parts())
	for _, b := range bodies {
		pressure, masks := b.pressure.total(t), b.masks*parts
		excess := max(pressure+masks-registers, 0)
		if has.MaskRegisters > 0 {
			excess = max(pressure-registers, 0) + max(masks-float64(has.MaskRegisters), 0)
		}
		// When most values are in memory, so are the operands of most instructions.
		crowding := excess / registers
		work := b.work.total(t)*(1+min(crowding*crowding, crowding)/4) + SpillCost*excess
		if b.diverges {
			b.trips *= 1 + idleShare*(parts-1)
		}
		// A trip takes as long as its work or its waiting. Where the two are close, neither limit is quite reached.
		time += b.trips * math.Hypot(work, perCycle*max(b.carried, b.depth/overlap))
	}
	return time / parts
}

// idleness is how many work-items' serial code could run while one's loops wait for their own results.
func idleness(bodies []body) float64 {
	waiting, work := 0.0, 0.0
	for _, b := range bodies[:len(bodies)-1] { // the last is the phase, which is no loop of the source
		waiting, work = waiting+b.trips*max(b.carried-1, 0), work+b.trips*b.scalarWork
	}
	return waiting * perCycle / max(work, 1)
}

// surveyor measures bodies. Its tables are by value, and a function's phases can share them.
type surveyor struct {
	*Version
	masksAreVectors bool
	lastUse         []ir.Value
	// The cycles until a value is ready: from its loop's parameters, or 0 if it needs none; and from the start of the trip.
	carried, depth []float64
	bodies         []body
}

// survey returns the bodies of a phase, inner ones first.
func (p *Planner) survey(v *Version, each ir.Value) []body {
	f, s := p.f, &p.surveyor
	if s.lastUse == nil {
		*s = surveyor{masksAreVectors: p.MaskRegisters == 0, lastUse: make([]ir.Value, f.Len()), carried: make([]float64, f.Len()), depth: make([]float64, f.Len())}
	}
	for x := each; x < f.End(each); x++ {
		for _, a := range f.Operands(x) {
			s.lastUse[a] = x
		}
	}
	s.Version, s.bodies = v, nil
	s.measure(each, 1)
	return s.bodies
}

func (s *surveyor) measure(loop ir.Value, trips float64) {
	f, isPhase := s.F, s.F.At(loop).IsEachItem()
	b := body{trips: trips, diverges: s.IsMasked(loop) && !isPhase, work: byDims{loopOverhead}}
	live := liveValues{outside: map[ir.Value]bool{}}
	for x := loop + 1; x < f.End(loop); x++ {
		in := f.At(x)
		if in.Op.IsInert() {
			continue
		}
		p := s.priceOf(x)
		if in.Op.IsLoadOrStore() {
			p.vector = min(p.vector, maxAccessWork)
		}
		b.work[p.dims] += p.vector
		if !s.Of[x].IsUniform() || in.Op == ir.OpStore {
			b.scalarWork += p.scalar
		}
		s.time(&b, loop, x)
		s.hold(&live, loop, x)
		if live.total(square) > b.pressure.total(square) {
			b.pressure = live.byDims
		}
		switch {
		case s.Serial[x]:
			b.work[0] += serialCost
			x = in.End()
		case in.Op == ir.OpLoop:
			s.measure(x, trips*loopTrips)
			x = in.End()
		case in.Op == ir.OpIf && s.IsMasked(x) && s.IsMasked(loop):
			b.masks = 2
		case in.Op == ir.OpIf && s.IsMasked(x):
			b.masks = 1
		}
	}
	if b.diverges { // lanes that have left keep their results in registers
		b.pressure[shape.Across|shape.Down] += float64(f.NumResults(loop))
	}
	if isPhase {
		b.work[0] += tileOverhead
	}
	s.bodies = append(s.bodies, b)
}

// time notes when an instruction's result is ready.
func (s *surveyor) time(b *body, loop, x ir.Value) {
	f, in := s.F, s.F.At(x)
	carried, depth := 0.0, 0.0
	await := func(a ir.Value) {
		if !analysis.IsInvariant(f.Func, loop, a) {
			carried, depth = max(carried, s.carried[a]), max(depth, s.depth[a])
		}
	}
	for _, a := range f.Operands(x) {
		await(a)
	}
	switch {
	case in.Op == ir.OpResult && f.Op(in.Construct()) != ir.OpLoop && !s.Serial[in.Construct()]:
		f.EachSource(x, await)
	case in.Op == ir.OpContinue:
		b.carried = max(b.carried, carried)
	case in.Op == ir.OpIf && s.IsMasked(x) && s.Leaks(x) && carried > 0: // the next trip waits for its mask
		b.carried = max(b.carried, carried+3)
	}
	switch latency := s.latencyOf(x); {
	case latency == 0:
		carried = 0
	case in.Op == ir.OpParam:
		carried = 1
	default:
		depth += latency
		if carried > 0 {
			carried += latency
		}
		b.depth = max(b.depth, depth)
	}
	s.carried[x], s.depth[x] = carried, depth
	if in.Op == ir.OpStore && s.Source == shape.Jammed && in.Flags&ir.FlagExclusive != 0 && s.depth[in.Address()] > scalarLoadLatency {
		b.carried += 2 * scalarLoadLatency // later loads from the table must wait to learn the address
	}
}

// liveValues counts the vector registers in use at a place in a loop.
type liveValues struct {
	byDims
	outside map[ir.Value]bool // the values from before the loop that have been counted
}

// hold moves the count past an instruction.
func (s *surveyor) hold(live *liveValues, loop, x ir.Value) {
	f := s.F
	add := func(v ir.Value, share float64) {
		switch shape, t := s.Of[v], f.TypeOf(v); {
		case t.IsFloat() && shape.IsScalar():
			live.byDims[shape.Dims] += share
		case t.IsFloat() || shape.IsVector() && !t.IsPtr() && (!t.IsBool() || s.masksAreVectors):
			live.byDims[shape.Dims] += share * float64(s.has.RegistersOf(t))
		}
	}
	for _, a := range f.Operands(x) {
		switch isInvariant := analysis.IsInvariant(f.Func, loop, a); {
		case !isInvariant && s.lastUse[a] == x:
			add(a, -1)
			s.lastUse[a] = ir.None // it may be both operands
		case isInvariant && !live.outside[a] && !f.At(loop).IsEachItem():
			live.outside[a] = true
			add(a, 0.4) // it can be read from memory instead
		}
	}
	if s.lastUse[x] != ir.None {
		add(x, 1)
	}
}
