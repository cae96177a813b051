package analysis

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// IsInvariant reports whether a value is computed before a loop, and so is the same in all of one work-item's trips.
// The ids count as invariant, though an ir.EachItem loop changes them.
func IsInvariant(f *ir.Func, loop, v ir.Value) bool { return v < loop || f.Op(v).IsFloating() }

// Step returns the invariant value that every trip adds to a parameter of a loop, or None.
// A parameter with a step is a counter, which textbooks call a basic induction variable.
func (f *Func) Step(param ir.Value) ir.Value {
	loop, step := f.At(param).Construct(), ir.None
	for giver := range f.Givers(param) {
		if giver == loop {
			continue
		}
		next := f.At(f.Given(giver, param))
		if next.Op != ir.OpAdd && next.Op != ir.OpPtrAdd {
			return ir.None
		}
		counter, added := next.Args[0], next.Args[1]
		if added == param {
			counter, added = added, counter
		}
		if counter != param || !IsInvariant(f.Func, loop, added) || step != ir.None && step != added {
			return ir.None
		}
		step = added
	}
	return step
}

// Growth is what a value gains each time round a loop, modulo 2^32. Its zero value is no growth at all.
type Growth struct {
	Constant int64
	// HasUnknown says that it also gains something that is invariant in the loop, but not known when compiling.
	HasUnknown bool
}

// maxGrowthDepth bounds the arithmetic between a loop's counter and a value that grows with it.
const maxGrowthDepth = 8

// GrowthOf returns how a value grows in a loop, if it is a sum of multiples of that loop's counters.
//
//	in for (i = 0; ; i += 2), the address a + 4*(i + j) grows by 8, and a + i*n by an unknown amount
func (f *Func) GrowthOf(v, loop ir.Value) (Growth, bool) { return f.growth(v, loop, maxGrowthDepth) }

func (f *Func) growth(v, loop ir.Value, depth int) (Growth, bool) {
	in := f.At(v)
	x, y := in.Args[0], in.Args[1]
	switch {
	case IsInvariant(f.Func, loop, v):
		return Growth{}, true
	case depth == 0 || in.Type.Bits() < 32: // narrow arithmetic wraps too soon
		return Growth{}, false
	case in.Op == ir.OpParam && in.Construct() == loop:
		step := f.Step(v)
		return f.times(Growth{Constant: 1}, step), step != ir.None
	case in.Op.IsResize():
		return f.growth(x, loop, depth-1)
	case in.Op == ir.OpAdd || in.Op == ir.OpPtrAdd || in.Op == ir.OpSub:
		first, firstKnown := f.growth(x, loop, depth-1)
		second, secondKnown := f.growth(y, loop, depth-1)
		if in.Op == ir.OpSub {
			second.Constant = -second.Constant
		}
		return Growth{first.Constant + second.Constant, first.HasUnknown || second.HasUnknown}, firstKnown && secondKnown
	case in.Op == ir.OpShl && f.Op(y) == ir.OpConst:
		g, known := f.growth(x, loop, depth-1)
		g.Constant <<= f.At(y).Bits() % uint64(in.Type.Bits())
		return g, known
	case in.Op == ir.OpMul && (IsInvariant(f.Func, loop, x) || IsInvariant(f.Func, loop, y)):
		if IsInvariant(f.Func, loop, x) {
			x, y = y, x
		}
		g, known := f.growth(x, loop, depth-1)
		return f.times(g, y), known
	}
	// Arithmetic that has not been hoisted yet may still be invariant.
	grows := func(operand ir.Value) bool {
		g, known := f.growth(operand, loop, depth-1)
		return !known || g != Growth{}
	}
	return Growth{}, in.Op.IsLanewise() && !slices.ContainsFunc(f.Operands(v), grows)
}

func (f *Func) times(g Growth, factor ir.Value) Growth {
	if n, constant := f.ConstInt(factor); constant {
		return Growth{g.Constant * n, g.HasUnknown}
	}
	return Growth{HasUnknown: g != Growth{}}
}
