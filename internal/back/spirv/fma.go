package spirv

import "github.com/trefoil/trefoil/internal/ir"

// Fused multiply-add for drivers that round the product, after Boldo and
// Melquiond, "Emulation of FMA and correctly rounded sums: proved algorithms
// using rounding to odd" (2008). The built-in library is wrong without it.

// fused returns x*y + z, rounded once.
func (e *expander) fused(x, y, z ir.Value) ir.Value {
	switch t := e.TypeOf(x); {
	case t == ir.F64 && e.target.UnfusedDouble:
		return e.fusedDouble(x, y, z)
	case t == ir.F32 && e.target.UnfusedFloat && e.target.Doubles:
		return e.fusedFloat(x, y, z)
	case t == ir.F32 && e.target.UnfusedFloat:
		return e.fusedInWords(x, y, z)
	}
	return e.Fma(x, y, z)
}

func (e *expander) add(x, y ir.Value) ir.Value { return e.Binary(ir.OpFAdd, x, y) }
func (e *expander) sub(x, y ir.Value) ir.Value { return e.Binary(ir.OpFSub, x, y) }
func (e *expander) mul(x, y ir.Value) ir.Value { return e.Binary(ir.OpFMul, x, y) }

// twoSum returns x+y rounded, and the error of that.
func (e *expander) twoSum(x, y ir.Value) (sum, rest ir.Value) {
	sum = e.add(x, y)
	fromY := e.sub(sum, x)
	return sum, e.add(e.sub(x, e.sub(sum, fromY)), e.sub(y, fromY))
}

// sumToOdd returns the sum of two doubles, with its last bit set if it is inexact.
func (e *expander) sumToOdd(x, y ir.Value) ir.Value {
	sum, rest := e.twoSum(x, y)
	overshot := e.BinaryInt(ir.OpShrU, e.Binary(ir.OpXor, e.bitsOf(sum), e.bitsOf(rest)), 63)
	odd := e.BinaryInt(ir.OpOr, e.Binary(ir.OpSub, e.bitsOf(sum), overshot), 1)
	return e.Select(e.exceeds(rest, 0), e.Convert(ir.OpBitcast, ir.F64, odd), sum)
}

func (e *expander) fusedFloat(x, y, z ir.Value) ir.Value {
	wide := func(v ir.Value) ir.Value { return e.Convert(ir.OpFConvert, ir.F64, v) }
	return e.Convert(ir.OpFConvert, ir.F32, e.sumToOdd(e.mul(wide(x), wide(y)), wide(z)))
}

// twoProduct returns x*y rounded, and the error of that, barring overflow and underflow.
func (e *expander) twoProduct(x, y ir.Value) (product, rest ir.Value) {
	split := func(v ir.Value) (high, low ir.Value) {
		high = e.Convert(ir.OpBitcast, ir.F64, e.BinaryInt(ir.OpAnd, e.BinaryInt(ir.OpAdd, e.bitsOf(v), 1<<26), -1<<27))
		return high, e.sub(v, high)
	}
	x1, x2 := split(x)
	y1, y2 := split(y)
	product = e.mul(x, y)
	return product, e.add(e.add(e.add(e.sub(e.mul(x1, y1), product), e.mul(x1, y2)), e.mul(x2, y1)), e.mul(x2, y2))
}

func (e *expander) fusedDouble(x, y, z ir.Value) ir.Value {
	const huge, tiny, up, down = 0x1p1000, 0x1p-900, 0x1p256, 0x1p-64
	constant := func(c float64) ir.Value { return e.Float(ir.F64, c) }
	and := func(p, q ir.Value) ir.Value { return e.Binary(ir.OpAnd, p, q) }
	or := func(p, q ir.Value) ir.Value { return e.Binary(ir.OpOr, p, q) }
	abs := func(v ir.Value) ir.Value { return e.Unary(ir.OpFAbs, v) }

	// Scale away from both ends of the range. Beside a huge product, a tiny z only breaks ties.
	swap := e.Compare(ir.OpFLt, abs(x), abs(y))
	larger, smaller, plain := e.Select(swap, y, x), e.Select(swap, x, y), e.mul(x, y)
	high := or(e.exceeds(larger, huge), or(e.exceeds(plain, huge), e.exceeds(z, huge)))
	low := and(e.under(plain, tiny), e.under(z, tiny*up))
	shrink, grow := e.Select(high, constant(down), constant(1)), e.Select(low, constant(up), constant(1))
	product, productRest := e.twoProduct(e.mul(larger, shrink), e.mul(smaller, grow))
	sum, sumRest := e.twoSum(e.mul(z, e.Select(e.under(z, tiny), grow, e.mul(grow, shrink))), product)
	scaled, rest := e.twoSum(sum, e.sumToOdd(sumRest, productRest))
	back := e.Select(high, constant(1/down), e.Select(low, constant(1/up), constant(1)))
	result := e.mul(scaled, back)

	// A denormal result is rounded twice, which errs only on a false tie.
	lost := e.sub(scaled, e.mul(result, constant(up)))
	tie := and(low, e.Compare(ir.OpFEq, abs(lost), constant(0x1p-1075*up)))
	beyond := e.Compare(ir.OpFLt, constant(0), e.mul(e.mul(lost, constant(huge)), e.mul(rest, constant(huge))))
	result = e.Select(and(tie, beyond), e.mul(e.add(scaled, lost), back), result)

	// Zeros, infinities and NaN.
	infinity := e.Const(ir.F64, 0x7ff<<52)
	finite := func(v ir.Value) ir.Value { return e.Compare(ir.OpFLt, abs(v), infinity) }
	regular := and(finite(larger), e.exceeds(smaller, 0))
	special := e.Select(and(regular, e.Not(finite(z))), z, e.add(plain, z))
	result = e.Select(and(regular, and(finite(scaled), e.exceeds(scaled, 0))), result, special)
	return e.Select(and(regular, e.Compare(ir.OpFEq, z, constant(0))), plain, result)
}
