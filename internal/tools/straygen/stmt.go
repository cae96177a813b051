package straygen

import (
	"fmt"
	"slices"
)

// stmt runs a statement. Making one also writes its text.
type stmt func(*item) flow

// flow is how a statement ends.
type flow uint8

const (
	goesOn flow = iota
	breaks
	continues
	returns
)

func sequence(statements ...stmt) stmt {
	return func(it *item) flow {
		for _, s := range statements {
			if how := s(it); how != goesOn {
				return how
			}
		}
		return goesOn
	}
}

// variable holds an integer.
type variable struct {
	expr
	slot      int // in item.values
	isMutable bool
}

// scope is what a statement can see and do.
type scope struct {
	variables              []variable
	pointers               []pointerVariable
	isInLoop, isInFunction bool
}

// effect is an expression that changes a variable.
type effect struct {
	text string
	run  stmt
}

func (g *generator) do(e effect) stmt {
	g.write("%s;", e.text)
	return e.run
}

func (g *generator) newVariable(name string, t integer) variable {
	slot := g.slots
	g.slots++
	return variable{expr: expr{name, t, func(it *item) int64 { return it.values[slot] }}, slot: slot}
}

func (v variable) assign(x expr) effect {
	return effect{v.text + " = " + x.text, func(it *item) flow {
		it.values[v.slot] = v.t.wrap(x.eval(it))
		return goesOn
	}}
}

func (v variable) change(op string, by expr) effect {
	return effect{fmt.Sprint(v.text, " ", op, "= ", by.text), v.assign(compute(v.expr, op, by)).run}
}

func (g *generator) declare(t integer, x expr, isMutable bool) (variable, stmt) {
	v := g.newVariable(g.name("v"), t)
	v.isMutable = isMutable
	g.variables = append(g.variables, v)
	g.write("%s %s = %s;", t, v.text, x.text)
	return v, v.assign(x).run
}

func (g *generator) declaration() stmt {
	x := g.expr(pick(g.random, 1, 1, 2, 3))
	if !g.isInFunction && g.percent(15) {
		x = compute(g.lookUp(), "+", pick(g.random, literal(0), g.varying()))
	}
	_, s := g.declare(pick(g.random, x.t, x.t, g.anyType()), x, g.percent(25))
	return s
}

// block makes some statements and then an access, in a scope of their own.
func (g *generator) block(statements int) stmt {
	defer func(outer scope) { g.scope = outer }(g.scope)
	return sequence(g.statements(statements), g.accesses())
}

func (g *generator) statements(count int) stmt {
	var all []stmt
	for ; count > 0 && g.budget > 0; count-- {
		g.budget--
		all = append(all, g.statement())
	}
	return sequence(all...)
}

func (g *generator) statement() stmt {
	switch n := g.IntN(20); {
	case n < 5:
		return g.declaration()
	case n < 9:
		return g.branch()
	case n < 11 && g.hasLoop:
		return g.loop()
	case n < 13:
		return g.update()
	case n < 16 && (g.isInLoop || g.isInFunction || !g.hasBarriers):
		return g.exit()
	case n == 16 && !g.isInFunction:
		return g.call()
	case n == 17:
		_, s := g.declarePointer(moved(g.pointer(), g.expr(g.IntN(2))))
		return s
	}
	return g.accesses()
}

// when makes an if. It calls the functions that make the arms, of which the second may be nil.
func (g *generator) when(cond expr, then, otherwise func() stmt) stmt {
	g.write("if (%s) {", cond.text)
	yes, no := then(), sequence()
	if otherwise != nil {
		g.write("} else {")
		no = otherwise()
	}
	g.write("}")
	return func(it *item) flow {
		if cond.eval(it) != 0 {
			return yes(it)
		}
		return no(it)
	}
}

func (g *generator) branch() stmt {
	arm := func() stmt { return g.block(g.IntN(3)) }
	return g.when(g.guard(), arm, pick(g.random, nil, nil, arm))
}

// update changes a variable, if there is one that can be changed.
func (g *generator) update() stmt {
	if len(g.pointers) > 0 && g.percent(30) {
		return g.advance(recent(g.random, g.pointers))
	}
	mutable := slices.DeleteFunc(slices.Clone(g.variables), func(v variable) bool { return !v.isMutable })
	if len(mutable) == 0 {
		return g.declaration()
	}
	return g.alter(recent(g.random, mutable))
}

func (g *generator) alter(v variable) stmt {
	return g.perhaps(func() stmt {
		switch n := g.IntN(10); {
		case n < 6:
			return g.do(v.change(pick(g.random, "+", "+", "-"), g.gain()))
		case n < 7:
			return g.do(v.assign(builtin2(pick(g.random, "min", "max"), v.expr, g.varying())))
		case n < 8:
			return g.do(v.assign(g.narrowed(compute(v.expr, "+", g.gain()))))
		}
		return g.do(v.assign(g.expr(g.IntN(3))))
	})
}

// gain returns what to add to a counter that no test bounds.
func (g *generator) gain() expr {
	return pick(g.random, literal(1), literal(1), literal(2), literal(3), g.uniform(), g.varying(), g.condition(0))
}

// perhaps sometimes puts a statement under an if, and then sometimes makes another for the else.
func (g *generator) perhaps(statement func() stmt) stmt {
	if g.percent(60) {
		return statement()
	}
	return g.when(g.guard(), statement, pick(g.random, nil, nil, statement))
}

func (g *generator) jump(text string, how flow) stmt {
	g.write("%s;", text)
	return func(*item) flow { return how }
}

func (g *generator) exit() stmt {
	return g.when(g.guard(), func() stmt {
		switch {
		case g.isInLoop && g.percent(45):
			return g.jump("continue", continues)
		case g.isInLoop && (g.hasBarriers || g.percent(70)):
			return g.jump("break", breaks)
		case g.isInFunction:
			return g.jump("return h", returns)
		case !g.hasAccesses && !g.isInLoop: // no read is wasted, and the launch may leave such work-items out
			return g.jump("return", returns)
		}
		return sequence(g.storeResult(), g.jump("return", returns))
	}, nil)
}

// call makes a function that takes a pointer and two integers, and calls it once or twice.
func (g *generator) call() stmt {
	target, name := g.pointer(), g.name("f")
	p, a, b := g.newPointerVariable(target), g.newVariable("a", g.anyType()), g.newVariable("b", g.anyType())
	outer, kernelLines := g.scope, g.lines
	g.scope, g.lines = scope{variables: []variable{b, a}, pointers: []pointerVariable{p}, isInFunction: true}, g.functions
	attribute := pick(g.random, "__attribute__((noinline))", "__attribute__((noinline))", "static")
	g.write("%s uint %s(uint h, %s%s, %s a, %s b) {", attribute, name, p.typeName(), p.text, a.t, b.t)
	body := g.block(g.IntN(3))
	g.write("return h;")
	g.write("}")
	g.scope, g.functions, g.lines = outer, g.lines, kernelLines

	var calls []stmt
	for range 1 + g.IntN(2) {
		x, y := g.expr(g.IntN(2)), g.operand(1)
		g.write("h = %s(h, %s, %s, %s);", name, target.text, x.text, y.text)
		calls = append(calls, p.assign(target).run, a.assign(x).run, b.assign(y).run, func(it *item) flow {
			body(it)
			return goesOn
		})
		target = pick(g.random, moved(target, g.constant()), g.pointerLike(target))
	}
	return sequence(calls...)
}
