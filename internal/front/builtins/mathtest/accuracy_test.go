package mathtest

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"

	bm "github.com/trefoil/trefoil/internal/tools/bigmath"
)

var samples = flag.Int("samples", 200, "random arguments for each double function; float gets 20 times as many")

func (f format) samples() int {
	if f == single {
		return 20 * *samples
	}
	return *samples
}

// call returns the expression that applies a built-in to the kernel's variables.
func call(name string, second operand) string {
	return name + [...]string{none: "(x)", anyReal: "(x, y)", realExponent: "(x, y)", integerExponent: "(x, n)"}[second]
}

// errorAt returns the error of a result in ulp. It is infinite if a prescribed result was missed.
func (fn function) errorAt(f format, x, y, got float64) float64 {
	want := fn.plain(x, y)
	special := !ordinary(x) || fn.second != none && !ordinary(y)
	prescribed := special && (!ordinary(want) || math.Mod(want, 0.25) == 0 && math.Abs(want) <= 2)
	switch {
	case identical(got, want) && (prescribed || !ordinary(want)):
		return 0
	case prescribed, math.IsNaN(want), got == 0 && want == 0:
		return math.Inf(1)
	case f == double && !special && ordinary(want):
		return f.ulps(got, fn.precise(bm.New(x), bm.New(y)))
	case math.IsInf(want, 0):
		return math.Inf(1)
	}
	return f.ulps(got, bm.New(want))
}

// checkWorst fails if the error exceeds the bound at any point.
func checkWorst(t *testing.T, p points, got []float64, bound float64, errorAt func(x, y, got float64) float64) {
	t.Helper()
	worst, at := 0.0, 0
	for i := range got {
		if e := errorAt(p.x[i], p.y[i], got[i]); !(e <= worst) && !math.IsNaN(worst) {
			worst, at = e, i
		}
	}
	report := t.Logf
	if !(worst <= bound) {
		report = t.Errorf
	}
	report("worst error %.3g of %.3g allowed: x = %x, y = %x gave %x", worst, bound, p.x[at], p.y[at], got[at])
}

func eachFormat(t *testing.T, name string, test func(*testing.T, format)) {
	for _, f := range []format{single, double} {
		t.Run(name+"/"+f.name, func(t *testing.T) {
			t.Parallel()
			test(t, f)
		})
	}
}

func TestErrorBoundsAndSpecialCases(t *testing.T) {
	for _, fn := range functions() {
		eachFormat(t, fn.name, func(t *testing.T, f format) {
			p := f.points(fn.second, f.samples())
			got := evaluate(t, f, call(fn.name, fn.second), "", p)
			checkWorst(t, p, got, fn.bound, func(x, y, got float64) float64 { return fn.errorAt(f, x, y, got) })
		})
	}
}

// The specification sets no bound for lgamma. Ours is relative for positive arguments; near the
// zeros between negative integers it is relative to 1.
func TestLogGamma(t *testing.T) {
	eachFormat(t, "lgamma", func(t *testing.T, f format) {
		p := f.points(none, f.samples())
		checkWorst(t, p, evaluate(t, f, "lgamma(x)", "", p), 32, func(x, _, got float64) float64 {
			want, _ := math.Lgamma(x)
			if math.IsInf(x, 0) {
				want = math.Inf(1)
			}
			switch {
			case !ordinary(want) && identical(got, want):
				return 0
			case !ordinary(want):
				return math.Inf(1)
			}
			precise := bm.New(want)
			if f == double && math.Abs(x) < 200 {
				precise = bm.Log(bm.Abs(bm.Gamma(bm.New(x))))
			}
			if x < 0 && math.Abs(want) < 1 {
				return math.Ldexp(math.Abs(got-bm.Float64(precise)), f.bits-1)
			}
			return f.ulps(got, precise)
		})
	})
}

func named(t *testing.T, name string) function {
	t.Helper()
	for _, fn := range append(functions(),
		unary("recip", 0, func(x float64) float64 { return 1 / x }, nil),
		unary("sqrt", 0, math.Sqrt, nil),
		function{name: "divide", second: anyReal, plain: func(x, y float64) float64 { return x / y }},
	) {
		if fn.name == name {
			return fn
		}
	}
	t.Fatalf("no reference for %s", name)
	return function{}
}

func denormal(x float64) bool { return x != 0 && math.Abs(x) < single.smallestNormal() }

// A fastForm is a float function with a looser bound, which may flush denormal numbers.
type fastForm struct {
	names   string
	largest float64 // the largest finite |x| that the bound covers
	bound   float64
	// measure turns an error in ulp into the bound's unit, or is nil.
	measure func(x, got, want, ulps float64) float64
}

func (form fastForm) check(t *testing.T, prefix, options string) {
	for name := range strings.FieldsSeq(form.names) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fn := named(t, name)
			p := single.points(fn.second, single.samples())
			got := evaluate(t, single, call(prefix+name, fn.second), options, p)
			checkWorst(t, p, got, form.bound, func(x, y, got float64) float64 {
				want := fn.plain(x, y)
				outside := math.Abs(x) > form.largest && ordinary(x) || denormal(x) || denormal(y) || denormal(want) && got == 0
				// Only the half_ forms have to keep the special cases.
				special := !ordinary(x) || !ordinary(y) || !ordinary(single.round(want))
				if outside || special && prefix != "half_" {
					return 0
				}
				ulps := fn.errorAt(single, x, y, got)
				if form.measure == nil {
					return ulps
				}
				return form.measure(x, got, want, ulps)
			})
		})
	}
}

func absolute(_, got, want, _ float64) float64 { return math.Abs(got - want) }

func beyondTwiceX(x, _, _, ulps float64) float64 { return ulps - math.Floor(math.Abs(2*x)) }

// The bounds for sine and cosine are ours; the specification allows 2^-11.
func commonFastForms() []fastForm {
	return []fastForm{
		{"exp exp2", math.MaxFloat32, 3, beyondTwiceX},
		{"exp10 powr", math.MaxFloat32, 8192, nil},
		{"sin cos", math.Pi, 0x1p-19, absolute},
		{"sin cos", 1000, 0x1p-14, absolute},
		{"tan", 1.5, 8192, nil},
	}
}

func TestRelaxedForms(t *testing.T) {
	for _, form := range append(commonFastForms(), fastForm{"pow pown rootn", math.MaxFloat32, 8192, nil}, fastForm{"log log2", math.MaxFloat32, 3, nil}) {
		form.check(t, "", "-cl-fast-relaxed-math")
	}
}

func TestNativeForms(t *testing.T) {
	for _, form := range append(commonFastForms(),
		fastForm{"log log2 log10", math.MaxFloat32, 32, nil},
		fastForm{"recip sqrt rsqrt", 0x1p125, 8192, nil},
	) {
		form.check(t, "native_", "")
	}
}

func TestHalfForms(t *testing.T) {
	fastForm{"divide exp exp2 exp10 log log2 log10 powr recip rsqrt sqrt", math.MaxFloat32, 8192, nil}.check(t, "half_", "")
	fastForm{"sin cos tan", 0x1p16, 8192, nil}.check(t, "half_", "")
}

func TestOptionsSelectTheRelaxedForms(t *testing.T) {
	p := single.points(none, *samples)
	native := evaluate(t, single, "native_sin(x)", "", p)
	for options, want := range map[string]bool{"": false, "-cl-fast-relaxed-math": true, "-cl-unsafe-math-optimizations": true} {
		if got := slices.EqualFunc(evaluate(t, single, "sin(x)", options, p), native, identical); got != want {
			t.Errorf("with options %q, sin is native_sin: %t, want %t", options, got, want)
		}
	}
}
