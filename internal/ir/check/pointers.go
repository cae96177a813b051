package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// offset is a number of bytes: a constant plus multiples of new i64 values.
// Tests are on offsets, not addresses, since back ends lay out memory as they like.
type offset struct {
	constant int64
	terms    []term
}

type term struct {
	value ir.Value
	scale int64
}

// subscript is how an offset follows from one index.
type subscript struct {
	extension       ir.Op // from 32 bits, or a nop
	scale, constant int64
}

var inBytes = subscript{ir.OpNop, 1, 0}

func (s subscript) offset(index uint64) int64 {
	switch s.extension {
	case ir.OpSExt:
		index = uint64(int32(index))
	case ir.OpZExt:
		index = uint64(uint32(index))
	}
	return int64(index)*s.scale + s.constant
}

// subscriptOf keeps a lone index as it is, often in 32 bits.
func (c *instrumenter) subscriptOf(at offset) (ir.Value, subscript) {
	index, s := c.sum(at, ir.I64), inBytes
	if len(at.terms) == 1 && at.constant >= 0 && at.constant < at.terms[0].scale {
		index, s = at.terms[0].value, subscript{ir.OpNop, at.terms[0].scale, at.constant}
	}
	if in := c.Insts[index]; in.Op == ir.OpSExt || in.Op == ir.OpZExt {
		index, s.extension = c.Resize(in.Args[0], ir.I32, in.Op == ir.OpSExt), in.Op
	}
	return index, s
}

// mergedPointer is what travels beside a parameter, result or select.
type mergedPointer struct {
	origin, offset       ir.Value
	originVar, offsetVar ir.Value
}

// locate returns the origin of an old pointer, as a new i32, and its offset from there.
func (c *instrumenter) locate(ptr ir.Value) (from ir.Value, at offset) {
	f := c.Src
	for in := f.At(ptr); in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast; in = f.At(ptr) {
		ptr = in.Args[0]
		if in.Op == ir.OpPtrAdd {
			c.addTerm(&at, c.Resize(c.Get(in.Args[1]), ir.I64, true), 1)
		}
	}
	if m := c.merged[ptr]; m != nil {
		from = m.origin
		c.addTerm(&at, m.offset, 1)
	}
	if len(c.origins[ptr]) == 1 {
		from = c.Int(ir.I32, int64(c.origins[ptr][0]))
	}
	return from, at
}

func (c *instrumenter) addTerm(at *offset, x ir.Value, scale int64) {
	in := c.Insts[x]
	switch n, constant := c.ConstInt(in.Args[1]); {
	case in.Op == ir.OpConst:
		at.constant += scale * int64(in.Bits())
	case in.Op == ir.OpMul && constant:
		c.addTerm(at, in.Args[0], scale*n)
	case in.Op == ir.OpShl && constant:
		c.addTerm(at, in.Args[0], scale<<(n&63))
	default:
		at.terms = append(at.terms, term{x, scale})
	}
}

// sum computes an offset as an integer of type t.
func (c *instrumenter) sum(at offset, t ir.Type) ir.Value {
	total := c.Int(t, 0)
	for _, term := range slices.Backward(at.terms) {
		total = c.Binary(ir.OpAdd, total, c.BinaryInt(ir.OpMul, c.Resize(term.value, t, true), term.scale))
	}
	return c.BinaryInt(ir.OpAdd, total, at.constant)
}

func (c *instrumenter) selectPointer(v ir.Value) {
	in := c.Src.At(v)
	cond := c.Get(in.Cond())
	yes, yesAt := c.locate(in.Args[1])
	no, noAt := c.locate(in.Args[2])
	c.merged[v] = &mergedPointer{origin: c.Select(cond, yes, no), offset: c.Select(cond, c.sum(yesAt, ir.I64), c.sum(noAt, ir.I64))}
}

func (c *instrumenter) construct(v ir.Value) {
	f := c.Src
	eachPointer := func(from, to ir.Value, visit func(p ir.Value)) {
		for p := from; p < to; p++ {
			if f.TypeOf(p).IsPtr() {
				visit(p)
			}
		}
	}
	declare := func(p ir.Value) {
		c.merged[p] = &mergedPointer{originVar: c.variable(c.Undef(ir.I32)), offsetVar: c.variable(c.Undef(ir.I64))}
	}
	receive := func(p ir.Value) {
		m := c.merged[p]
		m.origin, m.offset = c.Load(ir.I32, m.originVar, 1, 0), c.Load(ir.I64, m.offsetVar, 1, 0)
	}
	eachPointer(v+1, f.Body(v), declare)
	eachPointer(f.End(v)+1, f.Next(v), declare)
	if f.Op(v) == ir.OpLoop {
		c.passPointers(v)
	}
	c.Open(v)
	eachPointer(v+1, f.Body(v), receive)
	c.Regions(v)
	c.SetResults(v, c.End())
	eachPointer(f.End(v)+1, f.Next(v), receive)
}

// passPointers hands on the origins and offsets of the operands of an exit or a loop.
func (c *instrumenter) passPointers(v ir.Value) {
	for i, a := range c.Src.Operands(v) {
		if m := c.merged[c.Src.Receiver(v, i)]; m != nil {
			from, at := c.locate(a)
			c.Store(m.originVar, from, 1, 0)
			c.Store(m.offsetVar, c.sum(at, ir.I64), 1, 0)
		}
	}
}
