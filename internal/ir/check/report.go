package check

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

type mistake uint8

const (
	outOfBounds mistake = iota
	misaligned
	readOnly
	writeOnly
	uninitialised
	nullPointer
	wildPointer
	divergentBarrier
	dataRace
)

// site is one test.
type site struct {
	mistake               mistake
	pos                   ir.Pos
	object                *object
	writes                bool
	bytes, align, element int64
}

// The words of a site's record. All but the count are complemented minima, so
// that they start at zero and do not depend on the order of work-items. Each
// piece of a detail has the work-item's number above it, so all the pieces
// that remain are of the first work-item to fail.
const (
	countWord  = 0
	passedWord = 1
	pieceWord  = 2
	pieces     = 3
	pieceBits  = 22
	numDetails = 2 // the offset or address, and for a race the other side's mark
	siteWords  = pieceWord + numDetails*pieces
)

// RecordWords returns the number of 64-bit words that the Records parameter points at.
func (k *Kernel) RecordWords() int { return siteWords * len(k.sites) }

func (c *instrumenter) record(site ir.Value, details []ir.Value) {
	record := c.PtrAdd(c.extra(Records, 0), c.BinaryInt(ir.OpMul, site, 8*siteWords))
	item, _ := c.linear(ir.I64, func(dim int) ir.Value {
		return c.Binary(ir.OpSub, c.WorkItem(ir.GlobalID, dim), c.WorkItem(ir.GlobalOffset, dim))
	}, ir.GlobalSize)
	c.Atomic(ir.AtomicAdd, c.PtrOffset(record, 8*countWord), c.Int(ir.I64, 1), ir.None)
	lower := func(word int64, x ir.Value) {
		c.Atomic(ir.AtomicMaxU, c.PtrOffset(record, 8*word), c.Not(x), ir.None)
	}
	lower(passedWord, c.Resize(c.Load(ir.I32, c.passed, 1, 0), ir.I64, false))
	if !c.races {
		details = details[:1]
	}
	for i := range int64(len(details) * pieces) {
		piece := c.BinaryInt(ir.OpAnd, c.BinaryInt(ir.OpShrU, details[i/pieces], i%pieces*pieceBits), 1<<pieceBits-1)
		lower(pieceWord+i, c.Binary(ir.OpOr, c.BinaryInt(ir.OpShl, item, pieceBits), piece))
	}
}

// Launch is what a report needs to know of a run.
type Launch struct {
	Dims                  int
	Global, Local, Offset [3]uint64
	Size                  func(param int) uint64 // as for the Size parameter
}

// finding is a site that failed.
type finding struct {
	site
	count, item uint64
	details     [numDetails]uint64
	time        uint64 // counts barriers, and the runs between them
}

// Findings returns an error with a line for each mistake that a run has
// recorded, or nil. A work-item that stops misleads its group after the next
// barrier, so only the mistakes before that count.
func (k *Kernel) Findings(records []uint64, l Launch) error {
	var found []finding
	earliest := uint64(math.MaxUint64)
	for i, s := range k.sites {
		record := records[i*siteWords:]
		if record[countWord] == 0 {
			continue
		}
		f := finding{site: s, count: record[countWord], item: ^record[pieceWord] >> pieceBits, time: 2 * ^record[passedWord]}
		for p := range numDetails * pieces {
			f.details[p/pieces] |= ^record[pieceWord+p] & (1<<pieceBits - 1) << (p % pieces * pieceBits)
		}
		if s.mistake == divergentBarrier {
			f.time--
		}
		found, earliest = append(found, f), min(earliest, f.time)
	}
	found = slices.DeleteFunc(found, func(f finding) bool { return f.time > earliest })
	if len(found) == 0 {
		return nil
	}
	var lines []string
	for _, f := range fold(found) {
		line := k.where(f.pos) + ": " + f.describe(l)
		if f.mistake == dataRace {
			line += ", against " + k.describeMark(f.details[1], l)
		}
		lines = append(lines, line)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// fold joins the findings of one mistake on one line, which inlining and copies of structs repeat.
func fold(found []finding) (folded []finding) {
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Or(cmp.Compare(a.pos, b.pos), cmp.Compare(a.item, b.item)) })
	for _, f := range found {
		i := slices.IndexFunc(folded, func(g finding) bool {
			return g.pos == f.pos && g.mistake == f.mistake && g.writes == f.writes && (g.object == nil || g.object.name == f.object.name)
		})
		if i >= 0 {
			folded[i].count += f.count
		} else {
			folded = append(folded, f)
		}
	}
	return folded
}

func (k *Kernel) where(pos ir.Pos) string { return cmp.Or(k.module.Where(pos), "unknown line") }

// workItem names one by its global id, given that less the offset.
func (l *Launch) workItem(id [3]uint64) string {
	var ids []string
	for dim := range l.Dims {
		ids = append(ids, fmt.Sprint(l.Offset[dim]+id[dim]))
	}
	return "work-item (" + strings.Join(ids, ", ") + ")"
}

func (s *site) verb() string {
	if s.writes && s.mistake != uninitialised {
		return "write"
	}
	return "read"
}

func (f *finding) describe(l Launch) string {
	row := f.item / l.Global[0]
	who, offset := l.workItem([3]uint64{f.item % l.Global[0], row % l.Global[1], row / l.Global[1]}), int64(f.details[0])
	if f.mistake == divergentBarrier {
		return "divergent barrier: " + who + " reaches it, but the next of its group does not"
	}
	if f.count > 1 {
		who += fmt.Sprintf(" and %d more", f.count-1)
	}
	access := fmt.Sprintf("%s of %s", f.verb(), plural(f.bytes, "byte"))
	switch f.mistake {
	case nullPointer:
		return fmt.Sprintf("null pointer: %s, by %s", access, who)
	case wildPointer:
		return fmt.Sprintf("invalid pointer: %s at address %#x, outside every buffer and variable, by %s", access, uint64(offset), who)
	}
	size, index := f.object.size, offset/f.element
	if f.object.param >= 0 {
		size = int64(l.Size(f.object.param))
	}
	if offset%f.element < 0 {
		index--
	}
	title := [...]string{
		outOfBounds: "out of bounds", readOnly: "read-only memory", writeOnly: "write-only memory",
		uninitialised: "uninitialised memory", misaligned: "misaligned", dataRace: "data race",
	}[f.mistake]
	if f.mistake == misaligned {
		access += fmt.Sprintf(", which needs an alignment of %d,", f.align)
	} else if size == 0 {
		title = "null pointer"
	}
	return fmt.Sprintf("%s: %s at index %d (byte %d) of %s, which has %s (%s), by %s",
		title, access, index, offset, f.object.name, plural(size/f.element, "element"), plural(size, "byte"), who)
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
