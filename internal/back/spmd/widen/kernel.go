package widen

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes a kernel's outermost code, which reads the workspace and goes through the work-groups of its box.

// kernel returns the function that runs one box of a launch.
func (w *Writer) kernel(f *ir.Func) *ir.Func {
	z := w.newVectoriser(f, w.plan.AnyVector, w.plan.MaxParts)
	z.mask = z.everyPart(z.Const(z.maskType(), 1))
	z.loadArguments()
	z.loadHeader()
	if z.setting.Flat {
		z.boxToGlobalIDs()
		z.eachGroup(-1)
	} else {
		z.eachGroup(2)
	}
	if z.streamed { // other threads see such stores only after a fence
		z.Emit(ir.Inst{Op: ir.OpFence, Args: [3]ir.Value{z.Int(ir.I32, ir.OrderSeqCst)}})
	}
	return z.Finish()
}

// question is a query about one dimension.
type question struct {
	ir.Query
	dim int
}

// loadHeader loads every field. Those that nothing uses are dead code.
func (z *vectoriser) loadHeader() {
	var h abi.Header
	field := func(offset uintptr, dim int) ir.Value {
		return z.Load(ir.I64, z.PtrOffset(z.workspace, int64(offset)+8*int64(dim)), 8, 0)
	}
	z.answers = map[question]ir.Value{}
	for dim := range 3 {
		z.answers[question{ir.GlobalSize, dim}] = field(unsafe.Offsetof(h.GlobalSize), dim)
		z.answers[question{ir.GlobalOffset, dim}] = field(unsafe.Offsetof(h.GlobalOffset), dim)
		z.answers[question{ir.EnqueuedLocalSize, dim}] = field(unsafe.Offsetof(h.EnqueuedLocalSize), dim)
		z.answers[question{ir.LocalSize, dim}] = field(unsafe.Offsetof(h.GroupSize), dim)
		z.answers[question{ir.NumGroups, dim}] = field(unsafe.Offsetof(h.NumGroups), dim)
		z.answers[question{ir.WorkDim, dim}] = field(unsafe.Offsetof(h.WorkDim), 0)
		z.box[dim] = span{field(unsafe.Offsetof(h.Begin), dim), field(unsafe.Offsetof(h.End), dim)}
	}
	z.localSize = field(unsafe.Offsetof(h.LocalSize), 0)
	z.printfBuffer = z.Convert(ir.OpIntToPtr, ir.PtrGlobal, field(unsafe.Offsetof(h.PrintfBuffer), 0))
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
			var components []ir.Value
			for i := range t.Len() {
				components = append(components, z.Load(plain(t.Elem()), z.PtrOffset(at, int64(i*t.Elem().Size())), 1, 0))
			}
			x = z.Build(components...)
		}
		z.args = append(z.args, x)
	}
}

// boxToGlobalIDs adds the launch's offset to a flat kernel's box.
func (z *vectoriser) boxToGlobalIDs() {
	t := ir.I64
	if z.setting.SmallIDs {
		t = ir.I32
	}
	for dim, s := range z.box {
		id := func(x ir.Value) ir.Value {
			return z.Resize(z.Binary(ir.OpAdd, x, z.answers[question{ir.GlobalOffset, dim}]), t, false)
		}
		z.box[dim] = span{id(s.begin), id(s.end)}
	}
}

// eachGroup emits a loop over the groups for a dimension and each one below it, and within those the kernel.
func (z *vectoriser) eachGroup(dim int) {
	if dim < 0 {
		z.maskedRegion(func() { z.sequence(1, z.src.Len()) })
		return
	}
	count(z.Builder, z.box[dim], 1, func(group ir.Value) {
		first := z.Binary(ir.OpMul, group, z.answers[question{ir.EnqueuedLocalSize, dim}])
		z.answers[question{ir.GroupID, dim}] = group
		z.answers[question{ir.GlobalID, dim}] = z.Binary(ir.OpAdd, z.answers[question{ir.GlobalOffset, dim}], first)
		z.eachGroup(dim - 1)
	})
}

// groupSize returns a size of the group as it is run.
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

func (z *vectoriser) localMemory() ir.Value {
	return z.PtrOffset(z.Convert(ir.OpPtrCast, ir.PtrLocal, z.workspace), z.setting.Args.End)
}

// inSpace tells the spaces by address: private memory is before the workspace, and local memory in it.
func (z *vectoriser) inSpace(ptr ir.Value, space ir.Space) ir.Value {
	n := z.TypeOf(ptr).Len()
	address := func(p ir.Value) ir.Value { return z.Convert(ir.OpPtrToInt, z.TypeOf(p).With(ir.I64), p) }
	offset := z.Binary(ir.OpSub, address(ptr), z.Splat(address(z.workspace), n))
	end := z.Splat(z.BinaryInt(ir.OpAdd, z.localSize, z.setting.Args.End), n)
	local := z.Compare(ir.OpLeU, offset, end)
	private := z.Compare(ir.OpLeU, z.Int(z.TypeOf(offset), -z.scratch.Size), offset)
	switch space {
	case ir.Local:
		return local
	case ir.Private:
		return private
	}
	return z.Not(z.Binary(ir.OpOr, local, private))
}
