package spmd

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
)

// A vectorised kernel takes one argument: the address of a block of memory
// that belongs to the thread that runs it. The block holds, in order, a
// Header, the kernel's arguments, and local memory. Before it lies the scratch
// memory of the generated code, private arrays included: Program.Scratch bytes.

// BlockAlign is the alignment of the block and of each of its parts.
const BlockAlign = 128

// Header is the start of the block.
type Header struct {
	// The part of the launch to run: a box of work-items, counted from the
	// global offset, if the kernel is flat, and else a box of work-groups.
	Begin, End [3]uint64

	GlobalSize, GlobalOffset, EnqueuedLocalSize, NumGroups [3]uint64

	WorkDim      uint64
	PrintfBuffer uint64
	LocalSize    uint64 // bytes
}

// ArgLayout places a kernel's arguments in the block. A value or struct is
// there as its bytes, a buffer as its address, an image as its descriptor, a
// sampler as its bits, and a local pointer as an offset into local memory.
type ArgLayout struct {
	Offsets []int64
	End     int64
}

// LayOutArgs returns where a kernel's arguments go.
func LayOutArgs(k *ir.Kernel) ArgLayout {
	layout := ArgLayout{End: int64(unsafe.Sizeof(Header{}))}
	for _, p := range k.Params {
		size, align := int64(8), int64(8)
		switch p.Kind {
		case ir.ParamValue, ir.ParamStruct:
			size, align = p.Layout.Size, max(align, min(p.Layout.Align, BlockAlign))
		case ir.ParamImage:
			size = int64(unsafe.Sizeof(ir.ImageDescriptor{}))
		}
		offset := ir.AlignUp(layout.End, align)
		layout.Offsets, layout.End = append(layout.Offsets, offset), offset+size
	}
	layout.End = ir.AlignUp(layout.End, BlockAlign)
	return layout
}
