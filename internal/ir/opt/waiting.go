package opt

import (
	"cmp"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// SeesSubgroups reports whether a kernel can tell which sub-group a work-item is in.
func SeesSubgroups(m *ir.Module, kernel int) (sees bool) {
	m.Walk(kernel, func(in *ir.Inst) {
		q, _ := in.Query()
		sees = sees || in.Op == ir.OpSubgroupBarrier || in.Op == ir.OpSubgroupShuffle || in.Op == ir.OpWorkItem && q == ir.SubgroupSize
	})
	return sees
}

// findPolls marks what may see what another work-item has just done: atomics, calls of functions that
// polls marks, and loads of shared memory that are volatile or in a loop that has a fence in place of atomics.
func findPolls(f *ir.Func, polls []bool) []bool {
	found, loops := make([]bool, f.Len()), InnermostLoops(f, f.Parents())
	fenced, atomic := make([]bool, f.Len()), make([]bool, f.Len())
	for v := range f.Len() {
		fenced[loops[v]] = fenced[loops[v]] || f.Op(v) == ir.OpFence && loops[v] != ir.None
		atomic[loops[v]] = atomic[loops[v]] || f.Op(v) == ir.OpAtomic && !isPrintfCount(f, f.At(v))
	}
	for v := range f.Len() {
		in := f.At(v)
		found[v] = in.Op == ir.OpAtomic && !isPrintfCount(f, in) || in.Op == ir.OpCall && polls != nil && polls[in.Imm] ||
			in.Op == ir.OpLoad && f.TypeOf(in.Args[0]) != ir.PtrPrivate && (in.Flags&ir.FlagVolatile != 0 || fenced[loops[v]] && !atomic[loops[v]])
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
		if in.Op != ir.OpAtomic || ir.AtomicKind(in.Imm) != ir.AtomicAdd {
			return 0
		}
		step, _ := f.ConstInt(in.Args[1])
		return cmp.Compare(step, 0)
	}
	raised, lowered := objectSet{}, objectSet{}
	for v := range f.Len() {
		in := f.At(v)
		if isPrintfCount(f, in) || in.Op != ir.OpCall && (in.Op != ir.OpAtomic || ir.AtomicKind(in.Imm) == ir.AtomicLoad) && (in.Op != ir.OpStore || in.Flags&ir.FlagVolatile == 0) {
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
			tickets[v] = !lowered.mayHold(object(f, in.Args[0]))
		case -1:
			tickets[v] = !raised.mayHold(object(f, in.Args[0]))
		}
	}
	return tickets
}

// WaitingLoops marks the loops that may be waiting for another work-item: those
// that use the result of a poll. At None it says whether f does.
func WaitingLoops(f *ir.Func, polls []bool) []bool {
	waiting, parents, uses := make([]bool, f.Len()), f.Parents(), f.UseCounts()
	for v, isPoll := range findPolls(f, polls) {
		if isPoll && (uses[v] > 0 || f.Insts[v].Op == ir.OpCall) {
			for c := parents[v]; !waiting[c]; c = parents[c] {
				waiting[c] = true
			}
		}
	}
	for c := ir.Value(1); c < f.Len(); c++ {
		waiting[c] = waiting[c] && f.Op(c) == ir.OpLoop
	}
	return waiting
}

// Spins reports whether a poll decides when one of those loops ends. A search
// that only records its finds with atomics does not spin, nor one that draws tickets.
func Spins(f *ir.Func, polls, waiting []bool) bool {
	decided := make([]bool, f.Len()) // by a poll: a value, or whether an exit is taken
	exits, parents, isPoll, isTicket := Exits(f), f.Parents(), findPolls(f, polls), findTickets(f)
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
				if slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return f.TypeOf(a).IsPtr() && isOwn(f, a) }) {
					inPrivate = inPrivate || isPoll[v] || now || v < until
					now = now || inPrivate
				}
				now = now || isPoll[v]
			case isPoll[v]:
				now = !isTicket[v]
			case in.Op == ir.OpIf && now:
				until = max(until, f.End(v))
			case in.Op.IsExit() || in.Op == ir.OpReturn:
				if now = v < until; !now {
					break
				}
				for c := parents[v]; c != ir.None && (c > in.Link || c == in.Link && in.Op == ir.OpBreak); c = parents[c] {
					if waiting[c] {
						return true
					}
				}
				if in.Op.IsExit() {
					until = max(until, f.End(in.Link))
				}
			case in.Op == ir.OpParam || in.Op == ir.OpResult:
				EachSource(f, exits, v, func(source ir.Value) { now = now || decided[source] })
				for exit := exits[in.Link]; exit != ir.None; exit = exits[exit] {
					now = now || decided[exit]
				}
			case in.Op == ir.OpLoad && isOwn(f, in.Args[0]):
				now = now || inPrivate
			case in.Op == ir.OpLoad:
				now = now || inShared.mayHold(object(f, in.Args[0]))
			case in.Op == ir.OpStore && (now || v < until):
				if isOwn(f, in.Args[0]) {
					inPrivate = true
				} else {
					inShared[object(f, in.Args[0])] = true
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

func isOwn(f *ir.Func, ptr ir.Value) bool {
	space := f.TypeOf(Root(f, ptr))
	return space == ir.PtrPrivate || space == ir.PtrGeneric
}
