package lower

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// JoinSubwords needs scalar arithmetic, and keeps vectors of bytes and half words as memory has them: several to
// a word. It starts at each store of such a vector, or run of like instructions, and follows its components back,
// four at a time, for as long as they are computed alike. It costs the instructions that it joins.
//
//	store %p (build (minu i8 %a.0 %b.0) ... (minu i8 %a.3 %b.3))   =>   store %p (subword i32 %a %b minu-of-bytes)
//
// C does such arithmetic in 32 bits. Here it has 8 or 16 wherever the result is the same: see quartets.go.
// The scalar instructions stay, for whatever else needs them.
func JoinSubwords(f *ir.Func) *ir.Func {
	if !slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return fillsWords(in.Type) }) {
		return f
	}
	j := newJoiner(f)
	for v := range f.Len() {
		if f.Op(v) == ir.OpStore && fillsWords(f.AccessType(v)) && f.Op(f.At(v).Stored()) == ir.OpBuild {
			j.seedStore(v)
		}
	}
	j.seedRuns()
	if len(j.order) == 0 {
		return f
	}
	for _, q := range j.order {
		if last := slices.Max(q.members[:]); f.Op(last).IsReceiver() && q.write == nil {
			j.received[f.At(last).Construct()] = append(j.received[f.At(last).Construct()], q)
		} else if !q.isLeaf {
			j.endingAt[last] = append(j.endingAt[last], q)
		}
	}
	j.Visit = j.visit
	return j.Run()
}

// fillsWords reports whether a type is a vector of narrow integers, whose components come in fours.
func fillsWords(t ir.Type) bool { return abi.IsNarrow(t) && t.Len()%4 == 0 }

// quartet is the low 8 or 16 bits of four values. With 8 it is one word. With 16 it is two: one for the first
// and third member, and one for the others, since masks and shifts get those from a word of bytes.
// A truth value becomes all ones or all zeros.
type quartet struct {
	quartetKey
	write  func() []ir.Value // nil for parameters and results
	words  []ir.Value
	isLeaf bool // it is put together from loaded words, or from its members
	gain   int  // in instructions
}

type quartetKey struct {
	members [4]ir.Value
	bits    int
}

type joiner struct {
	*ir.Rewriter
	f         *analysis.Func
	intervals []analysis.Interval
	quartets  map[quartetKey]*quartet
	order     []*quartet
	tried     []int  // by value: how many quartets it has been in
	isJoined  []bool // by value

	stored, endingAt, received map[ir.Value][]*quartet // by store, by last member, and by construct
	loaded                     map[ir.Value]ir.Value   // by load: the new one, of words
}

func newJoiner(f *ir.Func) *joiner {
	j := &joiner{Rewriter: ir.NewRewriter(f), f: analysis.Of(f), quartets: map[quartetKey]*quartet{}, loaded: map[ir.Value]ir.Value{}}
	j.stored, j.endingAt, j.received = map[ir.Value][]*quartet{}, map[ir.Value][]*quartet{}, map[ir.Value][]*quartet{}
	j.intervals, j.tried, j.isJoined = j.f.Intervals(), make([]int, f.Len()), make([]bool, f.Len())
	return j
}

// seed makes quartets of some components of a vector, and of all that they need, if that is a gain.
func (j *joiner) seed(components []ir.Value, isInMemoryOrder bool, gainEach int) (roots []*quartet) {
	before, bits, gain := len(j.order), j.f.TypeOf(components[0]).Bits(), 0
	for c := range slices.Chunk(components, 4) {
		members := [4]ir.Value(c)
		if bits == 16 && isInMemoryOrder {
			members[1], members[2] = members[2], members[1]
		}
		roots, gain = append(roots, j.quartetOf(members, bits)), gain+gainEach
	}
	for _, q := range j.order[before:] {
		gain += q.gain
	}
	if gain > 0 {
		for _, q := range j.order[before:] {
			for _, m := range q.members {
				j.isJoined[m] = true
			}
		}
		return roots
	}
	for _, q := range j.order[before:] {
		delete(j.quartets, q.quartetKey)
	}
	j.order = j.order[:before]
	return nil
}

func (j *joiner) seedStore(store ir.Value) {
	if roots := j.seed(j.f.Operands(j.f.At(store).Stored()), true, joiningCost); roots != nil {
		j.stored[store] = roots
	}
}

// seedRuns is for vectors that are never stored, such as one that is summed across. The arithmetic on a vector's components
// comes in a run, so it tries the last four like instructions of each. Their users must then take them out of words.
func (j *joiner) seedRuns() {
	const partingCost = 6
	f := j.f
	var run []ir.Value
	for v := f.Len() - 1; v > 0; v-- {
		in := f.At(v)
		if in.Op.IsInert() {
			continue
		}
		if len(run) > 0 && (in.Op != f.Op(run[0]) || in.Type != f.TypeOf(run[0])) {
			run = nil
		}
		if !in.Op.IsIntArithmetic() || !abi.IsNarrow(in.Type) || j.isJoined[v] {
			run = nil
			continue
		}
		run = slices.Insert(run, 0, v)
		if len(run) < 4 {
			continue
		}
		// Half words that come from bytes are in the other order.
		j.seed(run, !j.comesFromBytes(v), -partingCost)
		run = nil
	}
}

// comesFromBytes follows a value's later operands back to where they are loaded.
func (j *joiner) comesFromBytes(v ir.Value) bool {
	const maxSteps = 32
	for range maxSteps {
		switch op := j.f.Op(v); {
		case j.f.TypeOf(v) == ir.I8:
			return true
		case op.IsReceiver():
			j.f.EachSource(v, func(source ir.Value) { v = source })
		case op.IsLanewise() && j.f.Op(slices.Max(j.f.Operands(v))).IsFloating():
			v = j.f.At(v).Args[0]
		case op.IsLanewise():
			v = slices.Max(j.f.Operands(v))
		}
	}
	return false
}

func (j *joiner) quartetOf(members [4]ir.Value, bits int) *quartet {
	key := quartetKey{members, bits}
	if j.quartets[key] == nil {
		q := &quartet{quartetKey: key}
		j.quartets[key], j.order = q, append(j.order, q)
		j.plan(q)
	}
	return j.quartets[key]
}

// givenTo returns what an exit or a loop gives to a quartet of its receivers.
func (j *joiner) givenTo(q *quartet, giver ir.Value) *quartet {
	return j.quartetOf([4]ir.Value(ir.MapValues(q.members[:], func(m ir.Value) ir.Value { return j.f.Given(giver, m) })), q.bits)
}

func (j *joiner) wordsOf(q *quartet) []ir.Value {
	if q.words == nil || slices.ContainsFunc(q.words, func(word ir.Value) bool { return !j.Visible(word) }) {
		q.words = q.write()
	}
	return q.words
}

func (j *joiner) visit(v ir.Value) bool {
	switch in := j.f.At(v); {
	case in.Op.IsFloating():
		return false
	case in.Op == ir.OpLoad && fillsWords(in.Type):
		words := j.LoadLike(in, ir.I32.Vec(in.Type.Size()/4), j.Get(in.Address()), in.Align(), j.CheckOf(in))
		var components []ir.Value
		for bit := 0; bit < 8*in.Type.Size(); bit += in.Type.Bits() {
			components = append(components, j.Resize(j.BinaryInt(ir.OpShrU, j.Extract(words, bit/32), int64(bit%32)), in.Type.Elem(), false))
		}
		j.loaded[v] = words
		j.Set(v, j.Build(components...))
	case j.stored[v] != nil:
		var words []ir.Value
		for _, q := range j.stored[v] {
			words = append(words, j.wordsOf(q)...)
		}
		j.StoreLike(in, j.Get(in.Address()), j.Build(words...), in.Align(), j.CheckOf(in))
	case in.Op == ir.OpBreak:
		j.Break(j.Label(in.Target()), j.passed(v, in.Target(), ir.OpResult)...)
	case in.Op == ir.OpContinue:
		j.Continue(j.Label(in.Target()), j.passed(v, in.Target(), ir.OpParam)...)
	case in.Op.Opens():
		j.construct(v)
	default:
		j.Copy(v)
	}
	for _, q := range j.endingAt[v] {
		j.wordsOf(q)
		j.replaceMembers(q)
	}
	return true
}

// passed returns the operands of an exit or loop, and then the words for its target's parameters or results.
func (j *joiner) passed(giver, target ir.Value, kind ir.Op) []ir.Value {
	operands := slices.Clone(j.NewOperands(giver))
	for _, q := range j.received[target] {
		if j.f.Op(q.members[0]) == kind {
			operands = append(operands, j.wordsOf(j.givenTo(q, giver))...)
		}
	}
	return operands
}

func (j *joiner) construct(c ir.Value) {
	receive := func(kind ir.Op, words []ir.Value) {
		for _, q := range j.received[c] {
			if j.f.Op(q.members[0]) == kind && j.Reachable() {
				q.words, words = words[:q.bits/8], words[q.bits/8:]
				j.replaceMembers(q)
			}
		}
	}
	if j.f.Op(c) == ir.OpLoop {
		inits := j.passed(c, c, ir.OpParam)
		label := j.OpenLoop(c, inits)
		for i := range inits {
			inits[i] = j.Param(label, i)
		}
		receive(ir.OpParam, inits[len(j.f.Operands(c)):])
	} else {
		j.Open(c)
	}
	j.Regions(c)
	receive(ir.OpResult, j.SetResults(c, j.End()))
}

// replaceMembers makes later uses take the members from the words, so that their scalar code may die.
func (j *joiner) replaceMembers(q *quartet) {
	for i, m := range q.members {
		if t := j.f.TypeOf(m); t.Bits() == q.bits && j.f.Parent(m) == j.f.Parent(slices.Max(q.members[:])) {
			word, shift := q.placeOf(i)
			j.Set(m, j.Resize(j.BinaryInt(ir.OpShrU, q.words[word], int64(shift)), t, false))
		}
	}
}

// placeOf returns which word has a member, and at which bit.
func (q *quartet) placeOf(member int) (word, shift int) {
	if q.bits == 8 {
		return 0, 8 * member
	}
	return member % 2, member / 2 * 16
}

// assemble puts a quartet together from its members. Those that lie alike in a loaded word move together.
func (j *joiner) assemble(q *quartet) []ir.Value {
	type move struct {
		from     ir.Value
		to, left int
	}
	var moves []move
	masks := map[move]int64{}
	for i, m := range q.members {
		from, at := j.Resize(j.Get(m), ir.I32, j.f.TypeOf(m).IsBool()), 0
		if in := j.f.At(m); j.isLoaded(m) {
			bit := in.Component() * in.Type.Bits()
			from, at = j.Extract(j.loaded[in.Args[0]], bit/32), bit%32
		}
		word, shift := q.placeOf(i)
		how := move{from, word, shift - at}
		if masks[how] == 0 {
			moves = append(moves, how)
		}
		masks[how] |= (1<<q.bits - 1) << shift
	}
	words := slices.Repeat([]ir.Value{j.Int(ir.I32, 0)}, q.bits/8)
	for _, how := range moves {
		moved := j.BinaryInt(ir.OpShrU, j.BinaryInt(ir.OpShl, how.from, int64(max(how.left, 0))), int64(max(-how.left, 0)))
		words[how.to] = j.Binary(ir.OpOr, words[how.to], j.BinaryInt(ir.OpAnd, moved, masks[how]))
	}
	return words
}

// isLoaded reports whether a value is a component of a load that becomes one of words.
func (j *joiner) isLoaded(v ir.Value) bool {
	in := j.f.At(v)
	return in.Op == ir.OpExtract && j.f.Op(in.Args[0]) == ir.OpLoad && fillsWords(j.f.TypeOf(in.Args[0]))
}
