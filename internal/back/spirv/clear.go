package spirv

import "github.com/trefoil/trefoil/internal/ir"

// How many stores a trip of a clearing loop makes. A short array gets no loop, so a driver can still keep a private one in registers.
// Lavapipe counts the trips toward its limit, and is slow to compile a store to local memory.
const (
	privateStoresInTrip = 32
	localStoresInTrip   = 4
)

// maxAlwaysCleared is the size of a private array that a driver may keep in registers. It would then take an
// element that is not set to be undefined, and as an index that could have one value in its test and another in the access.
const maxAlwaysCleared = 256

// clearMemory takes a lowered kernel. It leaves one that begins by zeroing the small private objects that it reads,
// and for Variant.Clears also the large ones and the local ones. A group shares the work on its local memory:
//
//	local int a[100], in groups of 64   =>   a[id] = 0; if id < 36 { a[id + 64] = 0 }; barrier
func clearMemory(f *ir.Func, lay *layout) *ir.Func {
	isRead := make([]bool, len(lay.objects))
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpLoad || in.Op == ir.OpAtomic {
			isRead[in.Object()] = true
		}
	}
	r, hasLocal, hasPrivate := ir.NewRewriter(f), false, false
	for _, o := range lay.objects {
		switch {
		case !isRead[o.id]:
		case o.class == private && (lay.clears || o.size <= maxAlwaysCleared):
			hasPrivate = true
			clearObject(r.Builder, o, r.Int(ir.I32, 0), 1, privateStoresInTrip)
		case o.class == workgroup && lay.clears:
			hasLocal = true
			id, size := placeInGroup(r.Builder, lay.groupSize)
			clearObject(r.Builder, o, id, size, localStoresInTrip)
		}
	}
	if hasLocal {
		r.Emit(ir.Inst{Op: ir.OpBarrier, Args: [3]ir.Value{r.Int(ir.I32, localFence)}})
	} else if !hasPrivate {
		return f
	}
	return r.Run()
}

// placeInGroup returns an invocation's linear id, and how many there are.
func placeInGroup(b *ir.Builder, groupSize [3]uint32) (id ir.Value, size int64) {
	id, size = b.Int(ir.I32, 0), 1
	for dim, n := range groupSize {
		if n > 1 {
			id = b.Binary(ir.OpAdd, id, b.BinaryInt(ir.OpMul, b.SmallWorkItem(ir.LocalID, dim, int64(n)-1), size))
			size *= int64(n)
		}
	}
	return id, size
}

// clearObject zeroes the units of an object that lie a stride apart, from one that is below the stride.
func clearObject(b *ir.Builder, o *object, first ir.Value, stride, storesInTrip int64) {
	zero := func(base ir.Value, from, to int64) {
		for offset := from; offset < to; offset += stride {
			b.StoreObject(o.id, b.BinaryInt(ir.OpAdd, base, offset), b.Const(o.unit, 0), 0)
		}
	}
	units, step := (o.size+int64(o.unit.Size())-1)/int64(o.unit.Size()), stride*storesInTrip
	looped, whole := int64(0), units-units%stride
	if units >= 2*step {
		looped = units - units%step
		loop := b.Loop(ir.UnrollNever, b.Int(ir.I32, 0))
		zero(b.Binary(ir.OpAdd, first, b.Param(loop, 0)), 0, step)
		next := b.BinaryInt(ir.OpAdd, b.Param(loop, 0), step)
		b.BreakIf(b.CompareInt(ir.OpEq, next, looped), loop)
		b.Continue(loop, next)
		b.End()
	}
	zero(first, looped, whole)
	if whole < units {
		b.If(b.CompareInt(ir.OpLtU, first, units-whole))
		zero(first, whole, units)
		b.End()
	}
}
