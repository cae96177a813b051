package types

import (
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// span is a range designator: count elements of stride bytes, which end with the designated one.
type span struct{ count, stride int64 }

// designated is like nextPart for a Designated, given a path of one cursor.
func (in *initialiser) designated(path []cursor, n *syntax.Node) []cursor {
	path, spans := in.designate(path, n.A)
	switch {
	case path == nil:
		return nil
	case spans == nil:
		return in.nextPart(path, in.at(n.B))
	}
	// The last element of a range is initialised apart, and its items are then copied to them all.
	part, at := path[len(path)-1].part()
	last := initialiser{itemList: in.newItemList(), variable: in.variable, pos: in.pos}
	path = last.nextPart(path, in.at(n.B))
	items := slices.Clone(last.pop())
	in.shared = append(in.shared, last.shared...)
	for i := range items {
		items[i].Value = in.share(items[i].Value)
	}
	replacesWhole := in.at(n.B).Kind == syntax.Braces || in.stringFor(part, in.at(n.B)) != nil
	in.eachShift(spans, 0, len(items), func(shift int64) {
		if replacesWhole && part.IsAggregate() {
			in.forget(in.pos, part, at+shift)
		}
		for _, item := range items {
			in.add(item.Offset+shift, item.Value)
		}
	})
	return path
}

// eachShift calls visit, which adds so many items, with the distance of each element of nested ranges from the last.
func (in *initialiser) eachShift(spans []span, shift int64, items int, visit func(shift int64)) {
	if len(spans) == 0 {
		visit(shift)
		return
	}
	for i := spans[0].count - 1; i >= 0 && in.spend(in.pos, 1+items*itemEffort, "range designators"); i-- {
		in.eachShift(spans[1:], shift-i*spans[0].stride, items, visit)
	}
}

// share returns an expression for a value that is cheap to evaluate many times, and has no effects.
func (in *initialiser) share(value *Expr) *Expr {
	if constant := in.asConstant(value); constant != nil {
		return constant
	}
	switch {
	case value.isBad():
		return value
	case in.variable.Storage == Static:
		v := in.unnamed(value.Pos, in.qualified(value.Type, 0, Constant))
		in.setInitialValue(v, []Item{{Value: value}}, true)
		return in.rvalue(in.reference(value.Pos, v))
	}
	first, again := in.twice(value)
	in.shared = append(in.shared, first)
	return again
}

// designate extends a path of one cursor by a list of designators. It returns nil after an error.
func (in *initialiser) designate(path []cursor, first syntax.Ref) ([]cursor, []span) {
	var spans []span
	descend := func() {
		part, at := path[len(path)-1].part()
		path = append(path, cursor{whole: part, offset: at})
	}
	for r := first; r != 0; r = in.at(r).Next {
		n := in.at(r)
		if r != first {
			descend()
			if path[len(path)-1].whole.isFlexible() && !in.mayExtend(&path[len(path)-2], n) {
				return nil, nil
			}
		}
		if n.Kind == syntax.IndexDesignator {
			last := &path[len(path)-1]
			count := in.designateElements(last, n)
			if count == 0 {
				return nil, nil
			}
			if count > 1 {
				spans = append(spans, span{count, last.whole.Elem.Size()})
			}
			continue
		}
		for {
			last := &path[len(path)-1]
			if !in.designateField(last, n) {
				return nil, nil
			}
			if last.whole.Layout.Fields[last.index].Name != "" {
				break
			}
			descend()
		}
	}
	return path, spans
}

// designateElements moves k to the last element that n designates, and returns how many it
// designates, or 0 after an error.
func (in *initialiser) designateElements(k *cursor, n *syntax.Node) int64 {
	if !in.designateElement(k, in.at(n.A)) {
		return 0
	}
	first := k.index
	if n.B != 0 && !in.designateElement(k, in.at(n.B)) {
		return 0
	}
	if k.index < first {
		in.Errorf(n.Pos, "array designator range [%d, %d] is empty", first, k.index)
		return 0
	}
	return k.index - first + 1
}

func (in *initialiser) designateElement(k *cursor, n *syntax.Node) bool {
	switch e := in.integerConstant(n); {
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
	k.index = int64(index)
	if ok && k.whole.Layout.Union {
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
	in.forget(in.pos, k.whole, k.offset)
}
