package spirv

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// location is a place in an object that is known at run time.
type location struct {
	*object
	offset ir.Value // an i32, or the address if the object is physical
}

// access lowers an instruction that looks through a pointer.
func (l *lowerer) access(v ir.Value) ir.Value {
	in := l.Src.At(v)
	t := l.p.numberType(in.Type)
	return l.valueOf(t, l.dispatch(in.Args[0], func(at location) []ir.Value {
		switch {
		case in.Op == ir.OpInSpace:
			return []ir.Value{l.Truth(at.space == in.TestedSpace())}
		case in.Op == ir.OpLoad:
			return l.load(at, t, in.Align(), in.Flags)
		case in.Op == ir.OpAtomic:
			return []ir.Value{l.atomic(at, in.AtomicKind(), l.Get(in.Stored()), l.Get(in.Expected()))}
		case at.writable():
			x := l.address(in.Stored())
			if l.Src.TypeOf(in.Stored()) == ir.Sampler {
				x = l.Resize(x, ir.I32, false)
			}
			l.store(at, x, in.Align(), in.Flags)
		}
		return nil
	}))
}

// cell is one unit of an object, and the bits of it that an access wants.
type cell struct {
	*object
	t     ir.Type
	at    ir.Value // the index or the address
	shift ir.Value // a t; None if all of the unit is wanted
}

// cells calls visit on the cells that hold a t at a location, with the type wanted from each.
func (l *lowerer) cells(start location, t ir.Type, align int, visit func(c cell, wanted ir.Type)) {
	o := start.object
	chunk, unit := chunkType(t, align), o.unit
	if o.class == physical {
		unit = chunk
		if !l.p.allows(physical, unit) {
			unit = ir.I32
		}
	}
	wanted := unit
	if chunk.Size() < unit.Size() {
		wanted = ir.IntType(8 * chunk.Size())
	}
	for done := 0; done < t.Size(); done += wanted.Size() {
		c := cell{object: o, t: unit, at: l.BinaryInt(ir.OpAdd, start.offset, int64(done))}
		within := l.Int(ir.I32, 0)
		if o.class != physical {
			within = l.BinaryInt(ir.OpAnd, c.at, int64(unit.Size()-1))
			c.at = l.BinaryInt(ir.OpShrU, c.at, int64(bits.TrailingZeros(uint(unit.Size()))))
		} else if wanted != unit {
			within = l.BinaryInt(ir.OpAnd, l.Resize(c.at, ir.I32, false), wordSize-1)
			c.at = l.BinaryInt(ir.OpAnd, c.at, -wordSize)
		}
		if o.class == private {
			c.at = l.withinArray(c.at, o)
		}
		if wanted != unit {
			c.shift = l.Resize(l.BinaryInt(ir.OpMul, within, 8), unit, false)
		}
		visit(c, wanted)
	}
}

func (l *lowerer) loadCell(c cell, flags ir.Flags) ir.Value {
	return l.LoadObject(c.t, c.id, c.at, flags)
}

func (l *lowerer) storeCell(c cell, x ir.Value, flags ir.Flags) {
	l.StoreObject(c.id, c.at, x, flags)
}

func (l *lowerer) updateCell(c cell, kind ir.AtomicKind, x, expected ir.Value) ir.Value {
	return l.AtomicObject(kind, c.id, c.at, x, expected)
}

// wantedBits returns the wanted bits of a cell's content.
func (l *lowerer) wantedBits(c cell, content ir.Value, wanted ir.Type) ir.Value {
	if c.shift == ir.None {
		return content
	}
	return l.Resize(l.Binary(ir.OpShrU, content, c.shift), wanted, false)
}

// inPlace returns a narrow value moved to its bits of a cell, and a word in which the other bits are set.
func (l *lowerer) inPlace(c cell, piece ir.Value) (placed, others ir.Value) {
	ones := l.Binary(ir.OpShl, l.Const(c.t, l.TypeOf(piece).Mask()), c.shift)
	return l.Binary(ir.OpShl, l.Resize(piece, c.t, false), c.shift), l.Not(ones)
}

// load returns the components of a t.
func (l *lowerer) load(at location, t ir.Type, align int, flags ir.Flags) []ir.Value {
	var pieces []ir.Value
	l.cells(at, t, align, func(c cell, wanted ir.Type) {
		pieces = append(pieces, l.components(l.wantedBits(c, l.loadCell(c, flags), wanted))...)
	})
	return l.repack(pieces, t.Elem(), t.Len())
}

// repack returns the first n scalars of type elem that the bytes of some pieces make.
func (l *lowerer) repack(pieces []ir.Value, elem ir.Type, n int) []ir.Value {
	from := l.TypeOf(pieces[0])
	var out []ir.Value
	// Pairs of words become 64 bits, and back, by a cast: that needs no 64-bit integers.
	switch {
	case from.Size() == wordSize && elem.Size() == 2*wordSize:
		for i := range n {
			out = append(out, l.Convert(ir.OpBitcast, elem, l.Build(pieces[2*i:2*i+2]...)))
		}
	case from.Size() == 2*wordSize && elem.Size() == wordSize:
		for i := range n {
			out = append(out, l.Extract(l.Convert(ir.OpBitcast, elem.Vec(2), pieces[i/2]), i%2))
		}
	case from.Size() > elem.Size():
		for _, piece := range pieces {
			out = append(out, opt.Repack(l.Builder, []ir.Value{piece}, elem.Vec(from.Size()/elem.Size()))...)
		}
	default:
		for i, each := 0, elem.Size()/from.Size(); i < n; i++ {
			out = append(out, opt.Repack(l.Builder, pieces[i*each:], elem)...)
		}
	}
	return out[:n]
}

func (l *lowerer) store(at location, x ir.Value, align int, flags ir.Flags) {
	t := l.TypeOf(x)
	var pieces []ir.Value
	l.cells(at, t, align, func(c cell, wanted ir.Type) {
		if pieces == nil {
			pieces = l.repack(l.components(x), wanted.Elem(), t.Size()/wanted.Elem().Size())
		}
		piece := l.Build(pieces[:wanted.Len()]...)
		pieces = pieces[wanted.Len():]
		if c.shift == ir.None {
			l.storeCell(c, piece, flags)
			return
		}
		placed, others := l.inPlace(c, piece)
		if at.class == private {
			l.storeCell(c, l.Binary(ir.OpOr, l.Binary(ir.OpAnd, l.loadCell(c, flags), others), placed), flags)
			return
		}
		// Other work-items may be storing to the rest of the unit.
		l.updateCell(c, ir.AtomicAnd, others, l.Undef(c.t))
		l.updateCell(c, ir.AtomicOr, placed, l.Undef(c.t))
	})
}

func (l *lowerer) atomic(at location, kind ir.AtomicKind, x, expected ir.Value) (old ir.Value) {
	t := l.TypeOf(x)
	if at.class == private || !at.writable() {
		old = l.load(at, t, t.Size(), 0)[0]
		if at.writable() {
			l.store(at, l.combine(kind, old, x, expected), t.Size(), 0)
		}
		return old
	}
	l.cells(at, t, t.Size(), func(c cell, _ ir.Type) {
		if c.shift == ir.None {
			old = l.updateCell(c, kind, x, expected)
			return
		}
		// An object with atomics of both widths does the narrow ones on its wide units.
		retry := l.Loop(ir.UnrollNever, l.updateCell(c, ir.AtomicLoad, l.Undef(c.t), l.Undef(c.t)))
		before := l.Param(retry, 0)
		seen := l.wantedBits(c, before, t)
		placed, others := l.inPlace(c, l.combine(kind, seen, x, expected))
		found := l.updateCell(c, ir.AtomicCompareExchange, l.Binary(ir.OpOr, l.Binary(ir.OpAnd, before, others), placed), before)
		l.BreakIf(l.Compare(ir.OpEq, found, before), retry, seen)
		l.Continue(retry, found)
		old = l.EndValue(t)
	})
	return old
}

// combine returns what an atomic operation leaves in memory.
func (l *lowerer) combine(kind ir.AtomicKind, old, x, expected ir.Value) ir.Value {
	switch kind {
	case ir.AtomicLoad:
		return old
	case ir.AtomicStore, ir.AtomicExchange:
		return x
	case ir.AtomicCompareExchange:
		return l.Select(l.Compare(ir.OpEq, old, expected), x, old)
	}
	return l.Binary(kind.Op(), old, x)
}
