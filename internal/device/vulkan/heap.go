package vulkan

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/core"
	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
)

// Drivers allow few allocations and take long over each, so small ones share slabs.
const (
	allocationUnit = 2 * core.BaseAlign
	slabSize       = 32 << 20
	maxShared      = slabSize / 4
)

// buffer is one Vulkan allocation.
type buffer struct {
	handle  vk.Buffer
	memory  vk.DeviceMemory
	address uint64 // if it is on the device
	mapped  []byte // if it is for staging
}

var errNoMemoryType = errors.New("the device has no suitable type of memory")

func (d *device) newBuffer(size uint64, staging bool) (b buffer, err error) {
	defer func() {
		if err != nil {
			d.freeBuffer(b)
			b = buffer{}
		}
	}()
	const visible = vk.MemoryPropertyHostVisibleBit | vk.MemoryPropertyHostCoherentBit
	usage := uint32(vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit)
	flags, choices := uint32(0), []uint32{visible | vk.MemoryPropertyHostCachedBit, visible}
	if !staging {
		usage |= vk.BufferUsageStorageBufferBit | vk.BufferUsageShaderDeviceAddressBit
		flags, choices = vk.MemoryAllocateDeviceAddressBit, []uint32{vk.MemoryPropertyDeviceLocalBit}
	}
	if err := vk.CreateBuffer(d.handle, &vk.BufferCreateInfo{SType: vk.StructureTypeBufferCreateInfo, Size: size, Usage: usage}, &b.handle).Err(); err != nil {
		return buffer{}, err
	}
	var needs vk.MemoryRequirements
	vk.GetBufferMemoryRequirements(d.handle, b.handle, &needs)
	index := d.memoryType(needs.MemoryTypeBits, choices...)
	if index < 0 {
		return b, errNoMemoryType
	}
	var memory vk.DeviceMemory // a failure may leave anything in it
	if err := vk.AllocateMemory(d.handle, &vk.MemoryAllocateInfo{
		SType: vk.StructureTypeMemoryAllocateInfo, AllocationSize: needs.Size, MemoryTypeIndex: uint32(index),
		PNext: unsafe.Pointer(&vk.MemoryAllocateFlagsInfo{SType: vk.StructureTypeMemoryAllocateFlagsInfo, Flags: flags}),
	}, &memory).Err(); err != nil {
		return b, err
	}
	b.memory = memory
	if err := vk.BindBufferMemory(d.handle, b.handle, b.memory, 0).Err(); err != nil {
		return b, err
	}
	if !staging {
		b.address = vk.GetBufferDeviceAddress(d.handle, &vk.BufferDeviceAddressInfo{SType: vk.StructureTypeBufferDeviceAddressInfo, Buffer: b.handle})
		return b, nil
	}
	var data unsafe.Pointer
	if err := vk.MapMemory(d.handle, b.memory, 0, size, 0, &data).Err(); err != nil {
		return b, err
	}
	b.mapped = unsafe.Slice((*byte)(data), size)
	return b, nil
}

func (d *device) freeBuffer(b buffer) {
	vk.DestroyBuffer(d.handle, b.handle)
	vk.FreeMemory(d.handle, b.memory)
}

// span is a range of a buffer.
type span struct{ start, end uint64 }

// freeList is the unused spans of a buffer, in order and apart.
type freeList []span

// take returns the first span of a size that fits.
func (l *freeList) take(size uint64) (span, bool) {
	i := slices.IndexFunc(*l, func(s span) bool { return s.end-s.start >= size })
	if i < 0 {
		return span{}, false
	}
	free := &(*l)[i]
	taken := span{free.start, free.start + size}
	if free.start = taken.end; free.start == free.end {
		*l = slices.Delete(*l, i, i+1)
	}
	return taken, true
}

func (l *freeList) give(s span) {
	from := 0
	for from < len(*l) && (*l)[from].end < s.start {
		from++
	}
	to := from
	for ; to < len(*l) && (*l)[to].start <= s.end; to++ {
		s = span{min(s.start, (*l)[to].start), max(s.end, (*l)[to].end)}
	}
	*l = slices.Replace(*l, from, to, s)
}

type slab struct {
	buffer
	free  freeList
	users int
}

// heap is the slabs that are shared. It keeps at most one that nobody uses.
type heap struct {
	sync.Mutex
	slabs []*slab
}

// allocation is a core.DeviceMemory.
type allocation struct {
	d    *device
	slab *slab
	span
}

func (a *allocation) deviceAddress() uint64 { return a.slab.address + a.start }

func (d *device) Alloc(size uint64) (core.DeviceMemory, error) {
	a, err := d.allocate(size)
	if err != nil {
		return nil, err
	}
	return a, nil
}

func (d *device) newSlab(size uint64) (*slab, error) {
	// Some drivers align addresses less than OpenCL's widest type needs.
	b, err := d.newBuffer(size+allocationUnit, false)
	start := -b.address % allocationUnit
	return &slab{buffer: b, free: freeList{{start, start + size}}}, err
}

func (d *device) allocate(size uint64) (*allocation, error) {
	// A context's other devices may allow larger buffers.
	if size > d.info.MaxAlloc {
		return nil, fmt.Errorf("%s allows at most %d bytes", d.info.Name, d.info.MaxAlloc)
	}
	size = (size + allocationUnit - 1) &^ (allocationUnit - 1)
	if size > maxShared {
		s, err := d.newSlab(size)
		return &allocation{d, s, s.free[0]}, err
	}
	d.heap.Lock()
	defer d.heap.Unlock()
	for i := 0; ; i++ {
		if i == len(d.heap.slabs) {
			s, err := d.newSlab(slabSize)
			if err != nil {
				return nil, err
			}
			d.heap.slabs = append(d.heap.slabs, s)
		}
		if taken, ok := d.heap.slabs[i].free.take(size); ok {
			d.heap.slabs[i].users++
			return &allocation{d, d.heap.slabs[i], taken}, nil
		}
	}
}

func (a *allocation) Free() {
	h, s := &a.d.heap, a.slab
	if a.end-a.start > maxShared {
		a.d.freeBuffer(s.buffer)
		return
	}
	h.Lock()
	defer h.Unlock()
	s.free.give(a.span)
	if s.users--; s.users == 0 && slices.ContainsFunc(h.slabs, func(other *slab) bool { return other != s && other.users == 0 }) {
		h.slabs = slices.DeleteFunc(h.slabs, func(other *slab) bool { return other == s })
		a.d.freeBuffer(s.buffer)
	}
}
