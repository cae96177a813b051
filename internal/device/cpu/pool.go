package cpu

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

const (
	// soloTime is how long a job must take for helpers to be worth calling. After a
	// pause they are asleep, and waking them costs the caller up to 40 µs.
	soloTime           = 10 * time.Microsecond
	soloTimeAfterPause = 60 * time.Microsecond
	// A thread that has run out of work spins for as long as it had worked, within these
	// bounds, before it sleeps. Against 100 µs alone, that makes launches of 2 ms on 16 cores 5% faster.
	minLinger = 100 * time.Microsecond
	maxLinger = 2 * time.Millisecond
)

func linger(worked time.Duration) time.Duration { return min(max(worked, minLinger), maxLinger) }

// pool is a device's worker threads. The goroutine that runs a job works on it
// too. Workers find jobs without a lock, for which they would all queue at once.
type pool struct {
	notices [maxNotices]notice
	bell    bell          // rung for each job
	bedtime atomic.Uint64 // when a worker will be asleep, on core.Now's clock
	lent    atomic.Int32  // cores that are compiling
	size    int32
	unborn  atomic.Int32 // workers not yet started

	mu      sync.Mutex
	threads []*thread // idle
}

// maxNotices is how many jobs can have helpers at once. With more, the cores are busy anyway.
const maxNotices = 8

// notice is a place to post a job.
type notice struct {
	job   atomic.Pointer[job]
	seats atomic.Int32  // vacant, less those that are being tried; far below zero if closed
	all   int32         // the seats that the job was posted with
	left  chan struct{} // poked by a helper that leaves
	_     [104]byte
}

const closed = -1 << 30

func newPool(threads int) *pool {
	p := &pool{size: int32(threads)}
	p.unborn.Store(int32(threads - 1))
	for i := range p.notices {
		p.notices[i].left = make(chan struct{}, 1)
		p.notices[i].seats.Store(closed)
	}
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

// spareThreads is how many idle threads, beyond one for each core, keep their memory after many queues were busy at once.
const spareThreads = 16

func (p *pool) returnThread(t *thread) {
	t.trim()
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.threads) >= int(p.size)+spareThreads {
		t.block.Free()
		t.stack.Free()
		return
	}
	p.threads = append(p.threads, t)
}

// run does a job on t and on workers, and returns the nanoseconds that a unit took.
func (p *pool) run(j *job, t *thread) (unitTime float64, err error) {
	if err := j.task.enter(t); err != nil {
		return 0, err
	}
	defer j.task.leave(t)
	if j.units == 1 {
		// Reading the clock twice would be a twentieth of a tiny launch, so few of those are timed.
		const tiny, timedOneIn = 1000, 32
		if t.tinyJobs++; j.unitTime > 0 && j.unitTime < tiny && t.tinyJobs%timedOneIn != 0 {
			return j.unitTime, j.task.run(t, 0, 1)
		}
		start := core.Now()
		err = j.task.run(t, 0, 1)
		return float64(core.Now() - start), err
	}
	j.failure.Store(nil)
	start, longTime := core.Now(), soloTime
	if start > p.bedtime.Load() {
		longTime = soloTimeAfterPause
	}
	unitTime = j.unitTime
	isLong := time.Duration(unitTime*float64(j.units)) > longTime
	if j.inOrder || !isLong {
		j.divide(1)
	} else {
		j.divide(int(min(uint64(j.threads), j.units)))
	}
	var posted *notice
	if isLong || unitTime == 0 {
		posted = p.post(j)
		start = core.Now()
	}
	var at cursor
	var elapsed time.Duration
	for done := uint64(0); ; {
		n := j.runPiece(t, &at, unitTime)
		if n == 0 {
			break
		}
		done, elapsed = done+n, time.Duration(core.Now()-start)
		if unitTime = float64(elapsed) / float64(done); posted == nil && elapsed > longTime && done < j.units {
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

// post calls for helpers, if the job can use any.
func (p *pool) post(j *job) *notice {
	seats := int32(min(uint64(j.threads), j.units)) - 1
	for i := 0; i < maxNotices && seats > 0; i++ {
		n := &p.notices[i]
		if !n.job.CompareAndSwap(nil, j) {
			continue
		}
		n.all = seats
		n.seats.Add(seats - closed)
		p.bell.ring(int(seats))
		for ; seats > 0 && p.unborn.Load() > 0; seats-- {
			if home := p.unborn.Add(-1); home >= 0 {
				go p.work(int(home) + 1)
			}
		}
		return n
	}
	return nil
}

// withdraw closes a job to new helpers, and waits for those that it has.
func (n *notice) withdraw(worked time.Duration) {
	n.seats.Add(closed - n.all)
	if isEmpty := func() bool { return n.seats.Load() == closed }; !spinUntil(linger(worked), isEmpty) {
		for !isEmpty() {
			<-n.left
		}
	}
	n.job.Store(nil)
}

func (p *pool) work(home int) {
	t := &thread{}
	for {
		seen, start := p.bell.rings.Load(), core.Now()
		for i := range p.notices {
			p.answer(&p.notices[i], t, home)
		}
		t.trim()
		worked := time.Duration(core.Now() - start)
		if home == 1 { // the host's other threads and the queue's runner need a core, or they delay each other
			worked = 0
		}
		if !spinUntil(linger(worked), func() bool { return p.bell.rings.Load() != seen }) {
			p.bell.sleep(seen)
		}
	}
}

// borrowCore keeps a worker idle while other work is done. If they shared a core,
// a launch would wait for the units that the worker held when it lost its turn.
func (p *pool) borrowCore(work func()) {
	p.lent.Add(1)
	defer func() {
		p.lent.Add(-1)
		p.bell.ring(1)
	}()
	work()
}

// answer helps with the notice's job, if there is one with a vacant seat, and a core to spare.
func (p *pool) answer(n *notice, t *thread, home int) {
	if n.seats.Load() <= 0 {
		return
	}
	if vacant := n.seats.Add(-1); vacant >= 0 && n.all-vacant < p.size-min(p.lent.Load(), (p.size-1)/2) {
		j := n.job.Load()
		j.fail(j.help(t, cursor{home: home}))
	}
	n.seats.Add(1)
	select {
	case n.left <- struct{}{}:
	default:
	}
}
