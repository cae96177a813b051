package icdhost

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

// event is a driver's event, which is released when this is collected.
type event struct {
	object
	host    atomic.Pointer[driver.Command] // keeps the command's memory alive
	outcome atomic.Pointer[error]          // nil until it is known

	watch sync.Once
	done  chan struct{}
}

func newEvent(o object, host *driver.Command) *event {
	e := &event{object: o}
	e.host.Store(host)
	runtime.AddCleanup(e, func(o object) { o.release(clReleaseEvent) }, o)
	return e
}

// failedEvent returns an event that no driver knows of.
func failedEvent(err error) *event {
	e := &event{}
	e.outcome.Store(&err)
	return e
}

// poll asks the driver whether the command has finished, and how.
func (e *event) poll() (finished bool, err error) {
	if outcome := e.outcome.Load(); outcome != nil {
		return true, *outcome
	}
	n, err := e.number(clGetEventInfo, opencl.EventCommandExecutionStatus)
	runtime.KeepAlive(e)
	if status := core.Code(n); status > 0 {
		return false, nil
	} else if status < 0 {
		err = core.Errorf(status, "the command failed with %s", driver.CodeName(status))
	}
	return true, e.settle(err)
}

func (e *event) settle(err error) error {
	e.outcome.CompareAndSwap(nil, &err)
	e.host.Store(nil)
	return *e.outcome.Load()
}

func (e *event) Err() error {
	_, err := e.poll()
	return err
}

func (e *event) block() error {
	if outcome := e.outcome.Load(); outcome != nil {
		return *outcome
	}
	err := e.call(clWaitForEvents, 1, uintptr(first([]uintptr{e.id})))
	if finished, failure := e.poll(); finished {
		err = cmp.Or(failure, err)
	}
	return e.settle(err)
}

func (e *event) Done() <-chan struct{} {
	e.watch.Do(func() {
		e.done = make(chan struct{})
		if finished, _ := e.poll(); finished {
			close(e.done)
			return
		}
		go func() {
			_ = e.block() // Err has it
			close(e.done)
		}()
	})
	return e.done
}

func (e *event) Wait(ctx context.Context) error {
	if ctx.Done() == nil {
		return e.block()
	}
	select {
	case <-e.Done():
	case <-ctx.Done():
	}
	if finished, err := e.poll(); finished {
		return err
	}
	return ctx.Err()
}

// Cancel does nothing, as OpenCL cannot take a command back.
func (*event) Cancel() {}

func (e *event) Times() (times [4]uint64, err error) {
	if finished, err := e.poll(); !finished || err != nil {
		return times, core.Errorf(core.ProfilingInfoNotAvailable, "times are known for a command that has succeeded")
	}
	for i := 0; i < len(times) && err == nil; i++ {
		times[i], err = e.number(clGetEventProfilingInfo, uintptr(opencl.ProfilingCommandQueued+i)) // the others follow
	}
	runtime.KeepAlive(e)
	return times, err
}

type userEvent struct{ event *event }

func (u userEvent) Event() driver.Event { return u.event }

func (u userEvent) Finish(failed bool) {
	var status core.Code
	if failed {
		status = core.ExecStatusErrorForEventsInWaitList
	}
	if err := u.event.call(clSetUserEventStatus, u.event.id, uintptr(status)); err != nil {
		_ = u.event.settle(err) // for those who wait
	}
	runtime.KeepAlive(u.event)
}
