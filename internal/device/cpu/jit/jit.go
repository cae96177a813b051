// Package jit makes machine code runnable and calls it, on a stack of the
// caller's and without holding up Go's collector. A memory fault in that code
// ends the call, not the process. Only linux/amd64 has it.
package jit

// Fault is a bad memory access by generated code.
type Fault struct {
	Offset  int // of the instruction
	Address uintptr
}
