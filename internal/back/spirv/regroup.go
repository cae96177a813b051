package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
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
	// The host says how many work-items along x a group takes, so one shader serves coarsened launches and small ones.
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

	if c.path != nil {
		together := b.If(b.Compare(ir.OpLtU, b.BinaryInt(ir.OpAdd, first, int64(c.items-1)*width), limit))
		var items []*ir.Rewriter
		for i := range int64(c.items) {
			items = append(items, item(b.BinaryInt(ir.OpAdd, first, i*width), all))
		}
		interleave(b, items, c.path, together)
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

// isColumn reports whether an instruction is get_global_id(0), in which the work-items of an invocation differ.
func isColumn(in *ir.Inst) bool {
	if !in.Asks(ir.GlobalID) {
		return false
	}
	_, dim := in.Query()
	return dim == 0
}

// interleave copies each step of a path once for every work-item. The builder merges the copies that are equal.
// If any work-item fails a guard, all leave by a break from giveUp. Nothing has been written by then, so they can start again.
func interleave(b *ir.Builder, items []*ir.Rewriter, path []step, giveUp ir.Label) {
	f := items[0].Src
	for _, s := range path {
		switch in := f.At(s.at); {
		case !b.Reachable():
			return
		case s.isGuard:
			allPass := b.Truth(true)
			for _, r := range items {
				passes := r.Get(in.Cond())
				if !s.way {
					passes = b.Not(passes)
				}
				allPass = b.Binary(ir.OpAnd, allPass, passes)
			}
			b.BreakIf(b.Not(allPass), giveUp)
		case in.Op == ir.OpBreak: // from a construct whose brackets have not been copied
			for _, r := range items {
				r.SetResults(in.Target(), r.NewOperands(s.at))
			}
		default:
			for _, r := range items {
				r.Range(s.at, f.Next(s.at))
			}
		}
	}
}
