package machine

// This file is a toy target for the allocator's tests, and a parser for the text that text.go prints.

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The toy's registers. The allocator gets some of r1 to r8, and of v1 to v8.
const (
	r1 Reg = 1 + 8*iota
	v1
	arg
	sp
	pool
)

// toy has any instruction that a test names. Each may read its last Src from memory if its name is "add".
type toy struct{ ops []string }

func toyRegisters(count int) Registers {
	return Registers{
		Usable:    [numClasses]uint64{General: (1<<count - 1) << r1, Vector: (1<<count - 1) << v1},
		SpillSize: [numClasses]int32{General: 8, Vector: 32}, StackPointer: sp,
	}
}

func (t *toy) op(name string) Op {
	if op := slices.Index(opNames[:], name); op >= 0 {
		return Op(op)
	}
	if !slices.Contains(t.ops, name) {
		t.ops = append(t.ops, name)
	}
	return FirstTargetOp + Op(slices.Index(t.ops, name))
}

func (t *toy) OpName(op Op) string { return t.ops[op-FirstTargetOp] }

func (*toy) RegName(r Reg) string {
	switch {
	case r >= arg:
		return map[Reg]string{arg: "arg", sp: "sp", pool: "pool"}[r]
	case r >= v1:
		return fmt.Sprint("v", r-v1+1)
	}
	return fmt.Sprint("r", r-r1+1)
}

func (t *toy) Arrange(in *Inst, _ *Allocator) int {
	if t.OpName(in.Op) != "add" || in.Mem.Base != None {
		return -1
	}
	return slices.Index(in.Src[:], None) - 1
}

func (*toy) Emit(*Inst)         {}
func (*toy) SetSection(Section) {}
func (*toy) Move(_, _ Reg)      {}
func (*toy) Load(Reg, Mem)      {}
func (*toy) Store(Mem, Reg)     {}

// parser reads instructions into a function. It panics on bad text.
type parser struct {
	*toy
	f *Func
}

func number(digits string) int32 {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		panic(err)
	}
	return int32(n)
}

func (p parser) reg(word string) Reg {
	if word == "_" || word == "" {
		return None
	}
	if virtual, ok := strings.CutPrefix(word, "%"); ok {
		digits, class, hasClass := strings.Cut(virtual, ":")
		r := FirstVirtual + Reg(number(digits))
		for int(r) >= len(p.f.Values) {
			p.f.NewReg(General)
		}
		if hasClass {
			p.f.Values[r].Class = Class(slices.Index(classSuffixes[:], ":"+class))
		}
		return r
	}
	for r := r1; r <= pool; r++ {
		if p.RegName(r) == word {
			return r
		}
	}
	panic("there is no register " + word)
}

var addressPattern = regexp.MustCompile(`^\[([%\w]+)(?:\+([%\w]+)\*(\d))?([-+]\d+)\]$`)

func (p parser) mem(word string) Mem {
	parts := addressPattern.FindStringSubmatch(word)
	m := Mem{Base: p.reg(parts[1]), Index: p.reg(parts[2]), Disp: number(parts[4])}
	if m.Index != None {
		m.Scale = uint8(bits.TrailingZeros(uint(number(parts[3]))))
	}
	return m
}

func (p parser) inst(line string) (in Inst) {
	words := strings.Fields(line)
	if len(words) > 1 && words[1] == "=" {
		in.Dst, words = p.reg(words[0]), words[2:]
	}
	in.Op = p.op(words[0])
	var regs []Reg
	for _, word := range words[1:] {
		switch field, name, isNamed := strings.Cut(word, "="); {
		case isNamed:
			*map[string]*Reg{"tied": &in.Tied, "mask": &in.Mask, "temp": &in.Temp}[field] = p.reg(name)
		case word[0] == 'L':
			in.Label = Label(number(word[1:]))
			p.f.Labels = max(p.f.Labels, int(in.Label)+1)
		case word[0] == '#':
			in.Imm = number(word[1:])
		case word[0] == '[':
			in.Mem = p.mem(word)
		default:
			regs = append(regs, p.reg(word))
		}
	}
	if in.Op < FirstTargetOp {
		in.List = p.f.NewList(regs)
	} else {
		copy(in.Src[:], regs)
	}
	return in
}

// parse reads a function. A comment begins with a semicolon.
func (t *toy) parse(text string) *Func {
	p := parser{t, NewFunc(0)}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, ";")
		if strings.TrimSpace(line) == "" {
			continue
		}
		if in := p.inst(line); in.Op == t.op("const") {
			p.f.Values[in.Dst].Home = in.Mem
		} else {
			p.f.Insts = append(p.f.Insts, in)
		}
	}
	return p.f
}
