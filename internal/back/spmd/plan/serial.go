package plan

import (
	"maps"
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A gather costs the same however few lanes want it, and a divergent loop runs as long as its
// slowest lane. Code that does little else is faster as serial code: scalar, one work-item after another.

// A construct is made serial if the estimate of its time that way, over its time as vectors, is below a limit.
const (
	clearGain    = 0.6
	noClearLoss  = 1.5
	possibleGain = 2
)

func serialLimits(s abi.Strategy) (loops, phases float64) {
	switch s {
	case abi.OnlyVectors:
		return 0, 0
	case abi.SerialPhases:
		return clearGain, possibleGain
	case abi.SerialConstructs:
		return math.Inf(1), 0
	case abi.SerialKernel:
		return 0, math.Inf(1)
	}
	return clearGain, 0
}

// mayBeSerial reports whether a construct is free of what counts on work-items moving in step.
func (p *Planner) mayBeSerial(c ir.Value) bool {
	return !p.Subgroups && !slices.ContainsFunc(p.f.Insts[c:p.f.End(c)], func(in ir.Inst) bool { return in.IsVolatile() })
}

// chooseSerial returns the constructs that the strategy in force makes serial, and notes the strategies that would choose others.
func (p *Planner) chooseSerial() map[ir.Value]bool {
	if p.Subgroups {
		return nil
	}
	v, f := p.anyVector, p.f
	filled := float64(min(p.Group[p.LaneDim], int64(p.Lanes))) / float64(p.Lanes)
	outermost, ratios := p.outermost, map[ir.Value]float64{}
	ratio := func(c ir.Value) float64 {
		if ratios[c] == 0 {
			ratios[c] = v.serialRatio(c, f.End(c)) * filled
		}
		return ratios[c]
	}
	// With so few work-items, vectors would leave threads idle, which no trial would see.
	mustBeSerial := p.IsSerial && p.Division >= abi.FewVectors
	choose := func(s abi.Strategy) map[ir.Value]bool {
		serial := map[ir.Value]bool{}
		loopLimit, phaseLimit := serialLimits(s)
		for _, each := range p.phases {
			if mustBeSerial || p.IsSerial && s != abi.OnlyVectors || ratio(each) < phaseLimit {
				serial[each] = true
				continue
			}
			for c := each + 1; c < f.End(each); c++ {
				// For tests, SerialConstructs also takes about half of the blocks and ifs.
				if !v.IsMasked(c) || f.Op(c) != ir.OpLoop && (s != abi.SerialConstructs || c%2 == 0) {
					continue
				}
				closed := c // grown until control leaves it only at its end
				for outermost[closed] < closed {
					closed = outermost[closed]
				}
				if ratio(closed) < loopLimit {
					serial[closed], c = true, f.End(closed)
				}
			}
		}
		return serial
	}
	tried := []map[ir.Value]bool{choose(p.Strategy)}
	for _, rival := range [...]abi.Strategy{abi.SerialPhases, abi.OnlyVectors} {
		serial := choose(rival)
		if p.GroupSize() > 1 && !slices.ContainsFunc(tried, func(other map[ir.Value]bool) bool { return maps.Equal(serial, other) }) {
			tried = append(tried, serial)
			p.tries(rival)
		}
	}
	return tried[0]
}

// outermostTargets returns, for each construct, the outermost that an exit inside it names; or else itself.
func outermostTargets(f *analysis.Func) []ir.Value {
	targets := make([]ir.Value, f.Len())
	for v := range f.Len() {
		switch in, parent := f.At(v), f.Parent(v); {
		case in.Op.Opens():
			targets[v] = v
		case in.Op.IsExit():
			targets[parent] = min(targets[parent], in.Target())
		case in.Op == ir.OpEnd:
			targets[parent] = min(targets[parent], targets[in.Construct()])
		}
	}
	return targets
}
