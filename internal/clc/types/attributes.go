package types

import (
	"fmt"
	"math"

	"github.com/trefoil/trefoil/internal/clc/source"
	"github.com/trefoil/trefoil/internal/clc/syntax"
	"github.com/trefoil/trefoil/internal/clc/token"
)

const (
	// maxAlignment bounds the aligned attribute. It is the size of a page.
	maxAlignment = 4096
	// largestAlignment is that of long16, and what a bare "aligned" means.
	largestAlignment = 128
)

// attributes is what the attributes of one declaration say.
type attributes struct {
	packed, overloadable, elementwise bool
	noInline, alwaysInline            bool
	unroll                            int32
	align                             int64
	vectorLength, vectorSize          int64
	kernel                            *kernelAttributes
}

type kernelAttributes struct {
	requiredSize [3]int
	text         string
}

// attribute adds an Attribute or AlignAs to a.
func (c *checker) attribute(n *syntax.Node, a *attributes) {
	name, known := token.Attribute(c.text(n.Name))
	if !known && n.Kind != syntax.AlignAs && (name != "elementwise" || !c.inLibrary()) {
		c.Warnf(n.Pos, "unknown attribute '%s' ignored", name)
		return
	}
	switch name {
	case "", "aligned":
		a.align = max(a.align, c.alignment(n))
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
		if a.unroll = UnrollFully; n.A != 0 {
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
		return largestAlignment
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
	if length > 1 && c.vector(elem.Kind, length) != nil {
		return c.qualified(c.vector(elem.Kind, length), elem.Qualifiers, elem.Space)
	}
	return c.badTypef(pos, "a vector has 2, 3, 4, 8 or 16 components of an integer or floating type")
}
