package plan

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Nearly all tiles pass a test such as if (i < n) as a whole. The version for whole tiles assumes that they do,
// so it needs no masks. A tile that does not starts again, a vector at a time, so the test must come before any write.

// findGuards returns the ifs to assume, and which way each goes.
func findGuards(s *shape.Shapes, phases []ir.Value) map[ir.Value]bool {
	const maxDepth = 4
	f, guards := s.F.Func, map[ir.Value]bool{}
	for _, each := range phases {
		lastWrite := analysis.LastWrite(f, each, f.End(each))
		for v := each + 1; v < lastWrite && !f.Op(v).Writes(); v++ {
			in := f.At(v)
			if in.Op != ir.OpLoop && (in.Op != ir.OpIf || s.Of[in.Cond()].IsUniform()) {
				continue
			}
			if in.Op == ir.OpIf && isMonotone(s, in.Cond(), maxDepth) {
				if way, ok := expectedWay(f, v, lastWrite); ok {
					guards[v] = way
					continue
				}
			}
			// Under any other divergent if, or in a loop, nothing is assumed.
			if analysis.Writes(f, v, in.End()) {
				break
			}
			v = in.End()
		}
	}
	return guards
}

// expectedWay returns the way that goes on with the work, if the other gives it up, or returns early from an inlined function.
func expectedWay(f *ir.Func, c, lastWrite ir.Value) (way, ok bool) {
	if guard, ok := analysis.AsGuard(f, c, lastWrite); ok {
		return guard.Way, true
	}
	leaves := func(way bool) bool {
		exit := analysis.BareArm(f, c, way)
		return exit != ir.None && f.At(exit).Target() != c
	}
	return leaves(false), leaves(false) != leaves(true)
}

// isMonotone reports whether a condition changes only a few times over the range of ids.
func isMonotone(s *shape.Shapes, cond ir.Value, depth int) bool {
	switch in := s.F.At(cond); {
	case s.Of[cond].IsUniform():
		return true
	case in.Op.IsOrdering():
		return followsIDs(s, in.Args[0], depth) && followsIDs(s, in.Args[1], depth)
	case in.Op.IsBitwise():
		return depth > 0 && isMonotone(s, in.Args[0], depth-1) && isMonotone(s, in.Args[1], depth-1)
	}
	return false
}

// followsIDs reports whether a value is a sum of multiples of the ids.
func followsIDs(s *shape.Shapes, v ir.Value, depth int) bool {
	switch in := s.F.At(v); {
	case s.Of[v].IsUniform() || in.Op == ir.OpWorkItem:
		return true
	case in.Op.IsResize():
		return followsIDs(s, in.Args[0], depth)
	case in.Op == ir.OpAdd || in.Op == ir.OpSub || in.Op == ir.OpMul || in.Op == ir.OpShl:
		return depth >= 0 && followsIDs(s, in.Args[0], depth-1) && followsIDs(s, in.Args[1], depth-1)
	}
	return false
}
