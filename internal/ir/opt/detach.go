package opt

import (
	"slices"
	"strconv"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// detach promotes the members of a private struct that lie beside an indexed array. It needs promoted variables.
// It finds the bytes that the indexed accesses can reach, and gives all other accesses a slot of their own.
// It costs up to three analyses of bounds, and only in a function that has such a slot.
//
//	struct { int n, a[8]; } s;  s.a[i & 7] = s.n++   =>   int n, a[8];  a[i & 7] = n++
//
// An index may be a member itself, and so have no bounds until it is detached. Then the pass guesses, and keeps the
// result if that bears the guess out. By induction no access can then be the first to leave its bytes.
func detach(f *ir.Func) *ir.Func {
	d := findMixedSlots(f)
	if len(d.slots) == 0 {
		return f
	}
	gains := func(reaches []reach) bool {
		return slices.ContainsFunc(d.fixed, func(access ir.Value) bool { return d.isOutside(access, reaches) })
	}
	if d.isSelfIndexed {
		if guess := d.grown(d.measureApart(d.apart(make([]reach, len(d.slots))))); gains(guess) {
			if out := d.apart(guess); slices.EqualFunc(d.measureApart(out), guess, reach.isWithin) {
				return out
			}
		}
	}
	isIndexed := func(access ir.Value) bool { return !isFixed(f, access) }
	if reaches := d.grown(measure(f, d.slots, isIndexed)); gains(reaches) {
		return d.apart(reaches)
	}
	return f
}

// reach is the bytes of a slot from low up to high. The zero value is none.
type reach struct{ low, high int64 }

func (r reach) isWithin(other reach) bool {
	return r.low == r.high || other.low <= r.low && r.high <= other.high
}

type detacher struct {
	*ir.Func
	slots         []int      // that have both kinds of access, and whose address does not escape
	fixed         []ir.Value // the accesses to those at constant offsets
	isSelfIndexed bool       // some offset into one of them depends on such a load
}

// slotOf returns the slot that a pointer is into, or -1.
func slotOf(f *ir.Func, ptr ir.Value) int {
	if root := f.At(analysis.Root(f, ptr)); root.Op == ir.OpSlotAddr {
		return root.SlotIndex()
	}
	return -1
}

func isFixed(f *ir.Func, access ir.Value) bool {
	base, _ := analysis.SplitOffset(f, f.At(access).Address())
	return f.Op(base) == ir.OpSlotAddr && !f.At(access).IsChecked()
}

func findMixedSlots(f *ir.Func) *detacher {
	const fixed, indexed, escapes = 1, 2, 4
	d, uses := &detacher{Func: f}, make([]uint8, len(f.Slots))
	for v := ir.None; v < f.Len() && len(uses) > 0; v++ {
		for i, a := range f.Operands(v) {
			switch op := f.Op(v); {
			case !f.TypeOf(a).IsPtr() || op == ir.OpPtrAdd || op == ir.OpPtrCast || slotOf(f, a) < 0:
			case i > 0 || !op.IsLoadOrStore():
				uses[slotOf(f, a)] |= escapes
			case isFixed(f, v):
				uses[slotOf(f, a)] |= fixed
				d.fixed = append(d.fixed, v)
			default:
				uses[slotOf(f, a)] |= indexed
			}
		}
	}
	for slot, use := range uses {
		if use == fixed|indexed {
			d.slots = append(d.slots, slot)
		}
	}
	d.fixed = slices.DeleteFunc(d.fixed, func(access ir.Value) bool { return uses[slotOf(f, f.At(access).Address())] != fixed|indexed })
	if len(d.slots) == 0 {
		return d
	}
	isFromMember := make([]bool, f.Len())
	for _, access := range d.fixed {
		isFromMember[access] = true
	}
	for v := range f.Len() {
		if f.Op(v).IsPure() {
			isFromMember[v] = slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return isFromMember[a] })
			d.isSelfIndexed = d.isSelfIndexed || isFromMember[v] && f.Op(v) == ir.OpPtrAdd && slices.Contains(d.slots, slotOf(f, v))
		}
	}
	return d
}

// isOutside reports whether a fixed access touches nothing that an indexed one can.
func (d *detacher) isOutside(access ir.Value, reaches []reach) bool {
	at := analysis.LocationOf(d.Func, access)
	r := reaches[slices.Index(d.slots, slotOf(d.Func, at.Base))]
	return r.low == r.high || at.Offset+at.Size <= r.low || at.Offset >= r.high
}

// grown widens some reaches to hold the fixed accesses that straddle their edges.
func (d *detacher) grown(reaches []reach) []reach {
	for grows := true; grows; {
		grows = false
		for _, access := range d.fixed {
			at := analysis.LocationOf(d.Func, access)
			r := &reaches[slices.Index(d.slots, slotOf(d.Func, at.Base))]
			if r.low < r.high && !d.isOutside(access, reaches) && (at.Offset < r.low || at.Offset+at.Size > r.high) {
				r.low, r.high, grows = min(r.low, at.Offset), max(r.high, at.Offset+at.Size), true
			}
		}
	}
	return reaches
}

// leftOf returns the slot that keeps what is not detached from one. Promotion renumbers slots, so its name tells it apart.
func (d *detacher) leftOf(slot int) ir.Slot {
	left := d.Slots[slot]
	left.Name += "." + strconv.Itoa(slot)
	return left
}

// apart returns the function with what lies outside some reaches promoted.
func (d *detacher) apart(reaches []reach) *ir.Func {
	r, left := ir.NewRewriter(d.Func), map[int]ir.Value{}
	for _, slot := range d.slots {
		left[slot] = r.NewSlot(d.leftOf(slot))
	}
	r.Visit = func(v ir.Value) bool {
		in := d.Insts[v]
		if in.Op == ir.OpSlotAddr && left[in.SlotIndex()] != ir.None {
			r.Set(v, left[in.SlotIndex()])
			return true
		}
		if _, isFixed := slices.BinarySearch(d.fixed, v); !isFixed || !d.isOutside(v, reaches) {
			return false
		}
		at, operands := analysis.LocationOf(d.Func, v), r.NewOperands(v)
		operands[0] = r.PtrOffset(r.SlotAddr(slotOf(d.Func, at.Base)), at.Offset)
		r.Set(v, r.EmitList(in, operands...))
		return true
	}
	return promote(r.Run(), false)
}

// measureApart counts all the accesses that are left, since an index may have become a constant.
func (d *detacher) measureApart(f *ir.Func) []reach {
	slots := make([]int, len(d.slots))
	for i, slot := range d.slots {
		slots[i] = slices.Index(f.Slots, d.leftOf(slot))
	}
	reaches := measure(f, slots, func(ir.Value) bool { return true })
	for i, slot := range slots {
		if slot < 0 { // it was promoted too, so nothing can be said
			reaches[i].high = d.Slots[d.slots[i]].Size
		}
	}
	return reaches
}

// measurer is the analysis.Client that finds what the accesses to some slots can reach.
type measurer struct {
	*ir.Func
	bounds  *analysis.Bounds
	offsets map[ir.Value]analysis.Interval // by access
}

// measure returns what some of the accesses to each of some slots can reach.
func measure(f *ir.Func, slots []int, counts func(access ir.Value) bool) []reach {
	var accesses, addresses []ir.Value
	for v := range f.Len() {
		if f.Op(v).IsLoadOrStore() && slotOf(f, f.At(v).Address()) >= 0 && slices.Contains(slots, slotOf(f, f.At(v).Address())) && counts(v) {
			accesses, addresses = append(accesses, v), append(addresses, f.At(v).Address())
		}
	}
	m := &measurer{Func: f, offsets: map[ir.Value]analysis.Interval{}}
	m.bounds = analysis.Of(f).NewBounds(m, accesses, addresses)
	m.bounds.Run()
	reaches := make([]reach, len(slots))
	for access, offsets := range m.offsets {
		slot := slotOf(f, f.At(access).Address())
		r, size := &reaches[slices.Index(slots, slot)], f.Slots[slot].Size
		found := reach{low: max(offsets.Min, 0), high: min(min(offsets.Max, size)+int64(f.AccessType(access).Size()), size)}
		if found.low >= found.high {
			continue
		}
		if r.low < r.high {
			found.low, found.high = min(found.low, r.low), max(found.high, r.high)
		}
		*r = found
	}
	return reaches
}

func (m *measurer) Given(v ir.Value) analysis.Interval {
	if t := m.TypeOf(v); !t.IsPtr() {
		return analysis.Whole(t)
	}
	return analysis.Exactly(0)
}

func (*measurer) HaveOneObject(_, _ ir.Value) bool { return false }

func (m *measurer) Visit(access ir.Value) bool {
	offsets := m.bounds.Of(m.At(access).Address())
	m.offsets[access] = offsets
	return offsets.IsWithin(0, m.Slots[slotOf(m.Func, m.At(access).Address())].Size)
}
