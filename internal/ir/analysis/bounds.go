package analysis

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Bounds finds the interval of each integer and pointer at the places where it is used, given the function's inputs.
// This is abstract interpretation, after Cousot and Cousot (1977): it runs the function on intervals in place of numbers.
//
//	with n = 1000 and ids from 0 to 1023, in   if (id < n) a[id + 1] = 0;   the address is a plus 4 to 4000
//
// conditions.go narrows the intervals under an if, and trips.go finds those of a loop's parameters.
// It looks only at what the caller's questions depend on, and is made once to be run for many inputs.
type Bounds struct {
	f      *Func
	client Client

	// These do not change from one run to the next.
	isWanted, isVisited []bool
	floating            []ir.Value
	next                []ir.Value // by instruction: the first from there on that the walk looks at
	numbers             []int32    // by value or construct: its index into values or constructs
	size                int

	values     []valueState
	constructs []constructState
	conditions []condition // that hold here, the innermost last
	undo       []change
	openLoops  []ir.Value
	// An epoch is a stretch of the walk in which the same conditions hold.
	epoch, epochs int32
	steps         int
	unsettled     int
}

// Client is who asks.
type Client interface {
	// Given returns the interval of a value that does not follow from its operands, such as an argument
	// or a load. For a pointer that is its offset from wherever the client takes its object to start.
	Given(v ir.Value) Interval
	// HaveOneObject reports whether two pointers are offsets from the same place.
	HaveOneObject(p, q ir.Value) bool
	// Visit may call Bounds.Of, and reports whether the answer is good enough. In a
	// loop it is called several times, and only the last counts. Unreachable code is not visited.
	Visit(v ir.Value) bool
}

type valueState struct {
	Interval
	epoch int32 // in which it was last worked out
	param *paramState
}

type constructState struct {
	conditions int // how many held when it opened
	arrivals   []arrival
	maxTrips   int64 // how often a loop continues at most, or -1
}

// arrival is a break that can be reached, and what has been found to hold since its target opened.
type arrival struct {
	exit       ir.Value
	conditions []condition
}

// NewBounds prepares to visit some instructions, and to be asked about some values.
func (f *Func) NewBounds(client Client, visits, questions []ir.Value) *Bounds {
	n := f.Len()
	b := &Bounds{f: f, client: client, isWanted: make([]bool, n), isVisited: make([]bool, n), next: make([]ir.Value, n+1), numbers: make([]int32, n)}
	for _, v := range visits {
		b.isVisited[v] = true
	}
	b.findWanted(questions)
	b.next[n] = n
	values, constructs := int32(0), int32(0)
	for v := n - 1; v > 0; v-- {
		op := f.Op(v)
		b.next[v] = b.next[v+1]
		switch {
		case op.Opens():
			b.numbers[v], constructs = constructs, constructs+1
		case b.isWanted[v]:
			b.numbers[v], values = values, values+1
		}
		if b.isWanted[v] && op.IsFloating() {
			b.floating = append(b.floating, v)
		} else if b.isWanted[v] && !op.IsReceiver() || b.isVisited[v] || op.Opens() || op.IsTerminator() {
			b.next[v], b.size = v, b.size+1
		}
	}
	b.values, b.constructs = make([]valueState, values), make([]constructState, constructs)
	return b
}

// findWanted marks what the questions and the branches depend on.
func (b *Bounds) findWanted(questions []ir.Value) {
	f := b.f
	var work []ir.Value
	want := func(v ir.Value) {
		if !b.isWanted[v] {
			b.isWanted[v], work = true, append(work, v)
		}
	}
	for _, v := range questions {
		want(v)
	}
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpIf {
			want(in.Cond())
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if in := f.At(v); in.Op.IsReceiver() {
			f.EachSource(v, want)
		} else if follows(f.Func, in) {
			for _, a := range f.Operands(v) {
				want(a)
			}
		}
	}
}

// IsWanted reports whether the interval of a value can matter.
func (b *Bounds) IsWanted(v ir.Value) bool { return b.isWanted[v] }

// Run walks the function once.
func (b *Bounds) Run() {
	b.epoch, b.epochs, b.steps = 0, 0, 0
	for i := range b.values {
		b.values[i].Interval = Nothing
		if p := b.values[i].param; p != nil {
			*p = paramState{}
		}
	}
	for _, v := range b.floating {
		b.define(v, b.given(v))
	}
	start := b.mark()
	b.region(1)
	b.rewind(start)
}

// Of returns the interval of a value, at the instruction that is being visited.
func (b *Bounds) Of(v ir.Value) Interval { return b.of(v, maxReviewDepth) }

// maxReviewDepth bounds the arithmetic from before a condition that is worked out again in the light of it.
const maxReviewDepth = 8

func (b *Bounds) of(v ir.Value, depth int) Interval {
	s := b.state(v)
	if s.epoch == b.epoch || depth == 0 || s.Step == 0 {
		return s.Interval
	}
	if in := b.f.At(v); follows(b.f.Func, in) {
		b.change(v, s.meet(b.evaluate(in, depth-1), in.Type))
	} else if s.param != nil && s.param.clock != ir.None {
		b.change(v, s.meet(b.afterTrips(v, depth-1), in.Type))
	}
	return s.Interval
}

func (b *Bounds) state(v ir.Value) *valueState { return &b.values[b.numbers[v]] }

func (b *Bounds) construct(c ir.Value) *constructState { return &b.constructs[b.numbers[c]] }

func (b *Bounds) define(v ir.Value, x Interval) {
	s := b.state(v)
	s.Interval, s.epoch = x, b.epoch
}

func (b *Bounds) given(v ir.Value) Interval {
	if in := b.f.At(v); in.Op == ir.OpConst && !in.Type.IsPtr() {
		return Exactly(int64(in.Bits())).wrapped(in.Type)
	}
	return b.client.Given(v).wrapped(b.f.TypeOf(v))
}

func (b *Bounds) evaluate(in *ir.Inst, depth int) Interval {
	x, y := b.of(in.Args[0], depth), Exactly(0)
	if in.Op.Arity() > 1 {
		y = b.of(in.Args[1], depth)
	}
	switch {
	case in.Op == ir.OpSelect && x == Exactly(1):
		return y
	case in.Op == ir.OpSelect && x == Exactly(0):
		return b.of(in.Args[2], depth)
	case in.Op == ir.OpSelect:
		return y.Signed(in.Type).Join(b.of(in.Args[2], depth).Signed(in.Type))
	case in.Op.IsCompare():
		return b.outcomes(in, x, y)
	case in.Op == ir.OpSub:
		return b.difference(in, x, y)
	}
	return intervalOf(b.f.Func, in, x, y)
}

// region walks from an instruction to the terminator of its region, if that can be reached.
func (b *Bounds) region(from ir.Value) {
	f := b.f
	for v := b.next[from]; ; v = b.next[f.Next(v)] {
		b.steps++
		if b.isVisited[v] && !b.client.Visit(v) {
			b.unsettled++
		}
		switch in := f.At(v); {
		case in.Op.Opens():
			if !b.enter(v) {
				return
			}
		case in.Op.IsTerminator():
			b.leave(v)
			return
		case !b.isWanted[v]:
		case in.Op == ir.OpSelect && follows(f.Func, in):
			b.define(v, b.choice(in))
		case follows(f.Func, in):
			b.define(v, b.evaluate(in, maxReviewDepth))
		default:
			b.define(v, b.given(v))
		}
	}
}

// enter walks a construct, and reports whether its end can be reached.
func (b *Bounds) enter(c ir.Value) bool {
	f, k, start := b.f, b.construct(c), b.mark()
	k.conditions = len(b.conditions)
	b.forgetArrivals(c)
	switch f.Op(c) {
	case ir.OpIf:
		for _, way := range [...]bool{true, false} {
			if b.assume(f.At(c).Cond(), way) {
				from, _ := Arm(f.Func, c, way)
				b.region(from)
			}
			b.rewind(start)
		}
	case ir.OpLoop:
		b.loop(c)
	default:
		b.region(c + 1)
		b.rewind(start)
	}
	// After if (i >= n) return, it holds that i < n.
	return len(k.arrivals) > 1 || len(k.arrivals) == 1 && b.assumeAll(k.arrivals[0].conditions)
}

func (b *Bounds) forgetArrivals(c ir.Value) {
	k := b.construct(c)
	k.arrivals = k.arrivals[:0]
	b.eachWanted(b.f.End(c)+1, b.f.Next(c), func(result ir.Value) { b.define(result, Nothing) })
}

func (b *Bounds) eachWanted(from, to ir.Value, visit func(v ir.Value)) {
	for v := from; v < to; v++ {
		if b.isWanted[v] {
			visit(v)
		}
	}
}

// leave hands the operands of a terminator to their receivers.
func (b *Bounds) leave(exit ir.Value) {
	f, in := b.f, b.f.At(exit)
	if in.Op == ir.OpUnreachable && f.Parent(exit) != ir.None {
		b.arriveAnyhow(f.Parent(exit))
	}
	if !in.Op.IsExit() {
		return
	}
	for i, a := range f.Operands(exit) {
		switch to := f.Receiver(exit, i); {
		case !b.isWanted[to]:
		case in.Op == ir.OpContinue:
			p := b.state(to).param
			p.next = p.next.Join(b.Of(a).Signed(f.TypeOf(a)))
		default:
			b.state(to).Interval = b.state(to).Join(b.Of(a).Signed(f.TypeOf(a)))
		}
	}
	if in.Op == ir.OpBreak {
		b.arrive(exit)
	}
}

// maxKeptConditions bounds those that outlast a construct, and those that a difference is looked up in.
const maxKeptConditions = 16

func (b *Bounds) arrive(exit ir.Value) {
	target := b.f.At(exit).Target()
	k, kept := b.construct(target), len(b.conditions)
	// The optimiser may drop a loop that does nothing, so that it has ended proves nothing.
	if i, _ := slices.BinarySearch(b.openLoops, target); i < len(b.openLoops) {
		kept = b.construct(b.openLoops[i]).conditions
	}
	// A loop is walked several times, and each time comes to its exits in order.
	for len(k.arrivals) > 0 && k.arrivals[len(k.arrivals)-1].exit == exit {
		k.arrivals = k.arrivals[:len(k.arrivals)-1]
	}
	n := len(k.arrivals)
	k.arrivals = slices.Grow(k.arrivals, 1)[:n+1]
	last := &k.arrivals[n]
	last.exit, last.conditions = exit, append(last.conditions[:0], b.conditions[k.conditions:min(kept, k.conditions+maxKeptConditions)]...)
}

// arriveAnyhow lets control come to a construct's end with any results, as it may once the optimiser has dropped an endless loop.
func (b *Bounds) arriveAnyhow(c ir.Value) {
	k := b.construct(c)
	k.arrivals = append(k.arrivals, arrival{})
	b.eachWanted(b.f.End(c)+1, b.f.Next(c), func(result ir.Value) { b.define(result, Whole(b.f.TypeOf(result))) })
}
