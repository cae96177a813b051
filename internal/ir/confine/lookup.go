package confine

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// A pointer that comes from memory or from an integer has lost its origin. It is taken to be into the object
// that its address lies in, or just past the end of. That is looked up once, where the pointer appears: first
// among the exposed objects, whose addresses this kernel lets escape, and then in the launch's Table.
//
// A correct kernel may also keep a pointer that is out of range, such as a - 1 for counting from one. Unless
// the launch proves that it does not, the object wanders, and any pointer of unknown origin may reach it.

// exposure is an object whose address escapes.
type exposure struct {
	origin
	wanders bool
}

func (c *instrumenter) findExposed() {
	if !c.hasUnknowns {
		return
	}
	const isExposed, wanders = 1, 2
	objects, params := make([]uint8, len(c.objects)), map[*function][]uint8{}
	for _, f := range c.functions {
		params[f] = make([]uint8, len(f.Params))
		expose := func(ptr ir.Value, how uint8) {
			for _, from := range f.origins[ptr] {
				if from.isObject() {
					objects[from] = max(objects[from], how)
				} else if from.isParam() {
					params[f][from.param()] = max(params[f][from.param()], how)
				}
			}
		}
		for i := f.firstSite; i < f.endSite; i++ {
			if c.sites[i].kind == escaping {
				expose(c.sites[i].place, isExposed+uint8(truth(c.tests[i] != proved)))
			}
		}
		c.eachPointerPassed(f, func(callee *function, param int, ptr ir.Value) { expose(ptr, params[callee][param]) })
	}
	for _, g := range c.module.Globals {
		for _, r := range g.Relocs {
			if r.Addend < 0 || r.Addend > c.module.Globals[r.Global].Size {
				objects[c.numbers[address{ir.OpGlobalAddr, -1, r.Global}]] = wanders
			}
		}
	}
	for number, how := range objects {
		if how != 0 {
			c.exposed = append(c.exposed, exposure{origin(number), how == wanders})
		}
	}
}

// candidate is an object that a pointer may be into.
type candidate struct{ start, size, writable, number ir.Value }

// scope is what a function needs for its lookups.
type scope struct {
	table, tableLength ir.Value
	candidates         []candidate // by exposure
}

func (s *scope) values() []ir.Value {
	values := []ir.Value{s.table, s.tableLength}
	for _, c := range s.candidates {
		values = append(values, c.start, c.size, c.writable)
	}
	return values
}

// openScope begins a function that has lookups. A called one gets the scope from its caller, and adds its own variables.
func (w *writer) openScope() {
	isKernel, none := w.f.index == w.kernel, w.Int(ir.I64, 0)
	if isKernel {
		w.NeedsTable = true
		w.scope.table, w.scope.tableLength = w.extra(extra{kind: tableAddress}), w.extra(extra{kind: tableLength})
	} else {
		w.scope.table, w.scope.tableLength = w.newParam(ir.I64), w.newParam(ir.I32)
	}
	for _, exposed := range w.exposed {
		c, o := candidate{none, none, none, w.Int(ir.I32, int64(exposed.origin))}, w.objects[exposed.origin]
		if !isKernel {
			c.start, c.size, c.writable = w.newParam(ir.I64), w.newParam(ir.I64), w.newParam(ir.I64)
		}
		if o.owner == w.f.index || o.op == ir.OpGlobalAddr && isKernel {
			e := w.extentOfObject(exposed.origin)
			c.start, c.size, c.writable = w.Binary(ir.OpSub, w.addressOf(o.emit(w.Builder)), e[placeInObject]), e[readSize], e[writeSize]
		}
		w.scope.candidates = append(w.scope.candidates, c)
	}
}

// mayReach reports whether a pointer into a space may point into an object.
func mayReach(space ir.Space, o *object) bool {
	isLasting := func(s ir.Space) bool { return s == ir.GlobalSpace || s == ir.Constant }
	return space == o.space || space == ir.Generic || isLasting(space) && isLasting(o.space)
}

// finding is the objects that an address has been found in so far: what may be read and written
// there, from low up to high, and the start and number of the one that a report would name.
type finding struct{ low, high, writeLow, writeHigh, start, number ir.Value }

func (f finding) values() []ir.Value {
	return []ir.Value{f.low, f.high, f.writeLow, f.writeHigh, f.start, f.number}
}

// lookUp returns the extent of a new pointer.
func (w *writer) lookUp(ptr ir.Value) extent {
	at, space := w.addressOf(ptr), w.TypeOf(ptr).Space()
	found := finding{at, at, at, at, w.Int(ir.I64, 0), w.Int(ir.I32, int64(unknown))}
	for i, exposed := range w.exposed {
		if mayReach(space, w.objects[exposed.origin]) {
			found = w.consider(found, at, w.scope.candidates[i])
		}
	}
	if space != ir.Private && space != ir.Local {
		// At the edge of an exposed object, the pointer may as well be into a neighbour that only the table has.
		label := w.If(w.Binary(ir.OpOr, w.Compare(ir.OpEq, found.low, at), w.Compare(ir.OpEq, found.high, at)))
		w.Break(label, w.searchTable(found, at).values()...)
		w.Else()
		w.Break(label, found.values()...)
		r := w.End()
		found = finding{r[0], r[1], r[2], r[3], r[4], r[5]}
	}
	minus := func(x, y ir.Value) ir.Value { return w.Binary(ir.OpSub, x, y) }
	return extent{
		minus(at, found.start), minus(at, found.low), minus(at, found.writeLow),
		minus(found.high, found.low), minus(found.writeHigh, found.writeLow), found.number,
	}
}

// consider adds an object to a finding, if the address is in it or at its end. All such objects together are one stretch of memory.
func (w *writer) consider(f finding, at ir.Value, c candidate) finding {
	both := func(x, y ir.Value) ir.Value { return w.Binary(ir.OpAnd, x, y) }
	offset, end := w.Binary(ir.OpSub, at, c.start), w.Binary(ir.OpAdd, c.start, c.size)
	isHit := both(w.Compare(ir.OpLeU, offset, c.size), w.CompareInt(ir.OpNe, c.size, 0))
	isWritable := both(isHit, w.CompareInt(ir.OpNe, c.writable, 0))
	isFirstInside := both(w.Compare(ir.OpEq, f.high, at), w.Compare(ir.OpNe, offset, c.size))
	isNamed := both(isHit, w.Binary(ir.OpOr, w.CompareInt(ir.OpLtS, f.number, 0), isFirstInside))
	stretch := func(cond ir.Value, op ir.Op, old, to ir.Value) ir.Value {
		return w.Select(cond, w.Binary(op, old, to), old)
	}
	return finding{
		stretch(isHit, ir.OpMinS, f.low, c.start), stretch(isHit, ir.OpMaxS, f.high, end),
		stretch(isWritable, ir.OpMinS, f.writeLow, c.start), stretch(isWritable, ir.OpMaxS, f.writeHigh, end),
		w.Select(isNamed, c.start, f.start), w.Select(isNamed, c.number, f.number),
	}
}

// searchTable finds, by bisection, the last entry that starts at or before an address. The one before that may end there.
func (w *writer) searchTable(f finding, at ir.Value) finding {
	field := func(entry ir.Value, word int64) ir.Value {
		offset := w.BinaryInt(ir.OpAdd, w.BinaryInt(ir.OpMul, w.Resize(entry, ir.I64, false), entrySize), 8*word)
		return w.Load(ir.I64, w.PtrAdd(w.Convert(ir.OpIntToPtr, ir.PtrGlobal, w.scope.table), offset), 8, 0)
	}
	loop := w.Loop(ir.UnrollNever, w.Int(ir.I32, emptyEntries-1), w.BinaryInt(ir.OpAdd, w.scope.tableLength, 1))
	first, count := w.Param(loop, 0), w.Param(loop, 1)
	w.BreakIf(w.CompareInt(ir.OpLeU, count, 1), loop, first)
	half := w.BinaryInt(ir.OpShrU, count, 1)
	middle := w.Binary(ir.OpAdd, first, half)
	w.Continue(loop, w.Select(w.Compare(ir.OpLeU, field(middle, 0), at), middle, first), w.Binary(ir.OpSub, count, half))
	last := w.EndValue(ir.I32)
	for _, entry := range [...]ir.Value{w.BinaryInt(ir.OpAdd, last, -1), last} {
		number := w.BinaryInt(ir.OpAdd, entry, int64(len(w.objects)-emptyEntries))
		f = w.consider(f, at, candidate{field(entry, 0), field(entry, 1), field(entry, 2), number})
	}
	return f
}

// isInWanderer returns whether a site's access is inside an object that wanders.
func (w *writer) isInWanderer(at *site) ir.Value {
	isInside := w.Truth(false)
	for i, exposed := range w.exposed {
		if c := w.scope.candidates[i]; exposed.wanders && mayReach(w.Src.TypeOf(at.place).Space(), w.objects[exposed.origin]) {
			offset, limit := w.fits(w.newExtent(w.Binary(ir.OpSub, w.addressOf(w.Get(at.place)), c.start), c.size, c.writable, null), at)
			isInside = w.Binary(ir.OpOr, isInside, w.Compare(ir.OpLtU, offset, limit))
		}
	}
	return isInside
}

// Table is the global and constant memory that a launch may reach.
type Table struct {
	Entries []Entry // in order, and none overlaps another
	Address uint64  // at which the kernel finds what AppendBytes gives
}

// Entry is some memory, as the kernel addresses it.
type Entry struct {
	Start, Size uint64
	IsReadOnly  bool
	object      *object // nil for shared memory
}

const (
	entrySize = 3 * 8 // the start, the size, and the size again if it can be written
	// emptyEntries come first, so that the search always finds one, and one before it.
	emptyEntries = 2
)

// NewTable lists a launch's buffers, given the address that each parameter gets; the program's
// variables, given the address of each global; and any shared virtual memory.
func (c *Confined) NewTable(l *Launch, param, global func(index int) uint64, shared []Entry) Table {
	entries := slices.Clone(shared)
	for _, o := range c.objects {
		if r := o.roomIn(l); o.op == ir.OpGlobalAddr && o.space != ir.Local {
			entries = append(entries, Entry{global(o.index), uint64(o.size), !r.isWritable, o})
		} else if o.op == ir.OpArg && c.module.Funcs[c.kernel].Kernel.Params[o.index].Kind == ir.ParamBuffer {
			entries = append(entries, Entry{param(o.index) + uint64(r.low), uint64(r.high - r.low), !r.isWritable, o})
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Size, a.Size)) })
	// Those that overlap, as a buffer and its sub-buffer do, become one.
	joined := entries[:0]
	for _, e := range entries {
		if n := len(joined) - 1; n >= 0 && e.Start < joined[n].Start+joined[n].Size {
			joined[n].Size, joined[n].IsReadOnly = max(joined[n].Size, e.Start+e.Size-joined[n].Start), joined[n].IsReadOnly && e.IsReadOnly
		} else if e.Size > 0 {
			joined = append(joined, e)
		}
	}
	return Table{Entries: joined}
}

// AppendBytes appends the table as the kernel reads it, which must be at a multiple of 8.
func (t Table) AppendBytes(to []byte) []byte {
	to = append(to, make([]byte, emptyEntries*entrySize)...)
	for _, e := range t.Entries {
		for _, word := range [...]uint64{e.Start, e.Size, e.Size * truth(!e.IsReadOnly)} {
			to = binary.LittleEndian.AppendUint64(to, word)
		}
	}
	return to
}
