package amd64

// This file makes jump tables. The IR has no switch, but a tree of ifs that compare one integer with constants,
// and each level of that may be mispredicted. So before the tree comes one jump to the place where it would lead.
// The tree stays, for the values outside the table:
//
//	if x < 2 { if x == 0 { A } else { B } } else { C }    =>    dispatch x [a b c]; the tree, with the labels a, b and c
//
// To the allocator each place is the target of a branch, which takes no code of its own.

import (
	"encoding/binary"
	"slices"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

const (
	// opDispatch jumps through table Imm, if its operand is in range. It ruins Dst and Temp.
	opDispatch = numOps
	// ccPlace plus n is the condition of the branch that names the nth place of the last table.
	ccPlace = 16

	minPlaces  = 5
	maxEntries = 512
)

// jumpTable is one tree's table.
type jumpTable struct {
	subject ir.Value
	low     int64
	entries []int      // by the subject less low: an index into places
	places  []ir.Value // the instruction at which to go on
	// These are for the emitter.
	offset int32   // in the pool
	labels []int32 // by place
}

// caseTest is an if that compares a subject, plus a constant, with a constant.
type caseTest struct {
	inst, subject ir.Value
	added, limit  int64
	isLimitFirst  bool
}

// asCaseTest takes any if.
func (s *selector) asCaseTest(c ir.Value) (t caseTest, ok bool) {
	cond := s.At(s.At(c).Cond())
	if !cond.Op.IsCompare() || !s.TypeOf(cond.Args[0]).IsInt() {
		return t, false
	}
	t = caseTest{inst: c, isLimitFirst: s.Op(cond.Args[0]) == ir.OpConst}
	t.subject = cond.Args[bit(t.isLimitFirst)]
	limit, ok := s.immediate(cond.Args[bit(!t.isLimitFirst)])
	if sum := s.At(t.subject); sum.Op == ir.OpAdd && cond.Op.IsOrdering() && !cond.Op.IsSigned() { // a range of cases
		if added, isSmall := s.immediate(sum.Args[1]); isSmall {
			t.subject, t.added = sum.Args[0], int64(added)
		}
	}
	t.limit = int64(limit)
	return t, ok
}

// caseTestAt returns the test of a subject that comes next from a place, if jumping past it would leave out nothing else.
func (s *selector) caseTestAt(at, subject ir.Value) (caseTest, bool) {
	c := at
	for range 2 {
		if s.Op(c).IsPure() && s.uses[c] == 1 {
			c = analysis.SkipInert(s.Func, c+1)
		}
	}
	if s.Op(c) != ir.OpIf {
		return caseTest{}, false
	}
	t, ok := s.asCaseTest(c)
	for cond := s.At(c).Cond(); at < c; at = analysis.SkipInert(s.Func, at+1) {
		ok = ok && at != subject && (at == cond || cond > at && slices.Contains(s.Operands(cond), at))
	}
	return t, ok && t.subject == subject
}

// next returns where a test leads, one way.
func (s *selector) next(t caseTest, way bool) ir.Value {
	from, _ := analysis.Arm(s.Func, t.inst, way)
	at := analysis.SkipInert(s.Func, from)
	if s.Op(at) == ir.OpBreak && s.At(at).Target() == t.inst && s.NumResults(t.inst) == 0 {
		return analysis.SkipInert(s.Func, s.Next(t.inst))
	}
	return at
}

// findTable takes an if, and notes the table for the tree that it begins, if that is worth one.
func (s *selector) findTable(c ir.Value) {
	root, ok := s.asCaseTest(c)
	if !ok || s.isInTree[c] {
		return
	}
	tests, following := []caseTest{root}, map[ir.Value]caseTest{} // by the place before it
	low, high := root.limit-root.added, root.limit-root.added
	for i := 0; i < len(tests); i++ {
		t := tests[i]
		low, high = min(low, t.limit-t.added), max(high, t.limit-t.added)
		if t.added != 0 {
			low = min(low, -t.added)
		}
		for _, way := range [...]bool{true, false} {
			at := s.next(t, way)
			if inner, ok := s.caseTestAt(at, root.subject); ok && following[at].inst == ir.None && len(tests) < maxEntries {
				tests, following[at] = append(tests, inner), inner
			}
		}
	}
	if len(tests) < minPlaces-1 || high-low >= maxEntries || low != -int64(int32(-low)) {
		return
	}
	table, typ := &jumpTable{subject: root.subject, low: low}, s.TypeOf(root.subject)
	for n := low; n <= high; n++ {
		at := ir.None
		for t := root; t.inst != ir.None; t = following[at] {
			operands := [2]uint64{uint64(n+t.added) & typ.Mask(), uint64(t.limit) & typ.Mask()}
			x, y := operands[bit(t.isLimitFirst)], operands[bit(!t.isLimitFirst)]
			at = s.next(t, ir.Eval(s.Op(s.At(t.inst).Cond()), ir.Bool, typ, x, y, 0) != 0)
		}
		if !slices.Contains(table.places, at) {
			table.places = append(table.places, at)
		}
		table.entries = append(table.entries, slices.Index(table.places, at))
	}
	if len(table.places) < minPlaces {
		return
	}
	s.tables[c] = table
	for _, t := range tests {
		s.isInTree[t.inst] = true
	}
	for _, at := range table.places {
		if _, isPlaced := s.landings[at]; !isPlaced && !s.Op(at).IsExit() {
			s.landings[at] = s.out.NewLabel()
		}
	}
}

// dispatch comes before a tree's first branch.
func (s *selector) dispatch(t *jumpTable) {
	branches := make([]inst, len(t.places))
	for i, at := range t.places { // first, since their arguments may take instructions
		branches[i] = inst{Label: s.landings[at]}
		if s.Op(at).IsExit() {
			branches[i] = s.jump(at)
		}
		branches[i].Op, branches[i].Imm = machine.OpBranch, ccPlace+int32(i)
	}
	s.general(inst{
		Op: opDispatch, Size: scalarSize(s.TypeOf(t.subject)), Src: sources(s.reg(t.subject)),
		Temp: s.out.NewReg(machine.General), Imm: int32(len(s.pool.tables)),
	})
	s.pool.tables = append(s.pool.tables, t)
	for _, branch := range branches {
		s.emit(branch)
	}
}

// dispatch emits the jump. An entry is the distance of its place from the table.
func (e *emitter) dispatch(in *machine.Inst) {
	t, index, start := e.tables[in.Imm], in.Dst, in.Temp
	t.offset, t.labels, e.table = int32(ir.AlignUp(int64(len(e.constants)), 4)), make([]int32, len(t.places)), t
	e.constants = append(e.constants, make([]byte, int(t.offset)-len(e.constants)+4*len(t.entries))...)
	e.encode(machine.Inst{Op: opLEA, Size: in.Size, Dst: index, Mem: machine.Mem{Base: in.Src[0], Disp: int32(-t.low)}})
	e.encode(machine.Inst{Op: opCMPI, Size: in.Size, Src: sources(index), Imm: int32(len(t.entries))})
	e.bytes(0x70|ccAE, 0)
	skipped := e.here().offset
	e.encode(machine.Inst{Op: opLEA, Size: 8, Dst: start, Mem: machine.Mem{Base: pool, Disp: t.offset}})
	e.encode(machine.Inst{Op: opMOVSXD, Dst: index, Mem: machine.Mem{Base: start, Index: index, Scale: 2}})
	e.encode(machine.Inst{Op: opADD, Size: 8, Dst: index, Src: sources(start)})
	if number(index) >= 8 {
		e.bytes(0x41)
	}
	e.bytes(0xff, 0xe0|number(index)&7) // jmp index
	e.sections[e.section][skipped-1], e.lastLabel[e.section] = byte(e.here().offset-skipped), e.here().offset
}

// fillTables takes the pool, and a way to get a label's distance from its start.
func (e *emitter) fillTables(pool []byte, distance func(label int32) int32) {
	for _, t := range e.tables {
		for i := 0; t.labels != nil && i < len(t.entries); i++ { // one in unreachable code was never emitted
			binary.LittleEndian.PutUint32(pool[int(t.offset)+4*i:], uint32(distance(t.labels[t.entries[i]])-t.offset))
		}
	}
}
