package types

import (
	"math"

	"github.com/trefoil/trefoil/internal/clc/syntax"
)

func (c *checker) enumeration(n *syntax.Node) *Type {
	if b := c.visibleTag(n, n.A != 0); b != nil {
		return b.typ
	}
	if n.A == 0 {
		return c.badTypef(n.Pos, "use of undefined 'enum %s'", c.text(n.Name))
	}
	var lowest int64
	var highest, next uint64
	negative := false
	for enumerator := range c.each(c.at(n.A).A) {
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
		c.bindOnce(binding{kind: boundEnumerator, name: enumerator.Name, pos: enumerator.Pos, typ: t, value: next})
		next++
		negative = negative && next != 0
	}
	narrowest := Int
	if c.tagAttributes(n).packed {
		narrowest = Char
	}
	t := basic(holding(lowest, highest, narrowest, lowest < 0))
	if n.Name != 0 {
		t = c.named(t, "enum "+c.text(n.Name))
		c.bind(binding{kind: boundEnumTag, name: n.Name, pos: n.Pos, typ: t})
	}
	return t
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
