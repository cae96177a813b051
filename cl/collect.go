package cl

import (
	"runtime"
	"sync/atomic"
)

// The collector runs when the Go heap grows, and does not see buffers. So that
// forgotten ones cannot fill the machine, it is also run when they have doubled.

// collectionSlack keeps programs with few buffers from paying for collections.
const collectionSlack = 256 << 20

// memoryGauge is the bytes of buffers and images.
type memoryGauge struct {
	now  atomic.Int64
	kept atomic.Int64 // by the last collection
}

var unmanaged memoryGauge

func (g *memoryGauge) add(bytes int64) { g.now.Add(bytes) }

func (g *memoryGauge) collectIfGrown() {
	now, kept := g.now.Load(), g.kept.Load()
	if now > 2*kept+collectionSlack && g.kept.CompareAndSwap(kept, now) {
		runtime.GC()
	}
}

// collected makes close a cleanup. Only what those free lowers the mark, so a
// program that closes its buffers is seldom made to collect.
func collected[T any](close func(T)) func(T) {
	return func(forgotten T) {
		before := unmanaged.now.Load()
		close(forgotten)
		if now := unmanaged.now.Load(); now < before {
			unmanaged.kept.Store(min(unmanaged.kept.Load(), now))
		}
	}
}
