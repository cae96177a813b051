package straygen

import (
	"fmt"
	"slices"
)

// access is a place in the source that reads or writes memory.
type access struct {
	line *line
	// It is all inside its object or all outside if these bytes are.
	start func(*item) address
	bytes int64
	// isDivisible says that the compiler may take it in parts, so it has no one right result if it is partly inside.
	isDivisible bool
	// isOptional says that what it reads may not be needed, so that it need not happen or be reported.
	isOptional bool

	space  string // of its object
	moved  element
	skip   int64  // bytes from the start to what is moved
	place  string // an lvalue, or empty
	vector string // for vloadn and vstoren: their last two arguments
}

func (a *access) loadText() string {
	if a.place == "" {
		return fmt.Sprintf("vload%d(%s)", a.moved.count, a.vector)
	}
	return a.place
}

// at makes an access on the next line to be written, to the element at an index.
func (g *generator) at(p pointer, index expr) *access {
	e := p.like.element
	return &access{
		line: g.next, start: p.plus("", index.eval).eval, bytes: e.size(), isDivisible: e.isStruct,
		space: homes[p.like.home].space, moved: e, place: p.text + "[" + index.text + "]",
	}
}

// strided is at for a pointer taken as one to another type.
func (g *generator) strided(p pointer, index expr, e element) *access {
	view := *p.like
	view.element, p.like = e, &view
	p.text = "((" + p.typeName() + ")" + p.text + ")"
	return g.at(p, index)
}

// anyForm is at, or an access to a part of the element, or to several.
func (g *generator) anyForm(p pointer, index expr, form int) *access {
	a, e := g.at(p, index), p.like.element
	switch {
	case e.count > 1 && form%2 == 0:
		member := int64(g.IntN(int(e.count)))
		a.moved, a.skip, a.isDivisible = e.scalar(), member*e.integer.size(), true
		a.place += fmt.Sprint(".s", member)
		if e.isStruct { // a field is an access of its own, while a component may be taken from its whole vector
			whole, skip := a.start, a.skip
			a.bytes, a.skip, a.start = a.moved.size(), 0, func(it *item) address {
				at := whole(it)
				at.offset += skip
				return at
			}
		}
	case e.count == 1 && form < 2:
		e.count = pick[int64](g.random, 2, 3, 4, 4, 8)
		a = g.strided(p, index, e)
		a.place, a.vector, a.isDivisible = "", index.text+", "+p.text, e.count == 3
	case form == 3 && e.bits > 8:
		return g.strided(p, index, element{integer: pick(g.random, ucharType, shortType), count: 1})
	}
	return a
}

// numForms is how many values of form there are for anyForm. Most give the plain one.
const numForms = 14

func (g *generator) index(o *object) expr {
	x := g.expr(pick(g.random, 0, 0, 0, 1, 1, 1, 2))
	if homes[o.home].capacity < 100 && g.percent(40) {
		return g.narrowed(x)
	}
	return x
}

// lookUp returns a read of a new table, for an expression on the next line to be written.
func (g *generator) lookUp() expr {
	o := g.readOnlyObject(element{integer: g.anyType(), count: 1})
	a := g.at(g.anchored(startOf(o)), g.index(o))
	a.isOptional = true
	return expr{a.place, a.moved.integer, func(it *item) int64 { return it.load(a)[0] }}
}

// accesses makes one, or some to neighbouring elements.
func (g *generator) accesses() stmt {
	g.hasAccesses = true
	if !g.isInFunction && g.percent(4) {
		return g.throughInteger()
	}
	p := g.pointer()
	o, form := p.like, g.IntN(numForms)
	index := g.index(o)
	isVariable := slices.ContainsFunc(g.pointers, func(v pointerVariable) bool { return v.text == p.text })
	if isVariable && g.percent(50) { // it may move by itself
		index = literal(0)
	}
	if o.use == owned && o.home == inBuffer && !g.isInFunction {
		index = cast(pick(g.random, intType, ulongType), expr{"get_global_linear_id()", ulongType, func(it *item) int64 { return it.number }})
		return sequence(g.use(o, g.anyForm(p, index, form)), g.use(o, g.anyForm(p, index, form)))
	}
	var all []stmt
	for k := range int64(pick(g.random, 1, 1, 1, 1, 1, 1, 1, 2, 3)) {
		at := index
		if k > 0 {
			at = compute(index, "+", literal(k))
		}
		if o.use == counted {
			all = append(all, g.atomicAdd(g.at(p, at), false))
		} else {
			all = append(all, g.use(o, g.anyForm(p, at, form)))
		}
	}
	return sequence(all...)
}

// throughInteger makes an access whose whole address is worked out as a number.
func (g *generator) throughInteger() stmt {
	o := g.addObject(object{home: inBuffer, use: pick(g.random, read, written), element: g.anyElement()})
	p, index := g.anchored(startOf(o)), g.index(o)
	a := g.at(p, index)
	a.place = fmt.Sprintf("(*(%s)((ulong)%s + ((long)%s + %s) * %d))", p.typeName(), o.name, index.text, g.anchors[len(g.anchors)-1].name, a.bytes)
	return g.use(o, a)
}

// use writes an access's line, with what its object is for.
func (g *generator) use(o *object, a *access) stmt {
	isPlain := a.moved.count == 1 && !a.moved.isFloat
	switch {
	case o.use == read, o.use == shared && g.phase%2 == 1, o.use == owned && g.percent(40):
		return g.read(a)
	case o.use == shared:
		return g.store(a, literal(o.salt), 0)
	case o.use == owned && isPlain && g.percent(50):
		if o.home == inBuffer && a.moved == o.element && a.moved.bits == 32 && g.percent(30) {
			return g.atomicAdd(a, true)
		}
		x := g.varying()
		g.write("%s += %s;", a.place, x.text)
		return func(it *item) flow {
			it.store(a, it.load(a)[0]+x.eval(it), 0)
			return goesOn
		}
	}
	return g.store(a, pick(g.random, g.hash.expr, g.varying(), literal(o.salt)), 1)
}

// read adds what it loads to the hash, so that the load cannot be left out.
func (g *generator) read(a *access) stmt {
	v := g.newVariable(g.name("v"), a.moved.integer)
	sum := "h"
	for k := range a.moved.count {
		scalar := v.text
		if a.moved.count > 1 {
			scalar += fmt.Sprint(".s", k)
		}
		if a.moved.isFloat {
			scalar = "as_uint(" + scalar + ")"
		}
		sum = fmt.Sprintf("(%s * %d + (uint)%s)", sum, hashFactor, scalar)
	}
	g.write("%s %s = %s; h = %s;", a.moved, v.text, a.loadText(), sum)
	if a.moved.count == 1 && !a.moved.isFloat && g.percent(30) {
		g.variables = append(g.variables, v)
	}
	return func(it *item) flow {
		scalars := it.load(a)
		it.values[v.slot] = scalars[0]
		for _, x := range scalars[:a.moved.count] {
			g.mix(it, x)
		}
		return goesOn
	}
}

// store writes x to the first scalar, and a step more to each of the others.
func (g *generator) store(a *access, x expr, step int64) stmt {
	var scalars []string
	for k := range a.moved.count {
		scalar := fmt.Sprintf("(%s)((%[1]s)%s + %d)", a.moved.integer, x.text, k*step)
		if k*step == 0 {
			scalar = cast(a.moved.integer, x).text
		}
		if a.moved.isFloat {
			scalar = "as_float(" + scalar + ")"
		}
		scalars = append(scalars, scalar)
	}
	if a.place == "" {
		g.write("vstore%d(%s, %s);", a.moved.count, a.moved.literal(scalars), a.vector)
	} else if a.moved.count > 1 {
		g.write("%s = %s;", a.place, a.moved.literal(scalars))
	} else {
		g.write("%s = %s;", a.place, scalars[0])
	}
	return func(it *item) flow {
		it.store(a, x.eval(it), step)
		return goesOn
	}
}

// atomicAdd may use the old value only if no other work-item adds to the same place.
func (g *generator) atomicAdd(a *access, usesOld bool) stmt {
	t := a.moved.integer
	x := cast(t, pick(g.random, literal(1), g.varying()))
	text := fmt.Sprintf("atomic_add((%s %s *)&%s, %s)", a.space, t, a.place, x.text)
	if usesOld {
		text = fmt.Sprintf("h = h * %d + %s", hashFactor, text)
	}
	g.write("%s;", text)
	return func(it *item) flow {
		old := int64(0)
		if m, offset := it.reach(a, true); m != nil && usesOld {
			old = m.read(it, offset, t)
			m.write(it, offset, t, old+x.eval(it))
		} else if m != nil {
			m.set(offset, t, m.get(offset, t)+x.eval(it))
		}
		if usesOld {
			g.mix(it, old)
		}
		return goesOn
	}
}
