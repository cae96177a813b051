package straygen

import "fmt"

// anchor is where some accesses count their indices from. Its bias, in elements, is a macro whose value fit chooses.
type anchor struct {
	name   string
	number int
	like   *object
	bias   int64
}

// address is the value of a pointer.
type address struct {
	object *object
	anchor *anchor
	offset int64
}

// pointer is an expression. Its text needs no further brackets.
type pointer struct {
	text  string
	like  *object // has the home, use and element of all that it may point into
	space string
	eval  func(*item) address
}

func (p pointer) typeName() string { return p.typeNameFor(p.like.element) }

func (p pointer) typeNameFor(e element) string { return fmt.Sprint(p.space, " ", e, " *") }

type pointerVariable struct {
	pointer
	slot int // in item.addresses
}

func (g *generator) newPointerVariable(like pointer) pointerVariable {
	slot := g.pointerSlots
	g.pointerSlots++
	like.text, like.eval = g.name("p"), func(it *item) address { return it.addresses[slot] }
	return pointerVariable{like, slot}
}

func (v pointerVariable) assign(p pointer) effect {
	return effect{v.text + " = " + p.text, func(it *item) flow {
		it.addresses[v.slot] = p.eval(it)
		return goesOn
	}}
}

func (g *generator) declarePointer(p pointer) (pointerVariable, stmt) {
	v := g.newPointerVariable(p)
	g.pointers = append(g.pointers, v)
	g.write("%s%s = %s;", p.typeName(), v.text, p.text)
	return v, v.assign(p).run
}

// advance moves a pointer, or now and then points it into another object.
func (g *generator) advance(v pointerVariable) stmt {
	return g.perhaps(func() stmt {
		if !g.isInFunction && g.percent(10) {
			return g.do(v.assign(g.pointerLike(v.pointer)))
		}
		return g.do(v.assign(moved(v.pointer, g.gain())))
	})
}

func (p pointer) plus(text string, elements func(*item) int64) pointer {
	base, size := p.eval, p.like.element.size()
	p.text, p.eval = text, func(it *item) address {
		at := base(it)
		at.offset += elements(it) * size
		return at
	}
	return p
}

func moved(p pointer, by expr) pointer {
	return p.plus("("+p.text+" + "+by.text+")", by.eval)
}

// comparePointers is for two that are into one object.
func comparePointers(p pointer, op string, q pointer) expr {
	const near = 1 << 16 // any further, and an address might wrap round
	outcomes := relations[op]
	return expr{"(" + p.text + " " + op + " " + q.text + ")", intType, func(it *item) int64 {
		a, b := p.eval(it), q.eval(it)
		discardIf(a.object != b.object || !it.isFitting && (it.sizes[a.object.number] == 0 || min(a.offset, b.offset) < -near || max(a.offset, b.offset) > near))
		return outcomes[1+longType.compare(a.offset, b.offset)]
	}}
}

func startOf(o *object) pointer {
	return pointer{o.name, o, homes[o.home].space, func(*item) address { return address{object: o} }}
}

// anchored returns a pointer plus a new bias, which may well take it out of its object.
func (g *generator) anchored(p pointer) pointer {
	a := &anchor{name: g.name("BIAS"), number: len(g.anchors), like: p.like}
	g.anchors = append(g.anchors, a)
	base, size := p.eval, p.like.element.size()
	p.text, p.eval = "("+p.text+" + "+a.name+")", func(it *item) address { return address{base(it).object, a, a.bias * size} }
	return p
}

// pointer returns one that is in scope, or one into an object that is most often new.
func (g *generator) pointer() pointer {
	if g.isInFunction || len(g.pointers) > 0 && g.percent(55) {
		return recent(g.random, g.pointers).pointer
	}
	o := recent(g.random, g.objects)
	// An array takes code to fill and to sum, so it is used again more often.
	if o == g.result || g.percent(60) || !o.isFilled() && g.percent(75) {
		o = g.anyObject()
	}
	p := g.anchored(g.routeTo(o))
	if p.space != "constant" && o.use != counted && g.percent(8) {
		p.space = "generic"
		p.text = "((" + p.typeName() + ")" + p.text + ")"
	}
	return p
}

// pointerLike returns a pointer that can be assigned to one like p, into a new object.
func (g *generator) pointerLike(p pointer) pointer {
	like := *p.like
	like.name = ""
	if p.space == "generic" && like.use == read && !like.element.isFloat {
		like.home = pick(g.random, inBuffer, inPrivateArray, inProgramVariable)
	}
	return g.anchored(startOf(g.addObject(like)))
}

// routeTo returns the start of an object, or at run time perhaps that of another, by a way that may hide which it is.
func (g *generator) routeTo(o *object) pointer {
	p := startOf(o)
	switch n := g.IntN(40); {
	case n < 3:
		other, cond := g.twinOf(o), g.condition(0)
		return either(fmt.Sprintf("(%s ? %s : %s)", cond.text, o.name, other.name), cond, p, startOf(other))
	case n < 5: // through an array of pointers
		other, cond := g.twinOf(o), g.condition(0)
		text := fmt.Sprintf("((%sprivate[]){%s, %s})[%s]", p.typeName(), keep(other), keep(o), cond.text)
		return either(fetch(o, text), cond, p, startOf(other))
	case n < 6: // as the result of a call
		name := g.name("same")
		g.functions = append(g.functions, &line{text: fmt.Sprintf("__attribute__((noinline)) %s%s(%[1]sp) { return p; }", p.typeName(), name)})
		p.text = fetch(o, name+"("+keep(o)+")")
	case n < 7: // through arithmetic that cannot be followed
		p.text = fetch(o, fmt.Sprintf("(%s)((ulong)(%s) ^ get_global_size(0) >> 40)", p.typeName(), keep(o)))
	}
	return p
}

func (g *generator) twinOf(o *object) *object {
	return g.addObject(object{home: o.home, use: o.use, element: o.element})
}

func either(text string, cond expr, yes, no pointer) pointer {
	return pointer{text, yes.like, yes.space, func(it *item) address {
		if cond.eval(it) != 0 {
			return yes.eval(it)
		}
		return no.eval(it)
	}}
}

// keep returns the pointer that stands for an object on a route that loses its origin, and fetch undoes that. The
// start of an array may also be the end of its neighbour, and may then reach both. So it is one to the second element.
func keep(o *object) string {
	if o.home.isBuffer() {
		return o.name
	}
	o.isKept = true
	return o.name + " + 1"
}

func fetch(o *object, kept string) string {
	if o.home.isBuffer() {
		return "(" + kept + ")"
	}
	return "(" + kept + " - 1)"
}
