package cpu

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

// watchdog stops a checked launch that has made a mistake and then gets no further. A search that runs off
// the end of a buffer reads zeros for ever, and would never be reported. A nil watchdog does nothing.
type watchdog struct {
	mu        sync.Mutex
	timer     *time.Timer
	running   []*abi.Header // of the threads that are in machine code
	isStopped bool
	// isStuck says that there had been a mistake at the last look, and no piece of work has ended since.
	hasMistake, isStuck bool
}

// watchInterval is far longer than a piece of work should take.
const watchInterval = 250 * time.Millisecond

func startWatchdog(cancelled *atomic.Bool) *watchdog {
	w := &watchdog{}
	look := func() {
		if w.isStuck {
			cancelled.Store(true)
			return
		}
		w.isStuck = w.hasMistake || slices.ContainsFunc(w.running, func(h *abi.Header) bool { return atomic.LoadUint64(&h.HasStrays) != 0 })
		w.timer.Reset(watchInterval)
	}
	w.do(func() { w.timer = time.AfterFunc(watchInterval, func() { w.do(look) }) })
	return w
}

func (w *watchdog) do(work func()) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.isStopped {
		work()
	}
}

func (w *watchdog) noteMistake() { w.do(func() { w.hasMistake = true }) }

func (w *watchdog) beginPiece(h *abi.Header) { w.do(func() { w.running = append(w.running, h) }) }

func (w *watchdog) endPiece(h *abi.Header) {
	w.do(func() {
		w.running, w.isStuck = slices.DeleteFunc(w.running, func(other *abi.Header) bool { return other == h }), false
	})
}

func (w *watchdog) stop() {
	w.do(func() {
		w.timer.Stop()
		w.isStopped = true
	})
}
