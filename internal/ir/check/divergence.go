package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// divergence is where the work-items of a group may go different ways.
type divergence struct {
	f      *analysis.Func
	varies []bool // by value: it may differ within a group
	// partedAt has, for a construct or with None for the kernel, the first instruction in it that only some may reach.
	partedAt map[ir.Value]ir.Value
}

// findDivergence starts from "all is uniform", and walks the kernel until nothing changes.
func (c *instrumenter) findDivergence() *divergence {
	f := c.f
	d := &divergence{f: f, varies: make([]bool, f.Len()), partedAt: map[ir.Value]ir.Value{}}
	if !analysis.Contains(f.Func, 0, f.Len(), ir.OpBarrier) {
		return d
	}
	for v := range f.Len() {
		d.varies[v] = c.isSourceOfVariation(v)
	}
	for changed := true; changed; {
		changed = false
		for v := range f.Len() {
			if !d.varies[v] && d.visit(v) {
				d.varies[v], changed = true, true
			}
		}
	}
	return d
}

// isSourceOfVariation reports whether an old value may differ within a group, though its operands do not.
func (c *instrumenter) isSourceOfVariation(v ir.Value) (varies bool) {
	isOwn := func(in *ir.Inst) bool {
		return in.Asks(ir.GlobalID) || in.Asks(ir.LocalID) || in.Op == ir.OpAtomic || in.Op == ir.OpSubgroupShuffle
	}
	switch in := c.Src.At(v); in.Op {
	case ir.OpCall:
		c.module.Walk(in.Callee(), func(in *ir.Inst) { varies = varies || isOwn(in) })
		return varies
	case ir.OpLoad:
		targets := c.targets(v)
		return len(targets) == 0 || in.IsVolatile() || slices.ContainsFunc(targets, func(o *object) bool { return o.accessed[plainWrite] || o.accessed[atomicWrite] })
	default:
		return isOwn(in) || in.Op == ir.OpSlotAddr
	}
}

// visit reports whether a value varies, or whether only some of a group may take an if or an exit.
func (d *divergence) visit(v ir.Value) (varies bool) {
	switch in := d.f.At(v); {
	case in.Op.IsReceiver():
		_, varies = d.partedAt[in.Construct()]
		d.f.EachSource(v, func(source ir.Value) { varies = varies || d.varies[source] })
		return varies
	case in.Op == ir.OpIf && d.varies[in.Cond()]:
		d.partedAt[v] = v
		return true
	case in.Op == ir.OpReturn:
		return d.leave(v, ir.None)
	case in.Op.IsExit():
		return d.leave(v, in.Target())
	case in.Op.IsControl():
		return false
	}
	return slices.ContainsFunc(d.f.Operands(v), func(a ir.Value) bool { return d.varies[a] })
}

// leave parts the group in the target of an exit, and returns true, if only some may take it.
func (d *divergence) leave(exit, target ir.Value) bool {
	if !d.isParted(exit, target) {
		return false
	}
	first := exit
	for loop := d.f.Loop(exit); loop != ir.None && loop >= target; loop = d.f.Loop(loop) {
		first = loop // the others go round again
	}
	if old, ok := d.partedAt[target]; !ok || first < old {
		d.partedAt[target] = first
	}
	return true
}

// isParted reports whether only some of the work-items that enter a construct may reach an instruction in it.
func (d *divergence) isParted(v, construct ir.Value) bool {
	for c := d.f.Parent(v); ; c = d.f.Parent(c) {
		if first, ok := d.partedAt[c]; ok && first <= v {
			return true
		}
		if c == construct {
			return false
		}
	}
}
