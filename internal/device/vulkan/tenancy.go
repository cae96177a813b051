package vulkan

import (
	"sync"
	"sync/atomic"
)

// A shader finds in its local and private memory what earlier ones have left. Clearing that costs
// a short kernel much of its time, so it begins only when a second context launches a kernel.

// tenancy says whose launches a device has been given.
type tenancy struct {
	first    atomic.Uint64 // a core.Launch.Owner
	isShared atomic.Bool   // for good
	// A batch of the first owner's that does not clear holds this for reading. So it has ended before another owner's can start.
	alone sync.RWMutex
}

// followsOthers is asked of each launch. It reports whether the launch may run after one of another owner.
func (b *batch) followsOthers(owner uint64) bool {
	t := &b.d.tenancy
	if t.isShared.Load() {
		return true
	}
	t.first.CompareAndSwap(0, owner)
	if t.first.Load() != owner {
		t.alone.Lock()
		defer t.alone.Unlock()
		t.isShared.Store(true)
		return true
	}
	if !b.isAlone {
		b.isAlone = t.alone.TryRLock() // to wait would be a deadlock, if the queue's last batch holds it
	}
	return !b.isAlone || t.isShared.Load()
}

// admitOthers is for a batch that has ended.
func (b *batch) admitOthers() {
	if b.isAlone {
		b.d.tenancy.alone.RUnlock()
	}
}
