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
	query := func(q ir.Query, dim int) ir.Value { return narrowQuery(b, q, dim) }
	width := int64(local[0])
	first, end := columns(b)
	limit := b.Binary(ir.OpMinU, end, query(ir.GlobalSize, 0))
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
		id := idOfColumn(b, column)
		tagged := func(object ir.Value) ir.Value { return tagObject(b, r.Get(object), b.Binary(ir.OpSub, column, first)) }
		r.Visit = func(v ir.Value) bool {
			switch in := f.At(v); {
			case isColumn(in):
				r.Set(v, id)
			case in.Op == ir.OpCheck && c.items > 1:
				r.Set(v, b.Check(r.Get(in.Args[0]), r.Get(in.Args[1]), tagged(in.Args[2])))
			case in.Op == ir.OpStray && c.items > 1:
				b.Stray(in.Site(), r.Get(in.Args[0]), tagged(in.Args[1]))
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

func narrowQuery(b *ir.Builder, q ir.Query, dim int) ir.Value {
	return b.Resize(b.WorkItem(q, dim), ir.I32, false)
}

// columns returns where along x an invocation's first work-item is, and where those of its group end. The
// host says how many a group takes, so one shader serves coarsened launches and small ones.
func columns(b *ir.Builder) (first, end ir.Value) {
	span := narrowQuery(b, ir.EnqueuedLocalSize, 0)
	start := b.Binary(ir.OpMul, narrowQuery(b, ir.GroupID, 0), span)
	first = b.Binary(ir.OpAdd, start, narrowQuery(b, ir.LocalID, 0))
	return first, b.Binary(ir.OpAdd, start, span)
}

func idOfColumn(b *ir.Builder, column ir.Value) ir.Value {
	return b.Resize(b.Binary(ir.OpAdd, column, narrowQuery(b, ir.GlobalOffset, 0)), ir.I64, false)
}

// The report of a stray must name the work-item, of which a coarsened invocation has several. So the number of the
// object, which is mostly a constant, gets distanceBits more: how far along x the work-item is from the invocation's first.
const distanceBits = 14

func tagObject(b *ir.Builder, object, distance ir.Value) ir.Value {
	return b.Binary(ir.OpAdd, b.BinaryInt(ir.OpShl, object, distanceBits), distance)
}

// untagObject also returns the work-item's get_global_id(0).
func untagObject(b *ir.Builder, tagged ir.Value) (object, id ir.Value) {
	first, _ := columns(b)
	distance := b.BinaryInt(ir.OpAnd, tagged, 1<<distanceBits-1)
	return b.BinaryInt(ir.OpShrS, tagged, distanceBits), idOfColumn(b, b.Binary(ir.OpAdd, first, distance))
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
