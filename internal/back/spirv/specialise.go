package spirv

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// specialise takes a prepared kernel, and makes constants of what a variant knows: the size of a group and of a
// sub-group, the arguments whose fact is Exactly, the bits of samplers and the formats of images. With groups of 64:
//
//	mul group_id:0 local_size:0   =>   shl group_id:0 6
func specialise(f *ir.Func, d *Device, variant *Variant) *ir.Func {
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		x := ir.None
		switch in := f.At(v); in.Op {
		case ir.OpWorkItem:
			switch q, dim := in.Query(); {
			case q == ir.LocalSize:
				x = r.Int(ir.I64, int64(variant.Local[dim]))
			case q == ir.LocalID && variant.Local[dim] == 1:
				x = r.Int(ir.I64, 0)
			case q == ir.SubgroupSize:
				x = r.Int(ir.I64, int64(d.SubgroupSize))
			}
		case ir.OpArg:
			if fact := variant.Facts[in.ArgIndex()]; f.Kernel.Params[in.ArgIndex()].Kind == ir.ParamValue && fact >= Exactly(0) {
				x = r.Const(in.Type, fact-Exactly(0))
			}
		case ir.OpSamplerBits:
			if sampler := f.At(in.Args[0]); sampler.Op == ir.OpArg {
				x = r.Const(ir.I32, variant.Facts[sampler.ArgIndex()])
			}
		case ir.OpLoad:
			// An ImageFact has the same bytes as the last two fields of the image's descriptor.
			base, offset := analysis.SplitOffset(f, in.Address())
			offset -= int64(unsafe.Offsetof(ir.ImageDescriptor{}.Order))
			if image := f.At(f.At(base).Args[0]); f.Op(base) == ir.OpImageData && image.Op == ir.OpArg && offset >= 0 {
				x = r.Const(in.Type, variant.Facts[image.ArgIndex()]>>(8*offset))
			}
		}
		if x != ir.None {
			r.Set(v, x)
		}
		return x != ir.None
	}
	return r.Run()
}
