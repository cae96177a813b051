package spmd

import "github.com/trefoil/trefoil/internal/ir"

// variable returns the new variable if an access is to one, and else None.
func (z *vectoriser) variable(access ir.Value) ir.Value {
	ptr := z.src.At(z.src.At(access).Args[0])
	if ptr.Op != ir.OpSlotAddr || ptr.Imm == 0 {
		return ir.None
	}
	if z.variables[ptr.Imm] == ir.None {
		z.variables[ptr.Imm] = z.NewVariable()
	}
	return z.variables[ptr.Imm]
}

// addressShape returns the shape of an access's address, and the bytes that it moves.
func (s *shapes) addressShape(access ir.Value) (shape, int64) {
	return s.of[s.f.At(access).Args[0]], int64(s.f.AccessType(access).Size())
}

func (s *shapes) isContiguous(access ir.Value) bool {
	address, size := s.addressShape(access)
	return address.kind == affine && address.stride == size
}

// accessDims returns between which parts an access differs.
func (s *shapes) accessDims(access ir.Value) (dims partDims) {
	for _, a := range s.f.Operands(access) {
		dims |= s.of[a].dims
	}
	return dims
}

// ifAny runs code for one part unless none of its lanes is running, and returns its results.
func (z *vectoriser) ifAny(dims partDims, part int, body func() []ir.Value) []ir.Value {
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
	case z.of[ptr].kind <= affine:
		return z.plus(l.base, l.delta), z.ramp(ir.I32, 0, z.of[ptr].stride)
	case l.root != ir.None:
		return z.plus(l.root, l.delta), z.offsets(l)
	default:
		return z.Const(t, uint64(l.delta)), z.Convert(ir.OpPtrToInt, z.wideType(ir.I64), l.vec)
	}
}

// guess returns lane 0's address in each part, and a mask that is full if the
// running lanes follow it at the likely stride.
func (z *vectoriser) guess(ptr ir.Value, dims partDims) (starts partValues, right ir.Value) {
	right = z.Const(z.maskType(), 1)
	for part := range z.owners(dims) {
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
	expected := z.Binary(ir.OpAdd, z.splat(offset), z.ramp(z.TypeOf(offset), 0, z.of[ptr].stride))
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
	if z.prefetch(v); z.clusters[v] != nil {
		z.loadCluster(v)
		return
	}
	ptr, dims := in.Args[0], z.of[v].dims
	address, size := z.addressShape(v)
	// Narrow values are carried as i32 where paths meet.
	eachPart := func(load func(part int) ir.Value) func() []ir.Value {
		return func() (values []ir.Value) {
			for part := range z.owners(dims) {
				x := load(part)
				values = append(values, z.Convert(ir.OpZExt, carried(z.TypeOf(x)), x))
			}
			return values
		}
	}
	gather := eachPart(func(part int) ir.Value { return z.gather(v, part) })
	var values []ir.Value
	switch {
	case address.scalar():
		z.note(v, "load is the same for all lanes")
		for part := range z.owners(dims) {
			values = append(values, z.ifAny(dims, part, func() []ir.Value {
				x := z.Load(plain(in.Type), z.first(ptr, part), int(in.Imm), in.Flags)
				return []ir.Value{z.Convert(ir.OpZExt, carried(z.TypeOf(x)), x)}
			})...)
		}
	case z.isContiguous(v):
		z.note(v, "load is contiguous")
		values = z.loadSideBySide(v, eachPart)
	case z.slides[v] != nil:
		z.note(v, "load is from one vector's worth when a test before the loop says so, else gathered")
		values = eachPart(func(part int) ir.Value { return z.loadSliding(v, part) })()
	case address.kind == likely && address.stride == size:
		z.note(v, "load is contiguous when a test at run time says so, else gathered")
		starts, right := z.guess(ptr, dims)
		values = z.either(right, eachPart(func(part int) ir.Value { return z.loadContiguous(v, starts[part], part) }), gather)
	case address.kind == likely && address.stride == 0 && z.allRunning():
		z.note(v, "load is the same for all lanes when a test at run time says so, else gathered")
		starts, right := z.guess(ptr, dims)
		values = z.either(right, eachPart(func(part int) ir.Value {
			return z.splat(z.Load(in.Type, starts[part], int(in.Imm), in.Flags))
		}), gather)
	default:
		z.note(v, "load is gathered")
		values = gather()
	}
	for part := range z.owners(dims) {
		z.define(v, part, z.Convert(ir.OpTrunc, z.formType(v), values[0]))
		values = values[1:]
	}
}

func (z *vectoriser) allRunning() bool {
	for part := range z.parts() {
		if !z.IsConst(z.mask[part], 1) {
			return false
		}
	}
	return true
}

func (z *vectoriser) maskedLoad(t ir.Type, ptr, mask ir.Value, flags ir.Flags) ir.Value {
	return z.Emit(ir.Inst{Op: ir.OpMaskedLoad, Flags: flags, Type: z.wideType(t), Args: [3]ir.Value{ptr, mask}, Imm: 1})
}

func (z *vectoriser) loadContiguous(v, start ir.Value, part int) ir.Value {
	in, mask := z.src.At(v), z.maskFor(z.of[v].dims, part)
	if !isNarrow(in.Type) || z.c.MaskRegisters || z.IsConst(mask, 1) {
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
	in, dims := z.src.At(v), z.of[v].dims
	ptr, t := in.Args[0], z.wideType(in.Type)
	together := isNarrow(t) && !z.c.MaskRegisters && !z.allRunning() && dims == across
	first := z.get(ptr, 0)
	for part := range z.owners(dims) {
		l := z.get(ptr, part)
		together = together && l.base == first.base && l.delta == first.delta+int64(part*t.Size())
	}
	if !together {
		return eachPart(func(part int) ir.Value { return z.loadContiguous(v, z.first(ptr, part), part) })()
	}
	return z.either(z.mayRead(z.first(ptr, 0), int64(z.wide*t.Size()), z.maskFor(0, 0)),
		eachPart(func(part int) ir.Value { return z.Load(t, z.first(ptr, part), 1, in.Flags) }),
		eachPart(func(part int) ir.Value { return z.gather(v, part) }))
}

func (z *vectoriser) gatherFrom(t ir.Type, base, offsets, mask ir.Value, flags ir.Flags) ir.Value {
	return z.Emit(ir.Inst{Op: ir.OpGather, Flags: flags & ir.FlagVolatile, Type: z.wideType(t), Args: [3]ir.Value{base, offsets, mask}})
}

// gather loads each lane from its own address. A narrow value comes as an i32.
func (z *vectoriser) gather(v ir.Value, part int) ir.Value {
	base, offsets := z.scattered(z.src.At(v).Args[0], part)
	return z.gatherAt(v, base, offsets, part)
}

func (z *vectoriser) gatherAt(v, base, offsets ir.Value, part int) ir.Value {
	in, mask := z.src.At(v), z.maskFor(z.of[v].dims, part)
	if !isNarrow(in.Type) {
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
	ptr, x, dims := in.Args[0], in.Args[1], z.accessDims(v)
	if variable := z.variable(v); variable != ir.None {
		z.write(variable, z.first(x, 0))
		return
	}
	if z.clusters[v] != nil {
		z.storeCluster(v)
		return
	}
	address, size := z.addressShape(v)
	eachPart := func(store func(part int)) func() []ir.Value {
		return func() []ir.Value {
			for part := range z.owners(dims) {
				store(part)
			}
			return nil
		}
	}
	scatter := eachPart(func(part int) { z.scatter(v, dims, part) })
	switch {
	case address.scalar():
		z.note(v, "store is the same for all lanes")
		eachPart(func(part int) {
			z.ifAny(dims, part, func() []ir.Value {
				z.storeOnce(v, z.first(ptr, part), z.someLane(x, part, z.maskFor(dims, part)))
				return nil
			})
		})()
	case z.isContiguous(v):
		z.note(v, "store is contiguous")
		eachPart(func(part int) { z.storeContiguous(v, z.first(ptr, part), part) })()
	case address.kind == likely && address.stride == size:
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
	isFlag := z.TypeOf(ptr) == ir.PtrGlobal && z.Op(x) == ir.OpConst && z.TypeOf(x).IsInt() && in.Flags&ir.FlagVolatile == 0
	differs := z.Truth(true)
	if t := z.TypeOf(x); isFlag {
		differs = z.Compare(ir.OpNe, z.Resize(z.Load(t, ptr, 1, 0), carried(t), false), z.Resize(x, carried(t), false))
	}
	z.If(differs)
	z.Store(ptr, x, int(in.Imm), in.Flags)
	z.End()
}

func (z *vectoriser) maskedStore(ptr, x, mask ir.Value, flags ir.Flags) {
	z.Emit(ir.Inst{Op: ir.OpMaskedStore, Flags: flags, Args: [3]ir.Value{ptr, x, mask}, Imm: 1})
}

func (z *vectoriser) storeContiguous(v, start ir.Value, part int) {
	in, dims := z.src.At(v), z.accessDims(v)
	x, mask := z.vector(in.Args[1], part), z.maskFor(dims, part)
	switch {
	case z.streams(v) && !isNarrow(z.TypeOf(x)):
		z.either(mask, func() []ir.Value {
			z.storeStreaming(start, x)
			return nil
		}, func() []ir.Value {
			z.maskedStore(start, x, mask, 0)
			return nil
		})
	case z.c.MaskRegisters || z.IsConst(mask, 1):
		z.maskedStore(start, x, mask, in.Flags)
	case in.Flags&ir.FlagExclusive != 0 || z.isExclusive(in.Args[0]):
		z.storeExclusive(start, x, dims, part)
	default:
		z.either(mask, func() []ir.Value {
			z.Store(start, x, 1, in.Flags)
			return nil
		}, func() []ir.Value {
			if isNarrow(z.TypeOf(x)) {
				z.scatter(v, dims, part)
			} else {
				z.maskedStore(start, x, mask, in.Flags)
			}
			return nil
		})
	}
}

// storeExclusive stores where no other thread can see lanes being written back unchanged.
func (z *vectoriser) storeExclusive(start, x ir.Value, dims partDims, part int) {
	mask := z.maskFor(dims, part)
	if z.c.MaskRegisters || z.IsConst(mask, 1) {
		z.maskedStore(start, x, mask, 0)
		return
	}
	z.ifAny(dims, part, func() []ir.Value {
		z.Store(start, z.Select(mask, x, z.Load(z.TypeOf(x), start, 1, 0)), 1, 0)
		return nil
	})
}

func (z *vectoriser) scatter(v ir.Value, dims partDims, part int) {
	in := z.src.At(v)
	base, offsets := z.scattered(in.Args[0], part)
	x, mask := z.vector(in.Args[1], part), z.maskFor(dims, part)
	if z.IsConst(mask, 0) {
		return
	}
	isUsual := z.clusters[v] == nil && z.of[in.Args[0]].kind != likely // and not what a failed test falls back on
	if z.c.MaskRegisters && !isNarrow(z.TypeOf(x)) && (!isUsual || !z.c.tries(ScatterByLane)) {
		z.EmitList(ir.Inst{Op: ir.OpScatter}, base, offsets, x, mask)
		return
	}
	base, offsets, mask = z.divertIdleLanes(base, offsets, mask)
	addressOf, valueOf := z.spillAddresses(base, offsets), z.spill(1, x)
	z.eachLane(mask, func(lane ir.Value) { z.Store(addressOf(lane), valueOf(lane), 1, in.Flags) })
}
