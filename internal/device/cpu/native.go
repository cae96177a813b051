package cpu

import (
	"fmt"
	"math"
	"math/bits"
	"sort"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/jit"
	"github.com/trefoil/trefoil/internal/device/cpu/pool"
	"github.com/trefoil/trefoil/internal/device/cpu/profile"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// nativeTask runs generated code over a box: a range of the launch in each dimension, in which all
// work-groups have one size. A unit is a work-group, or a tile of a flat kernel.
type nativeTask struct {
	*launch
	choice     tune.Choice
	code       *machineCode // the choice's; a trial may run others
	layout                  // that suits all the code that may run
	ownTallies uint64       // as in abi.Facts
	begin, end [3]uint64    // as in abi.Header
	counts     [3]uint64    // of units, in the layout's order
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
		end := l.kernel.limits.Clip(l.Global, l.Offset, l.argument)
		if min(end[0], end[1], end[2]) == 0 {
			return nil
		}
		return l.runBox(t, [3]uint64{}, end, l.Global)
	}
	return l.runGroups(t, 2, [3]uint64{}, [3]uint64{}, [3]uint64{})
}

// runGroups divides the dimensions up to dim into boxes, since the last groups of a non-uniform launch are smaller.
func (l *launch) runGroups(t *thread, dim int, begin, end, local [3]uint64) error {
	if dim < 0 {
		return l.runBox(t, begin, end, local)
	}
	// If an inner dimension has two boxes, groups start in order only if this one is taken an index at a time.
	inSlices := false
	for d := range dim {
		inSlices = inSlices || l.kernel.MayWait && l.Global[d]%l.Local[d] != 0
	}
	for whole := l.Global[dim] / l.Local[dim]; begin[dim] < l.header.NumGroups[dim]; begin[dim] = end[dim] {
		end[dim], local[dim] = begin[dim]+1, min(l.Local[dim], l.Global[dim]-begin[dim]*l.Local[dim])
		if !inSlices {
			end[dim] = max(end[dim], whole)
		}
		if err := l.runGroups(t, dim-1, begin, end, local); err != nil {
			return err
		}
	}
	return nil
}

// runBox runs a box whose work-groups have the size local, and tells the tuner how long that took.
func (l *launch) runBox(t *thread, begin, end, local [3]uint64) error {
	n, tuner := &l.native, l.kernel.tuner
	if l.kernel.program.device.Trials {
		if err := l.chooseCode(local, 0); err != nil {
			return err
		}
		l.Compiling += uint64(tuner.Expect(&n.choice, time.Hour, &l.Cancelled))
	}
	size := float64(end[0]-begin[0]) * float64(end[1]-begin[1]) * float64(end[2]-begin[2])
	if err := l.chooseCode(local, size); err != nil {
		return err
	}
	for n.choice.Sample {
		dim, stop, ok := n.firstSlice(begin, end)
		if !ok {
			break
		}
		took, err := n.runOver(t, begin, withElement(end, dim, stop))
		if err != nil {
			return err
		}
		// The launch would wait for any compiling, so what counts is its time by the clock, and not on all cores together.
		rest := float64(took) / float64(n.Units) * float64(end[dim]-stop) / float64(stop-begin[dim])
		l.Compiling += uint64(tuner.Expect(&n.choice, time.Duration(rest), &l.Cancelled))
		if err := l.chooseCode(local, size); err != nil {
			return err
		}
		begin[dim] = stop
	}
	took, err := n.runOver(t, begin, end)
	if err == nil {
		tuner.Ran(&n.choice, took)
	}
	return err
}

// firstSlice returns where to cut a sample from the beginning of a box, so that any code can run the rest.
// It is not ok if the box is too small for that.
func (n *nativeTask) firstSlice(begin, end [3]uint64) (dim int, stop uint64, ok bool) {
	// With fewer units for each, threads would often wait for the last to finish the sample.
	const minUnitsPerThread = 4
	for _, d := range n.order {
		if end[d]-begin[d] > 1 {
			dim = d
		}
	}
	length := (end[dim] - begin[dim]) / tune.SampleRatio
	if n.kernel.Flat {
		length = uint64(ir.AlignUp(int64(length), int64(max(n.step[dim], ir.MaxLen))))
	}
	if length == 0 || length >= end[dim]-begin[dim] {
		return 0, 0, false
	}
	stop = begin[dim] + length
	return dim, stop, n.divide(begin, withElement(end, dim, stop)) >= uint64(minUnitsPerThread*n.Units)
}

func withElement(point [3]uint64, dim int, value uint64) [3]uint64 {
	point[dim] = value
	return point
}

// divide makes a box the task's, and returns how many units it has.
func (n *nativeTask) divide(begin, end [3]uint64) (units uint64) {
	n.begin, n.end, units = begin, end, 1
	for i, d := range n.order {
		n.counts[i] = (end[d]-begin[d]-1)/n.step[d] + 1
		units *= n.counts[i]
	}
	return units
}

// runOver runs a box, and returns about how long that took on all cores together.
func (n *nativeTask) runOver(t *thread, begin, end [3]uint64) (time.Duration, error) {
	n.job.Task, n.job.Units = n, n.divide(begin, end)
	// A few long work-items gain more from threads than from tiles.
	for ; n.job.Units < uint64(n.Units); n.job.Units = n.divide(begin, end) {
		if lanes, rows := n.dims[0], n.dims[1]; n.step[rows] > 1 {
			n.step[rows] /= 2
		} else if n.step[lanes] > n.grain {
			n.step[lanes] /= 2
		} else {
			break
		}
	}
	unitSize := float64(n.step[0] * n.step[1] * n.step[2])
	n.job.UnitTime = n.code.itemTime.load() * unitSize
	unitTime, err := n.kernel.program.device.pool.Run(&n.job, t)
	if err != nil { // the next launch had better expect nothing than trust a timing that has just misled
		unitTime = 0
	}
	n.code.itemTime.store(unitTime / unitSize)
	return time.Duration(unitTime * float64(n.job.Units)), err
}

type atomicFloat struct{ bits atomic.Uint64 }

func (f *atomicFloat) load() float64 { return math.Float64frombits(f.bits.Load()) }

func (f *atomicFloat) store(x float64) { f.bits.Store(math.Float64bits(x)) }

// addressOfFlag returns abi.Header.Cancelled. An atomic.Bool is a 32-bit word, and this one lies on the heap, which never moves.
func addressOfFlag(flag *atomic.Bool) uint64 { return uint64(uintptr(unsafe.Pointer(flag))) }

// Enter gives a thread the stack and the workspace that the code needs.
func (n *nativeTask) Enter(t *thread) error {
	t.passTo(n.Owner)
	if err := t.stack.reserve(int64(n.stackSize)); err != nil {
		return err
	}
	// A masked store to local memory may rewrite a vector's worth past its end.
	size := n.kernel.args.End + n.localSize + abi.WorkspaceAlign
	if n.ownTallies != 0 {
		return n.loadWithTallies(t, size)
	}
	return n.load(t, n.scratch, size)
}

func (n *nativeTask) Run(t *thread, piece pool.Piece) error {
	defer n.print(t)
	defer n.collectStrays(t)
	n.watchdog.beginPiece(t.header())
	defer n.watchdog.endPiece(t.header())
	t.yields = piece.Yields
	first, stop := piece.First, piece.Stop
	if trial := n.choice.Trial; trial != nil {
		return trial.Run(&t.round, first, stop, func(code *tune.Code, first, stop uint64) error { return n.cover(t, bodyOf(code), first, stop) })
	}
	return n.cover(t, n.code, first, stop)
}

// cover runs a range of units. Generated code runs a box, so a range that is not one takes several calls:
// the rest of a row, then whole rows or planes, then the start of a row.
func (n *nativeTask) cover(t *thread, code *machineCode, first, stop uint64) error {
	h, c := t.header(), n.counts
	for first < stop {
		at, size := [3]uint64{first, 0, 0}, [3]uint64{1, 1, 1}
		if first >= c[0] {
			at = [3]uint64{first % c[0], first / c[0] % c[1], first / c[0] / c[1]}
		}
		for d, left := 0, stop-first; d < 3; d++ {
			size[d] = min(c[d]-at[d], left)
			if size[d] < c[d] || left == c[d] {
				break
			}
			left /= c[d]
		}
		for i, d := range n.order {
			h.Begin[d] = n.begin[d] + at[i]*n.step[d]
			h.End[d] = n.end[d]
			if high, length := bits.Mul64(size[i], n.step[d]); high == 0 && length < n.end[d]-h.Begin[d] {
				h.End[d] = h.Begin[d] + length
			}
		}
		if err := n.call(t, code); err != nil {
			return err
		}
		if n.Cancelled.Load() { // the code does not say whether it has finished
			return core.ErrCancelled
		}
		first += size[0] * size[1] * size[2]
	}
	return nil
}

func (n *nativeTask) call(t *thread, code *machineCode) error {
	stackTop := t.stack.top()
	workspace := hostmem.Address(t.workspace.Bytes) + uintptr(t.scratch)
	if code.vectorIR != nil {
		return code.vectorIR.Call(workspace)
	}
	p := n.kernel.program
	if emulate := p.device.Emulate; emulate != nil {
		return emulate(code.memory.Address()+uintptr(code.Entry), stackTop, workspace)
	}
	ownLabels := profile.Current()
	n.labels.Apply()
	fault := code.memory.Call(code.Entry, stackTop, workspace, jit.Mode{FlushDenormals: p.opts.FlushDenormals, Yields: t.yields})
	ownLabels.Apply()
	if fault == nil {
		return nil
	}
	where, positions := "", code.Positions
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
