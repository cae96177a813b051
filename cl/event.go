package cl

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// Event is the progress of a started command. It may be copied and needs no
// closing. The zero Event has already succeeded.
type Event struct {
	context *Context
	last    driver.Event
	more    *eventParts
}

// eventParts is what only some events have.
type eventParts struct {
	steps  []driver.Event        // before the last, if a command takes several
	launch driver.Event          // the step that Times tells of
	cause  atomic.Pointer[error] // of a user event's failure
}

var closedChannel = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// Done returns a channel that is closed when the command has succeeded or failed.
func (e Event) Done() <-chan struct{} {
	if e.last == nil {
		return closedChannel
	}
	return e.last.Done()
}

// Err returns why the command failed, or nil if it has not failed so far.
func (e Event) Err() error {
	if e.last == nil {
		return nil
	}
	return e.explain(e.last.Err())
}

// explain finds the first cause of the last step's failure.
func (e Event) explain(err error) error {
	if err == nil || e.more == nil {
		return fromDriver(err)
	}
	if cause := e.more.cause.Load(); cause != nil {
		return *cause
	}
	for _, step := range e.more.steps {
		if earlier := step.Err(); earlier != nil {
			return fromDriver(earlier)
		}
	}
	return fromDriver(err)
}

// Wait waits for the command and returns its failure, if any.
//
// If ctx ends first, Wait cancels the command and returns [context.Cause]. On
// Trefoil's devices a command that has not started never does, and none touches
// memory after Wait returns. On the CPU a running kernel stops within about 50 ms,
// even in an endless loop. A GPU first finishes the work that it has been given.
// A vendor's driver carries on with the command. A stopped command fails with
// [context.Canceled]. To stop waiting without cancelling, select on [Event.Done].
func (e Event) Wait(ctx context.Context) error {
	if e.last == nil {
		return nil
	}
	err := e.last.Wait(ctx)
	if err == nil || ctx.Err() == nil {
		return e.explain(err)
	}
	e.cancelSteps()
	return context.Cause(ctx)
}

func (e Event) cancelSteps() {
	if e.more != nil {
		for _, step := range slices.Backward(e.more.steps) {
			step.Cancel()
		}
	}
}

// AfterFunc calls f with [Event.Err], on a goroutine of its own, when the
// command has finished.
func (e Event) AfterFunc(f func(error)) {
	go func() {
		<-e.Done()
		f(e.Err())
	}()
}

// Times is when a command reached each stage, on its device's clock.
type Times struct{ Queued, Submitted, Started, Ended time.Duration }

// Times returns the times of a command that has succeeded on a [Profiling] queue.
func (e Event) Times() (Times, error) {
	timed := e.last
	if e.more != nil && e.more.launch != nil {
		timed = e.more.launch
	}
	if timed == nil {
		return Times{}, errorf(ErrNoProfile, "the zero Event has no times")
	}
	t, err := timed.Times()
	return Times{time.Duration(t[0]), time.Duration(t[1]), time.Duration(t[2]), time.Duration(t[3])}, fromDriver(err)
}
