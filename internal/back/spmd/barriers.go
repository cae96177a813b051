package spmd

import "github.com/trefoil/trefoil/internal/ir"

// eachItem is the unroll hint of a loop that runs its body once for each
// work-item of the group. A break from it goes on with the next.
const eachItem = ir.UnrollFully + 1

// splitAtBarriers returns a function for a whole work-group. Constructs that
// hold a barrier run once for the group; each run of instructions between them
// goes in an eachItem loop, which does the barrier's job.
//
//	loop { A; barrier; B }   =>   loop { each { A }; each { B } }
//
// A value that a later run needs is computed once if uniform, computed again
// if it follows cheaply from the ids, and else kept in an array.
//
// Work-items may leave a group-level construct at different times, as with a
// return before a barrier. Each then notes what it waits for, and sits out the
// runs until the group gets there: masks, one level up.
//
// The map gives the strides that values loaded from those arrays had.
func (c *compiler) splitAtBarriers(f *ir.Func) (*ir.Func, map[ir.Value]int64) {
	r := ir.NewRewriter(f)
	if !c.Barriers || c.Turns {
		r.Loop(eachItem)
		r.Range(1, f.Terminator(f.Len()))
		r.End()
		return r.Finish(), nil
	}
	t := c.tiling(c.laneDim, tile{1, 1})
	for d := range t.dims {
		t.dims[d] = across | down
	}
	s := &splitter{Rewriter: r, shapes: analyse(f, t), c: c, hints: map[ir.Value]int64{}, skip: -1}
	s.plan()
	s.Visit = s.visitInRun
	s.active = s.NewVariable()
	if s.anyWaits {
		s.waits = s.newArray(ir.I32)
		s.openRun(ir.None)
		s.waitFor(ir.None)
		s.closeRun()
	}
	s.sequence(1, f.Len())
	return s.Finish(), s.hints
}

type splitter struct {
	*ir.Rewriter
	*shapes
	c     *compiler
	hints map[ir.Value]int64
	crossing

	inRun     bool
	runLabel  ir.Label
	runNumber int32
	exported  []ir.Value // uniform values that the open run has stored
	parked    bool       // the open run has made some work-item wait

	skip    ir.Label // where the group goes when all of it waits; -1 if none can
	mayWait bool
	waits   int64    // the array of what each work-item waits for
	active  ir.Value // a variable: some work-item has come through the last run
}

func (s *splitter) element(array int64, t ir.Type) ir.Value {
	index := s.c.placeInGroup(s.Builder)
	return s.PtrOffset(s.PtrAdd(blockAddress(s.Builder), s.BinaryInt(ir.OpMul, index, int64(t.Size()))), array)
}

func (s *splitter) newArray(t ir.Type) int64 {
	return s.c.allocate(s.c.paddedGroupSize()*int64(t.Size()), 1)
}

func (s *splitter) waitingFor() ir.Value {
	return s.Load(ir.I32, s.element(s.waits, ir.I32), 4, ir.FlagExclusive)
}

func (s *splitter) waitFor(place ir.Value) {
	s.Store(s.element(s.waits, ir.I32), s.Int(ir.I32, int64(place)), 4, ir.FlagExclusive)
}

// openRun starts a loop over the work-items that wait for a place; for None, those that do not wait.
func (s *splitter) openRun(place ir.Value) {
	if s.inRun {
		return
	}
	s.Store(s.active, s.Truth(false), 1, 0)
	s.inRun, s.runLabel = true, s.Loop(eachItem)
	s.runNumber++
	if s.mayWait {
		s.BreakIf(s.CompareInt(ir.OpNe, s.waitingFor(), int64(place)), s.runLabel)
	}
}

func (s *splitter) closeRun() {
	if !s.inRun {
		return
	}
	if s.parked {
		s.Store(s.active, s.Truth(true), 1, 0)
	}
	s.End()
	s.inRun = false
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
	s.openRun(place)
	s.waitFor(ir.None)
	s.Store(s.active, s.Truth(true), 1, 0)
	s.closeRun()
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
		s.run(v, stop)
		if !s.Reachable() { // no work-item gets this far
			s.closeRun()
			break
		}
		s.Pos = f.At(stop).Pos
		switch op := f.Op(stop); {
		case op.Opens():
			s.construct(stop)
		case op.IsExit():
			s.exit(stop)
		default:
			s.closeRun()
		}
		if f.Op(stop).IsTerminator() {
			break
		}
		v = f.Next(stop)
	}
}

// run translates instructions without a barrier, leaving their loop open.
func (s *splitter) run(from, to ir.Value) {
	f := s.Src
	for v := from; v < to; v = f.Next(v) {
		if s.hoisted[v] {
			s.Copy(v)
			s.shared[v] = true
		}
	}
	for v := from; v < to && s.Reachable(); v = f.Next(v) {
		if op := f.Op(v); op == ir.OpNop || op.IsFloating() || s.hoisted[v] || s.repeatable[v] {
			continue
		}
		s.openRun(ir.None)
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
			s.fetchedIn[defined] = s.runNumber
			if s.needed[defined] {
				s.export(defined)
			}
		}
	}
}

// visitInRun deals with an exit from inside a run to a group-level construct.
func (s *splitter) visitInRun(v ir.Value) bool {
	in := s.Src.At(v)
	if !in.Op.IsExit() || !s.groupLevel[in.Link] {
		return false
	}
	s.pass(v, false)
	s.pass(v, true)
	if !s.direct[in.Link] {
		s.waitFor(s.waitPlace(v))
		s.parked = true
	}
	s.Break(s.runLabel)
	return true
}

// waitPlace names what the work-items that take a masked exit wait for.
func (s *splitter) waitPlace(exit ir.Value) ir.Value {
	if in := s.Src.At(exit); in.Op == ir.OpContinue {
		return in.Link
	}
	return s.Src.End(s.Src.At(exit).Link)
}

func (s *splitter) exit(v ir.Value) {
	in := s.Src.At(v)
	s.pass(v, false)
	waits := s.isMasked(v) && !s.direct[in.Link]
	if waits {
		s.openRun(ir.None)
		s.waitFor(s.waitPlace(v))
	}
	s.closeRun()
	s.mayWait = s.mayWait || waits
	s.pass(v, true)
	switch {
	case waits:
		s.Break(s.skip)
	case in.Op == ir.OpContinue:
		s.Continue(s.Label(in.Link))
	default:
		s.Break(s.Label(in.Link))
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

func (s *splitter) construct(c ir.Value) {
	f, in := s.Src, s.Src.At(c)
	waitedBefore := s.mayWait || s.parked
	isMasked := s.flow[c]&masked != 0 && !s.direct[c]
	divergent := in.Op == ir.OpIf && !s.of[in.Args[0]].uniform()
	if in.Op == ir.OpLoop {
		s.pass(c, false)
	}
	s.closeRun()
	region := func(from, to ir.Value) {
		if isMasked {
			s.maskedRegion(from, to, s.Truth(true))
		} else {
			s.sequence(from, to)
		}
	}
	switch {
	case divergent:
		s.openRun(ir.None)
		s.If(s.fetch(in.Args[0]))
		s.Store(s.active, s.Truth(true), 1, 0)
		s.Else()
		s.waitFor(f.Else(c))
		s.End()
		s.closeRun()
		s.mayWait = true
		s.maskedRegion(c+1, f.Else(c), s.Load(ir.Bool, s.active, 1, 0))
		s.maskedRegion(f.Else(c)+1, f.End(c), s.resume(f.Else(c)))
	case in.Op == ir.OpLoop:
		s.pass(c, true)
		s.mayWait = s.mayWait || s.flow[c] != 0
		label := s.Loop(ir.UnrollNever)
		s.SetLabel(c, label)
		s.receive(c+1, f.Body(c))
		region(f.Body(c), f.End(c))
		if s.flow[c]&maskedContinue != 0 {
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
	if isMasked && f.Op(f.Next(c)) != ir.OpReturn {
		if anyActive := s.resume(f.End(c)); s.leaks(c) {
			s.BreakIf(s.Not(anyActive), s.skip)
		}
	}
	s.mayWait = waitedBefore || s.leaks(c)
	s.receive(f.End(c)+1, f.Next(c))
}
