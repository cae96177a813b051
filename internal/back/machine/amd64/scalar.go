package amd64

// This file selects for scalar integers, pointers and truth values, which live in general registers,
// and for the addresses of accesses. Sums are addresses too, since lea overwrites no operand:
//
//	%s = shl i32 %y i32:2     becomes     %z = lea [%x+%y*4]
//	%z = add i32 %x %s
//
// An integer has unspecified bits above its width, so truncation is free. A truth value is 0 or 1 in 32 bits.

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// scalarForms gives the instructions of operations that are just that: on registers, and with an immediate.
var scalarForms = [...]struct{ plain, immediate machine.Op }{
	ir.OpAnd: {opAND, opANDI}, ir.OpOr: {opOR, opORI}, ir.OpXor: {opXOR, opXORI},
	ir.OpShl: {opSHLX, opSHLI}, ir.OpShrS: {opSARX, opSARI}, ir.OpShrU: {opSHRX, opSHRI},
	ir.OpRotl: {immediate: opROLI}, // legalise expands a rotation by a variable
	ir.OpClz:  {plain: opLZCNT}, ir.OpCtz: {plain: opTZCNT}, ir.OpPopcount: {plain: opPOPCNT},
	ir.OpMulHiS: {plain: opIMUL1}, ir.OpMulHiU: {plain: opMUL1},
	ir.OpDivS: {plain: opIDIV}, ir.OpDivU: {plain: opDIV}, ir.OpRemS: {plain: opIDIV}, ir.OpRemU: {plain: opDIV},
}

// takesSecond gives the condition, after cmp x, y, under which a minimum or maximum is y.
var takesSecond = [...]int32{ir.OpMinS: ccG, ir.OpMinU: ccA, ir.OpMaxS: ccL, ir.OpMaxU: ccB}

func scalarSize(t ir.Type) uint8 { return 4 << wide(t) }

// immediate returns a constant that an instruction can hold.
func (s *selector) immediate(v ir.Value) (int32, bool) {
	n, ok := s.ConstInt(v)
	if s.TypeOf(v) == ir.Bool {
		n &= 1
	}
	return int32(n), ok && n == int64(int32(n))
}

func (s *selector) general(in inst) reg { return s.result(machine.General, in) }

// scalarOp selects for an instruction whose result is in a general register.
func (s *selector) scalarOp(v ir.Value) reg {
	in := s.At(v)
	x, y, size := in.Args[0], in.Args[1], scalarSize(in.Type)
	switch in.Op {
	case ir.OpAdd, ir.OpPtrAdd:
		if _, ok := s.immediate(y); !ok && (s.isWordLoad(x) || s.isWordLoad(y)) {
			return s.twoOperands(opADD, size, x, y)
		}
		return s.general(inst{Op: opLEA, Size: size, Mem: s.sum(x, y)})
	case ir.OpSub:
		return s.twoOperands(opSUB, size, x, y)
	case ir.OpMul:
		if n, ok := s.immediate(y); ok {
			return s.general(inst{Op: opIMULI, Size: size, Src: sources(s.reg(x)), Imm: n})
		}
		return s.twoOperands(opIMUL, size, x, y)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		switch n, ok := s.immediate(y); {
		case in.Op == ir.OpAnd && ok && n > 0 && n&(n+1) == 0 && s.FastBitFields && s.absorbs(x, ir.OpShrU) && s.Op(s.At(x).Args[1]) == ir.OpConst:
			// (x >> start) & (2^length - 1) is bextr, which takes start and length in a byte each.
			field := s.At(s.At(x).Args[1]).Bits()%uint64(in.Type.Bits()) | uint64(bits.Len32(uint32(n)))<<8
			return s.general(inst{Op: opBEXTR, Size: size, Src: sources(s.reg(s.At(x).Args[0]), s.literal(ir.I32, func(int) uint64 { return field }))})
		case in.Op == ir.OpAnd && ok && (n == 0xff || n == 0xffff):
			return s.general(inst{Op: opMOVZXB + machine.Op(n>>15), Size: 4, Src: sources(s.reg(x))})
		case ok:
			return s.general(inst{Op: scalarForms[in.Op].immediate, Size: size, Tied: s.reg(x), Imm: n})
		}
		return s.twoOperands(scalarForms[in.Op].plain, size, x, y)
	case ir.OpShl, ir.OpShrS, ir.OpShrU, ir.OpRotl:
		if n, ok := s.ConstBits(y); ok {
			return s.general(inst{Op: scalarForms[in.Op].immediate, Size: size, Tied: s.reg(x), Imm: int32(n)})
		}
		return s.general(inst{Op: scalarForms[in.Op].plain, Size: size, Src: sources(s.reg(x), s.reg(y))})
	case ir.OpMulHiS, ir.OpMulHiU, ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		return s.doubleWidth(in.Op, size, s.reg(x), s.reg(y))
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		s.emit(inst{Op: opCMP, Size: size, Src: sources(s.reg(x), s.reg(y))})
		return s.general(inst{Op: opCMOV, Size: size, Tied: s.reg(x), Src: sources(s.reg(y)), Imm: takesSecond[in.Op]})
	case ir.OpClz, ir.OpCtz, ir.OpPopcount:
		return s.general(inst{Op: scalarForms[in.Op].plain, Size: size, Src: sources(s.reg(x))})
	case ir.OpSelect:
		return s.general(inst{Op: opCMOV, Size: size, Imm: s.flags(x), Tied: s.reg(in.Args[2]), Src: sources(s.reg(y))})
	case ir.OpZExt, ir.OpSExt:
		return s.extendScalar(in.Op == ir.OpSExt, size, x)
	case ir.OpTrunc, ir.OpPtrCast, ir.OpPtrToInt:
		return s.reg(x)
	case ir.OpIntToPtr:
		return s.extendScalar(false, size, x)
	case ir.OpBitcast, ir.OpExtract:
		lane := s.reg(x)
		if in.Op == ir.OpExtract && in.Component() != 0 { // vmovd reads only the first lane
			lane = s.spreadLane(x, in.Component())
		}
		return s.general(inst{Op: opVMOVDOut + wide(in.Type), Size: 16, Src: sources(lane)})
	case ir.OpMaskBits:
		if s.AVX512 {
			return s.general(inst{Op: opKMOVWToGPR + machine.Op(bit(s.isHalved)), Src: sources(s.mask(x))})
		}
		return s.general(inst{Op: opVMOVMSKPS, Size: s.size, Src: sources(s.mask(x))})
	}
	if !in.Op.IsCompare() && in.Op != ir.OpAnyLane && in.Op != ir.OpAllLanes {
		panic("amd64: no scalar instruction for " + in.Op.String())
	}
	// Setting a byte keeps the rest of its register, so a zero that was put there ends the wait for an older value.
	return s.general(inst{Op: opSET, Imm: s.test(v), Tied: s.literal(ir.I32, func(int) uint64 { return 0 })})
}

func (s *selector) isWordLoad(v ir.Value) bool { return s.movableLoad(v) && s.TypeOf(v).Bits() >= 32 }

// twoOperands selects an instruction that overwrites x, and may read y from memory.
func (s *selector) twoOperands(op machine.Op, size uint8, x, y ir.Value) reg {
	if table[op].traits&commutes != 0 && !s.isWordLoad(y) && s.isWordLoad(x) {
		x, y = y, x
	}
	if s.isWordLoad(y) {
		return s.general(inst{Op: op, Size: size, Tied: s.reg(x), Mem: s.address(s.At(y).Args[0])})
	}
	return s.general(inst{Op: op, Size: size, Tied: s.reg(x), Src: sources(s.reg(y))})
}

// clearsUpperHalf reports whether an i32 comes from an instruction that writes 32 bits.
func (s *selector) clearsUpperHalf(v ir.Value) bool {
	in := s.At(v)
	return in.Type == ir.I32 && (in.Op.IsIntArithmetic() || in.Op == ir.OpMaskBits)
}

// extendScalar widens x to size bytes. That is free where the instruction that made x has cleared the upper bits.
func (s *selector) extendScalar(signed bool, size uint8, x ir.Value) reg {
	op, from := opMOV, s.TypeOf(x)
	signed = signed && !s.NonNegative(x)
	switch bits := from.Bits(); {
	case bits == 64, !signed && s.Op(x) == ir.OpLoad, !signed && bits == 1 && size == 4, !signed && s.clearsUpperHalf(x):
		return s.reg(x)
	case signed && bits == 1:
		return s.general(inst{Op: opIMULI, Size: size, Src: sources(s.extendScalar(false, size, x)), Imm: -1})
	case signed && bits == 32:
		op = opMOVSXD
	case signed:
		op = opMOVSXB + machine.Op(bits/16)
	case bits == 8 || bits == 16:
		op = opMOVZXB + machine.Op(bits/16)
	}
	if !signed {
		size = 4 // which clears the upper half
	}
	if s.movableLoad(x) {
		return s.general(inst{Op: op, Size: size, Mem: s.address(s.At(x).Args[0])})
	}
	return s.general(inst{Op: op, Size: size, Src: sources(s.reg(x))})
}

// doubleWidth selects the operations that work on rdx:rax. The allocator is then given neither, so nothing need be moved aside.
func (s *selector) doubleWidth(op ir.Op, size uint8, x, y reg) reg {
	s.namesRAX = true
	s.emit(inst{Op: opMOV, Size: size, Dst: rax, Src: sources(x)})
	switch op {
	case ir.OpDivS, ir.OpRemS:
		s.emit(inst{Op: opCDQ, Size: size})
	case ir.OpDivU, ir.OpRemU:
		s.emit(inst{Op: opMOVI, Size: 4, Dst: rdx})
	}
	s.emit(inst{Op: scalarForms[op].plain, Size: size, Src: sources(y)})
	answer := rdx
	if op == ir.OpDivS || op == ir.OpDivU {
		answer = rax
	}
	return s.general(inst{Op: opMOV, Size: size, Src: sources(answer)})
}

// sum returns x+y as an address.
func (s *selector) sum(x, y ir.Value) machine.Mem {
	if n, ok := s.immediate(y); ok {
		m := s.address(x)
		if disp := int64(m.Disp) + int64(n); disp == int64(int32(disp)) {
			m.Disp = int32(disp)
			return m
		}
		return machine.Mem{Base: s.reg(x), Disp: n}
	}
	scaled := func(v ir.Value) bool {
		n, ok := s.ConstBits(s.At(v).Args[1])
		return ok && n <= 3 && (s.absorbs(v, ir.OpShl) || s.TypeOf(v) == ir.I64)
	}
	if s.Op(x) == ir.OpShl && scaled(x) {
		x, y = y, x
	}
	m := s.base(x)
	if s.Op(y) == ir.OpShl && scaled(y) {
		shift := s.At(y)
		y, m.Scale = shift.Args[0], uint8(s.At(shift.Args[1]).Bits())
	}
	m.Index = s.reg(y)
	return m
}

// base returns a value as an address without an index. A fixed place in the argument needs no register.
func (s *selector) base(v ir.Value) machine.Mem {
	root, offset := analysis.SplitOffset(s.Func, v)
	if s.Op(root) == ir.OpPtrCast {
		root = s.At(root).Args[0]
	}
	if s.Op(root) == ir.OpArg && offset == int64(int32(offset)) {
		return machine.Mem{Base: s.reg(root), Disp: int32(offset)}
	}
	return machine.Mem{Base: s.reg(v)}
}

// address returns a pointer, or an integer, as a memory operand.
func (s *selector) address(v ir.Value) machine.Mem {
	switch in := s.At(v); {
	case in.Op == ir.OpPtrCast:
		return s.address(in.Args[0])
	case in.Op == ir.OpPtrAdd && (s.nearby(v) || s.Op(in.Args[1]) == ir.OpConst), s.absorbs(v, ir.OpAdd):
		return s.sum(in.Args[0], in.Args[1])
	}
	return machine.Mem{Base: s.reg(v)}
}
