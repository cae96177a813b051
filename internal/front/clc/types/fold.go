package types

import "math"

// The functions here compute on the Bits of scalars, exactly as the IR would at run time.

// wrap cuts bits to the width of t, and extends them by its signedness.
func wrap(bits uint64, t *Type) uint64 {
	unused := uint64(64 - 8*t.size)
	if t.IsSigned() {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits << unused >> unused
}

func floatValue(bits uint64, t *Type) float64 {
	if t.Kind == Float {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func floatBits(value float64, t *Type) uint64 {
	if t.Kind == Float {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

func boolBits(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (e *Expr) isNegative() bool { return e.Type.IsSigned() && int64(e.Bits) < 0 }

func foldConvert(bits uint64, from, to *Type) uint64 {
	switch {
	case to.Kind == Bool:
		return foldCompare(NotEqual, from, bits, 0)
	case from.IsFloating() && to.IsFloating():
		return floatBits(floatValue(bits, from), to)
	case from.IsFloating():
		return truncate(floatValue(bits, from), to)
	case to.Kind == Float && from.IsSigned():
		return uint64(math.Float32bits(float32(int64(bits))))
	case to.Kind == Float:
		return uint64(math.Float32bits(float32(bits)))
	case to.Kind == Double && from.IsSigned():
		return math.Float64bits(float64(int64(bits)))
	case to.Kind == Double:
		return math.Float64bits(float64(bits))
	}
	return wrap(bits, to)
}

// truncate converts to an integer type. C leaves a value out of range undefined, and Go leaves it
// to the processor; saturating makes it the same on every host.
func truncate(value float64, to *Type) uint64 {
	highest := uint64(math.MaxUint64) >> (64 - 8*to.size)
	lowest := uint64(0)
	if to.IsSigned() {
		highest >>= 1
		lowest = ^highest
	}
	switch {
	case math.IsNaN(value):
		return 0
	case value >= float64(highest):
		return highest
	case value <= float64(int64(lowest)):
		return lowest
	case value < 0:
		return uint64(int64(value))
	}
	return uint64(value)
}

func foldUnary(op Op, t *Type, x uint64) uint64 {
	switch {
	case op == Not:
		return x ^ 1
	case op == Complement:
		return wrap(^x, t)
	case t.IsFloating():
		return x ^ 1<<(8*t.size-1)
	}
	return wrap(-x, t)
}

// foldBinary applies op to operands of type t. It fails for an integer division by zero.
func foldBinary(op Op, t *Type, x, y uint64) (uint64, bool) {
	switch {
	case op >= Equal && op <= GreaterEqual:
		return foldCompare(op, t, x, y), true
	case t.IsFloating():
		return floatBits(foldFloat(op, floatValue(x, t), floatValue(y, t)), t), true
	case y == 0 && (op == Divide || op == Remainder):
		return 0, false
	}
	return wrap(foldInteger(op, t, x, y), t), true
}

// foldFloat serves float too: a double holds over twice its digits, so rounding twice is harmless.
func foldFloat(op Op, x, y float64) float64 {
	switch op {
	case Add:
		return x + y
	case Subtract:
		return x - y
	case Multiply:
		return x * y
	}
	return x / y
}

func foldInteger(op Op, t *Type, x, y uint64) uint64 {
	count := y & uint64(8*t.size-1)
	if t.IsSigned() {
		switch op {
		case Divide:
			return uint64(int64(x) / int64(y))
		case Remainder:
			return uint64(int64(x) % int64(y))
		case ShiftRight:
			return uint64(int64(x) >> count)
		}
	}
	switch op {
	case Add:
		return x + y
	case Subtract:
		return x - y
	case Multiply:
		return x * y
	case Divide:
		return x / y
	case Remainder:
		return x % y
	case And, LogicalAnd:
		return x & y
	case Or, LogicalOr:
		return x | y
	case Xor:
		return x ^ y
	case ShiftLeft:
		return x << count
	}
	return x >> count
}

func foldCompare(op Op, t *Type, x, y uint64) uint64 {
	switch {
	case t.IsFloating():
		return boolBits(compare(op, floatValue(x, t), floatValue(y, t)))
	case t.IsSigned():
		return boolBits(compare(op, int64(x), int64(y)))
	}
	return boolBits(compare(op, x, y))
}

func compare[T int64 | uint64 | float64](op Op, x, y T) bool {
	switch op {
	case Equal:
		return x == y
	case NotEqual:
		return x != y
	case Less:
		return x < y
	case LessEqual:
		return x <= y
	case Greater:
		return x > y
	}
	return x >= y
}

// foldPointer applies the pointer arithmetic e to the values of its operands.
func foldPointer(e *Expr, x, y uint64) uint64 {
	switch e.Op {
	case PointerAdd:
		return x + y*e.Bits
	case PointerSubtract:
		return x - y*e.Bits
	}
	return wrap(uint64(int64(x-y)/int64(e.Bits)), e.Type)
}
