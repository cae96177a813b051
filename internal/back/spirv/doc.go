// Package spirv turns kernels in the IR into SPIR-V compute shaders for Vulkan.
//
// It takes a linked module, and has two ways in. Prepare and Kernel.Shader are for our own Vulkan device, which
// passes device addresses and has a shader compiled for each kind of launch. Compile is for other people's
// hosts, and lays arguments out as clspv does. Either returns a module that is valid for Vulkan, or an error.
//
// passes.go has the table of what happens to a kernel, and testdata an example of each step. Our own device begins with:
//
//	facts.go       finds the arguments about which a launch has something worth telling
//	repeatable.go  keeps those facts from changing any result
//	specialise.go  makes constants of them
//	quadruple.go   unrolls loops by four, so that align.go and join.go can make 16-byte loads
//	regroup.go     fits the kernel to work-groups of the device's choice, with coarsen.go
//	checks.go      writes the tests of a kernel that package confine has been through, with records.go
//
// Then the kernel's memory is described as a layout of objects (layout.go), by inputs.go for
// our device or by clspv.go and arguments.go for other hosts, and both go on alike:
//
//	pointers.go  finds the objects that each pointer may point into
//	lower.go     makes pointers integers, and with access.go makes each access whole units of one object
//	clear.go     zeroes a confined kernel's local and private memory
//	expand.go    rewrites the arithmetic that Vulkan lacks or does loosely, with divide.go, fma.go and softfloat.go
//	conceal.go   hides from the driver what it would fold wrongly, with nvidia.go
//	nesting.go   bounds how deeply control flow nests
//	routes.go    fits exits from any level to SPIR-V's structured control flow
//	emit.go      writes the instructions, with flow.go, arithmetic.go, memory.go and image.go
//
// An object is an array of one plain type, and the source's types are never rebuilt. So casts,
// unions and pointers chosen at run time need no special case.
package spirv
