package interp

import (
	"fmt"
	"math"

	"github.com/trefoil/trefoil/internal/ir"
)

// instruction works on registers, each of which holds one component, zero-extended.
type instruction struct {
	op      opcode
	irOp    ir.Op
	t, from uint8 // the scalar ir.Type of the result and of the first operand
	dst     register
	a, b, c register
	imm     uint64
}

type register = int32

type opcode uint8

const (
	opEval         opcode = iota // ir.Eval of irOp
	opEvalUnkindly               // see evalUnkindly

	// Short cuts for common cases of opEval. imm is the result's mask, and c
	// the number of bits above the first operand.

	opAdd
	opSub
	opMul
	opAnd
	opOr
	opXor
	opShl
	opShrS
	opShrU
	opEq
	opNe
	opLtS
	opLeS
	opLtU
	opLeU
	opTrunc
	opSExt
	opAdd32
	opSub32
	opMul32
	opDiv32
	opLt32
	opAdd64
	opSub64
	opMul64

	opSelect
	opMove
	opDeposit // dst = a | (b >> c & imm>>8) << imm&255
	opPtrAdd32
	opPickLane // of the imm registers from a on, the one that b names

	// Accesses are to a plus imm.

	opLoad8
	opLoad16
	opLoad32
	opLoad64
	opStore8
	opStore16
	opStore32
	opStore64
	opAtomic // from is the ir.AtomicKind

	opCheckBounds // of imm bytes at a, in the space c
	opInSpace     // c
	opFence
	opStray

	// Targets are in imm.

	opJump
	opJumpUnless
	opCall
	opReturn
	opUnreachable
	opBarrier
	opConverge // await the sub-group
	opShuffle  // likewise; the scheduler moves the data
)

var (
	loadsBySize  = [...]opcode{1: opLoad8, 2: opLoad16, 4: opLoad32, 8: opLoad64}
	storesBySize = [...]opcode{1: opStore8, 2: opStore16, 4: opStore32, 8: opStore64}
)

func (op opcode) accessesMemory() bool {
	switch op {
	case opLoad8, opLoad16, opLoad32, opLoad64, opStore8, opStore16, opStore32, opStore64, opAtomic:
		return true
	}
	return false
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func single(bits uint64) float32  { return math.Float32frombits(uint32(bits)) }
func singleBits(x float32) uint64 { return uint64(math.Float32bits(x)) }

// topAligned returns an operand as a signed number with its sign in bit 63.
func (in *instruction) topAligned(bits uint64) int64 { return int64(bits << (in.c & 63)) }

func (in *instruction) shiftCount(bits uint64) uint64 { return bits & uint64(63-in.c) & 63 }

// execute runs a work-item until it finishes or must wait, or its turn is over.
func (m *Machine) execute(it *workItem) state {
	code, r, pc := m.code, it.registers, it.pc
	for {
		in := &code[pc]
		pc++
		it.pc = pc
		a, b := r[in.a], r[in.b]
		switch in.op {
		case opEval:
			r[in.dst] = ir.Eval(in.irOp, ir.Type(in.t), ir.Type(in.from), a, b, r[in.c])
		case opEvalUnkindly:
			r[in.dst] = evalUnkindly(in.irOp, ir.Type(in.t), ir.Type(in.from), a, b)
		case opAdd:
			r[in.dst] = (a + b) & in.imm
		case opSub:
			r[in.dst] = (a - b) & in.imm
		case opMul:
			r[in.dst] = a * b & in.imm
		case opAnd:
			r[in.dst] = a & b
		case opOr:
			r[in.dst] = a | b
		case opXor:
			r[in.dst] = a ^ b
		case opShl:
			r[in.dst] = a << in.shiftCount(b) & in.imm
		case opShrS:
			r[in.dst] = uint64(in.topAligned(a)>>in.shiftCount(b)) >> (in.c & 63)
		case opShrU:
			r[in.dst] = a >> in.shiftCount(b)
		case opEq:
			r[in.dst] = truth(a == b)
		case opNe:
			r[in.dst] = truth(a != b)
		case opLtS:
			r[in.dst] = truth(in.topAligned(a) < in.topAligned(b))
		case opLeS:
			r[in.dst] = truth(in.topAligned(a) <= in.topAligned(b))
		case opLtU:
			r[in.dst] = truth(a < b)
		case opLeU:
			r[in.dst] = truth(a <= b)
		case opTrunc:
			r[in.dst] = a & in.imm
		case opSExt:
			r[in.dst] = uint64(in.topAligned(a)>>(in.c&63)) & in.imm
		case opAdd32:
			r[in.dst] = singleBits(single(a) + single(b))
		case opSub32:
			r[in.dst] = singleBits(single(a) - single(b))
		case opMul32:
			r[in.dst] = singleBits(single(a) * single(b))
		case opDiv32:
			r[in.dst] = singleBits(single(a) / single(b))
		case opLt32:
			r[in.dst] = truth(single(a) < single(b))
		case opAdd64:
			r[in.dst] = math.Float64bits(math.Float64frombits(a) + math.Float64frombits(b))
		case opSub64:
			r[in.dst] = math.Float64bits(math.Float64frombits(a) - math.Float64frombits(b))
		case opMul64:
			r[in.dst] = math.Float64bits(math.Float64frombits(a) * math.Float64frombits(b))
		case opSelect:
			r[in.dst] = b&-a | r[in.c]&(a-1)
		case opMove:
			r[in.dst] = a
		case opDeposit:
			r[in.dst] = a | b>>(in.c&63)&(in.imm>>8)<<(in.imm&63)
		case opPtrAdd32:
			r[in.dst] = a + uint64(int32(b))
		case opPickLane:
			r[in.dst] = r[in.a+register(b%in.imm)]
		case opLoad8:
			r[in.dst] = uint64(*at[uint8](a + in.imm))
		case opLoad16:
			r[in.dst] = uint64(*at[uint16](a + in.imm))
		case opLoad32:
			r[in.dst] = uint64(*at[uint32](a + in.imm))
		case opLoad64:
			r[in.dst] = *at[uint64](a + in.imm)
		case opStore8:
			*at[uint8](a + in.imm) = uint8(b)
		case opStore16:
			*at[uint16](a + in.imm) = uint16(b)
		case opStore32:
			*at[uint32](a + in.imm) = uint32(b)
		case opStore64:
			*at[uint64](a + in.imm) = b
		case opAtomic:
			r[in.dst] = atomicUpdate(ir.AtomicKind(in.from), ir.Type(in.t), a, b, r[in.c])
		case opCheckBounds:
			if !m.holds(it, ir.Space(in.c), a, in.imm) {
				panic(failure(fmt.Sprintf("invalid memory access: a store outside %s memory", ir.Space(in.c))))
			}
		case opInSpace:
			r[in.dst] = truth(m.holds(it, ir.Space(in.c), a, 0))
		case opStray:
			m.stray(int(in.imm), a, int32(b), [3]uint64(r[globalIDRegister:]))
		case opFence:
			m.fence.Add(1) // Go has no fence but a sequentially consistent update
		case opJump:
			m.poll()
			pc = int32(in.imm)
			if m.turns {
				m.jumps++
				if m.jumps > turnLength {
					it.pc = pc
					return runnable
				}
			}
		case opJumpUnless:
			if a == 0 {
				pc = int32(in.imm)
			}
		case opCall:
			m.poll()
			it.calls, pc = append(it.calls, pc), int32(in.imm)
		case opReturn:
			depth := len(it.calls) - 1
			if depth < 0 {
				return finished
			}
			it.calls, pc = it.calls[:depth], it.calls[depth]
		case opUnreachable:
			panic(failure("control reached code that was promised to be unreachable"))
		case opBarrier:
			return awaitsGroup
		case opConverge, opShuffle:
			return awaitsSubgroup
		}
	}
}
