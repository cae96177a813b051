//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"slices"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

//export icdSVMAlloc
func icdSVMAlloc(context handle, flags, size uint64, alignment uint32) uintptr {
	defer guard(nil)
	return must(context.context().AllocShared(core.MemFlags(flags), size, alignment))
}

//export icdSVMFree
func icdSVMFree(context handle, address uintptr) {
	defer guard(nil)
	check(context.context().FreeShared(address))
}

//export icdSetKernelArgSVMPointer
func icdSetKernelArgSVMPointer(kernel handle, index uint32, address uintptr) (status int32) {
	defer guard(&status)
	k := kernel.kernel()
	k.SetArg(int(index), must(k.SharedArg(int(index), address)))
	return
}

// icdSetKernelExecInfo has nothing to record, since every kernel can reach all shared memory.
//
//export icdSetKernelExecInfo
func icdSetKernelExecInfo(kernel handle, name uint32, size uint64, value unsafe.Pointer) (status int32) {
	defer guard(&status)
	check(kernel.kernel().Program.Context.CheckSharesMemory())
	switch name {
	case C.CL_KERNEL_EXEC_INFO_SVM_PTRS:
		require(size%8 == 0 && (value != nil || size == 0), core.InvalidValue, "the value is not a list of pointers")
	case C.CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
		require(size == 4, core.InvalidValue, "the size is not that of a cl_bool")
		require(given((*uint32)(value)) == 0, core.InvalidOperation, "shared memory is only coarse-grained")
	default:
		panic(refusal(core.InvalidValue, "the setting is unknown"))
	}
	return
}

//export icdEnqueueSVMFree
func icdEnqueueSVMFree(queue handle, n uint32, first *uintptr, function, data uintptr, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c, addresses := newCommand(queue, 0, waits, waitList, event), slices.Clone(list(n, first, core.InvalidValue))
	var free func()
	if function != 0 {
		free = func() {
			C.notify_free(C.uintptr_t(function), C.uintptr_t(queue), C.cl_uint(n), unsafe.Pointer(unsafe.SliceData(addresses)), C.uintptr_t(data))
		}
	}
	c.enqueued(c.FreeShared(addresses, free, c.opts))
	return
}

//export icdEnqueueSVMMemcpy
func icdEnqueueSVMMemcpy(queue handle, blocking uint32, to, from unsafe.Pointer, size uint64, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, blocking, waits, waitList, event)
	c.enqueued(c.CopyShared(hostBytes(to, size), hostBytes(from, size), c.opts))
	return
}

//export icdEnqueueSVMMemFill
func icdEnqueueSVMMemFill(queue handle, address uintptr, pattern unsafe.Pointer, patternSize, size uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.FillShared(address, hostBytes(pattern, patternSize), size, c.opts))
	return
}

//export icdEnqueueSVMMap
func icdEnqueueSVMMap(queue handle, blocking uint32, flags uint64, address uintptr, size uint64, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, blocking, waits, waitList, event)
	c.enqueued(c.MapShared(core.MapFlags(flags), address, size, c.opts))
	return
}

//export icdEnqueueSVMUnmap
func icdEnqueueSVMUnmap(queue handle, address uintptr, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.UnmapShared(address, c.opts))
	return
}

//export icdEnqueueSVMMigrateMem
func icdEnqueueSVMMigrateMem(queue handle, n uint32, addresses *uintptr, firstSize *uint64, flags uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	var sizes []uint64
	if firstSize != nil {
		sizes = unsafe.Slice(firstSize, n)
	}
	c.enqueued(c.MigrateShared(list(n, addresses, core.InvalidValue), sizes, core.MigrateFlags(flags), c.opts))
	return
}
