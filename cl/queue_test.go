package cl_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

// gate returns a user event and the function that finishes it.
func (f fixture) gate() (cl.Event, func(error)) {
	f.Helper()
	e, finish, err := f.c.NewUserEvent()
	check(f, err)
	return e, finish
}

func (f fixture) checkPending(e cl.Event) {
	f.Helper()
	select {
	case <-e.Done():
		f.Errorf("a command finished too soon, with error %v", e.Err())
	case <-time.After(10 * time.Millisecond):
	}
}

func TestEventsOrderTwoQueues(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		p, b, got := f.program(), bufferOf(f, make([]int32, 1000)...), make([]int32, 1000)
		queues := []*cl.Queue{f.q, must(f.c.NewQueue(f.device, 0))(f)}
		last, open := f.gate()
		var want int32
		for i := range int32(40) { // these steps do not commute
			last = must(queues[i%2].Start(p.Call("affine", cl.Global(b.Len()), 3, i, b), last))(f)
			want = 3*want + i
		}
		last = must(f.q.Start(b.Read(got, 0), last, cl.Event{}))(f)
		called := make(chan error)
		last.AfterFunc(func(err error) { called <- err })
		f.checkPending(last)
		open(nil)
		check(f, <-called)
		<-last.Done()
		equal(f, [2]int32{got[0], got[999]}, [2]int32{want, want})

		foreign, _ := newFixture(f.T, f.device).gate()
		checkError(f, errorOf(f.q.Start(cl.Command{}, foreign)), cl.ErrInvalidContext, "")
	})
}

func TestOutOfOrderQueue(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		q := must(f.c.NewQueue(f.device, f.device.QueueFlags&cl.OutOfOrder))(f)
		p, b, x := f.program(), bufferOf[int32](f, 1), []int32{5}
		gate, open := f.gate()
		must(q.Start(p.Call("affine", cl.Global(1), 10, 0, b), gate))(f)
		overtaking := must(q.Start(p.Call("affine", cl.Global(1), 2, 0, x)))(f)
		if f.ours() { // others may overtake, but need not
			check(f, overtaking.Wait(f.Context()))
		}
		marker := must(q.Start(cl.Command{}))(f)
		must(q.Start(cl.Fence()))(f)
		must(q.Start(p.Call("affine", cl.Global(1), 1, 2, b)))(f)
		f.checkPending(marker)
		open(nil)
		check(f, q.Finish(f.Context()))
		equal(f, append(contents(f, b), x...), []int32{12, 10})
	})
}

func TestProfiling(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		command := f.program().Call("affine", cl.Global(1<<16), 1, 1, count(1<<16))
		e := must(must(f.c.NewQueue(f.device, cl.Profiling))(f).Start(command))(f)
		check(f, e.Wait(f.Context()))
		if at := must(e.Times())(f); at.Queued > at.Submitted || at.Submitted > at.Started || at.Started >= at.Ended {
			f.Errorf("the times are out of order: %+v", at)
		}
		e = must(f.q.Start(command))(f)
		check(f, e.Wait(context.Background()))
		checkError(f, errorOf(e.Times()), cl.ErrNoProfile, "")
	})
}

func TestFailedEventsFailTheirDependents(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		b, mine := bufferOf[int32](f, 1), errors.New("mine")
		gate, finish := f.gate()
		var dependents []cl.Event
		if f.ours() { // OpenCL leaves a vendor's whole context undefined
			dependents = append(dependents, must(f.q.Start(b.Fill(2), gate))(f))
		}
		finish(mine)
		finish(nil)
		checkError(f, gate.Wait(f.Context()), mine, "")
		for _, e := range append(dependents, must(f.q.Start(b.Fill(3), gate))(f)) {
			checkError(f, e.Wait(f.Context()), cl.ErrDependencyFailed, "")
			checkError(f, e.Err(), cl.ErrDependencyFailed, "")
		}
		checkError(f, f.q.Finish(f.Context()), cl.ErrDependencyFailed, "")
		check(f, f.q.Finish(f.Context()))
		equal(f, contents(f, b), []int32{1})
	})
}

func TestWaitingEndsWithItsContext(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		x := []int32{1}
		gate, open := f.gate()
		blocked := must(f.q.Start(f.program().Call("affine", cl.Global(1), 5, 0, x), gate))(f)
		ctx, cancel := context.WithTimeout(f.Context(), 5*time.Millisecond)
		defer cancel()
		checkError(f, blocked.Wait(ctx), context.DeadlineExceeded, "")
		checkError(f, f.q.Finish(ctx), context.DeadlineExceeded, "")
		checkError(f, f.q.Run(ctx, cl.Command{}), context.DeadlineExceeded, "")
		for range 20 { // a select chooses at random
			checkError(f, cl.NewPool(f.q).Do(ctx, nil), context.DeadlineExceeded, "")
		}
		open(nil)
		checkError(f, bufferOf[int32](f, 1).Map(ctx, f.q, cl.ReadOnly, nil), context.DeadlineExceeded, "")
		<-blocked.Done()
		if f.ours() {
			checkError(f, blocked.Err(), context.Canceled, "cancelled")
			equal(f, x[0], 1)
		} else {
			equal(f, x[0], 5)
		}
	})
}

func TestAFinishThatIsCutShortLosesNoFailure(t *testing.T) {
	f := onCPU(t)
	b := bufferOf[int32](f, 1)
	stray := must(f.c.Build("kernel void k(global int *p) { p[1] = 1; }", cl.Checked()))(f).Call("k", cl.Global(1), b)
	failure := must(f.q.Start(stray))(f).Wait(f.Context())
	checkError(f, failure, nil, "")

	gate, open := f.gate()
	blocked := must(f.q.Start(b.Fill(3), gate))(f)
	for range 2 {
		ctx, cancel := context.WithTimeout(f.Context(), 5*time.Millisecond)
		checkError(f, f.q.Finish(ctx), context.DeadlineExceeded, "")
		cancel()
	}
	open(nil)
	<-blocked.Done()
	time.Sleep(5 * time.Millisecond) // for what still waits on behalf of those calls
	checkError(f, f.q.Finish(f.Context()), nil, failure.Error())
	check(f, f.q.Finish(f.Context()))
}

func TestContextStopsARunningLaunch(t *testing.T) {
	f := onCPU(t)
	p := must(f.c.Build(`kernel void endless(global uint *items) { atomic_inc(items); }`))(f)
	for _, flags := range []cl.QueueFlags{0, cl.OutOfOrder} {
		ctx, cancel := context.WithTimeout(f.Context(), 100*time.Millisecond)
		items := []uint32{0}
		err := must(f.c.NewQueue(f.device, flags))(f).Run(ctx, p.Call("endless", cl.Global(1<<30, 1<<20).Local(64, 1), items))
		cancel()
		checkError(f, err, context.DeadlineExceeded, "")
		stopped := items[0]
		time.Sleep(5 * time.Millisecond)
		equal(f, items[0], stopped)
	}
	f.run(cl.Command{})
}

// Launches reuse each other's events, buffers and watchers of contexts.
func TestOneCancellationLeavesOtherLaunchesAlone(t *testing.T) {
	f := onCPU(t)
	p, queues := f.program(), []*cl.Queue{f.q, must(f.c.NewQueue(f.device, cl.OutOfOrder))(f)}
	shared := p.Call("rotate_sum", cl.Global(4), count(4), must(cl.NewBuffer[int32](f.c, cl.ReadWrite, 4))(f), 0)
	var all sync.WaitGroup
	for g := range 8 {
		all.Go(func() {
			q, x := queues[g%2], []int32{0}
			for i := range int32(200) {
				if err := q.Run(f.Context(), p.Call("affine", cl.Global(1), 1, 1, x), shared); err != nil || x[0] != i+1 {
					f.Errorf("launch %d left %d, with error %v", i, x[0], err)
					return
				}
				ctx, cancel := context.WithCancel(f.Context())
				go cancel()
				if err := errors.Join(q.Run(ctx, shared), q.Finish(f.Context())); err != nil && !errors.Is(err, context.Canceled) {
					f.Error(err)
				}
			}
		})
	}
	all.Wait()
}
