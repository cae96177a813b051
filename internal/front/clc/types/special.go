package types

import (
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// specialCall checks a call that no function could stand for. It returns nil for any other name.
func (c *checker) specialCall(pos source.Pos, name string, first syntax.Ref) *Expr {
	if rest, ok := strings.CutPrefix(name, "as_"); ok {
		if t := c.languageType(rest); t != nil {
			return c.withArguments(pos, name, first, 1, func(a []*Expr) *Expr { return c.reinterpret(pos, a[0], t) })
		}
	}
	if rest, ok := strings.CutPrefix(name, gnuPrefix); ok {
		return c.gnuBuiltin(pos, rest, first)
	}
	if rest, ok := strings.CutPrefix(name, intrinsicPrefix); ok && c.inLibrary() {
		return c.intrinsic(pos, rest, first)
	}
	for _, space := range [...]Space{Global, Local, Private} {
		if c.hasGeneric && strings.HasPrefix(name, "to_") && name[len("to_"):] == space.String() {
			return c.withArguments(pos, name, first, 1, func(a []*Expr) *Expr { return c.toSpace(pos, a[0], space) })
		}
	}
	if plain := openCLAtomic(c.Library, name); plain != "" {
		return c.withArguments(pos, name, first, c.length(first), func(a []*Expr) *Expr { return c.callLibrary(pos, plain, a...) })
	}
	switch name {
	case "printf":
		return c.printf(pos, first)
	case "__arithmetic_fence":
		// Only the terms of one expression fuse, so a pass through a variable keeps these apart.
		return c.withArguments(pos, name, first, 1, func(a []*Expr) *Expr {
			fenced, _ := c.twice(a[0])
			return fenced
		})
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
	if format := arguments[0]; format.Type.Kind != Pointer {
		return c.badf(format.Pos, "the format of printf must be a string, not a value of type '%s'", format.Type)
	}
	e := c.node(Printf, pos, intType, nil)
	e.List = arguments
	return e
}
