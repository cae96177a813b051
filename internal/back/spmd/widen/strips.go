package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes the loops whose trips are lanes: see plan/strips.go.

// runStrips does all whole strips but the last trip, given the loop's first values, and returns those for the rest.
func (z *vectoriser) runStrips(s *plan.Strip, inits []ir.Value) []ir.Value {
	f, lanes, bound := z.src, int64(z.Lanes), z.copier.Get(s.Limit)
	slot := func(param ir.Value) int { return f.At(param).Ordinal() }
	hasRoom := func(at ir.Value) ir.Value {
		return z.Compare(ir.OpLtU, z.Int(z.TypeOf(at), lanes), z.Binary(ir.OpSub, bound, at))
	}
	first := inits[slot(s.Counter)]
	long := z.If(z.Binary(ir.OpAnd, z.Compare(ir.Ordering(s.IsSigned, false), first, bound), hasRoom(first)))
	if z.Reachable() {
		z.note(s.Loop, "the loop's trips are the lanes")
		values := slices.Clone(inits)
		for _, sum := range s.Sums {
			p := sum.Param
			values[slot(p)] = z.splat(z.emptySum(sum.Op, inits[slot(p)]))
		}
		loop := z.Loop(ir.UnrollNever, values...)
		outer, mask := z.Version, z.mask
		z.Version, z.strip, z.mask, z.prefetched = s.Version, s, z.everyPart(z.Const(z.maskType(), 1)), nil
		for i := range values {
			z.define(s.Loop+1+ir.Value(i), 0, z.Param(loop, i))
		}
		z.sequence(f.Body(s.Loop), s.Test)
		for p := s.Loop + 1; p < f.Body(s.Loop); p++ {
			if step := s.Steps[p]; step != 0 {
				values[slot(p)] = z.plus(z.first(p, 0), lanes*step)
			} else {
				values[slot(p)] = z.vector(z.F.Given(s.BackEdge, p), 0)
			}
		}
		z.Version, z.strip, z.mask, z.prefetched = outer, nil, mask, nil
		z.BreakIf(z.Not(hasRoom(values[slot(s.Counter)])), loop, values...)
		z.Continue(loop, values...)
		values = z.End()
		for _, sum := range s.Sums {
			p := sum.Param
			laneOf, total := z.spill(0, values[slot(p)]), inits[slot(p)]
			for lane := range lanes {
				total = z.Binary(sum.Op, total, laneOf(z.Int(ir.I32, lane)))
			}
			values[slot(p)] = total
		}
		z.Break(long, values...)
	}
	z.Else()
	z.Break(long, inits...)
	return z.End()
}

// emptySum returns a term that would not change a sum.
func (z *vectoriser) emptySum(op ir.Op, sum ir.Value) ir.Value {
	if op == ir.OpAdd || op == ir.OpXor {
		return z.Const(z.TypeOf(sum), 0)
	}
	return sum
}
