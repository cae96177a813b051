//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/info"
)

//export icdGetKernelInfo
func icdGetKernelInfo(kernel handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(kernelInfo(kernel.kernel(), name), size, value, sizeRet)
	return
}

func kernelInfo(k *core.Kernel, name uint32) []byte {
	switch name {
	case C.CL_KERNEL_FUNCTION_NAME:
		return text(k.Name)
	case C.CL_KERNEL_NUM_ARGS:
		return word(len(k.Params))
	case C.CL_KERNEL_REFERENCE_COUNT:
		return word(k.RefCount())
	case C.CL_KERNEL_CONTEXT:
		return encode(handleOf(k.Program.Context))
	case C.CL_KERNEL_PROGRAM:
		return encode(handleOf(k.Program))
	case C.CL_KERNEL_ATTRIBUTES:
		return text(k.Attributes)
	}
	panic(unknownQuery())
}

//export icdGetKernelArgInfo
func icdGetKernelArgInfo(kernel handle, index, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(argInfo(kernel.kernel(), int(index), name), size, value, sizeRet)
	return
}

func argInfo(k *core.Kernel, index int, name uint32) []byte {
	p := must(k.Param(index))
	require(k.ArgInfo, C.CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was not built with -cl-kernel-arg-info")
	switch name {
	case C.CL_KERNEL_ARG_ADDRESS_QUALIFIER:
		return word(addressQualifier(p.Kind, k.Types[index]))
	case C.CL_KERNEL_ARG_ACCESS_QUALIFIER:
		return word([...]uint32{
			ir.AccessNone: C.CL_KERNEL_ARG_ACCESS_NONE,
			ir.ReadOnly:   C.CL_KERNEL_ARG_ACCESS_READ_ONLY,
			ir.WriteOnly:  C.CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
			ir.ReadWrite:  C.CL_KERNEL_ARG_ACCESS_READ_WRITE,
		}[p.Access])
	case C.CL_KERNEL_ARG_TYPE_NAME:
		return text(p.TypeName)
	case C.CL_KERNEL_ARG_TYPE_QUALIFIER:
		return long(when(p.Const, C.CL_KERNEL_ARG_TYPE_CONST) | when(p.Restrict, C.CL_KERNEL_ARG_TYPE_RESTRICT) |
			when(p.Volatile, C.CL_KERNEL_ARG_TYPE_VOLATILE))
	case C.CL_KERNEL_ARG_NAME:
		return text(p.Name)
	}
	panic(unknownQuery())
}

func addressQualifier(kind ir.ParamKind, t ir.Type) uint32 {
	switch {
	case kind == ir.ParamLocal:
		return C.CL_KERNEL_ARG_ADDRESS_LOCAL
	case kind == ir.ParamImage || kind == ir.ParamBuffer && t.Space() == ir.GlobalSpace:
		return C.CL_KERNEL_ARG_ADDRESS_GLOBAL
	case kind == ir.ParamBuffer:
		return C.CL_KERNEL_ARG_ADDRESS_CONSTANT
	}
	return C.CL_KERNEL_ARG_ADDRESS_PRIVATE
}

//export icdGetKernelWorkGroupInfo
func icdGetKernelWorkGroupInfo(kernel, device handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	k := kernel.kernel()
	answer(workGroupInfo(k, must(k.Info(device.optionalDevice())), name), size, value, sizeRet)
	return
}

func workGroupInfo(k *core.Kernel, limits core.KernelInfo, name uint32) []byte {
	switch name {
	case C.CL_KERNEL_WORK_GROUP_SIZE:
		return long(limits.MaxGroupSize)
	case C.CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
		return encode(k.RequiredSize)
	case C.CL_KERNEL_LOCAL_MEM_SIZE:
		return long(limits.LocalMemory)
	case C.CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return long(limits.GroupMultiple)
	case C.CL_KERNEL_PRIVATE_MEM_SIZE:
		return long(limits.PrivateMemory)
	}
	panic(unknownQuery())
}

//export icdGetKernelSubGroupInfo
func icdGetKernelSubGroupInfo(kernel, device handle, name uint32, inputSize uint64, input *uint64,
	size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	limits := must(kernel.kernel().Info(device.optionalDevice()))
	require(limits.SubgroupSize != 0, core.InvalidOperation, "the device has no sub-groups")
	var encoded []byte
	switch name {
	case C.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
		groupSize(input, inputSize)
		encoded = long(limits.SubgroupSize)
	case C.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		encoded = long(info.SubgroupCount(groupSize(input, inputSize), limits.SubgroupSize))
	case C.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
		require(inputSize == 8, core.InvalidValue, "the input is not one size_t")
		var local [3]uint64
		if count := given(input); count != 0 && count <= limits.MaxGroupSize/limits.SubgroupSize {
			local = [3]uint64{count * limits.SubgroupSize, 1, 1}
		}
		encoded = encode(local[:min(max(size/8, 1), 3)]...) // the caller's space gives the dimensions
	case C.CL_KERNEL_MAX_NUM_SUB_GROUPS:
		encoded = long(info.SubgroupCount(limits.MaxGroupSize, limits.SubgroupSize))
	case C.CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
		encoded = long(0)
	default:
		panic(unknownQuery())
	}
	answer(encoded, size, value, sizeRet)
	return
}

//export icdGetKernelSubGroupInfoKHR
func icdGetKernelSubGroupInfoKHR(kernel, device handle, name uint32, inputSize uint64, input *uint64,
	size uint64, value unsafe.Pointer, sizeRet *uint64) int32 {
	return icdGetKernelSubGroupInfo(kernel, device, name, inputSize, input, size, value, sizeRet)
}

// groupSize returns the work-items in a local size that takes up some bytes.
func groupSize(local *uint64, bytes uint64) uint64 {
	require(local != nil && (bytes == 8 || bytes == 16 || bytes == 24), core.InvalidValue, "the input is not a local size")
	items := uint64(1)
	for _, n := range unsafe.Slice(local, bytes/8) {
		items *= n
	}
	return items
}
