package cl_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// In each round every goroutine reads what its neighbour's queue wrote in the last one.
func TestGoroutinesMeetAtTheBarrier(t *testing.T) {
	const parties, rounds, size = 16, 12, 512
	onEachDevice(t, func(f fixture) {
		p, barrier := f.program(), cl.NewBarrier(parties)
		var buffers [2][parties]*cl.Buffer[int32]
		for i := range parties {
			buffers[0][i], buffers[1][i] = bufferOf(f, slices.Repeat([]int32{int32(i)}, size)...), bufferOf(f, count(size)...)
		}
		var all sync.WaitGroup
		for i := range parties {
			q := must(f.c.NewQueue(f.device, 0))(f)
			all.Go(func() {
				for round := range rounds {
					_, err := q.Start(p.Call("rotate_sum", cl.Global(size), buffers[round%2][(i+1)%parties], buffers[1-round%2][i], round))
					if err := errors.Join(err, barrier.Wait(f.Context(), q)); err != nil {
						f.Error(err)
					}
				}
			})
		}
		all.Wait()
		for i := range parties {
			want := int32(i+rounds) % parties
			for round := range int32(rounds) {
				want = 3*want + round
			}
			equal(f, contents(f, buffers[rounds%2][i]), slices.Repeat([]int32{want}, size))
		}
	})
}

func TestOneFailureBreaksTheBarrier(t *testing.T) {
	f, barrier := onCPU(t), cl.NewBarrier(3)
	waiting, closed := make(chan error), must(f.c.NewQueue(f.device, 0))(f)
	go func() { waiting <- barrier.Wait(f.Context(), f.q) }()
	check(f, closed.Close())
	checkError(f, barrier.Wait(f.Context(), closed), cl.ErrClosed, "")
	checkError(f, <-waiting, cl.ErrClosed, "")
	checkError(f, barrier.Wait(f.Context(), f.q), cl.ErrClosed, "")
}

func TestPoolSpreadsTasksOverAllDevices(t *testing.T) {
	programs := map[*cl.Queue]*cl.Program{}
	var queues []*cl.Queue
	for _, d := range slices.Repeat(must(cl.Devices())(t), 2) {
		f := newFixture(t, d)
		programs[f.q], queues = f.program(), append(queues, f.q)
	}
	pool, x := cl.NewPool(queues...), count(40*8)
	together := cl.NewBarrier(len(queues)) // passes only if each queue has a task at once
	check(t, pool.Each(t.Context(), 40, func(ctx context.Context, q *cl.Queue, i int) error {
		_, err := q.Start(programs[q].Call("affine", cl.Global(8), -1, 0, x[8*i:][:8]))
		if i < len(queues) {
			err = errors.Join(err, together.Wait(ctx, q))
		}
		return err
	}))
	for i, got := range x {
		equal(t, got, int32(-i))
	}

	mine := errors.New("mine")
	checkError(t, pool.Each(t.Context(), math.MaxInt32, func(ctx context.Context, q *cl.Queue, i int) error {
		if i == 1 {
			return mine
		}
		<-ctx.Done()
		return errorOf(q.Start(programs[q].Call("affine", cl.Global(1<<16), 1, 1, count(1<<16))))
	}), mine, "")
	check(t, pool.Each(t.Context(), len(queues), func(ctx context.Context, q *cl.Queue, _ int) error { return together.Wait(ctx, q) }))
	checkError(t, cl.NewPool().Each(t.Context(), 1, nil), cl.ErrInvalidValue, "no queues")
}
