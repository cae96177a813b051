package libtest

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/trefoil/trefoil/cl"
)

// scalar is a type of OpenCL C. Tests hold a value of any type as its bits,
// zero-extended to a uint64.
type scalar struct {
	name          string
	bits          int
	signed, float bool
}

var (
	i8, u8   = scalar{"char", 8, true, false}, scalar{"uchar", 8, false, false}
	i16, u16 = scalar{"short", 16, true, false}, scalar{"ushort", 16, false, false}
	i32, u32 = scalar{"int", 32, true, false}, scalar{"uint", 32, false, false}
	i64, u64 = scalar{"long", 64, true, false}, scalar{"ulong", 64, false, false}
	f32, f64 = scalar{"float", 32, true, true}, scalar{"double", 64, true, true}

	integers = []scalar{i8, u8, i16, u16, i32, u32, i64, u64}
	floats   = []scalar{f32, f64}
	allTypes = slices.Concat(integers, floats)

	widths = []int{1, 2, 3, 4, 8, 16}
)

func integerType(bits int, signed bool) scalar {
	return integers[slices.IndexFunc(integers, func(s scalar) bool { return s.bits == bits && s.signed == signed })]
}

func (s scalar) mask() uint64 { return math.MaxUint64 >> (64 - s.bits) }

func (s scalar) signBit(v uint64) bool { return v>>(s.bits-1) != 0 }

// vector names the type with n components.
func (s scalar) vector(n int) string { return s.name + widthSuffix(n) }

func widthSuffix(n int) string {
	if n == 1 {
		return ""
	}
	return fmt.Sprint(n)
}

// padded returns how many components' room a vector takes.
func padded(n int) int {
	if n == 3 {
		return 4
	}
	return n
}

func (s scalar) toInt(v uint64) *big.Int {
	if s.signed {
		return big.NewInt(int64(v<<(64-s.bits)) >> (64 - s.bits))
	}
	return new(big.Int).SetUint64(v)
}

// wrap reduces x modulo the size of the type.
func (s scalar) wrap(x *big.Int) uint64 {
	return new(big.Int).And(x, new(big.Int).SetUint64(s.mask())).Uint64()
}

func (s scalar) lowest() uint64 {
	switch {
	case s.float:
		return s.fromFloat(math.Inf(-1))
	case s.signed:
		return 1 << (s.bits - 1)
	}
	return 0
}

func (s scalar) highest() uint64 {
	if s.float {
		return s.fromFloat(math.Inf(1))
	}
	return s.mask() &^ s.lowest()
}

func (s scalar) saturate(x *big.Int) uint64 {
	switch {
	case x.Cmp(s.toInt(s.lowest())) < 0:
		return s.lowest()
	case x.Cmp(s.toInt(s.highest())) > 0:
		return s.highest()
	}
	return s.wrap(x)
}

func (s scalar) toFloat(v uint64) float64 {
	if s.bits == 32 {
		return float64(math.Float32frombits(uint32(v)))
	}
	return math.Float64frombits(v)
}

func (s scalar) fromFloat(x float64) uint64 {
	if s.bits == 32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func (s scalar) less(a, b uint64) bool {
	if s.float {
		return s.toFloat(a) < s.toFloat(b)
	}
	return s.toInt(a).Cmp(s.toInt(b)) < 0
}

// same reports whether two values have the same bits or are both NaN.
func (s scalar) same(a, b uint64) bool {
	return a == b || s.float && math.IsNaN(s.toFloat(a)) && math.IsNaN(s.toFloat(b))
}

func (s scalar) format(v uint64) string {
	if s.float {
		return fmt.Sprintf("%x", s.toFloat(v))
	}
	return s.toInt(v).String()
}

// encoding describes a binary floating-point format.
type encoding struct {
	precision, minExponent int
	largest                float64
}

var halfEncoding = encoding{11, -14, 65504}

func (s scalar) encoding() encoding {
	if s.bits == 32 {
		return encoding{24, -126, math.MaxFloat32}
	}
	return encoding{53, -1022, math.MaxFloat64}
}

// ulpExponent returns log2 of the spacing of the format's numbers around x.
func (e encoding) ulpExponent(x *big.Float) int {
	if x.Sign() == 0 {
		return e.minExponent - e.precision + 1
	}
	return max(x.MantExp(nil)-1, e.minExponent) - e.precision + 1
}

func (e encoding) ulp(x float64) float64 { return math.Ldexp(1, e.ulpExponent(big.NewFloat(x))) }

// corners returns the few values whose combinations are all worth trying.
func (s scalar) corners() []uint64 {
	if !s.float {
		top := uint64(1) << (s.bits - 1)
		return []uint64{0, 1, 2, top - 1, top, top + 1, s.mask() - 1, s.mask()}
	}
	e := s.encoding()
	var out []uint64
	for _, x := range []float64{0, e.ulp(0), math.Ldexp(1, e.minExponent), 1, e.largest, math.Inf(1), math.NaN()} {
		out = append(out, s.fromFloat(x), s.fromFloat(-x))
	}
	return out
}

// random returns a value of any magnitude.
func (s scalar) random(r *rand.Rand) uint64 {
	if s.float || r.IntN(2) == 0 {
		return r.Uint64() & s.mask()
	}
	return uint64(int64(r.Uint64())>>r.IntN(64)) & s.mask()
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// column is the values of one argument.
type column struct {
	scalar
	values []uint64
}

func generate(s scalar, count int, value func(i int) uint64) column {
	c := column{s, make([]uint64, count)}
	for i := range c.values {
		c.values[i] = value(i)
	}
	return c
}

func randomColumn(r *rand.Rand, s scalar, count int) column {
	return generate(s, count, func(int) uint64 { return s.random(r) })
}

func uniformColumn(r *rand.Rand, s scalar, count int, low, high float64) column {
	return generate(s, count, func(int) uint64 { return s.fromFloat(low + (high-low)*r.Float64()) })
}

// combinations returns arguments that run through every combination of the
// types' corners and go on with random values.
func combinations(types ...scalar) []column {
	const randomRows = 96
	r := newRand()
	rows := 1
	for _, s := range types {
		rows *= len(s.corners())
	}
	var columns []column
	period := 1
	for _, s := range types {
		corners := s.corners()
		columns = append(columns, generate(s, rows+randomRows, func(i int) uint64 {
			if i < rows {
				return corners[i/period%len(corners)]
			}
			return s.random(r)
		}))
		period *= len(corners)
	}
	return columns
}

// bytes lays the values out as a little-endian array.
func (c column) bytes() memory {
	out := make(memory, 0, len(c.values)*c.bits/8)
	for _, v := range c.values {
		for shift := 0; shift < c.bits; shift += 8 {
			out = append(out, cl.Raw(v>>shift))
		}
	}
	return out
}

func decode(s scalar, data memory) column {
	size := s.bits / 8
	return generate(s, len(data)/size, func(i int) (v uint64) {
		for k, b := range data[i*size : (i+1)*size] {
			v |= uint64(b) << (8 * k)
		}
		return v
	})
}
