package core

import (
	"slices"

	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// MapFlags is a cl_map_flags.
type MapFlags uint64

// The flags of a mapping. With none, it may be read and written.
const (
	MapRead            MapFlags = 1 << 0
	MapWrite           MapFlags = 1 << 1
	MapWriteInvalidate MapFlags = 1 << 2
)

// mapping is a range of a Mem's host copy that the user has been given.
type mapping struct {
	offset, size uint64
	writes       bool
}

// MapCount returns the number of mappings that have not been unmapped.
func (m *Mem) MapCount() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.mappings)
}

// MapBuffer returns part of a buffer, which the host may use once the command has finished.
func (q *Queue) MapBuffer(m *Mem, flags MapFlags, offset, size uint64, opts Enqueue) ([]byte, *Event, error) {
	if err := q.checkBufferRange(m, offset, size); err != nil {
		return nil, nil, err
	}
	if size == 0 {
		return nil, nil, Errorf(InvalidValue, "a mapping cannot be empty")
	}
	return q.mapRange(CommandMapBuffer, m, flags, offset, size, opts)
}

// MapImage is MapBuffer for an image. The bytes have the image's own pitches.
func (q *Queue) MapImage(m *Mem, flags MapFlags, origin, region [3]uint64, opts Enqueue) ([]byte, *Event, error) {
	b, _, err := q.locate(m, origin, region)
	if err != nil {
		return nil, nil, err
	}
	return q.mapRange(CommandMapImage, m, flags, b.start, b.span, opts)
}

func (q *Queue) mapRange(t CommandType, m *Mem, flags MapFlags, offset, size uint64, opts Enqueue) ([]byte, *Event, error) {
	if flags > MapWriteInvalidate {
		return nil, nil, Errorf(InvalidValue, "map flags %#x are unknown or contradict each other", uint64(flags))
	}
	if err := m.checkHostAccess(flags&MapRead != 0, flags&^MapRead != 0); err != nil {
		return nil, nil, err
	}
	e, err := q.submitWork(t, opts, func() error {
		if flags == MapWriteInvalidate && t == CommandMapBuffer {
			return m.store.claim(onHost, m.base+offset, size)
		}
		return m.acquire(onHost, offset, size, false)
	}, m)
	if err != nil {
		return nil, nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mappings = append(m.mappings, mapping{offset, size, flags != MapRead})
	return m.Host()[offset : offset+size : offset+size], e, nil
}

// Unmap ends the mapping that starts at an address.
func (q *Queue) Unmap(m *Mem, address uintptr, opts Enqueue) (*Event, error) {
	if err := q.checkMems(m); err != nil {
		return nil, err
	}
	offset := uint64(address - hostmem.Address(m.Host()))
	m.mu.Lock()
	i := slices.IndexFunc(m.mappings, func(mp mapping) bool { return mp.offset == offset })
	if i < 0 {
		m.mu.Unlock()
		return nil, Errorf(InvalidValue, "the address is not that of a mapping of the memory object")
	}
	ended := m.mappings[i]
	m.mappings = slices.Delete(m.mappings, i, i+1)
	m.mu.Unlock()

	e, err := q.submitWork(CommandUnmapMemObject, opts, func() error {
		// Fetching here would keep a stale copy if another queue's kernel were writing.
		if ended.writes {
			m.store.noteWrite(onHost, m.base+offset, ended.size)
		}
		return nil
	}, m)
	if err != nil && !opts.Blocking {
		m.mu.Lock()
		m.mappings = append(m.mappings, ended)
		m.mu.Unlock()
	}
	return e, err
}
