package cl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/trefoil/trefoil/internal/core"
	"github.com/trefoil/trefoil/internal/driver"
	"github.com/trefoil/trefoil/internal/signature"
)

// Access is how kernels use a buffer or an image, or the host a mapping.
type Access int

// The kinds of access.
const (
	ReadWrite Access = iota
	ReadOnly
	WriteOnly
)

// memFlags returns the flags for memory that starts as a copy of host, unless that is nil.
func (a Access) memFlags(host []byte) (core.MemFlags, error) {
	if a < ReadWrite || a > WriteOnly {
		return 0, errorf(ErrInvalidValue, "unknown access %d", a)
	}
	flags := [...]core.MemFlags{core.MemReadWrite, core.MemReadOnly, core.MemWriteOnly}[a]
	if host != nil {
		flags |= core.MemCopyHostPtr
	}
	return flags, nil
}

// memory is a buffer or an image.
type memory struct {
	handle *handle    // first, for bindObject
	mem    driver.Mem // valid while the handle is in use
	size   int        // in bytes
}

func (m *memory) end() driver.End { return driver.End{Mem: m.mem} }

// Buffer is an array of T in the memory of a context, which stays on the
// device between launches. T must hold no pointers. Lengths and offsets count elements.
type Buffer[T any] struct {
	memory
	whole  *Buffer[T] // of a sub-buffer
	offset int        // within whole
}

// AnyBuffer is a [*Buffer] of any type of element.
type AnyBuffer interface {
	Len() int
	Close() error

	storage() *memory
	element() reflect.Type
	ownType() reflect.Type
}

// Pointer is what suits a kernel's pointer to T, in the methods that
// "trefoil gen" writes: a [*Buffer] or a [Slice].
type Pointer[T any] interface{ pointsAt(T) }

// Slice is a Go slice as a [Pointer].
type Slice[T any] []T

func (Slice[T]) pointsAt(T) {}

func (*Buffer[T]) pointsAt(T) {}

func (b *Buffer[T]) storage() *memory {
	if b == nil || b.handle == nil {
		return nil
	}
	return &b.memory
}

func (*Buffer[T]) element() reflect.Type { return reflect.TypeFor[T]() }

func (*Buffer[T]) ownType() reflect.Type { return reflect.TypeFor[*Buffer[T]]() }

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]())
}

// NewBuffer makes a buffer of n zeros.
func NewBuffer[T any](c *Context, access Access, n int) (*Buffer[T], error) {
	b, err := newBuffer[T](c, access, n, nil)
	if err != nil {
		return nil, err
	}
	if err := c.zero(b.handle, func() Command { return b.fill([]byte{0}) }); err != nil {
		return nil, err
	}
	return b, nil
}

// NewBufferFrom makes a buffer that starts as a copy of data.
func NewBufferFrom[T any](c *Context, access Access, data []T) (*Buffer[T], error) {
	if len(data) == 0 {
		return newBuffer[T](c, access, 0, nil)
	}
	return newBuffer[T](c, access, len(data), bytesOf(data))
}

func newBuffer[T any](c *Context, access Access, n int, host []byte) (*Buffer[T], error) {
	if err := signature.CheckPlain(reflect.TypeFor[T]()); err != nil {
		return nil, &codedError{ErrInvalidValue, err}
	}
	if n < 0 || n > math.MaxInt/sizeOf[T]() {
		return nil, errorf(ErrInvalidBufferSize, "a buffer cannot have %d elements", n)
	}
	flags, err := access.memFlags(host)
	if err != nil {
		return nil, err
	}
	b := &Buffer[T]{memory: memory{size: n * sizeOf[T]()}}
	b.handle, err = create(c, "buffer", func(own driver.Context) (driver.Mem, error) {
		b.mem, err = own.NewBuffer(flags, uint64(max(b.size, 1)), host) // OpenCL has no empty buffers
		return b.mem, err
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.size / sizeOf[T]() }

// Close releases the buffer. Its memory lasts until its sub-buffers are closed too.
func (b *Buffer[T]) Close() error {
	b.handle.close()
	return nil
}

func (b *Buffer[T]) checkRange(offset, n int) error {
	if offset < 0 || n < 0 || offset > b.Len() || n > b.Len()-offset {
		return errorf(ErrInvalidValue, "%d elements at offset %d lie outside a buffer of %d", n, offset, b.Len())
	}
	return nil
}

// Sub returns a buffer that shares n elements of this one. They must start at
// a multiple of [Device.SubBufferAlign] bytes.
func (b *Buffer[T]) Sub(offset, n int) (*Buffer[T], error) {
	if err := b.checkRange(offset, n); err != nil {
		return nil, err
	}
	c := b.handle.context
	sub := &Buffer[T]{memory{size: n * sizeOf[T]()}, cmp.Or(b.whole, b), b.offset + offset}
	start := sub.offset * sizeOf[T]()
	for _, d := range c.devices {
		if start%max(d.SubBufferAlign, 1) != 0 {
			return nil, errorf(ErrMisaligned, "on %s a sub-buffer starts at a multiple of %d bytes, not at %d", d, d.SubBufferAlign, start)
		}
	}
	uses := []*handle{b.handle, sub.whole.handle}
	err := useAll(c, uses)
	if err != nil {
		return nil, err
	}
	defer doneAll(uses)
	if sub.mem, err = sub.whole.mem.Sub(uint64(start), uint64(sub.size)); err != nil {
		return nil, fromDriver(err)
	}
	sub.handle = c.newHandle("buffer", sub.mem)
	return sub, nil
}

func span(bytes int) [3]uint64 { return [3]uint64{uint64(bytes), 1, 1} }

func (b *Buffer[T]) at(offset int) driver.End {
	end := b.end()
	end.Origin[0] = uint64(offset * sizeOf[T]())
	return end
}

// Read returns the command that fills dst from the buffer, starting at offset.
func (b *Buffer[T]) Read(dst []T, offset int) Command {
	if err := b.checkRange(offset, len(dst)); err != nil {
		return Command{err: err}
	}
	host := bytesOf(dst)
	return transfer(core.CommandReadBuffer, b.at(offset), driver.End{Host: host}, span(len(host)), b.handle)
}

// Write returns the command that copies src into the buffer, starting at offset.
func (b *Buffer[T]) Write(src []T, offset int) Command {
	if err := b.checkRange(offset, len(src)); err != nil {
		return Command{err: err}
	}
	host := bytesOf(src)
	return transfer(core.CommandWriteBuffer, driver.End{Host: host}, b.at(offset), span(len(host)), b.handle)
}

// Copy returns the command that copies n elements at offset from in src to
// offset to in this buffer. The two ranges must not overlap.
func (b *Buffer[T]) Copy(src *Buffer[T], from, to, n int) Command {
	if err := cmp.Or(src.checkRange(from, n), b.checkRange(to, n)); err != nil {
		return Command{err: err}
	}
	return transfer(core.CommandCopyBuffer, src.at(from), b.at(to), span(n*sizeOf[T]()), src.handle, b.handle)
}

// Fill returns the command that sets every element.
func (b *Buffer[T]) Fill(value T) Command { return b.fill(bytesOf([]T{value})) }

func (m *memory) fill(pattern []byte) Command {
	const maxPattern = 128 // and OpenCL fills only with powers of two
	if len(pattern) > maxPattern || bits.OnesCount(uint(len(pattern))) != 1 {
		return transfer(core.CommandWriteBuffer, driver.End{Host: bytes.Repeat(pattern, m.size/len(pattern))}, m.end(), span(m.size), m.handle)
	}
	return transfer(core.CommandFillBuffer, driver.End{Host: pattern}, m.end(), span(m.size), m.handle)
}

// Map calls use with the buffer's elements, which on the CPU device are not
// copied. It comes after the earlier commands of an in-order queue. With
// [WriteOnly] the elements start out undefined. use must not keep the slice.
func (b *Buffer[T]) Map(ctx context.Context, q *Queue, access Access, use func([]T) error) error {
	return b.mapped(ctx, q, access, func(data []byte) error {
		return use(unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), b.Len()))
	})
}

func (m *memory) mapped(ctx context.Context, q *Queue, access Access, use func([]byte) error) (err error) {
	if _, err := access.memFlags(nil); err != nil {
		return err
	}
	uses := []*handle{q.handle, m.handle}
	if err := useAll(q.Context(), uses); err != nil {
		return err
	}
	defer doneAll(uses)
	if m.size == 0 {
		return use(nil)
	}
	own := q.own()
	flags := [...]core.MapFlags{core.MapRead | core.MapWrite, core.MapRead, core.MapWriteInvalidate}[access]
	data, mapping, err := own.Map(m.mem, flags, uint64(m.size))
	if err != nil {
		return fromDriver(err)
	}
	unmap := func() (driver.Event, error) {
		return own.Enqueue(&driver.Command{Type: core.CommandUnmapMemObject, From: driver.End{Host: data}, To: m.end()}, driver.Order{After: []driver.Event{mapping}})
	}
	if err := (Event{last: mapping}).Wait(ctx); err != nil {
		_, failure := unmap()
		return errors.Join(err, fromDriver(failure))
	}
	defer func() {
		// Cancelling this would lose what was written.
		e, failure := unmap()
		if failure == nil {
			failure = e.Wait(context.WithoutCancel(ctx))
		}
		err = cmp.Or(err, fromDriver(failure))
	}()
	return use(data)
}
