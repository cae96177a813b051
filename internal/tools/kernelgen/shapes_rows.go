package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// This file has the shapes in which a work-item goes through a row of memory.

// rowLoops count @ from 0 up to trips.
var rowLoops = []string{
	"for (int @ = 0; @ < trips; @++) {\n",
	"for (int @ = 0; @ < trips; @++) {\n",
	"for (uint @ = 0; @ < trips; @++) {\n",
	"for (size_t @ = 0; @ < trips; @++) {\n",
	"for (int @ = 0; @ != trips; @++) {\n",
	"for (int @ = 0; @ <= trips - 1; @++) {\n",
	"for (int left = trips; left > 0; left--) {\nconst int @ = trips - left;\n",
	"for (int j = gid * 200; j < (int)gid * 200 + trips; j++) {\nconst int @ = j - (int)gid * 200;\n",
	"for (int j = -5; j < trips - 5; j++) {\nconst int @ = j + 5;\n",
	"for (uint j = 0x7ffffffau; j < 0x7ffffffau + trips; j++) {\nconst int @ = j - 0x7ffffffau;\n",
	"for (int j = 0; j < 2 * trips; j += 2) {\nconst int @ = j / 2;\n",
	"#pragma unroll 2\nfor (int @ = 0; @ < trips; @++) {\n",
	"#pragma unroll 1\nfor (int @ = 0; @ < trips; @++) {\n",
}

func isVectorLength(n int) bool { return slices.Contains([]int{2, 3, 4, 8, 16}, n) }

// rowWalk is a loop that moves along rows by a constant step, often to their very end.
func (g *generator) rowWalk(s scope) *node {
	r, i := pick(g.random, g.longRows...), g.name("i")
	step := min(pick(g.random, 1, 1, 1, 1, 2, 2, 3, 4, 4, 8, 16), pick(g.random, 16, 16, 16, 32)/(r.t.bits/8), r.length/2)
	ahead := pick(g.random, 0, 0, 0, 0, 1, step) // how far past its step a trip may reach
	most := (r.length - ahead) / step
	most -= g.IntN(min(most, 3))
	uniform, isPlain := g.percent(70), g.percent(55)
	inner, loop := s.under(uniform && g.percent(50)), &node{}
	inner = inner.withExit(jump("break", inner, loop)).withExit(jump("continue", inner, loop))

	head, start := strings.ReplaceAll(pick(g.random, rowLoops...), "@", i), fmt.Sprint(i, " * ", step)
	if g.percent(20) {
		head, start = fmt.Sprintf("for (int %s = 0; %[1]s < trips; %[1]s++, p += %[2]d, q += %[2]d, same += %[2]d) {\n", i, step), "0"
	}
	element := func(row string, k int) string { return fmt.Sprintf("%s[%s + %d]", row, start, k) }
	anyElement := func(rows ...string) string { return element(pick(g.random, rows...), g.IntN(step+ahead)) }
	load := func() *node {
		row := pick(g.random, "p", "p", "p", "q")
		if isVectorLength(step) && g.percent(30) {
			return g.foldVector(text(fmt.Sprintf("vload%d(0, &%s)", step, element(row, 0))), r.t.vec(step))
		}
		return g.some(1, step, func() *node { return fold(text(anyElement(row)), r.t) })
	}
	store := func() *node {
		if isVectorLength(step) && g.percent(30) {
			from, order := element(pick(g.random, "p", "q"), 0), g.swizzle(step, step, true)
			return text(fmt.Sprintf("vstore%d(vload%[1]d(0, &%s)%s, 0, &%s);", step, from, order, element("q", 0)))
		}
		// Nothing comes between the stores, so that they can be joined.
		values, stores := "", list()
		var children []*node
		for _, k := range g.Perm(step) {
			value := g.changing(inner, r.t)
			if g.percent(40) {
				value = text(anyElement("p", "p", "q"))
			}
			values, children = values+fmt.Sprintf("%s x%d = $;\n", r.t, k), append(children, value)
			if g.percent(96) {
				stores.children = append(stores.children, text(fmt.Sprintf("%s = x%d;", element("q", k), k)))
			}
		}
		return text("{\n"+values+"$}", append(children, stores)...)
	}
	other := func() *node {
		switch g.IntN(9) {
		case 0, 1:
			return g.exit(&inner)
		case 2:
			if inner.divergence > 0 {
				return pick(g.random, inner.exits[len(inner.exits)-2:]...).statement(inner, text("(h + "+i+") % 23 == 0"))
			}
			return pick(g.random, inner.exits...).statement(inner, text(fmt.Sprintf("%s == n %% %d", i, most+1)))
		case 3:
			return text("if ($) {\n$}", g.someLanes(inner), list(pick(g.random, load, store)()))
		case 4:
			return text(anyElement("q", "same")+" = $;", g.changing(inner, r.t))
		case 5:
			return fold(text(pick(g.random, anyElement("q", "same"), r.out+"["+r.ownStart()+fmt.Sprint(" + ", g.IntN(r.length), "]"))), r.t)
		case 6:
			return text(pick(g.random, "h += *(volatile global uint *)&own[gid];", "own[gid] += h;", "for (uint k = h % 3; k > 0; k--) h += order[k % n];"))
		case 7:
			if g.hasBarriers && inner.divergence == 0 {
				return text(localBarrier)
			}
		}
		return g.block(inner, 1)
	}
	body := g.some(0, 2, load)
	if len(body.children) == 0 || g.percent(60) {
		body.children = append(body.children, store())
	}
	for !isPlain {
		if statement := other(); statement != nil {
			body.children, isPlain = slices.Insert(body.children, g.IntN(len(body.children)+1), statement), g.percent(60)
		}
	}
	skipped := r.length - ahead - most*step
	*loop = *text("{\n"+g.rowPointers(r, pick(g.random, skipped, skipped, 0))+"const int trips = $;\n"+head+"$}\n$}", g.upTo(s, most, uniform), body, r.observeRow())
	return loop
}

// foldVector observes all of a vector's components.
func (g *generator) foldVector(x *node, t number) *node {
	name, uses := g.name("v"), list()
	for c := range t.n {
		uses.children = append(uses.children, fold(text(fmt.Sprintf("%s.s%x", name, c)), t.scalar()))
	}
	return text(fmt.Sprintf("{\n%s %s = $;\n$}", t, name), x, uses)
}

// copyOrFill has the inner loops of a decompressor: runs of one value, and copies from any distance, which may overlap.
func (g *generator) copyOrFill(s scope) *node {
	r := pick(g.random, g.longRows...)
	most := 1 + g.IntN(r.length-1)
	room := r.length - most
	runs := g.some(1, 3, func() *node {
		from := g.upTo(s, room, g.percent(20))
		if g.percent(60) {
			from = text(fmt.Sprintf("clamp(to - (int)($ %% %d) + %d, 0, %d)", pick(g.random, 3, 10, 40), g.IntN(3), room), g.datum(s))
		}
		loop := pick(g.random,
			"for (int i = 0; i < count; i++) q[to + i] = #[from + i];",
			"for (int i = 0; i < count; i++) q[to + i] = #[from + i];",
			"for (int i = count - 1; i >= 0; i--) q[to + i] = #[from + i];",
			"while (count-- > 0) q[to++] = #[from++];",
			"for (int end = to + count; to < end; to++, from++) q[to] = #[from];",
			"for (uint i = 0; i < count; i++) q[to + i] = x;",
			"for (int i = 0; i < count; i++) q[to + i] = #[from];",
			"for (int i = 0; i < count; i++) q[to++] = 0;")
		loop = strings.ReplaceAll(loop, "#", pick(g.random, "q", "q", "same", "p"))
		return text(fmt.Sprintf("{\n%s x = $;\nint count = $, to = $, from = $;\n%s\nh += to + 3 * from + 5 * count;\n}", r.t, loop),
			g.changing(s, r.t), g.upTo(s, most, g.percent(20)), g.upTo(s, room, g.percent(20)), from)
	})
	return text("{\n"+g.rowPointers(r, 0)+"for (int run = $; run >= 0; run--) {\n$}\n$}", g.upTo(s, 2, g.percent(30)), runs, r.observeRow())
}

// sumOfProducts is a dot product of narrow integers, of either sign.
func (g *generator) sumOfProducts(s scope) *node {
	r := pick(g.random, g.longRows...)
	if r.t.float {
		return g.rowWalk(s)
	}
	step, shared := pick(g.random, 1, 1, 2, 4, 4, 8), pick(g.random, "q", "q", "p", r.in)
	factor := func(row string) string {
		t := number{bits: min(r.t.bits, 16), signed: g.percent(50), n: 1}
		return fmt.Sprintf(pick(g.random, "(%s)%s[i + #]", "(%s)%s[i + #]", "(%s)%s[i + #]", "(((%s)%s[i + #] & 15) - 8)", "((%s)%s[i + #] >> 4)"), t, row)
	}
	term, terms := pick(g.random, "(uint)", "(uint)", "-(uint)")+factor("p")+" * "+factor(shared), list()
	for k := range step {
		terms.children = append(terms.children, text("sum += "+strings.ReplaceAll(term, "#", fmt.Sprint(k))+";"))
	}
	form := fmt.Sprintf("{\n%s%s sum = h;\nfor (int i = 0, end = $ * %d; i < end; i += %[3]d) {\n$}\nh = sum;\n}",
		g.rowPointers(r, r.length%step), pick(g.random, "uint", "uint", "uint", "ushort", "ulong"), step)
	return text(form, g.upTo(s, r.length/step, g.percent(70)), terms)
}

// sumOfFloats adds up costly terms, some of them under conditions. Any other order of adding would round otherwise.
func (g *generator) sumOfFloats(s scope) *node {
	r, t := pick(g.random, g.longRows...), pick(g.random, floatType, floatType, doubleType)
	element := "(uchar)p[i]"
	if r.t.float {
		element = "(p[i] > 0)"
	}
	terms := g.some(1, 4, func() *node {
		term := pick(g.random, "# += x;", "# -= x * y;", "# = fma(x, y, #);", "# = y + #;", "# += -0.0f;")
		if g.percent(5) {
			term = pick(g.random, "# = x - #;", "# += #;", "if (# > 3) y = 1;", "a += b;")
		}
		guard := pick(g.random, "@", "@", "if (k & 1) @", "if (k % 7 == 0) {\nx = sqrt(x + k) / y;\n@\n}", "if (k > 900) @", "if (k & 2) continue;\n@",
			"if (k & 4) {\n@\n} else {\ny = 1 / (y + 2);\n@\n}")
		return text(strings.NewReplacer("#", pick(g.random, "a", "a", "b")).Replace(strings.ReplaceAll(guard, "@", term)))
	})
	form := fmt.Sprintf("{\n%s%s a = %s, b = h %% 5;\nfor (int i = 0, end = $; i < end; i++) {\nint k = %s + i;\n"+
		"%[2]s x = k * 0.37f + 1, y = x;\nx = ((((x * 0.01f + 0.3f) * x + 0.7f) * x + 1.1f) * x + 1.3f) * x;\n"+
		"y = ((((y * 0.02f + 0.9f) * y + 0.1f) * y + 1.7f) * y + 2.3f) * y;\n$}\n$$}",
		g.rowPointers(r, 0), t, pick(g.random, "0", "-0.0f", "gid"), element)
	return text(form, g.upTo(s, r.length, g.percent(70)), terms, list(fold(text("a"), t)), list(fold(text("b"), t)))
}

// record loads and stores runs of neighbouring scalars, with gaps, as a struct's members are.
func (g *generator) record(s scope) *node {
	r := pick(g.random, g.shortRows...)
	run := func(statement func(k int) *node) *node {
		count, density, statements := 1+g.IntN(min(r.length, 24)), pick(g.random, 100, 100, 80, 30), list()
		first := pick(g.random, 0, r.length-count, g.IntN(r.length-count+1))
		for k := first; k < first+count; k++ {
			if g.percent(density) {
				statements.children = append(statements.children, statement(k))
			}
		}
		if g.percent(30) {
			slices.Reverse(statements.children)
		}
		return statements
	}
	runs := g.some(1, 4, func() *node {
		row := pick(g.random, "p", "p", "q", "same")
		statement := func(k int) *node { return fold(text(fmt.Sprintf("%s[%d]", row, k)), r.t) }
		switch g.IntN(4) {
		case 0:
			statement = func(k int) *node { return text(fmt.Sprintf("q[%d] = %s[%d];", k, row, g.IntN(r.length))) }
		case 1:
			statement = func(k int) *node { return text(fmt.Sprintf("q[%d] = h + gid * %d;", k, k+1)) }
		}
		if g.percent(50) {
			return construct(&node{}, "if ($) {\n$}", g.someLanes(s), run(statement))
		}
		return run(statement)
	})
	return text("{\n"+g.rowPointers(r, 0)+"$$}", runs, r.observeRow())
}

// indexByComponents looks up each of a vector's components in a small table, or in a private array.
func (g *generator) indexByComponents(r rows, vector string) *node {
	table := pick(g.random, r.in, r.in, "few")
	index := "%s & 3"
	if table == r.in {
		index = pick(g.random, "%s & 15", "(%s & 3) << 2", "(%s & 7) + (n & 7)")
		if g.percent(60) {
			table = "((global const uchar *)" + table + ")"
		}
	}
	uses, form := list(), pick(g.random, "h += hash_double(%s[at.s%x]);", "h += (%s[at.s%x] > 2);", "few[at.s%[2]x & 3] += h;")
	for c := range r.length {
		uses.children = append(uses.children, text(fmt.Sprintf(form, table, c)))
	}
	saturates := ""
	if r.t.float {
		saturates = "_sat"
	}
	index = fmt.Sprintf(index, fmt.Sprintf("convert_uint%d%s(%s)", r.length, saturates, vector))
	return text(fmt.Sprintf("{\nuint few[4] = {h, gid, n, 3};\nuint%d at = %s;\n$h += few[h %% 4];\n}", r.length, index), uses)
}

// stencil computes vectors from loads that overlap, since they are a few components apart.
func (g *generator) stencil(s scope) *node {
	r := pick(g.random, g.wideRows...)
	t, own := r.t.vec(r.length), fmt.Sprintf("%s + %s", r.out, r.ownStart())
	term := func() string {
		switch g.IntN(8) {
		case 0:
			return pick(g.random, "a", "b", fmt.Sprintf("(%s)3", t), fmt.Sprintf("vload%d(0, %s)", t.n, own))
		case 1:
			return pick(g.random, "a", "b") + g.swizzle(t.n, t.n, false)
		}
		form := pick(g.random, "vload%d(gid, %s + %d)", "vload%d(0, %s + gid * %[1]d + %[3]d)")
		return fmt.Sprintf(form, t.n, r.in, pick(g.random, 0, 0, 1, 2, t.n, g.IntN(r.slack+1), r.slack))
	}
	value := func() string {
		x := term()
		for range 1 + g.IntN(3) {
			x += pick(g.random, " + ", " - ", " * ") + term()
		}
		return x
	}
	var statement func() *node
	statement = func() *node {
		switch g.IntN(12) {
		case 0:
			return construct(&node{}, "if ($) {\n$}", g.someLanes(s), g.some(1, 2, statement))
		case 1:
			return text("for (int k = $; k > 0; k--) {\n$}", g.upTo(s, 3, g.percent(70)), g.some(1, 2, statement))
		case 2:
			return fold(text(pick(g.random, "a", "b")+g.swizzle(t.n, 1, false)), r.t)
		case 3, 4, 5:
			return text(fmt.Sprintf("vstore%d(%s, 0, %s);", t.n, value(), own))
		case 6, 7:
			return g.indexByComponents(r, pick(g.random, "a", "b"))
		}
		return text(pick(g.random, "a", "b") + pick(g.random, " = ", " += ") + value() + ";")
	}
	form := fmt.Sprintf("{\n%s a = 1, b = vload%d(0, %s);\n$vstore%[2]d(a + b, 0, %[3]s);\n$}", t, t.n, own)
	return text(form, g.some(1, 4, statement), r.observeRow())
}
