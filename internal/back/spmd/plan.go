package spmd

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// plan is the tile chosen for each eachItem loop of a kernel.
type plan struct {
	general *version // one part, no guards
	regions map[ir.Value]*region
	parts   int // the most of any tile
}

type region struct {
	tile
	fast   *version // nil if the general version does all
	serial bool
	noted  bool
}

// Sizes are in instructions.
const (
	// maxTileSize bounds a fast version, for the sake of compile time and the instruction cache.
	maxTileSize = 2000
	// maxKernelSize bounds all the regions together, until a trial shows that larger tiles pay.
	maxKernelSize = 8000
	// Above maxDoubledSize, masks cost less than compiling a region twice.
	maxDoubledSize = 6000
)

func (c *compiler) tiling(laneDim int, t tile) tiling {
	out := tiling{lanes: int64(c.Lanes), laneDim: laneDim, flat: c.Flat, alignedGlobal: c.Aligned[laneDim]}
	if t.wide > 1 {
		out.dims[laneDim] = across
	}
	if t.high > 1 {
		out.dims[c.rowDim()] = down
	}
	return out
}

func (c *compiler) newPlan(f *ir.Func, hints map[ir.Value]int64) *plan {
	var serial map[ir.Value]bool
	analyseFor := func(t tile, guards map[ir.Value]bool) *shapes {
		tiling := c.tiling(c.laneDim, t)
		tiling.hints, tiling.guards, tiling.serial = hints, guards, serial
		return analyse(f, tiling)
	}
	var loops []ir.Value
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpLoop && in.Imm == eachItem {
			loops = append(loops, v)
		}
	}
	p := &plan{general: c.newVersion(analyseFor(tile{1, 1}, nil), tile{1, 1}), regions: map[ir.Value]*region{}, parts: 1}
	if serial = c.findSerial(p.general, loops); len(serial) > 0 {
		p.general = c.newVersion(analyseFor(tile{1, 1}, nil), tile{1, 1})
	}
	if c.Turns {
		c.Vectors = 1
		return p
	}
	guards, unguarded := map[ir.Value]bool{}, analyseFor(tile{2, 2}, nil)
	for _, each := range loops {
		unguarded.findGuards(each, guards)
	}
	// Shapes depend only on whether a tile has several parts each way.
	versions := map[tile]*version{}
	versionFor := func(t tile) *version {
		key := tile{min(t.wide, 2), min(t.high, 2)}
		if versions[key] == nil {
			versions[key] = c.newVersion(analyseFor(key, guards), key)
		}
		if t == key {
			return versions[key]
		}
		v := *versions[key]
		v.tile = t
		return &v
	}
	c.Tile, c.Dims = [3]uint64{1, 1, 1}, [3]int{c.laneDim, c.rowDim(), 3 - c.laneDim - c.rowDim()}
	for _, each := range loops {
		r := &region{tile: tile{1, 1}, serial: serial[each]}
		if !r.serial {
			r.tile = c.chooseTile(versionFor(tile{2, 2}), each)
		}
		if r.parts() > 1 || !r.serial && f.End(each)-each < maxDoubledSize {
			r.fast = versionFor(r.tile)
		}
		if c.mayJam() && r.serial {
			if r.fast = c.jam(f, each); r.fast != nil {
				r.tile = r.fast.tile
			}
		}
		p.regions[each], p.parts = r, max(p.parts, r.parts())
		if c.Grain = uint64(c.Lanes); r.serial {
			c.Grain = 1
		}
		c.Tile[c.laneDim], c.Tile[c.rowDim()] = uint64(r.wide)*c.Grain, uint64(r.high)
	}
	c.Vectors, c.RowsFirst = p.parts, c.Flat && c.group[c.rowDim()] > 1 && unguarded.rereadsColumns()
	return p
}

// chooseTile returns the tile that should do a region's work soonest. A larger
// one must be clearly better, since it takes longer to compile.
func (c *compiler) chooseTile(v *version, each ir.Value) tile {
	const (
		clearlyBetter = 0.95
		// What is left of a row after the last whole tile runs a vector at a time.
		longRowPenalty = 1.4
		// The estimates leave out the caches, so a tile that seems this much slower may be faster.
		doubt = 1.6
	)
	size, lanes := int(v.f.End(each)-each), int64(c.Lanes)
	row, column := c.group[c.laneDim], c.group[c.rowDim()]
	model := newCostModel(c.Target, v, each)
	type choice struct {
		tile
		time float64
	}
	best := choice{tile{1, 1}, model.time(tile{1, 1})}
	bestWith := [maxParts + 1]choice{1: best}
	for _, t := range [...]tile{{2, 1}, {1, 2}, {4, 1}, {2, 2}, {1, 4}, {8, 1}, {4, 2}, {2, 4}} {
		fits := (t.wide == 1 || row >= int64(t.wide)*lanes) && column >= int64(t.high) &&
			(len(v.serial) == 0 || t.parts()*c.Lanes <= maxSerialLanes)
		if forced := c.Parts; forced != 0 {
			if fits && t.parts() <= forced && (t.parts() > best.parts() || size%2 == 0) { // so that tests meet all shapes
				best.tile = t
			}
			continue
		}
		if !c.Flat {
			fits = fits && (t.wide == 1 || row%(int64(t.wide)*lanes) == 0) && column%int64(t.high) == 0
		}
		if !fits || size*t.parts() > maxTileSize {
			continue
		}
		this := choice{t, model.time(t)}
		if t.wide == maxParts {
			this.time *= longRowPenalty
		}
		if other := &bestWith[t.parts()]; other.time == 0 || this.time < other.time {
			*other = this
		}
		if this.time < best.time*clearlyBetter || this.time < best.time && t.parts() == best.parts() {
			best = this
		}
	}
	for parts := best.parts(); parts > 1 && c.Parts == 0 && parts*int(v.f.Len()) > maxKernelSize; parts /= 2 {
		if c.tries(DoubleTiles) {
			return best.tile
		}
		best = bestWith[parts/2]
	}
	chosen := best.tile
	for _, s := range [...]Strategy{DoubleTiles, HalfTiles, QuarterTiles} {
		parts := int(float64(best.parts()) * tileScales[s])
		if parts > maxParts || bestWith[parts].time == 0 || bestWith[parts].time > best.time*doubt {
			continue
		}
		if c.tries(s) {
			chosen = bestWith[parts].tile
		}
	}
	return chosen
}

// rereadsColumns reports whether the vectors that the loops load are the same in every
// row, as in a matrix product. Going down the rows then finds it in the cache.
func (s *shapes) rereadsColumns() bool {
	var loads byDims
	for v := range s.f.Len() {
		in, loop := s.f.At(v), s.loops[v]
		if in.Op == ir.OpLoad && s.f.TypeOf(in.Args[0]) == ir.PtrGlobal && loop != ir.None && s.f.At(loop).Imm != eachItem && !s.of[v].scalar() {
			loads[s.of[v].dims]++
		}
	}
	return loads[across] > 0 && loads[across|down] == 0
}

// loopWeight is how many times a loop is taken to run.
const loopWeight = 16

// chooseLaneDim returns the dimension along which accesses are most nearly
// contiguous. Programs often number rows by the first.
func (c *compiler) chooseLaneDim(f *ir.Func) int {
	const clearlyBetter = 0.7
	var candidates []int
	for dim, size := range c.group {
		if size >= int64(c.Lanes/2) && (dim == 0 || !c.Subgroups) {
			candidates = append(candidates, dim)
		}
	}
	if len(candidates) < 2 {
		return append(candidates, 0)[0]
	}
	best, bestCost := 0, 0.0
	for i, dim := range candidates {
		s := analyse(f, c.tiling(dim, tile{1, 1}))
		clusters := s.findClusters(c.opts)
		cost, weight := 0.0, 1.0
		for v := range f.Len() {
			switch in := f.At(v); {
			case in.Op == ir.OpLoop:
				weight *= loopWeight
			case in.Op == ir.OpEnd && f.Op(in.Link) == ir.OpLoop:
				weight /= loopWeight
			case (in.Op == ir.OpLoad || in.Op == ir.OpStore) && f.Op(analysis.Root(f, in.Args[0])) != ir.OpSlotAddr:
				if s.isDense(clusters[v]) {
					cost += weight * denseCost
				} else {
					cost += weight * s.accessCost(v)
				}
			}
		}
		if cost *= float64(ir.AlignUp(c.group[dim], int64(c.Lanes))) / float64(c.group[dim]); i == 0 || cost < bestCost*clearlyBetter {
			best, bestCost = dim, cost
		}
	}
	return best
}
