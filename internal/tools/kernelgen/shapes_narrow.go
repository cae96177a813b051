package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// Forms for vectors of integers, as in expr.go. Here $l is a constant next to the limit of some narrow type.
var narrowForms = []string{
	"$w + $w", "$w + $w", "$w - $w", "$w - $w", "$w * $w", "$w * $w", "-$w", "~$t", "$t & $t", "$t | $t", "$t ^ $t", "$t & $l",
	"$w << $s", "$t >> $s", "$t >> $s", "$w + $w >> $s", "$t / $k", "$t / $k", "$t % $k",
	"min($t, $t)", "max($t, $t)", "min($t, $l)", "max($t, $l)", "min(max($t, $l), $l)", "max(min($t, $l), $l)",
	"abs($t)", "abs_diff($t, $t)", "add_sat($t, $t)", "sub_sat($t, $t)", "hadd($t, $t)", "rhadd($t, $t)", "mul_hi($t, $t)",
	"bitselect($t, $t, $t)", "select($t, $t, $t)", "rotate($t, $s)", "$t >> $t",
}

// narrowWriter writes arithmetic on vectors of bytes and half words, which all have one length.
type narrowWriter struct {
	*generator
	s         scope
	n         int
	rows      []rows // those that hold such a vector
	variables []number
}

// narrowVectors is a few statements on such vectors, which end in stores.
func (g *generator) narrowVectors(s scope) *node {
	w := narrowWriter{generator: g, s: s, n: pick(g.random, 4, 4, 4, 8, 16)}
	for room := pick(g.random, g.narrowRows...).length; w.n > room; {
		w.n /= 2
	}
	w.rows = slices.DeleteFunc(slices.Clone(g.narrowRows), func(r rows) bool { return r.length < w.n })
	declarations, ending := text(""), list()
	for i := range 1 + g.IntN(3) {
		t := w.anyType(pick(g.random, 8, 8, 16))
		declarations = text(fmt.Sprintf("$%s w%d = $;\n", t, i), declarations, w.value(t, 1))
		w.variables = append(w.variables, t)
	}
	body := w.statements(2)
	for _, r := range w.rows[:min(len(w.rows), 2)] {
		ending.children = append(ending.children, w.store(r), r.observeRow())
	}
	return text("{\n$$$}", declarations, body, ending)
}

func (w *narrowWriter) anyType(bits int) number {
	return number{bits: bits, signed: w.percent(50), n: w.n}
}

func (w *narrowWriter) statements(depth int) *node {
	return w.some(1, 3, func() *node {
		i := w.IntN(len(w.variables))
		t, name := w.variables[i], fmt.Sprint("w", i)
		switch kind := w.IntN(14); {
		case kind < 2 && depth > 0:
			return construct(&node{}, "for (int k = $; k > 0; k--) {\n$}", w.upTo(w.s, 3, w.percent(60)), w.statements(depth-1))
		case kind < 4 && depth > 0:
			return construct(&node{}, "if ($) {\n$} else {\n$}", w.someLanes(w.s), w.statements(depth-1), w.statements(0))
		case kind == 4:
			return w.store(pick(w.random, w.rows...))
		case kind == 5:
			return fold(text(name+w.swizzle(w.n, 1, false)), t.scalar())
		case kind == 6:
			return text(name + w.swizzle(w.n, 1, false) + " = h;")
		case kind == 7:
			return w.sumAcross()
		}
		return text(name+" = $;", w.value(t, 1+w.IntN(3)))
	})
}

// sumAcross adds up a vector's components, or the products of two vectors'.
func (w *narrowWriter) sumAcross() *node {
	t := number{bits: pick(w.random, 16, 32, 32), n: w.n}
	widened := func() *node {
		return expression(t, fmt.Sprintf("convert_%s($)", t), w.value(w.anyType(pick(w.random, 8, 8, 16)), w.IntN(2)))
	}
	x, terms := widened(), make([]string, w.n)
	if w.percent(50) {
		x = text("$ * $", x, widened())
	}
	for c := range terms {
		terms[c] = fmt.Sprintf("all.s%x", c)
	}
	if w.percent(40) {
		return text(fmt.Sprintf("{\n%s all = $;\n%s pairs = all.lo + all.hi;\nh += pairs.s0 + pairs.s1 + pairs.s%x;\n}", t, t.vec(w.n/2), w.n/2-1), x)
	}
	return text(fmt.Sprintf("{\n%s all = $;\nh += %s;\n}", t, strings.Join(terms, " + ")), x)
}

// access returns a vload, or with $ for its value a vstore. Half of those that can be are accesses through a pointer to vectors.
func (w *narrowWriter) access(r rows, space, row string, isStore bool) string {
	t, last := r.t.vec(w.n), r.length-w.n
	if r.length%w.n == 0 && r.space == "global" && w.percent(50) {
		place := fmt.Sprintf("((%s %s *)(%s))[%d]", space, t, row, w.IntN(r.length/w.n))
		if isStore {
			return place + " = $;"
		}
		return place
	}
	at := fmt.Sprintf("0, %s + %d", row, pick(w.random, last, w.IntN(last+1)))
	if isStore {
		return fmt.Sprintf("vstore%d($, %s);", w.n, at)
	}
	return fmt.Sprintf("vload%d(%s)", w.n, at)
}

func (w *narrowWriter) store(r rows) *node {
	return text(w.access(r, r.space, r.out+" + "+r.ownStart(), true), w.value(r.t.vec(w.n), 1+w.IntN(3)))
}

func (w *narrowWriter) converted(x *node, to number) *node {
	if x.value == to {
		return x
	}
	return expression(to, fmt.Sprintf("convert_%s%s($)", to, pick(w.random, "", "", "_sat")), x)
}

func (w *narrowWriter) operand() *node {
	if len(w.variables) > 0 && w.percent(60) {
		i := w.IntN(len(w.variables))
		return expression(w.variables[i], fmt.Sprint("w", i))
	}
	r := pick(w.random, w.rows...)
	space, row := "global const", fmt.Sprintf("%s + %s * %d", r.in, pick(w.random, "gid", "gid", "order[gid]", "(n - 1)"), r.length)
	if w.percent(20) {
		space, row = r.space, r.twin+" + "+r.ownStart()
	}
	return expression(r.t.vec(w.n), w.access(r, space, row, false))
}

// value returns an expression of a type whose components have at most 32 bits.
func (w *narrowWriter) value(t number, depth int) *node {
	switch kind := w.IntN(24); {
	case kind == 0:
		return w.constant(t)
	case kind == 1 && depth <= 0:
		return expression(t, fmt.Sprintf("((%s)(%s)%s)", t, t.scalar(), pick(w.random, "h", "n", "gid")))
	case depth <= 0:
		return w.converted(w.operand(), t)
	case kind < 7:
		return w.converted(w.value(w.anyType(pick(w.random, 8, 16, 16, 32, 32)), depth-w.IntN(2)), t)
	case kind < 11:
		from, mask := w.anyType(pick(w.random, t.bits, 8, 16, 32)), number{bits: t.bits, signed: true, n: w.n}
		test := text(fmt.Sprintf("convert_%s($ %s $)", mask, pick(w.random, comparisons...)), w.value(from, depth-1), w.value(from, 0))
		if kind == 7 {
			return expression(t, fmt.Sprintf("as_%s(%s$)", t, pick(w.random, "", "-", "!")), test)
		}
		return expression(t, "($ ? $ : $)", test, w.value(t, depth-1), w.value(t, 0))
	case kind == 11:
		return expression(t, "$"+w.swizzle(w.n, w.n, w.percent(50)), w.value(t, depth-1))
	case kind == 12:
		return w.shuffled(t, depth-1)
	}
	return w.arithmetic(t, pick(w.random, narrowForms...), depth-1)
}

func (w *narrowWriter) shuffled(t number, depth int) *node {
	choices := make([]string, w.n)
	for i := range choices {
		choices[i] = fmt.Sprint(w.IntN(4 * w.n))
	}
	mask := text(fmt.Sprintf("(%s)(%s)", t.unsigned(), strings.Join(choices, ", ")))
	if w.percent(40) {
		mask = w.value(t.unsigned(), 0)
	}
	if w.percent(40) {
		return expression(t, "shuffle2($, $, $)", w.value(t, depth), w.value(t, 0), mask)
	}
	return expression(t, "shuffle($, $)", w.value(t, depth), mask)
}

func (w *narrowWriter) arithmetic(t number, form string, depth int) *node {
	pieces := strings.Split(form, "$")
	var children []*node
	for i := 1; i < len(pieces); i++ {
		var child *node
		switch pieces[i][0] {
		case 't':
			child = w.value(t, depth)
		case 'w':
			child = text(reinterpret(t, t.wrapping()), w.value(t, depth))
		case 's':
			child = text(fmt.Sprintf("(%s)%d", t.wrapping(), w.IntN(min(t.bits, 18))))
			if strings.HasPrefix(form, "rotate") {
				child = text(t.literal(uint64(w.IntN(t.bits))))
			}
		case 'k':
			child = text(t.literal(pick[uint64](w.random, 2, 3, 3, 5, 7, 9, 10, 16, 100, 127, 257, 1003, 32769)))
		case 'l':
			child = text(t.literal(uint64(pick(w.random, 0, 0, 255, 255, 127, -128, 32767, -32768, 65535) + pick(w.random, 0, 0, 0, 1, -1))))
		}
		pieces[i], children = pieces[i][1:], append(children, child)
		depth -= w.IntN(2)
	}
	return expression(t, fmt.Sprintf("as_%s(%s)", t, strings.Join(pieces, "$")), children...)
}
