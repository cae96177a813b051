package mathtest

import (
	"fmt"
	"math"
	"math/big"
	"testing"
)

// An exactCase is an expression with one right answer: want, rounded to the format.
type exactCase struct {
	expression string
	second     operand
	want       reference
}

func ofX(f func(float64) float64) reference { return func(x, _ float64) float64 { return f(x) } }

func exactCases(f format) []exactCase {
	return []exactCase{
		{"ceil(x)", none, ofX(math.Ceil)},
		{"floor(x)", none, ofX(math.Floor)},
		{"trunc(x)", none, ofX(math.Trunc)},
		{"rint(x)", none, ofX(math.RoundToEven)},
		{"round(x)", none, ofX(math.Round)},
		{"fabs(x)", none, ofX(math.Abs)},
		{"sqrt(x)", none, ofX(math.Sqrt)},
		{"logb(x)", none, ofX(math.Logb)},
		{"x == x && x != 0 && !isinf(x) ? ilogb(x) : logb(x)", none, ofX(math.Logb)},
		{"ilogb(x) == (x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX)", none, func(x, _ float64) float64 { return truth(!ordinary(x)) }},
		{"frexp(x, &k)", none, func(x, _ float64) float64 { fraction, _ := math.Frexp(x); return fraction }},
		{"(frexp(x, &k), k)", none, func(x, _ float64) float64 { _, exponent := math.Frexp(x); return float64(exponent) }},
		{"modf(x, &t)", none, ofX(fractionTowardZero)},
		{"(modf(x, &t), t)", none, ofX(math.Trunc)},
		{"fract(x, &t)", none, ofX(f.fractionAboveFloor)},
		{"(fract(x, &t), t)", none, ofX(math.Floor)},
		{"(lgamma_r(x, &k), x == x ? k : 1)", none, ofX(signOfGamma)},
		{"sizeof(T) == 4 ? nan((uint)n) : nan((ulong)n)", integerExponent, func(_, _ float64) float64 { return math.NaN() }},
		{"ldexp(x, n)", integerExponent, func(x, n float64) float64 { return math.Ldexp(x, int(n)) }},
		{"copysign(x, y)", anyReal, math.Copysign},
		{"nextafter(x, y)", anyReal, f.nextAfter},
		{"fdim(x, y)", anyReal, positiveDifference},
		{"fmod(x, y)", anyReal, math.Mod},
		{"remainder(x, y)", anyReal, math.Remainder},
		{"remquo(x, y, &k)", anyReal, math.Remainder},
		{"(remquo(x, y, &k), k)", anyReal, lowQuotient},
		{"fma(x, y, -(x * y))", anyReal, func(x, y float64) float64 { return math.FMA(x, y, -f.round(float64(x*y))) }},
		{"mad(x, (T)1, y)", anyReal, func(x, y float64) float64 { return x + y }},
		// Adding zero hides the sign of a zero result, which these may choose.
		{"fmin(x, y) + 0", anyReal, chooser(func(x, y float64) bool { return x < y })},
		{"fmax(x, y) + 0", anyReal, chooser(func(x, y float64) bool { return x > y })},
		{"minmag(x, y) + 0", anyReal, chooser(func(x, y float64) bool { return math.Abs(x) < math.Abs(y) || x == -y && x < y })},
		{"maxmag(x, y) + 0", anyReal, chooser(func(x, y float64) bool { return math.Abs(x) > math.Abs(y) || x == -y && x > y })},
	}
}

func TestExactFunctions(t *testing.T) {
	for _, f := range []format{single, double} {
		for _, c := range exactCases(f) {
			t.Run(c.expression+"/"+f.name, func(t *testing.T) {
				t.Parallel()
				p := f.points(c.second, f.samples())
				for i, got := range evaluate(t, f, c.expression, "", p) {
					if want := f.round(c.want(p.x[i], p.y[i])); !identical(got, want) {
						t.Fatalf("x = %x, y = %x gave %x, want %x", p.x[i], p.y[i], got, want)
					}
				}
			})
		}
	}
}

// Programs rely on these, though the error bounds would let them be off.
func TestRoundAnswersAreExact(t *testing.T) {
	for _, c := range []struct {
		expression string
		x, y, want float64
	}{
		{"4 * atan(x)", 1, 0, math.Pi}, {"acos(x)", -1, 0, math.Pi}, {"2 * asin(x)", 1, 0, math.Pi},
		{"exp2(x)", -140, 0, 0x1p-140}, {"exp10(x)", 3, 0, 1000}, {"log2(x)", 0x1p-140, 0, -140},
		{"log10(x)", 1000, 0, 3}, {"cbrt(x)", -27, 0, -3}, {"tgamma(x)", 7, 0, 720}, {"hypot(x, y)", 3, 4, 5},
		{"pow(x, y)", 2, 100, 0x1p100}, {"pow(x, y)", 7, 2, 49}, {"pow(x, y)", 10, 3, 1000},
	} {
		eachFormat(t, c.expression, func(t *testing.T, f format) {
			got := evaluate(t, f, c.expression, "", points{[]float64{c.x}, []float64{c.y}})[0]
			if got != f.round(c.want) {
				t.Errorf("x = %g, y = %g gave %v, want %v", c.x, c.y, got, f.round(c.want))
			}
		})
	}
}

// Each pair must give the same bits. V and I are vectors of T and int; v and m are variables of them.
func TestOtherFormsMatchTheScalarOnes(t *testing.T) {
	for _, c := range [][2]string{
		{"sincos(x, &t)", "sin(x)"},
		{"(sincos(x, &t), t)", "cos(x)"},
		{"lgamma_r(x, &k)", "lgamma(x)"},
		{"(fract(x, out + i), out[i])", "floor(x)"},
		{"tan((V)(y, 1, x)).z", "tan(x)"},
		{"pown((V)(y, x, 1), (I)(1, n, 2)).y", "pown(x, n)"},
		{"ldexp((V)(y, 1, x), n).z", "ldexp(x, n)"},
		{"fmin((V)(1, x, 2), y).y", "fmin(x, y)"},
		{"fmax((V)(1, x, 2), y).y", "fmax(x, y)"},
		{"(sincos((V)(y, 1, x), &v), v.z)", "cos(x)"},
		{"(remquo((V)(1, x, 2), (V)(y), &m), m.y)", "(remquo(x, y, &k), k)"},
	} {
		eachFormat(t, c[0], func(t *testing.T, f format) {
			p := f.points(integerExponent, *samples)
			expression := fmt.Sprintf("({ typedef %s3 V; typedef int3 I; V v; I m; %s; })", f.name, c[0])
			want := evaluate(t, f, c[1], "", p)
			for i, got := range evaluate(t, f, expression, "", p) {
				if !identical(got, want[i]) {
					t.Fatalf("x = %x, y = %x gave %x, but %s gave %x", p.x[i], p.y[i], got, c[1], want[i])
				}
			}
		})
	}
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func chooser(better func(x, y float64) bool) reference {
	return func(x, y float64) float64 {
		if better(x, y) || math.IsNaN(y) {
			return x + 0
		}
		return y + 0
	}
}

func positiveDifference(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

func (f format) nextAfter(x, y float64) float64 {
	if x == y {
		return y
	}
	return f.next(x, y)
}

func fractionTowardZero(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

func (f format) fractionAboveFloor(x float64) float64 {
	if !ordinary(x) {
		return fractionTowardZero(x)
	}
	return min(x-math.Floor(x), f.next(1, 0))
}

func signOfGamma(x float64) float64 {
	if x <= 0 && x == math.Floor(x) {
		return 0
	}
	return 1 - 2*truth(math.Signbit(math.Gamma(x)) && x < 0)
}

// lowQuotient returns the low seven bits of the integer nearest to x/y, with its sign.
func lowQuotient(x, y float64) float64 {
	if !ordinary(x) || !ordinary(y) {
		return 0
	}
	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	quotient := exact(x)
	quotient.Sub(quotient, exact(math.Remainder(x, y))).Quo(quotient, exact(y))
	return float64(new(big.Int).Rem(quotient.Num(), big.NewInt(128)).Int64())
}
