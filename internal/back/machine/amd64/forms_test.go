package amd64

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/back/machine"
)

// operandsOf returns a row's operands in Intel's order.
func operandsOf(op machine.Op) []operand {
	l := table[op].layout
	switch {
	case op == opMFENCE:
		return nil
	case op == opTEST:
		return []operand{src1, src0}
	case op == opXADD || op == opXCHG:
		return []operand{memory, dst}
	case isIndexed(op) && l == maskedIn:
		return []operand{dst, memory, src0}
	case l == maskedOut:
		return []operand{memory, src1, src0}
	case l == store:
		return []operand{memory, src0}
	}
	order := []operand{l.reg, l.vvvv, l.rm, l.is4}
	slices.Sort(order)
	return slices.DeleteFunc(order, func(o operand) bool { return o == noOperand })
}

func isIndexed(op machine.Op) bool {
	return strings.Contains(table[op].name, "gather") || strings.Contains(table[op].name, "scatter")
}

func isVector(op machine.Op) bool { return table[op].name[0] == 'v' }

// classOf returns an operand's register file, from the manual rather than from the table.
func classOf(op machine.Op, o operand) machine.Class {
	switch op {
	case opKMOVWFromGPR, opVMOVD, opVMOVQ, opVPBROADCASTDFromGPR, opVPBROADCASTQFromGPR:
		if o != dst {
			return machine.General
		}
	case opKMOVWToGPR, opKMOVBToGPR, opVMOVDOut, opVMOVQOut, opVMOVMSKPS:
		if o == dst {
			return machine.General
		}
	case opVPTESTMD, opVPCMPDK, opVPCMPQK, opVPCMPUDK, opVPCMPUQK, opVCMPPSK, opVCMPPDK:
		if o == dst {
			return machine.Mask
		}
	}
	switch table[op].name[0] {
	case 'v':
		return machine.Vector
	case 'k':
		return machine.Mask
	}
	return machine.General
}

// sizesOf returns the values of Size with which an instruction exists.
func sizesOf(op machine.Op, avx512 bool) []uint8 {
	sizes := []uint8{16, 32, 64}
	switch op {
	case opMOVSt:
		return []uint8{2, 4, 8}
	case opVMOVD, opVMOVQ, opVMOVDOut, opVMOVQOut:
		return sizes[:1]
	case opVBROADCASTSD, opVINSERT128, opVEXTRACT128, opVPERM2F128, opVPERMD, opVPERMQ:
		sizes = sizes[1:]
	case opVINSERT256, opVEXTRACT256:
		sizes = sizes[2:]
	}
	switch traits := table[op].traits; {
	case traits&sizedW != 0:
		return []uint8{4, 8}
	case !isVector(op):
		return []uint8{0}
	case !avx512:
		return sizes[:len(sizes)-1]
	}
	return sizes
}

// former makes random instances of instructions.
type former struct {
	*rand.Rand
	avx512   bool
	generals []machine.Reg
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func registerRange(first machine.Reg, count int) []machine.Reg {
	all := make([]machine.Reg, count)
	for i := range all {
		all[i] = first + machine.Reg(i)
	}
	return all
}

// exists reports whether an instruction belongs to the former's instruction set.
func (f *former) exists(op machine.Op) bool {
	return f.avx512 || table[op].traits&(legacy|vex) != 0 && table[op].name[0] != 'k'
}

// instance returns an instruction with random operands, which differ where they must.
func (f *former) instance(op machine.Op) machine.Inst {
	r := &table[op]
	wide := r.traits&evex != 0 && f.avx512 && (r.traits&vex == 0 || f.IntN(4) > 0)
	in := machine.Inst{Op: op, Size: pick(f.Rand, sizesOf(op, wide)...)}
	vectors := registerRange(zmm0, 16+16*int(bit(wide)))
	register := func(class machine.Class) machine.Reg {
		r := pick(f.Rand, [][]machine.Reg{f.generals, vectors, registerRange(k0, 8)}[class]...)
		if isIndexed(op) {
			vectors = slices.DeleteFunc(vectors, func(v machine.Reg) bool { return v == r })
		}
		return r
	}
	for _, o := range operandsOf(op) {
		switch {
		case o == r.layout.rm && (o == memory || r.traits&regOnly == 0 && f.IntN(2) == 0):
			in.Mem = f.address()
		case o == dst:
			in.Dst = register(classOf(op, o))
		case !wide || !isIndexed(op) || r.layout == store:
			in.Src[o-src0] = register(classOf(op, o))
		}
	}
	inMemory := in.Mem.Base != machine.None
	if isIndexed(op) {
		in.Mem.Index = register(machine.Vector)
	}
	if wide && (isIndexed(op) || r.traits&merges != 0 && f.IntN(2) == 0) {
		in.Mask = k0 + 1 + machine.Reg(f.IntN(7))
		if in.Dst >= zmm0 && in.Dst < k0 && !isIndexed(op) && f.IntN(2) == 0 {
			in.Flags |= flagZeroing
		}
	}
	if wide && inMemory && r.traits&broadcasts != 0 && f.IntN(2) == 0 {
		in.Flags |= flagBroadcast
	}
	if slices.Contains([]machine.Op{opADDSt, opADDISt, opXADD, opCMPXCHG}, op) && f.IntN(2) == 0 {
		in.Flags |= flagLock
	}
	switch {
	case r.traits&imm32 != 0:
		in.Imm = pick(f.Rand, 0, 1, -1, 127, 128, -128, -129, 1<<31-1, -1<<31, f.Int32())
	case r.traits&imm8 != 0:
		in.Imm = f.Int32N(pick[int32](f.Rand, 8, 64, 256))
	case r.traits&withCC != 0:
		in.Imm = pick[int32](f.Rand, ccB, ccAE, ccE, ccNE, ccBE, ccA, ccL, ccGE, ccLE, ccG)
	}
	return in
}

// address favours the displacements where one encoding gives way to another.
func (f *former) address() machine.Mem {
	m := machine.Mem{Base: pick(f.Rand, f.generals...)}
	m.Disp = pick[int32](f.Rand, 0, 1, -1, 3, 127, 128, -128, -129) << f.IntN(7)
	if index := pick(f.Rand, f.generals...); index != rsp && index != m.Base && f.IntN(2) == 0 {
		m.Index, m.Scale = index, uint8(f.IntN(4))
	}
	return m
}
