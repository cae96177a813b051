// Package spmd is the vectoriser. It turns a kernel, written for one work-item, into a function that runs
// many as the lanes of vectors; SPMD stands for "single program, multiple data".
//
// It takes a prepared kernel, what a processor can do, and what may be assumed of the launch. It returns IR
// whose control flow is the same for all lanes, and whose vectors all have the same number of lanes.
// It knows no instruction set. The stages are packages, which share nothing but their arguments and results:
//
//	abi    what the stages and the device agree on
//	lower  brings the kernel to a simpler form, and splits it at barriers into phases
//	shape  finds how each value differs between work-items
//	plan   chooses the lanes, the tiles, and what stays scalar
//	widen  writes the vector code
//
// passes.go has the order of it all.
package spmd

import (
	"cmp"
	"fmt"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/widen"
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Program is a vectorised kernel.
type Program struct {
	Module  *ir.Module // the kernel keeps its index
	Plan    plan.Plan
	Scratch int64 // bytes before the workspace
	// Tile is how many work-items of a flat kernel run together, in each
	// dimension. Along the lanes, boxes must begin at multiples of Grain.
	Tile    [3]uint64
	Grain   uint64
	Dims    [3]int // that of the lanes, that of the rows, and the last
	Lanes   int    // of a vector
	Vectors int    // the most parts in a tile
	Notes   []widen.Note
	Rivals  []abi.Strategy // that would give other code than the usual one has
}

// maxScratch keeps offsets from the workspace within 32 bits.
const maxScratch = 1 << 30

// Vectorise compiles a kernel of a module that opt.Prepare has returned. globals has the address of each
// global, or for a local one its offset in local memory. Like all passes, it panics if it fails: see pass.Catch.
func Vectorise(m *ir.Module, kernel int, globals []uint64, t target.Capabilities, v abi.Variant) *Program {
	v.Plan = cmp.Or(v.Plan, pass.DebugSetting("plan"))
	r, planned := planWithBestWidth(m, kernel, func(t target.Capabilities) *abi.Setting { return abi.NewSetting(m, kernel, globals, t, v) }, t)
	p := &Program{Module: r.writing().OnKernel(planned, kernel)}
	p.Plan, p.Lanes, p.Vectors, p.Notes = r.blueprint.Plan, r.setting.Lanes, r.blueprint.MaxParts, r.writer.Notes
	p.Scratch = ir.AlignUp(r.scratch.Size, abi.WorkspaceAlign)
	if p.Scratch > maxScratch {
		panic(&pass.LimitError{Func: m.Funcs[kernel].Name, Limit: fmt.Sprintf("private memory, %d bytes a work-group", maxScratch)})
	}
	if v.Strategy == abi.Usual && v.Plan == "" && !pass.Debugging("no-trials") {
		p.Rivals = r.rivals
		if r.writer.MayPrefetch {
			p.Rivals = append(p.Rivals, abi.OtherPrefetch)
		}
	}
	if a := r.arrangement; a.Flat {
		phase := p.Plan.Phases[0] // with no barrier, it is the only one
		p.Tile, p.Grain, p.Dims = [3]uint64{1, 1, 1}, uint64(a.Lanes), [3]int{a.LaneDim, a.RowDim(), 3 - a.LaneDim - a.RowDim()}
		if phase.IsSerial {
			p.Grain = 1
		}
		p.Tile[a.LaneDim], p.Tile[a.RowDim()] = uint64(phase.Wide)*p.Grain, uint64(phase.High)
	}
	return p
}

// planWithBestWidth runs the passes up to the plan, for whole vectors or for halved ones.
func planWithBestWidth(m *ir.Module, kernel int, settingFor func(target.Capabilities) *abi.Setting, t target.Capabilities) (*results, *ir.Module) {
	// Halved vectors are the usual choice below the first estimate of their time, and a rival below the second.
	const clearGain, possibleGain = 0.9, 1.15
	run := func(s *abi.Setting) (*results, *ir.Module) {
		r := newResults(s)
		return r, r.planning().OnKernel(m, kernel)
	}
	s := settingFor(t)
	isOther := s.Strategy == abi.OtherWidth
	switch {
	case !t.CanHalve || s.Subgroups || s.Strategy == abi.ShortTurns:
		return run(s)
	case s.Plan != "" && plan.Parse(s.Plan).IsHalved, s.Plan == "" && plan.HasHalfRows(s) && !isOther:
		return run(settingFor(t.Halved()))
	}
	r, planned := run(s)
	if s.Plan != "" || plan.HasHalfRows(s) {
		return r, planned
	}
	ratio := r.planner.HalvedRatio()
	if ratio < clearGain != isOther {
		r, planned = run(settingFor(t.Halved()))
	}
	if ratio < possibleGain && !r.arrangement.IsSerial {
		r.rivals = append(r.rivals, abi.OtherWidth)
	}
	return r, planned
}
