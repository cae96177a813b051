package amd64

// This file is the pass legalise, which rewrites operations that the instruction set lacks in terms
// of those that it has. It needs target.Words and target.NativeVectors, and leaves IR in which
// selection has a case for every instruction. Without AVX-512, for example:
//
//	                                     %l = shl i32x8 %x %n
//	%r = rotl i32x8 %x %n    becomes     %h = shru i32x8 %x (0 - %n)
//	                                     %r = or i32x8 %l %h
//
// An expansion belongs here, and not in selection, if it can be said in IR, since its parts are
// then folded, shared and hoisted like any others. It may leave dead code, which selection skips.

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

func (t Target) legalise(f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	r.Drop = analysis.Of(f).Dead()
	l := legaliser{r.Builder, t}
	r.Visit = func(v ir.Value) bool {
		in := f.Insts[v]
		if !in.Op.IsLanewise() && in.Op != ir.OpAtomic {
			return false
		}
		for i := range in.Op.Arity() {
			in.Args[i] = r.Get(in.Args[i])
		}
		r.Set(v, l.emit(in))
		return true
	}
	return r.Run()
}

// legaliser builds legal IR. Its methods op, opInt and convert legalise what
// they build; the Builder's own do not, and are for what is known to be legal.
type legaliser struct {
	*ir.Builder
	Target
}

func (l legaliser) op(op ir.Op, x, y ir.Value) ir.Value {
	return l.emit(ir.Inst{Op: op, Type: l.TypeOf(x), Args: [3]ir.Value{x, y}})
}

func (l legaliser) opInt(op ir.Op, x ir.Value, n int64) ir.Value {
	return l.op(op, x, l.Int(l.TypeOf(x), n))
}

func (l legaliser) convert(op ir.Op, elem ir.Type, x ir.Value) ir.Value {
	return l.emit(ir.Inst{Op: op, Type: l.TypeOf(x).With(elem), Args: [3]ir.Value{x}})
}

// emit builds an instruction, or its expansion.
func (l legaliser) emit(in ir.Inst) ir.Value {
	x, y, t := in.Args[0], in.Args[1], in.Type
	v := ir.None
	switch in.Op {
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		v = l.divide(in.Op, x, y)
	case ir.OpSToF, ir.OpUToF, ir.OpFToS, ir.OpFToU, ir.OpFConvert, ir.OpHalfToFloat, ir.OpFloatToHalf:
		if !t.IsVector() { // there is no scalar floating-point code
			return l.Extract(l.convert(in.Op, t, l.Splat(x, l.lanes())), 0)
		}
		if !l.AVX512 {
			v = l.conversion(in.Op, t, x)
		}
	case ir.OpSubword:
		if !t.IsVector() {
			in.Type = t.Vec(l.lanes())
			for i, a := range in.Args {
				in.Args[i] = l.Splat(a, l.lanes())
			}
			return l.Extract(l.Emit(in), 0)
		}
	case ir.OpRsqrt:
		v = l.rsqrt(x, in.Flags)
	case ir.OpPtrAdd:
		// An address takes a 64-bit index. Extending before the shift leaves that for the address to do.
		if index, scale := splitScale(l.Func, y); scale != 0 && !t.IsVector() {
			in.Args[1] = l.BinaryInt(ir.OpShl, l.Resize(index, ir.I64, true), int64(scale))
		} else {
			in.Args[1] = l.Resize(y, ir.I64, true)
		}
	case ir.OpAtomic:
		if kind := in.AtomicKind(); kind.Combines() && kind != ir.AtomicAdd { // only xadd gives the old value
			v = l.atomicLoop(kind.Op(), x, y)
		}
	case ir.OpAbs:
		if !t.IsVector() || t.Bits() == 64 && !l.AVX512 {
			v = l.Binary(ir.OpMaxS, x, l.Neg(x))
		}
	case ir.OpRotl:
		if l.Op(y) != ir.OpConst && (!t.IsVector() || !l.AVX512) {
			v = l.op(ir.OpOr, l.op(ir.OpShl, x, y), l.op(ir.OpShrU, x, l.Neg(y)))
		}
	case ir.OpMulHiS, ir.OpMulHiU:
		if t.IsVector() && t.Bits() == 64 {
			v = l.mulHi64(in.Op == ir.OpMulHiS, x, y)
		}
	default:
		if t.IsVector() && t.IsInt() {
			v = l.vectorInt(&in)
		}
	}
	if v == ir.None {
		return l.Emit(in)
	}
	return v
}

// vectorInt expands arithmetic on vectors of integers, or returns None. It may change the operands instead.
func (l legaliser) vectorInt(in *ir.Inst) ir.Value {
	x, y, t := in.Args[0], in.Args[1], in.Type
	width := int64(t.Bits())
	switch in.Op {
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		// The IR takes a count modulo the width, whereas these instructions would shift everything out.
		in.Args[1] = l.BinaryInt(ir.OpAnd, y, width-1)
		if in.Op == ir.OpShrS && width == 64 && !l.AVX512 {
			// Shift in zeros, then extend the sign from where it has landed.
			sign := l.op(ir.OpShrU, l.Const(t, t.SignBit()), y)
			return l.Binary(ir.OpSub, l.Binary(ir.OpXor, l.op(ir.OpShrU, x, y), sign), sign)
		}
	case ir.OpMul:
		if width == 64 {
			return l.mul64(x, y)
		}
	case ir.OpPopcount:
		return l.popcount(x)
	case ir.OpCtz:
		// The bits below the lowest that is set: 0b10100 gives 0b00011.
		below := l.Binary(ir.OpAnd, l.Not(x), l.BinaryInt(ir.OpAdd, x, -1))
		if l.AVX512 {
			return l.Binary(ir.OpSub, l.Int(t, width), l.Unary(ir.OpClz, below))
		}
		return l.popcount(below)
	case ir.OpClz:
		if !l.AVX512 {
			// Spread the highest bit downward; the zeros that remain are the leading ones.
			for n := int64(1); n < width; n *= 2 {
				x = l.Binary(ir.OpOr, x, l.BinaryInt(ir.OpShrU, x, n))
			}
			return l.popcount(l.Not(x))
		}
	}
	return ir.None
}

// popcount sums bits in pairs, then in fours, then in bytes, then the bytes.
func (l legaliser) popcount(x ir.Value) ir.Value {
	t := l.TypeOf(x)
	and := func(x ir.Value, mask uint64) ir.Value { return l.Binary(ir.OpAnd, x, l.Const(t, mask)) }
	down := func(x ir.Value, n int) ir.Value { return l.BinaryInt(ir.OpShrU, x, int64(n)) }
	x = l.Binary(ir.OpSub, x, and(down(x, 1), 0x5555555555555555))
	x = l.Binary(ir.OpAdd, and(x, 0x3333333333333333), and(down(x, 2), 0x3333333333333333))
	x = and(l.Binary(ir.OpAdd, x, down(x, 4)), 0x0f0f0f0f0f0f0f0f)
	for n := 8; n < t.Bits(); n *= 2 {
		x = l.Binary(ir.OpAdd, x, down(x, n))
	}
	return and(x, 0x7f)
}

// highHalf returns the top 32 bits of a 64-bit value, or None if they are zero.
func (l legaliser) highHalf(x ir.Value) ir.Value {
	if ^l.KnownZeros(x)>>32 == 0 {
		return ir.None
	}
	return l.BinaryInt(ir.OpShrU, x, 32)
}

// mul64 multiplies by 32-bit halves. It returns None for a power of two, which
// the builder makes a shift, and where AVX-512's one slow instruction is better.
func (l legaliser) mul64(x, y ir.Value) ir.Value {
	if c, ok := l.ConstBits(y); ok && bits.OnesCount64(c) <= 1 {
		return ir.None
	}
	xHigh, yHigh := l.highHalf(x), l.highHalf(y)
	if l.AVX512 && (xHigh != ir.None || yHigh != ir.None) {
		return ir.None
	}
	cross := l.Const(l.TypeOf(x), 0)
	for _, pair := range [...][2]ir.Value{{xHigh, y}, {yHigh, x}} {
		if pair[0] != ir.None {
			cross = l.Binary(ir.OpAdd, cross, l.Binary(ir.OpMulWideU, pair[0], pair[1]))
		}
	}
	return l.Binary(ir.OpAdd, l.Binary(ir.OpMulWideU, x, y), l.BinaryInt(ir.OpShl, cross, 32))
}

// mulHi64 is long multiplication by 32-bit halves. Taken as unsigned, a negative
// operand is 2^64 too large, which adds the other operand to the result.
func (l legaliser) mulHi64(signed bool, x, y ir.Value) ir.Value {
	high := func(x ir.Value) ir.Value { return l.BinaryInt(ir.OpShrU, x, 32) }
	mulAdd := func(x, y, z ir.Value) ir.Value { return l.Binary(ir.OpAdd, l.Binary(ir.OpMulWideU, x, y), z) }
	first := mulAdd(high(x), y, high(l.Binary(ir.OpMulWideU, x, y)))
	second := mulAdd(x, high(y), l.BinaryInt(ir.OpAnd, first, 1<<32-1))
	product := l.Binary(ir.OpAdd, mulAdd(high(x), high(y), high(first)), high(second))
	if signed {
		zero := l.Const(l.TypeOf(x), 0)
		product = l.Binary(ir.OpSub, product, l.Select(l.Compare(ir.OpLtS, x, zero), y, zero))
		product = l.Binary(ir.OpSub, product, l.Select(l.Compare(ir.OpLtS, y, zero), x, zero))
	}
	return product
}

// rsqrt refines the processor's estimate, by a step of Newton's method, where that beats a root and a division.
func (l legaliser) rsqrt(x ir.Value, flags ir.Flags) ir.Value {
	t := l.TypeOf(x)
	one := l.Float(t, 1)
	if t.Elem() == ir.F64 || !l.AVX512 && flags&ir.FlagApprox == 0 {
		return l.Binary(ir.OpFDiv, one, l.Unary(ir.OpSqrt, x))
	}
	y := l.Unary(ir.OpRsqrtEstimate, x)
	residue := l.Fma(l.Unary(ir.OpFNeg, l.Binary(ir.OpFMul, x, y)), y, one)
	if flags&ir.FlagFinite == 0 {
		// Zero and infinity have exact estimates and no residue to speak of.
		residue = l.Select(l.Compare(ir.OpFLt, l.Float(t, -0.5), residue), residue, l.Float(t, 0.5))
	}
	return l.Fma(l.Binary(ir.OpFMul, y, l.Float(t, 0.5)), residue, y)
}

// atomicLoop retries a compare-exchange until no other thread has come between. One that would change
// nothing, as most maxima do, is just a load, and so leaves the line in other cores' caches.
func (l legaliser) atomicLoop(op ir.Op, ptr, x ir.Value) ir.Value {
	t := l.TypeOf(x)
	loop := l.Loop(ir.UnrollNever, l.Atomic(ir.AtomicLoad, ptr, l.Undef(t), ir.None))
	old := l.Param(loop, 0)
	wanted := l.Binary(op, old, x)
	l.BreakIf(l.Compare(ir.OpEq, wanted, old), loop, old)
	seen := l.Atomic(ir.AtomicCompareExchange, ptr, wanted, old)
	l.BreakIf(l.Compare(ir.OpEq, seen, old), loop, old)
	l.Continue(loop, seen)
	return l.EndValue(t)
}
