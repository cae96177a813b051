package machine

// This file prints machine IR, for dumps, for the checker's messages and for tests:
//
//	%4:vector = vfmadd231ps.32 tied=%1 %2 [%3+%0*4+16] mask=%5
//	loop L1 %6 %7
//	branch L1 #5 %8 _
//
// A size follows the dot, and an immediate the #. A virtual register shows its class, unless that
// is General, where it is defined. An argument that may be any value is _.

import (
	"fmt"
	"strings"
)

// Namer gives the names of a target's operations and physical registers.
type Namer interface {
	OpName(op Op) string
	RegName(r Reg) string
}

var (
	opNames = [FirstTargetOp]string{
		OpLabel: "label", OpLoop: "loop", OpLoopEnd: "endloop", OpJump: "jump", OpBranch: "branch",
		OpSection: "section", OpCall: "call", OpReturn: "return",
	}
	classSuffixes = [numClasses]string{Vector: ":vector", Mask: ":mask"}
)

type printer struct {
	f     *Func
	names Namer
}

func (p printer) reg(r Reg) string {
	switch {
	case r == None:
		return "_"
	case r < FirstVirtual:
		return p.names.RegName(r)
	}
	return fmt.Sprint("%", r-FirstVirtual)
}

func (p printer) definition(r Reg) string { return p.reg(r) + classSuffixes[p.f.Values[r].Class] }

func (p printer) mem(m Mem) string {
	if m.Index == None {
		return fmt.Sprintf("[%s%+d]", p.reg(m.Base), m.Disp)
	}
	return fmt.Sprintf("[%s+%s*%d%+d]", p.reg(m.Base), p.reg(m.Index), 1<<m.Scale, m.Disp)
}

func (p printer) opName(op Op) string {
	if op < FirstTargetOp {
		return opNames[op]
	}
	return p.names.OpName(op)
}

func (p printer) inst(in *Inst) string {
	var text strings.Builder
	add := func(isPresent bool, parts ...any) {
		if isPresent {
			fmt.Fprint(&text, parts...)
		}
	}
	add(in.Dst != None, p.definition(in.Dst), " = ")
	text.WriteString(p.opName(in.Op))
	add(in.Size != 0, ".", in.Size)
	add(in.Op.IsLabel() || in.Op == OpJump || in.Op == OpBranch, " L", in.Label)
	add(in.Tied != None, " tied=", p.reg(in.Tied))
	for _, r := range in.Src {
		add(r != None, " ", p.reg(r))
	}
	add(in.Mem.Base != None, " ", p.mem(in.Mem))
	add(in.Mask != None, " mask=", p.reg(in.Mask))
	add(in.Temp != None, " temp=", p.definition(in.Temp))
	add(in.Flags != 0, " flags=", in.Flags)
	add(in.Imm != 0, " #", in.Imm)
	for _, r := range p.f.list(in) {
		add(in.Op.IsLabel(), " ", p.definition(r))
		add(!in.Op.IsLabel(), " ", p.reg(r))
	}
	return text.String()
}

// line indents all but labels and sections.
func (p printer) line(in *Inst) string {
	if in.Op.IsLabel() || in.Op == OpLoopEnd || in.Op == OpSection {
		return p.inst(in) + "\n"
	}
	return "  " + p.inst(in) + "\n"
}

// Text returns the function's constants and instructions, one to a line.
func (f *Func) Text(names Namer) string {
	p := printer{f, names}
	var text strings.Builder
	for r, value := range f.Values {
		if value.Home.Base != None {
			fmt.Fprintf(&text, "  %s = const %s\n", p.definition(Reg(r)), p.mem(value.Home))
		}
	}
	for i := range f.Insts {
		text.WriteString(p.line(&f.Insts[i]))
	}
	return text.String()
}

// AllocatedText returns what Allocate would give to an emitter, which is only asked to Arrange and for names.
func (f *Func) AllocatedText(registers Registers, target Emitter) string {
	scratch := *f // allocation adds labels
	l := &listing{Emitter: target, printer: printer{&scratch, target}}
	allocate(&scratch, registers, l)
	return strings.Join(l.lines, "")
}

// listing is an Emitter that prints.
type listing struct {
	Emitter
	printer
	lines   []string
	section Section
}

func (l *listing) Emit(in *Inst) {
	shown := *in
	shown.List = [2]int32{}
	l.lines = append(l.lines, l.line(&shown))
}

func (l *listing) SetSection(s Section) {
	if s != l.section {
		l.section = s
		l.Emit(&Inst{Op: OpSection, Imm: int32(s)})
	}
}

func (l *listing) Move(to, from Reg) {
	l.lines = append(l.lines, fmt.Sprintf("  %s = move %s\n", l.reg(to), l.reg(from)))
}

func (l *listing) Load(to Reg, from Mem) {
	l.lines = append(l.lines, fmt.Sprintf("  %s = reload %s\n", l.reg(to), l.mem(from)))
}

func (l *listing) Store(to Mem, from Reg) {
	l.lines = append(l.lines, fmt.Sprintf("  spill %s %s\n", l.reg(from), l.mem(to)))
}
