package types

import (
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// initialise checks the initialiser n of v, which may complete v's array type.
func (c *checker) initialise(v *Var, n *syntax.Node) {
	in := initialiser{itemList: c.newItemList(), variable: v, pos: n.Pos}
	errors := c.Errors()
	if literal := c.unparenthesised(n); v.Type.Kind == Array && literal.Kind == syntax.CompoundLiteral {
		n = c.arrayLiteralList(v, literal)
	}
	if length := in.object(n, v.Type, 0); v.Type.isFlexible() {
		v.Type = c.arrayOf(v.Type.Elem, length)
	}
	items := in.pop()
	if len(items) > 0 {
		items[0].Value = c.sequence(in.shared, items[0].Value)
	}
	c.setInitialValue(v, items, c.Errors() == errors)
}

// arrayLiteralList returns the braces of a compound literal that initialises the array v, as GNU C allows. If the
// literal has a length, v takes it.
func (c *checker) arrayLiteralList(v *Var, literal *syntax.Node) *syntax.Node {
	switch t := c.typeName(c.at(literal.A)); {
	case t.Kind == Invalid:
	case t.Kind != Array || !identical(t.Elem, v.Type.Elem) || t.Len != v.Type.Len && min(t.Len, v.Type.Len) >= 0:
		c.Errorf(literal.Pos, "cannot initialize array of type '%s' with a literal of type '%s'", v.Type, t)
	case t.Len >= 0:
		v.Type = c.arrayOf(v.Type.Elem, t.Len)
	}
	return c.at(literal.B)
}

// maxKnownAutomatic bounds the bytes of a const array or record in a function whose parts are constant expressions.
const maxKnownAutomatic = 1024

// setInitialValue gives v the items of its initialiser, which is valid if it drew no error.
func (c *checker) setInitialValue(v *Var, items []Item, valid bool) {
	v.initialised = true
	if v.Storage == Static {
		c.writeStatic(v, items, valid)
	} else {
		v.Init = c.items.clone(items)
		if v.Init == nil {
			v.Init = []Item{}
		}
	}
	isSmallConst := v.Type.Qualifiers == ConstQualified && v.Type.Size() <= maxKnownAutomatic
	if valid && v.Storage == Automatic && v.Type.IsAggregate() && isSmallConst && c.writeItems(v, items) != nil {
		v.Data, v.Pointers = nil, nil
	}
	if t := v.Type; len(items) == 1 && !t.IsAggregate() && t.Kind != Atomic && t.Scalar().Kind != Half && t.Qualifiers&Volatile == 0 &&
		(t.Qualifiers&ConstQualified != 0 || t.Space == Constant || t.Kind == Sampler) {
		v.constant = c.asConstant(items[0].Value)
	}
}

// initialiser flattens one variable's initialiser onto the checker's itemStack.
type initialiser struct {
	itemList
	variable *Var
	// shared holds the values of range designators, which are evaluated once, before any item.
	shared []*Expr
	pos    source.Pos
	// members holds the member that each union has, where that is not its first.
	members map[unionAt]int64
}

type unionAt struct {
	layout *Layout
	offset int64
}

// cursor is a place in an aggregate: the member or element that comes next.
type cursor struct {
	whole  *Type
	offset int64
	index  int64
}

func (k *cursor) exhausted() bool {
	if k.whole.Kind == Array {
		return k.whole.Len >= 0 && k.index >= k.whole.Len
	}
	return k.index >= int64(len(k.whole.Layout.Fields))
}

func (k *cursor) part() (*Type, int64) {
	if k.whole.Kind == Array {
		return k.whole.Elem, k.offset + k.index*k.whole.Elem.Size()
	}
	f := &k.whole.Layout.Fields[k.index]
	return f.Type, k.offset + f.Offset
}

func (k *cursor) advance() {
	k.index++
	if k.whole.Kind == Record && k.whole.Layout.Union {
		k.index = int64(len(k.whole.Layout.Fields))
	}
}

// object initialises the whole object of type t at offset. For an array it returns how many
// elements n reaches.
func (in *initialiser) object(n *syntax.Node, t *Type, offset int64) int64 {
	switch text := in.stringFor(t, n); {
	case text != nil:
		return in.characters(text, t, offset)
	case n.Kind == syntax.Braces && t.IsAggregate():
		return in.aggregate(n, t, offset)
	case n.Kind == syntax.Braces:
		in.add(offset, in.braced(n, t))
	case t.Kind == Array:
		in.Errorf(n.Pos, "array initializer must be an initializer list")
	default:
		in.add(offset, in.stored(in.value(n), t))
	}
	return 1
}

// stored converts a value to what an object of type t holds.
func (in *initialiser) stored(value *Expr, t *Type) *Expr {
	if t.Scalar().Kind == Half {
		return in.toHalf(value, t.components())
	}
	return in.assignable(value, held(t), initialising)
}

// held returns the type of the value that initialises an object of type t.
func held(t *Type) *Type {
	if t.Kind == Atomic {
		return t.Elem
	}
	return t.unqualified()
}

// stringFor returns the string literal that n is, bare or bracketed, if t is an array of characters.
func (in *initialiser) stringFor(t *Type, n *syntax.Node) *syntax.Node {
	if t.Kind != Array || t.Elem.Kind != Char && t.Elem.Kind != UChar {
		return nil
	}
	if n.Kind == syntax.Braces && in.at(n.A).Next == 0 {
		n = in.at(n.A)
	}
	n = in.unparenthesised(n)
	if n.Kind != syntax.String {
		return nil
	}
	return n
}

// itemEffort is the bytes that one more Item takes.
const itemEffort = 16

func (in *initialiser) characters(n *syntax.Node, t *Type, offset int64) int64 {
	text := in.stringValue(n)
	if t.Len >= 0 && int64(len(text)) > t.Len {
		in.WarnAsf("excess-initializers", n.Pos, "initializer-string for char array is too long")
		text = text[:t.Len]
	}
	if !in.spend(n.Pos, len(text)*itemEffort, "strings") {
		return 1
	}
	in.forget(in.pos, t, offset)
	elem := t.Elem.unqualified()
	var constants [1 << 8]*Expr // shared, since a string may hold a whole file
	for i, character := range []byte(text) {
		if constants[character] == nil {
			constants[character] = in.constant(n.Pos, elem, wrap(uint64(character), elem))
		}
		in.add(offset+int64(i), constants[character])
	}
	return int64(len(text)) + 1
}

// braced returns the value of a braced list for a type that is no aggregate.
func (in *initialiser) braced(n *syntax.Node, t *Type) *Expr {
	t = held(t)
	if t.Scalar().Kind == Half {
		return in.stored(in.braced(n, in.vector(in.widestFloat().Kind, t.components())), t)
	}
	switch first := in.at(n.A); {
	case t.Kind == Invalid:
		return in.bad(n.Pos)
	case first.Kind == syntax.None:
		return in.assignable(in.constant(n.Pos, intType, 0), t, initialising)
	case t.Kind == Vector:
		parts := in.exprLists.take(in.length(n.A))[:0]
		for item := range in.each(n.A) {
			parts = append(parts, in.element(item, t.Elem))
		}
		return in.compose(n.Pos, t, parts)
	case first.Next != 0:
		for item := range in.each(first.Next) {
			in.excess(item)
		}
	}
	return in.assignable(in.element(in.at(n.A), t), t, initialising)
}

// excess drops an item for which the object has no room.
func (in *initialiser) excess(n *syntax.Node) {
	in.WarnAsf("excess-initializers", n.Pos, "excess elements in initializer")
	if n.Kind != syntax.Braces && n.Kind != syntax.Designated {
		in.typeOf(n)
	}
}

// element checks an item in the braces of a scalar or vector.
func (in *initialiser) element(n *syntax.Node, t *Type) *Expr {
	switch n.Kind {
	case syntax.Designated:
		return in.badf(n.Pos, "designator in initializer for a scalar or vector type")
	case syntax.Braces:
		return in.braced(n, t)
	}
	return in.value(n)
}

// aggregate follows section 6.7.8 of C99. The path leads from t to the next part to be
// initialised, through the aggregates whose braces were left out.
func (in *initialiser) aggregate(list *syntax.Node, t *Type, offset int64) (length int64) {
	in.forget(in.pos, t, offset)
	path := append(make([]cursor, 0, 4), cursor{whole: t, offset: offset})
	for n := range in.each(list.A) {
		if n.Kind == syntax.Designated {
			path = in.designated(path[:1], n)
		} else {
			path = in.nextPart(path, n)
		}
		if path == nil {
			break
		}
		if len(path) == 1 {
			length = max(length, path[0].index)
		} else {
			length = max(length, path[0].index+1)
		}
	}
	return length
}

// nextPart initialises with n the part that path leads to, or that part's first leaf, and returns
// the path to what follows. It returns nil after an error.
func (in *initialiser) nextPart(path []cursor, n *syntax.Node) []cursor {
	var value *Expr
	for {
		path = settle(path)
		last := &path[len(path)-1]
		if last.exhausted() {
			in.excess(n)
			return path
		}
		part, at := last.part()
		if part.isFlexible() && !in.mayExtend(last, n) {
			return nil
		}
		if n.Kind == syntax.Braces || in.stringFor(part, n) != nil {
			in.object(n, part, at)
			last.advance()
			return path
		}
		if value == nil && (n.Kind != syntax.String || !part.IsAggregate()) {
			value = in.value(n)
		}
		if !part.IsAggregate() || value != nil && (value.isBad() || identical(value.Type, part)) {
			in.add(at, in.stored(value, part))
			last.advance()
			return path
		}
		if part.Size() == 0 && !part.isFlexible() {
			in.Errorf(n.Pos, "initializer for aggregate with no elements requires explicit braces")
			return nil
		}
		path = append(path, cursor{whole: part, offset: at})
	}
}

// mayExtend reports whether n may initialise the flexible array member at k. Only a static variable
// can grow to hold the elements, and only at its own end.
func (in *initialiser) mayExtend(k *cursor, n *syntax.Node) bool {
	isEmpty := n.Kind == syntax.Braces && n.A == 0
	if !isEmpty && (in.variable.Storage != Static || !identical(k.whole, in.variable.Type)) {
		in.Errorf(n.Pos, "initialization of flexible array member is not allowed")
		return false
	}
	return true
}

// settle leaves the aggregates at the end of path that have no part left.
func settle(path []cursor) []cursor {
	for len(path) > 1 && path[len(path)-1].exhausted() {
		path = path[:len(path)-1]
		path[len(path)-1].advance()
	}
	return path
}

func (c *checker) compoundLiteral(n *syntax.Node) *Expr {
	t, space := c.typeName(c.at(n.A)), Private
	switch {
	case t.Kind == Invalid:
		return c.bad(n.Pos)
	case t.Kind != Array && !t.isComplete() || t.isOpaque():
		return c.badf(n.Pos, "compound literal cannot have type '%s'", t)
	case c.fn != nil && t.Space != NoSpace && t.Space != Private:
		return c.badf(n.Pos, "compound literal in function scope may not be qualified with an address space")
	case c.fn == nil && c.hasGlobals && t.Space != Constant:
		space = Global
	case c.fn == nil:
		space = Constant
	}
	v := c.unnamed(n.Pos, c.qualified(t, 0, space))
	c.initialise(v, c.at(n.B))
	e := c.node(Literal, n.Pos, v.Type, nil)
	e.Var = v
	if v.Storage == Static {
		e.Op = Variable
	}
	return e
}
