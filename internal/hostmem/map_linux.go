package hostmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// guardSize is the read-only stretch on each side of a mapping, where a stray store faults. Loads
// are let through, since real kernels, such as OpenCV's filters, read up to hundreds of rows too far and ignore them.
const guardSize = 1 << 20

// mapGuarded returns at least size zeroed bytes.
func mapGuarded(size int, huge bool) ([]byte, error) {
	page := os.Getpagesize()
	size = (size + page - 1) / page * page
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
	if huge {
		_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) // only a hint
	}
	return mapping, nil
}

func unmap(mapping []byte) {
	_ = unix.MunmapPtr(unsafe.Add(unsafe.Pointer(&mapping[0]), -guardSize), uintptr(len(mapping))+2*guardSize) // fails only for what was never mapped
}
