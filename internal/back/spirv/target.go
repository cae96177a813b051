package spirv

import (
	"fmt"

	"github.com/trefoil/trefoil/internal/ir"
)

// Target is what the consumer of a module can do.
type Target struct {
	Version     uint32 // of SPIR-V
	AddressBits int
	// DeviceAddresses says that global pointers are device addresses, of 64 bits.
	DeviceAddresses bool

	Int8, Int16         bool // integers of these widths may be in local memory
	Storage8, Storage16 bool // and in buffers
	Doubles             bool // may be used where the program has none
	// UnfusedFloat and UnfusedDouble say that Fma may round twice.
	UnfusedFloat, UnfusedDouble bool
	// These say that the driver may meet Vulkan's bounds on error, and not OpenCL's.
	LooseFloatRoots, LooseDoubleRoots, LooseDoubleQuotients bool
	// NoFences is for a driver that takes a fence for a barrier, and orders accesses at its atomics without one.
	NoFences bool
	// FoldsZeros is for Mesa's software driver, which drops or gets wrong any arithmetic on
	// a float that it can work out to be zero.
	FoldsZeros bool
	// MiscomparesLongs is for the same driver, which gets the order of a constant and an integer
	// extended to 64 bits wrong.
	MiscomparesLongs bool
	// LoopsLeak is for the same driver, in which a work-item that has left a loop
	// by its only exit sees what the others go on to load there.
	LoopsLeak bool
	// KeepsSpecials says that infinities, NaN and signed zeros can be asked for.
	KeepsSpecials bool
}

// unsupportedError is the pass.Refusal of a program that Vulkan, or a layout, cannot express.
type unsupportedError struct{ kernel, reason string }

func (*unsupportedError) IsRefusal() {}

func (e *unsupportedError) Error() string { return "kernel '" + e.kernel + "': " + e.reason }

func unsupported(f *ir.Func, format string, args ...any) {
	panic(&unsupportedError{f.Name, fmt.Sprintf(format, args...)})
}
