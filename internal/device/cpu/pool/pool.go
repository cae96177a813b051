// Package pool spreads work over threads, with little enough delay to suit jobs of a few microseconds.
//
// It takes a Job: a Task, and a number of units that the task can run in any ranges. It returns when all have
// run, with the time that a unit took. It knows nothing of kernels. It guarantees that:
//
//   - Each unit runs once, unless the job fails or is cancelled. Then no further range of units is begun.
//   - The caller works on its own job, and never needs a worker. So any number of goroutines may run jobs at once.
//   - The units of a job that is InOrder begin in order, so one may wait for an earlier one.
//   - Jobs that run at once share the workers equally, and leave room for other goroutines (fairness.go).
//   - A job that is used again allocates nothing, and one that is known to be short wakes no worker.
//
// Each thread starts on the same share of every job, so that a series of jobs finds its data in that core's
// cache, and then helps with the other shares (job.go). A worker that has run out of work spins for a while
// (spin.go), and then sleeps until the bell rings for another job (bell_linux.go). If Linux wakes it on its
// waker's core, it moves off that (placement_linux.go). Workers start when they are first needed, and never end.
package pool

import (
	"context"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

const (
	// soloTime is how long a job must take for workers to be worth calling. After a
	// pause they are asleep, and waking them costs the caller up to 40 µs.
	soloTime           = 10 * time.Microsecond
	soloTimeAfterPause = 60 * time.Microsecond
	// A thread that has run out of work spins for as long as it had worked, within these
	// bounds, before it sleeps. Against 100 µs alone, that makes launches of 2 ms on 16 cores 5% faster.
	minLinger = 100 * time.Microsecond
	maxLinger = 2 * time.Millisecond
)

func linger(worked time.Duration) time.Duration { return min(max(worked, minLinger), maxLinger) }

// Thread is the memory that one goroutine needs to run tasks. Each worker has its own,
// and the caller of Run takes one from the pool.
type Thread interface {
	// Trim frees what is too large to keep between jobs.
	Trim()
	// Free frees the rest. The thread is not used again.
	Free()
}

// Pool is a set of workers. They find jobs without a lock, for which they would all queue at once.
type Pool[T Thread] struct {
	notices  [maxNotices]notice[T]
	bell     bell          // rung for each job
	bedtime  atomic.Uint64 // when a worker will be asleep, on core.Now's clock
	borrowed atomic.Int32  // cores: see BorrowCore
	size     int32
	unborn   atomic.Int32 // workers not yet started

	newThread func() T
	mu        sync.Mutex
	idle      []T
	callers   int // that have taken a thread
}

// maxNotices is how many jobs can have workers at once. With more, the cores are busy anyway.
const maxNotices = 8

// notice is a place to post a job, with a seat for each worker that the job can use.
type notice[T Thread] struct {
	job       atomic.Pointer[Job[T]]
	seats     atomic.Int32  // vacant, less those that are being tried; far below zero if closed
	all       int32         // the seats that the job was posted with
	left      chan struct{} // poked by a worker that leaves
	workers   atomic.Int32  // that are helping
	isDrained atomic.Bool   // a worker has found no units left
	_         [96]byte      // keeps notices out of each other's cache lines
}

// closed is added to the seats of a notice that takes no more workers.
const closed = -1 << 30

// New returns a pool for a number of cores. It has one worker fewer, since the caller of Run works too.
func New[T Thread](cores int, newThread func() T) *Pool[T] {
	p := &Pool[T]{size: int32(cores), newThread: newThread}
	p.unborn.Store(int32(cores - 1))
	for i := range p.notices {
		p.notices[i].left = make(chan struct{}, 1)
		p.notices[i].seats.Store(closed)
	}
	return p
}

// TakeThread returns a thread for the caller to run jobs on, until it calls ReturnThread.
func (p *Pool[T]) TakeThread() T {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.callers++
	if n := len(p.idle); n > 0 {
		t := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return t
	}
	return p.newThread()
}

// spareThreads is how many idle threads, beyond one for each core, keep their memory after many callers were busy at once.
const spareThreads = 16

// ReturnThread keeps a thread for a later caller, or frees it.
func (p *Pool[T]) ReturnThread(t T) {
	t.Trim()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.callers--
	if len(p.idle) >= int(p.size)+spareThreads {
		t.Free()
		return
	}
	p.idle = append(p.idle, t)
}

// Run does a job on t and on workers, and returns the nanoseconds that a unit took.
func (p *Pool[T]) Run(j *Job[T], t T) (unitTime float64, err error) {
	if err := j.Task.Enter(t); err != nil {
		return 0, err
	}
	defer j.Task.Leave(t)
	if j.Units == 1 {
		return p.runOnlyUnit(j, t)
	}
	j.failure.Store(nil)
	start, longTime := core.Now(), soloTime
	if start > p.bedtime.Load() {
		longTime = soloTimeAfterPause
	}
	unitTime = j.UnitTime
	isLong := unitTime*float64(j.Units) > float64(longTime)
	if j.InOrder || !isLong {
		j.divide(1)
	} else {
		j.divide(int(min(uint64(j.Threads), j.Units)))
	}
	var posted *notice[T]
	if isLong || unitTime == 0 {
		posted = p.post(j)
		start = core.Now()
	}
	var at cursor
	var held holding
	var elapsed time.Duration
	for done := uint64(0); ; {
		n := p.runPiece(j, t, &at, &held, unitTime)
		if n == 0 {
			break
		}
		done, elapsed = done+n, time.Duration(core.Now()-start)
		unitTime = float64(elapsed) / float64(done)
		if posted == nil && elapsed > longTime && done < j.Units { // it is longer than was expected
			posted = p.post(j)
		}
	}
	if posted != nil {
		posted.withdraw(elapsed)
		elapsed = time.Duration(core.Now() - start)
	}
	p.bedtime.Store(start + uint64(elapsed+minLinger))
	if failure := j.failure.Load(); failure != nil {
		return 0, *failure
	}
	return unitTime, nil
}

// post calls for workers. It returns nil if the job can use none, or if every notice is taken.
func (p *Pool[T]) post(j *Job[T]) *notice[T] {
	seats := int32(min(uint64(j.Threads), j.Units)) - 1
	for i := 0; i < maxNotices && seats > 0; i++ {
		n := &p.notices[i]
		isOurs := n.job.CompareAndSwap(nil, j)
		if !isOurs {
			continue
		}
		n.all = seats
		n.isDrained.Store(false)
		n.seats.Add(seats - closed)
		p.bell.ring(int(seats))
		for ; seats > 0 && p.unborn.Load() > 0; seats-- {
			home := p.unborn.Add(-1)
			if home >= 0 {
				go p.work(int(home) + 1)
			}
		}
		return n
	}
	return nil
}

// withdraw closes a job to new workers, and waits for those that it has.
func (n *notice[T]) withdraw(worked time.Duration) {
	n.seats.Add(closed - n.all)
	isEmpty := func() bool { return n.seats.Load() == closed }
	if !spinUntil(linger(worked), isEmpty) {
		for !isEmpty() {
			<-n.left
		}
	}
	n.job.Store(nil)
}

// worker is what a worker keeps from job to job.
type worker[T Thread] struct {
	thread T
	home   int // the share on which it starts each job; share 0 is the caller's
	held   holding
}

// work is the life of a worker.
func (p *Pool[T]) work(home int) {
	// It would otherwise keep for ever the profile labels of the job that happened to start it.
	pprof.SetGoroutineLabels(context.Background())
	w := &worker[T]{thread: p.newThread(), home: home}
	for {
		seen, start := p.bell.rings.Load(), core.Now()
		for i := 0; i < maxNotices; i++ {
			for n := p.answer(&p.notices[i], w); n != nil; n = p.answer(n, w) {
				i = -1 // it has left a job unfinished, so it looks at them all again
			}
		}
		w.thread.Trim()
		worked := time.Duration(core.Now() - start)
		if home == 1 { // one worker sleeps soon: the process's other threads need a core, or they delay each other
			worked = 0
		}
		if !spinUntil(linger(worked), func() bool { return p.bell.rings.Load() != seen }) {
			p.bell.sleep(seen)
		}
	}
}

// BorrowCore keeps a worker idle while the caller does other work. If the two shared a core, a job would
// wait for the units that the worker held when the system paused it. At most half of the workers are kept idle.
func (p *Pool[T]) BorrowCore(work func()) {
	p.borrowed.Add(1)
	defer func() {
		p.borrowed.Add(-1)
		p.bell.ring(1)
	}()
	work()
}

// answer helps with the notice's job, if there is one with a vacant seat, and a core to spare.
// It returns the notice that the worker has left it for, or nil.
func (p *Pool[T]) answer(n *notice[T], w *worker[T]) (needier *notice[T]) {
	if n.seats.Load() <= 0 {
		return nil
	}
	vacant := n.seats.Add(-1)
	if vacant >= 0 && n.all-vacant < p.size-min(p.borrowed.Load(), (p.size-1)/2) {
		n.workers.Add(1)
		needier = p.help(n, w)
		if needier == nil {
			n.isDrained.Store(true)
		}
		n.workers.Add(-1)
	}
	n.seats.Add(1)
	select {
	case n.left <- struct{}{}:
	default:
	}
	return needier
}
