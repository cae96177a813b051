// Package opt is the optimiser that all back ends share. It takes a linked
// module and one of its kernels, and returns a module with the same indices in
// which that kernel, and the functions that it still calls, are rewritten:
//
//   - arithmetic is scalar; only loads, stores, calls, returns and arguments
//     have vector types, with build and extract beside them;
//   - private variables are SSA values, unless indexed at run time;
//   - a function that is still called knows nothing of work-items, barriers,
//     local variables, images or printf.
//
// Prepare changes results only as each instruction's flags allow. No later pass
// changes them at all, so every variant of a kernel computes the same numbers.
package opt

import (
	"fmt"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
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
}

// LimitError reports a program that is too large to compile.
type LimitError struct {
	Func, Limit string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("function '%s' exceeds the limit on %s", e.Func, e.Limit)
}

// Kernel runs the whole optimiser: Prepare, then Refine on each function.
// Like them, it panics with a *LimitError or a *PassError.
func Kernel(m *ir.Module, kernel int, opts Options) *ir.Module {
	m = Prepare(m, kernel, opts)
	for _, index := range m.Reach(kernel) {
		if f := m.Funcs[index]; !f.IsDeclaration() {
			m.Funcs[index] = Refine(m, f, opts)
		}
	}
	return m
}

// Prepare does the part that no knowledge of a launch can improve: inlining,
// splitting vectors and promoting variables. It also settles all rounding.
func Prepare(m *ir.Module, kernel int, opts Options) *ir.Module {
	out := &ir.Module{Funcs: slices.Clone(m.Funcs), Globals: m.Globals, Files: m.Files}
	order := m.Reach(kernel)
	in := newInliner(out, order, opts.InlineAll)
	for _, index := range order {
		if p := (Passes{out, out.Funcs[index]}); !p.Func.IsDeclaration() {
			if index != kernel && p.Func.Kernel != nil {
				// Only the host's arguments are known not to overlap: a caller may pass anything.
				called := *p.Func
				called.Kernel, p.Func = nil, &called
			}
			p.Run("fuse", func(f *ir.Func) *ir.Func { return fuse(f, opts.FuseSecond) })
			p.Run("inline", func(f *ir.Func) *ir.Func { return in.flatten(index, f) })
			p.Promote()
			p.Clean(opts)
			p.Run("relax", relax)
			out.Funcs[index] = p.Func
			in.finished(index)
		}
	}
	return out
}

// maxUnrollRounds bounds how deep a nest of loops is unrolled from the inside out.
const maxUnrollRounds = 4

// Refine optimises a prepared function of m, and returns the new one.
//
// Unrolling needs loops tested at the top, so it comes before rotation, which
// hoisting loads needs.
func Refine(m *ir.Module, f *ir.Func, opts Options) *ir.Func {
	p := Passes{m, f}
	p.Clean(opts)
	for round := 0; round < maxUnrollRounds && p.Unroll(opts); round++ {
		p.Promote()
		p.Clean(opts)
	}
	if p.Run("rotate", rotate) {
		p.Clean(opts)
	}
	p.Hoist(opts)
	return p.Func
}

// Promote turns private variables into values. That can free further ones,
// whose addresses they held.
func (p *Passes) Promote() {
	for p.Run("promote", promote) {
	}
}

// Clean removes dead code, redundant loads and small branches.
func (p *Passes) Clean(opts Options) {
	p.Run("clean", func(f *ir.Func) *ir.Func { return clean(p.Module, f, opts) })
}

// Unroll writes out loops of few trips, and reports whether there were any.
func (p *Passes) Unroll(opts Options) bool {
	return p.Run("unroll", func(f *ir.Func) *ir.Func { return unroll(f, opts) })
}

// Hoist moves what does not change out of loops.
func (p *Passes) Hoist(opts Options) {
	p.Run("hoist", func(f *ir.Func) *ir.Func { return hoist(f, opts) })
}
