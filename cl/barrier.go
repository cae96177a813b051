package cl

import (
	"context"
	"sync"
)

// Barrier is where some goroutines meet, each once its queue has finished. The
// queues may be of different contexts and platforms. It can be used again and again.
type Barrier struct {
	parties int

	mu      sync.Mutex
	arrived int
	round   chan struct{} // closed when all have arrived
	broken  chan struct{}
	err     error
}

// NewBarrier returns a barrier for that many goroutines.
func NewBarrier(parties int) *Barrier {
	return &Barrier{parties: parties, round: make(chan struct{}), broken: make(chan struct{})}
}

// Wait finishes q, then waits until all the parties have done so. If a queue
// fails or a ctx ends, the barrier is broken: all who are waiting, or come
// later, get that error.
func (b *Barrier) Wait(ctx context.Context, q *Queue) error {
	if err := q.Finish(ctx); err != nil {
		return b.fail(err)
	}
	round := b.arrive()
	select {
	case <-round:
	case <-b.broken:
	case <-ctx.Done():
	}
	select {
	case <-round:
		return nil
	default:
		return b.fail(context.Cause(ctx))
	}
}

func (b *Barrier) arrive() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	round := b.round
	b.arrived++
	if b.arrived >= b.parties && b.err == nil {
		close(round)
		b.arrived, b.round = 0, make(chan struct{})
	}
	return round
}

// fail breaks the barrier, and returns the error that broke it first.
func (b *Barrier) fail(err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil {
		b.err = err
		close(b.broken)
	}
	return b.err
}
