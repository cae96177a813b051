package core

import (
	"cmp"
	"math/bits"
	"slices"
)

// Host slices given to a command must stay valid until it has finished. For
// rectangles and images they may be longer than is needed.
//
// A read, write, copy or fill of no bytes succeeds, and waits for its events like any other.
// The specification makes an empty rectangle, region of an image or mapping an error.

const maxPatternSize = 128

func (q *Queue) checkBuffers(buffers ...*Mem) error {
	for _, m := range buffers {
		if m.Image != nil {
			return Errorf(InvalidMemObject, "the command needs a buffer, not an image")
		}
	}
	return q.checkMems(buffers...)
}

func (q *Queue) checkBufferRange(m *Mem, offset, size uint64) error {
	if err := q.checkBuffers(m); err != nil {
		return err
	}
	return m.checkRange(offset, size)
}

func (q *Queue) locate(m *Mem, origin, region [3]uint64) (box, [3]uint64, error) {
	switch {
	case m.Image == nil:
		return box{}, region, Errorf(InvalidMemObject, "the command needs an image, not a buffer")
	case !q.Device.Images:
		return box{}, region, Errorf(InvalidOperation, "%s does not support images", q.Device.Name)
	}
	if err := q.checkMems(m); err != nil {
		return box{}, region, err
	}
	return m.Image.locate(origin, region)
}

// ReadBuffer copies len(to) bytes out of a buffer.
func (q *Queue) ReadBuffer(m *Mem, offset uint64, to []byte, opts Enqueue) (*Event, error) {
	if err := cmp.Or(q.checkBufferRange(m, offset, uint64(len(to))), m.checkHostAccess(true, false)); err != nil {
		return nil, err
	}
	return q.submitWork(CommandReadBuffer, opts, func() error { return m.store.read(m.base+offset, to) }, m)
}

// WriteBuffer copies len(from) bytes into a buffer.
func (q *Queue) WriteBuffer(m *Mem, offset uint64, from []byte, opts Enqueue) (*Event, error) {
	if err := cmp.Or(q.checkBufferRange(m, offset, uint64(len(from))), m.checkHostAccess(false, true)); err != nil {
		return nil, err
	}
	return q.submitWork(CommandWriteBuffer, opts, func() error { return m.store.write(q.place, m.base+offset, from) }, m)
}

// CopyBuffer copies bytes between buffers.
func (q *Queue) CopyBuffer(from, to *Mem, fromOffset, toOffset, size uint64, opts Enqueue) (*Event, error) {
	if err := cmp.Or(q.checkBufferRange(from, fromOffset, size), q.checkBufferRange(to, toOffset, size)); err != nil {
		return nil, err
	}
	source, target := from.base+fromOffset, to.base+toOffset
	if from.store == to.store && source < target+size && target < source+size {
		return nil, Errorf(MemCopyOverlap, "the source and the destination overlap")
	}
	return q.submitWork(CommandCopyBuffer, opts, func() error {
		return to.store.copyFrom(q.place, target, from.store, source, size)
	}, from, to)
}

// FillBuffer repeats a pattern, which it copies at once, over part of a buffer.
func (q *Queue) FillBuffer(m *Mem, pattern []byte, offset, size uint64, opts Enqueue) (*Event, error) {
	return q.fill(CommandFillBuffer, m, pattern, offset, size, opts)
}

func (q *Queue) fill(t CommandType, m *Mem, pattern []byte, offset, size uint64, opts Enqueue) (*Event, error) {
	if err := q.checkBufferRange(m, offset, size); err != nil {
		return nil, err
	}
	n := uint64(len(pattern))
	if bits.OnesCount64(n) != 1 || n > maxPatternSize || offset%n != 0 || size%n != 0 {
		return nil, Errorf(InvalidValue,
			"a pattern of %d bytes must be a power of two up to %d that divides offset %d and size %d", n, maxPatternSize, offset, size)
	}
	pattern = slices.Clone(pattern)
	return q.submitWork(t, opts, func() error { return m.store.fill(q.place, m.base+offset, size, pattern) }, m)
}

// ReadBufferRect copies a region of bytes, rows and slices out of a buffer.
func (q *Queue) ReadBufferRect(m *Mem, at Rect, to []byte, hostAt Rect, region [3]uint64, opts Enqueue) (*Event, error) {
	return q.transferRect(CommandReadBufferRect, m, at, to, hostAt, region, opts)
}

// WriteBufferRect copies a region of bytes, rows and slices into a buffer.
func (q *Queue) WriteBufferRect(m *Mem, at Rect, from []byte, hostAt Rect, region [3]uint64, opts Enqueue) (*Event, error) {
	return q.transferRect(CommandWriteBufferRect, m, at, from, hostAt, region, opts)
}

func (q *Queue) transferRect(t CommandType, m *Mem, at Rect, host []byte, hostAt Rect, region [3]uint64, opts Enqueue) (*Event, error) {
	memBox, memErr := at.resolveBuffer(region, m.Size)
	hostBox, hostErr := hostAt.resolveBuffer(region, uint64(len(host)))
	if err := cmp.Or(q.checkBuffers(m), memErr, hostErr); err != nil {
		return nil, err
	}
	return q.transferBox(t, t == CommandWriteBufferRect, m, memBox, host, hostBox, region, opts)
}

// ReadImage copies pixels out of an image, to host memory with the given pitches.
func (q *Queue) ReadImage(m *Mem, origin, region [3]uint64, to []byte, rowPitch, slicePitch uint64, opts Enqueue) (*Event, error) {
	return q.transferImage(CommandReadImage, m, origin, region, to, Rect{RowPitch: rowPitch, SlicePitch: slicePitch}, opts)
}

// WriteImage copies pixels into an image, from host memory with the given pitches.
func (q *Queue) WriteImage(m *Mem, origin, region [3]uint64, from []byte, rowPitch, slicePitch uint64, opts Enqueue) (*Event, error) {
	return q.transferImage(CommandWriteImage, m, origin, region, from, Rect{RowPitch: rowPitch, SlicePitch: slicePitch}, opts)
}

func (q *Queue) transferImage(t CommandType, m *Mem, origin, region [3]uint64, host []byte, hostAt Rect, opts Enqueue) (*Event, error) {
	memBox, region, err := q.locate(m, origin, region)
	if err != nil {
		return nil, err
	}
	if !m.Image.Layered() && hostAt.SlicePitch != 0 {
		return nil, Errorf(InvalidValue, "the slice pitch must be 0 for an image without slices")
	}
	hostBox, err := hostAt.resolve(region, uint64(len(host)))
	if err != nil {
		return nil, err
	}
	return q.transferBox(t, t == CommandWriteImage, m, memBox, host, hostBox, region, opts)
}

func (q *Queue) transferBox(t CommandType, writes bool, m *Mem, memBox box, host []byte, hostBox box, region [3]uint64, opts Enqueue) (*Event, error) {
	if err := m.checkHostAccess(!writes, writes); err != nil {
		return nil, err
	}
	return q.submitWork(t, opts, func() error {
		// What has no gaps goes straight to or from a device's memory.
		if size := region[0] * region[1] * region[2]; memBox.span == size && hostBox.span == size && q.place != onHost {
			if writes {
				return m.store.write(q.place, m.base+memBox.start, host[hostBox.start:][:size])
			}
			return m.store.read(m.base+memBox.start, host[hostBox.start:][:size])
		}
		if err := m.acquire(onHost, memBox.start, memBox.span, writes); err != nil {
			return err
		}
		if writes {
			copyBox(m.Host(), memBox, host, hostBox, region)
		} else {
			copyBox(host, hostBox, m.Host(), memBox, region)
		}
		return nil
	}, m)
}

// CopyBufferRect copies a region of bytes, rows and slices between buffers.
func (q *Queue) CopyBufferRect(from, to *Mem, fromAt, toAt Rect, region [3]uint64, opts Enqueue) (*Event, error) {
	fromBox, fromErr := fromAt.resolveBuffer(region, from.Size)
	toBox, toErr := toAt.resolveBuffer(region, to.Size)
	if err := cmp.Or(q.checkBuffers(from, to), fromErr, toErr); err != nil {
		return nil, err
	}
	if from == to && fromBox.rowPitch != toBox.rowPitch && fromBox.slicePitch != toBox.slicePitch {
		return nil, Errorf(InvalidValue, "a copy within a buffer needs equal pitches")
	}
	return q.copyBoxes(CommandCopyBufferRect, from, fromBox, to, toBox, region, opts)
}

// CopyImage copies pixels between images of one format.
func (q *Queue) CopyImage(from, to *Mem, fromOrigin, toOrigin, region [3]uint64, opts Enqueue) (*Event, error) {
	if from.Image != nil && to.Image != nil && from.Image.Format != to.Image.Format {
		return nil, Errorf(ImageFormatMismatch, "the images have different formats")
	}
	fromBox, fromRegion, fromErr := q.locate(from, fromOrigin, region)
	toBox, toRegion, toErr := q.locate(to, toOrigin, region)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	if fromRegion != toRegion { // the rows of one are the layers of the other, a 1D array
		flat := &toBox
		if fromRegion[2] > 1 {
			flat, fromRegion = &fromBox, toRegion
		}
		flat.rowPitch = flat.slicePitch
	}
	return q.copyBoxes(CommandCopyImage, from, fromBox, to, toBox, fromRegion, opts)
}

// CopyImageToBuffer copies pixels into a buffer, tightly packed.
func (q *Queue) CopyImageToBuffer(image, buffer *Mem, origin, region [3]uint64, offset uint64, opts Enqueue) (*Event, error) {
	imageBox, bufferBox, region, err := q.locatePacked(image, buffer, origin, region, offset)
	if err != nil {
		return nil, err
	}
	return q.copyBoxes(CommandCopyImageToBuffer, image, imageBox, buffer, bufferBox, region, opts)
}

// CopyBufferToImage copies tightly packed pixels from a buffer.
func (q *Queue) CopyBufferToImage(buffer, image *Mem, offset uint64, origin, region [3]uint64, opts Enqueue) (*Event, error) {
	imageBox, bufferBox, region, err := q.locatePacked(image, buffer, origin, region, offset)
	if err != nil {
		return nil, err
	}
	return q.copyBoxes(CommandCopyBufferToImage, buffer, bufferBox, image, imageBox, region, opts)
}

func (q *Queue) locatePacked(image, buffer *Mem, origin, region [3]uint64, offset uint64) (imageBox, bufferBox box, bytes [3]uint64, err error) {
	imageBox, bytes, err = q.locate(image, origin, region)
	err = cmp.Or(q.checkBuffers(buffer), err)
	if err != nil {
		return
	}
	if image.Parent == buffer {
		err = Errorf(InvalidMemObject, "the image is a view of the buffer")
		return
	}
	bufferBox, err = Rect{Origin: [3]uint64{offset}}.resolve(bytes, buffer.Size)
	return
}

func (q *Queue) copyBoxes(t CommandType, from *Mem, fromBox box, to *Mem, toBox box, region [3]uint64, opts Enqueue) (*Event, error) {
	source, target := fromBox, toBox
	source.start += from.base
	target.start += to.base
	if from.store == to.store && boxesOverlap(source, target, region) {
		return nil, Errorf(MemCopyOverlap, "the source and the destination overlap")
	}
	return q.submitWork(t, opts, func() error {
		if size := region[0] * region[1] * region[2]; source.span == size && target.span == size {
			return to.store.copyFrom(q.place, target.start, from.store, source.start, size)
		}
		err := cmp.Or(from.acquire(onHost, fromBox.start, fromBox.span, false), to.acquire(onHost, toBox.start, toBox.span, true))
		if err == nil {
			copyBox(to.Host(), toBox, from.Host(), fromBox, region)
		}
		return err
	}, from, to)
}

// FillImage sets pixels to a colour: the bits of four floats, or of four
// integers if the channels are integers.
func (q *Queue) FillImage(m *Mem, colour [4]uint32, origin, region [3]uint64, opts Enqueue) (*Event, error) {
	b, region, err := q.locate(m, origin, region)
	if err != nil {
		return nil, err
	}
	return q.submitWork(CommandFillImage, opts, func() error {
		if err := m.acquire(onHost, b.start, b.span, true); err != nil {
			return err
		}
		firstRow := m.Host()[b.start:][:region[0]]
		repeat(firstRow, m.Image.Format.pixel(colour))
		copyBox(m.Host(), b, firstRow, box{}, region)
		return nil
	}, m)
}
