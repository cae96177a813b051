package lower

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/printf"
)

// stringLimit gives the most bytes that may be read through the pointer that is argument number wanted.
// That is none unless its conversion is %s, since %p takes any address; and no more than the precision,
// since such a string needs no NUL. The precision of %.*s is the argument before, previous.
func (l *lowerer) stringLimit(format ir.Value, wanted int, previous ir.Value) ir.Value {
	b := l.b
	starred := b.Int(ir.I32, printf.MaxCapacity)
	if t := b.TypeOf(previous); !t.IsFloat() && t.Len() == 1 {
		starred = b.Binary(ir.OpMinU, b.Resize(previous, ir.I32, true), starred) // a negative precision is none
	}
	text, known := l.constantString(format)
	if !known {
		return l.scanFormat(format, wanted, starred)
	}
	limit, isStarred := printf.StringLimit(text, wanted)
	if isStarred {
		return starred
	}
	return b.Int(ir.I32, int64(limit))
}

// constantString returns the text of a literal, or of a constant array that this unit defines.
func (l *lowerer) constantString(pointer ir.Value) (string, bool) {
	in := l.b.At(pointer)
	if in.Op != ir.OpGlobalAddr || in.Type != ir.PtrConstant {
		return "", false
	}
	return printf.StringAt(l.module.Globals[in.GlobalIndex()].Init, 0)
}

// scanFormat emits printf.StringLimit, for a format that is known only at run time.
func (l *lowerer) scanFormat(format ir.Value, wanted int, starred ir.Value) ir.Value {
	// The state is a precision so far, or one of these.
	const inText, beforePrecision = -2, -1
	b := l.b
	number := func(n int64) ir.Value { return b.Int(ir.I32, n) }
	unlimited := number(printf.MaxCapacity)
	loop := b.Loop(ir.UnrollNever, number(0), number(0), number(inText))
	at, taken, state := b.Param(loop, 0), b.Param(loop, 1), b.Param(loop, 2)
	char := b.Resize(b.Load(ir.I8, b.PtrAdd(format, at), 1, 0), ir.I32, false)
	is := func(c byte) ir.Value { return b.CompareInt(ir.OpEq, char, int64(c)) }
	b.BreakIf(is(0), loop, number(0))

	isInConversion, isInPrecision := b.CompareInt(ir.OpNe, state, inText), b.Compare(ir.OpLeS, number(0), state)
	takes := b.Binary(ir.OpAnd, isInConversion, l.isOneOf(char, printf.Verbs+"*"))
	limit := b.Select(is('s'), b.Select(isInPrecision, state, unlimited), number(0))
	b.BreakIf(b.Binary(ir.OpAnd, takes, b.CompareInt(ir.OpEq, taken, int64(wanted))), loop, limit)

	digit := b.BinaryInt(ir.OpSub, char, '0')
	tenfold := b.BinaryInt(ir.OpMul, b.Binary(ir.OpMinU, state, number(printf.MaxCapacity/10)), 10)
	precision := b.Select(is('*'), starred, b.Select(b.CompareInt(ir.OpLtU, digit, 10), b.Binary(ir.OpAdd, tenfold, digit), state))
	within := b.Select(is('.'), number(0), b.Select(isInPrecision, precision, state))
	within = b.Select(l.isOneOf(char, printf.Modifiers), within, number(inText))
	next := b.Select(isInConversion, within, b.Select(is('%'), number(beforePrecision), state))
	b.Continue(loop, b.BinaryInt(ir.OpAdd, at, 1), b.Binary(ir.OpAdd, taken, b.Select(takes, number(1), number(0))), next)
	return b.EndValue(ir.I32)
}

// isOneOf tests an i32 against a set of ASCII characters, by masks of 32 each.
func (l *lowerer) isOneOf(char ir.Value, set string) ir.Value {
	b := l.b
	var masks [4]uint32
	for _, c := range []byte(set) {
		masks[c/32] |= 1 << (c % 32)
	}
	mask, row := b.Int(ir.I32, 0), b.BinaryInt(ir.OpShrU, char, 5)
	for i, bits := range masks {
		mask = b.Select(b.CompareInt(ir.OpEq, row, int64(i)), b.Const(ir.I32, uint64(bits)), mask)
	}
	return b.CompareInt(ir.OpNe, b.BinaryInt(ir.OpAnd, b.Binary(ir.OpShrU, mask, char), 1), 0)
}

// stringLength counts the bytes before a NUL, up to a limit. A null pointer has none.
func (l *lowerer) stringLength(pointer, limit ir.Value) ir.Value {
	b := l.b
	limit = b.Select(b.CompareInt(ir.OpEq, pointer, 0), b.Int(ir.I32, 0), limit)
	loop := b.Loop(ir.UnrollNever, b.Int(ir.I32, 0))
	length := b.Param(loop, 0)
	b.BreakIf(b.Compare(ir.OpLeU, limit, length), loop, length)
	b.BreakIf(b.CompareInt(ir.OpEq, b.Load(ir.I8, b.PtrAdd(pointer, length), 1, 0), 0), loop, length)
	b.Continue(loop, b.BinaryInt(ir.OpAdd, length, 1))
	return b.EndValue(ir.I32)
}

func (l *lowerer) copyString(to, from, length ir.Value) {
	b := l.b
	loop := b.Loop(ir.UnrollNever, b.Int(ir.I32, 0))
	at := b.Param(loop, 0)
	b.BreakIf(b.Compare(ir.OpLeU, length, at), loop)
	b.Store(b.PtrAdd(to, at), b.Load(ir.I8, b.PtrAdd(from, at), 1, 0), 1, 0)
	b.Continue(loop, b.BinaryInt(ir.OpAdd, at, 1))
	b.End()
}
