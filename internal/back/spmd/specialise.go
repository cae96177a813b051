package spmd

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// After specialise, three queries mean something else:
//
//   - LocalID is the place in the group as it is run (compiler.group);
//   - GlobalID, unless the kernel is flat, is that of the group's first work-item;
//   - LocalID in tileDim is the place in the tile.
const tileDim = 3

// specialise replaces what the variant knows by constants, and work-item ids
// by 32-bit values where they fit.
func (c *compiler) specialise(f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	known := func(v ir.Value) (uint64, bool) {
		for _, k := range c.Known {
			if in := f.At(v); in.Op == ir.OpArg && int(in.Imm) == k.Param {
				return k.Bits, true
			}
		}
		return 0, false
	}
	r.Visit = func(v ir.Value) bool {
		x := ir.None
		switch in := f.At(v); in.Op {
		case ir.OpArg:
			if bits, ok := known(v); ok && in.Type.IsInt() {
				x = r.Const(in.Type, bits)
			}
		case ir.OpSamplerBits:
			if bits, ok := known(in.Args[0]); ok {
				x = r.Const(ir.I32, bits)
			}
		case ir.OpLoad:
			base, offset := analysis.SplitOffset(f, in.Args[0])
			offset -= int64(unsafe.Offsetof(ir.ImageDescriptor{}.Order))
			if f.Op(base) == ir.OpImageData && in.Type == ir.I32 && (offset == 0 || offset == 4) {
				if bits, ok := known(f.At(base).Args[0]); ok {
					x = r.Const(ir.I32, bits>>(8*offset))
				}
			}
		}
		if x != ir.None {
			r.Set(v, x)
		}
		return x != ir.None
	}
	// Answers that take arithmetic are computed where all uses can see them.
	for v := range f.Len() {
		if f.Op(v) == ir.OpWorkItem {
			q, dim := f.At(v).Query()
			r.Set(v, r.Resize(c.answer(r.Builder, q, dim), ir.I64, false))
		}
	}
	return r.Run()
}

func (c *compiler) answer(b *ir.Builder, q ir.Query, dim int) ir.Value {
	switch q {
	case ir.SubgroupSize:
		return b.Int(ir.I32, int64(c.Lanes))
	case ir.LocalSize:
		return c.localSize(b, dim)
	case ir.LocalID:
		return c.originalLocalID(b, dim)
	}
	x := b.WorkItem(q, dim)
	if c.SmallIDs {
		x = b.SmallWorkItem(q, dim, SmallID-1)
	}
	if q == ir.GlobalID && !c.Flat {
		return b.Binary(ir.OpAdd, x, b.Resize(c.originalLocalID(b, dim), b.TypeOf(x), false))
	}
	return x
}

func (c *compiler) localSize(b *ir.Builder, dim int) ir.Value {
	if c.LocalIsBound && c.Local[dim] > 1 {
		return b.SmallWorkItem(ir.LocalSize, dim, int64(c.Local[dim]))
	}
	return b.Int(ir.I32, int64(c.Local[dim]))
}

// groupSize returns, in vectorised code, a size of the group as it is run.
func (c *compiler) groupSize(b *ir.Builder, dim int) ir.Value {
	if !c.LocalIsBound || c.group[dim] == 1 {
		return b.Int(ir.I32, c.group[dim])
	}
	size := func(dim int) ir.Value {
		return b.Load(ir.I32, b.PtrOffset(b.Arg(0), int64(unsafe.Offsetof(Header{}.GroupSize))+8*int64(dim)), 8, 0)
	}
	if !c.isPacked() {
		return size(dim)
	}
	return b.Binary(ir.OpMul, size(0), b.Binary(ir.OpMul, size(1), size(2)))
}

// isPacked reports whether the group's other dimensions are run as part of the first.
func (c *compiler) isPacked() bool { return c.group[0] != int64(c.Local[0]) }

func (c *compiler) localID(b *ir.Builder, dim int) ir.Value {
	if c.group[dim] == 1 {
		return b.Int(ir.I32, 0)
	}
	return b.SmallWorkItem(ir.LocalID, dim, c.group[dim]-1)
}

func (c *compiler) originalLocalID(b *ir.Builder, dim int) ir.Value {
	if !c.isPacked() {
		return c.localID(b, dim)
	}
	id := c.localID(b, 0)
	for lower := range dim {
		id = b.Binary(ir.OpDivU, id, c.localSize(b, lower))
	}
	return b.Binary(ir.OpRemU, id, c.localSize(b, dim))
}
