package core

import (
	"slices"
	"time"
)

// A GPU takes 11 µs to run one launch and say so, but 1.2 µs for each of many
// in a batch. So a queue gives a Batcher the launches that follow each other
// without waiting for them, and fills one batch while another runs.
//
// A launch that has started no longer blocks its own queue's commands. That is
// safe because only later launches pass it, which the device keeps in order;
// anything else runs when no batch is left. The exception is a launch that may fail
// for its strays: what has it in a wait list must not run then, and so waits for it.
//
// Nothing in a batch can be cancelled or seen to end before the rest, and
// drivers time batches out, so they grow only while they end quickly.
const (
	maxSent    = 2
	quickBatch = 500 * time.Microsecond
)

// flight is a batch and the commands in it.
type flight struct {
	Batch
	events []*Event
}

// batches is a queue's launches that have started and not finished. It belongs
// to the goroutine that has made the queue busy.
type batches struct {
	device  Batcher // nil if it takes none
	open    flight
	sent    []flight
	size    int // at which the open batch is sent
	lastEnd uint64
}

func (b *batches) takes(e *Event) bool {
	return b.device != nil && e.code != nil && e.err == nil && len(b.sent) < maxSent
}

func (b *batches) empty() bool { return b.open.Batch == nil && len(b.sent) == 0 }

func (b *batches) add(e *Event) (err error) {
	defer contain(&err, OutOfResources, "starting a launch")
	if e.launch.Cancelled.Load() {
		return ErrCancelled
	}
	if err := e.fetchArgs(); err != nil {
		return err
	}
	if b.open.Batch == nil {
		b.open.Batch, err = b.device.NewBatch(e.Queue.Properties()&QueueProfiling != 0)
		if err != nil {
			return err
		}
	}
	if err := b.open.Add(e.code, &e.launch); err != nil {
		return err
	}
	b.open.events = append(b.open.events, e)
	if len(b.open.events) >= b.size {
		b.send()
	}
	return nil
}

func (b *batches) send() {
	b.open.Submit()
	b.sent, b.open = append(b.sent, b.open), flight{}
}

// waitForOldest returns a batch's commands when they have run.
func (b *batches) waitForOldest() ([]*Event, []Interval, error) {
	if b.open.Batch != nil {
		b.send()
	}
	oldest, start := b.sent[0], time.Now()
	b.sent = slices.Delete(b.sent, 0, 1)
	times, err := oldest.Wait()
	b.size = min(2*max(b.size, 1), MaxBatch)
	if time.Since(start) > quickBatch || b.empty() {
		b.size = 1
	}
	return oldest.events, times, err
}

// start adds a launch to the open batch. Like finishBatch, it takes and returns
// with the graph's lock held.
func (q *Queue) start(e *Event) {
	graph := &q.Context.graph
	e.advance(Running)
	graph.Unlock()
	err := q.batches.add(e)
	graph.Lock()
	if err == nil {
		e.letQueuePass()
		return
	}
	for !q.batches.empty() {
		q.finishBatch()
	}
	graph.Unlock()
	err = e.conclude(err)
	graph.Lock()
	q.retire(e, err)
}

func (q *Queue) finishBatch() {
	graph := &q.Context.graph
	graph.Unlock()
	events, times, failure := q.batches.waitForOldest()
	for i, e := range events {
		err := e.conclude(failure)
		graph.Lock()
		if i < len(times) {
			// The device's clock is matched with ours only to some microseconds.
			e.times[Running] = max(times[i].Start, e.times[Running], q.batches.lastEnd)
			e.times[Complete] = max(times[i].End, e.times[Running])
			q.batches.lastEnd = e.times[Complete]
		}
		q.retire(e, err)
		graph.Unlock()
	}
	graph.Lock()
}
