package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// The pass "flatten" inlines all that needs checking, so that each pointer can be followed to its object.
//
// It needs a kernel of a linked module, without recursion. It leaves calls only of declarations and
// of trusted built-ins. Unlike the optimiser's inlining, it drops no access, since each may be a mistake.
//
//	func get p { return load p }
//	x = call get a                 =>   x = load a
//	y = call sin x                      y = call sin x

// flattener flattens each function of a module once, however many kernels call it.
type flattener struct {
	m    *ir.Module
	flat []*ir.Func // by function; nil until it is wanted
	// trusted marks the built-ins that take no pointer and hold no barrier. The
	// program cannot make them go wrong, so they stay calls.
	trusted []bool
}

// maxCallDepth bounds the copies of a function, since each caller gets a flat one.
const maxCallDepth = 1024

func newFlattener(m *ir.Module) *flattener {
	return &flattener{m: m, flat: make([]*ir.Func, len(m.Funcs)), trusted: make([]bool, len(m.Funcs))}
}

func (fl *flattener) flatten(kernel *ir.Func) *ir.Func {
	root := slices.Index(fl.m.Funcs, kernel)
	order := fl.m.Reach(root)
	limits := opt.NewInlineLimits(fl.m, order, maxCallDepth)
	for _, index := range order {
		if fl.flat[index] != nil {
			continue
		}
		f := fl.m.Funcs[index]
		fl.trusted[index] = f.IsDeclaration() || fl.isSafeBuiltin(index)
		if !fl.trusted[index] {
			f = fl.inlineCalls(opt.Fuse(f), limits)
			forbidFusing(f)
			limits.Foresee(index, f)
		}
		fl.flat[index] = f
	}
	return fl.flat[root]
}

// forbidFusing keeps the rounding as it is outside checked mode. By the time opt.Prepare sees
// the function, more products meet sums than did in the source.
func forbidFusing(f *ir.Func) {
	for i := range f.Insts {
		if f.Insts[i].Op == ir.OpFMul {
			f.Insts[i].Flags &^= ir.FlagContract
		}
	}
}

func (fl *flattener) isSafeBuiltin(index int) bool {
	f := fl.m.Funcs[index]
	safe := f.Kernel == nil && !slices.ContainsFunc(f.Params, ir.Type.IsPtr)
	fl.m.Walk(index, func(in *ir.Inst) {
		// Only the program's own code has source positions.
		safe = safe && in.Pos == 0 && in.Op != ir.OpBarrier && in.Op != ir.OpSubgroupBarrier
	})
	return safe
}

func (fl *flattener) inlineCalls(f *ir.Func, limits opt.InlineLimits) *ir.Func {
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		call := f.At(v)
		if call.Op != ir.OpCall || fl.trusted[call.Callee()] {
			return false
		}
		callee := fl.flat[call.Callee()]
		limits.Admit(r.Builder, callee)
		r.Set(v, opt.Inline(r.Builder, callee, r.NewOperands(v)))
		return true
	}
	return r.Run()
}
