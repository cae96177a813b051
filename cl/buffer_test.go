package cl_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

func TestBufferTransfers(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		check(f, bufferOf(f, count(6)...).Close()) // leaves memory that is not zero
		a, b := must(cl.NewBuffer[int32](f.c, cl.ReadOnly, 6))(f), bufferOf(f, count(6)...)
		equal(f, contents(f, a), make([]int32, 6))
		part := make([]int32, 3)
		f.run(a.Fill(9), a.Write([]int32{7, 8}, 1), a.Copy(b, 2, 4, 2), a.Read(part, 2), a.Read(nil, 6))
		equal(f, contents(f, a), []int32{9, 7, 8, 9, 2, 3})
		equal(f, part, []int32{8, 9, 2})

		odd := must(cl.NewBuffer[[3]byte](f.c, cl.ReadWrite, 2))(f)
		f.run(odd.Fill([3]byte{1, 2, 3}))
		equal(f, contents(f, odd), [][3]byte{{1, 2, 3}, {1, 2, 3}})
		empty := must(cl.NewBuffer[int32](f.c, cl.ReadWrite, 0))(f)
		f.run(empty.Fill(1))
		equal(f, contents(f, empty), []int32{})

		f.fails(a.Read(part, 4), cl.ErrInvalidValue, "3 elements at offset 4 lie outside a buffer of 6")
		f.fails(a.Write(part, -1), cl.ErrInvalidValue, "outside")
		f.fails(a.Copy(b, 1, 0, math.MaxInt), cl.ErrInvalidValue, "outside")
		f.fails(a.Copy(a, 0, 1, 2), cl.ErrOverlap, "")
		f.fails(a.Copy(bufferOf[int32](newFixture(f.T, f.device), 1), 0, 0, 1), cl.ErrInvalidContext, "another context")
		checkError(f, errorOf(cl.NewBuffer[struct{ Name string }](f.c, cl.ReadWrite, 1)), cl.ErrInvalidValue, "holds a string")
		checkError(f, errorOf(cl.NewBuffer[int64](f.c, cl.ReadWrite, math.MaxInt/4)), cl.ErrInvalidBufferSize, "")
		checkError(f, errorOf(cl.NewBuffer[int64](f.c, 7, 1)), cl.ErrInvalidValue, "access")
	})
}

func TestSubBuffers(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		step := f.device.SubBufferAlign / 4
		want := count(3 * step)
		whole := bufferOf(f, want...)
		inner := must(must(whole.Sub(step, 2*step))(f).Sub(step, 2))(f)
		f.run(f.program().Call("affine", cl.Global(inner.Len()), 0, -1, inner))
		want[2*step], want[2*step+1] = -1, -1
		equal(f, contents(f, whole), want)
		checkError(f, errorOf(whole.Sub(1, 1)), cl.ErrMisaligned, "not at 4")
		checkError(f, errorOf(inner.Sub(0, 3)), cl.ErrInvalidValue, "outside")
		check(f, whole.Close())
		equal(f, contents(f, inner), []int32{-1, -1})
	})
}

func TestRectangles(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		cube, square := bufferOf(f, count(4*3*2)...), must(cl.NewBuffer[int32](f.c, cl.ReadWrite, 3*3))(f)
		corner := cl.Place{Origin: [3]int{2, 1}, RowLen: 4, SliceLen: 12}
		got := make([]int32, 8)
		f.run(
			cube.ReadRect(got, cl.Rect{Size: [3]int{2, 2, 2}, From: corner}),
			square.CopyRect(cube, cl.Rect{Size: [3]int{2, 2}, From: corner, To: cl.Place{Origin: [3]int{1, 1}, RowLen: 3}}),
			square.WriteRect([]int32{-1, 0, -2, 0, -3}, cl.Rect{Size: [3]int{1, 3}, From: cl.Place{RowLen: 2}, To: cl.Place{RowLen: 3}}))
		equal(f, got, []int32{6, 7, 10, 11, 18, 19, 22, 23})
		equal(f, contents(f, square), []int32{-1, 0, 0, -2, 6, 7, -3, 10, 11})
		f.fails(cube.ReadRect(got[:7], cl.Rect{Size: [3]int{2, 2, 2}, From: corner}), cl.ErrInvalidValue, "outside 7 elements")
		f.fails(cube.ReadRect(got, cl.Rect{Size: [3]int{5}, From: corner}), cl.ErrInvalidValue, "too short")
		f.fails(cube.ReadRect(got, cl.Rect{}), cl.ErrInvalidValue, "size")
	})
}

func TestMap(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		b := bufferOf(f, count(4)...)
		must(f.q.Start(f.program().Call("affine", cl.Global(4), 2, 0, b)))(f)
		check(f, b.Map(f.Context(), f.q, cl.ReadWrite, func(data []int32) error {
			slices.Reverse(data)
			return nil
		}))
		equal(f, contents(f, b), []int32{6, 4, 2, 0})
		mine := errors.New("mine")
		checkError(f, b.Map(f.Context(), f.q, cl.ReadOnly, func(data []int32) error {
			check(f, b.Close())
			equal(f, data, []int32{6, 4, 2, 0})
			return mine
		}), mine, "")
	})
}
