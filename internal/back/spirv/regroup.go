package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// observesGroups reports whether a kernel can tell how its work-items are grouped.
func observesGroups(f *ir.Func) bool {
	return synchronises(f.Insts) || slices.ContainsFunc(f.Insts, func(in ir.Inst) bool {
		switch in.Op {
		case ir.OpWorkItem:
			q, _ := in.Query()
			return q != ir.GlobalID && q != ir.GlobalSize && q != ir.GlobalOffset && q != ir.WorkDim
		case ir.OpArg, ir.OpGlobalAddr:
			return in.Type == ir.PtrLocal
		}
		return false
	})
}

// synchronises reports whether work-items must meet at one of some instructions.
func synchronises(insts []ir.Inst) bool {
	return slices.ContainsFunc(insts, func(in ir.Inst) bool {
		return in.Op == ir.OpBarrier || in.Op == ir.OpSubgroupBarrier || in.Op == ir.OpSubgroupShuffle
	})
}

func isColumn(in *ir.Inst) bool {
	if !in.Asks(ir.GlobalID) {
		return false
	}
	_, dim := in.Query()
	return dim == 0
}

// lockstep says how far work-items that differ only in x can run as one.
type lockstep struct {
	// varies is true of a value that differs among them, and of a construct that each must run alone.
	varies []bool
	// guards has, for each leading bounds check, the else or end of the arm that goes on.
	guards []ir.Value
	// possible is false if they might wait for each other, or finish at different places.
	possible bool
}

func findLockstep(f *ir.Func) lockstep {
	s := lockstep{varies: make([]bool, f.Len()), guards: findGuards(f), possible: true}
	parents, structure := f.Parents(), analysis.Of(f)
	changed := true
	mark := func(v ir.Value, varies bool) {
		if varies && !s.varies[v] {
			s.varies[v], changed = true, true
		}
	}
	// alone reports whether a construct from v out to, but short of, another is run alone.
	alone := func(v, stop ir.Value) bool {
		for v = parents[v]; v != stop && !s.varies[v]; {
			v = parents[v]
		}
		return v != stop
	}
	for changed && s.possible {
		changed = false
		for v := range f.Len() {
			switch in := f.At(v); {
			case in.Op == ir.OpSlotAddr || in.Op == ir.OpAtomic || in.Op == ir.OpFence || in.Flags&ir.FlagVolatile != 0:
				s.possible = false
			case in.Op == ir.OpReturn:
				s.possible = s.possible && !alone(v, ir.None)
			case in.Op.IsExit():
				mark(in.Link, alone(v, in.Link))
			case in.Op == ir.OpParam || in.Op == ir.OpResult:
				mark(v, s.varies[in.Link])
				structure.EachSource(v, func(source ir.Value) { mark(v, s.varies[source]) })
			case in.Op != ir.OpLoop && s.guards[v] == ir.None:
				mark(v, isColumn(in) || slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return s.varies[a] }))
			}
		}
	}
	return s
}

// findGuards finds the ifs that only skip the rest, before the kernel has touched memory.
func findGuards(f *ir.Func) []ir.Value {
	guards := make([]ir.Value, f.Len())
	for v := ir.Value(1); v < f.Len(); {
		op := f.Op(v)
		if op == ir.OpNop || op.IsPure() {
			v++
			continue
		}
		if op != ir.OpIf || f.NumResults(v) > 0 {
			break
		}
		skips := func(stop ir.Value) bool {
			exit := f.Terminator(stop)
			ends := f.Op(exit) == ir.OpReturn || f.At(exit).Link == v && f.Terminator(f.Len()) == firstFrom(f, f.Next(v))
			return ends && isBareArm(f, v, stop)
		}
		switch {
		case skips(f.End(v)):
			guards[v] = f.Else(v)
		case skips(f.Else(v)):
			guards[v] = f.End(v)
		default:
			return guards
		}
		if !isBareArm(f, v, guards[v]) {
			break
		}
		v = f.Next(v)
	}
	return guards
}

// firstFrom returns the first instruction from v on whose place means something.
func firstFrom(f *ir.Func, v ir.Value) ir.Value {
	for f.Op(v) == ir.OpNop || f.Op(v).IsFloating() {
		v++
	}
	return v
}

const (
	// An H200 reaches its bandwidth only with this many bytes a thread in flight.
	wantedBytesInFlight = 32
	maxItems            = 4
	// maxCoarsenedSize bounds the driver's compile time, which on an H200 doubles by 320 for a gain of a tenth.
	maxCoarsenedSize = 200
)

// coarsening returns how many work-items an invocation should take on, and
// whether at once. Even one by one, short ones save a tenth of their time in
// the starting of groups.
func coarsening(f *ir.Func) (items int, together bool) {
	if items = lockstepItems(f); items > 1 || slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.OpLoop }) {
		return items, items > 1
	}
	return maxItems, false
}

// lockstepItems returns how many work-items should run as one. Several pay when
// each reads too little to keep memory busy, or when they can share the loads of a loop.
func lockstepItems(f *ir.Func) int {
	s := findLockstep(f)
	scatters := findScatters(f, &s)
	size, ownBytes, sharesLoads, loopEnd := 0, 0, false, ir.None
	for v := range f.Len() {
		in := f.At(v)
		if in.Op != ir.OpNop && !in.Op.IsFloating() {
			size++
		}
		switch {
		case in.Op == ir.OpLoop && s.varies[v], in.Op == ir.OpLoad && v < loopEnd && scatters[in.Args[0]]:
			return 1
		case in.Op == ir.OpLoop:
			loopEnd = max(loopEnd, f.End(v))
		case in.Op == ir.OpLoad && s.varies[v]:
			ownBytes += in.Type.Size()
		case in.Op == ir.OpLoad && v < loopEnd:
			sharesLoads = true
		}
	}
	items := maxItems
	for items > 1 && (size*items > maxCoarsenedSize || loopEnd == ir.None && ownBytes*items > wantedBytesInFlight) {
		items /= 2
	}
	if !s.possible || !slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return isColumn(&in) }) || loopEnd != ir.None && !sharesLoads {
		return 1
	}
	return items
}

// findScatters marks the values that may be far apart for neighbouring work-items. More loads
// at once from such addresses would overflow the cache.
func findScatters(f *ir.Func, s *lockstep) []bool {
	scatters := make([]bool, f.Len())
	for v := range f.Len() {
		if in := f.At(v); s.varies[v] && !isColumn(in) {
			scatters[v] = in.Op == ir.OpMul || !in.Op.IsPure() || slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return scatters[a] })
		}
	}
	return scatters
}

// regroup makes a kernel that does not observe its groups fit those of
// Variant.Regrouped. The instructions of items that run together are interleaved,
// which is one of the orders in which work-items may run:
//
//	if all the items are in range, and pass the kernel's own bounds checks { all at once }
//	else { one by one }
func regroup(f *ir.Func, local [3]uint32, items int, together bool) *ir.Func {
	b := ir.NewBuilder(f.Shell())
	query := func(q ir.Query, dim int) ir.Value { return b.Resize(b.WorkItem(q, dim), ir.I32, false) }
	width, span := int64(local[0]), query(ir.EnqueuedLocalSize, 0)
	start := b.Binary(ir.OpMul, query(ir.GroupID, 0), span)
	first := b.Binary(ir.OpAdd, start, query(ir.LocalID, 0))
	limit := b.Binary(ir.OpMinU, b.Binary(ir.OpAdd, start, span), query(ir.GlobalSize, 0))
	inside := b.Compare(ir.OpLtU, first, limit)
	for dim := 1; dim < len(local); dim++ {
		if local[dim] > 1 {
			id := b.Binary(ir.OpSub, query(ir.GlobalID, dim), query(ir.GlobalOffset, dim))
			inside = b.Binary(ir.OpAnd, inside, b.Compare(ir.OpLtU, id, query(ir.GlobalSize, dim)))
		}
	}

	// item returns a rewriter for one work-item, whose return leaves a construct.
	item := func(column ir.Value, done ir.Label) *ir.Rewriter {
		r := ir.RewriteInto(b, f)
		id := b.Resize(b.Binary(ir.OpAdd, column, query(ir.GlobalOffset, 0)), ir.I64, false)
		r.Visit = func(v ir.Value) bool {
			switch in := f.At(v); {
			case isColumn(in):
				r.Set(v, id)
			case in.Op == ir.OpReturn:
				b.Break(done)
			default:
				return false
			}
			return true
		}
		return r
	}
	all := b.If(inside)
	if items == 1 {
		item(first, all).Range(1, f.Len())
		b.End()
		return b.Finish()
	}

	if together {
		j := jammer{Builder: b, f: f, lockstep: findLockstep(f)}
		j.bail = b.If(b.Compare(ir.OpLtU, b.BinaryInt(ir.OpAdd, first, int64(items-1)*width), limit))
		for i := range int64(items) {
			j.items = append(j.items, item(b.BinaryInt(ir.OpAdd, first, i*width), all))
		}
		j.region(1, f.Len())
		b.End()
	}

	each := b.Loop(ir.UnrollNever, first)
	item(b.Param(each, 0), b.Block()).Range(1, f.Len())
	b.End()
	next := b.BinaryInt(ir.OpAdd, b.Param(each, 0), width)
	b.BreakIf(b.Compare(ir.OpLeU, limit, next), each)
	b.Continue(each, next)
	b.End()
	b.End()
	return b.Finish()
}

// jammer copies a function once for several work-items.
type jammer struct {
	*ir.Builder
	lockstep
	f     *ir.Func
	items []*ir.Rewriter
	bail  ir.Label
}

// users returns the items that need their own copy of v.
func (j *jammer) users(v ir.Value) []*ir.Rewriter {
	if j.varies[v] {
		return j.items
	}
	return j.items[:1]
}

func (j *jammer) region(from, to ir.Value) {
	f, first := j.f, j.items[0]
	for v := from; v < to && j.Reachable(); v = f.Next(v) {
		switch in := f.At(v); {
		case in.Op == ir.OpNop || in.Op.IsFloating():
		case in.Op == ir.OpBreak:
			j.Break(first.Label(in.Link), j.passed(v)...)
		case in.Op == ir.OpContinue:
			j.Continue(first.Label(in.Link), j.passed(v)...)
		case j.varies[v]:
			for _, r := range j.items {
				r.Range(v, f.Next(v))
			}
		case in.Op.Opens():
			j.construct(v)
		default:
			if first.Range(v, v+1); in.Type != ir.Void {
				j.share(v, first.Get(v))
			}
		}
	}
}

func (j *jammer) share(v, x ir.Value) {
	for _, r := range j.items {
		r.Set(v, x)
	}
}

func (j *jammer) passed(v ir.Value) []ir.Value {
	var values []ir.Value
	for i, a := range j.f.Operands(v) {
		for _, r := range j.users(j.f.Receiver(v, i)) {
			values = append(values, r.Get(a))
		}
	}
	return values
}

// receive maps a run of parameters or results.
func (j *jammer) receive(from, to ir.Value, values []ir.Value) {
	for v := from; v < to && j.Reachable(); v++ {
		j.share(v, values[0])
		for _, r := range j.users(v) {
			r.Set(v, values[0])
			values = values[1:]
		}
	}
}

func (j *jammer) construct(c ir.Value) {
	f, first := j.f, j.items[0]
	from, to := f.Body(c), f.End(c)
	switch {
	case j.guards[c] != ir.None:
		passes := j.Truth(true)
		for _, r := range j.items {
			cond := r.Get(f.At(c).Args[0])
			if j.guards[c] == f.End(c) {
				cond = j.Not(cond)
			}
			passes = j.Binary(ir.OpAnd, passes, cond)
		}
		j.BreakIf(j.Not(passes), j.bail)
		first.SetLabel(c, j.Block())
		if to = j.guards[c]; to == f.End(c) {
			from = f.Else(c) + 1
		}
	case f.Op(c) == ir.OpLoop:
		params := j.passed(c)
		first.SetLabel(c, j.Loop(int(f.At(c).Imm), params...))
		for i := range params {
			params[i] = j.Param(first.Label(c), i)
		}
		j.receive(c+1, from, params)
	case f.Op(c) == ir.OpIf:
		first.Open(c)
		j.region(from, f.Else(c))
		j.Else()
		from = f.Else(c) + 1
	default:
		first.Open(c)
	}
	j.region(from, to)
	j.receive(f.End(c)+1, f.Next(c), j.End())
}
