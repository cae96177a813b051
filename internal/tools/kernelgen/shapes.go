package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A shape is a statement of a kind that some optimisation looks for, and that random parts would
// seldom make. Each varies round the limits of its optimisation, and so is often just outside them.

const (
	// maxShapeRounds is how often a work-item may reach a shape, which has long loops of its own.
	maxShapeRounds = 8
	maxShapeItems  = 260
)

// shapeMemory is the memory that only shapes use.
type shapeMemory struct {
	longRows, shortRows, narrowRows, wideRows []rows
	tables                                    []table
}

// rows is an input and an output, which have a row of scalars for each work-item. Nothing
// follows the output's last row, and only slack scalars follow the input's.
type rows struct {
	t             number
	length, slack int
	in, out, twin string // twin is out again, perhaps as another argument
	space         string // of out
}

// limitLaunch keeps the work-items few. Some launches become a few groups of one, as programs for CPUs have.
func (g *generator) limitLaunch() {
	for product(g.launch.Global) > maxShapeItems {
		g.launch.Offset = nil
		g.chooseLaunch()
	}
	if g.percent(12) {
		g.launch.Global, g.launch.Local, g.launch.Offset = []int{1 + g.IntN(12)}, []int{1}, nil
	}
}

// chooseShapes picks a few kinds of shape, and gives them most of the statements.
func (g *generator) chooseShapes() {
	narrow := func() number { return pick(g.random, scalarTypes[:4]...) }
	anyScalar := func() number { return pick(g.random, pick(g.random, scalarTypes...), narrow(), uintType, floatType) }
	long := func() {
		g.longRows = append(g.longRows, g.addRows(anyScalar(), pick(g.random, 9, 16, 17, 31, 32, 33, 48, 64, 65, 70, 96, 128, 131), 0))
	}
	short := func() {
		g.shortRows = append(g.shortRows, g.addRows(anyScalar(), pick(g.random, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 37, 66), 0))
	}
	vectors := func() {
		for range 2 {
			g.narrowRows = append(g.narrowRows, g.addRows(narrow(), pick(g.random, 4, 8, 16, 16, 19, 32), 0))
		}
	}
	wide := func() {
		t := pick(g.random, floatType, floatType, uintType, uintType, doubleType, scalarNamed("ulong"))
		g.wideRows = append(g.wideRows, g.addRows(t, pick(g.random, 2, 3, 4, 4, 4, 8, 8, 16), 16))
	}
	shapes := []struct {
		weight  int
		prepare func()
		write   func(scope) *node
	}{
		{6, long, g.rowWalk},
		{2, long, g.copyOrFill},
		{1, long, g.sumOfProducts},
		{2, long, g.sumOfFloats},
		{2, short, g.record},
		{2, wide, g.stencil},
		{3, g.addTable, g.lookUp},
		{3, func() {}, g.indexedArray},
		{5, vectors, g.narrowVectors},
		{1, func() {}, g.longDivision},
		{1, func() {}, g.manyCases},
	}
	var weighted []int
	for i, shape := range shapes {
		weighted = append(weighted, slices.Repeat([]int{i}, shape.weight)...)
	}
	count, share := 1+g.IntN(3), 2*len(g.kinds)
	g.kinds = append(g.kinds, slices.Repeat([]statementKind{{write: (*generator).call}}, share/8)...)
	for range count {
		shape := shapes[pick(g.random, weighted...)]
		for range 1 + g.IntN(2) {
			shape.prepare()
		}
		kind := statementKind{write: func(g *generator, s *scope) *node {
			if !s.hasContext || s.rounds > maxShapeRounds {
				return nil
			}
			inner := *s
			inner.rounds = maxRounds // so that no other loop or shape comes inside
			if g.percent(25) {
				inner = inner.under(false)
				return construct(&node{}, "if ($) {\n$}", g.someLanes(*s), list(shape.write(inner)))
			}
			return shape.write(inner)
		}}
		g.kinds = append(g.kinds, slices.Repeat([]statementKind{kind}, share/count)...)
	}
}

// shapePrefix begins the name of each buffer that only shapes use.
const shapePrefix = "shape_"

// CutShort takes the ends off the buffers that only shapes use, so that the kernel is likely to stray.
func (k *Kernel) CutShort() {
	r := random{rand.New(rand.NewPCG(k.launch.Seed, 0))}
	k.launch.Strays = true
	for i, arg := range k.launch.Args {
		if strings.HasPrefix(arg.Name, shapePrefix) && arg.Kind == Buffer && r.percent(75) {
			k.launch.Args[i].Fixed -= 1 + r.IntN(pick(r, 3, arg.PerItem+arg.Fixed, 1+20*arg.PerItem))
		}
	}
}

func (g *generator) addRows(t number, length, slack int) rows {
	r := rows{t: t, length: length, slack: slack, in: g.name(shapePrefix + "in"), out: g.name(shapePrefix + "out"), space: "global"}
	r.twin = r.out
	g.addBuffer("global const", r.in, t, Arg{Kind: Buffer, Scalar: t.String(), PerItem: length, Fixed: slack})
	out, pointer := Arg{Name: r.out, Kind: Buffer, Scalar: t.String(), PerItem: length}, fmt.Sprintf("global %s *", t)
	const maxLocalBytes = 8 << 10
	switch total := length * product(g.launch.Local); {
	case g.hasGroups && total*t.bits/8 <= maxLocalBytes && g.percent(20):
		r.space = "local"
		g.setUp(text(fmt.Sprintf("local %s %s[%d];\nfor (int j = 0; j < %d; j++) %[2]s[lid * %[4]d + j] = j;", t, r.out, total, length)))
		g.addContext(fmt.Sprintf("local %s *", t), r.out)
	case g.dialect >= Extended && g.percent(20):
		r.twin = g.name(shapePrefix + "twin")
		g.addParameter(pointer+r.out, out)
		g.addParameter(pointer+r.twin, Arg{Name: r.twin, Kind: Alias, Scalar: t.String()})
		g.addContext(pointer, r.out)
		g.addContext(pointer, r.twin)
	default:
		g.addBuffer("global", r.out, t, out)
	}
	return r
}

// ownStart returns the index of the work-item's row of the output.
func (r rows) ownStart() string {
	if r.space == "local" {
		return fmt.Sprint("lid * ", r.length)
	}
	return fmt.Sprint("gid * ", r.length)
}

// rowPointers declares p, at some row of the input, and q and same, at the work-item's row of the output.
func (g *generator) rowPointers(r rows, skipped int) string {
	start := pick(g.random, "gid * #", "gid * #", "gid * #", "(n - 1 - gid) * #", "order[gid] * #", "gid / 2 * #",
		"order[gid] * (# - 1)", "get_global_id(0) % n * #")
	return fmt.Sprintf("global const %s *p = %s + %s + %d;\n%s %[1]s *q = %[6]s + %[7]s + %[4]d, *same = %[8]s + %[7]s + %[4]d;\n",
		r.t, r.in, strings.ReplaceAll(start, "#", fmt.Sprint(r.length)), skipped, r.space, r.out, r.ownStart(), r.twin)
}

// observeRow folds in a row of local memory, which the host cannot see.
func (r rows) observeRow() *node {
	if r.space != "local" {
		return list()
	}
	return list(text(fmt.Sprintf("for (int j = 0; j < %d; j++) $", r.length), fold(text(r.out+"["+r.ownStart()+" + j]"), r.t)))
}

// datum returns a uint that depends on memory, and whose low bits differ between work-items.
func (g *generator) datum(s scope) *node {
	form := pick(g.random, "(own[gid] + $)", "((uint)order[gid] + $)", "((order[gid] + $) * 2654435761u >> 7)", "(h ^ order[gid] ^ $)")
	return expression(uintType, form, g.expr(s, uintType, 0))
}

// someLanes returns a condition that a few, or most, of the work-items meet.
func (g *generator) someLanes(s scope) *node {
	if g.percent(40) {
		return g.idCondition(s, pick(g.random, comparisons...))
	}
	return expression(intType, "($ % "+pick(g.random, "2 == 0", "3 != 0", "9 == 0", "29 != 0")+")", g.datum(s))
}

// upTo returns an int from 0 to most.
func (g *generator) upTo(s scope, most int, uniform bool) *node {
	x := g.datum(s)
	if uniform {
		x = text("(n + $)", g.expr(s.uniformIf(true), uintType, 0))
	}
	switch kind := g.IntN(5); {
	case kind == 0 && uniform:
		return text(fmt.Sprint(pick(g.random, most, g.IntN(most+1))))
	case kind < 3:
		return text(fmt.Sprintf("(%d - (int)($ %% %d))", most, 1+min(most, g.IntN(4))), x)
	}
	return text(fmt.Sprintf("(int)($ %% %d)", most+1), x)
}

// some returns a list of from least to most statements.
func (g *generator) some(least, most int, statement func() *node) *node {
	statements := list()
	for count := least + g.IntN(most-least+1); len(statements.children) < count; {
		if n := statement(); n != nil {
			statements.children = append(statements.children, n)
		}
	}
	return statements
}

// changing returns a scalar that is seldom the same twice. It may change h.
func (g *generator) changing(s scope, t number) *node {
	if g.percent(20) {
		return g.expr(s.uniformIf(g.percent(30)), t, 1)
	}
	return text(fmt.Sprintf("(%s)((h = h * 5 + 1 + gid) >> %d)", t, g.IntN(4)))
}

// longDivision divides 64-bit integers of all lengths, many of them next to a multiple of the divisor.
func (g *generator) longDivision(s scope) *node {
	operand := func() *node {
		form := pick(g.random, "($ * 0x9e3779b97f4a7c15ul >> $ % 64)", "(($ | 1) * 0x9e3779b97f4a7c15ul << $ % 2)", "((1ul << $ % 64) + $ % 3 - 1)",
			"(~0ul - $ % 3 >> $ % 64)", "(0ul - $ % 4 - $ % 2)", "((1ul << 63) + $ % 3 - $ % 3)")
		return text(form, g.datum(s), g.datum(s))
	}
	uses := g.some(2, 5, func() *node {
		x, operator := pick(g.random, "a", "a", "(a / b * b)", "(a / b * b - 1)", "(b * (h % 5) - 1)", "(-a)"), pick(g.random, "/", "%")
		if g.percent(50) {
			return fold(text(x+" "+operator+" b"), scalarNamed("ulong"))
		}
		return text(fmt.Sprintf("if ((long)%s != LONG_MIN || b != ~0ul) $", x), fold(text("(long)"+x+" "+operator+" (long)b"), scalarNamed("long")))
	})
	guard := pick(g.random, "if (b != 0) ", "b += b == 0;\n")
	return text("{\nulong a = $, b = $;\n"+guard+"{\n$}\n}", operand(), operand(), uses)
}

// manyCases is a switch, dense or sparse, as an interpreter has.
func (g *generator) manyCases(s scope) *node {
	count, gap := pick(g.random, 4, 5, 8, 9, 16, 17, 40), pick(g.random, 1, 1, 1, 1, 2, 3, 8, 1000)
	t := scalarNamed(pick(g.random, "int", "int", "uint", "uint", "uchar", "char", "long", "ulong"))
	if t.bits == 8 {
		gap = min(gap, 3)
	}
	// The cases may run over the type's greatest value, and so go on from its least.
	first := pick(g.random, 0, 0, 1, 97, ^uint64(2), uint64(1)<<(t.bits-1)-3, uint64(1)<<(t.bits/2)-3)
	arms, defaultAt := list(), g.IntN(count+count/2)
	for i, k := range g.Perm(count + g.IntN(4))[:count] {
		label := "case " + t.literal(first+uint64(k*gap))
		if i == defaultAt {
			label = "default"
		}
		work := pick(g.random, "", "h += #;", "h = h * 3 + #;", "h ^= h >> 3 ^ #;", "x = x * 7 + #;", "own[gid] += #;", "if (h & 1) break;\nx += #;")
		ending := pick(g.random, "", " break;", " break;", " break;", " break;", " continue;")
		arms.children = append(arms.children, text(label+": "+strings.ReplaceAll(work, "#", fmt.Sprint(k+1))+";"+ending))
	}
	selector := g.datum(s)
	if g.percent(25) {
		selector = g.expr(s.uniformIf(true), uintType, 0)
	}
	// It also takes values on both sides of the cases, and between them.
	form := fmt.Sprintf("{\nuint x = 0, code = $;\nfor (int i = 0, end = $; i < end; i++, code = code * 5 + 1) {\n"+
		"switch ((%s)(%dul + (code %% %d - 2ul) * %d + (code %% 11 == 0))) {\n$}\nh += x;\n}\nh ^= x;\n}", t, first, count+7, gap)
	return text(form, selector, g.upTo(s, 12, g.percent(50)), arms)
}
