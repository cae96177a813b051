//go:build tools

package vulkan

import "github.com/trefoil/trefoil/internal/runtime/core"

// SetLost stands in for a driver's report of a lost device, which lavapipe never makes.
func SetLost(b core.Backend, lost bool) { b.(*device).queue.lost.Store(lost) }

// StagingBuffers counts those that a device's idle streams hold, and returns how many they may.
func StagingBuffers(b core.Backend) (held, most int) {
	d := b.(*device)
	d.idleMutex.Lock()
	defer d.idleMutex.Unlock()
	for _, s := range d.idle {
		if s.staging.mapped != nil {
			held++
		}
	}
	return held, maxIdleStaging
}

// Slabs counts the slabs that some allocations lie in.
func Slabs(allocations []core.DeviceMemory) int {
	slabs := map[*buffer]bool{}
	for _, a := range allocations {
		slabs[a.(*bufferMemory).slab] = true
	}
	return len(slabs)
}

// TransferAtOnce stages a byte in each of n streams, as that many busy queues would.
func TransferAtOnce(b core.Backend, n int) error {
	if n == 0 {
		return nil
	}
	return b.(*device).withStream(func(s *stream) error {
		if _, err := s.stage(1); err != nil {
			return err
		}
		return TransferAtOnce(b, n-1)
	})
}
