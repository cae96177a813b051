package types

import "math"

// toHalf returns the bits, as a ushort or a vector of them, of the length halves nearest to a value.
// Only an initialiser makes halves, since no rvalue has that type.
func (c *checker) toHalf(value *Expr, length int64) *Expr {
	real := c.widestFloat()
	if value.Type.Scalar().Kind == Float {
		real = floatType
	}
	value = c.assignable(value, c.vector(real.Kind, length), initialising)
	var known staticValue
	switch {
	case value.isBad():
		return value
	case !c.evaluate(value, &known):
		return c.callLibrary(value.Pos, "__to_half", value)
	}
	parts := c.exprLists.take(int(length))
	for i := range parts {
		parts[i] = c.constant(value.Pos, basic(UShort), halfBits(floatValue(known.lanes[i], real)))
	}
	if length == 1 {
		return parts[0]
	}
	return c.compose(value.Pos, c.vector(UShort, length), parts)
}

// halfBits rounds x to the nearest half, or on a tie to the even one.
func halfBits(x float64) uint64 {
	const (
		infinity, quietNaN = 0x7c00, 0x7e00
		fractionBits       = 10
		smallestNormal     = 0x1p-14
	)
	sign, magnitude := boolBits(math.Signbit(x))<<15, math.Abs(x)
	switch {
	case math.IsNaN(x):
		return sign | quietNaN
	case magnitude >= 1<<16:
		return sign | infinity
	}
	// The significand's leading 1 adds one to the exponent's field, and so does a carry from rounding.
	exponent := math.Ilogb(max(magnitude, smallestNormal))
	significand := math.RoundToEven(math.Ldexp(magnitude, fractionBits-exponent))
	return sign | (uint64(exponent-math.Ilogb(smallestNormal))<<fractionBits + uint64(significand))
}
