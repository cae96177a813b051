package kernelgen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// number is a scalar or vector type.
type number struct {
	bits          int
	signed, float bool
	n             int
}

var (
	intType    = number{bits: 32, signed: true, n: 1}
	uintType   = number{bits: 32, n: 1}
	floatType  = number{bits: 32, signed: true, float: true, n: 1}
	doubleType = number{bits: 64, signed: true, float: true, n: 1}

	scalarTypes = []number{
		{8, true, false, 1}, {8, false, false, 1}, {16, true, false, 1}, {16, false, false, 1},
		intType, uintType, {64, true, false, 1}, {64, false, false, 1}, floatType, doubleType,
	}
	scalarNames = []string{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"}
)

func scalarNamed(name string) number { return scalarTypes[slices.Index(scalarNames, name)] }

func (t number) vec(n int) number { t.n = n; return t }
func (t number) scalar() number   { return t.vec(1) }
func (t number) unsigned() number { return number{bits: t.bits, n: t.n} }

// wrapping returns the type in which t's arithmetic cannot overflow.
func (t number) wrapping() number {
	if t.n == 1 {
		t.bits = max(t.bits, 32)
	}
	return t.unsigned()
}

func (t number) String() string {
	name := scalarNames[slices.Index(scalarTypes, t.scalar())]
	if t.n > 1 {
		name += strconv.Itoa(t.n)
	}
	return name
}

func (t number) floatOf(bits uint64) float64 {
	if t.bits == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (t number) bitsOf(x float64) uint64 {
	switch {
	case !t.float:
		return uint64(int64(x))
	case t.bits == 32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// literal returns a constant of type t with the given bits in each component.
func (t number) literal(bits uint64) string {
	shift := 64 - t.bits
	x, signed := t.floatOf(bits), int64(bits<<shift)>>shift
	var text string
	switch {
	case t.float && math.IsNaN(x):
		text = "(0.0f / 0.0f)"
	case t.float && math.IsInf(x, 0):
		text = "INFINITY"
	case t.float:
		text = strconv.FormatFloat(x, 'e', -1, t.bits)
		if t.bits == 32 {
			text += "f"
		}
	case t.signed && signed > -1<<31 && signed < 1<<31:
		text = strconv.FormatInt(signed, 10)
	default:
		text = strconv.FormatUint(bits<<shift>>shift, 10) + "u"
	}
	if t == intType && !strings.HasSuffix(text, "u") || t == uintType || t == floatType {
		return "(" + text + ")"
	}
	if t.n > 1 {
		return fmt.Sprintf("((%s)(%s)%s)", t, t.scalar(), text)
	}
	return fmt.Sprintf("((%s)%s)", t, text)
}

// ctype is a number, an array (elem is set), or a struct or union.
type ctype struct {
	number
	name   string // of an aggregate's typedef
	elem   *ctype
	length int
	fields []*ctype // named f0, f1, ...
	union  bool
}

func (t *ctype) isNumber() bool { return t.name == "" }

func (t *ctype) String() string {
	if t.isNumber() {
		return t.number.String()
	}
	return t.name
}

// members returns the types of what an aggregate's initialiser lists.
func (t *ctype) members() []*ctype {
	switch {
	case t.union:
		return t.fields[:1]
	case t.elem != nil:
		return slices.Repeat([]*ctype{t.elem}, t.length)
	}
	return t.fields
}

// scalars counts the scalars in t, with the unused one of a 3-vector.
func (t *ctype) scalars() int {
	if t.isNumber() {
		return t.n + t.n%2*min(t.n-1, 1)
	}
	count := 0
	for _, member := range t.members() {
		count += member.scalars()
	}
	return count
}

func (t *ctype) typedef() string {
	if t.elem != nil {
		return fmt.Sprintf("typedef %s %s[%d];", t.elem, t.name, t.length)
	}
	text := "typedef struct {"
	if t.union {
		text = "typedef union {"
	}
	for i, f := range t.fields {
		text += fmt.Sprintf(" %s f%d;", f, i)
	}
	return text + " } " + t.name + ";"
}

type random struct{ *rand.Rand }

func (r random) percent(p int) bool { return r.IntN(100) < p }

func pick[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

// bits returns a scalar that is small, extreme or arbitrary.
func (r random) bits(t number) uint64 {
	switch kind := r.IntN(20); {
	case t.float && kind == 0:
		return t.bitsOf(pick(r, 0, math.Copysign(0, -1), math.Inf(1), math.NaN(), 1e-40, 3e38, 0x1p31, -0x1p63, 0x1p24+2))
	case t.float && kind < 8:
		return t.bitsOf(float64(r.IntN(33)-16) / 2)
	case t.float:
		return t.bitsOf(r.NormFloat64() * pick(r, 1, 10, 1e4))
	case kind < 8:
		return uint64(r.IntN(20) - 3)
	case kind < 12:
		return 1<<pick(r, t.bits-1, r.IntN(t.bits)) - uint64(r.IntN(2))
	}
	return r.Uint64()
}
