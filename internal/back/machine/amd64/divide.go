package amd64

// This file is the part of legalise for integer division, which vectors lack and which is slow and
// may trap on scalars. By a constant it becomes a multiplication, and on vectors a division of doubles:
//
//	%q = divu i32x8 %x i32x8:5    becomes    %h = mulhiu i32x8 %x i32x8:0xcccccccd
//	                                         %q = shru i32x8 %h i32x8:2

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir"
)

// divide expands an integer division or remainder so that it cannot trap. Every form
// takes a zero divisor as one, as ir.Eval does, or the result would depend on the variant.
func (l legaliser) divide(op ir.Op, x, y ir.Value) ir.Value {
	t := l.TypeOf(x)
	signed := op == ir.OpDivS || op == ir.OpRemS
	remainder := op == ir.OpRemS || op == ir.OpRemU
	if l.Op(y) == ir.OpSplat { // keep it a splat, whose reciprocal can leave a loop
		y = l.Splat(l.BinaryInt(ir.OpMaxU, l.At(y).Args[0], 1), t.Len())
	} else {
		y = l.BinaryInt(ir.OpMaxU, y, 1)
	}
	var quotient ir.Value
	switch c, constant := l.ConstBits(y); {
	case constant && signed:
		quotient = l.divideSigned(x, t.Signed(c))
	case constant:
		quotient = l.divideUnsigned(x, c)
	case t.IsVector() && t.Bits() == 64:
		return l.divideLongs(op, x, y)
	case t.IsVector():
		quotient = l.divideAsDoubles(signed, x, y)
	case !signed:
		return l.Binary(op, x, y)
	default: // the least integer over -1 would trap, so negate instead
		negates := l.CompareInt(ir.OpEq, y, -1)
		result := l.Binary(op, x, l.Select(negates, l.Int(t, 1), y))
		return l.Select(negates, l.Neg(result), result)
	}
	if remainder {
		return l.Binary(ir.OpSub, x, l.op(ir.OpMul, quotient, y))
	}
	return quotient
}

// divideAsDoubles divides 32-bit integers, which doubles hold with room to spare.
func (l legaliser) divideAsDoubles(signed bool, x, y ir.Value) ir.Value {
	toFloat, toInt := ir.OpUToF, ir.OpFToU
	if signed || l.NonNegative(x) {
		toInt = ir.OpFToS
	}
	if signed {
		toFloat = ir.OpSToF
	}
	if l.Op(y) == ir.OpSplat {
		y = l.At(y).Args[0]
	}
	dividend, divisor := l.convert(toFloat, ir.F64, x), l.convert(toFloat, ir.F64, y)
	if l.TypeOf(y).IsVector() {
		return l.convert(toInt, ir.I32, l.Binary(ir.OpFDiv, dividend, divisor))
	}
	// A reciprocal can leave a loop. Slightly too large, it never falls short
	// of an exact quotient, and never reaches the next integer.
	reciprocal := l.Binary(ir.OpFDiv, l.Float(ir.F64, 1+0x1p-50), divisor)
	return l.convert(toInt, ir.I32, l.Binary(ir.OpFMul, dividend, l.Splat(reciprocal, l.lanes())))
}

// divideLongs gives a quotient or remainder of 64-bit integers, by those of their magnitudes.
func (l legaliser) divideLongs(op ir.Op, x, y ir.Value) ir.Value {
	sign := l.Const(l.TypeOf(x), 0)
	switch op {
	case ir.OpDivS:
		sign = l.opInt(ir.OpShrS, l.Binary(ir.OpXor, x, y), 63)
	case ir.OpRemS:
		sign = l.opInt(ir.OpShrS, x, 63)
	}
	if op.IsSigned() {
		x, y = l.op(ir.OpMaxS, x, l.Neg(x)), l.op(ir.OpMaxS, y, l.Neg(y))
	}
	result, remainder := l.divideInTwoSteps(x, y)
	if op.Unsigned() == ir.OpRemU {
		result = remainder
	}
	return l.Binary(ir.OpSub, l.Binary(ir.OpXor, result, sign), sign)
}

// divideInTwoSteps is long division whose digits are doubles. The reciprocal is too small by more than four
// roundings can add, so no digit is too large. The first leaves a quotient below 2^16, and the second 0 or 1.
func (l legaliser) divideInTwoSteps(x, y ir.Value) (quotient, remainder ir.Value) {
	t := l.TypeOf(x)
	reciprocal := l.Binary(ir.OpFDiv, l.Float(t.With(ir.F64), 1-0x1p-50), l.convert(ir.OpUToF, ir.F64, y))
	quotient, remainder = l.Const(t, 0), x
	for _, mask := range [...]int64{-1, 1<<16 - 1} { // the mask changes nothing, but makes the product cheaper
		estimate := l.Binary(ir.OpFMul, l.convert(ir.OpUToF, ir.F64, remainder), reciprocal)
		digit := l.BinaryInt(ir.OpAnd, l.convert(ir.OpFToU, ir.I64, estimate), mask)
		quotient, remainder = l.Binary(ir.OpAdd, quotient, digit), l.Binary(ir.OpSub, remainder, l.op(ir.OpMul, digit, y))
	}
	oneMore := l.Convert(ir.OpZExt, t, l.Compare(ir.OpLeU, y, remainder))
	return l.Binary(ir.OpAdd, quotient, oneMore), l.Binary(ir.OpMinU, remainder, l.Binary(ir.OpSub, remainder, y))
}

// scaledReciprocal returns the low word of 2^(width+shift) / d, rounded up, and how far up.
func scaledReciprocal(width, shift int, d uint64) (m, excess uint64) {
	var high, low uint64
	if n := width + shift; n < 64 {
		low = 1 << n
	} else if n < 128 {
		high = 1 << (n - 64)
	} else {
		high = -d // leaves the same remainder as 2^64
	}
	quotient, remainder := bits.Div64(high%d, low, d)
	return quotient + 1, d - remainder
}

// divideUnsigned and divideSigned follow Granlund and Montgomery, "Division by
// Invariant Integers using Multiplication" (1994).
func (l legaliser) divideUnsigned(x ir.Value, d uint64) ir.Value {
	t := l.TypeOf(x)
	shift := bits.Len64(d) - 1
	if d == 1<<shift {
		return l.opInt(ir.OpShrU, x, int64(shift))
	}
	if m, excess := scaledReciprocal(t.Bits(), shift, d); excess <= 1<<shift || l.NonNegative(x) {
		return l.opInt(ir.OpShrU, l.op(ir.OpMulHiU, x, l.Const(t, m)), int64(shift))
	}
	// The multiplier needs one bit more than a word. That bit adds x to the product, which is halved first so as not to overflow.
	m, _ := scaledReciprocal(t.Bits(), shift+1, d)
	high := l.op(ir.OpMulHiU, x, l.Const(t, m))
	return l.opInt(ir.OpShrU, l.op(ir.OpAdd, l.opInt(ir.OpShrU, l.op(ir.OpSub, x, high), 1), high), int64(shift))
}

func (l legaliser) divideSigned(x ir.Value, d int64) ir.Value {
	t := l.TypeOf(x)
	magnitude := uint64(max(d, -d))
	shift, width := bits.Len64(magnitude)-1, t.Bits()
	quotient := x
	switch magnitude {
	case 1:
	case 1 << shift: // a shift rounds down, so a negative x first gains magnitude-1
		bias := l.opInt(ir.OpShrU, x, int64(width-1))
		if shift > 1 {
			bias = l.opInt(ir.OpShrU, l.opInt(ir.OpShrS, x, int64(width-1)), int64(width-shift))
		}
		quotient = l.opInt(ir.OpShrS, l.op(ir.OpAdd, x, bias), int64(shift))
	default:
		m, _ := scaledReciprocal(width, shift, magnitude)
		high := l.op(ir.OpAdd, l.op(ir.OpMulHiS, x, l.Const(t, m)), x)
		quotient = l.op(ir.OpAdd, l.opInt(ir.OpShrS, high, int64(shift)), l.opInt(ir.OpShrU, x, int64(width-1)))
	}
	if d < 0 {
		return l.Neg(quotient)
	}
	return quotient
}
