package cl

import (
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/ir/confine"
)

// StrayError is the failure of a launch whose kernel made strays: accesses
// outside the buffer, slice, image or variable that they were meant for.
//
// Trefoil's devices keep a stray from happening. A read gives zero, a write is
// dropped, and the launch runs to its end, so its other results are in place.
// The queue and the context are unharmed.
type StrayError struct {
	Kernel string // its name
	// Strays is never empty. It has examples and not every stray: at least one for each
	// source line that made any, and at most one for each object, cause and direction
	// of access on that line. They are in the order of the source.
	// In a [Checked] program they include other mistakes, but only each work-item's first.
	Strays []Stray
}

func (e *StrayError) Error() string {
	lines := make([]string, len(e.Strays))
	for i := range e.Strays {
		lines[i] = e.Strays[i].Message
	}
	return "cl: kernel " + e.Kernel + ": " + strings.Join(lines, "\n")
}

// Stray is an access that was kept from happening.
type Stray struct {
	File  string
	Line  int // from 1; zero if it is not known
	Cause StrayCause
	Write bool // an atomic that changes memory counts as a write

	// Name is the parameter or variable that the pointer came from, if there is
	// one. Arg is that parameter's place among the kernel's, from 0, or else -1.
	Name string
	Arg  int

	// Index is where the access starts, and Length how long the object is, both in
	// elements. Those have the type that the parameter points to, or for a variable
	// the type that was accessed. In an image they are pixels along Axis.
	Index, Length int64
	Axis          string // "x", "y", "z" or "layer"; empty unless the object is an image

	// Offset and Size are Index and Length in bytes, and Bytes is the width of the access.
	// All three are zero for an image. The offset of an [InvalidPointer] is its address.
	Offset, Size, Bytes int64

	// WorkItem is the global ID of a work-item that made it, in each of the launch's dimensions.
	WorkItem []uint64

	Message string // all of this, as one line
}

// StrayCause says what was wrong with an access.
type StrayCause string

// The causes of strays.
const (
	OutOfBounds    StrayCause = "out of bounds"
	ReadOnlyMemory StrayCause = "read-only memory" // a write to constant memory, a [ReadOnly] buffer, or a slice that is passed as const
	NullPointer    StrayCause = "null pointer"     // which is also what a nil or empty slice is passed as
	InvalidPointer StrayCause = "invalid pointer"  // one that was read from memory or made from an integer, and lies in none of the launch's objects
)

// The further causes that [Checked] finds. Only [CheckedForRaces] finds the last.
const (
	Misaligned          StrayCause = "misaligned"
	WriteOnlyMemory     StrayCause = "write-only memory"
	UninitialisedMemory StrayCause = "uninitialised memory"
	DivergentBarrier    StrayCause = "divergent barrier" // it has a line and a work-item, but no object
	DataRace            StrayCause = "data race"
)

func publicStrays(strays []confine.Stray) *StrayError {
	e := &StrayError{Kernel: strays[0].Kernel}
	for _, s := range strays {
		e.Strays = append(e.Strays, Stray{
			File: s.File, Line: s.Line, Cause: StrayCause(s.Cause.String()), Write: s.Writes, Name: s.Name, Arg: s.Argument,
			Index: s.Index, Length: s.Length, Axis: s.Axis, Offset: s.Offset, Size: s.Size, Bytes: s.Bytes,
			WorkItem: slices.Clone(s.WorkItem), Message: s.String(),
		})
	}
	return e
}
