package widen

import (
	"fmt"

	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/ir"
)

// span is a range of ids.
type span struct{ begin, end ir.Value }

// count emits a loop over a span that is not empty.
func count(b *ir.Builder, s span, step int64, body func(id ir.Value)) {
	if length, ok := b.ConstInt(b.Binary(ir.OpSub, s.end, s.begin)); ok && length <= step {
		body(s.begin)
		return
	}
	loop := b.Loop(ir.UnrollNever, s.begin)
	if b.Reachable() {
		id := b.Param(loop, 0)
		body(id)
		if b.TypeOf(id) == ir.I32 {
			b.BreakIf(b.Compare(ir.OpLeS, s.end, b.BinaryInt(ir.OpAdd, id, step)), loop)
		} else { // the next id may wrap
			b.BreakIf(b.CompareInt(ir.OpLeU, b.Binary(ir.OpSub, s.end, id), step), loop)
		}
		b.Continue(loop, b.BinaryInt(ir.OpAdd, id, step))
	}
	b.End()
}

// eachItem emits the loops over the work-items of a group, or of a flat
// kernel's box. The body comes twice: for a whole tile whose work-items all
// pass the guards, and for one vector of any work-items.
func (z *vectoriser) eachItem(c ir.Value) {
	n, phase := int64(z.Lanes), z.plan.PhaseAt[c]
	if phase.IsSerial {
		n = 1
	}
	x, y := z.LaneDim, z.setting.RowDim()
	box := z.box
	if !z.setting.Flat {
		for dim := range box {
			box[dim] = span{z.Int(ir.I32, 0), groupSize(z.Builder, z.setting, dim)}
		}
	}
	done := z.Block()
	whole := box
	z.narrowToWorkers(c, &box, done)

	width, height := int64(phase.Wide)*n, int64(phase.High)
	rowLength := z.setting.Group[x]
	short := !z.setting.Flat && rowLength < n
	alwaysFits := !z.setting.Flat && !z.setting.LocalIsBound && box == whole && (short || rowLength%width == 0) && z.setting.Group[y]%height == 0
	room := func(dim int) ir.Value { return z.Binary(ir.OpSub, box[dim].end, z.ids[dim]) }
	atLeast := func(dim int, size int64) ir.Value {
		return z.Compare(ir.OpLeU, z.Int(z.TypeOf(z.ids[dim]), size), room(dim))
	}
	clip := func(dim int, size int64) span {
		return span{z.ids[dim], z.Binary(ir.OpAdd, z.ids[dim], z.BinaryInt(ir.OpMinU, room(dim), size))}
	}
	inRow := func(length ir.Value) partValues {
		return z.everyPart(z.Compare(ir.OpLtS, z.ramp(ir.I32, 0, 1), z.splat(z.Resize(length, ir.I32, false))))
	}
	over := func(dim int, s span, step int64, body func()) {
		outer := z.ids[dim]
		count(z.Builder, s, step, func(id ir.Value) {
			z.ids[dim] = id
			body()
		})
		z.ids[dim] = outer
	}
	run := func(v *plan.Version, mask partValues) {
		z.Version, z.mask, z.noting, z.prefetched = v, mask, !z.noted[c] && !phase.IsSerial, nil
		z.maskedRegion(func() { z.construct(c) })
		z.Version, z.noting, z.noted[c] = z.plan.AnyVector, false, true
	}
	oneVector := func() { run(z.plan.AnyVector, inRow(z.BinaryInt(ir.OpMinU, room(x), n))) }
	if phase.IsSerial {
		oneVector = func() {
			z.noting = true
			if z.note(c+1, serialNote); phase.Whole != nil {
				z.note(c+1, fmt.Sprintf("%d work-items' instructions are interleaved", phase.Wide))
			}
			z.oneItem(c, func(v ir.Value) ir.Value { return z.first(v, 0) }, nil)
		}
	}
	oneTile := func() {
		z.tileDone = z.Block()
		if phase.Whole != nil {
			z.restart = z.Block()
			if !alwaysFits {
				z.BreakIf(z.Not(atLeast(x, min(width, z.setting.RowLimit()))), z.restart)
			}
			if !alwaysFits && height > 1 {
				z.BreakIf(z.Not(atLeast(y, height)), z.restart)
			}
			run(phase.Whole, inRow(z.Int(ir.I32, z.setting.RowLimit())))
			z.Break(z.tileDone)
			z.End()
		}
		if z.Reachable() {
			columns, rows := clip(x, width), clip(y, height)
			if phase.Parts() == 1 {
				columns.end, rows.end = z.plus(columns.begin, 1), z.plus(rows.begin, 1)
			}
			over(y, rows, 1, func() { over(x, columns, n, oneVector) })
		}
		z.End()
	}
	over(3-x-y, box[3-x-y], 1, func() {
		if z.plan.RowsFirst {
			over(x, box[x], width, func() { over(y, box[y], height, oneTile) })
		} else {
			over(y, box[y], height, func() { over(x, box[x], width, oneTile) })
		}
	})
	z.End()
	z.mask = z.everyPart(z.Const(z.maskType(), 1))
}
