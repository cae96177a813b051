package spmd

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// minChain is the length from which a chain of arithmetic is worth moving as a whole.
const minChain = 8

// batchChains reorders arithmetic that advances more independent chains in
// step than the registers can hold, as operations on float16 do. It finishes a
// batch of chains before it starts the next, so each is loaded and stored once.
func batchChains(f *ir.Func, batch int) *ir.Func {
	var orders map[ir.Value][]ir.Value // by the start of a stretch of pure instructions
	var moved []bool
	for start := ir.Value(1); start < f.Len(); start++ {
		stop := start
		for f.Op(stop).IsPure() || f.Op(stop) == ir.OpNop {
			if stop++; stop == f.Len() {
				break
			}
		}
		if order := orderChains(f, start, stop, batch); order != nil {
			if orders == nil {
				orders, moved = map[ir.Value][]ir.Value{}, make([]bool, f.Len())
			}
			orders[slices.Min(order)] = order
			for _, v := range order {
				moved[v] = true
			}
		}
		start = stop
	}
	if orders == nil {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		for _, next := range orders[v] {
			r.Pos = f.At(next).Pos
			r.Copy(next)
		}
		return moved[v]
	}
	return r.Run()
}

// orderChains returns a new order for a stretch, or nil to leave it.
func orderChains(f *ir.Func, start, stop ir.Value, batch int) []ir.Value {
	if int(stop-start) <= batch*minChain {
		return nil
	}
	// Instructions that feed each other form a set, named by its first.
	leader, size := make([]ir.Value, stop-start), make([]int, stop-start)
	find := func(i ir.Value) ir.Value {
		for leader[i] != i {
			leader[i] = leader[leader[i]]
			i = leader[i]
		}
		return i
	}
	var order []ir.Value
	for v := start; v < stop; v++ {
		if leader[v-start] = v - start; f.Op(v).IsFloating() || f.Op(v) == ir.OpNop {
			continue
		}
		order = append(order, v)
		for _, a := range f.Operands(v) {
			if a >= start && !f.Op(a).IsFloating() {
				x, y := find(a-start), find(v-start)
				leader[max(x, y)] = min(x, y)
			}
		}
	}
	for _, v := range order {
		size[find(v-start)]++
	}
	batchOf, chains := make([]int, stop-start), 0
	for i, n := range size {
		if batchOf[i] = chains / batch; n >= minChain {
			chains++
		}
	}
	if chains <= batch {
		return nil
	}
	slices.SortStableFunc(order, func(a, b ir.Value) int { return batchOf[find(a-start)] - batchOf[find(b-start)] })
	return order
}
