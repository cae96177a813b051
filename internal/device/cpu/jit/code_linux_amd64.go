package jit

import (
	"errors"
	"runtime"
	"unsafe"
)

// Code is executable memory, which is never also writable. Its pages are discarded when it is unreachable.
type Code struct {
	memory  []byte
	release runtime.Cleanup
}

var errFull = errors.New("the room for machine code is full")

// Load copies machine code to the start of new pages.
func Load(code []byte) (*Code, error) {
	a, err := theArena()
	if err != nil {
		return nil, err
	}
	s := a.take(len(code))
	if s == nil {
		return nil, errFull
	}
	c := &Code{memory: pagesOf(s)}
	c.release = runtime.AddCleanup(c, a.release, s)
	return c, a.edit(c.memory, func(view []byte) { copy(view, code) })
}

// KeepForever stops the code's pages from being discarded, and so its addresses from being used again.
func (c *Code) KeepForever() {
	c.release.Stop()
	runtime.KeepAlive(c)
}

// Address returns where the code is.
func (c *Code) Address() uintptr { return uintptr(unsafe.Pointer(&c.memory[0])) }

// The floating-point control word: every exception masked, rounding to nearest.
const (
	defaultMXCSR   = 0x1f80
	flushDenormals = 0x8040
)

// Call runs the function at an offset, with arg in rdi, on the stack below
// stackTop, a multiple of 64. The function must leave r15 as it is.
func (c *Code) Call(entry int, stackTop, arg uintptr, mode Mode) *Fault {
	mxcsr := uintptr(defaultMXCSR)
	if mode.FlushDenormals {
		mxcsr |= flushDenormals
	}
	pc, address := call(c.Address()+uintptr(entry), stackTop, arg, mxcsr, mode.Yields)
	runtime.KeepAlive(c)
	if pc == 0 {
		return nil
	}
	return &Fault{int(pc - c.Address()), address}
}

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// call looks like a system call to the scheduler, which then neither waits for
// the thread nor sends it signals. The stack must not grow in between.
//
//go:nosplit
//go:norace
//go:noinline
func call(entry, stackTop, arg, mxcsr uintptr, yields bool) (pc, address uintptr) {
	if yields {
		entersyscallblock()
	} else {
		entersyscall()
	}
	pc, address = trampoline(entry, stackTop, arg, mxcsr)
	exitsyscall()
	return pc, address
}

// trampoline returns the faulting instruction and address, or zeros.
//
//go:noescape
func trampoline(entry, stackTop, arg, mxcsr uintptr) (pc, address uintptr)
