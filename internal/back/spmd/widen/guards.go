package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A guard is a test of the ids that nearly all tiles pass as a whole, such as
// if (i < n), made before anything is written. The fast version of a tile
// assumes that they do, so it needs no masks; a tile that does not starts again
// in the general version.

// passGuard restarts the tile unless all its lanes go the expected way, and returns that way.
func (z *vectoriser) passGuard(c ir.Value) ir.Value {
	cond, expected := z.src.At(c).Args[0], z.Guards[c]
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
	f, exit := z.src, analysis.BareArm(z.src, c, way)
	return exit != ir.None && !analysis.Writes(f, f.End(f.At(exit).Target()), f.End(z.F.Loop(c)))
}

// isCompound reports whether a guard's condition is worth taking apart. isMonotone has
// bounded the depth of such logic, but not that of uniform logic, whose terms may be shared.
func (s *vectoriser) isCompound(cond ir.Value) bool {
	return (s.F.Op(cond) == ir.OpAnd || s.F.Op(cond) == ir.OpOr) && !s.Of[cond].IsUniform()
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
	if z.Of[cond].IsScalar() {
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
	if !in.Op.IsOrdering() {
		return ir.None
	}
	if z.Of[in.Args[0]].IsScalar() {
		side = 1
	}
	moving, bound := in.Args[side], in.Args[1-side]
	if z.Of[moving].Kind != shape.Affine || !z.Of[bound].IsScalar() {
		return ir.None
	}
	// Parts side by side share a base, and so a test.
	type stretch struct {
		base, bound ir.Value
		low, high   int64
	}
	var stretches []stretch
	for part := range z.Owners(z.Of[cond].Dims) {
		l := z.get(moving, part)
		last := l.delta + int64(z.Lanes-1)*z.Of[moving].Stride
		s := stretch{l.base, z.first(bound, part), min(l.delta, last), max(l.delta, last)}
		if n := len(stretches) - 1; n >= 0 && stretches[n].base == s.base && stretches[n].bound == s.bound {
			s.low, s.high, stretches = min(s.low, stretches[n].low), max(s.high, stretches[n].high), stretches[:n]
		}
		if max(-s.low, s.high) > abi.SmallID {
			return ir.None
		}
		stretches = append(stretches, s)
	}
	holds, ordered := z.Truth(true), ir.OpLeS
	if !in.Op.IsSigned() {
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
	if !z.Of[cond].IsScalar() && z.allRunning() {
		if holds := z.holdsAtEnds(cond, expected); holds != ir.None {
			return holds
		}
	}
	holds, dims := ir.None, z.Of[cond].Dims
	for part := range z.Owners(dims) {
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
	if z.setting.Flat || f.Op(c) != ir.OpIf || analysis.BareArm(f, c, false) == ir.None || analysis.Writes(f, f.End(c), f.End(each)) {
		return
	}
	for _, cond := range analysis.Implied(f, f.At(c).Cond(), true) {
		in := f.At(cond)
		if in.Op != ir.OpEq && (!in.Op.IsOrdering()) {
			continue
		}
		id, bound := in.Args[0], in.Args[1]
		if in.Op == ir.OpEq && !z.Of[bound].IsUniform() {
			id, bound = bound, id
		}
		if f.Op(id) == ir.OpZExt {
			id = f.At(id).Args[0]
		}
		if !f.At(id).Asks(ir.LocalID) {
			continue
		}
		_, dim := f.At(id).Query()
		if dim == abi.TileDim || bound > each && f.Op(bound) != ir.OpConst || !z.Of[bound].IsUniform() {
			continue
		}
		// A negative bound seems large, which only leaves more to the test itself.
		limit := z.Resize(z.BinaryInt(ir.OpMinU, z.first(bound, 0), z.setting.Group[dim]), ir.I32, false)
		if in.Op == ir.OpEq {
			start := limit
			if dim == z.LaneDim {
				start = z.BinaryInt(ir.OpAnd, limit, -int64(z.Lanes))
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
