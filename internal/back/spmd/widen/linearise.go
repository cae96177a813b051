package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// This file turns divergent control flow into masks and leaves uniform control
// flow alone, which in structured code is the partial linearisation of Moll
// and Hack (2018). An exit to a masked construct adds its lanes, and their
// values, to the construct's variables; when no lane is left running, control
// skips to the end of the innermost masked region. So some lane is always
// running, and a uniform access needs no test. The variables are promoted to
// SSA values afterwards.
//
//	if %c { A } else { B }   =>   mask = entry & %c; A;  mask = entry & !%c; B;  mask = entry

// construct is a construct being translated.
type construct struct {
	label ir.Label
	// Variables: the lanes that have left, or that go on; the same for continues.
	left, continued meeting
	entryMask       partValues // variables: the lanes at the head of a masked loop
}

// meeting is where masked exits leave their lanes and values.
type meeting struct {
	mask   partValues
	values []partValues
}

func (z *vectoriser) maskType() ir.Type { return z.wideType(ir.Bool) }

func (z *vectoriser) read(variable ir.Value, t ir.Type) ir.Value { return z.Load(t, variable, 1, 0) }

func (z *vectoriser) write(variable, x ir.Value) { z.Store(variable, x, 1, 0) }

// newVariable is called where the variable's life begins, so that promotion carries it no further out.
func newVariable(b *ir.Builder, initial ir.Value) ir.Value {
	variable := b.NewVariable()
	b.Store(variable, initial, 1, 0)
	return variable
}

func (z *vectoriser) newMasks(initial partValues) (variables partValues) {
	for part := range z.Parts() {
		variables[part] = newVariable(z.Builder, initial[part])
	}
	return variables
}

func (z *vectoriser) readMasks(variables partValues) {
	for part := range z.Parts() {
		z.mask[part] = z.read(variables[part], z.maskType())
	}
}

func (z *vectoriser) writeMasks(variables partValues) {
	for part := range z.Parts() {
		z.write(variables[part], z.mask[part])
	}
}

func (z *vectoriser) everyPart(x ir.Value) (values partValues) {
	for part := range values {
		values[part] = x
	}
	return values
}

func (z *vectoriser) newMeeting(first, stop ir.Value) meeting {
	m := meeting{mask: z.newMasks(z.everyPart(z.Const(z.maskType(), 0))), values: make([]partValues, stop-first)}
	for v := first; v < stop; v++ {
		for part := range z.Owners(z.Of[v].Dims) {
			m.values[v-first][part] = newVariable(z.Builder, z.Undef(z.formType(v)))
		}
	}
	return m
}

// maskFor returns the running lanes of all the parts that share a part's value.
func (z *vectoriser) maskFor(dims shape.Dims, owner int) ir.Value {
	mask := z.mask[owner]
	for part := owner + 1; part < z.Parts(); part++ {
		if z.Owner(dims, part) == owner {
			mask = z.Binary(ir.OpOr, mask, z.mask[part])
		}
	}
	return mask
}

func (z *vectoriser) any(mask ir.Value) ir.Value { return z.Convert(ir.OpAnyLane, ir.Bool, mask) }

func (z *vectoriser) all(mask ir.Value) ir.Value { return z.Convert(ir.OpAllLanes, ir.Bool, mask) }

func (z *vectoriser) skipIfIdle() { z.BreakIf(z.Not(z.any(z.maskFor(0, 0))), z.skip) }

// passed returns what an exit or loop gives to its receivers, in their forms.
func (z *vectoriser) passed(v ir.Value) (values []ir.Value) {
	for i, a := range z.src.Operands(v) {
		to := z.src.Receiver(v, i)
		for part := range z.Owners(z.Of[to].Dims) {
			values = append(values, z.given(v, a, to, part))
		}
	}
	return values
}

// given returns an operand of an exit or loop in its receiver's form.
func (z *vectoriser) given(giver, operand, to ir.Value, part int) ir.Value {
	if p := z.PackOf(to); p != nil {
		return z.inputVector(p, p.InputFrom(giver), to, part)
	}
	return z.inShapeOf(operand, to, part)
}

// receive defines a construct's parameters or results, from values in the order that passed gives.
func (z *vectoriser) receive(first, stop ir.Value, next func() ir.Value) {
	for v := first; v < stop && z.Reachable(); v++ {
		for part := range z.Owners(z.Of[v].Dims) {
			if z.PackOf(v) != nil {
				z.definePacked(v, part, next())
			} else {
				z.define(v, part, next())
			}
		}
	}
}

func (z *vectoriser) exit(v ir.Value) {
	in := z.src.At(v)
	target := z.constructs[in.Target()]
	switch {
	case z.IsMaskedExit(v) && in.Op == ir.OpContinue:
		z.arrive(v, &target.continued)
	case z.IsMaskedExit(v):
		z.arrive(v, &target.left)
	case in.Op == ir.OpContinue:
		if z.Flow[in.Target()] != 0 {
			z.writeMasks(target.entryMask)
		}
		z.Continue(target.label, z.passed(v)...)
	default:
		if z.Leaks(in.Target()) {
			z.writeMasks(target.left.mask)
		}
		z.Break(target.label, z.passed(v)...)
	}
}

// arrive leaves the running lanes and their values at a meeting. No lane is running then.
func (z *vectoriser) arrive(exit ir.Value, m *meeting) {
	for i, a := range z.src.Operands(exit) {
		to := z.src.Receiver(exit, i)
		if z.src.Op(a) == ir.OpUndef && z.PackOf(to) == nil {
			continue
		}
		for part := range z.Owners(z.Of[to].Dims) {
			x, variable := z.given(exit, a, to, part), m.values[i][part]
			if z.Of[to].IsVector() {
				x = z.Select(z.maskOf(to, z.Of[to].Dims, part), x, z.read(variable, z.TypeOf(x)))
			}
			z.write(variable, x)
		}
	}
	for part := range z.Parts() {
		z.write(m.mask[part], z.Binary(ir.OpOr, z.read(m.mask[part], z.maskType()), z.mask[part]))
	}
	z.Break(z.skip)
}

// gathered returns the values that the exits have left at a meeting.
func (z *vectoriser) gathered(m *meeting, first ir.Value) (values []ir.Value) {
	for i, variables := range m.values {
		v := first + ir.Value(i)
		for part := range z.Owners(z.Of[v].Dims) {
			values = append(values, z.read(variables[part], z.formType(v)))
		}
	}
	return values
}

// maskedRegion translates a region that ends when no lane is left in it.
func (z *vectoriser) maskedRegion(body func()) {
	outer := z.skip
	z.skip = z.Block()
	body()
	z.End()
	z.skip = outer
}

func (z *vectoriser) construct(c ir.Value) {
	f, k := z.src, &construct{}
	z.constructs[c] = k
	entry, isMasked := z.mask, z.IsMasked(c)
	first, stop := f.End(c)+1, f.Next(c)
	if isMasked {
		k.left = z.newMeeting(first, stop)
	} else if z.Leaks(c) {
		k.left.mask = z.newMasks(entry)
	}

	var results []ir.Value
	switch {
	case f.Op(c) == ir.OpIf && !z.IsGuard(c) && !z.Of[f.At(c).Cond()].IsUniform():
		z.likelyOrDivergentIf(c)
	case f.Op(c) == ir.OpLoop && !f.At(c).IsEachItem():
		results = z.loop(c, k)
	case isMasked:
		z.maskedRegion(func() { z.uniformConstruct(c, k) })
	default:
		results = z.uniformConstruct(c, k)
	}

	if isMasked {
		results = z.gathered(&k.left, first)
	}
	// All the lanes that entered go on together, unless some have left for an outer construct.
	z.mask = entry
	if z.Leaks(c) {
		z.readMasks(k.left.mask)
		if isMasked {
			z.skipIfIdle()
		}
	}
	z.receive(first, stop, func() (x ir.Value) {
		x, results = results[0], results[1:]
		return x
	})
}

// uniformConstruct translates a block, or an if that all lanes take the same way, as itself.
func (z *vectoriser) uniformConstruct(c ir.Value, k *construct) []ir.Value {
	f, entry := z.src, z.mask
	if f.Op(c) != ir.OpIf {
		k.label = z.Block()
		z.sequence(c+1, f.End(c))
		return z.End()
	}
	if z.IsGuard(c) {
		k.label = z.If(z.passGuard(c))
	} else if f.At(c).IsLikely() {
		k.label = z.IfLikely(z.first(f.At(c).Cond(), 0))
	} else {
		k.label = z.If(z.first(f.At(c).Cond(), 0))
	}
	z.sequence(c+1, f.Else(c))
	z.Else()
	z.mask = entry
	z.sequence(f.Else(c)+1, f.End(c))
	return z.End()
}

// maxUnskippedCost is the cost of the largest arm that is run without first
// asking whether any lane wants it.
const maxUnskippedCost = 10

// likelyOrDivergentIf gives a likely if's first arm a copy without masks, for when all the lanes take it.
func (z *vectoriser) likelyOrDivergentIf(c ir.Value) {
	f, entry := z.src, z.mask
	if !f.At(c).IsLikely() || !z.allRunning() {
		z.divergentIf(c)
		return
	}
	z.IfLikely(z.holdsForAll(f.At(c).Cond(), true))
	z.maskedRegion(func() { z.sequence(c+1, f.Else(c)) })
	z.Else()
	z.mask = entry
	z.withoutNotes(func() { z.divergentIf(c) })
	z.End()
}

func (z *vectoriser) divergentIf(c ir.Value) {
	f, entry := z.src, z.mask
	z.note(c, "branch diverges")
	// The arm that may be skipped goes second, so that blending its results is skipped with it.
	arms := [...][2]ir.Value{{c + 1, f.Else(c)}, {f.Else(c) + 1, f.End(c)}}
	swap := !z.isCheap(arms[0][0], arms[0][1]) && analysis.BareArm(f, c, false) != ir.None
	if swap {
		arms[0], arms[1] = arms[1], arms[0]
	}
	var taken partValues
	for part := range z.Parts() {
		taken[part] = z.vector(f.At(c).Cond(), part)
		if swap {
			taken[part] = z.Not(taken[part])
		}
	}
	for _, arm := range arms {
		for part := range z.Parts() {
			z.mask[part] = z.Binary(ir.OpAnd, entry[part], taken[part])
			taken[part] = z.Not(taken[part])
		}
		z.maskedRegion(func() {
			if !z.isCheap(arm[0], arm[1]) {
				z.skipIfIdle()
			}
			z.maskedSequence(arm[0], arm[1])
		})
	}
}

// isCheap reports whether a region may run with no lanes, and costs less than a branch.
func (z *vectoriser) isCheap(from, to ir.Value) bool {
	f, cost := z.src, 0
	for v := from; v < to && cost <= maxUnskippedCost; v++ {
		switch in := f.At(v); {
		case in.Op.IsInert() || in.Op.IsExit():
		case in.Op.IsPure():
			cost += opt.Cost(in.Op)
		case in.Op == ir.OpLoad && z.IsContiguous(v):
			cost += 2
		default:
			return false
		}
	}
	return cost <= maxUnskippedCost
}

// loop goes round until no lane is left in it.
func (z *vectoriser) loop(c ir.Value, k *construct) []ir.Value {
	f := z.src
	if z.Flow[c] != 0 {
		k.entryMask = z.newMasks(z.mask)
	}
	stepCounters, stepWalks := z.keepCountersApart(c), z.openWalks(c)
	k.label = z.Loop(ir.UnrollNever, z.passed(c)...)
	params := 0
	z.receive(c+1, f.Body(c), func() ir.Value {
		params++
		return z.Param(k.label, params-1)
	})
	stepCounters()
	stepWalks()
	if z.waiting != nil && z.waiting[c] {
		z.pause(whileWaiting)
	}
	if z.Flow[c] != 0 {
		z.readMasks(k.entryMask)
	}
	if !z.IsMasked(c) {
		z.sequence(f.Body(c), f.End(c))
		return z.End()
	}
	z.note(c, "loop diverges")
	if z.Flow[c]&shape.MaskedContinue != 0 {
		k.continued = z.newMeeting(c+1, f.Body(c))
	}
	z.maskedRegion(func() { z.maskedSequence(f.Body(c), f.End(c)) })
	if z.Flow[c]&shape.MaskedContinue != 0 {
		z.readMasks(k.continued.mask)
		z.BreakIf(z.Not(z.any(z.maskFor(0, 0))), k.label)
		z.writeMasks(k.entryMask)
		z.Continue(k.label, z.gathered(&k.continued, c+1)...)
	}
	return z.End()
}
