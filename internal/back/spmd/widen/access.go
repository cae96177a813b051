package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// variable returns the new variable if an access is to one, and else None.
func (z *vectoriser) variable(access ir.Value) ir.Value {
	ptr := z.src.At(z.src.At(access).Args[0])
	if ptr.Op != ir.OpSlotAddr || ptr.SlotIndex() == 0 {
		return ir.None
	}
	if z.variables[ptr.SlotIndex()] == ir.None {
		z.variables[ptr.SlotIndex()] = z.NewVariable()
	}
	return z.variables[ptr.SlotIndex()]
}

// ifAny runs code for one part unless none of its lanes is running, and returns its results.
func (z *vectoriser) ifAny(dims shape.Dims, part int, body func() []ir.Value) []ir.Value {
	if dims == 0 {
		return body()
	}
	label := z.If(z.any(z.maskFor(dims, part)))
	results := body()
	z.Break(label, results...)
	z.Else()
	for i, x := range results {
		results[i] = z.Undef(z.TypeOf(x))
	}
	z.Break(label, results...)
	return z.End()
}

// either runs the fast code if all lanes of a mask are set, and else the slow.
func (z *vectoriser) either(mask ir.Value, fast, slow func() []ir.Value) []ir.Value {
	label := z.If(z.all(mask))
	if z.Reachable() {
		z.Break(label, fast()...)
	}
	if z.Else(); z.Reachable() {
		z.Break(label, slow()...)
	}
	return z.End()
}

// scattered returns an address as a scalar base and a vector of offsets.
func (z *vectoriser) scattered(ptr ir.Value, part int) (base, offsets ir.Value) {
	switch l, t := z.get(ptr, part), z.src.TypeOf(ptr); {
	case !z.Of[ptr].IsVector():
		return z.plus(l.base, l.delta), z.ramp(ir.I32, 0, z.Of[ptr].Stride)
	case l.root != ir.None:
		return z.plus(l.root, l.delta), z.offsets(l)
	default:
		return z.Const(t, uint64(l.delta)), z.Convert(ir.OpPtrToInt, z.wideType(ir.I64), l.vec)
	}
}

// guess returns lane 0's address in each part, and a mask that is full if the
// running lanes follow it at the likely stride.
func (z *vectoriser) guess(ptr ir.Value, dims shape.Dims) (starts partValues, right ir.Value) {
	right = z.Const(z.maskType(), 1)
	for part := range z.Owners(dims) {
		start, follows := z.guessPart(ptr, part)
		starts[part], right = start, z.Binary(ir.OpAnd, right, z.Binary(ir.OpOr, follows, z.Not(z.maskFor(dims, part))))
	}
	return starts, right
}

// guessPart returns lane 0's address, and the lanes that follow it at the likely stride.
func (z *vectoriser) guessPart(ptr ir.Value, part int) (start, follows ir.Value) {
	l := z.get(ptr, part)
	if l.root == ir.None {
		l.root, l.vec = z.Const(z.src.TypeOf(ptr), 0), z.Convert(ir.OpPtrToInt, z.wideType(ir.I64), l.vec)
	}
	offset := z.Extract(l.vec, 0)
	expected := z.Binary(ir.OpAdd, z.splat(offset), z.ramp(z.TypeOf(offset), 0, z.Of[ptr].Stride))
	if l.base != ir.None {
		offset = z.Binary(ir.OpAdd, offset, l.base)
	}
	return z.PtrOffset(z.PtrAdd(l.root, offset), l.delta), z.Compare(ir.OpEq, l.vec, expected)
}

func (z *vectoriser) load(v ir.Value) {
	in := z.src.At(v)
	if variable := z.variable(v); variable != ir.None {
		z.define(v, 0, z.read(variable, plain(in.Type)))
		return
	}
	if z.prefetch(v); z.Clusters[v] != nil {
		z.loadCluster(v)
		return
	}
	ptr, dims := in.Args[0], z.Of[v].Dims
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
	case z.slides[v] != nil:
		z.note(v, "load is from one vector's worth when a test before the loop says so, else gathered")
		values = eachPart(func(part int) ir.Value { return z.loadSliding(v, part) })()
	case address.Kind == shape.Likely && address.Stride == size:
		z.note(v, "load is contiguous when a test at run time says so, else gathered")
		starts, right := z.guess(ptr, dims)
		values = z.either(right, eachPart(func(part int) ir.Value { return z.loadContiguous(v, starts[part], part) }), gather)
	case address.Kind == shape.Likely && address.Stride == 0 && z.allRunning():
		z.note(v, "load is the same for all lanes when a test at run time says so, else gathered")
		starts, right := z.guess(ptr, dims)
		values = z.either(right, eachPart(func(part int) ir.Value {
			return z.splat(z.Load(in.Type, starts[part], in.Align(), in.Flags))
		}), gather)
	default:
		z.note(v, "load is gathered")
		values = gather()
	}
	for part := range z.Owners(dims) {
		z.define(v, part, z.Convert(ir.OpTrunc, z.formType(v), values[0]))
		values = values[1:]
	}
}

func (z *vectoriser) allRunning() bool {
	for part := range z.Parts() {
		if !z.IsConst(z.mask[part], 1) {
			return false
		}
	}
	return true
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
	return z.either(z.mayRead(start, int64(t.Size()), mask),
		func() []ir.Value { return []ir.Value{z.Resize(z.Load(t, start, 1, in.Flags), ir.I32, false)} },
		func() []ir.Value { return []ir.Value{z.gather(v, part)} })[0]
}

const pageSize = 4096

// mayRead returns a mask that is full if some bytes share a page with those that a running lane reads among them.
func (z *vectoriser) mayRead(start ir.Value, size int64, running ir.Value) ir.Value {
	return z.splat(z.Binary(ir.OpAnd, z.any(running), z.CompareInt(ir.OpLeU, z.placeInPage(start), pageSize-size)))
}

func (z *vectoriser) placeInPage(ptr ir.Value) ir.Value {
	return z.BinaryInt(ir.OpAnd, z.Convert(ir.OpPtrToInt, ir.I32, ptr), pageSize-1)
}

// loadSideBySide does a contiguous load. Where narrow lanes cannot be masked, parts that lie together share one test.
func (z *vectoriser) loadSideBySide(v ir.Value, eachPart func(func(part int) ir.Value) func() []ir.Value) []ir.Value {
	in, dims := z.src.At(v), z.Of[v].Dims
	ptr, t := in.Args[0], z.wideType(in.Type)
	together := abi.IsNarrow(t) && !z.setting.NarrowMasks && !z.allRunning() && dims == shape.Across
	first := z.get(ptr, 0)
	for part := range z.Owners(dims) {
		l := z.get(ptr, part)
		together = together && l.base == first.base && l.delta == first.delta+int64(part*t.Size())
	}
	if !together {
		return eachPart(func(part int) ir.Value { return z.loadContiguous(v, z.first(ptr, part), part) })()
	}
	return z.either(z.mayRead(z.first(ptr, 0), int64(z.Wide*t.Size()), z.maskFor(0, 0)),
		eachPart(func(part int) ir.Value { return z.Load(t, z.first(ptr, part), 1, in.Flags) }),
		eachPart(func(part int) ir.Value { return z.gather(v, part) }))
}

func (z *vectoriser) gatherFrom(t ir.Type, base, offsets, mask ir.Value, flags ir.Flags) ir.Value {
	return z.Gather(z.wideType(t), base, offsets, mask, flags&ir.FlagVolatile)
}

// gather loads each lane from its own address. A narrow value comes as an i32.
func (z *vectoriser) gather(v ir.Value, part int) ir.Value {
	base, offsets := z.scattered(z.src.At(v).Args[0], part)
	return z.gatherAt(v, base, offsets, part)
}

func (z *vectoriser) gatherAt(v, base, offsets ir.Value, part int) ir.Value {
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

func (z *vectoriser) store(v ir.Value) {
	in := z.src.At(v)
	ptr, x, dims := in.Args[0], in.Args[1], z.AccessDims(v)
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
				z.storeOnce(v, z.first(ptr, part), z.someLane(x, part, z.maskFor(dims, part)))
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

// storeOnce stores a scalar. A constant in global memory is likely a flag that
// all threads set, and they would fight over its cache line if none looked first.
func (z *vectoriser) storeOnce(v, ptr, x ir.Value) {
	in := z.src.At(v)
	isFlag := z.TypeOf(ptr) == ir.PtrGlobal && z.Op(x) == ir.OpConst && z.TypeOf(x).IsInt() && !in.IsVolatile()
	differs := z.Truth(true)
	if t := z.TypeOf(x); isFlag {
		differs = z.Compare(ir.OpNe, z.Resize(z.Load(t, ptr, 1, 0), abi.InRegister(t), false), z.Resize(x, abi.InRegister(t), false))
	}
	z.If(differs)
	z.Store(ptr, x, in.Align(), in.Flags)
	z.End()
}

func (z *vectoriser) storeContiguous(v, start ir.Value, part int) {
	in, dims := z.src.At(v), z.AccessDims(v)
	x, mask := z.vector(in.Args[1], part), z.maskFor(dims, part)
	switch {
	case z.streams(v) && !abi.IsNarrow(z.TypeOf(x)):
		z.either(mask, func() []ir.Value {
			z.storeStreaming(start, x)
			return nil
		}, func() []ir.Value {
			z.MaskedStore(start, x, mask, 0)
			return nil
		})
	case z.masksStores(x) || z.IsConst(mask, 1):
		z.MaskedStore(start, x, mask, in.Flags)
	case in.Flags&ir.FlagExclusive != 0 || z.isExclusive(in.Args[0]):
		z.storeExclusive(start, x, dims, part)
	default:
		z.either(mask, func() []ir.Value {
			z.Store(start, x, 1, in.Flags)
			return nil
		}, func() []ir.Value {
			if abi.IsNarrow(z.TypeOf(x)) {
				z.scatter(v, dims, part)
			} else {
				z.MaskedStore(start, x, mask, in.Flags)
			}
			return nil
		})
	}
}

// storeExclusive stores where no other thread can see lanes being written back unchanged.
func (z *vectoriser) storeExclusive(start, x ir.Value, dims shape.Dims, part int) {
	mask := z.maskFor(dims, part)
	if z.masksStores(x) || z.IsConst(mask, 1) {
		z.MaskedStore(start, x, mask, 0)
		return
	}
	z.ifAny(dims, part, func() []ir.Value {
		z.Store(start, z.Select(mask, x, z.Load(z.TypeOf(x), start, 1, 0)), 1, 0)
		return nil
	})
}

func (z *vectoriser) scatter(v ir.Value, dims shape.Dims, part int) {
	in := z.src.At(v)
	base, offsets := z.scattered(in.Args[0], part)
	x, mask := z.vector(in.Args[1], part), z.maskFor(dims, part)
	if z.IsConst(mask, 0) {
		return
	}
	isUsual := z.Clusters[v] == nil && z.Of[in.Args[0]].Kind != shape.Likely // and not what a failed test falls back on
	if z.setting.Scatter && !abi.IsNarrow(z.TypeOf(x)) && (!isUsual || !z.follows(z.plan.ScatterByLane, abi.ScatterByLane)) {
		z.Scatter(base, offsets, x, mask)
		return
	}
	base, offsets, mask = z.divertIdleLanes(base, offsets, mask)
	addressOf, valueOf := z.spillAddresses(base, offsets), z.spill(1, x)
	z.eachLane(mask, func(lane ir.Value) { z.Store(addressOf(lane), valueOf(lane), 1, in.Flags) })
}

// masksStores reports whether the processor stores some lanes of a vector as fast as all.
func (z *vectoriser) masksStores(x ir.Value) bool {
	return z.setting.FastMaskedStores && (z.setting.NarrowMasks || !abi.IsNarrow(z.TypeOf(x)))
}
