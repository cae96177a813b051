package spmd

import "github.com/trefoil/trefoil/internal/ir"

// A guard is a test of the ids that nearly all tiles pass as a whole, such as
// if (i < n), made before anything is written. The fast version of a tile
// assumes that they do, so it needs no masks; a tile that does not starts again
// in the general version.

// bareArm returns the exit that is all of the arm after an if or else, or None.
func bareArm(f *ir.Func, start ir.Value) ir.Value {
	v := start + 1
	for f.Op(v) == ir.OpNop || f.Op(v).IsFloating() {
		v++
	}
	if f.Op(v) != ir.OpBreak {
		return ir.None
	}
	return v
}

func writesWithin(f *ir.Func, from, to ir.Value) bool {
	for v := from; v < to; v++ {
		if f.Op(v).Writes() {
			return true
		}
	}
	return false
}

// findGuards adds the guards of an eachItem loop.
func (s *shapes) findGuards(each ir.Value, guards map[ir.Value]bool) {
	f := s.f
	lastWrite := f.End(each)
	for lastWrite > each && !f.Op(lastWrite).Writes() {
		lastWrite--
	}
	for v := each + 1; v < lastWrite && !f.Op(v).Writes(); v++ {
		switch in := f.At(v); {
		case in.Op == ir.OpLoop && writesWithin(f, v, in.Link):
			return
		case in.Op == ir.OpLoop:
			v = in.Link
		case in.Op != ir.OpIf || s.of[in.Args[0]].uniform():
		case s.isMonotone(in.Args[0], 4) && s.addGuard(v, lastWrite, guards):
		case writesWithin(f, v, in.Link):
			return
		default:
			v = in.Link
		}
	}
}

func (s *shapes) addGuard(c, lastWrite ir.Value, guards map[ir.Value]bool) bool {
	f := s.f
	first, second := bareArm(f, c), bareArm(f, f.Else(c))
	leaves := func(exit ir.Value) bool { return exit != ir.None && f.At(exit).Link != c }
	switch {
	case leaves(first) != leaves(second):
		guards[c] = leaves(second)
	case (first == ir.None) == (second == ir.None):
		return false
	case lastWrite < f.End(c):
		guards[c] = first == ir.None
	case !writesWithin(f, c, f.End(c)): // it may load what is inside an edge, or mend an index that is outside
		guards[c] = s.usuallyHolds(f.At(c).Args[0])
	default:
		return false
	}
	return true
}

// usuallyHolds guesses a monotone condition: ids are past small constants, and short of other bounds.
func (s *shapes) usuallyHolds(cond ir.Value) bool {
	f, in := s.f, s.f.At(cond)
	isSmall := func(bound ir.Value) bool {
		n, constant := f.ConstInt(bound)
		return constant && n < s.lanes
	}
	switch x, y := in.Args[0], in.Args[1]; {
	case s.of[cond].uniform():
		return !f.IsConst(cond, 0)
	case in.Op == ir.OpAnd:
		return s.usuallyHolds(x) && s.usuallyHolds(y)
	case in.Op == ir.OpOr:
		return s.usuallyHolds(x) && !s.of[x].uniform() || s.usuallyHolds(y) && !s.of[y].uniform()
	case in.Op == ir.OpXor:
		return s.usuallyHolds(x) != s.usuallyHolds(y)
	case s.of[y].uniform():
		return !isSmall(y)
	default:
		return isSmall(x) || !s.of[x].uniform()
	}
}

// isMonotone reports whether a condition changes only a few times over the range of ids.
func (s *shapes) isMonotone(cond ir.Value, depth int) bool {
	switch in := s.f.At(cond); {
	case s.of[cond].uniform():
		return true
	case in.Op >= ir.OpLtS && in.Op <= ir.OpLeU:
		return s.followsIDs(in.Args[0], depth) && s.followsIDs(in.Args[1], depth)
	case in.Op >= ir.OpAnd && in.Op <= ir.OpXor:
		return depth > 0 && s.isMonotone(in.Args[0], depth-1) && s.isMonotone(in.Args[1], depth-1)
	}
	return false
}

// followsIDs reports whether a value is a sum of multiples of the ids.
func (s *shapes) followsIDs(v ir.Value, depth int) bool {
	switch in := s.f.At(v); {
	case s.of[v].uniform() || in.Op == ir.OpWorkItem:
		return true
	case in.Op == ir.OpZExt || in.Op == ir.OpSExt || in.Op == ir.OpTrunc:
		return s.followsIDs(in.Args[0], depth)
	case in.Op == ir.OpAdd || in.Op == ir.OpSub || in.Op == ir.OpMul || in.Op == ir.OpShl:
		return depth >= 0 && s.followsIDs(in.Args[0], depth-1) && s.followsIDs(in.Args[1], depth-1)
	}
	return false
}

// passGuard restarts the tile unless all its lanes go the expected way, and returns that way.
func (z *vectoriser) passGuard(c ir.Value) ir.Value {
	cond, expected := z.src.At(c).Args[0], z.guards[c]
	z.note(c, "branch is the same for all lanes of most vectors")
	z.If(z.Not(z.holdsForAll(cond, expected)))
	if z.allRunning() && z.endsWork(c, !expected) {
		z.BreakIf(z.surelyHolds(cond, !expected), z.tileDone)
	}
	z.Break(z.restart)
	z.End()
	return z.Truth(expected)
}

// endsWork reports whether a work-item that goes one way at an if writes nothing more.
func (z *vectoriser) endsWork(c ir.Value, way bool) bool {
	f, arm := z.src, c
	if !way {
		arm = f.Else(c)
	}
	exit := bareArm(f, arm)
	return exit != ir.None && !writesWithin(f, f.End(f.At(exit).Link), f.End(z.loops[c]))
}

// isCompound reports whether a guard's condition is worth taking apart. isMonotone has
// bounded the depth of such logic, but not that of uniform logic, whose terms may be shared.
func (s *shapes) isCompound(cond ir.Value) bool {
	return (s.f.Op(cond) == ir.OpAnd || s.f.Op(cond) == ir.OpOr) && !s.of[cond].uniform()
}

// surelyHolds returns a scalar test that passes only if a condition has a value in the whole tile.
func (z *vectoriser) surelyHolds(cond ir.Value, value bool) ir.Value {
	if in := z.src.At(cond); z.isCompound(cond) {
		op := ir.OpOr
		if (in.Op == ir.OpAnd) == value {
			op = ir.OpAnd
		}
		return z.Binary(op, z.surelyHolds(in.Args[0], value), z.surelyHolds(in.Args[1], value))
	}
	if z.of[cond].scalar() {
		return z.holdsForAll(cond, value)
	}
	if holds := z.holdsAtEnds(cond, value); holds != ir.None {
		return holds
	}
	return z.Truth(false)
}

// holdsAtEnds tests a comparison of a strided value with a bound by its least
// and greatest lanes. For any other condition it returns None.
func (z *vectoriser) holdsAtEnds(cond ir.Value, expected bool) ir.Value {
	in, side := z.src.At(cond), 0
	if in.Op < ir.OpLtS || in.Op > ir.OpLeU {
		return ir.None
	}
	if z.of[in.Args[0]].scalar() {
		side = 1
	}
	moving, bound := in.Args[side], in.Args[1-side]
	if z.of[moving].kind != affine || !z.of[bound].scalar() {
		return ir.None
	}
	// Parts side by side share a base, and so a test.
	type stretch struct {
		base, bound ir.Value
		low, high   int64
	}
	var stretches []stretch
	for part := range z.owners(z.of[cond].dims) {
		l := z.get(moving, part)
		last := l.delta + int64(z.c.Lanes-1)*z.of[moving].stride
		s := stretch{l.base, z.first(bound, part), min(l.delta, last), max(l.delta, last)}
		if n := len(stretches) - 1; n >= 0 && stretches[n].base == s.base && stretches[n].bound == s.bound {
			s.low, s.high, stretches = min(s.low, stretches[n].low), max(s.high, stretches[n].high), stretches[:n]
		}
		if max(-s.low, s.high) > SmallID {
			return ir.None
		}
		stretches = append(stretches, s)
	}
	holds, ordered := z.Truth(true), ir.OpLeS
	if in.Op >= ir.OpLtU {
		ordered = ir.OpLeU
	}
	for _, s := range stretches {
		low, high := z.plus(s.base, s.low), z.plus(s.base, s.high)
		operands := [2]ir.Value{s.bound, s.bound}
		if operands[side] = low; expected == (side == 0) {
			operands[side] = high
		}
		test := z.Compare(in.Op, operands[0], operands[1])
		if !expected {
			test = z.Not(test)
		}
		holds = z.Binary(ir.OpAnd, holds, z.Binary(ir.OpAnd, test, z.Compare(ordered, low, high))) // else it has wrapped
	}
	return holds
}

func (z *vectoriser) holdsForAll(cond ir.Value, expected bool) ir.Value {
	if in := z.src.At(cond); z.isCompound(cond) && (in.Op == ir.OpAnd) == expected {
		return z.Binary(ir.OpAnd, z.holdsForAll(in.Args[0], expected), z.holdsForAll(in.Args[1], expected))
	}
	if !z.of[cond].scalar() && z.allRunning() {
		if holds := z.holdsAtEnds(cond, expected); holds != ir.None {
			return holds
		}
	}
	holds, dims := ir.None, z.of[cond].dims
	for part := range z.owners(dims) {
		x := z.inShapeOf(cond, cond, part)
		if !expected {
			x = z.Not(x)
		}
		if z.TypeOf(x).IsVector() {
			x = z.Binary(ir.OpOr, x, z.Not(z.maskFor(dims, part)))
		}
		if holds != ir.None {
			x = z.Binary(ir.OpAnd, holds, x)
		}
		holds = x
	}
	if z.TypeOf(holds).IsVector() {
		return z.all(holds)
	}
	return holds
}

// narrowToWorkers shrinks the box of an eachItem loop that does nothing but
// under if (id < bound) or if (id == bound). If none is left it breaks from done.
func (z *vectoriser) narrowToWorkers(each ir.Value, box *[3]span, done ir.Label) {
	f := z.src
	c := each + 1
	for !f.Op(c).Opens() && !f.Op(c).Writes() && f.Op(c) != ir.OpSubgroupShuffle && c < f.End(each) {
		c++
	}
	if z.c.Flat || f.Op(c) != ir.OpIf || bareArm(f, f.Else(c)) == ir.None || writesWithin(f, f.End(c), f.End(each)) {
		return
	}
	for _, cond := range conjuncts(f, f.At(c).Args[0]) {
		in := f.At(cond)
		if in.Op != ir.OpEq && (in.Op < ir.OpLtS || in.Op > ir.OpLeU) {
			continue
		}
		id, bound := in.Args[0], in.Args[1]
		if in.Op == ir.OpEq && !z.of[bound].uniform() {
			id, bound = bound, id
		}
		if f.Op(id) == ir.OpZExt {
			id = f.At(id).Args[0]
		}
		if !f.At(id).Asks(ir.LocalID) {
			continue
		}
		_, dim := f.At(id).Query()
		if dim == tileDim || bound > each && f.Op(bound) != ir.OpConst || !z.of[bound].uniform() {
			continue
		}
		// A negative bound seems large, which only leaves more to the test itself.
		limit := z.Resize(z.BinaryInt(ir.OpMinU, z.first(bound, 0), z.c.group[dim]), ir.I32, false)
		if in.Op == ir.OpEq {
			start := limit
			if dim == z.c.laneDim {
				start = z.BinaryInt(ir.OpAnd, limit, -int64(z.c.Lanes))
			}
			box[dim].begin = z.Binary(ir.OpMaxU, box[dim].begin, start)
		}
		if in.Op != ir.OpLtS && in.Op != ir.OpLtU {
			limit = z.plus(limit, 1)
		}
		box[dim].end = z.Binary(ir.OpMinU, box[dim].end, limit)
		z.BreakIf(z.Compare(ir.OpLeU, box[dim].end, box[dim].begin), done)
	}
}

// conjuncts returns each term of a nest of ands once, however many paths lead to it.
func conjuncts(f *ir.Func, cond ir.Value) (terms []ir.Value) {
	seen := map[ir.Value]bool{}
	for work := []ir.Value{cond}; len(work) > 0; {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		switch in := f.At(v); {
		case seen[v]:
		case in.Op == ir.OpAnd:
			work = append(work, in.Args[1], in.Args[0])
		default:
			terms = append(terms, v)
		}
		seen[v] = true
	}
	return terms
}
