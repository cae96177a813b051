package cpu

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// maxVariants is how many a kernel keeps; the least recently used goes first.
const maxVariants = 64

// variant is a kernel compiled for some kind of launch. The kernel's lock guards its code.
type variant struct {
	abi.Variant
	code      *machineCode
	hasSteady bool // it knows all the arguments that are steady
	untried   []abi.Strategy
	trial     *trial
	itemTime  atomicFloat // nanoseconds for a work-item, or if the kernel is not flat for a group
	sampled   atomicFloat // the size of the last launch that was new enough to be sampled
}

type atomicFloat struct{ bits atomic.Uint64 }

func (f *atomicFloat) load() float64 { return math.Float64frombits(f.bits.Load()) }

func (f *atomicFloat) store(x float64) { f.bits.Store(math.Float64bits(x)) }

// describe returns what code for the launch may assume.
func (l *launch) describe(local [3]uint64) abi.Variant {
	k, d := l.kernel, l.kernel.program.device
	lanes := uint64(d.InstructionSet.lanes())
	v := abi.Variant{Facts: abi.Facts{SmallIDs: true, Strategy: d.Strategy, Parts: d.Vectors, Plan: d.Plan}, Known: l.known[:0]}
	for dim, size := range local {
		v.Local[dim] = int32(size)
		if k.Flat {
			v.Local[dim] = roughSize(size, lanes)
		}
		v.SmallIDs = v.SmallIDs && max(l.Global[dim], l.Offset[dim]) < abi.SmallID/2 && !d.LargeBuffers
		v.Aligned[dim] = l.Offset[dim]%lanes == 0 && (k.Flat || l.Local[dim]%lanes == 0)
	}
	if v.Division = l.division(lanes); v.Division == abi.FewItems {
		v.Local, v.Aligned = [3]int32{2, 1, 1}, [3]bool{} // one variant serves all such sizes
	}
	v.SmallBuffers, v.DistinctBuffers = !d.LargeBuffers && k.program.segment.Size <= abi.SmallBuffer && l.Shared <= abi.SmallBuffer, true
	var footprint uint64
	for i := range l.Args {
		arg, param := &l.Args[i], &k.Kernel.Params[i]
		switch param.Kind {
		case ir.ParamSampler:
			v.Known = append(v.Known, abi.Known{Param: i, Bits: arg.Word})
		case ir.ParamImage:
			format := arg.Mem.Image.Format
			v.Known = append(v.Known, abi.Known{Param: i, Bits: uint64(format.Order) | uint64(format.Type)<<32})
		}
		if arg.Mem != nil {
			footprint += arg.Mem.Size
			if k.Tallies>>i&1 != 0 && arg.Word == 0 && l.isWorthOwning(arg.Mem) {
				v.OwnTallies |= 1 << i
			}
			v.SmallBuffers = v.SmallBuffers && arg.Mem.Size <= abi.SmallBuffer
			v.DistinctBuffers = v.DistinctBuffers && !slices.ContainsFunc(l.Args[:i], func(other core.Arg) bool { return overlap(arg.Mem, other.Mem) })
		}
	}
	if !v.DistinctBuffers || l.Shared != 0 { // a pointer kept in shared memory may reach any buffer there
		v.OwnTallies = 0
	}
	v.Streaming = footprint > d.info.CacheSize || d.Streaming
	if d.General {
		v.Facts = k.generalise(v.Facts)
	}
	return v
}

func (l *launch) division(lanes uint64) abi.Division {
	const few = 2
	k, items, alone := l.kernel, l.Global[0]*l.Global[1]*l.Global[2], l.Local == [3]uint64{1, 1, 1}
	switch {
	case !k.Flat || !k.Loops || l.staysInStep():
	case items <= few*uint64(l.Units):
		return abi.FewItems
	case alone && items < few*lanes*uint64(l.Units):
		return abi.FewVectors
	case alone:
		return abi.GroupsOfOne
	}
	return abi.Fine
}

// staysInStep reports whether a group's work-items may count on moving together, which rules out serial code.
func (l *launch) staysInStep() bool { return l.kernel.Volatile && l.Local != [3]uint64{1, 1, 1} }

// largeRange stands for any size of a flat launch that fills vectors.
const largeRange = 1 << 10

// roughSize rounds down the size of a flat launch, so that few variants serve all sizes.
func roughSize(size, lanes uint64) int32 {
	switch {
	case size >= lanes/2:
		return largeRange
	case size >= 2:
		return 2
	}
	return 1
}

func overlap(a, b *core.Mem) bool {
	if b == nil {
		return false
	}
	p, q := uint64(hostmem.Address(a.Host())), uint64(hostmem.Address(b.Host()))
	return p < q+b.Size && q < p+a.Size
}

// chooseCode readies the launch's task for work-groups of a size.
func (l *launch) chooseCode(local [3]uint64) error {
	k, plain := l.kernel, l.describe(local)
	l.header.GroupSize = local
	k.mu.Lock()
	defer k.mu.Unlock()
	k.history.note(l.Args)
	l.takeGuess(plain.Facts)
	steady := plain
	steady.Known = append(plain.Known, k.history.steady...)
	l.known = steady.Known
	if k.program.device.Steady {
		plain = steady
	}
	v := k.find(steady)
	if v == nil {
		v = k.find(plain)
	}
	hasOwn := v != nil
	if v == nil {
		v = l.borrow(steady)
	}
	if v == nil {
		v = l.borrow(plain)
	}
	if v == nil {
		var err error
		if v, hasOwn, err = l.compileFor(plain); err != nil {
			return err
		}
	}
	if v.hasSteady = len(v.Known) == len(steady.Known); k.program.device.Trials && len(v.untried) > 0 {
		v.trial, v.untried = newTrial(v.code, k.loadStrategies(v.Variant, v.untried)), nil
	}
	if v.trial != nil {
		if winner := v.trial.winner.Load(); winner != nil {
			v.trial.report(k.Name)
			v.code, v.trial = winner, nil
		}
	}
	l.native = nativeTask{launch: l, variant: v, isBorrowed: !hasOwn, code: v.code, trial: v.trial, layout: v.code.layout}
	if v.trial != nil {
		l.native.layout = v.trial.layout
	}
	return nil
}

// find returns a variant if the kernel has it, and makes it the most recently used.
func (k *kernel) find(want abi.Variant) *variant {
	for i, v := range k.variants {
		if v.Facts == want.Facts && slices.Equal(v.Known, want.Known) {
			return k.use(i)
		}
	}
	return nil
}

func (k *kernel) use(index int) *variant {
	v := k.variants[index]
	copy(k.variants[1:index+1], k.variants[:index])
	k.variants[0] = v
	return v
}

func (k *kernel) add(want abi.Variant, code *machineCode) *variant {
	v := &variant{Variant: want, code: code, untried: code.rivals}
	k.variants = slices.Insert(k.variants[:min(len(k.variants), maxVariants-1)], 0, v)
	k.history.compileTime = code.compileTime
	return v
}
