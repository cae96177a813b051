package lower

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// effect evaluates an rvalue of any type, and drops it.
func (l *lowerer) effect(e *types.Expr) {
	switch {
	case e.Type.Kind != types.Record:
		l.value(e)
	case e.Op == types.Assign:
		l.assignRecord(e)
	default:
		l.evaluateInto(l.temporary(e.Type), e)
	}
}

// value evaluates an rvalue that is not a record. One of type void gives ir.None.
func (l *lowerer) value(e *types.Expr) ir.Value {
	b := l.b
	if !b.Reachable() {
		// Unreachable code must not make the program depend on what it names.
		if e.Type.Kind == types.Void {
			return ir.None
		}
		return b.Undef(valueType(e.Type))
	}
	switch e.Op {
	case types.Const:
		return l.constant(valueType(e.Type), e.Bits)
	case types.Load:
		return l.contents(e.X)
	case types.AddressOf:
		return l.object(e.X).address
	case types.Convert:
		if e.Type.Kind == types.Void {
			l.effect(e.X)
			return ir.None
		}
		return l.convert(l.value(e.X), e.X.Type, e.Type)
	case types.Reinterpret:
		return l.reinterpret(l.value(e.X), valueType(e.Type))
	case types.Splat:
		return b.Splat(l.value(e.X), int(e.Type.Len))
	case types.Compose:
		return l.compose(e.List)
	case types.Swizzle:
		return l.swizzle(l.value(e.X), e.Lanes())
	case types.Extract:
		return l.extract(l.value(e.X), l.value(e.Y))
	case types.Negate:
		if e.Type.Scalar().IsFloating() {
			return b.Unary(ir.OpFNeg, l.value(e.X))
		}
		return b.Neg(l.value(e.X))
	case types.Complement, types.Not:
		return b.Not(l.value(e.X))
	case types.Add, types.Subtract:
		return l.arithmetic(e, l.term(e.X), l.term(e.Y), true)
	case types.Multiply:
		return l.arithmetic(e, l.value(e.X), l.value(e.Y), l.Options.UnsafeMath)
	case types.Divide, types.Remainder, types.And, types.Or, types.Xor, types.ShiftLeft, types.ShiftRight:
		return l.arithmetic(e, l.value(e.X), l.value(e.Y), false)
	case types.Equal, types.NotEqual, types.Less, types.LessEqual, types.Greater, types.GreaterEqual:
		return l.compare(e, l.value(e.X), l.value(e.Y))
	case types.LogicalAnd, types.LogicalOr, types.Conditional:
		return l.choose(e)
	case types.Select:
		return b.Select(b.CompareInt(ir.OpLtS, l.value(e.X), 0), l.value(e.Y), l.value(e.Z))
	case types.Comma:
		l.effect(e.X)
		return l.value(e.Y)
	case types.PointerAdd, types.PointerSubtract:
		return l.movePointer(e, l.value(e.X), l.value(e.Y))
	case types.PointerDifference:
		return l.pointerDifference(e, l.value(e.X), l.value(e.Y))
	case types.Assign:
		value := l.value(e.Y)
		l.store(l.object(e.X), e.X, value)
		return value
	case types.Update, types.PostUpdate:
		return l.update(e)
	case types.Current:
		return l.current
	case types.Operand:
		return l.operand
	case types.Call:
		return l.call(e, ir.None)
	case types.CallEach:
		return l.callEach(e)
	case types.Intrinsic:
		return l.intrinsic(e)
	case types.Printf:
		return l.printf(e)
	case types.ToSpace:
		return l.toSpace(l.value(e.X), valueType(e.Type))
	case types.Unsupported:
		l.Diagnostics.Errorf(e.Pos, "%s", e.Text)
		return ir.None
	case types.Statements:
		l.statement(e.Body)
		if e.X == nil {
			return ir.None
		}
		return l.value(e.X)
	}
	panic("lower: unexpected expression")
}

func (l *lowerer) constant(t ir.Type, bits uint64) ir.Value {
	if t == ir.Sampler {
		return l.b.Convert(ir.OpMakeSampler, t, l.b.Const(ir.I32, bits))
	}
	return l.b.Const(t, bits)
}

// convert applies a C cast.
func (l *lowerer) convert(x ir.Value, fromType, toType *types.Type) ir.Value {
	b, from, to := l.b, valueType(fromType), valueType(toType)
	signed := fromType.Scalar().IsSigned()
	switch {
	case from == to:
		return x
	case to == ir.Bool && from.IsFloat():
		return b.Compare(ir.OpFNe, x, b.Const(from, 0))
	case to == ir.Bool:
		return b.Compare(ir.OpNe, x, b.Const(from, 0))
	case to == ir.Sampler:
		return b.Convert(ir.OpMakeSampler, to, b.Resize(x, ir.I32, signed))
	case from.IsPtr() && to.IsPtr():
		return b.Convert(ir.OpPtrCast, to, x)
	case from.IsPtr():
		return b.Resize(b.Convert(ir.OpPtrToInt, ir.I64, x), to, false)
	case to.IsPtr():
		return b.Convert(ir.OpIntToPtr, to, b.Resize(x, ir.I64, signed))
	case from.IsFloat() && to.IsFloat():
		return b.Convert(ir.OpFConvert, to, x)
	case from.IsFloat():
		// Every value of a narrow type is an int, and hardware converts to those.
		if to.Bits() < 32 {
			return b.Resize(b.Convert(ir.OpFToS, to.With(ir.I32), x), to, true)
		}
		return b.Convert(bySign(toType, ir.OpFToS, ir.OpFToU), to, x)
	case to.IsFloat():
		if from.Bits() < 32 {
			return b.Convert(ir.OpSToF, to, b.Resize(x, ir.I32, signed))
		}
		return b.Convert(bySign(fromType, ir.OpSToF, ir.OpUToF), to, x)
	}
	return b.Resize(x, to, signed)
}

func bySign(t *types.Type, signed, unsigned ir.Op) ir.Op {
	if t.Scalar().IsSigned() {
		return signed
	}
	return unsigned
}

// term evaluates an operand of a sum. Only such a product may be fused: C contracts within an
// expression, and code that splits a number relies on an assignment to round.
func (l *lowerer) term(e *types.Expr) ir.Value {
	if l.b.Reachable() && e.Type.Scalar().IsFloating() {
		switch e.Op {
		case types.Multiply:
			return l.arithmetic(e, l.value(e.X), l.value(e.Y), true)
		case types.Negate:
			return l.b.Unary(ir.OpFNeg, l.term(e.X))
		}
	}
	return l.value(e)
}

func (l *lowerer) arithmetic(e *types.Expr, x, y ir.Value, fusable bool) ir.Value {
	l.at(e.Pos)
	if e.Type.Scalar().IsFloating() {
		op := [...]ir.Op{types.Add: ir.OpFAdd, types.Subtract: ir.OpFSub, types.Multiply: ir.OpFMul, types.Divide: ir.OpFDiv}[e.Op]
		flags := l.b.Math
		if fusable && !e.NoContract && !l.Library {
			flags |= ir.FlagContract
		}
		return l.emit(op, flags, x, y)
	}
	// Only here is it known that the division is reached: in "if (N) x / N" it may not be.
	if (e.Op == types.Divide || e.Op == types.Remainder) && e.Y.Op == types.Const && e.Y.Bits == 0 && !l.plain {
		l.Diagnostics.WarnAsf("division-by-zero", e.Pos, "division by zero is undefined")
	}
	var op ir.Op
	switch e.Op {
	case types.Divide:
		op = bySign(e.Type, ir.OpDivS, ir.OpDivU)
	case types.Remainder:
		op = bySign(e.Type, ir.OpRemS, ir.OpRemU)
	case types.ShiftRight:
		op = bySign(e.Type, ir.OpShrS, ir.OpShrU)
	default:
		op = [...]ir.Op{
			types.Add: ir.OpAdd, types.Subtract: ir.OpSub, types.Multiply: ir.OpMul,
			types.And: ir.OpAnd, types.Or: ir.OpOr, types.Xor: ir.OpXor, types.ShiftLeft: ir.OpShl,
		}[e.Op]
	}
	return l.b.Binary(op, x, y)
}

// emit applies an operation whose result has the type of its first operand.
func (l *lowerer) emit(op ir.Op, flags ir.Flags, operands ...ir.Value) ir.Value {
	return l.b.EmitList(ir.Inst{Op: op, Flags: flags, Type: l.b.TypeOf(operands[0])}, operands...)
}

func (l *lowerer) compare(e *types.Expr, x, y ir.Value) ir.Value {
	l.at(e.Pos)
	x, y = l.toStored(x), l.toStored(y)
	integer, float := ir.OpEq, ir.OpFEq
	switch e.Op {
	case types.NotEqual:
		integer, float = ir.OpNe, ir.OpFNe
	case types.Less, types.Greater:
		integer, float = bySign(e.X.Type, ir.OpLtS, ir.OpLtU), ir.OpFLt
	case types.LessEqual, types.GreaterEqual:
		integer, float = bySign(e.X.Type, ir.OpLeS, ir.OpLeU), ir.OpFLe
	}
	if e.Op == types.Greater || e.Op == types.GreaterEqual {
		x, y = y, x
	}
	op := integer
	if l.b.TypeOf(x).IsFloat() {
		op = float
	}
	return l.b.Convert(ir.OpSExt, valueType(e.Type), l.b.Compare(op, x, y))
}

// choose evaluates &&, || or ?:. Turning cheap ones into selects is left to the
// optimiser, so that checked mode sees only the reads that the source makes.
func (l *lowerer) choose(e *types.Expr) ir.Value {
	if isLongChoice(e) {
		return l.longChoiceValue(e)
	}
	condition := l.value(e.X)
	l.at(e.Pos)
	construct := l.b.If(condition)
	arm := func(value ir.Value) {
		if e.Type.Kind != types.Void {
			l.b.Break(construct, value)
		}
	}
	if e.Op == types.LogicalOr {
		arm(l.b.Truth(true))
	} else {
		arm(l.value(e.Y))
	}
	l.b.Else()
	switch e.Op {
	case types.LogicalAnd:
		arm(l.b.Truth(false))
	case types.LogicalOr:
		arm(l.value(e.Y))
	default:
		arm(l.value(e.Z))
	}
	if e.Type.Kind == types.Void {
		l.b.End()
		return ir.None
	}
	return l.b.EndValue(valueType(e.Type))
}

func (l *lowerer) movePointer(e *types.Expr, pointer, count ir.Value) ir.Value {
	size := int64(e.Bits)
	if e.Op == types.PointerSubtract {
		size = -size
	}
	return l.advance(pointer, l.b.Resize(count, l.offsetType(), e.Y.Type.IsSigned()), size)
}

func (l *lowerer) pointerDifference(e *types.Expr, x, y ir.Value) ir.Value {
	b := l.b
	distance := b.Binary(ir.OpSub, b.Convert(ir.OpPtrToInt, ir.I64, x), b.Convert(ir.OpPtrToInt, ir.I64, y))
	distance = b.Resize(distance, valueType(e.Type), true)
	if bits.OnesCount64(e.Bits) == 1 { // the division is exact
		return b.BinaryInt(ir.OpShrS, distance, int64(bits.TrailingZeros64(e.Bits)))
	}
	return b.BinaryInt(ir.OpDivS, distance, int64(e.Bits))
}

func (l *lowerer) toSpace(generic ir.Value, to ir.Type) ir.Value {
	inside := l.b.InSpace(generic, to.Space())
	return l.b.Select(inside, l.b.Convert(ir.OpPtrCast, to, generic), l.b.Const(to, 0))
}

func (l *lowerer) update(e *types.Expr) ir.Value {
	operand, evaluate := ir.None, l.value
	if e.Y.Op == types.Add || e.Y.Op == types.Subtract {
		evaluate = l.term
	}
	if e.Z != nil {
		operand = evaluate(e.Z)
	}
	m := l.object(e.X)
	// Y holds no Update, so nothing overwrites these before they are read.
	l.current, l.operand = l.load(m, e.X), operand
	result := l.value(e.Y)
	l.store(m, e.X, result)
	if e.Op == types.PostUpdate {
		return l.current
	}
	return result
}
