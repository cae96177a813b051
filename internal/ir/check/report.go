package check

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

type mistake uint8

const (
	refused mistake = iota // one of the next four: see finding.reason
	outOfBounds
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
	subscript             // of the first detail
}

// The words of a site's record. All but the count are complemented minima, so
// that they start at zero and do not depend on the order of work-items. Each
// piece of a detail has the work-item's number above it, so all the pieces
// that remain are of the first work-item to fail.
const (
	countWord  = 0
	passedWord = 1
	itemWord   = 2
	pieceWord  = 3
	pieces     = 4
	pieceBits  = 16
	numDetails = 2 // the index or address, and for a race the other side's mark
	siteWords  = pieceWord + numDetails*pieces
)

func (c *instrumenter) record(site ir.Value, halves []ir.Value) {
	record := c.PtrAdd(c.added(ir.PtrGlobal, Extra{Kind: Records, meaning: siteRecords}), c.BinaryInt(ir.OpMul, site, 8*siteWords))
	item, _ := c.linear(ir.I64, func(dim int) ir.Value {
		return c.Binary(ir.OpSub, c.WorkItem(ir.GlobalID, dim), c.WorkItem(ir.GlobalOffset, dim))
	}, ir.GlobalSize)
	c.Atomic(ir.AtomicAdd, c.PtrOffset(record, 8*countWord), c.Int(ir.I64, 1), ir.None)
	lower := func(word int64, x ir.Value) {
		c.Atomic(ir.AtomicMaxU, c.PtrOffset(record, 8*word), c.Not(x), ir.None)
	}
	lower(passedWord, c.Resize(c.Load(ir.I32, c.passed, 1, 0), ir.I64, false))
	lower(itemWord, item)
	for i := range int64(numDetails * pieces) {
		if half := halves[i/2]; c.Op(half) != ir.OpUndef {
			piece := c.BinaryInt(ir.OpAnd, c.BinaryInt(ir.OpShrU, half, i%2*pieceBits), 1<<pieceBits-1)
			lower(pieceWord+i, c.Binary(ir.OpOr, c.BinaryInt(ir.OpShl, item, pieceBits), c.Resize(piece, ir.I64, false)))
		}
	}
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
func (k *Kernel) Findings(records []byte, l *Launch) error {
	var found []finding
	earliest := uint64(math.MaxUint64)
	for i, s := range k.sites {
		var record [siteWords]uint64
		for w := range record {
			record[w] = binary.LittleEndian.Uint64(records[8*(i*siteWords+w):])
		}
		if record[countWord] == 0 {
			continue
		}
		f := finding{site: s, count: record[countWord], item: ^record[itemWord], time: 2 * ^record[passedWord]}
		for p := range numDetails * pieces {
			f.details[p/pieces] |= ^record[pieceWord+p] & (1<<pieceBits - 1) << (p % pieces * pieceBits)
		}
		switch s.mistake {
		case divergentBarrier:
			f.time--
		case refused:
			f.mistake = f.reason(s.object.memory(l))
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

// reason says why an object refused an access.
func (f *finding) reason(m Memory) mistake {
	switch offset := f.offset(f.details[0]); {
	case offset < 0 || offset > int64(m.Size)-f.bytes:
		return outOfBounds
	case (m.Address+uint64(offset))%uint64(f.align) != 0:
		return misaligned
	case f.writes && m.ReadOnly:
		return readOnly
	case !f.writes && m.WriteOnly:
		return writeOnly
	}
	return outOfBounds // by so much that the offset has wrapped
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

func (f *finding) describe(l *Launch) string {
	row := f.item / l.Global[0]
	who, offset := l.workItem([3]uint64{f.item % l.Global[0], row % l.Global[1], row / l.Global[1]}), f.offset(f.details[0])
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
	size, index := int64(f.object.memory(l).Size), offset/f.element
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
