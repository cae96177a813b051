package types

import (
	"math"
	"strings"

	"github.com/trefoil/trefoil/internal/clc/source"
	"github.com/trefoil/trefoil/internal/clc/syntax"
	"github.com/trefoil/trefoil/internal/clc/token"
)

const gnuPrefix = "__builtin_"

// gnuAlias returns the built-in that a name such as __builtin_fabsf stands for, if there is one.
func (c *checker) gnuAlias(name string) (alias, signatures string) {
	alias, ok := strings.CutPrefix(name, gnuPrefix)
	if !ok {
		return name, ""
	}
	if c.builtinOverloads(alias) == "" {
		alias = strings.TrimSuffix(alias, "f")
	}
	return alias, c.builtinOverloads(alias)
}

// gnuCall checks a call of __builtin_ followed by short, or returns nil if it is none of the checker's.
func (c *checker) gnuCall(pos source.Pos, name, short string, first syntax.Ref) *Expr {
	with := func(count int, build func([]*Expr) *Expr) *Expr {
		return c.withArguments(pos, name, first, count, build)
	}
	floating := func(count int, t *Type, value float64) *Expr {
		if !c.hasDouble {
			t = floatType
		}
		return with(count, func([]*Expr) *Expr { return c.constant(pos, t, floatBits(value, t)) })
	}
	// The quiet NaN with no payload: Go's own has one.
	nan := math.Float64frombits(0x7ff8 << 48)
	switch short {
	case "inf", "huge_val":
		return floating(0, doubleType, math.Inf(1))
	case "inff", "huge_valf":
		return floating(0, floatType, math.Inf(1))
	case "nan":
		return floating(1, doubleType, nan)
	case "nanf":
		return floating(1, floatType, nan)
	case "expect":
		return with(2, func(a []*Expr) *Expr { return c.assignable(a[0], basic(Long), passing) })
	case "assume":
		return with(1, func([]*Expr) *Expr { return c.nothing(pos) })
	case "prefetch":
		return with(min(max(c.length(first), 1), 3), func(a []*Expr) *Expr { return c.convert(a[0], voidType) })
	case "unreachable":
		return with(0, func([]*Expr) *Expr { return c.nothing(pos) })
	case "constant_p":
		return with(1, func(a []*Expr) *Expr { return c.constant(pos, intType, boolBits(a[0].Op == Const)) })
	case "shufflevector":
		return c.shuffleVector(pos, first)
	case "choose_expr":
		return c.chooseExpression(pos, name, first)
	case "offsetof", "astype", "convertvector", "types_compatible_p":
		if !c.countArguments(pos, name, c.length(first), 2) {
			return c.bad(pos)
		}
		return c.gnuTypeCall(pos, short, c.at(first), c.at(c.at(first).Next))
	}
	return nil
}

func (c *checker) nothing(pos source.Pos) *Expr {
	return c.convert(c.constant(pos, intType, 0), voidType)
}

func (c *checker) chooseExpression(pos source.Pos, name string, first syntax.Ref) *Expr {
	if !c.countArguments(pos, name, c.length(first), 3) {
		return c.bad(pos)
	}
	chosen := c.at(c.at(first).Next)
	if c.integerConstant(c.at(first)).Bits == 0 {
		chosen = c.at(chosen.Next)
	}
	return c.object(chosen)
}

// gnuTypeCall checks the GNU built-ins that take a type and one more argument.
func (c *checker) gnuTypeCall(pos source.Pos, short string, a, b *syntax.Node) *Expr {
	typeArgument := func(n *syntax.Node) *Type {
		if n.Kind != syntax.TypeName {
			return c.badTypef(n.Pos, "expected a type")
		}
		return c.typeName(n).unqualified()
	}
	switch short {
	case "types_compatible_p":
		if s, t := typeArgument(a), typeArgument(b); s.Kind != Invalid && t.Kind != Invalid {
			return c.constant(pos, intType, boolBits(identical(s, t)))
		}
		return c.bad(pos)
	case "offsetof":
		if t, offset := c.offsetOf(typeArgument(a), b); t.Kind != Invalid {
			return c.constant(pos, c.sizeType, uint64(offset))
		}
		return c.bad(pos)
	}
	x, t := c.value(a), typeArgument(b)
	if short == "astype" || x.isBad() || t.Kind == Invalid {
		return c.reinterpret(pos, x, t)
	}
	if x.Type.Kind != Vector || t.Kind != Vector || t.Len != x.Type.Len || t.Elem.Kind == Half {
		return c.badf(pos, "__builtin_convertvector cannot convert '%s' to '%s'", x.Type, t)
	}
	return c.convert(x, t)
}

// offsetOf follows a member designator, such as a.b[2], from the start of whole.
func (c *checker) offsetOf(whole *Type, n *syntax.Node) (*Type, int64) {
	var start int64
	if n.Kind == syntax.Index || n.Kind == syntax.Member && n.Op == token.Dot {
		whole, start = c.offsetOf(whole, c.at(n.A))
	} else if n.Kind != syntax.Ident {
		return c.badTypef(n.Pos, "expected a member designator"), 0
	}
	switch {
	case whole.Kind == Invalid:
		return whole, 0
	case n.Kind == syntax.Index && whole.Kind == Array:
		return whole.Elem, start + int64(c.integerConstant(c.at(n.B)).Bits)*whole.Elem.Size()
	case n.Kind != syntax.Index && whole.Kind == Record && whole.isComplete():
		t, offset := c.member(whole, n)
		return t, start + offset
	}
	return c.badTypef(n.Pos, "offsetof cannot select that from type '%s'", whole), 0
}

// shuffleVector checks __builtin_shufflevector(a, b, index...).
func (c *checker) shuffleVector(pos source.Pos, first syntax.Ref) *Expr {
	arguments, ok := c.arguments(first)
	if !ok {
		return c.bad(pos)
	}
	var t *Type
	if len(arguments) > 3 && arguments[0].Type.Kind == Vector && identical(arguments[0].Type, arguments[1].Type) {
		t = c.vector(arguments[0].Type.Elem.Kind, int64(len(arguments)-2))
	}
	if t == nil {
		return c.badf(pos, "__builtin_shufflevector takes two vectors of one type, and 2, 3, 4, 8 or 16 indexes")
	}
	length := uint64(arguments[0].Type.Len)
	saveA, a := c.twice(arguments[0])
	saveB, b := c.twice(arguments[1])
	parts := arguments[2:]
	for i, index := range parts {
		if index.Op != Const || !index.Type.IsInteger() || index.Bits+1 > 2*length {
			return c.badf(index.Pos, "index for __builtin_shufflevector must be a constant below %d, or -1", 2*length)
		}
		from, lane := a, index.Bits%length
		if index.Bits >= length {
			from = b
		}
		parts[i] = c.selectLanes(pos, from, laneNumbers[lane:lane+1])
	}
	return c.pair(Comma, pos, t, saveA, c.pair(Comma, pos, t, saveB, c.compose(pos, t, parts)))
}
