package plan

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// Blueprint is a plan with the analyses that following it takes.
type Blueprint struct {
	Plan
	AnyVector *Version                   // for one vector of any work-items
	PhaseAt   map[ir.Value]PhaseVersions // by ir.EachItem loop
	Strips    map[ir.Value]*Strip        // by loop in serial code
	Streams   []bool                     // by argument: stores to it bypass the caches
	MaxParts  int                        // of any tile
}

// PhaseVersions is a phase with its version for whole tiles, if it has one.
type PhaseVersions struct {
	Phase
	Whole *Version
}

// Realise checks a plan, and panics with a *Misfit unless it can be followed.
// If the plan has too few phases, its last one stands for the rest.
func (p *Planner) Realise(plan Plan) *Blueprint {
	require(len(plan.Phases) > 0 || len(p.phases) == 0, "it has no phase")
	phaseOf := func(i int) Phase { return plan.Phases[min(i, len(plan.Phases)-1)] }
	require(plan.IsHalved == p.IsHalved && (!plan.IsHalved || !plan.Stream), "these vectors cannot be halved")
	serial := map[ir.Value]bool{}
	for i, each := range p.phases {
		p.addSerial(serial, each, phaseOf(i))
	}
	p.setSerial(serial)

	b := &Blueprint{Plan: plan, AnyVector: p.anyVector, PhaseAt: map[ir.Value]PhaseVersions{}, Strips: p.findStrips(), MaxParts: 1}
	for i, each := range p.phases {
		phase := PhaseVersions{Phase: phaseOf(i)}
		switch {
		case !phase.HasWhole:
			require(phase.Tile == shape.OneVector, "a tile of several parts must be 'whole'")
		case phase.IsSerial:
			require(p.canJam() && phase.High == 1 && (phase.Wide == 2 || phase.Wide == abi.MaxJammed), "these work-items cannot be interleaved so")
			phase.Whole = newVersion(p.Setting, p.jammed, phase.Tile)
		default:
			require(!p.Turns && p.fits(phase.Tile, len(serial) > 0), "a tile of %dx%d is too large, or its sides are not powers of two", phase.Wide, phase.High)
			phase.Whole = p.wholeVersion(phase.Tile)
		}
		b.PhaseAt[each], b.MaxParts = phase, max(b.MaxParts, phase.Parts())
	}
	if plan.Stream {
		b.Streams = p.anyVector.findStreams()
	}
	return b
}

func (p *Planner) addSerial(serial map[ir.Value]bool, each ir.Value, phase Phase) {
	require(phase.IsSerial || !p.IsSerial, "every phase of a serial kernel must be serial")
	if phase.IsSerial {
		require(p.IsSerial || p.mayBeSerial(each), "work-items that count on moving in step cannot be serial")
		serial[each] = true
	}
	if len(phase.SerialConstructs) == 0 {
		return
	}
	constructs := p.constructsOf(each)
	for _, number := range phase.SerialConstructs {
		require(number >= 1 && number <= len(constructs), "a phase has no construct %d", number)
		c := constructs[number-1]
		require(p.outermost[c] == c, "construct %d is not left only at its end", number)
		// The barriers pass has counted on a uniform construct's results being uniform.
		require(p.anyVector.IsMasked(c), "construct %d does not diverge", number)
		require(p.mayBeSerial(c), "work-items that count on moving in step cannot be serial")
		serial[c] = true
	}
}
