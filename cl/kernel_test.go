package cl_test

import (
	"errors"
	"math"
	"reflect"
	"sync"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

type span struct{ Low, High int16 }

type particle struct {
	Tag      int8
	_        [15]byte
	Position [4]float32
	Range    span
	Counts   [2]int32
	_        [4]byte
}

func TestSlicesAsArguments(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		p := f.program()
		x, y := []float32{1, 2, 3}, []float32{10, 20, 30, 40}
		f.run(p.Call("saxpy", cl.Global(3), 2, x, y[1:]))
		equal(f, y, []float32{10, 22, 34, 46})
		f.run(p.Call("saxpy", cl.Global(3), 0.5, x, x))
		equal(f, x, []float32{1.5, 3, 4.5})
		f.fails(p.Call("saxpy", cl.Global(3), 1, y, y[1:]), nil, "argument y: it partly overlaps the slice for x")
		f.run(p.Call("saxpy", cl.Global(0), 1, x[:0], y[:0]))

		misaligned := make([]int32, 9)[1:]
		f.run(p.Call("ids", cl.Global(2, 1).Local(1, 1), misaligned))
		equal(f, misaligned, []int32{0, 0, 1, 1, 1, 0, 1, 1})
	})
}

func TestCPUWorksInTheSliceItself(t *testing.T) {
	f := onCPU(t)
	address := []uint64{0}
	f.run(must(f.c.Build("kernel void where(global ulong *p) { *p = (ulong)p; }"))(f).Call("where", cl.Global(1), address))
	equal(f, uintptr(address[0]), reflect.ValueOf(address).Pointer())
}

func TestRanges(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		p, out := f.program(), make([][4]int32, 4*6)
		f.run(p.Call("ids", cl.Global(4, 6).Local(2, 3).Offset(10, 20), out))
		for i, got := range out {
			equal(f, got, [4]int32{10 + int32(i%4), 20 + int32(i/4), 2, 3})
		}
		size := count(8)
		f.run(p.Call("fours", cl.Global(8), size))
		equal(f, size[0], 4)
		f.fails(p.Call("fours", cl.Global(8).Local(2), size), cl.ErrInvalidWorkGroupSize, "")
		f.fails(p.Call("ids", cl.Global(4, 6).Local(3, 3), out), cl.ErrInvalidWorkGroupSize, "")
		for _, r := range []cl.Range{{}, cl.Global(1, 1, 1, 1), cl.Global(-1), cl.Global(4, 6).Local(2), cl.Global(4).Local(0), cl.Global(1).Offset(-1)} {
			f.fails(p.Call("ids", r, out), cl.ErrInvalidValue, "")
		}
	})
}

func TestKindsOfArgument(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		p, out := f.program(), make([]int64, 5)
		f.run(p.Call("numbers", cl.Global(1), -128, 65535, uint32(math.MaxUint32), int64(math.MinInt64), 2.25, out))
		equal(f, out, []int64{-128, 65535, math.MaxUint32, math.MinInt64, 9})

		x := count(8)
		f.run(p.Call("reverse", cl.Global(8).Local(4), x, cl.Local[int32](4)))
		f.fails(p.Call("reverse", cl.Global(8).Local(4), x, cl.Local[int32](1<<28)), cl.ErrOutOfResources, "local memory")
		f.fails(p.Call("reverse", cl.Global(8).Local(3), x, cl.Local[int32](4)), cl.ErrInvalidWorkGroupSize, "local size [3")
		check(f, f.q.Finish(f.Context())) // refusals leave nothing behind
		equal(f, x, []int32{3, 2, 1, 0, 7, 6, 5, 4})
		f.run(p.Call("affine", cl.Global(2), 10, cl.Named("x", x), cl.Named("shift", []cl.Raw{1, 1, 0, 0})))
		equal(f, x[:3], []int32{287, 277, 1})
		f.run(p.Call("either", cl.Global(1), nil, x))
		equal(f, x[0], -1)

		by := particle{Tag: 1, Position: [4]float32{1, 2, 3}, Range: span{Low: 5}, Counts: [2]int32{7}}
		all := bufferOf(f, particle{}, by)
		command := p.Call("move", cl.Global(2), by, [4]float32{2, 2, 10}, all)
		by.Tag = 100 // the command has its own copy
		f.run(command, command)
		got := contents(f, all)[1]
		got.Position[3] = 0
		if want := (particle{Tag: 3, Position: [4]float32{5, 10, 63}, Range: span{5, 10}, Counts: [2]int32{7, 14}}); got != want {
			f.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestWrongArgumentsAreNamed(t *testing.T) {
	type unpadded struct {
		Tag      int8
		Position [4]float32
	}
	onEachDevice(t, func(f fixture) {
		p, ints, longs := f.program(), []int32{0}, make([]int64, 5)
		foreign := bufferOf[int32](newFixture(f.T, f.device), 1)
		for _, c := range []struct {
			kernel, param, message string
			args                   []any
		}{
			{"affine", "x", "it is missing, in a call of affine(int scale, int shift, global int* x)", []any{1, 2}},
			{"affine", "", "4 arguments are too many", []any{1, 2, ints, 4}},
			{"affine", "shift", "int needs Go's int32, not float64", []any{1, 2.5, ints}},
			{"affine", "shift", "it needs a value, not <nil>", []any{1, nil, ints}},
			{"affine", "shift", "it has 4 bytes, not 1", []any{1, []cl.Raw{1}, ints}},
			{"affine", "scale", "a device cannot use string", []any{"1", 2, ints}},
			{"affine", "x", "int needs Go's int32, not int", []any{1, 2, []int{1}}},
			{"affine", "x", "int needs Go's int32, not float32", []any{1, 2, bufferOf[float32](f, 1)}},
			{"affine", "x", "it needs a *cl.Buffer or a slice, not *int32", []any{1, 2, &ints[0]}},
			{"affine", "x", "is nil", []any{1, 2, (*cl.Buffer[int32])(nil)}},
			{"affine", "x", "it needs a *cl.Buffer or a slice", []any{1, 2, struct{ *cl.Buffer[int32] }{foreign}}},
			{"affine", "x", "it needs a *cl.Buffer or a slice", []any{1, 2, &struct{ *cl.Buffer[int32] }{foreign}}},
			{"affine", "x", "it needs a *cl.Buffer or a slice", []any{1, 2, struct{ cl.AnyBuffer }{foreign}}},
			{"affine", "x", "the buffer belongs to another context", []any{1, 2, foreign}},
			{"affine", "y", "no such parameter", []any{1, 2, cl.Named("y", ints)}},
			{"affine", "scale", "given twice", []any{1, 2, cl.Named("scale", 1)}},
			{"affine", "", "needs a name", []any{1, cl.Named("shift", 1), ints}},
			{"numbers", "a", "128 does not fit in char", []any{128, 0, 0, 0, 0, longs}},
			{"numbers", "c", "-1 does not fit in uint", []any{0, 0, -1, 0, 0, longs}},
			{"numbers", "e", "1e+39 does not fit in float", []any{0, 0, 0, 0, 1e39, longs}},
			{"reverse", "tile", "it needs a cl.Local", []any{ints, 4}},
			{"reverse", "tile", "cannot have 0 elements", []any{ints, cl.Local[int32](0)}},
			{"move", "by", "field Position is at byte 4 in cl_test.unpadded, and position is at byte 16", []any{unpadded{}, nil, nil}},
			{"move", "scale", "float4 needs Go's [4]float32, not [3]float32", []any{particle{}, [3]float32{}, nil}},
		} {
			err := f.q.Run(f.Context(), p.Call(c.kernel, cl.Global(1), c.args...))
			checkError(f, err, nil, c.message)
			if wrong, ok := errors.AsType[*cl.ArgError](err); !ok || wrong.Param != c.param {
				f.Errorf("%v is not an ArgError for %q", err, c.param)
			}
		}
		f.fails(p.Call("nope", cl.Global(1)), cl.ErrInvalidKernelName, "the program has ")

		checkError(f, f.q.Run(f.Context(), p.Call("affine", cl.Global(1), 1, 1, ints), p.Call("affine", cl.Global(1))), nil, "missing")
		equal(f, ints[0], 0) // the first command did not run
	})
}

func TestKernelDescription(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		k := must(f.program().Kernel("saxpy"))(f)
		equal(f, k.Name(), "saxpy")
		equal(f, k.Params(), []cl.Param{{"a", "float"}, {"x", "global const float*"}, {"y", "global float*"}})
		if info := must(k.Info(f.device))(f); info.GroupMultiple < 1 || info.MaxGroupSize < info.GroupMultiple {
			f.Errorf("the kernel's limits are %+v", info)
		}
	})
}

func TestOneKernelFromManyGoroutines(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		p := f.program()
		var all sync.WaitGroup
		for id := range int32(12) {
			q, b := f.q, bufferOf(f, make([]int32, 33)...)
			if id%2 == 0 {
				q = must(f.c.NewQueue(f.device, 0))(f)
			}
			all.Go(func() {
				got := make([]int32, b.Len())
				for round := range int32(20) {
					if err := q.Run(f.Context(), p.Call("affine", cl.Global(b.Len()), 1, id, b), b.Read(got, 0)); err != nil || got[32] != id*(round+1) {
						f.Errorf("goroutine %d, round %d: got %d and error %v", id, round, got[32], err)
					}
				}
			})
		}
		all.Wait()
	})
}
