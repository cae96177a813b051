package amd64

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// delaySteps takes any function, and steps each of a loop's counters only where the new value is needed. While the
// old one is still in use, the two would take a register each, and the jump back a move. It is linear in the instructions.
//
//	%next = add %i 1; store %p[%i]; continue %next   =>   store %p[%i]; %next = add %i 1; continue %next
func delaySteps(f *ir.Func) *ir.Func {
	isDelayed, changes := make([]bool, f.Len()), false
	facts, stepOf := analysis.Of(f), make([]ir.Value, f.Len()) // by parameter
	for v := range f.Len() {
		for _, a := range f.Operands(v) {
			if step := stepOf[a]; step != ir.None && step < v && !isDelayed[step] {
				isDelayed[step], changes = true, true
			}
		}
		if f.Op(v) != ir.OpParam || f.TypeOf(v).IsVector() {
			continue
		}
		if back := facts.BackEdge(f.At(v).Construct()); back != ir.None && f.Op(facts.Step(v)) == ir.OpConst {
			stepOf[v] = facts.Given(back, v)
		}
	}
	if !changes {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		for _, a := range f.Operands(v) {
			if isDelayed[a] {
				r.Copy(a)
			}
		}
		return isDelayed[v]
	}
	return r.Run()
}
