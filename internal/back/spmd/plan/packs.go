package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// When neighbouring work-items load neighbouring float4s, a cluster transposes
// them into a vector of xs, one of ys, and so on. Arithmetic that treats the
// components alike does not care which is where, so they can stay as memory
// has them. This file finds where that saves shuffles, after Larsen and
// Amarasinghe, "Exploiting Superword Level Parallelism" (2000).

// Pack is values that are the components of one thing. Unless it is loose, its
// first member holds all the components of the first few lanes, and so on.
type Pack struct {
	Members []ir.Value // or the stores
	// Loose values are computed as usual, and shuffled for a pack that uses them.
	IsLoose bool
	// IsReloaded says that they are loads of all that lies between one lane and the next. Loading that again beats shuffling.
	IsReloaded bool
	Inputs     []PackInput
	IsUnpacked bool // something wants the members as usual

	family           *Pack   // a tree of the packs that feed each other
	reloads, unpacks bool    // of the family too
	saving           float64 // of shuffles, by the family, at its root
}

// PackInput is what the members get as one of their operands, or from an exit or a loop.
type PackInput struct {
	giver ir.Value // None for an operand
	*Pack
}

func (p *Pack) root() *Pack {
	for p.family != nil {
		if p.family.family != nil {
			p.family = p.family.family
		}
		p = p.family
	}
	return p
}

func (p *Pack) join(other *Pack) {
	if a, b := p.root(), other.root(); a != b {
		b.family = a
	}
}

type packFinder struct {
	*Version
	packOf   []*Pack
	all      []*Pack
	users    [][]use    // by value, in order
	straight []ir.Value // by value: where its stretch of straight code begins; None if that is serial
}

type use struct {
	user    ir.Value
	operand int
}

// findPacks returns the pack of each value and store that is in one, or nil if
// there are none.
func (v *Version) findPacks() []*Pack {
	finder := packFinder{Version: v}
	for x, c := range v.Clusters {
		if c != nil && c.Members[0] == ir.Value(x) && v.isDense(c) {
			finder.seed(c)
		}
	}
	for i := 0; i < len(finder.all); i++ { // it grows meanwhile
		finder.findInputs(finder.all[i])
		finder.findUsers(finder.all[i])
	}
	for _, p := range finder.all {
		family := p.root()
		family.saving += finder.saving(p)
		family.reloads = family.reloads || slices.ContainsFunc(p.Inputs, func(input PackInput) bool { return input.IsReloaded })
		family.unpacks = family.unpacks || p.IsUnpacked && v.F.Op(p.Members[0]) != ir.OpLoad
		// In a data race two loads may differ. An index from one must not be used on the strength of a test of the other.
		if family.reloads && family.unpacks {
			family.saving = math.Inf(-1)
		}
	}
	for x, p := range finder.packOf {
		if p != nil && !(p.root().saving > 0) {
			finder.packOf[x] = nil
		}
	}
	return finder.packOf
}

// survey notes the users of each value, and where straight code begins: a pack cannot span a branch.
func (s *packFinder) survey() {
	f, n := s.F, s.F.Len()
	s.packOf, s.users, s.straight = make([]*Pack, n), make([][]use, n), make([]ir.Value, n)
	for v, start := ir.Value(1), ir.Value(1); v < n; v++ {
		in := f.At(v)
		if in.Op.IsBracket() {
			start = v
		}
		if c := s.F.Parent(v); c == ir.None || s.straight[c] != ir.None && !s.Serial[c] {
			s.straight[v] = start
		}
		for i, a := range f.Operands(v) {
			if s.Of[a].IsVector() {
				s.users[a] = append(s.users[a], use{v, i})
			}
		}
		if c := s.Clusters[v]; c != nil && in.Op == ir.OpLoad && in.IsChecked() {
			s.keepLoose(in.Check(), c.Members[0])
		}
		// These use a value that is not among their operands, so nothing would unpack it.
		if t := s.Tables[v]; t != nil {
			s.straight[t.Index] = ir.None
		}
		if c := s.Clusters[v]; c != nil && c.Indexed != nil {
			s.straight[c.Indexed.Element] = ir.None
		}
	}
}

// keepLoose keeps out of packs what is computed early, at a cluster's first load, and what that is computed from.
func (s *packFinder) keepLoose(v, place ir.Value) {
	if v > place && !s.F.Op(v).IsFloating() {
		for _, a := range s.F.Operands(v) {
			s.straight[a] = ir.None
			s.keepLoose(a, place)
		}
	}
}

// isDense reports whether a cluster, or nil, seems to move all that lies between one lane and the next.
func (v *Version) isDense(c *Cluster) bool {
	if c == nil {
		return false
	}
	address, size := v.AddressOf(c.Members[0])
	count := int(address.Stride / size)
	return !c.IsNarrow && address.Kind == shape.Affine && address.Stride%size == 0 && isTransposable(count) &&
		c.End-c.Low == size*int64(len(c.Members)) && len(c.Members)%count == 0
}

// seed makes packs of a dense cluster.
func (s *packFinder) seed(c *Cluster) {
	address, size := s.AddressOf(c.Members[0])
	if s.packOf == nil {
		s.survey()
	}
	inOrder := make([]ir.Value, len(c.Members))
	for _, member := range c.Members {
		_, offset := analysis.SplitOffset(s.F.Func, s.F.At(member).Args[0])
		t := s.F.AccessType(member)
		if t != s.F.AccessType(c.Members[0]) || t.IsPtr() || (offset-c.Low)%size != 0 || s.straight[member] == ir.None {
			return
		}
		inOrder[(offset-c.Low)/size] = member
	}
	if slices.Contains(inOrder, ir.None) {
		return
	}
	for members := range slices.Chunk(inOrder, int(address.Stride/size)) {
		s.add(members).join(s.packOf[inOrder[0]])
	}
}

func isTransposable(count int) bool {
	return count == 3 || count > 1 && count <= ir.MaxLen && count&(count-1) == 0
}

func (s *packFinder) add(members []ir.Value) *Pack {
	p := &Pack{Members: members}
	for _, member := range members {
		s.packOf[member] = p
	}
	s.all = append(s.all, p)
	return p
}

// packFor returns the pack of some values, which it makes if they are alike.
func (s *packFinder) packFor(values []ir.Value) *Pack {
	if p := s.packOf[values[0]]; p != nil && slices.Equal(p.Members, values) {
		return p
	}
	first := s.F.At(values[0])
	meets := (first.Op.IsReceiver()) && !s.Serial[first.Construct()]
	alike := (meets || first.Op.IsLanewise() || first.Op == ir.OpSelect) && s.straight[values[0]] != ir.None && !first.Type.IsPtr()
	for i, v := range values {
		in := s.F.At(v)
		alike = alike && in.Op == first.Op && in.Type == first.Type && in.Flags == first.Flags && s.straight[v] == s.straight[values[0]] &&
			s.F.TypeOf(in.Args[0]) == s.F.TypeOf(first.Args[0]) && s.Of[v].IsVector() && s.Of[v].Dims == s.Of[values[0]].Dims &&
			s.packOf[v] == nil && !slices.Contains(values[:i], v)
	}
	if !alike {
		return &Pack{Members: values, IsLoose: true}
	}
	return s.add(values)
}

// findInputs makes packs of what the members are computed from.
func (s *packFinder) findInputs(p *Pack) {
	f, first := s.F, s.F.At(p.Members[0])
	take := func(giver ir.Value, operand func(member ir.Value) ir.Value) {
		input := s.packFor(ir.MapValues(p.Members, operand))
		input.IsReloaded = input.IsLoose && s.canReload(input, cmp.Or(giver, slices.Min(p.Members)))
		p.Inputs = append(p.Inputs, PackInput{giver, input})
		if !input.IsLoose {
			p.join(input)
		}
	}
	takeFrom := func(giver ir.Value) {
		take(giver, func(member ir.Value) ir.Value { return f.Given(giver, member) })
	}
	switch first.Op {
	case ir.OpLoad:
	case ir.OpStore:
		take(ir.None, func(member ir.Value) ir.Value { return f.At(member).Args[1] })
	case ir.OpParam, ir.OpResult:
		for giver := range f.Givers(p.Members[0]) {
			takeFrom(giver)
		}
	default:
		for i := range first.Op.Arity() {
			take(ir.None, func(member ir.Value) ir.Value { return f.At(member).Args[i] })
		}
	}
}

// canReload reports whether a loose pack is loads that follow each other in memory, and would give the same at a later place.
func (s *packFinder) canReload(loose *Pack, place ir.Value) bool {
	const maxDistance = 2000
	f, first := s.F.Func, slices.Min(loose.Members)
	if f.Op(loose.Members[0]) != ir.OpLoad || f.Op(place) == ir.OpStore || s.straight[first] == ir.None ||
		place-first > maxDistance || analysis.Writes(f, first, place) {
		return false
	}
	address, size := s.AddressOf(loose.Members[0])
	base, start := analysis.SplitOffset(f, f.At(loose.Members[0]).Address())
	for i, member := range loose.Members {
		in := f.At(member)
		if in.Op != ir.OpLoad || in.IsChecked() || in.IsVolatile() || s.straight[member] != s.straight[place-1] || member > place {
			return false
		}
		if other, offset := analysis.SplitOffset(f, in.Address()); other != base || offset != start+int64(i)*size {
			return false
		}
	}
	return address.Kind == shape.Affine && address.Stride == size*int64(len(loose.Members)) && size >= 4 && !f.TypeOf(first).IsPtr()
}

// taker returns the value that a use goes into.
func (s *packFinder) taker(u use) ir.Value {
	if op := s.F.Op(u.user); op.IsExit() || op == ir.OpLoop {
		return s.F.Receiver(u.user, u.operand)
	}
	return u.user
}

// findUsers tries the first users of the members as a pack, then the second,
// and so on: that is how arithmetic on short vectors was split.
func (s *packFinder) findUsers(p *Pack) {
	for n := 0; !slices.ContainsFunc(p.Members, func(member ir.Value) bool { return len(s.users[member]) <= n }); n++ {
		s.packFor(ir.MapValues(p.Members, func(member ir.Value) ir.Value { return s.taker(s.users[member][n]) }))
	}
}

// saving estimates the shuffles that a pack saves, which is minus infinity if it cannot be had.
func (s *packFinder) saving(p *Pack) (saving float64) {
	f, first, last := s.F, slices.Min(p.Members), slices.Max(p.Members)
	if f.Op(first) == ir.OpLoad || f.Op(first) == ir.OpStore {
		saving = s.transposeCost(p, f.AccessType(first))
	}
	for _, input := range p.Inputs {
		if !input.IsLoose {
			continue
		}
		// Stores and exits have all their operands at hand; arithmetic needs them at its first member.
		isLate := func(v ir.Value) bool { return v > first && !f.Op(v).IsFloating() }
		if f.Op(first) != ir.OpStore && input.giver == ir.None && slices.ContainsFunc(input.Members, isLate) {
			return math.Inf(-1)
		}
		saving -= s.packingCost(input.Pack)
	}
	for _, member := range p.Members {
		for _, u := range s.users[member] {
			if s.isPackedUse(p, u) {
				continue
			}
			p.IsUnpacked = true
			if s.whenUsed(u) < last && f.Op(first) != ir.OpLoad {
				return math.Inf(-1)
			}
		}
	}
	if p.IsUnpacked {
		saving -= s.transposeCost(p, f.TypeOf(first))
	}
	return saving
}

// whenUsed returns the earliest place at which a use may need its value.
func (s *packFinder) whenUsed(u use) ir.Value {
	if taker := s.packOf[u.user]; taker != nil && s.F.Op(u.user).IsPure() {
		return slices.Min(taker.Members)
	}
	return u.user
}

func (s *packFinder) isPackedUse(p *Pack, u use) bool {
	switch taker := s.packOf[s.taker(u)]; {
	case taker == nil || s.F.Op(u.user) == ir.OpLoad:
		return false
	case s.F.Op(u.user) == ir.OpStore:
		return u.operand == 1 && taker.Inputs[0].Pack == p
	case s.taker(u) != u.user:
		return taker.InputFrom(u.user) == p
	default:
		return taker.Inputs[u.operand].Pack == p
	}
}

// InputFrom returns what a pack of parameters or results gets from a loop or an exit.
func (p *Pack) InputFrom(giver ir.Value) *Pack {
	return p.Inputs[slices.IndexFunc(p.Inputs, func(input PackInput) bool { return input.giver == giver })].Pack
}

// weight returns about how often a pack is computed.
func (s *packFinder) weight(p *Pack) float64 {
	weight := 1.0
	for loop := s.F.Loop(slices.Max(p.Members)); loop != ir.None; loop = s.F.Loop(loop) {
		weight *= loopTrips
	}
	return weight
}

func (s *packFinder) transposeCost(p *Pack, t ir.Type) float64 {
	if t.Bits() < 32 || t.IsPtr() {
		return math.Inf(1)
	}
	return s.weight(p) * math.Log2(float64(len(p.Members))) * float64(t.Bits()/32)
}

func (s *packFinder) packingCost(loose *Pack) float64 {
	t, same, scalar := s.F.TypeOf(loose.Members[0]), loose.AllSame(), s.AllScalar(loose)
	switch {
	case loose.IsReloaded: // as good as a pack of loads
		return -s.transposeCost(loose, t)
	case same && scalar:
		return 0
	case scalar || same && t.Bits() == 32:
		return s.weight(loose) * 0.9
	}
	return s.transposeCost(loose, t)
}

// AllSame reports whether the members are one value.
func (p *Pack) AllSame() bool { return slices.Min(p.Members) == slices.Max(p.Members) }

// AllScalar reports whether each member is the same in all lanes.
func (v *Version) AllScalar(p *Pack) bool {
	return !slices.ContainsFunc(p.Members, func(member ir.Value) bool { return !v.Of[member].IsScalar() })
}

// PackOf returns the pack that a value or store is in, or nil.
func (v *Version) PackOf(x ir.Value) *Pack {
	if v.packs == nil {
		return nil
	}
	return v.packs[x]
}
