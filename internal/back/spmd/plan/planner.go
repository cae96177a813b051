package plan

import (
	"maps"
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Version is what is known of a function when one tile of work-items runs it. Each copy of the code has one.
type Version struct {
	*shape.Shapes
	shape.Tile
	has      target.Capabilities
	Clusters []*Cluster           // by load or store
	Tables   map[ir.Value]*Table  // by load
	Walks    map[ir.Value]*Walk   // by load or store
	WalksIn  map[ir.Value][]*Walk // by loop
	packs    []*Pack              // by member; nil if there are none
}

func newVersion(s *abi.Setting, shapes *shape.Shapes, t shape.Tile) *Version {
	v := &Version{Shapes: shapes, Tile: t, has: s.Capabilities, Clusters: findClusters(shapes, s.DistinctBuffers)}
	v.Tables = map[ir.Value]*Table{}
	for x := range v.F.Len() {
		if v.F.Op(x) != ir.OpLoad || v.Clusters[x] != nil {
			continue
		}
		if t := tableOf(s, shapes, x); t != nil {
			v.Tables[x] = t
		}
	}
	v.packs = v.findPacks()
	v.findWalks(s)
	return v
}

// ForCallee returns the one version of a function that is really called. It runs one vector a call.
func ForCallee(s *abi.Setting, callee *ir.Func) *Version {
	f := analysis.Of(callee)
	return newVersion(s, shape.Analyse(f, shape.Tiling{Source: shape.Callers, Lanes: s.Lanes, Alignments: shape.AlignmentsOf(f, s)}), shape.OneVector)
}

// Planner studies one kernel, and keeps each analysis for as long as it holds.
type Planner struct {
	abi.Arrangement
	m          *ir.Module
	f          *analysis.Func
	strides    map[ir.Value]int64
	alignments analysis.Alignments
	phases     []ir.Value // their ir.EachItem loops
	outermost  []ir.Value // see outermostTargets
	rivals     []abi.Strategy

	// The versions depend on which constructs are serial.
	serial    map[ir.Value]bool
	anyVector *Version
	unguarded *shape.Shapes
	guards    map[ir.Value]bool
	whole     map[shape.Tile]*Version
	jammed    *shape.Shapes

	surveyor surveyor
}

// NewPlanner takes a kernel of m that is split into phases, and the likely strides of its loads.
func NewPlanner(a abi.Arrangement, m *ir.Module, f *ir.Func, strides map[ir.Value]int64) *Planner {
	p := &Planner{Arrangement: a, m: m, f: analysis.Of(f), strides: strides}
	p.alignments, p.outermost = shape.AlignmentsOf(p.f, a.Setting), outermostTargets(p.f)
	for v := range f.Len() {
		if f.At(v).IsEachItem() {
			p.phases = append(p.phases, v)
		}
	}
	p.setSerial(nil)
	return p
}

func (p *Planner) analyse(t shape.Tile, guards map[ir.Value]bool) *shape.Shapes {
	tiling := shape.TilingOf(p.Arrangement, p.alignments, t)
	tiling.Strides, tiling.Guards, tiling.Serial = p.strides, guards, p.serial
	return shape.Analyse(p.f, tiling)
}

func (p *Planner) setSerial(serial map[ir.Value]bool) {
	if p.anyVector != nil && maps.Equal(serial, p.serial) {
		return
	}
	p.serial, p.unguarded, p.whole = serial, nil, map[shape.Tile]*Version{}
	p.anyVector = newVersion(p.Setting, p.analyse(shape.OneVector, nil), shape.OneVector)
}

// square is the smallest tile that shows every way in which parts can differ.
var square = shape.Tile{Wide: 2, High: 2}

// withoutGuards returns the shapes from which the guards are found.
func (p *Planner) withoutGuards() *shape.Shapes {
	if p.unguarded == nil {
		p.unguarded = p.analyse(square, nil)
		p.guards = findGuards(p.unguarded, p.phases)
	}
	return p.unguarded
}

// wholeVersion returns the version for whole tiles that pass the guards.
func (p *Planner) wholeVersion(t shape.Tile) *Version {
	// Shapes depend only on whether a tile has several parts each way.
	key := shape.Tile{Wide: min(t.Wide, 2), High: min(t.High, 2)}
	if p.whole[key] == nil {
		p.withoutGuards()
		p.whole[key] = newVersion(p.Setting, p.analyse(key, p.guards), key)
	}
	v := *p.whole[key]
	v.Tile = t
	return &v
}

// tries reports whether a strategy that would make a difference here is the one in force, and notes it as a rival.
func (p *Planner) tries(s abi.Strategy) bool {
	if !slices.Contains(p.rivals, s) {
		p.rivals = append(p.rivals, s)
	}
	return p.Strategy == s
}

// maxDoubledSize is the size of a phase, in instructions, above which masks cost less than compiling it twice.
const maxDoubledSize = 6000

// Choose returns the plan of the setting's strategy, and the strategies that would have chosen another tile or other serial code.
func (p *Planner) Choose() (Plan, []abi.Strategy) {
	plan := Plan{
		LaneDim: p.LaneDim, IsSerial: p.IsSerial, IsHalved: p.IsHalved, Stream: p.Streaming && p.DistinctBuffers && !p.IsHalved,
		Prefetch: p.usuallyPrefetches() != (p.Strategy == abi.OtherPrefetch),
	}
	p.setSerial(p.chooseSerial())
	for _, each := range p.phases {
		phase := Phase{Tile: shape.OneVector, IsSerial: p.serial[each]}
		for i, c := range p.constructsOf(each) {
			if p.serial[c] {
				phase.SerialConstructs = append(phase.SerialConstructs, i+1)
			}
		}
		switch {
		case p.Turns:
		case !phase.IsSerial:
			phase.Tile = p.chooseTile(each, len(p.serial) > 0)
			phase.HasWhole = phase.Parts() > 1 || p.f.End(each)-each < maxDoubledSize
		case p.canJam():
			phase.Wide = p.chooseJam()
			phase.HasWhole = phase.Wide > 1
		}
		plan.Phases = append(plan.Phases, phase)
	}
	plan.RowsFirst = p.Flat && p.Group[p.RowDim()] > 1 && rereadsColumns(p.withoutGuards())
	return plan, p.rivals
}

func (p *Planner) constructsOf(each ir.Value) (constructs []ir.Value) {
	for v := each + 1; v < p.f.End(each); v++ {
		if p.f.Op(v).Opens() {
			constructs = append(constructs, v)
		}
	}
	return constructs
}
