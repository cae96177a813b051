package abi

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Traits are the facts about a kernel that decide how it is launched.
type Traits struct {
	// Flat says that the kernel cannot tell which work-group it is in, nor spin
	// on another, so its work-items may be taken in any batches.
	Flat bool

	Barriers, Subgroups, Printf, Loops bool
	// Volatile accesses may count on work-items moving in step.
	Volatile bool

	// MayWait says that a work-item has a loop in which it may wait for another.
	MayWait bool
	// Turns says that the other may be in another sub-group of its group, so they must take turns.
	Turns bool

	// Tallies has a bit for each of the first parameters that is a buffer to
	// which the kernel only adds, by 32-bit atomics whose results it ignores.
	// It cannot see when the sums arrive, so each thread may keep its own.
	Tallies uint64
}

// TraitsOf returns the traits of a kernel.
func TraitsOf(m *ir.Module, kernel int) Traits {
	t, polls := Traits{Flat: true}, false
	m.Walk(kernel, func(in *ir.Inst) {
		t.Volatile = t.Volatile || in.IsVolatile()
		switch in.Op {
		case ir.OpLoop:
			t.Loops = true
		case ir.OpBarrier:
			t.Barriers = true
		case ir.OpSubgroupBarrier, ir.OpSubgroupShuffle:
			t.Subgroups = true
		case ir.OpAtomic, ir.OpFence, ir.OpLoad:
			polls = polls || in.Op != ir.OpLoad || in.IsVolatile()
		case ir.OpPrintfBuffer:
			t.Printf = true
		case ir.OpWorkItem:
			if q, _ := in.Query(); q == ir.LocalID || q == ir.GroupID || q == ir.LocalSize {
				t.Flat = false
			}
		case ir.OpArg, ir.OpGlobalAddr:
			t.Flat = t.Flat && in.Type != ir.PtrLocal
		}
	})
	spins := false
	if polls {
		t.MayWait, spins = findWaiting(m, kernel)
	}
	t.Turns = t.MayWait && analysis.SeesSubgroups(m, kernel)
	t.Subgroups = t.Subgroups || t.Turns
	t.Flat = t.Flat && !t.Barriers && !t.Subgroups && !spins
	t.Tallies = findTallies(m.Funcs[kernel])
	return t
}

func findWaiting(m *ir.Module, kernel int) (mayWait, spins bool) {
	polls := make([]bool, len(m.Funcs))
	for _, index := range m.Reach(kernel) {
		f := analysis.Of(m.Funcs[index])
		waiting := f.WaitingLoops(polls)
		polls[index] = waiting[ir.None]
		if slices.Contains(waiting[1:], true) {
			mayWait, spins = true, spins || f.Spins(polls, waiting)
		}
	}
	return mayWait, spins
}

func findTallies(f *ir.Func) uint64 {
	var added, touched uint64
	var uses []int32
	for v := range f.Len() {
		in := f.At(v)
		if in.Op == ir.OpAtomic && uses == nil {
			uses = f.UseCounts()
		}
		for i, a := range f.Operands(v) {
			if f.TypeOf(a) != ir.PtrGlobal && f.TypeOf(a) != ir.PtrGeneric || in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast {
				continue
			}
			switch root := f.At(analysis.Root(f, a)); {
			case root.Op != ir.OpArg:
			case i == 0 && in.Op == ir.OpAtomic && in.AtomicKind() == ir.AtomicAdd && in.Type == ir.I32 && uses[v] == 0:
				added |= 1 << root.ArgIndex()
			default:
				touched |= 1 << root.ArgIndex()
			}
		}
	}
	return added &^ touched
}
