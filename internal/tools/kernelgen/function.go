package kernelgen

import (
	"fmt"
	"strings"
)

// helper is a function that the kernel, or a later helper, may call.
type helper struct {
	name       string
	result     number
	parameters []*object
	byPointer  *ctype // what its last parameter, a private pointer, points at
	hasContext bool   // it takes the kernel's ids and memory, and has effects
	collective bool   // it may hold barriers
}

// helperRounds is how often a work-item may run a statement of a helper in one call.
const helperRounds = 8

func (g *generator) addHelper(hasContext bool) *node {
	h := helper{name: g.name("f"), result: g.anyNumber(), hasContext: hasContext}
	s, declared := g.constants, []string{}
	if hasContext {
		s, declared = g.context, []string{"PARAMETERS"}
		h.collective = g.hasBarriers && g.percent(50)
	}
	s.rounds = maxRounds / helperRounds
	if !h.collective {
		s.divergence = 1
	}
	for range 1 + g.IntN(3) {
		name, t := g.name("a"), &ctype{number: g.anyNumber()}
		if aggregate := g.anyAggregate(); aggregate != nil && aggregate.elem == nil && g.percent(20) {
			t = aggregate
		}
		// The first is varying, so that there is always something to assign to.
		uniform := len(h.parameters) > 0 && g.percent(30)
		h.parameters = append(h.parameters, &object{t: t, place: named(name), uniform: uniform, divergence: s.divergence})
		declared = append(declared, fmt.Sprint(t, " ", name))
	}
	s = s.with(h.parameters...)
	if hasContext && g.percent(60) {
		h.byPointer = g.anyAggregate()
		if h.byPointer == nil || g.percent(40) {
			h.byPointer = &ctype{number: g.anyNumber()}
		}
		declared = append(declared, fmt.Sprint(h.byPointer, " *pointer"))
		s = s.with(&object{t: h.byPointer, place: named("(*pointer)")})
	}

	result := func(s scope) *node {
		form := "return $ ^ $;"
		if h.result.float {
			form = "return $ + $;"
		}
		return text(form, g.expr(s, h.result, 1), g.convert(text("(h % 97)"), uintType, h.result))
	}
	s = s.withExit(exit{keyword: "return", divergence: s.divergence, statement: func(s scope, condition *node) *node {
		return text("if ($) $", condition, result(s))
	}})
	g.budget = 2 + g.IntN(8)
	body, last := g.block(s, g.budget), result(s)
	g.helpers = append(g.helpers, h)
	attributes := pick(g.random, "", "static ", "static inline ", "__attribute__((noinline)) ", "__attribute__((noinline)) ")
	return text(fmt.Sprintf("%s%s %s(%s) {\nuint h = 0;\n$$\n}", attributes, h.result, h.name, strings.Join(declared, ", ")),
		body, last)
}

func (g *generator) anyAggregate() *ctype {
	if len(g.aggregates) == 0 {
		return nil
	}
	return pick(g.random, g.aggregates...)
}

// callOf returns a call of one of the helpers that suit, or nil.
func (g *generator) callOf(s scope, suits func(helper) bool) (*node, number) {
	// Calls in the arguments of calls would make kernels huge, and calls in deep loops slow.
	if len(g.helpers) == 0 || g.inArguments || s.rounds > 2*helperRounds {
		return nil, number{}
	}
	h := pick(g.random, g.helpers...)
	if !suits(h) {
		return nil, number{}
	}
	g.inArguments = true
	defer func() { g.inArguments = false }()
	var arguments []*node
	if h.hasContext {
		arguments = append(arguments, text("ARGUMENTS"))
	}
	for _, p := range h.parameters {
		argument := g.initialiser(s.uniformIf(s.uniform || p.uniform), p.t, 1)
		if !p.t.isNumber() {
			argument = text("("+p.t.name+")$", argument)
		}
		arguments = append(arguments, argument)
	}
	if h.byPointer != nil {
		place := g.partLike(s, h.byPointer, func(o *object) bool { return varying(s)(o) && o.space == "" })
		if place == nil {
			return nil, number{}
		}
		arguments = append(arguments, text("&$", place))
	}
	return expression(h.result, h.name+"($)", joined(", ", arguments)), h.result
}

func (g *generator) pureCall(s scope, t number) *node {
	call, result := g.callOf(s, func(h helper) bool { return !h.hasContext })
	if call == nil {
		return nil
	}
	return g.convert(call, result, t)
}

// call declares a variable with the result of a call, which may have effects.
func (g *generator) call(s *scope) *node {
	call, result := g.callOf(*s, func(h helper) bool {
		return !h.hasContext || s.hasContext && !s.shared && (!h.collective || s.divergence == 0)
	})
	if call == nil {
		return nil
	}
	name := g.name("v")
	*s = s.with(&object{t: &ctype{number: result}, place: named(name)})
	return text(fmt.Sprintf("%s %s = $;", result, name), call)
}
