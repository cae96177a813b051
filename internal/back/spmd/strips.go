package spmd

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// Programs written for processors give each core one work-item with a long
// loop. In serial code the lanes are free, so they take such a loop's trips,
// a strip at a time, and the loop itself does the last few.

// maxStripWork bounds the instructions that are analysed for strips: all the function's, for each loop.
const maxStripWork = 50_000

// strip is an innermost loop that counts up by one, and whose trips are independent but for sums.
type strip struct {
	*version
	loop, test     ir.Value // the test for the end follows all the work
	counter, bound ir.Value
	less           ir.Op
	steps          map[ir.Value]int64 // of the parameters that count, as the counter does
	sums           []ir.Value         // the other parameters
}

// findStrip returns nil if the loop must run a trip at a time.
func (z *vectoriser) findStrip(loop ir.Value) *strip {
	s := countedLoop(z.src, loop)
	if s == nil {
		return nil
	}
	for v := z.src.Body(loop); v < s.test; v++ {
		if !z.fitsStrip(v, loop) {
			return nil
		}
	}
	for p := loop + 1; p < z.src.Body(loop); p++ {
		if step := s.stepOf(z.src, p); step != 0 {
			s.steps[p] = step
		} else {
			s.sums = append(s.sums, p)
		}
	}
	if slices.ContainsFunc(s.sums, func(p ir.Value) bool { return z.sumOp(s, p) == ir.OpNop }) {
		return nil
	}
	if z.stripWork += int(z.src.Len()); z.stripWork > maxStripWork {
		return nil
	}
	shapes := newShapes(z.src, tiling{lanes: int64(z.c.Lanes), oneItem: true})
	for v := range loop {
		shapes.of[v] = uniform
	}
	for p := loop + 1; p < z.src.Body(loop); p++ {
		if shapes.of[p] = shapes.divergent(); s.steps[p] != 0 {
			shapes.of[p] = shape{kind: affine, stride: s.steps[p]}
		}
	}
	shapes.solve(z.src.Body(loop), s.test)
	s.version = &version{shapes: shapes, tile: tile{1, 1}, clusters: shapes.findClusters(z.c.opts)}
	if !s.suitsVectors(z.c.opts) {
		return nil
	}
	return s
}

// countedLoop recognises a rotated loop that counts up by one.
func countedLoop(f *ir.Func, loop ir.Value) *strip {
	back := f.Terminator(f.End(loop))
	end := back - 1
	for f.Op(end).IsFloating() {
		end--
	}
	if f.Op(back) != ir.OpContinue || f.At(back).Link != loop || f.Op(end) != ir.OpEnd || f.Op(f.At(end).Link) != ir.OpIf {
		return nil
	}
	test := f.At(end).Link
	leave, stay, cond := bareArm(f, test), bareArm(f, f.Else(test)), f.At(f.At(test).Args[0])
	if leave == ir.None || f.At(leave).Link > loop || stay == ir.None || f.At(stay).Link != test || cond.Op < ir.OpLtS || cond.Op > ir.OpLeU {
		return nil
	}
	bound, next := cond.Args[0], f.At(cond.Args[1])
	counter := f.At(next.Args[0])
	if bound > loop && !f.Op(bound).IsFloating() || next.Op != ir.OpAdd || !f.IsConst(next.Args[1], 1) ||
		counter.Op != ir.OpParam || counter.Link != loop || f.Operands(back)[counter.Imm] != cond.Args[1] {
		return nil
	}
	s := &strip{loop: loop, test: test, counter: next.Args[0], bound: bound, less: ir.OpLtS, steps: map[ir.Value]int64{}}
	if cond.Op >= ir.OpLtU {
		s.less = ir.OpLtU
	}
	return s
}

func (z *vectoriser) fitsStrip(v, loop ir.Value) bool {
	switch in := z.src.At(v); in.Op {
	case ir.OpNop, ir.OpBlock, ir.OpIf, ir.OpElse, ir.OpEnd, ir.OpResult:
		return true
	case ir.OpBreak:
		return in.Link > loop
	case ir.OpLoad, ir.OpStore:
		return in.Flags&ir.FlagVolatile == 0
	case ir.OpCall: // as of the library's rare paths
		onlyComputes := !slices.ContainsFunc(z.src.Operands(v), func(a ir.Value) bool { return z.src.TypeOf(a).IsPtr() })
		z.c.lowered.Walk(int(in.Imm), func(in *ir.Inst) {
			onlyComputes = onlyComputes && in.Op != ir.OpIntToPtr && (!in.Type.IsPtr() || in.Type == ir.PtrPrivate || in.Type == ir.PtrConstant)
		})
		return onlyComputes
	default:
		return in.Op.IsPure() || in.Op.IsFloating()
	}
}

// nextOf returns what a parameter is in the next trip.
func (s *strip) nextOf(f *ir.Func, param ir.Value) ir.Value {
	return f.Operands(f.Terminator(f.End(s.loop)))[f.At(param).Imm]
}

// stepOf returns the small constant that each trip adds to a parameter, or 0.
func (s *strip) stepOf(f *ir.Func, param ir.Value) int64 {
	const maxStep = 256
	next := f.At(s.nextOf(f, param))
	if next.Op != ir.OpAdd || next.Args[0] != param {
		return 0
	}
	if step, _ := f.ConstInt(next.Args[1]); step >= -maxStep && step <= maxStep {
		return step
	}
	return 0
}

// sumOp returns the operation by which a parameter gathers terms in any order, and which is its only use; else OpNop.
// A sum of floats never counts, even with FlagReassociate: it would differ from that of code without strips.
func (z *vectoriser) sumOp(s *strip, param ir.Value) ir.Op {
	f := z.src
	next := s.nextOf(f, param)
	usesOfNext := 0
	for v := next; v < f.End(s.loop); v++ {
		if slices.Contains(f.Operands(v), next) && (v <= s.test || f.Op(v) == ir.OpContinue) {
			usesOfNext += len(slices.DeleteFunc(slices.Clone(f.Operands(v)), func(a ir.Value) bool { return a != next }))
		}
	}
	sum, uses := next, int32(1)
	if choice := f.At(next); choice.Op == ir.OpSelect && (choice.Args[1] == param || choice.Args[2] == param) { // only some trips add
		if sum, uses = choice.Args[1]+choice.Args[2]-param, 2; z.uses[sum] != 1 {
			return ir.OpNop
		}
	}
	switch in := f.At(sum); {
	case next < s.loop || z.uses[param] != uses || usesOfNext != 1 || !slices.Contains(f.Operands(sum), param):
	case in.Type.IsInt() && (in.Op == ir.OpAdd || in.Op >= ir.OpAnd && in.Op <= ir.OpXor || in.Op >= ir.OpMinS && in.Op <= ir.OpMaxU):
		return in.Op
	}
	return ir.OpNop
}

// suitsVectors reports whether no access is gathered, and no trip touches what another stores.
func (s *strip) suitsVectors(opts opt.Options) bool {
	const maxAccesses = 64
	f := s.f
	var accesses []ir.Value
	for v := f.Body(s.loop); v < s.test; v++ {
		if op := f.Op(v); op == ir.OpLoad || op == ir.OpStore {
			accesses = append(accesses, v)
		}
	}
	return len(accesses) <= maxAccesses && !slices.ContainsFunc(accesses, func(v ir.Value) bool {
		address, _ := s.addressShape(v)
		if s.accessCost(v) == scatteredCost || f.At(v).Flags&ir.FlagExclusive != 0 && !address.scalar() {
			return true
		}
		return f.Op(v) == ir.OpStore && slices.ContainsFunc(accesses, func(other ir.Value) bool { return s.mayMeet(v, other, opts) })
	})
}

// mayMeet reports whether a store may touch what an access does in another trip.
func (s *strip) mayMeet(store, other ir.Value, opts opt.Options) bool {
	base, low := analysis.SplitOffset(s.f, s.f.At(store).Args[0])
	otherBase, otherLow := analysis.SplitOffset(s.f, s.f.At(other).Args[0])
	if base != otherBase {
		return mayOverlap(s.f, store, other, opts)
	}
	address, size := s.addressShape(store)
	_, otherSize := s.addressShape(other)
	return address.kind != affine || max(low+size, otherLow+otherSize)-min(low, otherLow) > address.pitch()
}

// runStrips does all whole strips but the last trip, given the loop's first values, and returns those for the rest.
func (z *vectoriser) runStrips(s *strip, inits []ir.Value) []ir.Value {
	f, lanes, bound := z.src, int64(z.c.Lanes), z.copier.Get(s.bound)
	slot := func(param ir.Value) uint64 { return f.At(param).Imm }
	hasRoom := func(at ir.Value) ir.Value {
		return z.Compare(ir.OpLtU, z.Int(z.TypeOf(at), lanes), z.Binary(ir.OpSub, bound, at))
	}
	first := inits[slot(s.counter)]
	long := z.If(z.Binary(ir.OpAnd, z.Compare(s.less, first, bound), hasRoom(first)))
	if z.Reachable() {
		z.note(s.loop, "the loop's trips are the lanes")
		values := slices.Clone(inits)
		for _, p := range s.sums {
			values[slot(p)] = z.splat(z.emptySum(z.sumOp(s, p), inits[slot(p)]))
		}
		loop := z.Loop(ir.UnrollNever, values...)
		outer, mask := z.version, z.mask
		z.version, z.strip, z.mask, z.prefetched = s.version, s, z.everyPart(z.Const(z.maskType(), 1)), nil
		for i := range values {
			z.define(s.loop+1+ir.Value(i), 0, z.Param(loop, i))
		}
		z.sequence(f.Body(s.loop), s.test)
		for p := s.loop + 1; p < f.Body(s.loop); p++ {
			if step := s.steps[p]; step != 0 {
				values[slot(p)] = z.plus(z.first(p, 0), lanes*step)
			} else {
				values[slot(p)] = z.vector(s.nextOf(f, p), 0)
			}
		}
		z.version, z.strip, z.mask, z.prefetched = outer, nil, mask, nil
		z.BreakIf(z.Not(hasRoom(values[slot(s.counter)])), loop, values...)
		z.Continue(loop, values...)
		values = z.End()
		for _, p := range s.sums {
			laneOf, total := z.spill(0, values[slot(p)]), inits[slot(p)]
			for lane := range lanes {
				total = z.Binary(z.sumOp(s, p), total, laneOf(z.Int(ir.I32, lane)))
			}
			values[slot(p)] = total
		}
		z.Break(long, values...)
	}
	z.Else()
	z.Break(long, inits...)
	return z.End()
}

// emptySum returns a term that would not change a sum.
func (z *vectoriser) emptySum(op ir.Op, sum ir.Value) ir.Value {
	if op == ir.OpAdd || op == ir.OpXor {
		return z.Const(z.TypeOf(sum), 0)
	}
	return sum
}
