package native

import (
	"context"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

type event struct{ core *core.Event }

func (e event) Done() <-chan struct{} { return e.core.Done() }

func (e event) Err() error { return e.core.Err() }

func (e event) Times() (t [4]uint64, err error) {
	t[0], t[1], t[2], t[3], err = e.core.Times()
	return t, err
}

func (e event) Cancel() {
	e.core.Cancel()
	if e.core.Status() == core.Running {
		<-e.core.Done()
	}
}

func (e event) Wait(ctx context.Context) error {
	if ctx.Done() == nil || e.core.Finished() {
		return e.core.Wait()
	}
	// Running the command here is far quicker than being woken, but core would
	// also run earlier commands here, and ctx must not stop those.
	if q := e.core.Queue; q != nil && inOrder(q) && e.core.Status() <= core.Submitted {
		w := watch(ctx, e.core)
		e.core.Help()
		w.end()
		if e.core.Finished() {
			return e.core.Err()
		}
	}
	select {
	case <-e.core.Done():
		return e.core.Err()
	case <-ctx.Done():
		e.Cancel()
		return core.ErrCancelled
	}
}

// awaited is an event that is used for one Wait, and holds its reference until then.
type awaited struct{ event }

func (e awaited) Wait(ctx context.Context) error {
	err := e.event.Wait(ctx)
	if ctx.Err() == nil {
		_ = e.core.Recycle() // as for release
	} else {
		release(e.core.Header()) // a watcher may be about to cancel it
	}
	return err
}

type userEvent struct{ core *core.Event }

func (u userEvent) Event() driver.Event { return event(u) }

func (u userEvent) Finish(failed bool) {
	status := core.Complete
	if failed {
		status = core.Status(core.ExecStatusErrorForEventsInWaitList)
	}
	_ = u.core.SetUserStatus(status) // fails only when called twice
	release(u.core.Header())
}
