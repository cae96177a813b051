package types

import (
	"bytes"
	"strings"

	"github.com/trefoil/trefoil/internal/clc/source"
	"github.com/trefoil/trefoil/internal/clc/syntax"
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
		if !argument.isStringLiteral() {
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
