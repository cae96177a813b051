package types

import (
	"bytes"
	"math"
	"strings"

	"github.com/trefoil/trefoil/internal/clc/source"
	"github.com/trefoil/trefoil/internal/clc/syntax"
	"github.com/trefoil/trefoil/internal/clc/token"
)

const (
	gnuPrefix       = "__builtin_"
	intrinsicPrefix = "__ir_"
)

// specialCall checks a call that no function could stand for. It returns nil for any other name.
func (c *checker) specialCall(pos source.Pos, name string, first syntax.Ref) *Expr {
	if rest, ok := strings.CutPrefix(name, "as_"); ok {
		if t := c.languageType(rest); t != nil {
			return c.withArguments(pos, name, first, 1, func(a []*Expr) *Expr { return c.reinterpret(pos, a[0], t) })
		}
	}
	if rest, ok := strings.CutPrefix(name, gnuPrefix); ok {
		return c.gnuCall(pos, name, rest, first)
	}
	if rest, ok := strings.CutPrefix(name, intrinsicPrefix); ok && c.inLibrary() {
		return c.intrinsic(pos, rest, first)
	}
	for _, space := range [...]Space{Global, Local, Private} {
		if c.hasGeneric && strings.HasPrefix(name, "to_") && name[len("to_"):] == space.String() {
			return c.withArguments(pos, name, first, 1, func(a []*Expr) *Expr { return c.toSpace(pos, a[0], space) })
		}
	}
	if name == "printf" {
		return c.printf(pos, first)
	}
	return nil
}

// withArguments checks a list of count expressions, and passes them on if all is well.
func (c *checker) withArguments(pos source.Pos, name string, first syntax.Ref, count int, build func([]*Expr) *Expr) *Expr {
	arguments, ok := c.arguments(first)
	if !ok || !c.countArguments(pos, name, len(arguments), count) {
		return c.bad(pos)
	}
	return build(arguments)
}

func (c *checker) toSpace(pos source.Pos, pointer *Expr, space Space) *Expr {
	if pointer.Type.Kind != Pointer || !Generic.encloses(pointer.Type.Elem.Space) {
		return c.badf(pointer.Pos, "invalid argument of type '%s' to 'to_%s': it must convert to a generic pointer", pointer.Type, space)
	}
	target := pointer.Type.Elem
	generic := c.convert(pointer, c.pointerTo(c.qualified(target, 0, Generic)))
	return c.node(ToSpace, pos, c.pointerTo(c.qualified(target, 0, space)), generic)
}

func (c *checker) printf(pos source.Pos, first syntax.Ref) *Expr {
	arguments, ok := c.arguments(first)
	if !ok || !c.countArguments(pos, "printf", min(len(arguments), 1), 1) {
		return c.bad(pos)
	}
	for i, argument := range arguments {
		switch t := argument.Type; {
		case t.Kind == Float && c.hasDouble:
			arguments[i] = c.convert(argument, doubleType)
		case t.isScalar() || t.Kind == Vector:
			arguments[i] = c.promote(argument)
		default:
			return c.badf(argument.Pos, "cannot pass a value of type '%s' to printf", t)
		}
	}
	format, rest := arguments[0].beforePointerCasts(), arguments[1:]
	if format.Op != Conditional {
		return c.printWith(pos, format, rest)
	}
	// Each format gets a call of its own, so the arguments are evaluated beforehand.
	before := c.nothing(pos)
	for i, argument := range rest {
		if _, literal := argument.StringLiteral(); !literal {
			var save *Expr
			save, rest[i] = c.twice(argument)
			before = c.pair(Comma, pos, save.Type, before, save)
		}
	}
	return c.pair(Comma, pos, intType, before, c.printWith(pos, format, rest))
}

// printWith makes a Printf, or a choice among them if the format is a choice among strings.
func (c *checker) printWith(pos source.Pos, format *Expr, arguments []*Expr) *Expr {
	format = format.beforePointerCasts()
	if format.Op == Conditional && c.spend(pos, len(arguments)*exprEffort, "choices of format") {
		return c.choose(pos, format.X, c.printWith(pos, format.Y, arguments), c.printWith(pos, format.Z, arguments))
	}
	var address staticValue
	if format.Type.Kind != Pointer || !c.evaluate(format, &address) || address.target == nil ||
		address.target.Type.Space != Constant || !address.target.initialised {
		return c.badf(format.Pos, "the format of printf must be a string in the constant address space that is known at compile time")
	}
	data := address.target.Data
	text, _, _ := bytes.Cut(data[min(address.lanes[0], uint64(len(data))):], []byte{0})
	e := c.node(Printf, pos, intType, nil)
	e.Text, e.List = string(text), arguments
	return e
}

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
		return c.typeName(n).Unqualified()
	}
	switch short {
	case "types_compatible_p":
		if s, t := typeArgument(a), typeArgument(b); s.Kind != Invalid && t.Kind != Invalid {
			return c.constant(pos, intType, boolBits(Identical(s, t)))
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
	if len(arguments) > 3 && arguments[0].Type.Kind == Vector && Identical(arguments[0].Type, arguments[1].Type) {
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

// intrinsic checks __ir_ followed by name. Package lower knows which names exist.
func (c *checker) intrinsic(pos source.Pos, name string, first syntax.Ref) *Expr {
	arguments, ok := c.arguments(first)
	if !ok {
		return c.bad(pos)
	}
	result, params, literals := c.intrinsicType(name, arguments)
	if !c.countArguments(pos, intrinsicPrefix+name, len(arguments), len(params)) {
		return c.bad(pos)
	}
	for i := range arguments {
		if arguments[i] = c.assignable(arguments[i], params[i], passing); i < literals && arguments[i].Op != Const {
			return c.badf(arguments[i].Pos, "this argument of %s%s must be a constant", intrinsicPrefix, name)
		}
	}
	e := c.node(Intrinsic, pos, result, nil)
	e.Text, e.List = name, arguments
	return e
}

// intrinsicType returns an intrinsic's signature, and how many of its first arguments are literal.
func (c *checker) intrinsicType(name string, arguments []*Expr) (result *Type, params []*Type, literals int) {
	t := intType
	if len(arguments) > 0 {
		t = arguments[0].Type
	}
	switch name {
	case "halftofloat":
		return c.vector(Float, t.components()), []*Type{c.vector(UShort, t.components())}, 0
	case "floattohalf":
		return c.vector(UShort, t.components()), []*Type{c.vector(Float, t.components())}, 0
	case "workitem":
		return basic(ULong), []*Type{uintType, uintType}, 2
	case "barrier", "fence":
		return voidType, []*Type{uintType}, 0
	case "subgroupbarrier":
		return voidType, nil, 0
	case "subgroupshuffle":
		return t, []*Type{t, uintType}, 0
	case "imagedata":
		return c.pointerTo(c.qualified(voidType, 0, Global)), []*Type{t}, 0
	case "samplerbits":
		return uintType, []*Type{basic(Sampler)}, 0
	case "atomic":
		pointer := c.pointerTo(c.qualified(intType, 0, Generic))
		if len(arguments) > 1 && arguments[1].Type.Kind == Pointer {
			pointer = arguments[1].Type
		}
		t = held(pointer.Elem)
		return t, []*Type{uintType, pointer, t, t}, 1
	}
	for range max(len(arguments), 1) {
		params = append(params, t)
	}
	return t, params, 0
}
