package types

import (
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// convert converts the rvalue e to the unqualified type t, which must be possible. It may reuse e.
func (c *checker) convert(e *Expr, t *Type) *Expr {
	switch from := e.Type; {
	case from == t || from.Kind == Invalid:
		return e
	case t.Kind == Invalid:
		return c.bad(e.Pos)
	case identical(from, t):
		e.Type = t
		return e
	case t.Kind == Vector && from.Kind != Vector:
		return c.node(Splat, e.Pos, t, c.convert(e, t.Elem))
	case t.Kind == Void:
	case e.Op == Const:
		e.Bits, e.Type = foldConvert(e.Bits, from, t), t
		return e
	case e.Op == Convert && e.X.Type.Kind == Bool && t.IsArithmetic():
		// A comparison's int is 0 or 1 in every type.
		return c.convert(e.X, t)
	}
	return c.node(Convert, e.Pos, t, e)
}

func promoted(t *Type) *Type {
	if t.IsInteger() && t.Kind < Int {
		return intType
	}
	return t
}

func (c *checker) promote(e *Expr) *Expr { return c.convert(e, promoted(e.Type)) }

// commonType applies the usual arithmetic conversions to two scalar types.
func commonType(a, b *Type) *Type {
	kind := max(a.Kind, b.Kind, Int)
	if (kind == Long || kind == ULong) && (strings.HasSuffix(a.twin, "long long") || strings.HasSuffix(b.twin, "long long")) {
		return longLong(kind)
	}
	return basic(kind)
}

// truth converts a scalar to bool.
func (c *checker) truth(e *Expr) *Expr {
	if !e.isBad() && !e.Type.isScalar() {
		return c.badf(e.Pos, "expression of scalar type required ('%s' invalid)", e.Type)
	}
	return c.convert(e, boolType)
}

// isNull reports whether e is a null pointer constant.
func (e *Expr) isNull() bool {
	return e.Op == Const && e.Bits == 0 && (e.Type.IsInteger() ||
		e.Type.Kind == Pointer && e.Type.Elem.Kind == Void && (e.Type.Elem.Space == Private || e.Type.Elem.Space == Generic))
}

// fit says how well an argument suits a parameter, from best to worst, as clang ranks overloads.
type fit uint8

const (
	exact fit = iota
	fromTwin
	toTwin
	addsQualifiers
	toGeneric
	byPromotion
	byConversion
	bySplat
	dropsQualifiers // this and the next two are allowed with a warning
	wrongPointee
	mixesPointerAndInteger
	changesSpace // this and the next are errors
	unfit
)

// fitOf says how the rvalue e converts implicitly to t.
func fitOf(e *Expr, t *Type) fit {
	switch from := e.Type; {
	case t.IsArithmetic() && from.IsArithmetic():
		switch {
		case from.Kind == t.Kind && from.twin == t.twin:
			return exact
		case from.Kind == t.Kind && t.twin == "":
			return fromTwin
		case from.Kind == t.Kind:
			return toTwin
		case t.Kind == Int && from.Kind < Int || t.Kind == Double && from.Kind == Float:
			return byPromotion
		}
		return byConversion
	case t.Kind == Vector && from.IsArithmetic():
		return bySplat
	case t.Kind == Pointer && e.isNull():
		return byConversion
	case t.Kind == Pointer && from.Kind == Pointer:
		return pointeeFit(from.Elem, t.Elem)
	case t.Kind == Bool && from.Kind == Pointer:
		return byConversion
	case t.Kind == Pointer && from.IsInteger() || t.IsInteger() && from.Kind == Pointer:
		return mixesPointerAndInteger
	case t.Kind == Sampler && from.IsInteger() && e.Op == Const || t.Kind == Event && e.isNull():
		return byConversion
	case identical(from, t):
		return exact
	}
	return unfit
}

// encloses reports whether a pointer into inner converts implicitly to a pointer into s.
func (s Space) encloses(inner Space) bool { return s == inner || s == Generic && inner != Constant }

func pointeeFit(from, to *Type) fit {
	same, dropped := identical(from, to), from.Qualifiers&^to.Qualifiers&^Restrict
	if to.Space == Constant {
		dropped &^= ConstQualified // nothing there can be written anyway
	}
	switch {
	case !to.Space.encloses(from.Space):
		return changesSpace
	case !same && from.Kind != Void && to.Kind != Void:
		for a, b := from, to; a.Kind == Pointer && b.Kind == Pointer; a, b = a.Elem, b.Elem {
			if a.Elem.Space != b.Elem.Space {
				return changesSpace
			}
		}
		return wrongPointee
	case dropped != 0:
		return dropsQualifiers
	case !same:
		return byConversion
	case from.Space != to.Space:
		return toGeneric
	case from.Qualifiers != to.Qualifiers:
		return addsQualifiers
	case !sameTwins(from, to):
		return toTwin
	}
	return exact
}

// purpose words a message about an implicit conversion: [1] is the target type, [2] the source.
type purpose string

const (
	assigning    purpose = "assigning to '%[1]s' from '%[2]s'"
	initialising purpose = "initializing '%[1]s' with an expression of type '%[2]s'"
	passing      purpose = "passing '%[2]s' to parameter of type '%[1]s'"
	returning    purpose = "returning '%[2]s' from a function with result type '%[1]s'"
)

// assignable converts the rvalue e to the unqualified type t as an assignment does.
func (c *checker) assignable(e *Expr, t *Type, why purpose) *Expr {
	if e.isBad() || t.Kind == Invalid {
		return c.bad(e.Pos)
	}
	switch fitOf(e, t) {
	case bySplat:
		return c.splat(e, t)
	case dropsQualifiers:
		c.WarnAsf("incompatible-pointer-types-discards-qualifiers", e.Pos, string(why)+" discards qualifiers", t, e.Type)
	case wrongPointee:
		c.WarnAsf(pointeeWarning(e.Type.Elem, t.Elem), e.Pos, "incompatible pointer types "+string(why), t, e.Type)
	case mixesPointerAndInteger:
		c.WarnAsf("int-conversion", e.Pos, "incompatible conversion between pointer and integer "+string(why), t, e.Type)
	case changesSpace:
		return c.badf(e.Pos, string(why)+" changes address space of pointer", t, e.Type)
	case unfit:
		if why == passing && t.Kind == Record && t.Layout.transparent {
			if union := c.toUnion(e, t); union != nil {
				return union
			}
		}
		c.Errorf(e.Pos, "incompatible types "+string(why), t, e.Type)
		if t.Kind == Vector && e.Type.Kind == Vector && t.Len == e.Type.Len {
			c.Notef(source.NoPos, "vectors are converted with convert_%s()", t.baseName(forMessage))
		}
		return c.bad(e.Pos)
	}
	return c.convert(e, t)
}

// pointeeWarning returns clang's name for the warning about pointers to two different types.
func pointeeWarning(a, b *Type) string {
	if a.IsInteger() && b.IsInteger() && a.size == b.size {
		return "pointer-sign"
	}
	return "incompatible-pointer-types"
}

// splat converts a scalar to a vector. Section 6.4.2 has true become -1 in every component.
func (c *checker) splat(e *Expr, t *Type) *Expr {
	if e.Type.Kind == Bool {
		e = c.unary(Negate, e.Pos, c.promote(e))
	}
	return c.convert(e, t)
}

func (c *checker) cast(n *syntax.Node) *Expr {
	t, operand := c.typeName(c.at(n.A)).unqualified(), c.at(n.B)
	if t.Scalar().Kind == Half {
		return c.badf(n.Pos, "casting to type '%s' is not allowed without cl_khr_fp16", t)
	}
	if t.Kind == Vector || t.Kind == Invalid {
		if e := c.vectorLiteralChain(n.Pos, t, operand); e != nil {
			return e
		}
	}
	e := c.value(operand)
	switch from := e.Type; {
	case from.Kind == Invalid || t.Kind == Invalid:
		return c.bad(n.Pos)
	case t.Kind == Void || identical(from, t) || t.IsArithmetic() && from.IsArithmetic():
	case castKeepsBits(from, t):
		return c.reinterpret(n.Pos, e, t)
	case t.Kind == Vector && from.IsArithmetic():
		return c.splat(e, t)
	case t.Kind == Vector && from.Kind == Vector:
		return c.badf(n.Pos, "invalid conversion between vector types '%s' and '%s'; use convert_%[3]s() or as_%[3]s()",
			t, from, t.baseName(forMessage))
	case t.Kind == Pointer && from.Kind == Pointer:
		if !t.Elem.Space.encloses(from.Elem.Space) && !from.Elem.Space.encloses(t.Elem.Space) && !e.isNull() {
			return c.badf(n.Pos, "casting '%s' to type '%s' changes address space of pointer", from, t)
		}
	case fitOf(e, t) == unfit:
		if union := c.toUnion(e, t); union != nil {
			return union
		}
		return c.badf(n.Pos, "cannot cast from type '%s' to type '%s'", from, t)
	}
	return c.convert(e, t)
}

// castKeepsBits reports whether a cast is between one of GCC's vectors and a vector or integer of its size.
func castKeepsBits(from, to *Type) bool {
	return from.size == to.size && (to.gnuVector && (from.Kind == Vector || from.IsInteger()) || from.gnuVector && to.IsInteger())
}

// reinterpret checks as_type(e).
func (c *checker) reinterpret(pos source.Pos, e *Expr, t *Type) *Expr {
	if e.Type.Kind == Pointer {
		e = c.convert(e, c.sizeType)
	}
	numeric := func(t *Type) bool { return t.Scalar().IsArithmetic() && t.Kind != Bool && t.Scalar().Kind != Half }
	switch {
	case e.isBad() || t.Kind == Invalid:
		return c.bad(pos)
	case !numeric(t) || !numeric(e.Type) || t.Scalar().Kind == Double && !c.hasDouble:
		return c.badf(pos, "cannot reinterpret '%s' as '%s'", e.Type, t)
	case t.size != e.Type.size:
		return c.badf(pos, "invalid reinterpretation: sizes of '%s' and '%s' must match", t, e.Type)
	case identical(t, e.Type):
		return e
	case e.Op == Const && t.Kind != Vector:
		return c.constant(pos, t, wrap(e.Bits, t))
	}
	return c.node(Reinterpret, pos, t, e)
}
