// Package spirv turns kernels in the IR into SPIR-V compute shaders for Vulkan.
//
// It has two layouts and one emitter. Kernel.Shader is for our own Vulkan
// device, which passes device addresses and compiles for one kind of launch.
// Compile is for other people's hosts, and lays arguments out as clspv does.
// Either way a layout describes the kernel's memory as a frame of objects, and
// then:
//
//	pointers.go  finds the objects that each pointer may point into
//	lower.go     makes pointers integers, and accesses whole units of one object
//	expand.go    rewrites the arithmetic that Vulkan lacks or does loosely, with divide.go, fma.go and softfloat.go
//	conceal.go   hides from the driver what it would fold wrongly, with nvidia.go
//	flatten.go   bounds how deeply control flow nests
//	shape.go     fits multi-level exits to SPIR-V's structured control flow
//	emit.go      writes the instructions
//
// Source types are never rebuilt, so casts, unions and pointers chosen at run
// time need no special case. Every module is valid for Vulkan.
package spirv
