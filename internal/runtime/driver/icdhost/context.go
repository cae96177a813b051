package icdhost

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

type deviceContext struct {
	object
	devices []device
	ids     []uintptr // of the devices
}

func (c *deviceContext) Release() { c.release(clReleaseContext) }

func (c *deviceContext) NewQueue(d driver.Device, properties core.QueueProperties) (driver.Queue, error) {
	o, err := c.create(clCreateCommandQueue, c.id, d.(device).id, uintptr(properties))
	return &queue{object: o, device: d.(device), localMemory: d.Number(opencl.DeviceLocalMemSize)}, err
}

func (c *deviceContext) NewBuffer(flags core.MemFlags, size uint64, host []byte) (driver.Mem, error) {
	o, err := c.create(clCreateBuffer, c.id, uintptr(flags), uintptr(size), uintptr(first(host)))
	return mem{o}, err
}

// imageDesc is a cl_image_desc.
type imageDesc struct {
	kind                                                  uint32
	width, height, depth, arraySize, rowPitch, slicePitch uint64
	_, _                                                  uint32
	buffer                                                uintptr
}

// imageTypes has the cl_mem_object_type of each kind of image.
var imageTypes = [...]uint32{
	ir.Image1D: opencl.MemObjectImage1D, ir.Image1DArray: opencl.MemObjectImage1DArray, ir.Image1DBuffer: opencl.MemObjectImage1DBuffer,
	ir.Image2D: opencl.MemObjectImage2D, ir.Image2DArray: opencl.MemObjectImage2DArray, ir.Image3D: opencl.MemObjectImage3D,
}

func (c *deviceContext) NewImage(flags core.MemFlags, format core.ImageFormat, desc core.ImageDesc, buffer driver.Mem, host []byte) (driver.Mem, error) {
	own := imageDesc{
		kind: imageTypes[desc.Kind], width: desc.Width, height: desc.Height, depth: desc.Depth, arraySize: desc.ArraySize, buffer: idOf(buffer),
	}
	o, err := c.create(clCreateImage, c.id, uintptr(flags), uintptr(unsafe.Pointer(&format)), uintptr(unsafe.Pointer(&own)), uintptr(first(host)))
	return mem{o}, err
}

func (c *deviceContext) ImageFormats() ([]core.ImageFormat, error) {
	return enumerate[core.ImageFormat](c.library, clGetSupportedImageFormats, c.id, uintptr(core.MemReadWrite), uintptr(imageTypes[ir.Image2D]))
}

func (c *deviceContext) NewSampler(normalized bool, addressing core.Addressing, filter core.Filter) (driver.Object, error) {
	var flag uintptr
	if normalized {
		flag = 1
	}
	o, err := c.create(clCreateSampler, c.id, flag, uintptr(addressing), uintptr(filter))
	return sampler{o}, err
}

func (c *deviceContext) NewUserEvent() (driver.UserEvent, error) {
	o, err := c.create(clCreateUserEvent, c.id)
	if err != nil {
		return nil, err
	}
	return userEvent{newEvent(o, nil)}, nil
}

type mem struct{ object }

func (m mem) Release() { m.release(clReleaseMemObject) }

func (m mem) Sub(offset, size uint64) (driver.Mem, error) {
	o, err := m.create(clCreateSubBuffer, m.id, 0, opencl.BufferCreateTypeRegion, uintptr(first([]uint64{offset, size})))
	return mem{o}, err
}

type sampler struct{ object }

func (s sampler) Release() { s.release(clReleaseSampler) }

// idOf returns the handle of a memory object or a sampler, and zero for nil.
func idOf(o driver.Object) uintptr {
	switch o := o.(type) {
	case mem:
		return o.id
	case sampler:
		return o.id
	}
	return 0
}
