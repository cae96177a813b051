package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/core"
)

const (
	// soloTime is how long a job must take for helpers to be worth calling:
	// waking one costs the caller several microseconds.
	soloTime = 20 * time.Microsecond
	// workerLinger is how long a worker spins for another job before it parks.
	workerLinger = 100 * time.Microsecond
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

// job is a task being shared out. Units are taken in order, so a work-group
// that waits for an earlier one is sure to see it run.
type job struct {
	task      task
	units     uint64
	threads   int
	unitTime  float64 // expected, in nanoseconds; 0 if unknown
	cancelled *atomic.Bool

	next    atomic.Uint64
	helpers atomic.Int32 // now at work
	vacant  int          // places for helpers; guarded by pool.mu
	failure atomic.Pointer[error]
	left    chan struct{} // poked by a helper that leaves
}

// pool is a device's worker threads. The goroutine that runs a job works on it too.
type pool struct {
	mu      sync.Mutex
	wake    sync.Cond
	jobs    []*job
	posted  atomic.Uint64
	unborn  int // workers not yet started
	parked  int
	threads []*thread // idle
}

func newPool(threads int) *pool {
	p := &pool{unborn: threads - 1}
	p.wake.L = &p.mu
	return p
}

func (p *pool) takeThread() *thread {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.threads); n > 0 {
		t := p.threads[n-1]
		p.threads = p.threads[:n-1]
		return t
	}
	return &thread{}
}

func (p *pool) returnThread(t *thread) {
	t.trim()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.threads = append(p.threads, t)
}

// run does a job on t and on workers, and returns the nanoseconds that a unit took.
func (p *pool) run(j *job, t *thread) (unitTime float64, err error) {
	if err := j.task.enter(t); err != nil {
		return 0, err
	}
	defer j.task.leave(t)
	if j.units == 1 {
		start := core.Now()
		err = j.task.run(t, 0, 1)
		return float64(core.Now() - start), err
	}
	j.next.Store(0)
	j.failure.Store(nil)
	start, done, shared := time.Now(), uint64(0), false
	expected := time.Duration(j.unitTime * float64(j.units))
	unitTime = j.unitTime
	for elapsed := time.Duration(0); ; {
		if !shared && j.threads > 1 && (j.unitTime == 0 || max(expected, elapsed) > soloTime) {
			p.post(j)
			shared = true
		}
		n := j.runPiece(t, unitTime)
		if n == 0 {
			break
		}
		done, elapsed = done+n, time.Since(start)
		unitTime = float64(elapsed) / float64(done)
	}
	if shared {
		p.withdraw(j)
	}
	if failure := j.failure.Load(); failure != nil {
		return 0, *failure
	}
	return unitTime, nil
}

// runPiece takes some units and runs them. It returns how many: 0 at the end.
func (j *job) runPiece(t *thread, unitTime float64) uint64 {
	for j.failure.Load() == nil {
		first := j.next.Load()
		if first == j.units {
			break
		}
		if j.cancelled.Load() {
			j.fail(core.ErrCancelled)
			break
		}
		n := uint64(1)
		if unitTime > 0 {
			n = (j.units - first) / uint64(j.threads*piecesPerShare)
			n = min(max(n, uint64(float64(minPieceTime)/unitTime)), uint64(float64(maxPieceTime)/unitTime))
			n = min(max(n, 1), j.units-first)
		}
		if j.next.CompareAndSwap(first, first+n) {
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

func (p *pool) post(j *job) {
	if j.left == nil {
		j.left = make(chan struct{}, 1)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	j.vacant = int(min(uint64(j.threads), j.units)) - 1
	p.jobs = append(p.jobs, j)
	p.posted.Add(1)
	for i := range j.vacant {
		if i < p.parked {
			p.wake.Signal()
		} else if p.unborn > 0 {
			p.unborn--
			go p.work()
		}
	}
}

// withdraw closes a job to new helpers, and waits for those that it has.
func (p *pool) withdraw(j *job) {
	p.mu.Lock()
	for i, other := range p.jobs {
		if other == j {
			p.jobs = append(p.jobs[:i], p.jobs[i+1:]...)
			break
		}
	}
	p.mu.Unlock()
	for start := time.Now(); j.helpers.Load() > 0; {
		if time.Since(start) > workerLinger {
			<-j.left
		}
	}
}

func (p *pool) work() {
	t := &thread{}
	for {
		j := p.awaitJob()
		left := j.left
		j.fail(j.help(t))
		j.helpers.Add(-1)
		select {
		case left <- struct{}{}:
		default:
		}
		t.trim()
	}
}

func (j *job) help(t *thread) error {
	if err := j.task.enter(t); err != nil {
		return err
	}
	defer j.task.leave(t)
	start, done, unitTime := time.Now(), uint64(0), j.unitTime
	for n := j.runPiece(t, unitTime); n > 0; n = j.runPiece(t, unitTime) {
		done += n
		unitTime = float64(time.Since(start)) / float64(done)
	}
	return nil
}

func (p *pool) awaitJob() *job {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		for _, j := range p.jobs {
			if j.vacant > 0 && j.next.Load() < j.units {
				j.vacant--
				j.helpers.Add(1)
				return j
			}
		}
		seen := p.posted.Load()
		p.mu.Unlock()
		for start := time.Now(); p.posted.Load() == seen && time.Since(start) < workerLinger; {
			runtime.Gosched()
		}
		p.mu.Lock()
		if p.posted.Load() == seen {
			p.parked++
			p.wake.Wait()
			p.parked--
		}
	}
}
