package cpu

import (
	"fmt"
	"math/bits"
	"sort"
	"time"

	"github.com/trefoil/trefoil/internal/core"
	"github.com/trefoil/trefoil/internal/device/cpu/jit"
	"github.com/trefoil/trefoil/internal/hostmem"
	"github.com/trefoil/trefoil/internal/spmd"
)

// nativeTask runs generated code over a box of the launch, in which all
// work-groups have one size. A unit is a work-group, or a tile of a flat kernel.
type nativeTask struct {
	*launch
	*variant
	begin, end [3]uint64 // as in spmd.Header
	counts     [3]uint64 // of units
}

// faultCheckInterval spaces out jit.ContainFaults in a stream of tiny launches,
// of which its system call would be 30%. For at most this long, a handler that
// the host has just installed is the first to see a kernel's fault.
const faultCheckInterval = 20 * time.Microsecond

func (l *launch) runNative(t *thread) error {
	if now := core.Now(); now >= t.nextFaultCheck {
		jit.ContainFaults()
		t.nextFaultCheck = now + uint64(faultCheckInterval)
	}
	if l.kernel.Flat {
		return l.runBox(t, [3]uint64{}, l.Global, l.Global)
	}
	// The last groups of a non-uniform launch are smaller: a box for each corner.
	for corner := range 1 << 3 {
		var begin, end, local [3]uint64
		for d := range local {
			end[d], local[d] = l.Global[d]/l.Local[d], l.Local[d]
			if corner&(1<<d) != 0 {
				begin[d], end[d], local[d] = end[d], l.header.NumGroups[d], l.Global[d]%l.Local[d]
			}
		}
		if begin[0] < end[0] && begin[1] < end[1] && begin[2] < end[2] {
			if err := l.runBox(t, begin, end, local); err != nil {
				return err
			}
		}
		if end == l.header.NumGroups {
			break
		}
	}
	return nil
}

func (l *launch) runBox(t *thread, begin, end, local [3]uint64) error {
	v, err := l.variantFor(local)
	if err != nil {
		return err
	}
	l.native = nativeTask{launch: l, variant: v, begin: begin, end: end}
	l.job.task, l.job.units = &l.native, 1
	for d := range begin {
		l.native.counts[d] = (end[d]-begin[d]-1)/v.step[d] + 1
		l.job.units *= l.native.counts[d]
	}
	l.job.unitTime = v.unitTime.load()
	unitTime, err := l.kernel.program.device.pool.run(&l.job, t)
	v.unitTime.store(unitTime)
	l.kernel.history.ran(time.Duration(unitTime * float64(l.job.units) / float64(l.Units)))
	return err
}

// stackHeadroom is for the host's signal handlers, which may run on our stack.
const stackHeadroom = 256 << 10

func (n *nativeTask) enter(t *thread) error {
	if err := reserve(&t.stack, int64(n.code.StackSize+stackHeadroom)); err != nil {
		return err
	}
	// A masked store to local memory may rewrite a vector's worth past its end.
	size := n.kernel.args.End + n.localSize + spmd.BlockAlign
	if n.OwnTallies != 0 {
		return n.loadWithTallies(t, size)
	}
	return n.load(t, n.scratch, size)
}

// run covers a range of units with as few boxes as it can.
func (n *nativeTask) run(t *thread, first, stop uint64) error {
	h, c := t.header(), n.counts
	for first < stop {
		at, size := [3]uint64{first, 0, 0}, [3]uint64{1, 1, 1}
		if first >= c[0] {
			at = [3]uint64{first % c[0], first / c[0] % c[1], first / c[0] / c[1]}
		}
		for d, left := 0, stop-first; d < 3; d++ {
			if size[d] = min(c[d]-at[d], left); size[d] < c[d] || left == c[d] {
				break
			}
			left /= c[d]
		}
		for d := range at {
			h.Begin[d] = n.begin[d] + at[d]*n.step[d]
			h.End[d] = n.end[d]
			if high, length := bits.Mul64(size[d], n.step[d]); high == 0 && length < n.end[d]-h.Begin[d] {
				h.End[d] = h.Begin[d] + length
			}
		}
		if err := n.call(t); err != nil {
			return err
		}
		first += size[0] * size[1] * size[2]
	}
	return nil
}

func (n *nativeTask) call(t *thread) error {
	const stackAlign = 64
	stackTop := (hostmem.Address(t.stack.Bytes) + uintptr(len(t.stack.Bytes))) &^ (stackAlign - 1)
	start, block := n.memory.Address(), hostmem.Address(t.block.Bytes)+uintptr(t.scratch)
	p := n.kernel.program
	if emulate := p.device.Emulate; emulate != nil {
		return emulate(start+uintptr(n.code.Entry), stackTop, block)
	}
	fault := n.memory.Call(n.code.Entry, stackTop, block, p.opts.FlushDenormals)
	if fault == nil {
		return nil
	}
	where, positions := "", n.code.Positions
	if i := sort.Search(len(positions), func(i int) bool { return int(positions[i].Offset) > fault.Offset }); i > 0 {
		where = n.kernel.module.Where(positions[i-1].Pos)
	}
	return describeFault(where, fault.Address)
}

func describeFault(where string, address uintptr) error {
	if where != "" {
		where += ": "
	}
	return fmt.Errorf("%sinvalid memory access at address %#x", where, address)
}
