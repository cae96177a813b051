package plan

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// findGuards adds the guards of an eachItem loop.
func findGuards(s *shape.Shapes, phases []ir.Value) map[ir.Value]bool {
	guards := map[ir.Value]bool{}
	for _, each := range phases {
		guardFinder{s}.find(each, guards)
	}
	return guards
}

type guardFinder struct{ *shape.Shapes }

func (s guardFinder) find(each ir.Value, guards map[ir.Value]bool) {
	f := s.F
	lastWrite := f.End(each)
	for lastWrite > each && !f.Op(lastWrite).Writes() {
		lastWrite--
	}
	for v := each + 1; v < lastWrite && !f.Op(v).Writes(); v++ {
		switch in := f.At(v); {
		case in.Op == ir.OpLoop && analysis.Writes(f.Func, v, in.End()):
			return
		case in.Op == ir.OpLoop:
			v = in.End()
		case in.Op != ir.OpIf || s.Of[in.Args[0]].IsUniform():
		case s.isMonotone(in.Args[0], 4) && s.addGuard(v, lastWrite, guards):
		case analysis.Writes(f.Func, v, in.End()):
			return
		default:
			v = in.End()
		}
	}
}

func (s guardFinder) addGuard(c, lastWrite ir.Value, guards map[ir.Value]bool) bool {
	f := s.F
	first, second := analysis.BareArm(f.Func, c, true), analysis.BareArm(f.Func, c, false)
	leaves := func(exit ir.Value) bool { return exit != ir.None && f.At(exit).Target() != c }
	switch {
	case leaves(first) != leaves(second):
		guards[c] = leaves(second)
	case (first == ir.None) == (second == ir.None):
		return false
	case lastWrite < f.End(c):
		guards[c] = first == ir.None
	case !analysis.Writes(f.Func, c, f.End(c)): // it may load what is inside an edge, or mend an index that is outside
		guards[c] = s.usuallyHolds(f.At(c).Args[0])
	default:
		return false
	}
	return true
}

// usuallyHolds guesses a monotone condition: ids are past small constants, and short of other bounds.
func (s guardFinder) usuallyHolds(cond ir.Value) bool {
	f, in := s.F, s.F.At(cond)
	isSmall := func(bound ir.Value) bool {
		n, constant := f.ConstInt(bound)
		return constant && n < int64(s.Lanes)
	}
	switch x, y := in.Args[0], in.Args[1]; {
	case s.Of[cond].IsUniform():
		return !f.IsConst(cond, 0)
	case in.Op == ir.OpAnd:
		return s.usuallyHolds(x) && s.usuallyHolds(y)
	case in.Op == ir.OpOr:
		return s.usuallyHolds(x) && !s.Of[x].IsUniform() || s.usuallyHolds(y) && !s.Of[y].IsUniform()
	case in.Op == ir.OpXor:
		return s.usuallyHolds(x) != s.usuallyHolds(y)
	case s.Of[y].IsUniform():
		return !isSmall(y)
	default:
		return isSmall(x) || !s.Of[x].IsUniform()
	}
}

// isMonotone reports whether a condition changes only a few times over the range of ids.
func (s guardFinder) isMonotone(cond ir.Value, depth int) bool {
	switch in := s.F.At(cond); {
	case s.Of[cond].IsUniform():
		return true
	case in.Op.IsOrdering():
		return s.followsIDs(in.Args[0], depth) && s.followsIDs(in.Args[1], depth)
	case in.Op.IsBitwise():
		return depth > 0 && s.isMonotone(in.Args[0], depth-1) && s.isMonotone(in.Args[1], depth-1)
	}
	return false
}

// followsIDs reports whether a value is a sum of multiples of the ids.
func (s guardFinder) followsIDs(v ir.Value, depth int) bool {
	switch in := s.F.At(v); {
	case s.Of[v].IsUniform() || in.Op == ir.OpWorkItem:
		return true
	case in.Op.IsResize():
		return s.followsIDs(in.Args[0], depth)
	case in.Op == ir.OpAdd || in.Op == ir.OpSub || in.Op == ir.OpMul || in.Op == ir.OpShl:
		return depth >= 0 && s.followsIDs(in.Args[0], depth-1) && s.followsIDs(in.Args[1], depth-1)
	}
	return false
}
