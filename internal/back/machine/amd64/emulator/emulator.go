// Package emulator executes the x86-64 code that package amd64 generates, so
// that tests can run AVX-512 on any processor. Only tests import it.
//
// It takes the address of code in this process, and works on this process's
// memory. Decoding is golang.org/x/arch's, so it shares nothing with our
// encoder. It knows only the instructions that the back end uses, with the
// default MXCSR; any other, a fault or a division error is an error. Lanes
// that a mask leaves out touch no memory, as on the processor.
package emulator

import (
	"fmt"
	"runtime/debug"
	"sync"
	"unsafe"
)

type processor struct {
	general [16]uint64
	vectors [32]vector
	masks   [8]uint64
	rip     uint64 // of the next instruction

	carry, zero, sign, overflow bool

	scratch sources
	decoded map[uint64]*instruction
	runs    int
}

// The registers that instructions use without naming them.
const (
	rax = 0
	rdx = 2
	rsp = 4
	rdi = 7
)

const (
	// junk fills registers at first: an address that faults, and a NaN.
	junk = 0xfff5_a5a5_ffa5_a5a5

	// exit is the entry's return address.
	exit = 0

	maxDecoded = 1 << 16
)

var processors = sync.Pool{New: func() any { return &processor{decoded: map[uint64]*instruction{}} }}

// Run calls the function at entry, with rdi holding arg and the stack pointer
// at stackTop before the call, and returns when it does.
func Run(entry, stackTop, arg uintptr) (err error) {
	p := processors.Get().(*processor)
	defer processors.Put(p)
	p.reset()
	p.general[rsp], p.general[rdi], p.rip = uint64(stackTop), uint64(arg), uint64(entry)

	var current *instruction
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if problem := recover(); problem != nil {
			if fault, ok := problem.(interface{ Addr() uintptr }); ok {
				problem = fmt.Sprintf("invalid memory access at address %#x", fault.Addr())
			}
			err = fmt.Errorf("emulator: %v", problem)
			if current != nil {
				err = fmt.Errorf("%w, at or after entry%+#x: %s", err, int64(current.address-uint64(entry)), current)
			}
		}
	}()
	for p.push(exit); p.rip != exit; {
		current = p.fetch(current)
		p.rip += uint64(len(current.bytes))
		current.execute(p, current)
	}
	return nil
}

func (p *processor) reset() {
	for i := range p.general {
		p.general[i] = junk
	}
	for i := range p.masks {
		p.masks[i] = junk
	}
	for i := range 8 * len(p.vectors) {
		p.vectors[i/8].set(8, i%8, junk)
	}
	p.runs++
	if len(p.decoded) > maxDecoded {
		clear(p.decoded)
	}
}

// fetch returns the instruction at rip. Code may change between runs, but not during one.
func (p *processor) fetch(previous *instruction) *instruction {
	var in *instruction
	if previous != nil {
		in = previous.successor
	}
	if in == nil || in.address != p.rip || in.checked != p.runs {
		in = p.decoded[p.rip]
		if in == nil || in.checked != p.runs && !in.isInMemory() {
			in = decode(p.rip)
			p.decoded[p.rip] = in
		}
		in.checked = p.runs
		if previous != nil {
			previous.successor = in
		}
	}
	return in
}

// at returns an address as a pointer. It may be wild, so use it at once.
func at[T any](address uint64) *T { return (*T)(unsafe.Add(nil, uintptr(address))) }

// load is hidden from the race detector, since the code polls a word that another goroutine sets.
//
//go:norace
func load(address uint64, size int) uint64 {
	switch size {
	case 1:
		return uint64(*at[uint8](address))
	case 2:
		return uint64(*at[uint16](address))
	case 4:
		return uint64(*at[uint32](address))
	}
	return *at[uint64](address)
}

func store(address uint64, size int, x uint64) {
	switch size {
	case 1:
		*at[uint8](address) = uint8(x)
	case 2:
		*at[uint16](address) = uint16(x)
	case 4:
		*at[uint32](address) = uint32(x)
	default:
		*at[uint64](address) = x
	}
}

func (p *processor) push(x uint64) {
	p.general[rsp] -= 8
	store(p.general[rsp], 8, x)
}

func ones(size int) uint64 { return ^uint64(0) >> (64 - 8*size) }

func signed(x uint64, size int) int64 { return int64(x<<(64-8*size)) >> (64 - 8*size) }

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
