package spmd

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// maxUngroupedMemory bounds the local and private bytes, of which a tile has a copy for each lane.
const maxUngroupedMemory = 32 << 10

// Ungroup returns a prepared kernel as it behaves in work-groups of one
// work-item, or nil if that is not flat. Local variables become private, and
// barriers go. Several such groups can then run together.
func Ungroup(m *ir.Module, kernel int) *ir.Module {
	f, traits := m.Funcs[kernel], abi.TraitsOf(m, kernel)
	tellsSpaces := false
	m.Walk(kernel, func(in *ir.Inst) { tellsSpaces = tellsSpaces || in.Op == ir.OpInSpace })
	memory := m.LocalData(kernel).Size
	for _, index := range m.Reach(kernel) {
		for _, slot := range m.Funcs[index].Slots {
			memory += slot.Size
		}
	}
	if traits.Subgroups || traits.MayWait || tellsSpaces || slices.Contains(f.Params, ir.PtrLocal) || memory > maxUngroupedMemory || rereadsInLoop(m, kernel) {
		return nil
	}
	out := pass.Table{
		{Name: "ungroup", Run: func(m *ir.Module, f *ir.Func) *ir.Func { return ungroup(m, withPrivatePointers(f)) }},
		opt.Promote,
	}.OnKernel(m, kernel)
	if !abi.TraitsOf(out, kernel).Flat {
		return nil
	}
	return out
}

// rereadsInLoop reports whether some loop both reads global memory and synchronises, as
// one does that waits for another group in the manner of OpenCL 1.x.
func rereadsInLoop(m *ir.Module, kernel int) bool {
	const reads, synchronises = 1, 2
	does := make([]uint8, len(m.Funcs))
	for _, index := range m.Reach(kernel) {
		f := analysis.Of(m.Funcs[index])
		within := make([]uint8, f.Len()) // by loop, and at None for the function
		for v := f.Len() - 1; v > 0; v-- {
			switch in := f.At(v); in.Op {
			case ir.OpLoad:
				if t := f.TypeOf(in.Address()); t == ir.PtrGlobal || t == ir.PtrGeneric {
					within[v] = reads
				}
			case ir.OpBarrier, ir.OpFence, ir.OpAtomic:
				within[v] = synchronises
			case ir.OpCall:
				within[v] = does[in.Callee()]
			case ir.OpLoop:
				if within[v] == reads|synchronises {
					return true
				}
			}
			within[f.Loop(v)] |= within[v]
		}
		does[index] = within[ir.None]
	}
	return false
}

// withPrivatePointers changes every pointer to local memory into one to private memory.
func withPrivatePointers(f *ir.Func) *ir.Func {
	retype := func(t *ir.Type) {
		if *t == ir.PtrLocal {
			*t = ir.PtrPrivate
		}
	}
	out := *f
	out.Params, out.Insts = slices.Clone(f.Params), slices.Clone(f.Insts)
	retype(&out.Result)
	for i := range out.Params {
		retype(&out.Params[i])
	}
	for i := range out.Insts {
		retype(&out.Insts[i].Type)
	}
	return &out
}

func ungroup(m *ir.Module, f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool { return f.Op(v) == ir.OpBarrier }
	slots := map[int]ir.Value{}
	for v := range f.Len() {
		switch in := f.At(v); in.Op {
		case ir.OpGlobalAddr:
			if g := m.Globals[in.GlobalIndex()]; g.Space == ir.Local {
				if slots[in.GlobalIndex()] == ir.None {
					slots[in.GlobalIndex()] = r.NewSlot(ir.Slot{Name: g.Name, Size: max(g.Size, 1), Align: g.Align})
				}
				r.Set(v, slots[in.GlobalIndex()])
			}
		case ir.OpWorkItem:
			switch q, dim := in.Query(); q {
			case ir.LocalID:
				r.Set(v, r.Int(in.Type, 0))
			case ir.LocalSize, ir.EnqueuedLocalSize:
				r.Set(v, r.Int(in.Type, 1))
			case ir.GroupID:
				r.Set(v, r.Binary(ir.OpSub, r.WorkItem(ir.GlobalID, dim), r.WorkItem(ir.GlobalOffset, dim)))
			}
		}
	}
	return r.Run()
}
