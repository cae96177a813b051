// Package check makes kernels test themselves. It takes a linked module, not
// yet optimised, and returns one with the same indices whose kernels stop a
// work-item, and record why, before it
//
//   - accesses memory out of bounds or at a misaligned address;
//   - writes to what is read-only, or reads what is write-only;
//   - uses local or private memory that nothing has written;
//   - goes on from a barrier that some of its group did not reach;
//   - if asked, races with another work-item on a buffer or local memory.
//
// The output is ordinary IR, to be optimised and run like any other. What it
// must know of a launch comes through further parameters: see Kernel.Extras.
// A kernel without such mistakes computes what it did before.
//
//	flatten.go     inlines calls, so that each pointer can be followed to its object
//	pin.go         keeps in memory the variables whose mistakes promotion would hide
//	objects.go     finds the objects that each pointer may point into
//	instrument.go  adds the tests, with pointers.go, access.go, shadow.go, barrier.go and races.go
//	extras.go      the added parameters
//	report.go      records what fails, and puts it into words
package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Kernel says how to launch an instrumented kernel, and reads its findings.
type Kernel struct {
	// Extras are the parameters that follow the kernel's own.
	Extras []Extra

	module   *ir.Module
	sites    []site
	accesses []site // those that leave marks for finding races
}

// preparation is the table that readies each kernel of m for instrument.
func preparation(m *ir.Module) pass.Table {
	return pass.Table{
		{Name: "flatten", KernelOnly: true, Run: pass.Simple(newFlattener(m).flatten)},
		{Name: "pin", KernelOnly: true, Run: pass.Simple(pinDoubtfulSlots)},
		opt.Promote,
	}
}

// Instrument returns the new module, and for each of its functions that is a
// kernel, how to launch it. Like the optimiser, it panics with an error.
func Instrument(m *ir.Module, races bool) (*ir.Module, []*Kernel) {
	out := &ir.Module{Funcs: slices.Clone(m.Funcs), Globals: slices.Clone(m.Globals), Files: m.Files}
	kernels := make([]*Kernel, len(m.Funcs))
	prepare := preparation(m)
	for index, f := range m.Funcs {
		if !f.IsKernel() {
			continue
		}
		kernels[index] = &Kernel{module: m}
		f = prepare.On(out, f)
		pass.Stage("check", f, func() { out.Funcs[index] = instrument(out, f, kernels[index], races) })
	}
	return out, kernels
}
