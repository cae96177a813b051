package spirv

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes control flow, along the routes that routes.go has found.
//
// Parameters and results pass through variables, which every driver turns back into values. SPIR-V
// cannot leave several loops at once, so such a jump puts a code for its destination in a variable
// and leaves the innermost. After each loop on its way, a test of that variable sends it on.

// openLoop is a SPIR-V loop being written.
type openLoop struct {
	construct    ir.Value
	merge, again spv.ID
	passing      []destination // of the jumps that go further out
}

func (d destination) code() uint32 {
	if d.restarts {
		return 2*uint32(d.construct) + 1
	}
	return 2 * uint32(d.construct)
}

func (e *emitter) label(id spv.ID) {
	e.body.Add(spv.OpLabel, id)
	e.reachable = true
}

// branch ends the current basic block, unless a jump has already.
func (e *emitter) branch(to spv.ID) {
	if e.reachable {
		e.body.Add(spv.OpBranch, to)
		e.reachable = false
	}
}

// selection writes an if. The second arm may be nil.
func (e *emitter) selection(cond spv.ID, yes, no func()) {
	e.selectionWith(spv.SelectionControlNone, cond, yes, no)
}

func (e *emitter) selectionWith(control uint32, cond spv.ID, yes, no func()) {
	merge, first := e.NewID(), e.NewID()
	second := merge
	if no != nil {
		second = e.NewID()
	}
	e.body.Add(spv.OpSelectionMerge, merge, control)
	e.body.Add(spv.OpBranchConditional, cond, first, second)
	e.label(first)
	e.selections++
	yes()
	e.branch(merge)
	if no != nil {
		e.label(second)
		no()
		e.branch(merge)
	}
	e.selections--
	e.label(merge)
}

func (e *emitter) region(from, to ir.Value) {
	f := e.f
	for v := from; v < to; v = f.Next(v) {
		switch in := f.At(v); {
		case in.Op.IsInert() || in.Op == ir.OpUnreachable:
		case in.Op == ir.OpReturn:
			e.leave()
		case in.Op.IsExit():
			e.pass(v)
			if !e.routes.falls[v] {
				e.jump(e.routes.jumps[v])
			}
		case in.Op == ir.OpIf && e.routes.staying[v] != ir.None:
			e.branches(v, to)
			return
		case in.Op.Opens():
			e.construct(v)
			e.receive(f.End(v)+1, f.Next(v))
		default:
			e.ids[v] = e.instruction(v)
		}
	}
}

// branches writes an if, with the instructions from its end up to rest in its staying arm.
func (e *emitter) branches(c, rest ir.Value) {
	f := e.f
	arm := func(start, stop ir.Value) func() {
		return func() {
			e.region(start+1, stop)
			if e.routes.staying[c] == stop {
				e.receive(f.End(c)+1, f.Next(c))
				e.region(f.Next(c), rest)
			}
		}
	}
	control := uint32(spv.SelectionControlNone)
	if f.At(c).IsLikely() { // or the driver would run the rare arm's instructions too, under a predicate
		control = spv.SelectionControlDontFlatten
	}
	e.selectionWith(control, e.value(f.At(c).Cond()), arm(c, f.Else(c)), arm(f.Else(c), f.End(c)))
}

func (e *emitter) construct(c ir.Value) {
	f := e.f
	inside := func() { e.region(f.Body(c), f.End(c)) }
	if f.Op(c) == ir.OpIf {
		inside = func() { e.branches(c, ir.None) }
	}
	if f.Op(c) != ir.OpLoop && !e.routes.wrapped[c] {
		inside()
		return
	}

	if len(e.loops) == maxLoopDepth {
		unsupported(f, "loops that hold a barrier nest more than %d deep", maxLoopDepth-maxHeight)
	}
	control := uint32(spv.LoopControlNone)
	if f.Op(c) == ir.OpLoop {
		e.pass(c)
		// A driver that unrolls a loop with two exits nests its trips.
		if f.At(c).UnrollHint() == ir.UnrollNever || e.selections > maxMovedDepth {
			control = spv.LoopControlDontUnroll
		}
	}
	before := len(e.body)
	header, first := e.NewID(), e.NewID()
	l := &openLoop{construct: c, merge: e.NewID(), again: e.NewID()}
	e.branch(header)
	e.label(header)
	e.body.Add(spv.OpLoopMerge, l.merge, l.again, control)
	e.branch(first)
	e.label(first)
	e.receive(c+1, f.Body(c))
	if e.layout.LoopsLeak && f.Op(c) == ir.OpLoop {
		// A second exit, which is never taken, makes the driver copy values as they leave.
		// Each depth has a test of its own, since the driver would know that of an outer loop to be false.
		impossible := e.Uint(math.MaxUint32 - uint32(len(e.loops)))
		e.selection(e.op(spv.OpIEqual, ir.Bool, e.builtIn(ir.NumGroups, 2), impossible), func() { e.branch(l.merge) }, nil)
	}
	e.loops = append(e.loops, l)
	inside()
	e.loops = e.loops[:len(e.loops)-1]
	if f.Op(c) == ir.OpLoop {
		e.branch(l.again)
	}
	e.branch(l.merge)
	e.label(l.again)
	e.branch(header)
	e.label(l.merge)
	if len(l.passing) > 0 {
		// It is zero already, but saying so lets the driver see through the variable.
		var reset spv.Section
		reset.Add(spv.OpStore, e.pending(), e.Uint(0))
		e.body = slices.Insert(e.body, before, reset...)
		e.passOn(l.passing)
	}
}

// pending returns the variable that holds the code of a jump under way, or zero.
func (e *emitter) pending() spv.ID { return e.variableFor(ir.None, ir.I32) }

func (e *emitter) jump(to destination) {
	switch l := e.loops[len(e.loops)-1]; {
	case l.construct != to.construct:
		e.body.Add(spv.OpStore, e.pending(), e.Uint(to.code()))
		l.notePassing(to)
		e.branch(l.merge)
	case to.restarts:
		e.branch(l.again)
	default:
		e.branch(l.merge)
	}
}

func (l *openLoop) notePassing(to destination) {
	if !slices.Contains(l.passing, to) {
		l.passing = append(l.passing, to)
	}
}

// passOn continues the jumps that have just left a loop.
func (e *emitter) passOn(jumps []destination) {
	l, further := e.loops[len(e.loops)-1], false
	code := e.op(spv.OpLoad, ir.I32, e.pending())
	for _, to := range jumps {
		if to.construct != l.construct {
			l.notePassing(to)
			further = true
			continue
		}
		e.selection(e.op(spv.OpIEqual, ir.Bool, code, e.Uint(to.code())), func() {
			e.body.Add(spv.OpStore, e.pending(), e.Uint(0))
			e.jump(to)
		}, nil)
	}
	if further {
		e.selection(e.op(spv.OpINotEqual, ir.Bool, code, e.Uint(0)), func() { e.branch(l.merge) }, nil)
	}
}

// pass gives the operands of a loop or an exit to their receivers.
func (e *emitter) pass(v ir.Value) {
	for i, a := range e.f.Operands(v) {
		if e.f.Op(a) != ir.OpUndef {
			e.body.Add(spv.OpStore, e.variableFor(e.f.Receiver(v, i), e.f.TypeOf(a)), e.value(a))
		}
	}
}

// receive defines a run of parameters or results.
func (e *emitter) receive(from, to ir.Value) {
	for v := from; v < to; v++ {
		e.ids[v] = e.op(spv.OpLoad, e.f.TypeOf(v), e.variableFor(v, e.f.TypeOf(v)))
	}
}

func (e *emitter) variableFor(v ir.Value, t ir.Type) spv.ID {
	if e.carriers[v] == 0 {
		e.carriers[v] = e.localVariable(e.typeOf(t))
	}
	return e.carriers[v]
}
