package analysis

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir"
)

// Range is the least and the greatest that an integer can be, taken as unsigned.
type Range struct{ Min, Max uint64 }

// maxRangeDepth bounds the arithmetic that RangeOf looks through.
const maxRangeDepth = 4

// RangeOf returns bounds that follow from an integer's arithmetic alone, and not from the tests
// around it. So they also hold for a work-item whose lane is not running.
//
//	(x & 255) + 1   is from 1 to 256
func RangeOf(f *ir.Func, v ir.Value) Range { return rangeOf(f, v, maxRangeDepth) }

// IsNonNegative reports whether an integer is the same number whether it is taken as signed or not.
func IsNonNegative(f *ir.Func, v ir.Value) bool { return RangeOf(f, v).Max < f.TypeOf(v).SignBit() }

func rangeOf(f *ir.Func, v ir.Value, depth int) Range {
	in := f.At(v)
	// The builder's knowledge of single bits is the fallback.
	r := Range{0, in.Type.Mask() &^ f.KnownZeros(v)}
	within := func(low, high uint64) Range { return Range{low, min(high, r.Max)} }
	of := func(operand int) Range { return rangeOf(f, in.Args[operand], depth-1) }
	switch {
	case in.Op == ir.OpConst:
		return Range{in.Bits(), in.Bits()}
	case in.Op == ir.OpWorkItem && in.Type == ir.I32:
		return Range{0, in.Limit()}
	case depth == 0:
		return r
	}
	switch in.Op {
	case ir.OpAdd:
		x, y := of(0), of(1)
		if high, carry := bits.Add64(x.Max, y.Max, 0); carry == 0 && high <= in.Type.Mask() {
			return within(x.Min+y.Min, high)
		}
	case ir.OpMul:
		x, y := of(0), of(1)
		if carry, high := bits.Mul64(x.Max, y.Max); carry == 0 && high <= in.Type.Mask() {
			return within(x.Min*y.Min, high)
		}
	case ir.OpSub:
		if x, y := of(0), of(1); x.Min >= y.Max {
			return within(x.Min-y.Max, x.Max-y.Min)
		}
	case ir.OpRemU:
		if y := of(1); y.Min > 0 {
			return within(0, y.Max-1)
		}
	case ir.OpMinU:
		x, y := of(0), of(1)
		return within(min(x.Min, y.Min), min(x.Max, y.Max))
	case ir.OpSelect:
		x, y := of(1), of(2)
		return within(min(x.Min, y.Min), max(x.Max, y.Max))
	case ir.OpZExt:
		return of(0)
	}
	return r
}
