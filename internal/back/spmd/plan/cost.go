package plan

import (
	"math"

	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// The cost model counts in vector instructions, of which recent processors
// start about two a cycle.
const (
	perCycle      = 2
	ScalarCost    = 0.3
	loopOverhead  = 1.5
	tileOverhead  = 6
	denseCost     = 1.5 // for a cluster that may need no shuffles
	clusteredCost = 2.5
	ScatteredCost = 12
	// serialCost is for a serial construct: the end of its loop over the lanes is hard to predict.
	serialCost = 30
	// SpillCost is for each value beyond the registers: a store and a load.
	SpillCost = 2
	// idleShare is how much longer a divergent loop runs for each further part,
	// since it ends with the slowest lane.
	idleShare = 0.12
	// overlap is how many passes through a body the processor works on at
	// once, when they do not depend on each other.
	overlap = 2
)

// byDims has a number for each shape.Dims.
type byDims [4]float64

func (b *byDims) total(t shape.Tile) float64 {
	return b[0] + b[shape.Across]*float64(t.Wide) + b[shape.Down]*float64(t.High) + b[shape.Across|shape.Down]*float64(t.Parts())
}

// bodyCost is one pass through a loop, without the loops inside it.
type bodyCost struct {
	weight   float64
	diverges bool
	work     byDims
	pressure byDims  // vector registers, where most are needed
	masks    float64 // for each part
	latency  float64 // cycles
}

type costModel struct {
	target.Capabilities
	bodies []bodyCost
}

// time estimates how long a vector of work-items takes with a tile.
func (m costModel) time(t shape.Tile) (time float64) {
	for _, b := range m.bodies {
		pressure, masks := b.pressure.total(t), b.masks*float64(t.Parts())
		excess := max(pressure+masks-float64(m.Registers), 0)
		if m.MaskRegisters > 0 {
			excess = max(pressure-float64(m.Registers), 0) + max(masks-float64(m.MaskRegisters), 0)
		}
		// When most values are in memory, so are the operands of most instructions.
		crowding := excess / float64(m.Registers)
		work := b.work.total(t)*(1+min(crowding*crowding, crowding)/4) + SpillCost*excess
		weight := b.weight
		if b.diverges {
			weight *= 1 + idleShare*float64(t.Parts()-1)
		}
		// Where the two limits are close, neither is quite reached.
		time += weight * math.Hypot(work, b.latency*perCycle)
	}
	return time / float64(t.Parts())
}

func (s *Version) accessCost(v ir.Value) float64 {
	switch address, size := s.AddressOf(v); {
	case address.IsScalar() || s.IsContiguous(v):
		return 1
	case address.Kind != shape.Varying && address.Pitch() <= 4*size:
		return 3
	}
	return ScatteredCost
}

func (s *Version) latency(v ir.Value) float64 {
	switch in := s.F.At(v); {
	case in.Op == ir.OpLoad && s.Of[in.Args[0]].Kind == shape.Varying:
		return 100 // some lane is likely to miss the cache
	case in.Op == ir.OpLoad:
		return 8
	case opt.Cost(in.Op) > 1:
		return 14
	case in.Type.IsFloat() || in.Op == ir.OpMul || in.Op.IsCompare():
		return 4
	}
	return 1
}

// timing is by value. A function's regions share it, since each reads only its own part.
type timing struct {
	lastUse []ir.Value
	// The cycles until a value is ready: from the loop's parameters, and from the start of the body.
	ready, depth []float64
}

func newCostModel(t target.Capabilities, v *Version, each ir.Value, timing *timing) costModel {
	m, f := costModel{Capabilities: t}, v.F
	lastUse, ready, depth := timing.lastUse, timing.ready, timing.depth
	for x := each; x < f.End(each); x++ {
		for _, a := range f.Operands(x) {
			lastUse[a] = x
		}
	}
	var measure func(loop ir.Value, weight float64)
	measure = func(loop ir.Value, weight float64) {
		b := bodyCost{weight: weight}
		var live byDims
		seen := map[ir.Value]bool{}
		// hold counts the registers of a value.
		hold := func(x ir.Value, share float64) {
			if s, typ := v.Of[x], f.TypeOf(x); typ.IsFloat() || s.IsVector() && !typ.IsPtr() && (!typ.IsBool() || t.MaskRegisters == 0) {
				live[s.Dims] += share * float64(1+typ.Bits()/64*int(truth(!s.IsScalar())))
			}
		}
		for x := loop + 1; x < f.End(loop); x++ {
			in := f.At(x)
			if in.Op.IsInert() {
				continue
			}
			for _, a := range f.Operands(x) {
				switch {
				case a > loop && !f.Op(a).IsFloating():
					ready[x], depth[x] = max(ready[x], ready[a]), max(depth[x], depth[a])
					if lastUse[a] == x {
						hold(a, -1)
						lastUse[a] = ir.None
					}
				case !seen[a] && loop != each:
					seen[a] = true
					hold(a, 0.4) // it can be read from memory instead
				}
			}
			switch {
			case v.Serial[x]:
				b.work[0] += serialCost
				x = in.End()
			case in.Op == ir.OpLoop:
				measure(x, weight*loopWeight)
				x = in.End()
			case in.Op == ir.OpIf && v.IsMasked(x):
				b.masks = max(b.masks, 1+float64(truth(v.IsMasked(loop))))
				b.work[shape.Across|shape.Down] += 2
				if v.Leaks(x) && ready[x] > 0 {
					b.latency = max(b.latency, ready[x]+3)
				}
			case in.Op == ir.OpContinue:
				b.latency = max(b.latency, ready[x])
			case in.Op == ir.OpResult:
				f.EachSource(x, func(a ir.Value) {
					if a > loop && f.Op(in.Construct()) != ir.OpLoop {
						ready[x], depth[x] = max(ready[x], ready[a]), max(depth[x], depth[a])
					}
				})
			case in.Op == ir.OpParam:
				ready[x] = 1
			case v.Clusters[x] != nil && v.PackOf(x) != nil:
				b.work[v.AccessDims(x)]++
			case v.Clusters[x] != nil:
				b.work[v.AccessDims(x)] += clusteredCost
			case in.Op.IsLoadOrStore():
				b.work[v.AccessDims(x)] += v.accessCost(x)
			case in.Op == ir.OpAtomic || in.Op == ir.OpCall && f.Op(v.F.Parent(x)) != ir.OpIf: // else it is for rare cases
				b.work[shape.Across|shape.Down] += 40
			case in.Op.IsPure() && !v.Of[x].IsVector() && !in.Type.IsFloat():
				b.work[v.Of[x].Dims&^shape.Across] += ScalarCost
			case in.Op.IsPure():
				b.work[v.Of[x].Dims] += float64(opt.Cost(in.Op) * (1 + in.Type.Bits()/64))
			}
			if !v.Of[x].IsVector() && !in.Type.IsFloat() {
				ready[x] = 0
			} else if in.Op != ir.OpParam {
				depth[x] += v.latency(x)
				b.latency = max(b.latency, depth[x]/overlap)
				if ready[x] > 0 {
					ready[x] += v.latency(x)
				}
			}
			if in.Type != ir.Void && lastUse[x] != ir.None {
				hold(x, 1)
			}
			if live.total(square) > b.pressure.total(square) {
				b.pressure = live
			}
		}
		if b.diverges = v.IsMasked(loop) && loop != each; b.diverges {
			b.pressure[shape.Across|shape.Down] += float64(f.NumResults(loop))
		}
		b.work[0] += loopOverhead
		if loop == each {
			b.work[0] += tileOverhead
		}
		m.bodies = append(m.bodies, b)
	}
	measure(each, 1)
	return m
}

// idleness estimates how many work-items' instructions could be run in the
// time that one's loops wait for their own results. Without loops it is 0.
func idleness(s *shape.Shapes) float64 {
	const scalarsPerCycle = 4
	f, ready := s.F, make([]float64, s.F.Len()) // cycles from the loop's parameters, plus one
	var waiting, work float64
	weight := 0.0
	for v := range f.Len() {
		in := f.At(v)
		for _, a := range f.Operands(v) {
			if s.F.Loop(a) == s.F.Loop(v) {
				ready[v] = max(ready[v], ready[a])
			}
		}
		switch {
		case in.Op == ir.OpLoop && !in.IsEachItem():
			weight = max(weight, 1) * loopWeight
		case in.Op == ir.OpEnd && f.Op(in.Construct()) == ir.OpLoop:
			if weight /= loopWeight; weight <= 1 {
				weight = 0
			}
		case in.Op == ir.OpContinue:
			waiting += weight * max(ready[v]-1, 0)
		case s.Of[v].IsUniform() && in.Op != ir.OpStore:
			ready[v] = 0
		case in.Op == ir.OpParam:
			ready[v] = 1
		case in.Op == ir.OpPtrAdd || in.Op == ir.OpShl && in.Flags != 0 || in.Op.IsFloating(): // part of an access
		default:
			if work += weight; ready[v] > 0 {
				ready[v] += scalarLatency(in)
			}
		}
	}
	return waiting * scalarsPerCycle / max(work, 1)
}

func scalarLatency(in *ir.Inst) float64 {
	switch {
	case in.Op == ir.OpLoad:
		return 5
	case opt.Cost(in.Op) > 1:
		return 14
	case in.Type.IsFloat() || in.Op == ir.OpMul:
		return 4
	}
	return 1
}

// endsNearlyInStep reports whether a loop is left only when one strided value passes another, so that neighbours make about as many trips.
func (s *Version) endsNearlyInStep(loop ir.Value) bool {
	for exit := range s.F.Exits(loop) {
		if s.F.Op(exit) != ir.OpBreak {
			continue
		}
		test := s.F.At(s.F.Parent(exit))
		if test.Op != ir.OpIf {
			return false
		}
		cond := s.F.At(test.Args[0])
		x, y := s.Of[cond.Args[0]], s.Of[cond.Args[1]]
		if !cond.Op.IsOrdering() || max(x.Kind, y.Kind) == shape.Varying || max(x.Stride-y.Stride, y.Stride-x.Stride) > 1 {
			return false
		}
	}
	return !s.Leaks(loop)
}

// serialRatio estimates the time of some instructions as scalar code over that as
// full vectors, in the units of the cost model.
func (v *Version) serialRatio(from, to ir.Value) float64 {
	const (
		scalarOp = 0.5
		// busyShare is how many of the lanes a divergent loop keeps running.
		busyShare = 0.55
		// These are for each lane.
		gatherCost, scatterCost, callCost = 2, 3, 20
	)
	f, lanes, wasteful := v.F, float64(v.Lanes), false
	var measure func(from, to ir.Value) (scalar, vector float64)
	measure = func(from, to ir.Value) (scalar, vector float64) {
		for x := from; x < to; x++ {
			switch in := f.At(x); {
			case in.IsVolatile(): // such code may count on moving in step
				return math.Inf(1), 1
			case in.Op == ir.OpLoop:
				s, w := measure(x+1, in.End())
				if v.IsMasked(x) && !in.IsEachItem() && !v.endsNearlyInStep(x) {
					w /= busyShare
				}
				scalar, vector, x = scalar+loopWeight*s, vector+loopWeight*w, in.End()
			case in.Op == ir.OpIf:
				scalar, vector = scalar+scalarOp, vector+2
			case in.Op == ir.OpCall && f.Op(v.F.Parent(x)) != ir.OpIf: // else it is for rare cases
				scalar, vector = scalar+callCost, vector+callCost
			case in.Op == ir.OpAtomic:
				scalar, vector, wasteful = scalar+2, vector+scatterCost*lanes, true
			case in.Op.IsLoadOrStore():
				cost := v.accessCost(x)
				wasteful = wasteful || cost == ScatteredCost
				switch {
				case v.Clusters[x] != nil && v.Of[in.Args[0]].Kind == shape.Affine:
					cost = clusteredCost
				case v.Clusters[x] != nil:
					cost = lanes
				case cost == ScatteredCost && in.Op == ir.OpLoad:
					cost = gatherCost * lanes
				case cost == ScatteredCost:
					cost = scatterCost * lanes
				}
				scalar, vector = scalar+scalarOp, vector+cost
			case in.Op.IsPure() && !in.Op.IsFloating() && in.Op != ir.OpPtrAdd:
				cost := float64(opt.Cost(in.Op))
				wasteful = wasteful || in.Op.IsDivision() && v.Of[x].IsVector() && f.Op(in.Args[1]) != ir.OpConst
				if in.Type.IsFloat() {
					scalar, vector = scalar+cost, vector+cost*float64(1+in.Type.Bits()/64)
				} else {
					scalar, vector = scalar+cost*ScalarCost, vector+cost*float64(1+in.Type.Bits()/64)
				}
			}
		}
		return scalar, vector
	}
	scalar, vector := measure(from, to)
	if !wasteful {
		return possibleGain + scalar
	}
	return scalar * lanes / vector
}

// loopWeight is how many times a loop is taken to run.
const loopWeight = 16

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (s *Version) memoryCost() float64 {
	f, cost, weight := s.F, 0.0, 1.0
	for v := range f.Len() {
		switch in := f.At(v); {
		case in.Op == ir.OpLoop:
			weight *= loopWeight
		case in.Op == ir.OpEnd && f.Op(in.Construct()) == ir.OpLoop:
			weight /= loopWeight
		case in.Op.IsLoadOrStore() && f.Op(analysis.Root(f.Func, in.Args[0])) != ir.OpSlotAddr:
			if s.isDense(s.Clusters[v]) {
				cost += weight * denseCost
			} else {
				cost += weight * s.accessCost(v)
			}
		}
	}
	return cost
}
