package jit

import (
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/trefoil/trefoil/internal/runtime/hostmem"
	"github.com/trefoil/trefoil/internal/runtime/spans"
)

const (
	maxArenaSize = 1 << 30
	// Under a limit on memory, the arena takes at most this part of it.
	arenaShare = 32

	writable   = unix.PROT_READ | unix.PROT_WRITE
	executable = unix.PROT_READ | unix.PROT_EXEC
)

// arena is the one range of addresses that all code lies in, so that the signal handler can tell our
// faults from the host's by a comparison. Its free pages are executable too, so that it stays one mapping.
type arena struct {
	memory []byte
	// isShared is for a process that may not make written pages executable, as under PR_SET_MDWE or
	// systemd's MemoryDenyWriteExecute. Its pages are written through a second, passing mapping.
	isShared bool

	mu   sync.Mutex
	free spans.Heap[*arena]
}

// The signal handler reads these. Until there is an arena, no code lies within them.
var arenaStart, arenaSize uintptr //nolint:unused // the linter does not read assembly

var theArena = sync.OnceValues(func() (*arena, error) {
	size := int(min(hostmem.Limit()/arenaShare, maxArenaSize)) &^ (os.Getpagesize() - 1)
	a, err := newArena(size, false)
	if err != nil {
		a, err = newArena(size, true)
	}
	if err == nil {
		arenaStart, arenaSize = hostmem.Address(a.memory), uintptr(size)
	}
	return a, err
})

// Available reports whether this process may run generated code.
func Available() bool {
	_, err := theArena()
	return err == nil
}

// newArena fails unless the process can also put code into it.
func newArena(size int, isShared bool) (*arena, error) {
	kind := unix.MAP_PRIVATE
	if isShared {
		kind = unix.MAP_SHARED
	}
	memory, err := unix.Mmap(-1, 0, size, executable, kind|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	a := &arena{memory: memory, isShared: isShared}
	// The write also gives all later parts one anon_vma, without which Linux would not join them again.
	if err := a.edit(memory[:os.Getpagesize()], func(page []byte) { page[0] = 0 }); err != nil {
		_ = unix.Munmap(memory) // it was mapped just now
		return nil, err
	}
	a.free.Add(a, 0, uint64(size))
	return a, nil
}

// edit calls change with a writable view of pages that no thread is running.
func (a *arena) edit(pages []byte, change func(view []byte)) error {
	if !a.isShared {
		if err := unix.Mprotect(pages, writable); err != nil {
			return err
		}
		change(pages)
		return unix.Mprotect(pages, executable)
	}
	// With an old size of 0, mremap maps the same shared pages once more.
	start, err := unix.MremapPtr(unsafe.Pointer(&pages[0]), 0, nil, uintptr(len(pages)), unix.MREMAP_MAYMOVE)
	if err != nil {
		return err
	}
	defer func() { _ = unix.MunmapPtr(start, uintptr(len(pages))) }()
	view := unsafe.Slice((*byte)(start), len(pages))
	if err := unix.Mprotect(view, writable); err != nil {
		return err
	}
	change(view)
	return nil
}

func pagesOf(s *spans.Span[*arena]) []byte { return s.Region.memory[s.Start:s.End] }

// take lends whole pages for size bytes, or returns nil.
func (a *arena) take(size int) *spans.Span[*arena] {
	page := os.Getpagesize()
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.free.Take(uint64((size + page - 1) / page * page))
}

func (a *arena) release(s *spans.Span[*arena]) {
	// If this fails, the pages merely stay resident until they are used again.
	if a.isShared {
		_ = a.edit(pagesOf(s), func(view []byte) { _ = unix.Madvise(view, unix.MADV_REMOVE) })
	} else {
		_ = unix.Madvise(pagesOf(s), unix.MADV_DONTNEED)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.free.Give(s)
}
