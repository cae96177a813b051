package straygen

// header is how a loop counts.
type header struct {
	start stmt
	test  expr
	step  effect
}

func (g *generator) loop() stmt {
	var before []stmt
	var updates []func() stmt // of second counters, which the test does not bound
	for range pick(g.random, 0, 1, 1, 2) {
		if g.percent(25) {
			p, s := g.declarePointer(g.pointer())
			before, updates = append(before, s), append(updates, func() stmt { return g.advance(p) })
		} else {
			v, s := g.declare(g.anyType(), g.operand(1), true)
			before, updates = append(before, s), append(updates, func() stmt { return g.alter(v) })
		}
	}
	h := pick(g.random, g.counter, g.counter, g.counter, g.counter, g.walk)()
	if n := len(g.variables); n > 1 && g.percent(50) { // so that the counter is not always the latest variable
		g.variables = append(g.variables, g.variables[n-2])
	}
	outer := g.scope
	g.isInLoop = true
	cut := g.IntN(len(updates) + 1)
	all := func(makers []func() stmt) stmt {
		var made []stmt
		for _, maker := range makers {
			made = append(made, maker())
		}
		return sequence(made...)
	}
	loop := g.repeat(h, func() stmt {
		first := all(updates[:cut])
		if g.budget > 0 && g.percent(20) {
			g.budget--
			first = sequence(first, g.loop())
		}
		return sequence(first, g.block(g.IntN(3)), all(updates[cut:]))
	})
	g.scope = outer
	if g.percent(30) { // with the counters' last values
		loop = sequence(loop, g.accesses())
	}
	return sequence(append(before, h.start, loop)...)
}

// repeat makes a loop that tests and steps in one of C's orders.
func (g *generator) repeat(h header, makeBody func() stmt) stmt {
	test := func(it *item) flow {
		if h.test.eval(it) == 0 {
			return breaks
		}
		return goesOn
	}
	head, tail, end := sequence(), h.step.run, "}"
	switch g.IntN(8) {
	case 0:
		g.write("do {")
		tail, end = sequence(h.step.run, test), "} while ("+h.step.text+", "+h.test.text+");"
	case 1:
		g.write("while (%s, %s) {", h.step.text, h.test.text)
		head, tail = sequence(h.step.run, test), sequence()
	case 2:
		g.write("for (;; %s) {", h.step.text)
		head = sequence(g.accesses(), g.when(not(h.test), func() stmt { return g.jump("break", breaks) }, nil))
	default:
		g.write("for (; %s; %s) {", h.test.text, h.step.text)
		head = test
	}
	body := sequence(head, makeBody())
	g.write("%s", end)
	return func(it *item) flow {
		for {
			it.countTrip()
			how := body(it)
			if how == returns {
				return returns
			}
			if how == breaks || tail(it) == breaks {
				return goesOn
			}
		}
	}
}

// span returns a number that is most likely small.
func (g *generator) span() expr {
	return pick(g.random, literal(2+g.smallNumber()), literal(int64(g.IntN(6))), g.uniform(), g.varying(), g.narrowed(g.varying()))
}

func (g *generator) stride() expr {
	if g.percent(15) {
		return compute(pick(g.random, g.uniform(), g.narrowed(g.varying())), pick(g.random, "+", "|"), literal(1))
	}
	return literal(pick[int64](g.random, 1, 1, 1, 1, 2, 3, 4, 7))
}

// counter declares a loop's counter.
func (g *generator) counter() header {
	t, stride := g.anyType(), g.stride()
	low := pick(g.random, literal(0), literal(0), literal(1), g.constant(), g.span())
	if g.percent(10) { // near where the counter wraps round
		low = cast(t, literal(1<<(t.bits-g.IntN(2))-g.smallNumber()))
	}
	high := pick(g.random, g.span(), compute(low, "+", g.span()))
	from, relation, to, op := low, pick(g.random, "<", "<", "<="), high, "+"
	switch g.IntN(10) {
	case 0, 1:
		from, relation, to, op = high, pick(g.random, ">", ">="), low, "-"
	case 2:
		op = pick(g.random, "+", "-")
		relation, to = "!=", cast(t, compute(low, op, compute(stride, "*", g.span())))
	case 3:
		relation, stride = "!=", literal(1)
	case 4:
		from, op, stride = compute(low, "|", literal(1)), pick(g.random, "<<", "*"), literal(2)
	case 5:
		from, relation, to, op, stride = high, pick(g.random, ">", "!="), literal(0), pick(g.random, ">>", "/"), literal(2)
	}
	v, start := g.declare(t, from, g.percent(15))
	tested := v.expr
	if g.percent(15) {
		tested = pick(g.random, compute(tested, "+", stride), compute(tested, "*", literal(2)), cast(g.anyType(), tested))
	}
	test := compare(tested, relation, to)
	if g.percent(12) {
		test = logical(test, "&&", g.condition(0))
	}
	return header{start, test, v.change(op, stride)}
}

// walk declares a pointer that counts a loop.
func (g *generator) walk() header {
	base, stride := g.pointer(), g.stride()
	from, relation, to := base, pick(g.random, "<", "<", "<=", "!="), moved(base, g.span())
	if g.percent(25) {
		from, relation, to, stride = to, pick(g.random, ">", ">=", "!="), from, compute(literal(0), "-", cast(intType, stride))
	}
	end, setEnd := g.declarePointer(to)
	p, start := g.declarePointer(from)
	return header{sequence(setEnd, start), comparePointers(p.pointer, relation, end.pointer), p.assign(moved(p.pointer, stride))}
}
