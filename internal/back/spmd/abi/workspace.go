// Package abi holds what the vectoriser's stages, and the device that runs their code, must agree on:
// what may be assumed of a launch, what the kernel asks of the device, and where things lie in memory.
//
// A vectorised kernel takes one argument, the address of its thread's workspace:
//
//	scratch memory | Header | the kernel's arguments | local memory
//	               ^ the argument
//
// Scratch memory is the generated code's own, and holds the private arrays.
package abi

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
)

// WorkspaceAlign is the least alignment of a workspace and of each of its sections.
const WorkspaceAlign = 128

// Header tells the code what to run.
type Header struct {
	// The share of the launch to run: a box of work-items, counted from the
	// global offset, if the kernel is flat, and else a box of work-groups.
	Begin, End [3]uint64

	GlobalSize, GlobalOffset, EnqueuedLocalSize, NumGroups [3]uint64
	// GroupSize is that of the groups in the box, which at the edge of a range may be less than was enqueued.
	GroupSize [3]uint64

	WorkDim      uint64
	PrintfBuffer uint64
	LocalSize    uint64 // bytes
	// Cancelled is the address of a 32-bit word. Soon after that stops being zero, the code returns with its work unfinished.
	Cancelled uint64

	// The code writes these. HasStrays says that some Stray is set, and Caller is the first work-item of a call that may set one.
	HasStrays uint64
	Caller    WorkItem
}

// Stray is where the code notes the first stray access at one site: see package confine. It must be zero at first.
type Stray struct {
	IsSet  uint32
	Object int32
	Index  uint64
	WorkItem
}

// WorkItem names one as the code knows it. ID is global if the kernel is flat, and else the place in a group that may be folded.
type WorkItem struct{ ID, Group [3]uint64 }

// GlobalID returns the id that the source would see.
func (w WorkItem) GlobalID(h *Header, isFlat bool) [3]uint64 {
	if isFlat {
		return w.ID
	}
	id, size := w.ID, h.GroupSize
	id = [3]uint64{id[0] % size[0], id[1] + id[0]/size[0]%size[1], id[2] + id[0]/size[0]/size[1]}
	for dim := range id {
		id[dim] += h.GlobalOffset[dim] + w.Group[dim]*h.EnqueuedLocalSize[dim]
	}
	return id
}

// ArgLayout places a kernel's arguments in the workspace. A value or struct is
// there as its bytes, a buffer as its address, an image as its descriptor, a
// sampler as its bits, and a local pointer as an offset into local memory.
type ArgLayout struct {
	Offsets []int64
	Strays  int64 // where a Stray for each of ir.Kernel.Sites follows
	End     int64 // where local memory starts
	// Align is what the workspace's address must be a multiple of: the most that
	// any argument, or any local or private variable, asks for.
	Align int64
}

// LocalAlign returns the alignment of the memory for a local pointer.
func LocalAlign(p *ir.KernelParam) int64 {
	if p.Layout == nil {
		return WorkspaceAlign
	}
	return max(p.Layout.Align, WorkspaceAlign)
}

// LayOutArgs returns where a kernel's arguments go.
func LayOutArgs(m *ir.Module, kernel int) ArgLayout {
	layout := ArgLayout{End: int64(unsafe.Sizeof(Header{})), Align: max(WorkspaceAlign, m.LocalData(kernel).Align)}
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
	layout.Strays = ir.AlignUp(layout.End, 8)
	layout.End = ir.AlignUp(layout.Strays+int64(m.Funcs[kernel].Kernel.Sites)*int64(unsafe.Sizeof(Stray{})), layout.Align)
	return layout
}

// Scratch hands out scratch memory. It is the one thing that several stages add to.
type Scratch struct {
	Size     int64
	MinAlign int64 // that of a vector
}

// Allocate reserves some bytes, and returns their offset from the workspace, which is negative.
func (s *Scratch) Allocate(size, align int64) int64 {
	s.Size = ir.AlignUp(s.Size+size, max(align, s.MinAlign))
	return -s.Size
}

// InMemory returns the type in which scratch memory holds a value: a truth value is an i32.
func InMemory(t ir.Type) ir.Type {
	if t.IsBool() {
		return t.With(ir.I32)
	}
	return t
}

// IsNarrow reports whether a type's components are bytes or half words.
func IsNarrow(t ir.Type) bool { return t.IsInt() && t.Bits() < 32 }

// InRegister returns the type in which a register holds a value: a narrow integer is an i32.
func InRegister(t ir.Type) ir.Type {
	if IsNarrow(t) {
		return t.With(ir.I32)
	}
	return t
}
