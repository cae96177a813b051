package spmd

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
)

// A vectorised kernel takes one argument: the address of a block of memory
// that belongs to the thread that runs it. The block holds, in order, a
// Header, the kernel's arguments, and local memory. Before it lies the scratch
// memory of the generated code, private arrays included: Program.Scratch bytes.

// BlockAlign is the least alignment of the block and of each of its parts.
const BlockAlign = 128

// Header is the start of the block.
type Header struct {
	// The part of the launch to run: a box of work-items, counted from the
	// global offset, if the kernel is flat, and else a box of work-groups.
	Begin, End [3]uint64

	GlobalSize, GlobalOffset, EnqueuedLocalSize, NumGroups [3]uint64
	// GroupSize is that of the groups in the box, which at the edge of a range may be less than was enqueued.
	GroupSize [3]uint64

	WorkDim      uint64
	PrintfBuffer uint64
	LocalSize    uint64 // bytes
}

// ArgLayout places a kernel's arguments in the block. A value or struct is
// there as its bytes, a buffer as its address, an image as its descriptor, a
// sampler as its bits, and a local pointer as an offset into local memory.
type ArgLayout struct {
	Offsets []int64
	End     int64 // where local memory starts
	// Align is what the block's address must be a multiple of: the most that
	// any argument, or any local or private variable, asks for.
	Align int64
}

// LocalAlign returns the alignment of the memory for a local pointer.
func LocalAlign(p *ir.KernelParam) int64 {
	if p.Layout == nil {
		return BlockAlign
	}
	return max(p.Layout.Align, BlockAlign)
}

// LayOutArgs returns where a kernel's arguments go.
func LayOutArgs(m *ir.Module, kernel int) ArgLayout {
	layout := ArgLayout{End: int64(unsafe.Sizeof(Header{})), Align: max(BlockAlign, m.LocalData(kernel).Align)}
	for _, index := range m.Reach(kernel) {
		for _, slot := range m.Funcs[index].Slots {
			layout.Align = max(layout.Align, slot.Align)
		}
	}
	for _, p := range m.Funcs[kernel].Kernel.Params {
		size, align := int64(8), int64(8)
		switch p.Kind {
		case ir.ParamValue, ir.ParamStruct:
			size, align = p.Layout.Size, max(align, p.Layout.Align)
			layout.Align = max(layout.Align, align)
		case ir.ParamLocal:
			layout.Align = max(layout.Align, LocalAlign(&p))
		case ir.ParamImage:
			size = int64(unsafe.Sizeof(ir.ImageDescriptor{}))
		}
		offset := ir.AlignUp(layout.End, align)
		layout.Offsets, layout.End = append(layout.Offsets, offset), offset+size
	}
	layout.End = ir.AlignUp(layout.End, layout.Align)
	return layout
}
