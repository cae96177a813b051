package analysis

import (
	"cmp"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// A work-item that spins until another has done something hangs for ever, unless the device
// lets that other one run. This file finds the loops for which a device must take such care.

// SeesSubgroups reports whether a kernel can tell which sub-group a work-item is in.
func SeesSubgroups(m *ir.Module, kernel int) (sees bool) {
	m.Walk(kernel, func(in *ir.Inst) {
		sees = sees || in.Op == ir.OpSubgroupBarrier || in.Op == ir.OpSubgroupShuffle || in.Asks(ir.SubgroupSize)
	})
	return sees
}

// findPolls marks the polls, which may see what another work-item has just done: atomics, calls of the functions
// that callPolls marks, and loads of shared memory that are volatile or in a loop that has a fence in place of atomics.
func (f *Func) findPolls(callPolls []bool) []bool {
	found := make([]bool, f.Len())
	fenced, atomic := make([]bool, f.Len()), make([]bool, f.Len())
	for v := range f.Len() {
		loop := f.Loop(v)
		fenced[loop] = fenced[loop] || f.Op(v) == ir.OpFence && loop != ir.None
		atomic[loop] = atomic[loop] || f.Op(v) == ir.OpAtomic && !isPrintfCount(f.Func, f.At(v))
	}
	for v := range f.Len() {
		switch in := f.At(v); in.Op {
		case ir.OpAtomic:
			found[v] = !isPrintfCount(f.Func, in)
		case ir.OpCall:
			found[v] = callPolls != nil && callPolls[in.Callee()]
		case ir.OpLoad:
			found[v] = f.TypeOf(in.Address()) != ir.PtrPrivate && (in.IsVolatile() || fenced[f.Loop(v)] && !atomic[f.Loop(v)])
		}
	}
	return found
}

// object names the memory that a pointer is into: an argument or a variable, or None if it may be any.
func object(f *ir.Func, ptr ir.Value) ir.Value {
	if root := Root(f, ptr); f.Op(root) == ir.OpGlobalAddr || f.Op(root) == ir.OpArg && f.IsKernel() {
		return root
	}
	return ir.None
}

// objectSet is a set of what object returns.
type objectSet map[ir.Value]bool

func (s objectSet) mayHold(object ir.Value) bool {
	return s[object] || s[ir.None] || object == ir.None && len(s) > 0
}

// findTickets marks the atomics that move a counter one way, where nothing moves it back, as a lock's would be.
func findTickets(f *ir.Func) []bool {
	direction := func(in *ir.Inst) int {
		if in.Op != ir.OpAtomic || in.AtomicKind() != ir.AtomicAdd {
			return 0
		}
		step, _ := f.ConstInt(in.Stored())
		return cmp.Compare(step, 0)
	}
	raised, lowered := objectSet{}, objectSet{}
	for v := range f.Len() {
		in := f.At(v)
		signals := in.Op == ir.OpCall || in.Op == ir.OpAtomic && in.AtomicKind() != ir.AtomicLoad || in.Op == ir.OpStore && in.IsVolatile()
		if !signals || isPrintfCount(f, in) {
			continue
		}
		for _, ptr := range f.Operands(v) {
			if t := f.TypeOf(ptr); !t.IsPtr() || t == ir.PtrPrivate || t == ir.PtrConstant {
				continue
			}
			if direction(in) >= 0 {
				raised[object(f, ptr)] = true
			}
			if direction(in) <= 0 {
				lowered[object(f, ptr)] = true
			}
		}
	}
	tickets := make([]bool, f.Len())
	for v := range f.Len() {
		switch in := f.At(v); direction(in) {
		case 1:
			tickets[v] = !lowered.mayHold(object(f, in.Address()))
		case -1:
			tickets[v] = !raised.mayHold(object(f, in.Address()))
		}
	}
	return tickets
}

// WaitingLoops marks the loops that may be waiting for another work-item: those that use the result of
// a poll. Element 0 says whether f uses any. callPolls, which may be nil, says that of each of the module's functions.
func (f *Func) WaitingLoops(callPolls []bool) []bool {
	waiting, isPoll := make([]bool, f.Len()), f.findPolls(callPolls)
	for v := range f.Len() {
		if isPoll[v] && (f.Uses(v) > 0 || f.Op(v) == ir.OpCall) {
			for c := f.Parent(v); !waiting[c]; c = f.Parent(c) {
				waiting[c] = true
			}
		}
	}
	for c := ir.Value(1); c < f.Len(); c++ {
		waiting[c] = waiting[c] && f.Op(c) == ir.OpLoop
	}
	return waiting
}

// Spins reports whether a poll decides when one of the loops that WaitingLoops marked ends. A search
// that only records its finds with atomics does not spin, nor one that takes work from an atomic counter.
//
// It spreads the mark "decided by a poll" through operands, branches and memory, until nothing changes.
func (f *Func) Spins(callPolls, waiting []bool) bool {
	decided := make([]bool, f.Len()) // by a poll: a value, or whether an exit is taken
	isPoll, isTicket := f.findPolls(callPolls), findTickets(f.Func)
	inPrivate, inShared := false, objectSet{} // where such values have been stored
	for changed := true; changed; {
		changed = false
		wasInPrivate, wasInShared := inPrivate, len(inShared)
		until := ir.None // polls decide whether the code up to here runs
		for v := range f.Len() {
			in, now := f.At(v), false
			for _, a := range f.Operands(v) {
				now = now || decided[a]
			}
			switch {
			case in.Op == ir.OpCall:
				if slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return f.TypeOf(a).IsPtr() && f.mayBePrivate(a) }) {
					inPrivate = inPrivate || isPoll[v] || now || v < until
					now = now || inPrivate
				}
				now = now || isPoll[v]
			case isPoll[v]:
				now = !isTicket[v]
			case in.Op == ir.OpIf && now:
				until = max(until, f.End(v))
			case in.Op.IsExit() || in.Op == ir.OpReturn:
				now = v < until
				if now && f.leavesAny(v, waiting) {
					return true
				}
				if now && in.Op.IsExit() {
					until = max(until, f.End(in.Target()))
				}
			case in.Op.IsReceiver():
				f.EachSource(v, func(source ir.Value) { now = now || decided[source] })
				for exit := range f.Exits(in.Construct()) {
					now = now || decided[exit]
				}
			case in.Op == ir.OpLoad && f.mayBePrivate(in.Address()):
				now = now || inPrivate
			case in.Op == ir.OpLoad:
				now = now || inShared.mayHold(object(f.Func, in.Address()))
			case in.Op == ir.OpStore && (now || v < until):
				if f.mayBePrivate(in.Address()) {
					inPrivate = true
				} else {
					inShared[object(f.Func, in.Address())] = true
				}
			}
			if now && !decided[v] {
				decided[v], changed = true, true
			}
		}
		changed = changed || inPrivate != wasInPrivate || len(inShared) != wasInShared
	}
	return false
}

// leavesAny reports whether an exit or a return leaves one of the marked loops.
func (f *Func) leavesAny(exit ir.Value, loops []bool) bool {
	staysIn := ir.None
	if in := f.At(exit); in.Op == ir.OpContinue {
		staysIn = in.Target()
	} else if in.Op == ir.OpBreak {
		staysIn = f.Parent(in.Target())
	}
	for c := f.Parent(exit); c != staysIn; c = f.Parent(c) {
		if loops[c] {
			return true
		}
	}
	return false
}

func (f *Func) mayBePrivate(ptr ir.Value) bool {
	space := f.TypeOf(Root(f.Func, ptr))
	return space == ir.PtrPrivate || space == ir.PtrGeneric
}
