package analysis

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// IsInvariant reports whether a value is computed before a loop, and so is the same in all its trips.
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

// Growth is what a value gains each time round a loop, modulo 2^32: the sum of its terms.
// With no terms, the value is the same in every trip.
type Growth []Term

// Term is a constant times some values that are invariant in the loop.
type Term struct {
	Constant int64
	Factors  []ir.Value
}

// Constant returns the growth if it is known when compiling.
func (g Growth) Constant() (sum int64, known bool) {
	for _, term := range g {
		if len(term.Factors) > 0 {
			return 0, false
		}
		sum += term.Constant
	}
	return sum, true
}

// maxGrowthDepth bounds the arithmetic between a loop's counter and a value that grows with it.
const maxGrowthDepth = 8

// GrowthOf returns how a value grows in a loop, if it is a sum of multiples of that loop's counters.
//
//	in for (i = 0; ; i += 2), the address a + 4*(i*n + j) grows by 8*n
func (f *Func) GrowthOf(v, loop ir.Value) (Growth, bool) { return f.growth(v, loop, maxGrowthDepth) }

func (f *Func) growth(v, loop ir.Value, depth int) (Growth, bool) {
	in := f.At(v)
	x, y := in.Args[0], in.Args[1]
	switch {
	case IsInvariant(f.Func, loop, v):
		return nil, true
	case depth == 0 || in.Type.Bits() < 32: // narrow arithmetic wraps too soon
		return nil, false
	case in.Op == ir.OpParam && in.Construct() == loop:
		step := f.Step(v)
		return f.times(Growth{{Constant: 1}}, step), step != ir.None
	case in.Op.IsResize():
		return f.growth(x, loop, depth-1)
	case in.Op == ir.OpAdd || in.Op == ir.OpPtrAdd || in.Op == ir.OpSub:
		first, firstKnown := f.growth(x, loop, depth-1)
		second, secondKnown := f.growth(y, loop, depth-1)
		if in.Op == ir.OpSub {
			second = scaled(second, -1)
		}
		return append(first, second...), firstKnown && secondKnown
	case in.Op == ir.OpShl && f.Op(y) == ir.OpConst:
		g, known := f.growth(x, loop, depth-1)
		return scaled(g, 1<<(f.At(y).Bits()%uint64(in.Type.Bits()))), known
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
		return !known || len(g) > 0
	}
	return nil, in.Op.IsLanewise() && !slices.ContainsFunc(f.Operands(v), grows)
}

func scaled(g Growth, by int64) Growth {
	for i := range g {
		g[i].Constant *= by
	}
	return g
}

func (f *Func) times(g Growth, factor ir.Value) Growth {
	if n, constant := f.ConstInt(factor); constant {
		return scaled(g, n)
	}
	for i := range g {
		g[i].Factors = append(g[i].Factors, factor)
	}
	return g
}
