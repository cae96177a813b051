package spirv

import (
	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
)

type spellingTraits uint8

const (
	extended  spellingTraits = 1 << iota // the instruction is GLSL.std.450's
	signed                               // narrow operands need their signs
	overflows                            // a narrow result needs cutting
	rounds                               // the driver must not rearrange it
)

// spellings has the operations that are one instruction.
var spellings = map[ir.Op]struct {
	op     uint32
	traits spellingTraits
}{
	ir.OpAdd:      {spv.OpIAdd, overflows},
	ir.OpSub:      {spv.OpISub, overflows},
	ir.OpMul:      {spv.OpIMul, overflows},
	ir.OpDivS:     {spv.OpSDiv, signed | overflows},
	ir.OpDivU:     {spv.OpUDiv, overflows},
	ir.OpRemU:     {spv.OpUMod, overflows},
	ir.OpAnd:      {spv.OpBitwiseAnd, 0},
	ir.OpOr:       {spv.OpBitwiseOr, 0},
	ir.OpXor:      {spv.OpBitwiseXor, 0},
	ir.OpShl:      {spv.OpShiftLeftLogical, overflows},
	ir.OpShrS:     {spv.OpShiftRightArithmetic, signed | overflows},
	ir.OpShrU:     {spv.OpShiftRightLogical, 0},
	ir.OpMinS:     {spv.GLSLSMin, extended | signed | overflows},
	ir.OpMinU:     {spv.GLSLUMin, extended},
	ir.OpMaxS:     {spv.GLSLSMax, extended | signed | overflows},
	ir.OpMaxU:     {spv.GLSLUMax, extended},
	ir.OpPopcount: {spv.OpBitCount, 0},

	ir.OpFAdd:   {spv.OpFAdd, rounds},
	ir.OpFSub:   {spv.OpFSub, rounds},
	ir.OpFMul:   {spv.OpFMul, rounds},
	ir.OpFDiv:   {spv.OpFDiv, rounds},
	ir.OpFNeg:   {spv.OpFNegate, 0},
	ir.OpFAbs:   {spv.GLSLFAbs, extended},
	ir.OpFma:    {spv.GLSLFma, extended | rounds},
	ir.OpSqrt:   {spv.GLSLSqrt, extended},
	ir.OpRsqrt:  {spv.GLSLInverseSqrt, extended},
	ir.OpFMin:   {spv.GLSLNMin, extended},
	ir.OpFMax:   {spv.GLSLNMax, extended},
	ir.OpFloor:  {spv.GLSLFloor, extended},
	ir.OpCeil:   {spv.GLSLCeil, extended},
	ir.OpFTrunc: {spv.GLSLTrunc, extended},
	ir.OpRint:   {spv.GLSLRoundEven, extended},

	ir.OpEq:     {spv.OpIEqual, 0},
	ir.OpNe:     {spv.OpINotEqual, 0},
	ir.OpLtS:    {spv.OpSLessThan, signed},
	ir.OpLeS:    {spv.OpSLessThanEqual, signed},
	ir.OpLtU:    {spv.OpULessThan, 0},
	ir.OpLeU:    {spv.OpULessThanEqual, 0},
	ir.OpFEq:    {spv.OpFOrdEqual, 0},
	ir.OpFNe:    {spv.OpFUnordNotEqual, 0},
	ir.OpFLt:    {spv.OpFOrdLessThan, 0},
	ir.OpFLe:    {spv.OpFOrdLessThanEqual, 0},
	ir.OpSelect: {spv.OpSelect, 0},

	ir.OpFConvert: {spv.OpFConvert, 0},
	ir.OpSToF:     {spv.OpConvertSToF, signed},
	ir.OpUToF:     {spv.OpConvertUToF, 0},
	ir.OpFToS:     {spv.OpConvertFToS, overflows},
	ir.OpFToU:     {spv.OpConvertFToU, overflows},
	ir.OpBitcast:  {spv.OpBitcast, 0},
}

// logicalOps has the instructions that take truth values, where the bitwise ones take only integers.
var logicalOps = map[ir.Op]uint32{ir.OpAnd: spv.OpLogicalAnd, ir.OpOr: spv.OpLogicalOr, ir.OpXor: spv.OpLogicalNotEqual}

func (e *emitter) arithmetic(v ir.Value) spv.ID {
	in := e.f.At(v)
	t, from, args := in.Type, e.f.TypeOf(in.Args[0]), e.values(e.f.Operands(v))
	switch in.Op {
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		return e.resize(args[0], t, from, in.Op == ir.OpSExt)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		if t == ir.Bool {
			return e.op(logicalOps[in.Op], t, args...)
		}
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		args[1] = e.shiftCount(in.Args[1], false)
	case ir.OpRotl:
		up := e.op(spv.OpShiftLeftLogical, t, args[0], e.shiftCount(in.Args[1], false))
		down := e.op(spv.OpShiftRightLogical, t, args[0], e.shiftCount(in.Args[1], true))
		return e.cut(e.op(spv.OpBitwiseOr, t, up, down), t)
	case ir.OpMulHiS, ir.OpMulHiU:
		op := uint32(spv.OpUMulExtended)
		if in.Op.IsSigned() {
			op = spv.OpSMulExtended
		}
		both := e.Define(&e.body, op, e.Type(spv.OpTypeStruct, e.typeOf(t), e.typeOf(t)), args...)
		return e.op(spv.OpCompositeExtract, t, both, 1)
	case ir.OpAbs:
		// NVIDIA's driver (580) takes SAbs never to set the top bit, as the least integer does.
		x := e.withSign(args[0], t)
		return e.glsl(spv.GLSLSMax, t, x, e.op(spv.OpISub, t, e.constant(t, 0), x))
	case ir.OpClz:
		return e.op(spv.OpISub, t, e.Uint(31), e.glsl(spv.GLSLFindUMsb, t, args...))
	case ir.OpCtz:
		return e.glsl(spv.GLSLUMin, t, e.glsl(spv.GLSLFindILsb, t, args...), e.Uint(32))
	}

	spelling, found := spellings[in.Op]
	if !found {
		panic("no SPIR-V for " + in.Op.String())
	}
	for i := range args {
		if spelling.traits&signed != 0 && (i == 0 || in.Op != ir.OpShrS) {
			args[i] = e.withSign(args[i], from)
		}
	}
	var id spv.ID
	if spelling.traits&extended != 0 {
		id = e.glsl(spelling.op, t, args...)
	} else {
		id = e.op(spelling.op, t, args...)
	}
	// Drivers take the lack of this as leave to reassociate and to ignore NaN, not only to fuse.
	liberties := in.Flags
	if e.layout.repeatable {
		liberties = 0
	}
	if spelling.traits&rounds != 0 && liberties&ir.FlagReassociate == 0 || from.IsFloat() && in.Op.IsCompare() && liberties&ir.FlagFinite == 0 {
		e.Decorate(id, spv.DecorationNoContraction)
	}
	if spelling.traits&overflows != 0 {
		return e.cut(id, t)
	}
	return id
}

// shiftCount returns a count, or its negative, modulo its type's width.
func (e *emitter) shiftCount(count ir.Value, negate bool) spv.ID {
	t := e.f.TypeOf(count)
	last := uint64(t.Bits() - 1)
	if n, ok := e.f.ConstBits(count); ok && negate {
		return e.Uint(uint32(-n & last))
	} else if ok {
		return e.Uint(uint32(n & last))
	}
	id := e.value(count)
	if t == ir.I64 {
		id = e.op(spv.OpUConvert, ir.I32, id)
	}
	if negate {
		id = e.op(spv.OpSNegate, ir.I32, id)
	}
	return e.op(spv.OpBitwiseAnd, ir.I32, id, e.Uint(uint32(last)))
}

// cut clears the bits of a word that are not a narrow t's.
func (e *emitter) cut(id spv.ID, t ir.Type) spv.ID {
	if !isNarrow(t) {
		return id
	}
	return e.op(spv.OpBitwiseAnd, t, id, e.constant(t, t.Mask()))
}

// withSign extends the sign of a narrow t over its word.
func (e *emitter) withSign(id spv.ID, t ir.Type) spv.ID {
	if !isNarrow(t) {
		return id
	}
	return e.op(spv.OpBitFieldSExtract, t, id, e.Uint(0), e.Uint(uint32(t.Bits())))
}

func (e *emitter) resize(id spv.ID, to, from ir.Type, keepSign bool) spv.ID {
	switch {
	case from == ir.Bool && keepSign:
		return e.op(spv.OpSelect, to, id, e.constant(to, to.Mask()), e.constant(to, 0))
	case from == ir.Bool:
		return e.op(spv.OpSelect, to, id, e.constant(to, 1), e.constant(to, 0))
	case keepSign && to == ir.I64:
		return e.op(spv.OpSConvert, to, e.withSign(id, from))
	case keepSign:
		return e.cut(e.withSign(id, from), to)
	case from == ir.I64 || to == ir.I64:
		return e.cut(e.op(spv.OpUConvert, to, id), to)
	case to.Bits() < from.Bits():
		return e.cut(id, to)
	}
	return id
}
