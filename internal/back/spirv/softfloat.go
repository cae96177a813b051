package spirv

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
)

// Correctly rounded operations in integer arithmetic, for drivers that do no more than Vulkan
// asks: its Fma may round twice, and its doubles need divide and take roots only as well as
// floats. Zeros, infinities and NaN are left to the driver.

// unpacked is a float other than zero, infinity or NaN, without its sign. Its parts are
// integers as wide as the float.
type unpacked struct {
	exponent    ir.Value // biased, and below 1 for a denormal number
	significand ir.Value // with its leading one in the top bit
}

func exponentBits(t ir.Type) int64 {
	if t.Bits() == 32 {
		return 8
	}
	return 11
}

func fractionBits(t ir.Type) int64 { return int64(t.Bits()) - 1 - exponentBits(t) }

func (e *expander) magnitude(x ir.Value) ir.Value {
	return e.BinaryInt(ir.OpAnd, e.bitsOf(x), int64(e.TypeOf(x).SignBit()-1))
}

func (e *expander) signBit(x ir.Value) ir.Value {
	return e.BinaryInt(ir.OpAnd, e.bitsOf(x), int64(e.TypeOf(x).SignBit()))
}

// isRegular reports whether a float can be unpacked.
func (e *expander) isRegular(x ir.Value) ir.Value {
	largest := e.BinaryInt(ir.OpSub, e.bitsOf(e.Float(e.TypeOf(x), math.Inf(1))), 1)
	return e.Compare(ir.OpLtU, e.BinaryInt(ir.OpSub, e.magnitude(x), 1), largest)
}

func (e *expander) unpack(x ir.Value) unpacked {
	t, size := e.TypeOf(x), e.magnitude(x)
	shift := e.BinaryInt(ir.OpMaxS, e.BinaryInt(ir.OpSub, e.countBits(ir.OpClz, size), exponentBits(t)), 0)
	normal := e.Binary(ir.OpShl, size, shift)
	return unpacked{
		exponent:    e.Binary(ir.OpSub, e.BinaryInt(ir.OpShrU, normal, fractionBits(t)), shift),
		significand: e.BinaryInt(ir.OpOr, e.BinaryInt(ir.OpShl, normal, exponentBits(t)), int64(t.SignBit())),
	}
}

// sticky sets the last bit of x if any of some bits below it are set, which is all that rounding needs of them.
func (e *expander) sticky(x, below ir.Value) ir.Value {
	return e.Binary(ir.OpOr, x, e.BinaryInt(ir.OpMinU, below, 1))
}

// shiftedOut returns the bits that x >> count loses, at the top of a word.
func (e *expander) shiftedOut(x, count ir.Value) ir.Value {
	return e.Binary(ir.OpShl, e.BinaryInt(ir.OpShl, x, 1), e.Not(count))
}

// pack rounds to the nearest float of type t.
func (e *expander) pack(t ir.Type, sign ir.Value, u unpacked) ir.Value {
	spare := exponentBits(t)
	field := e.BinaryInt(ir.OpSub, u.exponent, 1) // the leading one adds the 1 back
	shift := e.BinaryInt(ir.OpMinS, e.BinaryInt(ir.OpMaxS, e.Neg(field), 0), int64(t.Bits()-1))
	aligned := e.sticky(e.Binary(ir.OpShrU, u.significand, shift), e.shiftedOut(u.significand, shift))
	kept, rest := e.BinaryInt(ir.OpShrU, aligned, spare), e.BinaryInt(ir.OpAnd, aligned, 1<<spare-1)
	rest = e.Binary(ir.OpAdd, rest, e.BinaryInt(ir.OpAnd, kept, 1)) // a tie goes to the even number
	kept = e.Binary(ir.OpAdd, kept, e.BinaryInt(ir.OpShrU, e.BinaryInt(ir.OpAdd, rest, 1<<(spare-1)-1), spare))
	field = e.BinaryInt(ir.OpMinS, e.BinaryInt(ir.OpMaxS, field, 0), 1<<spare-2)
	size := e.Binary(ir.OpAdd, e.BinaryInt(ir.OpShl, field, fractionBits(t)), kept)
	size = e.Binary(ir.OpMinU, size, e.bitsOf(e.Float(t, math.Inf(1))))
	return e.Convert(ir.OpBitcast, t, e.Binary(ir.OpOr, sign, size))
}

// wordPair is a 64-bit integer for a device that may have none.
type wordPair struct{ high, low ir.Value }

func (e *expander) selectPair(cond ir.Value, yes, no wordPair) wordPair {
	return wordPair{e.Select(cond, yes.high, no.high), e.Select(cond, yes.low, no.low)}
}

func (e *expander) addPairs(x, y wordPair) wordPair {
	low := e.Binary(ir.OpAdd, x.low, y.low)
	carry := e.Convert(ir.OpZExt, ir.I32, e.Compare(ir.OpLtU, low, x.low))
	return wordPair{e.Binary(ir.OpAdd, e.Binary(ir.OpAdd, x.high, y.high), carry), low}
}

// negateIf negates a pair if the top bit of a word is set.
func (e *expander) negateIf(x wordPair, sign ir.Value) wordPair {
	borrow := e.BinaryInt(ir.OpMinU, x.low, 1)
	negated := wordPair{e.Neg(e.Binary(ir.OpAdd, x.high, borrow)), e.Neg(x.low)}
	return e.selectPair(e.CompareInt(ir.OpLtS, sign, 0), negated, x)
}

// shiftPairDown shifts by any count, with a sticky last bit.
func (e *expander) shiftPairDown(x wordPair, count ir.Value) wordPair {
	zero := e.Int(ir.I32, 0)
	x = e.selectPair(e.CompareInt(ir.OpLtU, count, 32), x, wordPair{zero, e.sticky(x.high, x.low)})
	count = e.BinaryInt(ir.OpMinU, count, 63)
	low := e.Binary(ir.OpOr, e.shiftedOut(x.high, count), e.Binary(ir.OpShrU, x.low, count))
	return wordPair{e.Binary(ir.OpShrU, x.high, count), e.sticky(low, e.shiftedOut(x.low, count))}
}

// fusedInWords is the fused multiply-add of floats, in 32-bit integers alone.
func (e *expander) fusedInWords(x, y, z ir.Value) ir.Value {
	// Both terms have their units at bit 60, which leaves room for a carry and a sign.
	const bias, headroom = 127, 3
	a, b, c, zero := e.unpack(x), e.unpack(y), e.unpack(z), e.Int(ir.I32, 0)
	factor := e.BinaryInt(ir.OpShrU, b.significand, headroom-1)
	product := wordPair{e.Binary(ir.OpMulHiU, a.significand, factor), e.Binary(ir.OpMul, a.significand, factor)}
	addend := wordPair{e.BinaryInt(ir.OpShrU, c.significand, headroom), zero}
	productSign := e.Binary(ir.OpXor, e.signBit(x), e.signBit(y))
	exponent := e.BinaryInt(ir.OpSub, e.Binary(ir.OpAdd, a.exponent, b.exponent), bias)

	// The term with the lesser exponent loses bits only if it is too small to cancel the other.
	swap := e.Compare(ir.OpLtS, exponent, c.exponent)
	lesser := e.shiftPairDown(e.selectPair(swap, product, addend), e.Unary(ir.OpAbs, e.Binary(ir.OpSub, exponent, c.exponent)))
	sum := e.addPairs(e.selectPair(swap, addend, product), e.negateIf(lesser, e.Binary(ir.OpXor, productSign, e.signBit(z))))
	sign := e.Binary(ir.OpXor, e.Select(swap, e.signBit(z), productSign), e.BinaryInt(ir.OpAnd, sum.high, math.MinInt32))
	sum = e.negateIf(sum, sum.high)
	exponent = e.BinaryInt(ir.OpAdd, e.Binary(ir.OpMaxS, exponent, c.exponent), headroom)

	short := e.CompareInt(ir.OpEq, sum.high, 0)
	sum, exponent = e.selectPair(short, wordPair{sum.low, zero}, sum), e.Select(short, e.BinaryInt(ir.OpSub, exponent, 32), exponent)
	zeros := e.Unary(ir.OpClz, sum.high)
	top := e.Binary(ir.OpOr, e.Binary(ir.OpShl, sum.high, zeros), e.Binary(ir.OpShrU, e.BinaryInt(ir.OpShrU, sum.low, 1), e.Not(zeros)))
	result := e.pack(ir.F32, sign, unpacked{e.Binary(ir.OpSub, exponent, zeros), e.sticky(top, e.Binary(ir.OpShl, sum.low, zeros))})
	result = e.Select(e.CompareInt(ir.OpEq, sum.high, 0), e.Float(ir.F32, 0), result)

	plain := e.mul(x, y)
	result = e.Select(e.isRegular(z), result, e.Select(e.CompareInt(ir.OpEq, e.magnitude(z), 0), plain, z))
	return e.Select(e.Binary(ir.OpAnd, e.isRegular(x), e.isRegular(y)), result, e.add(plain, z))
}

const doubleBias = 1023

// whole returns the significand of a double as an integer of 53 bits.
func (e *expander) whole(u unpacked) ir.Value {
	return e.BinaryInt(ir.OpShrU, u.significand, exponentBits(ir.F64))
}

// inUnits returns the significand of a double as a number from 1 up to 2.
func (e *expander) inUnits(u unpacked) ir.Value {
	return e.Convert(ir.OpBitcast, ir.F64, e.BinaryInt(ir.OpAdd, e.whole(u), (doubleBias-1)<<52))
}

// settle turns an estimate, good to some dozens, into the floor of a number, with a sticky bit
// after it. excess gives the residue of a guess, which falls by 1/slope for each step up.
// The residue is small, so it is exact though its terms wrap round.
func (e *expander) settle(estimate, slope ir.Value, excess func(guess ir.Value) ir.Value) ir.Value {
	guess := e.Convert(ir.OpFToS, ir.I64, estimate)
	// The quarter makes the second guess the floor or one more.
	steps := e.add(e.mul(e.Convert(ir.OpSToF, ir.F64, excess(guess)), slope), e.Float(ir.F64, 0.25))
	guess = e.Binary(ir.OpAdd, guess, e.Convert(ir.OpFToS, ir.I64, e.Unary(ir.OpFloor, steps)))
	rest := excess(guess)
	return e.sticky(e.BinaryInt(ir.OpShl, e.Binary(ir.OpAdd, guess, e.BinaryInt(ir.OpShrS, rest, 63)), 1), rest)
}

// newtonSteps take a float's precision to a double's.
const newtonSteps = 2

func (e *expander) exactDoubleQuotient(x, y ir.Value) ir.Value {
	const places = 55
	a, b, one := e.unpack(x), e.unpack(y), e.Float(ir.F64, 1)
	divisor := e.inUnits(b)
	inverse := e.Convert(ir.OpFConvert, ir.F64, e.Binary(ir.OpFDiv, e.Float(ir.F32, 1), e.Convert(ir.OpFConvert, ir.F32, divisor)))
	for range newtonSteps {
		inverse = e.add(inverse, e.mul(inverse, e.sub(one, e.mul(divisor, inverse))))
	}
	estimate := e.mul(e.mul(e.inUnits(a), inverse), e.Float(ir.F64, 1<<places))
	q := e.settle(estimate, e.mul(inverse, e.Float(ir.F64, 0x1p-52)), func(guess ir.Value) ir.Value {
		return e.Binary(ir.OpSub, e.BinaryInt(ir.OpShl, e.whole(a), places), e.Binary(ir.OpMul, guess, e.whole(b)))
	})
	zeros := e.countBits(ir.OpClz, q)
	exponent := e.BinaryInt(ir.OpAdd, e.Binary(ir.OpSub, e.Binary(ir.OpSub, a.exponent, b.exponent), zeros), doubleBias+62-places)
	result := e.pack(ir.F64, e.Binary(ir.OpXor, e.signBit(x), e.signBit(y)), unpacked{exponent, e.Binary(ir.OpShl, q, zeros)})

	// Beside a special value, only the sign of a regular one matters.
	tame := func(v ir.Value) ir.Value { return e.Select(e.isRegular(v), e.withSignOf(one, v), v) }
	return e.Select(e.Binary(ir.OpAnd, e.isRegular(x), e.isRegular(y)), result, e.Binary(ir.OpFDiv, tame(x), tame(y)))
}

func (e *expander) exactDoubleRoot(x ir.Value) ir.Value {
	const places = 54
	a, half := e.unpack(x), e.Float(ir.F64, 0.5)
	power := e.BinaryInt(ir.OpSub, a.exponent, doubleBias)
	odd := e.BinaryInt(ir.OpAnd, power, 1)
	square := e.Select(e.CompareInt(ir.OpEq, odd, 0), e.inUnits(a), e.add(e.inUnits(a), e.inUnits(a)))
	inverse := e.Convert(ir.OpFConvert, ir.F64, e.Unary(ir.OpRsqrt, e.Convert(ir.OpFConvert, ir.F32, square)))
	for range newtonSteps {
		inverse = e.add(inverse, e.mul(inverse, e.sub(half, e.mul(e.mul(square, inverse), e.mul(inverse, half)))))
	}
	estimate := e.mul(e.mul(square, inverse), e.Float(ir.F64, 1<<places))
	root := e.settle(estimate, e.mul(inverse, e.Float(ir.F64, 0.5/(1<<places))), func(guess ir.Value) ir.Value {
		return e.Binary(ir.OpSub, e.Binary(ir.OpShl, e.whole(a), e.BinaryInt(ir.OpAdd, odd, 2*places-52)), e.Binary(ir.OpMul, guess, guess))
	})
	exponent := e.BinaryInt(ir.OpAdd, e.BinaryInt(ir.OpShrS, power, 1), doubleBias)
	result := e.pack(ir.F64, e.Int(ir.I64, 0), unpacked{exponent, e.BinaryInt(ir.OpShl, root, 62-places)})
	positive := e.CompareInt(ir.OpEq, e.signBit(x), 0)
	return e.Select(e.Binary(ir.OpAnd, e.isRegular(x), positive), result, e.Unary(ir.OpSqrt, x))
}
