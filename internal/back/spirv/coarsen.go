package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// This file decides how many work-items of a flat kernel one invocation takes on. regroup.go carries that out.

const (
	// An H200 reaches its bandwidth only with this many bytes in flight for each invocation.
	wantedBytesInFlight = 32
	maxItems            = 4
	// maxCoarsenedSize bounds the interleaved code. At 320 instructions an H200 gains a tenth, but takes twice as long to compile.
	maxCoarsenedSize = 200
)

// coarsening is the work of one invocation.
type coarsening struct {
	items int
	// path is set if the work-items are interleaved. Otherwise they run one after another.
	path []step
}

// step is an instruction or a whole construct that all the work-items of an invocation run.
type step struct {
	at ir.Value
	// isGuard marks an if that they all expect to go this way through. The next steps are inside it.
	isGuard, way bool
}

// chooseCoarsening gives an invocation several work-items if they are short, which saves on the starting of
// groups. If each also reads too little to keep memory busy, they are interleaved so that their loads overlap.
func chooseCoarsening(f *ir.Func) coarsening {
	if pass.Debugging("no-coarsen") || analysis.Contains(f, 0, f.Len(), ir.OpLoop) {
		return coarsening{items: 1}
	}
	size, bytes := 0, 0
	for _, in := range f.Insts {
		if !in.Op.IsInert() {
			size++
		}
		if in.Op == ir.OpLoad {
			bytes += in.Type.Size()
		}
	}
	items := maxItems
	for items > 1 && (size*items > maxCoarsenedSize || bytes*items > wantedBytesInFlight) {
		items /= 2
	}
	// Interleaved work-items would share their private arrays.
	if items > 1 && !analysis.Contains(f, 0, f.Len(), ir.OpSlotAddr) {
		if path := commonPath(f); path != nil {
			return coarsening{items, path}
		}
	}
	return coarsening{items: maxItems}
}

// commonPath returns the steps of a work-item that passes its bounds checks, in a kernel
// with no loops. It returns nil if a work-item may leave that path, as by a later return.
func commonPath(f *ir.Func) (path []step) {
	checks := boundsChecks(f)
	for v := ir.Value(1); ; {
		switch in := f.At(v); {
		case len(checks) > 0 && v == checks[0].If:
			path = append(path, step{v, true, checks[0].Way})
			v, _ = analysis.Arm(f, v, checks[0].Way)
			checks = checks[1:]
		case len(checks) > 0 && in.Op == ir.OpBlock: // the next check may be inside
			v++
		case in.Op == ir.OpBreak:
			path = append(path, step{at: v})
			v = f.Next(in.Target())
		case in.Op.IsTerminator():
			return append(path, step{at: v})
		case in.Op.Opens() && isLeftEarly(f, v):
			return nil
		default:
			path = append(path, step{at: v})
			v = f.Next(v)
		}
	}
}

// boundsChecks returns the guards that come before a kernel's first load. Nearly all work-items pass
// those, whereas one that looks at the data may turn most away.
func boundsChecks(f *ir.Func) []analysis.Guard {
	return slices.DeleteFunc(analysis.Guards(f, 1, f.Len()), func(g analysis.Guard) bool { return analysis.Contains(f, 1, g.If, ir.OpLoad) })
}

// isLeftEarly reports whether a construct holds a return, or an exit from a construct around it.
func isLeftEarly(f *ir.Func, c ir.Value) bool {
	return slices.ContainsFunc(f.Insts[c:f.End(c)], func(in ir.Inst) bool {
		return in.Op == ir.OpReturn || in.Op.IsExit() && in.Target() < c
	})
}
