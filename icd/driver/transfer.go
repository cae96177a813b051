//go:build icd && linux

package main

import "C"

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// triple reads an origin or a region.
func triple(first *uint64) [3]uint64 { return given((*[3]uint64)(unsafe.Pointer(first))) }

func rect(origin *uint64, rowPitch, slicePitch uint64) core.Rect {
	return core.Rect{Origin: triple(origin), RowPitch: rowPitch, SlicePitch: slicePitch}
}

//export icdEnqueueReadBuffer
func icdEnqueueReadBuffer(queue, buffer handle, blocking uint32, offset, size uint64, to unsafe.Pointer,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, blocking, waits, waitList, event)
	c.enqueued(c.ReadBuffer(buffer.transferMem(), offset, givenBytes(to, size), c.opts))
	return
}

//export icdEnqueueWriteBuffer
func icdEnqueueWriteBuffer(queue, buffer handle, blocking uint32, offset, size uint64, from unsafe.Pointer,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, blocking, waits, waitList, event)
	c.enqueued(c.WriteBuffer(buffer.transferMem(), offset, givenBytes(from, size), c.opts))
	return
}

//export icdEnqueueCopyBuffer
func icdEnqueueCopyBuffer(queue, from, to handle, fromOffset, toOffset, size uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.CopyBuffer(from.transferMem(), to.transferMem(), fromOffset, toOffset, size, c.opts))
	return
}

//export icdEnqueueFillBuffer
func icdEnqueueFillBuffer(queue, buffer handle, pattern unsafe.Pointer, patternSize, offset, size uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.FillBuffer(buffer.transferMem(), givenBytes(pattern, patternSize), offset, size, c.opts))
	return
}

//export icdEnqueueReadBufferRect
func icdEnqueueReadBufferRect(queue, buffer handle, blocking uint32, origin, hostOrigin, region *uint64,
	rowPitch, slicePitch, hostRowPitch, hostSlicePitch uint64, to unsafe.Pointer,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, blocking, waits, waitList, event)
	c.enqueued(c.ReadBufferRect(buffer.transferMem(), rect(origin, rowPitch, slicePitch),
		givenBytes(to, unbounded), rect(hostOrigin, hostRowPitch, hostSlicePitch), triple(region), c.opts))
	return
}

//export icdEnqueueWriteBufferRect
func icdEnqueueWriteBufferRect(queue, buffer handle, blocking uint32, origin, hostOrigin, region *uint64,
	rowPitch, slicePitch, hostRowPitch, hostSlicePitch uint64, from unsafe.Pointer,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, blocking, waits, waitList, event)
	c.enqueued(c.WriteBufferRect(buffer.transferMem(), rect(origin, rowPitch, slicePitch),
		givenBytes(from, unbounded), rect(hostOrigin, hostRowPitch, hostSlicePitch), triple(region), c.opts))
	return
}

//export icdEnqueueCopyBufferRect
func icdEnqueueCopyBufferRect(queue, from, to handle, fromOrigin, toOrigin, region *uint64,
	fromRowPitch, fromSlicePitch, toRowPitch, toSlicePitch uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.CopyBufferRect(from.transferMem(), to.transferMem(),
		rect(fromOrigin, fromRowPitch, fromSlicePitch), rect(toOrigin, toRowPitch, toSlicePitch), triple(region), c.opts))
	return
}

//export icdEnqueueReadImage
func icdEnqueueReadImage(queue, image handle, blocking uint32, origin, region *uint64, rowPitch, slicePitch uint64, to unsafe.Pointer,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, blocking, waits, waitList, event)
	c.enqueued(c.ReadImage(image.transferMem(), triple(origin), triple(region), givenBytes(to, unbounded), rowPitch, slicePitch, c.opts))
	return
}

//export icdEnqueueWriteImage
func icdEnqueueWriteImage(queue, image handle, blocking uint32, origin, region *uint64, rowPitch, slicePitch uint64, from unsafe.Pointer,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, blocking, waits, waitList, event)
	c.enqueued(c.WriteImage(image.transferMem(), triple(origin), triple(region), givenBytes(from, unbounded), rowPitch, slicePitch, c.opts))
	return
}

//export icdEnqueueFillImage
func icdEnqueueFillImage(queue, image handle, colour unsafe.Pointer, origin, region *uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.FillImage(image.transferMem(), given((*[4]uint32)(colour)), triple(origin), triple(region), c.opts))
	return
}

//export icdEnqueueCopyImage
func icdEnqueueCopyImage(queue, from, to handle, fromOrigin, toOrigin, region *uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.CopyImage(from.transferMem(), to.transferMem(), triple(fromOrigin), triple(toOrigin), triple(region), c.opts))
	return
}

//export icdEnqueueCopyImageToBuffer
func icdEnqueueCopyImageToBuffer(queue, image, buffer handle, origin, region *uint64, offset uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.CopyImageToBuffer(image.transferMem(), buffer.transferMem(), triple(origin), triple(region), offset, c.opts))
	return
}

//export icdEnqueueCopyBufferToImage
func icdEnqueueCopyBufferToImage(queue, buffer, image handle, offset uint64, origin, region *uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.CopyBufferToImage(buffer.transferMem(), image.transferMem(), offset, triple(origin), triple(region), c.opts))
	return
}

//export icdEnqueueMapBuffer
func icdEnqueueMapBuffer(queue, buffer handle, blocking uint32, flags, offset, size uint64,
	waits uint32, waitList, event *handle, status *int32) uintptr {
	defer guard(status)
	c := newCommand(queue, blocking, waits, waitList, event)
	bytes, e, err := c.MapBuffer(buffer.transferMem(), core.MapFlags(flags), offset, size, c.opts)
	c.enqueued(e, err)
	return hostmem.Address(bytes)
}

//export icdEnqueueMapImage
func icdEnqueueMapImage(queue, image handle, blocking uint32, flags uint64, origin, region, rowPitch, slicePitch *uint64,
	waits uint32, waitList, event *handle, status *int32) uintptr {
	defer guard(status)
	c, m := newCommand(queue, blocking, waits, waitList, event), image.transferMem()
	require(m.Image != nil, core.InvalidMemObject, "the memory object is not an image")
	require(rowPitch != nil && (slicePitch != nil || !m.Image.Layered()), core.InvalidValue, "there is nowhere to put the pitches")
	bytes, e, err := c.MapImage(m, core.MapFlags(flags), triple(origin), triple(region), c.opts)
	c.enqueued(e, err)
	store(rowPitch, m.Image.RowPitch)
	store(slicePitch, when(m.Image.Layered(), m.Image.SlicePitch))
	return hostmem.Address(bytes)
}

//export icdEnqueueUnmapMemObject
func icdEnqueueUnmapMemObject(queue, mem handle, address uintptr, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.Unmap(mem.transferMem(), address, c.opts))
	return
}

//export icdEnqueueMigrateMemObjects
func icdEnqueueMigrateMemObjects(queue handle, n uint32, mems *handle, flags uint64,
	waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	c.enqueued(c.Migrate(mapped(list(n, mems, core.InvalidValue), handle.transferMem), core.MigrateFlags(flags), c.opts))
	return
}
