package analysis

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
)

// This file is the part of Bounds that learns from a condition, and forgets that again where it no longer holds.

// condition is a truth value that is known.
type condition struct {
	value ir.Value
	holds bool
}

// change is what a value was before it was narrowed.
type change struct {
	value ir.Value
	old   Interval
	epoch int32
}

// mark is a place to rewind to.
type mark struct {
	conditions, undo int
	epoch            int32
}

func (b *Bounds) mark() mark { return mark{len(b.conditions), len(b.undo), b.epoch} }

func (b *Bounds) rewind(to mark) {
	for i := len(b.undo) - 1; i >= to.undo; i-- {
		s := b.state(b.undo[i].value)
		s.Interval, s.epoch = b.undo[i].old, b.undo[i].epoch
	}
	b.conditions, b.undo, b.epoch = b.conditions[:to.conditions], b.undo[:to.undo], to.epoch
}

func (b *Bounds) change(v ir.Value, x Interval) {
	s := b.state(v)
	b.undo = append(b.undo, change{v, s.Interval, s.epoch})
	b.define(v, x)
}

func (b *Bounds) newEpoch() {
	b.epochs++
	b.epoch = b.epochs
}

func (b *Bounds) assumeAll(conditions []condition) bool {
	for _, c := range conditions {
		if !b.assume(c.value, c.holds) {
			return false
		}
	}
	return true
}

// assume narrows what a condition tells of, and reports whether it can have that value at all.
func (b *Bounds) assume(cond ir.Value, holds bool) bool {
	want := Exactly(0)
	if holds {
		want = Exactly(1)
	}
	// One that is known is not taken apart again, so terms that many conditions share cost once.
	if known := b.state(cond).Interval; known.Step == 0 {
		return known == want
	}
	b.steps++
	b.conditions = append(b.conditions, condition{cond, holds})
	b.change(cond, want)
	switch in := b.f.At(cond); {
	case in.Op == ir.OpResult:
		return b.assumeResult(cond, holds)
	case !follows(b.f.Func, in):
	case in.Op == ir.OpAnd && holds, in.Op == ir.OpOr && !holds:
		return b.assume(in.Args[0], holds) && b.assume(in.Args[1], holds)
	case in.Op == ir.OpXor && b.f.IsConst(in.Args[1], 1):
		return b.assume(in.Args[0], !holds)
	case in.Op.IsCompare():
		x, y := b.compared(in, b.Of(in.Args[0]), b.Of(in.Args[1]), holds)
		if x.IsEmpty() || y.IsEmpty() {
			return false
		}
		b.narrow(in.Args[0], x, maxNarrowDepth)
		b.narrow(in.Args[1], y, maxNarrowDepth)
		b.newEpoch()
	}
	return true
}

// assumeResult is for a condition with branches of its own, such as i < n && a[i] > 0.
// If only one break can have given it the value, then control has come that way.
func (b *Bounds) assumeResult(result ir.Value, holds bool) bool {
	var only *arrival
	arrivals := b.construct(b.f.At(result).Construct()).arrivals
	for i, a := range arrivals {
		if a.exit == ir.None {
			return true
		}
		if bits, constant := b.f.ConstBits(b.f.Given(a.exit, result)); constant && (bits != 0) != holds {
			continue
		}
		if only != nil {
			return true
		}
		only = &arrivals[i]
	}
	if only == nil {
		return false
	}
	given := b.f.Given(only.exit, result)
	// What a loop has computed is gone by now.
	return b.assumeAll(only.conditions) && (b.f.Loop(only.exit) != b.f.Loop(result) || b.assume(given, holds))
}

// compared returns what is left of a comparison's operands, if it has an outcome.
func (b *Bounds) compared(in *ir.Inst, x, y Interval, holds bool) (Interval, Interval) {
	t := b.f.TypeOf(in.Args[0])
	switch {
	case t.IsPtr() && (x.Min < 0 || y.Min < 0 || in.Op.IsSigned() || !b.client.HaveOneObject(in.Args[0], in.Args[1])):
		return x, y
	case in.Op.IsEquality() && (in.Op == ir.OpEq) == holds:
		both := x.meet(y, t)
		return both, both
	case in.Op.IsEquality():
		return without(t, x, y), without(t, y, x)
	}
	gap := int64(0)
	if in.Op.IsInclusive() != holds {
		gap = 1
	}
	if holds {
		return below(t, x, y, gap, in.Op.IsSigned())
	}
	y, x = below(t, y, x, gap, in.Op.IsSigned())
	return x, y
}

// outcomes returns the interval of a comparison.
func (b *Bounds) outcomes(in *ir.Inst, x, y Interval) Interval {
	all := Nothing
	for outcome := range int64(2) {
		if x, y := b.compared(in, x, y, outcome == 1); !x.IsEmpty() && !y.IsEmpty() {
			all = all.Join(Exactly(outcome))
		}
	}
	return all
}

// maxNarrowDepth bounds the arithmetic that a condition is followed back through.
const maxNarrowDepth = 4

// narrow notes that a value lies in an interval, and what follows from that for its operands.
//
//	i + 1 < 100   =>   i < 99
func (b *Bounds) narrow(v ir.Value, to Interval, depth int) {
	in, old := b.f.At(v), b.state(v).Interval
	to = old.meet(to, in.Type)
	if to == old || to.IsEmpty() {
		return
	}
	b.change(v, to)
	if depth == 0 || !follows(b.f.Func, in) {
		return
	}
	first, second := in.Args[0], in.Args[1]
	x, from := b.state(first).Interval, b.f.TypeOf(first)
	// This can be undone only if the arithmetic has not wrapped on its way to the new interval.
	isPartOf := func(plain Interval) bool {
		return plain != Whole(ir.I64) && plain.width() <= in.Type.Mask() && to.IsWithin(plain.Min, plain.Max)
	}
	switch in.Op {
	case ir.OpZExt, ir.OpSExt, ir.OpPtrCast:
		b.narrow(first, to.wrapped(from), depth-1)
	case ir.OpTrunc:
		if isPartOf(x) {
			b.narrow(first, to, depth-1)
		}
	case ir.OpAdd, ir.OpSub:
		y := b.state(second).Interval
		if in.Op == ir.OpSub {
			y = y.negated()
		}
		if isPartOf(x.Plus(y)) {
			left, right := to.Plus(y.negated()), to.Plus(x.negated())
			b.narrow(first, x.clamp(left.Min, left.Max), depth-1)
			y = y.clamp(right.Min, right.Max)
			if in.Op == ir.OpSub {
				y = y.negated()
			}
			b.narrow(second, y, depth-1)
		}
	case ir.OpMul, ir.OpShl:
		factor := b.state(second).Interval
		if in.Op == ir.OpShl {
			factor = shifted(ir.OpShl, in.Type, Exactly(1), factor)
		}
		if factor.Step == 0 && factor.Min > 0 && to.Min >= 0 && isPartOf(x.Times(factor)) {
			b.narrow(first, x.clamp(to.Min/factor.Min, to.Max/factor.Min), depth-1)
		}
	}
}

// choice returns the interval of a select, taking each operand in the light of the condition.
//
//	i > 0 ? i - 1 : 0   is not negative
func (b *Bounds) choice(in *ir.Inst) Interval {
	all, start := Nothing, b.mark()
	for i, way := range [...]bool{true, false} {
		if b.assume(in.Cond(), way) {
			all = all.Join(b.Of(in.Args[1+i]).Signed(in.Type))
		}
		b.rewind(start)
	}
	return all
}

// difference is intervalOf for a subtraction, whose operands a condition may have put in order.
//
//	if (id >= step)   =>   id - step is not negative
func (b *Bounds) difference(in *ir.Inst, x, y Interval) Interval {
	plain := intervalOf(b.f.Func, in, x, y)
	if plain.Min >= 0 {
		return plain
	}
	x, y = x.Signed(in.Type), y.Signed(in.Type)
	for _, known := range b.conditions[max(len(b.conditions)-maxKeptConditions, 0):] {
		c, ok := AsComparison(b.f.Func, known.value, known.holds)
		if !ok || c.Low != in.Args[1] || c.High != in.Args[0] || !c.IsSigned && min(x.Min, y.Min) < 0 {
			continue
		}
		least := int64(1)
		if c.IsInclusive {
			least = 0
		}
		if exact := x.Plus(y.negated()); exact != Whole(ir.I64) {
			return exact.clamp(least, math.MaxInt64).wrapped(in.Type)
		}
	}
	return plain
}
