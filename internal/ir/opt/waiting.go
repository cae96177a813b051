package opt

import "github.com/trefoil/trefoil/internal/ir"

// SeesSubgroups reports whether a kernel can tell which sub-group a work-item is in.
func SeesSubgroups(m *ir.Module, kernel int) (sees bool) {
	m.Walk(kernel, func(in *ir.Inst) {
		q, _ := in.Query()
		sees = sees || in.Op == ir.OpSubgroupBarrier || in.Op == ir.OpSubgroupShuffle || in.Op == ir.OpWorkItem && q == ir.SubgroupSize
	})
	return sees
}

// isPoll reports whether an instruction may see what another work-item has just done: it
// is an atomic, a volatile load of shared memory, or a call of a function that polls marks.
func isPoll(f *ir.Func, in *ir.Inst, polls []bool) bool {
	return in.Op == ir.OpAtomic || in.Op == ir.OpCall && polls != nil && polls[in.Imm] ||
		in.Op == ir.OpLoad && in.Flags&ir.FlagVolatile != 0 && f.TypeOf(in.Args[0]) != ir.PtrPrivate
}

// WaitingLoops marks the loops that may be waiting for another work-item: those
// that use the result of a poll. At None it says whether f does.
func WaitingLoops(f *ir.Func, polls []bool) []bool {
	waiting, parents, uses := make([]bool, f.Len()), f.Parents(), f.UseCounts()
	for v := range f.Len() {
		if in := f.At(v); isPoll(f, in, polls) && (uses[v] > 0 || in.Op == ir.OpCall) {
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
	exits, parents, inMemory := Exits(f), f.Parents(), false
	for changed := true; changed; {
		changed = false
		until := ir.None // polls decide whether the code up to here runs
		for v := range f.Len() {
			in, now := f.At(v), false
			for _, a := range f.Operands(v) {
				now = now || decided[a]
			}
			switch {
			case isPoll(f, in, polls):
				step, constant := f.ConstBits(in.Args[1])
				now = in.Op != ir.OpAtomic || ir.AtomicKind(in.Imm) != ir.AtomicAdd || !constant || step == 0
				inMemory = inMemory || in.Op == ir.OpCall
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
			case in.Op == ir.OpStore || in.Op == ir.OpLoad:
				space := f.TypeOf(Root(f, in.Args[0]))
				own := space == ir.PtrPrivate || space == ir.PtrGeneric
				inMemory = inMemory || own && in.Op == ir.OpStore && (now || v < until)
				now = now || own && inMemory
			}
			if now && !decided[v] {
				decided[v], changed = true, true
			}
		}
	}
	return false
}
