package analysis

import (
	"math"
	"math/bits"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// This file gives the interval of an instruction from those of its operands.

// isTracked reports whether values of a type have intervals. That of a pointer is its offset from the start of its object.
func isTracked(t ir.Type) bool { return !t.IsVector() && (t.IsInt() || t.IsBool() || t.IsPtr()) }

// follows reports whether an instruction's interval follows from those of its operands.
func follows(f *ir.Func, in *ir.Inst) bool {
	return in.Op.IsLanewise() && isTracked(in.Type) && isTracked(f.TypeOf(in.Args[0])) && in.Op != ir.OpPtrToInt && in.Op != ir.OpIntToPtr && in.Op != ir.OpSubword
}

// Intervals returns those of a function's integers, as far as they follow from arithmetic alone. A
// loop's parameter that keeps growing, such as a counter, may be anything.
func (f *Func) Intervals() []Interval {
	if f.intervals == nil {
		f.intervals = f.findIntervals()
	}
	return f.intervals
}

func (f *Func) findIntervals() []Interval {
	const maxGrowths = 2
	all, growths := slices.Repeat([]Interval{Nothing}, int(f.Len())), make([]uint8, f.Len())
	for changed := true; changed; {
		changed = false
		for v := range f.Len() {
			switch in := f.At(v); {
			case !isTracked(in.Type):
				all[v] = Exactly(0)
			case in.Op == ir.OpConst:
				all[v] = Exactly(int64(in.Bits())).wrapped(in.Type)
			case in.Op == ir.OpSelect:
				all[v] = all[in.Args[1]].Signed(in.Type).Join(all[in.Args[2]].Signed(in.Type))
			case in.Op.IsReceiver() && in.Type.IsInt():
				joined := all[v]
				f.EachSource(v, func(source ir.Value) { joined = joined.Join(all[source].Signed(in.Type)) })
				if in.Op == ir.OpParam && joined != all[v] && growths[v] <= maxGrowths+1 {
					growths[v]++
					changed = true
				}
				if growths[v] > maxGrowths || in.Op == ir.OpParam && f.Step(v) != ir.None {
					joined = Whole(in.Type).Signed(in.Type)
				}
				all[v] = joined
			case in.Type.IsInt() && follows(f.Func, in):
				all[v] = intervalOf(f.Func, in, all[in.Args[0]], all[in.Args[1]])
			default:
				all[v] = Whole(in.Type)
			}
		}
	}
	return all
}

// intervalOf is for an instruction that follows, and is neither a select nor a comparison.
func intervalOf(f *ir.Func, in *ir.Inst, x, y Interval) Interval {
	t, from := in.Type, f.TypeOf(in.Args[0])
	if x.IsEmpty() || y.IsEmpty() {
		return Nothing
	}
	switch in.Op {
	case ir.OpAdd:
		return x.Plus(y).wrapped(t)
	case ir.OpSub:
		return x.Plus(y.negated()).wrapped(t)
	case ir.OpPtrAdd:
		return x.Plus(y.Signed(f.TypeOf(in.Args[1])))
	case ir.OpMul:
		return x.Times(y).wrapped(t)
	case ir.OpTrunc, ir.OpPtrCast:
		return x.wrapped(t)
	case ir.OpZExt:
		return x.Unsigned(from)
	case ir.OpSExt:
		if from.IsBool() {
			return x.negated()
		}
		return x.Signed(from)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return bitwise(in.Op, t, x.Signed(t), y.Signed(t))
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		return shifted(in.Op, t, x, y.Signed(t))
	case ir.OpClz, ir.OpCtz, ir.OpPopcount:
		return Between(0, int64(t.Bits()))
	case ir.OpAbs:
		x = x.Signed(t)
		return x.Join(x.negated()).clamp(lowestMagnitude(x), math.MaxInt64).wrapped(t)
	}
	if in.Op.IsSigned() {
		return ordered(in.Op.Unsigned(), t, x.Signed(t), y.Signed(t))
	}
	x, y = x.Unsigned(t), y.Unsigned(t)
	switch {
	case x.Min >= 0 && y.Min >= 0:
		return ordered(in.Op, t, x, y)
	// One is an i64 that may be over 2^63.
	case in.Op == ir.OpMinU && max(x.Min, y.Min) >= 0:
		if x.Min < 0 {
			x = y
		}
		return Between(0, x.Max)
	case in.Op == ir.OpRemU && y.Min > 0:
		return Between(0, y.Max-1)
	}
	return Whole(t)
}

// lowestMagnitude allows for the least i64, whose magnitude is itself.
func lowestMagnitude(x Interval) int64 {
	if x.Min == math.MinInt64 {
		return x.Min
	}
	return max(x.Min, -x.Max, 0)
}

// ordered is for the operations that have a signed and an unsigned form. It takes the latter, and plain numbers.
func ordered(op ir.Op, t ir.Type, x, y Interval) Interval {
	switch {
	case op == ir.OpMinU:
		return x.Join(y).clamp(math.MinInt64, min(x.Max, y.Max))
	case op == ir.OpMaxU:
		return x.Join(y).clamp(max(x.Min, y.Min), math.MaxInt64)
	case op == ir.OpDivU && y.Min > 0:
		return Between(min(x.Min/y.Min, x.Min/y.Max), max(x.Max/y.Min, x.Max/y.Max))
	case op == ir.OpRemU && y.Min > 0 && x.IsWithin(0, y.Min-1):
		return x
	case op == ir.OpRemU && y.Min > 0:
		return Between(max(min(x.Min, 0), 1-y.Max), min(max(x.Max, 0), y.Max-1))
	case op == ir.OpMulHiU && t.Bits() <= 32 && x.Min >= 0 && y.Min >= 0:
		return Between(0, int64(uint64(x.Max)*uint64(y.Max)>>t.Bits()))
	}
	return Whole(t)
}

// bitwise takes signed numbers.
func bitwise(op ir.Op, t ir.Type, x, y Interval) Interval {
	if x.Step == 0 && y.Step == 0 {
		return Exactly(int64(ir.Eval(op, t, t, uint64(x.Min)&t.Mask(), uint64(y.Min)&t.Mask(), 0))).wrapped(t)
	}
	if op == ir.OpAnd {
		if x.Min < 0 || y.Min >= 0 && y.Max < x.Max {
			x, y = y, x
		}
		if x.Min < 0 {
			return Whole(t)
		}
		lowBits := func(r Interval) int { return bits.TrailingZeros64(uint64(r.Min | r.Step)) }
		return stepping(0, x.Max, 1<<min(max(lowBits(x), lowBits(y)), 62))
	}
	if x.Min < 0 || y.Min < 0 {
		return Whole(t)
	}
	low := int64(0)
	if op == ir.OpOr {
		low = max(x.Min, y.Min)
	}
	return Between(low, int64(min(uint64(x.Max)+uint64(y.Max), 1<<bits.Len64(uint64(x.Max|y.Max))-1)))
}

func shifted(op ir.Op, t ir.Type, x, count Interval) Interval {
	if !count.IsWithin(0, int64(t.Bits()-1)) {
		count = Between(0, int64(t.Bits()-1))
	}
	switch op {
	case ir.OpShl:
		if count.Max > 62 {
			return Whole(t)
		}
		return x.Times(stepping(1<<count.Min, 1<<count.Max, 1<<count.Min)).wrapped(t)
	case ir.OpShrS:
		x = x.Signed(t)
	default:
		x = x.Unsigned(t)
		if x.Min < 0 && count.Min == 0 {
			return Whole(t)
		} else if x.Min < 0 {
			return Between(0, int64(t.Mask()>>count.Min))
		}
	}
	step := uint64(1)
	if count.Step == 0 && bits.TrailingZeros64(uint64(x.Step)) >= int(count.Min) {
		step = uint64(x.Step) >> count.Min
	}
	return stepping(min(x.Min>>count.Min, x.Min>>count.Max), max(x.Max>>count.Min, x.Max>>count.Max), step)
}

// below returns what is left of two values of a type, if the first is less than the second by at least gap, which is 0 or 1.
func below(t ir.Type, x, y Interval, gap int64, isSigned bool) (Interval, Interval) {
	low, high := x.Signed(t), y.Signed(t)
	switch {
	case x.IsEmpty() || y.IsEmpty():
		return Nothing, Nothing
	case isSigned:
	case high.Min >= 0: // so the negative ones are too large
		low = low.clamp(0, math.MaxInt64)
	case t.Bits() == 64:
		return x, y
	default:
		low, high = x.Unsigned(t), y.Unsigned(t)
	}
	if low.IsEmpty() || low.Min > high.Max || gap == 1 && low.Min == high.Max {
		return Nothing, Nothing
	}
	return low.clamp(low.Min, high.Max-gap), high.clamp(low.Min+gap, high.Max)
}

// without returns what is left of a value of a type, if it differs from another.
func without(t ir.Type, x, other Interval) Interval {
	switch n := uint64(other.Min); {
	case x.IsEmpty() || other.IsEmpty() || other.Step != 0:
		return x
	case x.Step == 0 && (uint64(x.Min)-n)&t.Mask() == 0:
		return Nothing
	case (uint64(x.Min)-n)&t.Mask() == 0:
		return x.clamp(x.Min+1, x.Max)
	case (uint64(x.Max)-n)&t.Mask() == 0:
		return x.clamp(x.Min, x.Max-1)
	}
	return x
}
