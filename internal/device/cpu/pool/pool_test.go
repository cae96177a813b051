package pool

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

func (do eachUnit) Run(_ *thread, piece Piece) error {
	for unit := piece.First; unit < piece.Stop; unit++ {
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

func TestAJobGetsWorkersFromAnEndlessOne(t *testing.T) {
	const cores = 4
	p := newPool(cores)
	var inside atomic.Int32
	// meeting returns units that wait until a number of threads are in them at once.
	meeting := func(threads int32, met *atomic.Bool) eachUnit {
		return func(uint64) error {
			if met.Load() {
				time.Sleep(10 * time.Microsecond)
				return nil
			}
			inside.Add(1)
			defer inside.Add(-1)
			for deadline := time.Now().Add(time.Minute); inside.Load() < threads && !met.Load(); time.Sleep(10 * time.Microsecond) {
				if time.Now().After(deadline) {
					return errors.New("too few threads have come")
				}
			}
			met.Store(true)
			return nil
		}
	}
	var hasAll, hasTwo atomic.Bool
	endless, ended := longJob(cores, 1<<60, meeting(cores, &hasAll)), make(chan error, 1)
	go func() {
		_, err := p.Run(endless, &thread{})
		ended <- err
	}()
	for len(ended) == 0 && (!hasAll.Load() || inside.Load() > 0) {
		time.Sleep(100 * time.Microsecond)
	}
	if _, err := p.Run(longJob(cores, 16, meeting(2, &hasTwo)), &thread{}); err != nil {
		t.Error(err)
	}
	endless.Cancelled.Store(true)
	if err := <-ended; !errors.Is(err, core.ErrCancelled) {
		t.Errorf("the endless job returned %v", err)
	}
}

func TestAThreadYieldsWhenItHasWorkedLongOrCannotTell(t *testing.T) {
	var held holding
	var got []bool
	for _, expected := range []time.Duration{maxHold / 2, maxHold / 2, maxHold / 2, 0, maxHold / 2, maxHold} {
		got = append(got, held.add(float64(expected)))
	}
	if want := []bool{false, true, false, true, false, true}; !slices.Equal(got, want) {
		t.Errorf("it yields %v, want %v", got, want)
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
