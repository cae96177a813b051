package analysis

import "github.com/trefoil/trefoil/internal/ir"

// Root returns the pointer that an address is an offset from.
func Root(f *ir.Func, ptr ir.Value) ir.Value {
	for f.Op(ptr) == ir.OpPtrAdd || f.Op(ptr) == ir.OpPtrCast {
		ptr = f.At(ptr).Args[0]
	}
	return ptr
}

// SplitOffset returns an address as another plus a constant.
func SplitOffset(f *ir.Func, ptr ir.Value) (base ir.Value, offset int64) {
	if in := f.At(ptr); in.Op == ir.OpPtrAdd {
		if n, ok := f.ConstInt(in.Args[1]); ok {
			return in.Args[0], n
		}
	}
	return ptr, 0
}

// Location is the bytes that an access touches.
type Location struct {
	Root         ir.Value
	Base         ir.Value // the address, less Offset
	Offset, Size int64
	Spaces       Spaces
}

// Locate returns the location of a t at an address.
func Locate(f *ir.Func, ptr ir.Value, t ir.Type) Location {
	base, offset := SplitOffset(f, ptr)
	return Location{Root(f, base), base, offset, int64(t.Size()), SpacesOf(f, base)}
}

// LocationOf returns the location of a load or store.
func LocationOf(f *ir.Func, access ir.Value) Location {
	return Locate(f, f.At(access).Address(), f.AccessType(access))
}

// Spaces is a set of the address spaces that can be written, with the bit 1<<space for each.
type Spaces uint8

// AllSpaces is private, global and local memory.
const (
	AllSpaces    Spaces = 1<<ir.Private | sharedSpaces
	sharedSpaces Spaces = 1<<ir.GlobalSpace | 1<<ir.Local
)

// SpacesOf returns the writable spaces that a pointer may point into.
func SpacesOf(f *ir.Func, ptr ir.Value) Spaces {
	switch root := Root(f, ptr); {
	case f.Op(root) == ir.OpImageData:
		return 0 // descriptors do not change
	case f.TypeOf(root) == ir.PtrGeneric:
		return AllSpaces
	default:
		// A back end may carve one space out of another, so every cast on the way counts.
		spaces := Spaces(1) << f.TypeOf(root).Space()
		for ; ptr != root; ptr = f.At(ptr).Args[0] {
			spaces |= 1 << f.TypeOf(ptr).Space()
		}
		return spaces & AllSpaces
	}
}

// Clobbers returns the spaces in which anything at all may have changed after an
// instruction. A plain store clobbers none: it changes only its own location.
func Clobbers(f *ir.Func, v ir.Value) Spaces {
	switch in := f.At(v); in.Op {
	case ir.OpBarrier, ir.OpSubgroupBarrier, ir.OpFence:
		return sharedSpaces
	case ir.OpAtomic:
		if isPrintfCount(f, in) {
			return 0
		}
		// Programs for OpenCL 1.x order plain accesses by atomics alone.
		return sharedSpaces | SpacesOf(f, in.Address())
	case ir.OpCall:
		return AllSpaces
	case ir.OpMaskedStore, ir.OpScatter, ir.OpStoreQuad:
		return SpacesOf(f, f.Operands(v)[0])
	}
	return 0
}

// isPrintfCount reports whether an instruction is an atomic by which printf reserves a record.
// It orders nothing else, and no work-item can wait for another through it.
func isPrintfCount(f *ir.Func, in *ir.Inst) bool {
	return in.Op == ir.OpAtomic && f.Op(Root(f, in.Address())) == ir.OpPrintfBuffer
}

// Aliasing answers whether two accesses of one work-item may touch the same byte.
type Aliasing struct {
	Func *ir.Func
	// DistinctBuffers promises that no two buffer arguments overlap.
	DistinctBuffers bool
}

// AccessesOverlap is Overlap for two loads or stores.
func (a Aliasing) AccessesOverlap(x, y ir.Value) bool {
	return a.Overlap(LocationOf(a.Func, x), LocationOf(a.Func, y))
}

// Overlap reports whether two locations may share a byte.
func (a Aliasing) Overlap(x, y Location) bool {
	if x.Base == y.Base {
		return x.Offset < y.Offset+y.Size && y.Offset < x.Offset+x.Size
	}
	if x.Spaces&y.Spaces == 0 {
		return false
	}
	p, q := a.Func.At(x.Root), a.Func.At(y.Root)
	// Only the host's arguments name objects: a caller within the program may pass any pointer.
	namesObject := func(in *ir.Inst) bool {
		return in.Op == ir.OpSlotAddr || in.Op == ir.OpGlobalAddr || in.Op == ir.OpPrintfBuffer || in.Op == ir.OpArg && a.Func.Kernel != nil
	}
	switch {
	case x.Root == y.Root || !namesObject(p) || !namesObject(q):
		return true
	case p.Op != ir.OpArg || q.Op != ir.OpArg || p.Type == ir.PtrLocal || a.DistinctBuffers:
		return false
	}
	params := a.Func.Kernel.Params
	return !params[p.ArgIndex()].Restrict && !params[q.ArgIndex()].Restrict
}
