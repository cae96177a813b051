package machine

// This file is the seam between the CPU device and a processor's back end.

import (
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Backend compiles vectorised IR for one instruction set. It needs
// nothing of the machine that it runs on, and is safe for concurrent use.
type Backend interface {
	// Capabilities tells the vectoriser what code to give to Compile.
	Capabilities() target.Capabilities

	// Halved returns the back end for code that was made for Capabilities.Halved, if that is allowed.
	Halved() Backend

	// Passes returns what Compile runs on each function's IR before it selects instructions.
	Passes() pass.Table

	// Compile compiles the function entry of m, and all that it calls. They must be Vectorised, take
	// one pointer and return nothing. Like any pass, it panics if it fails: see pass.Catch.
	Compile(m *ir.Module, entry int) *Code
}

// Vectorised is what a Backend may assume of its input, and so where its table of passes starts.
var Vectorised = []pass.Form{target.Words, target.NativeVectors, opt.Rotated}

// Code is a compiled program. It is position-independent, but must be placed at a multiple of 64.
type Code struct {
	Bytes     []byte     // instructions, then constants
	TextSize  int        // how many of the bytes are instructions
	Entry     int        // the offset of the function to call
	StackSize int        // the most stack that a call can use, in bytes
	Positions []Position // of all the instructions, in order
	// InnerSpills counts the stores of spilled values in the entry's innermost loops.
	InnerSpills int
}

// Position says that the code from an offset on comes from a source line, or if Pos is 0 from none.
type Position struct {
	Offset int32
	Pos    ir.Pos
}
