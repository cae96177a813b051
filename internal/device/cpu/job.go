package cpu

import (
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

const (
	// A thread takes one of this many parts of its fair share of what is left,
	// so pieces shrink toward the end and uneven work evens out.
	piecesPerShare = 4
	// minPieceTime keeps the last pieces from being all overhead.
	minPieceTime = 4 * time.Microsecond
	// maxPieceTime bounds how long a cancelled job goes on.
	maxPieceTime = 5 * time.Millisecond
)

// task is work in numbered units.
type task interface {
	// enter readies a thread for run.
	enter(t *thread) error
	run(t *thread, first, stop uint64) error
	// leave follows a thread's last run.
	leave(t *thread)
}

// job is a task being shared out.
type job struct {
	task      task
	units     uint64
	threads   int
	unitTime  float64 // expected, in nanoseconds; 0 if unknown
	cancelled *atomic.Bool
	// inOrder makes all threads take units from one share, so a work-group
	// that waits for an earlier one is sure to see it run.
	inOrder bool

	shares  []share
	failure atomic.Pointer[error]
}

// share is a range of units. A thread starts on the same share of each job,
// whose data its core's caches may still hold, and then helps with the others.
type share struct {
	next atomic.Uint64
	stop uint64
	_    [112]byte // neighbouring cache lines are fetched together
}

func (j *job) divide(shares int) {
	if cap(j.shares) < shares {
		j.shares = make([]share, shares)
	}
	j.shares = j.shares[:shares]
	size, longer, start := j.units/uint64(shares), j.units%uint64(shares), uint64(0)
	for i := range j.shares {
		j.shares[i].next.Store(start)
		if start += size; uint64(i) < longer {
			start++
		}
		j.shares[i].stop = start
	}
}

// cursor is a thread's way through the shares of a job.
type cursor struct{ home, finished int }

// runPiece takes some units and runs them. It returns how many: 0 at the end.
func (j *job) runPiece(t *thread, at *cursor, unitTime float64) uint64 {
	for j.failure.Load() == nil && at.finished < len(j.shares) {
		s := &j.shares[(at.home+at.finished)%len(j.shares)]
		first := s.next.Load()
		if first == s.stop {
			at.finished++
			continue
		}
		if j.cancelled.Load() {
			j.fail(core.ErrCancelled)
			break
		}
		n := uint64(1)
		if unitTime > 0 {
			n = (s.stop - first) / uint64(max(j.threads/len(j.shares), 1)*piecesPerShare)
			n = min(max(n, uint64(float64(minPieceTime)/unitTime)), uint64(float64(maxPieceTime)/unitTime))
			n = min(max(n, 1), s.stop-first)
		}
		if s.next.CompareAndSwap(first, first+n) {
			j.fail(j.task.run(t, first, first+n))
			return n
		}
	}
	return 0
}

func (j *job) fail(err error) {
	if err != nil {
		failure := err // so that only a failure allocates
		j.failure.CompareAndSwap(nil, &failure)
	}
}

func (j *job) help(t *thread, at cursor) error {
	if err := j.task.enter(t); err != nil {
		return err
	}
	defer j.task.leave(t)
	start, done, unitTime := time.Now(), uint64(0), j.unitTime
	for n := j.runPiece(t, &at, unitTime); n > 0; n = j.runPiece(t, &at, unitTime) {
		done += n
		unitTime = float64(time.Since(start)) / float64(done)
	}
	return nil
}
