// Package recursion leaves a linked module in which no function can call itself, as all later stages need.
//
// OpenCL C forbids recursion, but people rely on optimising compilers to drop what no kernel
// comes to call, and to make loops of tail calls. Any other recursion is an error.
package recursion

import (
	"fmt"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Remove replaces the recursive functions of m.
func Remove(m *ir.Module) (err error) {
	if m.Recursive() == nil {
		return nil
	}
	defer pass.Catch(&err)
	r := remover{m: m, done: make([]bool, len(m.Funcs)), refusals: map[int]error{}}
	reached := make([]bool, len(m.Funcs))
	for kernel, f := range m.Funcs {
		if !f.IsKernel() {
			continue
		}
		for _, index := range m.Reach(kernel) {
			if !r.done[index] {
				r.breakCycles(index)
				r.done[index] = true
			}
		}
		// Constant arguments may show that the kernel never gets as far as a refused function.
		r.absorb(kernel, func(callee int) bool { return r.refusalBelow(callee) != nil })
		if err := r.refusalBelow(kernel); err != nil {
			return err
		}
		for _, index := range m.Reach(kernel) {
			reached[index] = true
		}
	}
	for index, f := range m.Funcs {
		if !reached[index] && !f.IsDeclaration() {
			m.Funcs[index] = ir.NewBuilder(f.Shell()).Finish()
		}
	}
	return nil
}

var simplify = pass.Table{opt.Promote, opt.Clean(opt.Options{})}

type remover struct {
	m *ir.Module
	// The functions that are done and not refused form no cycle among themselves, so inlining them ends.
	done     []bool
	refusals map[int]error
}

// refusalBelow returns the error of a refused function that a call of this one may reach.
func (r *remover) refusalBelow(index int) error {
	if len(r.refusals) == 0 {
		return nil
	}
	for _, reached := range r.m.Reach(index) {
		if err := r.refusals[reached]; err != nil {
			return err
		}
	}
	return nil
}

// breakCycles turns the cycles through one function into direct calls of it, and those into a loop.
func (r *remover) breakCycles(index int) {
	r.absorb(index, func(callee int) bool { return slices.Contains(r.m.Reach(callee), index) })
	if !slices.ContainsFunc(r.m.Funcs[index].Insts, func(in ir.Inst) bool { return in.Op == ir.OpCall && in.Callee() == index }) {
		return
	}
	err := r.loop(index)
	// A helper may be all that takes a variable's address, or stands between a call and its return.
	if err != nil && r.absorb(index, func(int) bool { return true }) {
		err = r.loop(index)
	}
	if err != nil {
		r.refusals[index] = err
	}
}

// absorb inlines the chosen callees of a function, and theirs, and reports whether there were any.
func (r *remover) absorb(index int, isChosen func(callee int) bool) (changed bool) {
	chosen := map[int]bool{}
	wanted := func(in ir.Inst) bool {
		if in.Op != ir.OpCall {
			return false
		}
		callee := in.Callee()
		if !r.done[callee] || r.refusals[callee] != nil || r.m.Funcs[callee].IsDeclaration() {
			return false
		}
		if _, known := chosen[callee]; !known {
			chosen[callee] = isChosen(callee)
		}
		return chosen[callee]
	}
	f := r.m.Funcs[index]
	for slices.ContainsFunc(f.Insts, wanted) {
		w := ir.NewRewriter(f)
		w.Visit = func(v ir.Value) bool {
			call := w.Src.At(v)
			if !wanted(*call) {
				return false
			}
			callee := r.m.Funcs[call.Callee()]
			opt.AdmitInto(w.Src, w.Builder, callee)
			w.Set(v, opt.Inline(w.Builder, callee, w.NewOperands(v)))
			return true
		}
		f, changed = simplify.On(r.m, w.Run()), true
	}
	r.m.Funcs[index] = f
	return changed
}

func (r *remover) loop(index int) (err error) {
	// Twice, since a branch whose load has just gone can then be a select, and so a maximum.
	f := simplify.On(r.m, simplify.On(r.m, r.m.Funcs[index]))
	pass.Stage("tail-calls", f, func() {
		looped, obstacle, ok := loopTailCalls(opt.Sweep(f), index)
		if ok {
			f = looped
		} else {
			err = recursionError(r.m.Where(obstacle), f.Name)
		}
	})
	r.m.Funcs[index] = f
	return err
}

func recursionError(where, name string) error {
	if where != "" {
		where += ": "
	}
	return fmt.Errorf("%s'%s' calls itself in a way that cannot become a loop, and OpenCL C allows no recursion", where, name)
}
