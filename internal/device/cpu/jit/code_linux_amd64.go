package jit

import (
	"os"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Supported says whether this system can run generated code.
const Supported = true

// All code lies in one reserved range of addresses, so that the signal handler
// can tell our faults from the host's by two comparisons.
const arenaSize = 1 << 30

// arenaStart is read by the signal handler. Until there is an arena, it is where no code can be.
var arenaStart uintptr = 1 << 63 //nolint:unused // the linter does not read assembly

var arena struct {
	sync.Mutex
	memory []byte
	free   []extent // in order
}

type extent struct{ start, end int }

// Code is executable memory, which is never also writable. It is unmapped when unreachable.
type Code struct{ memory []byte }

// Load copies machine code to the start of new pages.
func Load(code []byte) (*Code, error) {
	page := os.Getpagesize()
	at, err := allocate((len(code) + page - 1) / page * page)
	if err != nil {
		return nil, err
	}
	c := &Code{arena.memory[at.start:at.end]}
	runtime.AddCleanup(c, release, at)
	if err := unix.Mprotect(c.memory, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return nil, err
	}
	copy(c.memory, code)
	return c, unix.Mprotect(c.memory, unix.PROT_READ|unix.PROT_EXEC)
}

func allocate(size int) (extent, error) {
	arena.Lock()
	defer arena.Unlock()
	if arena.memory == nil {
		memory, err := unix.Mmap(-1, 0, arenaSize, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
		if err != nil {
			return extent{}, err
		}
		arena.memory, arena.free = memory, []extent{{0, arenaSize}}
		arenaStart = uintptr(unsafe.Pointer(&memory[0]))
	}
	for i := range arena.free {
		if e := &arena.free[i]; e.end-e.start >= size {
			e.start += size
			return extent{e.start - size, e.start}, nil
		}
	}
	return extent{}, unix.ENOMEM
}

func release(e extent) {
	// If these fail, the pages merely stay resident until they are used again.
	_ = unix.Madvise(arena.memory[e.start:e.end], unix.MADV_DONTNEED)
	_ = unix.Mprotect(arena.memory[e.start:e.end], unix.PROT_NONE)
	arena.Lock()
	defer arena.Unlock()
	free := slices.DeleteFunc(arena.free, func(other extent) bool {
		touches := other.end == e.start || other.start == e.end
		if touches {
			e = extent{min(e.start, other.start), max(e.end, other.end)}
		}
		return touches || other.start == other.end
	})
	i, _ := slices.BinarySearchFunc(free, e, func(a, b extent) int { return a.start - b.start })
	arena.free = slices.Insert(free, i, e)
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
func (c *Code) Call(entry int, stackTop, arg uintptr, flush bool) *Fault {
	mxcsr := uintptr(defaultMXCSR)
	if flush {
		mxcsr |= flushDenormals
	}
	pc, address := call(c.Address()+uintptr(entry), stackTop, arg, mxcsr)
	runtime.KeepAlive(c)
	if pc == 0 {
		return nil
	}
	return &Fault{int(pc - c.Address()), address}
}

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// call looks like a system call to the scheduler, which then neither waits for
// the thread nor sends it signals. The stack must not grow in between.
//
//go:nosplit
//go:norace
//go:noinline
func call(entry, stackTop, arg, mxcsr uintptr) (pc, address uintptr) {
	entersyscall()
	pc, address = trampoline(entry, stackTop, arg, mxcsr)
	exitsyscall()
	return pc, address
}

// trampoline returns the faulting instruction and address, or zeros.
//
//go:noescape
func trampoline(entry, stackTop, arg, mxcsr uintptr) (pc, address uintptr)
