package spmd

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// When neighbouring work-items load neighbouring float4s, a cluster transposes
// them into a vector of xs, one of ys, and so on. Arithmetic that treats the
// components alike does not care which is where, so they can stay as memory
// has them. This file finds where that saves shuffles, after Larsen and
// Amarasinghe, "Exploiting Superword Level Parallelism" (2000).

// pack is values that are the components of one thing. Unless it is loose, its
// first member holds all the components of the first few lanes, and so on.
type pack struct {
	members []ir.Value // or the stores
	// loose values are computed as usual, and shuffled for a pack that uses them.
	loose    bool
	inputs   []packInput
	unpacked bool // something wants the members as usual

	family *pack   // a tree of the packs that feed each other
	saving float64 // of shuffles, by the family, at its root
}

// packInput is what the members get as one of their operands, or from an exit or a loop.
type packInput struct {
	giver ir.Value // None for an operand
	*pack
}

func (p *pack) root() *pack {
	for p.family != nil {
		if p.family.family != nil {
			p.family = p.family.family
		}
		p = p.family
	}
	return p
}

func (p *pack) join(other *pack) {
	if a, b := p.root(), other.root(); a != b {
		b.family = a
	}
}

type packFinder struct {
	*version
	packOf   []*pack
	all      []*pack
	users    [][]use    // by value, in order
	straight []ir.Value // by value: where its stretch of straight code begins; None if that is serial
}

type use struct {
	user    ir.Value
	operand int
}

// findPacks returns the pack of each value and store that is in one, or nil if
// there are none.
func (v *version) findPacks() []*pack {
	finder := packFinder{version: v}
	for x, c := range v.clusters {
		if c != nil && c.members[0] == ir.Value(x) && v.isDense(c) {
			finder.seed(c)
		}
	}
	for i := 0; i < len(finder.all); i++ { // it grows meanwhile
		finder.findInputs(finder.all[i])
		finder.findUsers(finder.all[i])
	}
	for _, p := range finder.all {
		p.root().saving += finder.saving(p)
	}
	for x, p := range finder.packOf {
		if p != nil && !(p.root().saving > 0) {
			finder.packOf[x] = nil
		}
	}
	return finder.packOf
}

func (s *packFinder) survey() {
	f, n := s.f, s.f.Len()
	s.packOf, s.users, s.straight = make([]*pack, n), make([][]use, n), make([]ir.Value, n)
	for v, start := ir.Value(1), ir.Value(1); v < n; v++ {
		in := f.At(v)
		if in.Op.Opens() || in.Op == ir.OpElse || in.Op == ir.OpEnd {
			start = v
		}
		if c := s.parents[v]; c == ir.None || s.straight[c] != ir.None && !s.serial[c] {
			s.straight[v] = start
		}
		for i, a := range f.Operands(v) {
			if s.of[a].kind > affine {
				s.users[a] = append(s.users[a], use{v, i})
			}
		}
	}
}

// isDense reports whether a cluster, or nil, seems to move all that lies between one lane and the next.
func (s *shapes) isDense(c *cluster) bool {
	if c == nil {
		return false
	}
	address, size := s.addressShape(c.members[0])
	count := int(address.stride / size)
	return !c.narrow && address.kind == affine && address.stride%size == 0 && isTransposable(count) &&
		c.end-c.low == size*int64(len(c.members)) && len(c.members)%count == 0
}

// seed makes packs of a dense cluster.
func (s *packFinder) seed(c *cluster) {
	address, size := s.addressShape(c.members[0])
	if s.packOf == nil {
		s.survey()
	}
	inOrder := make([]ir.Value, len(c.members))
	for _, member := range c.members {
		_, offset := analysis.SplitOffset(s.f, s.f.At(member).Args[0])
		t := s.f.AccessType(member)
		if t != s.f.AccessType(c.members[0]) || t.IsPtr() || (offset-c.low)%size != 0 || s.straight[member] == ir.None {
			return
		}
		inOrder[(offset-c.low)/size] = member
	}
	if slices.Contains(inOrder, ir.None) {
		return
	}
	for members := range slices.Chunk(inOrder, int(address.stride/size)) {
		s.add(members).join(s.packOf[inOrder[0]])
	}
}

func isTransposable(count int) bool {
	return count == 3 || count > 1 && count <= ir.MaxLen && count&(count-1) == 0
}

func (s *packFinder) add(members []ir.Value) *pack {
	p := &pack{members: members}
	for _, member := range members {
		s.packOf[member] = p
	}
	s.all = append(s.all, p)
	return p
}

// packFor returns the pack of some values, which it makes if they are alike.
func (s *packFinder) packFor(values []ir.Value) *pack {
	if p := s.packOf[values[0]]; p != nil && slices.Equal(p.members, values) {
		return p
	}
	first := s.f.At(values[0])
	meets := (first.Op == ir.OpParam || first.Op == ir.OpResult) && !s.serial[first.Link]
	alike := (meets || first.Op.IsLanewise() || first.Op == ir.OpSelect) && s.straight[values[0]] != ir.None &&
		!first.Type.IsPtr() && (first.Op < ir.OpDivS || first.Op > ir.OpRemU || first.Type != ir.I64)
	for i, v := range values {
		in := s.f.At(v)
		alike = alike && in.Op == first.Op && in.Type == first.Type && in.Flags == first.Flags && s.straight[v] == s.straight[values[0]] &&
			s.f.TypeOf(in.Args[0]) == s.f.TypeOf(first.Args[0]) && s.of[v].kind > affine && s.of[v].dims == s.of[values[0]].dims &&
			s.packOf[v] == nil && !slices.Contains(values[:i], v)
	}
	if !alike {
		return &pack{members: values, loose: true}
	}
	return s.add(values)
}

func mapped(values []ir.Value, to func(ir.Value) ir.Value) []ir.Value {
	out := make([]ir.Value, len(values))
	for i, v := range values {
		out[i] = to(v)
	}
	return out
}

func (s *packFinder) findInputs(p *pack) {
	f, first := s.f, s.f.At(p.members[0])
	take := func(giver ir.Value, operand func(member ir.Value) ir.Value) {
		input := s.packFor(mapped(p.members, operand))
		if p.inputs = append(p.inputs, packInput{giver, input}); !input.loose {
			p.join(input)
		}
	}
	takeFrom := func(giver ir.Value) {
		take(giver, func(member ir.Value) ir.Value { return f.Operands(giver)[f.At(member).Imm] })
	}
	switch first.Op {
	case ir.OpLoad:
	case ir.OpStore:
		take(ir.None, func(member ir.Value) ir.Value { return f.At(member).Args[1] })
	case ir.OpParam, ir.OpResult:
		if first.Op == ir.OpParam {
			takeFrom(first.Link)
		}
		for exit := s.exits[first.Link]; exit != ir.None; exit = s.exits[exit] {
			if (f.Op(exit) == ir.OpContinue) == (first.Op == ir.OpParam) {
				takeFrom(exit)
			}
		}
	default:
		for i := range first.Op.Arity() {
			take(ir.None, func(member ir.Value) ir.Value { return f.At(member).Args[i] })
		}
	}
}

// taker returns the value that a use goes into.
func (s *packFinder) taker(u use) ir.Value {
	if op := s.f.Op(u.user); op.IsExit() || op == ir.OpLoop {
		return s.f.Receiver(u.user, u.operand)
	}
	return u.user
}

// findUsers tries the first users of the members as a pack, then the second,
// and so on: that is how arithmetic on short vectors was split.
func (s *packFinder) findUsers(p *pack) {
	for n := 0; !slices.ContainsFunc(p.members, func(member ir.Value) bool { return len(s.users[member]) <= n }); n++ {
		s.packFor(mapped(p.members, func(member ir.Value) ir.Value { return s.taker(s.users[member][n]) }))
	}
}

// saving estimates the shuffles that a pack saves, which is minus infinity if it cannot be had.
func (s *packFinder) saving(p *pack) (saving float64) {
	f, first, last := s.f, slices.Min(p.members), slices.Max(p.members)
	if f.Op(first) == ir.OpLoad || f.Op(first) == ir.OpStore {
		saving = s.transposeCost(p, f.AccessType(first))
	}
	for _, input := range p.inputs {
		if !input.loose {
			continue
		}
		// Stores and exits have all their operands at hand; arithmetic needs them at its first member.
		isLate := func(v ir.Value) bool { return v > first && !f.Op(v).IsFloating() }
		if f.Op(first) != ir.OpStore && input.giver == ir.None && slices.ContainsFunc(input.members, isLate) {
			return math.Inf(-1)
		}
		saving -= s.packingCost(input.pack)
	}
	for _, member := range p.members {
		for _, u := range s.users[member] {
			if s.isPackedUse(p, u) {
				continue
			}
			if p.unpacked = true; s.whenUsed(u) < last && f.Op(first) != ir.OpLoad {
				return math.Inf(-1)
			}
		}
	}
	if p.unpacked {
		saving -= s.transposeCost(p, f.TypeOf(first))
	}
	return saving
}

// whenUsed returns the earliest place at which a use may need its value.
func (s *packFinder) whenUsed(u use) ir.Value {
	if taker := s.packOf[u.user]; taker != nil && s.f.Op(u.user).IsPure() {
		return slices.Min(taker.members)
	}
	return u.user
}

func (s *packFinder) isPackedUse(p *pack, u use) bool {
	switch taker := s.packOf[s.taker(u)]; {
	case taker == nil || s.f.Op(u.user) == ir.OpLoad:
		return false
	case s.f.Op(u.user) == ir.OpStore:
		return u.operand == 1 && taker.inputs[0].pack == p
	case s.taker(u) != u.user:
		return taker.inputFrom(u.user) == p
	default:
		return taker.inputs[u.operand].pack == p
	}
}

func (p *pack) inputFrom(giver ir.Value) *pack {
	return p.inputs[slices.IndexFunc(p.inputs, func(input packInput) bool { return input.giver == giver })].pack
}

// weight returns about how often a pack is computed.
func (s *packFinder) weight(p *pack) float64 {
	weight := 1.0
	for loop := s.loops[slices.Max(p.members)]; loop != ir.None; loop = s.loops[loop] {
		weight *= loopWeight
	}
	return weight
}

func (s *packFinder) transposeCost(p *pack, t ir.Type) float64 {
	if t.Bits() < 32 || t.IsPtr() {
		return math.Inf(1)
	}
	return s.weight(p) * math.Log2(float64(len(p.members))) * float64(t.Bits()/32)
}

func (s *packFinder) packingCost(loose *pack) float64 {
	t, same, scalar := s.f.TypeOf(loose.members[0]), s.allSame(loose), s.allScalar(loose)
	switch {
	case same && scalar:
		return 0
	case scalar || same && t.Bits() == 32:
		return s.weight(loose) * 0.9
	}
	return s.transposeCost(loose, t)
}

func (*shapes) allSame(p *pack) bool { return slices.Min(p.members) == slices.Max(p.members) }

func (s *shapes) allScalar(p *pack) bool {
	return !slices.ContainsFunc(p.members, func(v ir.Value) bool { return !s.of[v].scalar() })
}
