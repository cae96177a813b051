package types

import "strings"

// checkedArithmetic checks __builtin_add_overflow(a, b, &result) and its kin. They store the exact
// result, wrapped, and say whether that changed it. The three types may all differ.
func (g gnuCall) checkedArithmetic() *Expr {
	return g.with(3, func(arguments []*Expr) *Expr {
		for _, operand := range arguments[:2] {
			if !operand.Type.IsInteger() {
				return g.refuse(operand, "integers")
			}
		}
		pointer := arguments[2]
		if pointer.Type.Kind != Pointer || !pointer.Type.Elem.IsInteger() {
			return g.refuse(pointer, "a pointer to an integer")
		}
		s := saved{checker: g.checker}
		result, overflows := g.overflowing(&s, arguments[0], arguments[1], pointer.Type.Elem.unqualified())
		s.effects = append(s.effects, g.assign(g.pos, g.dereference(g.pos, pointer), result))
		return s.before(overflows)
	})
}

// overflowing returns the result of the checked operation in type t, and whether it overflows.
func (g gnuCall) overflowing(s *saved, x, y *Expr, t *Type) (result, overflows *Expr) {
	name := strings.TrimSuffix(g.short, "_overflow")
	op := map[string]Op{"add": Add, "sub": Subtract, "mul": Multiply}[name]
	isCarry := op != Multiply && !t.IsSigned() && t.Kind != Bool && x.Type.Kind == t.Kind && y.Type.Kind == t.Kind
	isNarrow := max(x.Type.size, y.Type.size, t.size) <= intType.size
	a, b := s.save(x), s.save(y)
	if isCarry {
		result = g.apply(op, a(), b())
		if op == Subtract {
			return result, g.apply(Less, a(), b())
		}
		return result, g.apply(Less, g.apply(Add, a(), b()), a())
	}
	// The exact result has 64 bits for narrow operands, and otherwise a high word too.
	word := basic(ULong)
	low := s.save(g.apply(op, g.convert(a(), word), b()))
	wrapped := func() *Expr {
		if t.Kind == Bool {
			return g.apply(And, low(), g.constant(g.pos, word, 1))
		}
		return g.convert(low(), t)
	}
	overflows = g.apply(NotEqual, low(), wrapped())
	if !isNarrow {
		high := g.callLibrary(g.pos, "__high_"+name, g.convert(a(), word), g.highWord(a()), g.convert(b(), word), g.highWord(b()))
		overflows = g.logical(LogicalOr, g.pos, overflows, g.apply(NotEqual, high, g.highWord(wrapped())))
	}
	return wrapped(), overflows
}

// highWord returns the upper 64 of the 128 bits that an integer extends to.
func (g gnuCall) highWord(x *Expr) *Expr {
	if !x.Type.IsSigned() {
		return g.constant(g.pos, basic(ULong), 0)
	}
	return g.convert(g.apply(ShiftRight, g.convert(x, basic(Long)), g.constant(g.pos, intType, 63)), basic(ULong))
}

// aligned checks __builtin_align_up, align_down and is_aligned, which take an integer or a pointer.
func (g gnuCall) aligned() *Expr {
	return g.with(2, func(a []*Expr) *Expr {
		t, integer := a[0].Type, a[0].Type
		switch {
		case !a[1].Type.IsInteger():
			return g.refuse(a[1], "an integer as the alignment")
		case t.Kind == Pointer:
			integer = g.sizeType
		case !t.IsInteger() || t.Kind == Bool:
			return g.refuse(a[0], "an integer or a pointer")
		}
		s := saved{checker: g.checker}
		x := s.save(a[0])
		address, op := g.convert(x(), integer), Subtract
		if g.short == "align_up" {
			address, op = g.unary(Negate, g.pos, address), Add
		}
		distance := g.apply(And, address, g.apply(Subtract, g.convert(a[1], integer), g.constant(g.pos, intType, 1)))
		switch {
		case g.short == "is_aligned":
			return s.before(g.apply(Equal, distance, g.constant(g.pos, intType, 0)))
		case t.Kind != Pointer:
			return s.before(g.apply(op, x(), distance))
		}
		// Moving the pointer, rather than making one from an integer, keeps its object known.
		moved := g.pair(PointerAdd+op-Add, g.pos, t, x(), distance)
		moved.Bits = 1
		return s.before(moved)
	})
}
