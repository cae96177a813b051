package ir

import "strconv"

// Type is a scalar type, or a vector of one.
type Type uint16

// The scalar types. Integers have no sign; operations do.
const (
	Void Type = iota
	Bool
	I8
	I16
	I32
	I64
	F32
	F64
	PtrPrivate
	PtrGlobal
	PtrConstant
	PtrLocal
	PtrGeneric
	Image
	Sampler
	numScalarTypes
)

// MaxLen is the greatest number of components in a vector.
const MaxLen = 16

// Space is an address space.
type Space uint8

// The address spaces, in the order of their pointer types.
const (
	Private Space = iota
	GlobalSpace
	Constant
	Local
	Generic
)

var scalarTypes = [numScalarTypes]struct {
	name string
	bits uint8
}{
	Void: {"void", 0}, Bool: {"bool", 1}, I8: {"i8", 8}, I16: {"i16", 16}, I32: {"i32", 32}, I64: {"i64", 64},
	F32: {"f32", 32}, F64: {"f64", 64}, PtrPrivate: {"private", 64}, PtrGlobal: {"global", 64},
	PtrConstant: {"constant", 64}, PtrLocal: {"local", 64}, PtrGeneric: {"generic", 64},
	Image: {"image", 64}, Sampler: {"sampler", 32},
}

// Ptr returns the type of pointers into the space.
func (s Space) Ptr() Type { return PtrPrivate + Type(s) }

func (s Space) String() string { return s.Ptr().String() }

// IntType returns the integer type of 8, 16, 32 or 64 bits.
func IntType(bits int) Type {
	switch bits {
	case 8:
		return I8
	case 16:
		return I16
	case 32:
		return I32
	case 64:
		return I64
	}
	panic("ir: no integer type has " + strconv.Itoa(bits) + " bits")
}

// Vec returns the vector of n components of t's scalar type; 1 gives the scalar.
func (t Type) Vec(n int) Type { return t.Elem() | Type(n-1)<<8 }

// Elem returns the type of a component.
func (t Type) Elem() Type { return t & 0xff }

// Len returns the number of components, 1 for a scalar.
func (t Type) Len() int { return int(t>>8) + 1 }

// With returns the type with t's length and elem's components.
func (t Type) With(elem Type) Type { return t&^0xff | elem.Elem() }

// IsVector reports whether t has several components.
func (t Type) IsVector() bool { return t > 0xff }

// IsBool reports whether the components are truth values.
func (t Type) IsBool() bool { return t.Elem() == Bool }

// IsInt reports whether the components are integers.
func (t Type) IsInt() bool { return t.Elem() >= I8 && t.Elem() <= I64 }

// IsFloat reports whether the components are floating-point numbers.
func (t Type) IsFloat() bool { return t.Elem() == F32 || t.Elem() == F64 }

// IsPtr reports whether the components are pointers.
func (t Type) IsPtr() bool { return t.Elem() >= PtrPrivate && t.Elem() <= PtrGeneric }

// Space returns the address space of a pointer type.
func (t Type) Space() Space { return Space(t.Elem() - PtrPrivate) }

// Bits returns the width of one component.
func (t Type) Bits() int { return int(scalarTypes[t.Elem()].bits) }

// Size returns the bytes that a load or store of t touches: a 3-vector has no padding.
func (t Type) Size() int { return (t.Bits() + 7) / 8 * t.Len() }

// Mask returns the constant with all of a component's bits set.
func (t Type) Mask() uint64 { return ^uint64(0) >> (64 - t.Bits()) }

// Signed returns a component's bits as a signed number.
func (t Type) Signed(bits uint64) int64 {
	shift := 64 - t.Bits()
	return int64(bits<<shift) >> shift
}

// AsInt returns the integer type of the same shape.
func (t Type) AsInt() Type { return t.With(IntType(t.Bits())) }

func (t Type) valid() bool { return t.Elem() < numScalarTypes && t.Len() <= MaxLen }

func (t Type) String() string {
	if !t.valid() {
		return "type" + strconv.Itoa(int(t))
	}
	name := scalarTypes[t.Elem()].name
	if t.IsVector() {
		return name + "x" + strconv.Itoa(t.Len())
	}
	return name
}
