package cl

import (
	"cmp"
	"context"
	"errors"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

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
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	uses := []*handle{q.handle, m.handle}
	if err := useAll(q.Context(), uses); err != nil {
		return err
	}
	defer doneAll(uses)
	if err := checkAcquired(uses); err != nil {
		return err
	}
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
