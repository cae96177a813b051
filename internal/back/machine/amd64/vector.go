package amd64

// This file selects for arithmetic on vectors and on scalar floats. Most operations are one
// instruction for each register of the value, which the table direct gives. Under AVX-512, bitwise
// operations on up to three values are gathered into one instruction, which takes their truth table:
//
//	%t = and i32x16 %a %b     becomes     %r = vpternlogd %a %b %c #0x6a
//	%r = xor i32x16 %t %c

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
)

// vector emits an instruction on whole vector registers.
func (s *selector) vector(op machine.Op, src ...reg) reg { return s.vectorImm(op, 0, src...) }

func (s *selector) vectorImm(op machine.Op, imm int32, src ...reg) reg {
	return s.result(machine.Vector, inst{Op: op, Size: s.size, Src: sources(src...), Imm: imm})
}

func (s *selector) eachHalf(t ir.Type, do func(h int) reg) (out pair) {
	for h := range s.halves(t) {
		out[h] = do(h)
	}
	return out
}

// direct gives the instruction, for 32-bit lanes, of operations that are just that.
var direct = [...]machine.Op{
	ir.OpAdd: opVPADDD, ir.OpSub: opVPSUBD, ir.OpMul: opVPMULLD, ir.OpAbs: opVPABSD, ir.OpClz: opVPLZCNTD,
	ir.OpShl: opVPSLLVD, ir.OpShrS: opVPSRAVD, ir.OpShrU: opVPSRLVD, ir.OpRotl: opVPROLVD,
	ir.OpMinS: opVPMINSD, ir.OpMinU: opVPMINUD, ir.OpMaxS: opVPMAXSD, ir.OpMaxU: opVPMAXUD,
	ir.OpFAdd: opVADDPS, ir.OpFSub: opVSUBPS, ir.OpFMul: opVMULPS, ir.OpFDiv: opVDIVPS, ir.OpSqrt: opVSQRTPS,
	ir.OpPtrAdd: opVPADDD,
}

// withImmediate gives the instruction, for 32-bit lanes, of a shift by a constant.
var withImmediate = [...]machine.Op{ir.OpShl: opVPSLLDI, ir.OpShrS: opVPSRADI, ir.OpShrU: opVPSRLDI, ir.OpRotl: opVPROLDI}

// bitwise has instructions that serve lanes of any width.
var bitwise = [...]machine.Op{ir.OpAnd: opVPAND, ir.OpOr: opVPOR, ir.OpXor: opVPXOR}

// subwords gives the instruction for bytes, or for a product the one before that for half words.
var subwords = [...]machine.Op{
	ir.SubwordAdd: opVPADDB, ir.SubwordSub: opVPSUBB, ir.SubwordMul: opVPMULLW - 1, ir.SubwordMulHiU: opVPMULHUW - 1,
	ir.SubwordMinS: opVPMINSB, ir.SubwordMinU: opVPMINUB, ir.SubwordMaxS: opVPMAXSB, ir.SubwordMaxU: opVPMAXUB,
	ir.SubwordAddSatS: opVPADDSB, ir.SubwordAddSatU: opVPADDUSB, ir.SubwordSubSatS: opVPSUBSB, ir.SubwordSubSatU: opVPSUBUSB,
}

// roundingModes are those of vroundps.
var roundingModes = [...]int32{ir.OpRint: 0, ir.OpFloor: 1, ir.OpCeil: 2, ir.OpFTrunc: 3}

// lanewise applies an instruction to each register of one or two values.
func (s *selector) lanewise(op machine.Op, imm int32, operands ...ir.Value) pair {
	last := len(operands) - 1
	if table[op].traits&commutes != 0 && s.foldableLoad(operands[0], op) != ir.None {
		operands = []ir.Value{operands[1], operands[0]}
	}
	return s.eachHalf(s.TypeOf(operands[0]), func(h int) reg {
		out := inst{Op: op, Size: s.size, Imm: imm}
		if last == 1 {
			out.Src[0] = s.pair(operands[0])[h]
		}
		s.lastOperand(&out, last, operands[last], h)
		return s.result(machine.Vector, out)
	})
}

func (s *selector) withConstant(op machine.Op, x ir.Value, bits uint64) pair {
	t := s.TypeOf(x)
	return s.eachHalf(t, func(h int) reg { return s.vector(op, s.pair(x)[h], s.splat(t, bits)) })
}

// vectorOp selects for an instruction whose result is in vector registers, and is no mask.
func (s *selector) vectorOp(v ir.Value) pair {
	in := s.At(v)
	x, y, t := in.Args[0], in.Args[1], in.Type
	switch in.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return s.logic(v)
	case ir.OpShl, ir.OpShrS, ir.OpShrU, ir.OpRotl:
		if n, ok := s.ConstBits(y); ok {
			return s.eachHalf(t, func(h int) reg { return s.shift(in.Op, t, s.pair(x)[h], int32(n)) })
		}
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		if t.Bits() == 64 && !s.AVX512 {
			less, a, b := ir.Ordering(in.Op.IsSigned(), false), s.pair(x), s.pair(y)
			if in.Op == ir.OpMaxS || in.Op == ir.OpMaxU {
				a, b = b, a
			}
			return s.eachHalf(t, func(h int) reg { return s.blend(s.compareInts(less, t, s.pair(x)[h], s.pair(y)[h]), t, a[h], b[h]) })
		}
	case ir.OpMulHiS:
		return pair{s.mulHi(opVPMULDQ, x, y)}
	case ir.OpMulHiU:
		return pair{s.mulHi(opVPMULUDQ, x, y)}
	case ir.OpMulWideU:
		return s.lanewise(opVPMULUDQ, 0, x, y)
	case ir.OpSubword:
		kind := ir.Subword(s.At(in.Args[2]).Bits())
		return s.lanewise(subwords[kind&^ir.SubwordHalves]+machine.Op(kind&ir.SubwordHalves), 0, x, y)
	case ir.OpFNeg:
		return s.withConstant(opVPXOR, x, t.SignBit())
	case ir.OpFAbs:
		return s.withConstant(opVPAND, x, t.SignBit()-1)
	case ir.OpFma:
		return s.fma(x, y, in.Args[2])
	case ir.OpFMin, ir.OpFMax:
		return s.minMax(in)
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRint:
		const quiet = 8 // raise no exception for an inexact result
		return s.lanewise(opVROUNDPS+wide(t), quiet|roundingModes[in.Op], x)
	case ir.OpRsqrtEstimate:
		if s.AVX512 {
			return s.lanewise(opVRSQRT14PS, 0, x)
		}
		return s.lanewise(opVRSQRTPS, 0, x)
	case ir.OpSelect:
		return s.selectOp(in)
	case ir.OpShuffle:
		return pair{s.shuffle(s.reg(x), s.reg(y), func(i int) int {
			lane, _ := s.ConstLane(in.Args[2], i)
			return int(lane)
		})}
	case ir.OpPermute:
		return pair{s.vector(opVPERMD, s.reg(y), s.reg(x))}
	}
	if int(in.Op) < len(direct) && direct[in.Op] != 0 {
		return s.lanewise(direct[in.Op]+wide(t), 0, s.Operands(v)...)
	}
	return s.conversion(v)
}

// shift shifts or rotates by a constant. AVX2 has no rotation, but one by whole bytes is a shuffle.
func (s *selector) shift(op ir.Op, t ir.Type, x reg, n int32) reg {
	if size := t.Elem().Size(); op == ir.OpRotl && !s.AVX512 && n%8 == 0 {
		return s.shuffleBytes(x, func(i int) int { return i&-size + (i-int(n)/8)&(size-1) })
	}
	if op == ir.OpRotl && !s.AVX512 {
		return s.vector(opVPOR, s.shift(ir.OpShl, t, x, n), s.shift(ir.OpShrU, t, x, int32(t.Bits())-n))
	}
	return s.vectorImm(withImmediate[op]+wide(t), n, x)
}

// mulHi takes two multiplications, since op gives the 64-bit products of the even lanes only.
func (s *selector) mulHi(op machine.Op, x, y ir.Value) reg {
	oddLanes := func(v ir.Value) reg {
		if s.Op(v) == ir.OpConst || s.Op(v) == ir.OpSplat {
			return s.reg(v)
		}
		return s.vectorImm(opVPSRLQI, 32, s.reg(v))
	}
	even, odd := s.vector(op, s.reg(x), s.reg(y)), s.vector(op, oddLanes(x), oddLanes(y))
	if s.AVX512 {
		return s.shuffle(even, odd, func(i int) int { return i | 1 + i%2*s.lanes() })
	}
	return s.vectorImm(opVPBLENDD, 0xaa, s.vectorImm(opVPSRLQI, 32, even), odd)
}

// withoutNegation returns the operand of a negation, which is free in an FMA.
func (s *selector) withoutNegation(v ir.Value, signs *int, sign int) ir.Value {
	if s.Op(v) == ir.OpFNeg && s.nearby(v) {
		*signs ^= sign
		return s.At(v).Args[0]
	}
	return v
}

// fma puts last an operand that can be read from memory. The emitter chooses which one to overwrite: see arrangeFMA.
func (s *selector) fma(x, y, addend ir.Value) pair {
	t, signs := s.TypeOf(x), 0
	x, y = s.withoutNegation(x, &signs, negateProduct), s.withoutNegation(y, &signs, negateProduct)
	addend = s.withoutNegation(addend, &signs, negateAddend)
	op := fmaOp(fma231, signs, int(wide(t)))
	switch {
	case s.foldableLoad(x, op) != ir.None:
		x, y = y, x
	case s.foldableLoad(y, op) == ir.None && s.foldableLoad(addend, op) != ir.None:
		op, y, addend = fmaOp(fma213, signs, int(wide(t))), addend, y
	}
	return s.eachHalf(t, func(h int) reg {
		out := inst{Op: op, Size: s.size, Tied: s.pair(addend)[h], Src: sources(s.pair(x)[h])}
		s.lastOperand(&out, 1, y, h)
		return s.result(machine.Vector, out)
	})
}

// minMax corrects the processor's instruction, which gives its second operand if either is NaN.
func (s *selector) minMax(in *ir.Inst) pair {
	x, y, t := in.Args[0], in.Args[1], in.Type
	op := opVMINPS + wide(t)
	if in.Op == ir.OpFMax {
		op = opVMAXPS + wide(t)
	}
	number := func(v ir.Value) (float64, bool) {
		bits, ok := s.ConstBits(v)
		return t.Float(bits), ok && !math.IsNaN(t.Float(bits))
	}
	if _, ok := number(y); ok || in.Flags&ir.FlagFinite != 0 {
		return s.lanewise(op, 0, x, y)
	}
	if c, ok := number(x); ok && c != 0 { // for zero, swapping would change which sign wins
		return s.lanewise(op, 0, y, x)
	}
	const unordered = 3
	test := opVCMPPS
	if s.AVX512 {
		test = opVCMPPSK
	}
	return s.eachHalf(t, func(h int) reg {
		a, b := s.pair(x)[h], s.pair(y)[h]
		isNaN := s.result(s.classOf(ir.Bool.Vec(2)), inst{Op: test + wide(t), Size: s.size, Src: sources(b, b), Imm: unordered})
		return s.blend(isNaN, t, a, s.vector(op, a, b))
	})
}

// selectOp selects for cond ? yes : no. Where that is x < y ? x : y, it is exactly what vminps does.
func (s *selector) selectOp(in *ir.Inst) pair {
	cond, yes, no := s.At(in.Args[0]), in.Args[1], in.Args[2]
	if cond.Op == ir.OpFLt && !s.FlushDenormals { // or vminps would flush what a select must only copy
		switch [2]ir.Value(cond.Args[:2]) {
		case [2]ir.Value{yes, no}:
			return s.lanewise(opVMINPS+wide(in.Type), 0, yes, no)
		case [2]ir.Value{no, yes}:
			return s.lanewise(opVMAXPS+wide(in.Type), 0, yes, no)
		}
	}
	var arms [2]pair
	for i, arm := range [...]ir.Value{yes, no} {
		if !s.IsConst(arm, 0) {
			arms[i] = s.pair(arm)
		}
	}
	return s.choose(in.Args[0], in.Type, arms[0], arms[1])
}

func (s *selector) logic(v ir.Value) pair {
	in := s.At(v)
	x, y := in.Args[0], in.Args[1]
	if s.AVX512 {
		// Take in as much of both operands as can be, or if that has too many leaves, one level of either.
		for _, depth := range [...][2]int{{3, 3}, {1, 0}, {0, 1}} {
			tree := logicTree{selector: s}
			truth := combine(in.Op, tree.truthTable(x, depth[0]), tree.truthTable(y, depth[1]))
			if tree.absorbed && len(tree.leaves) <= 3 {
				return tree.emit(in.Type, truth)
			}
		}
	}
	for range 2 {
		if not := s.At(x); in.Op == ir.OpAnd && s.absorbs(x, ir.OpXor) && s.IsConst(not.Args[1], -1) {
			return s.lanewise(opVPANDN, 0, not.Args[0], y)
		}
		x, y = y, x
	}
	return s.lanewise(bitwise[in.Op], 0, x, y)
}

// logicTree is bitwise operations being gathered into one of ternary logic.
type logicTree struct {
	*selector
	leaves   []ir.Value
	absorbed bool
}

func combine(op ir.Op, x, y uint8) uint8 {
	return uint8(ir.Eval(op, ir.I8, ir.I8, uint64(x), uint64(y), 0))
}

// truthTable returns v's value for all eight settings of three leaves, a bit for each.
// The leaves' own tables are 0xf0, 0xcc and 0xaa, and any operation on those gives its table.
func (t *logicTree) truthTable(v ir.Value, depth int) uint8 {
	in := t.At(v)
	if t.IsConst(v, -1) {
		return 0xff
	}
	if depth > 0 && in.Op.IsBitwise() && t.absorbs(v, in.Op) {
		t.absorbed = true
		return combine(in.Op, t.truthTable(in.Args[0], depth-1), t.truthTable(in.Args[1], depth-1))
	}
	if !slices.Contains(t.leaves, v) {
		t.leaves = append(t.leaves, v)
	}
	return [...]uint8{0xf0, 0xcc, 0xaa, 0}[min(slices.Index(t.leaves, v), 3)]
}

func (t *logicTree) emit(typ ir.Type, truth uint8) pair {
	for len(t.leaves) < 3 {
		t.leaves = append(t.leaves, t.leaves[0])
	}
	return t.eachHalf(typ, func(h int) reg {
		return t.result(machine.Vector, inst{
			Op: opVPTERNLOGD, Size: t.size, Imm: int32(truth),
			Tied: t.pair(t.leaves[0])[h], Src: sources(t.pair(t.leaves[1])[h], t.pair(t.leaves[2])[h]),
		})
	})
}
