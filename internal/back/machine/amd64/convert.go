package amd64

// This file is the part of legalise for conversions between vectors of integers and
// floats under AVX2, which has them only for signed 32-bit integers. For example:
//
//	%f = utof f32x8 %x    becomes    %f = fma (stof (%x >> 16)) 65536 (stof (%x & 0xffff))
//
// Each expansion rounds once, in its last step, and so gives exactly what one instruction would.

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
)

// conversion expands a conversion that AVX2 lacks, or returns None.
func (l legaliser) conversion(op ir.Op, to ir.Type, x ir.Value) ir.Value {
	from := l.TypeOf(x)
	switch {
	case (op == ir.OpSToF || op == ir.OpUToF) && from.Bits() == 64:
		return l.longToFloat(op == ir.OpSToF, to, x)
	case (op == ir.OpFToS || op == ir.OpFToU) && to.Bits() == 64:
		return l.floatToLong(l.Convert(ir.OpFConvert, to.With(ir.F64), x))
	case op == ir.OpUToF && l.NonNegative(x):
		return l.Convert(ir.OpSToF, to, x)
	case op == ir.OpUToF && to.Elem() == ir.F64:
		return l.Binary(ir.OpFAdd, l.Convert(ir.OpSToF, to, l.BinaryInt(ir.OpXor, x, 1<<31)), l.Float(to, 0x1p31))
	case op == ir.OpUToF:
		high := l.Convert(ir.OpSToF, to, l.BinaryInt(ir.OpShrU, x, 16))
		return l.Fma(high, l.Float(to, 0x1p16), l.Convert(ir.OpSToF, to, l.BinaryInt(ir.OpAnd, x, 0xffff)))
	case op == ir.OpFToU:
		// From 2^31 on, the signed conversion gives just the top bit.
		small := l.Convert(ir.OpFToS, to, x)
		rest := l.Convert(ir.OpFToS, to, l.Binary(ir.OpFSub, x, l.Float(from, 0x1p31)))
		return l.Binary(ir.OpOr, small, l.Binary(ir.OpAnd, rest, l.BinaryInt(ir.OpShrS, small, 31)))
	}
	return ir.None
}

// longToFloat puts each half of the integer in the significand of a double.
// The bits of 2^52, with n in their low half, are those of 2^52 + n.
func (l legaliser) longToFloat(signed bool, to ir.Type, x ir.Value) ir.Value {
	long, double := l.TypeOf(x), to.With(ir.F64)
	if to.Elem() == ir.F32 {
		// Past 2^53 the double would round too, so fold the low bits into one sticky bit.
		const low = 1<<11 - 1
		sticky := l.BinaryInt(ir.OpAnd, l.Binary(ir.OpOr, x, l.BinaryInt(ir.OpAdd, l.BinaryInt(ir.OpAnd, x, low), low)), ^low)
		biased := x
		if signed {
			biased = l.BinaryInt(ir.OpAdd, x, 1<<52)
		}
		x = l.Select(l.CompareInt(ir.OpEq, l.BinaryInt(ir.OpShrU, biased, 53), 0), x, sticky)
	}
	highBase := 0x1p84
	if signed {
		highBase += 0x1p63 // flips the sign bit, making the half unsigned
	}
	withBase := func(half ir.Value, base float64) ir.Value {
		return l.Convert(ir.OpBitcast, double, l.Binary(ir.OpXor, half, l.Const(long, math.Float64bits(base))))
	}
	high := l.Binary(ir.OpFSub, withBase(l.BinaryInt(ir.OpShrU, x, 32), highBase), l.Float(double, highBase+0x1p52))
	return l.Convert(ir.OpFConvert, to, l.Binary(ir.OpFAdd, high, withBase(l.BinaryInt(ir.OpAnd, x, 1<<32-1), 0x1p52)))
}

// floatToLong reads each half of the integer from the significand of a double.
// Adding 1.5 * 2^52 to a whole number leaves it in the low bits, in two's complement.
func (l legaliser) floatToLong(x ir.Value) ir.Value {
	double := l.TypeOf(x)
	x = l.Unary(ir.OpFTrunc, x)
	high := l.Unary(ir.OpFloor, l.Binary(ir.OpFMul, x, l.Float(double, 0x1p-32)))
	low := l.Fma(high, l.Float(double, -0x1p32), x)
	significand := func(half ir.Value) ir.Value {
		return l.Convert(ir.OpBitcast, double.AsInt(), l.Binary(ir.OpFAdd, half, l.Float(double, 0x1.8p52)))
	}
	return l.Binary(ir.OpOr, l.BinaryInt(ir.OpShl, significand(high), 32), l.BinaryInt(ir.OpAnd, significand(low), 1<<32-1))
}
