package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// This file divides the slots that promote can remove into variables.

// slotPointer is an address within a slot.
type slotPointer struct {
	slot   int32 // plus one; 0 if the value is no such address
	offset int64
}

// variable is a run of a slot's bytes that no access divides.
type variable struct {
	offset, size int64
	typ          ir.Type
	isWhole      bool // its slot is from ir.Builder.NewVariable
}

// variables is the division of promotable slots into variables.
type variables struct {
	f        *ir.Func
	pointers []slotPointer // by value
	kept     []bool        // by slot: it stays in memory
	all      []variable
	first    []int32 // by slot, and one more: where its variables start in all
}

// access is a scalar load or store within a slot.
type access struct {
	slot int32
	variable
}

// findVariables returns nil if no slot can be promoted.
func findVariables(f *ir.Func, keepsStrays bool) *variables {
	if len(f.Slots) == 0 {
		return nil
	}
	vs := &variables{f: f, pointers: make([]slotPointer, f.Len()), kept: make([]bool, len(f.Slots))}
	var accesses []access
	for v := range f.Len() {
		in := f.At(v)
		if in.Op == ir.OpSlotAddr {
			vs.pointers[v].slot = int32(in.SlotIndex()) + 1
		}
		for i, a := range f.Operands(v) {
			p := vs.pointers[a]
			if p.slot == 0 {
				continue
			}
			offset, constant := int64(0), in.Op == ir.OpPtrCast
			if in.Op == ir.OpPtrAdd {
				offset, constant = f.ConstInt(in.Args[1])
			}
			switch {
			case constant:
				vs.pointers[v] = slotPointer{p.slot, p.offset + offset}
			case i == 0 && in.Op.IsLoadOrStore() && !in.IsChecked() && (!keepsStrays || vs.holds(p, f.AccessType(v))):
				accesses = vs.appendAccesses(accesses, p, f.AccessType(v))
			default:
				vs.kept[p.slot-1] = true
			}
		}
	}
	if !slices.Contains(vs.kept, false) {
		return nil
	}
	vs.divide(slices.DeleteFunc(accesses, func(a access) bool { return vs.kept[a.slot] }))
	return vs
}

// isWhole reports whether a slot is from ir.Builder.NewVariable.
func (vs *variables) isWhole(slot int32) bool { return vs.f.Slots[slot].Size == 0 }

// holds reports whether a t at an address is within its slot.
func (vs *variables) holds(p slotPointer, t ir.Type) bool {
	return vs.isWhole(p.slot-1) || p.offset >= 0 && p.offset <= vs.f.Slots[p.slot-1].Size-int64(t.Size())
}

func (vs *variables) appendAccesses(accesses []access, p slotPointer, t ir.Type) []access {
	n := t.Len()
	if vs.isWhole(p.slot - 1) {
		n = 1
	} else {
		t = t.Elem()
	}
	size := int64(t.Size())
	for i := range int64(n) {
		a := access{p.slot - 1, variable{p.offset + i*size, size, t, vs.isWhole(p.slot - 1)}}
		if last := len(accesses) - 1; last < 0 || accesses[last] != a {
			accesses = append(accesses, a)
		}
	}
	return accesses
}

// divide cuts each slot wherever an access starts or ends.
func (vs *variables) divide(accesses []access) {
	slices.SortFunc(accesses, func(a, b access) int {
		if a.slot != b.slot {
			return int(a.slot - b.slot)
		}
		return cmp.Or(cmp.Compare(a.offset, b.offset), int(b.typ)-int(a.typ))
	})
	accesses = slices.Compact(accesses)
	vs.first = make([]int32, len(vs.kept)+1)
	var cuts []int64
	for slot := range int32(len(vs.kept)) {
		for len(accesses) > 0 && accesses[0].slot == slot {
			// Take a run of accesses that overlap one another.
			head := accesses[0].variable
			end := head.offset + head.size
			cuts = cuts[:0]
			for len(accesses) > 0 && accesses[0].slot == slot && accesses[0].offset < end {
				cuts = append(cuts, accesses[0].offset, accesses[0].offset+accesses[0].size)
				end = max(end, cuts[len(cuts)-1])
				accesses = accesses[1:]
			}
			slices.Sort(cuts)
			vs.addVariables(head, slices.Compact(cuts))
		}
		vs.first[slot+1] = int32(len(vs.all))
	}
}

func (vs *variables) addVariables(head variable, cuts []int64) {
	if len(cuts) == 2 {
		// The order of types puts pointers and floats before integers, which a
		// union's bytes are often just copied as.
		vs.all = append(vs.all, head)
		return
	}
	for at, next := cuts[0], 1; next < len(cuts); {
		size := int64(1) << (bits.Len64(uint64(cuts[next]-at)) - 1)
		vs.all = append(vs.all, variable{offset: at, size: size, typ: ir.IntType(8 * int(size))})
		at += size
		if at == cuts[next] {
			next++
		}
	}
}

// touched returns the variables, as a range of indices, that an instruction loads or stores.
func (vs *variables) touched(v ir.Value) (from, to int32) {
	in := vs.f.At(v)
	if !in.Op.IsLoadOrStore() || !vs.promoted(in.Address()) {
		return 0, 0
	}
	p := vs.pointers[in.Address()]
	first, stop := vs.first[p.slot-1], vs.first[p.slot]
	i, _ := slices.BinarySearchFunc(vs.all[first:stop], p.offset, func(x variable, offset int64) int {
		return cmp.Compare(x.offset, offset)
	})
	from = first + int32(i)
	end := p.offset + int64(vs.f.AccessType(v).Size())
	for to = from + 1; to < stop && vs.all[to].offset < end; {
		to++
	}
	return from, to
}

// promoted reports whether v is an address within a slot that goes away.
func (vs *variables) promoted(v ir.Value) bool {
	slot := vs.pointers[v].slot
	return slot != 0 && !vs.kept[slot-1]
}
