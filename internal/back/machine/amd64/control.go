package amd64

// This file selects for control flow. Each construct gets a label at its end, whose parameters are
// its results, and a loop gets one at its head. An arm that does nothing but leave needs no label:
//
//	%c = lts bool %i %n
//	if %c                              cmp %i %n
//	  continue %loop %i     becomes    branch if less to the head, with %i
//	else                               jump to the end
//	  break %loop
//
// A test is selected anew just before each branch or cmov, so the flags never need to be kept.

import (
	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// The labels of a construct.
const (
	endLabel   = 0
	innerLabel = 1 // the head of a loop, or the second arm of an if
)

func (s *selector) label(c ir.Value, which int) machine.Label {
	if s.labels[c][which] == 0 {
		s.labels[c][which] = s.out.NewLabel() + 1
	}
	return s.labels[c][which] - 1
}

// bareExit returns the break or continue that is all of an arm, or None.
func (s *selector) bareExit(start ir.Value) ir.Value {
	v := start + 1
	for s.Op(v).IsInert() {
		v++
	}
	if s.Op(v).IsExit() {
		return v
	}
	return ir.None
}

// shortcut returns the exit that an if can branch to directly, or None. Of two it takes the
// second, unless that only leaves the if itself, which falling through does for nothing.
func (s *selector) shortcut(c ir.Value) ir.Value {
	first, second := s.bareExit(c), s.bareExit(s.Else(c))
	if second == ir.None || first != ir.None && s.At(second).Target() == c {
		return first
	}
	return second
}

// isCold guesses that an arm is rarely run: it makes a call, as the library
// does for hard cases, or it is the slow way when not all lanes agree.
func (s *selector) isCold(c, start, stop ir.Value) bool {
	if s.bareExit(start) != ir.None {
		return false
	}
	for v := start + 1; v < stop; v = s.Next(v) {
		if s.Op(v) == ir.OpCall {
			return true
		}
	}
	return start != c && s.Op(s.At(c).Cond()) == ir.OpAllLanes
}

// list returns the registers of a jump's arguments or a label's parameters. Masks travel the right way up.
func (s *selector) list(values []ir.Value) [2]int32 {
	var regs []reg
	for _, v := range values {
		switch t := s.TypeOf(v); {
		case s.Op(v) == ir.OpUndef:
			regs = append(regs, make([]reg, s.halves(t))...)
		case t.IsBool() && t.IsVector():
			regs = append(regs, s.mask(v))
		default:
			p := s.pair(v)
			regs = append(regs, p[:s.halves(t)]...)
		}
	}
	return s.out.NewList(regs)
}

// place emits a label whose parameters are the values from first up to stop.
func (s *selector) place(op machine.Op, label machine.Label, first, stop ir.Value) {
	var params []ir.Value
	for v := first; v < stop; v++ {
		params = append(params, v)
	}
	s.emit(inst{Op: op, Label: label, List: s.list(params)})
}

// jump returns the instruction for an exit.
func (s *selector) jump(exit ir.Value) inst {
	in, which := s.At(exit), endLabel
	if in.Op == ir.OpContinue {
		which = innerLabel
	}
	return inst{Op: machine.OpJump, Label: s.label(in.Target(), which), List: s.list(s.Operands(exit))}
}

// switchSection moves to the section of the instruction after v.
func (s *selector) switchSection(v ir.Value) {
	s.emit(inst{Op: machine.OpSection, Imm: int32(s.context[v+1].section)})
}

func (s *selector) control(v ir.Value) {
	switch in := s.At(v); in.Op {
	case ir.OpIf:
		s.branch(v)
	case ir.OpElse:
		s.switchSection(v)
		if s.shortcut(in.Construct()) == ir.None {
			s.place(machine.OpLabel, s.label(in.Construct(), innerLabel), 0, 0)
		}
	case ir.OpLoop:
		s.emit(inst{Op: machine.OpJump, Label: s.label(v, innerLabel), List: s.list(s.Operands(v))})
		s.place(machine.OpLoop, s.label(v, innerLabel), v+1, s.Body(v))
	case ir.OpEnd:
		if s.Op(in.Construct()) == ir.OpLoop {
			s.emit(inst{Op: machine.OpLoopEnd})
		}
		s.switchSection(v)
		s.place(machine.OpLabel, s.label(in.Construct(), endLabel), v+1, s.Next(in.Construct()))
	case ir.OpBreak, ir.OpContinue:
		if !s.isShortcut(v) {
			s.emit(s.jump(v))
		}
	case ir.OpReturn, ir.OpUnreachable:
		s.emit(inst{Op: machine.OpReturn})
	}
}

// isShortcut reports whether an exit has been made part of its if's branch.
func (s *selector) isShortcut(exit ir.Value) bool {
	c := exit - 1
	for c > 0 && s.Op(c).IsInert() {
		c--
	}
	if s.Op(c) == ir.OpElse {
		c = s.At(c).Construct()
	}
	return s.Op(c) == ir.OpIf && s.shortcut(c) == exit
}

// branch selects for an if: it jumps to the shortcut or the second arm, and else falls into the other.
func (s *selector) branch(c ir.Value) {
	if table := s.tables[c]; table != nil {
		s.dispatch(table)
	}
	exit := s.shortcut(c)
	jumpsIf := exit != ir.None && exit < s.Else(c)
	branch := inst{Label: s.label(c, innerLabel)}
	if exit != ir.None {
		branch = s.jump(exit)
	}
	// A branch for each term costs less than joining them, unless some are hard to predict.
	terms := []ir.Value{s.At(c).Cond()}
	if s.At(c).IsLikely() || exit != ir.None && s.Op(s.At(exit).Target()) == ir.OpLoop {
		terms = s.termsOf(terms[0], jumpsIf)
	}
	for _, term := range terms {
		branch.Op, branch.Imm = machine.OpBranch, s.flags(term)^int32(bit(!jumpsIf))
		s.emit(branch)
	}

	// Control may have to cross to another section for the arm that it falls into.
	arm := c
	if exit != ir.None && exit < s.Else(c) {
		arm = s.Else(c)
	}
	if s.context[arm+1].section != s.context[c].section {
		crossing := s.out.NewLabel()
		s.emit(inst{Op: machine.OpJump, Label: crossing})
		s.switchSection(arm)
		s.place(machine.OpLabel, crossing, 0, 0)
	}
}

// termsOf returns truth values of which some has a value just when a condition does.
func (s *selector) termsOf(cond ir.Value, value bool) []ir.Value {
	if in := s.At(cond); value && s.absorbs(cond, ir.OpOr) || !value && s.absorbs(cond, ir.OpAnd) {
		return append(s.termsOf(in.Args[0], value), s.termsOf(in.Args[1], value)...)
	}
	return []ir.Value{cond}
}

// flags emits a test of a scalar truth value, and returns the condition that means true.
func (s *selector) flags(cond ir.Value) int32 {
	in := s.At(cond)
	switch {
	case in.Op == ir.OpXor && s.IsConst(in.Args[1], 1):
		return s.flags(in.Args[0]) ^ 1
	case (in.Op.IsCompare() || in.Op == ir.OpAnyLane || in.Op == ir.OpAllLanes) && s.nearby(cond):
		return s.test(cond)
	}
	x, y := cond, cond
	if s.absorbs(cond, ir.OpAnd) {
		x, y = in.Args[0], in.Args[1]
	}
	s.emit(inst{Op: opTEST, Size: 4, Src: sources(s.reg(x), s.reg(y))})
	return ccNE
}

// comparison is how an instruction is told to compare, with the operands as they stand or swapped.
type comparison struct{ plain, swapped int32 }

var conditions = [...]comparison{
	ir.OpEq: {ccE, ccE}, ir.OpNe: {ccNE, ccNE},
	ir.OpLtS: {ccL, ccG}, ir.OpLeS: {ccLE, ccGE}, ir.OpLtU: {ccB, ccA}, ir.OpLeU: {ccBE, ccAE},
}

// test is flags for a comparison or a test of lanes.
func (s *selector) test(cond ir.Value) int32 {
	in := s.At(cond)
	x, y := in.Args[0], in.Args[1]
	switch {
	case !in.Op.IsCompare():
		if s.inverted[x] { // any lane of the complement is not all lanes
			return s.testLanes(s.reg(x), in.Op == ir.OpAnyLane) ^ 1
		}
		return s.testLanes(s.reg(x), in.Op == ir.OpAllLanes)
	case s.TypeOf(x).IsFloat(): // it is in every lane, so any lane will do
		return s.testLanes(s.compareHalf(cond, 0, machine.None), false)
	}
	cc := conditions[in.Op].plain
	if _, ok := s.immediate(x); ok {
		x, y, cc = y, x, conditions[in.Op].swapped
	}
	switch n, isImmediate := s.immediate(y); {
	case isImmediate && s.branchesOnLoad(cond, x):
		s.branchLoad = x
		s.emit(inst{Op: opCMPI, Size: scalarSize(s.TypeOf(x)), Mem: s.address(s.At(x).Address()), Imm: n})
	case isImmediate:
		s.emit(inst{Op: opCMPI, Size: scalarSize(s.TypeOf(x)), Src: sources(s.reg(x)), Imm: n})
	default:
		s.emit(inst{Op: opCMP, Size: scalarSize(s.TypeOf(x)), Src: sources(s.reg(x), s.reg(y))})
	}
	return cc
}

// branchesOnLoad reports whether a load, its comparison and the if being selected follow each other, and serve nothing
// else. Then the comparison can read the memory itself, even if that is volatile, as it is in a poll for cancellation.
func (s *selector) branchesOnLoad(cond, load ir.Value) bool {
	return s.Op(s.at) == ir.OpIf && s.At(s.at).Cond() == cond && s.uses[cond] == 1 &&
		s.absorbs(load, ir.OpLoad) && s.TypeOf(load).Bits() >= 32 &&
		analysis.SkipInert(s.Func, load+1) == cond && analysis.SkipInert(s.Func, cond+1) == s.at
}

// testLanes is flags for whether any lane of a mask is set, or all are.
// Both instructions set the zero flag for no lane, and the carry for all.
func (s *selector) testLanes(mask reg, all bool) int32 {
	switch {
	case s.AVX512:
		s.emit(inst{Op: opKORTESTW + machine.Op(bit(s.isHalved)), Src: sources(mask, mask)})
	case all:
		s.emit(inst{Op: opVTESTPS, Size: s.size, Src: sources(mask, s.splat(ir.Bool, 1))})
	default:
		s.emit(inst{Op: opVTESTPS, Size: s.size, Src: sources(mask, mask)})
	}
	if all {
		return ccB
	}
	return ccNE
}
