package pool

// This file keeps a long job from holding up other jobs, and the rest of the process.
//
// Other jobs: each has its caller's thread, which the system schedules beside the rest. Between
// pieces, a worker moves to a job that has fewer workers, so jobs end up with equal shares of them.
//
// Other goroutines: Go runs at most GOMAXPROCS at once, each on what it calls a P. Threads that work on jobs
// may hold all the Ps. Then timers, the network and the collector wait until the runtime takes one
// back, which it tries every 10 ms. So a thread that works for long is told to give its P up: see Piece.Yields.

import (
	"runtime"
	"time"
)

const (
	// maxHold is how long a thread may expect to work before it yields. Each time may cost the waking of a thread.
	maxHold = time.Millisecond
	// minStay spares short jobs the search for a needier one, and the cost of entering them again.
	minStay = 500 * time.Microsecond
)

// holding is the nanoseconds that a thread has worked since it last yielded. A worker counts them
// across jobs. A caller starts again for each, or now and then a short job would have to queue for a P.
type holding float64

// add counts a piece's expected time, or 0 if that is unknown, and reports whether it is time to yield.
func (h *holding) add(expected float64) (isDue bool) {
	*h += holding(expected)
	if expected > 0 && *h < holding(maxHold) {
		return false
	}
	*h = 0
	return true
}

// isCrowded reports whether the workers and callers are enough to hold all the Ps.
func (p *Pool[T]) isCrowded() bool {
	p.mu.Lock()
	threads := int(p.size) - 1 + p.callers
	p.mu.Unlock()
	return threads >= runtime.GOMAXPROCS(0)
}

// needierThan returns a notice that would still have no more workers than the worker's own if it moved there, or nil.
func (p *Pool[T]) needierThan(own *notice[T]) (needier *notice[T]) {
	fewest := own.workers.Load() - 1
	for i := range p.notices {
		n := &p.notices[i]
		if workers := n.workers.Load(); workers < fewest && n.seats.Load() > 0 && !n.isDrained.Load() {
			needier, fewest = n, workers
		}
	}
	return needier
}
