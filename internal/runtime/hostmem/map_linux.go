package hostmem

import (
	"math"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Under a limit, blocks leave this part of it free, up to maxHeadroom. The Go
// runtime ends the process if its heap cannot grow, which it does by 64 MiB at a time.
const (
	headroomShare = 8
	maxHeadroom   = 256 << 20
)

// Limit returns the lesser of the process's limits on addresses and on data, or math.MaxUint64.
func Limit() uint64 {
	least := uint64(math.MaxUint64)
	for _, resource := range [...]int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			least = min(least, limit.Cur)
		}
	}
	return least
}

// leavesRoom reports whether a new mapping would leave the process its headroom under a limit.
func leavesRoom(size int, limit uint64) bool {
	if limit == math.MaxUint64 {
		return true
	}
	needed := uintptr(size) + uintptr(min(limit/headroomShare, maxHeadroom))
	trial, err := unix.MmapPtr(-1, 0, nil, needed, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	return err == nil && unix.MunmapPtr(trial, needed) == nil
}

// mapGuarded returns at least size zeroed bytes.
func mapGuarded(size int, huge bool) ([]byte, error) {
	size = roundUp(size, pageSize)
	if size <= 0 { // it has overflowed
		return nil, unix.ENOMEM
	}
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size)+2*guardSize, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	mapping := unsafe.Slice((*byte)(unsafe.Add(start, guardSize)), size)
	if err := unix.Mprotect(mapping, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		unmap(mapping)
		return nil, err
	}
	// Both are only hints. In a region, a huge page would make unused and freed blocks resident.
	if huge {
		_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE)
	} else if size >= hugePage {
		_ = unix.Madvise(mapping, unix.MADV_NOHUGEPAGE)
	}
	return mapping, nil
}

func unmap(mapping []byte) {
	_ = unix.MunmapPtr(unsafe.Add(unsafe.Pointer(&mapping[0]), -guardSize), uintptr(len(mapping))+2*guardSize) // fails only for what was never mapped
}

// discard gives whole pages to the system, and leaves them zero.
func discard(pages []byte) {
	if unix.Madvise(pages, unix.MADV_DONTNEED) != nil { // the host has locked its memory
		clear(pages)
	}
}
