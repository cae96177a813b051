package lower

import (
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

func (l *lowerer) statement(s *types.Stmt) {
	b := l.b
	if !b.Reachable() {
		return
	}
	l.at(s.Pos)
	switch s.Kind {
	case types.Block:
		if plan := l.flow.lists[s]; plan != nil {
			l.plannedList(plan, nil)
			return
		}
		for _, item := range s.List {
			l.statement(item)
		}
	case types.Evaluate:
		l.effect(s.X)
	case types.Declare:
		if s.Var.Init != nil {
			l.initialise(s.Var)
		}
	case types.If:
		l.ifStatement(s)
	case types.While, types.DoWhile:
		l.loop(s)
	case types.Switch:
		l.switchStatement(s)
	case types.Case, types.Default, types.Label:
		l.arrive(s)
	case types.Goto:
		l.jump(l.flow.jumps[s])
	case gotoLoop:
		l.flow.lists[s.Body].loop = b.Loop(ir.UnrollDefault)
		l.statement(s.Body)
		b.End()
	case types.Break:
		b.Break(l.breakTo)
	case types.Continue:
		b.Break(l.continueTo)
	case types.Return:
		l.returnStatement(s.X)
	}
}

// loop emits
//
//	loop { if (!condition) break; block { body }; step; continue }
//
// with the test last for a do statement.
func (l *lowerer) loop(s *types.Stmt) {
	b, hint := l.b, int(s.Unroll)
	if s.Unroll == types.UnrollFully {
		hint = ir.UnrollFully
	}
	loop := b.Loop(hint)
	if s.Kind == types.While && s.X != nil {
		b.BreakIf(b.Not(l.condition(s)), loop)
	}
	breakTo, continueTo := l.breakTo, l.continueTo
	l.breakTo, l.continueTo = loop, b.Block()
	l.statement(s.Body)
	b.End()
	l.breakTo, l.continueTo = breakTo, continueTo
	if s.Step != nil {
		l.effect(s.Step)
	}
	if s.Kind == types.DoWhile {
		b.BreakIf(b.Not(l.value(s.X)), loop)
	}
	b.Continue(loop)
	b.End()
}

func (l *lowerer) returnStatement(result *types.Expr) {
	b := l.b
	switch kind := l.source.Result.Kind; {
	case result == nil && kind != types.Void && kind != types.Record:
		b.Return(b.Undef(storedType(l.source.Result)))
	case result == nil:
		b.Return()
	case kind == types.Record:
		l.evaluateInto(memory{address: b.Arg(0), align: l.source.Result.Align()}, result)
		b.Return()
	case kind == types.Void:
		l.effect(result)
		b.Return()
	default:
		b.Return(l.toStored(l.value(result)))
	}
}
