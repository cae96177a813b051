package kernelgen

import (
	"fmt"
	"math"
	"strings"
)

// Forms are expressions of a type @, with holes:
//
//	$t  an expression of that type
//	$w  the same, cast to a type whose arithmetic wraps
//	$c  a condition
//	$k  a constant that is safe to divide by
//	$s  a constant shift count
var (
	plainIntegerForms = []string{
		"$w + $w", "$w + $w", "$w - $w", "$w * $w", "$w * $w + $w", "-$w", "~$t",
		"$t & $t", "$t | $t", "$t ^ $t", "$t ^ $t & ~$t", "$t & $t | $t",
		"$w << $s", "$t >> $s", "$w << $t", "$t >> $t", "$c ? $t : $t", "$t < $t ? $t : $t",
		"$t / $k", "$t % $k", "($t >> 1) / ($t | (@)1)", "$t % ($t & ~(@)3 | (@)2)",
	}
	builtinIntegerForms = []string{
		"min($t, $t)", "max($t, $t)", "abs($t)", "abs_diff($t, $t)", "add_sat($t, $t)", "sub_sat($t, $t)",
		"hadd($t, $t)", "rhadd($t, $t)", "mul_hi($t, $t)", "rotate($t, $t)", "rotate($t, $s)", "clz($t)", "ctz($t)",
		"popcount($t)", "clamp($t, (@)3, (@)100)", "bitselect($t, $t, $t)", "select($t, $t, $t)",
	}
	plainFloatForms = []string{
		"$t + $t", "$t + $t", "$t - $t", "$t * $t", "$t * $t + $t", "$t / $t", "-$t",
		"$c ? $t : $t", "$t < $t ? $t : $t", "$t >= $t ? $t : $t", "$t - $t * $t",
	}
	// Drivers are tempted to fold these as if there were no signed zeros, infinities or NaNs.
	zeroForms = []string{"(@)0 - $t", "(@)0 / $t", "$t / (@)0", "$t * (@)0", "$t + (@)0", "fma($t, (@)0, $t)", "fma($t, $t, (@)0)", "$t * (@)0 + $t"}

	builtinFloatForms = []string{
		"fabs($t)", "fma($t, $t, $t)", "fma(-$t, $t, -$t)", "sqrt(fabs($t))", "floor($t)", "ceil($t)", "trunc($t)", "rint($t)",
		// Adding zero hides which of two zeros was chosen.
		"fmin($t, $t) + (@)0", "fmax($t, $t) + (@)0",
	}
	comparisons = []string{"<", "<=", ">", ">=", "==", "!="}
)

func (g *generator) constant(t number) *node { return expression(t, t.literal(g.bits(t))) }

func (g *generator) anyNumber() number { return pick(g.random, g.palette...) }

// expr returns an expression without side effects whose type is exactly t.
func (g *generator) expr(s scope, t number, depth int) *node {
	if depth <= 0 || g.percent(15) {
		return g.leaf(s, t)
	}
	switch kind := g.IntN(20); {
	case kind < 2:
		from := g.anyNumber()
		return g.convert(g.expr(s, from, depth-1), from, t)
	case kind == 2 && t.n == 1:
		return g.convert(g.condition(s, depth-1), intType, t)
	case kind == 2:
		mask, operand := number{bits: t.bits, signed: true, n: t.n}, g.expr(s, t, depth-1)
		compared := expression(mask, "($ "+pick(g.random, comparisons...)+" $)", operand, g.expr(s, t, depth-1))
		return g.convert(compared, mask, t)
	case kind == 3 && t.n > 1:
		parts := make([]*node, t.n)
		for i := range parts {
			parts[i] = g.leaf(s, t.scalar())
		}
		return expression(t, fmt.Sprintf("((%s)($))", t), joined(", ", parts))
	case kind == 4:
		return g.reinterpretation(s, t, depth-1)
	case kind == 5:
		if call := g.pureCall(s, t); call != nil {
			return call
		}
	case kind == 6 && s.hasContext && !s.uniform:
		return g.guardedLoad(s, t, depth-1)
	}
	plain, builtin := plainIntegerForms, builtinIntegerForms
	if t.float {
		plain, builtin = plainFloatForms, builtinFloatForms
	}
	if g.percent(g.builtinPercent) {
		plain = builtin
	} else if t.float && g.percent(8) {
		plain = zeroForms
	}
	return g.fill(s, t, pick(g.random, plain...), depth-1)
}

// holes returns a form as the text of a node, with children for its holes.
func (g *generator) holes(s scope, t number, form string, depth int) (string, []*node) {
	pieces := strings.Split(strings.ReplaceAll(form, "@", t.String()), "$")
	var children []*node
	for i := 1; i < len(pieces); i++ {
		var child *node
		switch pieces[i][0] {
		case 't':
			child = g.expr(s, t, depth)
		case 'w':
			child = text(reinterpret(t, t.wrapping()), g.expr(s, t, depth))
		case 'c':
			child = g.condition(s, depth)
		case 's':
			child = text(t.literal(uint64(g.IntN(t.bits))))
		case 'k':
			divisor := g.bits(t)
			if (divisor+1)<<(64-t.bits)>>(64-t.bits) <= 1 {
				divisor = 7
			}
			child = text(t.literal(divisor))
		}
		pieces[i], children = pieces[i][1:], append(children, child)
	}
	return strings.Join(pieces, "$"), children
}

func (g *generator) fill(s scope, t number, form string, depth int) *node {
	form, children := g.holes(s, t, form, depth)
	form = "(" + form + ")"
	if !t.float && (t.n > 1 || t != t.wrapping()) {
		form = strings.Replace(reinterpret(number{}, t), "$", form, 1)
	}
	return expression(t, form, children...)
}

// reinterpret returns the text that gives an integer another type without changing its low bits.
func reinterpret(from, to number) string {
	switch {
	case from == to:
		return "$"
	case to.n > 1:
		return fmt.Sprintf("as_%s($)", to)
	}
	return fmt.Sprintf("((%s)$)", to)
}

// reinterpretation returns the bits of an integer of another shape.
func (g *generator) reinterpretation(s scope, t number, depth int) *node {
	from := t.unsigned()
	if bits := pick(g.random, 8, 16, 32, 64); g.hasVectors && !t.float && t.n != 3 && bits <= t.bits*t.n && bits*16 >= t.bits*t.n {
		from = number{bits: bits, n: t.bits * t.n / bits}
	}
	mask := ""
	if t.float { // no NaN has this bit of the exponent clear
		mask = " & " + from.literal(^uint64(1<<(t.bits-2)))
	}
	return expression(t, fmt.Sprintf("as_%s($%s)", t, mask), g.expr(s, from, depth))
}

func (g *generator) leaf(s scope, t number) *node {
	if s.hasContext && g.percent(6) {
		return g.convert(g.query(s), uintType, t)
	}
	o := g.object(s, func(o *object) bool { return s.canRead(o) && o.t.number == t })
	if o == nil || g.percent(45) {
		o = g.object(s, s.canRead)
	}
	if o == nil || g.percent(15) {
		return g.constant(t)
	}
	place, from := g.numberIn(s, o)
	return g.convert(expression(from, "$", place), from, t)
}

func (g *generator) query(s scope) *node {
	queries := []string{"global_size", "global_offset"}
	if g.hasGroups {
		queries = append(queries, "group_id", "local_size", "num_groups")
	}
	if !s.uniform {
		queries = append(queries, "global_id", "global_id")
		if g.hasGroups {
			queries = append(queries, "local_id", "local_id")
		}
	}
	return expression(uintType, fmt.Sprintf("((uint)get_%s(%d))", pick(g.random, queries...), g.IntN(len(g.launch.Global))))
}

// swizzle returns a selection of n components from a vector of the given length, all different if asked.
func (g *generator) swizzle(length, n int, distinct bool) string {
	selection, order := ".s", g.Perm(length)
	for i := range n {
		component := g.IntN(length)
		if distinct {
			component = order[i]
		}
		selection += fmt.Sprintf("%x", component)
	}
	return selection
}

func (g *generator) convert(x *node, from, to number) *node {
	if from.n > 1 && from.n != to.n {
		x = expression(from.vec(to.n), "$"+g.swizzle(from.n, to.n, false), x)
		from.n = to.n
	}
	if from.n != to.n {
		return expression(to, fmt.Sprintf("((%s)($))", to), g.convert(x, from, to.scalar()))
	}
	operand, function := "$", fmt.Sprint("convert_", to)
	switch {
	case from == to:
		return x
	case !to.float && g.percent(g.builtinPercent/2):
		function += "_sat"
		if from.float {
			function += pick(g.random, "", "_rte", "_rtp", "_rtn")
		}
	case from.float && !to.float:
		low, high := 0.0, math.Ldexp(0.96875, to.bits)
		if to.signed {
			low, high = -high/2, high/2
		}
		operand = fmt.Sprintf("fmin(fmax($, %s), %s)", from.literal(from.bitsOf(low)), from.literal(from.bitsOf(high)))
		fallthrough
	default:
		if to.n == 1 {
			return expression(to, fmt.Sprintf("((%s)%s)", to, operand), x)
		}
	}
	return expression(to, function+"("+operand+")", x)
}

// condition returns an int, as a rule 0 or 1.
func (g *generator) condition(s scope, depth int) *node {
	relation := pick(g.random, comparisons...)
	switch kind := g.IntN(12); {
	case kind < 2 && depth > 0:
		operator := pick(g.random, "&&", "||", "&&", "||", "&", "!=")
		return expression(intType, "($ "+operator+" $)", g.condition(s, depth-1), g.condition(s, depth-1))
	case kind == 2 && depth > 0:
		return expression(intType, "(!$)", g.condition(s, depth-1))
	case kind < 6 && s.hasContext && !s.uniform:
		return g.idCondition(s, relation)
	case kind < 8:
		return expression(intType, fmt.Sprintf("($ %% %d %s 1)", 2+g.IntN(4), relation), g.expr(s, uintType, depth))
	}
	t, form := g.anyNumber(), "($ "+relation+" $)"
	if t.n > 1 {
		form = pick(g.random, "any", "all") + form
	}
	return expression(intType, form, g.expr(s, t, depth), g.expr(s, t, depth))
}

// idCondition selects a run of work-items, which back ends treat specially.
func (g *generator) idCondition(s scope, relation string) *node {
	id, count := "gid", "n"
	if g.hasGroups && g.percent(60) {
		id, count = "lid", "size"
	}
	if g.percent(30) {
		query := "get_global_id"
		if g.hasGroups {
			query = "get_local_id"
		}
		id = fmt.Sprintf("%s%s(%d)", pick(g.random, "", "(int)"), query, g.IntN(len(g.launch.Global)))
	}
	bound := text(pick(g.random, "0", "1", "5", "16", "33", count+" / 2", count+" - 1", count+" - 3"))
	switch kind := g.IntN(6); {
	case kind == 0:
		bound = text("$ % "+count, g.index(s.uniformIf(true)))
	case kind == 1:
		bound = g.leaf(s.uniformIf(true), intType)
	case kind == 2 && len(s.counters) > 0:
		bound = text(pick(g.random, s.counters...))
	}
	return expression(intType, "("+id+" "+pick(g.random, "<", relation)+" $)", bound)
}

// initialiser returns the first value of a variable.
func (g *generator) initialiser(s scope, t *ctype, depth int) *node {
	if t.isNumber() {
		return g.expr(s, t.number, depth)
	}
	members := t.members()
	if g.percent(30) { // the rest are zero
		members = members[:1+g.IntN(len(members))]
	}
	parts := make([]*node, len(members))
	for i, member := range members {
		parts[i] = g.initialiser(s, member, 0)
	}
	return text("{$}", joined(", ", parts))
}
