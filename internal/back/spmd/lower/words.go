package lower

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// ToWords needs scalar arithmetic. It leaves only 32 and 64 bits, and only scalar accesses.
// An 8- or 16-bit integer is carried in an i32 with unspecified upper bits, and
// has its own type only next to a load, store or half conversion. A vector of
// them moves as whole words. A called function takes each component as a
// parameter, and the components of its result are extracted straight after the
// call, so no short vector outlives an instruction. Returns become breaks.
//
//	%v = load i8x2 %p; maxu i8 %v.0 %v.1   =>   %w = zext (load i16 %p); maxu i32 (%w & 255) (%w >> 8)
//
// The vectoriser puts neighbouring accesses together again, whether they came
// from vectors, struct fields or an unrolled loop.
func ToWords(f *ir.Func) *ir.Func {
	isKernel := f.Kernel != nil
	w := wordRewriter{ir.NewRewriter(f)}
	w.Drop, w.Result = analysis.Of(f).Dead(), abi.InRegister(f.Result)
	args := make([]ir.Value, len(f.Params))
	if !isKernel {
		w.Params = nil
	}
	for i, t := range f.Params {
		var components []ir.Value
		for j := range t.Len() {
			if isKernel {
				components = append(components, w.widened(w.Extract(w.Arg(i), j)))
			} else {
				w.Params = append(w.Params, abi.InRegister(t.Elem()))
				components = append(components, w.Arg(len(w.Params)-1))
			}
		}
		args[i] = w.Build(components...)
	}
	body := w.Block()
	w.Visit = func(v ir.Value) bool {
		switch in := f.At(v); in.Op {
		case ir.OpArg:
			w.Set(v, args[in.ArgIndex()])
		case ir.OpReturn:
			w.Break(body, w.components(v)...)
		default:
			return w.visit(v)
		}
		return true
	}
	w.Range(1, f.Len())
	if values := w.End(); len(values) > 0 {
		w.Return(w.Build(values...))
	}
	return w.Finish()
}

type wordRewriter struct{ *ir.Rewriter }

func (w wordRewriter) component(v ir.Value, i int) ir.Value { return w.Extract(w.Get(v), i) }

// components returns the scalars of all an old instruction's operands.
func (w wordRewriter) components(v ir.Value) []ir.Value {
	return w.Components(w.NewOperands(v)...)
}

func (w wordRewriter) widened(x ir.Value) ir.Value {
	return w.Convert(ir.OpZExt, abi.InRegister(w.TypeOf(x)), x)
}

// extended returns an old scalar with proper upper bits.
func (w wordRewriter) extended(v ir.Value, signed bool) ir.Value {
	x, t := w.Get(v), w.Src.TypeOf(v)
	switch in := w.At(x); {
	case !abi.IsNarrow(t):
		return x
	case !signed:
		return w.Binary(ir.OpAnd, x, w.Const(ir.I32, t.Mask()))
	case in.Op == ir.OpZExt && w.TypeOf(in.Args[0]) == t:
		return w.Convert(ir.OpSExt, ir.I32, in.Args[0])
	case ^w.KnownZeros(x)&ir.I32.Mask() < t.SignBit():
		return x
	}
	spare := int64(32 - t.Bits())
	return w.BinaryInt(ir.OpShrS, w.BinaryInt(ir.OpShl, x, spare), spare)
}

func (w wordRewriter) visit(v ir.Value) bool {
	f := w.Src
	in := f.Insts[v]
	var x ir.Value
	switch {
	case in.Op == ir.OpConst || in.Op == ir.OpUndef:
		in.Type = abi.InRegister(in.Type)
		x = w.Emit(in)
	case in.Op == ir.OpLoad:
		x = w.load(&in)
	case in.Op == ir.OpStore:
		w.store(&in)
	case in.Op == ir.OpCall:
		x = w.Call(in.Callee(), abi.InRegister(in.Type), w.components(v)...)
		w.Components(x) // later extracts are numbered to these
	case in.Op == ir.OpBuild:
		x = w.Build(w.NewOperands(v)...)
	case in.Op == ir.OpSplat:
		x = w.Splat(w.Get(in.Args[0]), in.Type.Len())
	case in.Op == ir.OpExtract:
		x = w.component(in.Args[0], in.Component())
	case in.Op.Arity() > 0 && (abi.IsNarrow(in.Type) || abi.IsNarrow(f.TypeOf(in.Args[0]))):
		x = w.arithmetic(in)
	default:
		return false
	}
	w.Set(v, x)
	return true
}

// arithmetic extends operands only for the operations whose low bits depend on the upper ones.
func (w wordRewriter) arithmetic(in ir.Inst) ir.Value {
	old, t := in.Args, in.Type
	bits := int64(t.Bits())
	extend := func(signed bool) {
		for i := range in.Op.Arity() {
			in.Args[i] = w.extended(old[i], signed)
		}
	}
	for i := range in.Op.Arity() {
		in.Args[i] = w.Get(old[i])
	}
	in.Type = abi.InRegister(t)
	switch in.Op {
	case ir.OpDivS, ir.OpRemS, ir.OpMinS, ir.OpMaxS, ir.OpAbs, ir.OpLtS, ir.OpLeS, ir.OpSToF:
		extend(true)
	case ir.OpDivU, ir.OpRemU, ir.OpMinU, ir.OpMaxU, ir.OpPopcount, ir.OpEq, ir.OpNe, ir.OpLtU, ir.OpLeU, ir.OpUToF, ir.OpIntToPtr:
		extend(false)
	case ir.OpMulHiS, ir.OpMulHiU:
		extend(in.Op == ir.OpMulHiS)
		return w.BinaryInt(ir.OpShrU, w.Binary(ir.OpMul, in.Args[0], in.Args[1]), bits)
	case ir.OpShl, ir.OpShrS, ir.OpShrU, ir.OpRotl:
		in.Args[1] = w.BinaryInt(ir.OpAnd, in.Args[1], bits-1)
		if in.Op != ir.OpShl {
			in.Args[0] = w.extended(old[0], in.Op == ir.OpShrS)
		}
		if in.Op == ir.OpRotl {
			shifted := w.Binary(ir.OpShl, in.Args[0], in.Args[1])
			return w.Binary(ir.OpOr, shifted, w.BinaryInt(ir.OpShrU, shifted, bits))
		}
	case ir.OpClz:
		return w.BinaryInt(ir.OpAdd, w.Unary(ir.OpClz, w.extended(old[0], false)), bits-32)
	case ir.OpCtz:
		in.Args[0] = w.BinaryInt(ir.OpOr, in.Args[0], 1<<bits) // so that zero gives the narrow width
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		signed := in.Op == ir.OpSExt
		if in.Op != ir.OpTrunc {
			extend(signed)
		}
		return w.Resize(in.Args[0], in.Type, signed)
	case ir.OpFToU: // every narrow result fits, and processors convert to signed faster
		in.Op = ir.OpFToS
	case ir.OpHalfToFloat:
		in.Args[0] = w.Resize(in.Args[0], ir.I16, false)
	case ir.OpFloatToHalf:
		return w.widened(w.Convert(ir.OpFloatToHalf, t, in.Args[0]))
	}
	return w.Emit(in)
}

// eachPiece divides an access into scalars, with narrow components joined into words.
func eachPiece(t ir.Type, align int, visit func(piece ir.Type, offset int64, align int)) {
	for offset := 0; offset < t.Size(); {
		piece := t.Elem()
		for abi.IsNarrow(piece) && 2*piece.Size() <= t.Size()-offset {
			piece = ir.IntType(2 * piece.Bits())
		}
		visit(piece, int64(offset), (align|offset)&-(align|offset))
		offset += piece.Size()
	}
}

func (w wordRewriter) load(in *ir.Inst) ir.Value {
	var components []ir.Value
	eachPiece(in.Type, in.Align(), func(piece ir.Type, offset int64, align int) {
		word := w.widened(w.LoadLike(in, piece, w.PtrOffset(w.Get(in.Args[0]), offset), align, w.CheckOf(in)))
		components = append(components, word)
		for shift := in.Type.Bits(); shift < piece.Bits(); shift += in.Type.Bits() {
			components = append(components, w.BinaryInt(ir.OpShrU, word, int64(shift)))
		}
	})
	return w.Build(components...)
}

func (w wordRewriter) store(in *ir.Inst) {
	t, next := w.Src.TypeOf(in.Args[1]), 0
	eachPiece(t, in.Align(), func(piece ir.Type, offset int64, align int) {
		word := ir.None
		for shift := 0; shift < piece.Bits(); shift += t.Bits() {
			x := w.component(in.Args[1], next)
			next++
			if shift+t.Bits() < piece.Bits() {
				x = w.Binary(ir.OpAnd, x, w.Const(ir.I32, t.Mask()))
			}
			if shift > 0 {
				x = w.Binary(ir.OpOr, word, w.BinaryInt(ir.OpShl, x, int64(shift)))
			}
			word = x
		}
		w.StoreLike(in, w.PtrOffset(w.Get(in.Args[0]), offset), w.Convert(ir.OpTrunc, piece, word), align, w.CheckOf(in))
	})
}
