package cl

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/signature"
)

// Buffer is an array of T in the memory of a context, which stays on the
// device between launches. T must hold no pointers. Lengths and offsets count elements.
type Buffer[T any] struct {
	memory
	offset int // of a sub-buffer, in bytes from the start of the whole
}

// AnyBuffer is a [*Buffer] of any type of element.
type AnyBuffer interface {
	Len() int
	Close() error

	storage() *memory
	element() reflect.Type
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
	b.handle, err = create(c, &resource{kind: "buffer", bytes: int64(b.size)}, func(own driver.Context) (driver.Mem, error) {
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
	c, start := b.handle.context, b.offset+offset*sizeOf[T]()
	for _, d := range c.devices {
		if start%max(d.SubBufferAlign, 1) != 0 {
			return nil, errorf(ErrMisaligned, "on %s a sub-buffer starts at a multiple of %d bytes, not at %d", d, d.SubBufferAlign, start)
		}
	}
	if err := b.handle.use(); err != nil {
		return nil, err
	}
	defer b.handle.done()
	if n == 0 {
		return newBuffer[T](c, ReadWrite, 0, nil)
	}
	whole, size := cmp.Or(b.handle.whole, b.handle.resource), n*sizeOf[T]()
	mem, err := whole.object.(driver.Mem).Sub(uint64(start), uint64(size))
	if err != nil {
		return nil, fromDriver(err)
	}
	return &Buffer[T]{memory{c.newHandle(&resource{kind: "buffer", object: mem, whole: whole}), mem, size}, start}, nil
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
