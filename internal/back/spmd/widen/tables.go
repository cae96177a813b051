package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/ir"
)

// lookUp writes a load from a small table: see plan/tables.go. A narrow value comes as an i32.
func (z *vectoriser) lookUp(v ir.Value, t *plan.Table, part int) ir.Value {
	start, loaded := z.first(t.Root, part), z.src.TypeOf(v)
	if t.Start != ir.None {
		start = z.PtrAdd(start, z.BinaryInt(ir.OpShl, z.first(t.Start, part), t.Shift))
	}
	start = z.PtrOffset(start, t.Offset-t.Before)
	pick := func() []ir.Value {
		index := z.BinaryInt(ir.OpAdd, z.vector(t.Index, part), t.Before>>t.Shift)
		word := z.LookUp(start, z.BinaryInt(ir.OpShrU, index, 2-t.Shift), t.Words)
		if loaded.Size() == 4 {
			return []ir.Value{z.Convert(ir.OpBitcast, z.wideType(loaded), word)}
		}
		below := z.BinaryInt(ir.OpAnd, z.BinaryInt(ir.OpShl, index, 3+t.Shift), 24)
		return []ir.Value{z.BinaryInt(ir.OpAnd, z.Binary(ir.OpShrU, word, below), int64(loaded.Mask()))}
	}
	if t.IsReadable {
		return pick()[0]
	}
	// The words can be read if they share a page with one that a running lane wants.
	inOnePage := z.CompareInt(ir.OpLeU, z.placeInPage(start), int64(pageSize-4*t.Words))
	return z.ifAny(z.Of[v].Dims, part, func() []ir.Value {
		return z.branch(inOnePage, pick, func() []ir.Value { return []ir.Value{z.gather(v, part)} })
	})[0]
}
