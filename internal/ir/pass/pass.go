// Package pass runs the compiler's passes from tables.
//
// A pass takes a function and returns a new one. It never edits its input, and it returns
// that same input if it has nothing to do. A table lists passes in order, with the forms that
// each needs and leaves, so that a test can check the order. This package adds what all passes
// share: the dumps, timing and verification of TREFOIL_DEBUG, and errors that name the pass.
package pass

import (
	"fmt"
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Form is a promise about a function, beyond its being valid IR, such as that its arithmetic is scalar.
type Form string

// Pass is a row of a table.
type Pass struct {
	// Name is what TREFOIL_DEBUG and test files call the pass.
	Name string
	// Optional says that the pass only makes code faster, so TREFOIL_DEBUG=no-NAME may skip it.
	Optional bool
	// KernelOnly keeps the pass from the functions that a kernel calls.
	KernelOnly bool

	// The pass counts on the forms in Needs. After it those in Leaves hold, and those in Ends may not.
	Needs, Leaves, Ends []Form

	// Run rewrites f, whose calls and globals refer to m. If it is nil, the row is just a name for Then.
	Run func(m *ir.Module, f *ir.Func) *ir.Func
	// Then tidies up, and runs only if Run has changed something.
	Then Table
	// Repeats is how many more times Run and Then may follow, while Run still changes something.
	Repeats int
}

// UntilDone is the Repeats of a pass that is sure to run out of work.
const UntilDone = math.MaxInt

// Simple adapts a pass that needs nothing of the module.
func Simple(run func(f *ir.Func) *ir.Func) func(*ir.Module, *ir.Func) *ir.Func {
	return func(_ *ir.Module, f *ir.Func) *ir.Func { return run(f) }
}

// If returns the pass if a condition holds, and else a row of the same name that does nothing.
func (p Pass) If(condition bool) Pass {
	if condition {
		return p
	}
	return Pass{Name: p.Name}
}

// On returns what the pass makes of one function of m.
func (p Pass) On(m *ir.Module, f *ir.Func) *ir.Func {
	return p.on(m, m, f)
}

// on verifies against the module after the pass, which may have changed how functions are called.
func (p *Pass) on(before, after *ir.Module, f *ir.Func) *ir.Func {
	switch {
	case p.Optional && Debugging("no-"+p.Name):
		return f
	case p.Run == nil:
		return p.Then.On(before, f)
	}
	for repeats := 0; repeats <= p.Repeats; repeats++ {
		input := f
		Stage(p.Name, input, func() {
			f = p.Run(before, input)
			if f != input {
				inspect(p.Name, after, f)
			}
		})
		if f == input {
			break
		}
		f = p.Then.On(after, f)
	}
	return f
}

// Table is passes in the order in which they run.
type Table []Pass

// On runs the passes on one function of m, and returns the result.
func (t Table) On(m *ir.Module, f *ir.Func) *ir.Func {
	for i := range t {
		f = t[i].on(m, m, f)
	}
	return f
}

// OnKernel returns a copy of m in which a kernel, and all that it calls, have been through the passes.
// Each pass sees all those functions, callees first, before the next pass begins.
func (t Table) OnKernel(m *ir.Module, kernel int) *ir.Module {
	order := m.Reach(kernel)
	for i := range t {
		after := m.Clone()
		for _, index := range order {
			if f := m.Funcs[index]; !f.IsDeclaration() && (index == kernel || !t[i].KernelOnly) {
				after.Funcs[index] = t[i].on(m, after, f)
			}
		}
		m = after
	}
	return m
}

// Find returns the first pass of a name, looking within rows only if no row has it.
func (t Table) Find(name string) (Pass, bool) {
	var within Table
	for _, p := range t {
		if p.Name == name {
			return p, true
		}
		within = append(within, p.Then...)
	}
	if len(within) == 0 {
		return Pass{}, false
	}
	return within.Find(name)
}

// Check follows the forms through the table, from those that its input has. It returns
// the forms that are sure to hold at the end, or an error if a pass lacks one that it needs.
func (t Table) Check(forms ...Form) ([]Form, error) {
	for _, p := range t {
		for _, needed := range p.Needs {
			if !slices.Contains(forms, needed) {
				return nil, fmt.Errorf("pass %s needs that %s, which may not hold where it stands", p.Name, needed)
			}
		}
		ifUnchanged := slices.Concat(forms, p.Leaves)
		changed := slices.DeleteFunc(slices.Clone(ifUnchanged), func(form Form) bool { return slices.Contains(p.Ends, form) })
		var err error
		forms, err = p.Then.Check(changed...)
		if err != nil {
			return nil, err
		}
		if p.Run != nil { // Then may not run, so only what holds either way counts.
			forms = slices.DeleteFunc(forms, func(form Form) bool { return !slices.Contains(ifUnchanged, form) })
		}
	}
	return forms, nil
}
