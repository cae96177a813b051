package cl_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

const endlessSource = `kernel void count_for_ever(global volatile uint *x) { for (;;) x[get_global_id(0)]++; }`

func TestRunStopsAnEndlessKernelBeforeItGivesTheSliceBack(t *testing.T) {
	f := onCPU(t)
	p, x := must(f.c.Build(endlessSource))(f), make([]uint32, 256)
	// The first tries may end while the kernel is still being compiled.
	for limit := time.Millisecond; slices.Max(x) == 0; limit *= 2 {
		ctx, cancel := context.WithTimeout(f.Context(), limit)
		err := f.q.Run(ctx, p.Call("count_for_ever", cl.Global(len(x)), x))
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v, want the context's error", err)
		}
	}
	left, y := slices.Clone(x), count(4)
	f.run(f.program().Call("affine", cl.Global(4), 2, 1, y))
	equal(t, y, []int32{1, 3, 5, 7})
	equal(t, x, left)
}

func TestAnEndlessKernelHoldsUpNeitherCloseNorACancelledRunBehindIt(t *testing.T) {
	f := onCPU(t)
	endless := must(f.q.Start(must(f.c.Build(endlessSource))(f).Call("count_for_ever", cl.Global(64), make([]uint32, 64))))(f)
	y := count(4)
	behind := f.program().Call("affine", cl.Global(4), 2, 1, y)
	ctx, cancel := context.WithTimeout(f.Context(), 20*time.Millisecond)
	defer cancel()
	checkError(t, f.q.Run(ctx, behind), context.DeadlineExceeded, "")
	check(t, errors.Join(f.q.Close(), f.c.Close(), endless.Err()))

	checkError(t, endless.Wait(ctx), context.DeadlineExceeded, "")
	<-endless.Done()
	checkError(t, endless.Err(), context.Canceled, "")
	equal(t, y, count(4))
}
