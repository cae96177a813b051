package plan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Programs written for processors give each core one work-item with a long loop. In serial code
// the lanes are free, so they take such a loop's trips, a strip at a time. This is the loop vectorisation, or strip-mining, of ordinary compilers.

// maxStripWork bounds the instructions that are analysed for strips: all the function's, for each loop.
const maxStripWork = 50_000

// Strip is a rotated innermost loop whose trips are independent but for sums.
type Strip struct {
	*Version
	analysis.CountedLoop
	Steps   map[ir.Value]int64 // of the parameters that are counters
	Sums    []Sum              // the other parameters, if they are integers
	Ordered []OrderedSum       // and if they are floats
	// Hazards are the pairs of accesses, in order, that the code must first find to be far enough apart.
	Hazards [][2]ir.Value
	// MasksLast says that the last strip runs under a mask. Otherwise the loop itself does the last few trips.
	MasksLast bool
}

// Sum is a parameter that only gathers terms, by an operation that allows any order.
type Sum struct {
	Param ir.Value
	Op    ir.Op
}

// findStrips returns the loops in serial code whose trips can be lanes.
func (p *Planner) findStrips() map[ir.Value]*Strip {
	strips, work, serialUntil := map[ir.Value]*Strip{}, 0, ir.None
	for v := ir.None; v < p.f.Len() && len(p.serial) > 0; v++ {
		if p.f.Op(v).Opens() && p.serial[v] {
			serialUntil = max(serialUntil, p.f.End(v))
		}
		if v > serialUntil || p.f.Op(v) != ir.OpLoop {
			continue
		}
		s := p.independentLoop(v)
		if s == nil {
			continue
		}
		work += int(p.f.Len())
		if work > maxStripWork {
			break
		}
		shapes := shape.AnalyseTrips(p.f, p.Lanes, v, s.Test, s.Steps)
		s.Version = &Version{Shapes: shapes, Tile: shape.OneVector, has: p.Capabilities, Clusters: findClusters(shapes, p.DistinctBuffers)}
		if s.suitsVectors(analysis.Aliasing{Func: p.f.Func, DistinctBuffers: p.DistinctBuffers}) && s.gains() {
			strips[v], s.MasksLast = s, (p.FastMaskedStores && p.NarrowMasks || len(s.Ordered) > 0) && len(s.Sums) == 0 && s.hasPlainResults()
		}
	}
	return strips
}

// independentLoop returns nil unless a loop's trips pass each other nothing but counters and sums. Memory is yet to be considered.
func (p *Planner) independentLoop(loop ir.Value) *Strip {
	const maxStep = 256
	f := p.f
	l, counted := f.CountedLoop(loop)
	if !counted || !l.IsRotated {
		return nil
	}
	for v := f.Body(loop); v < l.Test; v++ {
		if !p.fitsStrip(v, loop) {
			return nil
		}
	}
	s := &Strip{CountedLoop: l, Steps: map[ir.Value]int64{}}
	for param := loop + 1; param < f.Body(loop); param++ {
		if step, _ := f.ConstInt(f.Step(param)); step != 0 && max(step, -step) <= maxStep && f.TypeOf(param).IsInt() {
			s.Steps[param] = step
		} else if op := sumOp(f, l, param); op != ir.OpNop {
			s.Sums = append(s.Sums, Sum{param, op})
		} else if sum, ok := orderedSum(f, l, param); ok {
			s.Ordered = append(s.Ordered, sum)
		} else {
			return nil
		}
	}
	return s
}

func (p *Planner) fitsStrip(v, loop ir.Value) bool {
	switch in := p.f.At(v); in.Op {
	case ir.OpNop, ir.OpBlock, ir.OpIf, ir.OpElse, ir.OpEnd, ir.OpResult:
		return true
	case ir.OpBreak:
		return in.Target() > loop
	case ir.OpLoad, ir.OpStore:
		return !in.IsVolatile()
	case ir.OpCall: // as of the library's rare paths
		onlyComputes := !slices.ContainsFunc(p.f.Operands(v), func(a ir.Value) bool { return p.f.TypeOf(a).IsPtr() })
		p.m.Walk(in.Callee(), func(in *ir.Inst) {
			onlyComputes = onlyComputes && in.Op != ir.OpIntToPtr && !in.MayStray() && (!in.Type.IsPtr() || in.Type == ir.PtrPrivate || in.Type == ir.PtrConstant)
		})
		return onlyComputes
	default:
		return in.Op.IsPure()
	}
}

// sumOp returns the operation by which a parameter gathers terms, if nothing in the loop looks at the sum so far; else OpNop.
// A sum of floats never counts, even with FlagReassociate: in another order it would differ from that of code without strips.
func sumOp(f *analysis.Func, l analysis.CountedLoop, param ir.Value) ir.Op {
	next, usesOfNext := f.Given(l.BackEdge, param), 0
	for v := next; v < f.End(l.Loop); v++ {
		for _, a := range f.Operands(v) {
			if a == next && (v <= l.Test || v == l.BackEdge) { // the exit may take it too
				usesOfNext++
			}
		}
	}
	sum, usesOfParam := next, 1
	if choice := f.At(next); choice.Op == ir.OpSelect && (choice.Args[1] == param || choice.Args[2] == param) { // only some trips add
		sum, usesOfParam = choice.Args[1]+choice.Args[2]-param, 2
	}
	isOnlyUse := f.Uses(param) == usesOfParam && usesOfNext == 1 && (sum == next || f.Uses(sum) == 1)
	if in := f.At(sum); next > l.Loop && isOnlyUse && slices.Contains(f.Operands(sum), param) && in.Type.IsInt() && in.Op.IsAssociative() && in.Op != ir.OpMul {
		return in.Op
	}
	return ir.OpNop
}

// suitsVectors reports whether no trip touches what another stores.
func (s *Strip) suitsVectors(aliasing analysis.Aliasing) bool {
	const maxAccesses = 64
	f := s.F
	var accesses []ir.Value
	for v := f.Body(s.Loop); v < s.Test; v++ {
		if f.Op(v).IsLoadOrStore() {
			accesses = append(accesses, v)
		}
	}
	return len(accesses) <= maxAccesses && !slices.ContainsFunc(accesses, func(v ir.Value) bool {
		// A vector access to exclusive memory may rewrite the bytes beside it, as if they were other lanes' copies.
		if f.At(v).Flags&ir.FlagExclusive != 0 && f.Op(v) == ir.OpStore && s.IsContiguous(v) {
			return true
		}
		return f.Op(v) == ir.OpStore && slices.ContainsFunc(accesses, func(other ir.Value) bool { return s.mayMeet(v, other, aliasing) && !s.addHazard(v, other) })
	})
}

// gains reports whether strips should be clearly faster than the loop itself.
func (s *Strip) gains() bool {
	f, lanes := s.F, float64(s.Lanes)
	scalar, vector, isSure := 0.0, 0.0, len(s.Ordered) == 0
	for v := f.Body(s.Loop); v < s.Test; v++ {
		p, share := s.priceOf(v), 1.0
		if f.Parent(v) != s.Loop { // a trip may skip it, but a strip hardly ever
			share = 0.5
		}
		scalar, vector, isSure = scalar+lanes*share*p.scalar, vector+p.vector, isSure && (!f.Op(v).IsLoadOrStore() || !p.byLane)
	}
	for _, sum := range s.Ordered {
		vector += 2 * lanes * float64(len(sum.Terms))
	}
	return isSure || vector < clearGain*scalar
}

// mayMeet reports whether a store may touch what an access does in another trip.
func (s *Strip) mayMeet(store, other ir.Value, aliasing analysis.Aliasing) bool {
	x, y := analysis.LocationOf(s.F.Func, store), analysis.LocationOf(s.F.Func, other)
	if x.Base != y.Base {
		return aliasing.Overlap(x, y)
	}
	address, _ := s.AddressOf(store)
	return address.Kind != shape.Affine || max(x.Offset+x.Size, y.Offset+y.Size)-min(x.Offset, y.Offset) > address.Pitch()
}

// addHazard notes a store and another access, if one test of their distance can tell whether they meet within a strip.
func (s *Strip) addHazard(store, other ir.Value) bool {
	const maxHazards = 6
	pair := [2]ir.Value{min(store, other), max(store, other)}
	for _, access := range pair {
		if _, isKnown := s.F.GrowthOf(s.F.At(access).Address(), s.Loop); !isKnown || !s.IsContiguous(access) {
			return false
		}
	}
	first, second := analysis.LocationOf(s.F.Func, pair[0]), analysis.LocationOf(s.F.Func, pair[1])
	if ahead := second.Offset - first.Offset; first.Base == second.Base { // that needs no test
		return first.Size == second.Size && (ahead <= 0 || ahead >= first.Size*int64(s.Lanes))
	}
	if !slices.Contains(s.Hazards, pair) {
		s.Hazards = append(s.Hazards, pair)
	}
	return first.Size == second.Size && len(s.Hazards) <= maxHazards
}

// Exit returns the break that ends the loop.
func (s *Strip) Exit() ir.Value {
	test, _ := analysis.AsExitTest(s.F.Func, s.Loop, s.Test)
	return analysis.BareArm(s.F.Func, s.Test, test.Leaves)
}

// hasPlainResults reports whether the loop gives only invariants and its parameters' last values.
func (s *Strip) hasPlainResults() bool {
	f := s.F
	return f.At(s.Exit()).Target() == s.Loop && !slices.ContainsFunc(f.Operands(s.Exit()), func(a ir.Value) bool {
		return !analysis.IsInvariant(f.Func, s.Loop, a) && !slices.Contains(f.Operands(s.BackEdge), a)
	})
}
