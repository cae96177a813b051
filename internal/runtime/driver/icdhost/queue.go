package icdhost

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

type queue struct {
	object
	device      device
	localMemory uint64

	mu      sync.Mutex
	pending []*event // oldest first
	failure error    // the first since the last Finish
}

func (q *queue) Release() {
	if q.retire(true) == 0 {
		q.release(clReleaseCommandQueue)
		return
	}
	go func() {
		_ = q.Finish() // nobody is left to tell
		q.release(clReleaseCommandQueue)
	}()
}

// retire forgets finished commands, all or just the oldest, and returns how many are left.
func (q *queue) retire(all bool) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	finished := func(e *event) bool {
		finished, err := e.poll()
		q.failure = cmp.Or(q.failure, err)
		return finished
	}
	for len(q.pending) > 0 && finished(q.pending[0]) {
		q.pending[0], q.pending = nil, q.pending[1:]
	}
	if all {
		q.pending = slices.DeleteFunc(q.pending, finished)
	}
	return len(q.pending)
}

func (q *queue) Finish() error {
	err := q.call(clFinish, q.id)
	q.retire(true)
	q.mu.Lock()
	defer q.mu.Unlock()
	err, q.failure = cmp.Or(q.failure, err), nil
	return err
}

// Cancel does nothing, as OpenCL cannot take a command back.
func (*queue) Cancel() {}

// start calls an enqueueing function, adding the queue before args, and the
// wait list and the event after them.
//
//go:uintptrescapes
func (q *queue) start(f function, host *driver.Command, after []driver.Event, args ...uintptr) (driver.Event, error) {
	waits := heap([]uintptr(nil))
	for _, e := range after {
		// What a driver does with an event that has failed is not specified.
		if err := e.Err(); err != nil {
			skipped := failedEvent(core.Errorf(core.ExecStatusErrorForEventsInWaitList, "an event in the wait list failed: %w", err))
			q.follow(skipped)
			return skipped, nil
		}
		*waits = append(*waits, e.(*event).id)
	}
	id := heap(uintptr(0))
	err := q.call(f, slices.Concat([]uintptr{q.id}, args, []uintptr{uintptr(len(*waits)), uintptr(first(*waits)), address(id)})...)
	runtime.KeepAlive(waits)
	runtime.KeepAlive(after)
	if err != nil {
		return nil, err
	}
	return q.track(*id, host)
}

func (q *queue) track(id uintptr, host *driver.Command) (driver.Event, error) {
	e := newEvent(object{q.library, id}, host)
	q.follow(e)
	return e, q.call(clFlush, q.id)
}

func (q *queue) follow(e *event) {
	q.retire(false)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.pending = append(q.pending, e)
}

func (q *queue) Launch(k driver.Kernel, args []driver.Arg, r core.NDRange, order driver.Order) (driver.Event, error) {
	own := k.(*kernel)
	if size := own.localArgs(args); size > q.localMemory { // PoCL would abort
		return nil, core.Errorf(core.OutOfResources, "kernel %s needs %d bytes of local memory, and the device has %d", own.name, size, q.localMemory)
	}
	own.mu.Lock()
	defer own.mu.Unlock()
	if err := own.setArgs(args); err != nil {
		return nil, err
	}
	local := r.Local[:]
	if r.Local[0] == 0 {
		local = own.requiredSize(q.device)
		if local[0] == 0 {
			local = nil
		}
	}
	e, err := q.start(clEnqueueNDRangeKernel, nil, order.After,
		own.id, uintptr(r.Dims), uintptr(first(r.Offset[:])), uintptr(first(r.Global[:])), uintptr(first(local)))
	if err != nil {
		return nil, fmt.Errorf("kernel %s, with global size %v and local size %v: %w", own.name, r.Global[:r.Dims], r.Local[:r.Dims], err)
	}
	return e, nil
}

func (q *queue) Map(m driver.Mem, flags core.MapFlags, size uint64) ([]byte, driver.Event, error) {
	var id uintptr
	mapped, err := q.create(clEnqueueMapBuffer, q.id, idOf(m), 0, uintptr(flags), 0, uintptr(size), 0, 0, uintptr(unsafe.Pointer(&id)))
	if err != nil {
		return nil, nil, err
	}
	e, err := q.track(id, nil)
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&mapped.id)), size), e, err
}

func (q *queue) Enqueue(c *driver.Command, order driver.Order) (driver.Event, error) {
	// The addresses are of the heap, and are kept alive through c.
	var (
		from, to         = idOf(c.From.Mem), idOf(c.To.Mem)
		source, target   = uintptr(first(c.From.Host)), uintptr(first(c.To.Host))
		fromAt, toAt     = address(&c.From.Origin), address(&c.To.Origin)
		fromByte, toByte = uintptr(c.From.Origin[0]), uintptr(c.To.Origin[0])
		region, size     = address(&c.Region), uintptr(c.Region[0])

		fromRow, fromSlice = uintptr(c.From.RowPitch), uintptr(c.From.SlicePitch)
		toRow, toSlice     = uintptr(c.To.RowPitch), uintptr(c.To.SlicePitch)
	)
	const noBlocking = 0
	start := func(f function, args ...uintptr) (driver.Event, error) { return q.start(f, c, order.After, args...) }
	switch c.Type {
	case core.CommandMarker:
		return start(clEnqueueMarkerWithWaitList)
	case core.CommandBarrier:
		return start(clEnqueueBarrierWithWaitList)
	case core.CommandReadBuffer:
		return start(clEnqueueReadBuffer, from, noBlocking, fromByte, uintptr(len(c.To.Host)), target)
	case core.CommandWriteBuffer:
		return start(clEnqueueWriteBuffer, to, noBlocking, toByte, uintptr(len(c.From.Host)), source)
	case core.CommandCopyBuffer:
		return start(clEnqueueCopyBuffer, from, to, fromByte, toByte, size)
	case core.CommandFillBuffer:
		return start(clEnqueueFillBuffer, to, source, uintptr(len(c.From.Host)), toByte, size)
	case core.CommandReadBufferRect:
		return start(clEnqueueReadBufferRect, from, noBlocking, fromAt, toAt, region, fromRow, fromSlice, toRow, toSlice, target)
	case core.CommandWriteBufferRect:
		return start(clEnqueueWriteBufferRect, to, noBlocking, toAt, fromAt, region, toRow, toSlice, fromRow, fromSlice, source)
	case core.CommandCopyBufferRect:
		return start(clEnqueueCopyBufferRect, from, to, fromAt, toAt, region, fromRow, fromSlice, toRow, toSlice)
	case core.CommandReadImage:
		return start(clEnqueueReadImage, from, noBlocking, fromAt, region, 0, 0, target)
	case core.CommandWriteImage:
		return start(clEnqueueWriteImage, to, noBlocking, toAt, region, 0, 0, source)
	case core.CommandCopyImage:
		return start(clEnqueueCopyImage, from, to, fromAt, toAt, region)
	case core.CommandCopyImageToBuffer:
		return start(clEnqueueCopyImageToBuffer, from, to, fromAt, region, 0)
	case core.CommandCopyBufferToImage:
		return start(clEnqueueCopyBufferToImage, from, to, 0, toAt, region)
	case core.CommandFillImage:
		return start(clEnqueueFillImage, to, source, toAt, region)
	case core.CommandUnmapMemObject:
		return start(clEnqueueUnmapMemObject, to, source)
	}
	return nil, core.Errorf(core.InvalidOperation, "unknown command %#x", c.Type)
}
