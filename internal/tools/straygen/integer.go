package straygen

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
)

// integer is a type. Its values are kept in an int64, extended as its sign says.
type integer struct {
	bits     int
	isSigned bool
}

var (
	charType, ucharType   = integer{8, true}, integer{8, false}
	shortType, ushortType = integer{16, true}, integer{16, false}
	intType, uintType     = integer{32, true}, integer{32, false}
	longType, ulongType   = integer{64, true}, integer{64, false}
)

func (t integer) String() string {
	name := [...]string{"char", "short", "int", "long"}[bits.Len(uint(t.bits))-4]
	if !t.isSigned {
		return "u" + name
	}
	return name
}

func (t integer) size() int64 { return int64(t.bits / 8) }

func (t integer) wrap(x int64) int64 {
	spare := 64 - t.bits
	if t.isSigned {
		return x << spare >> spare
	}
	return int64(uint64(x) << spare >> spare)
}

func (t integer) compare(a, b int64) int {
	if t.isSigned {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(uint64(a), uint64(b))
}

// common applies C's usual arithmetic conversions.
func common(a, b integer) integer {
	t := intType
	for _, other := range [...]integer{a, b} {
		if other.bits > t.bits || other.bits == t.bits && !other.isSigned {
			t = other
		}
	}
	return t
}

// expr is an integer expression. Its text needs no further brackets.
type expr struct {
	text string
	t    integer
	eval func(*item) int64
}

func literal(n int64) expr {
	x := expr{fmt.Sprint(n), intType, func(*item) int64 { return n }}
	if n <= math.MinInt32 || n > math.MaxInt32 {
		x.text, x.t = fmt.Sprintf("(long)%#xUL", uint64(n)), longType
	}
	return x
}

func cast(t integer, x expr) expr {
	if t == x.t {
		return x
	}
	return expr{fmt.Sprintf("(%s)%s", t, x.text), t, func(it *item) int64 { return t.wrap(x.eval(it)) }}
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// operation computes with two values of a type. Its result may still need wrapping.
type operation func(t integer, a, b int64) int64

// Signed overflow wraps, as it does in the IR: a kernel that overflows must be confined too.
var arithmetic = map[string]operation{
	"+":  func(_ integer, a, b int64) int64 { return a + b },
	"-":  func(_ integer, a, b int64) int64 { return a - b },
	"*":  func(_ integer, a, b int64) int64 { return a * b },
	"&":  func(_ integer, a, b int64) int64 { return a & b },
	"|":  func(_ integer, a, b int64) int64 { return a | b },
	"^":  func(_ integer, a, b int64) int64 { return a ^ b },
	"/":  quotient,
	"%":  func(t integer, a, b int64) int64 { return a - b*quotient(t, a, b) },
	"<<": func(t integer, a, b int64) int64 { return a << (b & int64(t.bits-1)) },
	">>": func(t integer, a, b int64) int64 {
		if t.isSigned {
			return a >> (b & int64(t.bits-1))
		}
		return int64(uint64(a) >> (b & int64(t.bits-1)))
	},
}

func quotient(t integer, a, b int64) int64 {
	discardIf(b == 0 || t.isSigned && b == -1 && a == -1<<(t.bits-1))
	if t.isSigned {
		return a / b
	}
	return int64(uint64(a) / uint64(b))
}

func infix(x expr, op string, y expr) string { return "(" + x.text + " " + op + " " + y.text + ")" }

func compute(x expr, op string, y expr) expr {
	t, apply := common(x.t, y.t), arithmetic[op]
	if op == "<<" || op == ">>" {
		t = common(x.t, x.t)
	}
	return expr{infix(x, op, y), t, func(it *item) int64 { return t.wrap(apply(t, t.wrap(x.eval(it)), t.wrap(y.eval(it)))) }}
}

// relations say whether a comparison holds if its first operand is less, equal and greater.
var relations = map[string][3]int64{"<": {1, 0, 0}, "<=": {1, 1, 0}, "==": {0, 1, 0}, "!=": {1, 0, 1}, ">=": {0, 1, 1}, ">": {0, 0, 1}}

func compare(x expr, op string, y expr) expr {
	t, outcomes := common(x.t, y.t), relations[op]
	return expr{infix(x, op, y), intType, func(it *item) int64 { return outcomes[1+t.compare(t.wrap(x.eval(it)), t.wrap(y.eval(it)))] }}
}

func not(x expr) expr {
	return expr{"!" + x.text, intType, func(it *item) int64 { return truth(x.eval(it) == 0) }}
}

// logical is for && and ||.
func logical(x expr, op string, y expr) expr {
	return expr{infix(x, op, y), intType, func(it *item) int64 {
		if first := x.eval(it) != 0; first == (op == "||") {
			return truth(first)
		}
		return truth(y.eval(it) != 0)
	}}
}

func choose(cond, yes, no expr) expr {
	t := common(yes.t, no.t)
	return expr{fmt.Sprintf("(%s ? %s : %s)", cond.text, yes.text, no.text), t, func(it *item) int64 {
		if cond.eval(it) != 0 {
			return t.wrap(yes.eval(it))
		}
		return t.wrap(no.eval(it))
	}}
}

// builtins are those with one or two operands of the result's type.
var builtins = map[string]operation{
	"min":    func(t integer, a, b int64) int64 { return a + (b-a)*truth(t.compare(b, a) < 0) },
	"max":    func(t integer, a, b int64) int64 { return a + (b-a)*truth(t.compare(b, a) > 0) },
	"hadd":   func(t integer, a, b int64) int64 { return a&b + arithmetic[">>"](t, a^b, 1) },
	"mul_hi": highProduct,
	"clz": func(t integer, a, _ int64) int64 {
		return int64(t.bits - bits.Len64(uint64(a)<<(64-t.bits)>>(64-t.bits)))
	},
	"popcount": func(t integer, a, _ int64) int64 { return int64(bits.OnesCount64(uint64(a) << (64 - t.bits))) },
}

func highProduct(t integer, a, b int64) int64 {
	if t.bits < 64 {
		return a * b >> t.bits
	}
	high, _ := bits.Mul64(uint64(a), uint64(b))
	return int64(high) - truth(t.isSigned)*(a>>63&b+b>>63&a)
}

func builtin1(name string, x expr) expr {
	apply := builtins[name]
	return expr{name + "(" + x.text + ")", x.t, func(it *item) int64 { return apply(x.t, x.eval(it), 0) }}
}

func builtin2(name string, x, y expr) expr {
	apply, y := builtins[name], cast(x.t, y)
	return expr{name + "(" + x.text + ", " + y.text + ")", x.t, func(it *item) int64 { return x.t.wrap(apply(x.t, x.eval(it), y.eval(it))) }}
}

func abs(x expr) expr {
	t := integer{bits: x.t.bits}
	return expr{"abs(" + x.text + ")", t, func(it *item) int64 {
		n := x.eval(it)
		if x.t.isSigned && n < 0 {
			n = -n
		}
		return t.wrap(n)
	}}
}
