package types

import (
	"slices"

	"github.com/trefoil/trefoil/internal/clc/source"
	"github.com/trefoil/trefoil/internal/clc/syntax"
)

// initialise checks the initialiser n of v, which may complete v's array type.
func (c *checker) initialise(v *Var, n *syntax.Node) {
	in := initialiser{checker: c, pos: n.Pos, start: maxObjectSize, first: len(c.itemStack)}
	errors := c.Errors()
	if length := in.object(n, v.Type, 0); v.Type.Kind == Array && v.Type.Len < 0 {
		v.Type = c.arrayOf(v.Type.Elem, length)
	}
	items := c.itemStack[in.first:]
	v.initialised = true
	if v.Storage == Static {
		c.writeStatic(v, items, c.Errors() == errors)
	} else if v.Init = c.items.clone(items); v.Init == nil {
		v.Init = []Item{}
	}
	if t := v.Type; len(items) == 1 && !t.IsAggregate() && t.Kind != Atomic && t.Qualifiers&Volatile == 0 &&
		(t.Qualifiers&ConstQualified != 0 || t.Space == Constant || t.Kind == Sampler) {
		v.constant = c.asConstant(items[0].Value)
	}
	c.itemStack = c.itemStack[:in.first]
}

// initialiser flattens one variable's initialiser onto the checker's itemStack.
type initialiser struct {
	*checker
	pos        source.Pos
	first      int   // index of its first item
	start, end int64 // of the bytes that its items cover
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
	if k.index++; k.whole.Kind == Record && k.whole.Layout.Union {
		k.index = int64(len(k.whole.Layout.Fields))
	}
}

func (in *initialiser) add(offset int64, value *Expr) {
	in.itemStack = append(in.itemStack, Item{offset, value})
	in.start, in.end = min(in.start, offset), max(in.end, offset+value.Type.Size())
}

const outOfOrder = "initialisers that are out of order"

// forget drops earlier items for an object that a designator initialises again.
func (in *initialiser) forget(t *Type, offset int64) {
	if offset < in.end && offset+t.Size() > in.start && in.spend(in.pos, len(in.itemStack)-in.first, outOfOrder) {
		kept := slices.DeleteFunc(in.itemStack[in.first:], func(item Item) bool {
			return item.Offset >= offset && item.Offset+item.Value.Type.Size() <= offset+t.Size()
		})
		in.itemStack = in.itemStack[:in.first+len(kept)]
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
		in.add(offset, in.assignable(in.value(n), held(t), initialising))
	}
	return 1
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
	if n = in.unparenthesised(n); n.Kind != syntax.String {
		return nil
	}
	return n
}

// exprEffort is about the bytes that one more Expr takes.
const exprEffort = 128

func (in *initialiser) characters(n *syntax.Node, t *Type, offset int64) int64 {
	text := in.stringValue(n)
	if t.Len >= 0 && int64(len(text)) > t.Len {
		in.Warnf(n.Pos, "initializer-string for char array is too long")
		text = text[:t.Len]
	}
	if !in.spend(n.Pos, len(text)*exprEffort, "strings") {
		return 1
	}
	in.forget(t, offset)
	elem := t.Elem.unqualified()
	for i := range len(text) {
		in.add(offset+int64(i), in.constant(n.Pos, elem, wrap(uint64(text[i]), elem)))
	}
	return int64(len(text)) + 1
}

// braced returns the value of a braced list for a type that is no aggregate.
func (in *initialiser) braced(n *syntax.Node, t *Type) *Expr {
	t = held(t)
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
	in.Warnf(n.Pos, "excess elements in initializer")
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
	in.forget(t, offset)
	path := append(make([]cursor, 0, 4), cursor{whole: t, offset: offset})
	for n := range in.each(list.A) {
		if n.Kind == syntax.Designated {
			if path = in.designate(path[:1], n.A); path == nil {
				return length
			}
			n = in.at(n.B)
		}
		var value *Expr
		for path = settle(path); ; path = settle(path) {
			if path[0].exhausted() && len(path) == 1 {
				in.excess(n)
				break
			}
			length = max(length, path[0].index+1)
			last := &path[len(path)-1]
			part, at := last.part()
			if n.Kind == syntax.Braces || in.stringFor(part, n) != nil {
				in.object(n, part, at)
				last.advance()
				break
			}
			if value == nil && (n.Kind != syntax.String || !part.IsAggregate()) {
				value = in.value(n)
			}
			if !part.IsAggregate() || value != nil && (value.isBad() || identical(value.Type, part)) {
				in.add(at, in.assignable(value, held(part), initialising))
				last.advance()
				break
			}
			if part.Size() == 0 {
				in.Errorf(n.Pos, "initializer for aggregate with no elements requires explicit braces")
				return length
			}
			path = append(path, cursor{whole: part, offset: at})
		}
	}
	return length
}

// settle leaves the aggregates at the end of path that have no part left.
func settle(path []cursor) []cursor {
	for len(path) > 1 && path[len(path)-1].exhausted() {
		path = path[:len(path)-1]
		path[len(path)-1].advance()
	}
	return path
}

// designate extends a path of one cursor by a list of designators. It returns nil after an error.
func (in *initialiser) designate(path []cursor, first syntax.Ref) []cursor {
	descend := func() {
		part, at := path[len(path)-1].part()
		path = append(path, cursor{whole: part, offset: at})
	}
	for r := first; r != 0; r = in.at(r).Next {
		if r != first {
			descend()
		}
		n := in.at(r)
		if n.Kind == syntax.IndexDesignator {
			if !in.designateElement(&path[len(path)-1], n) {
				return nil
			}
			continue
		}
		for {
			last := &path[len(path)-1]
			if !in.designateField(last, n) {
				return nil
			}
			if last.whole.Layout.Fields[last.index].Name != "" {
				break
			}
			descend()
		}
	}
	return path
}

func (in *initialiser) designateElement(k *cursor, n *syntax.Node) bool {
	switch e := in.integerConstant(in.at(n.A)); {
	case e.isBad() || k.whole.Kind == Invalid:
	case k.whole.Kind != Array:
		in.Errorf(n.Pos, "array designator cannot initialize non-array type '%s'", k.whole)
	case e.Bits >= min(uint64(k.whole.Len), in.maxLength(k.whole.Elem)):
		in.Errorf(e.Pos, "array designator index (%d) exceeds array bounds", int64(e.Bits))
	default:
		k.index = int64(e.Bits)
		return true
	}
	return false
}

func (in *initialiser) designateField(k *cursor, n *syntax.Node) bool {
	if k.whole.Kind != Record {
		in.Errorf(n.Pos, "field designator cannot initialize a non-struct, non-union type '%s'", k.whole)
		return false
	}
	index, ok := k.whole.Layout.byName[in.text(n.Name)]
	if !ok {
		in.unknownMember(k.whole, n)
	}
	if k.index = int64(index); ok && k.whole.Layout.Union {
		in.selectMember(*k)
	}
	return ok
}

// selectMember notes that a designator names a member of a union, which then loses any other.
func (in *initialiser) selectMember(k cursor) {
	key := unionAt{k.whole.Layout, k.offset}
	if in.members[key] == k.index {
		return
	}
	if in.members == nil {
		in.members = map[unionAt]int64{}
	}
	in.members[key] = k.index
	in.forget(k.whole, k.offset)
}

func (c *checker) compoundLiteral(n *syntax.Node) *Expr {
	t, space := c.typeName(c.at(n.A)), Private
	switch {
	case t.Kind == Invalid:
		return c.bad(n.Pos)
	case t.Kind != Array && !t.isComplete() || t.isOpaque() || t.innermost().Scalar().Kind == Half:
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
	if e.Var = v; v.Storage == Static {
		e.Op = Variable
	}
	return e
}
