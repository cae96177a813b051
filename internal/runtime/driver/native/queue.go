package native

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

type queue struct {
	core *core.Queue

	// Core's Finish leaves out commands that failed with their wait lists, as clFinish must.
	mu      sync.Mutex
	waiting []*core.Event // unfinished commands that have one, oldest first
	failure error
}

func (q *queue) Release() { release(q.core.Header()) }

func (q *queue) Finish() error {
	err := q.core.Finish()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, q.ended)
	err, q.failure = cmp.Or(err, q.failure), nil
	return err
}

// ended notes the failure of a finished command's wait list. The caller holds the lock.
func (q *queue) ended(e *core.Event) bool {
	finished := e.Finished()
	if finished && q.failure == nil && core.CodeOf(e.Err()) == core.ExecStatusErrorForEventsInWaitList {
		q.failure = e.Err()
	}
	return finished
}

func (q *queue) follow(e *core.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 && q.ended(q.waiting[0]) {
		q.waiting[0], q.waiting = nil, q.waiting[1:]
	}
	q.waiting = append(q.waiting, e)
}

func (q *queue) Cancel() { q.core.CancelAll() }

func inOrder(q *core.Queue) bool { return q.Properties()&core.QueueOutOfOrder == 0 }

func (q *queue) options(order driver.Order) core.Enqueue {
	opts := core.Enqueue{Event: true, Awaited: order.Awaited && inOrder(q.core)} // see event.Wait
	opts.DespiteStrays = order.DespiteStrays
	for _, e := range order.After {
		opts.After = append(opts.After, e.(event).core)
	}
	return opts
}

// started wraps a new event. Its outcome is ordinary Go memory, which outlives
// the reference that is given up here.
func (q *queue) started(order driver.Order, e *core.Event, err error) (driver.Event, error) {
	if err != nil {
		return nil, err
	}
	if len(order.After) > 0 {
		q.follow(e)
	}
	release(e.Header())
	return event{e}, nil
}

func (q *queue) Launch(k driver.Kernel, args []driver.Arg, r core.NDRange, order driver.Order) (driver.Event, error) {
	e, err := q.core.Launch(k.(kernel).core, args, r, q.options(order))
	if err == nil && order.Awaited {
		return awaited{event{e}}, nil
	}
	return q.started(order, e, err)
}

func (q *queue) Map(m driver.Mem, flags core.MapFlags, size uint64) ([]byte, driver.Event, error) {
	data, e, err := q.core.MapBuffer(coreMem(m), flags, 0, size, q.options(driver.Order{}))
	mapped, err := q.started(driver.Order{}, e, err)
	return data, mapped, err
}

func (q *queue) Enqueue(c *driver.Command, order driver.Order) (driver.Event, error) {
	e, err := q.enqueue(c, q.options(order))
	return q.started(order, e, err)
}

func (q *queue) enqueue(c *driver.Command, opts core.Enqueue) (*core.Event, error) {
	from, to := coreMem(c.From.Mem), coreMem(c.To.Mem)
	switch c.Type {
	case core.CommandMarker:
		return q.core.Marker(opts)
	case core.CommandBarrier:
		return q.core.Barrier(opts)
	case core.CommandReadBuffer:
		return q.core.ReadBuffer(from, c.From.Origin[0], c.To.Host, opts)
	case core.CommandWriteBuffer:
		return q.core.WriteBuffer(to, c.To.Origin[0], c.From.Host, opts)
	case core.CommandCopyBuffer:
		return q.core.CopyBuffer(from, to, c.From.Origin[0], c.To.Origin[0], c.Region[0], opts)
	case core.CommandFillBuffer:
		return q.core.FillBuffer(to, c.From.Host, c.To.Origin[0], c.Region[0], opts)
	case core.CommandReadBufferRect:
		return q.core.ReadBufferRect(from, c.From.Rect, c.To.Host, c.To.Rect, c.Region, opts)
	case core.CommandWriteBufferRect:
		return q.core.WriteBufferRect(to, c.To.Rect, c.From.Host, c.From.Rect, c.Region, opts)
	case core.CommandCopyBufferRect:
		return q.core.CopyBufferRect(from, to, c.From.Rect, c.To.Rect, c.Region, opts)
	case core.CommandReadImage:
		return q.core.ReadImage(from, c.From.Origin, c.Region, c.To.Host, 0, 0, opts)
	case core.CommandWriteImage:
		return q.core.WriteImage(to, c.To.Origin, c.Region, c.From.Host, 0, 0, opts)
	case core.CommandCopyImage:
		return q.core.CopyImage(from, to, c.From.Origin, c.To.Origin, c.Region, opts)
	case core.CommandCopyImageToBuffer:
		return q.core.CopyImageToBuffer(from, to, c.From.Origin, c.Region, 0, opts)
	case core.CommandCopyBufferToImage:
		return q.core.CopyBufferToImage(from, to, 0, c.To.Origin, c.Region, opts)
	case core.CommandFillImage:
		var colour [4]uint32
		for i := range colour {
			colour[i] = binary.NativeEndian.Uint32(c.From.Host[4*i:])
		}
		return q.core.FillImage(to, colour, c.To.Origin, c.Region, opts)
	case core.CommandUnmapMemObject:
		return q.core.Unmap(to, hostmem.Address(c.From.Host), opts)
	}
	return nil, core.Errorf(core.InvalidOperation, "unknown command %#x", c.Type)
}
