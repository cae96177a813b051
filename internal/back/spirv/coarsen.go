package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// This file decides how many work-items of a flat kernel one invocation takes on. regroup.go carries that out.

const (
	// An H200 reaches its bandwidth only with this many bytes a thread in flight.
	wantedBytesInFlight = 32
	maxItems            = 4
	// maxCoarsenedSize bounds the driver's compile time, which on an H200 doubles by 320 for a gain of a tenth.
	maxCoarsenedSize = 200
)

// coarsening is the work of one invocation.
type coarsening struct {
	items    int
	lockstep *lockstep // nil if the work-items run one by one
}

func chooseCoarsening(f *ir.Func) coarsening {
	if pass.Debugging("no-coarsen") {
		return coarsening{items: 1}
	}
	if s := findLockstep(f); s != nil {
		if items := s.worthwhileItems(f); items > 1 {
			return coarsening{items, s}
		}
	}
	if analysis.Contains(f, 0, f.Len(), ir.OpLoop) {
		return coarsening{items: 1}
	}
	// Even one by one, short work-items save a tenth of their time in the starting of groups.
	return coarsening{items: maxItems}
}

// isColumn reports whether an instruction is get_global_id(0), in which the work-items of an invocation differ.
func isColumn(in *ir.Inst) bool {
	if !in.Asks(ir.GlobalID) {
		return false
	}
	_, dim := in.Query()
	return dim == 0
}

// lockstep says how far the work-items of an invocation can run as one.
type lockstep struct {
	// varies is true of a value that differs among them, and of a construct that each must run alone.
	varies []bool
	// guards has, by if, the guards that all of them are expected to pass.
	guards map[ir.Value]analysis.Guard
}

// findLockstep returns nil if the work-items might wait for each other, finish at different places, or share a private array.
func findLockstep(f *ir.Func) *lockstep {
	s := &lockstep{varies: make([]bool, f.Len()), guards: boundsChecks(f)}
	structure, changed := analysis.Of(f), true
	mark := func(v ir.Value, varies bool) {
		if varies && !s.varies[v] {
			s.varies[v], changed = true, true
		}
	}
	// alone reports whether a construct from v out to, but short of, another is run alone.
	alone := func(v, stop ir.Value) bool {
		for v = structure.Parent(v); v != stop && !s.varies[v]; {
			v = structure.Parent(v)
		}
		return v != stop
	}
	for changed {
		changed = false
		for v := range f.Len() {
			_, isGuard := s.guards[v]
			switch in := f.At(v); {
			case in.Op == ir.OpSlotAddr || in.Op == ir.OpAtomic || in.Op == ir.OpFence || in.IsVolatile():
				return nil
			case in.Op == ir.OpReturn && alone(v, ir.None):
				return nil
			case in.Op.IsExit():
				mark(in.Target(), alone(v, in.Target()))
			case in.Op.IsReceiver():
				mark(v, s.varies[in.Construct()])
				structure.EachSource(v, func(source ir.Value) { mark(v, s.varies[source]) })
			case in.Op != ir.OpLoop && !isGuard:
				mark(v, isColumn(in) || slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return s.varies[a] }))
			}
		}
	}
	return s
}

// boundsChecks returns the guards that come before a kernel's first load. Nearly all work-items pass
// those, whereas one that looks at the data may turn most away.
func boundsChecks(f *ir.Func) map[ir.Value]analysis.Guard {
	checks, from := map[ir.Value]analysis.Guard{}, ir.None
	for _, guard := range analysis.Guards(f, 1, f.Len()) {
		if analysis.Contains(f, from, guard.If, ir.OpLoad) {
			break
		}
		checks[guard.If], from = guard, guard.If
	}
	return checks
}

// worthwhileItems returns how many work-items should run as one. Several pay when
// each reads too little to keep memory busy, or when they can share the loads of a loop.
func (s *lockstep) worthwhileItems(f *ir.Func) int {
	scatters := s.findScatters(f)
	size, ownBytes, loopEnd := 0, 0, ir.None
	hasColumn, sharesLoads := false, false
	for v := range f.Len() {
		in := f.At(v)
		if !in.Op.IsInert() {
			size++
		}
		switch {
		case in.Op == ir.OpLoop && s.varies[v], in.Op == ir.OpLoad && v < loopEnd && scatters[in.Address()]:
			return 1
		case in.Op == ir.OpLoop:
			loopEnd = max(loopEnd, f.End(v))
		case in.Op == ir.OpLoad && s.varies[v]:
			ownBytes += in.Type.Size()
		case in.Op == ir.OpLoad && v < loopEnd:
			sharesLoads = true
		case isColumn(in):
			hasColumn = true
		}
	}
	hasLoop := loopEnd != ir.None
	if !hasColumn || hasLoop && !sharesLoads {
		return 1
	}
	items := maxItems
	for items > 1 && (size*items > maxCoarsenedSize || !hasLoop && ownBytes*items > wantedBytesInFlight) {
		items /= 2
	}
	return items
}

// findScatters marks the values that may be far apart for neighbouring work-items. More loads
// at once from such addresses would overflow the cache.
func (s *lockstep) findScatters(f *ir.Func) []bool {
	scatters := make([]bool, f.Len())
	for v := range f.Len() {
		if in := f.At(v); s.varies[v] && !isColumn(in) {
			scatters[v] = in.Op == ir.OpMul || !in.Op.IsPure() || slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return scatters[a] })
		}
	}
	return scatters
}
