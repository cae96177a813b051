package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// observesGroups reports whether a kernel can tell how its work-items are grouped.
func observesGroups(f *ir.Func) bool {
	return synchronises(f, 0, f.Len()) || slices.ContainsFunc(f.Insts, func(in ir.Inst) bool {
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

// synchronises reports whether work-items must meet at one of the instructions from one up to another.
func synchronises(f *ir.Func, from, to ir.Value) bool {
	return slices.ContainsFunc(f.Insts[from:to], func(in ir.Inst) bool {
		return in.Op == ir.OpBarrier || in.Op == ir.OpSubgroupBarrier || in.Op == ir.OpSubgroupShuffle
	})
}

// regroup takes a kernel that is Flat, and leaves one that runs in the groups of Variant.Regrouped. Those
// may reach past the launch, so the kernel is put behind a test. An invocation may also be coarsened: it
// takes on several work-items, which lie a group's width apart so that neighbouring invocations still read neighbouring memory.
//
//	body(x)   =>   if x is in the launch {
//	                   if x + width is too, and both pass the body's guards { body(x) interleaved with body(x + width) }
//	                   else { for each of the two that is in the launch { body } }
//	               }
//
// Interleaving the instructions of two work-items is one of the orders in which they may run anyway.
func regroup(f *ir.Func, local [3]uint32, c coarsening) *ir.Func {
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
	if c.items == 1 {
		item(first, all).Range(1, f.Len())
		b.End()
		return b.Finish()
	}

	if c.lockstep != nil {
		j := jammer{Builder: b, f: f, lockstep: c.lockstep}
		j.bail = b.If(b.Compare(ir.OpLtU, b.BinaryInt(ir.OpAdd, first, int64(c.items-1)*width), limit))
		for i := range int64(c.items) {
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

// jammer copies a function once for several work-items, as unroll-and-jam does for the trips of a loop.
// What is the same for all of them is copied once, by the first one's rewriter.
type jammer struct {
	*ir.Builder
	*lockstep
	f     *ir.Func
	items []*ir.Rewriter
	bail  ir.Label // a break from it goes on to run the work-items one by one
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
		case in.Op.IsInert():
		case in.Op == ir.OpBreak:
			j.Break(first.Label(in.Target()), j.passed(v)...)
		case in.Op == ir.OpContinue:
			j.Continue(first.Label(in.Target()), j.passed(v)...)
		case j.varies[v]:
			for _, r := range j.items {
				r.Range(v, f.Next(v))
			}
		case in.Op.Opens():
			j.construct(v)
		default:
			first.Range(v, v+1)
			if in.Type != ir.Void {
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
	switch guard, isGuard := j.guards[c]; {
	case isGuard:
		// Nothing has been written yet, so if any work-item fails the guard, all can start again.
		passes := j.Truth(true)
		for _, r := range j.items {
			cond := r.Get(f.At(c).Cond())
			if !guard.Way {
				cond = j.Not(cond)
			}
			passes = j.Binary(ir.OpAnd, passes, cond)
		}
		j.BreakIf(j.Not(passes), j.bail)
		first.SetLabel(c, j.Block())
		from, to = analysis.Arm(f, c, guard.Way)
	case f.Op(c) == ir.OpLoop:
		params := j.passed(c)
		first.SetLabel(c, j.Loop(f.At(c).UnrollHint(), params...))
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
