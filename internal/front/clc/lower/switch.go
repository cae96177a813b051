package lower

import (
	"cmp"
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// A switch becomes a search tree of ifs. A case that stands alone has its
// statements at a leaf of the tree. The others, which fall through or are
// reached from several leaves, follow the tree, and the leaves jump to them:
//
//	switch (x) {              block exit {
//	case 1: A; break;           block c { block b {
//	case 2: B;                    if x == 1 { A; break exit }
//	default: C;                   else if x == 2 { break b }
//	}                             break c
//	                            } B } C }

// arm is a range of values that go to one place.
type arm struct {
	// low and high compare as signed numbers; see types.CaseOrder.
	low, high int64
	jump      jump
	// body, if not nil, is run in place of the jump.
	body []*types.Stmt
}

// maxLinearArms is the most arms that are tested one after another.
const maxLinearArms = 4

func (l *lowerer) switchStatement(s *types.Stmt) {
	plan, jumps := l.flow.lists[s.Body], l.flow.jumps
	structured := plan == nil
	if structured {
		plan, jumps = &list{items: s.Body.List}, make(map[*types.Stmt]jump, len(s.Cases))
		for i, item := range plan.items {
			if isMarker(item) {
				first := firstMarker(plan.items, i, jumps)
				jumps[item] = jump{site: site{plan, first}, number: first + 1}
			}
		}
	}
	arms, fallback := collectArms(s, jumps)
	if structured {
		placeArms(plan, arms, fallback)
		if plan.isTooDeep() {
			l.flattenSwitch(plan)
		}
	}
	breakTo, exit := l.breakTo, l.b.Block()
	l.plannedList(plan, func() {
		value := l.value(s.X)
		l.breakTo = exit
		l.search(s, value, arms)
		if fallback != nil {
			l.jump(*fallback)
		}
		l.b.Break(exit)
	})
	l.b.End()
	l.breakTo = breakTo
}

// firstMarker returns where the run of case labels that includes items[i]
// starts, given the jumps to the earlier ones.
func firstMarker(items []*types.Stmt, i int, jumps map[*types.Stmt]jump) int {
	if i > 0 && isMarker(items[i-1]) {
		return jumps[items[i-1]].index
	}
	return i
}

// collectArms returns a switch's arms in order, and where other values go.
func collectArms(s *types.Stmt, jumps map[*types.Stmt]jump) (arms []arm, fallback *jump) {
	for _, c := range s.Cases {
		if to := jumps[c]; c.Kind == types.Default {
			fallback = &to
		} else {
			arms = append(arms, arm{low: types.CaseOrder(c.Low, s.X.Type), high: types.CaseOrder(c.High, s.X.Type), jump: to})
		}
	}
	slices.SortFunc(arms, func(a, b arm) int { return cmp.Compare(a.low, b.low) })
	merged := arms[:0]
	for _, a := range arms {
		switch last := len(merged) - 1; {
		case fallback != nil && a.jump.sameTarget(*fallback):
		case last >= 0 && merged[last].jump.sameTarget(a.jump) && merged[last].high+1 == a.low:
			merged[last].high = a.high
		default:
			merged = append(merged, a)
		}
	}
	return merged, fallback
}

// placeArms moves the cases that stand alone from a switch's list into their
// arms, and gives the others landings.
func placeArms(plan *list, arms []arm, fallback *jump) {
	items := plan.items
	reachedBy := make([]int, len(items))
	for _, a := range arms {
		reachedBy[a.jump.index]++
	}
	for i := range arms {
		start := arms[i].jump.index
		end := start
		for end < len(items) && reachedBy[start] == 1 && (end == start || !isMarker(items[end]) || isMarker(items[end-1])) {
			end++
		}
		if end == start || start > 0 && !leaves(items[start-1]) || end < len(items) && !leaves(items[end-1]) {
			plan.land(beforeList, start)
			continue
		}
		// The items left behind are unreachable, as nothing lands there.
		arms[i].body = items[start:end]
	}
	if fallback != nil {
		plan.land(beforeList, fallback.index)
	}
}

// leaves reports whether control plainly cannot run off the end of a statement
// that holds no labels.
func leaves(s *types.Stmt) bool {
	switch s.Kind {
	case types.Break, types.Continue, types.Return:
		return true
	case types.Block:
		return len(s.List) > 0 && leaves(s.List[len(s.List)-1])
	}
	return false
}

// search emits the tests that lead to an arm. Control passes it if none matches.
func (l *lowerer) search(s *types.Stmt, value ir.Value, arms []arm) {
	b := l.b
	bound := func(key int64) int64 { return types.CaseOrder(uint64(key), s.X.Type) }
	if len(arms) > maxLinearArms {
		middle := len(arms) / 2
		l.at(s.Pos)
		b.If(b.CompareInt(bySign(s.X.Type, ir.OpLtS, ir.OpLtU), value, bound(arms[middle].low)))
		l.search(s, value, arms[:middle])
		b.Else()
		l.search(s, value, arms[middle:])
		b.End()
		return
	}
	for _, a := range arms {
		l.at(s.Pos)
		if a.low == a.high {
			b.If(b.CompareInt(ir.OpEq, value, bound(a.low)))
		} else {
			b.If(b.CompareInt(ir.OpLeU, b.BinaryInt(ir.OpSub, value, bound(a.low)), a.high-a.low))
		}
		if a.body == nil {
			l.jump(a.jump)
		}
		for _, item := range a.body {
			l.statement(item)
		}
		b.Break(l.breakTo)
		b.Else()
	}
	for range arms {
		b.End()
	}
}
