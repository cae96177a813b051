package mathtest

import (
	"math"
	"math/big"

	bm "github.com/trefoil/trefoil/internal/tools/bigmath"
)

type (
	reference        = func(x, y float64) float64
	preciseReference = func(x, y *big.Float) *big.Float
)

// A function is an inexact built-in.
type function struct {
	name   string
	second operand
	bound  float64 // in ulp, from the specification's section "Relative Error as ULPs"
	// plain gives the special cases, and is accurate enough to judge float.
	plain reference
	// precise judges double where the arguments and the plain result are finite and not zero.
	precise preciseReference
}

func unary(name string, bound float64, plain func(float64) float64, precise func(*big.Float) *big.Float) function {
	return function{name, none, bound,
		func(x, _ float64) float64 { return plain(x) },
		func(x, _ *big.Float) *big.Float { return precise(x) }}
}

func inHalfTurns(f function, bound float64) function {
	return function{f.name + "pi", f.second, bound,
		func(x, y float64) float64 { return f.plain(x, y) / math.Pi },
		func(x, y *big.Float) *big.Float { return bm.Quo(f.precise(x, y), bm.Pi()) }}
}

func functions() []function {
	asin := unary("asin", 4, math.Asin, bm.Asin)
	acos := unary("acos", 4, plainAcos, func(x *big.Float) *big.Float { return bm.Sub(halfPi, bm.Asin(x)) })
	atan := unary("atan", 5, math.Atan, bm.Atan)
	atan2 := function{"atan2", anyReal, 6, plainAtan2, preciseAtan2}
	return []function{
		acos, inHalfTurns(acos, 5), asin, inHalfTurns(asin, 5), atan, inHalfTurns(atan, 5), atan2, inHalfTurns(atan2, 6),
		unary("acosh", 4, math.Acosh, func(x *big.Float) *big.Float { return bm.Log(bm.Add(x, bm.Sqrt(bm.Sub(bm.Mul(x, x), one)))) }),
		unary("asinh", 4, math.Asinh, odd(preciseAsinh)),
		unary("atanh", 5, math.Atanh, func(x *big.Float) *big.Float { return halfOf(bm.Sub(bm.Log1p(x), bm.Log1p(bm.Neg(x)))) }),
		unary("cbrt", 2, math.Cbrt, odd(func(x *big.Float) *big.Float { return precisePow(x, bm.Quo(one, bm.New(3))) })),
		unary("cos", 4, math.Cos, bm.Cos),
		unary("cosh", 4, plainCosh, preciseCosh),
		unary("cospi", 4, plainCosPi, bm.CosPi),
		unary("erf", 16, math.Erf, func(x *big.Float) *big.Float { return bm.Erf(saturated(x)) }),
		unary("erfc", 16, math.Erfc, func(x *big.Float) *big.Float { return bm.Erfc(saturated(x)) }),
		unary("exp", 3, plainExp, bm.Exp),
		unary("exp2", 3, math.Exp2, func(x *big.Float) *big.Float { return precisePow(bm.New(2), x) }),
		unary("exp10", 3, func(x float64) float64 { return math.Pow(10, x) }, func(x *big.Float) *big.Float { return precisePow(bm.New(10), x) }),
		unary("expm1", 3, math.Expm1, func(x *big.Float) *big.Float { return bm.Expm1(saturated(x)) }),
		{"hypot", anyReal, 4, math.Hypot, func(x, y *big.Float) *big.Float { return bm.Sqrt(bm.Add(bm.Mul(x, x), bm.Mul(y, y))) }},
		unary("log", 3, math.Log, bm.Log),
		unary("log2", 3, func(x float64) float64 { return math.Log(x) / math.Ln2 }, func(x *big.Float) *big.Float { return bm.Quo(bm.Log(x), bm.Ln2()) }),
		unary("log10", 3, func(x float64) float64 { return math.Log(x) / math.Ln10 }, func(x *big.Float) *big.Float { return bm.Quo(bm.Log(x), ln10) }),
		unary("log1p", 2, math.Log1p, bm.Log1p),
		{"pow", realExponent, 16, math.Pow, precisePow},
		{"pown", integerExponent, 16, math.Pow, precisePow},
		{"powr", realExponent, 16, plainPowr, precisePow},
		{"rootn", integerExponent, 16, plainRootn, func(x, n *big.Float) *big.Float {
			return odd(func(a *big.Float) *big.Float { return precisePow(a, bm.Quo(one, n)) })(x)
		}},
		unary("rsqrt", 2, func(x float64) float64 { return 1 / math.Sqrt(x) }, func(x *big.Float) *big.Float { return bm.Quo(one, bm.Sqrt(x)) }),
		unary("sin", 4, math.Sin, bm.Sin),
		unary("sinh", 4, func(x float64) float64 { return math.Tanh(x) * plainCosh(x) }, preciseSinh),
		unary("sinpi", 4, plainSinPi, bm.SinPi),
		unary("tan", 5, math.Tan, func(x *big.Float) *big.Float { return bm.Quo(bm.Sin(x), bm.Cos(x)) }),
		unary("tanh", 5, math.Tanh, func(x *big.Float) *big.Float { return bm.Quo(preciseSinh(saturated(x)), preciseCosh(saturated(x))) }),
		unary("tanpi", 6, func(x float64) float64 { return plainSinPi(x) / plainCosPi(x) }, func(x *big.Float) *big.Float { return bm.Quo(bm.SinPi(x), bm.CosPi(x)) }),
		unary("tgamma", 16, plainGamma, bm.Gamma),
	}
}

var (
	one    = bm.New(1)
	halfPi = halfOf(bm.Pi())
	ln10   = bm.Log(bm.New(10))
)

func halfOf(x *big.Float) *big.Float { return bm.Ldexp(x, -1) }

// saturated limits the argument of a function that has long reached its limit at ±1000.
func saturated(x *big.Float) *big.Float { return bm.New(max(-1000, min(bm.Float64(x), 1000))) }

// odd extends a function of positive numbers to negative ones.
func odd(f func(*big.Float) *big.Float) func(*big.Float) *big.Float {
	return func(x *big.Float) *big.Float { return bm.Mul(f(bm.Abs(x)), bm.New(float64(x.Sign()))) }
}

func isOdd(x float64) bool { return math.Abs(math.Mod(x, 2)) == 1 }

func preciseAsinh(x *big.Float) *big.Float {
	z := bm.Mul(x, x)
	return bm.Log1p(bm.Add(x, bm.Quo(z, bm.Add(one, bm.Sqrt(bm.Add(z, one))))))
}

func preciseSinh(x *big.Float) *big.Float { return halfOf(bm.Sub(bm.Expm1(x), bm.Expm1(bm.Neg(x)))) }

func preciseCosh(x *big.Float) *big.Float { return halfOf(bm.Add(bm.Exp(x), bm.Exp(bm.Neg(x)))) }

func preciseAtan2(y, x *big.Float) *big.Float {
	angle := bm.Atan(bm.Quo(y, x))
	if x.Sign() < 0 {
		return bm.Add(angle, bm.Mul(bm.Pi(), bm.New(float64(y.Sign()))))
	}
	return angle
}

func precisePow(x, y *big.Float) *big.Float {
	power := bm.Exp(bm.Mul(y, bm.Log(bm.Abs(x))))
	if x.Sign() < 0 && isOdd(bm.Float64(y)) {
		return bm.Neg(power)
	}
	return power
}

// plainAcos avoids the cancellation of math.Acos near 1.
func plainAcos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// plainAtan2 keeps the sign of y, which math.Atan2 loses when y/x underflows.
func plainAtan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

// plainExp and plainCosh stay finite as long as the true values do; those of package math do not.
func plainExp(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }

func plainCosh(x float64) float64 {
	root := math.Exp(math.Abs(x) / 2)
	return root/2*root + 0.5/root/root
}

// plainGamma reaches the denormal results that math.Gamma flushes.
func plainGamma(x float64) float64 {
	if x < -160 && x != math.Floor(x) {
		logarithm, sign := math.Lgamma(x)
		return float64(sign) * math.Exp(logarithm)
	}
	return math.Gamma(x)
}

func plainSinPi(x float64) float64 {
	r := math.Remainder(x, 2)
	if math.Abs(r) > 0.5 {
		r = math.Copysign(1, r) - r
	}
	if r == 0 {
		return math.Copysign(0, x)
	}
	return math.Sin(math.Pi * r)
}

func plainCosPi(x float64) float64 { return math.Sin(math.Pi * (0.5 - math.Abs(math.Remainder(x, 2)))) }

func plainPowr(x, y float64) float64 {
	if math.IsNaN(y * math.Log(x)) {
		return math.NaN()
	}
	return math.Pow(math.Abs(x), y)
}

func plainRootn(x, n float64) float64 {
	root := math.Pow(math.Abs(x), 1/n)
	switch {
	case isOdd(n):
		return math.Copysign(root, x)
	case n == 0 || x < 0:
		return math.NaN()
	}
	return root
}
