package check

import "github.com/trefoil/trefoil/internal/ir"

// Each granule of a buffer or local object that the kernel writes has a cell,
// with marks of each kind of access that the kernel makes to the object: of the
// last one, and but for plain writes, of one that was concurrent with a later
// one. An access leaves its own mark and then looks at those that it conflicts
// with, so of two at once, at least one sees the other. Two accesses are
// concurrent unless they are by one work-item, or a barrier of their common
// group, with a fence for their space, lies between them.

type accessKind uint8

const (
	plainWrite accessKind = iota
	plainRead
	atomicWrite
	atomicRead
	numAccessKinds
)

func kindOf(in *ir.Inst) accessKind {
	switch {
	case in.Op == ir.OpStore:
		return plainWrite
	case in.Op == ir.OpLoad:
		return plainRead
	case in.AtomicKind() == ir.AtomicLoad:
		return atomicRead
	}
	return atomicWrite
}

func (a accessKind) writes() bool { return a == plainWrite || a == atomicWrite }

func (a accessKind) conflictsWith(b accessKind) bool {
	return (a.writes() || b.writes()) && min(a, b) < atomicWrite
}

const markSize = 8

// rivals returns the kinds of access to the object that one of this kind could race with.
func (o *object) rivals(kind accessKind) (kinds []accessKind) {
	for other := range numAccessKinds {
		if o.accessed[kind] && o.accessed[other] && kind.conflictsWith(other) {
			kinds = append(kinds, other)
		}
	}
	return kinds
}

// marksAt returns where in a cell the marks of a kind start, and those of the one before end.
func (o *object) marksAt(kind accessKind) (offset int64) {
	for earlier := range kind {
		switch {
		case o.rivals(earlier) == nil:
		case earlier == plainWrite:
			offset += markSize
		default:
			offset += 2 * markSize
		}
	}
	return offset
}

func (o *object) cellSize() int64 { return o.marksAt(numAccessKinds) }

// A mark is, from the top: the barriers passed, the access's index into
// Kernel.accesses plus one, and the work-item, group by group.
const (
	accessShift   = 32
	unknownAccess = 1<<12 - 1
	timeShift     = 44
	// lateTime is where the count of barriers sticks; races within a group go unseen from then on.
	lateTime = 1<<(64-timeShift) - 1
)

// canRace reports whether the object needs cells.
func (c *instrumenter) canRace(o *object) bool {
	return c.races && o.cellSize() > 0 && (o.space() == ir.Local || o.space() == ir.GlobalSpace && o.param >= 0)
}

func (c *instrumenter) makeCells(o *object) {
	switch {
	case o.space() == ir.GlobalSpace:
		// Back ends take a buffer to be small enough for 32-bit offsets, but not an integer's address.
		o.cells = c.Convert(ir.OpIntToPtr, ir.PtrGlobal, c.added(ir.I64, Extra{Kind: Zeroed, meaning: objectCells, object: o}))
		return
	case o.param >= 0:
		o.cells = c.added(ir.PtrLocal, Extra{meaning: objectCells, object: o})
	default:
		o.cells = c.newLocal(o.size/o.granule*o.cellSize(), markSize)
	}
	c.clearLocal(o.cells, c.BinaryInt(ir.OpMul, c.BinaryInt(ir.OpDivU, c.sizeOf(o), o.granule), o.cellSize()))
}

// marker is a work-item at an access.
type marker struct {
	mark                    ir.Value // i64
	time, first, own, count ir.Value // i32; first is the number of the group's first work-item
}

func (c *instrumenter) newMarker(s site) marker {
	m := marker{time: c.BinaryInt(ir.OpMinU, c.Load(ir.I32, c.fenced[s.object.space()], 1, 0), lateTime)}
	m.own, m.count = c.linear(ir.I32, func(dim int) ir.Value { return c.WorkItem(ir.LocalID, dim) }, ir.EnqueuedLocalSize)
	group, _ := c.linear(ir.I32, func(dim int) ir.Value { return c.WorkItem(ir.GroupID, dim) }, ir.NumGroups)
	m.first = c.Binary(ir.OpMul, group, m.count)

	s.pos = c.Pos
	c.kernel.accesses = append(c.kernel.accesses, s)
	tag := int64(min(len(c.kernel.accesses), unknownAccess)) << accessShift
	high := c.BinaryInt(ir.OpOr, c.BinaryInt(ir.OpShl, c.Resize(m.time, ir.I64, false), timeShift), tag)
	m.mark = c.Binary(ir.OpOr, high, c.Resize(c.Binary(ir.OpAdd, m.first, m.own), ir.I64, false))
	return m
}

func (c *instrumenter) isConcurrent(m marker, other ir.Value) ir.Value {
	high := c.Resize(c.BinaryInt(ir.OpShrU, other, accessShift), ir.I32, false)
	place, own := c.Binary(ir.OpSub, c.Resize(other, ir.I32, false), m.first), m.own
	elsewhere := c.Compare(ir.OpLeU, m.count, place)
	if c.hasSubgroupBarrier { // these are not counted, so trust each sub-group to order itself
		size := c.Resize(c.WorkItem(ir.SubgroupSize, 0), ir.I32, false)
		place, own = c.Binary(ir.OpDivU, place, size), c.Binary(ir.OpDivU, own, size)
	}
	sameTime := c.Compare(ir.OpEq, c.BinaryInt(ir.OpShrU, high, timeShift-accessShift), m.time)
	unordered := c.Binary(ir.OpAnd, c.Binary(ir.OpAnd, sameTime, c.CompareInt(ir.OpNe, m.time, lateTime)), c.Compare(ir.OpNe, place, own))
	return c.Binary(ir.OpAnd, c.CompareInt(ir.OpNe, high, 0), c.Binary(ir.OpOr, elsewhere, unordered))
}

// testRaces emits the tests of an access that is in bounds and aligned.
func (c *instrumenter) testRaces(v ir.Value, o *object, at offset) {
	kind := kindOf(c.Src.At(v))
	if o.rivals(kind) == nil {
		return
	}
	s := c.siteOf(v, dataRace, o)
	m := c.newMarker(s)
	loop := c.Loop(ir.UnrollDefault, c.Int(ir.I64, 0))
	step := c.Param(loop, 0)
	position := c.Binary(ir.OpAdd, c.sum(at, ir.I64), step)
	cell := c.PtrAdd(o.cells, c.BinaryInt(ir.OpMul, c.BinaryInt(ir.OpDivU, position, o.granule), o.cellSize()))
	test := func(other ir.Value) { c.failIf(c.isConcurrent(m, other), s, position, other) }
	own := c.PtrOffset(cell, o.marksAt(kind))
	if earlier := c.Atomic(ir.AtomicExchange, own, m.mark, ir.None); kind == plainWrite {
		test(earlier)
	} else {
		c.If(c.isConcurrent(m, earlier))
		c.Store(c.PtrOffset(own, markSize), earlier, markSize, 0)
		c.End()
	}
	for _, rival := range o.rivals(kind) {
		for at := o.marksAt(rival); rival != kind && at < o.marksAt(rival+1); at += markSize {
			test(c.Load(ir.I64, c.PtrOffset(cell, at), markSize, 0))
		}
	}
	if s.bytes > o.granule {
		step = c.BinaryInt(ir.OpAdd, step, o.granule)
		c.BreakIf(c.CompareInt(ir.OpEq, step, s.bytes), loop)
		c.Continue(loop, step)
	}
	c.End()
}

// describeMark says which access left a mark.
func (k *Kernel) describeMark(mark uint64, l *Launch) string {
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
