package spirv

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
)

// expand takes a lowered kernel. It rewrites the arithmetic that Vulkan lacks, or defines more
// loosely than the IR does, and leaves only operations for which emit has instructions:
//
//	rems %x %y   =>   sub %x (mul (divs %x %y) %y)
//
// The longer recipes are in divide.go, fma.go and softfloat.go. The cost is linear.
func expand(f *ir.Func, target *Target) *ir.Func {
	e := expander{ir.NewRewriter(f), target}
	e.Visit = func(v ir.Value) bool {
		x := e.replacement(v)
		if x != ir.None {
			e.Set(v, x)
		}
		return x != ir.None
	}
	return e.Run()
}

type expander struct {
	*ir.Rewriter
	target *Target
}

// replacement returns None for an instruction that can stay.
func (e *expander) replacement(v ir.Value) ir.Value {
	in := *e.Src.At(v)
	if !in.Op.IsLanewise() {
		return ir.None
	}
	var args [3]ir.Value
	for i := range in.Op.Arity() {
		args[i] = e.Get(in.Args[i])
	}
	t, x, y := in.Type, args[0], args[1]
	switch in.Op {
	case ir.OpRemS:
		// OpSRem is undefined for negative operands.
		return e.Binary(ir.OpSub, x, e.Binary(ir.OpMul, e.division(ir.OpDivS, x, y), y))
	case ir.OpDivS:
		return e.division(in.Op, x, y)
	case ir.OpDivU, ir.OpRemU:
		// For a zero divisor GPUs give all ones, but a proof that an index is in range may count on no more than x.
		return e.division(in.Op, x, e.BinaryInt(ir.OpMaxU, y, 1))
	case ir.OpMulHiS, ir.OpMulHiU:
		return e.highProduct(x, y, in.Op == ir.OpMulHiS)
	case ir.OpClz, ir.OpCtz, ir.OpPopcount:
		return e.countBits(in.Op, x)
	case ir.OpFToS, ir.OpFToU:
		if t == ir.I64 {
			return e.wholeLong(e.Convert(in.Op, t, x))
		}
	case ir.OpFDiv:
		if in.Flags&(ir.FlagApprox|ir.FlagReassociate) == 0 {
			return e.quotient(x, y)
		}
	case ir.OpRint:
		if t == ir.F64 {
			return e.withSignOf(e.nearestEven(e.Unary(ir.OpFAbs, x)), x)
		}
	case ir.OpFTrunc:
		// Mesa's software driver takes a double over 2^24 to be whole already, as a float would be.
		if t == ir.F64 {
			return e.withSignOf(e.Unary(ir.OpFloor, e.Unary(ir.OpFAbs, x)), x)
		}
	case ir.OpFloor, ir.OpCeil:
		// Mesa's software driver loses the sign of a double that rounds to zero.
		if t == ir.F64 {
			return e.withSignOf(e.Unary(in.Op, x), x)
		}
	case ir.OpSqrt:
		if in.Flags&(ir.FlagApprox|ir.FlagReassociate) == 0 {
			return e.root(x)
		}
	case ir.OpRsqrt:
		if t == ir.F64 {
			return e.quotient(e.Float(t, 1), e.root(x))
		}
	case ir.OpFma:
		if in.Flags&ir.FlagContract == 0 {
			return e.fused(x, y, args[2])
		}
	case ir.OpHalfToFloat:
		return e.halfToFloat(e.Resize(x, ir.I32, false))
	case ir.OpFloatToHalf:
		return e.Resize(e.floatToHalf(e.bitsOf(x)), ir.I16, false)
	}
	return ir.None
}

func (e *expander) bitsOf(x ir.Value) ir.Value {
	return e.Convert(ir.OpBitcast, e.TypeOf(x).AsInt(), x)
}

func (e *expander) asFloat(bits ir.Value) ir.Value { return e.Convert(ir.OpBitcast, ir.F32, bits) }

// halves returns the words of a 64-bit integer.
func (e *expander) halves(x ir.Value) (low, high ir.Value) {
	return e.Resize(x, ir.I32, false), e.Resize(e.BinaryInt(ir.OpShrU, x, 32), ir.I32, false)
}

// highProduct leaves only the 32-bit forms, which drivers agree on.
func (e *expander) highProduct(x, y ir.Value, signed bool) ir.Value {
	t := e.TypeOf(x)
	if t == ir.I32 {
		return ir.None
	}
	if t != ir.I64 {
		product := e.Binary(ir.OpMul, e.Resize(x, ir.I32, signed), e.Resize(y, ir.I32, signed))
		return e.Resize(e.BinaryInt(ir.OpShrU, product, int64(t.Bits())), t, false)
	}
	low := func(v ir.Value) ir.Value { return e.BinaryInt(ir.OpAnd, v, math.MaxUint32) }
	high := func(v ir.Value) ir.Value { return e.BinaryInt(ir.OpShrU, v, 32) }
	madd := func(a, b, c ir.Value) ir.Value { return e.Binary(ir.OpAdd, e.Binary(ir.OpMul, a, b), c) }
	middle := madd(high(x), low(y), high(e.Binary(ir.OpMul, low(x), low(y))))
	other := madd(low(x), high(y), low(middle))
	result := madd(high(x), high(y), e.Binary(ir.OpAdd, high(middle), high(other)))
	if signed {
		result = e.Binary(ir.OpSub, result, e.Binary(ir.OpAnd, e.BinaryInt(ir.OpShrS, x, 63), y))
		result = e.Binary(ir.OpSub, result, e.Binary(ir.OpAnd, e.BinaryInt(ir.OpShrS, y, 63), x))
	}
	return result
}

// countBits leaves only the 32-bit forms, which are all that Vulkan has.
func (e *expander) countBits(op ir.Op, x ir.Value) ir.Value {
	t := e.TypeOf(x)
	word := e.Resize(x, ir.I32, false)
	var count ir.Value
	switch {
	case t == ir.I64:
		first, second := e.halves(x)
		if op == ir.OpClz {
			first, second = second, first
		}
		count = e.Unary(op, second)
		if op != ir.OpPopcount {
			count = e.Select(e.CompareInt(ir.OpEq, first, 0), count, e.Int(ir.I32, 0))
		}
		count = e.Binary(ir.OpAdd, e.Unary(op, first), count)
	case op == ir.OpClz:
		count = e.BinaryInt(ir.OpSub, e.Unary(op, word), int64(32-t.Bits()))
	case op == ir.OpCtz:
		count = e.Unary(op, e.BinaryInt(ir.OpOr, word, int64(^t.Mask())))
	default:
		count = e.Unary(op, word)
	}
	return e.Resize(count, t, false)
}

// nearestEven rounds a positive double, which Mesa's software driver may leave as it is.
func (e *expander) nearestEven(size ir.Value) ir.Value {
	half, below := e.Float(ir.F64, 0.5), e.Unary(ir.OpFloor, size)
	excess, halved := e.Binary(ir.OpFSub, size, below), e.mul(below, half)
	odd := e.Compare(ir.OpFNe, e.Unary(ir.OpFloor, halved), halved)
	up := e.Binary(ir.OpOr, e.Compare(ir.OpFLt, half, excess), e.Binary(ir.OpAnd, odd, e.Compare(ir.OpFEq, excess, half)))
	return e.Select(up, e.add(below, e.Float(ir.F64, 1)), below)
}

// withSignOf makes a double negative if another is.
func (e *expander) withSignOf(x, model ir.Value) ir.Value {
	sign := e.Binary(ir.OpAnd, e.bitsOf(model), e.Const(ir.I64, ir.I64.SignBit()))
	return e.Convert(ir.OpBitcast, ir.F64, e.Binary(ir.OpOr, e.bitsOf(x), sign))
}

// quotient keeps a float divisor within 2^126, beyond which Vulkan promises nothing.
func (e *expander) quotient(x, y ir.Value) ir.Value {
	t := e.TypeOf(x)
	if t == ir.F64 && e.target.LooseDoubleQuotients {
		return e.exactDoubleQuotient(x, y)
	}
	scale := e.Float(t, 1)
	if t == ir.F32 {
		scale = e.Select(e.exceeds(y, 0x1p126), e.Float(t, 0.25), scale)
	}
	return e.Binary(ir.OpFDiv, e.mul(x, scale), e.mul(y, scale))
}

func (e *expander) root(x ir.Value) ir.Value {
	switch t := e.TypeOf(x); {
	case t == ir.F64 && e.target.LooseDoubleRoots:
		return e.exactDoubleRoot(x)
	case t == ir.F32 && e.target.LooseFloatRoots:
		return e.refinedRoot(x)
	}
	return e.Unary(ir.OpSqrt, x)
}

// refinedRoot takes a step of Newton's method from a float's root, for which Vulkan allows the
// errors of both an inverse root and a division.
func (e *expander) refinedRoot(x ir.Value) ir.Value {
	constant := func(c float64) ir.Value { return e.Float(ir.F32, c) }
	small := e.under(x, 1)
	square := e.mul(x, e.Select(small, constant(0x1p48), constant(0x1p-48))) // so that nothing overflows or is flushed
	root := e.Unary(ir.OpSqrt, square)
	// Products of these parts, of 12 bits each, are exact.
	high := e.asFloat(e.BinaryInt(ir.OpAnd, e.bitsOf(root), -1<<12))
	low := e.sub(root, high)
	rest := e.sub(e.sub(e.sub(square, e.mul(high, high)), e.mul(e.add(high, high), low)), e.mul(low, low))
	// A little less than the whole step cannot move a root that is already the nearest.
	better := e.add(root, e.Binary(ir.OpFDiv, e.mul(rest, constant(0.49)), root))
	return e.mul(e.Select(e.isRegular(root), better, root), e.Select(small, constant(0x1p-24), constant(0x1p24)))
}

func (e *expander) exceeds(x ir.Value, limit float64) ir.Value {
	return e.Compare(ir.OpFLt, e.Float(e.TypeOf(x), limit), e.Unary(ir.OpFAbs, x))
}

func (e *expander) under(x ir.Value, limit float64) ir.Value {
	return e.Compare(ir.OpFLt, e.Unary(ir.OpFAbs, x), e.Float(e.TypeOf(x), limit))
}

// Vulkan's own conversions may flush denormal halves, and round as they please.
const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNormal   = 0x0400
	halfShift    = 23 - 10
	halfRebias   = (127 - 15) << 23
)

func (e *expander) halfToFloat(half ir.Value) ir.Value {
	size := e.BinaryInt(ir.OpAnd, half, halfSign-1)
	rebias := e.Select(e.CompareInt(ir.OpLtU, size, halfInfinity), e.Int(ir.I32, halfRebias), e.Int(ir.I32, 2*halfRebias))
	normal := e.Binary(ir.OpAdd, e.BinaryInt(ir.OpShl, size, halfShift), rebias)
	denormal := e.bitsOf(e.Binary(ir.OpFMul, e.Convert(ir.OpUToF, ir.F32, size), e.Float(ir.F32, 0x1p-24)))
	sign := e.BinaryInt(ir.OpShl, e.BinaryInt(ir.OpAnd, half, halfSign), 16)
	return e.asFloat(e.Binary(ir.OpOr, sign, e.Select(e.CompareInt(ir.OpLtU, size, halfNormal), denormal, normal)))
}

func (e *expander) floatToHalf(bits ir.Value) ir.Value {
	const floatInfinity = 0x7f800000
	size := e.BinaryInt(ir.OpAnd, bits, math.MaxInt32)
	top := e.BinaryInt(ir.OpShrU, size, halfShift)
	rounded := e.Binary(ir.OpAdd, e.BinaryInt(ir.OpAdd, size, 1<<(halfShift-1)-1-halfRebias), e.BinaryInt(ir.OpAnd, top, 1))
	half := e.BinaryInt(ir.OpMinU, e.BinaryInt(ir.OpShrU, rounded, halfShift), halfInfinity)
	// The last place of 0.5 is that of a denormal half, so adding it rounds.
	oneHalf := e.Float(ir.F32, 0.5)
	denormal := e.Binary(ir.OpSub, e.bitsOf(e.Binary(ir.OpFAdd, e.asFloat(size), oneHalf)), e.bitsOf(oneHalf))
	half = e.Select(e.CompareInt(ir.OpLtU, size, halfRebias+halfNormal<<halfShift), denormal, half)
	nan := e.BinaryInt(ir.OpOr, e.BinaryInt(ir.OpAnd, top, halfNormal-1), halfInfinity|halfNormal>>1)
	half = e.Select(e.CompareInt(ir.OpLeU, size, floatInfinity), half, nan)
	return e.Binary(ir.OpOr, half, e.BinaryInt(ir.OpAnd, e.BinaryInt(ir.OpShrU, bits, 16), halfSign))
}
