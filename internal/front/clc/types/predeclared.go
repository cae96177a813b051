package types

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/options"
)

var basicTypes = [...]Type{
	{Kind: Invalid, size: 1, align: 1}, {Kind: Void, size: 1, align: 1}, {Kind: Bool, size: 1, align: 1},
	{Kind: Char, size: 1, align: 1}, {Kind: UChar, size: 1, align: 1},
	{Kind: Short, size: 2, align: 2}, {Kind: UShort, size: 2, align: 2},
	{Kind: Int, size: 4, align: 4}, {Kind: UInt, size: 4, align: 4},
	{Kind: Long, size: 8, align: 8}, {Kind: ULong, size: 8, align: 8},
	{Kind: Half, size: 2, align: 2}, {Kind: Float, size: 4, align: 4}, {Kind: Double, size: 8, align: 8},
	{Kind: Sampler, size: 4, align: 4}, {Kind: Event, size: 8, align: 8},
}

var (
	invalidType = &basicTypes[Invalid]
	voidType    = &basicTypes[Void]
	boolType    = &basicTypes[Bool]
	intType     = &basicTypes[Int]
	uintType    = &basicTypes[UInt]
	floatType   = &basicTypes[Float]
	doubleType  = &basicTypes[Double]
)

func basic(kind Kind) *Type { return &basicTypes[kind] }

// widestFloat returns double, or float on a device without it.
func (c *checker) widestFloat() *Type {
	if c.hasDouble {
		return doubleType
	}
	return floatType
}

// longLong returns the twin of long or ulong. OpenCL C reserves "long long" for 128 bits, but the
// programs that use it come from C and mean 64.
func longLong(kind Kind) *Type { return &longLongTypes[kind-Long] }

var (
	longLongTypes = [...]Type{
		{Kind: Long, size: 8, align: 8, twin: "long long"}, {Kind: ULong, size: 8, align: 8, twin: "unsigned long long"},
	}
	signedCharType = &Type{Kind: Char, size: 1, align: 1, twin: "signed char"}
	longDoubleType = &Type{Kind: Double, size: 8, align: 8, twin: "long double"}
)

// signedOfSize returns the signed integer kind of 1, 2, 4 or 8 bytes.
func signedOfSize(size int64) Kind {
	kind := Char
	for basic(kind).size < size {
		kind += Short - Char
	}
	return kind
}

// vectorLengths are those of OpenCL's named types. An attribute may give any other up to maxVectorLength.
var vectorLengths = [...]int64{2, 3, 4, 8, 16}

const maxVectorLength = 16

// vector returns the type of length components of a kind: a scalar for 1, and nil if there is none.
func (c *checker) vector(kind Kind, length int64) *Type {
	if length == 1 {
		return basic(kind)
	}
	return c.trueVector(kind, length)
}

// trueVector is like vector, but gives a Vector even for one component. Its size is padded to a power of two.
func (c *checker) trueVector(kind Kind, length int64) *Type {
	if length < 1 || length > maxVectorLength || kind < Char || kind > Double {
		return nil
	}
	if c.vectors[kind][length] == nil {
		size := basic(kind).size << bits.Len64(uint64(length-1))
		c.vectors[kind][length] = c.types.add(Type{Kind: Vector, Len: length, Elem: basic(kind), size: size, align: int32(size)})
	}
	return c.vectors[kind][length]
}

// components returns the length of a vector, and 1 for any other type.
func (t *Type) components() int64 {
	if t.Kind == Vector {
		return t.Len
	}
	return 1
}

// addressWide returns t with the size and alignment of a pointer.
func (c *checker) addressWide(t Type) *Type {
	t.size = int64(c.Target.AddressBits / 8)
	t.align = int32(t.size)
	return c.types.add(t)
}

func (c *checker) addressInteger(name string, signed bool) *Type {
	kind := signedOfSize(int64(c.Target.AddressBits / 8))
	if !signed {
		kind++
	}
	return c.addressWide(Type{Kind: kind, name: name, addressSized: true})
}

func (c *checker) pointerTo(elem *Type) *Type {
	return c.addressWide(Type{Kind: Pointer, Elem: elem, depth: elem.nesting() + 1})
}

func (c *checker) arrayOf(elem *Type, length int64) *Type {
	t := c.types.add(Type{
		Kind: Array, Qualifiers: elem.Qualifiers, Space: elem.Space, Len: length, Elem: elem,
		size: roundUp(max(length, 0)*elem.Size(), elem.Align()), align: int32(elem.Align()), depth: elem.nesting() + 1,
	})
	if elem.plain != nil {
		t.plain = c.arrayOf(elem.plain, length)
	}
	return t
}

func (c *checker) atomic(elem *Type) *Type {
	return c.types.add(Type{Kind: Atomic, Elem: elem, size: elem.size, align: elem.align})
}

func (t *Type) nesting() uint8 {
	if t.Kind == Record {
		return t.Layout.depth
	}
	return t.depth
}

// qualified returns t with more qualifiers and, unless space is NoSpace, in that space.
func (c *checker) qualified(t *Type, qualifiers Qualifiers, space Space) *Type {
	if space == NoSpace {
		space = t.Space
	}
	qualifiers |= t.Qualifiers
	if qualifiers == t.Qualifiers && space == t.Space || t.Kind == Invalid {
		return t
	}
	q := c.copyOf(t)
	q.Qualifiers, q.Space, q.plain = qualifiers, space, t.unqualified()
	if t.Kind == Array {
		q.Elem = c.qualified(t.Elem, qualifiers, space)
	}
	return q
}

func (c *checker) copyOf(t *Type) *Type {
	duplicate := c.types.add(*t)
	if t.forward != nil {
		t.forward.copies = append(t.forward.copies, duplicate)
	}
	return duplicate
}

// altered returns a copy of t, changed along with its unqualified form.
func (c *checker) altered(t *Type, change func(*Type)) *Type {
	altered := c.copyOf(t)
	change(altered)
	if t.plain != nil {
		altered.plain = c.altered(t.plain, change)
	}
	return altered
}

// numericType returns the scalar or vector type that has a name such as "uint" or "float4", or nil.
func (c *checker) numericType(name string) *Type {
	scalar := strings.TrimRight(name, "0123456789")
	kind := slices.Index(kindNames[:Double+1], scalar)
	if kind < int(Char) {
		return nil
	}
	if scalar == name {
		return basic(Kind(kind))
	}
	length, err := strconv.Atoi(name[len(scalar):])
	if err != nil || !slices.Contains(vectorLengths[:], int64(length)) || name[len(scalar)] == '0' {
		return nil
	}
	return c.vector(Kind(kind), int64(length))
}

// languageType returns the type that OpenCL C gives a name, or nil.
func (c *checker) languageType(name string) *Type {
	switch name {
	case "size_t":
		return c.sizeType
	case "ptrdiff_t":
		return c.differenceType
	case "intptr_t", "uintptr_t":
		return c.addressInteger(name, name == "intptr_t")
	case "__fp16", "_Float16":
		return basic(Half)
	case "sampler_t":
		return basic(Sampler)
	case "event_t":
		return basic(Event)
	case "cl_mem_fence_flags":
		return c.named(uintType, name)
	}
	if shape := slices.Index(shapeNames[:], name); shape >= 0 {
		return c.addressWide(Type{Kind: Image, Shape: Shape(shape)})
	}
	if c.Options.Version >= options.CL20 {
		if t := c.atomicsType(name); t != nil {
			return t
		}
	}
	return c.numericType(name)
}

func (c *checker) atomicsType(name string) *Type {
	switch name {
	case "memory_order", "memory_scope":
		return c.named(uintType, name)
	case "atomic_flag":
		return c.named(c.atomic(intType), name)
	}
	if held, ok := strings.CutPrefix(name, "atomic_"); ok && !strings.HasPrefix(held, "atomic_") {
		if t := c.languageType(held); t != nil && t.IsArithmetic() && t.size >= 4 && (t.name == "" || t.addressSized) {
			return c.named(c.atomic(basic(t.Kind)), name)
		}
	}
	return nil
}

func (c *checker) named(t *Type, name string) *Type {
	return c.altered(t, func(t *Type) { t.name = name })
}

// memoryEnumerators has clang's values.
var memoryEnumerators = [...]struct {
	name  string
	value uint64
}{
	{"memory_order_relaxed", 0}, {"memory_order_acquire", 2}, {"memory_order_release", 3},
	{"memory_order_acq_rel", 4}, {"memory_order_seq_cst", 5},
	{"memory_scope_work_item", 0}, {"memory_scope_work_group", 1}, {"memory_scope_device", 2},
	{"memory_scope_all_svm_devices", 3}, {"memory_scope_all_devices", 3}, {"memory_scope_sub_group", 4},
}

func (c *checker) languageBinding(name string) binding {
	if t := c.languageType(name); t != nil {
		return binding{kind: boundTypedef, typ: t}
	}
	if c.Options.Version >= options.CL20 && strings.HasPrefix(name, "memory_") {
		for _, e := range memoryEnumerators {
			if e.name == name {
				return binding{kind: boundEnumerator, typ: intType, value: e.value}
			}
		}
	}
	return binding{}
}

// languageTypeNames ranges over the names of the commoner types, for suggestions.
func languageTypeNames(yield func(string) bool) {
	names := append([]string{"void", "bool", "size_t", "ptrdiff_t", "sampler_t", "event_t"}, shapeNames[:]...)
	for _, scalar := range kindNames[Char : Double+1] {
		names = append(names, scalar)
		for _, length := range vectorLengths {
			names = append(names, scalar+strconv.FormatInt(length, 10))
		}
	}
	slices.Values(names)(yield)
}
