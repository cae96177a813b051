package cl_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

func TestUseAfterClose(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		p, b, q := f.program(), bufferOf[int32](f, 1), must(f.c.NewQueue(f.device, 0))(f)
		k, early := must(p.Kernel("affine"))(f), p.Call("affine", cl.Global(1), 1, 1, b)
		check(f, errors.Join(b.Close(), b.Close(), q.Close()))
		f.fails(early, cl.ErrClosed, "the buffer is closed")
		f.fails(k.Call(cl.Global(1), 1, 1, b), cl.ErrClosed, "argument x")
		f.fails(b.Fill(0), cl.ErrClosed, "")
		checkError(f, errorOf(b.Sub(0, 1)), cl.ErrClosed, "")
		checkError(f, b.Map(f.Context(), f.q, cl.ReadOnly, nil), cl.ErrClosed, "")
		checkError(f, q.Run(f.Context(), cl.Command{}), cl.ErrClosed, "the queue is closed")
		checkError(f, q.Finish(f.Context()), cl.ErrClosed, "")

		early = k.Call(cl.Global(1), 1, 1, count(1))
		check(f, p.Close())
		f.fails(early, cl.ErrClosed, "the program is closed")
		checkError(f, errorOf(p.Kernel("affine")), cl.ErrClosed, "")
		checkError(f, errorOf(k.Info(f.device)), cl.ErrClosed, "")
		checkError(f, errorOf(p.MarshalBinary()), cl.ErrClosed, "")
	})
}

func TestContextClosesItsChildren(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		p, x := f.program(), count(1<<12)
		unfinished, finish := f.gate()
		started := must(f.q.Start(p.Call("affine", cl.Global(len(x)), 2, 0, x)))(f)
		check(f, f.c.Close())
		check(f, started.Wait(f.Context()))
		equal(f, x[len(x)-1], int32(2*(len(x)-1)))
		finish(nil)
		checkError(f, unfinished.Wait(f.Context()), cl.ErrClosed, "user event")
		f.fails(cl.Command{}, cl.ErrClosed, "")
		checkError(f, errorOf(p.Kernel("affine")), cl.ErrClosed, "")
		checkError(f, errorOf(cl.NewBuffer[byte](f.c, cl.ReadWrite, 1)), cl.ErrClosed, "the context is closed")
		checkError(f, errorOf(f.c.Build(source)), cl.ErrClosed, "the context is closed")
	})
}

func TestCloseDuringUse(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		p := f.program()
		var running, stopped sync.WaitGroup
		for range 4 {
			running.Add(1)
			stopped.Go(func() {
				step := func() error {
					b, err := cl.NewBuffer[int32](f.c, cl.ReadWrite, 64)
					if err != nil {
						return err
					}
					return f.q.Run(f.Context(), p.Call("affine", cl.Global(64), 1, 1, b))
				}
				err := step()
				for running.Done(); err == nil; {
					err = step()
				}
				checkError(f, err, cl.ErrClosed, "")
			})
		}
		running.Wait()
		check(f, f.c.Close())
		stopped.Wait()
	})
}

func TestCollectorReleasesOnlyWhatIsForgotten(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		got := []int32{0}
		either := f.program().Call("either", cl.Global(1), bufferOf[int32](f, 42), got)
		forgotten, _ := f.gate()
		for finished := false; !finished; {
			runtime.GC()
			select {
			case <-forgotten.Done():
				finished = true
			case <-time.After(time.Millisecond):
			}
		}
		checkError(f, forgotten.Err(), cl.ErrClosed, "")
		f.run(either)
		equal(f, got[0], 42)
	})
}

func TestSubBuffersOutliveTheWhole(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		step := f.device.SubBufferAlign / 4
		whole := bufferOf(f, count(3*step)...)
		part := must(whole.Sub(step, 2*step))(f)
		check(f, whole.Close())
		equal(f, must(part.Sub(0, 0))(f).Len(), 0)
		last := must(part.Sub(step, 1))(f)
		check(f, part.Close())
		equal(f, contents(f, last), []int32{int32(2 * step)})
	})
}
