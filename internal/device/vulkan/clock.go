package vulkan

import (
	"sync"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// clock turns the device's timestamps into the host's time. Each batch runs
// between being submitted and being seen to end, which bounds the difference
// of the two clocks; the estimate moves only as far as those bounds force it.
type clock struct {
	period float64 // nanoseconds a tick
	mask   uint64  // of the bits that a timestamp has

	mu sync.Mutex
	// A timestamp and its estimated time; zero at first.
	tick, time uint64
}

// place returns the times of pairs of timestamps, which were written in order during an interval.
func (c *clock) place(ticks []uint64, during core.Interval) []core.Interval {
	between := func(from, to uint64) uint64 { return uint64(float64((to-from)&c.mask) * c.period) }
	latest := during.End - min(between(ticks[0], ticks[len(ticks)-1]), during.End)

	c.mu.Lock()
	first := latest
	if c.time != 0 {
		first = min(c.time+between(c.tick, ticks[0]), latest)
	}
	first = max(first, during.Start)
	c.tick, c.time = ticks[0], first
	c.mu.Unlock()

	at := func(i int) uint64 { return min(first+between(ticks[0], ticks[i]), during.End) }
	times := make([]core.Interval, len(ticks)/stampsEach)
	for i := range times {
		times[i] = core.Interval{Start: at(stampsEach * i), End: at(stampsEach*i + 1)}
	}
	return times
}
