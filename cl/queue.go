package cl

import (
	"cmp"
	"context"
	"sync"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// QueueFlags are the options of a queue.
type QueueFlags int

// The options of a queue.
const (
	OutOfOrder QueueFlags = 1 << 0 // only events and fences order the commands
	Profiling  QueueFlags = 1 << 1 // events have Times
)

// Queue runs commands on one device, in order unless it is [OutOfOrder].
type Queue struct {
	handle *handle
	device *Device

	mu       sync.Mutex
	cutShort []chan error // for the outcomes that calls of Finish did not stay for
}

// NewQueue makes a queue on one of the context's devices.
func (c *Context) NewQueue(d *Device, flags QueueFlags) (*Queue, error) {
	if _, err := c.deviceIndex(d); err != nil {
		return nil, err
	}
	h, err := create(c, &resource{kind: "queue"}, func(own driver.Context) (driver.Queue, error) {
		return own.NewQueue(d.driver, core.QueueProperties(flags))
	})
	if err != nil {
		return nil, err
	}
	return &Queue{handle: h, device: d}, nil
}

// Context returns the queue's context.
func (q *Queue) Context() *Context { return q.handle.context }

// Device returns the device that runs the queue's commands.
func (q *Queue) Device() *Device { return q.device }

// Close releases the queue. It does not wait for the commands, which go on.
func (q *Queue) Close() error {
	q.handle.close()
	return nil
}

// Run runs commands one after another, and stops at the first that fails. It
// runs none if any was wrongly made. It heeds ctx as [Event.Wait] does.
func (q *Queue) Run(ctx context.Context, commands ...Command) error {
	for i := range commands {
		if err := commands[i].err; err != nil {
			return err
		}
	}
	for i := range commands {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		e, err := q.start(&commands[i], driver.Order{Awaited: true})
		if err == nil {
			err = e.Wait(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Start enqueues a command, to run after some events of the same context. If
// one of those fails, so does the command. A failure is reported by its event
// and by [Queue.Finish], but does not stop later commands.
func (q *Queue) Start(command Command, after ...Event) (Event, error) {
	if command.err != nil {
		return Event{}, command.err
	}
	var waits []driver.Event
	for _, e := range after {
		if e.last == nil {
			continue
		}
		if e.context != q.Context() {
			return Event{}, errorf(ErrInvalidContext, "an event to wait for belongs to another context")
		}
		waits = append(waits, e.last)
	}
	return q.start(&command, driver.Order{After: waits})
}

func (q *Queue) start(c *Command, order driver.Order) (Event, error) {
	if err := q.handle.use(); err != nil {
		return Event{}, err
	}
	defer q.handle.done()
	if err := useAll(q.Context(), c.uses); err != nil {
		return Event{}, err
	}
	defer doneAll(c.uses)
	if err := checkAcquired(c.uses); err != nil {
		return Event{}, err
	}

	switch {
	case c.transfer != nil:
		return q.started(q.own().Enqueue(c.transfer, order))
	case c.kernel == nil:
		return q.started(q.own().Enqueue(&marker, order))
	case len(c.loans) > 0:
		return q.launchWithLoans(c, order)
	}
	return q.started(q.own().Launch(c.kernel.driver, c.args, c.items, order))
}

// own returns the driver's queue, while the handle is in use.
func (q *Queue) own() driver.Queue { return q.handle.object.(driver.Queue) }

func (q *Queue) started(e driver.Event, err error) (Event, error) {
	if err != nil {
		return Event{}, fromDriver(err)
	}
	return Event{context: q.Context(), last: e}, nil
}

// Finish waits for the commands started so far, and returns the first failure
// of any command since the last Finish. If ctx ends first, Finish cancels them
// all and returns at once; call it again to wait until they have stopped,
// and to learn of their failure.
func (q *Queue) Finish(ctx context.Context) error {
	if err := q.handle.use(); err != nil {
		return err
	}
	defer q.handle.done()
	own := q.own()
	if ctx.Done() == nil {
		return finishAfter(q.takeCutShort(), own)
	}
	if ctx.Err() == nil {
		if err := q.handle.use(); err != nil {
			return err
		}
		earlier, finished := q.takeCutShort(), make(chan error, 1)
		go func() {
			defer q.handle.done()
			finished <- finishAfter(earlier, own)
		}()
		select {
		case err := <-finished:
			return err
		case <-ctx.Done():
		}
		q.mu.Lock()
		q.cutShort = append(q.cutShort, finished)
		q.mu.Unlock()
	}
	own.Cancel()
	return context.Cause(ctx)
}

func (q *Queue) takeCutShort() (outcomes []chan error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	outcomes, q.cutShort = q.cutShort, nil
	return outcomes
}

// finishAfter is the driver's Finish, with the failures that earlier calls took from it.
func finishAfter(earlier []chan error, own driver.Queue) (err error) {
	for _, outcome := range earlier {
		err = cmp.Or(err, <-outcome)
	}
	return cmp.Or(err, fromDriver(own.Finish()))
}
