package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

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
// Kernel.marked plus one, and the work-item, group by group.
const (
	accessShift   = 32
	unknownAccess = 1<<12 - 1
	timeShift     = 44
	// lateTime is where the count of barriers sticks; races within a group go unseen from then on.
	lateTime = 1<<(64-timeShift) - 1
)

func (c *instrumenter) makeCells(o *object) {
	size := func(l *confine.Launch) int64 { return o.sizeIn(l) / o.granule * o.cellSize() }
	switch {
	case !c.races || o.cellSize() == 0:
	case o.Space == ir.Local:
		o.cells, _ = c.newLocal(o.Param >= 0, size, markSize, 0)
	case o.isBuffer():
		o.cells = c.GlobalMemory(func(l *confine.Launch) uint64 { return uint64(size(l)) })
	}
}

// marker is a work-item at an access.
type marker struct {
	mark                    ir.Value // i64
	time, first, own, count ir.Value // i32; first is the number of the group's first work-item
}

func (c *instrumenter) newMarker(kind accessKind, space ir.Space) marker {
	m := marker{time: c.BinaryInt(ir.OpMinU, c.Load(ir.I32, c.fenced[space], 1, 0), lateTime)}
	m.own, m.count = c.linear(ir.LocalID, ir.EnqueuedLocalSize)
	group, _ := c.linear(ir.GroupID, ir.NumGroups)
	m.first = c.Binary(ir.OpMul, group, m.count)

	verb := "read"
	if kind.writes() {
		verb = "write"
	}
	c.kernel.marked = append(c.kernel.marked, "the "+verb+" at "+cmp.Or(c.module.Where(c.Pos), "unknown line"))
	tag := int64(min(len(c.kernel.marked), unknownAccess)) << accessShift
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

// testRaces emits the tests of an access that is aligned.
func (c *instrumenter) testRaces(v ir.Value, o *object, p confine.Place) {
	kind, race := kindOf(c.Src.At(v)), c.mistake(confine.DataRace, v, p)
	if o.cells == ir.None || o.rivals(kind) == nil || !c.Reachable() {
		return
	}
	c.IfLikely(c.Fits(p, race.Bytes))
	m := c.newMarker(kind, o.Space)
	c.repeat(c.Int(ir.I32, race.Bytes), c.Int(ir.I32, o.granule), func(step ir.Value) {
		race.Offset = c.Binary(ir.OpAdd, p.Offset, c.Resize(step, ir.I64, false))
		c.testCell(o, kind, m, race)
	})
	c.End()
}

// testCell is for the granule at which a race would be.
func (c *instrumenter) testCell(o *object, kind accessKind, m marker, race confine.Mistake) {
	cell := c.PtrAdd(o.cells, c.BinaryInt(ir.OpMul, c.BinaryInt(ir.OpDivU, race.Offset, o.granule), o.cellSize()))
	test := func(other ir.Value) {
		race.Mark = other
		c.unless(c.Not(c.isConcurrent(m, other)), func() { c.Report(race) })
	}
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
}

// describeMark says which access left a mark.
func (k *Kernel) describeMark(mark uint64, l *confine.Launch) string {
	var ids []string
	count := l.Local[0] * l.Local[1] * l.Local[2]
	group, place := uint64(uint32(mark))/count, uint64(uint32(mark))%count
	for dim, size := range l.Local[:l.Dims] {
		groups := (l.Global[dim]-1)/size + 1
		ids = append(ids, fmt.Sprint(l.Offset[dim]+group%groups*size+place%size))
		group, place = group/groups, place/size
	}
	access := "an access"
	if index := mark >> accessShift & unknownAccess; index != unknownAccess {
		access = k.marked[index-1]
	}
	return access + " by work-item (" + strings.Join(ids, ", ") + ")"
}
