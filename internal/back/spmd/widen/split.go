package widen

import (
	"cmp"
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

const (
	// maxSplitWork bounds the instructions of a loop times the values that it carries.
	maxSplitWork = 1 << 20
	// spareRegisters are for values that are used at once.
	spareRegisters = 2
)

// SplitLoops divides a loop that writes nothing, and carries more values than
// there are registers. Each batch of its chains gets a copy of the loop, with
// what steers it and what the chains share, such as a matrix product's loads.
// It needs vectorised code with its variables promoted.
//
//	loop { a += x*p; b += x*q; ... }   =>   loop { a += x*p; ... }; loop { b += x*q; ... }
func SplitLoops(f *ir.Func, has target.Capabilities) *ir.Func {
	splits := map[ir.Value]*loopSplit{}
	structure := analysis.Of(f)
	for v := range f.Len() {
		if f.Op(v) != ir.OpLoop || f.NumParams(v) < has.Registers/2 {
			continue
		}
		if s := (&loopSplit{f: f, loop: v, stop: f.Next(v), Capabilities: has}); s.isPossible() {
			s.findChains(structure)
			if s.formBatches() {
				splits[v] = s
			}
		}
	}
	if len(splits) == 0 {
		return f
	}
	r := ir.NewRewriter(f)
	r.Drop = make([]bool, f.Len())
	var open *loopSplit
	r.Visit = func(v ir.Value) bool {
		if open != nil {
			return open.copyInStep(r, v)
		}
		open = splits[v]
		if open == nil {
			return false
		}
		for _, batch := range open.batches {
			for i, needed := range open.neededBy(batch) {
				r.Drop[v+ir.Value(i)], open.copied[i] = !needed, false
			}
			r.Copy(v)
		}
		open = nil
		return true
	}
	return r.Run()
}

// loopSplit is the division of a loop. Its slices are by instruction, counted from the loop.
type loopSplit struct {
	f          *ir.Func
	loop, stop ir.Value
	target.Capabilities

	sources  [][]ir.Value // in the loop: operands, and what exits give
	steering []bool       // every copy needs it
	depth    []int        // in its chain; 0 if it is in none
	chains   []*chain
	batches  [][]*chain
	copied   []bool
}

// chain is values that depend on some of a loop's parameters, and on no others.
type chain struct {
	members []ir.Value
	inputs  []ir.Value // that are in no chain
	last    ir.Value   // member inside the loop
	carried int        // registers
}

// width returns how many vector registers a value takes.
func (s *loopSplit) width(v ir.Value) int {
	switch t := s.f.TypeOf(v); {
	case t.IsVector():
		return s.RegistersOf(t)
	default:
		return int(truth(t.IsFloat()))
	}
}

func (s *loopSplit) carried() (registers int) {
	for p := s.loop + 1; p < s.f.Body(s.loop); p++ {
		registers += s.width(p)
	}
	return registers
}

func (s *loopSplit) isPossible() bool {
	for v := s.loop + 1; v < s.stop; v++ {
		in := s.f.At(v)
		if in.Op == ir.OpLoop || in.Op.Writes() && in.Op != ir.OpPrefetch ||
			in.IsVolatile() || in.Op == ir.OpReturn || in.Op.IsExit() && in.Target() < s.loop && len(s.f.Operands(v)) > 0 {
			return false
		}
	}
	return s.carried() > s.Registers-spareRegisters && s.carried()*int(s.stop-s.loop) <= maxSplitWork
}

// mark sets a value, and all in the loop that it comes from.
func (s *loopSplit) mark(set []bool, v ir.Value) {
	if !set[v-s.loop] {
		set[v-s.loop] = true
		for _, a := range s.sources[v-s.loop] {
			s.mark(set, a)
		}
	}
}

// findChains marks what steers the loop, and sorts the values that depend on the other parameters into chains.
func (s *loopSplit) findChains(structure *analysis.Func) {
	f, n := s.f, s.stop-s.loop
	s.sources, s.steering, s.depth, s.copied = make([][]ir.Value, n), make([]bool, n), make([]int, n), make([]bool, n)
	for v := s.loop + 1; v < s.stop; v++ {
		add := func(a ir.Value) {
			if a > s.loop && !f.Op(a).IsFloating() {
				s.sources[v-s.loop] = append(s.sources[v-s.loop], a)
			}
		}
		if op := f.Op(v); op.IsReceiver() {
			structure.EachSource(v, add)
		} else if !op.IsExit() {
			for _, a := range f.Operands(v) {
				add(a)
			}
		}
	}
	for v := s.loop; v < s.stop; v++ {
		if f.TypeOf(v) == ir.Void || f.Op(v) == ir.OpParam && s.width(v) == 0 {
			s.mark(s.steering, v)
		}
	}

	for v := s.loop; v < s.stop; v++ {
		if i := v - s.loop; f.Op(v) == ir.OpParam && !s.steering[i] {
			s.depth[i] = 1
		}
		for _, a := range s.sources[v-s.loop] {
			if a < v && s.depth[a-s.loop] > 0 {
				s.depth[v-s.loop] = max(s.depth[v-s.loop], s.depth[a-s.loop]+1)
			}
		}
	}
	sets := newChainSets(f, s.loop, s.stop)
	for v := s.loop; v < s.stop; v++ {
		for _, a := range s.sources[v-s.loop] {
			if s.depth[a-s.loop] > 0 {
				sets.join(v, a)
			}
		}
	}
	bySet := make([]*chain, n)
	for v := s.loop; v < s.stop; v++ {
		if s.depth[v-s.loop] == 0 {
			continue
		}
		c := bySet[sets.of(v)]
		if c == nil {
			c = &chain{}
			bySet[sets.of(v)], s.chains = c, append(s.chains, c)
		}
		c.members = append(c.members, v)
		if f.Op(v) == ir.OpParam {
			c.carried += s.width(v)
		}
		if v < f.End(s.loop) {
			c.last = v
		}
		for _, a := range s.sources[v-s.loop] {
			if s.depth[a-s.loop] == 0 && !slices.Contains(c.inputs, a) {
				c.inputs = append(c.inputs, a)
			}
		}
	}
	// In the order of their work, so that loads still go up through memory.
	slices.SortFunc(s.chains, func(a, b *chain) int { return int(a.last - b.last) })
}

// formBatches groups chains that share inputs, and reports whether splitting pays.
func (s *loopSplit) formBatches() bool {
	takers := make([]float64, s.stop-s.loop)
	for _, c := range s.chains {
		for _, a := range c.inputs {
			takers[a-s.loop]++
		}
	}
	for left := slices.Clone(s.chains); len(left) > 0; {
		var batch []*chain
		// An input that few chains take counts for more, so that it is soon finished with.
		pull := make([]float64, s.stop-s.loop)
		for carried := 0; len(left) > 0 && len(batch) < s.Registers/2; {
			best, strongest := 0, 0.0
			for i, c := range left {
				total := 0.0
				for _, a := range c.inputs {
					total += pull[a-s.loop]
				}
				if total > strongest {
					best, strongest = i, total
				}
			}
			c := left[best]
			carried += c.carried
			if len(batch) > 0 && carried > s.Registers-len(c.inputs)/2 {
				break
			}
			batch, left = append(batch, c), slices.Delete(left, best, best+1)
			for _, a := range c.inputs {
				pull[a-s.loop] = 1 / takers[a-s.loop]
			}
		}
		s.batches = append(s.batches, batch)
	}

	// Splitting pays if the work that the copies repeat is less than the spills that they save.
	crowd := s.carried()
	for i, n := range takers {
		if n > 1 {
			crowd += s.width(s.loop + ir.Value(i))
		}
	}
	repeated := -s.cost(s.chains)
	for _, batch := range s.batches {
		repeated += s.cost(batch)
	}
	return len(s.batches) > 1 && repeated < plan.SpillCost*float64(crowd+spareRegisters-s.Registers)
}

// neededBy marks what the copy for a batch holds. The first also gives the results that are in no chain.
func (s *loopSplit) neededBy(batch []*chain) []bool {
	needed := slices.Clone(s.steering)
	for _, c := range batch {
		for _, v := range c.members {
			s.mark(needed, v)
		}
	}
	for v := s.f.End(s.loop) + 1; v < s.stop && batch[0] == s.chains[0]; v++ {
		if s.depth[v-s.loop] == 0 {
			s.mark(needed, v)
		}
	}
	return needed
}

// cost is the work of one trip of a batch's copy.
func (s *loopSplit) cost(batch []*chain) (cost float64) {
	if len(batch) == 0 {
		return 0
	}
	for i, needed := range s.neededBy(batch) {
		switch v := s.loop + ir.Value(i); {
		case !needed || s.f.TypeOf(v) == ir.Void:
		case s.f.Op(v) == ir.OpGather:
			cost += plan.GatherCost * float64(s.f.TypeOf(v).Len())
		case s.width(v) == 0 || s.f.Op(v) == ir.OpSplat:
			cost += plan.ScalarCost
		default:
			cost += float64(opt.Cost(s.f.Op(v)) * s.width(v))
		}
	}
	return cost
}

// copyInStep copies the straight code that starts at v so that the chains
// advance together, and each input is made when it is first wanted.
func (s *loopSplit) copyInStep(r *ir.Rewriter, v ir.Value) bool {
	f := s.f
	isStraight := func(x ir.Value) bool { return f.Op(x).IsPure() || f.Op(x).Reads() || f.Op(x) == ir.OpNop }
	if v < s.loop || !isStraight(v) || f.Op(v).IsFloating() {
		return false
	}
	var order []ir.Value
	for x := v; !s.copied[v-s.loop] && isStraight(x); x++ {
		if !r.Drop[x] && f.Op(x) != ir.OpNop && !f.Op(x).IsFloating() {
			order = append(order, x)
		}
	}
	rank := func(x ir.Value) uint { return uint(s.depth[x-s.loop] - 1) } // what is in no chain comes last
	slices.SortStableFunc(order, func(a, b ir.Value) int { return cmp.Compare(rank(a), rank(b)) })
	var place func(x ir.Value)
	place = func(x ir.Value) {
		if x >= v && !s.copied[x-s.loop] {
			s.copied[x-s.loop] = true
			for _, a := range s.sources[x-s.loop] {
				place(a)
			}
			r.Pos = f.At(x).Pos
			r.Copy(x)
		}
	}
	for _, x := range order {
		place(x)
	}
	return true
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
