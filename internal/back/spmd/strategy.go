package spmd

import (
	"maps"
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Strategy is a way to compile a kernel. Which is fastest depends on the data
// and on the processor, so a Program names those that are worth timing against it.
type Strategy uint8

// The strategies.
const (
	Usual         Strategy = iota // what the estimates prefer
	OnlyVectors                   // nothing is serial
	SerialLoops                   // the divergent loops that might gain are serial
	SerialRegions                 // all the code between two barriers is serial, where that might gain
	DoubleTiles                   // tiles have twice the parts that the estimates prefer
	HalfTiles
	QuarterTiles
	OtherPrefetch // loads fetch what later tiles will want if usually they would not, and the reverse
	PrefetchSteps // loads fetch what later steps of their loop will want
	ScatterByLane // the processor's scatter, which some run very slowly, is not used

	// These let tests force rare paths.

	SerialConstructs
	SerialKernel
	ShortTurns // sub-groups take turns at every step of every loop

	NumStrategies
)

func (s Strategy) String() string {
	return [NumStrategies]string{
		"usual", "only-vectors", "serial-loops", "serial-regions", "double-tiles", "half-tiles", "quarter-tiles",
		"other-prefetch", "prefetch-steps", "scatter-by-lane", "serial-constructs", "serial-kernel", "short-turns",
	}[s]
}

// DebuggedStrategy returns the strategy that TREFOIL_DEBUG names, or else the usual one.
func DebuggedStrategy() Strategy {
	for s := range NumStrategies {
		if pass.Debugging(s.String()) {
			return s
		}
	}
	return Usual
}

// A construct is made serial if the estimate of its time that way, over its time as vectors, is below a limit.
const (
	clearGain    = 0.6
	noClearLoss  = 1.5
	possibleGain = 2
)

func (s Strategy) limits() (loops, regions float64) {
	switch s {
	case OnlyVectors:
		return 0, 0
	case SerialLoops:
		return possibleGain, 0
	case SerialRegions:
		return clearGain, possibleGain
	case SerialConstructs:
		return math.Inf(1), 0
	case SerialKernel:
		return 0, math.Inf(1)
	}
	return clearGain, 0
}

// tileScales says by how much each strategy multiplies the parts of a tile.
var tileScales = map[Strategy]float64{DoubleTiles: 2, HalfTiles: 0.5, QuarterTiles: 0.25}

// tries reports whether a strategy that would make a difference here is the one
// in force. If the usual one is, it notes the other as a rival.
func (c *compiler) tries(s Strategy) bool {
	if c.Strategy == Usual && !pass.Debugging("no-trials") && !slices.Contains(c.Rivals, s) {
		c.Rivals = append(c.Rivals, s)
	}
	return c.Strategy == s
}

// isWhollySerial reports whether to make no vectors of work-items, which must
// be known before private memory is laid out.
func (c *compiler) isWhollySerial(f *ir.Func) bool {
	size := c.group[0] * c.group[1] * c.group[2]
	switch {
	case c.Subgroups || c.Strategy == OnlyVectors:
		return false
	case size == 1:
		return true
	case c.Barriers:
		return false
	case c.Strategy == SerialRegions || c.Strategy == SerialKernel:
		return true
	case c.Division == GroupsOfOne:
		return c.wholeSerialRatio(f) < noClearLoss
	case size > int64(c.Lanes/2):
		return false
	}
	return c.wholeSerialRatio(f)*float64(size)/float64(c.Lanes) < clearGain
}

func (c *compiler) isTooScarce(f *ir.Func) bool {
	return c.Division == FewItems || c.Division == FewVectors && c.wholeSerialRatio(f) < noClearLoss
}

func (c *compiler) wholeSerialRatio(f *ir.Func) float64 {
	return c.newVersion(analyse(f, c.tiling(c.laneDim, tile{1, 1})), tile{1, 1}).serialRatio(1, f.Len())
}

// findSerial returns the constructs that the variant's strategy makes serial,
// and notes the strategies that would choose others.
func (c *compiler) findSerial(v *version, regions []ir.Value) map[ir.Value]bool {
	if c.Subgroups {
		return nil
	}
	filled := float64(min(c.group[c.laneDim], int64(c.Lanes))) / float64(c.Lanes)
	outermost, ratios := v.outermostTargets(), map[ir.Value]float64{}
	ratio := func(construct ir.Value) float64 {
		if ratios[construct] == 0 {
			ratios[construct] = v.serialRatio(construct, v.f.End(construct)) * filled
		}
		return ratios[construct]
	}
	choose := func(s Strategy) map[ir.Value]bool {
		serial := map[ir.Value]bool{}
		loopLimit, regionLimit := s.limits()
		for _, each := range regions {
			if c.mustBeSerial || c.whollySerial && s != OnlyVectors || ratio(each) < regionLimit {
				serial[each] = true
				continue
			}
			for x := each + 1; x < v.f.End(each); x++ {
				if v.flow[x]&masked == 0 || v.f.Op(x) != ir.OpLoop && (s != SerialConstructs || x%2 == 0) {
					continue
				}
				whole := x // grown until control leaves it only at its end
				for outermost[whole] < whole {
					whole = outermost[whole]
				}
				if ratio(whole) < loopLimit {
					serial[whole], x = true, v.f.End(whole)
				}
			}
		}
		return serial
	}
	tried := []map[ir.Value]bool{choose(c.Strategy)}
	for _, rival := range [...]Strategy{SerialLoops, SerialRegions, OnlyVectors} {
		serial := choose(rival)
		if c.group != [3]int64{1, 1, 1} && !slices.ContainsFunc(tried, func(other map[ir.Value]bool) bool { return maps.Equal(serial, other) }) {
			tried = append(tried, serial)
			c.tries(rival)
		}
	}
	return tried[0]
}

// outermostTargets returns, for each construct, the outermost that an exit inside it names; or else itself.
func (s *shapes) outermostTargets() []ir.Value {
	targets := make([]ir.Value, s.f.Len())
	for v := range s.f.Len() {
		switch in := s.f.At(v); {
		case in.Op.Opens():
			targets[v] = v
		case in.Op.IsExit():
			targets[s.parents[v]] = min(targets[s.parents[v]], in.Link)
		case in.Op == ir.OpEnd:
			targets[s.parents[v]] = min(targets[s.parents[v]], targets[in.Link])
		}
	}
	return targets
}

// endsNearlyInStep reports whether a loop is left only when one strided value passes another, so that neighbours make about as many trips.
func (s *shapes) endsNearlyInStep(loop ir.Value) bool {
	for exit := s.exits[loop]; exit != ir.None; exit = s.exits[exit] {
		if s.f.Op(exit) != ir.OpBreak {
			continue
		}
		test := s.f.At(s.parents[exit])
		if test.Op != ir.OpIf {
			return false
		}
		cond := s.f.At(test.Args[0])
		x, y := s.of[cond.Args[0]], s.of[cond.Args[1]]
		if cond.Op < ir.OpLtS || cond.Op > ir.OpLeU || max(x.kind, y.kind) == varying || max(x.stride-y.stride, y.stride-x.stride) > 1 {
			return false
		}
	}
	return !s.leaks(loop)
}

// serialRatio estimates the time of some instructions as scalar code over that as
// full vectors, in the units of the cost model.
func (v *version) serialRatio(from, to ir.Value) float64 {
	const (
		scalarOp = 0.5
		// busyShare is how many of the lanes a divergent loop keeps running.
		busyShare = 0.55
		// These are for each lane.
		gatherCost, scatterCost, callCost = 2, 3, 20
	)
	f, lanes, wasteful := v.f, float64(v.lanes), false
	var measure func(from, to ir.Value) (scalar, vector float64)
	measure = func(from, to ir.Value) (scalar, vector float64) {
		for x := from; x < to; x++ {
			switch in := f.At(x); {
			case in.Flags&ir.FlagVolatile != 0: // such code may count on moving in step
				return math.Inf(1), 1
			case in.Op == ir.OpLoop:
				s, w := measure(x+1, in.Link)
				if v.flow[x]&masked != 0 && in.Imm != eachItem && !v.endsNearlyInStep(x) {
					w /= busyShare
				}
				scalar, vector, x = scalar+loopWeight*s, vector+loopWeight*w, in.Link
			case in.Op == ir.OpIf:
				scalar, vector = scalar+scalarOp, vector+2
			case in.Op == ir.OpCall && f.Op(v.parents[x]) != ir.OpIf: // else it is for rare cases
				scalar, vector = scalar+callCost, vector+callCost
			case in.Op == ir.OpAtomic:
				scalar, vector, wasteful = scalar+2, vector+scatterCost*lanes, true
			case in.Op == ir.OpLoad || in.Op == ir.OpStore:
				cost := v.accessCost(x)
				wasteful = wasteful || cost == scatteredCost
				switch {
				case v.clusters[x] != nil && v.of[in.Args[0]].kind == affine:
					cost = clusteredCost
				case v.clusters[x] != nil:
					cost = lanes
				case cost == scatteredCost && in.Op == ir.OpLoad:
					cost = gatherCost * lanes
				case cost == scatteredCost:
					cost = scatterCost * lanes
				}
				scalar, vector = scalar+scalarOp, vector+cost
			case in.Op.IsPure() && !in.Op.IsFloating() && in.Op != ir.OpPtrAdd:
				cost := float64(opt.Cost(in.Op))
				wasteful = wasteful || in.Op >= ir.OpDivS && in.Op <= ir.OpRemU && v.of[x].kind > affine && f.Op(in.Args[1]) != ir.OpConst
				if in.Type.IsFloat() {
					scalar, vector = scalar+cost, vector+cost*float64(1+in.Type.Bits()/64)
				} else {
					scalar, vector = scalar+cost*scalarCost, vector+cost*float64(1+in.Type.Bits()/64)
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
