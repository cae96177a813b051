package cl

import (
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/runtime/driver"
)

func init() {
	driver.WithGL = func(shared any) *atomic.Bool {
		if image, ok := shared.(*Image); ok {
			return &image.handle.withGL
		}
		return &shared.(AnyBuffer).storage().handle.withGL
	}
}

// checkAcquired refuses a command on what package gl has not acquired, or on a view of it.
func checkAcquired(handles []*handle) error {
	for _, h := range handles {
		if h == nil {
			continue
		}
		for r := h.resource; r != nil; r = r.whole {
			if r.withGL.Load() {
				return errorf(ErrInvalidOperation, "the %s is shared with OpenGL, and has not been acquired", h.kind)
			}
		}
	}
	return nil
}
