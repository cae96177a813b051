package lower

import (
	"maps"
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/types"
)

// A list with many labels, such as a large switch, would nest one block for each. Instead it is
// cut into segments at the labels. A jump stores its label's number in the dispatch variable and
// leaves its own segment; each later segment is skipped while the number lies beyond it:
//
//	    if (c) goto two;        if dispatch < 1 { if c { dispatch = 2; break } }
//	one: A;                     if dispatch < 2 { dispatch = 0; A }
//	two: B;                     block           { dispatch = 0; B }
//
// Neighbouring segments share a further test, and so on up, so that both the depth of the IR and
// the tests that a jump passes are logarithmic.

// segmentsInGroup is how many segments, or groups of them, share a test.
const segmentsInGroup = 8

func (p *list) isTooDeep() bool {
	return len(p.landings) > maxNested &&
		slices.ContainsFunc(p.nestedLandings(), func(l landing) bool { return l.depth > maxNested })
}

// flatList is plannedList for a list that is flat.
func (l *lowerer) flatList(p *list, head func()) {
	// Segment i has the items from bounds[i] up to bounds[i+1]. The first also has the head.
	bounds := slices.Concat([]int{0}, slices.Sorted(maps.Keys(p.landings)), []int{len(p.items)})
	segments := len(bounds) - 1
	var emit func(first, end int)
	emit = func(first, end int) {
		if end == segments {
			p.segment = l.b.Block()
		} else {
			p.segment = l.b.If(l.b.Not(l.headingFor(p.numbers[bounds[end]])))
		}
		defer l.b.End()
		if end-first > 1 {
			step := (end - first + segmentsInGroup - 1) / segmentsInGroup
			for start := first; start < end; start += step {
				emit(start, min(start+step, end))
			}
			return
		}
		if first == 0 && head != nil {
			head()
		}
		for _, item := range p.items[bounds[first]:bounds[end]] {
			l.statement(item)
		}
	}
	emit(0, segments)
}

// flattenSwitch makes the list of a switch flat, in a function that has no other plan.
func (l *lowerer) flattenSwitch(p *list) {
	if l.flow.dispatched == nil {
		l.flow.dispatched = map[*types.Stmt]bool{}
	}
	p.flat, p.numbers = true, make([]int, len(p.items))
	for index := range p.landings {
		p.numbers[index], l.flow.dispatched[p.items[index]] = index+1, true
	}
	l.clearDispatch()
}

// joinLoops makes one loop of those that overlap, given the end of each by its start. A backward
// goto then restarts that loop, and jumps forward from its top.
func joinLoops(ends map[int]int) map[int]int {
	joined, current := map[int]int{}, beforeList
	for _, start := range slices.Sorted(maps.Keys(ends)) {
		if start >= joined[current] {
			current = start
		}
		joined[current] = max(joined[current], ends[start])
	}
	return joined
}
