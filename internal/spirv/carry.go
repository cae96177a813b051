package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// maxCarried bounds the stores of a loop that are tried, each of which costs a walk over it.
const maxCarried = 16

// carry keeps in a variable what a loop stores to one address on every trip,
// if nothing else in the loop can touch it. It needs rotated loops with their
// addresses hoisted, and leaves variables to promote.
//
//	loop { store %p (add (load %p) %x) }   =>   v = load %p; loop { v = add v %x }; store %p v
func carry(f *ir.Func, options opt.Options) *ir.Func {
	type carried struct{ loop, store, variable ir.Value }
	var open []carried
	r, changed := ir.NewRewriter(f), false
	writeBack := func(c carried) {
		store := f.At(c.store)
		r.Store(r.Get(store.Args[0]), r.Load(opt.AccessType(f, c.store), c.variable, 1, 0), int(store.Imm), 0)
	}
	r.Visit = func(v ir.Value) bool {
		switch in := f.At(v); {
		case in.Op == ir.OpLoop:
			outer := len(open)
			for _, store := range steadyStores(f, v, options) {
				address, align, t := f.At(store).Args[0], int(f.At(store).Imm), opt.AccessType(f, store)
				if !slices.ContainsFunc(open, func(c carried) bool { return f.At(c.store).Args[0] == address }) {
					variable := r.NewSlot(ir.Slot{Size: int64(t.Size()), Align: 1})
					r.Store(variable, r.Load(t, r.Get(address), align, 0), 1, 0)
					open, changed = append(open, carried{v, store, variable}), true
				}
			}
			r.Copy(v)
			for i := outer; i < len(open) && r.Reachable(); i++ {
				writeBack(open[i])
			}
			open = open[:outer]
			return true
		case in.Op == ir.OpLoad || in.Op == ir.OpStore:
			i := slices.IndexFunc(open, func(c carried) bool { return f.At(c.store).Args[0] == in.Args[0] })
			if i >= 0 && in.Op == ir.OpLoad {
				r.Set(v, r.Load(in.Type, open[i].variable, 1, 0))
			} else if i >= 0 {
				r.Store(open[i].variable, r.Get(in.Args[1]), 1, 0)
			}
			return i >= 0
		case in.Op.IsTerminator():
			for _, c := range open {
				if leaves(in, c.loop) && in.Link != c.loop {
					writeBack(c)
				}
			}
		}
		return false
	}
	if out := r.Run(); changed {
		return out
	}
	return f
}

// leaves reports whether an instruction inside a loop goes out of it.
func leaves(in *ir.Inst, loop ir.Value) bool {
	return in.Op == ir.OpReturn || in.Op == ir.OpBreak && in.Link <= loop || in.Op == ir.OpContinue && in.Link < loop
}

// steadyStores returns the stores that a loop makes before it can end, each
// to an address that does not change and that the loop has to itself.
func steadyStores(f *ir.Func, loop ir.Value, options opt.Options) []ir.Value {
	var accesses, stores []ir.Value
	firstExit := f.End(loop)
	for v := loop; v < f.End(loop); v++ {
		switch in := f.At(v); {
		case in.Flags&ir.FlagVolatile != 0:
			return nil
		case in.Op == ir.OpLoad || in.Op == ir.OpStore:
			accesses = append(accesses, v)
		case in.Op != ir.OpCall && (in.Op.Reads() || in.Op.Writes()): // what is still called only computes
			return nil
		case leaves(in, loop) || in.Op == ir.OpContinue && in.Link == loop:
			firstExit = min(firstExit, v)
		}
	}
	for v := f.Body(loop); v < firstExit && len(stores) < maxCarried; v = f.Next(v) {
		if in := f.At(v); in.Op == ir.OpStore && in.Args[0] < loop {
			stores = append(stores, v)
		}
	}
	return slices.DeleteFunc(stores, func(store ir.Value) bool {
		return slices.ContainsFunc(accesses, func(v ir.Value) bool {
			same := f.At(v).Args[0] == f.At(store).Args[0] && opt.AccessType(f, v) == opt.AccessType(f, store)
			return !same && opt.MayOverlap(f, v, store, options)
		})
	})
}
