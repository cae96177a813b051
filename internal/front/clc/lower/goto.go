package lower

import (
	"cmp"
	"maps"
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/types"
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
// never duplicated. Where one list's blocks or loops would nest too deeply, it
// is made flat: see flat.go.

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
	// ancestor is the parent's list or one further out, chosen so that any is reached in a
	// logarithmic number of steps (Myers, "An applicative random-access stack", 1983).
	ancestor *list
	// numbers holds the number that each item has in source order, as a label would.
	numbers []int
	// owner is the statement whose part the Block is, or nil if it is part of
	// an expression.
	owner *types.Stmt

	// landings maps the index of an item to the first item that jumps to it.
	landings map[int]int
	// entries maps the index of an item to the lowest number of a label in it
	// that is reached from outside the list.
	entries map[int]int

	flat bool

	// While the list is being lowered, these are the constructs to leave or restart.
	exits         map[int]ir.Label
	loop, segment ir.Label
}

// jump says how to reach a label.
type jump struct {
	site
	backward bool
	// label is where the jump ends, and number is its value for the dispatch variable.
	// Labels are numbered in source order.
	label  *types.Stmt
	number int
	// enters is set if more than a break or continue is needed to reach the label.
	enters bool
}

// sameTarget reports whether either jump would do for the other.
func (j jump) sameTarget(k jump) bool {
	return j.site == k.site && j.enters == k.enters && (!j.enters || j.label == k.label)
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
	p.numbers, p.ancestor = make([]int, len(p.items)), p
	if outer := parent.list; outer != nil {
		p.depth, p.ancestor = outer.depth+1, outer
		if far := outer.ancestor; outer.depth-far.depth == far.depth-far.ancestor.depth {
			p.ancestor = far.ancestor
		}
	}
	v.lists[block] = p
	here := site{list: p}
	for i, item := range p.items {
		// Labels in a row share the first one's place.
		if i == 0 || !isMarker(item) || !isMarker(p.items[i-1]) {
			here.index = i
		}
		p.numbers[i] = v.markers + 1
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
		switch p, q := a.list, b.list; {
		case p.depth > q.depth:
			a = p.outward(q.depth)
		case p.depth < q.depth:
			b = q.outward(p.depth)
		case p.ancestor != q.ancestor:
			a.list, b.list = p.ancestor, q.ancestor
		default:
			a, b = p.parent, q.parent
		}
	}
	return a, b
}

// outward returns the item that holds p in the list of a lesser depth.
func (p *list) outward(depth int) site {
	for p.depth > depth+1 {
		if p.ancestor.depth > depth {
			p = p.ancestor
		} else {
			p = p.parent.list
		}
	}
	return p.parent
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
		wrapped, depth := wrapLoops(p.items, ends)
		if depth > maxNested {
			wrapped, _ = wrapLoops(p.items, joinLoops(ends))
		}
		p.items = wrapped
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
	for _, p := range v.lists {
		p.flat = p.isTooDeep()
	}
	for _, j := range l.flow.jumps {
		if j.list.flat && !j.backward {
			l.flow.dispatched[j.label] = true
		}
	}
	if len(l.flow.dispatched) > 0 {
		l.clearDispatch()
	}
	return possible
}

// clearDispatch says that no jump is under way.
func (l *lowerer) clearDispatch() {
	if l.flow.dispatch.address == ir.None {
		l.flow.dispatch = memory{address: l.b.NewSlot(ir.Slot{Name: "goto", Size: 4, Align: 4}), align: 4}
	}
	l.write(l.flow.dispatch, l.b.Int(ir.I32, 0))
}

// wrapLoops returns items with a gotoLoop from each start in ends to its end,
// or further where it would otherwise cut another in two. It also returns how deeply they nest.
func wrapLoops(items []*types.Stmt, ends map[int]int) ([]*types.Stmt, int) {
	type part struct {
		stmt         *types.Stmt
		start, depth int
	}
	var parts []part // the rest of the list, first item last
	take := func(end int) (taken []*types.Stmt, depth int) {
		for len(parts) > 0 && parts[len(parts)-1].start < end {
			next := parts[len(parts)-1]
			taken, depth, parts = append(taken, next.stmt), max(depth, next.depth), parts[:len(parts)-1]
		}
		return taken, depth
	}
	for i, item := range slices.Backward(items) {
		parts = append(parts, part{item, i, 0})
		if end, isStart := ends[i]; isStart {
			inside, depth := take(end)
			body := &types.Stmt{Kind: types.Block, List: inside}
			parts = append(parts, part{&types.Stmt{Kind: gotoLoop, Pos: item.Pos, Body: body}, i, depth + 1})
		}
	}
	return take(len(items))
}

// planJump works out how s, a goto or a case label, gets from a site to a label.
func (l *lowerer) planJump(s *types.Stmt, from site, label marker) bool {
	from, to := meet(from, label.site)
	j := jump{site: to, backward: to.index <= from.index, label: label.stmt, number: label.number}
	if !j.backward {
		to.list.land(from.index, to.index)
	} else if to.index > 0 {
		// The label shares its loop with earlier ones: see joinLoops.
		j.enters = true
		lowest(&to.list.entries, to.index, j.number)
		to.list.land(beforeList, to.index)
	}
	for at := label.site; at.list != to.list; at = at.list.parent {
		if at.list.owner == nil {
			l.Diagnostics.Errorf(s.Pos, "cannot jump into a statement expression")
			return false
		}
		if kind := at.list.owner.Kind; at.index > 0 || kind != types.Block && kind != types.DoWhile && kind != gotoLoop {
			j.enters = true
		}
	}
	if j.enters {
		l.flow.dispatched[label.stmt] = true
	}
	for at := label.site; j.enters && at.list != to.list; at = at.list.parent {
		lowest(&at.list.entries, at.index, j.number)
		if at.index > 0 || at.list.owner.Kind == types.Switch {
			at.list.land(beforeList, at.index)
		}
	}
	l.flow.jumps[s] = j
	return true
}

func (l *lowerer) jump(j jump) {
	if j.enters || j.list.flat && !j.backward {
		l.write(l.flow.dispatch, l.b.Int(ir.I32, int64(j.number)))
	}
	switch {
	case j.backward:
		l.b.Continue(j.list.loop)
	case j.list.flat:
		l.b.Break(j.list.segment)
	default:
		l.b.Break(j.list.exits[j.index])
	}
}

// arrive lowers a label of any kind.
func (l *lowerer) arrive(label *types.Stmt) {
	if l.flow.dispatched[label] {
		l.clearDispatch()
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
type landing struct {
	start, target int
	depth         int // of the landings that nest here, this one included
}

// nestedLandings returns a list's landings in the order in which they open,
// each started early enough to enclose those that it overlaps.
func (p *list) nestedLandings() []landing {
	var all, outermost []landing
	for _, target := range slices.Sorted(maps.Keys(p.landings)) {
		next := landing{p.landings[target], target, 1}
		for n := len(outermost); n > 0 && outermost[n-1].target > next.start; n-- {
			next.depth = max(next.depth, outermost[n-1].depth+1)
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
	if p.flat {
		l.flatList(p, head)
		return
	}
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
