package kernelgen

import (
	"fmt"
	"math/bits"
	"strings"
)

// This file has the shapes in which data chooses an index.

// table is an array that nobody writes after the kernel's first lines.
type table struct {
	name   string
	t      number
	length int
}

func (g *generator) addTable() {
	t := scalarNamed(pick(g.random, "uchar", "uchar", "char", "ushort", "short", "uint", "int", "float", "ulong"))
	length := max(1, 1<<pick(g.random, 1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 8, 9, 10)+pick(g.random, 0, 0, 0, -1, 1, -3, 5))
	name := g.name("table")
	switch kind := g.IntN(3); {
	case kind == 0:
		values := make([]string, length)
		for i := range values {
			values[i] = t.literal(g.bits(t))
		}
		g.declare(text(fmt.Sprintf("constant %s %s[%d] = {%s};", t, name, length, strings.Join(values, ", "))))
	case kind == 1 && g.hasBarriers:
		g.setUp(text(fmt.Sprintf("local %s %s[%d];\nfor (int j = lid; j < %[3]d; j += size) %[2]s[j] = j * 2654435761u >> 9;\n%[4]s", t, name, length, localBarrier)))
		g.addContext(fmt.Sprintf("local %s *", t), name)
	default:
		name = shapePrefix + name
		g.addBuffer(pick(g.random, "global const", "constant"), name, t, Arg{Kind: Buffer, Scalar: t.String(), Fixed: length})
	}
	g.tables = append(g.tables, table{name, t, length})
}

// indexBelow returns a condition, and an index that is below a length if that holds. Both use the uints x and u, of which u is uniform.
func (g *generator) indexBelow(length int) (guard, index string) {
	span := 1 << g.IntN(bits.Len(uint(length))) // a power of two that fits
	if g.percent(50) {
		span = 1 << (bits.Len(uint(length)) - 1)
	}
	mask, room, k := span-1, length-span, 1+g.IntN(9)
	switch g.IntN(13) {
	case 0:
		return "1", fmt.Sprintf("(x & %d) + %d", mask, pick(g.random, room, g.IntN(room+1)))
	case 1:
		return "1", fmt.Sprintf("%d - (int)(x & %d)", length-1, mask)
	case 2:
		return "1", fmt.Sprintf("u %% %d + (x & %d)", room+1, mask)
	case 3:
		return "1", fmt.Sprintf("(int)(u %% %d + %d) - (int)(x & %[2]d)", room+1, mask)
	case 4:
		return "1", fmt.Sprintf("u %% %d * %d + (x & %d)", length/span, span, mask)
	case 5:
		stride := 2 + g.IntN(3)
		return "1", fmt.Sprintf("x %% %d * %d + %d", (length-1)/stride+1, stride, (length-1)%stride)
	case 6:
		return fmt.Sprintf("(uchar)x < %d", length), "(uchar)x"
	case 7:
		return fmt.Sprintf("(x & %d) >= %d && (x & %[1]d) < %[3]d", 2*span-1, k, length+k), fmt.Sprintf("(int)(x & %d) - %d", 2*span-1, k)
	case 8:
		return fmt.Sprintf("(char)x >= -%d && (char)x < %d", k, length-k), fmt.Sprint("(char)x + ", k)
	case 9:
		return "1", fmt.Sprintf("min(x %% %d, %du)", 2*length, length-1)
	case 10:
		return "1", fmt.Sprint("x & ", mask)
	case 11:
		return fmt.Sprintf("(int)h %% %d >= 0", length), fmt.Sprintf("(int)h %% %d", length)
	}
	return "1", fmt.Sprint("x % ", length)
}

// indexSources declares what indexBelow uses.
func (g *generator) indexSources(s scope) *node {
	return text("uint x = $;\nconst uint u = n + $;\n", g.datum(s), g.expr(s.uniformIf(true), uintType, 0))
}

// lookUp reads tables, at indices that come from data or from each other.
func (g *generator) lookUp(s scope) *node {
	reads := g.some(1, 4, func() *node {
		table := pick(g.random, g.tables...)
		if mask := 1<<(bits.Len(uint(table.length))-1) - 1; g.percent(15) { // the indices are a vector's components
			form := fmt.Sprintf("(%s)(@[at.x], @[at.y], @[at.z], @[at.w])", table.t.vec(4))
			return text(fmt.Sprintf("if (gid < n / 4) {\nint4 at = (vload4(gid, order) * 7 %s) & %d;\n$\n}", pick(g.random, "", ">> 1", "+ n"), mask),
				g.foldVector(text(strings.ReplaceAll(form, "@", table.name)), table.t.vec(4)))
		}
		guard, index := g.indexBelow(table.length)
		return text(fmt.Sprintf("if (%s) $\n%s", guard, pick(g.random, "x = h;", "x = x >> 3 ^ h;", "x += 77;")), fold(text(table.name+"["+index+"]"), table.t))
	})
	if g.percent(30) {
		reads = list(construct(&node{}, "for (int k = $; k > 0; k--) {\n$}", g.upTo(s, 5, g.percent(50)), reads))
	}
	return text("{\n$$}", g.indexSources(s), reads)
}

// indexedArray is a private array of numbers or structs, perhaps itself a member of a struct.
func (g *generator) indexedArray(s scope) *node {
	anyNumber := func() *ctype {
		return &ctype{number: pick(g.random, pick(g.random, scalarTypes...), intType, uintType, floatType, g.anyNumber().scalar().vec(pick(g.random, 1, 2, 4)))}
	}
	elem := anyNumber()
	if g.percent(50) {
		elem = &ctype{fields: []*ctype{elem}}
		for mixed, more := g.percent(40), 1+g.IntN(4); more > 0; more-- {
			elem.fields = append(elem.fields, elem.fields[0])
			if mixed {
				elem.fields[len(elem.fields)-1] = anyNumber()
			}
		}
		g.define(elem)
	}
	length, name := pick(g.random, 2, 3, 4, 5, 6, 8, 8, 12, 16, 24, 25, 33), g.name("array")
	chosen := g.name("at")
	whole, array := g.define(&ctype{elem: elem, length: length}), name
	// each makes a statement for every scalar of an element.
	each := func(element string, statement func(place string, t number) *node) *node {
		statements := list()
		eachNumber(element, elem, func(place string, t number) {
			for c := range t.n {
				component := ""
				if t.n > 1 {
					component = fmt.Sprintf(".s%x", c)
				}
				statements.children = append(statements.children, statement(place+component, t.scalar()))
			}
		})
		return statements
	}
	observe := func(place string, t number) *node { return fold(text(place), t) }
	set := func(place string, t number) *node {
		return text(fmt.Sprintf("%s = (%s)(h += gid + %d);", place, t, g.IntN(99)))
	}
	beside, ending := []*object{}, list()
	if g.percent(40) {
		whole, array = g.define(&ctype{fields: []*ctype{anyNumber(), whole, anyNumber(), anyNumber()}}), name+".f1"
		for _, i := range []int{0, 2, 3} {
			beside = append(beside, &object{t: whole.fields[i], place: named(fmt.Sprint(name, ".f", i))})
			ending.children = append(ending.children, g.observe(s, beside[len(beside)-1]))
		}
	}
	element := array + "[" + chosen + "]"
	var statement func() *node
	statement = func() *node {
		guard, index := g.indexBelow(length)
		at := func(body *node) *node {
			return text(fmt.Sprintf("if (%s) {\nconst int %s = %s;\n$}\nx = x * 5 + (h & 7);", guard, chosen, index), body)
		}
		switch kind := g.IntN(14); {
		case kind < 3:
			return at(each(element, observe))
		case kind < 6:
			return at(each(element, set))
		case kind == 6:
			return at(list(text(fmt.Sprintf("%s = %s[%s %% %d];", element, array, pick(g.random, "h", "u", "("+chosen+" + 1)", "gid"), length))))
		case kind == 7:
			return text(fmt.Sprintf("if (top < %d && x %% 3 != 0) {\n$top++;\n}\nx = x * 5 + (h & 7);", length), each(array+"[top]", set))
		case kind == 8:
			return text("if (top > 0 && x % 4 != 0) {\n$top--;\n}", each(array+"[top - 1]", observe))
		case kind == 9:
			return text("if ($) {\n$}", g.someLanes(s), each(fmt.Sprintf("%s[u %% %d]", array, length), set))
		case kind == 10:
			return text("for (int k = $; k > 0; k--) {\n$}", g.upTo(s, 4, g.percent(40)), g.some(1, 3, statement))
		case kind == 11 && len(beside) > 0:
			o := pick(g.random, beside...)
			return text("$ = $;", o.place(s), g.expr(s.with(beside...), o.t.number, 1))
		}
		o := &object{t: elem, place: named(element)}
		return at(g.block(s.under(false).with(beside...).with(o, o, o), 2))
	}
	body := g.some(2, 6, statement)
	if g.hasBarriers && s.divergence == 0 && g.percent(40) {
		body.children[g.IntN(len(body.children))] = text(localBarrier)
	}
	everyElement := fmt.Sprintf("for (int j = 0; j < %d; j++) {\n$}", length)
	return text(fmt.Sprintf("{\n$%s %s = {0};\nint top = 0;\n$$$$}", whole, name), g.indexSources(s),
		list(text(everyElement, each(array+"[j]", set))), body, list(text(everyElement, each(array+"[j]", observe))), ending)
}
