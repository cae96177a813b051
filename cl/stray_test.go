package cl_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"unsafe"

	"github.com/trefoil/trefoil/cl"
)

// These tests are about how a stray reaches the caller. Those in test/safety are about which accesses are strays.

const straying = `kernel void shift(global const int *from, global int *to, int by) {
	int i = get_global_id(0);
	to[i + by] = 1 + from[i + by];
}
kernel void wide(global int4 *a, global int4 *b) { a[get_global_id(0)] = b[get_global_id(0)] = 7; }
kernel void cast(global const int *a, global int *b) { *(global int *)a = 7; }
kernel void cast_wide(constant int4 *a) { *(global int *)(ulong)a = 7; }`

// onEachConfiningDevice gives a test the program above.
func onEachConfiningDevice(t *testing.T, test func(fixture, *cl.Program)) {
	onEachDevice(t, func(f fixture) {
		if f.ours() && f.device.Type == cl.CPU {
			test(f, must(f.c.Build(straying))(f))
		}
	})
}

func reportOf(t testing.TB, err error) *cl.StrayError {
	t.Helper()
	report, ok := errors.AsType[*cl.StrayError](err)
	if !ok {
		t.Fatalf("got error %v, want a report of strays", err)
	}
	return report
}

// misaligned returns zeros that do not suit a vector, so that every device must copy them.
func misaligned(n int) []int32 {
	s := make([]int32, n+2)[1:]
	if uintptr(unsafe.Pointer(&s[0]))%16 == 0 {
		s = s[1:]
	}
	return s[:n]
}

func TestAReportHasEachStray(t *testing.T) {
	onEachConfiningDevice(t, func(f fixture, p *cl.Program) {
		from, to := count(8), make([]int32, 8) // whose capacity is out of reach
		err := f.q.Run(f.Context(), p.Call("shift", cl.Global(4), from[:4], to[:4], 1))
		read := cl.Stray{
			File: "program.cl", Line: 3, Cause: cl.OutOfBounds, Name: "from", Arg: 0,
			Index: 4, Length: 4, Offset: 16, Size: 16, Bytes: 4, WorkItem: []uint64{3},
			Message: "program.cl:3: out of bounds: read of 4 bytes at index 4 (byte 16) of argument 'from', which has 4 elements (16 bytes), by work-item (3)",
		}
		write := read
		write.Write, write.Name, write.Arg = true, "to", 1
		write.Message = "program.cl:3: out of bounds: write of 4 bytes at index 4 (byte 16) of argument 'to', which has 4 elements (16 bytes), by work-item (3)"
		equal(f, reportOf(f, err), &cl.StrayError{Kernel: "shift", Strays: []cl.Stray{read, write}})
		equal(f, err.Error(), "cl: kernel shift: "+read.Message+"\n"+write.Message)
		equal(f, reportOf(f, err).Error(), err.Error())
		checkError(f, err, cl.ErrOutOfResources, "")
		equal(f, to, []int32{0, 2, 3, 4, 0, 0, 0, 0})
	})
}

func TestWorkGoesOnAfterAStray(t *testing.T) {
	onEachConfiningDevice(t, func(f fixture, p *cl.Program) {
		from, to, seen := bufferOf(f, count(4)...), bufferOf[int32](f, 0, 0, 0, 0), make([]int32, 4)
		bad, good := p.Call("shift", cl.Global(4), from, to, 1), p.Call("shift", cl.Global(4), from, to, 0)

		// Run stops at the failure, and Finish repeats it once.
		_ = reportOf(f, f.q.Run(f.Context(), bad, to.Fill(9)))
		equal(f, contents(f, to), []int32{0, 2, 3, 4})
		_ = reportOf(f, f.q.Finish(f.Context()))
		f.run(good)
		check(f, f.q.Finish(f.Context()))
		equal(f, contents(f, to), []int32{1, 2, 3, 4})

		// What waits for the launch fails with it, and what merely comes later does not.
		launch := must(f.q.Start(bad))(f)
		waiting, later := must(f.q.Start(to.Fill(9), launch))(f), must(f.q.Start(to.Read(seen, 0)))(f)
		told := make(chan error)
		launch.AfterFunc(func(err error) { told <- err })
		check(f, later.Wait(f.Context()))
		equal(f, seen, []int32{1, 2, 3, 4})
		for _, err := range []error{launch.Wait(f.Context()), launch.Err(), <-told, waiting.Wait(f.Context()), f.q.Finish(f.Context())} {
			equal(f, reportOf(f, err).Strays[1].Name, "to")
		}
		checkError(f, waiting.Err(), cl.ErrDependencyFailed, "out of bounds")

		// Launches in flight together each get their own outcome.
		var events []cl.Event
		for i := range 40 {
			events = append(events, must(f.q.Start(p.Call("shift", cl.Global(1), from, to, i%8)))(f))
		}
		for i, e := range events {
			if err := e.Wait(f.Context()); i%8 < 4 {
				check(f, err)
			} else {
				equal(f, reportOf(f, err).Strays[0].Index, int64(i%8))
			}
		}
		_ = reportOf(f, f.q.Finish(f.Context()))

		pool := cl.NewPool(f.q)
		inPool := func(command cl.Command) error {
			return pool.Each(f.Context(), 3, func(_ context.Context, q *cl.Queue, _ int) error { return errorOf(q.Start(command)) })
		}
		_ = reportOf(f, inPool(bad))
		check(f, inPool(good))
	})
}

func TestResultsReachSlicesThatAreCopied(t *testing.T) {
	onEachConfiningDevice(t, func(f fixture, p *cl.Program) {
		for _, flags := range []cl.QueueFlags{0, cl.OutOfOrder} {
			q, a, b := must(f.c.NewQueue(f.device, flags))(f), misaligned(8), misaligned(12)
			launch := must(q.Start(p.Call("wide", cl.Global(3), a, b)))(f)
			equal(f, reportOf(f, launch.Wait(f.Context())).Strays[0].Name, "a")
			equal(f, append(a, b...), slices.Repeat([]int32{7}, 20))

			// A launch that never ran leaves its slices alone.
			untouched := misaligned(4)
			untouched[0] = 1
			waiting := must(q.Start(p.Call("wide", cl.Global(1), untouched, untouched), launch))(f)
			checkError(f, waiting.Wait(f.Context()), cl.ErrDependencyFailed, "out of bounds")
			equal(f, untouched, []int32{1, 0, 0, 0})
			_ = reportOf(f, q.Finish(f.Context()))
			check(f, q.Finish(f.Context()))
		}
	})
}

func TestReadOnlyMemoryIsNeverWritten(t *testing.T) {
	onEachConfiningDevice(t, func(f fixture, p *cl.Program) {
		const literal = "constant text of some length" // on a page that cannot be written
		text := unsafe.Slice((*cl.Raw)(unsafe.StringData(literal)), len(literal))
		x, copied, buffer := []int32{1}, misaligned(4), must(cl.NewBufferFrom(f.c, cl.ReadOnly, []int32{1}))(f)
		for _, command := range []cl.Command{
			p.Call("cast", cl.Global(1), x, nil),
			p.Call("cast", cl.Global(1), text, nil),
			p.Call("cast_wide", cl.Global(1), copied),
			p.Call("shift", cl.Global(1), x, buffer, 0),
		} {
			equal(f, reportOf(f, f.q.Run(f.Context(), command)).Strays[0].Cause, cl.ReadOnlyMemory)
		}
		equal(f, slices.Concat(x, copied, contents(f, buffer)), []int32{1, 0, 0, 0, 0, 1})

		f.run(p.Call("cast", cl.Global(1), x, x)) // the kernel may write it by its other name
		equal(f, x[0], 7)
	})
}

func TestAnEmptySliceIsANullPointer(t *testing.T) {
	onEachConfiningDevice(t, func(f fixture, p *cl.Program) {
		for _, empty := range []any{nil, []int32(nil), count(4)[1:1]} {
			to := []int32{9}
			s := reportOf(f, f.q.Run(f.Context(), p.Call("shift", cl.Global(1), empty, to, 0))).Strays[0]
			equal(f, []any{s.Cause, s.Name, s.Length, to[0]}, []any{cl.NullPointer, "from", int64(0), int32(1)})
		}
	})
}

func TestCheckedModeNamesItsCauses(t *testing.T) {
	f := onCPU(t)
	for cause, body := range map[cl.StrayCause]string{
		cl.Misaligned:          "*(global int *)((global char *)x + 1) = 1;",
		cl.WriteOnlyMemory:     "x[get_global_id(0)]++;",
		cl.UninitialisedMemory: "int unset; x[get_global_id(0)] = unset;",
		cl.DivergentBarrier:    "if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE);",
		cl.DataRace:            "x[0] = get_global_id(0);",
	} {
		p := must(f.c.Build("kernel void k(global int *x) { "+body+" }", cl.CheckedForRaces()))(f)
		x := must(cl.NewBuffer[int32](f.c, cl.WriteOnly, 2))(f)
		err := f.q.Run(t.Context(), p.Call("k", cl.Global(2).Local(2), x))
		if report, ok := errors.AsType[*cl.StrayError](err); !ok || len(report.Strays) != 1 || report.Strays[0].Cause != cause {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func TestUncheckedIsForOneBuild(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		saved := must(must(f.c.Build(straying, cl.Unchecked()))(f).MarshalBinary())(f)
		for _, p := range []*cl.Program{must(f.c.Build(straying, cl.Unchecked()))(f), must(f.c.BuildBinary(saved, cl.Unchecked()))(f)} {
			to := make([]int32, 2)
			f.run(p.Call("shift", cl.Global(2), count(2), to, 0))
			equal(f, to, []int32{1, 2})
			if f.ours() && f.device.Type == cl.CPU { // where it is known what lies past the slice
				f.run(p.Call("shift", cl.Global(2), []int32{5, 6}, to[:1], 0))
				equal(f, to, []int32{6, 7})
			}
		}
		if f.ours() && f.device.Type == cl.CPU {
			for _, options := range [][]cl.BuildOption{nil, {cl.Checked(), cl.Unchecked()}} {
				f.fails(must(f.c.BuildBinary(saved, options...))(f).Call("shift", cl.Global(2), count(2), count(2)[:1], 0), nil, "out of bounds")
			}
		}
	})
}
