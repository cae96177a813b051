package abi

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

const (
	// MaxDisplacement bounds each of the constants that are added to a 32-bit offset
	// after it is extended: the source's own, a part's, and a lane's.
	MaxDisplacement = 1 << 24
	// MaxScale is the most by which an instruction can multiply an index.
	MaxScale = 8
	// SmallBuffer is the size up to which offsets into a buffer are computed in 32 bits. It leaves
	// room for the displacements, and for an offset from a pointer that is a little outside the buffer.
	SmallBuffer = 1<<31 - 3*MaxDisplacement - ir.MaxDrift
	// SmallID bounds the global ids, offset included, that are computed in 32 bits.
	SmallID = 1 << 30
)

// Variant is what may be assumed of the launches that some code is for.
type Variant struct {
	Facts
	// Known holds bits that are the same in all the launches: an integer's
	// value, a sampler's bits, or an image's channel order and, above that, its
	// channel type.
	Known []Known
}

// Known is the value of a parameter.
type Known struct {
	Param int
	Bits  uint64
}

// Facts is what can be compared of a Variant.
type Facts struct {
	// Local is the size of the work-groups. For a flat kernel it is instead the
	// least size of the range in each dimension.
	Local [3]int32
	// LocalIsBound says that groups may be smaller than Local, and that the Header has their size.
	LocalIsBound bool

	SmallIDs, SmallBuffers bool
	DistinctBuffers        bool // no two buffer arguments overlap
	// Aligned says, by dimension, that the first global id of the range, or if
	// the kernel is not flat of each group, is a multiple of the number of lanes.
	Aligned  [3]bool
	Division Division
	// Streaming says that the buffers are too large for the caches.
	Streaming bool
	// OwnTallies marks the Traits.Tallies of which each thread is given its own.
	OwnTallies uint64

	Strategy Strategy
	Parts    int    // if not zero, overrides the choice of parts in a tile
	Plan     string // if not empty, overrides every choice: see plan.Plan
}

// Division is how the host has divided the work of a flat kernel with loops.
// The coarser it is, the more it suggests long work-items meant for serial code.
type Division uint8

// The divisions.
const (
	Fine        Division = iota
	GroupsOfOne          // serial unless vectors seem clearly faster, or prove so
	FewVectors           // the same with no trial, which would not see the idle threads
	FewItems             // serial
)

// Strategy is a bias for the planner. Which is fastest depends on the data and on the
// processor, so the planner names the rivals that are worth timing against the usual one.
type Strategy uint8

// The strategies.
const (
	Usual        Strategy = iota // what the estimates prefer
	OnlyVectors                  // nothing is serial
	SerialPhases                 // all the code between two barriers is serial, where that might gain
	DoubleTiles                  // tiles have twice the parts that the estimates prefer
	HalfTiles
	QuarterTiles
	OtherPrefetch // loads fetch what later tiles will want if usually they would not, and the reverse
	OtherWidth    // vectors have half their lanes if usually they would not, and the reverse

	// These let tests force rare paths.

	SerialConstructs
	SerialKernel
	ShortTurns // sub-groups take turns at every step of every loop

	NumStrategies
)

func (s Strategy) String() string {
	return [NumStrategies]string{
		"usual", "only-vectors", "serial-phases", "double-tiles", "half-tiles", "quarter-tiles",
		"other-prefetch", "other-width", "serial-constructs", "serial-kernel", "short-turns",
	}[s]
}

// DebuggedStrategy returns the strategy that TREFOIL_DEBUG names, or else the usual one.
func DebuggedStrategy() Strategy {
	for s := range NumStrategies {
		if pass.Debugging(s.String()) {
			return s
		}
	}
	return Usual
}
