package spirv

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
)

// expand rewrites arithmetic that Vulkan lacks, or defines more loosely than
// the IR does. It gives None for the rest.
func (l *lowerer) expand(v ir.Value) ir.Value {
	in := *l.Src.At(v)
	if !in.Op.IsLanewise() {
		return ir.None
	}
	var args [3]ir.Value
	for i := range in.Op.Arity() {
		args[i] = l.Get(in.Args[i])
	}
	t, x, y := in.Type, args[0], args[1]
	switch in.Op {
	case ir.OpRemS:
		// OpSRem is undefined for negative operands.
		return l.Binary(ir.OpSub, x, l.Binary(ir.OpMul, l.division(ir.OpDivS, x, y), y))
	case ir.OpDivS, ir.OpDivU, ir.OpRemU:
		return l.division(in.Op, x, y)
	case ir.OpMulHiS, ir.OpMulHiU:
		return l.highProduct(x, y, in.Op == ir.OpMulHiS)
	case ir.OpClz, ir.OpCtz, ir.OpPopcount:
		return l.countBits(in.Op, x)
	case ir.OpSToF, ir.OpUToF:
		if t == ir.F32 && ^l.KnownZeros(x)&l.TypeOf(x).Mask() <= math.MaxUint16 && l.NonNegative(x) {
			return l.smallToFloat(l.Resize(x, ir.I32, false))
		}
	case ir.OpFToS, ir.OpFToU:
		if t == ir.I64 {
			return l.wholeLong(l.Convert(in.Op, t, x))
		}
		if rounded := l.At(x); rounded.Op == ir.OpRint && rounded.Type == ir.F32 {
			if low, high := l.bounds(rounded.Args[0], maxPatternDepth); low >= 0 && high <= math.MaxUint16 {
				return l.Resize(l.smallToInt(rounded.Args[0]), t, false)
			}
		}
	case ir.OpFDiv:
		if in.Flags&(ir.FlagApprox|ir.FlagReassociate) == 0 {
			return l.quotient(x, y)
		}
	case ir.OpRint:
		if t == ir.F64 {
			return l.withSignOf(l.nearestEven(l.Unary(ir.OpFAbs, x)), x)
		}
	case ir.OpFTrunc, ir.OpFloor, ir.OpCeil:
		// Mesa's software driver loses the sign of a double that rounds to zero.
		if t == ir.F64 {
			return l.withSignOf(l.Unary(in.Op, x), x)
		}
	case ir.OpSqrt:
		if in.Flags&(ir.FlagApprox|ir.FlagReassociate) == 0 {
			return l.root(x)
		}
	case ir.OpRsqrt:
		if t == ir.F64 {
			return l.quotient(l.Float(t, 1), l.root(x))
		}
	case ir.OpFma:
		if in.Flags&ir.FlagContract == 0 {
			return l.fused(x, y, args[2])
		}
	case ir.OpHalfToFloat:
		return l.halfToFloat(l.Resize(x, ir.I32, false))
	case ir.OpFloatToHalf:
		return l.Resize(l.floatToHalf(l.bitsOf(x)), ir.I16, false)
	}
	return ir.None
}

func (l *lowerer) bitsOf(x ir.Value) ir.Value { return l.Convert(ir.OpBitcast, l.TypeOf(x).AsInt(), x) }

func (l *lowerer) asFloat(bits ir.Value) ir.Value { return l.Convert(ir.OpBitcast, ir.F32, bits) }

// halves returns the words of a 64-bit integer.
func (l *lowerer) halves(x ir.Value) (low, high ir.Value) {
	return l.Resize(x, ir.I32, false), l.Resize(l.BinaryInt(ir.OpShrU, x, 32), ir.I32, false)
}

// highProduct leaves only the 32-bit forms, which drivers agree on.
func (l *lowerer) highProduct(x, y ir.Value, signed bool) ir.Value {
	t := l.TypeOf(x)
	if t == ir.I32 {
		return ir.None
	}
	if t != ir.I64 {
		product := l.Binary(ir.OpMul, l.Resize(x, ir.I32, signed), l.Resize(y, ir.I32, signed))
		return l.Resize(l.BinaryInt(ir.OpShrU, product, int64(t.Bits())), t, false)
	}
	low := func(v ir.Value) ir.Value { return l.BinaryInt(ir.OpAnd, v, math.MaxUint32) }
	high := func(v ir.Value) ir.Value { return l.BinaryInt(ir.OpShrU, v, 32) }
	madd := func(a, b, c ir.Value) ir.Value { return l.Binary(ir.OpAdd, l.Binary(ir.OpMul, a, b), c) }
	middle := madd(high(x), low(y), high(l.Binary(ir.OpMul, low(x), low(y))))
	other := madd(low(x), high(y), low(middle))
	result := madd(high(x), high(y), l.Binary(ir.OpAdd, high(middle), high(other)))
	if signed {
		result = l.Binary(ir.OpSub, result, l.Binary(ir.OpAnd, l.BinaryInt(ir.OpShrS, x, 63), y))
		result = l.Binary(ir.OpSub, result, l.Binary(ir.OpAnd, l.BinaryInt(ir.OpShrS, y, 63), x))
	}
	return result
}

// countBits leaves only the 32-bit forms, which are all that Vulkan has.
func (l *lowerer) countBits(op ir.Op, x ir.Value) ir.Value {
	t := l.TypeOf(x)
	word := l.Resize(x, ir.I32, false)
	var count ir.Value
	switch {
	case t == ir.I64:
		first, second := l.halves(x)
		if op == ir.OpClz {
			first, second = second, first
		}
		count = l.Unary(op, second)
		if op != ir.OpPopcount {
			count = l.Select(l.CompareInt(ir.OpEq, first, 0), count, l.Int(ir.I32, 0))
		}
		count = l.Binary(ir.OpAdd, l.Unary(op, first), count)
	case op == ir.OpClz:
		count = l.BinaryInt(ir.OpSub, l.Unary(op, word), int64(32-t.Bits()))
	case op == ir.OpCtz:
		count = l.Unary(op, l.BinaryInt(ir.OpOr, word, int64(^t.Mask())))
	default:
		count = l.Unary(op, word)
	}
	return l.Resize(count, t, false)
}

// smallToFloat converts a number below 2^23 by putting it in the fraction of
// 2^23. GPUs convert at an eighth of the rate at which they add.
func (l *lowerer) smallToFloat(x ir.Value) ir.Value {
	big := l.Float(ir.F32, 0x1p23)
	return l.Binary(ir.OpFSub, l.asFloat(l.Binary(ir.OpOr, x, l.bitsOf(big))), big)
}

// smallToInt is the reverse, and rounds to nearest.
func (l *lowerer) smallToInt(x ir.Value) ir.Value {
	big := l.Float(ir.F32, 0x1p23)
	return l.Binary(ir.OpXor, l.bitsOf(l.Binary(ir.OpFAdd, x, big)), l.bitsOf(big))
}

// bounds returns limits of a float that has been clamped. Only where one is infinite may it be NaN.
func (l *lowerer) bounds(x ir.Value, depth int) (low, high float64) {
	in := l.At(x)
	if bits, constant := l.ConstBits(x); constant && !math.IsNaN(in.Type.Float(bits)) {
		return in.Type.Float(bits), in.Type.Float(bits)
	}
	if depth > 0 && (in.Op == ir.OpFMin || in.Op == ir.OpFMax || in.Op == ir.OpFMul) && l.Op(in.Args[1]) == ir.OpConst {
		low, high = l.bounds(in.Args[0], depth-1)
		switch c, _ := l.bounds(in.Args[1], 0); {
		case math.IsInf(c, 0):
		case in.Op == ir.OpFMin:
			return min(low, c), min(high, c)
		case in.Op == ir.OpFMax:
			return max(low, c), max(high, c)
		case c > 0:
			return low * c, high * c
		}
	}
	return math.Inf(-1), math.Inf(1)
}

// nearestEven rounds a positive double, which Mesa's software driver may leave as it is.
func (l *lowerer) nearestEven(size ir.Value) ir.Value {
	half, below := l.Float(ir.F64, 0.5), l.Unary(ir.OpFloor, size)
	excess, halved := l.Binary(ir.OpFSub, size, below), l.mul(below, half)
	odd := l.Compare(ir.OpFNe, l.Unary(ir.OpFloor, halved), halved)
	up := l.Binary(ir.OpOr, l.Compare(ir.OpFLt, half, excess), l.Binary(ir.OpAnd, odd, l.Compare(ir.OpFEq, excess, half)))
	return l.Select(up, l.add(below, l.Float(ir.F64, 1)), below)
}

// withSignOf makes a double negative if another is.
func (l *lowerer) withSignOf(x, model ir.Value) ir.Value {
	sign := l.Binary(ir.OpAnd, l.bitsOf(model), l.Const(ir.I64, ir.I64.SignBit()))
	return l.Convert(ir.OpBitcast, ir.F64, l.Binary(ir.OpOr, l.bitsOf(x), sign))
}

// quotient keeps a float divisor within 2^126, beyond which Vulkan promises nothing.
func (l *lowerer) quotient(x, y ir.Value) ir.Value {
	t := l.TypeOf(x)
	if t == ir.F64 && l.p.LooseDoubleQuotients {
		return l.exactDoubleQuotient(x, y)
	}
	scale := l.Float(t, 1)
	if t == ir.F32 {
		scale = l.Select(l.exceeds(y, 0x1p126), l.Float(t, 0.25), scale)
	}
	return l.Binary(ir.OpFDiv, l.mul(x, scale), l.mul(y, scale))
}

func (l *lowerer) root(x ir.Value) ir.Value {
	switch t := l.TypeOf(x); {
	case t == ir.F64 && l.p.LooseDoubleRoots:
		return l.exactDoubleRoot(x)
	case t == ir.F32 && l.p.LooseFloatRoots:
		return l.refinedRoot(x)
	}
	return l.Unary(ir.OpSqrt, x)
}

// refinedRoot takes a step of Newton's method from a float's root, for which Vulkan allows the
// errors of both an inverse root and a division.
func (l *lowerer) refinedRoot(x ir.Value) ir.Value {
	constant := func(c float64) ir.Value { return l.Float(ir.F32, c) }
	small := l.under(x, 1)
	square := l.mul(x, l.Select(small, constant(0x1p48), constant(0x1p-48))) // so that nothing overflows or is flushed
	root := l.Unary(ir.OpSqrt, square)
	// Products of these parts, of 12 bits each, are exact.
	high := l.asFloat(l.BinaryInt(ir.OpAnd, l.bitsOf(root), -1<<12))
	low := l.sub(root, high)
	rest := l.sub(l.sub(l.sub(square, l.mul(high, high)), l.mul(l.add(high, high), low)), l.mul(low, low))
	// A little less than the whole step cannot move a root that is already the nearest.
	better := l.add(root, l.Binary(ir.OpFDiv, l.mul(rest, constant(0.49)), root))
	return l.mul(l.Select(l.isRegular(root), better, root), l.Select(small, constant(0x1p-24), constant(0x1p24)))
}

func (l *lowerer) exceeds(x ir.Value, limit float64) ir.Value {
	return l.Compare(ir.OpFLt, l.Float(l.TypeOf(x), limit), l.Unary(ir.OpFAbs, x))
}

func (l *lowerer) under(x ir.Value, limit float64) ir.Value {
	return l.Compare(ir.OpFLt, l.Unary(ir.OpFAbs, x), l.Float(l.TypeOf(x), limit))
}

// Vulkan's own conversions may flush denormal halves, and round as they please.
const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNormal   = 0x0400
	halfShift    = 23 - 10
	halfRebias   = (127 - 15) << 23
)

func (l *lowerer) halfToFloat(half ir.Value) ir.Value {
	size := l.BinaryInt(ir.OpAnd, half, halfSign-1)
	rebias := l.Select(l.CompareInt(ir.OpLtU, size, halfInfinity), l.Int(ir.I32, halfRebias), l.Int(ir.I32, 2*halfRebias))
	normal := l.Binary(ir.OpAdd, l.BinaryInt(ir.OpShl, size, halfShift), rebias)
	denormal := l.bitsOf(l.Binary(ir.OpFMul, l.smallToFloat(size), l.Float(ir.F32, 0x1p-24)))
	sign := l.BinaryInt(ir.OpShl, l.BinaryInt(ir.OpAnd, half, halfSign), 16)
	return l.asFloat(l.Binary(ir.OpOr, sign, l.Select(l.CompareInt(ir.OpLtU, size, halfNormal), denormal, normal)))
}

func (l *lowerer) floatToHalf(bits ir.Value) ir.Value {
	const floatInfinity = 0x7f800000
	size := l.BinaryInt(ir.OpAnd, bits, math.MaxInt32)
	top := l.BinaryInt(ir.OpShrU, size, halfShift)
	rounded := l.Binary(ir.OpAdd, l.BinaryInt(ir.OpAdd, size, 1<<(halfShift-1)-1-halfRebias), l.BinaryInt(ir.OpAnd, top, 1))
	half := l.BinaryInt(ir.OpMinU, l.BinaryInt(ir.OpShrU, rounded, halfShift), halfInfinity)
	// The last place of 0.5 is that of a denormal half, so adding it rounds.
	oneHalf := l.Float(ir.F32, 0.5)
	denormal := l.Binary(ir.OpSub, l.bitsOf(l.Binary(ir.OpFAdd, l.asFloat(size), oneHalf)), l.bitsOf(oneHalf))
	half = l.Select(l.CompareInt(ir.OpLtU, size, halfRebias+halfNormal<<halfShift), denormal, half)
	nan := l.BinaryInt(ir.OpOr, l.BinaryInt(ir.OpAnd, top, halfNormal-1), halfInfinity|halfNormal>>1)
	half = l.Select(l.CompareInt(ir.OpLeU, size, floatInfinity), half, nan)
	return l.Binary(ir.OpOr, half, l.BinaryInt(ir.OpAnd, l.BinaryInt(ir.OpShrU, bits, 16), halfSign))
}
