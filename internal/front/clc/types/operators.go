package types

import (
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// binaryOps maps binary operators, and the compound assignments that apply them.
var binaryOps = [token.ShrAssign + 1]Op{
	token.Plus: Add, token.Minus: Subtract, token.Star: Multiply, token.Slash: Divide, token.Percent: Remainder,
	token.Amp: And, token.Pipe: Or, token.Caret: Xor, token.Shl: ShiftLeft, token.Shr: ShiftRight,
	token.Eq: Equal, token.NotEq: NotEqual, token.Less: Less, token.LessEq: LessEqual,
	token.Greater: Greater, token.GreaterEq: GreaterEqual, token.AndAnd: LogicalAnd, token.OrOr: LogicalOr,
	token.PlusAssign: Add, token.MinusAssign: Subtract, token.StarAssign: Multiply, token.SlashAssign: Divide,
	token.PercentAssign: Remainder, token.AmpAssign: And, token.PipeAssign: Or, token.CaretAssign: Xor,
	token.ShlAssign: ShiftLeft, token.ShrAssign: ShiftRight, token.Inc: Add, token.Dec: Subtract,
}

func (c *checker) prefix(n *syntax.Node) *Expr {
	x := c.object(c.at(n.A))
	switch n.Op {
	case token.Inc, token.Dec:
		return c.increment(Update, n, x)
	case token.Amp:
		return c.takeAddress(n.Pos, x)
	}
	x = c.rvalue(x)
	switch t := x.Type; {
	case t.Kind == Invalid:
		return x
	case n.Op == token.Star:
		return c.dereference(n.Pos, x)
	case n.Op == token.Not && t.Kind == Vector:
		return c.compareWithZero(Equal, x)
	case n.Op == token.Not && t.isScalar():
		return c.convert(c.unary(Not, n.Pos, c.truth(x)), intType)
	case n.Op == token.Plus && t.Scalar().IsArithmetic():
		return c.promote(x)
	case n.Op == token.Minus && t.Scalar().IsArithmetic():
		return c.unary(Negate, n.Pos, c.promote(x))
	case n.Op == token.Tilde && t.Scalar().IsInteger():
		return c.unary(Complement, n.Pos, c.promote(x))
	}
	return c.badf(n.Pos, "invalid argument type '%s' to unary expression", x.Type)
}

func (c *checker) takeAddress(pos source.Pos, x *Expr) *Expr {
	switch {
	case x.isBad():
		return c.bad(pos)
	case x.Op == Lanes || x.Op == LaneAt:
		return c.badf(pos, "address of vector element requested")
	case !x.isLvalue() || x.root().Op == Temporary:
		return c.badf(pos, "cannot take the address of an rvalue of type '%s'", x.Type.unqualified())
	case x.Type.Kind == Image || x.Type.Kind == Sampler:
		return c.badf(pos, "invalid argument type '%s' to unary expression", x.Type.unqualified())
	case x.Type.nesting() > MaxTypeNesting:
		return c.node(Bad, pos, c.tooDeep(pos), nil)
	case x.Op == Deref:
		return x.X
	}
	return c.addressOf(pos, x, x.Type)
}

func (c *checker) unary(op Op, pos source.Pos, x *Expr) *Expr {
	if x.Op == Const {
		x.Pos, x.Bits = pos, foldUnary(op, x.Type, x.Bits)
		return x
	}
	return c.node(op, pos, x.Type, x)
}

// operation makes, or folds, a node whose operands have been converted.
func (c *checker) operation(op Op, pos source.Pos, t *Type, x, y *Expr) *Expr {
	if x.Op == Const && y.Op == Const {
		if bits, ok := foldBinary(op, x.Type, x.Bits, y.Bits); ok {
			x.Type, x.Bits = t, bits
			return x
		}
	}
	return c.pair(op, pos, t, x, y)
}

func (c *checker) compareWithZero(op Op, x *Expr) *Expr {
	return c.pair(op, x.Pos, c.maskType(x.Type), x, c.convert(c.constant(x.Pos, intType, 0), x.Type))
}

func (c *checker) infix(n *syntax.Node) *Expr {
	if n.Op >= token.Assign {
		return c.assignment(n)
	}
	x, op := c.value(c.at(n.A)), binaryOps[n.Op]
	y := c.value(c.at(n.B))
	switch {
	case x.isBad() || y.isBad():
		return c.bad(n.Pos)
	case n.Op == token.Comma:
		return c.pair(Comma, n.Pos, y.Type, x, y)
	}
	return c.binary(op, n, x, y)
}

// binary applies the operator of n, which is op, to two rvalues without errors.
func (c *checker) binary(op Op, n *syntax.Node, x, y *Expr) *Expr {
	a, b := x.Type, y.Type
	needsIntegers := op >= Remainder && op <= ShiftRight
	switch {
	case op >= LogicalAnd && a.isScalar() && b.isScalar():
		return c.convert(c.logical(op, n.Pos, c.truth(x), c.truth(y)), intType)
	case a.Kind == Pointer || b.Kind == Pointer:
		if e := c.pointerOperation(op, n.Pos, x, y); e != nil {
			return e
		}
	case !a.Scalar().IsArithmetic() || !b.Scalar().IsArithmetic():
	case needsIntegers && (!a.Scalar().IsInteger() || !b.Scalar().IsInteger()):
	case op == ShiftLeft || op == ShiftRight:
		if b.Kind != Vector || a.components() == b.Len {
			x = c.promote(x)
			return c.operation(op, n.Pos, x.Type, x, c.convert(y, x.Type))
		}
	default:
		return c.arithmetic(op, n, x, y)
	}
	return c.badf(n.Pos, "invalid operands to binary expression ('%s' and '%s')", a, b)
}

// arithmetic applies the usual conversions, and then op.
func (c *checker) arithmetic(op Op, n *syntax.Node, x, y *Expr) *Expr {
	var t *Type
	if x.Type.Kind != Vector && y.Type.Kind != Vector {
		t = commonType(x.Type, y.Type)
	} else {
		t = c.commonVector(n.Pos, x.Type, y.Type)
		if t.Kind == Invalid {
			return c.bad(n.Pos)
		}
	}
	x, y = c.convert(x, t), c.convert(y, t)
	switch {
	case op == LogicalAnd:
		return c.pair(And, n.Pos, c.maskType(t), c.compareWithZero(NotEqual, x), c.compareWithZero(NotEqual, y))
	case op == LogicalOr:
		return c.pair(Or, n.Pos, c.maskType(t), c.compareWithZero(NotEqual, x), c.compareWithZero(NotEqual, y))
	case op >= Equal && t.Kind == Vector:
		return c.pair(op, n.Pos, c.maskType(t), x, y)
	case op >= Equal:
		return c.convert(c.operation(op, n.Pos, boolType, x, y), intType)
	}
	e := c.operation(op, n.Pos, t, x, y)
	e.NoContract = n.Value == syntax.NoContract
	return e
}

func (c *checker) logical(op Op, pos source.Pos, x, y *Expr) *Expr {
	switch {
	case x.Op != Const:
		return c.pair(op, pos, boolType, x, y)
	case (x.Bits != 0) == (op == LogicalOr):
		return x
	}
	return y
}

// pointerOperation applies op to operands of which one is a pointer, or returns nil if it cannot.
func (c *checker) pointerOperation(op Op, pos source.Pos, x, y *Expr) *Expr {
	a, b := x.Type, y.Type
	switch {
	case op == Add && b.IsInteger():
		return c.movePointer(PointerAdd, pos, x, y)
	case op == Add && a.IsInteger():
		return c.movePointer(PointerAdd, pos, y, x)
	case op == Subtract && b.IsInteger():
		return c.movePointer(PointerSubtract, pos, x, y)
	case op == Subtract && a.Kind == b.Kind:
		return c.pointerDifference(pos, x, y)
	case op < Equal || op > GreaterEqual || !a.isScalar() || !b.isScalar() || a.IsFloating() || b.IsFloating():
		return nil
	}
	t := c.commonPointer(pos, x, y, "comparison")
	if t.Kind == Invalid {
		return c.bad(pos)
	}
	return c.convert(c.operation(op, pos, boolType, c.convert(x, t), c.convert(y, t)), intType)
}

// stride returns the bytes between the elements that a pointer type reaches. That of void is 1, as in GNU C.
func (c *checker) stride(pos source.Pos, pointer *Type) uint64 {
	if target := pointer.Elem; target.Kind != Void && !target.isComplete() {
		c.Errorf(pos, "arithmetic on a pointer to an incomplete type '%s'", target.unqualified())
	}
	return uint64(pointer.Elem.Size())
}

func (c *checker) movePointer(op Op, pos source.Pos, pointer, count *Expr) *Expr {
	e := c.pair(op, pos, pointer.Type, pointer, c.promote(count))
	e.Bits = c.stride(pos, pointer.Type)
	return c.foldedPointer(e)
}

func (c *checker) foldedPointer(e *Expr) *Expr {
	if e.X.Op == Const && e.Y.Op == Const {
		return c.constant(e.Pos, e.Type, wrap(foldPointer(e, e.X.Bits, e.Y.Bits), e.Type))
	}
	return e
}

func (c *checker) pointerDifference(pos source.Pos, x, y *Expr) *Expr {
	if !identical(x.Type.Elem, y.Type.Elem) {
		return c.badf(pos, "'%s' and '%s' are not pointers to compatible types", x.Type, y.Type)
	}
	t := c.commonPointer(pos, x, y, "subtraction")
	if t.Kind == Invalid {
		return c.bad(pos)
	}
	e := c.pair(PointerDifference, pos, c.differenceType, c.convert(x, t), c.convert(y, t))
	e.Bits = max(c.stride(pos, t), 1)
	return c.foldedPointer(e)
}

// commonPointer returns the type that a pointer and another pointer or an integer convert to.
func (c *checker) commonPointer(pos source.Pos, x, y *Expr, operation string) *Type {
	if x.Type.Kind != Pointer || x.isNull() && y.Type.Kind == Pointer {
		x, y = y, x
	}
	if y.isNull() {
		return x.Type
	}
	// Clang's names for the warnings about an integer, and about another pointer.
	warnings := [2]string{"pointer-integer-compare", "compare-distinct-pointer-types"}
	if operation == "choice" {
		warnings = [2]string{"conditional-type-mismatch", "pointer-type-mismatch"}
	}
	if y.Type.Kind != Pointer {
		c.WarnAsf(warnings[0], pos, "%s between pointer and integer ('%s' and '%s')", operation, x.Type, y.Type)
		return x.Type
	}
	a, b := x.Type.Elem, y.Type.Elem
	if !a.Space.encloses(b.Space) && !b.Space.encloses(a.Space) {
		return c.badTypef(pos, "%s between pointers to non-overlapping address spaces ('%s' and '%s')", operation, x.Type, y.Type)
	}
	target := a
	if !identical(a, b) {
		target = voidType
		if a.Kind != Void && b.Kind != Void {
			c.WarnAsf(warnings[1], pos, "%s between distinct pointer types ('%s' and '%s')", operation, x.Type, y.Type)
		}
	}
	return c.pointerTo(c.qualified(target, a.Qualifiers|b.Qualifiers, max(a.Space, b.Space)))
}

func (c *checker) conditional(n *syntax.Node) *Expr {
	condition := c.value(c.at(n.A))
	var y *Expr
	if n.B == 0 {
		condition, y = c.twice(condition)
	} else {
		y = c.value(c.at(n.B))
	}
	z := c.value(c.at(n.C))
	switch {
	case condition.isBad() || y.isBad() || z.isBad():
		return c.bad(n.Pos)
	case condition.Type.Scalar().IsFloating():
		return c.badf(condition.Pos, "used type '%s' where floating point type is not allowed", condition.Type)
	case condition.Type.Kind == Vector:
		return c.vectorSelect(n.Pos, condition, y, z)
	}
	condition = c.truth(condition)
	t := c.conditionalType(n.Pos, y, z)
	if condition.isBad() || t.Kind == Invalid {
		return c.bad(n.Pos)
	}
	if t.Kind == Image && condition.Op != Const {
		// Vulkan must know which argument each access is to.
		return c.badf(n.Pos, "'?:' between images needs a constant condition; use 'if'")
	}
	return c.choose(n.Pos, condition, c.convert(y, t), c.convert(z, t))
}

func (c *checker) choose(pos source.Pos, condition, y, z *Expr) *Expr {
	switch {
	case condition.Op != Const:
		e := c.pair(Conditional, pos, y.Type, condition, y)
		e.Z = z
		return e
	case condition.Bits != 0:
		return y
	}
	return z
}

// twice returns an expression that evaluates x, and one that has the same value afterwards.
func (c *checker) twice(x *Expr) (first, again *Expr) {
	if x.Op == Const || x.Type.Kind <= Void {
		return x, c.exprs.add(*x)
	}
	literal := c.holder(x.Type, x)
	return c.rvalue(literal), c.rvalue(c.reference(x.Pos, literal.Var))
}

// sequence returns an expression that evaluates effects in order, and then is result.
func (c *checker) sequence(effects []*Expr, result *Expr) *Expr {
	if len(effects) == 0 {
		return result
	}
	e := c.node(Statements, result.Pos, result.Type, result)
	e.Body = c.stmts.add(Stmt{Kind: Block, List: c.stmtLists.take(len(effects))})
	for i, effect := range effects {
		e.Body.List[i] = c.stmts.add(Stmt{Kind: Evaluate, Pos: effect.Pos, X: effect})
	}
	return e
}

// holder returns a Literal of type t that starts with the value x.
func (c *checker) holder(t *Type, x *Expr) *Expr {
	v := c.unnamed(x.Pos, c.qualified(t, 0, Private))
	v.Init = []Item{{Value: x}}
	literal := c.reference(x.Pos, v)
	literal.Op = Literal
	return literal
}

func (c *checker) conditionalType(pos source.Pos, y, z *Expr) *Type {
	switch a, b := y.Type, z.Type; {
	case a.Kind == Void || b.Kind == Void:
		return voidType
	case a.IsArithmetic() && b.IsArithmetic():
		return commonType(a, b)
	case a.Kind == Vector || b.Kind == Vector:
		return c.commonVector(pos, a, b)
	case a.Kind == Pointer && (b.Kind == Pointer || b.IsInteger()) || b.Kind == Pointer && a.IsInteger():
		return c.commonPointer(pos, y, z, "choice")
	case identical(a, b):
		return a
	}
	return c.badTypef(pos, "incompatible operand types ('%s' and '%s')", y.Type, z.Type)
}

// modifiable reports whether x can be assigned, and says why if not.
func (c *checker) modifiable(pos source.Pos, x *Expr) bool {
	switch t := x.Type; {
	case t.Kind == Invalid:
	case !x.isLvalue() || x.root().Op == Temporary:
		c.Errorf(pos, "expression is not assignable")
	case t.Kind == Array || t.Kind == Image || t.Kind == Sampler || !t.isComplete():
		c.Errorf(pos, "type '%s' is not assignable", t.unqualified())
	case t.Kind == Atomic:
		c.Errorf(pos, "an atomic object is written only with atomic_store or atomic_init")
	case t.Scalar().Kind == Half:
		c.Errorf(pos, "assigning directly to pointer to type 'half' requires cl_khr_fp16; use vstore_half")
	case t.Qualifiers&ConstQualified != 0 && x.Op == Variable:
		c.Errorf(pos, "cannot assign to variable '%s' with const-qualified type '%s'", x.Var.Name, t)
		c.Notef(x.Var.Pos, "variable '%s' declared const here", x.Var.Name)
	case t.Qualifiers&ConstQualified != 0 || t.Space == Constant || t.Kind == Record && t.Layout.hasConst:
		c.Errorf(pos, "read-only object of type '%s' is not assignable", t)
	case x.Op == Lanes && repeatsLane(x.Text):
		c.Errorf(pos, "vector is not assignable (contains duplicate components)")
	default:
		return true
	}
	return false
}

func (c *checker) assignment(n *syntax.Node) *Expr {
	x, y := c.object(c.at(n.A)), c.value(c.at(n.B))
	if n.Op == token.Assign {
		return c.assign(n.Pos, x, y)
	}
	if !c.modifiable(n.Pos, x) || y.isBad() {
		return c.bad(n.Pos)
	}
	return c.update(Update, n, x, y)
}

func (c *checker) assign(pos source.Pos, x, y *Expr) *Expr {
	if !c.modifiable(pos, x) || y.isBad() {
		return c.bad(pos)
	}
	t := x.Type.unqualified()
	return c.pair(Assign, pos, t, x, c.assignable(y, t, assigning))
}

func (c *checker) increment(op Op, n *syntax.Node, x *Expr) *Expr {
	if !c.modifiable(n.Pos, x) {
		return c.bad(n.Pos)
	}
	if t := x.Type; !t.isScalar() && !t.Scalar().IsInteger() {
		return c.badf(n.Pos, "cannot increment or decrement value of type '%s'", t.unqualified())
	}
	return c.update(op, n, x, c.constant(n.Pos, basic(Char), 1))
}

// update makes an Update or PostUpdate, which applies the operator of n to x and y.
func (c *checker) update(op Op, n *syntax.Node, x, y *Expr) *Expr {
	t := x.Type.unqualified()
	e := c.node(op, n.Pos, t, x)
	if y.Op != Const {
		e.Z, y = y, c.node(Operand, y.Pos, y.Type, nil)
	}
	e.Y = c.assignable(c.binary(binaryOps[n.Op], n, c.node(Current, x.Pos, t, nil), y), t, assigning)
	return e
}
