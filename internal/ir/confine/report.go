package confine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

// report is what all the strays of one number have in common.
type report struct {
	pos                     ir.Pos
	writes, isCoordinate    bool
	axis                    ir.Axis
	bytes, scale, remainder int64 // the last two as of a subscript
	index                   indexKind
	object                  origin // only so that accesses to different ones have different numbers

	// These are for a Tracer's mistakes. The site after one that hasMark only gives the Stray its Mark.
	cause           Cause
	alignment       int64
	hasMark, isMark bool
}

// indexKind says what the first operand of an ir.OpStray is.
type indexKind uint8

const (
	wholeOffset indexKind = iota
	signedWord
	unsignedWord
)

// Record is what a device notes of an ir.OpStray, or of a checked access that fails.
type Record struct {
	Site     int
	Index    uint64
	Object   int32
	WorkItem [3]uint64 // its global id
}

// IsBefore reports whether a record's work-item has a lesser id than another's.
func (r *Record) IsBefore(other *Record) bool { return compareIDs(r.WorkItem, other.WorkItem) < 0 }

func compareIDs(a, b [3]uint64) int {
	return cmp.Or(cmp.Compare(a[2], b[2]), cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0]))
}

// Cause says why an access is a stray.
type Cause uint8

// The causes.
const (
	OutOfBounds    Cause = iota
	ReadOnly             // a write to constant memory, or to a buffer that kernels may only read
	NullPointer          // or a null buffer
	InvalidPointer       // one from memory or from an integer, which lies in no object of the launch

	// Only checked mode finds the rest.

	Misaligned
	WriteOnly
	Uninitialised
	DivergentBarrier
	DataRace
)

func (c Cause) String() string {
	return [...]string{
		"out of bounds", "read-only memory", "null pointer", "invalid pointer",
		"misaligned", "write-only memory", "uninitialised memory", "divergent barrier", "data race",
	}[c]
}

// Stray is an access that did not happen.
type Stray struct {
	Kernel string
	File   string
	Line   int // 0 if it is not known
	Cause  Cause
	Writes bool
	Bytes  int64 // that it would have moved; 0 for an image

	// Object is what the pointer came from, in words, and Name its name in the source.
	// Argument is its place among the kernel's parameters, or -1.
	Object, Name string
	Argument     int
	// Index is the place of the access, and Length the object's, in elements. For an image they count along Axis.
	Index, Length int64
	Axis          string
	// Offset and Size are the same in bytes. The offset of an invalid pointer is its address.
	Offset, Size int64

	WorkItem []uint64 // the global id of one that made it, in each of the launch's dimensions

	// The rest are for checked mode.

	WorkItems int   // how many made this their first mistake
	Alignment int64 // that a misaligned access needs
	// Mark is for package check. For a race it stands for the other access, which Rival puts into words.
	Mark  uint64
	Rival string
}

// ShareAReport reports whether Strays would keep only one of two sites' strays, if they were of one object.
func (c *Confined) ShareAReport(site, other int) bool {
	a, b := &c.reports[site], &c.reports[other]
	return a.pos == b.pos && a.writes == b.writes
}

// Strays puts a launch's records into words. It gives one for each line, object and kind
// of access, in the order of the source: that of the work-item with the least id.
func (c *Confined) Strays(records []Record, l *Launch, table Table) (strays []Stray) {
	slices.SortFunc(records, func(a, b Record) int {
		return cmp.Or(cmp.Compare(c.reports[a.Site].pos, c.reports[b.Site].pos), compareIDs(a.WorkItem, b.WorkItem), a.Site-b.Site)
	})
	counts := l.Ledger.counts()
	for _, record := range records {
		r, maker := &c.reports[record.Site], c
		if r.isMark || r.cause < Misaligned && c.isShadow(r.object) {
			continue
		}
		if r.cause >= Misaligned { // the objects are numbered as the tracer had them
			maker = c.traced.Confined
		}
		s := maker.describeStray(record, l, table)
		for i := 0; r.hasMark && i < len(records); i++ {
			if records[i].Site == record.Site+1 && records[i].Object == record.Object {
				s.Mark = records[i].Index
			}
		}
		isLike := func(old Stray) bool {
			return old.File == s.File && old.Line == s.Line && old.Object == s.Object && old.Writes == s.Writes && old.Cause == s.Cause
		}
		s.WorkItems = counts[record.key()]
		if i := slices.IndexFunc(strays, isLike); i >= 0 {
			strays[i].WorkItems += s.WorkItems
		} else {
			strays = append(strays, s)
		}
	}
	return strays
}

func (c *Confined) describeStray(record Record, l *Launch, table Table) Stray {
	r := &c.reports[record.Site]
	s := Stray{
		Kernel: c.module.Funcs[c.kernel].Name, Writes: r.writes, Bytes: r.bytes, Argument: -1, Cause: r.cause, Alignment: r.alignment,
		Offset: r.offsetOf(record.Index), WorkItem: slices.Clone(record.WorkItem[:l.Dims]),
	}
	if r.pos != 0 && r.pos.File() < len(c.module.Files) {
		s.File, s.Line = c.module.Files[r.pos.File()], r.pos.Line()
	}
	var o *object
	isWritable := false
	switch number := int(record.Object); {
	case number >= len(c.objects):
		entry := table.Entries[number-len(c.objects)]
		o, s.Object, s.Size, isWritable = entry.object, "shared memory", int64(entry.Size), !entry.IsReadOnly
	case number >= 0:
		o = c.objects[number]
		room := o.roomIn(l)
		s.Size, isWritable = room.high-room.low, room.isWritable
	}
	element := max(r.bytes, 1) // the IR has no type for a variable, so its elements are taken to be like the one accessed
	if o != nil {
		s.Object, s.Name, element = o.inWords(), o.name, cmp.Or(o.element, element)
		if o.op == ir.OpArg {
			s.Argument = o.index
		}
	}
	if r.isCoordinate {
		s.Index, s.Offset, s.Size = s.Offset, 0, 0
		s.Length, s.Axis = int64(l.Args[s.Argument].Extents[r.axis]), [...]string{"x", "y", "z", "layer"}[r.axis]
		return s
	}
	s.Index, s.Length = (s.Offset-(s.Offset%element+element)%element)/element, s.Size/element
	const firstPage = 4096
	switch {
	case s.Cause >= Misaligned:
	case s.Object == "" && record.Object == int32(unknown) && uint64(s.Offset) >= firstPage:
		s.Cause = InvalidPointer
	case s.Object == "" || s.Argument >= 0 && s.Size == 0:
		s.Cause = NullPointer
	case r.writes && !isWritable && s.Offset >= 0 && s.Offset <= s.Size-r.bytes:
		s.Cause = ReadOnly
	}
	return s
}

func (r *report) offsetOf(index uint64) int64 {
	switch r.index {
	case signedWord:
		index = uint64(int32(index))
	case unsignedWord:
		index = uint64(uint32(index))
	}
	return int64(index)*r.scale + r.remainder
}

func (o *object) inWords() string {
	switch {
	case o.op == ir.OpArg:
		return "argument '" + o.name + "'"
	case o.name == "":
		return "a temporary"
	case o.space == ir.Private || o.space == ir.Local:
		return o.space.String() + " variable '" + o.name + "'"
	}
	return "variable '" + o.name + "'"
}

// String returns one line, without the kernel's name.
func (s *Stray) String() string {
	where, verb, ids := "unknown line", "read", make([]string, len(s.WorkItem))
	if s.Line != 0 {
		where = fmt.Sprint(s.File, ":", s.Line)
	}
	if s.Writes {
		verb = "write"
	}
	for dim, id := range s.WorkItem {
		ids[dim] = fmt.Sprint(id)
	}
	who, what := "work-item ("+strings.Join(ids, ", ")+")", verb+" of "+plural(s.Bytes, "byte")
	if s.WorkItems > 1 && s.Cause != DivergentBarrier {
		who += fmt.Sprintf(" and %d more", s.WorkItems-1)
	}
	if s.Rival != "" {
		who += ", against " + s.Rival
	}
	if s.Cause == Misaligned {
		what += fmt.Sprintf(", which needs an alignment of %d,", s.Alignment)
	}
	switch {
	case s.Cause == DivergentBarrier:
		return fmt.Sprintf("%s: %s: %s reaches it, but the next of its group does not", where, s.Cause, who)
	case s.Cause == Misaligned && s.Object == "":
		what += fmt.Sprintf(" at address %#x", uint64(s.Offset))
	case s.Axis != "":
		what = fmt.Sprintf("%s at %s = %d of %s, whose %s is below %d", verb, s.Axis, s.Index, s.Object, s.Axis, s.Length)
	case s.Cause == InvalidPointer:
		what += fmt.Sprintf(" at address %#x, outside every buffer and variable", uint64(s.Offset))
	case s.Object != "":
		what += fmt.Sprintf(" at index %d (byte %d) of %s, which has %s (%s)", s.Index, s.Offset, s.Object, plural(s.Length, "element"), plural(s.Size, "byte"))
	}
	return fmt.Sprintf("%s: %s: %s, by %s", where, s.Cause, what, who)
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
