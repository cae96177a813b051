package cl

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// Pool spreads tasks over queues, which may be of different contexts and
// platforms. A queue has one task at a time, so faster devices get more of them.
type Pool struct{ idle chan *Queue }

// NewPool returns a pool of the queues, which remain the caller's to close.
func NewPool(queues ...*Queue) *Pool {
	p := &Pool{make(chan *Queue, len(queues))}
	for _, q := range queues {
		p.idle <- q
	}
	return p
}

// Do waits for an idle queue, calls task with it, and finishes the queue. If
// ctx ends, the task's commands are cancelled, and Do waits for them to stop.
func (p *Pool) Do(ctx context.Context, task func(*Queue) error) error {
	if cap(p.idle) == 0 {
		return errorf(ErrInvalidValue, "the pool has no queues")
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case q := <-p.idle:
		defer func() { p.idle <- q }()
		err := cmp.Or(task(q), q.Finish(ctx))
		if ctx.Err() != nil {
			_ = q.Finish(context.WithoutCancel(ctx)) // the next task must not inherit the cancellation
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Each does the tasks 0 to n-1, as many at once as there are queues. The first
// failure cancels the tasks' context, and is returned when they have all ended.
func (p *Pool) Each(ctx context.Context, n int, task func(ctx context.Context, q *Queue, i int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range max(cap(p.idle), 1) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				if err := p.Do(ctx, func(q *Queue) error { return task(ctx, q, i) }); err != nil {
					cancel(err)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}
