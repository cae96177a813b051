package vulkan

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/spans"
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
	address uint64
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
	// Shaders reach a staging buffer too, to set their alarms.
	const usage = vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit | vk.BufferUsageStorageBufferBit | vk.BufferUsageShaderDeviceAddressBit
	choices := []uint32{visible | vk.MemoryPropertyHostCachedBit, visible}
	if !staging {
		choices = []uint32{vk.MemoryPropertyDeviceLocalBit}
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
		PNext: unsafe.Pointer(&vk.MemoryAllocateFlagsInfo{SType: vk.StructureTypeMemoryAllocateFlagsInfo, Flags: vk.MemoryAllocateDeviceAddressBit}),
	}, &memory).Err(); err != nil {
		return b, err
	}
	b.memory = memory
	if err := vk.BindBufferMemory(d.handle, b.handle, b.memory, 0).Err(); err != nil {
		return b, err
	}
	b.address = vk.GetBufferDeviceAddress(d.handle, &vk.BufferDeviceAddressInfo{SType: vk.StructureTypeBufferDeviceAddressInfo, Buffer: b.handle})
	if !staging {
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

// heap is the slabs that are shared. It keeps at most one that nobody uses.
type heap struct {
	sync.Mutex
	free spans.Heap[*buffer]
	idle *spans.Span[*buffer] // that slab, or nil
}

// allocation is some device memory. At first it holds whatever was there before.
type allocation struct {
	d      *device
	slab   *buffer
	start  uint64
	end    uint64
	shared *spans.Span[*buffer] // nil if the slab is its own
}

func (a *allocation) deviceAddress() uint64 { return a.slab.address + a.start }

// allocateWith returns memory that starts with some bytes.
func (d *device) allocateWith(data []byte) (*allocation, error) {
	a, err := d.allocate(uint64(len(data)))
	if err != nil {
		return nil, err
	}
	if err := a.Write(0, data); err != nil {
		a.Free()
		return nil, err
	}
	return a, nil
}

// newSlab returns a buffer, and where in it size aligned bytes start.
func (d *device) newSlab(size uint64) (slab *buffer, start uint64, err error) {
	// Some drivers align addresses less than OpenCL's widest type needs.
	b, err := d.newBuffer(size+allocationUnit, false)
	return &b, -b.address % allocationUnit, err
}

func (d *device) allocate(size uint64) (*allocation, error) {
	// A context's other devices may allow larger buffers.
	if size > d.info.MaxAlloc {
		return nil, fmt.Errorf("%s allows at most %d bytes", d.info.Name, d.info.MaxAlloc)
	}
	size = (max(size, 1) + allocationUnit - 1) &^ (allocationUnit - 1)
	if size > maxShared {
		slab, start, err := d.newSlab(size)
		return &allocation{d, slab, start, start + size, nil}, err
	}
	h := &d.heap
	h.Lock()
	defer h.Unlock()
	taken := h.free.Take(size)
	if taken == nil {
		slab, start, err := d.newSlab(slabSize)
		if err != nil {
			return nil, err
		}
		h.free.Add(slab, start, start+slabSize)
		taken = h.free.Take(size)
	}
	if h.idle != nil && h.idle.Region == taken.Region {
		h.idle = nil
	}
	return &allocation{d, taken.Region, taken.Start, taken.End, taken}, nil
}

func (a *allocation) Free() {
	if a.shared == nil {
		a.d.freeBuffer(*a.slab)
		return
	}
	h := &a.d.heap
	h.Lock()
	defer h.Unlock()
	h.free.Give(a.shared)
	switch {
	case !a.shared.IsIdleRegion():
	case h.idle == nil:
		h.idle = a.shared
	default:
		h.free.Remove(a.shared)
		a.d.freeBuffer(*a.slab)
	}
}
