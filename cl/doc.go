// Package cl runs OpenCL C kernels from Go. It includes a device that compiles
// them to SIMD code for the CPU, so a program needs no cgo and nothing
// installed. Importing cl/vulkan adds GPUs, and cl/system the vendors' drivers.
//
// A [Context] builds a [Program] and owns memory. A launch or a transfer is
// described by a [Command], which does nothing until a [Queue] runs it:
//
//	c, err := cl.NewContext()
//	...
//	program, err := c.Build(source)
//	...
//	err = c.Queue().Run(ctx, program.Call("saxpy", cl.Global(len(x)), 2.5, x, y))
//
// A mistake in making a command is reported when it is run.
//
// # Safety
//
// On Trefoil's own devices a kernel cannot reach outside its arguments and its
// variables. A launch that tries fails with a [*StrayError], which gives the
// line and the index, and nothing else is harmed. The drivers that cl/system
// adds make no such promise. See docs/safety.md in the repository.
//
// # Types
//
// Go's sized numbers stand for OpenCL's: int8 for char, uint32 for uint,
// float32 for float, and uint16 for the bits of a half. An array stands for a
// vector: [4]float32 for float4, and also for float3, which is as large. A
// struct needs the same fields at the same offsets, with fields named _ as
// padding. [Kernel.Call] checks all of this, and "trefoil gen" writes it for you.
//
// # Lifetimes
//
// Closing a context closes all that it made. Closing lets started commands
// finish, closing twice is harmless, and any other use afterwards fails with
// [ErrClosed]. What is never closed is released when it is garbage collected.
//
// Everything may be used from many goroutines at once.
package cl
