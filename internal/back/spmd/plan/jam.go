package plan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This is unroll-and-jam for serial code. Such code often waits on one chain of lookups or sums, and leaves
// most of the processor idle. If work-items all branch alike, a few can be jammed: they are the parts of
// a tile whose vectors have one work-item each, so that every value is a scalar and their chains overlap.

// maxJammedSize, in instructions, bounds the time to compile.
const maxJammedSize = 32_000

// canJam reports whether the kernel is flat and serial, and its work-items all branch alike once past the guards.
func (p *Planner) canJam() bool {
	// A call, even one without a result, would run for all lanes.
	if p.jammed != nil || !p.MayJam() || analysis.Contains(p.f.Func, 0, p.f.Len(), ir.OpCall) {
		return p.jammed != nil
	}
	t := shape.TilingOf(p.Arrangement, p.alignments, shape.Tile{Wide: 2, High: 1})
	t.Source = shape.Jammed
	t.Guards = findGuards(shape.Analyse(p.f, t), p.phases)
	s := shape.Analyse(p.f, t)
	if !slices.ContainsFunc(s.Of, func(x shape.Shape) bool { return !x.IsScalar() }) && slices.Max(s.Flow) == 0 {
		p.jammed = s
	}
	return p.jammed != nil
}

// chooseJam returns how many work-items to interleave.
func (p *Planner) chooseJam() int {
	f := p.f
	// These leave room for the estimate's errors: two work-items need twice the registers.
	const idleForTwo, idleForFour = 2.3, 7
	parts, idle := 1, idleness(p.survey(&Version{Shapes: p.jammed, Clusters: make([]*Cluster, f.Len())}, p.phases[0]))
	switch {
	case p.Parts != 0:
		parts = min(p.Parts, abi.MaxJammed)
	case idle > idleForFour:
		parts = 4
	case idle > idleForTwo:
		parts = 2
	}
	for parts > 1 && parts*int(f.Len()) > maxJammedSize {
		parts /= 2
	}
	if usual := parts; p.Parts == 0 && idle > 0 {
		if usual < abi.MaxJammed && 2*usual*int(f.Len()) <= maxJammedSize && p.tries(abi.DoubleTiles) {
			parts = 2 * usual
		}
		if usual > 1 && p.tries(abi.HalfTiles) {
			parts = usual / 2
		}
	}
	return parts
}
