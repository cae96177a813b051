package plan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file chooses the size of tiles. Their parts' instructions are interleaved, which is unroll-and-jam over
// work-items: it hides latency, and what the parts share is computed once. Registers set the limit.

// Sizes are in instructions.
const (
	// maxTileSize bounds a version for whole tiles, for the sake of compile time and the instruction cache.
	maxTileSize = 2000
	// maxKernelSize bounds all the phases together, until a trial shows that larger tiles pay.
	maxKernelSize = 8000
)

// maxSerialLanes is how many work-items of a tile one integer's bits can name, as a serial construct needs.
const maxSerialLanes = 64

// largerTiles has the candidates, from the smallest.
var largerTiles = [...]shape.Tile{
	{Wide: 2, High: 1}, {Wide: 1, High: 2},
	{Wide: 4, High: 1}, {Wide: 2, High: 2}, {Wide: 1, High: 4},
	{Wide: 8, High: 1}, {Wide: 4, High: 2}, {Wide: 2, High: 4},
}

// fits reports whether a tile is a candidate for which the launch has room. The device halves tiles, so widths are powers of two.
func (p *Planner) fits(t shape.Tile, hasSerialCode bool) bool {
	return (t == shape.OneVector || slices.Contains(largerTiles[:], t)) && (!hasSerialCode || t.Parts()*p.Lanes <= maxSerialLanes) &&
		(t.Wide == 1 || p.Group[p.LaneDim] >= int64(t.Wide*p.Lanes)) && p.Group[p.RowDim()] >= int64(t.High)
}

// divides reports whether a group is a whole number of tiles. A flat kernel's ranges are long enough not to mind.
func (p *Planner) divides(t shape.Tile) bool {
	return p.Flat || (t.Wide == 1 || p.Group[p.LaneDim]%int64(t.Wide*p.Lanes) == 0) && p.Group[p.RowDim()]%int64(t.High) == 0
}

// forcedTile returns a tile of up to Variant.Parts. Its shape depends on the code's size, so that tests meet them all.
func (p *Planner) forcedTile(size int, hasSerialCode bool) shape.Tile {
	best := shape.OneVector
	for _, t := range largerTiles {
		if p.fits(t, hasSerialCode) && t.Parts() <= p.Parts && (t.Parts() > best.Parts() || size%2 == 0) {
			best = t
		}
	}
	return best
}

// chooseTile returns the tile that should do a phase's work soonest. A larger
// one must be clearly better, since it takes longer to compile.
func (p *Planner) chooseTile(each ir.Value, hasSerialCode bool) shape.Tile {
	const (
		clearlyBetter = 0.95
		// What is left of a row after the last whole tile runs a vector at a time.
		longRowPenalty = 1.4
		// The estimates leave out the caches, so a tile that seems this much slower may be faster.
		doubt = 1.6
	)
	size := int(p.f.End(each) - each)
	if p.Parts != 0 {
		return p.forcedTile(size, hasSerialCode)
	}
	type choice struct {
		shape.Tile
		time float64
	}
	bodies := p.survey(p.wholeVersion(square), each)
	best := choice{shape.OneVector, tileTime(bodies, shape.OneVector, p.Capabilities)}
	bestWith := [abi.MaxParts + 1]choice{1: best} // by the number of parts
	for _, t := range largerTiles {
		if !p.fits(t, hasSerialCode) || !p.divides(t) || size*t.Parts() > maxTileSize {
			continue
		}
		this := choice{t, tileTime(bodies, t, p.Capabilities)}
		if t.Wide == abi.MaxParts {
			this.time *= longRowPenalty
		}
		if other := &bestWith[t.Parts()]; other.time == 0 || this.time < other.time {
			*other = this
		}
		if this.time < best.time*clearlyBetter || this.time < best.time && t.Parts() == best.Parts() {
			best = this
		}
	}
	for parts := best.Parts(); parts > 1 && parts*int(p.f.Len()) > maxKernelSize; parts /= 2 {
		if p.tries(abi.DoubleTiles) {
			return best.Tile
		}
		best = bestWith[parts/2]
	}
	chosen := best.Tile
	for _, rival := range [...]struct {
		strategy abi.Strategy
		parts    int
	}{{abi.DoubleTiles, 2 * best.Parts()}, {abi.HalfTiles, best.Parts() / 2}, {abi.QuarterTiles, best.Parts() / 4}} {
		if rival.parts > abi.MaxParts {
			continue
		}
		if other := bestWith[rival.parts]; other.time != 0 && other.time <= best.time*doubt && p.tries(rival.strategy) {
			chosen = other.Tile
		}
	}
	return chosen
}

// rereadsColumns reports whether the vectors that the loops load are the same in every
// row, as in a matrix product or a table of distances. Going down the rows then finds them in
// the cache, which has made both up to 1.5 times as fast.
func rereadsColumns(s *shape.Shapes) bool {
	var loads byDims
	for v := range s.F.Len() {
		if in := s.F.At(v); in.Op == ir.OpLoad && s.F.TypeOf(in.Address()) == ir.PtrGlobal && SourceLoop(s, v) != ir.None && !s.Of[v].IsScalar() {
			loads[s.Of[v].Dims]++
		}
	}
	return loads[shape.Across] > 0 && loads[shape.Across|shape.Down] == 0
}

// SourceLoop returns the innermost loop around an instruction, unless that is only the loop over the work-items; else None.
func SourceLoop(s *shape.Shapes, v ir.Value) ir.Value {
	if loop := s.F.Loop(v); !s.F.At(loop).IsEachItem() {
		return loop
	}
	return ir.None
}
