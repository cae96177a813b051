//go:build !linux

package pool

import (
	"sync"
	"sync/atomic"
)

// bell wakes sleeping workers.
type bell struct {
	rings atomic.Uint32
	mu    sync.Mutex
	next  chan struct{} // closed by the next ring; nil if nobody sleeps
}

func (b *bell) ring(int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rings.Add(1)
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// sleep waits for the ring after the one seen.
func (b *bell) sleep(seen uint32) {
	b.mu.Lock()
	if b.next == nil {
		b.next = make(chan struct{})
	}
	next, rung := b.next, b.rings.Load() != seen
	b.mu.Unlock()
	if !rung {
		<-next
	}
}

func yieldThread() {}
