package straygen

import (
	"fmt"
	"slices"
)

// This file makes random expressions. They lean on the latest variables, so that
// a guard, a loop's test and an index are often about the same value.

func (g *generator) anyType() integer {
	return pick(g.random, intType, intType, intType, intType, uintType, uintType, uintType,
		longType, ulongType, charType, ucharType, shortType, ushortType)
}

func (r random) smallNumber() int64 {
	return pick[int64](r, 0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32)
}

// edgeNumber returns one near a place where some type wraps round.
func (r random) edgeNumber() int64 {
	return int64(pick(r, 1, 1, -1))<<pick(r, 7, 8, 15, 16, 30, 31, 31, 32, 32, 62, 63, 64) + pick(r, 0, -1, -1, 1, -r.smallNumber())
}

func (g *generator) constant() expr {
	switch n := g.IntN(20); {
	case n < 2:
		return cast(g.anyType(), literal(g.edgeNumber()))
	case n < 4:
		return literal(-g.smallNumber())
	case n < 6:
		return cast(g.anyType(), literal(g.smallNumber()))
	}
	return literal(g.smallNumber())
}

// uniform returns a leaf that is the same for all work-items.
func (g *generator) uniform() expr {
	switch n := g.IntN(10); {
	case g.isInFunction || n < 5:
		return g.constant()
	case n < 9:
		return g.argument()
	case g.hasGroups:
		return g.query("global_size", "global_offset", "local_size", "enqueued_local_size", "num_groups")
	}
	return g.query("global_size", "global_offset")
}

func (g *generator) id() expr {
	if g.hasGroups {
		return g.query("global_id", "global_id", "local_id", "local_id", "group_id")
	}
	return g.query("global_id")
}

func (g *generator) query(names ...string) expr {
	name, dim := pick(g.random, names...), pick(g.random, 0, g.IntN(g.dims))
	answer := queries[name]
	x := expr{fmt.Sprintf("get_%s(%d)", name, dim), ulongType, func(it *item) int64 { return answer(it, dim) }}
	return cast(pick(g.random, intType, intType, uintType, ulongType), x)
}

// varying returns a leaf that may differ between work-items or trips.
func (g *generator) varying() expr {
	if !g.isInFunction && (len(g.variables) == 0 || g.percent(12)) {
		return g.id()
	}
	return recent(g.random, g.variables).expr
}

func (g *generator) operand(depth int) expr {
	if g.percent(65) {
		return g.uniform()
	}
	return g.expr(g.IntN(depth))
}

func (g *generator) expr(depth int) expr {
	if depth == 0 {
		return g.varying()
	}
	x := g.expr(depth - 1)
	switch n := g.IntN(32); {
	case n < 8:
		return compute(x, pick(g.random, "+", "-"), g.operand(depth))
	case n < 10:
		return compute(g.operand(depth), "-", x)
	case n < 12:
		return compute(x, "*", g.operand(depth))
	case n < 14:
		return compute(compute(x, "*", g.uniform()), "+", g.varying())
	case n < 17:
		return cast(g.anyType(), x)
	case n < 19:
		return compute(x, pick(g.random, "&", "|", "^"), g.operand(depth))
	case n < 21:
		return compute(x, pick(g.random, "<<", ">>", ">>"), pick(g.random, literal(1), literal(2), literal(int64(g.IntN(64))), g.operand(depth)))
	case n < 23:
		return compute(x, pick(g.random, "/", "%"), g.divisor(depth))
	case n < 25:
		return builtin2(pick(g.random, "min", "max"), x, g.operand(depth))
	case n < 27:
		return choose(g.condition(depth-1), x, g.operand(depth))
	case n < 28:
		return compute(x, pick(g.random, "+", "-", "*"), g.condition(0))
	case n < 29:
		return pick(g.random, abs(x), abs(x), builtin1("clz", x), builtin1("popcount", x),
			builtin2("mul_hi", x, literal(g.edgeNumber())), builtin2("hadd", x, g.varying()))
	case n < 30: // some values wrap round, and some do not
		t := g.anyType()
		return cast(t, compute(x, "+", literal(1<<(t.bits-g.IntN(2))-g.smallNumber())))
	}
	return g.narrowed(x)
}

func (g *generator) divisor(depth int) expr {
	if g.percent(60) {
		return literal(pick[int64](g.random, 2, 3, 4, 5, 7, 8, 10, 16, -3))
	}
	return compute(g.operand(depth), "|", literal(1))
}

// narrowed returns an expression that takes a value into a small range, or looks as if it did.
func (g *generator) narrowed(x expr) expr {
	limit := literal(pick[int64](g.random, 1, 3, 3, 5, 6, 7, 7, 10))
	switch g.IntN(6) {
	case 0, 1:
		return compute(x, "&", limit)
	case 2:
		return compute(x, "%", limit)
	case 3:
		return builtin2("min", x, limit)
	case 4:
		return choose(compare(x, pick(g.random, "<", "<="), limit), x, literal(0))
	}
	return builtin2("min", builtin2("max", x, literal(0)), limit)
}

func (g *generator) relation() string {
	return pick(g.random, "<", "<", "<", "<=", ">", ">=", ">=", "!=", "!=", "==")
}

func (g *generator) condition(depth int) expr {
	switch n := g.IntN(12); {
	case depth > 0 && n < 3:
		return logical(g.condition(depth-1), pick(g.random, "&&", "&&", "||"), g.condition(depth-1))
	case depth > 0 && n < 4:
		return compute(g.condition(depth-1), pick(g.random, "&", "|", "^"), g.condition(depth-1))
	case depth > 0 && n < 5:
		return not(g.condition(depth - 1))
	case n < 7:
		return compare(g.expr(pick(g.random, 1, 1, 2)), g.relation(), g.operand(1))
	}
	return compare(g.varying(), g.relation(), g.operand(2))
}

// guard returns the condition of an if, which may read memory. That read is on the next line to be written.
func (g *generator) guard() expr {
	cond := g.condition(pick(g.random, 0, 1, 1, 2))
	if g.isInFunction || g.percent(85) {
		return cond
	}
	terms := []expr{cond, compare(g.lookUp(), g.relation(), g.operand(1))}
	if g.percent(25) {
		slices.Reverse(terms)
	}
	return logical(terms[0], pick(g.random, "&&", "&&", "||"), terms[1])
}
