package hostmem

import (
	"os"

	"golang.org/x/sys/unix"
)

// guardSize is the inaccessible stretch after a mapping, which turns a modest
// overrun into a fault.
const guardSize = 64 << 10

// mapGuarded returns at least size zeroed bytes; the capacity includes the guard.
func mapGuarded(size int, huge bool) ([]byte, error) {
	page := os.Getpagesize()
	size = (size + page - 1) / page * page
	mapping, err := unix.Mmap(-1, 0, size+guardSize, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	if err := unix.Mprotect(mapping[:size], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		unmap(mapping)
		return nil, err
	}
	if huge {
		_ = unix.Madvise(mapping[:size], unix.MADV_HUGEPAGE) // only a hint
	}
	return mapping[:size], nil
}

func unmap(mapping []byte) {
	_ = unix.Munmap(mapping[:cap(mapping)]) // fails only for what was never mapped
}
