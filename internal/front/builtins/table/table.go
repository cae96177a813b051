// Package table is a read-only map of strings that is used where it lies, with no decoding and no
// allocation, so that an embedded one costs only the pages that look-ups touch.
//
// A table of n entries is n, then n+1 offsets of keys and n+1 offsets of values, all as 32-bit
// little-endian numbers, then the keys in order, then their values. The keys lie together so that
// a search touches few pages. Only tables that Build made may be read.
package table

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"sort"
)

// Table is a result of Build. The empty string is an empty table.
type Table string

const wordSize = 4

// Build returns the table of entries.
func Build(entries map[string]string) Table {
	keys := slices.Sorted(maps.Keys(entries))
	index := binary.LittleEndian.AppendUint32(nil, uint32(len(keys)))
	var text []byte
	mark := func() { index = binary.LittleEndian.AppendUint32(index, uint32(wordSize*(2*len(keys)+3)+len(text))) }
	for _, key := range keys {
		mark()
		text = append(text, key...)
	}
	mark()
	for _, key := range keys {
		mark()
		text = append(text, entries[key]...)
	}
	mark()
	return Table(append(index, text...))
}

func (t Table) word(i int) int {
	w := t[wordSize*i:][:wordSize]
	return int(w[0]) | int(w[1])<<8 | int(w[2])<<16 | int(w[3])<<24
}

// text returns the string that starts at offset number i.
func (t Table) text(i int) string { return string(t[t.word(1+i):t.word(2+i)]) }

func (t Table) len() int {
	if t == "" {
		return 0
	}
	return t.word(0)
}

// Lookup returns the value of a key, or "" if there is none.
func (t Table) Lookup(key string) string {
	n := t.len()
	if i := sort.Search(n, func(i int) bool { return t.text(i) >= key }); i < n && t.text(i) == key {
		return t.text(n + 1 + i)
	}
	return ""
}

// Keys ranges over the keys in order.
func (t Table) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < t.len() && yield(t.text(i)); i++ {
		}
	}
}
