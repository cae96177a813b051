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

func (l *lowerer) magnitude(x ir.Value) ir.Value {
	return l.BinaryInt(ir.OpAnd, l.bitsOf(x), int64(l.TypeOf(x).SignBit()-1))
}

func (l *lowerer) signBit(x ir.Value) ir.Value {
	return l.BinaryInt(ir.OpAnd, l.bitsOf(x), int64(l.TypeOf(x).SignBit()))
}

// isRegular reports whether a float can be unpacked.
func (l *lowerer) isRegular(x ir.Value) ir.Value {
	largest := l.BinaryInt(ir.OpSub, l.bitsOf(l.Float(l.TypeOf(x), math.Inf(1))), 1)
	return l.Compare(ir.OpLtU, l.BinaryInt(ir.OpSub, l.magnitude(x), 1), largest)
}

func (l *lowerer) unpack(x ir.Value) unpacked {
	t, size := l.TypeOf(x), l.magnitude(x)
	shift := l.BinaryInt(ir.OpMaxS, l.BinaryInt(ir.OpSub, l.countBits(ir.OpClz, size), exponentBits(t)), 0)
	normal := l.Binary(ir.OpShl, size, shift)
	return unpacked{
		exponent:    l.Binary(ir.OpSub, l.BinaryInt(ir.OpShrU, normal, fractionBits(t)), shift),
		significand: l.BinaryInt(ir.OpOr, l.BinaryInt(ir.OpShl, normal, exponentBits(t)), int64(t.SignBit())),
	}
}

// sticky sets the last bit of x if any of some bits below it are set, which is all that rounding needs of them.
func (l *lowerer) sticky(x, below ir.Value) ir.Value {
	return l.Binary(ir.OpOr, x, l.BinaryInt(ir.OpMinU, below, 1))
}

// shiftedOut returns the bits that x >> count loses, at the top of a word.
func (l *lowerer) shiftedOut(x, count ir.Value) ir.Value {
	return l.Binary(ir.OpShl, l.BinaryInt(ir.OpShl, x, 1), l.Not(count))
}

// pack rounds to the nearest float of type t.
func (l *lowerer) pack(t ir.Type, sign ir.Value, u unpacked) ir.Value {
	spare := exponentBits(t)
	field := l.BinaryInt(ir.OpSub, u.exponent, 1) // the leading one adds the 1 back
	shift := l.BinaryInt(ir.OpMinS, l.BinaryInt(ir.OpMaxS, l.Neg(field), 0), int64(t.Bits()-1))
	aligned := l.sticky(l.Binary(ir.OpShrU, u.significand, shift), l.shiftedOut(u.significand, shift))
	kept, rest := l.BinaryInt(ir.OpShrU, aligned, spare), l.BinaryInt(ir.OpAnd, aligned, 1<<spare-1)
	rest = l.Binary(ir.OpAdd, rest, l.BinaryInt(ir.OpAnd, kept, 1)) // a tie goes to the even number
	kept = l.Binary(ir.OpAdd, kept, l.BinaryInt(ir.OpShrU, l.BinaryInt(ir.OpAdd, rest, 1<<(spare-1)-1), spare))
	field = l.BinaryInt(ir.OpMinS, l.BinaryInt(ir.OpMaxS, field, 0), 1<<spare-2)
	size := l.Binary(ir.OpAdd, l.BinaryInt(ir.OpShl, field, fractionBits(t)), kept)
	size = l.Binary(ir.OpMinU, size, l.bitsOf(l.Float(t, math.Inf(1))))
	return l.Convert(ir.OpBitcast, t, l.Binary(ir.OpOr, sign, size))
}

// wordPair is a 64-bit integer for a device that may have none.
type wordPair struct{ high, low ir.Value }

func (l *lowerer) selectPair(cond ir.Value, yes, no wordPair) wordPair {
	return wordPair{l.Select(cond, yes.high, no.high), l.Select(cond, yes.low, no.low)}
}

func (l *lowerer) addPairs(x, y wordPair) wordPair {
	low := l.Binary(ir.OpAdd, x.low, y.low)
	carry := l.Convert(ir.OpZExt, ir.I32, l.Compare(ir.OpLtU, low, x.low))
	return wordPair{l.Binary(ir.OpAdd, l.Binary(ir.OpAdd, x.high, y.high), carry), low}
}

// negateIf negates a pair if the top bit of a word is set.
func (l *lowerer) negateIf(x wordPair, sign ir.Value) wordPair {
	borrow := l.BinaryInt(ir.OpMinU, x.low, 1)
	negated := wordPair{l.Neg(l.Binary(ir.OpAdd, x.high, borrow)), l.Neg(x.low)}
	return l.selectPair(l.CompareInt(ir.OpLtS, sign, 0), negated, x)
}

// shiftPairDown shifts by any count, with a sticky last bit.
func (l *lowerer) shiftPairDown(x wordPair, count ir.Value) wordPair {
	zero := l.Int(ir.I32, 0)
	x = l.selectPair(l.CompareInt(ir.OpLtU, count, 32), x, wordPair{zero, l.sticky(x.high, x.low)})
	count = l.BinaryInt(ir.OpMinU, count, 63)
	low := l.Binary(ir.OpOr, l.shiftedOut(x.high, count), l.Binary(ir.OpShrU, x.low, count))
	return wordPair{l.Binary(ir.OpShrU, x.high, count), l.sticky(low, l.shiftedOut(x.low, count))}
}

// fusedInWords is the fused multiply-add of floats, in 32-bit integers alone.
func (l *lowerer) fusedInWords(x, y, z ir.Value) ir.Value {
	// Both terms have their units at bit 60, which leaves room for a carry and a sign.
	const bias, headroom = 127, 3
	a, b, c, zero := l.unpack(x), l.unpack(y), l.unpack(z), l.Int(ir.I32, 0)
	factor := l.BinaryInt(ir.OpShrU, b.significand, headroom-1)
	product := wordPair{l.Binary(ir.OpMulHiU, a.significand, factor), l.Binary(ir.OpMul, a.significand, factor)}
	addend := wordPair{l.BinaryInt(ir.OpShrU, c.significand, headroom), zero}
	productSign := l.Binary(ir.OpXor, l.signBit(x), l.signBit(y))
	exponent := l.BinaryInt(ir.OpSub, l.Binary(ir.OpAdd, a.exponent, b.exponent), bias)

	// The term with the lesser exponent loses bits only if it is too small to cancel the other.
	swap := l.Compare(ir.OpLtS, exponent, c.exponent)
	lesser := l.shiftPairDown(l.selectPair(swap, product, addend), l.Unary(ir.OpAbs, l.Binary(ir.OpSub, exponent, c.exponent)))
	sum := l.addPairs(l.selectPair(swap, addend, product), l.negateIf(lesser, l.Binary(ir.OpXor, productSign, l.signBit(z))))
	sign := l.Binary(ir.OpXor, l.Select(swap, l.signBit(z), productSign), l.BinaryInt(ir.OpAnd, sum.high, math.MinInt32))
	sum = l.negateIf(sum, sum.high)
	exponent = l.BinaryInt(ir.OpAdd, l.Binary(ir.OpMaxS, exponent, c.exponent), headroom)

	short := l.CompareInt(ir.OpEq, sum.high, 0)
	sum, exponent = l.selectPair(short, wordPair{sum.low, zero}, sum), l.Select(short, l.BinaryInt(ir.OpSub, exponent, 32), exponent)
	zeros := l.Unary(ir.OpClz, sum.high)
	top := l.Binary(ir.OpOr, l.Binary(ir.OpShl, sum.high, zeros), l.Binary(ir.OpShrU, l.BinaryInt(ir.OpShrU, sum.low, 1), l.Not(zeros)))
	result := l.pack(ir.F32, sign, unpacked{l.Binary(ir.OpSub, exponent, zeros), l.sticky(top, l.Binary(ir.OpShl, sum.low, zeros))})
	result = l.Select(l.CompareInt(ir.OpEq, sum.high, 0), l.Float(ir.F32, 0), result)

	plain := l.mul(x, y)
	result = l.Select(l.isRegular(z), result, l.Select(l.CompareInt(ir.OpEq, l.magnitude(z), 0), plain, z))
	return l.Select(l.Binary(ir.OpAnd, l.isRegular(x), l.isRegular(y)), result, l.add(plain, z))
}

const doubleBias = 1023

// whole returns the significand of a double as an integer of 53 bits.
func (l *lowerer) whole(u unpacked) ir.Value {
	return l.BinaryInt(ir.OpShrU, u.significand, exponentBits(ir.F64))
}

// inUnits returns the significand of a double as a number from 1 up to 2.
func (l *lowerer) inUnits(u unpacked) ir.Value {
	return l.Convert(ir.OpBitcast, ir.F64, l.BinaryInt(ir.OpAdd, l.whole(u), (doubleBias-1)<<52))
}

// settle turns an estimate, good to some dozens, into the floor of a number, with a sticky bit
// after it. excess gives the residue of a guess, which falls by 1/slope for each step up.
// The residue is small, so it is exact though its terms wrap round.
func (l *lowerer) settle(estimate, slope ir.Value, excess func(guess ir.Value) ir.Value) ir.Value {
	guess := l.Convert(ir.OpFToS, ir.I64, estimate)
	// The quarter makes the second guess the floor or one more.
	steps := l.add(l.mul(l.Convert(ir.OpSToF, ir.F64, excess(guess)), slope), l.Float(ir.F64, 0.25))
	guess = l.Binary(ir.OpAdd, guess, l.Convert(ir.OpFToS, ir.I64, l.Unary(ir.OpFloor, steps)))
	rest := excess(guess)
	return l.sticky(l.BinaryInt(ir.OpShl, l.Binary(ir.OpAdd, guess, l.BinaryInt(ir.OpShrS, rest, 63)), 1), rest)
}

// newtonSteps take a float's precision to a double's.
const newtonSteps = 2

func (l *lowerer) exactDoubleQuotient(x, y ir.Value) ir.Value {
	const places = 55
	a, b, one := l.unpack(x), l.unpack(y), l.Float(ir.F64, 1)
	divisor := l.inUnits(b)
	inverse := l.Convert(ir.OpFConvert, ir.F64, l.Binary(ir.OpFDiv, l.Float(ir.F32, 1), l.Convert(ir.OpFConvert, ir.F32, divisor)))
	for range newtonSteps {
		inverse = l.add(inverse, l.mul(inverse, l.sub(one, l.mul(divisor, inverse))))
	}
	estimate := l.mul(l.mul(l.inUnits(a), inverse), l.Float(ir.F64, 1<<places))
	q := l.settle(estimate, l.mul(inverse, l.Float(ir.F64, 0x1p-52)), func(guess ir.Value) ir.Value {
		return l.Binary(ir.OpSub, l.BinaryInt(ir.OpShl, l.whole(a), places), l.Binary(ir.OpMul, guess, l.whole(b)))
	})
	zeros := l.countBits(ir.OpClz, q)
	exponent := l.BinaryInt(ir.OpAdd, l.Binary(ir.OpSub, l.Binary(ir.OpSub, a.exponent, b.exponent), zeros), doubleBias+62-places)
	result := l.pack(ir.F64, l.Binary(ir.OpXor, l.signBit(x), l.signBit(y)), unpacked{exponent, l.Binary(ir.OpShl, q, zeros)})

	// Beside a special value, only the sign of a regular one matters.
	tame := func(v ir.Value) ir.Value { return l.Select(l.isRegular(v), l.withSignOf(one, v), v) }
	return l.Select(l.Binary(ir.OpAnd, l.isRegular(x), l.isRegular(y)), result, l.Binary(ir.OpFDiv, tame(x), tame(y)))
}

func (l *lowerer) exactDoubleRoot(x ir.Value) ir.Value {
	const places = 54
	a, half := l.unpack(x), l.Float(ir.F64, 0.5)
	power := l.BinaryInt(ir.OpSub, a.exponent, doubleBias)
	odd := l.BinaryInt(ir.OpAnd, power, 1)
	square := l.Select(l.CompareInt(ir.OpEq, odd, 0), l.inUnits(a), l.add(l.inUnits(a), l.inUnits(a)))
	inverse := l.Convert(ir.OpFConvert, ir.F64, l.Unary(ir.OpRsqrt, l.Convert(ir.OpFConvert, ir.F32, square)))
	for range newtonSteps {
		inverse = l.add(inverse, l.mul(inverse, l.sub(half, l.mul(l.mul(square, inverse), l.mul(inverse, half)))))
	}
	estimate := l.mul(l.mul(square, inverse), l.Float(ir.F64, 1<<places))
	root := l.settle(estimate, l.mul(inverse, l.Float(ir.F64, 0.5/(1<<places))), func(guess ir.Value) ir.Value {
		return l.Binary(ir.OpSub, l.Binary(ir.OpShl, l.whole(a), l.BinaryInt(ir.OpAdd, odd, 2*places-52)), l.Binary(ir.OpMul, guess, guess))
	})
	exponent := l.BinaryInt(ir.OpAdd, l.BinaryInt(ir.OpShrS, power, 1), doubleBias)
	result := l.pack(ir.F64, l.Int(ir.I64, 0), unpacked{exponent, l.BinaryInt(ir.OpShl, root, 62-places)})
	positive := l.CompareInt(ir.OpEq, l.signBit(x), 0)
	return l.Select(l.Binary(ir.OpAnd, l.isRegular(x), positive), result, l.Unary(ir.OpSqrt, x))
}
