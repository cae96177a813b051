package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file writes accesses to a private array whose index differs between lanes: see plan/indexed.go.

const isByElement = " takes the array's elements in turn, under masks"

// eachElement visits the elements that the lanes of a mask ask for. It gives the address of each member's
// vector there, and the lanes that want it. The visits pass some values along, which it returns.
func (z *vectoriser) eachElement(c *plan.Cluster, part int, mask ir.Value, values []ir.Value,
	visit func(addressOf func(member ir.Value) ir.Value, lanes ir.Value, values []ir.Value),
) []ir.Value {
	f, wanted := z.src, z.vector(c.Indexed.Element, part)
	first := z.PtrAdd(z.first(f.At(c.Base).Args[0], part), z.first(c.Indexed.Own, part))
	at := func(element, among ir.Value) (others ir.Value) {
		start, same := z.PtrAdd(first, element), z.Compare(ir.OpEq, wanted, z.splat(element))
		visit(func(member ir.Value) ir.Value {
			_, offset := analysis.SplitOffset(f, f.At(member).Address())
			return z.PtrOffset(start, offset)
		}, z.Binary(ir.OpAnd, among, same), values)
		return z.Binary(ir.OpAnd, among, z.Not(same))
	}
	left := mask
	for _, element := range c.Indexed.Listed {
		left = z.Binary(ir.OpAnd, left, at(z.Int(ir.I32, element), mask))
	}
	if c.Indexed.IsComplete {
		return values
	}
	return z.branch(z.any(left), func() []ir.Value {
		elementOf, loop := z.spill(0, wanted), z.Loop(ir.UnrollNever, append(slices.Clone(values), left)...)
		before := values
		values = make([]ir.Value, len(before))
		for i := range values {
			values[i] = z.Param(loop, i)
		}
		among := z.Param(loop, len(values))
		others := at(elementOf(z.Unary(ir.OpCtz, z.Convert(ir.OpMaskBits, ir.I32, among))), among)
		z.BreakIf(z.Not(z.any(others)), loop, values...)
		z.Continue(loop, append(values, others)...)
		values = before
		return z.End()
	}, func() []ir.Value { return values })
}

func (z *vectoriser) loadIndexed(c *plan.Cluster) {
	dims := z.Of[c.Members[0]].Dims
	for part := range z.Owners(dims) {
		values := ir.MapValues(c.Members, func(member ir.Value) ir.Value { return z.Undef(z.formType(member)) })
		mask := z.maskFor(dims, part)
		if c.Indexed.IsComplete { // what idle lanes get does not matter
			mask = z.Const(z.maskType(), 1)
		}
		values = z.eachElement(c, part, mask, values, func(addressOf func(ir.Value) ir.Value, lanes ir.Value, values []ir.Value) {
			for i, member := range c.Members {
				values[i] = z.Select(lanes, z.Load(z.formType(member), addressOf(member), 1, 0), values[i])
			}
		})
		for i, member := range c.Members {
			z.note(member, "load"+isByElement)
			z.define(member, part, values[i])
		}
	}
}

func (z *vectoriser) storeIndexed(c *plan.Cluster, dims shape.Dims) {
	for part := range z.Owners(dims) {
		stored := ir.MapValues(c.Members, func(member ir.Value) ir.Value { return z.vector(z.src.At(member).Stored(), part) })
		z.eachElement(c, part, z.maskFor(dims, part), nil, func(addressOf func(ir.Value) ir.Value, lanes ir.Value, _ []ir.Value) {
			for i, member := range c.Members {
				z.note(member, "store"+isByElement)
				z.blendInto(addressOf(member), stored[i], lanes)
			}
		})
	}
}

// isInArray reports whether an old pointer is into an interleaved private array.
func (z *vectoriser) isInArray(ptr ir.Value) bool {
	root := z.src.At(analysis.Root(z.src, ptr))
	return root.Op == ir.OpSlotAddr && z.arrays[root.SlotIndex()] != 0
}
