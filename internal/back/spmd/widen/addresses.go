package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file has what loads and stores share.

// variable returns the new variable if an access is to one, and else None.
func (z *vectoriser) variable(access ir.Value) ir.Value {
	ptr := z.src.At(z.src.At(access).Address())
	if ptr.Op != ir.OpSlotAddr || z.src.Slots[ptr.SlotIndex()].Size != 0 {
		return ir.None
	}
	if z.variables[ptr.SlotIndex()] == ir.None {
		z.variables[ptr.SlotIndex()] = z.NewVariable()
	}
	return z.variables[ptr.SlotIndex()]
}

// ifAny runs code for one part unless none of its lanes is running, and returns its results.
func (z *vectoriser) ifAny(dims shape.Dims, part int, body func() []ir.Value) []ir.Value {
	if dims == 0 || !z.Reachable() {
		return body()
	}
	label := z.If(z.any(z.maskFor(dims, part)))
	results := body()
	z.Break(label, results...)
	z.Else()
	for i, x := range results {
		results[i] = z.Undef(z.TypeOf(x))
	}
	z.Break(label, results...)
	return z.End()
}

// either runs the fast code if all lanes of a mask are set, and else the slow.
func (z *vectoriser) either(mask ir.Value, fast, slow func() []ir.Value) []ir.Value {
	return z.branch(z.all(mask), fast, slow)
}

// branch runs the fast code if a scalar condition holds, and else the slow, and returns the results.
func (z *vectoriser) branch(cond ir.Value, fast, slow func() []ir.Value) []ir.Value {
	if !z.Reachable() {
		return slow() // which emits nothing, but has results of the right types
	}
	label := z.If(cond)
	if z.Reachable() {
		z.Break(label, fast()...)
	}
	z.Else()
	if z.Reachable() {
		z.Break(label, slow()...)
	}
	return z.End()
}

// scattered returns an address as a scalar base and a vector of offsets.
func (z *vectoriser) scattered(ptr ir.Value, part int) (base, offsets ir.Value) {
	switch l, t := z.get(ptr, part), z.src.TypeOf(ptr); {
	case !z.Of[ptr].IsVector():
		return z.plus(l.base, l.delta), z.ramp(ir.I32, 0, z.Of[ptr].Stride)
	case l.root != ir.None:
		return z.plus(l.root, l.delta), z.offsets(l)
	default:
		return z.Const(t, uint64(l.delta)), z.Convert(ir.OpPtrToInt, z.wideType(ir.I64), l.vec)
	}
}

// addressesOrSpare returns each lane's address plus some bytes, as integers. The lanes outside a mask get the spare memory.
func (z *vectoriser) addressesOrSpare(ptr ir.Value, plus int64, mask ir.Value, part int) ir.Value {
	if z.spare == 0 {
		z.spare = z.scratch.Allocate(plan.MaxClusterBytes+cacheLine, abi.WorkspaceAlign)
	}
	base, offsets := z.scattered(ptr, part)
	number := func(p ir.Value) ir.Value { return z.splat(z.Convert(ir.OpPtrToInt, ir.I64, p)) }
	own := z.Binary(ir.OpAdd, number(z.PtrOffset(base, plus)), z.Resize(offsets, ir.I64, true))
	return z.Select(mask, own, number(z.PtrOffset(z.workspace, z.spare)))
}

// guess returns lane 0's address in each part, and a mask that is full if the
// running lanes follow it at the likely stride.
func (z *vectoriser) guess(ptr ir.Value, dims shape.Dims) (starts partValues, right ir.Value) {
	right = z.Const(z.maskType(), 1)
	for part := range z.Owners(dims) {
		start, follows := z.guessPart(ptr, part)
		starts[part], right = start, z.Binary(ir.OpAnd, right, z.Binary(ir.OpOr, follows, z.Not(z.maskFor(dims, part))))
	}
	return starts, right
}

// guessPart returns lane 0's address, and the lanes that follow it at the likely stride.
func (z *vectoriser) guessPart(ptr ir.Value, part int) (start, follows ir.Value) {
	l := z.get(ptr, part)
	if l.root == ir.None {
		l.root, l.vec = z.Const(z.src.TypeOf(ptr), 0), z.Convert(ir.OpPtrToInt, z.wideType(ir.I64), l.vec)
	}
	offset := z.Extract(l.vec, 0)
	expected := z.Binary(ir.OpAdd, z.splat(offset), z.ramp(z.TypeOf(offset), 0, z.Of[ptr].Stride))
	if l.base != ir.None {
		offset = z.Binary(ir.OpAdd, offset, l.base)
	}
	return z.PtrOffset(z.PtrAdd(l.root, offset), l.delta), z.Compare(ir.OpEq, l.vec, expected)
}

func (z *vectoriser) allRunning() bool {
	for part := range z.Parts() {
		if !z.IsConst(z.mask[part], 1) {
			return false
		}
	}
	return true
}
