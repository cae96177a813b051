package core

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

// hostBackend is a device that runs no kernels, and ownMemory one with memory of its own.
type (
	hostBackend struct{}
	ownMemory   struct {
		hostBackend
		_ int // so that two differ
	}
	sliceMemory []byte
)

func (hostBackend) Info() *DeviceInfo {
	return &DeviceInfo{Type: DeviceCPU, ComputeUnits: 1, MaxAlloc: 1 << 20}
}
func (hostBackend) Implements(string) bool { return false }
func (hostBackend) Load(*ir.Module, LoadOptions) (Executable, error) {
	return nil, Errorf(InvalidOperation, "no kernels")
}

func (*ownMemory) Alloc(size uint64) (DeviceMemory, error) { return make(sliceMemory, size), nil }

func (m sliceMemory) Free() {}
func (m sliceMemory) Read(offset uint64, to []byte) error {
	copy(to, m[offset:])
	return nil
}

func (m sliceMemory) Write(offset uint64, from []byte) error {
	copy(m[offset:], from)
	return nil
}

func (m sliceMemory) Copy(offset uint64, from DeviceMemory, fromOffset, size uint64) error {
	return from.Read(fromOffset, m[offset:offset+size])
}

func (m sliceMemory) Fill(offset, size uint64, pattern []byte) error {
	return m.Write(offset, bytes.Repeat(pattern, int(size)/len(pattern)))
}

func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newQueues(properties QueueProperties, backends ...Backend) (c *Context, queues []*Queue) {
	var devices []*Device
	for _, b := range backends {
		devices = append(devices, NewDevice(b))
	}
	c = sure(NewContext(devices, ContextOptions{}))
	for _, d := range devices {
		queues = append(queues, sure(c.NewQueue(d, properties)))
	}
	return c, queues
}

type journal struct {
	sync.Mutex
	entries string
}

func (j *journal) add(q *Queue, entry string, after ...*Event) *Event {
	return sure(q.RunOnHost(CommandNativeKernel, nil, func() error {
		j.Lock()
		defer j.Unlock()
		j.entries += entry
		return nil
	}, Enqueue{After: after, Event: true}))
}

func TestOutOfOrderCommandsPassABlockedOneButNotABarrier(t *testing.T) {
	c, queues := newQueues(QueueOutOfOrder, hostBackend{})
	q, gate, j := queues[0], sure(c.NewUserEvent()), &journal{}
	j.add(q, "b", gate)
	free := j.add(q, "a")
	sure(q.Barrier(Enqueue{}))
	j.add(q, "c")
	if err := cmp.Or(free.Wait(), gate.SetUserStatus(Complete), q.Finish()); err != nil || j.entries != "abc" {
		t.Errorf("ran %q with %v, want abc", j.entries, err)
	}
}

func TestAMarkerWaitsForWhatABarrierWithAWaitListLetsBy(t *testing.T) {
	c, queues := newQueues(QueueOutOfOrder, hostBackend{})
	q, first, second, j := queues[0], sure(c.NewUserEvent()), sure(c.NewUserEvent()), &journal{}
	j.add(q, "b", second)
	sure(q.Barrier(Enqueue{After: []*Event{first}}))
	j.add(q, "c", sure(q.Marker(Enqueue{Event: true})))
	free := j.add(q, "a")
	err := cmp.Or(first.SetUserStatus(Complete), free.Wait(), j.add(q, "a").Wait(), j.add(q, "a").Wait(), second.SetUserStatus(Complete), q.Finish())
	if err != nil || j.entries != "aaabc" {
		t.Errorf("ran %q with %v, want aaabc", j.entries, err)
	}
}

func TestMarkersWaitOnlyAsFarBackAsTheLastOne(t *testing.T) {
	c, queues := newQueues(QueueOutOfOrder, hostBackend{})
	q, gate := queues[0], sure(c.NewUserEvent())
	blocked := sure(q.Marker(Enqueue{After: []*Event{gate}, Event: true}))
	for range 100 {
		sure(q.Marker(Enqueue{}))
	}
	if n := len(blocked.dependents); n != 1 {
		t.Errorf("%d markers wait for the first command itself", n)
	}
	if err := cmp.Or(gate.SetUserStatus(Complete), q.Finish()); err != nil {
		t.Error(err)
	}
}

func TestAFailureReachesOnlyWhatWaitsForIt(t *testing.T) {
	c, queues := newQueues(0, hostBackend{}, hostBackend{})
	gate, j := sure(c.NewUserEvent()), &journal{}
	first := j.add(queues[0], "x", gate)
	second := j.add(queues[1], "y", first)
	j.add(queues[0], "a")
	if err := cmp.Or(gate.SetUserStatus(-100), queues[0].Finish(), queues[1].Finish()); err != nil || j.entries != "a" {
		t.Errorf("ran %q with %v, want a", j.entries, err)
	}
	if got := Code(second.Status()); got != ExecStatusErrorForEventsInWaitList {
		t.Errorf("the dependent command has status %d", got)
	}
}

func TestManyGoroutinesKeepOneQueueInOrder(t *testing.T) {
	const goroutines, each = 8, 300
	_, queues := newQueues(0, hostBackend{})
	var seen [goroutines]int // unguarded: an in-order queue runs one command at a time
	var group sync.WaitGroup
	for g := range goroutines {
		group.Go(func() {
			for i := range each {
				sure(queues[0].RunOnHost(CommandNativeKernel, nil, func() error {
					if seen[g] == i {
						seen[g]++
					}
					return nil
				}, Enqueue{Blocking: i%50 == 0}))
			}
		})
	}
	group.Wait()
	if err := queues[0].Finish(); err != nil || slices.Min(seen[:]) != each {
		t.Errorf("in order: %v of %d each, with %v", seen, each, err)
	}
}

func TestABufferLivesUntilItsCommandEnds(t *testing.T) {
	c, queues := newQueues(0, hostBackend{})
	m, gate, destroyed := sure(c.NewBuffer(0, 8, nil)), sure(c.NewUserEvent()), make(chan bool, 1)
	m.AddDestructor(func() { destroyed <- true })
	sure(queues[0].FillBuffer(m, []byte{1}, 0, 8, Enqueue{After: []*Event{gate}}))
	if err := m.Release(); err != nil || len(destroyed) != 0 {
		t.Fatalf("destroyed too soon, or %v", err)
	}
	if err := cmp.Or(gate.SetUserStatus(Complete), queues[0].Finish()); err != nil || len(destroyed) != 1 {
		t.Errorf("not destroyed, or %v", err)
	}
	if CodeOf(m.Release()) != InvalidMemObject {
		t.Error("a second release succeeds")
	}
}

func TestEmptyTransfersNeedNoDeviceMemory(t *testing.T) {
	c, queues := newQueues(0, &ownMemory{})
	q, m := queues[0], sure(c.NewBuffer(0, 8, nil))
	sure(q.WriteBuffer(m, 4, []byte{}, Enqueue{}))
	sure(q.ReadBuffer(m, 4, []byte{}, Enqueue{}))
	sure(q.FillBuffer(m, []byte{1}, 4, 0, Enqueue{}))
	if err := q.Finish(); err != nil {
		t.Error(err)
	}
}

// Random transfers on three devices must behave as if there were one memory.
func TestResidency(t *testing.T) {
	const size = 256
	c, queues := newQueues(0, hostBackend{}, &ownMemory{}, &ownMemory{})
	m, model, random := sure(c.NewBuffer(0, size, nil)), make([]byte, size), rand.New(rand.NewPCG(1, 2))
	now := Enqueue{Blocking: true}
	for step := range 5000 {
		q, at, n := queues[random.IntN(len(queues))], random.Uint64N(size/4), 1+random.Uint64N(size/4)
		other, data := at+size/2, bytes.Repeat([]byte{byte(step)}, int(n))
		if random.IntN(2) == 0 {
			at, other = other, at
		}
		switch random.IntN(5) {
		case 0:
			sure(q.WriteBuffer(m, at, data, now))
		case 1:
			sure(q.FillBuffer(m, data[:1], at, n, now))
		case 2:
			sure(q.CopyBuffer(m, m, other, at, n, now))
			data = model[other : other+n]
		case 3:
			sure(q.Migrate([]*Mem{m}, 0, now))
			data = nil
		default:
			sure(q.ReadBuffer(m, at, data, now))
			if !bytes.Equal(data, model[at:at+n]) {
				t.Fatalf("step %d: read %v at %d, want %v", step, data, at, model[at:at+n])
			}
		}
		copy(model[at:], data)
	}
}

func TestBoxesOverlapExactlyWhenTheyShareAByte(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		region := [3]uint64{1 + random.Uint64N(4), 1 + random.Uint64N(3), 1 + random.Uint64N(3)}
		var boxes [2]box
		touched, shared := map[uint64]int{}, false
		for i := range boxes {
			row := region[0] + random.Uint64N(6)
			boxes[i] = sure(Rect{[3]uint64{random.Uint64N(30)}, row, row * (region[1] + random.Uint64N(2))}.resolve(region, 1000))
			for n := range region[0] * region[1] * region[2] {
				at := boxes[i].row(n/region[0]%region[1], n/region[0]/region[1]) + n%region[0]
				touched[at]++
				shared = shared || touched[at] > 1
			}
		}
		if got := boxesOverlap(boxes[0], boxes[1], region); got != shared {
			t.Fatalf("%+v of %v: got %v", boxes, region, got)
		}
	}
}
