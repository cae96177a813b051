//go:build icd && linux

// Command driver is the Go half of the ICD, built as a shared library that only
// the C front loads. It exports icdX for each entry point clX that it implements.
//
// An entry point turns handles, lists and pointers into Go values, calls core,
// which has the rules of the API, and encodes the result. It gives up by
// panicking with an error, and its deferred guard turns that or any other panic
// into an error code. Memory behind a C pointer is the caller's, and is kept past
// the call only where the specification says that it is. size_t is uint64.
package main

// #include "host.h"
import "C"

import (
	"cmp"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"unsafe"

	_ "github.com/trefoil/trefoil/internal/device/vulkan"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

const _ uintptr = C.sizeof_size_t - 8 // 64-bit processors only

func main() {}

//export icdStart
func icdStart(front *C.struct_roots, affordableThreads C.int) {
	adoptEnvironment()
	fitThreads(int(affordableThreads))
	logging = cmp.Or(os.Getenv("TREFOIL_ICD_LOG"), "0") != "0"
	roots = front
	core.OnDestroy = func(h uintptr) { handles.remove(handle(h)) }
}

// adoptEnvironment catches up with the host's setenv calls: Go starts from the
// environment that the process was born with.
func adoptEnvironment() {
	for at := C.environ; at != nil && *at != nil; at = (**C.char)(unsafe.Add(unsafe.Pointer(at), unsafe.Sizeof(*at))) {
		if name, value, _ := strings.Cut(C.GoString(*at), "="); strings.HasPrefix(name, "TREFOIL_") && os.Getenv(name) != value {
			_ = os.Setenv(name, value) // the name is well formed
		}
	}
}

// icdPrepareThread runs once on each of the host's threads, on the goroutine
// that will serve all its calls.
//
//export icdPrepareThread
func icdPrepareThread() {
	debug.SetPanicOnFault(true) // a stray pointer argument fails the call
	growStack(false)
}

// growStack leaves the goroutine a stack with room for a signal handler that the
// host installs later. The frame is reserved but, without touch, never written.
//
//go:noinline
func growStack(touch bool) {
	if touch {
		var room [100 << 10]byte
		clearBytes(room[:])
	}
}

//go:noinline
func clearBytes(b []byte) { clear(b) }

// beforeDeepCalls protects the compiler, whose recursion may use up that room.
func beforeDeepCalls() { C.move_handlers_to_signal_stack() }

// hostOutput is the host's stdout stream, so that a kernel's printf follows what
// the host has printed, and a closed pipe does what the host has arranged.
type hostOutput struct{}

func (hostOutput) Write(text []byte) (int, error) {
	n := int(C.write_stdout(unsafe.Pointer(unsafe.SliceData(text)), C.size_t(len(text))))
	if n < len(text) {
		return n, io.ErrShortWrite
	}
	return n, nil
}
