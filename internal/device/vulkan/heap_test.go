package vulkan

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestFreeListNeverLendsAByteTwiceAndGetsAllBack(t *testing.T) {
	const size = 64
	rapid.Check(t, func(t *rapid.T) {
		list := freeList{{0, size}}
		var lent []span
		for _, wanted := range rapid.SliceOf(rapid.Uint64Range(0, 20)).Draw(t, "sizes") {
			if wanted == 0 && len(lent) > 0 {
				i := rapid.IntRange(0, len(lent)-1).Draw(t, "given back")
				list.give(lent[i])
				lent = slices.Delete(lent, i, i+1)
			} else if s, ok := list.take(wanted + 1); ok {
				if s.end-s.start != wanted+1 || s.end > size || slices.ContainsFunc(lent, func(o span) bool { return o.start < s.end && s.start < o.end }) {
					t.Fatalf("took %v for %d bytes, with %v lent", s, wanted+1, lent)
				}
				lent = append(lent, s)
			}
		}
		for _, s := range lent {
			list.give(s)
		}
		if !slices.Equal(list, freeList{{0, size}}) {
			t.Fatalf("the list ends as %v", list)
		}
	})
}
