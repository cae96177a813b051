package lower

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// SplitAtBarriers returns a function for a whole work-group. It needs private arrays in scratch memory.
// Constructs that hold a barrier run once for the group. The instructions between them are a
// phase, and go in an ir.EachItem loop: its end does the barrier's job. With no barrier there is one phase.
//
//	loop { A; barrier; B }   =>   loop { each { A }; each { B } }
//
// A value that a later phase needs is computed once if uniform, computed again
// if it follows cheaply from the ids, and else kept in an array.
//
// Work-items may leave a group-level construct at different times, as with a
// return before a barrier. Each then notes what it waits for, and sits out the
// phases until the group gets there: masks, one level up.
//
// The map gives the strides that values loaded from those arrays had.
func SplitAtBarriers(f *ir.Func, a abi.Arrangement, scratch *abi.Scratch) (*ir.Func, map[ir.Value]int64) {
	r := ir.NewRewriter(f)
	if !a.Barriers || a.Turns { // sub-groups that take turns pause at the barriers instead
		r.Loop(ir.EachItem)
		r.Range(1, f.Terminator(f.Len()))
		r.End()
		return r.Finish(), nil
	}
	// A value is uniform here only if the whole group shares it.
	structure := analysis.Of(f)
	t := shape.TilingOf(a, shape.AlignmentsOf(structure, a.Setting), shape.OneVector)
	for dim := range t.IDDims {
		t.IDDims[dim] = shape.Across | shape.Down
	}
	s := &splitter{Rewriter: r, Shapes: shape.Analyse(structure, t), arrangement: a, scratch: scratch, strides: map[ir.Value]int64{}, skip: -1}
	s.survey()
	s.Visit = s.visitInPhase
	s.active = s.NewVariable()
	if s.anyWaits {
		s.waits = s.newArray(ir.I32)
		s.openPhase(ir.None)
		s.waitFor(ir.None)
		s.closePhase()
	}
	s.sequence(1, f.Len())
	return s.Finish(), s.strides
}

type splitter struct {
	*ir.Rewriter
	*shape.Shapes
	arrangement abi.Arrangement
	scratch     *abi.Scratch
	strides     map[ir.Value]int64
	crossing

	inPhase     bool
	phaseLabel  ir.Label
	phaseNumber int32
	exported    []ir.Value // uniform values that the open phase has stored
	parked      bool       // the open phase has made some work-item wait

	skip    ir.Label // where the group goes when all of it waits; -1 if none can
	mayWait bool
	waits   int64    // the array of what each work-item waits for
	active  ir.Value // a variable: some work-item has come through the last phase
}

func (s *splitter) element(array int64, t ir.Type) ir.Value {
	index := placeInGroup(s.Builder, s.arrangement)
	return s.PtrOffset(s.PtrAdd(workspace(s.Builder), s.BinaryInt(ir.OpMul, index, int64(t.Size()))), array)
}

func (s *splitter) newArray(t ir.Type) int64 {
	return s.scratch.Allocate(s.arrangement.PaddedGroupSize()*int64(t.Size()), 1)
}

func (s *splitter) waitingFor() ir.Value {
	return s.Load(ir.I32, s.element(s.waits, ir.I32), 4, ir.FlagExclusive)
}

func (s *splitter) waitFor(place ir.Value) {
	s.Store(s.element(s.waits, ir.I32), s.Int(ir.I32, int64(place)), 4, ir.FlagExclusive)
}

// openPhase starts a loop over the work-items that wait for a place; for None, those that do not wait.
func (s *splitter) openPhase(place ir.Value) {
	if s.inPhase {
		return
	}
	s.Store(s.active, s.Truth(false), 1, 0)
	s.inPhase, s.phaseLabel = true, s.Loop(ir.EachItem)
	s.phaseNumber++
	if s.mayWait {
		s.BreakIf(s.CompareInt(ir.OpNe, s.waitingFor(), int64(place)), s.phaseLabel)
	}
}

// closePhase ends the loop, and lets the group read the uniform values that it has stored.
func (s *splitter) closePhase() {
	if !s.inPhase {
		return
	}
	if s.parked {
		s.Store(s.active, s.Truth(true), 1, 0)
	}
	s.End()
	s.inPhase = false
	if s.parked {
		s.parked, s.mayWait = false, true
		s.BreakIf(s.Not(s.Load(ir.Bool, s.active, 1, 0)), s.skip)
	}
	for _, v := range s.exported {
		s.Set(v, s.Load(s.Src.TypeOf(v), s.variables[v], 1, 0))
		s.shared[v] = true
	}
	s.exported = s.exported[:0]
}

// resume wakes the work-items that wait for a place, and returns whether there are any.
func (s *splitter) resume(place ir.Value) ir.Value {
	s.openPhase(place)
	s.waitFor(ir.None)
	s.Store(s.active, s.Truth(true), 1, 0)
	s.closePhase()
	return s.Load(ir.Bool, s.active, 1, 0)
}

// sequence translates a region of a group-level construct.
func (s *splitter) sequence(from, to ir.Value) {
	f := s.Src
	for v := from; v < to && s.Reachable(); {
		stop := v
		for !s.groupLevel[stop] {
			stop = f.Next(stop)
		}
		s.stretch(v, stop)
		if !s.Reachable() { // no work-item gets this far
			s.closePhase()
			break
		}
		s.Pos = f.At(stop).Pos
		switch op := f.Op(stop); {
		case op.Opens():
			s.construct(stop)
		case op.IsExit():
			s.exit(stop)
		default:
			s.closePhase()
		}
		if f.Op(stop).IsTerminator() {
			break
		}
		v = f.Next(stop)
	}
}

// stretch translates instructions without a barrier, leaving their loop open.
func (s *splitter) stretch(from, to ir.Value) {
	f, agreements := s.Src, map[ir.Value]agreement{}
	for v := from; v < to; v++ {
		switch {
		case s.hoisted[v]:
			s.Copy(v)
			s.shared[v] = true
		case s.mustAgree(v):
			agreements[v] = s.newAgreement(v)
		}
	}
	for v := from; v < to && s.Reachable(); v = f.Next(v) {
		if op := f.Op(v); op.IsInert() || s.hoisted[v] || s.repeatable[v] {
			continue
		}
		s.openPhase(ir.None)
		// Inputs are fetched outside any construct, so that all the rest of the phase can see them.
		next := f.Next(v)
		for inner := v; inner < next; inner++ {
			for _, a := range f.Operands(inner) {
				if a < v {
					s.fetch(a)
				}
			}
		}
		s.Range(v, next)
		defined := v
		if f.Op(v).Opens() {
			defined = f.End(v) + 1
		}
		for ; defined < next && s.Reachable(); defined++ {
			s.fetchedIn[defined] = s.phaseNumber
			if s.mustAgree(defined) {
				s.agree(defined, agreements[defined])
			}
			if s.needed[defined] {
				s.export(defined)
			}
		}
	}
}

// visitInPhase deals with an exit from inside a phase to a group-level construct.
func (s *splitter) visitInPhase(v ir.Value) bool {
	in := s.Src.At(v)
	if !in.Op.IsExit() || !s.groupLevel[in.Target()] {
		return false
	}
	s.pass(v, false)
	s.pass(v, true)
	if !s.direct[in.Target()] {
		s.waitFor(s.waitPlace(v))
		s.parked = true
	}
	s.Break(s.phaseLabel)
	return true
}

// waitPlace names what the work-items that take a masked exit wait for.
func (s *splitter) waitPlace(exit ir.Value) ir.Value {
	if in := s.Src.At(exit); in.Op == ir.OpContinue {
		return in.Target()
	}
	return s.Src.End(s.Src.At(exit).Target())
}

// exit translates an exit that is at group level.
func (s *splitter) exit(v ir.Value) {
	in := s.Src.At(v)
	s.pass(v, false)
	waits := s.IsMaskedExit(v) && !s.direct[in.Target()]
	if waits {
		s.openPhase(ir.None)
		s.waitFor(s.waitPlace(v))
	}
	s.closePhase()
	s.mayWait = s.mayWait || waits
	s.pass(v, true)
	switch {
	case waits:
		s.Break(s.skip)
	case in.Op == ir.OpContinue:
		s.Continue(s.Label(in.Target()))
	default:
		s.Break(s.Label(in.Target()))
	}
}

// maskedRegion translates a region that all work-items leave by waiting.
func (s *splitter) maskedRegion(from, to, anyActive ir.Value) {
	outer := s.skip
	s.skip = s.Block()
	s.BreakIf(s.Not(anyActive), s.skip)
	s.sequence(from, to)
	s.End()
	s.skip, s.mayWait = outer, true
}

// construct translates one that holds a barrier.
func (s *splitter) construct(c ir.Value) {
	f, in := s.Src, s.Src.At(c)
	waitedBefore := s.mayWait || s.parked
	isMasked := s.IsMasked(c) && !s.direct[c]
	divergent := in.Op == ir.OpIf && !s.Of[in.Args[0]].IsUniform()
	if in.Op == ir.OpLoop {
		s.pass(c, false)
	}
	s.closePhase()
	region := func(from, to ir.Value) {
		if isMasked {
			s.maskedRegion(from, to, s.Truth(true))
		} else {
			s.sequence(from, to)
		}
	}
	switch {
	case divergent: // the group does one arm while the others wait for the else, and then the other arm
		s.openPhase(ir.None)
		s.If(s.fetch(in.Args[0]))
		s.Store(s.active, s.Truth(true), 1, 0)
		s.Else()
		s.waitFor(f.Else(c))
		s.End()
		s.closePhase()
		s.mayWait = true
		s.maskedRegion(c+1, f.Else(c), s.Load(ir.Bool, s.active, 1, 0))
		s.maskedRegion(f.Else(c)+1, f.End(c), s.resume(f.Else(c)))
	case in.Op == ir.OpLoop:
		s.pass(c, true)
		s.mayWait = s.mayWait || s.Flow[c] != 0
		label := s.Loop(ir.UnrollNever)
		s.SetLabel(c, label)
		s.receive(c+1, f.Body(c))
		region(f.Body(c), f.End(c))
		if s.Flow[c]&shape.MaskedContinue != 0 {
			s.BreakIf(s.Not(s.resume(c)), label)
			s.Continue(label)
		}
		s.End()
	case in.Op == ir.OpIf:
		s.Open(c)
		region(c+1, f.Else(c))
		s.Else()
		region(f.Else(c)+1, f.End(c))
		s.End()
	default:
		s.Open(c)
		region(c+1, f.End(c))
		s.End()
	}
	// Those that left early go on from here, unless the kernel ends anyway.
	if isMasked && f.Op(f.Next(c)) != ir.OpReturn {
		if anyActive := s.resume(f.End(c)); s.Leaks(c) {
			s.BreakIf(s.Not(anyActive), s.skip)
		}
	}
	s.mayWait = waitedBefore || s.Leaks(c)
	s.receive(f.End(c)+1, f.Next(c))
}
