package spmd

import (
	"fmt"
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

func (c *compiler) newVectoriser(f *ir.Func, parts int) *vectoriser {
	z := &vectoriser{
		Builder: ir.NewSizedBuilder(&ir.Func{Name: f.Name, Params: []ir.Type{ir.PtrPrivate}}, len(f.Insts)*(parts+2)), c: c, src: f,
		values: make([]lanes, len(f.Insts)*parts), stride: parts, components: map[ir.Value][]ir.Value{},
		variables: make([]ir.Value, len(f.Slots)), constructs: make([]*construct, f.Len()), uses: f.UseCounts(),
		packedVectors: map[packedKey][]ir.Value{}, slides: map[ir.Value]*slide{},
	}
	z.block = z.Arg(0)
	return z
}

func (c *compiler) newVersion(s *shapes, t tile) *version {
	v := &version{shapes: s, tile: t, clusters: s.findClusters(c.opts)}
	if !pass.Debugging("no-packs") {
		v.packs = v.findPacks()
	}
	return v
}

// vectoriseGroups returns the function that runs a box of a kernel's launch.
func (c *compiler) vectoriseGroups(f *ir.Func, hints map[ir.Value]int64) *ir.Func {
	p := c.newPlan(f, hints)
	z := c.newVectoriser(f, p.parts)
	z.plan, z.version = p, p.general
	z.mask = z.everyPart(z.Const(z.maskType(), 1))
	z.loadArguments()
	z.findStreams()

	var h Header
	field := func(offset uintptr, dim int) ir.Value {
		return z.Load(ir.I64, z.PtrOffset(z.block, int64(offset)+8*int64(dim)), 8, 0)
	}
	var facts [ir.WorkDim + 1][3]ir.Value
	for dim := range 3 {
		facts[ir.GlobalSize][dim] = field(unsafe.Offsetof(h.GlobalSize), dim)
		facts[ir.GlobalOffset][dim] = field(unsafe.Offsetof(h.GlobalOffset), dim)
		facts[ir.EnqueuedLocalSize][dim] = field(unsafe.Offsetof(h.EnqueuedLocalSize), dim)
		facts[ir.LocalSize][dim] = field(unsafe.Offsetof(h.GroupSize), dim)
		facts[ir.NumGroups][dim] = field(unsafe.Offsetof(h.NumGroups), dim)
		facts[ir.WorkDim][dim] = field(unsafe.Offsetof(h.WorkDim), 0)
		z.box[dim] = span{field(unsafe.Offsetof(h.Begin), dim), field(unsafe.Offsetof(h.End), dim)}
	}
	z.args = append(z.args, field(unsafe.Offsetof(h.LocalSize), 0), z.Convert(ir.OpIntToPtr, ir.PtrGlobal, field(unsafe.Offsetof(h.PrintfBuffer), 0)))
	z.header = func(q ir.Query, dim int) ir.Value { return facts[q][dim] }

	var groups func(dim int)
	groups = func(dim int) {
		if dim < 0 {
			z.maskedRegion(func() { z.sequence(1, f.Len()) })
			return
		}
		count(z.Builder, z.box[dim], 1, func(id ir.Value) {
			facts[ir.GroupID][dim] = id
			facts[ir.GlobalID][dim] = z.Binary(ir.OpAdd, facts[ir.GlobalOffset][dim], z.Binary(ir.OpMul, id, facts[ir.EnqueuedLocalSize][dim]))
			groups(dim - 1)
		})
	}
	if !c.Flat {
		groups(2)
		return z.finishKernel()
	}
	idType := ir.I64
	if c.SmallIDs {
		idType = ir.I32
	}
	for dim, s := range z.box {
		id := func(x ir.Value) ir.Value {
			return z.Resize(z.Binary(ir.OpAdd, x, facts[ir.GlobalOffset][dim]), idType, false)
		}
		z.box[dim] = span{id(s.begin), id(s.end)}
	}
	groups(-1)
	return z.finishKernel()
}

func (z *vectoriser) loadArguments() {
	for i, param := range z.c.kernel.Params {
		t, at := z.src.Params[i], z.PtrOffset(z.block, z.c.args.Offsets[i])
		var x ir.Value
		switch param.Kind {
		case ir.ParamStruct:
			x = z.Convert(ir.OpPtrCast, t, at)
		case ir.ParamImage:
			x = z.Convert(ir.OpPtrCast, ir.PtrGlobal, at)
		case ir.ParamLocal:
			x = z.PtrAdd(z.localMemory(), z.Load(ir.I64, at, 8, 0))
		default:
			var parts []ir.Value
			for i := range t.Len() {
				parts = append(parts, z.Load(plain(t.Elem()), z.PtrOffset(at, int64(i*t.Elem().Size())), 1, 0))
			}
			x = z.Build(parts...)
		}
		z.args = append(z.args, x)
	}
}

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
	n, region := int64(z.c.Lanes), z.plan.regions[c]
	if region.serial {
		n = 1
	}
	x, y := z.c.laneDim, z.c.rowDim()
	box := z.box
	if !z.c.Flat {
		for dim := range box {
			box[dim] = span{z.Int(ir.I32, 0), z.c.groupSize(z.Builder, dim)}
		}
	}
	done := z.Block()
	whole := box
	z.narrowToWorkers(c, &box, done)

	width, height := int64(region.wide)*n, int64(region.high)
	rowLength := z.c.group[x]
	short := !z.c.Flat && rowLength < n
	alwaysFits := !z.c.Flat && !z.c.LocalIsBound && box == whole && (short || rowLength%width == 0) && z.c.group[y]%height == 0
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
	run := func(v *version, mask partValues) {
		z.version, z.mask, z.noting, z.prefetched = v, mask, !region.noted && !region.serial, nil
		z.maskedRegion(func() { z.construct(c) })
		z.version, z.noting, region.noted = z.plan.general, false, true
	}
	oneVector := func() { run(z.plan.general, inRow(z.BinaryInt(ir.OpMinU, room(x), n))) }
	if region.serial {
		oneVector = func() {
			z.noting = true
			if z.note(c+1, serialNote); region.fast != nil {
				z.note(c+1, fmt.Sprintf("%d work-items' instructions are interleaved", region.wide))
			}
			z.oneItem(c, func(v ir.Value) ir.Value { return z.first(v, 0) }, nil)
		}
	}
	oneTile := func() {
		z.tileDone = z.Block()
		if region.fast != nil {
			z.restart = z.Block()
			if !alwaysFits {
				z.BreakIf(z.Not(atLeast(x, min(width, z.c.rowLimit()))), z.restart)
			}
			if !alwaysFits && height > 1 {
				z.BreakIf(z.Not(atLeast(y, height)), z.restart)
			}
			run(region.fast, inRow(z.Int(ir.I32, z.c.rowLimit())))
			z.Break(z.tileDone)
			z.End()
		}
		if z.Reachable() {
			columns, rows := clip(x, width), clip(y, height)
			if region.parts() == 1 {
				columns.end, rows.end = z.plus(columns.begin, 1), z.plus(rows.begin, 1)
			}
			over(y, rows, 1, func() { over(x, columns, n, oneVector) })
		}
		z.End()
	}
	over(3-x-y, box[3-x-y], 1, func() {
		if z.c.RowsFirst {
			over(x, box[x], width, func() { over(y, box[y], height, oneTile) })
		} else {
			over(y, box[y], height, func() { over(x, box[x], width, oneTile) })
		}
	})
	z.End()
	z.mask = z.everyPart(z.Const(z.maskType(), 1))
}

// rowLimit returns a number of work-items that no row of a group exceeds.
func (c *compiler) rowLimit() int64 {
	if c.Flat {
		return SmallID
	}
	return c.group[c.laneDim]
}

// rowDim returns the dimension in which a tile's rows lie.
func (c *compiler) rowDim() int {
	first, second := (c.laneDim+1)%3, (c.laneDim+2)%3
	if first > second {
		first, second = second, first
	}
	if c.group[first] == 1 && c.group[second] > 1 {
		return second
	}
	return first
}
