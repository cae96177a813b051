package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// maxSinkLoop bounds the loops that are searched, since nested ones are searched again.
const maxSinkLoop = 2000

// sink keeps in a variable what a loop stores at one address on every trip, as
// in sum[i] += x[j], and stores it once, after the loop. Textbooks call this scalar
// promotion. It needs rotated loops and hoisted addresses, and leaves a variable for promote.
//
//	loop { a = load p; store p, a+x }  =>  v = load p; loop { v = v+x }; store p, v
func sink(f *ir.Func, opts Options) *ir.Func {
	a := analysis.Aliasing{Func: f, DistinctBuffers: opts.DistinctBuffers}
	cells := map[ir.Value][]cell{} // by loop
	for v := ir.None; v < f.Len(); v++ {
		if f.Op(v) != ir.OpLoop || f.End(v)-v > maxSinkLoop {
			continue
		}
		if found := findCells(f, v, a); len(found) > 0 {
			cells[v] = found
		}
	}
	if len(cells) == 0 {
		return f
	}
	r, variables := ir.NewRewriter(f), make([]ir.Value, f.Len()) // by access
	r.Visit = func(v ir.Value) bool {
		switch in := f.At(v); {
		case variables[v] != ir.None && in.Op == ir.OpLoad:
			r.Set(v, r.Load(in.Type, variables[v], 1, 0))
		case variables[v] != ir.None:
			x := r.Get(in.Stored())
			if in.IsChecked() { // a stray store changes nothing
				x = r.Select(r.Holds(r.CheckOf(in)), x, r.Load(r.TypeOf(x), variables[v], 1, 0))
			}
			r.Store(variables[v], x, 1, 0)
		case cells[v] != nil:
			sinkFrom(r, v, cells[v], variables)
		default:
			return false
		}
		return true
	}
	return r.Run()
}

// cell is a place in memory, with the accesses to it in a loop.
type cell struct {
	store    ir.Value // the first, which happens whenever the loop runs
	accesses []ir.Value
}

func sinkFrom(r *ir.Rewriter, loop ir.Value, cells []cell, variables []ir.Value) {
	f := r.Src
	// An outer loop may have taken a cell already.
	cells = slices.DeleteFunc(cells, func(c cell) bool { return variables[c.store] != ir.None })
	for _, c := range cells {
		store, t := f.At(c.store), f.AccessType(c.store)
		variable, initial := r.NewVariable(), r.Undef(t)
		if first := f.At(c.accesses[0]); first != store {
			r.Pos = first.Pos
			initial = r.LoadLike(first, t, r.Get(store.Address()), store.Align(), r.CheckOf(first))
		} else if store.IsChecked() {
			initial = r.Const(t, 0)
		}
		r.Store(variable, initial, 1, 0)
		for _, access := range c.accesses {
			variables[access] = variable
		}
	}
	r.Copy(loop)
	for _, c := range cells {
		store := f.At(c.store)
		r.Pos = store.Pos
		r.StoreLike(store, r.Get(store.Address()), r.Load(f.AccessType(c.store), variables[c.store], 1, 0), store.Align(), r.CheckOf(store))
	}
}

// isCheckedAlike reports whether an access is a stray just if a store is, which is known before the loop.
// The first access of a cell then reports for all, so it must be one that is sure to happen.
func isCheckedAlike(f *ir.Func, loop, store, access ir.Value) bool {
	check := f.At(store).Check()
	isStraight := !slices.ContainsFunc(f.Insts[min(access, store):store], func(in ir.Inst) bool { return in.Op.IsControl() })
	return f.At(access).Check() == check && (check == ir.None || check < loop && isStraight)
}

// findCells returns the places that a loop is sure to store at, and reaches by no other address.
func findCells(f *ir.Func, loop ir.Value, a analysis.Aliasing) (cells []cell) {
	var accesses, stores []ir.Value
	var clobbered analysis.Spaces
	unsureUntil := loop
	for v := loop + 1; v < f.End(loop); v++ {
		switch in := f.At(v); {
		case in.Op == ir.OpReturn || in.Op.IsExit() && in.Target() < loop:
			return nil
		case in.Op.IsExit() || in.Op == ir.OpIf:
			construct := v
			if in.Op.IsExit() {
				construct = in.Target()
			}
			unsureUntil = max(unsureUntil, f.End(construct))
		case in.Op.IsLoadOrStore():
			accesses = append(accesses, v)
			if ptr := in.Address(); in.Op == ir.OpStore && v > unsureUntil && analysis.IsInvariant(f, loop, ptr) && len(stores) < maxLoopStores {
				stores = append(stores, v)
			}
		case in.Op.Writes():
			clobbered |= analysis.Clobbers(f, v)
		}
	}
	place := func(access ir.Value) analysis.Location { return analysis.LocationOf(f, access) }
nextStore:
	for _, store := range stores {
		c, at, t := cell{store: store}, place(store), f.AccessType(store)
		if t.Bits() < 32 || t.IsVector() || at.Spaces&clobbered != 0 {
			continue
		}
		for _, access := range accesses {
			other := place(access)
			if !a.Overlap(at, other) {
				continue
			}
			earlier := access < store && slices.Contains(stores, access) // has made this cell already
			if f.At(access).IsVolatile() || earlier || other != at || f.AccessType(access) != t || !isCheckedAlike(f, loop, store, access) {
				continue nextStore
			}
			// Only the first access and the store can report a stray, so no other line may have one.
			if pos := f.At(access).Pos; f.At(store).IsChecked() && len(c.accesses) > 0 && pos != f.At(store).Pos && pos != f.At(c.accesses[0]).Pos {
				continue nextStore
			}
			c.accesses = append(c.accesses, access)
		}
		cells = append(cells, c)
	}
	return cells
}
