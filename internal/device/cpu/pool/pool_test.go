package pool

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

type thread struct{ isFreed bool }

func (*thread) Trim() {}

func (t *thread) Free() { t.isFreed = true }

func newPool(cores int) *Pool[*thread] { return New(cores, func() *thread { return new(thread) }) }

// eachUnit is a task that calls a function for each unit.
type eachUnit func(unit uint64) error

func (eachUnit) Enter(*thread) error { return nil }

func (eachUnit) Leave(*thread) {}

func (do eachUnit) Run(_ *thread, first, stop uint64) error {
	for unit := first; unit < stop; unit++ {
		if err := do(unit); err != nil {
			return err
		}
	}
	return nil
}

// longJob claims to be long enough for all the threads.
func longJob(threads int, units uint64, do eachUnit) *Job[*thread] {
	return &Job[*thread]{Task: do, Units: units, Threads: threads, UnitTime: 1e5, Cancelled: &atomic.Bool{}}
}

func TestEachUnitRunsOnceHoweverManyJobsRunTogether(t *testing.T) {
	const threads = 5
	p := newPool(threads)
	var callers sync.WaitGroup
	for _, units := range []uint64{1, 2, 4, 5, 6, 1003} {
		for _, inOrder := range []bool{false, true} {
			callers.Go(func() {
				runs := make([]atomic.Int32, units)
				j := longJob(threads, units, func(unit uint64) error {
					runs[unit].Add(1)
					return nil
				})
				j.InOrder = inOrder
				if _, err := p.Run(j, &thread{}); err != nil {
					t.Error(err)
				}
				for i := range runs {
					if n := runs[i].Load(); n != 1 {
						t.Errorf("unit %d of %d ran %d times", i, units, n)
					}
				}
			})
		}
	}
	callers.Wait()
}

func TestAFailureOrACancellationEndsAJob(t *testing.T) {
	const endless = 1 << 60
	p, broken := newPool(2), errors.New("broken")
	j := longJob(2, endless, func(unit uint64) error {
		if unit == 100 {
			return broken
		}
		return nil
	})
	if _, err := p.Run(j, &thread{}); err != broken {
		t.Errorf("a failing job returned %v", err)
	}
	j.Task = eachUnit(func(uint64) error {
		j.Cancelled.Store(true)
		return nil
	})
	if _, err := p.Run(j, &thread{}); !errors.Is(err, core.ErrCancelled) {
		t.Errorf("a cancelled job returned %v", err)
	}
}

func TestThreadsOfABurstGiveTheirMemoryBack(t *testing.T) {
	const cores = 2
	p := newPool(cores)
	burst := make([]*thread, 100)
	for i := range burst {
		burst[i] = p.TakeThread()
	}
	for _, used := range burst {
		p.ReturnThread(used)
	}
	kept := slices.DeleteFunc(burst, func(used *thread) bool { return used.isFreed })
	if len(kept) != cores+spareThreads || !slices.Equal(kept, p.idle) {
		t.Errorf("%d threads have their memory, and %d are idle", len(kept), len(p.idle))
	}
}
