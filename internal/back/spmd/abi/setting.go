package abi

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
)

const (
	// MaxParts is the most vectors in a tile.
	MaxParts = 8
	// MaxJammed is the most work-items whose serial code is interleaved.
	MaxJammed = 4
	// TileDim is a fourth dimension of ir.LocalID, which asks for a work-item's place in its tile.
	TileDim = 3
)

// Setting is all that is given when one variant of a kernel is compiled. No stage changes it.
type Setting struct {
	target.Capabilities
	Variant
	Traits
	Kernel *ir.Kernel
	Args   ArgLayout
	// Globals has the address of each global, or for a local one its offset in local memory.
	Globals   []uint64
	Variables []*ir.Global // the module's
	// Group is the work-group as it is run, which may be folded. With LocalIsBound it is a bound too.
	Group [3]int64
}

// NewSetting returns the setting for a kernel of a prepared module.
func NewSetting(m *ir.Module, kernel int, globals []uint64, t target.Capabilities, v Variant) *Setting {
	s := &Setting{Capabilities: t, Variant: v, Traits: TraitsOf(m, kernel), Kernel: m.Funcs[kernel].Kernel, Args: LayOutArgs(m, kernel), Globals: globals}
	s.Variables = m.Globals
	if v.Strategy == ShortTurns && !s.Flat {
		s.Turns, s.Subgroups = true, true
	}
	for dim, size := range v.Local {
		s.Group[dim] = int64(size)
	}
	if s.shouldFold() {
		s.Group = [3]int64{s.GroupSize(), 1, 1}
	}
	return s
}

// shouldFold reports whether to run a group as one long row: if none of its own dimensions would
// fill half a vector, if vectors along the first would not be its sub-groups, or if those take turns.
func (s *Setting) shouldFold() bool {
	lanes := int64(s.Lanes)
	isNarrow, splitsSubgroups := slices.Max(s.Group[:]) < lanes/2, s.Group[0]%lanes != 0
	if s.LocalIsBound { // finding ids by dividing would cost more than narrow rows do
		isNarrow, splitsSubgroups = false, true
	}
	return !s.Flat && (s.Turns || isNarrow || s.Subgroups && splitsSubgroups)
}

// IsFolded reports whether the group's other dimensions are run as part of the first.
func (s *Setting) IsFolded() bool { return s.Group[0] != int64(s.Local[0]) }

// GroupSize returns the number of work-items in a group.
func (s *Setting) GroupSize() int64 { return s.Group[0] * s.Group[1] * s.Group[2] }

// Arrangement adds the choices that must be made before private memory is laid out.
type Arrangement struct {
	*Setting
	LaneDim  int  // the dimension along which a vector's work-items lie
	IsSerial bool // there are no vectors of work-items at all
}

// RowDim returns the dimension in which a tile's rows lie: the first other one that has any.
func (a Arrangement) RowDim() int {
	first, second := min((a.LaneDim+1)%3, (a.LaneDim+2)%3), max((a.LaneDim+1)%3, (a.LaneDim+2)%3)
	if a.Group[first] == 1 && a.Group[second] > 1 {
		return second
	}
	return first
}

// RowLimit returns a number of work-items that no row exceeds.
func (a Arrangement) RowLimit() int64 {
	if a.Flat {
		return SmallID
	}
	return a.Group[a.LaneDim]
}

// PaddedGroupSize returns the length of an array with an element for each work-item of a group, in rows of whole vectors.
func (a Arrangement) PaddedGroupSize() int64 {
	row := a.Group[a.LaneDim]
	return a.GroupSize() / row * ir.AlignUp(row, int64(a.Lanes))
}

// MayJam reports whether the serial code of several work-items may be interleaved.
func (a Arrangement) MayJam() bool { return a.Flat && a.IsSerial && a.Group[a.LaneDim] > 1 }

// PrivateCopies returns how many work-items have private variables at once, in the kernel or in a function that it calls.
func (a Arrangement) PrivateCopies(isKernel bool) int64 {
	switch {
	case !isKernel:
		return int64(a.Lanes)
	case a.MayJam():
		return MaxJammed
	case a.IsSerial:
		return 1
	case a.Barriers || a.Turns: // they may have to outlive a pause
		return a.PaddedGroupSize()
	}
	return MaxParts * int64(a.Lanes)
}
