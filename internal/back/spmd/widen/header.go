package widen

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
)

// groupSize returns, in vectorised code, a size of the group as it is run.
func groupSize(b *ir.Builder, s abi.Arrangement, dim int) ir.Value {
	if !s.LocalIsBound || s.Group[dim] == 1 {
		return b.Int(ir.I32, s.Group[dim])
	}
	size := func(dim int) ir.Value {
		return b.Load(ir.I32, b.PtrOffset(b.Arg(0), int64(unsafe.Offsetof(abi.Header{}.GroupSize))+8*int64(dim)), 8, 0)
	}
	if !s.IsFolded() {
		return size(dim)
	}
	return b.Binary(ir.OpMul, size(0), b.Binary(ir.OpMul, size(1), size(2)))
}

// vectoriseGroups returns the function that runs a box of a kernel's launch.
func (w *Writer) kernel(f *ir.Func) *ir.Func {
	z := w.newVectoriser(f, w.plan.AnyVector, w.plan.MaxParts)
	z.mask = z.everyPart(z.Const(z.maskType(), 1))
	z.loadArguments()

	var h abi.Header
	field := func(offset uintptr, dim int) ir.Value {
		return z.Load(ir.I64, z.PtrOffset(z.workspace, int64(offset)+8*int64(dim)), 8, 0)
	}
	var facts [ir.WorkDim + 1][3]ir.Value
	for dim := range 3 {
		facts[ir.GlobalSize][dim] = field(unsafe.Offsetof(h.GlobalSize), dim)
		facts[ir.GlobalOffset][dim] = field(unsafe.Offsetof(h.GlobalOffset), dim)
		facts[ir.EnqueuedLocalSize][dim] = field(unsafe.Offsetof(h.EnqueuedLocalSize), dim)
		facts[ir.LocalSize][dim] = field(unsafe.Offsetof(h.GroupSize), dim)
		facts[ir.NumGroups][dim] = field(unsafe.Offsetof(h.NumGroups), dim)
		facts[ir.WorkDim][dim] = field(unsafe.Offsetof(h.WorkDim), 0)
		z.box[dim] = span{field(unsafe.Offsetof(h.Begin), dim), field(unsafe.Offsetof(h.End), dim)}
	}
	z.args = append(z.args, field(unsafe.Offsetof(h.LocalSize), 0), z.Convert(ir.OpIntToPtr, ir.PtrGlobal, field(unsafe.Offsetof(h.PrintfBuffer), 0)))
	z.header = func(q ir.Query, dim int) ir.Value { return facts[q][dim] }

	var groups func(dim int)
	groups = func(dim int) {
		if dim < 0 {
			z.maskedRegion(func() { z.sequence(1, f.Len()) })
			return
		}
		count(z.Builder, z.box[dim], 1, func(id ir.Value) {
			facts[ir.GroupID][dim] = id
			facts[ir.GlobalID][dim] = z.Binary(ir.OpAdd, facts[ir.GlobalOffset][dim], z.Binary(ir.OpMul, id, facts[ir.EnqueuedLocalSize][dim]))
			groups(dim - 1)
		})
	}
	if !z.setting.Flat {
		groups(2)
		return z.finishKernel()
	}
	idType := ir.I64
	if z.setting.SmallIDs {
		idType = ir.I32
	}
	for dim, s := range z.box {
		id := func(x ir.Value) ir.Value {
			return z.Resize(z.Binary(ir.OpAdd, x, facts[ir.GlobalOffset][dim]), idType, false)
		}
		z.box[dim] = span{id(s.begin), id(s.end)}
	}
	groups(-1)
	return z.finishKernel()
}

func (z *vectoriser) loadArguments() {
	for i, param := range z.setting.Kernel.Params {
		t, at := z.src.Params[i], z.PtrOffset(z.workspace, z.setting.Args.Offsets[i])
		var x ir.Value
		switch param.Kind {
		case ir.ParamStruct:
			x = z.Convert(ir.OpPtrCast, t, at)
		case ir.ParamImage:
			x = z.Convert(ir.OpPtrCast, ir.PtrGlobal, at)
		case ir.ParamLocal:
			x = z.PtrAdd(z.localMemory(), z.Load(ir.I64, at, 8, 0))
		default:
			var parts []ir.Value
			for i := range t.Len() {
				parts = append(parts, z.Load(plain(t.Elem()), z.PtrOffset(at, int64(i*t.Elem().Size())), 1, 0))
			}
			x = z.Build(parts...)
		}
		z.args = append(z.args, x)
	}
}
