package emulator

// This file turns the bytes at an address into an instruction: its operands,
// and the function that executes it, which is found by the instruction's name.

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

type instruction struct {
	address uint64
	bytes   []byte
	execute func(*processor, *instruction)

	operands   []operand // in Intel's order, without the mask or an immediate of a vector instruction
	imm        uint64
	size       int // of the operands, or of the longest vector
	mask       int // a mask register, or 0 for all lanes
	zeroing    bool
	broadcasts bool
	locked     bool

	checked   int // the last run in which memory held these bytes
	successor *instruction
}

type operandKind uint8

const (
	generalRegister operandKind = iota
	vectorRegister
	maskRegister
	memory
	immediate
)

type operand struct {
	kind   operandKind
	size   int
	number int // of a register

	// An address is displacement + base + index*scale.
	base, index  *operand
	scale        uint64
	displacement uint64 // or the value of an immediate
}

const (
	maxLength = 15
	pageSize  = 4096
)

func (in *instruction) String() string {
	inst, _ := x86asm.Decode(in.bytes, 64) // it has decoded before
	return x86asm.IntelSyntax(inst, in.address, nil)
}

func (in *instruction) isInMemory() bool {
	for i, b := range in.bytes {
		if *at[byte](in.address + uint64(i)) != b {
			return false
		}
	}
	return true
}

// disassemble reads past the end of a page only if the instruction does.
func disassemble(address uint64) (x86asm.Inst, []byte) {
	code := make([]byte, maxLength) // x86asm may not notice that a shorter slice ends early
	for _, length := range []uint64{min(maxLength, pageSize-address%pageSize), maxLength} {
		for i := range length {
			code[i] = *at[byte](address + i)
		}
		if inst, err := x86asm.Decode(code, 64); err == nil && inst.Op != 0 && inst.Len <= int(length) {
			return inst, code[:inst.Len]
		}
	}
	panic(fmt.Sprintf("cannot decode % x", code))
}

func decode(address uint64) *instruction {
	inst, bytes := disassemble(address)
	in := &instruction{
		address: address, bytes: bytes, operands: make([]operand, 0, 4),
		size: inst.DataSize / 8, zeroing: inst.Zeroing, broadcasts: inst.Broadcast,
	}
	for _, arg := range inst.Args {
		if arg != nil {
			in.operands = append(in.operands, in.operand(arg, &inst))
		}
	}
	name := strings.ToLower(inst.Op.String())
	if name[0] == 'v' {
		in.readVectorPrefix()
		in.execute = vectorInstruction(name)
	} else {
		in.locked = bytes[0] == byte(x86asm.PrefixLOCK) || name == "xchg"
		in.execute = scalarInstruction(name)
	}
	if in.execute == nil || inst.SAE {
		panic("cannot execute " + in.String())
	}
	return in
}

func (in *instruction) readVectorPrefix() {
	switch in.bytes[0] {
	case byte(x86asm.PrefixVEX2Bytes):
		in.size = 16 << (in.bytes[1] >> 2 & 1)
	case byte(x86asm.PrefixVEX3Bytes):
		in.size = 16 << (in.bytes[2] >> 2 & 1)
	case byte(x86asm.PrefixEVEX):
		in.size, in.mask = 16<<(in.bytes[3]>>5&3), int(in.bytes[3]&7)
	}
	if in.mask != 0 {
		in.operands = slices.Delete(in.operands, 1, 2)
	}
	if in.zeroing && (in.mask == 0 || in.operands[0].kind != vectorRegister) {
		panic("invalid zeroing in " + in.String())
	}
	if last := len(in.operands) - 1; last >= 0 && in.operands[last].kind == immediate {
		in.imm, in.operands = in.operands[last].displacement, in.operands[:last]
	}
}

func (in *instruction) operand(arg x86asm.Arg, inst *x86asm.Inst) operand {
	end := in.address + uint64(inst.Len)
	switch arg := arg.(type) {
	case x86asm.Reg:
		return *register(arg)
	case x86asm.Imm:
		return operand{kind: immediate, displacement: uint64(arg)}
	case x86asm.Rel:
		return operand{kind: immediate, displacement: end + uint64(arg)}
	}
	m := arg.(x86asm.Mem)
	o := operand{kind: memory, size: inst.MemBytes, scale: uint64(m.Scale), displacement: uint64(int32(m.Disp))}
	// After a VEX or EVEX prefix, x86asm leaves rip out.
	if m.Base == x86asm.RIP || m.Base == 0 && m.Scale == 0 {
		o.displacement += end
	} else if m.Base != 0 {
		o.base = register(m.Base)
	}
	if m.Index != 0 {
		o.index = register(m.Index)
	}
	return o
}

var registerFiles = [...]struct {
	first, last x86asm.Reg
	operand
}{
	{x86asm.AL, x86asm.BL, operand{kind: generalRegister, size: 1}},
	{x86asm.SPB, x86asm.R15B, operand{kind: generalRegister, size: 1, number: rsp}},
	{x86asm.AX, x86asm.R15W, operand{kind: generalRegister, size: 2}},
	{x86asm.EAX, x86asm.R15L, operand{kind: generalRegister, size: 4}},
	{x86asm.RAX, x86asm.R15, operand{kind: generalRegister, size: 8}},
	{x86asm.X0, x86asm.X31, operand{kind: vectorRegister, size: 16}},
	{x86asm.Y0, x86asm.Y31, operand{kind: vectorRegister, size: 32}},
	{x86asm.Z0, x86asm.Z31, operand{kind: vectorRegister, size: 64}},
	{x86asm.K0, x86asm.K7, operand{kind: maskRegister, size: 8}},
}

func register(r x86asm.Reg) *operand {
	for i := range registerFiles {
		if file := &registerFiles[i]; r >= file.first && r <= file.last {
			return &operand{kind: file.kind, size: file.size, number: file.number + int(r-file.first)}
		}
	}
	panic("cannot use register " + r.String())
}

// address leaves out a vector index.
func (p *processor) address(o *operand) uint64 {
	address := o.displacement
	if o.base != nil {
		address += p.general[o.base.number]
	}
	if o.index != nil && o.index.kind == generalRegister {
		address += p.general[o.index.number] * o.scale
	}
	return address
}

// read returns an operand that is no vector. An immediate comes sign-extended.
func (p *processor) read(o *operand) uint64 {
	switch o.kind {
	case generalRegister:
		return p.general[o.number] & ones(o.size)
	case maskRegister:
		return p.masks[o.number]
	case memory:
		return load(p.address(o), o.size)
	}
	return o.displacement
}

func (p *processor) write(o *operand, x uint64) {
	x &= ones(o.size)
	switch {
	case o.kind == memory:
		store(p.address(o), o.size, x)
	case o.kind == maskRegister:
		p.masks[o.number] = x
	case o.size < 4:
		p.general[o.number] = p.general[o.number]&^ones(o.size) | x
	default:
		p.general[o.number] = x
	}
}
