package lower

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// maxRepeatCost bounds the work that is done again after a barrier to spare
// an array. Affine values get more, since loading one loses its stride.
const (
	maxRepeatCost       = 4
	maxAffineRepeatCost = 40
)

// crossing is how values get from one phase of a barrier kernel to another. All
// slices are by value of the old function.
type crossing struct {
	groupLevel []bool // barriers, the constructs around them, and the terminators of their regions
	// direct marks a masked block that work-items leave early only in its last
	// phase. Nothing happens while they wait, so they need not.
	direct   []bool
	anyWaits bool

	hoisted    []bool // computed once for the group, before its phase
	repeatable []bool // computed in each phase that uses it
	needed     []bool // by another phase, or by the group
	// feeds marks the uniform values that are needed, and those of the same phase that they are computed from.
	feeds   []bool
	lastUse []ir.Value
	phaseOf []ir.Value // the group-level instruction that ends its phase

	shared    []bool     // the rewriter has its group-level value
	fetchedIn []int32    // else the phase for which the rewriter has its value
	variables []ir.Value // where a uniform value is stored
	arrays    []int64    // where any other is
	passedTo  []ir.Value // a loop parameter whose array it may share
	busyUntil []ir.Value // by loop parameter: the last use of the latest value to share its array
}

// survey decides how each value crosses.
func (s *splitter) survey() {
	f, n := s.Src, s.Src.Len()
	s.crossing = crossing{
		groupLevel: make([]bool, n), direct: make([]bool, n), hoisted: make([]bool, n), repeatable: make([]bool, n),
		needed: make([]bool, n), lastUse: make([]ir.Value, n), phaseOf: make([]ir.Value, n), shared: make([]bool, n),
		fetchedIn: make([]int32, n), variables: make([]ir.Value, n), arrays: make([]int64, n), passedTo: make([]ir.Value, n),
		busyUntil: make([]ir.Value, n), feeds: make([]bool, n),
	}
	s.findGroupLevel()

	// First, what need not be kept.
	cost := make([]int, n)
	for v := range n {
		in := f.At(v)
		if !in.Op.IsPure() || in.Op.IsFloating() || !s.groupLevel[s.F.Parent(v)] {
			continue
		}
		s.hoisted[v], s.repeatable[v], cost[v] = true, !s.Of[v].IsUniform(), opt.Cost(in.Op)
		for _, a := range f.Operands(v) {
			isUniform, floating := s.Of[a].IsUniform(), f.Op(a).IsFloating()
			s.hoisted[v] = s.hoisted[v] && isUniform && (floating || s.hoisted[a] || s.phaseOf[a] != s.phaseOf[v])
			s.repeatable[v] = s.repeatable[v] && (floating || isUniform || s.repeatable[a])
			if !isUniform {
				cost[v] += cost[a]
			}
		}
		s.repeatable[v] = s.repeatable[v] && (cost[v] <= maxRepeatCost || s.Of[v].Kind != shape.Varying && cost[v] <= maxAffineRepeatCost)
		if !s.repeatable[v] {
			s.repeatable[v], cost[v] = s.isAddressing(v), 0
		}
	}

	// Then what is needed, from the end, since computing a value again needs its operands again.
	for v := n - 1; v > 0; v-- {
		s.feeds[v] = s.Of[v].IsUniform() && (s.feeds[v] || s.needed[v])
		for i, a := range f.Operands(v) {
			s.feeds[a] = s.feeds[a] || s.feeds[v] && f.Op(v).IsPure()
			s.lastUse[a] = max(s.lastUse[a], v)
			if s.repeatable[v] {
				s.lastUse[a] = max(s.lastUse[a], s.lastUse[v])
			}
			byGroup := s.groupLevel[v] && (f.Op(v) == ir.OpIf || s.Of[a].IsUniform())
			if s.phaseOf[a] != s.phaseOf[v] || byGroup || s.repeatable[v] && s.needed[v] {
				s.needed[a] = true
			}
			if in := f.At(v); in.Op == ir.OpContinue && s.groupLevel[v] && s.Flow[in.Target()] == 0 && s.F.Parent(a) == in.Target() {
				s.passedTo[a] = f.Receiver(v, i)
			}
		}
	}
}

// isAddressing reports whether a value is a step from an index to an address. If the index is
// what is kept, one array serves many accesses, which still know their root and their neighbours.
func (s *splitter) isAddressing(v ir.Value) bool {
	in := s.Src.At(v)
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.OpCheck: // an access must have the instruction itself
		return true
	case ir.OpPtrAdd:
		return s.Of[x].IsUniform() && !s.Of[y].IsUniform() || !s.Of[x].IsUniform() && s.Src.Op(y) == ir.OpConst
	case ir.OpShl:
		return in.Flags&ir.FlagNoOverflow != 0 && !s.Of[x].IsUniform() && s.Src.Op(y) == ir.OpConst
	}
	return false
}

func (s *splitter) findGroupLevel() {
	f := s.Src
	raise := func(v ir.Value) {
		for ; !s.groupLevel[v]; v = s.F.Parent(v) {
			s.groupLevel[v] = true
		}
	}
	s.groupLevel[ir.None] = true
	for v := range f.Len() {
		if f.Op(v) == ir.OpBarrier {
			raise(v)
		}
	}
	// An exit that the whole group takes is a jump at group level.
	for changed := true; changed; {
		changed = false
		for v := range f.Len() {
			in := f.At(v)
			if in.Op.IsTerminator() && !s.groupLevel[v] &&
				(s.groupLevel[s.F.Parent(v)] || in.Op.IsExit() && s.groupLevel[in.Target()] && !s.IsMaskedExit(v)) {
				raise(v)
				changed = true
			}
		}
	}
	end := ir.None
	for v := f.Len() - 1; v > 0; v-- {
		if s.groupLevel[v] {
			end = v
		}
		s.phaseOf[v] = end
		if op := f.Op(v); (op.IsReceiver()) && s.groupLevel[f.At(v).Construct()] {
			s.phaseOf[v] = ir.None
		}
	}
	for c := range f.Len() {
		if !s.groupLevel[c] || !f.Op(c).Opens() || !s.IsMasked(c) {
			continue
		}
		last := f.Terminator(f.End(c))
		s.direct[c] = f.Op(c) == ir.OpBlock && !s.Leaks(c) && f.Op(last) == ir.OpBreak && f.At(last).Target() == c
		for exit := range s.F.Exits(c) {
			s.direct[c] = s.direct[c] && s.phaseOf[exit] == last
		}
		s.anyWaits = s.anyWaits || !s.direct[c]
	}
}

func (s *splitter) arrayOf(v ir.Value) int64 {
	if s.arrays[v] == 0 {
		s.arrays[v] = s.newArray(abi.InMemory(s.Src.TypeOf(v)))
	}
	return s.arrays[v]
}

func (s *splitter) variableOf(v ir.Value) ir.Value {
	if s.variables[v] == ir.None {
		s.variables[v] = s.NewVariable()
	}
	return s.variables[v]
}

// fetch makes an old value available in the open phase.
func (s *splitter) fetch(v ir.Value) ir.Value {
	f := s.Src
	if f.Op(v).IsFloating() || s.shared[v] || s.fetchedIn[v] == s.phaseNumber && s.Visible(s.Get(v)) {
		return s.Get(v)
	}
	if s.repeatable[v] {
		for _, a := range f.Operands(v) {
			s.fetch(a)
		}
		s.Copy(v)
	} else {
		t := abi.InMemory(f.TypeOf(v))
		x := s.Load(t, s.element(s.arrayOf(v), t), t.Size(), ir.FlagExclusive)
		if s.Of[v].Kind != shape.Varying {
			s.strides[x] = s.Of[v].Stride
		}
		if t != f.TypeOf(v) {
			x = s.CompareInt(ir.OpNe, x, 0)
		}
		s.Set(v, x)
	}
	s.fetchedIn[v] = s.phaseNumber
	return s.Get(v)
}

// save stores x as the value of an old one.
func (s *splitter) save(v, x ir.Value) {
	if s.Of[v].IsUniform() {
		s.Store(s.variableOf(v), x, 1, 0)
		return
	}
	t := abi.InMemory(s.Src.TypeOf(v))
	s.Store(s.element(s.arrayOf(v), t), s.Convert(ir.OpZExt, t, x), t.Size(), ir.FlagExclusive)
}

// mustAgree reports whether a value comes from memory, and the group keeps one copy of it or of what follows from it.
func (s *splitter) mustAgree(v ir.Value) bool {
	return s.feeds[v] && !s.Src.Op(v).IsPure() && !s.Src.Op(v).IsFloating() && s.groupLevel[s.F.Parent(v)]
}

// agreement is two variables: a value that the first work-item has found, and whether it has.
type agreement struct{ value, isSet ir.Value }

// newAgreement comes before the value's phase.
func (s *splitter) newAgreement(v ir.Value) agreement {
	a := agreement{s.NewVariable(), s.NewVariable()}
	s.Store(a.value, s.Undef(abi.InRegister(s.Src.TypeOf(v))), 1, 0)
	s.Store(a.isSet, s.Truth(false), 1, 0)
	return a
}

// agree gives every work-item the value that the first to get here had. In a kernel with a data race they
// might differ, and one that had tested its own index would then use another's after the barrier.
func (s *splitter) agree(v ir.Value, a agreement) {
	t := abi.InRegister(s.Src.TypeOf(v))
	x := s.Select(s.Load(ir.Bool, a.isSet, 1, 0), s.Load(t, a.value, 1, 0), s.Convert(ir.OpZExt, t, s.Get(v)))
	s.Store(a.value, x, 1, 0)
	s.Store(a.isSet, s.Truth(true), 1, 0)
	s.Set(v, s.Convert(ir.OpTrunc, s.Src.TypeOf(v), x))
}

// export stores a value that the open phase has just computed.
func (s *splitter) export(v ir.Value) {
	if s.Of[v].IsUniform() {
		s.exported = append(s.exported, v)
	} else if param := s.passedTo[v]; param != ir.None && max(s.lastUse[param], s.busyUntil[param]) <= v {
		// Several continues may pass different values, and only one at a time can live there.
		s.arrays[v], s.busyUntil[param] = s.arrayOf(param), s.lastUse[v]
	}
	s.save(v, s.Get(v))
}

// pass gives the operands of an exit or loop to those of its receivers that
// are uniform, or to the others.
func (s *splitter) pass(v ir.Value, toUniform bool) {
	f := s.Src
	var receivers, values []ir.Value
	for i, a := range f.Operands(v) {
		to := f.Receiver(v, i)
		if s.Of[to].IsUniform() != toUniform || f.Op(a) == ir.OpUndef || s.arrays[a] != 0 && s.arrays[a] == s.arrays[to] {
			continue
		}
		if !toUniform {
			s.openPhase(ir.None)
		}
		if s.groupLevel[v] {
			s.fetch(a)
		}
		receivers, values = append(receivers, to), append(values, s.Get(a))
	}
	for i, to := range receivers {
		s.save(to, values[i])
	}
}

// receive reads the uniform ones among the parameters or results of a group-level construct.
func (s *splitter) receive(from, to ir.Value) {
	for v := from; v < to; v++ {
		if s.Of[v].IsUniform() {
			s.Set(v, s.Load(s.Src.TypeOf(v), s.variableOf(v), 1, 0))
			s.shared[v] = true
		}
	}
}
