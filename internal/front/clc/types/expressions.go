package types

import (
	"cmp"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// value checks an expression and returns its rvalue.
func (c *checker) value(n *syntax.Node) *Expr { return c.rvalue(c.object(n)) }

// unevaluatedValue is like value, for an operand that matters only for its type.
func (c *checker) unevaluatedValue(n *syntax.Node) *Expr {
	c.unevaluated++
	defer func() { c.unevaluated-- }()
	return c.value(n)
}

// unevaluatedOperand checks the operand of sizeof or typeof. For a TypeName only the result's Type is set.
func (c *checker) unevaluatedOperand(n *syntax.Node) *Expr {
	if n.Kind == syntax.TypeName {
		return c.node(Bad, n.Pos, c.typeName(n), nil)
	}
	c.unevaluated++
	defer func() { c.unevaluated-- }()
	return c.object(n)
}

// integerConstant returns the Const that n must be.
func (c *checker) integerConstant(n *syntax.Node) *Expr {
	e := c.value(n)
	if e.isBad() {
		return e
	}
	if e.Type.IsInteger() {
		if folded := c.asConstant(e); folded != nil {
			return folded
		}
	}
	return c.badf(e.Pos, "expression is not an integer constant expression")
}

// object checks an expression, and leaves an lvalue or array as it is.
func (c *checker) object(n *syntax.Node) *Expr {
	switch n.Kind {
	case syntax.Ident:
		return c.identifier(n)
	case syntax.Number:
		return c.number(n)
	case syntax.Char:
		return c.character(n)
	case syntax.String:
		return c.stringLiteral(n.Pos, c.stringValue(n))
	case syntax.Boolean:
		return c.constant(n.Pos, boolType, uint64(n.Value))
	case syntax.Paren:
		return c.object(c.at(n.A))
	case syntax.Prefix:
		return c.prefix(n)
	case syntax.Binary:
		return c.infix(n)
	case syntax.Conditional:
		return c.conditional(n)
	case syntax.Call:
		return c.call(n)
	case syntax.Postfix, syntax.Index, syntax.Member:
		return c.suffix(n, c.object(c.at(n.A)))
	case syntax.Cast:
		return c.cast(n)
	case syntax.CompoundLiteral:
		return c.compoundLiteral(n)
	case syntax.Measure:
		return c.measure(n)
	case syntax.Generic:
		if chosen := c.association(n); chosen != nil {
			return c.object(chosen)
		}
		return c.bad(n.Pos)
	case syntax.StatementValue:
		return c.statementValue(n)
	}
	return c.badf(n.Pos, "expected expression, not a type")
}

func (c *checker) unparenthesised(n *syntax.Node) *syntax.Node {
	for n.Kind == syntax.Paren {
		n = c.at(n.A)
	}
	return n
}

// rvalue loads an lvalue, or takes the address of an array's first element.
func (c *checker) rvalue(e *Expr) *Expr {
	switch t := e.Type; {
	case !e.isLvalue():
		return e
	case t.Kind == Invalid:
		return c.bad(e.Pos)
	case t.Kind == Array:
		return c.addressOf(e.Pos, e, t.Elem)
	case t.Kind == Void && e.Op == Deref:
		return c.convert(e.X, voidType)
	case !t.isComplete():
		return c.badf(e.Pos, "incomplete type '%s' where a complete type is required", t.unqualified())
	case t.Scalar().Kind == Half:
		return c.badf(e.Pos, "loading directly from pointer to type 'half' requires cl_khr_fp16; use vload_half")
	case t.Kind == Atomic:
		return c.badf(e.Pos, "an atomic object is read only with atomic_load")
	case e.Op == Variable && e.Var.constant != nil && e.Var.constant.Op == Const:
		return c.constant(e.Pos, t.unqualified(), e.Var.constant.Bits)
	}
	return c.node(Load, e.Pos, e.Type.unqualified(), e)
}

func (c *checker) identifier(n *syntax.Node) *Expr {
	name := c.text(n.Name)
	switch b := c.lookup(n.Name); {
	case b.kind == boundVariable:
		return c.reference(n.Pos, b.variable)
	case b.kind == boundEnumerator:
		return c.constant(n.Pos, b.typ, b.value)
	case name == "__func__" || name == "__FUNCTION__" || name == "__PRETTY_FUNCTION__":
		return c.functionName(n.Pos)
	case b.kind == boundFunction || c.builtinOverloads(name) != "":
		return c.badf(n.Pos, "function '%s' must be called: taking the address of a function is not allowed", name)
	}
	c.undeclared(n, false)
	return c.bad(n.Pos)
}

// functionName returns the name of the enclosing function as a string, which is empty outside any.
func (c *checker) functionName(pos source.Pos) *Expr {
	if c.fn == nil {
		return c.stringLiteral(pos, "")
	}
	return c.stringLiteral(pos, c.fn.Name)
}

func (c *checker) reference(pos source.Pos, v *Var) *Expr {
	e := c.node(Variable, pos, v.Type, nil)
	e.Var = v
	return e
}

// root returns the lvalue that e is a member or component of.
func (e *Expr) root() *Expr {
	for e.Op == Member || e.Op == Lanes || e.Op == LaneAt {
		e = e.X
	}
	return e
}

func (c *checker) addressOf(pos source.Pos, lvalue *Expr, target *Type) *Expr {
	t := c.pointerTo(target)
	switch root := lvalue.root(); {
	case root.Var != nil:
		root.Var.AddressTaken = root.Var.AddressTaken || c.unevaluated == 0
	case root.Op == Deref && root.X.Op == Const:
		// The usual offsetof macro takes the address of a member of the null pointer.
		var address staticValue
		c.staticAddress(lvalue, &address)
		return c.constant(pos, t, wrap(address.lanes[0], t))
	}
	return c.node(AddressOf, pos, t, lvalue)
}

func (c *checker) dereference(pos source.Pos, pointer *Expr) *Expr {
	switch pointer.Type.Kind {
	case Invalid:
		return pointer
	case Pointer:
		return c.node(Deref, pos, pointer.Type.Elem, pointer)
	}
	return c.badf(pos, "indirection requires pointer operand ('%s' invalid)", pointer.Type)
}

// suffix applies a Postfix, Index or Member to its checked operand.
func (c *checker) suffix(n *syntax.Node, x *Expr) *Expr {
	switch n.Kind {
	case syntax.Postfix:
		return c.increment(PostUpdate, n, x)
	case syntax.Index:
		return c.subscript(n.Pos, x, c.value(c.at(n.B)))
	}
	if n.Op == token.Arrow {
		x = c.rvalue(x)
		if x.Type.Kind != Pointer && !x.isBad() {
			return c.badf(n.Pos, "member reference type '%s' is not a pointer; did you mean to use '.'?", x.Type)
		}
		x = c.dereference(n.Pos, x)
	}
	switch t := x.Type; {
	case t.Kind == Invalid:
		return c.bad(n.Pos)
	case t.Kind == Vector:
		return c.swizzle(n, x)
	case t.Kind == Pointer:
		return c.badf(n.Pos, "member reference type '%s' is a pointer; did you mean to use '->'?", t.unqualified())
	case t.Kind != Record:
		return c.badf(n.Pos, "member reference base type '%s' is not a structure, union or vector", t.unqualified())
	case !t.isComplete():
		return c.badf(n.Pos, "incomplete definition of type '%s'", t.unqualified())
	case !x.isLvalue():
		x = c.node(Temporary, x.Pos, c.qualified(t, 0, Private), x)
	}
	f := c.member(x.Type, n)
	e := c.node(Member, n.Pos, c.qualified(f.Type, x.Type.Qualifiers, x.Type.Space), x)
	e.Bits = uint64(f.Offset)
	return e
}

func (c *checker) subscript(pos source.Pos, x, index *Expr) *Expr {
	if x.Type.Kind != Vector {
		x = c.rvalue(x)
		if index.Type.Kind == Pointer && x.Type.IsInteger() {
			x, index = index, x
		}
	}
	switch {
	case x.isBad() || index.isBad():
		return c.bad(pos)
	case x.Type.Kind != Pointer && x.Type.Kind != Vector:
		return c.badf(pos, "subscripted value is not an array, pointer, or vector")
	case !index.Type.IsInteger():
		return c.badf(index.Pos, "array subscript is not an integer")
	case x.Type.Kind == Vector:
		return c.component(pos, x, index)
	}
	return c.dereference(pos, c.movePointer(PointerAdd, pos, x, index))
}

func (c *checker) measure(n *syntax.Node) *Expr {
	keyword, operand := syntax.Keyword(n.Value), c.unparenthesised(c.at(n.A))
	e := c.unevaluatedOperand(operand)
	t := e.Type.unqualified()
	switch {
	case t.Kind == Invalid:
		return c.bad(n.Pos)
	case keyword == syntax.KeyVecStep && !t.Scalar().IsArithmetic():
		return c.badf(n.Pos, "'vec_step' requires built-in scalar or vector type, '%s' invalid", t)
	case keyword == syntax.KeyVecStep && t.components() == 3:
		return c.constant(n.Pos, intType, 4)
	case keyword == syntax.KeyVecStep:
		return c.constant(n.Pos, intType, uint64(t.components()))
	case !t.isComplete():
		return c.badf(n.Pos, "invalid application of '%s' to an incomplete type '%s'", keyword, t)
	case keyword == syntax.KeyAlignOf && e.Op == Variable:
		return c.constant(n.Pos, c.sizeType, uint64(e.Var.Align))
	case keyword == syntax.KeyAlignOf && e.Op == Member && operand.Kind == syntax.Member:
		return c.constant(n.Pos, c.sizeType, uint64(c.member(e.X.Type, operand).align))
	case keyword == syntax.KeyAlignOf:
		return c.constant(n.Pos, c.sizeType, uint64(t.Align()))
	}
	return c.constant(n.Pos, c.sizeType, uint64(t.Size()))
}

// controllingType returns the type by which a _Generic selects: that of an rvalue, or one that is named, with its qualifiers.
func (c *checker) controllingType(n *syntax.Node) *Type {
	if n.Kind == syntax.TypeName {
		return c.typeName(n)
	}
	return c.unevaluatedValue(n).Type
}

// association returns the expression that a _Generic selects, or nil after an error.
func (c *checker) association(n *syntax.Node) *syntax.Node {
	control := c.controllingType(c.at(n.A))
	// A twin of the type will do where nothing else matches, since they behave alike.
	var chosen, twin, fallback *syntax.Node
	for association := range c.each(n.B) {
		slot := &fallback
		if association.A != 0 {
			t := c.typeName(c.at(association.A))
			if t.Qualifiers != control.Qualifiers || t.Space != control.Space || !identical(t, control) {
				continue
			}
			if !compatible(t, control) {
				twin = c.at(association.B)
				continue
			}
			slot = &chosen
		}
		if *slot != nil && control.Kind != Invalid {
			c.Errorf(association.Pos, "duplicate association in generic selection")
		}
		*slot = c.at(association.B)
	}
	if control.Kind == Invalid {
		return nil
	}
	chosen = cmp.Or(chosen, fallback, twin)
	if chosen == nil {
		c.Errorf(n.Pos, "controlling expression type '%s' not compatible with any generic association type", control)
	}
	return chosen
}
