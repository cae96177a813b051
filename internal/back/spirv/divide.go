package spirv

import "github.com/trefoil/trefoil/internal/ir"

// GPUs have no instruction that divides 64-bit integers, and where a shader has several such
// divisions, NVIDIA's driver (580) may get the later ones wrong. So no driver is given one.

// division returns an integer quotient or an unsigned remainder.
func (e *expander) division(op ir.Op, x, y ir.Value) ir.Value {
	if e.TypeOf(x) != ir.I64 {
		return e.Binary(op, x, y)
	}
	if op == ir.OpDivS {
		sign := e.BinaryInt(ir.OpShrS, e.Binary(ir.OpXor, x, y), 63)
		size := e.division(ir.OpDivU, e.Unary(ir.OpAbs, x), e.Unary(ir.OpAbs, y))
		return e.Binary(ir.OpSub, e.Binary(ir.OpXor, size, sign), sign)
	}
	quotient := e.highProduct(x, e.longReciprocal(y), false)
	rest := e.Binary(ir.OpSub, x, e.Binary(ir.OpMul, quotient, y))
	for range 2 { // the estimate is at most this much too small
		short := e.Compare(ir.OpLeU, y, rest)
		quotient = e.Select(short, e.BinaryInt(ir.OpAdd, quotient, 1), quotient)
		rest = e.Select(short, e.Binary(ir.OpSub, rest, y), rest)
	}
	if op == ir.OpRemU {
		return rest
	}
	return quotient
}

// longReciprocal returns an integer that is below 2^64/y by less than 2, after Rodeheffer,
// "Software integer division" (2008). A float gives 19 bits, and each step of Newton's method
// doubles them. The steps need an estimate from below, whatever error Vulkan allows the float.
func (e *expander) longReciprocal(y ir.Value) ir.Value {
	estimate := e.Binary(ir.OpFDiv, e.Float(ir.F32, 0x1p64-0x1p44), e.Convert(ir.OpUToF, ir.F32, y))
	z := e.Convert(ir.OpFToU, ir.I64, estimate)
	for range 2 {
		z = e.Binary(ir.OpAdd, z, e.highProduct(z, e.Binary(ir.OpMul, e.Neg(y), z), false))
	}
	return z
}
