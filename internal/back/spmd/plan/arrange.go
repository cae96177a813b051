package plan

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Arrange chooses the dimension of the lanes, and whether to have vectors of work-items at all.
// It takes a kernel whose offsets are narrowed, and whose private arrays have no place yet.
func Arrange(s *abi.Setting, kernel *ir.Func) abi.Arrangement {
	f := analysis.Of(kernel)
	a := abi.Arrangement{Setting: s, LaneDim: chooseLaneDim(s, f)}
	a.IsSerial = prefersSerial(a, f)
	return a
}

// Arrangement returns that of a forced plan. It panics with a *Misfit if the kernel cannot have it.
func (p Plan) Arrangement(s *abi.Setting) abi.Arrangement {
	require(p.LaneDim >= 0 && p.LaneDim < 3, "there is no dimension %d", p.LaneDim)
	require(!s.Subgroups || p.LaneDim == 0 && !p.IsSerial, "sub-groups must be vectors along dimension 0")
	require(!p.IsSerial || s.GroupSize() == 1 || s.Division != abi.Fine || !s.Barriers && !s.Volatile, "work-items that count on moving in step cannot be serial")
	return abi.Arrangement{Setting: s, LaneDim: p.LaneDim, IsSerial: p.IsSerial}
}

// chooseLaneDim returns the dimension along which accesses are most nearly
// contiguous. That is usually the first, but some programs number rows by it.
func chooseLaneDim(s *abi.Setting, f *analysis.Func) int {
	const clearlyBetter = 0.7
	var candidates []int
	for dim, size := range s.Group {
		if size >= int64(s.Lanes/2) && (dim == 0 || !s.Subgroups) {
			candidates = append(candidates, dim)
		}
	}
	if len(candidates) < 2 {
		return append(candidates, 0)[0]
	}
	best, bestCost := 0, 0.0
	alignments := shape.AlignmentsOf(f, s)
	for i, dim := range candidates {
		shapes := shape.Analyse(f, shape.TilingOf(abi.Arrangement{Setting: s, LaneDim: dim}, alignments, shape.OneVector))
		v := &Version{Shapes: shapes, Clusters: findClusters(shapes, s.DistinctBuffers)}
		// The last vector of each row may be partly idle.
		cost := v.memoryTime() * float64(ir.AlignUp(s.Group[dim], int64(s.Lanes))) / float64(s.Group[dim])
		if i == 0 || cost < bestCost*clearlyBetter {
			best, bestCost = dim, cost
		}
	}
	return best
}

func prefersSerial(a abi.Arrangement, f *analysis.Func) bool {
	ratio := func() float64 {
		tiling := shape.TilingOf(a, shape.AlignmentsOf(f, a.Setting), shape.OneVector)
		return newVersion(a.Setting, shape.Analyse(f, tiling), shape.OneVector).serialRatio(1, f.Len())
	}
	switch size := a.GroupSize(); {
	case a.Division == abi.FewItems || a.Division == abi.FewVectors && ratio() < noClearLoss:
		return true // or threads would be idle
	case a.Subgroups || a.Strategy == abi.OnlyVectors:
		return false
	case size == 1:
		return true
	case a.Barriers:
		return false
	case a.Strategy == abi.SerialPhases || a.Strategy == abi.SerialKernel:
		return true
	case a.Division == abi.GroupsOfOne:
		return ratio() < noClearLoss
	default: // a small group leaves most lanes idle
		return size <= int64(a.Lanes/2) && ratio()*float64(size)/float64(a.Lanes) < clearGain
	}
}
