package opt

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// maxStoresCrossed bounds the search for what may have changed a loaded value.
const maxStoresCrossed = 32

// memoryTracker copies memory instructions, leaving out a load whose value is
// a constant or is known from an earlier load or store. It is part of clean.
//
//	store %p %a; %x = load %p; %y = load %p   =>   store %p %a, with %a for both
type memoryTracker struct {
	*ir.Rewriter
	m        *ir.Module
	aliasing analysis.Aliasing
	mayStray bool
	known    map[memoryKey]memoryFact
	stores   []pastStore
	// clobbered is, by space, the new function's length when last anything there may have changed.
	clobbered [ir.Generic]ir.Value
}

type memoryKey struct {
	address, check ir.Value
	t              ir.Type
}

type memoryFact struct{ access, value ir.Value }

type pastStore struct {
	inst ir.Value
	analysis.Location
}

func newMemoryTracker(m *ir.Module, r *ir.Rewriter, opts Options) *memoryTracker {
	return &memoryTracker{Rewriter: r, m: m, mayStray: opts.mayStray, aliasing: analysis.Aliasing{Func: r.Func, DistinctBuffers: opts.DistinctBuffers}}
}

func (t *memoryTracker) clobber(spaces analysis.Spaces) {
	for space := range t.clobbered {
		if spaces&(1<<space) != 0 {
			t.clobbered[space] = t.Len()
		}
	}
}

// enterLoop forgets what the loop's earlier iterations may change.
func (t *memoryTracker) enterLoop(loop ir.Value) {
	if len(t.known) == 0 {
		return
	}
	var spaces analysis.Spaces
	for v := loop; v < t.Src.End(loop) && spaces != analysis.AllSpaces; v++ {
		if in := t.Src.At(v); in.Op == ir.OpStore {
			spaces |= analysis.SpacesOf(t.Src, in.Address())
		} else if in.Op.Writes() {
			spaces |= analysis.Clobbers(t.Src, v)
		}
	}
	t.clobber(spaces)
}

func (t *memoryTracker) copy(v ir.Value) {
	in := t.Src.At(v)
	if !in.Op.IsLoadOrStore() {
		t.Copy(v)
		t.clobber(analysis.Clobbers(t.Src, v))
		return
	}
	key := memoryKey{t.Get(in.Address()), t.CheckOf(in), t.Src.AccessType(v)}
	if t.Op(key.check) != ir.OpCheck { // it has folded
		key.check = ir.None
	}
	at := analysis.Locate(t.Func, key.address, key.t)
	volatile := in.IsVolatile()
	if in.Op == ir.OpLoad && !volatile {
		x := ir.None
		if key.check == ir.None {
			x = t.constantAt(at, key.t)
		}
		if fact, ok := t.known[key]; ok && t.stillHolds(fact, at) {
			x = fact.value
		}
		if x != ir.None {
			t.Set(v, x)
			return
		}
	}
	t.Copy(v)
	fact := memoryFact{t.Get(v), t.Get(v)}
	if in.Op == ir.OpStore {
		fact.value = t.Get(in.Stored())
		t.stores = append(t.stores, pastStore{t.Len() - 1, at})
	}
	if t.known == nil {
		t.known = map[memoryKey]memoryFact{}
	}
	if !volatile && (in.Op == ir.OpLoad || t.isSureToStore(key, at)) {
		t.known[key] = fact
	}
}

// isSureToStore reports whether a store cannot be a stray, after which a load would give zero.
func (t *memoryTracker) isSureToStore(key memoryKey, at analysis.Location) bool {
	if !t.mayStray {
		return key.check == ir.None
	}
	base := t.At(at.Base)
	return base.Op == ir.OpSlotAddr && at.Offset >= 0 && at.Offset <= t.Slots[base.SlotIndex()].Size-at.Size
}

// stillHolds reports whether nothing since an access may have changed its location. The new
// function grows in order, so a greater Value is a later instruction.
func (t *memoryTracker) stillHolds(fact memoryFact, at analysis.Location) bool {
	if !t.Visible(fact.access) {
		return false
	}
	spaces := at.Spaces
	for space, when := range t.clobbered {
		if spaces&(1<<space) != 0 && when > fact.access {
			return false
		}
	}
	for i := len(t.stores) - 1; spaces != 0 && i >= 0 && t.stores[i].inst > fact.access; i-- {
		if len(t.stores)-i > maxStoresCrossed || t.aliasing.Overlap(at, t.stores[i].Location) {
			return false
		}
	}
	return true
}

// constantAt returns the number at a fixed place in a constant global, or None.
func (t *memoryTracker) constantAt(at analysis.Location, typ ir.Type) ir.Value {
	base := t.At(at.Base)
	if base.Op != ir.OpGlobalAddr || base.Type != ir.PtrConstant || !typ.IsInt() && !typ.IsFloat() {
		return ir.None
	}
	g := t.m.Globals[base.GlobalIndex()]
	if g.Declaration || len(g.Relocs) > 0 || at.Offset < 0 || at.Offset+at.Size > g.Size {
		return ir.None
	}
	size := int64(typ.Elem().Size())
	return t.ConstVector(typ, func(i int) (bits uint64) {
		for b := range size {
			if index := at.Offset + int64(i)*size + b; index < int64(len(g.Init)) {
				bits |= uint64(g.Init[index]) << (8 * b)
			}
		}
		return bits
	})
}
