package core

import (
	"math/bits"
	"sync"

	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// MemFlags is a cl_mem_flags.
type MemFlags uint64

// The flags of memory objects.
const (
	MemReadWrite     MemFlags = 1 << 0
	MemWriteOnly     MemFlags = 1 << 1
	MemReadOnly      MemFlags = 1 << 2
	MemUseHostPtr    MemFlags = 1 << 3
	MemAllocHostPtr  MemFlags = 1 << 4
	MemCopyHostPtr   MemFlags = 1 << 5
	MemHostWriteOnly MemFlags = 1 << 7
	MemHostReadOnly  MemFlags = 1 << 8
	MemHostNoAccess  MemFlags = 1 << 9

	kernelAccessFlags = MemReadWrite | MemWriteOnly | MemReadOnly
	hostPtrFlags      = MemUseHostPtr | MemAllocHostPtr | MemCopyHostPtr
	hostAccessFlags   = MemHostWriteOnly | MemHostReadOnly | MemHostNoAccess
)

// Check reports unknown or contradictory flags.
func (f MemFlags) Check() error {
	several := func(group MemFlags) bool { return bits.OnesCount64(uint64(f&group)) > 1 }
	if f&^(kernelAccessFlags|hostPtrFlags|hostAccessFlags) != 0 || several(kernelAccessFlags) ||
		several(hostAccessFlags) || f&MemUseHostPtr != 0 && several(hostPtrFlags) {
		return Errorf(InvalidValue, "memory flags %#x are unknown or contradict each other", uint64(f))
	}
	return nil
}

// inherit returns the flags of an object that is a view of parent's memory.
func (f MemFlags) inherit(parent MemFlags) (MemFlags, error) {
	if err := f.Check(); err != nil {
		return 0, err
	}
	for _, group := range [...]MemFlags{kernelAccessFlags, hostAccessFlags} {
		own, limit := f&group, parent&group
		if own == 0 {
			f |= limit
		} else if own != limit && limit&^MemReadWrite != 0 && own != MemHostNoAccess {
			return 0, Errorf(InvalidValue, "memory flags %#x allow more than the parent's, %#x", uint64(f), uint64(parent))
		}
	}
	if f&hostPtrFlags != 0 {
		return 0, Errorf(InvalidValue, "a view of a buffer takes no host pointer flags")
	}
	return f | parent&hostPtrFlags, nil
}

// Mem is a buffer, a sub-buffer or an image.
type Mem struct {
	Object
	Context *Context
	Flags   MemFlags
	Size    uint64
	Parent  *Mem   // of a sub-buffer, or of an image made from a buffer
	Offset  uint64 // within the parent
	Image   *Image // nil for a buffer

	store       *storage
	base        uint64 // within store
	byAddress   bool   // an allocation of shared virtual memory
	destructors destructors

	mu       sync.Mutex
	mappings []mapping
}

// NewBuffer makes a buffer. host is the memory that MemUseHostPtr or
// MemCopyHostPtr names, and else nil; it may be longer than size.
func (c *Context) NewBuffer(flags MemFlags, size uint64, host []byte) (*Mem, error) {
	if err := flags.Check(); err != nil {
		return nil, err
	}
	if limit := c.greatest(func(d *Device) uint64 { return d.MaxAlloc }); size == 0 || size > limit {
		return nil, Errorf(InvalidBufferSize, "a buffer must have 1 to %d bytes, not %d", limit, size)
	}
	if err := checkHostPtr(flags, host, size); err != nil {
		return nil, err
	}
	if m, offset := c.shared.find(hostmem.Address(host)); m != nil && offset < m.Size && size > m.Size-offset {
		return nil, Errorf(InvalidBufferSize, "a buffer of %d bytes is larger than the shared memory that it is made from", size)
	}
	m, err := c.newMem(flags, size, host)
	if err == nil && flags&MemCopyHostPtr != 0 {
		hostmem.Copy(m.Host(), host)
		m.store.noteWrite(onHost, 0, size)
	}
	return m, err
}

func checkHostPtr(flags MemFlags, host []byte, size uint64) error {
	if wanted := flags&(MemUseHostPtr|MemCopyHostPtr) != 0; wanted != (host != nil) {
		return Errorf(InvalidHostPtr, "host memory must be given exactly when the flags say to use or copy it")
	} else if wanted && uint64(len(host)) < size {
		return Errorf(InvalidHostPtr, "%d bytes of host memory are needed, not %d", size, len(host))
	}
	return nil
}

func (c *Context) newMem(flags MemFlags, size uint64, host []byte) (*Mem, error) {
	if flags&kernelAccessFlags == 0 {
		flags |= MemReadWrite
	}
	if err := c.hold(); err != nil {
		return nil, err
	}
	s := newStorage(c.allocators, size)
	if flags&MemUseHostPtr != 0 {
		s.host = host[:size:size]
		s.noteWrite(onHost, 0, size)
	} else {
		var err error
		s.block, err = hostmem.Alloc(int(size))
		if err != nil {
			c.drop()
			return nil, Errorf(MemObjectAllocationFailure, "cannot allocate %d bytes: %w", size, err)
		}
		s.host = s.block.Bytes
		if len(c.allocators) == 0 { // else the host's copy may never be used
			s.block.TouchSoon()
		}
	}
	m := &Mem{Context: c, Flags: flags, Size: size, store: s}
	m.init(m, InvalidMemObject)
	return m, nil
}

// NewSubBuffer makes a view of part of a buffer.
func (m *Mem) NewSubBuffer(flags MemFlags, offset, size uint64) (*Mem, error) {
	if m.Image != nil || m.Parent != nil {
		return nil, Errorf(InvalidMemObject, "a sub-buffer is made from a whole buffer")
	}
	flags, err := flags.inherit(m.Flags)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, Errorf(InvalidBufferSize, "a sub-buffer cannot be empty")
	}
	if err := m.checkRange(offset, size); err != nil {
		return nil, err
	}
	if offset%BaseAlign != 0 {
		return nil, Errorf(MisalignedSubBufferOffset, "a sub-buffer starts at a multiple of %d bytes, not at %d", BaseAlign, offset)
	}
	return m.newView(flags, offset, size)
}

func (m *Mem) newView(flags MemFlags, offset, size uint64) (*Mem, error) {
	if err := m.hold(); err != nil {
		return nil, err
	}
	view := &Mem{Context: m.Context, Flags: flags, Size: size, Parent: m, Offset: offset, store: m.store, base: m.base + offset}
	view.init(view, InvalidMemObject)
	return view, nil
}

func (m *Mem) checkRange(offset, size uint64) error {
	if offset > m.Size || size > m.Size-offset {
		return Errorf(InvalidValue, "%d bytes at offset %d lie outside a buffer of %d bytes", size, offset, m.Size)
	}
	return nil
}

func (m *Mem) checkHostAccess(read, write bool) error {
	switch {
	case read && m.Flags&(MemHostWriteOnly|MemHostNoAccess) != 0:
		return Errorf(InvalidOperation, "the memory object's flags forbid the host to read it")
	case write && m.Flags&(MemHostReadOnly|MemHostNoAccess) != 0:
		return Errorf(InvalidOperation, "the memory object's flags forbid the host to write it")
	}
	return nil
}

// Host returns the object's bytes in host memory. They are current during a
// command on a device that works in host memory.
func (m *Mem) Host() []byte { return m.store.host[m.base : m.base+m.Size : m.base+m.Size] }

// Overlaps reports whether two objects are views of some of the same bytes. The other may be nil.
func (m *Mem) Overlaps(other *Mem) bool {
	return other != nil && m.store == other.store && m.base < other.base+other.Size && other.base < m.base+m.Size
}

// On returns where the object lies in a device's memory, during a launch there.
func (m *Mem) On(a Allocator) (DeviceMemory, uint64) {
	return m.store.copies[placeAmong(m.store.allocators, a)], m.base
}

// AddDestructor registers a function to call when the object dies. The last
// one added is called first.
func (m *Mem) AddDestructor(f func()) { m.destructors.add(f) }

func (m *Mem) destroy() {
	m.destructors.run()
	if m.Parent != nil {
		m.Parent.drop()
		return
	}
	m.store.free()
	m.Context.drop()
}
