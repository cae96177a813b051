package analysis

import "github.com/trefoil/trefoil/internal/ir"

// ExitTest is an if, directly in a loop, one arm of which does nothing but leave the loop.
type ExitTest struct {
	If     ir.Value
	Leaves bool // the value of its condition that leaves
	// IsBare says that the other arm is empty too, so the if is only a test.
	IsBare bool
}

// AsExitTest returns an instruction of a loop's own region as an exit test, if it is one.
func AsExitTest(f *ir.Func, loop, v ir.Value) (ExitTest, bool) {
	if f.Op(v) != ir.OpIf {
		return ExitTest{}, false
	}
	for _, way := range [...]bool{true, false} {
		if exit := BareArm(f, v, way); exit != ir.None && f.At(exit).Target() <= loop {
			return ExitTest{v, way, BareArm(f, v, !way) != ir.None && f.NumResults(v) == 0}, true
		}
	}
	return ExitTest{}, false
}

// ExitTests returns the exit tests of a loop, in order.
func ExitTests(f *ir.Func, loop ir.Value) (tests []ExitTest) {
	for v := f.Body(loop); v < f.End(loop); v = f.Next(v) {
		if test, ok := AsExitTest(f, loop, v); ok {
			tests = append(tests, test)
		}
	}
	return tests
}

// BackEdge returns a loop's continue, if it has just one and that ends its body; else None.
func (f *Func) BackEdge(loop ir.Value) ir.Value {
	for exit := range f.Exits(loop) {
		if f.Op(exit) == ir.OpContinue {
			if exit == f.Terminator(f.End(loop)) {
				return exit
			}
			break
		}
	}
	return ir.None
}

// CountedLoop is a loop that counts up by one while its counter is below an invariant limit.
// Other exits may end it sooner. It has one of two forms:
//
//	loop { if !(i < limit) break; body; continue i+1 }
//	loop { body; if !(i+1 < limit) break; continue i+1 }    rotated
type CountedLoop struct {
	Loop, Test, BackEdge  ir.Value
	Counter, First, Limit ir.Value
	IsSigned, IsRotated   bool
}

// CountedLoop recognises either form. Only pure instructions come before the test of the first, and none after that of the second.
func (f *Func) CountedLoop(loop ir.Value) (CountedLoop, bool) {
	l := CountedLoop{Loop: loop, BackEdge: f.BackEdge(loop), Test: f.Body(loop)}
	if l.BackEdge == ir.None {
		return l, false
	}
	for op := f.Op(l.Test); op.IsPure() || op == ir.OpNop; op = f.Op(l.Test) {
		l.Test++
	}
	if f.countsAt(&l) {
		return l, true
	}
	end := l.BackEdge - 1
	for f.Op(end).IsInert() {
		end--
	}
	if f.Op(end) != ir.OpEnd {
		return l, false
	}
	l.Test, l.IsRotated = f.At(end).Construct(), true
	isCounted := f.countsAt(&l)
	return l, isCounted
}

// countsAt fills in the counter and the limit, if l.Test compares them.
func (f *Func) countsAt(l *CountedLoop) bool {
	test, ok := AsExitTest(f.Func, l.Loop, l.Test)
	if !ok || !test.IsBare {
		return false
	}
	stays, ok := AsComparison(f.Func, f.At(l.Test).Cond(), !test.Leaves)
	if !ok || stays.IsInclusive || !IsInvariant(f.Func, l.Loop, stays.High) {
		return false
	}
	counter := stays.Low
	if l.IsRotated {
		if f.Op(counter) != ir.OpAdd {
			return false
		}
		counter = f.At(counter).Args[0]
	}
	if f.Op(counter) != ir.OpParam || f.At(counter).Construct() != l.Loop || !f.TypeOf(counter).IsInt() ||
		!f.IsConst(f.Step(counter), 1) || l.IsRotated && f.Given(l.BackEdge, counter) != stays.Low {
		return false
	}
	l.Counter, l.First, l.Limit, l.IsSigned = counter, f.Given(l.Loop, counter), stays.High, stays.IsSigned
	return true
}

// TripCount returns how often a loop continues at most, if that is known to be within a limit.
// It runs the part of the loop that is constant, so the counter may move in any way: i *= 2 will do.
// constant gives the values from before the loop that the caller knows.
func (f *Func) TripCount(loop ir.Value, limit int, constant func(v ir.Value) (uint64, bool)) (trips int, known bool) {
	back := f.BackEdge(loop)
	if back == ir.None {
		return 0, false
	}
	tests := ExitTests(f.Func, loop)
	trip := constantTrip{f: f.Func, loop: loop, constant: constant}
	trip.begin(f.Operands(loop))
	for ; trips <= limit; trips++ {
		decided := false
		for _, test := range tests {
			cond := trip.eval(f.At(test.If).Cond(), maxCounterDepth)
			if cond.known && (cond.bits != 0) == test.Leaves {
				return trips, true
			}
			decided = decided || cond.known
		}
		if !decided {
			break
		}
		trip.begin(f.Operands(back))
	}
	return 0, false
}

// maxCounterDepth bounds the expressions that step and test a loop's counter.
const maxCounterDepth = 5

type maybeConstant struct {
	bits  uint64
	known bool
}

// constantTrip evaluates what is constant in one trip of a loop.
type constantTrip struct {
	f        *ir.Func
	loop     ir.Value
	constant func(v ir.Value) (uint64, bool)
	params   []maybeConstant
}

// begin moves on to the trip whose parameters are the given values. One that was once unknown stays so.
func (t *constantTrip) begin(sources []ir.Value) {
	next := make([]maybeConstant, len(sources))
	for i, v := range sources {
		if t.params == nil || t.params[i].known {
			next[i] = t.eval(v, maxCounterDepth)
		}
	}
	t.params = next
}

func (t *constantTrip) eval(v ir.Value, depth int) (x maybeConstant) {
	switch in := t.f.At(v); {
	case IsInvariant(t.f, t.loop, v):
		x.bits, x.known = t.constant(v)
	case in.Op == ir.OpParam && in.Construct() == t.loop:
		x = t.params[in.Ordinal()]
	case in.Op.IsLanewise() && in.Op != ir.OpPtrAdd && depth > 0:
		var args [3]uint64
		for i, a := range t.f.Operands(v) {
			arg := t.eval(a, depth-1)
			if !arg.known {
				return x
			}
			args[i] = arg.bits
		}
		x.bits, x.known = ir.Predict(in.Op, in.Type, t.f.TypeOf(in.Args[0]), args)
	}
	return x
}
