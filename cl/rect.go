package cl

import (
	"cmp"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// Rect describes the copy of a box between two arrays that are laid out in
// rows and slices. Everything counts elements.
type Rect struct {
	Size     [3]int // columns, rows and slices; 0 rows or slices means 1
	From, To Place
}

// Place is where a box lies in an array.
type Place struct {
	Origin   [3]int
	RowLen   int // from one row to the next; 0 means the width of the box
	SliceLen int // from one slice to the next; 0 means the rows of the box
}

// locate checks a box against an array of n elements, and sets its place in bytes.
func (p Place) locate(end *driver.End, size [3]int, n, elementSize int) error {
	// In float64 nothing wraps, and whatever fits in an array is exact.
	row := float64(cmp.Or(p.RowLen, size[0]))
	slice := cmp.Or(float64(p.SliceLen), row*float64(size[1]))
	last := 0.0
	for d, step := range [3]float64{1, row, slice} {
		last += (float64(p.Origin[d]) + float64(size[d]) - 1) * step
	}
	switch {
	case row < float64(size[0]) || slice < row*float64(size[1]):
		return errorf(ErrInvalidValue, "rows of %d and slices of %d are too short for a box of %v", p.RowLen, p.SliceLen, size)
	case min(p.Origin[0], p.Origin[1], p.Origin[2]) < 0 || last >= float64(n):
		return errorf(ErrInvalidValue, "a box of %v at %v lies outside %d elements", size, p.Origin, n)
	}
	end.Rect = core.Rect{
		Origin:   [3]uint64{uint64(p.Origin[0] * elementSize), uint64(p.Origin[1]), uint64(p.Origin[2])},
		RowPitch: uint64(p.RowLen * elementSize), SlicePitch: uint64(p.SliceLen * elementSize),
	}
	return nil
}

func (r Rect) command(t core.CommandType, elementSize int, from driver.End, fromLen int, to driver.End, toLen int, uses ...*handle) Command {
	size := [3]int{r.Size[0], cmp.Or(r.Size[1], 1), cmp.Or(r.Size[2], 1)}
	if min(size[0], size[1], size[2]) < 1 {
		return Command{err: errorf(ErrInvalidValue, "a box cannot have size %v", r.Size)}
	}
	if err := cmp.Or(r.From.locate(&from, size, fromLen, elementSize), r.To.locate(&to, size, toLen, elementSize)); err != nil {
		return Command{err: err}
	}
	return transfer(t, from, to, [3]uint64{uint64(size[0] * elementSize), uint64(size[1]), uint64(size[2])}, uses...)
}

// ReadRect returns the command that copies a box from the buffer to dst.
func (b *Buffer[T]) ReadRect(dst []T, r Rect) Command {
	return r.command(core.CommandReadBufferRect, sizeOf[T](), b.end(), b.Len(), driver.End{Host: bytesOf(dst)}, len(dst), b.handle)
}

// WriteRect returns the command that copies a box from src to the buffer.
func (b *Buffer[T]) WriteRect(src []T, r Rect) Command {
	return r.command(core.CommandWriteBufferRect, sizeOf[T](), driver.End{Host: bytesOf(src)}, len(src), b.end(), b.Len(), b.handle)
}

// CopyRect returns the command that copies a box from src to this buffer.
func (b *Buffer[T]) CopyRect(src *Buffer[T], r Rect) Command {
	return r.command(core.CommandCopyBufferRect, sizeOf[T](), src.end(), src.Len(), b.end(), b.Len(), src.handle, b.handle)
}
