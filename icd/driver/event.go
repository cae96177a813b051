//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

func eventList(n uint32, first *handle) []*core.Event {
	require(n != 0, core.InvalidValue, "there are no events to wait for")
	return mapped(list(n, first, core.InvalidValue), handle.event)
}

//export icdWaitForEvents
func icdWaitForEvents(n uint32, events *handle) (status int32) {
	defer guard(&status)
	check(core.WaitAll(eventList(n, events)))
	return
}

//export icdCreateUserEvent
func icdCreateUserEvent(context handle, status *int32) handle {
	defer guard(status)
	return publish(context.context().NewUserEvent())
}

//export icdSetUserEventStatus
func icdSetUserEventStatus(event handle, outcome int32) (status int32) {
	defer guard(&status)
	check(event.event().SetUserStatus(core.Status(outcome)))
	return
}

//export icdSetEventCallback
func icdSetEventCallback(event handle, at int32, notify, data uintptr) (status int32) {
	defer guard(&status)
	e, c := event.event(), requiredCallback(notify, data)
	check(e.AddCallback(core.Status(at), func(reached core.Status) {
		callbackThreads <- struct{}{}
		defer func() { <-callbackThreads }()
		C.notify_event(C.uintptr_t(c.function), C.uintptr_t(event), C.cl_int(reached), C.uintptr_t(c.data))
	}))
	return
}

//export icdGetEventInfo
func icdGetEventInfo(event handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(eventInfo(event.event(), name), size, value, sizeRet)
	return
}

func eventInfo(e *core.Event, name uint32) []byte {
	switch name {
	case C.CL_EVENT_COMMAND_QUEUE:
		return encode(handleOf(e.Queue))
	case C.CL_EVENT_CONTEXT:
		return encode(handleOf(e.Context))
	case C.CL_EVENT_COMMAND_TYPE:
		return word(e.Type)
	case C.CL_EVENT_COMMAND_EXECUTION_STATUS:
		return word(e.Status())
	case C.CL_EVENT_REFERENCE_COUNT:
		return word(e.RefCount())
	}
	panic(unknownQuery())
}

//export icdGetEventProfilingInfo
func icdGetEventProfilingInfo(event handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(profilingInfo(event.event(), name), size, value, sizeRet)
	return
}

func profilingInfo(e *core.Event, name uint32) []byte {
	queued, submitted, started, ended, err := e.Times()
	check(err)
	switch name {
	case C.CL_PROFILING_COMMAND_QUEUED:
		return long(queued)
	case C.CL_PROFILING_COMMAND_SUBMIT:
		return long(submitted)
	case C.CL_PROFILING_COMMAND_START:
		return long(started)
	case C.CL_PROFILING_COMMAND_END, C.CL_PROFILING_COMMAND_COMPLETE:
		return long(ended)
	}
	panic(unknownQuery())
}
