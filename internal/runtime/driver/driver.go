// Package driver is what package cl needs of an OpenCL implementation, much as
// database/sql/driver is for database/sql.
//
// Flags, formats and error codes are core's, and queries package opencl's.
// Package cl checks argument types and ranges, and neither uses an object
// after its Release nor releases one during a call. Every method may be called
// concurrently, and only Build, Wait and Finish wait for long.
package driver

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Finder looks for platforms. Its error says why some could not be loaded, and
// may come with the others.
type Finder func() ([]Platform, error)

var finders struct {
	sync.Mutex
	list []Finder
}

// Register adds platforms to Trefoil's own. find is called once, when they are first wanted.
func Register(find Finder) {
	finders.Lock()
	defer finders.Unlock()
	finders.list = append(finders.list, sync.OnceValues(find))
}

// Finders returns what has been registered.
func Finders() []Finder {
	finders.Lock()
	defer finders.Unlock()
	return slices.Clone(finders.list)
}

// Platform is one implementation. Equal values are the same platform.
type Platform interface {
	Text(query uint32) string
	// Devices may return some devices with an error about the others.
	Devices(core.DeviceType) ([]Device, error)
	NewContext(devices []Device, printf io.Writer) (Context, error)
}

// Device is a device. Equal values are the same device. A property that it
// does not know is zero.
type Device interface {
	Text(query uint32) string
	Number(query uint32) uint64
	MaxItemSizes() [3]uint64
	Features() []string // of OpenCL C 3.0
	FloatLanes() int    // of a CPU's vector
	Partition(counts []int) ([]Device, error)
	// InHostMemory reports whether kernels can work directly in Go memory, and new memory is zero.
	InHostMemory() bool
}

// Object is anything that must be released: a Context, Queue, Program, Mem or sampler.
type Object interface{ Release() }

// Context makes objects for its devices.
type Context interface {
	Object
	NewQueue(Device, core.QueueProperties) (Queue, error)
	NewBuffer(flags core.MemFlags, size uint64, host []byte) (Mem, error)
	// NewImage takes the buffer of a 1D buffer image beside desc.
	NewImage(flags core.MemFlags, format core.ImageFormat, desc core.ImageDesc, buffer Mem, host []byte) (Mem, error)
	ImageFormats() ([]core.ImageFormat, error)
	NewSampler(normalized bool, addressing core.Addressing, filter core.Filter) (Object, error)
	NewUserEvent() (UserEvent, error)
	// Build returns a log for each device, if it got that far, even with an error.
	Build(Source) (Program, []Log, error)
}

// Borrower is the Context of a device that is InHostMemory.
type Borrower interface {
	// Borrow makes a buffer that lies in host.
	Borrow(access core.MemFlags, host []byte) (Mem, error)
}

// Mem is a buffer or an image.
type Mem interface {
	Object
	Sub(offset, size uint64) (Mem, error)
}

// Source is what a program is built from: text, or else a binary for each device.
type Source struct {
	Name, Text string
	FS         fs.FS // where includes are looked for, instead of on disk
	Binaries   [][]byte
	Options    string
	Unchecked  bool // accesses need not be confined; apart from Options, which a vendor's compiler must understand
}

// Log is the outcome of a build for one device.
type Log struct {
	Failed      bool
	Text        string
	Diagnostics []source.Diagnostic
}

// Program is a built program. It owns its kernels.
type Program interface {
	Object
	KernelNames() []string
	Kernel(name string) (Kernel, error)
	Binaries() ([][]byte, error)
}

// Arg is a kernel argument. A value of up to 8 bytes and a local size are in
// Word, a longer value is in Bytes, and the rest is the driver's.
type Arg = core.Arg

// Kernel is a kernel function. It keeps no arguments.
type Kernel interface {
	// Params may lack the layouts of types that the driver cannot describe.
	Params() []ir.KernelParam
	Info(Device) (core.KernelInfo, error)
	// Arg returns the argument for a Mem or a sampler. For nil, it returns a
	// null pointer, or a value or local size for the caller to fill in.
	Arg(index int, o Object) (Arg, error)
}

// Order is when a command runs.
type Order struct {
	After   []Event
	Awaited bool // the caller's next step, and its only use of the event, is Wait; not with After
	// DespiteStrays is as in core.Enqueue. A driver that reports no strays ignores it.
	DespiteStrays bool
}

// Queue starts commands. It keeps their host memory alive until they finish.
type Queue interface {
	Object
	// Launch takes args that never change afterwards.
	Launch(k Kernel, args []Arg, r core.NDRange, order Order) (Event, error)
	Enqueue(c *Command, order Order) (Event, error)
	// Map returns bytes for use between its event and a core.CommandUnmapMemObject.
	Map(m Mem, flags core.MapFlags, size uint64) ([]byte, Event, error)
	// Finish waits for all commands, and returns the first failure since the last Finish.
	Finish() error
	// Cancel stops all the commands that can be stopped.
	Cancel()
}

// Command is a transfer, a fill, an unmapping, a marker or a barrier.
type Command struct {
	Type     core.CommandType
	From, To End       // From.Host is a fill's pattern or colour, or the bytes to unmap from To
	Region   [3]uint64 // bytes, rows and slices; pixels if an image takes part
}

// End is where a command reads or writes: in Mem, or else in Host.
type End struct {
	Mem  Mem
	Host []byte
	core.Rect
}

// Event is a command's progress. It needs no release.
type Event interface {
	// Wait returns the command's failure, or nil. If ctx ends first, it cancels
	// the command and returns an error.
	Wait(ctx context.Context) error
	Done() <-chan struct{}
	// Err is nil unless the command has failed.
	Err() error
	// Cancel stops the command if it can, and then returns when the command
	// will touch no more memory.
	Cancel()
	// Times returns when the command was queued, submitted, started and ended, in nanoseconds.
	Times() ([4]uint64, error)
}

// UserEvent is an event that the program finishes.
type UserEvent interface {
	Event() Event
	// Finish completes or fails the event. It is called once.
	Finish(failed bool)
}
