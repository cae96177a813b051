package kernelgen

import (
	"fmt"
	"strings"
)

// An input has inputPerItem elements for each work-item, and inputSlack more.
const (
	inputPerItem = 4
	inputSlack   = 32
)

// memory is what a kernel has besides its variables.
type memory struct {
	inputs   []buffer
	edge     number   // of "edge", an input with just one element a work-item
	outputs  []buffer // those of scalars, each work-item's together
	tiles    []buffer // in local memory
	records  []record
	counters []counter
	hasSpare bool
	owners   []string // conditions that one work-item meets
}

type buffer struct {
	name    string
	t       *ctype
	perItem int
}

// record is a work-item's elements of an output.
type record struct {
	*object
	elements []string
}

// counter is four integers that change only by one atomic operation, so in any order.
type counter struct {
	name, function string
	t              number
	local          bool
}

// bufferType returns a type made of one kind of scalar. Padding is allowed
// only in inputs, since a store may change it.
func (g *generator) bufferType(padded bool) (*ctype, number) {
	t := g.anyNumber()
	if t.n == 3 && !padded || g.percent(40) {
		t = t.scalar()
	}
	elem := &ctype{number: t}
	if t.n <= 2 && g.percent(20) {
		fields := []*ctype{elem, elem, elem, elem, elem}
		return g.define(&ctype{fields: fields[:2+g.IntN(4)]}), t.scalar()
	}
	return elem, t.scalar()
}

func (g *generator) addBuffer(qualifiers, name string, t fmt.Stringer, arg Arg) {
	arg.Name = name
	g.addParameter(fmt.Sprintf("%s %s *%s%s", qualifiers, t, pick(g.random, "", "restrict "), name), arg)
	g.addContext(fmt.Sprintf("%s %s *", qualifiers, t), name)
}

func (g *generator) addInput() {
	t, scalar := g.bufferType(true)
	name, space := g.name("in"), "global"
	g.addBuffer("global const", name, t, Arg{
		Kind: Buffer, Scalar: scalar.String(), PerItem: inputPerItem * t.scalars(), Fixed: inputSlack * t.scalars(),
	})
	g.inputs = append(g.inputs, buffer{name: name, t: t})
	g.context = g.context.with(&object{t: t, space: space, uniform: true, readOnly: true, place: func(s scope) *node {
		return text(name+"[$]", g.inputIndex(s))
	}})
}

// inputIndex leaves room for a vector of 16 after the element.
func (g *generator) inputIndex(s scope) *node {
	forms := []string{"$ % n", "#", "n - 1"}
	if !s.uniform {
		forms = append(forms,
			"gid", "gid", "gid + #", "gid * 2 + #", "gid * 3", "4 * gid + #", "n - 1 - gid", "gid / 3", "gid ^ 1",
			"(uchar)(gid + 250) % n", "(ushort)gid", "order[gid]", "$ % 4 * n + gid", "gid + $ % 16",
			"clamp((int)gid + # - 8, 0, n - 1)", "min((int)gid + #, n - 1)", "max((int)gid - #, 0)", "(gid + #) % n",
			"gid / 64", "(int)gid / 16 * 3", "(int)gid % 24 + (int)gid / 24 * 24",
			// Only the whole sum is in range.
			"(int)gid + 50000000 - (n > 0 ? 50000000 : 0)", "(int)gid - 1000000 + (n > 0 ? 1000000 : 0)",
			"(uint)gid + 4294967290u - (n > 0 ? 4294967290u : 0)", "((uint)gid + 2147483640u) % 2147483648u % n")
		if len(s.counters) > 0 {
			i := pick(g.random, s.counters...)
			forms = append(forms, i, "gid + "+i, "gid + "+i, "gid * 4 + "+i, "("+i+" & 3) * n + gid")
		}
	}
	return g.indexForm(s, pick(g.random, forms...))
}

// indexForm fills in # with a constant below 16, and $ with any uint.
func (g *generator) indexForm(s scope, form string) *node {
	form = strings.ReplaceAll(form, "#", fmt.Sprint(g.IntN(16)))
	if strings.Contains(form, "$") {
		return text(form, g.index(s))
	}
	return text(form)
}

// guardedLoad returns a load that would leave its buffer in the work-items that skip it.
func (g *generator) guardedLoad(s scope, t number, depth int) *node {
	distance := pick(g.random, 1, 1, 3, 20, 5000)
	guard, index := fmt.Sprintf("gid + %d < n", distance), fmt.Sprint("gid + ", distance)
	switch g.IntN(4) {
	case 0:
		guard, index = fmt.Sprint("gid >= ", distance), fmt.Sprint("gid - ", distance)
	case 1:
		guard, index = "gid * 2 < n", "gid * 2"
	case 2:
		guard, index = fmt.Sprintf("gid > %d", distance), fmt.Sprint(distance)
	}
	// The load is no expression of its own, lest the shrinker move it from its guard.
	chosen := expression(g.edge, fmt.Sprintf("((%s)(%s ? edge[%s] : $))", g.edge, guard, index), g.expr(s, g.edge, depth))
	return g.convert(chosen, g.edge, t)
}

// walk returns the bound, form and object of a loop that moves a pointer through an input.
func (g *generator) walk(name string) (*node, string, *object) {
	in := pick(g.random, g.inputs...)
	form := fmt.Sprintf("for (global const %s *@ = %s + gid; @ < %[2]s + $; @ += n) {\n$}", in.t, in.name)
	return text(pick(g.random, "2 * n", "n + n / 2")), form, &object{t: in.t, space: "global", readOnly: true, place: named("(*" + name + ")")}
}

func (g *generator) addOutput() {
	t, scalar := g.bufferType(false)
	name, perItem := g.name("out"), pick(g.random, 1, 1, 2, 3, 4)
	g.addBuffer("global", name, t, Arg{Kind: Buffer, Scalar: scalar.String(), PerItem: perItem * t.scalars()})
	together := fmt.Sprintf("gid * %d + $", perItem)
	layout := pick(g.random, together, together, "$ * n + gid", "$ * n + gid", "$ * n + (n - 1 - gid)", "$ * n + order[gid]")
	o := &object{t: t, space: "global", place: func(s scope) *node {
		return text(name+"["+strings.Replace(layout, "$", "($)", 1)+"]", g.below(s, perItem))
	}}
	r := record{object: o}
	for i := range perItem {
		r.elements = append(r.elements, name+"["+strings.Replace(layout, "$", fmt.Sprint(i), 1)+"]")
	}
	g.records = append(g.records, r)
	if layout == together && g.hasBarriers && len(g.launch.Global) == 1 && g.percent(50) {
		g.share(o, name, fmt.Sprintf("(gid - lid) * %d + ", perItem), perItem)
	} else if layout == together && t.isNumber() && t.n == 1 {
		g.outputs = append(g.outputs, buffer{name, t, perItem})
	}
	g.context = g.context.with(o)
}

// share lets a group read all of its part of an array, which starts at base, in shared phases.
func (g *generator) share(o *object, name, base string, perItem int) {
	own := o.place
	o.shareable = true
	o.place = func(s scope) *node {
		if !s.shared {
			return own(s)
		}
		forms := []string{"$ % size", "0", "size - 1", "size - 1 - lid", "(lid + #) % size", "max((int)lid - #, 0)", "lid / 2"}
		if len(s.counters) > 0 {
			forms = append(forms, pick(g.random, s.counters...)+" % size")
		}
		item := g.indexForm(s, pick(g.random, forms...))
		return text(fmt.Sprintf("%s[%s($) * %d + $]", name, base, perItem), item, g.below(s, perItem))
	}
}

func (g *generator) addTile() {
	t := g.anyNumber()
	if t.n > 4 {
		t = t.scalar()
	}
	elem, name, perItem := &ctype{number: t}, g.name("tile"), pick(g.random, 1, 1, 2)
	length := perItem * product(g.launch.Local)
	declaration := fmt.Sprintf("local %s %s[%d];\n", t, name, length)
	if g.percent(40) {
		g.addParameter(fmt.Sprintf("local %s *%s_memory", t, name), Arg{
			Name: name, Kind: Local, Scalar: t.scalar().String(), Fixed: length * elem.scalars(),
		})
		declaration = fmt.Sprintf("local %s *%s = %[2]s_memory;\n", t, name)
	}
	layout := pick(g.random, fmt.Sprintf("lid * %d + ($)", perItem), "($) * size + lid", "($) * size + size - 1 - lid")
	first := text(strings.Replace(layout, "$", "j", 1))
	g.setUp(text(fmt.Sprintf("%sfor (int j = 0; j < %d; j++) %s[$] = $;", declaration, perItem, name),
		first, g.expr(g.context, t, 1)))
	g.addContext(fmt.Sprintf("local %s *", t), name)
	o := &object{t: elem, space: "local", place: func(s scope) *node { return text(name+"["+layout+"]", g.below(s, perItem)) }}
	g.share(o, name, "", perItem)
	g.context = g.context.with(o)
	if t == t.wrapping() {
		g.tiles = append(g.tiles, buffer{name, elem, perItem})
	}
}

// addSolo adds an array that belongs to one work-item of the launch, or of each group.
func (g *generator) addSolo(local bool) {
	t, name := g.anyNumber().scalar(), g.name("solo")
	o := &object{t: &ctype{number: t}, place: func(s scope) *node { return text(name+"[$]", g.below(s, 2)) }}
	if local {
		o.space, o.owner, o.shareable = "local", pick(g.random, "lid == 0", "lid == size - 1"), true
		g.setUp(text(fmt.Sprintf("local %s %s[2];\nif (%s) %[2]s[0] = %[2]s[1] = $;", t, name, o.owner), g.expr(g.context, t, 1)))
		g.addContext(fmt.Sprintf("local %s *", t), name)
	} else {
		o.space, o.owner = "global", pick(g.random, "gid == 0", "gid == n - 1", "gid == 21 % n")
		g.addBuffer("global", name, t, Arg{Kind: Buffer, Scalar: t.String(), Fixed: 2})
	}
	g.owners = append(g.owners, o.owner)
	g.context = g.context.with(o)
}

func (g *generator) soleVisit(s *scope) *node {
	if !s.hasContext || len(g.owners) == 0 {
		return nil
	}
	inner, owner := s.under(false), pick(g.random, g.owners...)
	inner.soleVisitor = owner
	o := g.object(inner, func(o *object) bool { return o.owner == owner })
	return text("if ("+owner+") {\n$}", g.body(inner.with(o, o)))
}

func (g *generator) addCounter(local bool) {
	c := counter{name: g.name("count"), t: pick(g.random, intType, uintType), local: local}
	c.function = "atomic_" + pick(g.random, "add", "add", "sub", "inc", "dec", "xor", "or", "and", "min", "max")
	g.counters = append(g.counters, c)
	if !local {
		g.addBuffer("global", c.name, c.t, Arg{Kind: Buffer, Scalar: c.t.String(), Fixed: 4})
		return
	}
	g.setUp(text(fmt.Sprintf("local %s %s[4];\nfor (int j = lid; j < 4; j += size) %[2]s[j] = j;\n%s", c.t, c.name, localBarrier)))
	g.addContext(fmt.Sprintf("local %s *", c.t), c.name)
	g.context = g.context.with(&object{
		t: &ctype{number: c.t}, space: "local", uniform: true, readOnly: true, shareable: true, owner: "nobody",
		place: func(s scope) *node { return text(c.name+"[$]", g.below(s, 4)) },
	})
}

func (g *generator) atomic(s *scope) *node {
	if !s.hasContext {
		return nil
	}
	switch kind := g.IntN(6); {
	case kind == 0:
		// Who draws which ticket is open, but not which tickets are drawn.
		return text("atomic_add(&tickets[1], hash_long((ulong)atomic_inc(&tickets[0]) * 0x9e3779b97f4a7c15));")
	case kind == 1:
		function := pick(g.random, "xchg", "add", "max", "cmpxchg")
		operands := "$"
		if function == "cmpxchg" {
			operands = "own[gid] | gid & 1, $"
		}
		return text("h += atomic_"+function+"(&own[gid], "+operands+");", g.expr(*s, uintType, 1))
	case len(g.counters) == 0:
		return nil
	}
	c := pick(g.random, g.counters...)
	if c.local && s.shared {
		return nil
	}
	if strings.HasSuffix(c.function, "c") { // inc and dec
		return text(c.function+"(&"+c.name+"[$]);", g.below(*s, 4))
	}
	return text(c.function+"(&"+c.name+"[$], $);", g.below(*s, 4), g.expr(s.uniformIf(g.percent(30)), c.t, 1))
}

// vectorAccess writes a vload or a vstore.
func (g *generator) vectorAccess(s *scope) *node {
	if !s.hasContext {
		return nil
	}
	if len(g.outputs) > 0 && g.percent(50) {
		if out := pick(g.random, g.outputs...); out.perItem > 1 {
			return text(fmt.Sprintf("vstore%d($, gid, %s);", out.perItem, out.name), g.expr(*s, out.t.vec(out.perItem), 1))
		}
	}
	in := pick(g.random, g.inputs...)
	if !in.t.isNumber() || in.t.n > 1 {
		return nil
	}
	t, name := in.t.vec(pick(g.random, 2, 3, 4, 4, 8, 16)), g.name("v")
	statement := text(fmt.Sprintf("%s %s = vload%d(0, &%s[$]);", t, name, t.n, in.name), g.inputIndex(*s))
	*s = s.with(&object{t: &ctype{number: t}, place: named(name)})
	return statement
}

// eachNumber calls visit with the scalars or vectors of a place, whose type comes from bufferType.
func eachNumber(place string, t *ctype, visit func(place string, t number)) {
	if t.isNumber() {
		visit(place, t.number)
	}
	for i, f := range t.fields {
		visit(fmt.Sprint(place, ".f", i), f.number)
	}
}

// wholeLoad observes all of some neighbouring elements, which back ends load together and transpose.
func (g *generator) wholeLoad(s *scope) *node {
	if !s.hasContext {
		return nil
	}
	in, name, uses := pick(g.random, g.inputs...), g.name("p"), list()
	for i := 0; i == 0 || i < 4 && len(uses.children) < 8 && g.percent(60); i++ {
		eachNumber(fmt.Sprintf("%s[%d]", name, i), in.t, func(place string, t number) {
			for c := range t.n {
				component := ""
				if t.n > 1 {
					component = fmt.Sprintf(".s%x", c)
				}
				uses.children = append(uses.children, fold(text(place+component), t))
			}
		})
	}
	return text(fmt.Sprintf("{\nglobal const %s *%s = &%s[$];\n$}", in.t, name, in.name), g.inputIndex(*s), uses)
}

// wholeStore writes all that a work-item owns of an output.
func (g *generator) wholeStore(s *scope) *node {
	r, stores := pick(g.random, g.records...), list()
	if !s.hasContext || !s.canWrite(r.object) {
		return nil
	}
	for _, element := range r.elements {
		eachNumber(element, r.t, func(place string, t number) {
			stores.children = append(stores.children, text(place+" = $;", g.expr(*s, t, g.IntN(2))))
		})
	}
	return stores
}
