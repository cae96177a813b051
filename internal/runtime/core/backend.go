package core

import (
	"io"
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

// Backend is a device's implementation. Its methods, and those of what it
// returns, may be called concurrently, and but for a Batch's return when their work is done.
// A Backend works in host memory unless it is also an Allocator.
type Backend interface {
	Info() *DeviceInfo

	// Implements reports whether the device has its own version of a built-in,
	// which then stays a declaration in the module given to Load.
	Implements(symbol string) bool

	// Load prepares a linked module, which it must not change.
	Load(m *ir.Module, opts LoadOptions) (Executable, error)
}

// LoadOptions are the build options that concern a back end.
type LoadOptions struct {
	Unoptimised    bool // -cl-opt-disable
	FlushDenormals bool // -cl-denorms-are-zero
	Check          bool // -trefoil-check, which only a CPU is given; binaries do not keep it
	Unchecked      bool // -trefoil-check=off: accesses are not confined to their objects
	Races          bool // -trefoil-check=races, which sets Check too
}

// Executable is a program on one device, with its program-scope variables.
type Executable interface {
	// Kernel returns the code of the module's function of that index.
	Kernel(index int) (KernelCode, error)
	Close()
}

// KernelCode is a kernel on one device.
type KernelCode interface {
	Info() KernelInfo
	Run(l *Launch) error
}

// KernelInfo is what a kernel needs and allows on one device.
type KernelInfo struct {
	MaxGroupSize  uint64
	GroupMultiple uint64 // the preferred multiple of the group size
	SubgroupSize  uint64
	LocalMemory   uint64 // bytes of local variables, without the arguments
	PrivateMemory uint64
}

// NDRange is the work-items of a launch. Dimensions past Dims have size 1.
type NDRange struct {
	Dims                  int
	Global, Local, Offset [3]uint64
}

// Groups returns the number of work-groups in each dimension.
func (r *NDRange) Groups() (groups [3]uint64) {
	for d := range groups {
		groups[d] = (r.Global[d]-1)/r.Local[d] + 1
	}
	return groups
}

// Launch is one run of a kernel, already validated, with its memory objects
// resident on the device. It has at least one work-item.
type Launch struct {
	NDRange
	Args   []Arg
	Units  int       // compute units to use: fewer than all on a sub-device
	Output io.Writer // for printf
	Shared uint64    // the most bytes in an allocation of shared memory, which any kernel may reach
	// Owner is a number, never 0, that only launches of one context share. Memory
	// that a device uses again must not show one owner's data to another.
	Owner uint64
	// WritesReadOnly lets the kernel write a read-only buffer, unless the memory is the host's. Other
	// implementations allow that, and programs such as hashcat count on it.
	WritesReadOnly bool
	// Cancelled, once it is true, asks Run to return ErrCancelled as soon as the kernel has stopped.
	Cancelled atomic.Bool
	// NeverCancelled says that it will stay false, so the device may do what it could not interrupt.
	NeverCancelled bool

	// Strays is where the device leaves the accesses that it has kept from happening. They are no error of Run's.
	Strays []confine.Stray
	// MayStray is set by Batch.Add if Strays may not be empty when the batch has ended.
	MayStray bool
	// Lost says why some of the output did not reach Output: see Print.
	Lost error

	// Compiling is the nanoseconds that Run spent on that. Profiling does not count them as running.
	Compiling uint64

	shared  *sharedMemory
	reached []*Mem // what SharedMemory has listed, and holds
}

// Arg is a kernel argument. The parameter's kind says which field counts.
type Arg struct {
	Word  uint64 // a value of up to 8 bytes, a local size, a sampler's bits, or an offset into shared memory
	Bytes []byte // a longer value; never changed
	Mem   *Mem   // nil for a null pointer
	set   bool
}

// AppendValue appends the size bytes of a value or struct argument.
func (a *Arg) AppendValue(to []byte, size int) []byte {
	if a.Bytes != nil {
		return append(to, a.Bytes[:size]...)
	}
	for i := range size {
		to = append(to, byte(a.Word>>(8*i)))
	}
	return to
}

// Ungrouper is a KernelCode that may run groups of one work-item side by side.
type Ungrouper interface {
	// PrefersGroupsOfOne reports whether those are faster than groups too narrow to fill a vector.
	PrefersGroupsOfOne() bool
}

// Batcher is a Backend that can start a launch before the one ahead has ended.
type Batcher interface {
	// NewBatch returns an empty batch, which must be submitted and then waited for.
	NewBatch(timed bool) (Batch, error)
}

// MaxBatch is the most launches in a Batch.
const MaxBatch = 32

// Batch is launches that run in order, after the batches submitted before it.
// One goroutine uses it at a time.
type Batch interface {
	// Add appends a launch, whose objects live until Wait returns.
	Add(code KernelCode, l *Launch) error
	Submit()
	// Wait returns when all have run: with the time of each, if the batch is
	// timed and the device can tell.
	Wait() ([]Interval, error)
}

// Interval is a time on the clock of Now.
type Interval struct{ Start, End uint64 }

// Allocator is a Backend with memory of its own.
type Allocator interface {
	Alloc(size uint64) (DeviceMemory, error)
}

// DeviceMemory is one allocation of an Allocator. Images are laid out in it as
// they are on the host.
type DeviceMemory interface {
	Read(offset uint64, to []byte) error
	Write(offset uint64, from []byte) error
	Copy(offset uint64, from DeviceMemory, fromOffset, size uint64) error
	Fill(offset, size uint64, pattern []byte) error
	Free()
}

// DeviceType is a cl_device_type.
type DeviceType uint64

// The kinds of device.
const (
	DeviceDefault DeviceType = 1 << 0
	DeviceCPU     DeviceType = 1 << 1
	DeviceGPU     DeviceType = 1 << 2
	DeviceAll     DeviceType = 0xffffffff
)

// Limits that all devices share.
const (
	BaseAlign        = 128 // bytes, of buffers and sub-buffers
	MaxParameterSize = 4096
	PrintfBufferSize = 4 << 20
)

// DeviceInfo is what differs from one device to another.
type DeviceInfo struct {
	Type         DeviceType // what it is, which decides what it can do
	AsGPU        bool       // programs are told that it is a GPU
	Name, Vendor string
	VendorID     uint32
	ComputeUnits int
	ClockMHz     int
	VectorBytes  int // of a native vector; 4 on a GPU
	SubgroupSize int // 0 without sub-groups

	MaxGroupSize uint64
	MaxItemSizes [3]uint64

	GlobalMemory, MaxAlloc, ConstantMemory, LocalMemory uint64
	CacheSize, CacheLine                                uint64
	DedicatedLocal, UnifiedMemory, ECC                  bool
	Denormals                                           bool // in single precision
	ExactDivideSqrt                                     bool // in single precision

	Images                                                bool
	MaxImage2D, MaxImage3D, MaxImageArray, MaxImageBuffer uint64

	Extensions []string // cl_khr_fp64 and the like
	Features   []string // __opencl_c_fp64 and the like
}

// PresentedType returns the type that programs see, and ask for the device by.
func (d *DeviceInfo) PresentedType() DeviceType {
	if d.AsGPU {
		return DeviceGPU
	}
	return d.Type
}
