package amd64

// This file turns one instruction on physical registers into bytes, as its row of the table says:
//
//	prefix (legacy, VEX or EVEX)   opcode   ModRM   SIB   displacement   immediate
//
// It takes the shorter VEX prefix where the row has both, unless the instruction uses
// what only EVEX can say: 64 bytes, a mask, a broadcast, or a register past the 16th.

import (
	"encoding/binary"

	"github.com/trefoil/trefoil/internal/back/machine"
)

// Physical registers.
const (
	rax machine.Reg = 1 + iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi

	zmm0 = rax + 16
	k0   = zmm0 + 32
	// pool, as a base, makes the displacement an offset into the constant pool.
	pool = k0 + 8
)

// Flags of an instruction.
const (
	flagBroadcast = 1 << iota // the memory operand is one lane
	flagZeroing               // lanes outside the mask become zero
	flagLock
)

// Conditions, as the encoding numbers them. Flipping the low bit negates one.
const (
	ccB  = 0x2
	ccAE = 0x3
	ccE  = 0x4
	ccNE = 0x5
	ccBE = 0x6
	ccA  = 0x7
	ccL  = 0xc
	ccGE = 0xd
	ccLE = 0xe
	ccG  = 0xf
)

// number returns a register's number within its file; 0 for None.
func number(r machine.Reg) byte {
	switch {
	case r >= k0:
		return byte(r - k0)
	case r >= zmm0:
		return byte(r - zmm0)
	case r >= rax:
		return byte(r - rax)
	}
	return 0
}

func (o operand) of(in *machine.Inst) machine.Reg {
	switch o {
	case dst:
		return in.Dst
	case src0, src1, src2:
		return in.Src[o-src0]
	}
	return machine.None
}

func bit(truth bool) byte {
	if truth {
		return 1
	}
	return 0
}

// fields are the numbers that an instruction's prefix and ModRM byte hold.
type fields struct {
	reg, vvvv, rm, index byte // rm is the base for a memory operand
	prefix, opcodeMap    byte
	w                    bool
}

// encode appends an instruction on physical registers. If it refers to the
// pool, poolField is where its 32-bit displacement lies, holding the offset
// into the pool less the bytes from the field to the instruction's end; else 0.
func encode(code []byte, in *machine.Inst) (_ []byte, poolField int) {
	r := &table[in.Op]
	f := fields{
		reg: byte(r.code>>24) | number(r.layout.reg.of(in)), vvvv: number(r.layout.vvvv.of(in)), rm: number(r.layout.rm.of(in)),
		prefix: byte(r.code >> 16), opcodeMap: byte(r.code >> 8),
		w: r.traits&w1 != 0 || r.traits&sizedW != 0 && in.Size == 8,
	}
	inMemory := in.Mem.Base != machine.None
	if inMemory {
		f.index = number(in.Mem.Index)
		f.rm = number(in.Mem.Base)
		if in.Mem.Base == pool {
			f.rm = 0
		}
	}
	opcode, immediate := byte(r.code), 0
	switch {
	case r.traits&shrinks != 0 && in.Imm == int32(int8(in.Imm)):
		opcode, immediate = opcode+2, 1
	case r.traits&imm32 != 0:
		immediate = 4
	case r.traits&imm8 != 0 || r.layout.is4 != noOperand:
		immediate = 1
	case r.traits&withCC != 0:
		opcode += byte(in.Imm)
	}

	scale := int32(1)
	switch {
	case r.traits&legacy != 0:
		code = appendLegacyPrefix(code, in, r, f)
	case r.traits&vex != 0 && in.Size < 64 && in.Mask == machine.None && in.Flags&flagBroadcast == 0 && f.reg|f.vvvv|f.rm|f.index < 16:
		code = appendVEX(code, f, in.Size == 32 || r.traits&l1 != 0)
	case r.traits&evex != 0:
		f.w = f.w || r.traits&evexW1 != 0
		code, scale = appendEVEX(code, in, f), r.memorySize(in, f.w)
	default:
		panic("amd64: " + r.name + " has no EVEX form")
	}
	code = append(code, opcode)

	switch {
	case r.layout.rm == noOperand:
	case !inMemory:
		code = append(code, 0xc0|f.reg&7<<3|f.rm&7)
	case in.Mem.Base == pool: // relative to the next instruction
		code = append(code, f.reg&7<<3|5)
		poolField = len(code)
		code = binary.LittleEndian.AppendUint32(code, uint32(in.Mem.Disp-4-int32(immediate)))
	default:
		code = appendAddress(code, f, in.Mem, scale)
	}
	switch {
	case r.layout.is4 != noOperand:
		code = append(code, number(r.layout.is4.of(in))<<4)
	case immediate == 1:
		code = append(code, byte(in.Imm))
	case immediate == 4:
		code = binary.LittleEndian.AppendUint32(code, uint32(in.Imm))
	}
	return code, poolField
}

func appendLegacyPrefix(code []byte, in *machine.Inst, r *row, f fields) []byte {
	if in.Flags&flagLock != 0 {
		code = append(code, 0xf0)
	}
	if in.Size == 2 {
		code = append(code, 0x66)
	}
	if f.prefix != 0 {
		code = append(code, f.prefix)
	}
	// Without a REX prefix, byte registers 4 to 7 would be ah to bh.
	if rex := bit(f.w)<<3 | f.reg>>3<<2 | f.index>>3<<1 | f.rm>>3; rex != 0 || r.traits&byteReg != 0 && f.reg|f.rm >= 4 {
		code = append(code, 0x40|rex)
	}
	if f.opcodeMap != 0 {
		code = append(code, 0x0f)
	}
	return code
}

// pp returns the two bits that stand for a mandatory prefix.
func (f fields) pp() byte {
	switch f.prefix {
	case 0x66:
		return 1
	case 0xf3:
		return 2
	case 0xf2:
		return 3
	}
	return 0
}

// appendVEX appends the two-byte prefix if that can hold the fields, and else the three-byte one.
func appendVEX(code []byte, f fields, long bool) []byte {
	last := ^f.vvvv&15<<3 | bit(long)<<2 | f.pp()
	if f.opcodeMap == 1 && !f.w && f.rm|f.index < 8 {
		return append(code, 0xc5, ^f.reg>>3<<7|last)
	}
	return append(code, 0xc4, ^(f.reg>>3<<2|f.index>>3<<1|f.rm>>3)<<5|f.opcodeMap, bit(f.w)<<7|last)
}

func appendEVEX(code []byte, in *machine.Inst, f fields) []byte {
	// X extends the index, or a register in rm; V' extends vvvv, or a vector index.
	x := f.index >> 3 & 1
	if in.Mem.Base == machine.None {
		x = f.rm >> 4
	}
	return append(code, 0x62,
		^(f.reg>>3&1<<3|x<<2|f.rm>>3&1<<1|f.reg>>4)<<4|f.opcodeMap,
		bit(f.w)<<7|^f.vvvv&15<<3|4|f.pp(),
		bit(in.Flags&flagZeroing != 0)<<7|in.Size/32<<5|bit(in.Flags&flagBroadcast != 0)<<4|^(f.vvvv|f.index)>>4&1<<3|number(in.Mask))
}

// memorySize returns the unit of an 8-bit displacement under EVEX.
func (r *row) memorySize(in *machine.Inst, w bool) int32 {
	switch {
	case r.traits&memLane != 0 || in.Flags&flagBroadcast != 0:
		return 4 << bit(w)
	case r.traits&memHalf != 0:
		return int32(in.Size / 2)
	case r.traits&memQuarter != 0:
		return int32(in.Size / 4)
	case r.traits&mem16 != 0:
		return 16
	}
	return int32(in.Size)
}

// appendAddress appends ModRM, SIB and the displacement. An 8-bit displacement counts in units of scale.
func appendAddress(code []byte, f fields, m machine.Mem, scale int32) []byte {
	short := m.Disp / scale
	mod := byte(2)
	if m.Disp == 0 && f.rm&7 != 5 { // for rbp and r13, "no displacement" means something else
		mod = 0
	} else if m.Disp%scale == 0 && short == int32(int8(short)) {
		mod = 1
	}
	switch head := mod<<6 | f.reg&7<<3; {
	case m.Index != machine.None:
		code = append(code, head|4, m.Scale<<6|f.index&7<<3|f.rm&7)
	case f.rm&7 == 4: // for rsp and r12, the number means that a SIB byte follows
		code = append(code, head|4, 0x24)
	default:
		code = append(code, head|f.rm&7)
	}
	switch mod {
	case 1:
		code = append(code, byte(short))
	case 2:
		code = binary.LittleEndian.AppendUint32(code, uint32(m.Disp))
	}
	return code
}
