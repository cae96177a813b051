package widen

import (
	"math"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
)

// A sub-group may spin until another of its group has done something, and one
// thread runs them all. So in a kernel with Traits.Turns they are coroutines.
// The vectoriser writes the whole kernel for one sub-group, in an ir.EachItem loop
// whose parameter is the first local id, and leaves an OpBarrier at each pause:
// at the barriers, and at the head of each loop that may be waiting.

// The operand of a pause.
const (
	atBarrier = iota
	whileWaiting
)

// turnLength is how many pauses in loops a sub-group passes before it stops at
// one. Most such loops only retry a compare-exchange, and end sooner.
const turnLength = 64

// A sub-group's state is the pause at which it stopped, negated at a barrier, or one of these.
const (
	notStarted = 0
	finished   = math.MinInt32
)

// oneSubgroup emits a kernel's only phase in the form that TakeTurns needs.
func (z *vectoriser) oneSubgroup(c ir.Value) {
	zero := z.Int(ir.I32, 0)
	first := z.Param(z.Loop(ir.EachItem, zero), 0)
	left := z.Binary(ir.OpSub, groupSize(z.Builder, z.setting, 0), first)
	z.ids, z.noting = [3]ir.Value{first, zero, zero}, true
	if z.setting.LocalIsBound || z.setting.Group[0]%int64(z.Lanes) != 0 {
		z.mask = z.everyPart(z.Compare(ir.OpLtS, z.ramp(ir.I32, 0, 1), z.splat(left)))
	}
	z.waiting = z.F.WaitingLoops(nil)
	if z.setting.Strategy == abi.ShortTurns {
		for v := range z.waiting {
			z.waiting[v] = true
		}
	}
	z.maskedRegion(func() { z.construct(c) })
	z.End()
}

func (z *vectoriser) pause(kind int64) {
	z.Emit(ir.Inst{Op: ir.OpBarrier, Args: [3]ir.Value{z.Int(ir.I32, kind)}})
}

// TakeTurns replaces the ir.EachItem loop with a scheduler. Structured code cannot
// jump to a pause, so a sub-group walks there from the top, skipping the
// stretches of code on the way. What outlives a stretch is kept in memory.
// It needs vectorised code with its variables promoted, and leaves new ones.
//
//	each { A; pause; B }   =>   until all have finished, for each sub-group { if starting { A; stop here }; B }
func TakeTurns(f *ir.Func, a abi.Arrangement, scratch *abi.Scratch) *ir.Func {
	s := &scheduler{Rewriter: ir.NewRewriter(f), setting: a, scratch: scratch, cells: make([]int64, f.Len())}
	s.findStretches()
	s.Visit = func(v ir.Value) bool {
		switch in := f.At(v); {
		case in.IsEachItem():
			s.schedule(v)
		case in.Op.IsExit() && s.pauses[in.Target()]:
			s.pass(v)
			if in.Op == ir.OpContinue {
				s.Continue(s.Label(in.Target()))
			} else {
				s.Break(s.Label(in.Target()))
			}
		default:
			return false
		}
		return true
	}
	return s.Run()
}

type scheduler struct {
	*ir.Rewriter
	setting abi.Arrangement
	scratch *abi.Scratch

	// By old value.
	pauses    []bool     // the pauses, and the constructs around them within the ir.EachItem loop
	stretchOf []ir.Value // the last bracket or pause before it that is not in a stretch; None outside the loop
	kept      []bool     // another stretch uses it
	cells     []int64    // where it is kept

	subgroup        ir.Value // the first local id
	state           int64
	target, allowed ir.Value // variables: the pause being walked to, or 0; how many more may be passed
	turnEnd         ir.Label
}

func (s *scheduler) findStretches() {
	f, n := s.Src, s.Src.Len()
	s.pauses, s.stretchOf, s.kept = make([]bool, n), make([]ir.Value, n), make([]bool, n)
	parents, each := f.Parents(), ir.None
	for v := range n {
		switch in := f.At(v); {
		case in.IsEachItem():
			each, s.pauses[v] = v, true
		case in.Op == ir.OpBarrier:
			for c := v; !s.pauses[c]; c = parents[c] {
				s.pauses[c] = true
			}
		}
	}
	for v, stretch := f.Body(each), each; each != ir.None && v < f.End(each); v++ {
		in := f.At(v)
		for _, a := range f.Operands(v) {
			s.kept[a] = s.kept[a] || s.stretchOf[a] != ir.None && (s.stretchOf[a] != stretch || s.pauses[v] && in.Op == ir.OpIf)
		}
		switch {
		case s.pauses[v], (in.Op == ir.OpElse || in.Op == ir.OpEnd) && s.pauses[in.Construct()]:
			stretch = v
		case (in.Op.IsReceiver()) && s.pauses[in.Construct()]:
			s.stretchOf[v] = v
		case !in.Op.IsFloating():
			s.stretchOf[v] = stretch
		}
	}
}

// cell returns the address of the sub-group's element of an array, which is allocated if its place is 0.
func (s *scheduler) cell(array *int64) ir.Value {
	const bytesPerLane = 8
	if *array == 0 {
		*array = s.scratch.Allocate(s.setting.PaddedGroupSize()*bytesPerLane, 1)
	}
	return s.PtrOffset(s.PtrAdd(s.Arg(0), s.BinaryInt(ir.OpMul, s.subgroup, bytesPerLane)), *array)
}

func (s *scheduler) setState(state int64) {
	putValue(s.Builder, s.cell(&s.state), s.Int(ir.I32, state))
}

func (s *scheduler) eachSubgroup(body func()) {
	count(s.Builder, span{s.Int(ir.I32, 0), groupSize(s.Builder, s.setting, 0)}, int64(s.setting.Lanes), func(first ir.Value) {
		s.subgroup = first
		body()
	})
}

// schedule gives each sub-group a turn, round after round. Those at a barrier
// sit out until a round has left none waiting in a loop.
func (s *scheduler) schedule(each ir.Value) {
	s.eachSubgroup(func() { s.setState(notStarted) })
	rounds := s.Loop(ir.UnrollNever, s.Truth(false))
	barrierOpen, highest := s.Param(rounds, 0), newVariable(s.Builder, s.Int(ir.I32, finished))
	length := int64(turnLength)
	if s.setting.Strategy == abi.ShortTurns {
		length = 1
	}
	s.eachSubgroup(func() {
		state := takeValue(s.Builder, s.cell(&s.state), ir.I32)
		s.turnEnd = s.Block()
		s.BreakIf(s.Compare(ir.OpLeS, state, s.Select(barrierOpen, s.Int(ir.I32, finished), s.Int(ir.I32, -1))), s.turnEnd)
		s.target, s.allowed = newVariable(s.Builder, s.Unary(ir.OpAbs, state)), newVariable(s.Builder, s.Int(ir.I32, length))
		s.Set(each+1, s.subgroup)
		s.SetLabel(each, s.Block())
		s.region(s.Src.Body(each), s.Src.End(each))
		s.End()
		s.setState(finished)
		s.End()
		s.Store(highest, s.Binary(ir.OpMaxS, s.Load(ir.I32, highest, 1, 0), takeValue(s.Builder, s.cell(&s.state), ir.I32)), 1, 0)
	})
	state := s.Load(ir.I32, highest, 1, 0)
	s.BreakIf(s.CompareInt(ir.OpEq, state, finished), rounds)
	s.Continue(rounds, s.CompareInt(ir.OpLtS, state, 0))
	s.End()
}

// region translates stretches, and the pauses and constructs between them.
func (s *scheduler) region(from, to ir.Value) {
	f := s.Src
	for from < to && s.Reachable() {
		stop := from
		for stop < to && !s.pauses[stop] {
			stop = f.Next(stop)
		}
		if stop == to { // past the last pause, nobody is walking
			s.stretch(from, to)
			return
		}
		target := s.Load(ir.I32, s.target, 1, 0)
		s.If(s.CompareInt(ir.OpEq, target, 0))
		s.stretch(from, stop)
		s.End()
		from = f.Next(stop)
		s.If(s.CompareInt(ir.OpLtS, target, int64(from)))
		if f.Op(stop) == ir.OpBarrier {
			s.pause(stop, target)
		} else {
			s.construct(stop)
		}
		s.End()
	}
	s.Unreachable()
}

func (s *scheduler) pause(v, target ir.Value) {
	s.If(s.CompareInt(ir.OpEq, target, 0))
	if s.Src.IsConst(s.Src.At(v).Args[0], atBarrier) {
		s.setState(-int64(v))
		s.Break(s.turnEnd)
	} else {
		left := s.BinaryInt(ir.OpAdd, s.Load(ir.I32, s.allowed, 1, 0), -1)
		s.Store(s.allowed, left, 1, 0)
		s.If(s.CompareInt(ir.OpEq, left, 0))
		s.setState(int64(v))
		s.Break(s.turnEnd)
		s.End()
	}
	s.End()
	s.Store(s.target, s.Int(ir.I32, 0), 1, 0)
}

func (s *scheduler) construct(c ir.Value) {
	f := s.Src
	switch from := f.Body(c); f.Op(c) {
	case ir.OpIf:
		s.fetch(f.At(c).Args[0])
		s.Open(c)
		s.region(from, f.Else(c))
		s.Else()
		s.region(f.Else(c)+1, f.End(c))
	case ir.OpLoop:
		s.SetLabel(c, s.Loop(ir.UnrollNever))
		s.region(from, f.End(c))
	default:
		s.Open(c)
		s.region(from, f.End(c))
	}
	s.End()
}

// stretch translates instructions without a pause, and starts the loop that may follow them.
func (s *scheduler) stretch(from, to ir.Value) {
	f, inputsEnd := s.Src, to
	if f.Op(to) == ir.OpLoop {
		inputsEnd++
	}
	for v := from; v < inputsEnd; v++ {
		for _, a := range f.Operands(v) {
			if a < from {
				s.fetch(a)
			}
		}
	}
	for v := from; v < to && s.Reachable(); v = f.Next(v) {
		s.Range(v, f.Next(v))
		defined := v
		if f.Op(v).Opens() {
			defined = f.End(v) + 1
		}
		for ; defined < f.Next(v) && s.Reachable(); defined++ {
			if s.kept[defined] && !f.IsConstVector(defined) {
				putValue(s.Builder, s.cell(&s.cells[defined]), s.Get(defined))
			}
		}
	}
	if f.Op(to) == ir.OpLoop && s.Reachable() {
		s.pass(to)
	}
}

// fetch makes a value from an earlier stretch available.
func (s *scheduler) fetch(v ir.Value) {
	switch {
	case !s.kept[v]:
	case s.Src.IsConstVector(v): // a shuffle needs to see it
		s.Copy(v)
	default:
		s.Set(v, takeValue(s.Builder, s.cell(&s.cells[v]), s.Src.TypeOf(v)))
	}
}

// pass stores what an exit or a loop gives to its receivers.
func (s *scheduler) pass(v ir.Value) {
	for i, a := range s.Src.Operands(v) {
		if to := s.Src.Receiver(v, i); s.kept[to] && s.Src.Op(a) != ir.OpUndef {
			putValue(s.Builder, s.cell(&s.cells[to]), s.Get(a))
		}
	}
}
