package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

func (z *vectoriser) atomic(v ir.Value) {
	in := z.src.At(v)
	ptr, kind := in.Args[0], in.AtomicKind()
	if z.isExclusive(ptr) && kind.Combines() && z.Of[ptr].Kind == shape.Affine && z.Of[ptr].Stride == int64(in.Type.Size()) {
		z.note(v, "atomic is contiguous, and needs no lock")
		for part := range z.Parts() {
			old := z.maskedLoad(in.Type, z.first(ptr, part), z.mask[part], 0)
			z.storeExclusive(z.first(ptr, part), z.Binary(kind.Op(), old, z.vector(in.Args[1], part)), z.AllDims(), part)
			z.define(v, part, old)
		}
		return
	}
	if combined := z.combinerFor(kind); combined != nil && z.Of[ptr].IsScalar() {
		z.note(v, "atomic is combined across lanes")
		for part := range z.Parts() {
			z.define(v, part, z.ifAny(z.AllDims(), part, func() []ir.Value { return []ir.Value{combined(v, part)} })[0])
		}
		return
	}
	z.note(v, "atomic is done lane by lane")
	for part := range z.Parts() {
		addressOf := z.spillAddresses(z.scattered(ptr, part))
		x, expected := z.spill(1, z.vector(in.Args[1], part)), z.spill(2, z.vector(in.Args[2], part))
		apply := func(lane ir.Value) ir.Value {
			return z.scalarAtomic(v, addressOf(lane), x(lane), expected(lane))
		}
		if z.F.Uses(v) > 0 {
			z.define(v, part, z.collect(in.Type, z.mask[part], apply))
		} else {
			z.eachLane(z.mask[part], func(lane ir.Value) { apply(lane) })
		}
	}
}

// combinerFor returns the way to do an atomic for lanes that share its address, or nil.
func (z *vectoriser) combinerFor(kind ir.AtomicKind) func(v ir.Value, part int) ir.Value {
	switch {
	case kind.Combines():
		return z.combinedAtomic
	case kind == ir.AtomicExchange && z.allRunning():
		return z.combinedExchange
	case kind == ir.AtomicCompareExchange:
		return z.combinedCompareExchange
	}
	return nil
}

// isExclusive reports whether only this thread can reach what an old pointer
// points at. That goes for local memory, since a group runs on one thread.
func (z *vectoriser) isExclusive(ptr ir.Value) bool {
	root := z.src.At(analysis.Root(z.src, ptr))
	return root.Type == ir.PtrLocal || root.Op == ir.OpArg && z.Source != shape.Callers && z.setting.OwnTallies>>root.ArgIndex()&1 != 0
}

// scalarAtomic does an old atomic once, with new operands.
func (z *vectoriser) scalarAtomic(v, ptr, x, expected ir.Value) ir.Value {
	t, kind := z.TypeOf(x), z.src.At(v).AtomicKind()
	if !z.isExclusive(z.src.At(v).Args[0]) {
		if kind != ir.AtomicCompareExchange {
			return z.Atomic(kind, ptr, x, expected)
		}
		// Of lanes that retry on one address, all but one fail, and failing needs no lock.
		done, seen := z.Block(), z.Atomic(ir.AtomicLoad, ptr, z.Undef(t), ir.None)
		z.BreakIf(z.Compare(ir.OpNe, seen, expected), done, seen)
		z.Break(done, z.Atomic(kind, ptr, x, expected))
		return z.EndValue(t)
	}
	if kind == ir.AtomicLoad {
		return z.Load(t, ptr, t.Size(), ir.FlagVolatile)
	}
	old := z.Load(t, ptr, t.Size(), 0)
	if kind == ir.AtomicCompareExchange {
		x = z.Select(z.Compare(ir.OpEq, old, expected), x, old)
	} else if kind.Combines() {
		x = z.Binary(kind.Op(), old, x)
	}
	z.Store(ptr, x, t.Size(), 0)
	return old
}

// combinedAtomic applies the lanes' operands to one address in one step, and
// gives each lane what it would have seen had they gone in order.
func (z *vectoriser) combinedAtomic(v ir.Value, part int) ir.Value {
	in, n := z.src.At(v), z.Lanes
	op, t := in.AtomicKind().Op(), in.Type
	identity := z.Const(z.wideType(t), map[ir.Op]uint64{ir.OpAnd: t.Mask(), ir.OpMinU: t.Mask(), ir.OpMinS: t.SignBit() - 1, ir.OpMaxS: t.SignBit()}[op])
	prefix := z.Select(z.mask[part], z.vector(in.Args[1], part), identity)
	for by := 1; by < n; by *= 2 {
		prefix = z.Binary(op, prefix, z.shiftLanes(prefix, identity, by))
	}
	total := z.Extract(prefix, n-1)
	if op == ir.OpAdd && z.Of[in.Args[1]].IsScalar() {
		running := z.Unary(ir.OpPopcount, z.Convert(ir.OpMaskBits, ir.I32, z.mask[part]))
		total = z.Binary(ir.OpMul, z.first(in.Args[1], part), z.Resize(running, t, false))
	}
	old := z.scalarAtomic(v, z.first(in.Args[0], part), total, ir.None)
	return z.Binary(op, z.splat(old), z.shiftLanes(prefix, identity, 1))
}

// shiftLanes moves the lanes of x up, and fills the first from the last of another vector.
func (z *vectoriser) shiftLanes(x, fill ir.Value, by int) ir.Value {
	n, words, fillWords := z.Lanes, z.toWords(x), z.toWords(fill)
	for i := range words {
		words[i] = z.shuffle(words[i], fillWords[i], func(lane int) int { return (lane - by + 2*n) % (2 * n) })
	}
	return z.fromWords(words, z.TypeOf(x).Elem())
}

// combinedExchange stores the last lane's value, and gives each lane its predecessor's.
func (z *vectoriser) combinedExchange(v ir.Value, part int) ir.Value {
	in := z.src.At(v)
	x := z.vector(in.Args[1], part)
	old := z.scalarAtomic(v, z.first(in.Args[0], part), z.Extract(x, z.Lanes-1), ir.None)
	return z.shiftLanes(x, z.splat(old), 1)
}

// combinedCompareExchange fails at once all the lanes that expect something
// else than the value in memory. Of the others the first tries, and the rest look again.
func (z *vectoriser) combinedCompareExchange(v ir.Value, part int) ir.Value {
	in := z.src.At(v)
	ptr, expected, valueOf := z.first(in.Args[0], part), z.vector(in.Args[2], part), z.spill(1, z.vector(in.Args[1], part))
	loop := z.Loop(ir.UnrollNever, z.mask[part], z.Undef(z.wideType(in.Type)))
	if z.Reachable() {
		waiting, seen := z.Param(loop, 0), z.Atomic(ir.AtomicLoad, ptr, z.Undef(in.Type), ir.None)
		results := z.Select(waiting, z.splat(seen), z.Param(loop, 1))
		waiting = z.Binary(ir.OpAnd, waiting, z.Compare(ir.OpEq, expected, z.splat(seen)))
		z.BreakIf(z.Not(z.any(waiting)), loop, results)
		lane := z.Unary(ir.OpCtz, z.Convert(ir.OpMaskBits, ir.I32, waiting))
		won := z.Compare(ir.OpEq, z.scalarAtomic(v, ptr, valueOf(lane), seen), seen)
		winner := z.splat(z.Select(won, lane, z.Int(ir.I32, -1)))
		z.Continue(loop, z.Binary(ir.OpAnd, waiting, z.Compare(ir.OpNe, z.ramp(ir.I32, 0, 1), winner)), results)
	}
	return z.EndValue(z.wideType(in.Type))
}
