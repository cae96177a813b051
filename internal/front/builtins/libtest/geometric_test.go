package libtest

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"
)

func (s scalar) toFloats(values []uint64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = s.toFloat(v)
	}
	return out
}

// within accepts a result no further than tolerance from want.
func within(s scalar, got uint64, want, tolerance float64) string {
	if s.same(got, s.fromFloat(want)) || math.Abs(s.toFloat(got)-want) <= tolerance {
		return ""
	}
	return fmt.Sprintf("%x ± %g", want, tolerance)
}

func withinULPs(s scalar, got uint64, want, ulps float64) string {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return expect(s, got, s.fromFloat(want))
	}
	return within(s, got, want, ulps*s.encoding().ulp(want))
}

func TestCommonFunctions(t *testing.T) {
	forEach(t, floats, func(t *testing.T, s scalar) {
		r := newRand()
		between := func(low, high float64) column { return uniformColumn(r, s, 96, low, high) }
		wide, epsilon := between(-100, 100), s.encoding().ulp(1)
		for _, f := range []struct {
			name      string
			args      []column
			scalars   []int
			tolerance float64
			reference func(x []float64) float64
		}{
			{"min", []column{wide, between(-100, 100)}, []int{1}, 0, slices.Min[[]float64]},
			{"max", []column{wide, between(-100, 100)}, []int{1}, 0, slices.Max[[]float64]},
			{"clamp", []column{combinations(s)[0], between(-9, 0), between(0, 9)}, []int{1, 2}, 0, func(x []float64) float64 {
				if math.IsNaN(x[0]) {
					return x[1]
				}
				return min(max(x[0], x[1]), x[2])
			}},
			{"step", combinations(s, s), []int{0}, 0, func(x []float64) float64 { return float64(1 - number(x[1] < x[0])) }},
			{"mix", []column{wide, between(-100, 100), between(0, 1)}, []int{2}, 400 * epsilon, func(x []float64) float64 {
				return x[0]*(1-x[2]) + x[1]*x[2]
			}},
			{"smoothstep", []column{between(-60, -1), between(1, 60), wide}, []int{0, 1}, 8 * epsilon, func(x []float64) float64 {
				u := min(max((x[2]-x[0])/(x[1]-x[0]), 0), 1)
				return 3*u*u - 2*u*u*u
			}},
		} {
			judge := func(args [][]uint64, k int, got uint64) string {
				return within(s, got, f.reference(s.toFloats(component(args, k))), f.tolerance)
			}
			for _, n := range widths {
				elementwise(f.name, s, n, f.args...).check(t, judge)
				elementwise(f.name, s, n, f.args...).withScalars(f.scalars...).check(t, judge)
			}
		}
		for _, n := range widths {
			for name, factor := range map[string]float64{"degrees": 180 / math.Pi, "radians": math.Pi / 180} {
				elementwise(name, s, n, wide).check(t, func(args [][]uint64, k int, got uint64) string {
					return withinULPs(s, got, s.toFloat(args[0][k])*factor, 2)
				})
			}
			elementwise("sign", s, n, combinations(s)...).equals(t, func(x []uint64) uint64 {
				switch v := s.toFloat(x[0]); {
				case math.IsNaN(v):
					return 0
				case v != 0:
					return s.fromFloat(math.Copysign(1, v))
				}
				return x[0]
			})
		}
	})
}

func precise(x float64) *big.Float { return big.NewFloat(x).SetPrec(200) }

func preciseDot(p, q []float64) *big.Float {
	total := precise(0)
	for k := range p {
		term := precise(p[k])
		total.Add(total, term.Mul(term, precise(q[k])))
	}
	return total
}

func nearest(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

func isInf(x float64) bool { return math.IsInf(x, 0) }

func length(p []float64) float64 {
	if slices.ContainsFunc(p, math.IsNaN) {
		return math.NaN()
	}
	return nearest(precise(0).Sqrt(preciseDot(p, p)))
}

// normalized returns component k of the unit vector along p.
func normalized(p []float64, k int) float64 {
	if slices.ContainsFunc(p, math.IsNaN) {
		return math.NaN()
	}
	if slices.ContainsFunc(p, isInf) {
		p = slices.Clone(p)
		for i, x := range p {
			p[i] = math.Copysign(float64(number(isInf(x))), x)
		}
	}
	norm := precise(0).Sqrt(preciseDot(p, p))
	if norm.Sign() == 0 {
		return p[k]
	}
	return nearest(norm.Quo(precise(p[k]), norm))
}

// vectorsOfAnyScale returns n-vectors made of corners, then ones whose squares
// range from underflowing to overflowing.
func vectorsOfAnyScale(s scalar, n int) operand {
	r, corners, out := newRand(), s.corners(), column{scalar: s}
	for _, a := range corners {
		for _, b := range corners {
			out.values = append(out.values, []uint64{a, b, a, b}[:n]...)
		}
	}
	e := s.encoding()
	for exponent := e.minExponent - e.precision; exponent <= -e.minExponent; exponent += s.bits / 32 * 3 {
		for range n {
			out.values = append(out.values, s.fromFloat(math.Ldexp(2*r.Float64()-1, exponent)))
		}
	}
	return operand{out, n}
}

func TestLengths(t *testing.T) {
	forEach(t, floats, func(t *testing.T, s scalar) {
		r := newRand()
		for n := 1; n <= 4; n++ {
			p, q := operand{uniformColumn(r, s, 96, -512, 512), n}, operand{uniformColumn(r, s, 96, -512, 512), n}
			check := func(prefix string, v operand, ulps float64) {
				call{prefix + "length", s, 1, []operand{v}}.check(t, func(args [][]uint64, _ int, got uint64) string {
					return withinULPs(s, got, length(s.toFloats(args[0])), ulps+0.75+0.5*float64(n))
				})
				call{prefix + "normalize", s, n, []operand{v}}.check(t, func(args [][]uint64, k int, got uint64) string {
					return withinULPs(s, got, normalized(s.toFloats(args[0]), k), ulps+float64(n))
				})
				call{prefix + "distance", s, 1, []operand{p, q}}.check(t, func(args [][]uint64, _ int, got uint64) string {
					d := s.toFloats(args[0])
					for k, x := range s.toFloats(args[1]) {
						d[k] -= x
					}
					return withinULPs(s, got, length(d), ulps+0.5+2*float64(n))
				})
			}
			check("", vectorsOfAnyScale(s, n), 2)
			if s == f32 {
				clear(p.values[:n])
				check("fast_", p, 8191)
			}
		}
	})
}

func TestProducts(t *testing.T) {
	forEach(t, floats, func(t *testing.T, s scalar) {
		const largest = 512
		r, unit := newRand(), largest*largest*s.encoding().ulp(1)
		p, q := uniformColumn(r, s, 96, -largest, largest), uniformColumn(r, s, 96, -largest, largest)
		for n := 1; n <= 4; n++ {
			call{"dot", s, 1, []operand{{p, n}, {q, n}}}.check(t, func(args [][]uint64, _ int, got uint64) string {
				return within(s, got, nearest(preciseDot(s.toFloats(args[0]), s.toFloats(args[1]))), float64(2*n-1)*unit)
			})
		}
		for n := 3; n <= 4; n++ {
			elementwise("cross", s, n, p, q).check(t, func(args [][]uint64, k int, got uint64) string {
				if k == 3 {
					return expect(s, got, 0)
				}
				a, b, i, j := s.toFloats(args[0]), s.toFloats(args[1]), (k+1)%3, (k+2)%3
				return within(s, got, nearest(preciseDot([]float64{a[i], -a[j]}, []float64{b[j], b[i]})), 3*unit)
			})
		}
	})
}
