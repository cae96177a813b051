package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// atomic does one atomic for each lane, in order, or one for all if they share an address.
func (z *vectoriser) atomic(v ir.Value) {
	in := z.src.At(v)
	ptr, kind := in.Address(), in.AtomicKind()
	if kind.Combines() && z.Of[ptr].IsScalar() {
		z.note(v, "atomic is combined across lanes")
		for part := range z.Parts() {
			z.define(v, part, z.ifAny(z.AllDims(), part, func() []ir.Value { return []ir.Value{z.combinedAtomic(v, part)} })[0])
		}
		return
	}
	z.note(v, "atomic is done lane by lane")
	if !z.isExclusive(ptr) && z.Of[ptr].Kind == shape.Varying && kind != ir.AtomicLoad {
		z.fetchLines(ptr, kind)
	}
	for part := range z.Parts() {
		addressOf := z.spillAddresses(z.scattered(ptr, part))
		x, expected := z.spill(1, z.vector(in.Stored(), part)), z.spill(2, z.vector(in.Expected(), part))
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

// fetchLines asks for every lane's cache line at once. Locked instructions would wait for them one by one.
func (z *vectoriser) fetchLines(ptr ir.Value, kind ir.AtomicKind) {
	var flags ir.Flags
	if !kind.Combines() || kind.Op() == ir.OpAdd || kind.Op() == ir.OpXor { // the others often leave the line as it is
		flags = ir.FlagExclusive
	}
	for part := range z.Parts() {
		addressOf := z.spillAddresses(z.scattered(ptr, part))
		z.eachLane(z.mask[part], func(lane ir.Value) {
			z.Emit(ir.Inst{Op: ir.OpPrefetch, Flags: flags, Args: [3]ir.Value{addressOf(lane)}})
		})
	}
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
	if !z.isExclusive(z.src.At(v).Address()) {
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
// gives each lane what it would have seen had they gone in order. That has made counting
// in local memory 1.5 times as fast, and setting a flag in global memory up to four times.
func (z *vectoriser) combinedAtomic(v ir.Value, part int) ir.Value {
	in, n := z.src.At(v), z.Lanes
	op, t := in.AtomicKind().Op(), in.Type
	identity := z.Const(z.wideType(t), map[ir.Op]uint64{ir.OpAnd: t.Mask(), ir.OpMinU: t.Mask(), ir.OpMinS: t.SignBit() - 1, ir.OpMaxS: t.SignBit()}[op])
	prefix := z.Select(z.mask[part], z.vector(in.Stored(), part), identity)
	for by := 1; by < n; by *= 2 {
		prefix = z.Binary(op, prefix, z.shiftLanes(prefix, identity, by))
	}
	total := z.Extract(prefix, n-1)
	if op == ir.OpAdd && z.Of[in.Stored()].IsScalar() {
		running := z.Unary(ir.OpPopcount, z.Convert(ir.OpMaskBits, ir.I32, z.mask[part]))
		total = z.Binary(ir.OpMul, z.first(in.Stored(), part), z.Resize(running, t, false))
	}
	old := z.scalarAtomic(v, z.first(in.Address(), part), total, ir.None)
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
