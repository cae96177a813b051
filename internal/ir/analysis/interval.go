package analysis

import (
	"math"
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir"
)

// Interval is the numbers Min, Min+Step and so on up to Max. Step is 0 if there is just one.
//
// For an integer of under 64 bits they count modulo its size: -1 to 1 is also 0xffffffff, 0 and 1. So sums
// need no thought of signs, and Signed or Unsigned gives the plain numbers where an operation cares.
type Interval struct{ Min, Max, Step int64 }

// Nothing is the interval of a value in code that cannot be reached.
var Nothing = Interval{Min: 1}

// Exactly returns the interval of one number.
func Exactly(n int64) Interval { return Interval{n, n, 0} }

// Between returns all the numbers from one to another.
func Between(low, high int64) Interval { return stepping(low, high, 1) }

// Whole returns all the values of a type, as signed numbers. A pointer counts as an i64.
func Whole(t ir.Type) Interval {
	if t.IsBool() {
		return Between(0, 1)
	}
	greatest := int64(t.Mask() >> 1)
	return Between(-greatest-1, greatest)
}

// stepping returns the numbers from low up to high at most.
func stepping(low, high int64, step uint64) Interval {
	width := uint64(high - low)
	switch {
	case low > high:
		return Nothing
	case step <= 1 || step > math.MaxInt64:
		step = 1
	default:
		width -= width % step
	}
	if width == 0 {
		return Exactly(low)
	}
	return Interval{low, low + int64(width), int64(step)}
}

// IsEmpty reports whether the interval has no number.
func (x Interval) IsEmpty() bool { return x.Min > x.Max }

// IsWithin reports whether none of the numbers is below low or above high.
func (x Interval) IsWithin(low, high int64) bool { return x.IsEmpty() || low <= x.Min && x.Max <= high }

func (x Interval) width() uint64 { return uint64(x.Max - x.Min) }

func distance(a, b int64) uint64 { return uint64(max(a, b) - min(a, b)) }

// GCD returns the greatest common divisor.
func GCD(a, b uint64) uint64 {
	for b != 0 && a != 1 {
		a, b = b, a%b
	}
	return a
}

// Join returns an interval that has the numbers of both.
func (x Interval) Join(y Interval) Interval {
	switch {
	case x.IsEmpty():
		return y
	case y.IsEmpty():
		return x
	}
	return stepping(min(x.Min, y.Min), max(x.Max, y.Max), GCD(GCD(uint64(x.Step), uint64(y.Step)), distance(x.Min, y.Min)))
}

// clamp returns the numbers of x that are from low to high.
func (x Interval) clamp(low, high int64) Interval {
	switch {
	case x.IsWithin(low, high):
		return x
	case low > x.Max || high < x.Min:
		return Nothing
	case low > x.Min: // counted down from the top, which cannot overflow
		x.Min = x.Max - int64(distance(low, x.Max)/uint64(x.Step)*uint64(x.Step))
	}
	return stepping(x.Min, min(x.Max, high), uint64(x.Step))
}

// Plus returns the sums, or all of an i64 if one would not fit.
func (x Interval) Plus(y Interval) Interval {
	if x.IsEmpty() || y.IsEmpty() {
		return Nothing
	}
	low, high := x.Min+y.Min, x.Max+y.Max
	if (low < x.Min) != (y.Min < 0) || (high < x.Max) != (y.Max < 0) {
		return Whole(ir.I64)
	}
	return stepping(low, high, GCD(uint64(x.Step), uint64(y.Step)))
}

func (x Interval) negated() Interval {
	if x.Min == math.MinInt64 {
		return Whole(ir.I64)
	}
	return Interval{-x.Max, -x.Min, x.Step}
}

// Times returns the products, or all of an i64 if one would not fit.
func (x Interval) Times(y Interval) Interval {
	if x.IsEmpty() || y.IsEmpty() {
		return Nothing
	}
	magnitude := func(r Interval) uint64 { return max(distance(r.Min, 0), distance(r.Max, 0)) }
	if high, low := bits.Mul64(magnitude(x), magnitude(y)); high != 0 || low > math.MaxInt64 {
		return Whole(ir.I64)
	}
	a, b, c, d := x.Min*y.Min, x.Min*y.Max, x.Max*y.Min, x.Max*y.Max
	// Every product is a multiple of what divides all of x, times what divides all of y.
	step := GCD(uint64(x.Step), distance(x.Min, 0)) * GCD(uint64(y.Step), distance(y.Min, 0))
	if x.Step == 0 || y.Step == 0 {
		step = uint64(x.Step)*distance(y.Min, 0) + uint64(y.Step)*distance(x.Min, 0)
	}
	return stepping(min(a, b, c, d), max(a, b, c, d), step)
}

// wrapped returns the interval as a value of a type has it.
func (x Interval) wrapped(t ir.Type) Interval {
	switch {
	case t.Bits() == 64 || x.IsEmpty():
		return x
	case x.width() > t.Mask():
		return Whole(t)
	case t.IsBool():
		return x.Unsigned(t)
	}
	return x.startingAt(t.Signed(uint64(x.Min)))
}

func (x Interval) startingAt(low int64) Interval {
	return Interval{low, low + int64(x.width()), x.Step}
}

// Signed returns the values of a type as signed numbers.
func (x Interval) Signed(t ir.Type) Interval {
	x = x.wrapped(t)
	if all := Whole(t); !x.IsWithin(all.Min, all.Max) {
		return all
	}
	return x
}

// Unsigned returns the values of a type as unsigned numbers. Those of 64 bits may not fit, and then some are negative.
func (x Interval) Unsigned(t ir.Type) Interval {
	if t.Bits() == 64 || x.IsEmpty() {
		return x
	}
	if low := uint64(x.Min) & t.Mask(); x.width() <= t.Mask()-low {
		return x.startingAt(int64(low))
	}
	return Between(0, int64(t.Mask()))
}

// meet returns an interval with all the values of a type that both have.
func (x Interval) meet(y Interval, t ir.Type) Interval {
	common := func(x, y Interval) Interval {
		if y.Step > x.Step {
			x, y = y, x
		}
		return x.clamp(y.Min, y.Max)
	}
	if x.IsEmpty() || y.IsEmpty() {
		return Nothing
	}
	best := common(x.Signed(t), y.Signed(t))
	if t.Bits() == 64 || best.IsEmpty() {
		return best
	}
	for _, other := range [...]Interval{common(x.Unsigned(t), y.Unsigned(t)), x, y} {
		if other.IsEmpty() || other.width() < best.width() {
			best = other
		}
		if best.IsEmpty() {
			break
		}
	}
	return best
}
