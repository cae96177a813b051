//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// readMemProperties accepts only an empty list: every property is an extension's.
func readMemProperties(properties *uint64) []uint64 {
	return readProperties(properties, C.CL_INVALID_PROPERTY, func(_, _ uint64) bool { return false })
}

//export icdCreateBuffer
func icdCreateBuffer(context handle, flags, size uint64, host unsafe.Pointer, status *int32) handle {
	return icdCreateBufferWithProperties(context, nil, flags, size, host, status)
}

//export icdCreateBufferWithProperties
func icdCreateBufferWithProperties(context handle, properties *uint64, flags, size uint64, host unsafe.Pointer, status *int32) handle {
	defer guard(status)
	c, kept := context.context(), readMemProperties(properties)
	return handles.add(must(c.NewBuffer(core.MemFlags(flags), size, hostBytes(host, size))), kept)
}

//export icdCreateSubBuffer
func icdCreateSubBuffer(buffer handle, flags uint64, kind uint32, region *C.cl_buffer_region, status *int32) handle {
	defer guard(status)
	m := buffer.mem()
	require(kind == C.CL_BUFFER_CREATE_TYPE_REGION, core.InvalidValue, "a sub-buffer is described by a region")
	r := given(region)
	return publish(m.NewSubBuffer(core.MemFlags(flags), uint64(r.origin), uint64(r.size)))
}

//export icdSetMemObjectDestructorCallback
func icdSetMemObjectDestructorCallback(mem handle, notify, data uintptr) (status int32) {
	defer guard(&status)
	m, destructor := mem.mem(), requiredCallback(notify, data)
	m.AddDestructor(func() { destructor.call(mem) })
	return
}

//export icdGetMemObjectInfo
func icdGetMemObjectInfo(mem handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(memInfo(mem.mem(), name), size, value, sizeRet)
	return
}

func memInfo(m *core.Mem, name uint32) []byte {
	switch name {
	case C.CL_MEM_TYPE:
		if m.Image != nil {
			return word(imageTypes[m.Image.Kind])
		}
		return word(C.CL_MEM_OBJECT_BUFFER)
	case C.CL_MEM_FLAGS:
		return long(m.Flags)
	case C.CL_MEM_SIZE:
		return long(m.Size)
	case C.CL_MEM_HOST_PTR:
		return long(when(m.Flags&core.MemUseHostPtr != 0, uint64(hostmem.Address(m.Host()))))
	case C.CL_MEM_MAP_COUNT:
		return word(m.MapCount())
	case C.CL_MEM_REFERENCE_COUNT:
		return word(m.RefCount())
	case C.CL_MEM_CONTEXT:
		return encode(handleOf(m.Context))
	case C.CL_MEM_ASSOCIATED_MEMOBJECT:
		return encode(handleOf(m.Parent))
	case C.CL_MEM_OFFSET:
		return long(m.Offset)
	case C.CL_MEM_USES_SVM_POINTER:
		_, _, err := m.Context.FindShared(hostmem.Address(m.Host()), m.Size)
		return boolean(err == nil)
	case C.CL_MEM_PROPERTIES:
		return encode(handleOf(m).properties()...)
	}
	panic(unknownQuery())
}

// icdGetPipeInfo differs from the other calls of absent features in its error code.
//
//export icdGetPipeInfo
func icdGetPipeInfo(pipe handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) int32 {
	return C.CL_INVALID_MEM_OBJECT
}
