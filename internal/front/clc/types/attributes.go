package types

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

const (
	// maxAlignment bounds the aligned attribute. It is the largest page that systems commonly have.
	maxAlignment = 1 << 16
	// defaultAlignment is what a bare "aligned" means to clang and GCC, and so to a host that shares the struct.
	defaultAlignment = 16
)

// attributes is what the attributes of one declaration say.
type attributes struct {
	packed, overloadable, elementwise bool
	noInline, alwaysInline, weak      bool
	transparent, internal             bool
	space                             Space
	mode                              machineMode
	alias                             string // the symbol that "alias" or an asm label names
	unroll                            int32
	align                             int64
	vectorLength, vectorSize          int64
	kernel                            *kernelAttributes
}

type kernelAttributes struct {
	requiredSize [3]int
	text         string
}

func (c *checker) attributeList(first syntax.Ref, a *attributes) {
	for n := range c.each(first) {
		c.attribute(n, a)
	}
}

// attribute adds an Attribute, AlignAs or AssemblyLabel to a.
func (c *checker) attribute(n *syntax.Node, a *attributes) {
	name, class := token.Attribute(c.text(n.Name))
	if n.Kind == syntax.Attribute && n.Value == syntax.WrongVendor {
		class = token.UnknownAttribute
	}
	switch {
	case n.Kind == syntax.AlignAs:
		c.obeyAttribute(n, "aligned", a)
	case n.Kind == syntax.AssemblyLabel:
		c.obeyAttribute(n, "alias", a)
	case class == token.ObeyedAttribute || name == "elementwise" && c.inLibrary():
		c.obeyAttribute(n, name, a)
	case class == token.RefusedAttribute:
		c.Errorf(n.Pos, "attribute '%s' is not supported", name)
	case class == token.UnknownAttribute:
		c.WarnAsf("unknown-attributes", n.Pos, "unknown attribute '%s' ignored", name)
	}
}

func (c *checker) obeyAttribute(n *syntax.Node, name string, a *attributes) {
	switch name {
	case "aligned":
		a.align = max(a.align, c.alignment(n))
	case "mode":
		a.mode = c.machineMode(n)
	case "opencl_private", "opencl_global", "opencl_constant", "opencl_local":
		a.space = Space(slices.Index(spaceNames[:], strings.TrimPrefix(name, "opencl_")))
	case "transparent_union":
		a.transparent = true
	case "weak", "selectany", "common":
		a.weak = true
	case "internal_linkage":
		a.internal = true
	case "weakref":
		// Without an argument, it only goes with an "alias".
		if n.A != 0 {
			c.obeyAttribute(n, "alias", a)
		}
	case "alias":
		a.alias = c.stringValue(c.at(n.A))
		if a.alias == "" {
			c.Errorf(n.Pos, "expected the name of a symbol, as a string")
		}
	case "packed":
		a.packed = true
	case "overloadable":
		a.overloadable = true
	case "noinline":
		a.noInline = true
	case "always_inline":
		a.alwaysInline = true
	case "ext_vector_type":
		a.vectorLength = int64(c.positiveArguments(n, name, 1)[0])
	case "vector_size":
		a.vectorSize = int64(c.positiveArguments(n, name, 1)[0])
	case "opencl_unroll_hint":
		a.unroll = UnrollFully
		if n.A != 0 {
			a.unroll = int32(c.positiveArguments(n, name, 1)[0])
		}
	case "reqd_work_group_size", "work_group_size_hint", "vec_type_hint":
		c.kernelAttribute(n, name, a)
	case "elementwise":
		a.elementwise = true
	}
}

func (c *checker) alignment(n *syntax.Node) int64 {
	switch argument := c.at(n.A); argument.Kind {
	case syntax.None:
		return defaultAlignment
	case syntax.TypeName:
		return c.typeName(argument).Align()
	}
	e := c.integerConstant(c.at(n.A))
	switch {
	case e.isBad() || e.Bits == 0 && n.Kind == syntax.AlignAs:
	case e.Bits == 0 || e.Bits&(e.Bits-1) != 0:
		c.Errorf(e.Pos, "requested alignment is not a power of 2")
	case e.Bits > maxAlignment:
		c.Errorf(e.Pos, "requested alignment is above the limit of %d bytes", maxAlignment)
	default:
		return int64(e.Bits)
	}
	return 0
}

// positiveArguments returns an attribute's count arguments, or zeros after an error.
func (c *checker) positiveArguments(n *syntax.Node, name string, count int) (values [3]int) {
	if c.length(n.A) != count {
		c.Errorf(n.Pos, "'%s' attribute requires exactly %d %s", name, count, plural(count, "argument"))
		return values
	}
	for i, r := 0, n.A; r != 0; i, r = i+1, c.at(r).Next {
		switch e := c.integerConstant(c.at(r)); {
		case e.isBad():
		case e.Bits == 0 || e.Bits > math.MaxInt32:
			c.Errorf(e.Pos, "'%s' attribute requires a positive 32-bit integer", name)
		default:
			values[i] = int(e.Bits)
		}
	}
	return values
}

func plural(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

func (c *checker) kernelAttribute(n *syntax.Node, name string, a *attributes) {
	var k kernelAttributes
	if a.kernel != nil {
		k = *a.kernel
		k.text += " "
	}
	a.kernel = &k
	if name == "vec_type_hint" {
		k.text += name + "(" + c.vectorTypeHint(n) + ")"
		return
	}
	size := c.positiveArguments(n, name, 3)
	k.text += fmt.Sprintf("%s(%d,%d,%d)", name, size[0], size[1], size[2])
	if name == "reqd_work_group_size" {
		k.requiredSize = size
	}
}

func (c *checker) vectorTypeHint(n *syntax.Node) string {
	if argument := c.at(n.A); argument.Kind == syntax.TypeName && argument.Next == 0 {
		if t := c.typeName(argument); t.Kind == Invalid || t.Scalar().IsArithmetic() && t.Kind != Bool {
			return t.baseName(forArgument)
		}
	}
	c.Errorf(n.Pos, "'vec_type_hint' attribute requires a scalar or vector type")
	return ""
}

// vectorByAttribute applies ext_vector_type or vector_size.
func (c *checker) vectorByAttribute(pos source.Pos, elem *Type, a *attributes) *Type {
	length := a.vectorLength
	if length == 0 && elem.IsArithmetic() && a.vectorSize%elem.size == 0 {
		length = a.vectorSize / elem.size
	}
	if t := c.trueVector(elem.Kind, length); t != nil {
		t = c.altered(t, func(t *Type) { t.gnuVector = a.vectorLength == 0 })
		return c.qualified(t, elem.Qualifiers, elem.Space)
	}
	return c.badTypef(pos, "a vector has 1 to %d components of an integer or floating type", maxVectorLength)
}

// machineMode is the argument of the attribute "mode": GCC's name for a size of integer or float.
type machineMode struct {
	size   int64 // of one component; 0 if there is no such attribute
	length int64
	float  bool
}

func (c *checker) machineMode(n *syntax.Node) machineMode {
	name, _ := token.Attribute(c.text(c.at(n.A).Name))
	scalar, length := name, 1
	if rest, isVector := strings.CutPrefix(name, "V"); isVector {
		scalar = strings.TrimLeft(rest, "0123456789")
		length, _ = strconv.Atoi(strings.TrimSuffix(rest, scalar))
	}
	sizes := map[string]int64{
		"QI": 1, "byte": 1, "HI": 2, "SI": 4, "DI": 8, "word": c.sizeType.size, "pointer": c.sizeType.size, "SF": 4, "DF": 8,
	}
	if sizes[scalar] == 0 || c.vector(Int, int64(length)) == nil {
		c.Errorf(n.Pos, "unsupported machine mode '%s'", name)
		return machineMode{}
	}
	return machineMode{sizes[scalar], int64(length), strings.HasSuffix(scalar, "F")}
}

// withMode returns the type that has the size of a mode, and the sign and qualifiers of t.
func (c *checker) withMode(pos source.Pos, t *Type, mode machineMode) *Type {
	elem, kind := t.Scalar(), signedOfSize(mode.size)
	switch {
	case t.Kind == Invalid:
		return t
	case !elem.IsArithmetic() || elem.IsFloating() != mode.float:
		return c.badTypef(pos, "type of machine mode does not match type '%s'", t)
	case mode.float && mode.size == doubleType.size && c.hasDouble:
		kind = Double
	case mode.float && mode.size == doubleType.size:
		return c.badTypef(pos, "use of type 'double' requires cl_khr_fp64 support")
	case mode.float:
		kind = Float
	case !elem.IsSigned():
		kind++
	}
	sized := c.qualified(basic(kind), t.Qualifiers, t.Space)
	switch {
	case t.Kind == Vector:
		return c.vectorByAttribute(pos, sized, &attributes{vectorSize: t.size})
	case mode.length > 1:
		return c.vectorByAttribute(pos, sized, &attributes{vectorSize: mode.length * mode.size})
	}
	return sized
}
