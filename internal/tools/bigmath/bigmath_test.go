package bigmath

import (
	"math"
	"math/big"
	"testing"
)

func TestAgreesWithPackageMath(t *testing.T) {
	for _, c := range []struct {
		name string
		got  func(*big.Float) *big.Float
		want func(float64) float64
		at   []float64
	}{
		{"Exp", Exp, math.Exp, []float64{-700, -1, 0, 0.3, 700}},
		{"Expm1", Expm1, math.Expm1, []float64{-3, -1e-300, 0.9, 30}},
		{"Log", Log, math.Log, []float64{1e-300, 0.7, 1, 1.5, 1e300}},
		{"Log1p", Log1p, math.Log1p, []float64{-0.9, -1e-300, 0.4, 7}},
		{"Sin", Sin, math.Sin, []float64{-4, 1e-300, 2, 1e22, 1e308}},
		{"Cos", Cos, math.Cos, []float64{-4, 0, 2, 1e22, 1e308}},
		{"Atan", Atan, math.Atan, []float64{-1e300, -0.2, 1, 9}},
		{"Asin", Asin, math.Asin, []float64{-1, 1e-300, 0.6}},
		{"Erf", Erf, math.Erf, []float64{-9, -1, 1e-300, 3}},
		{"Erfc", Erfc, math.Erfc, []float64{-9, 0, 7.9, 8.1, 26}},
		{"Gamma", Gamma, math.Gamma, []float64{-150.5, -2.3, 1e-300, 1, 7.7, 170}},
	} {
		for _, x := range c.at {
			got, want := Float64(c.got(New(x))), c.want(x)
			if !(math.Abs(got-want) <= 1e-14*math.Abs(want)) {
				t.Errorf("%s(%g) = %g, want %g", c.name, x, got, want)
			}
		}
	}
}

func TestIdentitiesHoldToThePromisedPrecision(t *testing.T) {
	justAboveLimit := Add(New(erfSeriesLimit), New(0x1p-40))
	for _, c := range []struct {
		name      string
		got, want *big.Float
	}{
		{"exp(log 1e100)", Exp(Log(New(1e100))), New(1e100)},
		{"4 atan 1", Ldexp(Atan(one), 2), Pi()},
		{"sin(asin 0.75)", Sin(Asin(New(0.75))), New(0.75)},
		{"cos(π/3)", CosPi(Quo(one, New(3))), New(0.5)},
		{"Γ(1/2)", Gamma(New(0.5)), Sqrt(Pi())},
		{"Γ(-1/2)", Gamma(New(-0.5)), Mul(New(-2), Sqrt(Pi()))},
		{"Γ(19)", Gamma(New(19)), New(6402373705728000)},
		{"erfc by fraction and by series", Erfc(justAboveLimit), Sub(one, erfBySeries(justAboveLimit))},
	} {
		if miss := Float64(Quo(Sub(c.got, c.want), c.want)); math.Abs(miss) > 0x1p-150 {
			t.Errorf("%s is off by %g", c.name, miss)
		}
	}
}
