package spirv

import "github.com/trefoil/trefoil/internal/ir"

// GPUs have no instruction that divides 64-bit integers, and where a shader has several such
// divisions, NVIDIA's driver (580) may get the later ones wrong. So no driver is given one.

// division returns an integer quotient or an unsigned remainder.
func (l *lowerer) division(op ir.Op, x, y ir.Value) ir.Value {
	if l.TypeOf(x) != ir.I64 {
		return l.Binary(op, x, y)
	}
	// Most operands, such as indices, fit in 32 bits.
	inWords := op
	if op == ir.OpDivS {
		inWords = ir.OpDivU
	}
	done := l.If(l.CompareInt(ir.OpLtU, l.Binary(ir.OpOr, x, y), 1<<32))
	l.Break(done, l.Resize(l.Binary(inWords, l.Resize(x, ir.I32, false), l.Resize(y, ir.I32, false)), ir.I64, false))
	l.Else()
	l.Break(done, l.longDivision(op, x, y))
	return l.EndValue(ir.I64)
}

func (l *lowerer) longDivision(op ir.Op, x, y ir.Value) ir.Value {
	if op == ir.OpDivS {
		sign := l.BinaryInt(ir.OpShrS, l.Binary(ir.OpXor, x, y), 63)
		size := l.longDivision(ir.OpDivU, l.Unary(ir.OpAbs, x), l.Unary(ir.OpAbs, y))
		return l.Binary(ir.OpSub, l.Binary(ir.OpXor, size, sign), sign)
	}
	quotient := l.highProduct(x, l.longReciprocal(y), false)
	rest := l.Binary(ir.OpSub, x, l.Binary(ir.OpMul, quotient, y))
	for range 2 { // the estimate is at most this much too small
		short := l.Compare(ir.OpLeU, y, rest)
		quotient = l.Select(short, l.BinaryInt(ir.OpAdd, quotient, 1), quotient)
		rest = l.Select(short, l.Binary(ir.OpSub, rest, y), rest)
	}
	if op == ir.OpRemU {
		return rest
	}
	return quotient
}

// longReciprocal returns an integer that is below 2^64/y by less than 2, after Rodeheffer,
// "Software integer division" (2008). A float gives 19 bits, and each step of Newton's method
// doubles them. The steps need an estimate from below, whatever error Vulkan allows the float.
func (l *lowerer) longReciprocal(y ir.Value) ir.Value {
	estimate := l.Binary(ir.OpFDiv, l.Float(ir.F32, 0x1p64-0x1p44), l.Convert(ir.OpUToF, ir.F32, y))
	z := l.Convert(ir.OpFToU, ir.I64, estimate)
	for range 2 {
		z = l.Binary(ir.OpAdd, z, l.highProduct(z, l.Binary(ir.OpMul, l.Neg(y), z), false))
	}
	return z
}
