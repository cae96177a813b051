package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes loads. In order of preference: one scalar; contiguous; a cluster (clusters.go);
// after a test at run time, contiguous or nearby (nearby.go); a gather. An idle lane's address may be
// anything, so no load touches a page that a running lane does not.

func (z *vectoriser) load(v ir.Value) {
	in := z.src.At(v)
	if variable := z.variable(v); variable != ir.None {
		z.define(v, 0, z.read(variable, plain(in.Type)))
		return
	}
	z.prefetch(v)
	if z.Clusters[v] != nil {
		z.loadCluster(v)
		return
	}
	ptr, dims := in.Address(), z.Of[v].Dims
	address, size := z.AddressOf(v)
	// Narrow values are carried as i32 where paths meet.
	eachPart := func(load func(part int) ir.Value) func() []ir.Value {
		return func() (values []ir.Value) {
			for part := range z.Owners(dims) {
				x := load(part)
				values = append(values, z.Convert(ir.OpZExt, abi.InRegister(z.TypeOf(x)), x))
			}
			return values
		}
	}
	gather := eachPart(func(part int) ir.Value { return z.gather(v, part) })
	var values []ir.Value
	switch {
	case address.IsScalar():
		z.note(v, "load is the same for all lanes")
		for part := range z.Owners(dims) {
			values = append(values, z.ifAny(dims, part, func() []ir.Value {
				x := z.Load(plain(in.Type), z.first(ptr, part), in.Align(), in.Flags)
				return []ir.Value{z.Convert(ir.OpZExt, abi.InRegister(z.TypeOf(x)), x)}
			})...)
		}
	case z.IsContiguous(v):
		z.note(v, "load is contiguous")
		values = z.loadSideBySide(v, eachPart)
	case z.mayBeNear(v):
		z.note(v, "load is from one vector's worth when a test at run time says so, else gathered")
		values = eachPart(func(part int) ir.Value { return z.loadNear(v, part) })()
	case address.Kind == shape.Likely && address.Stride == size:
		z.note(v, "load is contiguous when a test at run time says so, else gathered")
		starts, right := z.guess(ptr, dims)
		values = z.either(right, eachPart(func(part int) ir.Value { return z.loadContiguous(v, starts[part], part) }), gather)
	default:
		z.note(v, "load is gathered")
		values = gather()
	}
	for part := range z.Owners(dims) {
		z.define(v, part, z.Convert(ir.OpTrunc, z.formType(v), values[0]))
		values = values[1:]
	}
}

func (z *vectoriser) maskedLoad(t ir.Type, ptr, mask ir.Value, flags ir.Flags) ir.Value {
	return z.MaskedLoad(z.wideType(t), ptr, mask, flags)
}

func (z *vectoriser) loadContiguous(v, start ir.Value, part int) ir.Value {
	in, mask := z.src.At(v), z.maskFor(z.Of[v].Dims, part)
	if !abi.IsNarrow(in.Type) || z.setting.NarrowMasks || z.IsConst(mask, 1) {
		return z.maskedLoad(in.Type, start, mask, in.Flags)
	}
	t := z.wideType(in.Type)
	return z.branch(z.mayRead(start, int64(t.Size()), mask),
		func() []ir.Value { return []ir.Value{z.Resize(z.Load(t, start, 1, in.Flags), ir.I32, false)} },
		func() []ir.Value { return []ir.Value{z.gather(v, part)} })[0]
}

const pageSize = 4096

// mayRead returns whether some bytes share a page with those that a running lane reads among them.
func (z *vectoriser) mayRead(start ir.Value, size int64, running ir.Value) ir.Value {
	return z.Binary(ir.OpAnd, z.any(running), z.CompareInt(ir.OpLeU, z.placeInPage(start), pageSize-size))
}

func (z *vectoriser) placeInPage(start ir.Value) ir.Value {
	return z.BinaryInt(ir.OpAnd, z.Convert(ir.OpPtrToInt, ir.I32, start), pageSize-1)
}

// loadSideBySide does a contiguous load. Where narrow lanes cannot be masked, parts that lie together share one test.
func (z *vectoriser) loadSideBySide(v ir.Value, eachPart func(func(part int) ir.Value) func() []ir.Value) []ir.Value {
	in, dims := z.src.At(v), z.Of[v].Dims
	ptr, t := in.Address(), z.wideType(in.Type)
	together := abi.IsNarrow(t) && !z.setting.NarrowMasks && !z.allRunning() && dims == shape.Across
	first := z.get(ptr, 0)
	for part := range z.Owners(dims) {
		l := z.get(ptr, part)
		together = together && l.base == first.base && l.delta == first.delta+int64(part*t.Size())
	}
	if !together {
		return eachPart(func(part int) ir.Value { return z.loadContiguous(v, z.first(ptr, part), part) })()
	}
	return z.branch(z.mayRead(z.first(ptr, 0), int64(z.Wide*t.Size()), z.maskFor(0, 0)),
		eachPart(func(part int) ir.Value { return z.Load(t, z.first(ptr, part), 1, in.Flags) }),
		eachPart(func(part int) ir.Value { return z.gather(v, part) }))
}

func (z *vectoriser) gatherFrom(t ir.Type, base, offsets, mask ir.Value, flags ir.Flags) ir.Value {
	return z.Gather(z.wideType(t), base, offsets, mask, flags&ir.FlagVolatile)
}

// gather loads each lane from its own address. A narrow value comes as an i32.
func (z *vectoriser) gather(v ir.Value, part int) ir.Value {
	base, offsets := z.scattered(z.src.At(v).Address(), part)
	in, mask := z.src.At(v), z.maskFor(z.Of[v].Dims, part)
	if !abi.IsNarrow(in.Type) {
		return z.gatherFrom(in.Type, base, offsets, mask, in.Flags)
	}
	return z.BinaryInt(ir.OpAnd, z.gatherBytes(base, offsets, mask, in.Type.Size(), in.Flags), int64(in.Type.Mask()))
}

// gatherBytes loads up to four bytes for each lane, with unspecified ones above them.
func (z *vectoriser) gatherBytes(base, offsets, mask ir.Value, size int, flags ir.Flags) ir.Value {
	if size == 4 {
		return z.gatherFrom(ir.I32, base, offsets, mask, flags)
	}
	// The aligned words around the bytes are in the same pages.
	misalignment := z.BinaryInt(ir.OpAnd, z.Convert(ir.OpPtrToInt, ir.I64, base), 3)
	base = z.PtrAdd(base, z.Neg(misalignment))
	offsets = z.Binary(ir.OpAdd, offsets, z.splat(z.Resize(misalignment, z.TypeOf(offsets), false)))
	starts, skipped := z.BinaryInt(ir.OpAnd, offsets, -4), z.BinaryInt(ir.OpAnd, z.Resize(offsets, ir.I32, false), 3)
	if size > 1 { // whatever the type promises, since a host may lend memory at any alignment
		skipped = z.BinaryInt(ir.OpMinU, skipped, int64(4-size))
		starts = z.Binary(ir.OpSub, offsets, z.Resize(skipped, z.TypeOf(offsets), false))
	}
	return z.Binary(ir.OpShrU, z.gatherFrom(ir.I32, base, starts, mask, flags), z.BinaryInt(ir.OpShl, skipped, 3))
}
