package pool

import (
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// A job is divided into one share for each thread, and threads take units from a share a piece at a time.

const (
	// A piece is one in this many of the units that are left for a thread,
	// so pieces shrink toward the end and uneven work evens out.
	piecesPerShare = 4
	// minPieceTime keeps the last pieces from being all overhead.
	minPieceTime = 4 * time.Microsecond
	// maxPieceTime bounds how long a worker takes to notice another job, if the job's timing holds.
	maxPieceTime = 2 * time.Millisecond
)

// Task is work in numbered units. Several threads call its methods at once.
type Task[T Thread] interface {
	// Enter readies a thread for Run.
	Enter(t T) error
	// Run does a piece. If the job is cancelled meanwhile, it should fail soon.
	Run(t T, piece Piece) error
	// Leave follows a thread's last Run.
	Leave(t T)
}

// Piece is the units from First up to Stop.
type Piece struct {
	First, Stop uint64
	// Yields says that the thread should let other goroutines have its share of Go's scheduler: see fairness.go.
	Yields bool
}

// Job is a task to be shared out. When it has run, its fields may be changed and it may be run again.
type Job[T Thread] struct {
	Task     Task[T]
	Units    uint64  // at least 1
	Threads  int     // the most that may work on it
	UnitTime float64 // expected, in nanoseconds; 0 if unknown
	// Cancelled, once it is true, ends the job with core.ErrCancelled between pieces.
	Cancelled *atomic.Bool
	// InOrder makes all threads take units from one share, so a unit
	// that waits for an earlier one is sure to see it run.
	InOrder bool

	shares    []share
	failure   atomic.Pointer[error] // the first
	loneUnits uint                  // how often it has run with one unit
}

// share is a range of units, of which those from next on have not been taken.
type share struct {
	next atomic.Uint64
	stop uint64
	_    [112]byte // neighbouring cache lines are fetched together
}

// runOnlyUnit runs a job of one unit. Reading the clock twice would be a twentieth of a tiny launch, so few of those are timed.
func (p *Pool[T]) runOnlyUnit(j *Job[T], t T) (unitTime float64, err error) {
	const tiny, timedOneIn = 1000, 32
	j.loneUnits++
	if j.UnitTime > 0 && j.UnitTime < tiny && j.loneUnits%timedOneIn != 0 {
		return j.UnitTime, j.Task.Run(t, Piece{Stop: 1})
	}
	var held holding
	start := core.Now()
	err = j.Task.Run(t, Piece{Stop: 1, Yields: held.add(j.UnitTime) && p.isCrowded()})
	return float64(core.Now() - start), err
}

func (j *Job[T]) divide(shares int) {
	if cap(j.shares) < shares {
		j.shares = make([]share, shares)
	}
	j.shares = j.shares[:shares]
	size, longer, start := j.Units/uint64(shares), j.Units%uint64(shares), uint64(0)
	for i := range j.shares {
		j.shares[i].next.Store(start)
		start += size
		if uint64(i) < longer {
			start++
		}
		j.shares[i].stop = start
	}
}

// cursor is a thread's way through the shares of a job: the one that it starts on, and how many it has found empty.
type cursor struct{ home, finished int }

// runPiece takes some units and runs them. It returns how many: 0 at the end.
func (p *Pool[T]) runPiece(j *Job[T], t T, at *cursor, held *holding, unitTime float64) uint64 {
	for j.failure.Load() == nil && at.finished < len(j.shares) {
		s := &j.shares[(at.home+at.finished)%len(j.shares)]
		first := s.next.Load()
		if first == s.stop {
			at.finished++
			continue
		}
		if j.Cancelled.Load() {
			j.fail(core.ErrCancelled)
			break
		}
		n := uint64(1)
		if unitTime > 0 {
			n = (s.stop - first) / uint64(max(j.Threads/len(j.shares), 1)*piecesPerShare)
			n = min(max(n, uint64(float64(minPieceTime)/unitTime)), uint64(float64(maxPieceTime)/unitTime))
			n = min(max(n, 1), s.stop-first)
		}
		isOurs := s.next.CompareAndSwap(first, first+n)
		if isOurs {
			isDue := held.add(unitTime * float64(n))
			j.fail(j.Task.Run(t, Piece{First: first, Stop: first + n, Yields: isDue && p.isCrowded()}))
			return n
		}
	}
	return 0
}

// fail ends the job, unless the error is nil.
func (j *Job[T]) fail(err error) {
	if err != nil {
		failure := err // so that only a failure allocates
		j.failure.CompareAndSwap(nil, &failure)
	}
}

// help is a worker's work on the job of a notice. If it leaves early, it returns the notice that needs it more.
func (p *Pool[T]) help(n *notice[T], w *worker[T]) (needier *notice[T]) {
	j := n.job.Load()
	if err := j.Task.Enter(w.thread); err != nil {
		j.fail(err)
		return nil
	}
	defer j.Task.Leave(w.thread)
	at, start, done, unitTime := cursor{home: w.home}, time.Now(), uint64(0), j.UnitTime
	for {
		units := p.runPiece(j, w.thread, &at, &w.held, unitTime)
		if units == 0 {
			return nil
		}
		elapsed := time.Since(start)
		done += units
		unitTime = float64(elapsed) / float64(done)
		if elapsed < minStay {
			continue
		}
		needier = p.needierThan(n)
		if needier != nil {
			return needier
		}
	}
}
