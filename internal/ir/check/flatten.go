package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// flattener inlines all that needs checking, so that each pointer can be
// followed to its object. Unlike the optimiser, it drops no access.
type flattener struct {
	m    *ir.Module
	flat []*ir.Func
	// trusted marks the built-ins that take no pointer and hold no barrier. The
	// program cannot make them go wrong, so they stay calls.
	trusted []bool
}

// maxCallDepth bounds the copies of a function, since each caller gets a flat one.
const maxCallDepth = 1024

func newFlattener(m *ir.Module) *flattener {
	return &flattener{m: m, flat: make([]*ir.Func, len(m.Funcs)), trusted: make([]bool, len(m.Funcs))}
}

func (fl *flattener) flatten(root int) *ir.Func {
	order := fl.m.Reach(root)
	limits := opt.NewInlineLimits(fl.m, order, maxCallDepth)
	for _, index := range order {
		if fl.flat[index] != nil {
			continue
		}
		f := fl.m.Funcs[index]
		fl.trusted[index] = f.Kernel == nil && !slices.ContainsFunc(f.Params, ir.Type.IsPtr)
		fl.m.Walk(index, func(in *ir.Inst) {
			fl.trusted[index] = fl.trusted[index] && in.Pos == 0 && in.Op != ir.OpBarrier && in.Op != ir.OpSubgroupBarrier
		})
		if fl.trusted[index] = fl.trusted[index] || f.IsDeclaration(); !fl.trusted[index] {
			f = fl.inlineCalls(f, limits)
			limits.Foresee(index, f)
		}
		fl.flat[index] = f
	}
	return fl.flat[root]
}

func (fl *flattener) inlineCalls(f *ir.Func, limits opt.InlineLimits) *ir.Func {
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		call := f.At(v)
		if call.Op != ir.OpCall || fl.trusted[call.Imm] {
			return false
		}
		callee := fl.flat[call.Imm]
		limits.Admit(r.Builder, callee)
		r.Set(v, opt.Inline(r.Builder, callee, r.NewOperands(v)))
		return true
	}
	return r.Run()
}

// pinDoubtfulSlots keeps from promotion, which would hide their mistakes, all
// slots but those that plainly have none: they are first stored whole, and then
// accessed only in that store's region, in bounds. A pin is an unused ptrtoint.
func pinDoubtfulSlots(f *ir.Func) *ir.Func {
	structure, doubtful := analysis.Of(f), make([]bool, len(f.Slots))
	initialisedUntil := make([]ir.Value, len(f.Slots))
	for v := range f.Len() {
		in := f.At(v)
		for i, a := range f.Operands(v) {
			root := f.At(analysis.Root(f, a))
			if root.Op != ir.OpSlotAddr || in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast {
				continue
			}
			base, offset := analysis.SplitOffset(f, a)
			if i != 0 || in.Op != ir.OpLoad && in.Op != ir.OpStore || f.Op(base) != ir.OpSlotAddr {
				doubtful[root.Imm] = true
				continue
			}
			size, slot, until := int64(f.AccessType(v).Size()), f.Slots[root.Imm], &initialisedUntil[root.Imm]
			if *until == ir.None && in.Op == ir.OpStore && size == slot.Size && f.Op(in.Args[1]) != ir.OpUndef {
				*until = structure.RegionEnd(v)
			}
			if v > *until || offset < 0 || offset > slot.Size-size || offset%max(int64(in.Imm), 1) != 0 {
				doubtful[root.Imm] = true
			}
		}
	}
	r := ir.NewRewriter(f)
	for slot, pin := range doubtful {
		if pin {
			r.Convert(ir.OpPtrToInt, ir.I64, r.SlotAddr(slot))
		}
	}
	return r.Run()
}
