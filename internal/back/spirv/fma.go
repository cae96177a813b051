package spirv

import "github.com/trefoil/trefoil/internal/ir"

// Fused multiply-add for drivers that round the product, after Boldo and
// Melquiond, "Emulation of FMA and correctly rounded sums: proved algorithms
// using rounding to odd" (2008). The built-in library is wrong without it.

// fused returns x*y + z, rounded once.
func (l *lowerer) fused(x, y, z ir.Value) ir.Value {
	switch t := l.TypeOf(x); {
	case t == ir.F64 && l.p.UnfusedDouble:
		return l.fusedDouble(x, y, z)
	case t == ir.F32 && l.p.UnfusedFloat && l.p.Doubles:
		return l.fusedFloat(x, y, z)
	case t == ir.F32 && l.p.UnfusedFloat:
		return l.fusedInWords(x, y, z)
	}
	return l.Fma(x, y, z)
}

func (l *lowerer) add(x, y ir.Value) ir.Value { return l.Binary(ir.OpFAdd, x, y) }
func (l *lowerer) sub(x, y ir.Value) ir.Value { return l.Binary(ir.OpFSub, x, y) }
func (l *lowerer) mul(x, y ir.Value) ir.Value { return l.Binary(ir.OpFMul, x, y) }

// twoSum returns x+y rounded, and the error of that.
func (l *lowerer) twoSum(x, y ir.Value) (sum, rest ir.Value) {
	sum = l.add(x, y)
	fromY := l.sub(sum, x)
	return sum, l.add(l.sub(x, l.sub(sum, fromY)), l.sub(y, fromY))
}

// sumToOdd returns the sum of two doubles, with its last bit set if it is inexact.
func (l *lowerer) sumToOdd(x, y ir.Value) ir.Value {
	sum, rest := l.twoSum(x, y)
	overshot := l.BinaryInt(ir.OpShrU, l.Binary(ir.OpXor, l.bitsOf(sum), l.bitsOf(rest)), 63)
	odd := l.BinaryInt(ir.OpOr, l.Binary(ir.OpSub, l.bitsOf(sum), overshot), 1)
	return l.Select(l.exceeds(rest, 0), l.Convert(ir.OpBitcast, ir.F64, odd), sum)
}

func (l *lowerer) fusedFloat(x, y, z ir.Value) ir.Value {
	wide := func(v ir.Value) ir.Value { return l.Convert(ir.OpFConvert, ir.F64, v) }
	return l.Convert(ir.OpFConvert, ir.F32, l.sumToOdd(l.mul(wide(x), wide(y)), wide(z)))
}

// twoProduct returns x*y rounded, and the error of that, barring overflow and underflow.
func (l *lowerer) twoProduct(x, y ir.Value) (product, rest ir.Value) {
	split := func(v ir.Value) (high, low ir.Value) {
		high = l.Convert(ir.OpBitcast, ir.F64, l.BinaryInt(ir.OpAnd, l.BinaryInt(ir.OpAdd, l.bitsOf(v), 1<<26), -1<<27))
		return high, l.sub(v, high)
	}
	x1, x2 := split(x)
	y1, y2 := split(y)
	product = l.mul(x, y)
	return product, l.add(l.add(l.add(l.sub(l.mul(x1, y1), product), l.mul(x1, y2)), l.mul(x2, y1)), l.mul(x2, y2))
}

func (l *lowerer) fusedDouble(x, y, z ir.Value) ir.Value {
	const huge, tiny, up, down = 0x1p1000, 0x1p-900, 0x1p256, 0x1p-64
	constant := func(c float64) ir.Value { return l.Float(ir.F64, c) }
	and := func(p, q ir.Value) ir.Value { return l.Binary(ir.OpAnd, p, q) }
	or := func(p, q ir.Value) ir.Value { return l.Binary(ir.OpOr, p, q) }
	abs := func(v ir.Value) ir.Value { return l.Unary(ir.OpFAbs, v) }

	// Scale away from both ends of the range. Beside a huge product, a tiny z only breaks ties.
	swap := l.Compare(ir.OpFLt, abs(x), abs(y))
	larger, smaller, plain := l.Select(swap, y, x), l.Select(swap, x, y), l.mul(x, y)
	high := or(l.exceeds(larger, huge), or(l.exceeds(plain, huge), l.exceeds(z, huge)))
	low := and(l.under(plain, tiny), l.under(z, tiny*up))
	shrink, grow := l.Select(high, constant(down), constant(1)), l.Select(low, constant(up), constant(1))
	product, productRest := l.twoProduct(l.mul(larger, shrink), l.mul(smaller, grow))
	sum, sumRest := l.twoSum(l.mul(z, l.Select(l.under(z, tiny), grow, l.mul(grow, shrink))), product)
	scaled, rest := l.twoSum(sum, l.sumToOdd(sumRest, productRest))
	back := l.Select(high, constant(1/down), l.Select(low, constant(1/up), constant(1)))
	result := l.mul(scaled, back)

	// A denormal result is rounded twice, which errs only on a false tie.
	lost := l.sub(scaled, l.mul(result, constant(up)))
	tie := and(low, l.Compare(ir.OpFEq, abs(lost), constant(0x1p-1075*up)))
	beyond := l.Compare(ir.OpFLt, constant(0), l.mul(l.mul(lost, constant(huge)), l.mul(rest, constant(huge))))
	result = l.Select(and(tie, beyond), l.mul(l.add(scaled, lost), back), result)

	// Zeros, infinities and NaN.
	infinity := l.Const(ir.F64, 0x7ff<<52)
	finite := func(v ir.Value) ir.Value { return l.Compare(ir.OpFLt, abs(v), infinity) }
	regular := and(finite(larger), l.exceeds(smaller, 0))
	special := l.Select(and(regular, l.Not(finite(z))), z, l.add(plain, z))
	result = l.Select(and(regular, and(finite(scaled), l.exceeds(scaled, 0))), result, special)
	return l.Select(and(regular, l.Compare(ir.OpFEq, z, constant(0))), plain, result)
}
