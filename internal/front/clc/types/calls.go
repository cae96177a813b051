package types

import (
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

func (c *checker) call(n *syntax.Node) *Expr {
	callee := c.unparenthesised(c.at(n.A))
	for callee.Kind == syntax.Generic {
		callee = c.association(callee)
		if callee == nil {
			return c.bad(n.Pos)
		}
		callee = c.unparenthesised(callee)
	}
	b := *c.lookup(callee.Name)
	if callee.Kind != syntax.Ident || b.kind != unbound && b.kind != boundFunction {
		if e := c.object(callee); !e.isBad() {
			c.Errorf(n.Pos, "called object type '%s' is not a function", e.Type.unqualified())
		}
		return c.bad(n.Pos)
	}
	name := c.text(callee.Name)
	signatures := c.builtinOverloads(name)
	if b.function == nil && signatures == "" {
		if e := c.specialCall(callee.Pos, name, n.B); e != nil {
			return e
		}
		c.undeclared(callee, true)
		return c.bad(n.Pos)
	}
	arguments, ok := c.arguments(n.B)
	switch {
	case !ok:
		return c.bad(n.Pos)
	case signatures == "" && b.function.nextOverload == nil:
		return c.callFunction(callee.Pos, b.function, arguments)
	}
	if isGNUAtomic(name) && len(arguments) > 0 {
		pointer := arguments[0].Type // the call converts it
		return c.refinedAtomicCall(c.callOverloaded(callee.Pos, name, b.function, signatures, arguments), pointer)
	}
	e := c.callOverloaded(callee.Pos, name, b.function, signatures, arguments)
	if strings.HasPrefix(name, gnuPrefix) {
		return c.refinedGNUCall(e)
	}
	return e
}

// callLibrary calls a built-in that the checker needs, whatever the program has declared.
func (c *checker) callLibrary(pos source.Pos, name string, arguments ...*Expr) *Expr {
	if slices.ContainsFunc(arguments, (*Expr).isBad) {
		return c.bad(pos)
	}
	return c.callOverloaded(pos, name, nil, c.Library.Lookup(name), arguments)
}

// arguments checks a list of expressions, and reports whether none has an error.
func (c *checker) arguments(first syntax.Ref) ([]*Expr, bool) {
	list := c.exprLists.take(c.length(first))[:0]
	for n := range c.each(first) {
		list = append(list, c.value(n))
	}
	return list, !slices.ContainsFunc(list, (*Expr).isBad)
}

// countArguments reports whether a call has the number of arguments that it needs.
func (c *checker) countArguments(pos source.Pos, name string, have, want int) bool {
	if have < want {
		c.Errorf(pos, "too few arguments to '%s', expected %d, have %d", name, want, have)
	} else if have > want {
		c.Errorf(pos, "too many arguments to '%s', expected %d, have %d", name, want, have)
	}
	return have == want
}

func (c *checker) callFunction(pos source.Pos, f *Func, arguments []*Expr) *Expr {
	if !c.countArguments(pos, f.Name, len(arguments), len(f.Params)) {
		if f.Pos != source.NoPos {
			c.Notef(f.Pos, "'%s' declared here", f.Name)
		}
		return c.bad(pos)
	}
	if f.Result.Kind == Record && !f.Result.isComplete() {
		return c.badf(pos, "calling '%s' with incomplete return type '%s'", f.Name, f.Result)
	}
	for i, argument := range arguments {
		arguments[i] = c.assignable(argument, f.Params[i].Type.unqualified(), passing)
	}
	e := c.node(Call, pos, f.Result, nil)
	e.Func, e.List = f, arguments
	return e
}

// candidate is an overload: a function of the unit, or else a built-in at some vector width.
type candidate struct {
	function  *Func
	signature encodedSignature
	width     int64
	worst     fit // of its arguments
}

func (c *checker) parameterType(k candidate, i int) *Type {
	if k.function != nil {
		return k.function.Params[i].Type
	}
	return c.signatureType(k.signature, i, k.width)
}

// overloads ranges over the candidates that take as many arguments as are given.
func (c *checker) overloads(functions *Func, signatures string, arguments []*Expr, visit func(candidate)) {
	for f := functions; f != nil && c.compareOverload(f.Pos, f); f = f.nextOverload {
		if len(f.Params) == len(arguments) {
			visit(candidate{function: f})
		}
	}
	width := int64(1)
	for _, argument := range arguments {
		t := argument.Type
		if t.Kind == Pointer {
			t = t.Elem
		}
		width = max(width, t.components())
	}
	for signatures != "" {
		var s encodedSignature
		s, signatures = firstSignature(signatures)
		switch {
		case s.arity() != len(arguments) || !c.hasDouble && s.usesDouble():
		case s.elementwise():
			visit(candidate{signature: s, width: width})
		default:
			visit(candidate{signature: s, width: 1})
		}
	}
}

// callOverloaded calls the candidate that no other beats in any argument, as clang does. A
// function of the unit wins where that leaves a choice, since programs define what they think is missing.
func (c *checker) callOverloaded(pos source.Pos, name string, functions *Func, signatures string, arguments []*Expr) *Expr {
	c.candidates, c.fits = c.candidates[:0], c.fits[:0]
	c.overloads(functions, signatures, arguments, func(k candidate) {
		start := len(c.fits)
		for i, argument := range arguments {
			fit := fitOf(argument, c.parameterType(k, i))
			if fit >= mixesPointerAndInteger {
				c.fits = c.fits[:start]
				return
			}
			c.fits, k.worst = append(c.fits, fit), max(k.worst, fit)
		}
		c.candidates = append(c.candidates, k)
	})
	best := c.bestCandidate(len(arguments))
	switch {
	case best < 0 && functions != nil && functions.nextOverload == nil && !functions.overloadable:
		return c.callFunction(pos, functions, arguments)
	case best < 0:
		c.explainOverloads(pos, name, functions, signatures, arguments)
		return c.bad(pos)
	}
	k := c.candidates[best]
	switch {
	case k.function != nil:
		return c.callFunction(pos, k.function, arguments)
	case k.width > 1:
		return c.callEach(pos, name, k, arguments)
	}
	e := c.callFunction(pos, c.builtin(name, k.signature), arguments)
	if k.signature.code(resultIndex)[0]&addressSizedBit != 0 && e.Type.Kind == ULong {
		return c.convert(e, c.sizeType)
	}
	return e
}

// bestCandidate returns the index of the candidate that beats all others, or -1. One that needs
// no warning beats any that does, so that atomic_add(unsigned_pointer, 1) has a meaning.
func (c *checker) bestCandidate(arity int) int {
	beats := func(i, j int) bool {
		if a, b := c.candidates[i].worst, c.candidates[j].worst; a != b && max(a, b) >= dropsQualifiers {
			return a < b
		}
		better := false
		for n := range arity {
			a, b := c.fits[i*arity+n], c.fits[j*arity+n]
			if a > b {
				return false
			}
			better = better || a < b
		}
		a, b := c.candidates[i], c.candidates[j]
		return better || b.function == nil && (a.function != nil || a.width < b.width)
	}
	best := 0
	for i := range c.candidates {
		if beats(i, best) {
			best = i
		}
	}
	for i := range c.candidates {
		if i != best && !beats(best, i) {
			return -1
		}
	}
	return min(best, len(c.candidates)-1)
}

func (c *checker) callEach(pos source.Pos, name string, k candidate, arguments []*Expr) *Expr {
	f := c.builtin(name, k.signature)
	for i, argument := range arguments {
		arguments[i] = c.assignable(argument, c.parameterType(k, i), passing)
		if scalar := f.Params[i].Type.unqualified(); scalar.Kind == Pointer {
			arguments[i] = c.convert(arguments[i], scalar)
		}
	}
	e := c.node(CallEach, pos, c.signatureType(k.signature, resultIndex, k.width), nil)
	e.Func, e.List = f, arguments
	return e
}

// maxCandidateNotes bounds the overloads that one message lists.
const maxCandidateNotes = 6

func (c *checker) explainOverloads(pos source.Pos, name string, functions *Func, signatures string, arguments []*Expr) {
	spell := func(typeAt func(int) *Type) string {
		names := make([]string, len(arguments))
		for i := range names {
			names[i] = typeAt(i).unqualified().String()
		}
		return name + "(" + strings.Join(names, ", ") + ")"
	}
	given := spell(func(i int) *Type { return arguments[i].Type })
	if len(c.candidates) > 0 {
		c.Errorf(pos, "call to '%s' is ambiguous", given)
	} else {
		c.Errorf(pos, "no matching function for call to '%s'", given)
		c.overloads(functions, signatures, arguments, func(k candidate) { c.candidates = append(c.candidates, k) })
	}
	distance := func(k candidate) (sum int) {
		for i, argument := range arguments {
			t := c.parameterType(k, i)
			sum += int(fitOf(argument, t))
			if t.Scalar().Kind != argument.Type.Scalar().Kind {
				sum++
			}
		}
		return sum
	}
	slices.SortStableFunc(c.candidates, func(a, b candidate) int { return distance(a) - distance(b) })
	for _, k := range c.candidates[:min(len(c.candidates), maxCandidateNotes)] {
		at := source.NoPos
		if k.function != nil {
			at = k.function.Pos
		}
		c.Notef(at, "candidate: %s", spell(func(i int) *Type { return c.parameterType(k, i) }))
	}
	if len(c.candidates) == 0 {
		c.Notef(source.NoPos, "no overload of '%s' takes %d %s", name, len(arguments), plural(len(arguments), "argument"))
	}
}
