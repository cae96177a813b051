package lower

import (
	"encoding/binary"

	"github.com/trefoil/trefoil/internal/clc/source"
	"github.com/trefoil/trefoil/internal/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// lowerer writes the body of one function.
type lowerer struct {
	*unit
	b      *ir.Builder
	source *types.Func

	// locals holds the addresses of Automatic variables, by Var.Index.
	locals []ir.Value
	// escapes counts, by Var.Index, the uses that do more than read; see onlyRead.
	escapes []int

	breakTo, continueTo ir.Label
	flow                flow
	// current and operand are the leaves of the innermost Update.
	current, operand ir.Value
}

func (u *unit) define(d definition) {
	l := &lowerer{unit: u, b: ir.NewBuilder(d.target), source: d.source, locals: make([]ir.Value, len(d.source.Locals))}
	l.b.Math, l.b.Plain = u.mathFlags(), u.Options.OptDisable
	l.at(d.source.Pos)
	first := len(d.target.Params) - len(d.source.Params)
	for i, v := range d.source.Params {
		l.receive(v, l.b.Arg(first+i))
	}
	if d.source.Unstructured && !l.planFlow() {
		return
	}
	l.statement(d.source.Body)
	l.at(d.source.End)
	l.b.Finish()
}

// at gives a source position to the instructions that follow.
func (l *lowerer) at(pos source.Pos) {
	if pos != source.NoPos && !l.Library {
		l.b.Pos = l.position(pos)
	}
}

// receive makes an argument the value of its parameter.
func (l *lowerer) receive(v *types.Var, arg ir.Value) {
	switch {
	case v.Type.Kind != types.Record:
		l.write(l.variable(v), arg)
	case v.Align <= v.Type.Align() && (l.b.TypeOf(arg) == ir.PtrPrivate || l.onlyRead(v)):
		l.locals[v.Index] = arg
	default:
		l.copy(l.variable(v), memory{address: arg, align: v.Type.Align()}, v.Type)
	}
}

// variable returns the memory of v.
func (l *lowerer) variable(v *types.Var) memory {
	m := memory{align: v.Align, flags: accessFlags(v.Type)}
	if v.Storage != types.Automatic {
		m.address = l.b.GlobalAddr(l.global(v), space(v.Type.Space))
		return m
	}
	if l.locals[v.Index] == ir.None {
		l.locals[v.Index] = l.allocate(v)
	}
	m.address = l.locals[v.Index]
	return m
}

// minTableItems is the length from which a private array that never changes
// moves to the constant space. Shorter ones tend to dissolve into their uses.
const minTableItems = 5

// maxTableBytes keeps an array that is nearly all zeros from filling the module.
const maxTableBytes = 1 << 20

// allocate returns the address of an Automatic variable. A table of constants
// is shared, since otherwise every work-item would fill a copy of its own.
func (l *lowerer) allocate(v *types.Var) ir.Value {
	if v.Type.Kind == types.Array && len(v.Init) >= minTableItems && v.Type.Size() <= maxTableBytes && accessFlags(v.Type) == 0 && l.onlyRead(v) {
		if data, ok := constantBytes(v); ok {
			return l.b.GlobalAddr(l.constantData(v.Name, data, v.Align), ir.Constant)
		}
	}
	return l.b.NewSlot(ir.Slot{Name: v.Name, Size: v.Type.Size(), Align: v.Align})
}

// temporary returns a new private object.
func (l *lowerer) temporary(t *types.Type) memory {
	return memory{address: l.b.NewSlot(ir.Slot{Size: t.Size(), Align: t.Align()}), align: t.Align()}
}

// initialise runs the initialiser of an Automatic variable.
func (l *lowerer) initialise(v *types.Var) {
	m := l.variable(v)
	if l.b.TypeOf(m.address) == ir.PtrConstant {
		return
	}
	var covered int64
	for _, item := range v.Init {
		if item.Offset == covered {
			covered += item.Value.Type.Size()
		}
	}
	if covered < v.Type.Size() {
		l.zero(m, v.Type)
	}
	for _, item := range v.Init {
		l.evaluateInto(l.offset(m, item.Offset), item.Value)
	}
}

// constantBytes returns v's initial value if that is made of numbers alone.
func constantBytes(v *types.Var) ([]byte, bool) {
	data := make([]byte, v.Type.Size())
	for _, item := range v.Init {
		if !putConstant(data[item.Offset:], item.Value) {
			return nil, false
		}
	}
	return data, true
}

func putConstant(data []byte, e *types.Expr) bool {
	switch size := e.Type.Scalar().Size(); e.Op {
	case types.Const:
		copy(data[:size], binary.LittleEndian.AppendUint64(nil, e.Bits))
		return e.Type.IsArithmetic()
	case types.Splat:
		for i := range e.Type.Len {
			if !putConstant(data[i*size:], e.X) {
				return false
			}
		}
		return true
	case types.Compose:
		for _, part := range e.List {
			if !putConstant(data, part) {
				return false
			}
			data = data[size*int64(valueType(part.Type).Len()):]
		}
		return true
	}
	return false
}

// onlyRead reports whether every use of an Automatic variable loads a part of
// it, so that it could live in any address space.
func (l *lowerer) onlyRead(v *types.Var) bool {
	if l.escapes == nil {
		l.escapes = make([]int, len(l.locals))
		var visit func(e *types.Expr)
		var visitStatement func(s *types.Stmt)
		visit = func(e *types.Expr) {
			if (e.Op == types.Variable || e.Op == types.Literal) && e.Var.Storage == types.Automatic {
				l.escapes[e.Var.Index]++
			} else if e.Op == types.Load {
				if root := rootVariable(e.X); root != nil && root.Storage == types.Automatic {
					l.escapes[root.Index]--
				}
			}
			eachOperand(e, visit, visitStatement)
		}
		visitStatement = func(s *types.Stmt) { eachPart(s, visit, visitStatement) }
		visitStatement(l.source.Body)
	}
	return l.escapes[v.Index] == 0
}

// rootVariable returns the variable of which e is a member or an element, or nil.
func rootVariable(e *types.Expr) *types.Var {
	for {
		switch e.Op {
		case types.Variable:
			return e.Var
		case types.Member, types.Lanes, types.LaneAt, types.Deref, types.AddressOf, types.PointerAdd, types.PointerSubtract:
			e = e.X
		default:
			return nil
		}
	}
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
