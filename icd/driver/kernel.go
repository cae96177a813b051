//go:build icd && linux

package main

// #include <stdlib.h>
// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

//export icdCreateKernel
func icdCreateKernel(program handle, name *C.char, status *int32) handle {
	defer guard(status)
	return publish(program.program().NewKernel(givenString(name)))
}

//export icdCreateKernelsInProgram
func icdCreateKernelsInProgram(program handle, capacity uint32, to *handle, count *uint32) (status int32) {
	defer guard(&status)
	p := program.program()
	names := must(p.KernelNames())
	requireRoom(len(names), capacity, to)
	if to != nil {
		storeList(newKernels(p, names), capacity, to, nil)
	}
	store(count, uint32(len(names)))
	return
}

// newKernels makes all the kernels, or none.
func newKernels(p *core.Program, names []string) (made []handle) {
	defer func() {
		if len(made) < len(names) {
			for _, h := range made {
				icdReleaseKernel(h)
			}
		}
	}()
	for _, name := range names {
		made = append(made, publish(p.NewKernel(name)))
	}
	return made
}

//export icdCloneKernel
func icdCloneKernel(kernel handle, status *int32) handle {
	defer guard(status)
	return publish(kernel.kernel().Clone())
}

//export icdSetKernelArg
func icdSetKernelArg(kernel handle, index uint32, size uint64, value unsafe.Pointer) (status int32) {
	defer guard(&status)
	k := kernel.kernel()
	k.SetArg(int(index), must(readArg(k, int(index), size, value)))
	return
}

func readArg(k *core.Kernel, index int, size uint64, value unsafe.Pointer) (core.Arg, error) {
	kind := must(k.Param(index)).Kind
	if kind == ir.ParamLocal {
		require(value == nil, core.InvalidArgValue, "a local pointer takes a size and no value")
		return k.LocalArg(index, size)
	}
	require(value != nil || kind == ir.ParamBuffer || kind == ir.ParamSampler, core.InvalidArgValue, "the argument's value is null")
	if kind == ir.ParamValue || kind == ir.ParamStruct {
		return k.ValueArg(index, hostBytes(value, size))
	}
	var h handle
	require(size == uint64(unsafe.Sizeof(h)), core.InvalidArgSize, "the size is not that of a handle")
	if value != nil {
		h = *(*handle)(value)
	}
	switch {
	case kind == ir.ParamSampler:
		return k.SamplerArg(index, h.sampler())
	case h == 0:
		return k.MemArg(index, nil)
	}
	return k.MemArg(index, h.mem())
}

//export icdEnqueueNDRangeKernel
func icdEnqueueNDRangeKernel(queue, kernel handle, dims uint32, offset, global, local *uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c, k := newCommand(queue, 0, waits, waitList, event), kernel.kernel()
	r := core.NDRange{Dims: int(dims)}
	if r.Dims <= len(r.Global) { // core refuses more
		r.Offset, r.Global, r.Local = sizes(offset, dims), sizes(global, dims), sizes(local, dims)
	}
	c.enqueued(c.Launch(k, launchArgs(k), r, c.opts))
	return
}

// sizes reads up to three sizes. A null array is all zeros.
func sizes(first *uint64, n uint32) (s [3]uint64) {
	if first != nil {
		copy(s[:], unsafe.Slice(first, n))
	}
	return s
}

//export icdEnqueueTask
func icdEnqueueTask(queue, kernel handle, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c, k := newCommand(queue, 0, waits, waitList, event), kernel.kernel()
	c.enqueued(c.Task(k, launchArgs(k), c.opts))
	return
}

//export icdEnqueueNativeKernel
func icdEnqueueNativeKernel(queue handle, function uintptr, args unsafe.Pointer, size uint64, n uint32, buffers *handle, places *uintptr,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	require(function != 0, core.InvalidValue, "the function is null")
	require((args == nil) == (size == 0), core.InvalidValue, "the arguments must be null exactly when their size is 0")
	block, at := copied(hostBytes(args, size)), list(n, places, core.InvalidValue)
	mems := mapped(list(n, buffers, core.InvalidValue), handle.transferMem)
	for i, m := range mems {
		require(m.Image == nil, core.InvalidMemObject, "a native kernel takes buffers, not images")
		address, offset := encode(hostmem.Address(m.Host())), uint64(at[i]-uintptr(args))
		require(offset < size && copy(block[offset:], address) == len(address), core.InvalidValue, "a buffer's place lies outside the arguments")
	}
	c.enqueued(c.RunOnHost(core.CommandNativeKernel, mems, func() error {
		var aligned unsafe.Pointer // as malloc aligns, for any type
		if block != nil {
			aligned = C.CBytes(block)
			defer C.free(aligned)
		}
		C.run_native_kernel(C.uintptr_t(function), aligned)
		return nil
	}, c.opts))
	return
}
