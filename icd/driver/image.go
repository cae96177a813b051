//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"slices"
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/info"
)

// imageTypes has the cl_mem_object_type of each kind of image.
var imageTypes = [...]uint32{
	ir.Image1D:       C.CL_MEM_OBJECT_IMAGE1D,
	ir.Image1DBuffer: C.CL_MEM_OBJECT_IMAGE1D_BUFFER,
	ir.Image1DArray:  C.CL_MEM_OBJECT_IMAGE1D_ARRAY,
	ir.Image2D:       C.CL_MEM_OBJECT_IMAGE2D,
	ir.Image2DArray:  C.CL_MEM_OBJECT_IMAGE2D_ARRAY,
	ir.Image3D:       C.CL_MEM_OBJECT_IMAGE3D,
}

// imageKind returns ir.NoImage for a type that is no image's.
func imageKind(memType uint32) ir.ImageKind {
	return ir.ImageKind(max(slices.Index(imageTypes[:], memType), 0))
}

func (h handle) image() *core.Mem {
	m := h.mem()
	require(m.Image != nil, core.InvalidMemObject, "the memory object is not an image")
	return m
}

func readFormat(format *C.cl_image_format) core.ImageFormat {
	require(format != nil, core.InvalidImageFormatDescriptor, "the image format is null")
	return core.ImageFormat{Order: core.ChannelOrder(format.image_channel_order), Type: core.ChannelType(format.image_channel_data_type)}
}

func readImageDesc(desc *C.cl_image_desc) core.ImageDesc {
	require(desc != nil, core.InvalidImageDescriptor, "the image descriptor is null")
	require(desc.num_mip_levels == 0 && desc.num_samples == 0, core.InvalidImageDescriptor, "images have no mip levels or samples")
	d := core.ImageDesc{
		Kind:  imageKind(uint32(desc.image_type)),
		Width: uint64(desc.image_width), Height: uint64(desc.image_height), Depth: uint64(desc.image_depth),
		ArraySize: uint64(desc.image_array_size), RowPitch: uint64(desc.image_row_pitch), SlicePitch: uint64(desc.image_slice_pitch),
	}
	if buffer := *(*handle)(unsafe.Pointer(&desc.anon0)); buffer != 0 {
		d.Buffer = resolve[*core.Mem](buffer, core.InvalidImageDescriptor)
	}
	return d
}

//export icdCreateImage
func icdCreateImage(context handle, flags uint64, format *C.cl_image_format, desc *C.cl_image_desc, host unsafe.Pointer, status *int32) handle {
	return icdCreateImageWithProperties(context, nil, flags, format, desc, host, status)
}

//export icdCreateImageWithProperties
func icdCreateImageWithProperties(context handle, properties *uint64, flags uint64, format *C.cl_image_format, desc *C.cl_image_desc,
	host unsafe.Pointer, status *int32) handle {
	defer guard(status)
	c, kept := context.context(), readMemProperties(properties)
	return handles.add(must(c.NewImage(core.MemFlags(flags), readFormat(format), readImageDesc(desc), hostBytes(host, unbounded))), kept)
}

//export icdCreateImage2D
func icdCreateImage2D(context handle, flags uint64, format *C.cl_image_format, width, height, rowPitch uint64,
	host unsafe.Pointer, status *int32) handle {
	defer guard(status)
	return newOldImage(context.context(), flags, format, host, core.ImageDesc{Kind: ir.Image2D, Width: width, Height: height, RowPitch: rowPitch})
}

//export icdCreateImage3D
func icdCreateImage3D(context handle, flags uint64, format *C.cl_image_format, width, height, depth, rowPitch, slicePitch uint64,
	host unsafe.Pointer, status *int32) handle {
	defer guard(status)
	c := context.context()
	require(depth > 1, core.InvalidImageSize, "a 3D image made by clCreateImage3D has at least two slices")
	return newOldImage(c, flags, format, host,
		core.ImageDesc{Kind: ir.Image3D, Width: width, Height: height, Depth: depth, RowPitch: rowPitch, SlicePitch: slicePitch})
}

// newOldImage serves OpenCL 1.1's calls, which have no descriptor to call invalid.
func newOldImage(c *core.Context, flags uint64, format *C.cl_image_format, host unsafe.Pointer, desc core.ImageDesc) handle {
	m, err := c.NewImage(core.MemFlags(flags), readFormat(format), desc, hostBytes(host, unbounded))
	if core.CodeOf(err) == core.InvalidImageDescriptor {
		err = &core.Error{Code: core.InvalidImageSize, Cause: err}
	}
	return publish(m, err)
}

//export icdGetSupportedImageFormats
func icdGetSupportedImageFormats(context handle, flags uint64, memType, capacity uint32, to *C.cl_image_format, count *uint32) (status int32) {
	defer guard(&status)
	c := context.context()
	check(core.MemFlags(flags &^ C.CL_MEM_KERNEL_READ_AND_WRITE).Check())
	require(imageKind(memType) != ir.NoImage, core.InvalidValue, "the type is not that of an image")
	require(to == nil || capacity > 0, core.InvalidValue, "the array has no room")
	var formats []C.cl_image_format
	if slices.ContainsFunc(c.Devices, func(d *core.Device) bool {
		return d.Images && (flags&C.CL_MEM_KERNEL_READ_AND_WRITE == 0 || info.HasFeature(d, "read_write_images"))
	}) {
		formats = mapped(core.ImageFormats(), formatForC)
	}
	storeList(formats, capacity, to, count)
	return
}

func formatForC(f core.ImageFormat) C.cl_image_format {
	return C.cl_image_format{image_channel_order: C.cl_channel_order(f.Order), image_channel_data_type: C.cl_channel_type(f.Type)}
}

//export icdGetImageInfo
func icdGetImageInfo(image handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(imageInfo(image.image(), name), size, value, sizeRet)
	return
}

func imageInfo(m *core.Mem, name uint32) []byte {
	im := m.Image
	switch name {
	case C.CL_IMAGE_FORMAT:
		return encode(formatForC(im.Format))
	case C.CL_IMAGE_ELEMENT_SIZE:
		return long(im.PixelSize)
	case C.CL_IMAGE_ROW_PITCH:
		return long(im.RowPitch)
	case C.CL_IMAGE_SLICE_PITCH:
		return long(when(im.Layered(), im.SlicePitch))
	case C.CL_IMAGE_WIDTH:
		return long(im.Width)
	case C.CL_IMAGE_HEIGHT:
		return long(when(im.Kind == ir.Image2D || im.Kind == ir.Image2DArray || im.Kind == ir.Image3D, im.Height))
	case C.CL_IMAGE_DEPTH:
		return long(when(im.Kind == ir.Image3D, im.Depth))
	case C.CL_IMAGE_ARRAY_SIZE:
		return long(when(im.Kind == ir.Image1DArray || im.Kind == ir.Image2DArray, im.ArraySize))
	case C.CL_IMAGE_BUFFER:
		return encode(handleOf(m.Parent))
	case C.CL_IMAGE_NUM_MIP_LEVELS, C.CL_IMAGE_NUM_SAMPLES:
		return word(0)
	}
	panic(unknownQuery())
}
