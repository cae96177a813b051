package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes stores. In order of preference: one scalar; contiguous; a cluster; contiguous after a test; a scatter.

func (z *vectoriser) store(v ir.Value) {
	in := z.src.At(v)
	ptr, x, dims := in.Address(), in.Stored(), z.AccessDims(v)
	if variable := z.variable(v); variable != ir.None {
		z.write(variable, z.first(x, 0))
		return
	}
	if z.Clusters[v] != nil {
		z.storeCluster(v)
		return
	}
	address, size := z.AddressOf(v)
	eachPart := func(store func(part int)) func() []ir.Value {
		return func() []ir.Value {
			for part := range z.Owners(dims) {
				store(part)
			}
			return nil
		}
	}
	scatter := eachPart(func(part int) { z.scatter(v, dims, part) })
	switch {
	case address.IsScalar():
		z.note(v, "store is the same for all lanes")
		eachPart(func(part int) {
			z.ifAny(dims, part, func() []ir.Value {
				z.Store(z.first(ptr, part), z.someLane(x, part, z.maskFor(dims, part)), in.Align(), plainFlags(in))
				return nil
			})
		})()
	case z.IsContiguous(v):
		z.note(v, "store is contiguous")
		eachPart(func(part int) { z.storeContiguous(v, z.first(ptr, part), part) })()
	case address.Kind == shape.Likely && address.Stride == size:
		z.note(v, "store is contiguous when a test at run time says so, else scattered")
		starts, right := z.guess(ptr, dims)
		z.either(right, eachPart(func(part int) { z.storeContiguous(v, starts[part], part) }), scatter)
	default:
		z.note(v, "store is scattered")
		scatter()
	}
}

// storeContiguous avoids a masked store where that is slow, as with AVX2 on AMD's processors.
func (z *vectoriser) storeContiguous(v, start ir.Value, part int) {
	in, dims := z.src.At(v), z.AccessDims(v)
	x, mask := z.vector(in.Stored(), part), z.maskFor(dims, part)
	switch {
	case z.streams(v) && !abi.IsNarrow(z.TypeOf(x)):
		z.either(mask, func() []ir.Value {
			z.storeStreaming(start, x)
			return nil
		}, func() []ir.Value {
			z.MaskedStore(start, x, mask, 0)
			return nil
		})
	case z.isInArray(in.Address()):
		z.storeExclusive(start, x, dims, part)
	case z.masksStores(x) || z.IsConst(mask, 1):
		z.MaskedStore(start, x, mask, plainFlags(in))
	case in.Flags&ir.FlagExclusive != 0 || z.isExclusive(in.Address()):
		z.storeExclusive(start, x, dims, part)
	default:
		z.either(mask, func() []ir.Value {
			z.Store(start, x, 1, plainFlags(in))
			return nil
		}, func() []ir.Value {
			if abi.IsNarrow(z.TypeOf(x)) {
				z.scatter(v, dims, part)
			} else {
				z.MaskedStore(start, x, mask, plainFlags(in))
			}
			return nil
		})
	}
}

// masksStores reports whether the processor stores some lanes of a vector as fast as all.
func (z *vectoriser) masksStores(x ir.Value) bool {
	return z.setting.FastMaskedStores && (z.setting.NarrowMasks || !abi.IsNarrow(z.TypeOf(x)))
}

// storeExclusive stores where no other thread can see lanes being written back unchanged.
func (z *vectoriser) storeExclusive(start, x ir.Value, dims shape.Dims, part int) {
	z.ifAny(dims, part, func() []ir.Value {
		z.blendInto(start, x, z.maskFor(dims, part))
		return nil
	})
}

// blendInto stores some lanes of a vector, and writes the others back. A masked store would
// hold up the next load from there, and is very slow on a page that has never been written.
func (z *vectoriser) blendInto(start, x, mask ir.Value) {
	if !z.IsConst(mask, 1) {
		x = z.Select(mask, x, z.Load(z.TypeOf(x), start, 1, 0))
	}
	z.Store(start, x, 1, 0)
}

// scatter stores each lane to its own address. Where two agree, the later lane wins.
func (z *vectoriser) scatter(v ir.Value, dims shape.Dims, part int) {
	in := z.src.At(v)
	base, offsets := z.scattered(in.Address(), part)
	x, mask := z.vector(in.Stored(), part), z.maskFor(dims, part)
	if z.IsConst(mask, 0) {
		return
	}
	if z.setting.Scatter && !abi.IsNarrow(z.TypeOf(x)) {
		z.Scatter(base, offsets, x, mask)
		return
	}
	// The end of a loop over the running lanes is hard to predict. A cluster has one all the same, since
	// it scatters only when it cannot do better, and a store for each lane of each member is much code.
	if !z.IsConstVector(mask) && z.Clusters[v] == nil {
		offsets, mask = z.divertIdleLanes(base, offsets, mask), z.Const(z.maskType(), 1)
	}
	addressOf, valueOf := z.spillAddresses(base, offsets), z.spill(1, x)
	z.eachLane(mask, func(lane ir.Value) { z.Store(addressOf(lane), valueOf(lane), 1, plainFlags(in)) })
}
