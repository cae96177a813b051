package widen

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes the code that fills in an abi.Stray. It hardly ever runs, so it is made short and not fast.

// workItem has the fields of an abi.WorkItem, in their order.
type workItem [unsafe.Sizeof(abi.WorkItem{}) / 8]ir.Value

// workItemAt returns the work-item at a place in a tile, counted part by part.
func (z *vectoriser) workItemAt(v *shape.Tile, perPart int64, place ir.Value) (item workItem) {
	if z.Source == shape.Callers {
		for i := range item {
			item[i] = z.Load(ir.I64, z.PtrOffset(z.workspace, int64(unsafe.Offsetof(abi.Header{}.Caller))+8*int64(i)), 8, 0)
		}
	} else {
		for dim, id := range z.ids {
			item[dim], item[len(z.ids)+dim] = id, z.answers[question{ir.GroupID, dim}]
		}
	}
	move := func(dim int, by ir.Value) {
		item[dim] = z.Binary(ir.OpAdd, item[dim], z.Resize(by, z.TypeOf(item[dim]), false))
	}
	if width := int64(v.Wide) * perPart; v.High > 1 {
		move(z.setting.RowDim(), z.BinaryInt(ir.OpDivU, place, width))
		place = z.BinaryInt(ir.OpRemU, place, width)
	}
	move(z.setting.LaneDim, place)
	return item
}

// perPart returns how many work-items a part of the tile has.
func (z *vectoriser) perPart() int64 {
	if z.Source == shape.Jammed {
		return 1
	}
	return int64(z.Lanes)
}

// workItemIn is workItemAt for the code that is being written, in which serial code has only one.
func (z *vectoriser) workItemIn(place ir.Value) workItem {
	if z.alone != nil {
		return z.alone()
	}
	return z.workItemAt(&z.Tile, z.perPart(), place)
}

func (z *vectoriser) storeWorkItem(offset int64, item workItem) {
	for i, x := range item {
		if x != ir.None { // a flat kernel has no groups
			z.Store(z.PtrOffset(z.workspace, offset+8*int64(i)), z.Resize(x, ir.I64, false), 8, 0)
		}
	}
}

// report records a stray, if some masks have a lane. The index and the object are old values.
func (z *vectoriser) report(site int, strays partValues, index, object ir.Value) {
	all, last := z.Const(z.maskType(), 0), z.Parts()-1
	for _, mask := range strays[:last+1] {
		all = z.Binary(ir.OpOr, all, mask)
	}
	z.IfLikely(z.Not(z.any(all)))
	z.Else()
	z.record(site, func() (_, _ ir.Value, _ workItem) {
		// It is the first lane of the first part that has one.
		bitsOf := func(part int) ir.Value { return z.Convert(ir.OpMaskBits, ir.I32, strays[part]) }
		bits, start := bitsOf(last), z.Int(ir.I32, int64(last)*z.perPart())
		indices, objects := z.vector(index, last), z.vector(object, last)
		for part := last - 1; part >= 0; part-- {
			hasOne := z.CompareInt(ir.OpNe, bitsOf(part), 0)
			bits, start = z.Select(hasOne, bitsOf(part), bits), z.Select(hasOne, z.Int(ir.I32, int64(part)*z.perPart()), start)
			indices, objects = z.Select(strays[part], z.vector(index, part), indices), z.Select(strays[part], z.vector(object, part), objects)
		}
		lane := z.Unary(ir.OpCtz, bits)
		return z.spill(0, indices)(lane), z.spill(1, objects)(lane), z.workItemIn(z.Binary(ir.OpAdd, start, lane))
	})
	z.End()
}

// record fills in a site's record, unless an earlier stray has.
func (z *vectoriser) record(site int, details func() (index, object ir.Value, item workItem)) {
	var s abi.Stray
	start := z.setting.Args.Strays + int64(site)*int64(unsafe.Sizeof(s))
	field := func(offset uintptr) ir.Value { return z.PtrOffset(z.workspace, start+int64(offset)) }
	z.If(z.CompareInt(ir.OpEq, z.Load(ir.I32, field(unsafe.Offsetof(s.IsSet)), 4, 0), 0))
	index, object, item := details()
	z.Store(field(unsafe.Offsetof(s.IsSet)), z.Int(ir.I32, 1), 4, 0)
	z.Store(field(unsafe.Offsetof(s.Object)), object, 4, 0)
	z.Store(field(unsafe.Offsetof(s.Index)), index, 8, 0)
	z.storeWorkItem(start+int64(unsafe.Offsetof(s.WorkItem)), item)
	z.Store(z.PtrOffset(z.workspace, int64(unsafe.Offsetof(abi.Header{}.HasStrays))), z.Int(ir.I32, 1), 4, 0)
	z.End()
}

// recordAlone is record for serial code, with new values.
func (z *vectoriser) recordAlone(site int, index, object ir.Value) {
	z.record(site, func() (_, _ ir.Value, _ workItem) { return index, object, z.alone() })
}
