package spmd

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// The cost model counts in vector instructions, of which recent processors
// start about two a cycle.
const (
	perCycle     = 2
	scalarCost   = 0.3
	loopOverhead = 1.5
	tileOverhead = 6
	// spillCost is for each value beyond the registers: a store and a load.
	spillCost = 2
	// overlap is how many tiles without loops the processor works on at once.
	overlap = 2.5
)

// byDims has a number for each partDims.
type byDims [4]float64

func (b *byDims) total(t tile) float64 {
	return b[0] + b[across]*float64(t.wide) + b[down]*float64(t.high) + b[across|down]*float64(t.parts())
}

// bodyCost is one pass through a loop, without the loops inside it.
type bodyCost struct {
	weight   float64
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
		time += b.weight * max(b.work.total(t)+spillCost*excess, b.latency*perCycle)
	}
	return time / float64(t.parts())
}

func (s *shapes) accessCost(v ir.Value) float64 {
	switch address, size := s.addressShape(v); {
	case address.scalar() || s.isContiguous(v):
		return 1
	case address.kind != varying && max(address.stride, -address.stride) <= 4*size:
		return 3
	}
	return 12
}

func latencyOf(in *ir.Inst) float64 {
	switch {
	case in.Op == ir.OpLoad:
		return 7
	case opt.Cost(in.Op) > 1:
		return 14
	case in.Type.IsFloat() || in.Op == ir.OpMul || in.Op.IsCompare():
		return 4
	}
	return 1
}

func newCostModel(t Target, v *version, each ir.Value) costModel {
	m, f := costModel{Target: t}, v.f
	lastUse := make([]ir.Value, f.End(each))
	for x := each; x < f.End(each); x++ {
		for _, a := range f.Operands(x) {
			lastUse[a] = x
		}
	}
	ready := make([]float64, f.End(each))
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
					ready[x] = max(ready[x], ready[a])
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
			case in.Op == ir.OpParam:
				ready[x] = 1
			case in.Op == ir.OpLoad || in.Op == ir.OpStore:
				b.work[v.accessDims(x)] += v.accessCost(x)
			case in.Op == ir.OpCall || in.Op == ir.OpAtomic:
				b.work[across|down] += 40
			case in.Op.IsPure() && v.of[x].kind <= affine && !in.Type.IsFloat():
				b.work[v.of[x].dims&^across] += scalarCost
			case in.Op.IsPure():
				b.work[v.of[x].dims] += float64(opt.Cost(in.Op) * (1 + in.Type.Bits()/64))
			}
			// In a loop only chains from its parameters hold up the next iteration.
			if in.Type != ir.Void && in.Op != ir.OpParam && (ready[x] > 0 || loop == each) && (v.of[x].kind > affine || in.Type.IsFloat()) {
				ready[x] += latencyOf(in)
				if loop == each {
					b.latency = max(b.latency, ready[x]/overlap)
				}
			} else if in.Op != ir.OpParam || v.of[x].kind <= affine && !in.Type.IsFloat() {
				ready[x] = 0
			}
			if in.Type != ir.Void && lastUse[x] != ir.None {
				hold(x, 1)
			}
			if square := (tile{2, 2}); live.total(square) > b.pressure.total(square) {
				b.pressure = live
			}
		}
		if v.flow[loop]&masked != 0 && loop != each {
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
