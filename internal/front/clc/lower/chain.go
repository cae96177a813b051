package lower

import (
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// A long chain of "else if" or "?:" becomes a run of ifs that each leave one block, so that the
// depth of the IR does not grow with its length:
//
//	if (a) A;              block exit {
//	else if (b) B;           if a { A; break exit }
//	...                      if b { B; break exit }
//	else Z;                  ...; Z }

// maxNested is the most constructs that one chain, or the jumps in one list, may nest. Nesting
// suits the optimiser best, so hand-written code keeps it. This leaves room for the code around
// it below the 80 levels that lavapipe can run. Only tests change it.
var maxNested = 32

// elseIf returns the If that is the whole of s.Else, or nil.
func (l *lowerer) elseIf(s *types.Stmt) *types.Stmt {
	if s.Else == nil {
		return nil
	}
	items := s.Else.List
	if plan := l.flow.lists[s.Else]; plan != nil {
		items = plan.items
	}
	if len(items) != 1 || items[0].Kind != types.If {
		return nil
	}
	return items[0]
}

func (l *lowerer) ifStatement(s *types.Stmt) {
	b, links := l.b, 0
	for link := s; link != nil && links <= maxNested; link = l.elseIf(link) {
		links++
	}
	if links <= maxNested {
		b.If(l.condition(s))
		l.statement(s.Body)
		if s.Else != nil {
			b.Else()
			l.statement(s.Else)
		}
		b.End()
		return
	}
	exit, last := b.Block(), s
	for link := s; link != nil && b.Reachable(); link = l.elseIf(link) {
		l.at(link.Pos)
		b.If(l.condition(link))
		l.statement(link.Body)
		b.Break(exit)
		b.End()
		last = link
	}
	if last.Else != nil {
		l.statement(last.Else)
	}
	b.End()
}

func isLongChoice(e *types.Expr) bool {
	links := 0
	for ; e.Op == types.Conditional && links <= maxNested; e = e.Z {
		links++
	}
	return links > maxNested
}

// longChoice opens a block, and emits a chain of "?:" in it. The function arm evaluates the chosen
// operand and leaves the block.
func (l *lowerer) longChoice(e *types.Expr, arm func(chosen *types.Expr, exit ir.Label)) {
	exit := l.b.Block()
	for ; e.Op == types.Conditional; e = e.Z {
		condition := l.value(e.X)
		l.at(e.Pos)
		l.b.If(condition)
		arm(e.Y, exit)
		l.b.End()
	}
	arm(e, exit)
}

// longChoiceValue evaluates a long chain of "?:" that gives no record.
func (l *lowerer) longChoiceValue(e *types.Expr) ir.Value {
	if e.Type.Kind == types.Void {
		l.longChoice(e, func(chosen *types.Expr, exit ir.Label) {
			l.effect(chosen)
			l.b.Break(exit)
		})
		l.b.End()
		return ir.None
	}
	l.longChoice(e, func(chosen *types.Expr, exit ir.Label) { l.b.Break(exit, l.value(chosen)) })
	return l.b.EndValue(valueType(e.Type))
}

// chooseInto evaluates a Conditional that gives a record.
func (l *lowerer) chooseInto(to memory, e *types.Expr) {
	if isLongChoice(e) {
		l.longChoice(e, func(chosen *types.Expr, exit ir.Label) {
			l.evaluateInto(to, chosen)
			l.b.Break(exit)
		})
	} else {
		l.b.If(l.value(e.X))
		l.evaluateInto(to, e.Y)
		l.b.Else()
		l.evaluateInto(to, e.Z)
	}
	l.b.End()
}
