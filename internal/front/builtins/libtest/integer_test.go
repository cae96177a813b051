package libtest

import (
	"math/big"
	"math/bits"
	"slices"
	"testing"
)

func sum(a, b *big.Int) *big.Int        { return new(big.Int).Add(a, b) }
func difference(a, b *big.Int) *big.Int { return new(big.Int).Sub(a, b) }
func product(a, b *big.Int) *big.Int    { return new(big.Int).Mul(a, b) }
func shifted(a *big.Int, n int) *big.Int {
	return new(big.Int).Rsh(a, uint(n))
}

func (s scalar) lesser(a, b uint64) uint64 {
	if s.less(b, a) {
		return b
	}
	return a
}

func (s scalar) greater(a, b uint64) uint64 {
	if s.less(a, b) {
		return b
	}
	return a
}

func TestIntegerFunctions(t *testing.T) {
	forEach(t, integers, func(t *testing.T, s scalar) {
		unsigned, v := integerType(s.bits, false), s.toInt
		high := func(x []uint64) *big.Int { return shifted(product(v(x[0]), v(x[1])), s.bits) }
		for _, f := range []struct {
			name      string
			arity     int
			result    scalar
			scalars   []int // the arguments that another overload takes as scalars
			reference func(x []uint64) uint64
		}{
			{"abs", 1, unsigned, nil, func(x []uint64) uint64 { return new(big.Int).Abs(v(x[0])).Uint64() }},
			{"abs_diff", 2, unsigned, nil, func(x []uint64) uint64 { return new(big.Int).Abs(difference(v(x[0]), v(x[1]))).Uint64() }},
			{"add_sat", 2, s, nil, func(x []uint64) uint64 { return s.saturate(sum(v(x[0]), v(x[1]))) }},
			{"sub_sat", 2, s, nil, func(x []uint64) uint64 { return s.saturate(difference(v(x[0]), v(x[1]))) }},
			{"mad_sat", 3, s, nil, func(x []uint64) uint64 { return s.saturate(sum(product(v(x[0]), v(x[1])), v(x[2]))) }},
			{"hadd", 2, s, nil, func(x []uint64) uint64 { return s.wrap(shifted(sum(v(x[0]), v(x[1])), 1)) }},
			{"rhadd", 2, s, nil, func(x []uint64) uint64 { return s.wrap(shifted(sum(sum(v(x[0]), v(x[1])), big.NewInt(1)), 1)) }},
			{"mul_hi", 2, s, nil, func(x []uint64) uint64 { return s.wrap(high(x)) }},
			{"mad_hi", 3, s, nil, func(x []uint64) uint64 { return s.wrap(sum(high(x), v(x[2]))) }},
			{"min", 2, s, []int{1}, func(x []uint64) uint64 { return s.lesser(x[0], x[1]) }},
			{"max", 2, s, []int{1}, func(x []uint64) uint64 { return s.greater(x[0], x[1]) }},
			{"clamp", 3, s, []int{1, 2}, func(x []uint64) uint64 { return s.lesser(s.greater(x[0], x[1]), x[2]) }},
			{"clz", 1, s, nil, func(x []uint64) uint64 { return uint64(s.bits - bits.Len64(x[0])) }},
			{"ctz", 1, s, nil, func(x []uint64) uint64 { return uint64(min(s.bits, bits.TrailingZeros64(x[0]))) }},
			{"popcount", 1, s, nil, func(x []uint64) uint64 { return uint64(bits.OnesCount64(x[0])) }},
			{"rotate", 2, s, nil, func(x []uint64) uint64 {
				left := int(x[1] % uint64(s.bits))
				return (x[0]<<left | x[0]>>(s.bits-left)) & s.mask()
			}},
		} {
			args := combinations(slices.Repeat([]scalar{s}, f.arity)...)
			for _, n := range widths {
				elementwise(f.name, f.result, n, args...).equals(t, f.reference)
				if f.scalars != nil && n > 1 {
					elementwise(f.name, f.result, n, args...).withScalars(f.scalars...).equals(t, f.reference)
				}
			}
		}
	})
}

func TestUpsample(t *testing.T) {
	forEach(t, []scalar{i8, u8, i16, u16, i32, u32}, func(t *testing.T, s scalar) {
		for _, n := range widths {
			elementwise("upsample", integerType(2*s.bits, s.signed), n, combinations(s, integerType(s.bits, false))...).
				equals(t, func(x []uint64) uint64 { return x[0]<<s.bits | x[1] })
		}
	})
}

func TestMultiply24(t *testing.T) {
	forEach(t, []scalar{i32, u32}, func(t *testing.T, s scalar) {
		args := combinations(s, s, s)
		for _, factor := range args[:2] {
			for i, v := range factor.values {
				factor.values[i] = s.wrap(shifted(s.toInt(v), 8))
			}
		}
		for _, n := range widths {
			elementwise("mul24", s, n, args[:2]...).equals(t, func(x []uint64) uint64 { return x[0] * x[1] & s.mask() })
			elementwise("mad24", s, n, args...).equals(t, func(x []uint64) uint64 { return (x[0]*x[1] + x[2]) & s.mask() })
		}
	})
}
