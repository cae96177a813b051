package types

import (
	"cmp"
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// body is the checker's state inside one function.
type body struct {
	fn *Func
	// returns is set by a return, and by what may keep control from the end: an endless loop or a trap.
	returns bool
	labels  map[token.Name]*label
	gotos   []jump
	// hiddenLabels holds what the names in the enclosing blocks' __label__ declarations meant before.
	hiddenLabels []namedLabel
	jumps
	// region is the innermost statement expression, or nil.
	region *region
}

// jumps says where break, continue and case labels belong.
type jumps struct {
	canBreak, canContinue bool
	inLoop                bool // in its body or its clauses
	inSwitch              *switchState
}

type switchState struct {
	stmt       *Stmt
	level      int // the scope level of the body
	defaultPos source.Pos
}

// region is a statement expression, which only the gotos inside it may enter.
type region struct{ firstGoto, endGoto int }

type label struct {
	index  int
	pos    source.Pos
	region *region
}

type namedLabel struct {
	name  token.Name
	label *label
}

type jump struct {
	namedLabel
	pos source.Pos
}

func (c *checker) emit(s Stmt) *Stmt {
	stmt := c.stmts.add(s)
	c.stmtStack = append(c.stmtStack, stmt)
	return stmt
}

// emitted takes the statements that were emitted since the stack had the length mark.
func (c *checker) emitted(mark int) []*Stmt {
	list := c.stmtLists.clone(c.stmtStack[mark:])
	c.stmtStack = c.stmtStack[:mark]
	return list
}

func (c *checker) statementList(first syntax.Ref) []*Stmt {
	mark, hidden := len(c.stmtStack), len(c.hiddenLabels)
	for n := range c.each(first) {
		c.statement(n)
	}
	for _, outer := range slices.Backward(c.hiddenLabels[hidden:]) {
		c.labels[outer.name] = outer.label
	}
	c.hiddenLabels = c.hiddenLabels[:hidden]
	return c.emitted(mark)
}

func (c *checker) block(n *syntax.Node) *Stmt {
	outer := c.openScope()
	list := c.statementList(n.A)
	c.closeScope(outer)
	return c.stmts.add(Stmt{Kind: Block, Pos: n.Pos, List: list})
}

// statement checks n and emits what it becomes.
func (c *checker) statement(n *syntax.Node) {
	switch n.Kind {
	case syntax.Block:
		block := c.block(n)
		c.stmtStack = append(c.stmtStack, block)
	case syntax.Expression:
		if n.A != 0 {
			c.emit(Stmt{Kind: Evaluate, Pos: n.Pos, X: c.value(c.at(n.A))})
		}
	case syntax.If:
		s := c.emit(Stmt{Kind: If, Pos: n.Pos, X: c.condition(c.at(n.A))})
		s.Body = c.block(c.at(n.B))
		if n.C != 0 {
			s.Else = c.block(c.at(n.C))
		}
	case syntax.While, syntax.Do, syntax.For:
		c.loop(n, UnrollDefault)
	case syntax.Switch:
		c.switchStatement(n)
	case syntax.Case, syntax.Default:
		c.caseLabel(n)
	case syntax.Label:
		c.defineLabel(n)
	case syntax.LocalLabels:
		c.localLabels(n)
	case syntax.Assembly:
		c.assembly(n)
	case syntax.Goto, syntax.Break, syntax.Continue:
		c.jump(n)
	case syntax.Return:
		c.returnStatement(n)
	case syntax.Attributed:
		c.attributed(n)
	default:
		c.declaration(n)
	}
}

func (c *checker) attributed(n *syntax.Node) {
	var a attributes
	c.attributeList(n.A, &a)
	switch s := c.at(n.B); {
	case s.Kind == syntax.While || s.Kind == syntax.Do || s.Kind == syntax.For:
		c.loop(s, a.unroll)
	case a.unroll != UnrollDefault:
		c.Errorf(n.Pos, "'opencl_unroll_hint' attribute only applies to 'for', 'while' and 'do' statements")
	default:
		c.statement(s)
	}
}

func (c *checker) condition(n *syntax.Node) *Expr {
	e := c.value(n)
	if e.Type.Kind == Vector {
		return c.badf(e.Pos, "statement requires expression of scalar type ('%s' invalid); use any() or all()", e.Type)
	}
	return c.truth(e)
}

func (c *checker) loop(n *syntax.Node, unroll int32) {
	if n.Value == syntax.UnrollFully {
		unroll = UnrollFully
	} else if n.Value != 0 {
		unroll = int32(n.Value)
	}
	scope, mark, outer := c.openScope(), len(c.stmtStack), c.jumps
	if n.C != 0 {
		c.statement(c.at(n.C))
	}
	s := c.emit(Stmt{Kind: While, Pos: n.Pos, Unroll: unroll})
	c.inLoop = true
	checkBody := func() {
		c.canBreak, c.canContinue = true, true
		s.Body = c.block(c.at(n.B))
	}
	if n.Kind == syntax.Do {
		s.Kind = DoWhile
		checkBody()
	}
	// Compilers disagree about which loop a break in a statement expression here would leave.
	c.canBreak, c.canContinue = false, false
	if n.A != 0 {
		s.X = c.condition(c.at(n.A))
	}
	c.returns = c.returns || s.X == nil || s.X.Op == Const && s.X.Bits != 0
	if n.D != 0 {
		s.Step = c.value(c.at(n.D))
	}
	if n.Kind != syntax.Do {
		checkBody()
	}
	c.jumps = outer
	c.closeScope(scope)
	if n.Kind == syntax.For {
		c.emit(Stmt{Kind: Block, Pos: n.Pos, List: c.emitted(mark)})
	}
}

func (c *checker) switchStatement(n *syntax.Node) {
	x := c.value(c.at(n.A))
	if !x.isBad() && !x.Type.IsInteger() {
		x = c.badf(x.Pos, "statement requires expression of integer type ('%s' invalid)", x.Type)
	}
	s, outer := c.emit(Stmt{Kind: Switch, Pos: n.Pos, X: c.promote(x)}), c.jumps
	c.canBreak, c.inSwitch = true, &switchState{stmt: s, level: c.level + 1}
	s.Body = c.block(c.at(n.B))
	c.jumps = outer
	c.checkDistinctCases(s)
}

// CaseOrder maps the values of a switch's type to int64, keeping their order. It is its own inverse.
func CaseOrder(value uint64, t *Type) int64 {
	if t.Kind == ULong {
		value ^= 1 << 63
	}
	return int64(value)
}

func (c *checker) checkDistinctCases(s *Stmt) {
	compare := func(a, b uint64) int { return cmp.Compare(CaseOrder(a, s.X.Type), CaseOrder(b, s.X.Type)) }
	var previous *Stmt
	for _, k := range slices.SortedStableFunc(slices.Values(s.Cases), func(a, b *Stmt) int { return compare(a.Low, b.Low) }) {
		switch {
		case k.Kind == Default:
		case previous != nil && compare(k.Low, previous.High) <= 0:
			c.Errorf(k.Pos, "duplicate case value '%d'", int64(k.Low))
			c.Notef(previous.Pos, "previous case defined here")
		default:
			previous = k
		}
	}
}

func (c *checker) caseLabel(n *syntax.Node) {
	state := c.inSwitch
	if state == nil {
		c.Errorf(n.Pos, "'case' or 'default' label not in switch statement")
		return
	}
	mark := func(s Stmt) {
		state.stmt.Cases = append(state.stmt.Cases, c.emit(s))
		c.fn.Unstructured = c.fn.Unstructured || c.level != state.level
	}
	if n.Kind == syntax.Default {
		mark(Stmt{Kind: Default, Pos: n.Pos})
		if state.defaultPos != source.NoPos {
			c.Errorf(n.Pos, "multiple default labels in one switch")
			c.Notef(state.defaultPos, "previous case defined here")
		}
		state.defaultPos = n.Pos
		return
	}
	t := state.stmt.X.Type
	low := c.convert(c.integerConstant(c.at(n.A)), t)
	high := low
	if n.B != 0 {
		high = c.convert(c.integerConstant(c.at(n.B)), t)
	}
	switch {
	case low.isBad() || high.isBad():
	case CaseOrder(low.Bits, t) > CaseOrder(high.Bits, t):
		c.Warnf(n.Pos, "empty case range")
	default:
		mark(Stmt{Kind: Case, Pos: n.Pos, Low: low.Bits, High: high.Bits})
	}
}

func (c *checker) labelNamed(name token.Name) *label {
	if c.labels[name] == nil {
		if c.labels == nil {
			c.labels = map[token.Name]*label{}
		}
		c.labels[name] = &label{index: c.fn.Labels}
		c.fn.Labels++
	}
	return c.labels[name]
}

// localLabels makes names stand for new labels until the end of the block.
func (c *checker) localLabels(n *syntax.Node) {
	for name := range c.each(n.A) {
		c.hiddenLabels = append(c.hiddenLabels, namedLabel{name.Name, c.labels[name.Name]})
		delete(c.labels, name.Name)
		c.labelNamed(name.Name)
	}
}

func (c *checker) defineLabel(n *syntax.Node) {
	l := c.labelNamed(n.Name)
	if l.pos != source.NoPos {
		c.Errorf(n.Pos, "redefinition of label '%s'", c.text(n.Name))
		c.Notef(l.pos, "previous definition is here")
	}
	l.pos, l.region = n.Pos, c.region
	c.emit(Stmt{Kind: Label, Pos: n.Pos, Label: l.index})
}

func (c *checker) jump(n *syntax.Node) {
	switch {
	case n.Kind == syntax.Goto:
		c.fn.Unstructured = true
		target := c.labelNamed(n.Name)
		c.gotos = append(c.gotos, jump{namedLabel{n.Name, target}, n.Pos})
		c.emit(Stmt{Kind: Goto, Pos: n.Pos, Label: target.index})
	case n.Kind == syntax.Break && c.canBreak:
		c.emit(Stmt{Kind: Break, Pos: n.Pos})
	case n.Kind == syntax.Break:
		c.Errorf(n.Pos, "'break' statement not in loop or switch statement")
	case c.canContinue:
		c.emit(Stmt{Kind: Continue, Pos: n.Pos})
	default:
		c.Errorf(n.Pos, "'continue' statement not in loop statement")
	}
}

func (c *checker) checkGotos() {
	for i, g := range c.gotos {
		switch l := g.label; {
		case l.pos == source.NoPos:
			c.Errorf(g.pos, "use of undeclared label '%s'", c.text(g.name))
		case l.region != nil && (i < l.region.firstGoto || i >= l.region.endGoto):
			c.Errorf(g.pos, "cannot jump into a statement expression")
		}
	}
}

func (c *checker) returnStatement(n *syntax.Node) {
	c.returns = true
	result := c.fn.Result
	var x *Expr
	if n.A != 0 {
		x = c.value(c.at(n.A))
	}
	switch {
	case x == nil && result.Kind > Void:
		c.Errorf(n.Pos, "non-void function '%s' should return a value", c.fn.Name)
	case x == nil:
	case result.Kind != Void:
		x = c.assignable(x, result, returning)
	case x.Type.Kind > Void:
		c.Errorf(n.Pos, "void function '%s' should not return a value", c.fn.Name)
	default:
		c.emit(Stmt{Kind: Evaluate, Pos: n.Pos, X: x})
		x = nil
	}
	c.emit(Stmt{Kind: Return, Pos: n.Pos, X: x})
}

// statementValue checks ({ ... }), whose value is that of a last expression statement.
func (c *checker) statementValue(n *syntax.Node) *Expr {
	if c.fn == nil {
		return c.badf(n.Pos, "statement expression not allowed at file scope")
	}
	outerRegion, outerSwitch := c.region, c.inSwitch
	c.region, c.inSwitch = &region{firstGoto: len(c.gotos)}, nil
	e := c.node(Statements, n.Pos, voidType, nil)
	e.Body = c.block(c.at(n.A))
	c.region.endGoto = len(c.gotos)
	c.region, c.inSwitch = outerRegion, outerSwitch
	if last := len(e.Body.List) - 1; last >= 0 && e.Body.List[last].Kind == Evaluate && e.Body.List[last].X.Type.Kind != Void {
		e.X, e.Body.List = e.Body.List[last].X, e.Body.List[:last]
		e.Type = e.X.Type
		if last == 0 && e.Type.Kind != Record {
			return e.X
		}
	}
	return e
}
