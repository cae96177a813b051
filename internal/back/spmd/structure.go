package spmd

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

type passes struct {
	Module *ir.Module
	Func   *ir.Func
}

func (p *passes) apply(row pass.Pass) { p.Func = row.On(p.Module, p.Func) }

func (p *passes) run(name string, run func(*ir.Func) *ir.Func) {
	p.apply(pass.Pass{Name: name, Run: pass.Simple(run)})
}

// exitChains chains the breaks and continues of each construct, from the construct's own index to None.
func exitChains(f *ir.Func) []ir.Value {
	next := make([]ir.Value, f.Len())
	for v := f.Len() - 1; v > 0; v-- {
		if in := f.At(v); in.Op.IsExit() {
			next[v], next[in.Target()] = next[in.Target()], v
		}
	}
	return next
}

func eachSource(f *ir.Func, exits []ir.Value, v ir.Value, visit func(source ir.Value)) {
	in, giver := f.At(v), ir.OpBreak
	if in.Op == ir.OpParam {
		giver = ir.OpContinue
		visit(f.Operands(in.Construct())[in.Ordinal()])
	}
	for exit := exits[in.Construct()]; exit != ir.None; exit = exits[exit] {
		if f.Op(exit) == giver {
			visit(f.Operands(exit)[in.Ordinal()])
		}
	}
}

func innermostLoops(f *ir.Func, parents []ir.Value) []ir.Value {
	loops := make([]ir.Value, f.Len())
	for v, c := range parents {
		if f.Op(c) == ir.OpLoop {
			loops[v] = c
		} else {
			loops[v] = loops[c]
		}
	}
	return loops
}

func mayOverlap(f *ir.Func, x, y ir.Value, opts opt.Options) bool {
	return analysis.Aliasing{Func: f, DistinctBuffers: opts.DistinctBuffers}.AccessesOverlap(x, y)
}
