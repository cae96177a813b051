package opt

import "github.com/trefoil/trefoil/internal/ir"

// relax simplifies floating-point arithmetic with a constant operand, in the
// ways that may change a result: those that an instruction's flags allow, and
// identities that would leave a denormal unflushed. It belongs to Prepare.
// Later, more operands are constant in one variant of a kernel than in another.
//
//	fdiv.reassociate %x 3   =>   fmul %x 0.333...
func relax(f *ir.Func) *ir.Func {
	var simplifies bool
	for v := f.Len() - 1; v > 0 && !simplifies; v-- {
		simplifies = relaxationOf(f, f.At(v)) != keep
	}
	if !simplifies {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		in := *f.At(v)
		if !in.Type.IsFloat() || !in.Op.IsLanewise() {
			return false
		}
		for i := range in.Op.Arity() {
			in.Args[i] = r.Get(in.Args[i])
		}
		r.Set(v, relaxed(r.Builder, r.Emit(in)))
		return true
	}
	return r.Run()
}

// relaxation is what an instruction with the operands x, c and z can become.
type relaxation uint8

const (
	keep         relaxation = iota
	toFirst                 // x
	toNegated               // -x
	toZero                  // c
	toAddend                // z
	toProduct               // x * c
	toReciprocal            // x * (1 / c)
)

func relaxationOf(f *ir.Func, in *ir.Inst) relaxation {
	signless := in.Flags&ir.FlagNoSignedZero != 0
	switch in.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv:
	case ir.OpFma:
		if bits, ok := f.ConstBits(in.Args[2]); ok && bits == 0 && signless {
			return toProduct
		}
	default:
		return keep
	}
	bits, constant := f.ConstBits(in.Args[1])
	if !constant {
		return keep
	}
	c := in.Type.Float(bits)
	vanishes := c == 0 && signless && in.Flags&ir.FlagFinite != 0
	switch {
	case in.Op == ir.OpFAdd && c == 0 && (bits != 0 || signless),
		in.Op == ir.OpFSub && c == 0 && (bits == 0 || signless),
		in.Op == ir.OpFMul && c == 1:
		return toFirst
	case in.Op == ir.OpFMul && c == -1:
		return toNegated
	case in.Op == ir.OpFMul && vanishes:
		return toZero
	case in.Op == ir.OpFma && vanishes:
		return toAddend
	case in.Op == ir.OpFDiv && ir.HasNormalReciprocal(c) && in.Flags&(ir.FlagReassociate|ir.FlagApprox) != 0:
		return toReciprocal
	}
	return keep
}

func relaxed(b *ir.Builder, v ir.Value) ir.Value {
	in := *b.At(v)
	x, c := in.Args[0], in.Args[1]
	b.Math = in.Flags
	switch relaxationOf(b.Func, &in) {
	case toFirst:
		return x
	case toNegated:
		return b.Unary(ir.OpFNeg, x)
	case toZero:
		return c
	case toAddend:
		return in.Args[2]
	case toProduct:
		return relaxed(b, b.Binary(ir.OpFMul, x, c))
	case toReciprocal:
		bits, _ := b.ConstBits(c)
		return b.Binary(ir.OpFMul, x, b.Float(in.Type, 1/in.Type.Float(bits)))
	}
	return v
}
