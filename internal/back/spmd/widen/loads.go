package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes loads. In order of preference: one scalar; contiguous; a cluster (clusters.go);
// a table (tables.go); after a test at run time, contiguous or nearby (nearby.go); a gather. An idle lane's address may be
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
	parts := slices.Collect(z.Owners(dims))
	gather := z.loadEach(parts, func(part int) ir.Value { return z.gather(v, part) })
	var values []ir.Value
	switch {
	case address.IsScalar():
		z.note(v, "load is the same for all lanes")
		for part := range z.Owners(dims) {
			values = append(values, z.ifAny(dims, part, func() []ir.Value {
				x := z.Load(plain(in.Type), z.first(ptr, part), in.Align(), plainFlags(in))
				return []ir.Value{z.Convert(ir.OpZExt, abi.InRegister(z.TypeOf(x)), x)}
			})...)
			if last := len(values) - 1; z.Of[v].IsVector() { // because its check is
				values[last] = z.splat(values[last])
			}
		}
	case z.IsContiguous(v):
		z.note(v, "load is contiguous")
		values = z.loadContiguous(v, parts, func(part int) ir.Value { return z.first(ptr, part) })
	case z.Tables[v] != nil:
		z.note(v, "load is from a small table, by shuffles")
		values = z.loadEach(parts, func(part int) ir.Value { return z.lookUp(v, z.Tables[v], part) })()
	case z.mayBeNear(v):
		z.note(v, "load is from one vector's worth when a test at run time says so, else gathered")
		values = z.loadEach(parts, func(part int) ir.Value { return z.loadNear(v, part) })()
	case address.Kind == shape.Likely && address.Stride == size:
		z.note(v, "load is contiguous when a test at run time says so, else gathered")
		starts, right := z.guess(ptr, dims)
		values = z.either(right, func() []ir.Value {
			return z.loadContiguous(v, parts, func(part int) ir.Value { return starts[part] })
		}, gather)
	default:
		z.note(v, "load is gathered")
		values = gather()
	}
	for part := range z.Owners(dims) {
		z.define(v, part, z.Convert(ir.OpTrunc, z.formType(v), values[0]))
		values = values[1:]
	}
}

// loadEach returns code that does a load for each of some parts. Narrow values come as i32, as they must where paths meet.
func (z *vectoriser) loadEach(parts []int, load func(part int) ir.Value) func() []ir.Value {
	return func() (values []ir.Value) {
		for _, part := range parts {
			x := load(part)
			values = append(values, z.Convert(ir.OpZExt, abi.InRegister(z.TypeOf(x)), x))
		}
		return values
	}
}

func (z *vectoriser) maskedLoad(t ir.Type, ptr, mask ir.Value, flags ir.Flags) ir.Value {
	return z.MaskedLoad(z.wideType(t), ptr, mask, flags)
}

// loadContiguous loads a vector for each of some parts. Where narrow lanes cannot be masked, it loads the idle lanes too,
// after testing that they share a page with a running one. Parts that follow each other in memory need only one test.
func (z *vectoriser) loadContiguous(v ir.Value, parts []int, start func(part int) ir.Value) (values []ir.Value) {
	in, dims := z.src.At(v), z.Of[v].Dims
	t := z.wideType(in.Type)
	if !abi.IsNarrow(t) || z.setting.NarrowMasks || z.allRunning() {
		return z.loadEach(parts, func(part int) ir.Value {
			return z.maskedLoad(in.Type, start(part), z.maskFor(dims, part), plainFlags(in))
		})()
	}
	for len(parts) > 0 {
		count, running, next := 0, z.Const(z.maskType(), 0), z.get(in.Address(), parts[0])
		for ; count < len(parts) && z.get(in.Address(), parts[count]) == next; count++ {
			running = z.Binary(ir.OpOr, running, z.maskFor(dims, parts[count]))
			next.delta += int64(t.Size())
		}
		isSafe := z.Binary(ir.OpAnd, z.any(running), z.CompareInt(ir.OpLeU, z.placeInPage(start(parts[0])), int64(pageSize-count*t.Size())))
		values = append(values, z.branch(isSafe,
			z.loadEach(parts[:count], func(part int) ir.Value { return z.Load(t, start(part), 1, plainFlags(in)) }),
			z.loadEach(parts[:count], func(part int) ir.Value { return z.gather(v, part) }))...)
		parts = parts[count:]
	}
	return values
}

const pageSize = 4096

func (z *vectoriser) placeInPage(start ir.Value) ir.Value {
	return z.BinaryInt(ir.OpAnd, z.Convert(ir.OpPtrToInt, ir.I32, start), pageSize-1)
}

func (z *vectoriser) gatherFrom(t ir.Type, base, offsets, mask ir.Value, flags ir.Flags) ir.Value {
	return z.Gather(z.wideType(t), base, offsets, mask, flags&ir.FlagVolatile)
}

// gather loads each lane from its own address. A narrow value comes as an i32.
func (z *vectoriser) gather(v ir.Value, part int) ir.Value {
	base, offsets := z.scattered(z.src.At(v).Address(), part)
	in, mask := z.src.At(v), z.maskFor(z.Of[v].Dims, part)
	if !abi.IsNarrow(in.Type) {
		return z.gatherFrom(in.Type, base, offsets, mask, plainFlags(in))
	}
	return z.BinaryInt(ir.OpAnd, z.gatherBytes(base, offsets, mask, in.Type.Size(), plainFlags(in)), int64(in.Type.Mask()))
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
