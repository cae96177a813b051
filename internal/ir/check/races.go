package check

import "github.com/trefoil/trefoil/internal/ir"

// Each granule of a buffer or local object that the kernel writes has a cell,
// which holds marks of the last write, the last read, and a read that was
// concurrent with a later one. An access leaves its own mark and then looks at
// the others, so of two at once, at least one sees the other. Two accesses are
// concurrent unless they are by one work-item, or a barrier of their common
// group lies between them.
const (
	lastWrite = 0
	lastRead  = 8
	otherRead = 16
	cellSize  = 24
)

// A mark is, from the top: the barriers passed, whether the access is atomic,
// its index into Kernel.accesses plus one, and the work-item, group by group.
const (
	accessShift   = 32
	unknownAccess = 1<<12 - 1
	atomicBit     = 1 << 44
	timeShift     = 45
	// lateTime is where the count of barriers sticks; races within a group go unseen from then on.
	lateTime = 1<<(64-timeShift) - 1
)

// canRace reports whether the object needs cells.
func (c *instrumenter) canRace(o *object) bool {
	return c.races && o.written && (o.space() == ir.Local || o.space() == ir.GlobalSpace && o.param >= 0)
}

func (c *instrumenter) makeCells(o *object) {
	granules := c.BinaryInt(ir.OpDivU, c.sizeOf(o), o.granule)
	switch {
	case o.space() == ir.GlobalSpace:
		// Back ends take a buffer to be small enough for 32-bit offsets, but not an integer's address.
		o.cells = c.Convert(ir.OpIntToPtr, ir.PtrGlobal, c.added(Extra{GlobalCells, o.param, o.granule}))
		return
	case o.param >= 0:
		o.cells = c.added(Extra{LocalCells, o.param, o.granule})
	default:
		o.cells = c.newLocal(o.size/o.granule*cellSize, 8)
	}
	c.clearLocal(o.cells, c.Resize(c.BinaryInt(ir.OpMul, granules, cellSize), ir.I32, false))
}

// CellsSize returns the bytes of a GlobalCells or LocalCells parameter, given those of its object.
func (e Extra) CellsSize(size uint64) uint64 { return size / uint64(e.granule) * cellSize }

// marker is a work-item at an access.
type marker struct {
	mark                    ir.Value // i64
	time, first, own, count ir.Value // i32; first is the number of the group's first work-item
	atomic                  bool
}

func (c *instrumenter) newMarker(s site, atomic bool) marker {
	m := marker{atomic: atomic, time: c.BinaryInt(ir.OpMinU, c.Load(ir.I32, c.passed, 1, 0), lateTime)}
	m.own, m.count = c.linear(ir.I32, func(dim int) ir.Value { return c.WorkItem(ir.LocalID, dim) }, ir.EnqueuedLocalSize)
	group, _ := c.linear(ir.I32, func(dim int) ir.Value { return c.WorkItem(ir.GroupID, dim) }, ir.NumGroups)
	m.first = c.Binary(ir.OpMul, group, m.count)

	s.pos = c.Pos
	c.kernel.accesses = append(c.kernel.accesses, s)
	tag := int64(min(len(c.kernel.accesses), unknownAccess)) << accessShift
	if atomic {
		tag |= atomicBit
	}
	high := c.BinaryInt(ir.OpOr, c.BinaryInt(ir.OpShl, c.Resize(m.time, ir.I64, false), timeShift), tag)
	m.mark = c.Binary(ir.OpOr, high, c.Resize(c.Binary(ir.OpAdd, m.first, m.own), ir.I64, false))
	return m
}

func (c *instrumenter) isConcurrent(m marker, other ir.Value) ir.Value {
	high := c.Resize(c.BinaryInt(ir.OpShrU, other, accessShift), ir.I32, false)
	place, own := c.Binary(ir.OpSub, c.Resize(other, ir.I32, false), m.first), m.own
	elsewhere := c.Compare(ir.OpLeU, m.count, place)
	if c.ops[ir.OpSubgroupBarrier] { // these are not counted, so trust each sub-group to order itself
		size := c.Resize(c.WorkItem(ir.SubgroupSize, 0), ir.I32, false)
		place, own = c.Binary(ir.OpDivU, place, size), c.Binary(ir.OpDivU, own, size)
	}
	sameTime := c.Compare(ir.OpEq, c.BinaryInt(ir.OpShrU, high, timeShift-accessShift), m.time)
	unordered := c.Binary(ir.OpAnd, c.Binary(ir.OpAnd, sameTime, c.CompareInt(ir.OpNe, m.time, lateTime)), c.Compare(ir.OpNe, place, own))
	return c.Binary(ir.OpAnd, c.CompareInt(ir.OpNe, high, 0), c.Binary(ir.OpOr, elsewhere, unordered))
}

// testRaces emits the tests of an access that is in bounds and aligned.
func (c *instrumenter) testRaces(v ir.Value, o *object, at offset) {
	s := c.siteOf(v, dataRace, o)
	m := c.newMarker(s, c.Src.Op(v) == ir.OpAtomic)
	loop := c.Loop(ir.UnrollDefault, c.Int(ir.I64, 0))
	step := c.Param(loop, 0)
	position := c.Binary(ir.OpAdd, c.sum(at, ir.I64), step)
	cell := c.PtrAdd(o.cells, c.BinaryInt(ir.OpMul, c.BinaryInt(ir.OpDivU, position, o.granule), cellSize))
	read := func(field int64) ir.Value { return c.Load(ir.I64, c.PtrOffset(cell, field), 8, 0) }
	exchange := func(field int64) ir.Value {
		return c.Atomic(ir.AtomicExchange, c.PtrOffset(cell, field), m.mark, ir.None)
	}
	var others []ir.Value
	if s.writes {
		others = []ir.Value{exchange(lastWrite), read(lastRead), read(otherRead)}
	} else {
		earlier := exchange(lastRead)
		c.If(c.isConcurrent(m, earlier))
		c.Store(c.PtrOffset(cell, otherRead), earlier, 8, 0)
		c.End()
		others = []ir.Value{read(lastWrite)}
	}
	for _, other := range others {
		races := c.isConcurrent(m, other)
		if m.atomic {
			races = c.Binary(ir.OpAnd, races, c.CompareInt(ir.OpEq, c.BinaryInt(ir.OpAnd, other, atomicBit), 0))
		}
		c.failIf(races, s, func() []ir.Value { return []ir.Value{position, other} })
	}
	if s.bytes > o.granule {
		step = c.BinaryInt(ir.OpAdd, step, o.granule)
		c.BreakIf(c.CompareInt(ir.OpEq, step, s.bytes), loop)
		c.Continue(loop, step)
	}
	c.End()
}

// describeMark says which access left a mark.
func (k *Kernel) describeMark(mark uint64, l Launch) string {
	var id [3]uint64
	count := l.Local[0] * l.Local[1] * l.Local[2]
	group, place := uint64(uint32(mark))/count, uint64(uint32(mark))%count
	for dim, size := range l.Local {
		groups := (l.Global[dim]-1)/size + 1
		id[dim] = group%groups*size + place%size
		group, place = group/groups, place/size
	}
	index := mark >> accessShift & unknownAccess
	if index == unknownAccess {
		return "an access by " + l.workItem(id)
	}
	other := k.accesses[index-1]
	return "the " + other.verb() + " at " + k.where(other.pos) + " by " + l.workItem(id)
}
