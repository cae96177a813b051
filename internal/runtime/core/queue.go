package core

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// QueueProperties is a cl_command_queue_properties.
type QueueProperties uint64

// The properties of a queue.
const (
	QueueOutOfOrder QueueProperties = 1 << 0
	QueueProfiling  QueueProperties = 1 << 1

	queueOnDevice QueueProperties = 3 << 2
)

// A queue's commands start one at a time, on whichever goroutine gets there
// first: one that waits for them, or else the queue's runner. Handing work to
// another thread costs more than a small launch, so the runner leaves a new
// command to a waiter for a moment, and lingers so that the next enqueue need
// not wake anybody.
const (
	runnerPatience = 3 * time.Microsecond
	runnerLinger   = 50 * time.Microsecond
	waiterPatience = 10 * time.Microsecond // about what parking and waking cost
	// A GPU leaves the processor idle, so there a waiter spins until waking would not show.
	batchPatience = time.Millisecond
)

// Queue is a command queue.
type Queue struct {
	Object
	Context *Context
	Device  *Device

	place      place
	patience   time.Duration // of a waiter
	batches    batches
	properties atomic.Uint64
	activity   atomic.Uint64 // grows whenever a command becomes ready or starts

	// Guarded by Context.graph.
	enqueued              uint64
	newest                *Event // of the unfinished commands
	barrier               *Event // the last command that all later ones follow, if unfinished
	firstReady, lastReady *Event
	busy, hasRunner       bool
	failure               error // the first since the last Finish
}

// Enqueue is what all commands take.
type Enqueue struct {
	After    []*Event // the wait list
	Event    bool     // return an event, which the caller must release
	Blocking bool     // return when the command has finished
	Awaited  bool     // the caller's next step is Event.Wait, so no runner need be woken
	// DespiteStrays lets the command run after one in its wait list that has failed only by
	// its strays, and whose other results are therefore there. It then fails in the same way.
	DespiteStrays bool
}

// NewQueue makes a queue on a device of the context, or on a part of one.
func (c *Context) NewQueue(d *Device, properties QueueProperties) (*Queue, error) {
	if indexOfDevice(c.Devices, d) < 0 {
		return nil, Errorf(InvalidDevice, "%s is not a device of the context", d.Name)
	}
	if err := properties.check(); err != nil {
		return nil, err
	}
	if err := d.hold(); err != nil {
		return nil, err
	}
	if err := c.hold(); err != nil {
		d.drop()
		return nil, err
	}
	q := &Queue{Context: c, Device: d, patience: waiterPatience}
	if a, ok := d.backend.(Allocator); ok {
		q.place = placeAmong(c.allocators, a)
	}
	q.batches.device, _ = d.backend.(Batcher)
	if q.batches.device != nil && min(runtime.GOMAXPROCS(0), runtime.NumCPU()) > 1 {
		q.patience = batchPatience
	}
	q.properties.Store(uint64(properties))
	q.init(q, InvalidCommandQueue)
	return q, nil
}

func (p QueueProperties) check() error {
	switch {
	case p&^(QueueOutOfOrder|QueueProfiling|queueOnDevice) != 0:
		return Errorf(InvalidValue, "unknown queue properties %#x", uint64(p))
	case p&queueOnDevice != 0:
		return Errorf(InvalidQueueProperties, "queues on the device are not supported")
	}
	return nil
}

func (q *Queue) destroy() {
	q.Device.drop()
	q.Context.drop()
}

// Properties returns the queue's properties.
func (q *Queue) Properties() QueueProperties { return QueueProperties(q.properties.Load()) }

// SetProperties switches properties on or off, as OpenCL 1.0 allows, and returns the old ones.
func (q *Queue) SetProperties(p QueueProperties, on bool) (QueueProperties, error) {
	if err := p.check(); err != nil {
		return 0, err
	}
	if _, err := q.Barrier(Enqueue{}); err != nil {
		return 0, err
	}
	if on {
		return QueueProperties(q.properties.Or(uint64(p))), nil
	}
	return QueueProperties(q.properties.And(^uint64(p))), nil
}

// Marker enqueues a command that completes after its wait list, or with none
// after all earlier commands.
func (q *Queue) Marker(opts Enqueue) (*Event, error) {
	return q.submit(&Event{Type: CommandMarker}, opts)
}

// Barrier is a Marker that all later commands follow.
func (q *Queue) Barrier(opts Enqueue) (*Event, error) {
	return q.submit(&Event{Type: CommandBarrier}, opts)
}

// Finish waits for the commands enqueued so far. It returns the first failure
// of a command's own work, such as a fault in a kernel, since the last Finish.
func (q *Queue) Finish() error {
	graph := &q.Context.graph
	graph.Lock()
	for limit := q.enqueued; ; {
		e := q.newest
		for e != nil && e.order > limit {
			e = e.prev
		}
		if e == nil {
			break
		}
		e.holds.Add(1) // or it might be recycled
		graph.Unlock()
		_ = e.Wait() // q.failure has the failures that count
		e.drop()
		graph.Lock()
	}
	failure := q.failure
	q.failure = nil
	graph.Unlock()
	return failure
}

// CancelAll cancels every unfinished command.
func (q *Queue) CancelAll() {
	q.Context.graph.Lock()
	defer q.Context.graph.Unlock()
	for e := q.newest; e != nil; e = e.prev {
		e.Cancel()
	}
}

// submit adds a command, whose own arguments have been checked, to the graph.
func (q *Queue) submit(e *Event, opts Enqueue) (*Event, error) {
	e.Context, e.Queue, e.despiteStrays = q.Context, q, opts.DespiteStrays
	for _, other := range opts.After {
		if other.Context != q.Context {
			return nil, Errorf(InvalidContext, "an event in the wait list belongs to another context")
		}
	}
	if err := e.holdResources(); err != nil {
		return nil, err
	}
	e.init(e, InvalidEvent) // this first reference is the scheduler's
	if opts.Event {
		e.holds.Add(1)
	}
	e.status.Store(int32(Queued))
	properties := q.Properties()
	if properties&QueueProfiling != 0 {
		e.times[Queued] = Now()
	}

	q.Context.graph.Lock()
	q.link(e, opts.After, properties&QueueOutOfOrder == 0)
	if !opts.Blocking && !opts.Awaited {
		q.ensureRunner()
	}
	q.Context.graph.Unlock()

	if opts.Blocking {
		if err := e.Wait(); err != nil {
			if opts.Event {
				e.drop()
			}
			return nil, err
		}
	}
	if !opts.Event {
		return nil, nil
	}
	return e, nil
}

func (q *Queue) link(e *Event, after []*Event, inOrder bool) {
	e.blockers = 1
	for _, other := range after {
		e.waitFor(other, true)
	}
	if q.barrier != nil {
		e.waitFor(q.barrier, false)
	}
	e.followsAll = len(after) == 0 && (e.Type == CommandMarker || e.Type == CommandBarrier)
	if e.followsAll && !inOrder {
		for other := q.newest; other != nil; other = other.prev {
			e.waitFor(other, false)
			if other.followsAll {
				break
			}
		}
	}
	if inOrder || e.Type == CommandBarrier {
		q.barrier = e
	}
	q.enqueued++
	e.order, e.prev = q.enqueued, q.newest
	if q.newest != nil {
		q.newest.next = e
	}
	q.newest = e
	e.unblock()
}

func (q *Queue) unlink(e *Event) {
	if e.prev != nil {
		e.prev.next = e.next
	}
	if e.next != nil {
		e.next.prev = e.prev
	} else {
		q.newest = e.prev
	}
	if q.barrier == e {
		q.barrier = nil
	}
	e.prev, e.next = nil, nil
}

// makeReady takes a command that nothing blocks. The caller holds the graph's lock.
func (q *Queue) makeReady(e *Event) {
	e.advance(Submitted)
	if q.firstReady == nil {
		q.firstReady = e
	} else {
		q.lastReady.nextReady = e
	}
	q.lastReady = e
	q.activity.Add(1)
}

func (q *Queue) ensureRunner() {
	if q.firstReady != nil && !q.hasRunner && !q.busy {
		q.hasRunner = true
		go q.runner()
	}
}

// runReady runs ready commands, until there is none or goal has finished. It
// takes and returns with the graph's lock held.
func (q *Queue) runReady(goal *Event) {
	if q.busy {
		return
	}
	q.busy = true
	for {
		e := q.firstReady
		wanted := e != nil && (goal == nil || !goal.Finished() && e.order <= goal.order)
		switch {
		case wanted && q.batches.takes(e):
			q.start(q.takeReady())
		case !q.batches.empty():
			q.finishBatch()
		case wanted:
			q.perform(q.takeReady())
		default:
			q.busy = false
			q.ensureRunner()
			return
		}
	}
}

func (q *Queue) takeReady() *Event {
	e := q.firstReady
	q.firstReady, e.nextReady = e.nextReady, nil
	q.activity.Add(1)
	return e
}

// perform does a command's work, unless it has inherited a failure.
func (q *Queue) perform(e *Event) {
	inherited := e.err != nil
	if !inherited {
		e.advance(Running)
	}
	q.Context.graph.Unlock()
	var err error
	if !inherited {
		err = e.doWork()
	}
	err = e.conclude(err)
	q.Context.graph.Lock()
	q.retire(e, err)
}

// retire finishes a command that has been concluded, given the failure of its own work.
func (q *Queue) retire(e *Event, err error) {
	if err != nil {
		e.err = err
		if q.failure == nil {
			q.failure = err
		}
	} else if e.err == nil {
		e.err = e.deferred
	}
	q.unlink(e)
	e.finish()
	q.dropUnlocked(e)
}

// dropUnlocked gives up the scheduler's reference. The last one may end the
// context, whose destructors must not run under the graph's lock.
func (q *Queue) dropUnlocked(e *Event) {
	q.Context.graph.Unlock()
	e.drop()
	q.Context.graph.Lock()
}

func (q *Queue) helpUntil(goal *Event) {
	if goal.Finished() {
		return
	}
	q.Context.graph.Lock()
	q.runReady(goal)
	q.Context.graph.Unlock()
	// If the runner has the command, a short one ends sooner than parking would.
	// Yielding would be parking, for a goroutine that serves a C thread.
	if !goal.Finished() {
		for start := time.Now(); !goal.Finished() && time.Since(start) < q.patience; {
		}
	}
}

func (q *Queue) runner() {
	debug.SetPanicOnFault(true) // a C caller's stray pointer fails its command, as on the caller's own thread
	graph := &q.Context.graph
	for {
		// Wait for a lull, in which no waiter is taking the commands.
		for seen := q.activity.Load() - 1; seen != q.activity.Load(); {
			seen = q.activity.Load()
			spin(runnerPatience, nil)
			graph.Lock()
			backlog := q.firstReady != nil && q.firstReady.next != nil && !q.busy
			graph.Unlock()
			if backlog {
				break
			}
		}
		graph.Lock()
		q.runReady(nil)
		// A waiter that is running kernels on the processor wants every core.
		seen, lingers := q.activity.Load(), !q.busy || q.batches.device != nil
		graph.Unlock()
		if lingers && spin(runnerLinger, func() bool { return q.activity.Load() != seen }) {
			continue
		}
		graph.Lock()
		if q.firstReady == nil || q.busy {
			q.hasRunner = false
			graph.Unlock()
			return
		}
		graph.Unlock()
	}
}

// spin waits without sleeping, until the time is up or, reporting true, done holds.
func spin(limit time.Duration, done func() bool) bool {
	for start := time.Now(); time.Since(start) < limit; runtime.Gosched() {
		if done != nil && done() {
			return true
		}
	}
	return false
}
