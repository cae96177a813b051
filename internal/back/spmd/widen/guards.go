package widen

import (
	"cmp"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file tests the guards that the version for whole tiles assumes: see plan/guards.go.
//
//	if (i < n) { work }   =>   if (!(last i of the tile < n)) start again a vector at a time; work

// passGuard restarts the tile unless all its lanes go the expected way, and returns that way.
func (z *vectoriser) passGuard(c ir.Value) ir.Value {
	f, cond, expected := z.src, z.src.At(c).Cond(), z.Guards[c]
	z.note(c, "branch is the same for all lanes of most vectors")
	z.If(z.Not(z.holdsForAll(cond, expected)))
	// A tile that lies wholly past the end has nothing to do, and need not start again.
	if guard, ok := analysis.AsGuard(f, c, analysis.LastWrite(f, c, f.End(z.F.Loop(c)))); ok && guard.Way == expected && z.allRunning() {
		z.BreakIf(z.surelyHolds(cond, !expected), z.tileDone)
	}
	z.Break(z.restart)
	z.End()
	return z.Truth(expected)
}

// isCompound reports whether a guard's condition is worth taking apart. The planner has
// bounded the depth of such logic, but not that of uniform logic, whose terms may be shared.
func (z *vectoriser) isCompound(cond ir.Value) bool {
	return (z.src.Op(cond) == ir.OpAnd || z.src.Op(cond) == ir.OpOr) && !z.Of[cond].IsUniform()
}

// holdsForAll returns whether a condition has a value in every running lane of the tile. It may say no in doubt.
func (z *vectoriser) holdsForAll(cond ir.Value, value bool) ir.Value {
	if in := z.src.At(cond); z.isCompound(cond) && (in.Op == ir.OpAnd) == value {
		return z.Binary(ir.OpAnd, z.holdsForAll(in.Args[0], value), z.holdsForAll(in.Args[1], value))
	}
	if !z.Of[cond].IsScalar() && z.allRunning() {
		if holds := z.holdsAtEnds(cond, value); holds != ir.None {
			return holds
		}
	}
	holds, dims := ir.None, z.Of[cond].Dims
	for part := range z.Owners(dims) {
		x := z.inShapeOf(cond, cond, part)
		if !value {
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

// surelyHolds is holdsForAll by scalar tests alone, and so says no more often.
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
	return cmp.Or(z.holdsAtEnds(cond, value), z.Truth(false))
}

// holdsAtEnds tests a comparison of a strided value with a bound by its least
// and greatest lanes. For any other condition it returns None.
func (z *vectoriser) holdsAtEnds(cond ir.Value, value bool) ir.Value {
	c, ok := analysis.AsComparison(z.src, cond, value)
	moving, bound := c.Low, c.High
	if z.Of[moving].IsScalar() {
		moving, bound = bound, moving
	}
	if !ok {
		return ir.None
	}
	rows, ok := z.rowsOf(moving, bound, z.Of[cond].Dims)
	if !ok {
		return ir.None
	}
	holds := z.Truth(true)
	for _, r := range rows {
		least, greatest := z.plus(r.base, r.least), z.plus(r.base, r.greatest)
		low, high := greatest, r.bound
		if moving == c.High {
			low, high = r.bound, least
		}
		test := z.Compare(ir.Ordering(c.IsSigned, c.IsInclusive), low, high)
		isUnwrapped := z.Compare(ir.Ordering(c.IsSigned, true), least, greatest)
		holds = z.Binary(ir.OpAnd, holds, z.Binary(ir.OpAnd, test, isUnwrapped))
	}
	return holds
}

// row is the lanes of a strided value in parts side by side, which share a base and a bound, and so a test.
type row struct {
	base, bound     ir.Value
	least, greatest int64 // above the base
}

// rowsOf is not ok unless a value is strided, and its bound is scalar.
func (z *vectoriser) rowsOf(moving, bound ir.Value, dims shape.Dims) (rows []row, ok bool) {
	if z.Of[moving].Kind != shape.Affine || !z.Of[bound].IsScalar() {
		return nil, false
	}
	for part := range z.Owners(dims) {
		l := z.get(moving, part)
		last := l.delta + int64(z.Lanes-1)*z.Of[moving].Stride
		r := row{l.base, z.first(bound, part), min(l.delta, last), max(l.delta, last)}
		if n := len(rows) - 1; n >= 0 && rows[n].base == r.base && rows[n].bound == r.bound {
			r.least, r.greatest, rows = min(r.least, rows[n].least), max(r.greatest, rows[n].greatest), rows[:n]
		}
		if max(-r.least, r.greatest) > abi.SmallID {
			return nil, false
		}
		rows = append(rows, r)
	}
	return rows, true
}
