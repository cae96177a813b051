package types

import (
	"bytes"
	"math"
	"math/bits"
	"strings"
)

// refinedGNUCall gives a call of one of the library's __builtin_ functions what its signature cannot say.
func (c *checker) refinedGNUCall(e *Expr) *Expr {
	switch {
	case e.Op == Convert: // to a narrower size_t
		return c.convert(c.refinedGNUCall(e.X), e.Type)
	case e.Op != Call || !e.Func.Builtin:
		return e
	case e.Type.Kind == Pointer && !e.List[0].isBad():
		// memcpy and its kin return their first argument, which is in a known space.
		return c.convert(c.wholeCopy(e), c.voidPointer(uncast(e.List[0]).Type.Elem.Space))
	}
	return c.foldedGNUCall(e)
}

// uncast returns a pointer as it was before any conversions to other pointers.
func uncast(pointer *Expr) *Expr {
	for pointer.Op == Convert && pointer.X.Type.Kind == Pointer {
		pointer = pointer.X
	}
	return pointer
}

// wholeCopy turns a call of memcpy that copies one number into a load and a store, in place of a loop
// over bytes. Portable code does that to reinterpret a number, or to read one that is not aligned.
func (c *checker) wholeCopy(call *Expr) *Expr {
	if call.Func.Name != gnuPrefix+"memcpy" || call.List[2].Op != Const || call.List[1].isBad() {
		return call
	}
	to, from := uncast(call.List[0]), uncast(call.List[1])
	for _, t := range [...]*Type{to.Type.Elem, from.Type.Elem} {
		hasPadding := t.components()*t.Scalar().size != t.size
		if kind := t.Scalar().Kind; kind < Char || kind > Double || kind == Half || hasPadding || uint64(t.size) != call.List[2].Bits {
			continue
		}
		unaligned := c.altered(t.unqualified(), func(t *Type) { t.align = 1 })
		object := func(pointer *Expr) *Expr {
			target := c.qualified(unaligned, 0, pointer.Type.Elem.Space)
			return c.node(Deref, call.Pos, target, c.node(Convert, call.Pos, c.pointerTo(target), pointer))
		}
		s := saved{checker: c}
		target := s.save(to)
		s.effects = append(s.effects, c.assign(call.Pos, object(target()), c.rvalue(object(from))))
		return s.before(target())
	}
	return call
}

// foldedGNUCall returns the Const that a call of one of the library's __builtin_ functions gives, if
// its arguments are constant, and otherwise the call.
func (c *checker) foldedGNUCall(call *Expr) *Expr {
	name := strings.TrimPrefix(call.Func.Name, gnuPrefix)
	if value, ok := c.foldStrings(name, call.List); ok {
		return c.constant(call.Pos, call.Type, value)
	}
	var values []uint64
	for _, argument := range call.List {
		constant := c.asConstant(argument)
		if constant == nil || constant.Op != Const || !constant.Type.IsArithmetic() {
			return call
		}
		values = append(values, constant.Bits)
	}
	if values == nil {
		return call
	}
	fold, t := foldBits, call.List[0].Type
	if last := call.List[len(values)-1].Type; last.IsFloating() {
		t = last
	}
	if t.IsFloating() {
		fold = foldMaths
	}
	if value, ok := fold(name, t, values); ok {
		return c.constant(call.Pos, call.Type, wrap(value, call.Type))
	}
	return call
}

// foldBits applies a function of integers, of which the first has type t.
func foldBits(name string, t *Type, values []uint64) (uint64, bool) {
	is := func(family string) bool { return strings.HasPrefix(name, family) }
	width := uint64(8 * t.size)
	unused := 64 - width
	x, last := values[0]<<unused>>unused, values[len(values)-1]
	sign := uint64(int64(values[0]) >> 63)
	switch {
	case (is("clz") || is("ctz")) && x == 0 && len(values) == 2:
		return last, true
	case is("clz"):
		return width - uint64(bits.Len64(x)), true
	case is("ctz"):
		return min(uint64(bits.TrailingZeros64(x)), width), true
	case is("clrsb"):
		return width - uint64(bits.Len64(values[0]^sign)) - 1, true
	case is("ffs"):
		return uint64(bits.Len64(x & -x)), true
	case is("popcount"):
		return uint64(bits.OnesCount64(x)), true
	case is("parity"):
		return uint64(bits.OnesCount64(x) & 1), true
	case is("bswap"):
		return bits.ReverseBytes64(x) >> unused, true
	case is("bitreverse"):
		return bits.Reverse64(x) >> unused, true
	case is("rotateleft"):
		return x<<(last%width) | x>>(width-last%width), true
	case is("rotateright"):
		return x>>(last%width) | x<<(width-last%width), true
	case strings.HasSuffix(name, "abs"):
		return (values[0] ^ sign) - sign, true
	}
	return 0, false
}

// foldStrings applies strlen or one of the comparisons to constant strings.
func (c *checker) foldStrings(name string, arguments []*Expr) (uint64, bool) {
	isBounded := (name == "strncmp" || name == "memcmp") && arguments[2].Op == Const
	if name != "strlen" && name != "strcmp" && !isBounded {
		return 0, false
	}
	a, ok := c.constantString(arguments[0])
	if name == "strlen" || !ok {
		return uint64(len(a)), ok
	}
	b, ok := c.constantString(arguments[1])
	if isBounded {
		size := arguments[2].Bits
		// Unlike strncmp, memcmp goes on after a NUL that both have.
		ok = ok && (name == "strncmp" || !bytes.Equal(a, b) || size <= uint64(len(a))+1)
		a, b = a[:min(size, uint64(len(a)))], b[:min(size, uint64(len(b)))]
	}
	return uint64(bytes.Compare(a, b)), ok
}

// constantString returns the characters that a pointer points at, if they are known and never change.
func (c *checker) constantString(pointer *Expr) ([]byte, bool) {
	if pointer.Type.Kind != Pointer {
		return nil, false
	}
	v, offset, ok := c.knownObject(c.node(Deref, pointer.Pos, basic(Char), pointer))
	if !ok {
		return nil, false
	}
	text, _, _ := bytes.Cut(v.Data[min(offset, int64(len(v.Data))):], []byte{0})
	return text, c.spend(pointer.Pos, len(text), "strings")
}

// foldMaths applies one of the functions that clang folds, whose results are exact. The floating
// values have the type t.
func foldMaths(name string, t *Type, values []uint64) (uint64, bool) {
	first, last := values[0], values[len(values)-1]
	x, y := floatValue(first, t), floatValue(last, t)
	sign := uint64(1) << (8*t.size - 1)
	switch name {
	case "fabs":
		return first &^ sign, true
	case "copysign":
		return first&^sign | last&sign, true
	case "fmax", "fmin":
		if math.IsNaN(x) || name == "fmax" && y > x || name == "fmin" && y < x {
			return last, true
		}
		return first, true
	case "fpclassify":
		return values[floatClass(last, t)], true
	case "isinf_sign":
		return boolBits(math.IsInf(x, 1)) - boolBits(math.IsInf(x, -1)), true
	}
	class, classBit := floatClass(first, t), floatClassBit(first, t)
	truth, ok := map[string]bool{
		"isnan": class == classNaN, "isinf": class == classInfinite, "isfinite": class > classInfinite,
		"isnormal": class == classNormal, "signbit": first&sign != 0,
		"issubnormal": class == classSubnormal, "iszero": class == classZero, "issignaling": classBit == 0, "isfpclass": last>>classBit&1 != 0,
		"isgreater": x > y, "isgreaterequal": x >= y, "isless": x < y, "islessequal": x <= y,
		"islessgreater": x < y || x > y, "isunordered": math.IsNaN(x) || math.IsNaN(y),
	}[name]
	return boolBits(truth), ok
}

// The classes of floating values, in the order of the arguments of __builtin_fpclassify.
const (
	classNaN = iota
	classInfinite
	classNormal
	classSubnormal
	classZero
)

// floatClassBit returns the bit that stands for a value in the mask of __builtin_isfpclass. From the lowest, they are
// for signalling and quiet NaNs, for the other classes when negative, and for those in the reverse order when positive.
func floatClassBit(bits uint64, t *Type) int {
	class, infinity := floatClass(bits, t), floatBits(math.Inf(1), t)
	switch quietBit := (infinity & -infinity) >> 1; {
	case class == classNaN:
		return int(boolBits(bits&quietBit != 0))
	case math.Signbit(floatValue(bits, t)):
		return 1 + class
	}
	return 10 - class
}

func floatClass(bits uint64, t *Type) int {
	switch x, exponentMask := floatValue(bits, t), floatBits(math.Inf(1), t); {
	case math.IsNaN(x):
		return classNaN
	case math.IsInf(x, 0):
		return classInfinite
	case x == 0:
		return classZero
	case bits&exponentMask == 0:
		return classSubnormal
	}
	return classNormal
}
