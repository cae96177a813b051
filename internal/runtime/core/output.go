package core

import "github.com/trefoil/trefoil/internal/runtime/printf"

// Print writes the text of a printf buffer to the launch's output, and notes in Lost if any
// did not get there. The launch runs to its end, and then fails. Calls must not overlap.
func (l *Launch) Print(buffer []byte, constants printf.Constants) {
	if err := l.print(buffer, constants); l.Lost == nil {
		l.Lost = err
	}
}

func (l *Launch) print(buffer []byte, constants printf.Constants) (err error) {
	// The writer may be a user's, and this a device's own goroutine.
	defer contain(&err, OutOfResources, "writing the output of printf")
	return printf.Write(untilCancelled{l}, buffer, constants)
}

// untilCancelled is a launch's output, which takes no more once the launch is cancelled. An endless
// loop can fill a buffer that takes many seconds to print, and may have been stopped within a record.
type untilCancelled struct{ launch *Launch }

func (w untilCancelled) Write(text []byte) (int, error) {
	if w.launch.Cancelled.Load() {
		return 0, ErrCancelled
	}
	return w.launch.Output.Write(text)
}

// takeLostOutput returns the failure that a launch's lost output amounts to, if any.
func (e *Event) takeLostOutput() error {
	lost := e.launch.Lost
	if lost == nil {
		return nil
	}
	e.launch.Lost = nil
	return Errorf(OutOfResources, "kernel %s: %w", e.kernel.Name, lost)
}
