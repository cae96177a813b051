package libtest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestFloatTests(t *testing.T) {
	forEach(t, floats, func(t *testing.T, s scalar) {
		finite := func(x, _ float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
		for _, f := range []struct {
			name  string
			arity int
			holds func(x, y float64) bool
		}{
			{"isequal", 2, func(x, y float64) bool { return x == y }},
			{"isnotequal", 2, func(x, y float64) bool { return x != y }},
			{"isgreater", 2, func(x, y float64) bool { return x > y }},
			{"isgreaterequal", 2, func(x, y float64) bool { return x >= y }},
			{"isless", 2, func(x, y float64) bool { return x < y }},
			{"islessequal", 2, func(x, y float64) bool { return x <= y }},
			{"islessgreater", 2, func(x, y float64) bool { return x < y || x > y }},
			{"isordered", 2, func(x, y float64) bool { return !math.IsNaN(x) && !math.IsNaN(y) }},
			{"isunordered", 2, func(x, y float64) bool { return math.IsNaN(x) || math.IsNaN(y) }},
			{"isnan", 1, func(x, _ float64) bool { return math.IsNaN(x) }},
			{"isinf", 1, func(x, _ float64) bool { return math.IsInf(x, 0) }},
			{"isfinite", 1, finite},
			{"isnormal", 1, func(x, _ float64) bool {
				return finite(x, x) && math.Abs(x) >= math.Ldexp(1, s.encoding().minExponent)
			}},
			{"signbit", 1, func(x, _ float64) bool { return math.Signbit(x) }},
		} {
			args := combinations(slices.Repeat([]scalar{s}, f.arity)...)
			for _, n := range widths {
				result, truth := integerType(s.bits, true), s.mask()
				if n == 1 {
					result, truth = i32, 1
				}
				elementwise(f.name, result, n, args...).equals(t, func(x []uint64) uint64 {
					if f.holds(s.toFloat(x[0]), s.toFloat(x[len(x)-1])) {
						return truth
					}
					return 0
				})
			}
		}
	})
}

func number(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func TestAnyAndAll(t *testing.T) {
	forEach(t, []scalar{i8, i16, i32, i64}, func(t *testing.T, s scalar) {
		r := newRand()
		for _, n := range widths {
			// In vector j, component j alone (if there is one) has a different sign from the rest.
			for _, rest := range []bool{false, true} {
				x := generate(s, n*(n+1), func(i int) uint64 {
					return s.random(r)&s.highest() | number(rest != (i/n == i%n))<<(s.bits-1)
				})
				call{"any", i32, 1, []operand{{x, n}}}.check(t, func(args [][]uint64, _ int, got uint64) string {
					return expect(i32, got, number(slices.ContainsFunc(args[0], s.signBit)))
				})
				call{"all", i32, 1, []operand{{x, n}}}.check(t, func(args [][]uint64, _ int, got uint64) string {
					return expect(i32, got, number(s.signBit(slices.Min(args[0]))))
				})
			}
		}
	})
}

func TestSelect(t *testing.T) {
	forEach(t, allTypes, func(t *testing.T, s scalar) {
		r := newRand()
		for _, n := range widths {
			for _, signed := range []bool{false, true} {
				c := combinations(integerType(s.bits, signed))[0]
				a, b := randomColumn(r, s, len(c.values)), randomColumn(r, s, len(c.values))
				elementwise("select", s, n, a, b, c).equals(t, func(x []uint64) uint64 {
					return x[number(s.signBit(x[2]) || n == 1 && x[2] != 0)]
				})
			}
			elementwise("bitselect", s, n, randomColumn(r, s, 96), randomColumn(r, s, 96), randomColumn(r, s, 96)).
				equals(t, func(x []uint64) uint64 { return x[0]&^x[2] | x[1]&x[2] })
		}
	})
}

func TestShuffle(t *testing.T) {
	forEach(t, allTypes, func(t *testing.T, s scalar) {
		r := newRand()
		picked := func(args [][]uint64, k int, got uint64) string {
			last := len(args) - 1
			source := slices.Concat(args[:last]...)
			return expect(s, got, source[args[last][k]%uint64(len(source))])
		}
		for _, from := range []int{2, 4, 8, 16} {
			for _, to := range []int{2, 4, 8, 16} {
				x, y := operand{randomColumn(r, s, 256), from}, operand{randomColumn(r, s, 256), from}
				mask := operand{generate(integerType(s.bits, false), 256, func(int) uint64 { return r.Uint64() & s.mask() }), to}
				call{"shuffle", s, to, []operand{x, mask}}.check(t, picked)
				call{"shuffle2", s, to, []operand{x, y, mask}}.check(t, picked)
			}
		}
	})
}

func TestShuffleByConstant(t *testing.T) {
	mask := []uint64{7, 0, 13, 4, 3, 3, 22, 1}
	literal := strings.ReplaceAll(strings.Trim(fmt.Sprint(mask), "[]"), " ", ",")
	in, out := randomColumn(newRand(), f32, 8*19), make(memory, 4*8*19)
	run(t, `kernel void test(global float8 *out, global const float8 *in) {
		size_t i = get_global_id(0);
		out[i] = shuffle2(in[i].lo, in[i].hi, (uint8)(`+literal+`));
	}`, launch{global: []int{19}}, out, in.bytes())
	compare(t, "shuffle2", out, generate(f32, len(in.values), func(i int) uint64 { return in.values[i&^7+int(mask[i%8]%8)] }))
}
