package spmd

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// Serial code often waits on one chain of lookups or sums, and leaves most of
// the processor idle. If work-items all branch alike, a few can be jammed: they
// are the parts of a tile whose vectors have one work-item each, so that every
// value is a scalar and their chains overlap.

const (
	maxJammed = 4
	// maxJammedSize, in instructions, bounds the time to compile.
	maxJammedSize = 32_000
)

func (c *compiler) mayJam() bool { return c.Flat && c.whollySerial && c.group[c.laneDim] > 1 }

// jam returns a version of a flat, serial kernel for several work-items at once, or nil.
func (c *compiler) jam(f *ir.Func, each ir.Value) *version {
	t := c.tiling(c.laneDim, tile{2, 1})
	t.jammed, t.guards = true, map[ir.Value]bool{}
	analyse(f, t).findGuards(each, t.guards)
	s := analyse(f, t)
	if slices.ContainsFunc(s.of, func(x shape) bool { return !x.scalar() }) || slices.ContainsFunc(s.flow, func(x flow) bool { return x != 0 }) {
		return nil
	}
	for v := range f.Len() {
		if f.Op(v) == ir.OpCall { // even one without a result would run for all lanes
			return nil
		}
	}
	// These leave room for the estimate's errors: two work-items need twice the registers.
	const idleForTwo, idleForFour = 1.6, 5
	parts, idleness := 1, s.idleness()
	switch {
	case c.Parts != 0:
		parts = min(c.Parts, maxJammed)
	case idleness > idleForFour:
		parts = 4
	case idleness > idleForTwo:
		parts = 2
	}
	for parts > 1 && parts*int(f.Len()) > maxJammedSize {
		parts /= 2
	}
	if usual := parts; c.Parts == 0 && idleness > 0 {
		if usual < maxJammed && 2*usual*int(f.Len()) <= maxJammedSize && c.tries(DoubleTiles) {
			parts = 2 * usual
		}
		if usual > 1 && c.tries(HalfTiles) {
			parts = usual / 2
		}
	}
	if parts == 1 {
		return nil
	}
	return c.newVersion(s, tile{parts, 1})
}

// idleness estimates how many work-items' instructions could be run in the
// time that one's loops wait for their own results. Without loops it is 0.
func (s *shapes) idleness() float64 {
	const scalarsPerCycle = 4
	f, ready := s.f, make([]float64, s.f.Len()) // cycles from the loop's parameters, plus one
	var waiting, work float64
	weight := 0.0
	for v := range f.Len() {
		in := f.At(v)
		for _, a := range f.Operands(v) {
			if s.loops[a] == s.loops[v] {
				ready[v] = max(ready[v], ready[a])
			}
		}
		switch {
		case in.Op == ir.OpLoop && in.Imm != eachItem:
			weight = max(weight, 1) * loopWeight
		case in.Op == ir.OpEnd && f.Op(in.Link) == ir.OpLoop:
			if weight /= loopWeight; weight <= 1 {
				weight = 0
			}
		case in.Op == ir.OpContinue:
			waiting += weight * max(ready[v]-1, 0)
		case s.of[v].uniform() && in.Op != ir.OpStore:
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
