package hostmem

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// The host may have used most of the process's mappings, and guarded blocks would then take the last
// ones from the Go runtime. Linux does not say how many are left, so some are held to be let go in that case.
const reservedMappings = 128

var reserve struct {
	once  sync.Once
	pages atomic.Pointer[[]byte]
}

// mapStripes takes n mappings, or returns nil.
func mapStripes(n int) []byte {
	pages, err := unix.Mmap(-1, 0, n*pageSize, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil
	}
	for i := 1; i < n; i += 2 {
		if unix.Mprotect(pages[i*pageSize:][:pageSize], unix.PROT_READ) != nil {
			_ = unix.Munmap(pages) // it was mapped just now
			return nil
		}
	}
	return pages
}

// hasSpareMappings makes the reserve at its first call, and reports whether it is still held.
func hasSpareMappings() bool {
	reserve.once.Do(func() {
		if pages := mapStripes(reservedMappings); pages != nil {
			reserve.pages.Store(&pages)
		}
	})
	return reserve.pages.Load() != nil
}

// spendReserveIfShort is for after a failure to map, which may also be for want of memory.
func spendReserveIfShort() {
	const few = 8
	if trial := mapStripes(few); trial != nil {
		_ = unix.Munmap(trial) // it was mapped just now
	} else if pages := reserve.pages.Swap(nil); pages != nil {
		_ = unix.Munmap(*pages)
	}
}
