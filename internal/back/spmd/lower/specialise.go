// Package lower brings a prepared kernel to the simple form that the rest of the vectoriser works on.
//
// Its passes take scalar code and leave scalar code, with the same results. In order:
//
//	Specialise       what the launch fixes is constant
//	ToWords          arithmetic has 32 or 64 bits, and accesses are scalar
//	NarrowOffsets    an address is a root plus a 32-bit offset
//	PlacePrivate     private arrays are in scratch memory
//	SplitAtBarriers  the code between two barriers is in a loop over the work-items
//
// Each is about linear in the instructions.
package lower

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Specialise replaces what the variant knows by constants, and work-item ids by 32-bit values where they fit.
//
//	local_size:0 * n   =>   64 * 7
//
// After it, three queries mean something else:
//
//   - LocalID is the place in the group as it is run: see abi.Setting.Group;
//   - GlobalID, unless the kernel is flat, is that of the group's first work-item;
//   - LocalID in abi.TileDim is the place in the tile.
func Specialise(f *ir.Func, s *abi.Setting) *ir.Func {
	r := ir.NewRewriter(f)
	known := func(v ir.Value) (uint64, bool) {
		for _, k := range s.Known {
			if in := f.At(v); in.Op == ir.OpArg && in.ArgIndex() == k.Param {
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
		case ir.OpLoad: // of an image's channel order, or the channel type after it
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
			r.Set(v, r.Resize(answer(r.Builder, s, q, dim), ir.I64, false))
		}
	}
	return r.Run()
}

func answer(b *ir.Builder, s *abi.Setting, q ir.Query, dim int) ir.Value {
	switch q {
	case ir.SubgroupSize:
		return b.Int(ir.I32, int64(s.Lanes))
	case ir.LocalSize:
		return localSize(b, s, dim)
	case ir.LocalID:
		return originalLocalID(b, s, dim)
	}
	x := b.WorkItem(q, dim)
	if s.SmallIDs {
		x = b.SmallWorkItem(q, dim, abi.SmallID-1)
	}
	if q == ir.GlobalID && !s.Flat {
		return b.Binary(ir.OpAdd, x, b.Resize(originalLocalID(b, s, dim), b.TypeOf(x), false))
	}
	return x
}

func localSize(b *ir.Builder, s *abi.Setting, dim int) ir.Value {
	if s.LocalIsBound && s.Local[dim] > 1 {
		return b.SmallWorkItem(ir.LocalSize, dim, int64(s.Local[dim]))
	}
	return b.Int(ir.I32, int64(s.Local[dim]))
}

func localID(b *ir.Builder, s *abi.Setting, dim int) ir.Value {
	if s.Group[dim] == 1 {
		return b.Int(ir.I32, 0)
	}
	return b.SmallWorkItem(ir.LocalID, dim, s.Group[dim]-1)
}

// originalLocalID returns the id that the source asks for, which in a folded group takes a division.
func originalLocalID(b *ir.Builder, s *abi.Setting, dim int) ir.Value {
	if !s.IsFolded() {
		return localID(b, s, dim)
	}
	id := localID(b, s, 0)
	for lower := range dim {
		id = b.Binary(ir.OpDivU, id, localSize(b, s, lower))
	}
	return b.Binary(ir.OpRemU, id, localSize(b, s, dim))
}
