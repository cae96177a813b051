package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// concealBounds makes a kernel give the same bits whether or not a variant knows the values of
// the marked parameters. Knowing them unrolls loops, and so makes constants of floats that other
// variants compute at run time. All variants therefore conceal such a float where it is made
// from an integer or read from a table, and where an inexact operation uses it.
//
// The cost is linear but for fixed points over loops.
func concealBounds(f *ir.Func, bounds []bool, t *Target) *ir.Func {
	if !slices.Contains(bounds, true) {
		return f
	}
	a := boundsAnalysis{f: f, structure: analysis.Of(f), stored: make([]bool, f.Len())}
	for _, in := range f.Insts {
		if in.Op == ir.OpStore {
			a.stored[analysis.Root(f, in.Address())] = true
		}
	}
	a.findDependents(bounds)
	a.findKnown(bounds)
	a.findFoldable()
	return concealment{
		zero: func(b *ir.Builder) ir.Value {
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
	f         *ir.Func
	structure *analysis.Func

	stored   []bool // by root of a pointer
	depends  []bool // whether what a compiler knows of a value, or of a construct, depends on the bounds
	known    []bool // whether a value could be computed from the bounds and constants alone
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
	a.structure.EachSource(v, func(source ir.Value) { found = found || set[source] })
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
			root := analysis.Root(f, in.Address())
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

// followsFrom reports whether a value may be a constant if the members of a set are.
func (a *boundsAnalysis) followsFrom(v ir.Value, set []bool, counts func(operand ir.Value) bool) bool {
	switch in := a.f.At(v); in.Op {
	case ir.OpLoad:
		root := analysis.Root(a.f, in.Address())
		return a.stored[root] || a.f.Op(root) != ir.OpArg
	case ir.OpParam, ir.OpResult:
		return a.anySource(v, set)
	case ir.OpSelect:
		return set[in.Args[1]] || set[in.Args[2]]
	}
	return !slices.ContainsFunc(a.f.Operands(v), func(x ir.Value) bool { return counts(x) && !set[x] })
}

func (a *boundsAnalysis) findKnown(bounds []bool) {
	a.known = make([]bool, a.f.Len())
	a.closure(a.known, func(v ir.Value) bool {
		if in := a.f.At(v); in.Op == ir.OpArg {
			return bounds[in.ArgIndex()]
		}
		return a.f.Op(v) != ir.OpWorkItem && a.followsFrom(v, a.known, func(ir.Value) bool { return true })
	})
}

// isConcealedSource leaves out conversions of integers that come from the data: concealing those
// cost an H100 2% in the yardstick's montecarlo. They count as foldable, since x * n may be zero.
func (a *boundsAnalysis) isConcealedSource(v ir.Value) bool {
	in := a.f.At(v)
	return a.depends[v] && a.known[v] && makesFloat(a.f, in) && (in.Op != ir.OpLoad || a.f.TypeOf(in.Address()) == ir.PtrConstant)
}

func (a *boundsAnalysis) findFoldable() {
	isFloat := func(v ir.Value) bool { return a.f.TypeOf(v).IsFloat() }
	a.foldable = make([]bool, a.f.Len())
	a.closure(a.foldable, func(v ir.Value) bool {
		return isFloat(v) && a.f.Op(v) != ir.OpArg && !a.isConcealedSource(v) && a.followsFrom(v, a.foldable, isFloat)
	})
}
