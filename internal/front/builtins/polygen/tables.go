package main

import (
	"math"
	"math/big"

	bm "github.com/trefoil/trefoil/internal/tools/bigmath"
)

// A constant is written as a sum of parts, each a number of the format.
type constant struct {
	name     string
	value    *big.Float
	parts    int
	rounding big.RoundingMode
}

// A polynomial is fitted on [lo, hi] with the given number of terms in float and in double; with
// none, that format does not use it or shares the other's.
type polynomial struct {
	name, meaning string
	terms         [2]int
	lo, hi        float64
	target        target
}

var (
	one   = bm.New(1)
	ln10  = bm.Log(bm.New(10))
	log2e = inverse(bm.Ln2())
)

// erfcCentre is the argument that the change of variable for erfc maps to zero.
const erfcCentre = 3

func inverse(x *big.Float) *big.Float { return bm.Quo(one, x) }

func constants() []constant {
	const nearest = big.ToNearestEven
	halfPi := bm.Ldexp(bm.Pi(), -1)
	cbrt2 := bm.Exp(bm.Quo(bm.Ln2(), bm.New(3)))
	return []constant{
		{"LN2", bm.Ln2(), 2, nearest},
		{"LOG2_E", log2e, 2, nearest},
		{"LOG2_10", bm.Mul(ln10, log2e), 1, nearest},
		{"LOG10_2", bm.Quo(bm.Ln2(), ln10), 2, nearest},
		{"LOG10_E", inverse(ln10), 1, nearest},
		{"LOG2_CUBIC", bm.Quo(log2e, bm.New(1.5)), 2, nearest},
		{"PI", bm.Pi(), 2, nearest},
		{"ONE_OVER_PI", inverse(bm.Pi()), 1, nearest},
		// Parts of one sign let a zero argument keep its sign through the reduction.
		{"QUARTER_TURN", halfPi, 3, big.ToZero},
		{"SQRT_HALF", bm.Sqrt(bm.New(0.5)), 1, nearest},
		{"ONE_THIRD", inverse(bm.New(3)), 1, nearest},
		{"CBRT_2", cbrt2, 1, nearest},
		{"CBRT_HALF", inverse(cbrt2), 1, nearest},
		{"ERFC_CENTRE", bm.New(erfcCentre), 1, nearest},
	}
}

func polynomials() []polynomial {
	const (
		// The reduced ranges allow for quotients that were rounded the wrong way.
		expRange     = 0.3467
		exp10Range   = 0.1506
		quarterRange = 0.63 // (π/4)², and 2^17 times the error in a float's 2/π
		halfRange    = 2.47 // (π/2)²

		logLo, logHi = math.Sqrt2/2 - 1, math.Sqrt2 - 1
		atanhRange   = 0.02944 // of s², where s = f/(2 + f)
	)
	return []polynomial{
		{"EXP_POLY", "(e^x - 1)/x", [2]int{5, 11}, -expRange, expRange, exponential(one)},
		{"EXP2_POLY", "(2^x - 1)/x", [2]int{5, 11}, -0.5, 0.5, exponential(bm.Ln2())},
		{"EXP10_POLY", "(10^x - 1)/x", [2]int{6, 11}, -exp10Range, exp10Range, exponential(ln10)},
		{"POW_EXP2_POLY", "(2^x - 1)/x", [2]int{6, 11}, -0.5, 0.5, exponential(bm.Ln2())},
		{"EXPM1_POLY", "(e^x - 1 - x)/x^2", [2]int{5, 10}, -expRange, expRange, tail(bm.Expm1, 1, 2)},
		{"SINH_POLY", "(sinh r - r)/r^3, x = r^2,", [2]int{3, 5}, 0, expRange * expRange, ofSquare(tail(sinh, 1, 3))},
		{"COSH_POLY", "(cosh r - 1)/r^2, x = r^2,", [2]int{3, 5}, 0, expRange * expRange, ofSquare(tail(cosh, 0, 2))},

		{"LOG_POLY", "(ln(1 + x) - x)/x^2", [2]int{8, 0}, logLo, logHi, tail(bm.Log1p, 1, 2)},
		{"ATANH_POLY", "2(atanh s - s)/s^3, x = s^2,", [2]int{0, 7}, 0, atanhRange, scaled(bm.New(2), ofSquare(tail(atanh, 1, 3)))},
		{"POW_LOG2_POLY", "2(atanh s - s)/(s^3 ln 2), x = s^2,", [2]int{3, 0}, 0, atanhRange,
			scaled(bm.Ldexp(log2e, 1), ofSquare(tail(atanh, 1, 3)))},
		{"POW_LOG2_QUINTIC_POLY", "2(atanh s - s - s^3/3)/(s^5 ln 2), x = s^2,", [2]int{0, 7}, 0, atanhRange,
			scaled(bm.Ldexp(log2e, 1), ofSquare(atanhQuintic))},
		{"INVERSE_CBRT_POLY", "(1 + x)^(-1/3)", [2]int{6, 0}, logLo, logHi, relative(inverseCbrt1p)},

		{"SIN_POLY", "(sin r - r)/r^3, x = r^2,", [2]int{3, 6}, 0, quarterRange, ofSquare(tail(bm.Sin, 1, 3))},
		{"COS_POLY", "(cos r - 1)/r^2, x = r^2,", [2]int{3, 6}, 0, quarterRange, ofSquare(tail(bm.Cos, 0, 2))},
		{"SINPI_POLY", "(sinpi r - pi r)/r^3, x = r^2,", [2]int{3, 6}, 0, 1.0 / 16, scaled(bm.Pi(), ofSquare(tail(sinPiOverPi, 1, 3)))},
		{"COSPI_POLY", "(cospi r - 1)/r^2, x = r^2,", [2]int{4, 7}, 0, 1.0 / 16, ofSquare(tail(bm.CosPi, 0, 2))},
		{"ASIN_POLY", "(asin r - r)/r^3, x = r^2,", [2]int{5, 12}, 0, 0.25, ofSquare(tail(bm.Asin, 1, 3))},
		{"ATAN_POLY", "(atan r - r)/r^3, x = r^2,", [2]int{8, 19}, 0, 1, ofSquare(tail(bm.Atan, 1, 3))},

		{"ERF_POLY", "erf(r)/r, x = r^2,", [2]int{6, 12}, 0, 1, ofSquare(relative(over(bm.Erf)))},
		{"FLOAT_LOG_ERFC_POLY", "ln erfc(x + 1)", [2]int{6, 0}, 0, 3, logErfc(0x1p-19)},
		{"DOUBLE_LOG_ERFC_POLY", "ln erfc(x + 1)", [2]int{0, 17}, 0, 5, logErfc(0x1p-48)},
		{"ERFC_POLY", "(a + c) e^(a^2) erfc a, x = (a - c)/(a + c), c = ERFC_CENTRE,", [2]int{9, 21}, -1, 0.81, relative(scaledErfc)},
		{"INVERSE_GAMMA_POLY", "(1/gamma(1 + x) - 1)/x", [2]int{7, 15}, -0.5, 0.5, tail(inverseGamma1p, 0, 1)},
		{"STIRLING_POLY", "gamma(a) (e/a)^(a - 1/2), x = 1/a,", [2]int{4, 9}, 1.0 / 256, 1.0 / 8, relative(stirlingFactor)},

		{"FAST_SIN_POLY", "(sin r - r)/r^3, x = r^2,", [2]int{3, 0}, 0, halfRange, ofSquare(tail(bm.Sin, 1, 3))},
		{"FAST_COS_POLY", "(cos r - 1)/r^2, x = r^2,", [2]int{4, 0}, 0, halfRange, ofSquare(absoluteCos)},
		{"FAST_LOG2_POLY", "log2(1 + x)/x", [2]int{7, 0}, logLo, logHi, scaled(log2e, relative(over(bm.Log1p)))},
		{"HALF_EXP2_POLY", "(2^x - 1)/x", [2]int{3, 0}, -0.5, 0.5, exponential(bm.Ln2())},
		{"HALF_LOG2_POLY", "log2(1 + x)/x", [2]int{5, 0}, logLo, logHi, scaled(log2e, relative(over(bm.Log1p)))},
		{"HALF_SIN_POLY", "(sin r - r)/r^3, x = r^2,", [2]int{2, 0}, 0, quarterRange, ofSquare(tail(bm.Sin, 1, 3))},
		{"HALF_COS_POLY", "(cos r - 1)/r^2, x = r^2,", [2]int{2, 0}, 0, quarterRange, ofSquare(tail(bm.Cos, 0, 2))},
	}
}

type function = func(*big.Float) *big.Float

// relative fits f itself, for relative error.
func relative(f function) target {
	return func(x *big.Float) (value, weight *big.Float) {
		value = f(x)
		return value, inverse(value)
	}
}

// tail fits p in f(x) = x^leading + x^next p(x), for the relative error of f.
func tail(f function, leading, next int) target {
	return func(x *big.Float) (value, weight *big.Float) {
		y, factor := f(x), power(x, next)
		return bm.Quo(bm.Sub(y, power(x, leading)), factor), bm.Quo(factor, y)
	}
}

// ofSquare fits an even target as a polynomial in the square of its argument.
func ofSquare(t target) target {
	return func(x *big.Float) (value, weight *big.Float) { return t(bm.Sqrt(x)) }
}

// scaled fits factor times t.
func scaled(factor *big.Float, t target) target {
	return func(x *big.Float) (value, weight *big.Float) {
		value, weight = t(x)
		return bm.Mul(value, factor), bm.Quo(weight, factor)
	}
}

// over returns f(x)/x.
func over(f function) function {
	return func(x *big.Float) *big.Float { return bm.Quo(f(x), x) }
}

func power(x *big.Float, n int) *big.Float {
	product := one
	for range n {
		product = bm.Mul(product, x)
	}
	return product
}

func exponential(logOfBase *big.Float) target {
	return tail(func(x *big.Float) *big.Float { return bm.Exp(bm.Mul(x, logOfBase)) }, 0, 1)
}

func sinh(x *big.Float) *big.Float { return bm.Ldexp(bm.Sub(bm.Exp(x), bm.Exp(bm.Neg(x))), -1) }

func cosh(x *big.Float) *big.Float { return bm.Sub(bm.Exp(x), sinh(x)) }

func atanh(x *big.Float) *big.Float { return bm.Ldexp(bm.Sub(bm.Log1p(x), bm.Log1p(bm.Neg(x))), -1) }

func atanhQuintic(s *big.Float) (value, weight *big.Float) {
	value, weight = tail(atanh, 1, 3)(s)
	z := bm.Mul(s, s)
	return bm.Quo(bm.Sub(value, inverse(bm.New(3))), z), bm.Mul(weight, z)
}

func sinPiOverPi(x *big.Float) *big.Float { return bm.Quo(bm.SinPi(x), bm.Pi()) }

func absoluteCos(r *big.Float) (value, weight *big.Float) {
	z := bm.Mul(r, r)
	return bm.Quo(bm.Sub(bm.Cos(r), one), z), z
}

func inverseCbrt1p(x *big.Float) *big.Float { return bm.Exp(bm.Quo(bm.Log1p(x), bm.New(-3))) }

// logErfc is weighted for the absolute error of erf. The floor under the weight keeps the fit close
// enough, where erfc is negligible, for its exponential to stay negligible.
func logErfc(floor float64) target {
	return func(x *big.Float) (value, weight *big.Float) {
		y := bm.Erfc(bm.Add(x, one))
		return bm.Log(y), bm.Add(y, bm.New(floor))
	}
}

func scaledErfc(x *big.Float) *big.Float {
	sum := bm.Quo(bm.New(2*erfcCentre), bm.Sub(one, x))
	a := bm.Sub(sum, bm.New(erfcCentre))
	return bm.Mul(bm.Mul(sum, bm.Exp(bm.Mul(a, a))), bm.Erfc(a))
}

func inverseGamma1p(x *big.Float) *big.Float { return inverse(bm.Gamma(bm.Add(x, one))) }

func stirlingFactor(x *big.Float) *big.Float {
	a := inverse(x)
	return bm.Mul(bm.Gamma(a), bm.Exp(bm.Mul(bm.Sub(a, bm.New(0.5)), bm.Sub(one, bm.Log(a)))))
}
