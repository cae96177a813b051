package vulkan

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// batch is a core.Batch: one command buffer, with a barrier ahead of each launch that may follow another.
type batch struct {
	*stream
	launches    int
	watched     int  // of the stream's watches
	isAlone     bool // see tenancy
	newLaunches []newLaunch
	printing    printing
	err         error // after which nothing is submitted or waited for

	timed bool
	began uint64 // on the host's clock, before anything of it could run
}

// stampsEach is the timestamps of a launch: its start and its end.
const stampsEach = 2

func (d *device) NewBatch(timed bool) (core.Batch, error) {
	s, err := d.takeStream()
	if err != nil {
		return nil, err
	}
	timed = timed && d.tickBits > 0
	if timed && s.stamps == 0 {
		var stamps vk.QueryPool // a failure may leave anything in it
		if result := vk.CreateQueryPool(d.handle, &vk.QueryPoolCreateInfo{
			SType: vk.StructureTypeQueryPoolCreateInfo, QueryType: vk.QueryTypeTimestamp, QueryCount: stampsEach * core.MaxBatch,
		}, &stamps); result != vk.Success {
			s.giveBack()
			return nil, failure("making a query pool", result)
		}
		s.stamps = stamps
	}
	d.batches.Add(1)
	return &batch{stream: s, timed: timed}, nil
}

func (k *kernel) Run(l *core.Launch) error {
	b, err := k.d.NewBatch(false)
	if err != nil {
		return err
	}
	err = b.Add(k, l)
	b.Submit()
	_, failed := b.Wait()
	return cmp.Or(err, failed)
}

func (b *batch) Add(code core.KernelCode, from *core.Launch) error {
	l := launch{Launch: from, k: code.(*kernel), step: from.Local}
	err := b.err
	if err == nil {
		err = l.prepare(b)
	}
	if err == nil {
		err = l.plan()
	}
	if err == nil {
		err = l.addTo(b)
	}
	if err != nil {
		return fmt.Errorf("kernel %s: %w", l.k.name, err)
	}
	return nil
}

func (b *batch) beginLaunch() {
	// A lone launch does without, which saves an H200 0.6 µs.
	if b.launches > 0 || b.d.batches.Load() > 1 {
		b.script.steps = append(b.script.steps, step{kind: barrierStep})
	}
	if b.timed {
		vk.ResetQueryPool(b.d.handle, b.stamps, uint32(stampsEach*b.launches), stampsEach)
	}
	b.stamp(0)
}

func (b *batch) endLaunch() {
	b.stamp(1)
	b.launches++
}

func (b *batch) stamp(which int) {
	if b.timed {
		b.script.steps = append(b.script.steps, step{kind: timestampStep, query: uint32(stampsEach*b.launches + which)})
	}
}

// drain runs what has been added so far.
func (b *batch) drain() error {
	b.Submit()
	if b.err == nil {
		b.err = b.wait()
	}
	return b.err
}

func (b *batch) Submit() {
	if b.began == 0 && (b.timed || b.newLaunches != nil) {
		b.began = core.Now()
	}
	if buffer := b.printing.buffer; buffer != nil {
		b.script.steps = append(b.script.steps, step{kind: printfStep, printf: buffer})
	}
	if b.watched > 0 {
		b.script.steps = append(b.script.steps, step{kind: hostStep})
	}
	b.err = cmp.Or(b.err, b.recordScript())
	if b.err == nil {
		b.err = b.submit()
	}
}

func (b *batch) Wait() ([]core.Interval, error) {
	defer b.giveBack()
	defer b.d.batches.Add(-1)
	if b.err == nil {
		b.err = b.wait()
	}
	b.admitOthers()
	b.timeNewLaunches()
	b.collectStrays()
	b.print()
	if b.err != nil || !b.timed || b.launches == 0 {
		return nil, b.err
	}
	const size = unsafe.Sizeof(uint64(0))
	during, ticks := core.Interval{Start: b.began, End: core.Now()}, make([]uint64, stampsEach*b.launches)
	result := vk.GetQueryPoolResults(b.d.handle, b.stamps, 0, uint32(len(ticks)),
		uintptr(len(ticks))*size, unsafe.Pointer(&ticks[0]), uint64(size), vk.QueryResult64Bit|vk.QueryResultWaitBit)
	if result != vk.Success {
		return nil, failure("reading timestamps", result)
	}
	return b.d.clock.place(ticks, during), nil
}
