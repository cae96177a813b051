package mathtest

import (
	"math"
	"math/big"
	"math/rand/v2"

	bm "github.com/trefoil/trefoil/internal/tools/bigmath"
)

// A format is float or double. Values of both are carried as float64.
type format struct {
	name        string
	bits        int // of the significand
	maxExponent int // 2^maxExponent overflows
}

var (
	single = format{"float", 24, 128}
	double = format{"double", 53, 1024}
)

func (f format) round(x float64) float64 {
	if f == single {
		return float64(float32(x))
	}
	return x
}

func (f format) smallestNormal() float64 { return math.Ldexp(1, 2-f.maxExponent) }

func (f format) next(x, towards float64) float64 {
	if f == single {
		return float64(math.Nextafter32(float32(x), float32(towards)))
	}
	return math.Nextafter(x, towards)
}

// ulps returns the distance from got to want in units of the last place of want. As in the
// specification, an infinite result counts as the first power of two that is out of range.
func (f format) ulps(got float64, want *big.Float) float64 {
	nearest := bm.Float64(want)
	if math.IsInf(got, 0) && got == f.round(nearest) {
		return 0
	}
	if math.IsNaN(got) {
		return math.Inf(1)
	}
	value := bm.New(got)
	if value.IsInf() {
		value = bm.Ldexp(bm.New(math.Copysign(1, got)), f.maxExponent)
	}
	exponent := 3 - f.maxExponent
	if want.Sign() != 0 {
		exponent = max(exponent, want.MantExp(nil))
	}
	return math.Abs(bm.Float64(bm.Ldexp(bm.Sub(value, want), f.bits-exponent)))
}

func identical(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func ordinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) }

// withNegatives returns each value, rounded to the format, with both signs.
func (f format) withNegatives(values ...float64) []float64 {
	var both []float64
	for _, x := range values {
		both = append(both, f.round(x), -f.round(x))
	}
	return both
}

// specials returns the arguments for which the specification prescribes results, and the ends of
// the format's ranges.
func (f format) specials() []float64 {
	return f.withNegatives(0, 0.5, 1, 1.5, 2, 3, math.Inf(1), math.NaN(), f.next(0, 1), f.smallestNormal(),
		f.next(1, 0), f.next(1, 2), math.Ldexp(1, f.bits)-1, f.next(math.Inf(1), 0))
}

// hardCases returns arguments near overflow, near the library's changes of method, and the floats
// and doubles that are closest to multiples of π/2.
func (f format) hardCases() []float64 {
	limit := float64(f.maxExponent)
	return f.withNegatives(f.next(0.5, 0), 2.5, 4, 6, f.next(8, 0), 8, 10, 26.9, 35, 40.5, 171.5, 180.5,
		limit-0.001, limit, limit*math.Ln2-0.001, (limit+1)*math.Ln2-0.001, (limit+10)*math.Ln2,
		math.Pi/2, math.Pi, 3*math.Pi/2, 161*math.Pi/2, 29*math.Pi/2, 0x1p17, 0x1p17+1, 0x1p36, 0x1p36+1,
		16367173*0x1p72, 6381956970095103*0x1p797)
}

// random draws from a mixture that covers every exponent but favours moderate arguments.
func (f format) random(r *rand.Rand) float64 {
	u := 2*r.Float64() - 1
	switch r.IntN(6) {
	case 0:
		u = math.Ldexp(u, f.maxExponent-r.IntN(2*f.maxExponent+f.bits))
	case 1:
		u = math.Ldexp(u, r.IntN(80)-30)
	case 2:
		u = math.Ldexp(u, r.IntN(11))
	case 3:
		u = 1 + math.Ldexp(u, -r.IntN(f.bits))
	case 4:
		u *= 8
	default:
		u *= 2
	}
	return f.round(u)
}

// Points are the arguments of many calls; a function of one argument ignores y.
type points struct{ x, y []float64 }

func (p *points) add(x, y float64) { p.x, p.y = append(p.x, x), append(p.y, y) }

// An operand says what a function's second argument is.
type operand int

const (
	none operand = iota
	anyReal
	realExponent    // often chosen to spread x^y over the whole range
	integerExponent // likewise
)

func (f format) points(second operand, count int) points {
	var p points
	seconds := f.specials()
	switch second {
	case none:
		seconds = []float64{1}
		for _, x := range f.hardCases() {
			p.add(x, 1)
		}
	case integerExponent:
		seconds = []float64{0, 1, -1, 2, -2, 3, -3, 150, -150, 2100, -2100, 1<<28 + 9, math.MaxInt32, math.MinInt32}
	}
	for _, x := range f.specials() {
		for _, y := range seconds {
			p.add(x, y)
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range count {
		x, y := f.random(r), f.random(r)
		if second >= realExponent && r.IntN(2) == 0 {
			y = f.round((2.2*r.Float64() - 1.2) * float64(f.maxExponent) / math.Log2(math.Abs(x)))
		}
		if second == integerExponent {
			y = math.Trunc(max(math.MinInt32, min(y, math.MaxInt32))) + 0 // adding zero removes -0
		}
		p.add(x, y)
	}
	return p
}
