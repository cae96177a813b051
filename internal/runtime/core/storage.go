package core

import (
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// place is where bytes can be: the host, or the context's allocator place-1.
type place int

const onHost place = 0

// storage is the memory of a buffer and its views: one copy on the host, and
// one on each device that has used it. It tracks which copies are current by
// byte range, since two devices may write different sub-buffers at once.
type storage struct {
	host  []byte
	block hostmem.Block

	allocators []Allocator // with none, there is nothing to track
	mu         sync.Mutex
	copies     []DeviceMemory // by place
	extents    []extent       // in order, covering the storage
}

type extent struct {
	end     uint64
	current uint64 // a bit for each place
}

func newStorage(allocators []Allocator, size uint64) *storage {
	s := &storage{allocators: allocators}
	if len(allocators) > 0 {
		s.copies = make([]DeviceMemory, len(allocators)+1)
		s.extents = []extent{{size, ^uint64(0)}} // what was never written need not move
	}
	return s
}

func placeAmong(allocators []Allocator, a Allocator) place {
	return place(slices.Index(allocators, a) + 1)
}

func (s *storage) free() {
	s.block.Free()
	for _, memory := range s.copies {
		if memory != nil {
			memory.Free()
		}
	}
}

// cut makes an extent end at the offset, and returns the index of the next one.
func (s *storage) cut(offset uint64) int {
	if offset == 0 {
		return 0
	}
	i := slices.IndexFunc(s.extents, func(e extent) bool { return e.end >= offset })
	if s.extents[i].end != offset {
		s.extents = slices.Insert(s.extents, i, extent{offset, s.extents[i].current})
	}
	return i + 1
}

// update calls change on each extent of a range, with its start, then joins equal neighbours.
func (s *storage) update(offset, size uint64, change func(start uint64, e *extent) error) (err error) {
	if len(s.allocators) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, last := s.cut(offset), s.cut(offset+size); i < last && err == nil; i++ {
		err = change(offset, &s.extents[i])
		offset = s.extents[i].end
	}
	kept := s.extents[:1]
	for _, e := range s.extents[1:] {
		if last := &kept[len(kept)-1]; last.current == e.current {
			last.end = e.end
		} else {
			kept = append(kept, e)
		}
	}
	s.extents = kept
	return err
}

func (s *storage) allocate(p place) error {
	if p != onHost && s.copies[p] == nil {
		memory, err := s.allocators[p-1].Alloc(uint64(len(s.host)))
		if err != nil {
			return Errorf(MemObjectAllocationFailure, "cannot allocate %d bytes on the device: %w", len(s.host), err)
		}
		s.copies[p] = memory
	}
	return nil
}

// holder returns a device that has a current copy of an extent that the host lacks.
func (s *storage) holder(e *extent) DeviceMemory {
	p := place(1)
	for e.current&(1<<p) == 0 {
		p++
	}
	return s.copies[p]
}

// fetch makes a range current at a place.
func (s *storage) fetch(p place, offset, size uint64) error {
	return s.update(offset, size, func(start uint64, e *extent) error {
		if err := s.allocate(p); err != nil || e.current&(1<<p) != 0 {
			return err
		}
		if e.current&(1<<onHost) == 0 {
			if err := s.holder(e).Read(start, s.host[start:e.end]); err != nil {
				return err
			}
			e.current |= 1 << onHost
		}
		if p != onHost {
			if err := s.copies[p].Write(start, s.host[start:e.end]); err != nil {
				return err
			}
		}
		e.current |= 1 << p
		return nil
	})
}

// claim readies a place to overwrite a range, whose other copies go stale. An empty range allocates nothing.
func (s *storage) claim(p place, offset, size uint64) error {
	return s.update(offset, size, func(_ uint64, e *extent) error {
		err := s.allocate(p)
		if err == nil {
			e.current = 1 << p
		}
		return err
	})
}

// noteWrite is claim for a place that needs no allocation.
func (s *storage) noteWrite(p place, offset, size uint64) {
	_ = s.claim(p, offset, size) // only allocation can fail
}

// read copies a range out from wherever it is current.
func (s *storage) read(offset uint64, to []byte) error {
	if len(s.allocators) == 0 {
		hostmem.Copy(to, s.host[offset:])
		return nil
	}
	return s.update(offset, uint64(len(to)), func(start uint64, e *extent) error {
		part := to[start-offset : e.end-offset]
		if e.current&(1<<onHost) == 0 {
			return s.holder(e).Read(start, part)
		}
		hostmem.Copy(part, s.host[start:])
		return nil
	})
}

// write copies into a range at a place.
func (s *storage) write(p place, offset uint64, from []byte) error {
	if err := s.claim(p, offset, uint64(len(from))); err != nil || len(from) == 0 {
		return err
	}
	if p != onHost {
		return s.copies[p].Write(offset, from)
	}
	hostmem.Copy(s.host[offset:], from)
	return nil
}

// copyFrom copies a range of another storage, or of this one, at a place.
func (s *storage) copyFrom(p place, offset uint64, from *storage, fromOffset, size uint64) error {
	if p == onHost {
		return from.readInto(s, offset, fromOffset, size)
	}
	if err := from.fetch(p, fromOffset, size); err != nil {
		return err
	}
	if err := s.claim(p, offset, size); err != nil || size == 0 {
		return err
	}
	return s.copies[p].Copy(offset, from.copies[p], fromOffset, size)
}

func (s *storage) readInto(to *storage, toOffset, offset, size uint64) error {
	to.noteWrite(onHost, toOffset, size)
	return s.read(offset, to.host[toOffset:toOffset+size])
}

// fill repeats a pattern over a range at a place.
func (s *storage) fill(p place, offset, size uint64, pattern []byte) error {
	if err := s.claim(p, offset, size); err != nil || size == 0 {
		return err
	}
	if p != onHost {
		return s.copies[p].Fill(offset, size, pattern)
	}
	repeat(s.host[offset:offset+size], pattern)
	return nil
}

func repeat(to, pattern []byte) {
	// Doubling stops where the source would leave the first-level cache.
	const maxSource = 16 << 10
	source := copy(to, pattern)
	for done := source; done < len(to); {
		done += copy(to[done:], to[:source])
		if done <= maxSource {
			source = done
		}
	}
}
