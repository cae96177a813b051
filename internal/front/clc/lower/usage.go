package lower

import "github.com/trefoil/trefoil/internal/front/clc/types"

// usage is what one walk over a function learns before it is lowered.
type usage struct {
	// escapes counts, by Var.Index, the reasons why an Automatic variable needs a
	// slot: uses that do more than load a part of it, and jumps past its declaration.
	escapes []int32
	// nodes counts the expressions and statements.
	nodes int
}

// onlyRead reports whether an Automatic variable keeps its first value and its
// address to itself, so that it could live anywhere.
func (u *usage) onlyRead(v *types.Var) bool { return u.escapes[v.Index] == 0 }

func (u *usage) expression(e *types.Expr) {
	u.nodes++
	switch e.Op {
	case types.Variable, types.Literal:
		if e.Var.Storage == types.Automatic {
			u.escapes[e.Var.Index]++
		}
	case types.Load:
		if root := rootVariable(e.X); root != nil && root.Storage == types.Automatic {
			u.escapes[root.Index]--
		}
	}
	eachOperand(e, u.expression, u.statement)
}

func (u *usage) statement(s *types.Stmt) {
	u.nodes++
	if s.Kind == types.Switch {
		for _, item := range s.Body.List {
			if item.Kind == types.Declare {
				u.escapes[item.Var.Index]++
			}
		}
	}
	eachPart(s, u.expression, u.statement)
}

// rootVariable returns the variable of which e is a member or an element, or nil.
func rootVariable(e *types.Expr) *types.Var {
	for isPartOfOperand(e) {
		e = e.X
	}
	if e.Op != types.Variable {
		return nil
	}
	return e.Var
}

// isPartOfOperand reports whether e designates, or points into, the same object as e.X.
func isPartOfOperand(e *types.Expr) bool {
	switch e.Op {
	case types.Member, types.Lanes, types.LaneAt, types.Deref, types.AddressOf, types.PointerAdd, types.PointerSubtract:
		return true
	}
	return false
}

// eachOperand visits the children of an expression.
func eachOperand(e *types.Expr, visit func(*types.Expr), visitStatement func(*types.Stmt)) {
	if e.Op == types.Literal {
		for _, item := range e.Var.Init {
			visit(item.Value)
		}
	}
	if e.Body != nil {
		visitStatement(e.Body)
	}
	for _, operand := range [...]*types.Expr{e.X, e.Y, e.Z} {
		if operand != nil {
			visit(operand)
		}
	}
	for _, operand := range e.List {
		visit(operand)
	}
}

// eachPart visits the children of a statement.
func eachPart(s *types.Stmt, visit func(*types.Expr), visitStatement func(*types.Stmt)) {
	if s.Kind == types.Declare {
		for _, item := range s.Var.Init {
			visit(item.Value)
		}
	}
	for _, e := range [...]*types.Expr{s.X, s.Step} {
		if e != nil {
			visit(e)
		}
	}
	for _, part := range [...]*types.Stmt{s.Body, s.Else} {
		if part != nil {
			visitStatement(part)
		}
	}
	for _, part := range s.List {
		visitStatement(part)
	}
}
