// Package opt is the optimiser that all back ends share. This file has its tables of passes.
//
// It works in two halves. Prepare takes a linked module when a program is built, and makes every
// choice that can change a result, as far as each instruction's flags allow. Refine runs again for
// each variant, when more is known. It and all later passes never change a result, so every variant
// of a kernel computes the same numbers.
package opt

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Options steer the optimiser.
type Options struct {
	// InlineAll leaves no calls but those of declarations.
	InlineAll bool
	// FuseSecond fuses the second of two products in a sum, and not the first as clang does.
	FuseSecond bool
	// DistinctBuffers promises that no two buffer arguments overlap.
	DistinctBuffers bool
	// MaxUnrolledAccesses, unless zero, bounds the accesses to memory other than private that
	// unrolling one loop may write out.
	MaxUnrolledAccesses int
	// KeepsStrays leaves all that package confine needs to see: a variable stays in memory if an access
	// to it is plainly out of bounds, and each ir.OpUseCoordinate stays. It is for Prepare.
	KeepsStrays bool

	// mayStray says that an access which is not checked may yet turn out to be a stray.
	mayStray bool
}

// The forms that the optimiser's passes need and leave.
const (
	AsWritten pass.Form = "arithmetic is as the source has it"
	// Scalar leaves vector types only on loads, stores, calls, returns and arguments, with build and extract beside them.
	Scalar pass.Form = "arithmetic is scalar"
	// Flattened means that no called function uses ids, barriers, local variables, images or printf.
	Flattened pass.Form = "only the kernel depends on its launch"
	// Promoted leaves in memory only the private variables that are indexed at run time, or whose address escapes.
	Promoted   pass.Form = "private variables are values"
	TestsFirst pass.Form = "loops are tested where the source tests them"
	Rotated    pass.Form = "simple loops are tested at their ends"
	Hoisted    pass.Form = "invariant values are computed before their loops"
)

type forms = []pass.Form

// Prepared is what Prepare leaves, for a table that starts from there.
var Prepared = forms{Scalar, Flattened, Promoted, TestsFirst}

// preparation is the table for one function, whose callees have all been through it.
func preparation(opts Options, inline func(f *ir.Func) *ir.Func) pass.Table {
	opts.mayStray = true
	promotion := Promote
	promotion.Run = pass.Simple(func(f *ir.Func) *ir.Func { return promote(f, opts.KeepsStrays) })
	return pass.Table{
		{Name: "fuse", Needs: forms{AsWritten}, Run: pass.Simple(func(f *ir.Func) *ir.Func { return fuse(f, opts.FuseSecond) })},
		{Name: "inline", Leaves: forms{Scalar, Flattened}, Ends: forms{AsWritten}, Run: pass.Simple(inline)},
		promotion,
		Clean(opts),
		{Name: "relax", Optional: true, Run: pass.Simple(relax)},
	}
}

// Refine optimises a prepared function.
func Refine(opts Options) pass.Pass {
	// Each round of unrolling takes one level of a nest of loops, from the inside.
	const maxUnrolledLevels = 4
	return pass.Pass{Name: "refine", Then: pass.Table{
		Clean(opts),
		{
			Name: "unroll", Optional: true, Needs: forms{Scalar, Promoted, TestsFirst}, Repeats: maxUnrolledLevels - 1,
			Run:  pass.Simple(func(f *ir.Func) *ir.Func { return unroll(f, opts) }),
			Then: pass.Table{Promote, Clean(opts)}, // an array's indices may now be constants
		},
		{Name: "detach", Optional: true, Needs: forms{Scalar, Promoted}, Run: pass.Simple(detach), Then: pass.Table{Clean(opts)}},
		{
			Name: "rotate", Optional: true, Leaves: forms{Rotated}, Ends: forms{TestsFirst},
			Run:  pass.Simple(rotate),
			Then: pass.Table{Clean(opts)},
		},
		Hoist(opts),
	}}
}

// The rows below also appear in the tables of the back ends. Each is explained in the file of its name.

// Promote turns private variables into values. It repeats, since one may have held another's address.
var Promote = pass.Pass{
	Name: "promote", Leaves: forms{Promoted}, Repeats: pass.UntilDone,
	Run: pass.Simple(func(f *ir.Func) *ir.Func { return promote(f, false) }),
}

// Clean removes dead code, redundant loads and small branches.
func Clean(opts Options) pass.Pass {
	return pass.Pass{Name: "clean", Optional: true, Run: func(m *ir.Module, f *ir.Func) *ir.Func { return clean(m, f, opts) }}
}

// Hoist moves what does not change out of loops.
func Hoist(opts Options) pass.Pass {
	return pass.Pass{
		Name: "hoist", Optional: true, Needs: forms{Rotated}, Leaves: forms{Hoisted},
		Run: pass.Simple(func(f *ir.Func) *ir.Func { return hoist(f, opts) }),
	}
}

// Sink moves repeated stores out of loops.
func Sink(opts Options) pass.Pass {
	return pass.Pass{
		Name: "sink", Optional: true, Needs: forms{Rotated, Hoisted}, Ends: forms{Promoted},
		Run:  pass.Simple(func(f *ir.Func) *ir.Func { return sink(f, opts) }),
		Then: pass.Table{Promote, Hoist(opts)},
	}
}

// Prepare returns a copy of m, whose functions and globals keep their numbers, in which a kernel
// and the functions that it still calls are Prepared. Like all passes, it panics if it fails: see pass.Catch.
func Prepare(m *ir.Module, kernel int, opts Options) *ir.Module {
	out, order := m.Clone(), m.Reach(kernel)
	in := newInliner(out, order, opts)
	for _, index := range order {
		f := out.Funcs[index]
		if f.IsDeclaration() {
			continue
		}
		if index != kernel && f.Kernel != nil {
			// Only the host's arguments are known not to overlap: a caller may pass anything.
			called := *f
			called.Kernel, f = nil, &called
		}
		pass.Dump("front-end", func() string { return out.FuncString(f, false) })
		out.Funcs[index] = preparation(opts, func(f *ir.Func) *ir.Func { return in.flatten(index, f) }).On(out, f)
		in.finished(index)
	}
	return out
}

// Kernel runs both halves, for a back end that knows nothing of the launch.
func Kernel(m *ir.Module, kernel int, opts Options) *ir.Module {
	return pass.Table{Refine(opts)}.OnKernel(Prepare(m, kernel, opts), kernel)
}
