package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Budgets for the size of an unrolled loop, in instructions.
const (
	unrollBudget = 256
	// Unrolling a loop that indexes a private array may move the array into registers.
	arrayUnrollBudget  = 8_000
	pragmaUnrollBudget = 30_000
	// Past maxUnrolledFunc no loop is unrolled, and past maxUnaskedFunc only those that ask for it.
	maxUnrolledFunc = 120_000
	maxUnaskedFunc  = 20_000
	// An array larger than this gains nothing from being values, which would all be spilled.
	maxRegisterArray = 512
	// A loop up to maxRepeatedBody that is too long to unroll gets repeats copies of its body.
	maxRepeatedBody = 32
	repeats         = 4
	maxTripCount    = 1024
)

// unroll replaces loops whose trip count is a small constant by copies of
// their bodies, in which the builder folds the counters and the exit tests.
func unroll(f *ir.Func, opts Options) *ir.Func {
	if !hasLoop(f, 0, f.Len()) {
		return f
	}
	u := unroller{Rewriter: ir.NewRewriter(f), exits: Exits(f), next: make([]ir.Label, f.Len()), opts: opts}
	u.Visit = u.visit
	if out := u.Run(); u.changed {
		return out
	}
	return f
}

func hasLoop(f *ir.Func, from, to ir.Value) bool {
	for v := from; v < to; v++ {
		if f.Op(v) == ir.OpLoop {
			return true
		}
	}
	return false
}

type unroller struct {
	*ir.Rewriter
	exits   []ir.Value
	next    []ir.Label // by loop being unrolled: the block of this iteration, plus one
	opts    Options
	changed bool
}

func (u *unroller) visit(v ir.Value) bool {
	f := u.Src
	in := f.At(v)
	if in.Op == ir.OpContinue && u.next[in.Link] != 0 {
		u.Break(u.next[in.Link]-1, u.NewOperands(v)...)
		return true
	}
	if in.Op != ir.OpLoop {
		return false
	}
	size, budget := u.measure(v)
	trips := u.tripCount(v, min(budget/size, u.maxTrips(v)))
	limit := maxUnrolledFunc
	if in.Imm == ir.UnrollDefault && budget > unrollBudget {
		limit = maxUnaskedFunc
	}
	if trips < 0 || int(u.Len()+f.Len()-v)+trips*size > limit {
		return budget > 0 && size <= maxRepeatedBody && u.repeatBody(v)
	}
	u.changed = true
	params := append([]ir.Value(nil), u.NewOperands(v)...)
	u.SetLabel(v, u.Block())
	for trip := 0; trip <= trips && u.Reachable(); trip++ {
		for i, x := range params {
			u.Set(f.Receiver(v, i), x)
		}
		u.next[v] = u.Block() + 1
		u.Range(f.Body(v), f.End(v))
		params = u.End()
	}
	u.next[v] = 0
	u.Unreachable()
	u.SetResults(v, u.End())
	return true
}

func (u *unroller) maxTrips(loop ir.Value) int {
	f, accesses := u.Src, 0
	if u.opts.MaxUnrolledAccesses == 0 {
		return maxTripCount
	}
	for _, in := range f.Insts[loop:f.End(loop)] {
		if (in.Op == ir.OpLoad || in.Op == ir.OpStore || in.Op == ir.OpAtomic) && f.TypeOf(in.Args[0]) != ir.PtrPrivate {
			accesses++
		}
	}
	if accesses == 0 {
		return maxTripCount
	}
	return u.opts.MaxUnrolledAccesses / accesses
}

// repeatBody unrolls by a factor a loop that counts up by one between
// constants, if the factor divides the count. Accesses of neighbouring
// iterations can then be joined.
func (u *unroller) repeatBody(loop ir.Value) bool {
	f := u.Src
	test, back := leadingTest(f, loop), soleContinue(f, u.exits, loop)
	if test == ir.None || back == ir.None || hasLoop(f, loop+1, f.End(loop)) {
		return false
	}
	exit, _ := findExitTest(f, loop, test)
	cond := f.At(f.At(test).Args[0])
	if cond.Op < ir.OpLtS || cond.Op > ir.OpLeU || exit.leaves != (cond.Op == ir.OpLeS || cond.Op == ir.OpLeU) {
		return false
	}
	counter, bound := cond.Args[0], cond.Args[1]
	if exit.leaves {
		counter, bound = bound, counter
	}
	param := f.At(counter)
	if param.Op != ir.OpParam || param.Link != loop || f.Op(bound) != ir.OpConst {
		return false
	}
	step := f.At(f.Operands(back)[param.Imm])
	start, constant := u.ConstBits(u.Get(f.Operands(loop)[param.Imm]))
	if !constant || (f.At(bound).Imm-start)%repeats != 0 || step.Op != ir.OpAdd || step.Args[0] != counter || !f.IsConst(step.Args[1], 1) {
		return false
	}

	u.changed = true
	label := u.OpenLoop(loop, u.NewOperands(loop))
	u.At(u.Param(label, 0) - 1).Imm = ir.UnrollNever
	u.Range(f.Body(loop), back)
	for copies := 1; copies < repeats && u.Reachable(); copies++ {
		for i, x := range slices.Clone(u.NewOperands(back)) {
			u.Set(f.Receiver(loop, i), x)
		}
		u.Range(f.Body(loop), test)
		u.Range(f.Next(test), back)
	}
	u.Range(back, f.End(loop))
	u.SetResults(loop, u.End())
	return true
}

// measure returns the size of a loop's body, and how much its copies may total.
func (u *unroller) measure(loop ir.Value) (size, budget int) {
	f := u.Src
	indexesArray, nested, synchronises := false, false, false
	for v := loop; v < f.End(loop); v++ {
		in := f.At(v)
		// Address arithmetic and brackets mostly fold away in the copies.
		if in.Op != ir.OpPtrAdd && in.Op != ir.OpSExt && (in.Op.Opens() || in.Op >= ir.OpCall) {
			size++
		}
		nested = nested || in.Op == ir.OpLoop && v != loop
		synchronises = synchronises || in.Op == ir.OpBarrier
		if in.Op == ir.OpPtrAdd && in.Type == ir.PtrPrivate && in.Args[1] > loop && f.Op(in.Args[1]) != ir.OpConst {
			root := f.At(Root(f, v))
			indexesArray = indexesArray || root.Op == ir.OpSlotAddr && f.Slots[root.Imm].Size <= maxRegisterArray
		}
	}
	switch hint := f.At(loop).Imm; {
	case hint == ir.UnrollNever:
		return size, 0
	case hint == ir.UnrollFully:
		return size, pragmaUnrollBudget
	case indexesArray:
		return size, arrayUnrollBudget
	case hint != ir.UnrollDefault:
		return size, min(int(hint)*size, arrayUnrollBudget)
	case nested || synchronises:
		return size, 0
	}
	return size, unrollBudget
}

// exitTest describes an if, directly in a loop, one arm of which only leaves the loop.
type exitTest struct {
	inst   ir.Value
	leaves bool // the condition's value that leaves
}

func findExitTest(f *ir.Func, loop, v ir.Value) (exitTest, bool) {
	if f.Op(v) != ir.OpIf {
		return exitTest{}, false
	}
	for _, stop := range [...]ir.Value{f.Else(v), f.End(v)} {
		exit := f.Terminator(stop)
		first := exit - 1
		for f.Op(first) == ir.OpNop || f.Op(first).IsFloating() {
			first--
		}
		alone := first == v || first == f.Else(v)
		if in := f.At(exit); alone && in.Op == ir.OpBreak && in.Link <= loop {
			return exitTest{v, stop == f.Else(v)}, true
		}
	}
	return exitTest{}, false
}

// soleContinue returns a loop's only continue if that ends its body, else None.
func soleContinue(f *ir.Func, exits []ir.Value, loop ir.Value) ir.Value {
	last := f.Terminator(f.End(loop))
	for exit := exits[loop]; exit != ir.None; exit = exits[exit] {
		if f.Op(exit) == ir.OpContinue {
			if exit == last {
				return last
			}
			break
		}
	}
	return ir.None
}

// tripCount returns how often a loop continues at most, or -1 if that is not
// known to be within the limit. It runs the loop's constant part.
func (u *unroller) tripCount(loop ir.Value, limit int) int {
	f := u.Src
	back := soleContinue(f, u.exits, loop)
	if back == ir.None || limit == 0 {
		return -1
	}
	var tests []exitTest
	for v := f.Body(loop); v < f.End(loop); v = f.Next(v) {
		if test, ok := findExitTest(f, loop, v); ok {
			tests = append(tests, test)
		}
	}
	run := constantRun{Rewriter: u.Rewriter, loop: loop}
	run.advance(f.Operands(loop))
	for trips := 0; trips <= limit; trips++ {
		decided := false
		for _, test := range tests {
			cond := run.eval(f.At(test.inst).Args[0], maxCounterDepth)
			if cond.known && (cond.bits != 0) == test.leaves {
				return trips
			}
			decided = decided || cond.known
		}
		if !decided {
			break
		}
		run.advance(f.Operands(back))
	}
	return -1
}

// maxCounterDepth bounds the expressions that step and test a loop's counter.
const maxCounterDepth = 5

type maybeConstant struct {
	bits  uint64
	known bool
}

// constantRun evaluates what is constant in one iteration of a loop.
type constantRun struct {
	*ir.Rewriter
	loop   ir.Value
	params []maybeConstant
}

func (c *constantRun) advance(sources []ir.Value) {
	next := make([]maybeConstant, len(sources))
	for i, v := range sources {
		if c.params == nil || c.params[i].known {
			next[i] = c.eval(v, maxCounterDepth)
		}
	}
	c.params = next
}

func (c *constantRun) eval(v ir.Value, depth int) (x maybeConstant) {
	in := c.Src.At(v)
	switch {
	case v < c.loop || in.Op.IsFloating():
		x.bits, x.known = c.ConstBits(c.Get(v))
	case in.Op == ir.OpParam && in.Link == c.loop:
		x = c.params[in.Imm]
	case in.Op.IsLanewise() && in.Op != ir.OpPtrAdd && depth > 0:
		var args [3]uint64
		for i, a := range c.Src.Operands(v) {
			arg := c.eval(a, depth-1)
			if !arg.known {
				return x
			}
			args[i] = arg.bits
		}
		x.bits, x.known = ir.Predict(in.Op, in.Type, c.Src.TypeOf(in.Args[0]), args)
	}
	return x
}
