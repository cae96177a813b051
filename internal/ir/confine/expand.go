package confine

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Expand takes any function, and leaves no access that is checked.
//
//	%x = load.checked %p (check %i %n)   =>   if.likely %i < %n { break (load %p) } else { stray %i; break 0 }; %x = result
func Expand(f *ir.Func) *ir.Func {
	if !slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.OpCheck }) {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		in := f.At(v)
		if !in.IsChecked() {
			return in.Op == ir.OpCheck
		}
		r.Set(v, r.GuardedAccess(v, r.Stray))
		return true
	}
	return r.Run()
}
