//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

//export icdCreateCommandQueue
func icdCreateCommandQueue(context, device handle, bits uint64, status *int32) handle {
	defer guard(status)
	return publish(context.context().NewQueue(device.device(), core.QueueProperties(bits)))
}

//export icdCreateCommandQueueWithProperties
func icdCreateCommandQueueWithProperties(context, device handle, properties *uint64, status *int32) handle {
	defer guard(status)
	c, d := context.context(), device.device()
	var bits core.QueueProperties
	sized := false
	kept := readProperties(properties, core.InvalidValue, func(name, value uint64) bool {
		switch name {
		case C.CL_QUEUE_PROPERTIES:
			bits = core.QueueProperties(value)
		case C.CL_QUEUE_SIZE:
			sized = true
		default:
			return false
		}
		return true
	})
	require(!sized || bits&C.CL_QUEUE_ON_DEVICE != 0, core.InvalidValue, "only a queue on the device has a size")
	return handles.add(must(c.NewQueue(d, bits)), kept)
}

//export icdSetCommandQueueProperty
func icdSetCommandQueueProperty(queue handle, bits uint64, enable uint32, old *uint64) (status int32) {
	defer guard(&status)
	store(old, uint64(must(queue.queue().SetProperties(core.QueueProperties(bits), enable != 0))))
	return
}

//export icdGetCommandQueueInfo
func icdGetCommandQueueInfo(queue handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(queueInfo(queue.queue(), name), size, value, sizeRet)
	return
}

func queueInfo(q *core.Queue, name uint32) []byte {
	switch name {
	case C.CL_QUEUE_CONTEXT:
		return encode(handleOf(q.Context))
	case C.CL_QUEUE_DEVICE:
		return encode(handleOf(q.Device))
	case C.CL_QUEUE_REFERENCE_COUNT:
		return word(q.RefCount())
	case C.CL_QUEUE_PROPERTIES:
		return long(q.Properties())
	case C.CL_QUEUE_PROPERTIES_ARRAY:
		return encode(handleOf(q).properties()...)
	case C.CL_QUEUE_DEVICE_DEFAULT:
		return encode[handle](0)
	case C.CL_QUEUE_SIZE:
		panic(refusal(core.InvalidCommandQueue, "only a queue on the device has a size"))
	}
	panic(unknownQuery())
}

// icdFlush has only a handle to check, since commands start without it.
//
//export icdFlush
func icdFlush(queue handle) (status int32) {
	defer guard(&status)
	queue.queue()
	return
}

//export icdFinish
func icdFinish(queue handle) (status int32) {
	defer guard(&status)
	check(queue.queue().Finish())
	return
}

// command is what every clEnqueue call has in common.
type command struct {
	*core.Queue
	opts  core.Enqueue
	event *handle
}

func newCommand(queue handle, blocking, waits uint32, waitList, event *handle) command {
	c := command{queue.queue(), core.Enqueue{Blocking: blocking != 0, Event: event != nil}, event}
	if waits != 0 || waitList != nil {
		c.opts.After = mapped(list(waits, waitList, core.InvalidEventWaitList), func(h handle) *core.Event {
			return resolve[*core.Event](h, core.InvalidEventWaitList)
		})
	}
	return c
}

// enqueued takes what core returned for the command.
func (c *command) enqueued(e *core.Event, err error) {
	check(err)
	if c.event != nil {
		*c.event = handles.add(e, nil)
	}
}

//export icdEnqueueMarkerWithWaitList
func icdEnqueueMarkerWithWaitList(queue handle, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.Marker(c.opts))
	return
}

//export icdEnqueueBarrierWithWaitList
func icdEnqueueBarrierWithWaitList(queue handle, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.Barrier(c.opts))
	return
}

//export icdEnqueueMarker
func icdEnqueueMarker(queue handle, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, 0, nil, event)
	require(event != nil, core.InvalidValue, "there is nowhere to put the event")
	c.enqueued(c.Marker(c.opts))
	return
}

//export icdEnqueueBarrier
func icdEnqueueBarrier(queue handle) int32 { return icdEnqueueBarrierWithWaitList(queue, 0, nil, nil) }

//export icdEnqueueWaitForEvents
func icdEnqueueWaitForEvents(queue handle, n uint32, events *handle) (status int32) {
	defer guard(&status)
	must(queue.queue().Barrier(core.Enqueue{After: eventList(n, events)}))
	return
}
