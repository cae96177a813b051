package cl

import (
	"fmt"

	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// NewUserEvent returns an event that commands can wait for, and the function
// that finishes it: with nil it succeeds, and with an error it fails. Only the
// first call counts. The event fails with [ErrClosed] if the context is closed
// first, or the function is garbage collected.
func (c *Context) NewUserEvent() (e Event, finish func(error), err error) {
	e = Event{context: c, more: &eventParts{}}
	h, err := create(c, &resource{kind: "user event"}, func(own driver.Context) (*userEvent, error) {
		u, err := own.NewUserEvent()
		if err != nil {
			return nil, err
		}
		e.last = u.Event()
		return &userEvent{u, e.more}, nil
	})
	if err != nil {
		return Event{}, nil, err
	}
	return e, func(outcome error) {
		e.more.cause.CompareAndSwap(nil, &outcome)
		h.close()
	}, nil
}

// userEvent is finished by being released.
type userEvent struct {
	driver driver.UserEvent
	parts  *eventParts
}

func (u *userEvent) Release() {
	abandoned := fmt.Errorf("cl: the user event was %w before it was finished", ErrClosed)
	u.parts.cause.CompareAndSwap(nil, &abandoned)
	u.driver.Finish(*u.parts.cause.Load() != nil)
}
