package lower

import (
	"cmp"
	"maps"
	"slices"

	"github.com/trefoil/trefoil/internal/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// Gotos become structured control flow in the innermost statement list that
// holds both the goto and its label, after Erosa and Hendren, "Taming Control
// Flow" (1994).
//
//   - A goto backwards continues a loop, which is wrapped round the items from
//     the label's to the goto's.
//   - A goto forwards leaves a block that ends just before the label's item.
//   - If the label lies deeper within its item, the goto first stores the
//     label's number in a dispatch variable. Each construct on the way in tests
//     that variable in place of its own condition, and the label clears it.
//
// A case label is the target of a goto from the head of its switch. Code is
// never duplicated, and the cost is the number of gotos times their depth.

// gotoLoop is the statement that runs its Body again on each backward goto.
const gotoLoop = types.Return + 1

// beforeList is the index of the code that precedes a list's items.
const beforeList = -1

// flow is the plan for a function that is Unstructured.
type flow struct {
	lists map[*types.Stmt]*list // by Block
	jumps map[*types.Stmt]jump  // by Goto, Case and Default
	// dispatched holds the labels that must clear the dispatch variable.
	dispatched map[*types.Stmt]bool
	dispatch   memory
}

// site is an item of a list.
type site struct {
	list  *list
	index int
}

// list is the plan for a Block.
type list struct {
	items  []*types.Stmt
	parent site
	depth  int
	// owner is the statement whose part the Block is, or nil if it is part of
	// an expression.
	owner *types.Stmt

	// landings maps the index of an item to the first item that jumps to it.
	landings map[int]int
	// entries maps the index of an item to the lowest number of a label in it
	// that is reached from outside the list.
	entries map[int]int

	// While the list is being lowered, these are the constructs to leave or restart.
	exits map[int]ir.Label
	loop  ir.Label
}

// jump says how to reach a label.
type jump struct {
	site
	backward bool
	// number is the value for the dispatch variable, or 0 if none is needed.
	// Labels are numbered in source order.
	number int
}

func isMarker(s *types.Stmt) bool {
	return s.Kind == types.Label || s.Kind == types.Case || s.Kind == types.Default
}

// lowest records the smallest value given for a key.
func lowest(m *map[int]int, key, value int) {
	if *m == nil {
		*m = map[int]int{}
	}
	if old, seen := (*m)[key]; !seen || value < old {
		(*m)[key] = value
	}
}

func (p *list) land(from, to int) { lowest(&p.landings, to, from) }

// marker is a label of any kind, or a goto.
type marker struct {
	site
	stmt   *types.Stmt
	number int
}

// survey finds the lists, labels and gotos of a function.
type survey struct {
	lists    map[*types.Stmt]*list
	labels   []marker // by Stmt.Label
	cases    map[*types.Stmt]marker
	gotos    []marker
	switches []*types.Stmt
	markers  int
}

// run surveys a function, keeping the items of any lists that it already has.
func (v *survey) run(f *types.Func) {
	*v = survey{lists: v.lists, labels: make([]marker, f.Labels), cases: map[*types.Stmt]marker{}}
	v.visitList(f.Body, site{}, f.Body)
}

func (v *survey) visitList(block *types.Stmt, parent site, owner *types.Stmt) {
	p := &list{items: block.List, parent: parent, owner: owner}
	if old := v.lists[block]; old != nil {
		p.items = old.items
	}
	if parent.list != nil {
		p.depth = parent.list.depth + 1
	}
	v.lists[block] = p
	here := site{list: p}
	for i, item := range p.items {
		// Labels in a row share the first one's place.
		if i == 0 || !isMarker(item) || !isMarker(p.items[i-1]) {
			here.index = i
		}
		v.visitItem(item, here)
	}
}

func (v *survey) visitItem(s *types.Stmt, here site) {
	v.markers++
	switch m := (marker{here, s, v.markers}); s.Kind {
	case types.Block:
		v.visitList(s, here, s)
		return
	case types.Label:
		v.labels[s.Label] = m
	case types.Case, types.Default:
		v.cases[s] = m
	case types.Goto:
		v.gotos = append(v.gotos, m)
	case types.Switch:
		v.switches = append(v.switches, s)
	}
	var visit func(e *types.Expr)
	visit = func(e *types.Expr) {
		eachOperand(e, visit, func(body *types.Stmt) { v.visitList(body, here, nil) })
	}
	eachPart(s, visit, func(part *types.Stmt) { v.visitList(part, here, s) })
}

// meet returns the items that hold a and b in the innermost list that holds both.
func meet(a, b site) (site, site) {
	for a.list != b.list {
		if a.list.depth > b.list.depth {
			a = a.list.parent
		} else {
			b = b.list.parent
		}
	}
	return a, b
}

// planFlow fills l.flow, and reports whether every jump is possible.
func (l *lowerer) planFlow() bool {
	v := survey{lists: map[*types.Stmt]*list{}}
	v.run(l.source)
	loopEnds := map[*list]map[int]int{}
	for _, g := range v.gotos {
		if from, to := meet(g.site, v.labels[g.stmt.Label].site); to.index <= from.index {
			if loopEnds[to.list] == nil {
				loopEnds[to.list] = map[int]int{}
			}
			loopEnds[to.list][to.index] = max(loopEnds[to.list][to.index], from.index+1)
		}
	}
	for p, ends := range loopEnds {
		p.items = wrapLoops(p.items, ends)
	}
	v.run(l.source)

	l.flow = flow{lists: v.lists, jumps: map[*types.Stmt]jump{}, dispatched: map[*types.Stmt]bool{}}
	possible := true
	for _, g := range v.gotos {
		possible = l.planJump(g.stmt, g.site, v.labels[g.stmt.Label]) && possible
	}
	for _, s := range v.switches {
		for _, c := range s.Cases {
			possible = l.planJump(c, site{v.lists[s.Body], beforeList}, v.cases[c]) && possible
		}
	}
	if len(l.flow.dispatched) > 0 {
		l.flow.dispatch = memory{address: l.b.NewSlot(ir.Slot{Name: "goto", Size: 4, Align: 4}), align: 4}
		l.write(l.flow.dispatch, l.b.Int(ir.I32, 0))
	}
	return possible
}

// wrapLoops returns items with a gotoLoop from each start in ends to its end,
// or further where it would otherwise cut another in two.
func wrapLoops(items []*types.Stmt, ends map[int]int) []*types.Stmt {
	type part struct {
		stmt  *types.Stmt
		start int
	}
	var parts []part // the rest of the list, first item last
	take := func(end int) (taken []*types.Stmt) {
		for len(parts) > 0 && parts[len(parts)-1].start < end {
			taken, parts = append(taken, parts[len(parts)-1].stmt), parts[:len(parts)-1]
		}
		return taken
	}
	for i, item := range slices.Backward(items) {
		parts = append(parts, part{item, i})
		if end, isStart := ends[i]; isStart {
			body := &types.Stmt{Kind: types.Block, List: take(end)}
			parts = append(parts, part{&types.Stmt{Kind: gotoLoop, Pos: item.Pos, Body: body}, i})
		}
	}
	return take(len(items))
}

// planJump works out how s, a goto or a case label, gets from a site to a label.
func (l *lowerer) planJump(s *types.Stmt, from site, label marker) bool {
	from, to := meet(from, label.site)
	j := jump{site: to, backward: to.index <= from.index}
	if !j.backward {
		to.list.land(from.index, to.index)
	}
	for at := label.site; at.list != to.list; at = at.list.parent {
		if at.list.owner == nil {
			l.Diagnostics.Errorf(s.Pos, "cannot jump into a statement expression")
			return false
		}
		if kind := at.list.owner.Kind; at.index > 0 || kind != types.Block && kind != types.DoWhile && kind != gotoLoop {
			j.number = label.number
		}
	}
	for at := label.site; j.number != 0 && at.list != to.list; at = at.list.parent {
		l.flow.dispatched[label.stmt] = true
		if lowest(&at.list.entries, at.index, j.number); at.index > 0 || at.list.owner.Kind == types.Switch {
			at.list.land(beforeList, at.index)
		}
	}
	l.flow.jumps[s] = j
	return true
}

func (l *lowerer) jump(j jump) {
	if j.number != 0 {
		l.write(l.flow.dispatch, l.b.Int(ir.I32, int64(j.number)))
	}
	if j.backward {
		l.b.Continue(j.list.loop)
	} else {
		l.b.Break(j.list.exits[j.index])
	}
}

// arrive lowers a label of any kind.
func (l *lowerer) arrive(label *types.Stmt) {
	if l.flow.dispatched[label] {
		l.write(l.flow.dispatch, l.b.Int(ir.I32, 0))
	}
}

// headingFor returns whether the dispatch variable names that label or a later one.
func (l *lowerer) headingFor(number int) ir.Value {
	return l.b.Compare(ir.OpLeU, l.b.Int(ir.I32, int64(number)), l.read(l.flow.dispatch, ir.I32))
}

// firstEntry returns the lowest number of a label in block that is reached from
// outside, or 0.
func (l *lowerer) firstEntry(block *types.Stmt) int {
	if p := l.flow.lists[block]; p != nil && len(p.entries) > 0 {
		return slices.Min(slices.Collect(maps.Values(p.entries)))
	}
	return 0
}

// condition evaluates the test of an If or a While, which a jump into it overrules.
func (l *lowerer) condition(s *types.Stmt) ir.Value {
	b, inBody, inElse := l.b, l.firstEntry(s.Body), l.firstEntry(s.Else)
	if inBody == 0 && inElse == 0 {
		return l.value(s.X)
	}
	construct := b.If(l.headingFor(1))
	if inElse != 0 {
		b.Break(construct, b.Not(l.headingFor(inElse)))
	} else {
		b.Break(construct, b.Truth(true))
	}
	b.Else()
	b.Break(construct, l.value(s.X))
	return b.EndValue(ir.Bool)
}

// landing is a block that covers the items from start and ends before target.
type landing struct{ start, target int }

// nestedLandings returns a list's landings in the order in which they open,
// each started early enough to enclose those that it overlaps.
func (p *list) nestedLandings() []landing {
	var all, outermost []landing
	for _, target := range slices.Sorted(maps.Keys(p.landings)) {
		next := landing{p.landings[target], target}
		for n := len(outermost); n > 0 && outermost[n-1].target > next.start; n-- {
			next.start, outermost = min(next.start, outermost[n-1].start), outermost[:n-1]
		}
		all, outermost = append(all, next), append(outermost, next)
	}
	slices.SortFunc(all, func(a, b landing) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.target, a.target)) })
	return all
}

// plannedList lowers a list whose items may be jumped to. The head of a switch,
// if given, runs before them.
func (l *lowerer) plannedList(p *list, head func()) {
	landings := p.nestedLandings()
	p.exits = make(map[int]ir.Label, len(landings))
	open := func(start int) {
		for ; len(landings) > 0 && landings[0].start == start; landings = landings[1:] {
			p.exits[landings[0].target] = l.b.Block()
		}
	}
	open(beforeList)
	for _, index := range slices.Backward(slices.Sorted(maps.Keys(p.entries))) {
		if index > 0 || head != nil {
			l.b.BreakIf(l.headingFor(p.entries[index]), p.exits[index])
		}
	}
	if head != nil {
		head()
	}
	for i, item := range p.items {
		if _, lands := p.exits[i]; lands {
			l.b.End()
		}
		open(i)
		l.statement(item)
	}
}
