//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

//export icdCreateContext
func icdCreateContext(properties *uint64, n uint32, devices *handle, notify, data uintptr, status *int32) handle {
	defer guard(status)
	return newContext(readContextProperties(properties, C.CL_INVALID_PROPERTY), optionalCallback(notify, data), deviceList(n, devices))
}

//export icdCreateContextFromType
func icdCreateContextFromType(properties *uint64, types uint64, notify, data uintptr, status *int32) handle {
	defer guard(status)
	return newContext(readContextProperties(properties, C.CL_INVALID_PROPERTY), optionalCallback(notify, data), findDevices(types))
}

func readContextProperties(properties *uint64, invalid core.Code) []uint64 {
	return readProperties(properties, invalid, func(name, value uint64) bool {
		if name == C.CL_CONTEXT_PLATFORM {
			require(handle(value) == platformHandle(), C.CL_INVALID_PLATFORM, "the platform is not Trefoil")
			return true
		}
		return isGLProperty(name) || name == C.CL_CONTEXT_INTEROP_USER_SYNC && value <= C.CL_TRUE
	})
}

func newContext(properties []uint64, onError callback, devices []*core.Device) handle {
	notify := func(message string) {
		logf("a command failed: %s", message)
		if onError.function != 0 {
			onError.tell(message)
		}
	}
	// Real programs overrun harmlessly and must keep working, so a launch with strays completes.
	tolerate := func(p *core.Program, report *core.StrayError) {
		shownStrays.show(p, report)
		if onError.function != 0 {
			onError.tell(report.Error())
		}
	}
	gl := glContextOf(properties)
	c := must(core.NewContext(devices, core.ContextOptions{Notify: notify, Output: hostOutput{}, Tolerate: tolerate, NeverCancels: true}))
	attachGL(c, gl)
	return handles.add(c, properties)
}

// tell calls a context's error callback.
func (c callback) tell(message string) {
	C.notify_error(C.uintptr_t(c.function), unsafe.Pointer(&text(message)[0]), C.uintptr_t(c.data))
}

//export icdSetContextDestructorCallback
func icdSetContextDestructorCallback(context handle, notify, data uintptr) (status int32) {
	defer guard(&status)
	c, destructor := context.context(), requiredCallback(notify, data)
	c.AddDestructor(func() { destructor.call(context) })
	return
}

//export icdGetContextInfo
func icdGetContextInfo(context handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(contextInfo(context.context(), name), size, value, sizeRet)
	return
}

func contextInfo(c *core.Context, name uint32) []byte {
	switch name {
	case C.CL_CONTEXT_REFERENCE_COUNT:
		return word(c.RefCount())
	case C.CL_CONTEXT_NUM_DEVICES:
		return word(len(c.Devices))
	case C.CL_CONTEXT_DEVICES:
		return encode(deviceHandles(c.Devices)...)
	case C.CL_CONTEXT_PROPERTIES:
		return encode(handleOf(c).properties()...)
	}
	panic(unknownQuery())
}
