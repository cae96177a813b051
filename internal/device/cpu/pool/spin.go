package pool

import (
	"time"
	_ "unsafe" // for linkname

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// yieldInterval is how often a spinning thread offers its core to others. Each offer may move it to another.
const yieldInterval = 20 * time.Microsecond

// procyield leaves the core's resources to its other hardware thread for a moment.
//
//go:linkname procyield runtime.procyield
func procyield(cycles uint32)

// spinUntil waits for a condition without sleeping, and reports whether it came within a limit.
// It does not yield to goroutines, since each time that wakes another thread.
func spinUntil(limit time.Duration, done func() bool) bool {
	start := core.Now()
	for yielded := start; !done(); procyield(2) {
		switch now := core.Now(); {
		case now-start > uint64(limit):
			return false
		case now-yielded > uint64(yieldInterval):
			yieldThread()
			yielded = now
		}
	}
	return true
}
