// Package jit makes machine code runnable and calls it, on a stack of the
// caller's and without holding up Go's collector. A memory fault in that code
// ends the call, not the process. Only linux/amd64 has it.
package jit

// Mode is how a call is made.
type Mode struct {
	FlushDenormals bool
	// Yields gives other goroutines the caller's share of Go's scheduler, its P, for the whole call. That
	// costs microseconds. Otherwise they get it when the runtime notices the call, which may take 20 ms.
	Yields bool
}

// Fault is a bad memory access by generated code.
type Fault struct {
	Offset  int // of the instruction
	Address uintptr
}
