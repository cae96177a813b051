package amd64

// This file selects for masks. A mask is a k register with AVX-512, and with AVX2 a vector of 32-bit
// lanes that are all ones or all zeros. A negation is left pending, since nearly every user can absorb
// it: the mask is then inverted, and its register holds the complement. AVX2 has no "not equal", yet:
//
//	%m = ne boolx8 %a %b           becomes     %equal = vpcmpeqd %a %b
//	%r = select f32x8 %m %x %y                 %r = %equal ? %y : %x, by vblendvps

import (
	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
)

// selectsInverted reports whether the instruction for a mask will leave its complement. Users are
// selected first and must know, so this foretells what maskOp and compareInts do. Keep them alike.
func (s *selector) selectsInverted(v ir.Value) bool {
	in := s.At(v)
	if in.Op.Arity() != 2 {
		return false
	}
	x, y := s.inverted[in.Args[0]], s.inverted[in.Args[1]]
	switch in.Op {
	case ir.OpXor:
		return x != y != s.IsConst(in.Args[1], 1)
	case ir.OpAnd:
		return x && y
	case ir.OpOr:
		return x || y
	case ir.OpNe, ir.OpLeS:
		return !s.AVX512
	case ir.OpLtU, ir.OpLeU:
		return !s.AVX512 && (in.Op == ir.OpLtU) == (s.TypeOf(in.Args[0]).Bits() == 32)
	}
	return false
}

// mask asks for a mask the right way up.
func (s *selector) mask(v ir.Value) reg {
	switch {
	case !s.inverted[v]:
		return s.reg(v)
	case s.AVX512:
		return s.result(machine.Mask, inst{Op: opKNOTW, Src: sources(s.reg(v))})
	}
	return s.vector(opVPXOR, s.reg(v), s.splat(ir.Bool, 1))
}

// maskLogic emits k if masks have registers of their own, and else v.
func (s *selector) maskLogic(k, v machine.Op, x, y reg) reg {
	if s.AVX512 {
		return s.result(machine.Mask, inst{Op: k, Src: sources(x, y)})
	}
	return s.vector(v, x, y)
}

// maskOp selects for an instruction whose result is a mask.
func (s *selector) maskOp(v ir.Value) reg {
	in := s.At(v)
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.OpSplat:
		return s.splatTruth(x)
	case ir.OpXor:
		if s.IsConst(y, 1) {
			return s.reg(x)
		}
		return s.maskLogic(opKXORW, opVPXOR, s.reg(x), s.reg(y))
	case ir.OpAnd, ir.OpOr:
		// By De Morgan's laws, ^a & ^b is ^(a | b), and ^a | b is ^(a & ^b): one instruction does for any signs.
		isAnd := in.Op == ir.OpAnd
		if s.inverted[x] != s.inverted[y] {
			if s.inverted[x] != isAnd {
				x, y = y, x
			}
			return s.maskLogic(opKANDNW, opVPANDN, s.reg(x), s.reg(y))
		}
		if isAnd == s.inverted[x] {
			return s.maskLogic(opKORW, opVPOR, s.reg(x), s.reg(y))
		}
		// AVX-512 can compare under a mask, which saves the and.
		for range 2 {
			if op := s.Op(y); s.AVX512 && op.IsCompare() && s.absorbs(y, op) && s.halves(s.TypeOf(s.At(y).Args[0])) == 1 {
				return s.compareHalf(y, 0, s.reg(x))
			}
			x, y = y, x
		}
		return s.maskLogic(opKANDW, opVPAND, s.reg(x), s.reg(y))
	}
	if !in.Op.IsCompare() {
		panic("amd64: no mask instruction for " + in.Op.String())
	}
	low := s.compareHalf(v, 0, machine.None)
	switch {
	case s.halves(s.TypeOf(x)) == 1:
		return low
	case s.AVX512:
		return s.result(machine.Mask, inst{Op: opKUNPCKBW, Src: sources(s.compareHalf(v, 1, machine.None), low)})
	}
	return s.narrow(pair{low, s.compareHalf(v, 1, machine.None)})
}

// splatTruth returns a mask with a scalar truth value in every lane. Comparing scalar floats gives just that.
func (s *selector) splatTruth(x ir.Value) reg {
	if in := s.At(x); in.Op.IsCompare() && s.TypeOf(in.Args[0]) == ir.F32 && s.nearby(x) {
		return s.compareHalf(x, 0, machine.None)
	}
	ones := s.extendScalar(true, 4, x)
	if s.AVX512 {
		return s.result(machine.Mask, inst{Op: opKMOVWFromGPR, Src: sources(ones)})
	}
	return s.broadcast(ir.I32, ones)
}

// predicates are the immediates of vpcmpd and vcmpps. Those for floats raise no exception on NaN.
var predicates = [...]comparison{
	ir.OpEq: {0, 0}, ir.OpNe: {4, 4}, ir.OpLtS: {1, 6}, ir.OpLeS: {2, 5}, ir.OpLtU: {1, 6}, ir.OpLeU: {2, 5},
	ir.OpFEq: {0, 0}, ir.OpFNe: {4, 4}, ir.OpFLt: {0x11, 0x1e}, ir.OpFLe: {0x12, 0x1d},
}

func isUnsignedOrdering(op ir.Op) bool { return op.IsOrdering() && !op.IsSigned() }

// compareHalf compares one register of each operand, in the lanes of a k register if given.
func (s *selector) compareHalf(v ir.Value, h int, within reg) reg {
	in := s.At(v)
	x, y, t := in.Args[0], in.Args[1], s.TypeOf(in.Args[0])
	if !s.AVX512 && !t.IsFloat() {
		return s.compareInts(in.Op, t, s.pair(x)[h], s.pair(y)[h])
	}
	out := inst{Op: opVPCMPDK, Size: s.sizeOf(t), Mask: within, Imm: predicates[in.Op].plain}
	if s.Op(x) == ir.OpConst { // only the last operand can be read from the pool
		x, y, out.Imm = y, x, predicates[in.Op].swapped
	}
	switch {
	case t.IsFloat() && s.AVX512:
		out.Op = opVCMPPSK
	case t.IsFloat():
		out.Op = opVCMPPS
	case isUnsignedOrdering(in.Op):
		out.Op = opVPCMPUDK
	}
	out.Op += wide(t)
	out.Src[0] = s.pair(x)[h]
	s.lastOperand(&out, 1, y, h)
	return s.result(s.classOf(ir.Bool.Vec(2)), out)
}

// compareInts uses AVX2's two comparisons, equal and signed greater, leaving the mask as selectsInverted
// says. Unsigned, x <= y is x == min(x, y). 64-bit lanes have no minimum, so their sign bits are flipped instead.
func (s *selector) compareInts(op ir.Op, t ir.Type, x, y reg) reg {
	unsigned := isUnsignedOrdering(op)
	switch {
	case op == ir.OpEq || op == ir.OpNe:
		return s.vector(opVPCMPEQD+wide(t), x, y)
	case unsigned && t.Bits() == 32 && op == ir.OpLeU:
		return s.vector(opVPCMPEQD, x, s.vector(opVPMINUD, x, y))
	case unsigned && t.Bits() == 32:
		return s.vector(opVPCMPEQD, x, s.vector(opVPMAXUD, x, y))
	case unsigned:
		sign := s.splat(ir.I64, 1<<63)
		x, y = s.vector(opVPXOR, x, sign), s.vector(opVPXOR, y, sign)
	}
	if op == ir.OpLtS || op == ir.OpLtU {
		x, y = y, x
	}
	return s.vector(opVPCMPGTD+wide(t), x, y)
}

// halfMasks returns a mask's register for each register of a value of type t.
func (s *selector) halfMasks(mask reg, t ir.Type) pair {
	switch {
	case s.halves(t) == 1:
		return pair{mask}
	case s.AVX512:
		return pair{mask, s.result(machine.Mask, inst{Op: opKSHIFTRW, Src: sources(mask), Imm: 8})}
	}
	return s.widen(opVPMOVSXDQ, mask)
}

// choose selects between two values of a type. A zero register stands for zeros.
func (s *selector) choose(cond ir.Value, t ir.Type, yes, no pair) (out pair) {
	var masks pair
	switch in := s.At(cond); {
	case !in.Type.IsVector():
		masks[0] = s.splatTruth(cond)
	case s.halves(t) == 2 && in.Op.IsCompare() && s.absorbs(cond, in.Op) && s.halves(s.TypeOf(in.Args[0])) == 2:
		masks = pair{s.compareHalf(cond, 0, machine.None), s.compareHalf(cond, 1, machine.None)}
	default:
		masks = s.halfMasks(s.reg(cond), t)
	}
	if s.inverted[cond] {
		yes, no = no, yes
	}
	for h := range s.halves(t) {
		out[h] = s.blend(masks[h], t, yes[h], no[h])
	}
	return out
}

// blend is choose for one register.
func (s *selector) blend(mask reg, t ir.Type, yes, no reg) reg {
	switch {
	case s.AVX512 && no == machine.None:
		return s.result(machine.Vector, inst{Op: opVMOVUPS + wide(t), Size: s.size, Src: sources(yes), Mask: mask, Flags: flagZeroing})
	case s.AVX512:
		if yes == machine.None {
			yes = s.splat(t, 0)
		}
		return s.result(machine.Vector, inst{Op: opVBLENDMPS + wide(t), Size: s.size, Src: sources(no, yes), Mask: mask})
	case no == machine.None:
		return s.vector(opVPAND, mask, yes)
	case yes == machine.None:
		return s.vector(opVPANDN, mask, no)
	}
	return s.vector(opVBLENDVPS, no, yes, mask)
}
