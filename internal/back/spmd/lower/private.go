package lower

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// workspace returns the address of the thread's workspace. From PlacePrivate on, slot 0
// stands for that. Any other is an interleaved array, whose size is that of one vector's
// copies, or is from ir.Builder.NewVariable and holds a uniform value.
func workspace(b *ir.Builder) ir.Value { return b.SlotAddr(0) }

// slotPlace is where the work-items' copies of a private variable are.
type slotPlace struct {
	used    bool
	escapes bool
	// granule is the size of the largest access. Unless the address escapes or the code
	// is serial, the copies are interleaved in pieces of that size, so that lanes with
	// equal indices touch consecutive memory.
	granule      int64
	offset, size int64    // of the first copy
	array        ir.Value // the new slot, if the copies are interleaved
}

// PlacePrivate gives each work-item's private variables a place in the scratch
// memory: for a whole group if they may have to outlive a pause, and else
// for one tile. It needs the addresses that NarrowOffsets leaves.
//
//	array[i]   =>   scratch[the vector's place + i*lanes + the lane]
func PlacePrivate(f *ir.Func, a abi.Arrangement, scratch *abi.Scratch) *ir.Func {
	isKernel := f.Kernel != nil
	places := surveySlots(f)
	r := ir.NewRewriter(f)
	r.Slots = []ir.Slot{{Name: "workspace", Size: 1, Align: abi.WorkspaceAlign}}
	if len(places) == 0 {
		r.Insts, r.Lists = f.Insts, f.Lists
		return r.Func
	}
	copies, lanes, isSerial := a.PrivateCopies(isKernel), int64(a.Lanes), isKernel && a.IsSerial
	index := r.SmallWorkItem(ir.LocalID, abi.TileDim, copies-1)
	if copies == 1 {
		index = r.Int(ir.I32, 0)
	} else if isKernel && !isSerial && (a.Barriers || a.Turns) {
		index = placeInGroup(r.Builder, a)
	}
	for v := range f.Len() {
		if f.Op(v) != ir.OpSlotAddr || !places[f.At(v).SlotIndex()].used {
			continue
		}
		slot, place := f.Slots[f.At(v).SlotIndex()], &places[f.At(v).SlotIndex()]
		size := ir.AlignUp(slot.Size, max(place.granule, slot.Align))
		if place.escapes && size%4096 == 0 {
			size += max(slot.Align, 64) // or all lanes would share a cache set
		}
		place.size = size
		if !place.escapes && !isSerial {
			place.array = r.NewSlot(ir.Slot{Name: slot.Name, Size: size * lanes, Align: slot.Align})
			r.Set(v, place.array)
			continue
		}
		place.offset = scratch.Allocate(size*copies+slot.Align, slot.Align)
		start := r.PtrOffset(workspace(r.Builder), place.offset)
		r.Set(v, r.PtrAdd(start, r.BinaryInt(ir.OpMul, index, size)))
	}
	r.Drop = analysis.Of(f).Dead()
	r.Visit = func(v ir.Value) bool {
		in := f.Insts[v]
		if !in.Op.IsLoadOrStore() {
			return false
		}
		root := f.At(analysis.Root(f, in.Args[0]))
		if root.Op != ir.OpSlotAddr || places[root.SlotIndex()].escapes {
			return false
		}
		in.Flags |= ir.FlagExclusive
		operands := r.NewOperands(v)
		offset, constant := offsetInSlot(r, in.Args[0], lanes)
		if place := &places[root.SlotIndex()]; isSerial {
			own := r.PtrAdd(workspace(r.Builder), r.BinaryInt(ir.OpMul, index, place.size))
			operands[0] = r.PtrOffset(r.PtrAdd(own, offset), place.offset+constant)
		} else {
			operands[0] = interleavedAddress(r.Builder, offset, constant, int64(f.AccessType(v).Size()), place, index, lanes)
		}
		r.Set(v, r.EmitList(in, operands...))
		return true
	}
	return opt.Sweep(r.Run())
}

// surveySlots returns nil if no slot is used.
func surveySlots(f *ir.Func) []slotPlace {
	places, used := make([]slotPlace, len(f.Slots)), false
	for v := ir.None; v < f.Len() && len(places) > 0; v++ {
		in := f.At(v)
		for i, a := range f.Operands(v) {
			root := f.At(analysis.Root(f, a))
			if root.Op != ir.OpSlotAddr {
				continue
			}
			place := &places[root.SlotIndex()]
			place.used, used = true, true
			switch {
			case in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast:
			case i == 0 && (in.Op.IsLoadOrStore()):
				size := int64(f.AccessType(v).Size())
				place.granule = max(place.granule, size)
				place.escapes = place.escapes || int64(in.Align()) < size // it might straddle two pieces
			default:
				place.escapes = true
			}
		}
	}
	if !used {
		return nil
	}
	return places
}

// offsetInSlot returns an address as an i32 and a constant. Only their sum need be
// small, as in table[BIG - i], so a constant stays apart only if both can be scaled by the lanes.
func offsetInSlot(r *ir.Rewriter, ptr ir.Value, lanes int64) (offset ir.Value, constant int64) {
	offset = r.Int(ir.I32, 0)
	base, constant := analysis.SplitOffset(r.Src, ptr)
	if limit := abi.MaxDisplacement / lanes; constant < -limit || constant > limit {
		offset, constant = r.Int(ir.I32, constant), 0
	}
	for in := r.Src.At(base); in.Op != ir.OpSlotAddr; in = r.Src.At(in.Args[0]) {
		if in.Op == ir.OpPtrAdd {
			offset = r.Binary(ir.OpAdd, offset, r.Resize(r.Get(in.Args[1]), ir.I32, false))
		}
	}
	return offset, constant
}

func interleavedAddress(b *ir.Builder, offset ir.Value, constant, size int64, place *slotPlace, index ir.Value, lanes int64) ir.Value {
	// Each vector has a block of its own. Interleaved with the others' too, it would use only a few of the cache's sets.
	block := b.BinaryInt(ir.OpMul, b.BinaryInt(ir.OpDivU, index, lanes), place.size*lanes)
	within := b.Binary(ir.OpAdd, block, b.BinaryInt(ir.OpMul, b.BinaryInt(ir.OpRemU, index, lanes), place.granule))
	if size < place.granule {
		offset, constant = b.BinaryInt(ir.OpAdd, offset, constant), 0
		within = b.Binary(ir.OpAdd, within, b.BinaryInt(ir.OpAnd, offset, place.granule-1))
		offset = b.BinaryInt(ir.OpAnd, offset, -place.granule)
	}
	offset = b.Binary(ir.OpAdd, within, b.BinaryInt(ir.OpMul, offset, lanes))
	return b.PtrOffset(b.PtrAdd(place.array, offset), constant*lanes)
}

// placeInGroup returns a work-item's index into arrays that have an element
// for each of a group. Rows are padded to whole vectors.
func placeInGroup(b *ir.Builder, a abi.Arrangement) ir.Value {
	index, step := localID(b, a.Setting, a.LaneDim), ir.AlignUp(a.Group[a.LaneDim], int64(a.Lanes))
	for d, n := range a.Group {
		if d != a.LaneDim {
			index, step = b.Binary(ir.OpAdd, index, b.BinaryInt(ir.OpMul, localID(b, a.Setting, d), step)), step*n
		}
	}
	return index
}
