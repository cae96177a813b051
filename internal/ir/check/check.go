// Package check adds the tests of checked mode. It takes a linked module, not yet optimised, and
// returns one with the same indices whose kernels report a work-item that
//
//   - accesses memory at a misaligned address, or reads what is write-only;
//   - uses local or private memory that nothing has written;
//   - goes on from a barrier that some of its group did not reach;
//   - if asked, races with another work-item on a buffer or local memory.
//
// The output must still be optimised and confined, which finds the accesses that are out of bounds.
// Package confine also follows pointers to their objects for this one, drops the tests that a launch
// proves needless, and puts mistakes into words. A kernel without mistakes computes what it did before.
//
//	flatten.go     inlines calls, so that one function has all the accesses
//	pin.go         keeps in memory the variables whose mistakes promotion would hide
//	instrument.go  adds the tests, with access.go, shadow.go, barrier.go and races.go
//	divergence.go  finds the barriers that need no test
//	filled.go      spares the tests of local memory once all of it has been written
package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Kernel says how to confine and launch an instrumented kernel.
type Kernel struct {
	*confine.Traced
	marked []string // in words, the accesses that leave marks for finding races
}

// passes is the table for the kernel of an index.
func (k *Kernel) passes(fl *flattener, index int, races bool) pass.Table {
	return pass.Table{
		{Name: "flatten", KernelOnly: true, Run: pass.Simple(fl.flatten)},
		{Name: "pin", KernelOnly: true, Run: pass.Simple(pinDoubtfulSlots)},
		opt.Promote,
		{Name: "check", KernelOnly: true, Run: func(m *ir.Module, f *ir.Func) *ir.Func { return k.instrument(m, f, index, races) }},
		opt.Promote,
		{Name: "unswitch", Optional: true, KernelOnly: true, Run: pass.Simple(unswitch)},
		{Name: "unpin", KernelOnly: true, Run: pass.Simple(unpin)},
	}
}

// Instrument returns the new module, and for each of its functions that is a
// kernel, how to launch it. Like the optimiser, it panics with an error.
func Instrument(m *ir.Module, races bool) (*ir.Module, []*Kernel) {
	out := &ir.Module{Funcs: slices.Clone(m.Funcs), Globals: slices.Clone(m.Globals), Files: m.Files}
	kernels, fl := make([]*Kernel, len(m.Funcs)), newFlattener(m)
	for index, f := range m.Funcs {
		if f.IsKernel() {
			kernels[index] = &Kernel{}
			out.Funcs[index] = kernels[index].passes(fl, index, races).On(out, f)
		}
	}
	return out, kernels
}

// Mistakes completes the report of a launch, and leaves out what probably only follows from the rest.
func (k *Kernel) Mistakes(strays []confine.Stray, l *confine.Launch) (mistakes []confine.Stray) {
	for _, s := range strays {
		if s.Cause == confine.DataRace {
			s.Rival = k.describeMark(s.Mark, l)
		}
		if !slices.ContainsFunc(strays, func(other confine.Stray) bool { return explains(&other, &s) }) {
			mistakes = append(mistakes, s)
		}
	}
	return mistakes
}

// explains reports whether one mistake is likely to have led to another.
func explains(cause, effect *confine.Stray) bool {
	switch effect.Cause {
	case confine.DivergentBarrier: // the mark counts barriers
		return cause.Cause == confine.DivergentBarrier && cause.Mark < effect.Mark
	case confine.Uninitialised:
		return cause.Cause == confine.DivergentBarrier && cause.Line <= effect.Line || cause.Writes && cause.Cause != confine.DataRace && cause.Object == effect.Object
	}
	return false
}
