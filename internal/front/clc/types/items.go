package types

import (
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/source"
)

// A braced list that initialises a part of an object again replaces all that earlier items put
// there, as "[1] = {2}" does after "[1] = {1, 1}". Most initialisers go forward, and never look back.
// For the others, items are filed by offset, so that tables in any order take linear time.

// bucketBytes is the span of offsets that are filed together.
const bucketBytes = 32

// itemList is the items of one initialiser, which lie at the top of the checker's itemStack.
type itemList struct {
	*checker
	first      int   // index of its first item
	start, end int64 // of the bytes that its items cover
	// buckets holds indexes into itemStack, by offset/bucketBytes, for the items before filed.
	buckets map[int64][]int
	filed   int
}

func (c *checker) newItemList() itemList {
	return itemList{checker: c, first: len(c.itemStack), filed: len(c.itemStack), start: maxObjectSize}
}

func (l *itemList) add(offset int64, value *Expr) {
	l.itemStack = append(l.itemStack, Item{offset, value})
	l.start, l.end = min(l.start, offset), max(l.end, offset+value.Type.Size())
}

// forget drops the items that lie in the object of type t at offset.
func (l *itemList) forget(pos source.Pos, t *Type, offset int64) {
	end := offset + t.Size()
	if offset >= l.end || end <= l.start {
		return
	}
	if l.buckets == nil {
		l.buckets = map[int64][]int{}
	}
	for ; l.filed < len(l.itemStack); l.filed++ {
		bucket := l.itemStack[l.filed].Offset / bucketBytes
		l.buckets[bucket] = append(l.buckets[bucket], l.filed)
	}
	drop := func(i int) bool {
		item := &l.itemStack[i]
		if item.Offset >= offset && item.Offset+item.Value.Type.Size() <= end {
			item.Value = nil
		}
		return item.Value == nil
	}
	for bucket := max(offset, l.start) / bucketBytes; bucket*bucketBytes < min(end, l.end); bucket++ {
		indexes := l.buckets[bucket]
		if !l.spend(pos, 2+len(indexes), repeatedParts) {
			return
		}
		if indexes != nil {
			l.buckets[bucket] = slices.DeleteFunc(indexes, drop)
		}
	}
}

const repeatedParts = "parts that are initialised again"

// pop takes the items off the stack. They stay valid until another is added.
func (l *itemList) pop() []Item {
	items := l.itemStack[l.first:]
	l.itemStack = l.itemStack[:l.first]
	if l.buckets == nil {
		return items
	}
	return slices.DeleteFunc(items, func(item Item) bool { return item.Value == nil })
}
