package native

import (
	"context"
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// watcher cancels a command when a context ends.
type watcher struct {
	done    <-chan struct{}
	stop    func() bool
	command atomic.Pointer[core.Event]
}

// spareWatcher is the last one used, and still follows its context: programs
// launch many times under one, and context.AfterFunc allocates.
var spareWatcher atomic.Pointer[watcher]

func watch(ctx context.Context, command *core.Event) *watcher {
	w := spareWatcher.Swap(nil)
	if w == nil || w.done != ctx.Done() {
		w.discard()
		w = newWatcher(ctx)
	}
	w.command.Store(command)
	if ctx.Err() != nil {
		command.Cancel()
	}
	return w
}

func newWatcher(ctx context.Context) *watcher {
	w := &watcher{done: ctx.Done()}
	w.stop = context.AfterFunc(ctx, func() {
		if command := w.command.Load(); command != nil {
			command.Cancel()
		}
	})
	return w
}

func (w *watcher) end() {
	w.command.Store(nil)
	spareWatcher.Swap(w).discard()
}

func (w *watcher) discard() {
	if w != nil {
		w.stop()
	}
}
