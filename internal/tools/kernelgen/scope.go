package kernelgen

import (
	"fmt"
	"slices"
)

// scope is what may be written at one point of a function.
//
// Races are kept out by ownership. Each element of writable memory belongs to
// one work-item, and only that one touches it. The exception is a shared phase,
// between two barriers, where a group may read all that its members own and
// nobody writes it.
type scope struct {
	objects  []*object
	counters []string // ints from 0 to 15
	exits    []exit
	late     []lateVariable

	divergence  int    // how many constructs round here some work-items may skip
	rounds      int    // the most times that one work-item gets here
	nesting     int    // of statements
	uniform     bool   // expressions must have one value for the whole group
	shared      bool   // in a shared phase
	hasContext  bool   // the kernel's ids and memory are visible
	soleVisitor string // a condition known here, which one work-item meets
}

// object is a variable, or some memory, that expressions can name.
type object struct {
	t     *ctype
	space string // "" for private memory

	// place returns an lvalue of type t. Only uniform objects are asked for
	// one in a uniform scope.
	place func(s scope) *node

	uniform    bool
	divergence int // where a uniform variable was declared: only there may it change
	readOnly   bool
	shareable  bool   // nobody writes it in a shared phase
	owner      string // outside a shared phase, usable only where this condition is known
	retarget   func() *node
}

// exit is a jump out of the enclosing statements.
type exit struct {
	keyword    string // "break" and "continue" hide outer ones
	statement  func(s scope, condition *node) *node
	divergence int // at its target; if zero, all work-items must take it or none
}

func named(name string) func(scope) *node { return func(scope) *node { return text(name) } }

func (s scope) with(objects ...*object) scope {
	s.objects = append(slices.Clip(s.objects), objects...)
	return s
}

func (s scope) withExit(e exit) scope {
	s.exits = append(slices.DeleteFunc(slices.Clone(s.exits), func(old exit) bool {
		return e.keyword != "" && old.keyword == e.keyword
	}), e)
	return s
}

func (s scope) uniformIf(uniform bool) scope {
	s.uniform = uniform
	return s
}

// under returns the scope of a statement that a uniform or a divergent condition controls.
func (s scope) under(uniform bool) scope {
	s.nesting++
	if !uniform {
		s.divergence++
	}
	return s
}

func (s scope) canRead(o *object) bool {
	inPhase := o.shareable && s.shared
	return (o.uniform || !s.uniform) && (o.owner == "" || inPhase || o.owner == s.soleVisitor)
}

func (s scope) canWrite(o *object) bool {
	return s.canRead(o) && !o.readOnly && (!o.shareable || !s.shared) && (!o.uniform || o.divergence == s.divergence)
}

// object picks one that suits, favouring the latest, or returns nil.
func (g *generator) object(s scope, suits func(*object) bool) *object {
	var choice *object
	total := 0
	for i, o := range s.objects {
		if suits(o) {
			weight := 1
			if i >= len(s.objects)-3 {
				weight = 3
			}
			total += weight
			if g.IntN(total) < weight {
				choice = o
			}
		}
	}
	return choice
}

// member returns a member or element of an aggregate.
func (g *generator) member(s scope, place *node, t *ctype) (*node, *ctype) {
	if t.elem == nil {
		i := g.IntN(len(t.fields))
		return text(fmt.Sprint("$.f", i), place), t.fields[i]
	}
	return text("$[$]", place, g.below(s, t.length)), t.elem
}

// numberIn returns a scalar or vector lvalue within an object.
func (g *generator) numberIn(s scope, o *object) (*node, number) {
	place, t := o.place(s), o.t
	for !t.isNumber() {
		place, t = g.member(s, place, t)
	}
	return place, t.number
}

// partOf returns an addressable part of an object, which may be all of it.
func (g *generator) partOf(s scope, o *object) (*node, *ctype) {
	place, t := o.place(s), o.t
	// Only access through a union itself may change the type.
	for !t.isNumber() && !t.union && g.percent(60) {
		place, t = g.member(s, place, t)
	}
	return place, t
}

// partLike returns a part of type t in an object that suits, or nil.
func (g *generator) partLike(s scope, t *ctype, suits func(*object) bool) *node {
	for range 12 {
		o := g.object(s, suits)
		if o == nil {
			break
		}
		if place, found := g.partOf(s, o); found.String() == t.String() {
			return place
		}
	}
	return nil
}

// below returns an index from 0 to n-1.
func (g *generator) below(s scope, n int) *node {
	switch kind := g.IntN(4); {
	case kind == 0 && len(s.counters) > 0 && !s.uniform:
		return text(fmt.Sprint(pick(g.random, s.counters...), " % ", n))
	case kind == 1 && n > 1:
		return text(fmt.Sprint("$ % ", n), g.index(s))
	}
	return text(fmt.Sprint(g.IntN(n)))
}

// index returns a small expression of type uint.
func (g *generator) index(s scope) *node {
	if g.indexDepth >= 2 {
		return g.constant(uintType)
	}
	g.indexDepth++
	defer func() { g.indexDepth-- }()
	return g.expr(s.uniformIf(s.uniform || g.percent(25)), uintType, g.IntN(2))
}
