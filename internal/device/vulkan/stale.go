package vulkan

import (
	"sync"
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// bufferMemory is the core.DeviceMemory of a buffer or an image. It reads as zero until it is written.
//
// New memory is stale: it holds what an earlier buffer has left, of any context. Most buffers
// are first written whole, so it is zeroed only if its first use is anything else.
type bufferMemory struct {
	*allocation
	size uint64

	isFresh atomic.Bool // no stale byte is left
	mu      sync.Mutex  // held for the first use
}

func (d *device) Alloc(size uint64) (core.DeviceMemory, error) {
	// A pointer that has been in memory may reach both of two objects that meet, so a byte is left after each. A slab has one to spare.
	room := size
	if size <= maxShared {
		room++
	}
	a, err := d.allocate(room)
	if err != nil {
		return nil, err
	}
	return &bufferMemory{allocation: a, size: size}, nil
}

// overwrite calls write, which sets some bytes, and sees to it that the others are not stale.
func (m *bufferMemory) overwrite(bytes uint64, write func() error) error {
	if m.isFresh.Load() {
		return write()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.isFresh.Load() && bytes < m.size {
		if err := m.allocation.Fill(0, m.end-m.start, []byte{0}); err != nil {
			return err
		}
		m.isFresh.Store(true)
	}
	if err := write(); err != nil {
		return err
	}
	m.isFresh.Store(true)
	return nil
}

// freshen comes before any use that may read.
func (m *bufferMemory) freshen() error { return m.overwrite(0, func() error { return nil }) }

func (m *bufferMemory) Read(offset uint64, to []byte) error {
	if err := m.freshen(); err != nil {
		return err
	}
	return m.allocation.Read(offset, to)
}

func (m *bufferMemory) Write(offset uint64, from []byte) error {
	return m.overwrite(uint64(len(from)), func() error { return m.allocation.Write(offset, from) })
}

func (m *bufferMemory) Fill(offset, size uint64, pattern []byte) error {
	return m.overwrite(size, func() error { return m.allocation.Fill(offset, size, pattern) })
}

func (m *bufferMemory) Copy(offset uint64, from core.DeviceMemory, fromOffset, size uint64) error {
	source := from.(*bufferMemory)
	if err := source.freshen(); err != nil {
		return err
	}
	return m.overwrite(size, func() error { return m.allocation.Copy(offset, source.allocation, fromOffset, size) })
}
