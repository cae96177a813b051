package opt

import (
	"fmt"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// RemoveRecursion leaves a linked module in which no function can call itself, as
// all later stages need. OpenCL C forbids recursion, but people rely on optimising
// compilers to drop what no kernel calls, and to make loops of tail calls.
// Any other recursion is an error.
func RemoveRecursion(m *ir.Module) (err error) {
	if m.Recursive() == nil {
		return nil
	}
	defer Catch(&err)
	done := make([]bool, len(m.Funcs))
	for kernel, f := range m.Funcs {
		if !f.IsKernel() {
			continue
		}
		for _, index := range m.Reach(kernel) {
			if !done[index] {
				if err := breakCycles(m, index, done); err != nil {
					return err
				}
				done[index] = true
			}
		}
	}
	for index, f := range m.Funcs {
		if !done[index] && !f.IsDeclaration() {
			m.Funcs[index] = ir.NewBuilder(f.Shell()).Finish()
		}
	}
	return nil
}

// breakCycles removes the cycles through one function and others that are done. Those form
// no cycle among themselves, so inlining them ends, and leaves only direct calls of the function.
func breakCycles(m *ir.Module, index int, done []bool) (err error) {
	leadsBack := map[int]bool{}
	isOnCycle := func(in ir.Inst) bool {
		callee := int(in.Imm)
		if in.Op != ir.OpCall || !done[callee] {
			return false
		}
		if _, known := leadsBack[callee]; !known {
			leadsBack[callee] = slices.Contains(m.Reach(callee), index)
		}
		return leadsBack[callee]
	}
	p := Passes{m, m.Funcs[index]}
	for slices.ContainsFunc(p.Func.Insts, isOnCycle) {
		r := ir.NewRewriter(p.Func)
		r.Visit = func(v ir.Value) bool {
			call := r.Src.At(v)
			if !isOnCycle(*call) {
				return false
			}
			InlineLimits{kernel: r.Src}.Admit(r.Builder, m.Funcs[call.Imm])
			r.Set(v, Inline(r.Builder, m.Funcs[call.Imm], r.NewOperands(v)))
			return true
		}
		p.Func = r.Run()
	}
	if slices.ContainsFunc(p.Func.Insts, func(in ir.Inst) bool { return in.Op == ir.OpCall && int(in.Imm) == index }) {
		p.Promote()
		p.Clean(Options{})
		p.Stage("tail-calls", func() {
			var obstacle ir.Pos
			var ok bool
			name := p.Func.Name
			if p.Func, obstacle, ok = loopTailCalls(p.Func, index); !ok {
				err = recursionError(m.Where(obstacle), name)
			}
		})
	}
	m.Funcs[index] = p.Func
	return err
}

func recursionError(where, name string) error {
	if where != "" {
		where += ": "
	}
	return fmt.Errorf("%s'%s' calls itself in a way that cannot become a loop, and OpenCL C allows no recursion", where, name)
}
