package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxNesting = 5
	maxRounds  = 60 // keeps a kernel within some milliseconds of interpreting
)

// statementKind writes a statement, or returns nil if none of its kind fits.
// A declaration changes the scope.
type statementKind struct {
	weight int
	nests  bool
	write  func(g *generator, s *scope) *node
}

// chooseStatementKinds leaves some kinds out of each kernel, so that the rest
// meet more often (Groce and others, "Swarm Testing", 2012).
func (g *generator) chooseStatementKinds() {
	for i, kind := range []statementKind{
		{8, false, (*generator).assignment},
		{4, false, (*generator).declaration},
		{3, false, (*generator).observation},
		{2, false, (*generator).pointer},
		{1, false, (*generator).retargeting},
		{1, false, (*generator).copy},
		{1, false, (*generator).guardedEffect},
		{1, false, (*generator).vectorAccess},
		{2, false, (*generator).wholeLoad},
		{2, false, (*generator).wholeStore},
		{2, false, (*generator).atomic},
		{3, false, (*generator).idiom},
		{3, false, (*generator).trap},
		{3, false, (*generator).late},
		{2, false, (*generator).call},
		{4, false, (*generator).exit},
		{5, true, (*generator).ifStatement},
		{4, true, (*generator).loop},
		{1, true, (*generator).switchStatement},
		{1, true, (*generator).gotos},
		{1, true, (*generator).soleVisit},
		{6, true, (*generator).collective},
	} {
		if i < 3 || g.percent(75) {
			g.kinds = append(g.kinds, slices.Repeat([]statementKind{kind}, kind.weight)...)
		}
	}
}

// block returns up to n statements, and then some that observe the variables they declare.
func (g *generator) block(s scope, n int) *node {
	return g.blockThen(s, n, func(scope) *node { return list() })
}

// blockThen is block, with more statements at the end that see its variables.
func (g *generator) blockThen(s scope, n int, last func(scope) *node) *node {
	block, outer := list(), s
	for len(block.children) < n && (g.budget > 0 || len(block.children) == 0) {
		kind := pick(g.random, g.kinds...)
		if kind.nests && (s.nesting >= maxNesting || g.budget <= 0) {
			continue
		}
		g.budget--
		if statement := kind.write(g, &s); statement != nil {
			block.children = append(block.children, statement)
		} else {
			g.budget++
		}
	}
	block.children = append(block.children, last(s))
	for _, o := range s.objects[len(outer.objects):] {
		block.children = append(block.children, g.observe(s, o))
	}
	for _, v := range s.late[len(outer.late):] {
		block.children = append(block.children, v.observation())
	}
	return block
}

func (g *generator) body(s scope) *node { return g.block(s, 1+g.IntN(4)) }

func (g *generator) observation(s *scope) *node { return g.observe(*s, g.object(*s, s.canRead)) }

// observe folds part of an object into h, the function's checksum.
func (g *generator) observe(s scope, o *object) *node {
	if !s.canRead(o) {
		return list()
	}
	place, t := g.numberIn(s, o)
	x := expression(t, "$", place)
	if t.n > 1 {
		x = g.convert(x, t, t.scalar())
	}
	return fold(x, t)
}

func fold(x *node, t number) *node {
	switch {
	case t.float:
		return text(fmt.Sprintf("h = h * 33 + hash_%s($);", t.scalar()), x)
	case t.bits == 64:
		return text("h = h * 33 + hash_long($);", x)
	}
	return text("h = h * 33 + $;", x)
}

func (g *generator) declaration(s *scope) *node {
	t := &ctype{number: g.anyNumber()}
	if len(g.aggregates) > 0 && g.percent(30) {
		t = pick(g.random, g.aggregates...)
	}
	name, uniform := g.name("v"), g.percent(20)
	statement := text(fmt.Sprintf("%s %s = $;", t, name), g.initialiser(s.uniformIf(uniform), t, 2))
	*s = s.with(&object{t: t, place: named(name), uniform: uniform, divergence: s.divergence})
	return statement
}

func (g *generator) assignment(s *scope) *node { return text("$;", g.effect(*s)) }

// effect returns an assignment expression.
func (g *generator) effect(s scope) *node {
	o := g.object(s, s.canWrite)
	s.uniform = o.uniform
	place, t := g.numberIn(s, o)
	if n := pick(g.random, 1, 1, 2, 4, 99, 99, 99); n < t.n {
		place, t = text("$"+g.swizzle(t.n, n, true), place), t.vec(n)
	}
	operators := []string{"=", "=", "=", "+=", "-=", "*="}
	switch {
	case t.float:
	case t == t.wrapping():
		operators = append(operators, "^=", "|=")
	case t.n == 1 && t.bits < 32:
		operators = []string{"=", "=", "+=", "-=", "^="}
	default:
		operators = []string{"=", "=", "^="}
	}
	return text("$ "+pick(g.random, operators...)+" $", place, g.expr(s.uniformIf(s.uniform || g.percent(15)), t, 1+g.IntN(3)))
}

func (g *generator) guardedEffect(s *scope) *node {
	inner := s.under(false)
	if g.percent(50) {
		return text("$ ? (void)($) : (void)($);", g.condition(*s, 1), g.effect(inner), g.effect(inner))
	}
	return text("(void)($ "+pick(g.random, "&&", "||")+" ($, 1));", g.condition(*s, 1), g.effect(inner))
}

func varying(s scope) func(*object) bool {
	return func(o *object) bool { return s.canWrite(o) && !o.uniform }
}

// copy assigns a whole struct or vector.
func (g *generator) copy(s *scope) *node {
	to, t := g.partOf(*s, g.object(*s, varying(*s)))
	from := g.partLike(*s, t, s.canRead)
	if t.elem != nil || from == nil {
		return nil
	}
	return text("$ = $;", to, from)
}

func (g *generator) pointer(s *scope) *node {
	here := *s
	o := g.object(here, func(o *object) bool { return here.canRead(o) && o.owner == "" && (!o.uniform || o.space != "") })
	if o == nil {
		return nil
	}
	first, t := g.partOf(here, o)
	p, name := *o, g.name("p")
	// Targets come from this scope, so they outlive the pointer.
	another := func() *node {
		return g.partLike(here, t, func(other *object) bool {
			return here.canRead(other) && other.owner == "" && other.space == o.space &&
				other.uniform == o.uniform && other.readOnly == o.readOnly && other.shareable == o.shareable
		})
	}
	p.t, p.place, p.uniform = t, named("(*"+name+")"), false
	p.retarget = func() *node {
		if place := another(); place != nil {
			return text(name+" = &$;", place)
		}
		return nil
	}
	address := text("&$", first)
	if second := another(); second != nil && g.percent(60) {
		address = text("$ ? $ : &$", g.condition(here, 1), address, second)
	}
	qualifiers := o.space
	if o.readOnly {
		qualifiers += " const"
	}
	*s = s.with(&p)
	return text(strings.TrimSpace(fmt.Sprintf("%s %s *%s = $;", qualifiers, t, name)), address)
}

func (g *generator) retargeting(s *scope) *node {
	if o := g.object(*s, func(o *object) bool { return o.retarget != nil }); o != nil {
		return o.retarget()
	}
	return nil
}

func (g *generator) exit(s *scope) *node {
	if len(s.exits) == 0 {
		return nil
	}
	e := pick(g.random, s.exits...)
	if e.divergence == 0 && s.divergence > 0 {
		return nil
	}
	condition := g.condition(s.uniformIf(e.divergence == 0 || g.percent(20)), 1)
	if e.keyword == "return" && g.percent(70) { // so that most work-items see the rest
		condition = text("$ && $", condition, g.condition(s.uniformIf(e.divergence == 0), 0))
	} else if s.nesting > 1 && g.percent(10) {
		condition = text("1")
	}
	return e.statement(*s, condition)
}

// jump returns a break or continue of a statement whose body has the scope s.
func jump(keyword string, s scope, target *node) exit {
	return exit{keyword: keyword, divergence: s.divergence, statement: func(_ scope, condition *node) *node {
		n := text("if ($) "+keyword+";", condition)
		n.target = target
		return n
	}}
}

// construct fills in a statement whose bodies can stand in for it.
func construct(n *node, format string, children ...*node) *node {
	*n = *text(format, children...)
	n.opens = true
	return n
}

func (g *generator) chooseUniform(s *scope) bool {
	return g.percent(30) || g.hasBarriers && s.divergence == 0 && g.percent(40)
}

func (g *generator) ifStatement(s *scope) *node {
	uniform := g.chooseUniform(s)
	condition, inner := g.condition(s.uniformIf(uniform), 2), s.under(uniform)
	if g.percent(55) {
		return construct(&node{}, "if ($) {\n$}", condition, g.body(inner))
	}
	return construct(&node{}, "if ($) {\n$} else {\n$}", condition, g.body(inner), g.body(inner))
}

func (g *generator) loop(s *scope) *node {
	rounds := pick(g.random, 2, 3, 3, 4, 5, 8, 15)
	if s.rounds*rounds > maxRounds {
		return nil
	}
	// A loop with uniform bounds may still be left by some work-items alone.
	uniformBounds := g.chooseUniform(s) || g.percent(30)
	inner, loop, i := s.under(uniformBounds && g.percent(70)), &node{}, g.name("i")
	inner.rounds *= rounds
	inner = inner.withExit(jump("break", inner, loop)).withExit(jump("continue", inner, loop))

	bound := text(fmt.Sprint(rounds))
	if !uniformBounds || g.percent(50) {
		bound = text(fmt.Sprint("(int)($ % ", rounds+1, ")"), g.expr(s.uniformIf(uniformBounds), uintType, 1))
	}
	counter := &object{t: &ctype{number: intType}, place: named(i), readOnly: true, uniform: uniformBounds}
	form := pick(g.random,
		"for (int @ = 0; @ < $; @++) {\n$}",
		"for (int @ = 0, end@ = $; @ < end@; @ += 1) {\n$}",
		"for (int @ = $; @ > 0; @--) {\n$}",
		"#pragma unroll\nfor (int @ = 0; @ < $; ++@) {\n$}",
		"#pragma unroll 2\nfor (int @ = $; @ > 0; @ -= 2) {\n$}",
		"{\nint @ = $;\nwhile (@-- > 0) {\n$}\n}",
		"{\nint @ = $;\ndo {\n$} while (--@ > 0);\n}",
		"for (int @ = 0;; @++) {\nif (@ >= $) break;\n$}")
	if len(g.inputs) > 0 && s.hasContext && !uniformBounds && g.percent(20) {
		bound, form, counter = g.walk(i)
	} else {
		inner.counters = append(slices.Clip(inner.counters), i)
	}
	body := g.blockThen(inner.with(counter), 1+g.IntN(5), func(tail scope) *node {
		if tail.divergence > 0 || g.percent(70) {
			return list()
		}
		// Past the last barrier, some work-items may skip the rest of a round.
		tail = tail.under(false)
		return text("{\n$}", g.body(tail.withExit(jump("continue", tail, loop))))
	})
	return construct(loop, strings.ReplaceAll(form, "@", i), bound, body)
}

func (g *generator) switchStatement(s *scope) *node {
	uniform, statement := g.chooseUniform(s), &node{}
	inner := s.under(uniform)
	inner = inner.withExit(jump("break", inner, statement))
	arms := list()
	for _, value := range g.Perm(7)[:2+g.IntN(4)] {
		label := fmt.Sprint("case ", value)
		if value == 6 {
			label = "default"
		}
		arms.children = append(arms.children, text(label+": {\n$}"+pick(g.random, " break;", " break;", ""), g.block(inner, 2)))
	}
	*statement = *text("switch ($ % 7) {\n$}", g.expr(s.uniformIf(uniform), uintType, 1), arms)
	return statement
}

// gotos returns labelled blocks that jump to each other, so that loops may have several entries.
func (g *generator) gotos(s *scope) *node {
	inner, fuel, count := s.under(g.chooseUniform(s)), g.name("fuel"), 2+g.IntN(3)
	backward := 0
	if s.rounds*4 <= maxRounds && g.percent(60) {
		backward = 3
		inner.rounds *= 4
	}
	blocks := list()
	for at := range count {
		here := inner
		for to := 1; to <= count; to++ {
			form := fmt.Sprintf("if ($) goto %s_%d;", fuel, to)
			if to <= at {
				form = fmt.Sprintf("if (($) && %s-- > 0) goto %[1]s_%d;", fuel, to)
			}
			if to > at || backward > 0 {
				here = here.withExit(exit{divergence: inner.divergence, statement: func(_ scope, condition *node) *node {
					return text(form, condition)
				}})
			}
		}
		last := here.exits[len(inner.exits):]
		body := g.blockThen(here, g.IntN(3), func(tail scope) *node {
			return pick(g.random, last...).statement(tail, g.condition(tail.uniformIf(inner.divergence == 0), 1))
		})
		blocks.children = append(blocks.children, text(fmt.Sprintf("{\n$}\n%s_%d:;", fuel, at+1), body))
	}
	return text(fmt.Sprintf("{\nint %s = %d;\n$}", fuel, backward), blocks)
}
