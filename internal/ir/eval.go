package ir

import (
	"math"
	"math/bits"
)

// Eval computes one component of a lanewise operation. Operands and result are
// bits, zero-extended; t is the result's type and from the first operand's.
// It is the meaning of those operations for the folder and the interpreter.
func Eval(op Op, t, from Type, a, b, c uint64) uint64 {
	switch ops[op].sig {
	case sigInt, sigLogic:
		if op == OpSubword {
			return evalSubword(Subword(c), a, b)
		}
		return evalInt(op, t, a, b) & t.Mask()
	case sigFloat:
		return evalFloat(op, t, a, b, c)
	case sigIntCompare, sigFloatCompare:
		return truthBits(evalCompare(op, from, a, b))
	case sigConvert:
		return evalConvert(op, t, from, a) & t.Mask()
	}
	if op != OpSelect {
		panic("ir: cannot evaluate " + op.String())
	}
	if a != 0 {
		return b
	}
	return c
}

func truthBits(truth bool) uint64 {
	if truth {
		return 1
	}
	return 0
}

func evalInt(op Op, t Type, a, b uint64) uint64 {
	width := uint64(t.Bits())
	sa, sb := t.Signed(a), t.Signed(b)
	switch op {
	case OpAdd:
		return a + b
	case OpSub:
		return a - b
	case OpMul:
		return a * b
	case OpMulWideU:
		return uint64(uint32(a)) * uint64(uint32(b))
	case OpMulHiS:
		if width < 64 {
			return uint64(sa * sb >> width)
		}
		hi, _ := bits.Mul64(a, b)
		return hi - uint64(sa>>63)&b - uint64(sb>>63)&a
	case OpMulHiU:
		if width < 64 {
			return a * b >> width
		}
		hi, _ := bits.Mul64(a, b)
		return hi
	case OpDivS, OpDivU, OpRemS, OpRemU:
		return evalDivision(op, t, a, b)
	case OpAnd:
		return a & b
	case OpOr:
		return a | b
	case OpXor:
		return a ^ b
	case OpShl:
		return a << (b % width)
	case OpShrS:
		return uint64(sa >> (b % width))
	case OpShrU:
		return a >> (b % width)
	case OpRotl:
		return a<<(b%width) | a>>(width-b%width)
	case OpMinS:
		return uint64(min(sa, sb))
	case OpMinU:
		return min(a, b)
	case OpMaxS:
		return uint64(max(sa, sb))
	case OpMaxU:
		return max(a, b)
	case OpAbs:
		return uint64(max(sa, -sa))
	case OpClz:
		return width - uint64(bits.Len64(a))
	case OpCtz:
		return min(width, uint64(bits.TrailingZeros64(a)))
	default:
		return uint64(bits.OnesCount64(a))
	}
}

// evalDivision treats a zero divisor as one.
func evalDivision(op Op, t Type, a, b uint64) uint64 {
	b = max(b, 1)
	switch op {
	case OpDivS:
		return uint64(t.Signed(a) / t.Signed(b))
	case OpRemS:
		return uint64(t.Signed(a) % t.Signed(b))
	case OpDivU:
		return a / b
	default:
		return a % b
	}
}

// Float returns the number that the bits of a floating-point component stand for.
func (t Type) Float(bits uint64) float64 {
	if t.Elem() == F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (t Type) floatBits(x float64) uint64 {
	if t.Elem() == F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// SignBit returns the top bit of a component.
func (t Type) SignBit() uint64 { return 1 << (t.Bits() - 1) }

// evalFloat works in double precision, which is wide enough that rounding a
// second time to single changes no sum, product, quotient or root.
func evalFloat(op Op, t Type, a, b, c uint64) uint64 {
	x, y := t.Float(a), t.Float(b)
	switch op {
	case OpFNeg:
		return a ^ t.SignBit()
	case OpFAbs:
		return a &^ t.SignBit()
	case OpFMin, OpFMax:
		if op == OpFMin && x < y || op == OpFMax && x > y || math.IsNaN(y) {
			return a
		}
		return b
	case OpFAdd:
		x += y
	case OpFSub:
		x -= y
	case OpFMul:
		x *= y
	case OpFDiv:
		x /= y
	case OpFma:
		if t.Elem() == F32 {
			x = sumRoundedToOdd(float64(x*y), t.Float(c))
		} else {
			x = math.FMA(x, y, t.Float(c))
		}
	case OpSqrt:
		x = math.Sqrt(x)
	case OpRsqrt, OpRsqrtEstimate:
		x = 1 / t.Float(t.floatBits(math.Sqrt(x)))
	case OpFloor:
		x = math.Floor(x)
	case OpCeil:
		x = math.Ceil(x)
	case OpFTrunc:
		x = math.Trunc(x)
	default:
		x = math.RoundToEven(x)
	}
	return t.floatBits(x)
}

// sumRoundedToOdd keeps the trace of an inexact sum in its last bit, so that
// rounding it again to single precision is correct.
func sumRoundedToOdd(x, y float64) float64 {
	sum := x + y
	yPart := sum - x
	lost := (x - (sum - yPart)) + (y - yPart)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 != 0 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

func evalCompare(op Op, t Type, a, b uint64) bool {
	switch op {
	case OpEq:
		return a == b
	case OpNe:
		return a != b
	case OpLtS:
		return t.Signed(a) < t.Signed(b)
	case OpLeS:
		return t.Signed(a) <= t.Signed(b)
	case OpLtU:
		return a < b
	case OpLeU:
		return a <= b
	case OpFEq:
		return t.Float(a) == t.Float(b)
	case OpFNe:
		return t.Float(a) != t.Float(b)
	case OpFLt:
		return t.Float(a) < t.Float(b)
	default:
		return t.Float(a) <= t.Float(b)
	}
}

func evalConvert(op Op, t, from Type, a uint64) uint64 {
	single := t.Elem() == F32
	switch op {
	case OpSExt:
		return uint64(from.Signed(a))
	case OpFConvert:
		return t.floatBits(from.Float(a))
	case OpSToF:
		if single {
			return uint64(math.Float32bits(float32(from.Signed(a))))
		}
		return math.Float64bits(float64(from.Signed(a)))
	case OpUToF:
		if single {
			return uint64(math.Float32bits(float32(a)))
		}
		return math.Float64bits(float64(a))
	case OpFToS, OpFToU:
		switch x := from.Float(a); {
		case x >= -0x1p63 && x < 0x1p63:
			return uint64(int64(x))
		case x > 0 && x < 0x1p64:
			return uint64(x)
		}
		return 1 << 63
	case OpHalfToFloat:
		return uint64(halfToFloat(uint16(a)))
	case OpFloatToHalf:
		return uint64(floatToHalf(uint32(a)))
	}
	return a
}

func halfToFloat(h uint16) uint32 {
	sign, magnitude := uint32(h&0x8000)<<16, uint32(h&0x7fff)
	switch {
	case magnitude > 0x7c00:
		return sign | 0x7fc00000 | magnitude<<13
	case magnitude == 0x7c00:
		return sign | 0x7f800000
	case magnitude < 0x400:
		return sign | math.Float32bits(float32(magnitude)*0x1p-24)
	}
	return sign | (magnitude<<13 + (127-15)<<23)
}

func floatToHalf(f uint32) uint16 {
	sign, magnitude := uint16(f>>16&0x8000), f&0x7fffffff
	switch {
	case magnitude > 0x7f800000:
		return sign | 0x7e00 | uint16(magnitude>>13&0x3ff)
	case magnitude >= 0x477ff000: // halfway from the greatest half to 2^16
		return sign | 0x7c00
	case magnitude < 0x38800000: // a denormal half
		return sign | uint16(math.RoundToEven(float64(math.Float32frombits(magnitude))*0x1p24))
	}
	return sign | uint16((magnitude-(127-15)<<23+0xfff+magnitude>>13&1)>>13)
}
