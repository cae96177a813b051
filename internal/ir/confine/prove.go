package confine

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// test is how a site is confined. A test by offset always does, and one by index where suitsIndex says so.
type test uint8

const (
	proved   test = iota
	byIndex       // one comparison of its subscript's index, in 32 bits
	byOffset      // of its offset in bytes, in 64
)

// prover finds the cheapest test for each site, from the intervals that analysis.Bounds gives for a launch.
type prover struct {
	*survey
	provers []*functionProver // callers first
	inputs  []input           // that some interval depends on
	launch  *Launch           // nil stands for any
	tests   []test
	given   []test // that the sites have anyway, or nil
}

// functionProver is the analysis.Client for one function.
type functionProver struct {
	*prover
	*function
	bounds *analysis.Bounds
	passed map[ir.Value][]analysis.Interval // by call: the arguments
	// What all the calls of it have in common, by parameter.
	isCalled bool
	numbers  []analysis.Interval
	rooms    []room
}

func newProver(s *survey) *prover {
	p := &prover{survey: s, tests: make([]test, len(s.sites))}
	for _, f := range slices.Backward(s.functions) {
		fp := &functionProver{prover: p, function: f, passed: map[ir.Value][]analysis.Interval{}}
		fp.numbers, fp.rooms = make([]analysis.Interval, len(f.Params)), make([]room, len(f.Params))
		visits, questions := slices.Clone(f.calls), []ir.Value{}
		for _, at := range s.sites[f.firstSite:f.endSite] {
			visits, questions = append(visits, at.inst), append(questions, at.place)
		}
		for _, call := range f.calls {
			questions = append(questions, slices.DeleteFunc(slices.Clone(f.Operands(call)), func(a ir.Value) bool { return !isScalarPlace(f.TypeOf(a)) })...)
		}
		fp.bounds = f.NewBounds(fp, visits, questions)
		p.provers = append(p.provers, fp)
	}
	for kernel, v := p.provers[0], ir.None; v < kernel.Len(); v++ {
		if !kernel.bounds.IsWanted(v) {
			continue
		}
		if in, ok := kernel.inputAt(v); ok && !slices.Contains(p.inputs, in) {
			p.inputs = append(p.inputs, in)
		}
	}
	return p
}

func isScalarPlace(t ir.Type) bool { return t.IsPtr() || t.IsInt() && !t.IsVector() }

// prove returns the test for each site, which is at least any that is given. The slice is good until the next call.
func (p *prover) prove(l *Launch, given []test) []test {
	p.launch, p.given = l, given
	clear(p.tests)
	copy(p.tests, given) // a site that cannot be reached is not visited
	for _, f := range p.provers {
		f.isCalled = f.index == p.kernel
	}
	for _, f := range p.provers {
		if f.isCalled {
			clear(f.passed)
			f.bounds.Run()
			f.tellCallees()
		}
	}
	p.launch = nil
	return p.tests
}

// appendFacts appends all of a launch that a proof depends on.
func (p *prover) appendFacts(facts []uint64, l *Launch) []uint64 {
	facts = append(append(append(append(facts, l.Global[:]...), l.Local[:]...), l.Offset[:]...), uint64(l.Dims), uint64(l.SubgroupSize))
	for _, in := range p.inputs {
		facts = append(facts, in.of(l))
	}
	for _, o := range p.objects {
		if o.isSizedByLaunch() {
			arg, e := &l.Args[o.index], l.Args[o.index].Extents
			facts = append(facts, arg.Size, arg.Before<<1|truth(arg.IsReadOnly), uint64(e[0])<<32|uint64(e[1]), uint64(e[2])<<32|uint64(e[3]))
		}
	}
	return facts
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// input is an integer that the host passes: a parameter, a part of one, or the size of an image.
type input struct {
	param, offset, size int
	isExtent            bool
}

func (in input) of(l *Launch) uint64 {
	var bytes [8]byte
	switch arg := &l.Args[in.param]; {
	case in.isExtent:
		return uint64(arg.Extents[in.offset])
	case arg.Bytes != nil:
		copy(bytes[:in.size], arg.Bytes[in.offset:])
		return binary.LittleEndian.Uint64(bytes[:])
	default:
		return arg.Word >> (8 * in.offset) & ir.IntType(8*in.size).Mask()
	}
}

// inputAt returns the input that a value of the kernel is, if it is one.
func (f *functionProver) inputAt(v ir.Value) (input, bool) {
	in := f.At(v)
	if f.index != f.kernel || !in.Type.IsInt() || in.Type.IsVector() {
		return input{}, false
	}
	size, offset := in.Type.Size(), 0
	if in.Op == ir.OpExtract {
		offset, in = size*in.Component(), f.At(in.Args[0])
	}
	if in.Op == ir.OpArg {
		return input{param: in.ArgIndex(), offset: offset, size: size}, true
	}
	if in.Op != ir.OpLoad {
		return input{}, false
	}
	base, at := analysis.SplitOffset(f.Func.Func, in.Address())
	switch root := f.At(base); root.Op {
	case ir.OpArg:
		p := &f.Kernel.Params[root.ArgIndex()]
		isInside := p.Kind == ir.ParamStruct && at >= 0 && at <= p.Layout.Size-int64(in.Type.Size())
		return input{param: root.ArgIndex(), offset: int(at) + offset, size: size}, isInside
	case ir.OpImageData:
		axis := (int(at) + offset - int(unsafe.Offsetof(ir.ImageDescriptor{}.Width))) / 4
		if image := f.At(root.Args[0]); image.Op == ir.OpArg && size == 4 && axis >= 0 && axis < int(ir.AxisWrites) {
			return input{param: image.ArgIndex(), offset: axis, isExtent: true}, true
		}
	}
	return input{}, false
}

// Given implements analysis.Client.
func (f *functionProver) Given(v ir.Value) analysis.Interval {
	in := f.At(v)
	if given, ok := f.inputAt(v); ok && f.launch != nil {
		return analysis.Exactly(int64(given.of(f.launch)))
	}
	switch {
	case in.Op == ir.OpIntToPtr: // it may have an origin, and be anywhere from that
	case in.Type.IsPtr():
		return analysis.Exactly(0)
	case in.Op == ir.OpWorkItem:
		return f.launch.answers(in.Query())
	case in.Op == ir.OpArg && f.index != f.kernel && in.Type.IsInt():
		return f.numbers[in.ArgIndex()]
	case in.Op == ir.OpLoad && in.Type.IsInt():
		return f.tableEntries(in)
	}
	return analysis.Whole(in.Type)
}

// answers returns what work-items may be told of their launch.
func (l *Launch) answers(q ir.Query, dim int) analysis.Interval {
	const largest = 1 << 61
	if l == nil || max(l.Global[dim], l.Offset[dim]) > largest {
		return analysis.Whole(ir.I64)
	}
	global, local, offset := int64(l.Global[dim]), int64(l.Local[dim]), int64(l.Offset[dim])
	switch q {
	case ir.GlobalID:
		return analysis.Between(offset, offset+global-1)
	case ir.LocalID:
		return analysis.Between(0, min(local, global)-1)
	case ir.GroupID:
		return analysis.Between(0, (global-1)/local)
	case ir.GlobalSize:
		return analysis.Exactly(global)
	case ir.LocalSize:
		return analysis.Exactly(min(local, global)).Join(analysis.Exactly((global-1)%local + 1))
	case ir.EnqueuedLocalSize:
		return analysis.Exactly(local)
	case ir.NumGroups:
		return analysis.Exactly((global-1)/local + 1)
	case ir.GlobalOffset:
		return analysis.Exactly(offset)
	case ir.WorkDim:
		return analysis.Exactly(int64(l.Dims))
	}
	return analysis.Exactly(int64(l.SubgroupSize))
}

// maxTableEntries bounds the part of a constant table that each proof reads.
const maxTableEntries = 256

// tableEntries returns what a load may give, if it is from a small constant table, such as one of neighbours' offsets.
func (f *functionProver) tableEntries(load *ir.Inst) analysis.Interval {
	all, origins, size := analysis.Whole(load.Type), f.origins[load.Address()], int64(load.Type.Size())
	if len(origins) != 1 || !origins[0].isObject() || f.objects[origins[0]].op != ir.OpGlobalAddr {
		return all
	}
	g, at := f.module.Globals[f.objects[origins[0]].index], f.bounds.Of(load.Address())
	step := max(at.Step, 1)
	if g.Space != ir.Constant || len(g.Relocs) > 0 || !at.IsWithin(0, g.Size-size) || (at.Max-at.Min)/step >= maxTableEntries {
		return all
	}
	found := analysis.Nothing
	for offset := at.Min; offset <= at.Max; offset += step {
		var bytes [8]byte
		copy(bytes[:size], g.Init[min(offset, int64(len(g.Init))):])
		found = found.Join(analysis.Exactly(load.Type.Signed(binary.LittleEndian.Uint64(bytes[:]))))
	}
	return found
}

// HaveOneObject implements analysis.Client.
func (f *functionProver) HaveOneObject(p, q ir.Value) bool {
	origins := f.origins[p]
	if len(origins) != 1 || !slices.Equal(origins, f.origins[q]) {
		return false
	}
	// A parameter that may be outside its object may be anywhere, so offsets from it may wrap round.
	r := f.roomOf(origins[0])
	return r.low <= r.high
}

// Visit implements analysis.Client.
func (f *functionProver) Visit(v ir.Value) bool {
	isProved := f.Op(v) != ir.OpCall || f.byIndex[f.At(v).Callee()] == nil || f.visitCall(v)
	for i, end := f.sitesAt(f.function, v); i < end; i++ {
		least := proved
		if f.given != nil {
			least = f.given[i]
		}
		f.tests[i] = f.testFor(&f.sites[i], least)
		isProved = isProved && f.tests[i] == proved
	}
	return isProved
}

func (f *functionProver) visitCall(call ir.Value) (isSettled bool) {
	passed := f.passed[call][:0]
	isSettled = true
	for _, a := range f.Operands(call) {
		x := analysis.Nothing
		if isScalarPlace(f.TypeOf(a)) {
			x = f.bounds.Of(a).Signed(f.TypeOf(a))
		}
		passed, isSettled = append(passed, x), isSettled && !f.TypeOf(a).IsPtr()
	}
	f.passed[call] = passed
	return isSettled
}

// tellCallees makes what each function may assume of its parameters hold for this one's calls of it.
func (f *functionProver) tellCallees() {
	for call, passed := range f.passed {
		callee := f.provers[slices.IndexFunc(f.provers, func(g *functionProver) bool { return g.index == f.At(call).Callee() })]
		for i, a := range f.Operands(call) {
			if !callee.isCalled {
				callee.numbers[i], callee.rooms[i] = analysis.Nothing, room{math.MinInt64, math.MaxInt64, true}
			}
			callee.numbers[i] = callee.numbers[i].Join(passed[i])
			for _, from := range f.origins[a] {
				callee.rooms[i] = callee.rooms[i].shared(f.roomOf(from).around(passed[i]))
			}
		}
		callee.isCalled = true
	}
}

// around returns the room that a pointer has at all of some offsets.
func (r room) around(offsets analysis.Interval) room {
	if offsets.IsEmpty() {
		return r
	}
	if !offsets.IsWithin(r.low, r.high) {
		return noRoom
	}
	return room{r.low - offsets.Min, r.high - offsets.Max, r.isWritable}
}

// isNear reports whether some offsets take a pointer no further from its object than ir.MaxDrift, or than it was.
func (r room) isNear(offsets analysis.Interval) bool {
	return offsets.IsWithin(0, 0) || r.low <= 0 && r.high >= 0 && offsets.IsWithin(r.low-ir.MaxDrift, r.high+ir.MaxDrift)
}

func (r room) shared(other room) room {
	return room{max(r.low, other.low), min(r.high, other.high), r.isWritable && other.isWritable}
}

func (f *functionProver) roomOf(from origin) room {
	switch {
	case from.isObject():
		return f.objects[from].roomIn(f.launch)
	case from.isParam():
		return f.rooms[from.param()]
	}
	return noRoom
}

func (f *functionProver) testFor(at *site, least test) test {
	x := f.bounds.Of(at.place)
	if at.kind == assertion {
		if least == proved && x.IsWithin(1, 1) {
			return proved
		}
		return byOffset
	}
	if at.kind == coordinate {
		if least == proved && f.launch != nil && x.Signed(ir.I32).IsWithin(0, int64(f.launch.Args[f.objects[at.image].index].Extents[at.axis%ir.AxisWrites])-1) {
			return proved
		}
		return byIndex
	}
	mayStray := func(from origin) bool {
		if at.kind == passing {
			return from != null && !f.roomOf(from).isNear(x)
		}
		if at.kind == escaping && !from.isObject() && !from.isParam() {
			return false
		}
		r := f.roomOf(from)
		return !x.IsWithin(r.low, r.high-at.bytes) || at.kind == writing && !r.isWritable
	}
	switch {
	case least == proved && !slices.ContainsFunc(f.origins[at.place], mayStray):
		return proved
	case least <= byIndex && at.kind.canBeTested() && f.suitsIndex(at):
		return byIndex
	}
	return byOffset
}

// suitsIndex reports whether the low 32 bits of a site's index tell if it is in range.
func (f *functionProver) suitsIndex(at *site) bool {
	x := f.subscriptOf(f.function, at)
	if x == nil {
		return false
	}
	o := f.objects[f.origins[at.place][0]]
	r := o.roomIn(f.launch)
	length := r.high / x.scale
	if o.isSizedByLaunch() && f.launch == nil || r.low != 0 || r.high%x.scale != 0 || length > math.MaxInt32 || at.kind == writing && !r.isWritable {
		return false
	}
	index := analysis.Exactly(x.constant)
	for _, t := range x.terms {
		index = index.Plus(f.bounds.Of(t.value).Signed(f.TypeOf(t.value)).Times(analysis.Exactly(t.factor)))
	}
	// Any other number with the low bits of a valid index is 2^32 above or below it.
	return index.IsWithin(length-1<<32, 1<<32-1)
}
