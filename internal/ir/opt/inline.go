package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Sizes are in instructions.
const (
	// A callee up to tinyCallee is no larger than a call of it.
	tinyCallee = 40
	// Past inlineBudget a caller takes only what it must. Calls pass every
	// lane through memory, so the budget is generous: about 30 ms of compiling.
	inlineBudget = 40_000
	// Once the functions that stay out of line have keptBudget in all, they take only callees up
	// to smallCallee. Otherwise every level of a graph of shared calls would fill the budget.
	keptBudget  = 2 * inlineBudget
	smallCallee = 1000
)

// maxNesting is how many levels of calls a function absorbs before only the kernel
// may absorb it. Otherwise each level of a long chain would copy all those below it.
const maxNesting = 64

// inliner flattens functions, callees first.
type inliner struct {
	InlineLimits
	m     *ir.Module
	opts  Options
	turns bool    // sub-groups may have to pause where they wait, which they cannot in a call
	calls []int32 // by function: call sites
	bound []bool  // by function: it depends on its launch, so must be inlined

	isKept   []bool   // by function: some call of it was not inlined
	keptSize ir.Value // of all those

	kernel    int
	nesting   []int  // by function: the levels of calls that it has absorbed
	postpones []bool // by function: it has calls that were left for the kernel to inline
}

func newInliner(m *ir.Module, order []int, opts Options) *inliner {
	n, kernel := len(m.Funcs), order[len(order)-1]
	in := &inliner{
		InlineLimits: NewInlineLimits(m, order, maxCallDepth), m: m, opts: opts, turns: analysis.SeesSubgroups(m, kernel), kernel: kernel,
		calls: make([]int32, n), bound: make([]bool, n), isKept: make([]bool, n),
		nesting: make([]int, n), postpones: make([]bool, n),
	}
	for _, index := range order {
		f := m.Funcs[index]
		for v := range f.Len() {
			if f.Op(v) == ir.OpCall {
				in.calls[f.At(v).Callee()]++
			}
		}
	}
	return in
}

// finished notes whether a function, which its callers are yet to see, depends on its launch.
func (in *inliner) finished(index int) {
	f := in.m.Funcs[index]
	in.bound[index] = in.turns && analysis.Of(f).WaitingLoops(nil)[ir.None]
	// The library has no lines of its own. Inlined, an access through the program's pointer has that of the call.
	hasLine := func(inst ir.Inst) bool { return inst.Pos != 0 }
	if len(in.m.Files) > 0 && slices.ContainsFunc(f.Params, ir.Type.IsPtr) && !slices.ContainsFunc(f.Insts, hasLine) {
		in.bound[index] = true
	}
	for v := range f.Len() {
		switch inst := f.At(v); inst.Op {
		case ir.OpWorkItem, ir.OpPrintfBuffer, ir.OpBarrier, ir.OpSubgroupBarrier, ir.OpSubgroupShuffle, ir.OpInSpace:
			in.bound[index] = true
		case ir.OpCall:
			in.bound[index] = in.bound[index] || in.bound[inst.Callee()]
		case ir.OpArg, ir.OpGlobalAddr:
			if inst.Type == ir.Image || inst.Op == ir.OpGlobalAddr && inst.Type == ir.PtrLocal {
				in.bound[index] = true
			}
		}
	}
	if in.opts.InlineAll || in.bound[index] {
		in.Foresee(index, f)
	}
}

// wants reports whether to inline a call.
func (in *inliner) wants(caller, index int, callerSize ir.Value) bool {
	callee := in.m.Funcs[index]
	switch {
	case callee.IsDeclaration():
		return false
	case in.opts.InlineAll || in.bound[index]:
		return true
	case callee.Inlining == ir.InlineNever:
		return false
	}
	affordable := callerSize+callee.Len() <= inlineBudget && (caller == in.kernel || in.keptSize <= keptBudget || callee.Len() <= smallCallee)
	if affordable || callee.Len() <= tinyCallee || in.calls[index] == 1 {
		return true
	}
	if !in.isKept[index] {
		in.isKept[index], in.keptSize = true, in.keptSize+callee.Len()
	}
	return false
}

// flatten inlines calls and splits vector arithmetic (scalarise.go), in one walk. It needs
// callees that have been through both, and costs as much as it writes.
//
//	%x = call @twice %a   =>   %x = add %a %a
func (in *inliner) flatten(index int, f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	in.postpones[index] = false
	r.Visit = func(v ir.Value) bool {
		call := f.At(v)
		if call.Op == ir.OpUndef { // as when a function ends without returning a value
			r.Set(v, initial(r.Builder, call.Type))
			return true
		}
		if call.Op == ir.OpUseCoordinate && !in.opts.KeepsStrays {
			return true
		}
		if call.Op != ir.OpCall || !in.wants(index, call.Callee(), r.Len()) {
			return scalarise(r, v)
		}
		if index != in.kernel && in.nesting[call.Callee()] >= maxNesting {
			in.postpones[index] = true
			return scalarise(r, v)
		}
		in.nesting[index] = max(in.nesting[index], in.nesting[call.Callee()]+1)
		in.postpones[index] = in.postpones[index] || in.postpones[call.Callee()]
		callee := in.m.Funcs[call.Callee()]
		in.Admit(r.Builder, callee)
		r.Set(v, Inline(r.Builder, callee, r.NewOperands(v)))
		return true
	}
	f = r.Run()
	if index == in.kernel && in.postpones[index] {
		return in.flatten(index, f)
	}
	return f
}

// Inline copies the body of a function into b, and returns its result.
func Inline(b *ir.Builder, callee *ir.Func, args []ir.Value) ir.Value {
	r := ir.RewriteInto(b, callee)
	firstSlot, pos := len(b.Slots), b.Pos
	b.Slots = append(b.Slots, callee.Slots...)
	body := b.Block() // a return becomes a break from it
	r.Visit = func(v ir.Value) bool {
		switch in := callee.At(v); in.Op {
		case ir.OpArg:
			r.Set(v, args[in.ArgIndex()])
		case ir.OpSlotAddr:
			r.Set(v, b.SlotAddr(firstSlot+in.SlotIndex()))
		case ir.OpReturn:
			b.Break(body, b.Components(r.NewOperands(v)...)...)
		default:
			return false
		}
		return true
	}
	r.Range(1, callee.Len())
	b.Pos = pos
	if results := b.End(); len(results) > 0 {
		return b.Build(results...)
	}
	return b.Undef(callee.Result)
}
