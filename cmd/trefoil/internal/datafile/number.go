package datafile

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

// kind is a kind of number, as NumPy spells it.
type kind byte

const (
	signed   kind = 'i'
	unsigned kind = 'u'
	floating kind = 'f'
	boolean  kind = 'b'
)

// scalar is a type of number, stored with its lowest byte first.
type scalar struct {
	kind kind
	size int
}

var scalars = [...]struct {
	name string
	scalar
}{
	{"char", scalar{signed, 1}}, {"short", scalar{signed, 2}}, {"int", scalar{signed, 4}}, {"long", scalar{signed, 8}},
	{"uchar", scalar{unsigned, 1}}, {"ushort", scalar{unsigned, 2}}, {"uint", scalar{unsigned, 4}}, {"ulong", scalar{unsigned, 8}},
	{"half", scalar{floating, 2}}, {"float", scalar{floating, 4}}, {"double", scalar{floating, 8}}, {"bool", scalar{boolean, 1}},
}

func scalarNamed(name string) (scalar, bool) {
	for _, s := range scalars {
		if s.name == name {
			return s.scalar, true
		}
	}
	return scalar{}, false
}

// String returns the name in OpenCL C, or "" if there is no such type.
func (s scalar) String() string {
	for _, known := range scalars {
		if known.scalar == s {
			return known.name
		}
	}
	return ""
}

// number is a value of any scalar type, held exactly.
type number struct {
	isFloat   bool
	float     float64
	negative  bool
	magnitude uint64
}

func floatNumber(x float64) number { return number{isFloat: true, float: x} }

func (n number) String() string {
	switch {
	case n.isFloat:
		return fmt.Sprint(n.float)
	case n.negative:
		return fmt.Sprint("-", n.magnitude)
	}
	return fmt.Sprint(n.magnitude)
}

func (s scalar) load(data []byte) number {
	var bits uint64
	for i, b := range data[:s.size] {
		bits |= uint64(b) << (8 * i)
	}
	unused := 64 - 8*s.size
	switch extended := int64(bits) << unused >> unused; {
	case s.kind == signed && extended < 0:
		return number{negative: true, magnitude: -uint64(extended)}
	case s.kind != floating:
		return number{magnitude: bits}
	case s.size == 8:
		return floatNumber(math.Float64frombits(bits))
	case s.size == 2:
		bits = ir.Eval(ir.OpHalfToFloat, ir.F32, ir.I16, bits, 0, 0)
	}
	return floatNumber(float64(math.Float32frombits(uint32(bits))))
}

func (s scalar) store(data []byte, n number) error {
	encode := s.integerBits
	if s.kind == floating {
		encode = s.floatBits
	}
	bits, fits := encode(n)
	if !fits {
		return fmt.Errorf("%v does not fit in %v", n, s)
	}
	for i := range s.size {
		data[i] = byte(bits >> (8 * i))
	}
	return nil
}

// floatBits rounds a number once. Rounding to nearest on the way, in a wider type, could make a tie of what is none.
func (s scalar) floatBits(n number) (bits uint64, fits bool) {
	const leastOverflowingHalf = 65520
	double, single := n.float, float32(n.float)
	if !n.isFloat {
		double, single = float64(n.magnitude), float32(n.magnitude)
	}
	if n.negative {
		double, single = -double, -single
	}
	bits, isInfinite := uint64(math.Float32bits(single)), math.IsInf(double, 0)
	switch s.size {
	case 2:
		if math.Abs(float64(single)) > math.Abs(double) {
			bits--
		}
		if float64(single) != double {
			bits |= 1 // round to odd, which is never a tie
		}
		return ir.Eval(ir.OpFloatToHalf, ir.I16, ir.F32, bits, 0, 0), isInfinite || !(math.Abs(double) >= leastOverflowingHalf)
	case 4:
		return bits, isInfinite || !math.IsInf(float64(single), 0)
	}
	return math.Float64bits(double), true
}

func (s scalar) integerBits(n number) (bits uint64, fits bool) {
	if n.isFloat {
		if n.float != math.Trunc(n.float) || math.Abs(n.float) >= 1<<64 {
			return 0, false
		}
		n = number{negative: n.float < 0, magnitude: uint64(math.Abs(n.float))}
	}
	most := uint64(math.MaxUint64) >> (64 - 8*s.size)
	switch {
	case n.negative && n.magnitude != 0:
		return -n.magnitude, s.kind == signed && n.magnitude <= most/2+1
	case s.kind == signed:
		most /= 2
	case s.kind == boolean:
		most = 1
	}
	return n.magnitude, n.magnitude <= most
}

// isNumber reports whether parse knows the text for a number, whether or not it fits.
func isNumber(text string) bool {
	_, ok := parseInteger(text)
	_, err := parseFloat(text, 64)
	return ok || !errors.Is(err, strconv.ErrSyntax)
}

func parseFloat(text string, bits int) (float64, error) {
	if strings.EqualFold(text, "-nan") { // as C prints it
		text = text[1:]
	}
	return strconv.ParseFloat(text, bits)
}

// parseInteger reads decimal, even after a leading zero, and hexadecimal.
func parseInteger(text string) (n number, ok bool) {
	text, n.negative = strings.CutPrefix(text, "-")
	if !n.negative {
		text = strings.TrimPrefix(text, "+")
	}
	base := 10
	if len(text) > 2 && strings.EqualFold(text[:2], "0x") {
		text, base = text[2:], 16
	}
	var err error
	n.magnitude, err = strconv.ParseUint(text, base, 64)
	return n, err == nil
}

func (s scalar) parse(data []byte, text string) error {
	bits := 64
	if s == (scalar{floating, 4}) {
		bits = 32
	}
	x, err := parseFloat(text, bits)
	if err == nil && s.kind == floating {
		return s.store(data, floatNumber(x))
	}
	if n, ok := parseInteger(text); ok {
		return s.store(data, n)
	}
	if errors.Is(err, strconv.ErrSyntax) {
		return fmt.Errorf("%+.40q is not a number", text)
	}
	// A whole number may be written as 3.0 or 1e18, and float64 could round it.
	// The check on x bounds the exponent, and so the work.
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	if err == nil && x == 0 && strings.Trim(mantissa, "+-0.") == "" {
		return s.store(data, number{})
	}
	if err == nil && math.Abs(x) >= 1 && math.Abs(x) <= 1<<64 {
		if exact, ok := new(big.Rat).SetString(text); ok && exact.IsInt() && exact.Num().BitLen() <= 64 {
			return s.store(data, number{negative: x < 0, magnitude: new(big.Int).Abs(exact.Num()).Uint64()})
		}
	}
	return fmt.Errorf("%.40s does not fit in %v", text, s)
}

// appendText appends the shortest text that reads back as the same number.
func (s scalar) appendText(text, data []byte) []byte {
	n := s.load(data)
	switch size := math.Abs(n.float); {
	case n.negative:
		return strconv.AppendUint(append(text, '-'), n.magnitude, 10)
	case !n.isFloat:
		return strconv.AppendUint(text, n.magnitude, 10)
	case size == 0 || size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(text, n.float, 'f', -1, max(32, 8*s.size))
	}
	return strconv.AppendFloat(text, n.float, 'e', -1, max(32, 8*s.size))
}
