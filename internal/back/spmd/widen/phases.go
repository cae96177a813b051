package widen

import (
	"fmt"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file writes the loops that take a phase's work-items a tile at a time:
//
//	for each tile of the box {
//		if it is whole { the phase without masks, unless a guard fails }
//		else for each vector of the tile { the phase with a mask }
//	}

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

// over emits a loop that moves one of the ids through a span.
func (z *vectoriser) over(dim int, s span, step int64, body func()) {
	outer := z.ids[dim]
	count(z.Builder, s, step, func(id ir.Value) {
		z.ids[dim] = id
		body()
	})
	z.ids[dim] = outer
}

// phase is a phase being written.
type phase struct {
	*vectoriser
	plan.PhaseVersions
	each          ir.Value // its ir.EachItem loop
	box           [3]span
	perPart       int64 // work-items
	width, height int64 // of a tile, in work-items
	alwaysFits    bool  // the box is a whole number of tiles
}

// eachItem translates a phase, for the work-items of a group or of a flat kernel's box.
func (z *vectoriser) eachItem(each ir.Value) {
	p := &phase{vectoriser: z, PhaseVersions: z.plan.PhaseAt[each], each: each, box: z.box, perPart: int64(z.Lanes)}
	if p.IsSerial {
		p.perPart = 1
	}
	p.width, p.height = int64(p.Phase.Wide)*p.perPart, int64(p.Phase.High)
	x, y, done := z.LaneDim, z.setting.RowDim(), z.Block()
	if s := z.setting; !s.Flat {
		for dim := range p.box {
			p.box[dim] = span{z.Int(ir.I32, 0), groupSize(z.Builder, s, dim)}
		}
		group := p.box
		p.leaveOutIdle(done)
		p.alwaysFits = !s.LocalIsBound && p.box == group && (s.Group[x] < p.perPart || s.Group[x]%p.width == 0) && s.Group[y]%p.height == 0
	}
	z.over(3-x-y, p.box[3-x-y], 1, func() {
		if z.plan.RowsFirst {
			z.over(x, p.box[x], p.width, func() { z.over(y, p.box[y], p.height, p.oneTile) })
		} else {
			z.over(y, p.box[y], p.height, func() { z.over(x, p.box[x], p.width, p.oneTile) })
		}
	})
	z.End()
	z.mask = z.everyPart(z.Const(z.maskType(), 1))
}

// leaveOutIdle shrinks the box to the work-items that pass the phase's guards, such as if (id < half)
// in a reduction. If none is left it breaks from done. abi.Limits does the same for a whole launch.
func (p *phase) leaveOutIdle(done ir.Label) {
	for _, b := range analysis.IDBounds(p.src, p.each+1, p.src.End(p.each), ir.LocalID) {
		_, dim := p.src.At(b.ID).Query()
		// The whole group must share the bound. Another dimension's id, as in x < y, is uniform only within a row.
		if dim == abi.TileDim || !analysis.IsInvariant(p.src, p.each, b.Bound) || p.src.At(b.Bound).Asks(ir.LocalID) {
			continue
		}
		// A negative bound seems large, which only leaves more to the guard itself.
		ids, limit := &p.box[dim], p.Resize(p.BinaryInt(ir.OpMinU, p.first(b.Bound, 0), p.setting.Group[dim]), ir.I32, false)
		if b.IsExact {
			start := limit
			if dim == p.LaneDim { // vectors stay aligned
				start = p.BinaryInt(ir.OpAnd, limit, -int64(p.Lanes))
			}
			ids.begin = p.Binary(ir.OpMaxU, ids.begin, start)
		}
		if b.IsInclusive {
			limit = p.plus(limit, 1)
		}
		ids.end = p.Binary(ir.OpMinU, ids.end, limit)
		p.BreakIf(p.Compare(ir.OpLeU, ids.end, ids.begin), done)
	}
}

// room returns how many ids are left in the box, from the tile on.
func (p *phase) room(dim int) ir.Value { return p.Binary(ir.OpSub, p.box[dim].end, p.ids[dim]) }

func (p *phase) oneTile() {
	x, y := p.LaneDim, p.setting.RowDim()
	p.tileDone = p.Block()
	if p.Whole != nil {
		p.restart = p.Block()
		needRoom := func(dim int, size int64) {
			p.BreakIf(p.Not(p.Compare(ir.OpLeU, p.Int(p.TypeOf(p.ids[dim]), size), p.room(dim))), p.restart)
		}
		if !p.alwaysFits {
			needRoom(x, min(p.width, p.setting.RowLimit()))
		}
		if !p.alwaysFits && p.height > 1 {
			needRoom(y, p.height)
		}
		p.body(p.Whole, p.Int(ir.I32, p.setting.RowLimit()))
		p.Break(p.tileDone)
		p.End()
	}
	if p.Reachable() { // with no guard and no ragged edge, nothing restarts
		clip := func(dim int, size int64) span {
			if p.Phase.Parts() == 1 { // then count emits no loop
				return span{p.ids[dim], p.plus(p.ids[dim], 1)}
			}
			return span{p.ids[dim], p.Binary(ir.OpAdd, p.ids[dim], p.BinaryInt(ir.OpMinU, p.room(dim), size))}
		}
		columns, rows := clip(x, p.width), clip(y, p.height)
		p.over(y, rows, 1, func() { p.over(x, columns, p.perPart, p.onePart) })
	}
	p.End()
}

func (p *phase) onePart() {
	if !p.IsSerial {
		p.body(p.plan.AnyVector, p.BinaryInt(ir.OpMinU, p.room(p.LaneDim), p.perPart))
		return
	}
	p.noting = true
	p.note(p.each+1, serialNote)
	if p.Whole != nil {
		p.note(p.each+1, fmt.Sprintf("%d work-items' instructions are interleaved", p.Phase.Wide))
	}
	p.oneItem(p.each, p.Int(ir.I32, 0), func(v ir.Value) ir.Value { return p.first(v, 0) }, nil)
}

// body writes one copy of the phase, in which each part's lanes run up to a number.
func (p *phase) body(v *plan.Version, running ir.Value) {
	p.mask = p.everyPart(p.Compare(ir.OpLtS, p.ramp(ir.I32, 0, 1), p.splat(p.Resize(running, ir.I32, false))))
	// The notes tell of the copy that runs most.
	p.Version, p.noting, p.prefetched = v, !p.IsSerial && (v == p.Whole || p.Whole == nil), nil
	if v == p.Whole {
		p.restartsUntil = p.lastRestart(p.each)
	}
	p.maskedRegion(func() { p.construct(p.each) })
	p.Version, p.noting, p.restartsUntil = p.plan.AnyVector, false, ir.None
}
