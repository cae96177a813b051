package types

import (
	"math"

	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// forwardEnum is an enumeration that was named before its definition, as GNU C allows. Its integer
// type is not known until then, so the definition rewrites every copy that typedefs and qualifiers made.
type forwardEnum struct{ copies []*Type }

func (c *checker) enumeration(n *syntax.Node) *Type {
	var earlier binding
	if b := c.visibleTag(n, n.A != 0); b != nil {
		earlier = *b
	}
	if earlier.typ != nil && n.A == 0 {
		return earlier.typ
	}
	t := c.enumerationType(n)
	if n.Name == 0 {
		firstEnumerator := c.at(c.at(n.A).A)
		return c.altered(t, func(t *Type) { t.twin = "enum " + c.text(firstEnumerator.Name) })
	}
	name := "enum " + c.text(n.Name)
	t = c.altered(t, func(t *Type) { t.name, t.twin = name, name })
	if n.A == 0 && n.C == 0 {
		t.forward = &forwardEnum{copies: []*Type{t}}
	}
	if earlier.typ != nil && earlier.typ.forward != nil {
		for _, u := range earlier.typ.forward.copies {
			u.Kind, u.size, u.align, u.forward = t.Kind, t.size, t.align, nil
		}
	}
	c.bind(binding{kind: boundEnumTag, name: n.Name, pos: n.Pos, typ: t, defined: n.A != 0})
	return t
}

// enumerationType binds the enumerators of n, if it has any, and returns the type that holds them.
func (c *checker) enumerationType(n *syntax.Node) *Type {
	var t *Type
	if n.C != 0 {
		t = c.typeName(c.at(n.C)).unqualified()
		if !t.IsInteger() {
			return c.badTypef(n.Pos, "non-integral type '%s' is an invalid underlying type", t)
		}
	}
	lowest, highest := c.enumerators(c.at(n.A).A, t)
	var a attributes
	c.attributeList(n.B, &a)
	switch {
	case t != nil:
	case a.packed:
		t = basic(holding(lowest, highest, Char, lowest < 0))
	default:
		t = basic(holding(lowest, highest, Int, lowest < 0))
	}
	if a.mode.size != 0 {
		t = c.withMode(n.Pos, t, a.mode)
	}
	if a.align != 0 {
		t = c.altered(t, func(t *Type) { t.align = int32(a.align) })
	}
	return t
}

// enumerators binds a list of them, and returns the range of their values and 0. They have the
// type fixed, or if that is nil the first from int on that holds them.
func (c *checker) enumerators(first syntax.Ref, fixed *Type) (lowest int64, highest uint64) {
	var next uint64
	negative := false
	for enumerator := range c.each(first) {
		if enumerator.A != 0 {
			e := c.integerConstant(c.at(enumerator.A))
			next, negative = e.Bits, e.isNegative()
		}
		t := basic(holding(0, next, Int, true))
		if negative {
			lowest, t = min(lowest, int64(next)), basic(holding(int64(next), 0, Int, true))
		} else {
			highest = max(highest, next)
		}
		if fixed != nil {
			t = fixed
		}
		c.bindOnce(binding{kind: boundEnumerator, name: enumerator.Name, pos: enumerator.Pos, typ: t, value: wrap(next, t)})
		next++
		negative = negative && next != 0
	}
	return lowest, highest
}

// holding returns the first integer kind, from the signed one narrowest on, that holds a range.
func holding(lowest int64, highest uint64, narrowest Kind, maybeSigned bool) Kind {
	for kind := narrowest; kind < ULong; kind++ {
		unused := 64 - 8*basic(kind).size
		if basic(kind).IsSigned() {
			if maybeSigned && lowest >= math.MinInt64>>unused && highest <= math.MaxInt64>>unused {
				return kind
			}
		} else if lowest == 0 && highest <= math.MaxUint64>>unused {
			return kind
		}
	}
	return ULong
}
