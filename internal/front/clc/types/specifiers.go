package types

import (
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

const (
	// MaxTypeNesting bounds how deeply pointers, arrays and records nest in one type.
	MaxTypeNesting = 200
	// maxObjectSize bounds the size of a type, far below where sums of sizes could overflow.
	maxObjectSize = 1 << 40
)

// specifiers is what the words ahead of a declaration's declarators say.
type specifiers struct {
	base           *Type
	storage        syntax.Keyword
	inline, kernel bool
	// inferred is set for __auto_type, which leaves base an int that has only the right qualifiers.
	inferred   bool
	hasAccess  bool
	access     Access
	attributes attributes
}

// typeWords counts the keywords that make up an arithmetic type.
type typeWords [syntax.KeyUnsigned + 1]uint8

func (c *checker) specifiers(declaration *syntax.Node) specifiers {
	var s specifiers
	var words typeWords
	var q qualifierSet
	for n := range c.each(declaration.A) {
		switch keyword := syntax.Keyword(n.Value); {
		case n.Kind == syntax.Attribute || n.Kind == syntax.AlignAs:
			c.attribute(n, &s.attributes)
		case n.Kind != syntax.Word:
			if s.base != nil {
				c.Errorf(n.Pos, "cannot combine with previous type '%s'; is a ';' missing?", s.base)
			}
			s.base = c.namedType(n, n.Next == 0 && declaration.B == 0)
		case keyword <= syntax.KeyUnsigned:
			words[keyword] = min(words[keyword]+1, 3)
		case keyword <= syntax.KeyGeneric:
			c.qualifier(n, &q)
		default:
			c.otherSpecifier(n, &s)
		}
	}
	switch {
	case s.inferred && (s.base != nil || words != typeWords{} || declaration.Kind != syntax.Declaration):
		s.base = c.badTypef(declaration.Pos, "'__auto_type' stands alone, and declares only variables")
	case s.inferred:
		s.base = intType
	case s.base == nil:
		s.base = c.arithmeticType(declaration.Pos, words)
	case words != typeWords{} && s.base.Kind != Invalid:
		c.Errorf(declaration.Pos, "cannot combine type '%s' with another type specifier", s.base)
	}
	if s.base.Scalar().Kind == Double && !c.hasDouble {
		s.base = c.badTypef(declaration.Pos, "use of type '%s' requires cl_khr_fp64 support", s.base)
	}
	if s.attributes.space != NoSpace {
		s.base = c.applyQualifiers(declaration.Pos, s.base, qualifierSet{space: s.attributes.space})
	}
	if s.hasAccess {
		s.base = c.withAccess(declaration.Pos, s.base, s.access)
	}
	s.base = c.applyQualifiers(declaration.Pos, s.base, q)
	return s
}

func (c *checker) otherSpecifier(n *syntax.Node, s *specifiers) {
	switch keyword := syntax.Keyword(n.Value); keyword {
	case syntax.KeyReadOnly, syntax.KeyWriteOnly, syntax.KeyReadWrite:
		access := Access(keyword - syntax.KeyReadOnly)
		if s.hasAccess && s.access != access {
			c.Errorf(n.Pos, "multiple access qualifiers")
		}
		s.hasAccess, s.access = true, access
	case syntax.KeyInline:
		s.inline = true
	case syntax.KeyAutoType:
		s.inferred = true
	case syntax.KeyKernel:
		s.kernel = true
	case syntax.KeyAuto, syntax.KeyRegister:
		c.Errorf(n.Pos, "OpenCL C does not support the '%s' storage class specifier", keyword)
	case syntax.KeyTypedef, syntax.KeyExtern, syntax.KeyStatic:
		if s.storage != syntax.NotKeyword && s.storage != keyword {
			c.Errorf(n.Pos, "cannot combine with previous '%s' declaration specifier", s.storage)
		}
		s.storage = keyword
	}
}

func (c *checker) withAccess(pos source.Pos, t *Type, access Access) *Type {
	switch {
	case t.Kind == Invalid:
		return t
	case t.Kind != Image:
		c.Errorf(pos, "access qualifier can only be used for an image type")
		return t
	case access == ReadWrite && c.Options.Version < options.CL20:
		c.Errorf(pos, "access qualifier 'read_write' needs -cl-std=CL3.0")
	case access == ReadWrite && c.Options.Version > options.CL20 && !c.Target.Has("__opencl_c_read_write_images"):
		c.Errorf(pos, "access qualifier 'read_write' requires __opencl_c_read_write_images support")
	}
	return c.altered(t, func(t *Type) { t.Access = access })
}

// arithmeticType returns the type that keywords such as "unsigned long int" name.
func (c *checker) arithmeticType(pos source.Pos, words typeWords) *Type {
	if words == (typeWords{}) {
		c.WarnAsf("implicit-int", pos, "type specifier missing, defaults to 'int'")
		return intType
	}
	signed, unsigned := words[syntax.KeySigned] > 0, words[syntax.KeyUnsigned] > 0
	words[syntax.KeySigned], words[syntax.KeyUnsigned] = 0, 0
	if words[syntax.KeyInt] == 1 && words[syntax.KeyShort]+words[syntax.KeyLong] > 0 {
		words[syntax.KeyInt] = 0
	}
	extraLong := words[syntax.KeyLong]+words[syntax.KeyDouble] == 2 && words[syntax.KeyLong] > 0
	if extraLong {
		words[syntax.KeyLong]--
	}
	kinds := [...]Kind{
		syntax.KeyVoid: Void, syntax.KeyBool: Bool, syntax.KeyChar: Char, syntax.KeyShort: Short, syntax.KeyInt: Int,
		syntax.KeyLong: Long, syntax.KeyHalf: Half, syntax.KeyFloat: Float, syntax.KeyDouble: Double,
	}
	kind, total := Int, uint8(0)
	for keyword, k := range kinds {
		if words[keyword] > 0 {
			kind, total = k, total+words[keyword]
		}
	}
	if total > 1 || signed && unsigned || (signed || unsigned) && !basic(kind).IsSigned() {
		return c.badTypef(pos, "invalid combination of type specifiers")
	}
	if unsigned {
		kind++
	}
	switch {
	case extraLong && kind == Double:
		return longDoubleType
	case extraLong:
		return longLong(kind)
	case signed && kind == Char:
		return signedCharType
	}
	return basic(kind)
}

// namedType returns the type of a TypedefName, Tagged or TypeOf. A tag that stands alone is declared anew.
func (c *checker) namedType(n *syntax.Node, alone bool) *Type {
	switch {
	case n.Kind == syntax.TypeOf && syntax.Keyword(n.Value) == syntax.KeyTypeOfUnqualified:
		return c.unevaluatedOperand(c.at(n.A)).Type.unqualified()
	case n.Kind == syntax.TypeOf:
		return c.typeOf(c.at(n.A))
	case n.Kind == syntax.Tagged && syntax.Keyword(n.Value) == syntax.KeyEnum:
		return c.enumeration(n)
	case n.Kind == syntax.Tagged:
		return c.record(n, alone)
	}
	b := c.lookup(n.Name)
	if b.kind != boundTypedef {
		c.unknownType(n)
		return invalidType
	}
	if (b.typ.Kind == Image || b.typ.Kind == Sampler) && !c.Target.Images {
		return c.badTypef(n.Pos, "use of type '%s' requires a device with image support", c.text(n.Name))
	}
	return b.typ
}

// typeOf returns the type of a TypeName or of an unevaluated expression.
func (c *checker) typeOf(n *syntax.Node) *Type {
	t := c.unevaluatedOperand(n).Type
	if n.Kind == syntax.TypeName {
		return t
	}
	// The copy that "typeof(p[0]) x" declares must not be in p's space.
	origin := t.Space
	if origin == Private {
		origin = NoSpace
	}
	return c.altered(c.qualified(t.unqualified(), t.Qualifiers, NoSpace), func(t *Type) { t.origin = origin })
}

func (c *checker) typeName(n *syntax.Node) *Type {
	s := c.specifiers(n)
	if s.storage != syntax.NotKeyword || s.inline || s.kernel {
		c.Errorf(n.Pos, "type name does not allow a storage class or function specifier")
	}
	t, _ := c.declarator(&s, c.at(n.B))
	return t
}

type qualifierSet struct {
	qualifiers Qualifiers
	space      Space
}

func (c *checker) qualifier(n *syntax.Node, q *qualifierSet) {
	switch keyword := syntax.Keyword(n.Value); {
	case keyword <= syntax.KeyRestrict:
		q.qualifiers |= 1 << (keyword - syntax.KeyConst)
	case keyword > syntax.KeyGeneric:
		c.Errorf(n.Pos, "access qualifier can only be used for an image type")
	case keyword == syntax.KeyGeneric && !c.hasGeneric:
		c.Errorf(n.Pos, "the generic address space needs -cl-std=CL3.0 and a device that has it")
	default:
		space := Private + Space(keyword-syntax.KeyPrivate)
		if q.space != NoSpace && q.space != space {
			c.Errorf(n.Pos, "multiple address spaces specified for type")
		}
		q.space = space
	}
}

func (c *checker) qualifierList(first syntax.Ref) (q qualifierSet) {
	for n := range c.each(first) {
		c.qualifier(n, &q)
	}
	return q
}

func (c *checker) applyQualifiers(pos source.Pos, t *Type, q qualifierSet) *Type {
	if q.space != NoSpace && t.Space != NoSpace && q.space != t.Space {
		c.Errorf(pos, "multiple address spaces specified for type")
	}
	if kind := t.innermost().Kind; q.qualifiers&Restrict != 0 && kind != Pointer && kind != Invalid {
		c.Errorf(pos, "restrict requires a pointer ('%s' is invalid)", t)
	}
	return c.qualified(t, q.qualifiers, q.space)
}

// declarator returns the type and attributes of what a Declarator declares.
func (c *checker) declarator(s *specifiers, d *syntax.Node) (*Type, attributes) {
	a := s.attributes
	c.attributeList(d.B, &a)
	t := s.base
	if a.space != s.attributes.space {
		t = c.badTypef(d.Pos, "an attribute that names an address space must stand among the specifiers")
	}
	if a.mode.size != 0 {
		t = c.withMode(d.Pos, t, a.mode)
	}
	if a.vectorLength != 0 || a.vectorSize != 0 {
		t = c.vectorByAttribute(d.Pos, t, &a)
	}
	for n := range c.each(d.A) {
		switch {
		case n.Kind == syntax.FunctionOf:
			t = c.functionType(n, t)
		case t.Kind == Invalid:
		case t.nesting() >= MaxTypeNesting:
			t = c.tooDeep(n.Pos)
		case n.Kind == syntax.PointerTo:
			t = c.applyQualifiers(n.Pos, c.pointerType(n.Pos, t), c.qualifierList(n.A))
		default:
			t = c.arrayType(n, t)
		}
	}
	return t, a
}

func (c *checker) tooDeep(pos source.Pos) *Type {
	return c.badTypef(pos, "type is nested deeper than the limit of %d levels", MaxTypeNesting)
}

// pointerType returns a pointer to target, which is in the default space unless it names one.
func (c *checker) pointerType(pos source.Pos, target *Type) *Type {
	switch {
	case target.Kind == Function:
		return c.badTypef(pos, "pointers to functions are not allowed")
	case target.Kind == Image || target.Kind == Sampler:
		return c.badTypef(pos, "pointer to type '%s' is invalid in OpenCL", target)
	case target.Space == NoSpace && target.origin != NoSpace:
		target = c.qualified(target, 0, target.origin)
	case target.Space == NoSpace && c.hasGeneric:
		target = c.qualified(target, 0, Generic)
	case target.Space == NoSpace:
		target = c.qualified(target, 0, Private)
	}
	return c.pointerTo(target)
}

func (c *checker) arrayType(n *syntax.Node, elem *Type) *Type {
	switch {
	case elem.Kind == Image || elem.Kind == Sampler || elem.Kind == Function:
		return c.badTypef(n.Pos, "array of '%s' type is invalid in OpenCL", elem)
	case !elem.isComplete():
		return c.badTypef(n.Pos, "array has incomplete element type '%s'", elem)
	case n.A == 0:
		return c.arrayOf(elem, -1)
	}
	size := c.value(c.at(n.A))
	switch {
	case size.isBad():
		return invalidType
	case !size.Type.IsInteger():
		return c.badTypef(size.Pos, "size of array has non-integer type '%s'", size.Type)
	case size.Op != Const:
		return c.badTypef(size.Pos, "variable length arrays are not supported in OpenCL")
	case size.isNegative():
		return c.badTypef(size.Pos, "array size is negative")
	case size.Bits > c.maxLength(elem):
		return c.badTypef(size.Pos, "array is too large (%d elements)", size.Bits)
	}
	return c.arrayOf(elem, int64(size.Bits))
}

func (c *checker) maxSize() int64 {
	return min(maxObjectSize, int64(1)<<min(c.Target.AddressBits, 62)-1)
}

func (c *checker) maxLength(elem *Type) uint64 { return uint64(c.maxSize() / max(elem.Size(), 1)) }

func (c *checker) functionType(n *syntax.Node, result *Type) *Type {
	switch {
	case result.Kind == Array || result.Kind == Function || result.Kind == Image || result.Kind == Sampler:
		result = c.badTypef(n.Pos, "function cannot return type '%s'", result)
	case result.Scalar().Kind == Half:
		result = c.badTypef(n.Pos, "declaring function return value of type '%s' is not allowed; did you forget * ?", result)
	case result.Space != NoSpace:
		c.Errorf(n.Pos, "return value cannot be qualified with address space")
	}
	s := &signature{params: make([]*Var, 0, c.length(n.A)), variadic: n.Value == syntax.Variadic}
	outer := c.openScope()
	for p := range c.each(n.A) {
		v := c.parameter(p)
		if v.Type.Kind == Void {
			if cap(s.params) == 1 && v.Name == "" && !s.variadic {
				break
			}
			v.Type = c.badTypef(v.Pos, "'void' must be the first and only parameter, and have no name")
		}
		s.params = append(s.params, v)
	}
	c.closeScope(outer)
	return c.types.add(Type{Kind: Function, Elem: result.unqualified(), signature: s})
}

func (c *checker) parameter(n *syntax.Node) *Var {
	s, d := c.specifiers(n), c.at(n.B)
	if s.storage != syntax.NotKeyword || s.inline || s.kernel {
		c.Errorf(n.Pos, "invalid storage class or function specifier on a parameter")
	}
	t, a := c.declarator(&s, d)
	switch {
	case t.Kind == Array || t.Kind == Function:
		t = c.adjustedParameter(d, t)
	case t.Scalar().Kind == Half:
		t = c.badTypef(d.Pos, "declaring function parameter of type '%s' is not allowed; did you forget * ?", t)
	case t.Space != NoSpace && t.Space != Private:
		t = c.badTypef(d.Pos, "parameter may not be qualified with an address space")
	}
	v := c.vars.add(Var{Name: c.text(d.Name), Pos: d.Pos, Type: c.qualified(t, 0, Private), Align: max(t.Align(), a.align)})
	if d.Name != 0 {
		c.bindOnce(binding{kind: boundVariable, name: d.Name, pos: d.Pos, variable: v})
	}
	return v
}

// adjustedParameter returns the pointer type that an array parameter has.
func (c *checker) adjustedParameter(d *syntax.Node, t *Type) *Type {
	if t.Kind == Function {
		return c.pointerType(d.Pos, t)
	}
	var inBrackets syntax.Ref
	for n := range c.each(d.A) {
		inBrackets = n.B
	}
	return c.applyQualifiers(d.Pos, c.pointerType(d.Pos, t.Elem), c.qualifierList(inBrackets))
}
