package opt

import (
	"slices"
	"strconv"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

const (
	// maxInlinedSize is the limit, in instructions, for a function with all that must be inlined.
	maxInlinedSize = 1_000_000
	// hopelessSize is more than constant arguments could fold back to maxInlinedSize.
	hopelessSize = 4 * maxInlinedSize
	// A function past settledSize is taken not to fold. Finding out could take two seconds.
	settledSize = maxInlinedSize / 10
	// maxCallDepth bounds how often inlining copies the same code: see inliner.postpones.
	maxCallDepth = 4096
)

// InlineLimits stops the inlining for a kernel that is too large, with a
// *pass.LimitError, if possible before the work is done.
type InlineLimits struct {
	kernel *ir.Func
	paths  []int64 // by function: the ways in which the kernel comes to call it, up to hopelessSize
}

// NewInlineLimits takes the functions that a kernel reaches, as Module.Reach orders them.
func NewInlineLimits(m *ir.Module, order []int, maxDepth int) InlineLimits {
	root := order[len(order)-1]
	l, depths := InlineLimits{m.Funcs[root], make([]int64, len(m.Funcs))}, make([]int, len(m.Funcs))
	l.paths[root] = 1
	for _, caller := range slices.Backward(order) {
		if depths[caller] > maxDepth {
			panic(&pass.LimitError{Func: l.kernel.Name, Limit: "the depth of calls, " + strconv.Itoa(maxDepth)})
		}
		for _, in := range m.Funcs[caller].Insts {
			if in.Op == ir.OpCall {
				callee := in.Callee()
				l.paths[callee] = min(l.paths[callee]+l.paths[caller], hopelessSize)
				depths[callee] = max(depths[callee], depths[caller]+1)
			}
		}
	}
	return l
}

// Foresee is told of a function that will be inlined on every path to it.
func (l InlineLimits) Foresee(index int, f *ir.Func) {
	if size := l.paths[index] * int64(f.Len()); size > hopelessSize || size > maxInlinedSize && f.Len() > settledSize {
		refuse(l.kernel)
	}
}

// Admit is asked before a callee is copied into a caller.
func (l InlineLimits) Admit(caller *ir.Builder, callee *ir.Func) { AdmitInto(l.kernel, caller, callee) }

// AdmitInto is InlineLimits.Admit for callers that foresee nothing. The error names root.
func AdmitInto(root *ir.Func, caller *ir.Builder, callee *ir.Func) {
	if caller.Len()+callee.Len() > maxInlinedSize {
		refuse(root)
	}
}

func refuse(root *ir.Func) {
	panic(&pass.LimitError{Func: root.Name, Limit: "inlined size, " + strconv.Itoa(maxInlinedSize) + " instructions"})
}
