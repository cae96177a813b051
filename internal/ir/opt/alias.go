package opt

import "github.com/trefoil/trefoil/internal/ir"

// location is the bytes that an access touches.
type location struct {
	root         ir.Value // the pointer that the address is computed from
	base         ir.Value // the address, less a constant
	offset, size int64
	spaces       spaceSet
}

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

func locate(f *ir.Func, ptr ir.Value, t ir.Type) location {
	base, offset := SplitOffset(f, ptr)
	return location{Root(f, base), base, offset, int64(t.Size()), spacesOf(f, base)}
}

// spaceSet has a bit for each address space but the generic one.
type spaceSet uint8

const (
	writableSpaces spaceSet = 1<<ir.Private | sharedSpaces
	sharedSpaces   spaceSet = 1<<ir.GlobalSpace | 1<<ir.Local
)

// spacesOf returns the writable spaces that a pointer may point into.
func spacesOf(f *ir.Func, ptr ir.Value) spaceSet {
	switch root := Root(f, ptr); {
	case f.Op(root) == ir.OpImageData:
		return 0 // descriptors do not change
	case f.TypeOf(root) == ir.PtrGeneric:
		return writableSpaces
	default:
		// A back end may carve one space out of another, so every cast on the way counts.
		spaces := spaceSet(1) << f.TypeOf(root).Space()
		for ; ptr != root; ptr = f.At(ptr).Args[0] {
			spaces |= 1 << f.TypeOf(ptr).Space()
		}
		return spaces & writableSpaces
	}
}

// clobbers returns the spaces in which an instruction may change anything at
// all; a store's own location is not among them.
func clobbers(f *ir.Func, v ir.Value) spaceSet {
	switch in := f.At(v); in.Op {
	case ir.OpBarrier, ir.OpSubgroupBarrier, ir.OpFence:
		return sharedSpaces
	case ir.OpAtomic:
		if isPrintfCount(f, in) {
			return 0
		}
		// Programs for OpenCL 1.x order plain accesses by atomics alone.
		return sharedSpaces | spacesOf(f, in.Args[0])
	case ir.OpCall:
		return writableSpaces
	case ir.OpMaskedStore, ir.OpScatter, ir.OpStoreQuad:
		return spacesOf(f, f.Operands(v)[0])
	}
	return 0
}

// isPrintfCount reports whether an instruction is an atomic by which printf reserves a record.
// It orders nothing else, and no work-item can wait for another through it.
func isPrintfCount(f *ir.Func, in *ir.Inst) bool {
	return in.Op == ir.OpAtomic && f.Op(Root(f, in.Args[0])) == ir.OpPrintfBuffer
}

// MayOverlap reports whether two loads or stores of f may touch the same byte.
func MayOverlap(f *ir.Func, x, y ir.Value, opts Options) bool {
	at := func(v ir.Value) location { return locate(f, f.At(v).Args[0], AccessType(f, v)) }
	return aliasing{f, opts.DistinctBuffers}.overlap(at(x), at(y))
}

// aliasing answers whether two accesses of a function may touch the same byte.
type aliasing struct {
	f               *ir.Func
	distinctBuffers bool
}

func (a aliasing) overlap(x, y location) bool {
	if x.base == y.base {
		return x.offset < y.offset+y.size && y.offset < x.offset+x.size
	}
	if x.spaces&y.spaces == 0 {
		return false
	}
	p, q := a.f.At(x.root), a.f.At(y.root)
	known := func(in *ir.Inst) bool {
		return in.Op == ir.OpSlotAddr || in.Op == ir.OpGlobalAddr || in.Op == ir.OpPrintfBuffer || in.Op == ir.OpArg && a.f.Kernel != nil
	}
	switch {
	case x.root == y.root || !known(p) || !known(q):
		return true
	case p.Op != ir.OpArg || q.Op != ir.OpArg || p.Type == ir.PtrLocal || a.distinctBuffers:
		return false
	}
	params := a.f.Kernel.Params
	return !params[p.Imm].Restrict && !params[q.Imm].Restrict
}
