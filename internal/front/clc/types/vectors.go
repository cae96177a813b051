package types

import (
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// vectorLiteralChain checks the operand n of a cast to the vector type t, if it starts with a
// parenthesis: in (float4)(a, b).x the suffix applies to the literal. Otherwise it returns nil.
func (c *checker) vectorLiteralChain(pos source.Pos, t *Type, n *syntax.Node) *Expr {
	switch n.Kind {
	case syntax.Paren:
		return c.vectorLiteral(pos, t, c.at(n.A))
	case syntax.Postfix, syntax.Index, syntax.Member:
		if x := c.vectorLiteralChain(pos, t, c.at(n.A)); x != nil {
			return c.suffix(n, x)
		}
	}
	return nil
}

func (c *checker) vectorLiteral(pos source.Pos, t *Type, list *syntax.Node) *Expr {
	count := 1
	for n := list; n.Kind == syntax.Binary && n.Op == token.Comma; n = c.at(n.A) {
		count++
	}
	parts := c.commaOperands(c.exprLists.take(count)[:0], list)
	switch only := parts[0]; {
	case count > 1:
	case castKeepsBits(only.Type, t):
		return c.reinterpret(pos, only, t)
	case only.Type.IsArithmetic():
		return c.convert(only, t)
	}
	return c.compose(pos, t, parts)
}

// commaOperands appends the values of the expressions that commas separate in n.
func (c *checker) commaOperands(values []*Expr, n *syntax.Node) []*Expr {
	if n.Kind == syntax.Binary && n.Op == token.Comma {
		values, n = c.commaOperands(values, c.at(n.A)), c.at(n.B)
	}
	return append(values, c.value(n))
}

func (c *checker) compose(pos source.Pos, t *Type, parts []*Expr) *Expr {
	if t.Kind == Invalid {
		return c.bad(pos)
	}
	var length int64
	for i, part := range parts {
		if part.Type.Kind != Vector {
			parts[i] = c.assignable(part, t.Elem, initialising)
		} else if part.Type.Elem.Kind != t.Elem.Kind {
			parts[i] = c.assignable(part, c.trueVector(t.Elem.Kind, part.Type.Len), initialising)
		}
		if parts[i].isBad() {
			return parts[i]
		}
		length += part.Type.components()
	}
	switch {
	case length != t.Len:
		return c.badf(pos, "wrong number of elements in vector initialization (expected %d elements, have %d)", t.Len, length)
	case len(parts) == 1:
		return c.convert(parts[0], t)
	}
	e := c.node(Compose, pos, t, nil)
	e.List = parts
	return e
}

// laneNumbers holds the byte i at index i, so that runs of components need no allocation.
const laneNumbers = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f"

// halfLanes returns the components that .lo, .hi, .even or .odd selects, or "" for another name.
func halfLanes(name string, length int64) string {
	half := (length + 1) / 2
	switch name {
	case "lo":
		return laneNumbers[:half]
	case "hi":
		return laneNumbers[half : 2*half]
	case "even":
		return "\x00\x02\x04\x06\x08\x0a\x0c\x0e"[:half]
	case "odd":
		return "\x01\x03\x05\x07\x09\x0b\x0d\x0f"[:half]
	}
	return ""
}

func (c *checker) swizzle(n *syntax.Node, x *Expr) *Expr {
	name := c.text(n.Name)
	if lanes := halfLanes(name, x.Type.Len); lanes != "" {
		return c.selectLanes(n.Pos, x, lanes)
	}
	letters, alphabet := name, "xyzw"
	if name[0]|0x20 == 's' && len(name) > 1 {
		letters, alphabet = strings.ToLower(name[1:]), "0123456789abcdef"
	} else if strings.IndexByte(alphabet, name[0]) < 0 {
		alphabet = "rgba"
	}
	lanes := make([]byte, 0, len(laneNumbers))
	for i := range len(letters) {
		lane := strings.IndexByte(alphabet, letters[i])
		if lane < 0 {
			return c.badf(n.Pos, "illegal vector component name '%s'", name)
		}
		if int64(lane) >= x.Type.Len {
			return c.badf(n.Pos, "vector component access exceeds type '%s'", x.Type.unqualified())
		}
		lanes = append(lanes, byte(lane))
	}
	if len(lanes) > 1 && !slices.Contains(vectorLengths[:], int64(len(lanes))) {
		return c.badf(n.Pos, "vector component access has invalid length %d; supported: 1, 2, 3, 4, 8, 16", len(lanes))
	}
	return c.selectLanes(n.Pos, x, string(lanes))
}

func (c *checker) selectLanes(pos source.Pos, x *Expr, lanes string) *Expr {
	t := c.vector(x.Type.Elem.Kind, int64(len(lanes)))
	if x.Op == Lanes {
		through := []byte(lanes)
		for i, lane := range through {
			through[i] = byte(x.X.Type.Len)
			if int(lane) < len(x.Text) {
				through[i] = x.Text[lane]
			}
		}
		x, lanes = x.X, string(through)
	}
	e := c.node(Swizzle, pos, t, x)
	e.Text = lanes
	if x.isLvalue() {
		e.Op, e.Type = Lanes, c.qualified(t, x.Type.Qualifiers, x.Type.Space)
	}
	return e
}

// component checks vector[index].
func (c *checker) component(pos source.Pos, x, index *Expr) *Expr {
	if index.Op == Const {
		lane := index.Bits % uint64(x.Type.Len)
		// Clang has no such warning, so under -Werror it would refuse programs that clang builds.
		if lane != index.Bits && !c.Options.WarningsAreErrors {
			c.Warnf(index.Pos, "index %d is outside the vector type '%s'", int64(index.Bits), x.Type.unqualified())
		}
		return c.selectLanes(pos, x, laneNumbers[lane:lane+1])
	}
	index = c.convert(index, intType)
	if x.Op == Lanes {
		x, index = x.X, c.pair(Extract, pos, intType, c.laneVector(pos, x.Text), index)
	}
	if x.isLvalue() {
		return c.pair(LaneAt, pos, c.qualified(x.Type.Elem, x.Type.Qualifiers, x.Type.Space), x, index)
	}
	return c.pair(Extract, pos, x.Type.Elem, x, index)
}

// laneVector returns component numbers as a vector of ints.
func (c *checker) laneVector(pos source.Pos, lanes string) *Expr {
	parts := c.exprLists.take(len(lanes))
	for i := range parts {
		parts[i] = c.constant(pos, intType, uint64(lanes[i]))
	}
	return c.compose(pos, c.vector(Int, int64(len(lanes))), parts)
}

func repeatsLane(lanes string) bool {
	for i := range len(lanes) {
		if strings.IndexByte(lanes[:i], lanes[i]) >= 0 {
			return true
		}
	}
	return false
}

// maskType returns the type of a comparison of vectors of type t.
func (c *checker) maskType(t *Type) *Type { return c.trueVector(signedOfSize(t.Elem.size), t.Len) }

// commonVector returns the type that two operands, of which one is a vector, convert to.
// Section 6.4.6 has the rules.
func (c *checker) commonVector(pos source.Pos, a, b *Type) *Type {
	vector, other := a, b
	if a.Kind != Vector {
		vector, other = b, a
	}
	switch {
	case other.Kind == Vector && !identical(a, b):
		return c.badTypef(pos, "implicit conversions between vector types ('%s' and '%s') are not permitted", a, b)
	case other.Kind == Vector:
	case !other.IsArithmetic():
		return c.badTypef(pos, "cannot convert between vector and non-scalar values ('%s' and '%s')", a, b)
	case vector.gnuVector && (other.IsInteger() || vector.Elem.IsFloating()):
		// GCC's vectors take any scalar that fits, so that "bytes + 1" needs no cast.
	case other.Kind > vector.Elem.Kind:
		return c.badTypef(pos, "scalar operand type has greater rank than the type of the vector element ('%s' and '%s')", a, b)
	}
	return vector
}

// vectorSelect checks condition ? y : z for a vector condition.
func (c *checker) vectorSelect(pos source.Pos, condition, y, z *Expr) *Expr {
	var t *Type
	switch {
	case y.Type.Kind == Vector || z.Type.Kind == Vector:
		t = c.commonVector(pos, y.Type, z.Type)
	case y.Type.IsArithmetic() && z.Type.IsArithmetic():
		t = c.trueVector(max(y.Type.Kind, z.Type.Kind, Char), condition.Type.Len)
	default:
		t = c.badTypef(pos, "incompatible operand types ('%s' and '%s') for a vector condition", y.Type, z.Type)
	}
	if t.Kind == Invalid {
		return c.bad(pos)
	}
	if t.Len != condition.Type.Len || t.size != condition.Type.size {
		return c.badf(pos, "vector condition type '%s' and result type '%s' differ in the number or size of elements", condition.Type, t)
	}
	e := c.pair(Select, pos, t, condition, c.convert(y, t))
	e.Z = c.convert(z, t)
	return e
}
