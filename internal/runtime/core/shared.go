package core

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/btree"

	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// sharedMemory is a context's shared virtual memory, of the coarse-grained kind. A
// device that works in host memory sees the host's addresses anyway, so an allocation
// is a buffer that is known by its address, and mapping it only orders commands.
type sharedMemory struct {
	mu          sync.Mutex
	allocations *btree.BTreeG[sharedAllocation] // by address; nil before the first
	largest     atomic.Uint64                   // of all that there have been
}

type sharedAllocation struct {
	address uintptr
	mem     *Mem
}

func (s *sharedMemory) add(address uintptr, m *Mem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.allocations == nil {
		const degree = 16
		s.allocations = btree.NewG(degree, func(a, b sharedAllocation) bool { return a.address < b.address })
	}
	s.allocations.ReplaceOrInsert(sharedAllocation{address, m})
	s.largest.Store(max(s.largest.Load(), m.Size))
}

// remove returns the allocation that started at an address, or nil.
func (s *sharedMemory) remove(address uintptr) *Mem {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.allocations == nil {
		return nil
	}
	removed, _ := s.allocations.Delete(sharedAllocation{address: address})
	return removed.mem
}

// find returns the last allocation that starts at or before an address, and how far before.
func (s *sharedMemory) find(address uintptr) (m *Mem, offset uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.allocations == nil {
		return nil, 0
	}
	s.allocations.DescendLessOrEqual(sharedAllocation{address: address}, func(a sharedAllocation) bool {
		m, offset = a.mem, uint64(address-a.address)
		return false
	})
	return m, offset
}

// SharesMemory reports whether the device has shared virtual memory.
func (d *Device) SharesMemory() bool {
	_, own := d.backend.(Allocator)
	return !own
}

func (d *Device) checkSharesMemory() error {
	if !d.SharesMemory() {
		return Errorf(InvalidOperation, "%s has no shared virtual memory", d.Name)
	}
	return nil
}

// CheckSharesMemory fails unless some device of the context has shared virtual memory.
func (c *Context) CheckSharesMemory() error {
	if slices.ContainsFunc(c.Devices, (*Device).SharesMemory) {
		return nil
	}
	return c.Devices[0].checkSharesMemory()
}

// AllocShared returns the address of new shared memory. An alignment of 0 suits any type.
func (c *Context) AllocShared(flags MemFlags, size uint64, alignment uint32) (uintptr, error) {
	if err := c.CheckSharesMemory(); err != nil {
		return 0, err
	}
	if flags&^kernelAccessFlags != 0 || bits.OnesCount32(alignment) > 1 || alignment > BaseAlign {
		return 0, Errorf(InvalidValue, "shared memory is coarse-grained, and aligned to a power of two up to %d", BaseAlign)
	}
	m, err := c.NewBuffer(flags, size, nil)
	if err != nil {
		return 0, err
	}
	m.byAddress = true
	address := hostmem.Address(m.Host())
	c.shared.add(address, m)
	return address, nil
}

// FreeShared frees an allocation, once the commands that name it have finished. Address 0 is ignored.
func (c *Context) FreeShared(address uintptr) error {
	if address == 0 {
		return nil
	}
	m := c.shared.remove(address)
	if m == nil {
		return Errorf(InvalidValue, "no shared memory of the context starts at %#x", address)
	}
	return m.Release()
}

// FindShared returns the allocation that holds size bytes at an address, and their offset in it.
func (c *Context) FindShared(address uintptr, size uint64) (*Mem, uint64, error) {
	m, offset := c.shared.find(address)
	if m == nil || m.checkRange(offset, size) != nil {
		return nil, 0, Errorf(InvalidValue, "%d bytes at %#x are not shared memory of the context", size, address)
	}
	return m, offset, nil
}

// SharedArg makes the argument for a pointer into shared memory, or a null one.
func (k *Kernel) SharedArg(index int, address uintptr) (Arg, error) {
	if err := k.Program.Context.CheckSharesMemory(); err != nil {
		return Arg{}, err
	}
	if arg, err := k.MemArg(index, nil); err != nil || address == 0 {
		return arg, err
	}
	m, offset, err := k.Program.Context.FindShared(address, 0)
	if err != nil {
		return Arg{}, k.argError(InvalidArgValue, index, "%w", err)
	}
	return Arg{Mem: m, Word: offset, set: true}, nil
}

// CopyShared copies between slices of one length, each of which is shared memory or the host's own.
func (q *Queue) CopyShared(to, from []byte, opts Enqueue) (*Event, error) {
	if err := q.Device.checkSharesMemory(); err != nil {
		return nil, err
	}
	target, source, size := hostmem.Address(to), hostmem.Address(from), uintptr(len(from))
	switch {
	case to == nil || from == nil:
		return nil, Errorf(InvalidValue, "a pointer is null")
	case source < target+size && target < source+size:
		return nil, Errorf(MemCopyOverlap, "the source and the destination overlap")
	}
	var mems []*Mem
	for _, address := range [...]uintptr{target, source} {
		if m, offset, err := q.Context.FindShared(address, 1); err == nil {
			if err := m.checkRange(offset, uint64(size)); err != nil {
				return nil, err
			}
			mems = append(mems, m)
		}
	}
	return q.submitWork(commandCopyShared, opts, func() error { hostmem.Copy(to, from); return nil }, mems...)
}

func (q *Queue) findShared(address uintptr, size uint64) (*Mem, uint64, error) {
	if err := q.Device.checkSharesMemory(); err != nil {
		return nil, 0, err
	}
	return q.Context.FindShared(address, size)
}

// FillShared is FillBuffer for shared memory.
func (q *Queue) FillShared(address uintptr, pattern []byte, size uint64, opts Enqueue) (*Event, error) {
	m, offset, err := q.findShared(address, size)
	if err != nil {
		return nil, err
	}
	return q.fill(commandFillShared, m, pattern, offset, size, opts)
}

// MapShared lets the host use shared memory once the command has finished.
func (q *Queue) MapShared(flags MapFlags, address uintptr, size uint64, opts Enqueue) (*Event, error) {
	if _, _, err := q.findShared(address, size); err != nil {
		return nil, err
	}
	if size == 0 || flags > MapWriteInvalidate {
		return nil, Errorf(InvalidValue, "a mapping needs a size, and flags that are known and agree")
	}
	return q.submitWork(commandMapShared, opts, nil)
}

// UnmapShared ends a mapping of shared memory.
func (q *Queue) UnmapShared(address uintptr, opts Enqueue) (*Event, error) {
	if _, _, err := q.findShared(address, 1); err != nil {
		return nil, err
	}
	return q.submitWork(commandUnmapShared, opts, nil)
}

// MigrateShared has nothing to move. sizes may be nil.
func (q *Queue) MigrateShared(addresses []uintptr, sizes []uint64, flags MigrateFlags, opts Enqueue) (*Event, error) {
	if err := cmp.Or(q.Device.checkSharesMemory(), flags.check(len(addresses))); err != nil {
		return nil, err
	}
	for i, address := range addresses {
		size := uint64(1)
		if sizes != nil {
			size = max(sizes[i], 1)
		}
		if _, _, err := q.Context.FindShared(address, size); err != nil {
			return nil, err
		}
	}
	return q.submitWork(commandMigrateShared, opts, nil)
}

// FreeShared frees allocations in the queue's order, or if free is not nil calls that instead.
func (q *Queue) FreeShared(addresses []uintptr, free func(), opts Enqueue) (*Event, error) {
	if err := q.Device.checkSharesMemory(); err != nil {
		return nil, err
	}
	return q.submitWork(commandFreeShared, opts, func() (err error) {
		if free != nil {
			free()
			return nil
		}
		for _, address := range addresses {
			err = cmp.Or(err, q.Context.FreeShared(address))
		}
		return err
	})
}
