package spmd

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// The cost model counts in vector instructions, of which recent processors
// start about two a cycle.
const (
	perCycle      = 2
	scalarCost    = 0.3
	loopOverhead  = 1.5
	tileOverhead  = 6
	denseCost     = 1.5 // for a cluster that may need no shuffles
	clusteredCost = 2.5
	scatteredCost = 12
	// serialCost is for a serial construct: the end of its loop over the lanes is hard to predict.
	serialCost = 30
	// spillCost is for each value beyond the registers: a store and a load.
	spillCost = 2
	// idleShare is how much longer a divergent loop runs for each further part,
	// since it ends with the slowest lane.
	idleShare = 0.12
	// overlap is how many passes through a body the processor works on at
	// once, when they do not depend on each other.
	overlap = 2
)

// byDims has a number for each partDims.
type byDims [4]float64

func (b *byDims) total(t tile) float64 {
	return b[0] + b[across]*float64(t.wide) + b[down]*float64(t.high) + b[across|down]*float64(t.parts())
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
	Target
	bodies []bodyCost
}

// time estimates how long a vector of work-items takes with a tile.
func (m costModel) time(t tile) (time float64) {
	const maskRegisters = 7
	for _, b := range m.bodies {
		pressure, masks := b.pressure.total(t), b.masks*float64(t.parts())
		excess := max(pressure+masks-float64(m.Registers), 0)
		if m.MaskRegisters {
			excess = max(pressure-float64(m.Registers), 0) + max(masks-maskRegisters, 0)
		}
		// When most values are in memory, so are the operands of most instructions.
		crowding := excess / float64(m.Registers)
		work := b.work.total(t)*(1+min(crowding*crowding, crowding)/4) + spillCost*excess
		weight := b.weight
		if b.diverges {
			weight *= 1 + idleShare*float64(t.parts()-1)
		}
		// Where the two limits are close, neither is quite reached.
		time += weight * math.Hypot(work, b.latency*perCycle)
	}
	return time / float64(t.parts())
}

func (s *shapes) accessCost(v ir.Value) float64 {
	switch address, size := s.addressShape(v); {
	case address.scalar() || s.isContiguous(v):
		return 1
	case address.kind != varying && address.pitch() <= 4*size:
		return 3
	}
	return scatteredCost
}

func (s *shapes) latency(v ir.Value) float64 {
	switch in := s.f.At(v); {
	case in.Op == ir.OpLoad && s.of[in.Args[0]].kind == varying:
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

func newCostModel(t Target, v *version, each ir.Value) costModel {
	m, f := costModel{Target: t}, v.f
	if v.timing == nil {
		v.timing = &timing{make([]ir.Value, f.Len()), make([]float64, f.Len()), make([]float64, f.Len())}
	}
	lastUse, ready, depth := v.timing.lastUse, v.timing.ready, v.timing.depth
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
			if s, typ := v.of[x], f.TypeOf(x); typ.IsFloat() || s.kind > affine && !typ.IsPtr() && (!typ.IsBool() || !t.MaskRegisters) {
				live[s.dims] += share * float64(1+typ.Bits()/64*int(truth(!s.scalar())))
			}
		}
		for x := loop + 1; x < f.End(loop); x++ {
			in := f.At(x)
			if in.Op == ir.OpNop || in.Op.IsFloating() {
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
			case v.serial[x]:
				b.work[0] += serialCost
				x = in.Link
			case in.Op == ir.OpLoop:
				measure(x, weight*loopWeight)
				x = in.Link
			case in.Op == ir.OpIf && v.flow[x]&masked != 0:
				b.masks = max(b.masks, 1+float64(truth(v.flow[loop]&masked != 0)))
				b.work[across|down] += 2
				if v.leaks(x) && ready[x] > 0 {
					b.latency = max(b.latency, ready[x]+3)
				}
			case in.Op == ir.OpContinue:
				b.latency = max(b.latency, ready[x])
			case in.Op == ir.OpResult:
				eachSource(f, v.exits, x, func(a ir.Value) {
					if a > loop && f.Op(in.Link) != ir.OpLoop {
						ready[x], depth[x] = max(ready[x], ready[a]), max(depth[x], depth[a])
					}
				})
			case in.Op == ir.OpParam:
				ready[x] = 1
			case v.clusters[x] != nil && v.packOf(x) != nil:
				b.work[v.accessDims(x)]++
			case v.clusters[x] != nil:
				b.work[v.accessDims(x)] += clusteredCost
			case in.Op == ir.OpLoad || in.Op == ir.OpStore:
				b.work[v.accessDims(x)] += v.accessCost(x)
			case in.Op == ir.OpAtomic || in.Op == ir.OpCall && f.Op(v.parents[x]) != ir.OpIf: // else it is for rare cases
				b.work[across|down] += 40
			case in.Op.IsPure() && v.of[x].kind <= affine && !in.Type.IsFloat():
				b.work[v.of[x].dims&^across] += scalarCost
			case in.Op.IsPure():
				b.work[v.of[x].dims] += float64(opt.Cost(in.Op) * (1 + in.Type.Bits()/64))
			}
			if v.of[x].kind <= affine && !in.Type.IsFloat() {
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
			if square := (tile{2, 2}); live.total(square) > b.pressure.total(square) {
				b.pressure = live
			}
		}
		if b.diverges = v.flow[loop]&masked != 0 && loop != each; b.diverges {
			b.pressure[across|down] += float64(f.NumResults(loop))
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
