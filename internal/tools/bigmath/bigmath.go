// Package bigmath evaluates elementary and special functions on big.Float values by their series.
//
// It takes finite arguments inside each function's domain, never changes them, and returns fresh
// values with a relative error below 2^-150. It is slow and plain on purpose: the maths library's
// polynomials are fitted to it, and the library's double results are measured against it.
package bigmath

import (
	"math"
	"math/big"
	"sync"
)

// precision is the number of bits that arithmetic in this package keeps.
const precision = 256

// PiPrecision is the number of bits in Pi: enough to reduce the largest double.
const PiPrecision = 1536

func fresh() *big.Float { return new(big.Float).SetPrec(precision) }

// New returns x, which must not be a NaN.
func New(x float64) *big.Float { return fresh().SetFloat64(x) }

// Float64 returns the double nearest to x.
func Float64(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// Add returns x + y.
func Add(x, y *big.Float) *big.Float { return fresh().Add(x, y) }

// Sub returns x - y.
func Sub(x, y *big.Float) *big.Float { return fresh().Sub(x, y) }

// Mul returns x * y.
func Mul(x, y *big.Float) *big.Float { return fresh().Mul(x, y) }

// Quo returns x / y.
func Quo(x, y *big.Float) *big.Float { return fresh().Quo(x, y) }

// Neg returns -x.
func Neg(x *big.Float) *big.Float { return fresh().Neg(x) }

// Abs returns |x|.
func Abs(x *big.Float) *big.Float { return fresh().Abs(x) }

// Sqrt returns the square root of x.
func Sqrt(x *big.Float) *big.Float { return fresh().Sqrt(x) }

// Ldexp returns x * 2^n at the precision of x.
func Ldexp(x *big.Float, n int) *big.Float { return new(big.Float).SetMantExp(x, n) }

var one = New(1)

// series sums first + first*ratio(1) + first*ratio(1)*ratio(2) + ... until the terms vanish.
func series(first *big.Float, ratio func(k float64) *big.Float) *big.Float {
	sum, term := fresh().Set(first), fresh().Set(first)
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-precision; k++ {
		term.Mul(term, ratio(k))
		sum.Add(sum, term)
	}
	return sum
}

// Pi returns π to PiPrecision bits. Callers share the value and must not change it.
var Pi = sync.OnceValue(func() *big.Float {
	// π = 2 + (1/3)(2 + (2/5)(2 + (3/7)(2 + ...))), which gains a bit a level.
	pi := new(big.Float).SetPrec(PiPrecision)
	for k := float64(PiPrecision); k > 0; k-- {
		pi.Mul(pi, New(k)).Quo(pi, New(2*k+1)).Add(pi, New(2))
	}
	return pi
})

// Ln2 returns the natural logarithm of 2. Callers share the value and must not change it.
var Ln2 = sync.OnceValue(func() *big.Float { return logNearOne(one) })

// Expm1 returns e^x - 1.
func Expm1(x *big.Float) *big.Float {
	if math.Abs(Float64(x)) > 1 {
		return Sub(Exp(x), one)
	}
	return series(x, func(k float64) *big.Float { return Quo(x, New(k+1)) })
}

// Exp returns e^x for |x| below 2^30.
func Exp(x *big.Float) *big.Float {
	n := math.Round(Float64(x) / math.Ln2)
	return Ldexp(Add(Expm1(Sub(x, Mul(New(n), Ln2()))), one), int(n))
}

// oddPowers returns x + x*z/3 + x*z²/5 + ..., the series of both atan and atanh.
func oddPowers(x, z *big.Float) *big.Float {
	return series(x, func(k float64) *big.Float { return Quo(Mul(z, New(2*k-1)), New(2*k+1)) })
}

// Log1p returns the natural logarithm of 1 + x.
func Log1p(x *big.Float) *big.Float {
	if f := Float64(x); f < -0.5 || f > 1 {
		return Log(Add(x, one))
	}
	return logNearOne(x)
}

// logNearOne returns ln(1 + x), quickly if -1/2 <= x <= 1.
func logNearOne(x *big.Float) *big.Float {
	s := Quo(x, Add(x, New(2)))
	return Ldexp(oddPowers(s, Mul(s, s)), 1)
}

// Log returns the natural logarithm of x.
func Log(x *big.Float) *big.Float {
	e := Mul(x, New(math.Sqrt2/2)).MantExp(nil)
	return Add(logNearOne(Sub(Ldexp(x, -e), one)), Mul(New(float64(e)), Ln2()))
}

// nearestInteger splits x into the parity of the nearest integer and the distance from it.
func nearestInteger(x *big.Float) (odd bool, rest *big.Float) {
	n, _ := new(big.Float).SetPrec(PiPrecision).Add(x, New(0.5*float64(x.Sign()))).Int(nil)
	return n.Bit(0) == 1, Sub(x, new(big.Float).SetInt(n))
}

// SinPi returns sin(πx).
func SinPi(x *big.Float) *big.Float {
	odd, rest := nearestInteger(x)
	r := Mul(rest, Pi())
	if odd {
		r.Neg(r)
	}
	z := Neg(Mul(r, r))
	return series(r, func(k float64) *big.Float { return Quo(z, New(2*k*(2*k+1))) })
}

// CosPi returns cos(πx).
func CosPi(x *big.Float) *big.Float {
	return SinPi(new(big.Float).SetPrec(PiPrecision).Add(x, New(0.5)))
}

func halfTurns(x *big.Float) *big.Float { return new(big.Float).SetPrec(PiPrecision).Quo(x, Pi()) }

// Sin returns the sine of x.
func Sin(x *big.Float) *big.Float { return SinPi(halfTurns(x)) }

// Cos returns the cosine of x.
func Cos(x *big.Float) *big.Float { return CosPi(halfTurns(x)) }

// Atan returns the arc tangent of x.
func Atan(x *big.Float) *big.Float {
	if math.Abs(Float64(x)) > 0.25 {
		return Ldexp(Atan(Quo(x, Add(one, Sqrt(Add(one, Mul(x, x)))))), 1)
	}
	return oddPowers(x, Neg(Mul(x, x)))
}

// Asin returns the arc sine of x.
func Asin(x *big.Float) *big.Float {
	return Ldexp(Atan(Quo(x, Add(one, Sqrt(Sub(one, Mul(x, x)))))), 1)
}

// erfSeriesLimit is where 1 - erf(x) has lost about 100 bits to cancellation.
const erfSeriesLimit = 8

// gaussian returns e^(-x²)/√π.
func gaussian(x *big.Float) *big.Float { return Quo(Exp(Neg(Mul(x, x))), Sqrt(Pi())) }

// Erf returns the error function of x, for |x| below 2^15.
func Erf(x *big.Float) *big.Float {
	if math.Abs(Float64(x)) > erfSeriesLimit {
		return Mul(New(float64(x.Sign())), Sub(one, Erfc(Abs(x))))
	}
	return erfBySeries(x)
}

func erfBySeries(x *big.Float) *big.Float {
	z := Mul(x, x)
	sum := series(x, func(k float64) *big.Float { return Quo(z, New(k+0.5)) })
	return Ldexp(Mul(sum, gaussian(x)), 1)
}

// Erfc returns 1 - erf(x), for |x| below 2^15.
func Erfc(x *big.Float) *big.Float {
	if Float64(x) <= erfSeriesLimit {
		return Sub(one, Erf(x))
	}
	// Laplace's continued fraction: x + (1/2)/(x + (2/2)/(x + (3/2)/(x + ...))).
	fraction := x
	for k := 100.0; k > 0; k-- {
		fraction = Add(x, Quo(New(k/2), fraction))
	}
	return Quo(gaussian(x), fraction)
}

// Gamma returns Γ(x), in time proportional to |x|.
func Gamma(x *big.Float) *big.Float {
	// The lower incomplete gamma function, cut off where the rest of the integral is negligible.
	limit := New(2*math.Abs(Float64(x)) + 160)
	sum := series(Quo(one, x), func(k float64) *big.Float { return Quo(limit, Add(x, New(k))) })
	return Mul(sum, Exp(Sub(Mul(x, Log(limit)), limit)))
}
