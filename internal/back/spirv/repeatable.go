package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// concealBounds takes a prepared kernel, and leaves one that gives the same bits whether or not a variant knows
// the values of the marked parameters.
//
// Knowing them unrolls loops, and so makes constants of floats that other variants compute at run time. A compiler
// then divides exactly, say, where the GPU would be an ulp out. So in every variant such a float is
// concealed (see conceal.go) where it is made from an integer or read from a table, and where an inexact operation uses it:
//
//	for (k = 0; k < n; k++) s += 1 / (float)k;   =>   for (k = 0; k < n; k++) s += 1 / concealed((float)k);
//
// The cost is linear but for fixed points over loops.
func concealBounds(f *ir.Func, bounds []bool, t *Target) *ir.Func {
	if !slices.Contains(bounds, true) {
		return f
	}
	a := boundsAnalysis{f: analysis.Of(f), stored: make([]bool, f.Len())}
	for _, in := range f.Insts {
		if in.Op == ir.OpStore {
			a.stored[analysis.Root(f, in.Address())] = true
		}
	}
	a.findDependents(bounds)
	a.findFoldable()
	return concealment{
		zero: func(b *ir.Builder) ir.Value { // a launch has at most three dimensions
			return b.BinaryInt(ir.OpShrU, b.Resize(b.WorkItem(ir.WorkDim, 0), ir.I32, false), 2)
		},
		operand: func(user *ir.Inst, x ir.Value, _ int) bool {
			return t.mayDifferFromFolding(user) && a.foldable[x] && a.depends[x]
		},
		result: a.isConcealedSource,
	}.apply(f)
}

// mayDifferFromFolding reports whether the device's result for normal numbers may not be a compiler's.
func (t *Target) mayDifferFromFolding(in *ir.Inst) bool {
	switch in.Op {
	case ir.OpFDiv, ir.OpSqrt, ir.OpRsqrt, ir.OpCall:
		return true
	case ir.OpFma:
		return in.Flags&ir.FlagContract != 0 && (t.UnfusedFloat || t.UnfusedDouble)
	}
	return false
}

type boundsAnalysis struct {
	f *analysis.Func

	stored   []bool // by root of a pointer
	depends  []bool // whether what a compiler knows of a value, or of a construct, depends on the bounds
	foldable []bool // whether a float could become a constant
}

// closure adds values to a set by a rule that may look at the set, until there are no more.
func (a *boundsAnalysis) closure(set []bool, belongs func(v ir.Value) bool) {
	for changed := true; changed; {
		changed = false
		for v := range a.f.Len() {
			if !set[v] && belongs(v) {
				set[v], changed = true, true
			}
		}
	}
}

func (a *boundsAnalysis) anySource(v ir.Value, set []bool) (found bool) {
	a.f.EachSource(v, func(source ir.Value) { found = found || set[source] })
	return found
}

func (a *boundsAnalysis) findDependents(bounds []bool) {
	f := a.f
	a.depends = make([]bool, f.Len())
	a.closure(a.depends, func(v ir.Value) bool {
		switch in := f.At(v); in.Op {
		case ir.OpArg:
			return bounds[in.ArgIndex()]
		case ir.OpLoad:
			// Unrolling may bring a stored value to a load, or fix an index into a table.
			root := analysis.Root(f.Func, in.Address())
			return a.stored[root] || a.depends[in.Address()] && f.Op(root) != ir.OpArg
		case ir.OpParam, ir.OpResult:
			return a.depends[in.Construct()] || a.anySource(v, a.depends)
		case ir.OpBlock, ir.OpLoop, ir.OpIf:
			return in.Op == ir.OpIf && a.depends[in.Cond()] || a.holdsDependentConstruct(v)
		}
		return slices.ContainsFunc(f.Operands(v), func(x ir.Value) bool { return a.depends[x] })
	})
}

func (a *boundsAnalysis) holdsDependentConstruct(c ir.Value) bool {
	for v := c + 1; v < a.f.End(c); v = a.f.Next(v) {
		if a.f.Op(v).Opens() && a.depends[v] {
			return true
		}
	}
	return false
}

// isConcealedSource reports whether a float is concealed where it arises: converted from an integer, or read from a table.
func (a *boundsAnalysis) isConcealedSource(v ir.Value) bool {
	in := a.f.At(v)
	return a.depends[v] && makesFloat(a.f.Func, in) && (in.Op != ir.OpLoad || a.f.TypeOf(in.Address()) == ir.PtrConstant)
}

func (a *boundsAnalysis) findFoldable() {
	f := a.f
	a.foldable = make([]bool, f.Len())
	isOpaque := func(x ir.Value) bool { return f.TypeOf(x).IsFloat() && !a.foldable[x] }
	a.closure(a.foldable, func(v ir.Value) bool {
		switch in := f.At(v); {
		case !in.Type.IsFloat() || in.Op == ir.OpArg || a.isConcealedSource(v):
			return false
		case in.Op == ir.OpLoad:
			// Only a buffer that the kernel never writes is sure to be unknown.
			root := analysis.Root(f.Func, in.Address())
			return a.stored[root] || f.Op(root) != ir.OpArg
		case in.Op.IsReceiver():
			return a.anySource(v, a.foldable)
		case in.Op == ir.OpSelect:
			return a.foldable[in.Args[1]] || a.foldable[in.Args[2]]
		}
		return !slices.ContainsFunc(f.Operands(v), isOpaque)
	})
}
