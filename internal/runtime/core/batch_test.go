package core

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/ir/confine"
)

// batcher is a device whose launches write their names in a journal, when their batch is waited for.
type batcher struct {
	hostBackend
	journal
	sizes []int // of the batches
}

// namedKernel cannot be added to a batch if it is "bad", fails its batch if it
// is "lost", makes a stray if it is "stray", and takes long if it is "slow".
type namedKernel string

type namedBatch struct {
	d       *batcher
	names   []string
	strayed []*Launch
}

var errNamed = errors.New("the kernel's name says to fail")

func (namedKernel) Info() KernelInfo  { return KernelInfo{} }
func (namedKernel) Run(*Launch) error { return errors.New("run outside a batch") }

func (d *batcher) NewBatch(bool) (Batch, error) { return &namedBatch{d: d}, nil }

func (b *namedBatch) Submit() { b.d.sizes = append(b.d.sizes, len(b.names)) }

func (b *namedBatch) Add(code KernelCode, l *Launch) error {
	switch code {
	case namedKernel("bad"):
		return errNamed
	case namedKernel("stray"):
		l.MayStray, b.strayed = true, append(b.strayed, l)
		return nil
	}
	b.names = append(b.names, string(code.(namedKernel)))
	return nil
}

func (b *namedBatch) Wait() ([]Interval, error) {
	if slices.Contains(b.names, "lost") {
		return nil, errNamed
	}
	if slices.Contains(b.names, "slow") {
		time.Sleep(2 * quickBatch)
	}
	for _, l := range b.strayed {
		l.Strays = make([]confine.Stray, 1)
	}
	b.d.Lock()
	defer b.d.Unlock()
	b.d.entries += strings.Join(b.names, "")
	return nil, nil
}

func launchNamed(q *Queue, name string, after ...*Event) *Event {
	return sure(q.submit(&Event{Type: CommandNDRangeKernel, code: namedKernel(name)}, Enqueue{After: after, Event: true}))
}

// behindAGate runs the commands that enqueue adds only when all are there, and returns the first queue's failure.
func behindAGate(t *testing.T, enqueue func(d *batcher, q, other *Queue)) (*batcher, error) {
	d := &batcher{}
	c, queues := newQueues(0, d, hostBackend{})
	gate := sure(c.NewUserEvent())
	sure(queues[0].Marker(Enqueue{After: []*Event{gate}}))
	enqueue(d, queues[0], queues[1])
	if err := cmp.Or(gate.SetUserStatus(Complete), queues[1].Finish()); err != nil {
		t.Fatal(err)
	}
	return d, queues[0].Finish()
}

func TestBatchesGrowOnlyWhileTheyAreQuick(t *testing.T) {
	for name, want := range map[string]int{"quick": MaxBatch, "slow": 1} {
		count := 20 * want
		d, err := behindAGate(t, func(_ *batcher, q, _ *Queue) {
			for range count {
				launchNamed(q, name)
			}
		})
		if err != nil || d.entries != strings.Repeat(name, count) || slices.Max(d.sizes) != want {
			t.Errorf("%s: batches of %v, with %v", name, d.sizes, err)
		}
	}
}

func TestOtherCommandsWaitForBatches(t *testing.T) {
	d, err := behindAGate(t, func(d *batcher, q, other *Queue) {
		launchNamed(q, "b", launchNamed(q, "a"))
		d.add(q, "c")
		launchNamed(q, "f", d.add(other, "e", launchNamed(q, "d")))
	})
	if err != nil || d.entries != "abcdef" {
		t.Errorf("ran %q with %v", d.entries, err)
	}
}

func TestAFailureInABatchReachesOnlyWhatWaitsForIt(t *testing.T) {
	for _, name := range []string{"bad", "lost", "cancelled"} {
		var failing, dependent *Event
		d, err := behindAGate(t, func(d *batcher, q, _ *Queue) {
			launchNamed(q, "a")
			failing = launchNamed(q, name)
			if name == "cancelled" {
				failing.Cancel()
			}
			dependent = d.add(q, "x", failing)
			launchNamed(q, "b")
		})
		if err == nil || failing.Err() == nil || CodeOf(dependent.Err()) != ExecStatusErrorForEventsInWaitList || d.entries != "ab" {
			t.Errorf("%s: ran %q with %v, and the dependent has %v", name, d.entries, err, dependent.Err())
		}
	}
}

func TestALaunchDoesNotRunAfterOneInItsWaitListHasStrayed(t *testing.T) {
	var dependent *Event
	d, err := behindAGate(t, func(_ *batcher, q, _ *Queue) {
		launchNamed(q, "stray")
		launchNamed(q, "a")
		dependent = launchNamed(q, "x", launchNamed(q, "stray"))
		launchNamed(q, "b")
	})
	if _, strayed := errors.AsType[*StrayError](err); !strayed || CodeOf(dependent.Err()) != ExecStatusErrorForEventsInWaitList || d.entries != "ab" {
		t.Errorf("ran %q with %v, and the dependent has %v", d.entries, err, dependent.Err())
	}
}
