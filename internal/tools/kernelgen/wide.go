package kernelgen

import (
	"fmt"
	"strings"
)

// One seed in wideOneIn begins with wideArithmetic.
const wideOneIn = 8

// wideArithmetic writes statements on vectors of one type, which neighbouring
// work-items keep side by side in memory. Most treat the components alike, and
// some tell them apart; back ends must know where each is.
func (g *generator) wideArithmetic(s scope) *node {
	const rows = 2 // of n vectors, in each buffer
	t := scalarNamed(pick(g.random, "float", "float", "uint", "uint", "double", "ulong")).vec(pick(g.random, 2, 3, 4, 4, 8, 16))
	for _, b := range [][2]string{{"global const", "wideIn"}, {"global", "wideOut"}} {
		g.addParameter(fmt.Sprintf("%s %s *%s", b[0], t.scalar(), b[1]), Arg{Name: b[1], Kind: Buffer, Scalar: t.scalar().String(), PerItem: rows * t.n, Fixed: t.n})
	}
	count := pick(g.random, 1, 2, 3, 4, 4)
	variable := func() string { return fmt.Sprint("w", g.IntN(count)) }
	component := func() string { return fmt.Sprintf("%s.s%x", variable(), g.IntN(t.n)) }
	// Shrinking may remove any statement, and all of them suit any order.
	fill := func(form string, step string) *node {
		for _, hole := range []struct {
			mark string
			with func() string
		}{
			{"EXPR", func() string {
				return pick(g.random, "TERM + TERM", "VAR + TERM * TERM", "TERM - VAR", "VAR * TERM", "TERM < VAR ? VAR : TERM")
			}},
			{"TERM", func() string {
				return pick(g.random, "VAR", "VAR", "LOAD", "LOAD", "LOAD", "(TYPE)3", "(TYPE)n", "(TYPE)(gid % 5)", "(TYPE)PART", "(TYPE)wideIn[STEP]", "vloadN(STEP, wideIn)")
			}},
			{"LOAD", func() string {
				return pick(g.random, "vloadN(gid, wideIn)", "vloadN(gid + 1, wideIn)", "vloadN(STEP * n + gid, wideIn)", "vloadN(gid, wideOut)")
			}},
			{"VAR", variable},
			{"PART", component},
		} {
			for strings.Contains(form, hole.mark) {
				form = strings.Replace(form, hole.mark, hole.with(), 1)
			}
		}
		return text(strings.NewReplacer("TYPE", t.String(), "loadN", fmt.Sprint("load", t.n), "storeN", fmt.Sprint("store", t.n), "STEP", step).Replace(form))
	}
	var block func(step string, depth int) *node
	block = func(step string, depth int) *node {
		statements := list()
		for range 1 + g.IntN(5) {
			var statement *node
			switch kind := g.IntN(20); {
			case kind < 3 && depth > 0:
				k := g.name("k")
				head := fmt.Sprintf("for (int %s = 0; %[1]s < %s; %[1]s++)", k, pick(g.random, "n % 3 + 2", "n % 3 + 2", "(int)(gid % 3)"))
				statement = text(head+" {\n$}", block("("+k+" & 1)", depth-1))
			case kind < 5 && depth > 0:
				statement = text("if ($) {\n$} else {\n$}", g.condition(s.uniformIf(g.percent(50)), 1), block(step, depth-1), block(step, depth-1))
			case kind < 8:
				statement = fill("vstoreN(EXPR, "+pick(g.random, "gid", "STEP * n + gid")+", wideOut);", step)
			case kind == 8:
				statement = fold(fill("PART", step), t.scalar())
			case kind == 9:
				statement = fill("PART = PART + 1;", step)
			case kind < 14:
				statement = fill("VAR += LOAD * TERM;", step)
			default:
				statement = fill("VAR = EXPR;", step)
			}
			statements.children = append(statements.children, statement)
		}
		return statements
	}
	declarations, ending := "", list()
	for i := range count {
		declarations += fmt.Sprintf("TYPE w%d = %s;\n", i, pick(g.random, "0", "vloadN(gid, wideIn)"))
		ending.children = append(ending.children, fill(pick(g.random, fmt.Sprintf("vstoreN(w%d, gid, wideOut);", i), "vstoreN(VAR, n + gid, wideOut);"), "0"), fold(fill("PART", "0"), t.scalar()))
	}
	return text("{\n$$$}", fill(declarations, "0"), block("1", 2), ending)
}
