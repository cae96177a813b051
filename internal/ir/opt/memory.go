package opt

import "github.com/trefoil/trefoil/internal/ir"

// maxStoresCrossed bounds the search for what may have changed a loaded value.
const maxStoresCrossed = 32

// memoryTracker copies memory instructions, leaving out a load whose value is
// a constant or is known from an earlier load or store.
type memoryTracker struct {
	*ir.Rewriter
	m        *ir.Module
	aliasing aliasing
	known    map[memoryKey]memoryFact
	stores   []pastStore
	// clobbered is, by space, the new function's length when last anything there may have changed.
	clobbered [ir.Generic]ir.Value
}

type memoryKey struct {
	address ir.Value
	t       ir.Type
}

type memoryFact struct{ access, value ir.Value }

type pastStore struct {
	inst ir.Value
	location
}

func newMemoryTracker(m *ir.Module, r *ir.Rewriter, opts Options) *memoryTracker {
	return &memoryTracker{Rewriter: r, m: m, aliasing: aliasing{r.Func, opts.DistinctBuffers}}
}

func (t *memoryTracker) clobber(spaces spaceSet) {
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
	var spaces spaceSet
	for v := loop; v < t.Src.End(loop) && spaces != writableSpaces; v++ {
		if in := t.Src.At(v); in.Op == ir.OpStore {
			spaces |= spacesOf(t.Src, in.Args[0])
		} else if in.Op.Writes() {
			spaces |= clobbers(t.Src, v)
		}
	}
	t.clobber(spaces)
}

func (t *memoryTracker) copy(v ir.Value) {
	in := t.Src.At(v)
	if in.Op != ir.OpLoad && in.Op != ir.OpStore {
		t.Copy(v)
		t.clobber(clobbers(t.Src, v))
		return
	}
	key := memoryKey{t.Get(in.Args[0]), AccessType(t.Src, v)}
	at := locate(t.Func, key.address, key.t)
	volatile := in.Flags&ir.FlagVolatile != 0
	if in.Op == ir.OpLoad && !volatile {
		x := t.constantAt(at, key.t)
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
		fact.value = t.Get(in.Args[1])
		t.stores = append(t.stores, pastStore{fact.access, at})
	}
	if t.known == nil {
		t.known = map[memoryKey]memoryFact{}
	}
	if !volatile {
		t.known[key] = fact
	}
}

func (t *memoryTracker) stillHolds(fact memoryFact, at location) bool {
	if !t.Visible(fact.access) {
		return false
	}
	spaces := at.spaces
	for space, when := range t.clobbered {
		if spaces&(1<<space) != 0 && when > fact.access {
			return false
		}
	}
	for i := len(t.stores) - 1; spaces != 0 && i >= 0 && t.stores[i].inst > fact.access; i-- {
		if len(t.stores)-i > maxStoresCrossed || t.aliasing.overlap(at, t.stores[i].location) {
			return false
		}
	}
	return true
}

// constantAt returns the number at a fixed place in a constant global, or None.
func (t *memoryTracker) constantAt(at location, typ ir.Type) ir.Value {
	base := t.At(at.base)
	if base.Op != ir.OpGlobalAddr || base.Type != ir.PtrConstant || !typ.IsInt() && !typ.IsFloat() {
		return ir.None
	}
	g := t.m.Globals[base.Imm]
	if g.Declaration || len(g.Relocs) > 0 || at.offset < 0 || at.offset+at.size > g.Size {
		return ir.None
	}
	size := int64(typ.Elem().Size())
	return t.ConstVector(typ, func(i int) (bits uint64) {
		for b := range size {
			if index := at.offset + int64(i)*size + b; index < int64(len(g.Init)) {
				bits |= uint64(g.Init[index]) << (8 * b)
			}
		}
		return bits
	})
}
