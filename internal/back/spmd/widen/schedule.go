package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// minChain is the length from which a chain of arithmetic is worth moving as a whole.
const minChain = 8

// BatchChains reorders arithmetic that advances more independent chains in
// step than the registers can hold, as operations on float16 do. It finishes a
// batch of chains before it starts the next, so each is loaded and stored once.
func BatchChains(f *ir.Func, batch int) *ir.Func {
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
	sets, size := newChainSets(f, start, stop), make([]int, stop-start)
	var order []ir.Value
	for v := start; v < stop; v++ {
		if f.Op(v).IsFloating() || f.Op(v) == ir.OpNop {
			continue
		}
		order = append(order, v)
		for _, a := range f.Operands(v) {
			sets.join(v, a)
		}
	}
	for _, v := range order {
		size[sets.of(v)]++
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
	slices.SortStableFunc(order, func(a, b ir.Value) int { return batchOf[sets.of(a)] - batchOf[sets.of(b)] })
	return order
}

// chainSets divides a range of instructions into those that feed each other. A set is named by the place of its first.
type chainSets struct {
	f      *ir.Func
	start  ir.Value
	leader []ir.Value
}

func newChainSets(f *ir.Func, start, stop ir.Value) chainSets {
	s := chainSets{f, start, make([]ir.Value, stop-start)}
	for i := range s.leader {
		s.leader[i] = ir.Value(i)
	}
	return s
}

func (s chainSets) of(v ir.Value) ir.Value {
	i := v - s.start
	for ; s.leader[i] != i; i = s.leader[i] {
		s.leader[i] = s.leader[s.leader[i]]
	}
	return i
}

func (s chainSets) join(user, operand ir.Value) {
	if operand >= s.start && !s.f.Op(operand).IsFloating() {
		x, y := s.of(user), s.of(operand)
		s.leader[max(x, y)] = min(x, y)
	}
}
