package ir

import "math"

// The builder runs after a launch has made some operands constant, so its rules
// must give the very number that the instruction would, whatever its flags, and
// whether or not the device flushes denormals. Package opt takes the liberties, once.

// Predict is Eval for a compiler: it also reports whether every device computes that result.
func Predict(op Op, t, from Type, operands [3]uint64) (result uint64, ok bool) {
	result = Eval(op, t, from, operands[0], operands[1], operands[2])
	return result, isPredictable(op, t, from, operands, result)
}

func isPredictable(op Op, t, from Type, operands [3]uint64, result uint64) bool {
	switch op {
	case OpFNeg, OpFAbs, OpSelect:
		return true
	case OpRsqrt, OpRsqrtEstimate:
		return false
	case OpFToS:
		limit := math.Ldexp(1, t.Bits()-1)
		x := math.Trunc(from.Float(operands[0]))
		return -limit <= x && x < limit
	case OpFToU:
		x := from.Float(operands[0])
		return -1 < x && x < math.Ldexp(1, t.Bits())
	}
	return !from.isDenormal(operands[0]) && !from.isDenormal(operands[1]) && !from.isDenormal(operands[2]) && !t.isDenormal(result)
}

func (t Type) isDenormal(bits uint64) bool {
	if !t.IsFloat() {
		return false
	}
	leastNormal := uint64(1) << 52
	if t.Elem() == F32 {
		leastNormal = 1 << 23
	}
	magnitude := bits &^ t.SignBit()
	return magnitude != 0 && magnitude < leastNormal
}

func (b *Builder) foldFloat(in *Inst) Value {
	x, y := in.Args[0], in.Args[1]
	t, inner := in.Type, b.Insts[x]
	switch {
	case in.Op == OpFma:
		return b.foldFma(in)
	case in.Op == OpFNeg && inner.Op == OpFNeg:
		return inner.Args[0]
	case in.Op == OpFAbs && (inner.Op == OpFNeg || inner.Op == OpFAbs):
		return b.like(in, OpFAbs, inner.Args[0])
	case in.Op == OpFAdd && b.Op(y) == OpFNeg:
		return b.like(in, OpFSub, x, b.At(y).Args[0])
	case in.Op == OpFAdd && inner.Op == OpFNeg:
		return b.like(in, OpFSub, y, inner.Args[0])
	case in.Op == OpFSub && b.Op(y) == OpFNeg:
		return b.like(in, OpFAdd, x, b.At(y).Args[0])
	}
	bits, constant := b.ConstBits(y)
	if !constant {
		return None
	}
	switch c := t.Float(bits); {
	case in.Op == OpFMul && inner.Op == OpFNeg:
		return b.like(in, OpFMul, inner.Args[0], b.Const(t, bits^t.SignBit()))
	case in.Op == OpFDiv && HasNormalReciprocal(c) && F64.floatBits(c)<<12 == 0: // a power of two
		return b.like(in, OpFMul, x, b.Float(t, 1/c))
	}
	return None
}

// foldFma leaves a constant factor second.
func (b *Builder) foldFma(in *Inst) Value {
	if b.Op(in.Args[0]) == OpConst && b.Op(in.Args[1]) != OpConst {
		in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
	}
	t, x, y, z := in.Type, in.Args[0], in.Args[1], in.Args[2]
	bits, constant := b.ConstBits(y)
	switch addend, constantAddend := b.ConstBits(z); {
	case constantAddend && addend == t.SignBit():
		return b.like(in, OpFMul, x, y)
	case constant && t.Float(bits) == 1:
		return b.like(in, OpFAdd, x, z)
	case constant && t.Float(bits) == -1:
		return b.like(in, OpFSub, z, x)
	}
	return None
}

// like emits an operation with the type and flags of another instruction.
func (b *Builder) like(in *Inst, op Op, args ...Value) Value {
	return b.EmitList(Inst{Op: op, Flags: in.Flags, Type: in.Type}, args...)
}

// HasNormalReciprocal reports whether c and 1/c are both normal numbers, even as floats.
func HasNormalReciprocal(c float64) bool { return math.Abs(c) > 0x1p-126 && math.Abs(c) < 0x1p126 }
