package types

import (
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

const intrinsicPrefix = "__ir_"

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
		arguments[i] = c.assignable(arguments[i], params[i], passing)
		if i < literals && arguments[i].Op != Const {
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
	case "usecoordinate":
		return voidType, []*Type{t, intType, uintType}, 0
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
