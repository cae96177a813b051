package types

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
)

// Kind is the kind of a type. An enumeration is the integer type that holds it.
type Kind uint8

// The kinds. The arithmetic ones are in order of conversion rank.
const (
	Invalid Kind = iota
	Void
	Bool // one byte in memory, 0 or 1
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half // only stored: no rvalue has this type
	Float
	Double
	Sampler // four bytes of CLK_ bits
	Event   // eight bytes, as the library has it on every target
	Image   // as wide as a pointer
	Vector
	Pointer
	Array
	Record // a struct or union
	Atomic // an Elem that only built-ins and initialisers touch
	Function
)

// Space is an address space.
type Space uint8

// The address spaces. NoSpace is that of rvalues; every object and pointee has another.
const (
	NoSpace Space = iota
	Private
	Global
	Constant
	Local
	Generic
)

var spaceNames = [...]string{"", "private", "global", "constant", "local", "generic"}

func (s Space) String() string { return spaceNames[s] }

// Qualifiers is a set of type qualifiers.
type Qualifiers uint8

// The qualifiers.
const (
	ConstQualified Qualifiers = 1 << iota
	Volatile
	Restrict
)

// Access is an image's access qualifier.
type Access uint8

// The access qualifiers.
const (
	ReadOnly Access = iota
	WriteOnly
	ReadWrite
)

var accessNames = [...]string{"read_only", "write_only", "read_write"}

// Shape tells the image types apart.
type Shape uint8

// The image shapes.
const (
	Image1D Shape = iota
	Image1DArray
	Image1DBuffer
	Image2D
	Image2DArray
	Image3D
	Image2DDepth
	Image2DArrayDepth
)

var shapeNames = [...]string{
	"image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t", "image2d_array_t", "image3d_t",
	"image2d_depth_t", "image2d_array_depth_t",
}

// Type is a C type with its qualifiers. Types never change once made, and are not interned:
// compare them with identical.
type Type struct {
	Kind Kind
	// Qualifiers and Space are those of an object of this type, so a pointer's target space is
	// Elem.Space. An array has its elements'.
	Qualifiers Qualifiers
	Space      Space
	Access     Access // of an Image
	Shape      Shape  // of an Image
	// addressSized marks size_t and its kin, whose width in the library may differ from the target's.
	addressSized bool
	// gnuVector marks a Vector made by vector_size, whose casts keep the bits as GCC's do.
	gnuVector bool
	// origin is the space of the operand of typeof. A pointer to the type points there, as in
	// clang, but a variable of the type is a private copy.
	origin Space
	depth  uint8 // of nested derivations
	align  int32
	size   int64
	// Len counts the components of a Vector or the elements of an Array; -1 if unknown.
	Len int64
	// Elem is what a Vector, Array or Atomic holds, what a Pointer points at, or a Function's result.
	Elem *Type
	// Layout describes a Record.
	Layout *Layout

	name string // of the typedef or enumeration that the source used
	// twin names the C type, where that is not the usual one of its Kind: "signed char", "long long",
	// "long double" or an enumeration. Only overloads and questions about types tell twins apart.
	twin      string
	plain     *Type // the type without qualifiers and space, or nil if this is it
	signature *signature
	// forward is set for an enumeration that is declared but not yet defined.
	forward *forwardEnum
}

// Layout is the definition of a struct or union.
type Layout struct {
	Tag    string
	Union  bool
	Fields []Field
	// Overlaps is set if members share bytes: in a union, or in a struct with an anonymous one.
	Overlaps bool

	typedefName        string // the first, which tells overloads apart if there is no Tag
	complete, defining bool
	transparent        bool // a union that, as a parameter, takes a value of any member's type
	// declared holds the attributes of declarations that came before the definition.
	declared      attributes
	hasConst      bool // a member, however deep, cannot be assigned
	depth         uint8
	size, align   int64
	byName        map[string]int // the field that is, or holds, each member
	unfitArgument *Field         // a member, however deep, that no kernel's argument may have
}

// Field is a member of a record. An anonymous struct or union has no Name.
type Field struct {
	Name   string
	Pos    source.Pos
	Type   *Type
	Offset int64
	align  int64
}

// signature holds the parameters of a function type.
type signature struct {
	params   []*Var
	variadic bool
}

// Size returns the size in bytes. That of a 3-vector is that of a 4-vector.
func (t *Type) Size() int64 {
	if t.Kind == Record {
		return t.Layout.size
	}
	return t.size
}

// Align returns the alignment in bytes.
func (t *Type) Align() int64 {
	if t.Kind == Record && t.align == 0 {
		return max(t.Layout.align, 1)
	}
	return max(int64(t.align), 1)
}

// IsInteger reports whether t is a scalar integer type, bool included.
func (t *Type) IsInteger() bool { return t.Kind >= Bool && t.Kind <= ULong }

// IsFloating reports whether t is half, float or double.
func (t *Type) IsFloating() bool { return t.Kind >= Half && t.Kind <= Double }

// IsArithmetic reports whether t is a scalar integer or floating type.
func (t *Type) IsArithmetic() bool { return t.Kind >= Bool && t.Kind <= Double }

// IsSigned reports whether t is a signed scalar integer type.
func (t *Type) IsSigned() bool {
	return t.Kind == Char || t.Kind == Short || t.Kind == Int || t.Kind == Long
}

// IsAggregate reports whether t is an array or a record.
func (t *Type) IsAggregate() bool { return t.Kind == Array || t.Kind == Record }

// Scalar returns the element type of a vector, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == Vector {
		return t.Elem
	}
	return t
}

// unqualified returns t without its qualifiers and address space.
func (t *Type) unqualified() *Type {
	if t.plain != nil {
		return t.plain
	}
	return t
}

func (t *Type) isScalar() bool { return t.IsArithmetic() || t.Kind == Pointer }

func (t *Type) isOpaque() bool { return t.Kind >= Sampler && t.Kind <= Image }

func (t *Type) isComplete() bool {
	switch t.Kind {
	case Void, Function:
		return false
	case Array:
		return t.Len >= 0
	case Record:
		return t.Layout.complete
	}
	return t.forward == nil
}

// isFlexible reports whether t is an array of unknown length, such as a flexible array member.
func (t *Type) isFlexible() bool { return t.Kind == Array && t.Len < 0 }

// innermost returns the element type of an array of any rank, and any other type itself.
func (t *Type) innermost() *Type {
	for t.Kind == Array {
		t = t.Elem
	}
	return t
}

// identical reports whether a and b are the same type, apart from their own qualifiers and spaces.
func identical(a, b *Type) bool {
	if a == b {
		return true
	}
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case Image:
		return a.Shape == b.Shape && a.Access == b.Access
	case Vector, Atomic:
		return a.Len == b.Len && a.Elem.Kind == b.Elem.Kind
	case Pointer:
		return a.Elem.Qualifiers == b.Elem.Qualifiers && a.Elem.Space == b.Elem.Space && identical(a.Elem, b.Elem)
	case Array:
		return (a.Len == b.Len || a.Len < 0 || b.Len < 0) && identical(a.Elem, b.Elem)
	case Record:
		return a.Layout == b.Layout
	case Function:
		return identical(a.Elem, b.Elem) && sameParams(a.signature.params, b.signature.params)
	}
	return true
}

// sameTwins reports whether two identical types are also the same type in C.
func sameTwins(a, b *Type) bool {
	for a.Kind == Pointer || a.Kind == Array {
		a, b = a.Elem, b.Elem
	}
	return a.twin == b.twin
}

// compatible is C's rule for the same type, by which an enumeration is also the integer type that holds it.
func compatible(a, b *Type) bool {
	isEnumOf := func(a, b *Type) bool { return strings.HasPrefix(a.twin, "enum ") && b.twin == "" }
	return identical(a, b) && (sameTwins(a, b) || isEnumOf(a, b) || isEnumOf(b, a))
}

// sameOverload reports whether two lists of parameters belong to one overload.
func sameOverload(a, b []*Var) bool {
	return slices.EqualFunc(a, b, func(a, b *Var) bool { return identical(a.Type, b.Type) && sameTwins(a.Type, b.Type) })
}

func sameParams(a, b []*Var) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if !identical(a[i].Type, b[i].Type) {
			return false
		}
	}
	return true
}

var kindNames = [...]string{
	"<error>", "void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
	"half", "float", "double", "sampler_t", "event_t",
}

// spelling chooses how a type is written.
type spelling uint8

const (
	forMessage  spelling = iota // typedef names and every qualifier
	forSymbol                   // no typedef names
	forArgument                 // typedef names, and no qualifiers
)

// String writes the type as a diagnostic shows it.
func (t *Type) String() string { return t.spell(forMessage, "") }

// ArgumentName returns the answer to CL_KERNEL_ARG_TYPE_NAME, such as "uint*".
func (t *Type) ArgumentName() string { return t.spell(forArgument, "") }

// spell writes t around inner, the part of an abstract declarator made so far.
func (t *Type) spell(how spelling, inner string) string {
	named := t.name != "" && how != forSymbol
	switch {
	case named:
	case t.Kind == Pointer:
		if how != forArgument {
			inner = strings.TrimSuffix(t.qualifierWords(how)+inner, " ")
		}
		if t.Elem.Kind == Array && (t.Elem.name == "" || how == forSymbol) {
			return t.Elem.spell(how, "(*"+inner+")")
		}
		return t.Elem.spell(how, "*"+inner)
	case t.Kind == Array && t.Len < 0:
		return t.Elem.spell(how, inner+"[]")
	case t.Kind == Array:
		return t.Elem.spell(how, inner+"["+strconv.FormatInt(t.Len, 10)+"]")
	case t.Kind == Function:
		return t.Elem.spell(how, inner+spellParams(t.signature.params, how))
	}
	text := t.name
	if !named {
		text = t.baseName(how)
	}
	if how != forArgument {
		text = t.qualifierWords(how) + text
	}
	if how == forMessage && inner != "" && inner[0] != '[' {
		text += " "
	}
	return text + inner
}

func (t *Type) baseName(how spelling) string {
	switch t.Kind {
	case Vector:
		return kindNames[t.Elem.Kind] + strconv.Itoa(int(t.Len))
	case Atomic:
		return "atomic_" + kindNames[t.Elem.Kind]
	case Image:
		if how == forArgument {
			return shapeNames[t.Shape]
		}
		return accessNames[t.Access] + " " + shapeNames[t.Shape]
	case Record:
		if how == forSymbol && t.Layout.Tag == "" {
			return cmp.Or(t.Layout.typedefName, t.Layout.String())
		}
		return t.Layout.String()
	}
	if how == forSymbol && t.twin != "" {
		return t.twin
	}
	return kindNames[t.Kind]
}

func (l *Layout) String() string {
	keyword := "struct "
	if l.Union {
		keyword = "union "
	}
	if l.Tag == "" {
		return keyword + "(unnamed)"
	}
	return keyword + l.Tag
}

// qualifierWords returns t's own qualifiers, each followed by a space.
func (t *Type) qualifierWords(how spelling) string {
	words := ""
	if t.Qualifiers&ConstQualified != 0 {
		words += "const "
	}
	if t.Qualifiers&Volatile != 0 {
		words += "volatile "
	}
	if t.Qualifiers&Restrict != 0 {
		words += "restrict "
	}
	if t.Space == NoSpace {
		return words
	}
	if how == forMessage {
		words += "__"
	}
	return words + t.Space.String() + " "
}

func spellParams(params []*Var, how spelling) string {
	var text strings.Builder
	text.WriteByte('(')
	for i, p := range params {
		if i > 0 {
			text.WriteByte(',')
			if how == forMessage {
				text.WriteByte(' ')
			}
		}
		text.WriteString(p.Type.unqualified().spell(how, ""))
	}
	text.WriteByte(')')
	return text.String()
}
