package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file writes the loops whose trips are lanes: see plan/strips.go.

// loopInStrips copies a loop of serial code, given its first values.
func (z *vectoriser) loopInStrips(s *plan.Strip, inits []ir.Value) {
	f, r := z.src, z.copier
	z.note(s.Loop, "the loop's trips are the lanes")
	first := inits[f.At(s.Counter).Ordinal()]
	suits := z.Binary(ir.OpAnd, z.Compare(ir.Ordering(s.IsSigned, false), first, r.Get(s.Limit)), z.areApart(s, inits))
	if !s.MasksLast {
		z.serialLoop(s.Loop, z.branch(suits, func() []ir.Value { return z.wholeStrips(s, inits) }, func() []ir.Value { return inits }))
		return
	}
	r.SetResults(s.Loop, z.branch(suits, func() []ir.Value { return z.lastStrip(s, z.wholeStrips(s, inits)) }, func() (results []ir.Value) {
		z.serialLoop(s.Loop, inits)
		for v := f.End(s.Loop) + 1; v < f.Next(s.Loop) && z.Reachable(); v++ {
			results = append(results, r.Get(v))
		}
		return results
	}))
}

// tripsLeft takes the values of a loop's parameters.
func (z *vectoriser) tripsLeft(s *plan.Strip, values []ir.Value) ir.Value {
	return z.Binary(ir.OpSub, z.copier.Get(s.Limit), values[z.src.At(s.Counter).Ordinal()])
}

// areApart returns whether a strip may make all of one access before any of the next, for each of the loop's hazards.
// It may unless the second is ahead of the first by less than a strip: an earlier trip's second would then come too late.
func (z *vectoriser) areApart(s *plan.Strip, inits []ir.Value) ir.Value {
	z.copier.SetParams(s.Loop, inits)
	trips, all := z.Resize(z.BinaryInt(ir.OpMinU, z.tripsLeft(s, inits), int64(z.Lanes)), ir.I32, false), z.Truth(true)
	for _, pair := range s.Hazards {
		address := func(access ir.Value) ir.Value {
			return z.Convert(ir.OpPtrToInt, ir.I32, z.inFirstTrip(z.src.At(access).Address(), s.Loop)) // offsets wrap at 32 bits
		}
		ahead := z.BinaryInt(ir.OpAdd, z.Binary(ir.OpSub, address(pair[1]), address(pair[0])), -1)
		length := z.BinaryInt(ir.OpMul, trips, int64(z.src.AccessType(pair[0]).Size()))
		all = z.Binary(ir.OpAnd, all, z.Compare(ir.OpLeU, z.BinaryInt(ir.OpAdd, length, -1), ahead))
	}
	return all
}

// oneStrip writes the loop's body for some lanes, given its parameters, and then calls after. It updates those that are sums of floats.
func (z *vectoriser) oneStrip(s *plan.Strip, values []ir.Value, mask ir.Value, after func()) {
	outer, outerMask := z.Version, z.mask
	z.Version, z.strip, z.mask, z.prefetched = s.Version, s, z.everyPart(mask), nil
	for i, x := range values {
		z.define(s.Loop+1+ir.Value(i), 0, x)
	}
	z.clearTerms(s)
	z.sequence(z.src.Body(s.Loop), s.Test)
	z.addTerms(s, values)
	after()
	z.Version, z.strip, z.mask, z.prefetched = outer, nil, outerMask, nil
}

// wholeStrips does all of those but the last trip, and returns the parameters for the rest.
func (z *vectoriser) wholeStrips(s *plan.Strip, inits []ir.Value) []ir.Value {
	f, lanes := z.src, int64(z.Lanes)
	slot := func(param ir.Value) int { return f.At(param).Ordinal() }
	hasRoom := func(values []ir.Value) ir.Value {
		left := z.tripsLeft(s, values)
		return z.Compare(ir.OpLtU, z.Int(z.TypeOf(left), lanes), left)
	}
	return z.branch(hasRoom(inits), func() []ir.Value {
		values := slices.Clone(inits)
		for _, sum := range s.Sums {
			values[slot(sum.Param)] = z.splat(z.emptySum(sum.Op, inits[slot(sum.Param)]))
		}
		loop := z.Loop(ir.UnrollNever, values...)
		for i := range values {
			values[i] = z.Param(loop, i)
		}
		z.oneStrip(s, values, z.Const(z.maskType(), 1), func() {
			for p := s.Loop + 1; p < f.Body(s.Loop); p++ {
				if step := s.Steps[p]; step != 0 {
					values[slot(p)] = z.plus(z.first(p, 0), lanes*step)
				} else if !f.TypeOf(p).IsFloat() {
					values[slot(p)] = z.vector(z.F.Given(s.BackEdge, p), 0)
				}
			}
		})
		z.BreakIf(z.Not(hasRoom(values)), loop, values...)
		z.Continue(loop, values...)
		values = z.End()
		for _, sum := range s.Sums {
			laneOf, total := z.spill(0, values[slot(sum.Param)]), inits[slot(sum.Param)]
			for lane := range lanes {
				total = z.Binary(sum.Op, total, laneOf(z.Int(ir.I32, lane)))
			}
			values[slot(sum.Param)] = total
		}
		return values
	}, func() []ir.Value { return inits })
}

// lastStrip does the trips that are left, which fit in one strip, and returns the loop's results. A short
// loop, as in a decoder's copy of a few bytes, then has no branch whose way depends on its length.
func (z *vectoriser) lastStrip(s *plan.Strip, values []ir.Value) []ir.Value {
	f, left, values := z.src, z.tripsLeft(s, values), slices.Clone(values)
	mask := z.Compare(ir.OpLtS, z.ramp(ir.I32, 0, 1), z.splat(z.Resize(left, ir.I32, false)))
	z.withoutNotes(func() { z.oneStrip(s, values, mask, func() {}) })
	return ir.MapValues(f.Operands(s.Exit()), func(a ir.Value) ir.Value {
		if analysis.IsInvariant(f, s.Loop, a) {
			return z.copier.Get(a)
		}
		i := slices.Index(f.Operands(s.BackEdge), a)
		if f.TypeOf(a).IsFloat() {
			return values[i]
		}
		return z.Binary(ir.OpAdd, values[i], z.BinaryInt(ir.OpMul, z.Resize(left, f.TypeOf(a), false), s.Steps[s.Loop+1+ir.Value(i)]))
	})
}

// emptySum returns a term that would not change a sum.
func (z *vectoriser) emptySum(op ir.Op, sum ir.Value) ir.Value {
	if op == ir.OpAdd || op == ir.OpXor {
		return z.Const(z.TypeOf(sum), 0)
	}
	return sum
}
