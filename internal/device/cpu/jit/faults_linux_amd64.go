package jit

import (
	"sync"
	"syscall"
	"unsafe"
)

// sigaction is the kernel's struct.
type sigaction struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

const (
	saSiginfo  = 0x4
	saOnStack  = 0x8000000
	saRestorer = 0x4000000
)

// A host may install a handler over ours that passes faults back to it. So
// each time that we take a signal again we use another entry point, which
// passes on to what was there at that time, and the chain has no cycle.
const numEntries = 8

// previous is read by the handler: for each entry, what it replaced.
var previous [numEntries]sigaction

var handlers struct {
	sync.Mutex
	used int
}

// handlerEntries returns the addresses of the entry points, and of the code that ends a handler.
//
//go:noescape
func handlerEntries(entries *[numEntries]uintptr) (restorer uintptr)

func setAction(signal syscall.Signal, action, old *sigaction) {
	// This cannot fail for a valid signal.
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), 8, 0, 0)
}

// ContainFaults makes sure that our handler is the first to see a memory
// fault. Hosts install theirs at any time, so call it before running code.
func ContainFaults() {
	var entries [numEntries]uintptr
	restorer := handlerEntries(&entries)
	take := func(signal syscall.Signal) (taken bool) {
		var current sigaction
		setAction(signal, nil, &current)
		for _, entry := range entries {
			if current.handler == entry {
				return false
			}
		}
		handlers.Lock()
		defer handlers.Unlock()
		i := 0
		for i < handlers.used && previous[i] != current {
			i++
		}
		if i == numEntries {
			return false
		}
		previous[i], handlers.used = current, max(handlers.used, i+1)
		setAction(signal, &sigaction{entries[i], current.flags | saSiginfo | saOnStack | saRestorer, restorer, current.mask}, nil)
		return true
	}
	// Whoever takes one takes the other, so one question a launch is enough.
	if take(syscall.SIGSEGV) {
		take(syscall.SIGBUS)
	}
}
