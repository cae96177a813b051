package spans

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNoByteIsLentTwiceAndAllComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const start = 16
		var heap Heap[int]
		var ends []uint64 // by region
		var lent []*Span[int]
		removed := 0
		give := func(i int) {
			s := lent[i]
			lent = slices.Delete(lent, i, i+1)
			heap.Give(s)
			inUse := slices.ContainsFunc(lent, func(other *Span[int]) bool { return other.Region == s.Region })
			if s.IsIdleRegion() == inUse {
				t.Fatalf("region %d is in use: %v, and idle: %v", s.Region, inUse, s.IsIdleRegion())
			}
			if !inUse {
				heap.Remove(s)
				removed++
			}
		}
		for _, size := range rapid.SliceOfN(rapid.Uint64Range(0, 300), 50, 200).Draw(t, "sizes") {
			if size%3 == 0 {
				if len(lent) > 0 {
					give(rapid.IntRange(0, len(lent)-1).Draw(t, "given back"))
				}
				continue
			}
			s := heap.Take(size)
			if s == nil {
				ends = append(ends, start+size+rapid.Uint64Range(0, 1000).Draw(t, "spare room"))
				heap.Add(len(ends)-1, start, ends[len(ends)-1])
				s = heap.Take(size)
			}
			overlaps := func(other *Span[int]) bool {
				return other.Region == s.Region && other.Start < s.End && s.Start < other.End
			}
			if s.Size() != size || s.Start < start || s.End > ends[s.Region] || slices.ContainsFunc(lent, overlaps) {
				t.Fatalf("took %d to %d of region %d for %d bytes", s.Start, s.End, s.Region, size)
			}
			lent = append(lent, s)
		}
		for len(lent) > 0 {
			give(0)
		}
		if removed != len(ends) || heap.lists != [numLists]*Span[int]{} || heap.Take(1) != nil {
			t.Fatalf("%d of %d regions came back, and the lists in use are %x", removed, len(ends), heap.occupied)
		}
	})
}

func TestTheLargestSizesHaveAList(t *testing.T) {
	var heap Heap[int]
	heap.Add(0, 0, math.MaxUint64-1)
	if heap.Take(math.MaxUint64) != nil || heap.Take(1) == nil {
		t.Error("a region of nearly 2⁶⁴ bytes lends too much, or nothing")
	}
}
