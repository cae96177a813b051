package spmd

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// toWords leaves only arithmetic on 32 and 64 bits, and only scalar accesses.
// An 8- or 16-bit integer is carried in an i32 with unspecified upper bits, and
// has its own type only next to a load, store, call or half conversion. A
// vector of them moves as whole words. Returns become breaks from one block.
//
// The vectoriser puts neighbouring accesses together again, whether they came
// from vectors, struct fields or an unrolled loop.
func toWords(f *ir.Func) *ir.Func {
	w := widener{ir.NewRewriter(f)}
	w.Drop = opt.Dead(f)
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpArg {
			w.Set(v, w.widened(w.Arg(int(in.Imm))))
		}
	}
	body := w.Block()
	w.Visit = func(v ir.Value) bool {
		if f.Op(v) != ir.OpReturn {
			return w.visit(v)
		}
		var parts []ir.Value
		for i := range f.Result.Len() * len(f.Operands(v)) {
			parts = append(parts, w.component(f.Operands(v)[0], i))
		}
		w.Break(body, parts...)
		return true
	}
	w.Range(1, f.Len())
	if parts := w.End(); len(parts) > 0 {
		w.Return(w.resized(w.Build(parts...), f.Result))
	}
	return w.Finish()
}

type widener struct{ *ir.Rewriter }

func isNarrow(t ir.Type) bool { return t.IsInt() && t.Bits() < 32 }

func carried(t ir.Type) ir.Type {
	if isNarrow(t) {
		return t.With(ir.I32)
	}
	return t
}

func (w widener) component(v ir.Value, i int) ir.Value { return w.Extract(w.Get(v), i) }

// resized converts a scalar, or each component of a vector.
func (w widener) resized(x ir.Value, to ir.Type) ir.Value {
	if w.TypeOf(x) == to {
		return x
	}
	var parts [ir.MaxLen]ir.Value
	for i := range to.Len() {
		parts[i] = w.Resize(w.Extract(x, i), to.Elem(), false)
	}
	return w.Build(parts[:to.Len()]...)
}

func (w widener) widened(x ir.Value) ir.Value { return w.resized(x, carried(w.TypeOf(x))) }

// extended returns an old scalar with proper upper bits.
func (w widener) extended(v ir.Value, signed bool) ir.Value {
	x, t := w.Get(v), w.Src.TypeOf(v)
	switch in := w.At(x); {
	case !isNarrow(t):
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

func (w widener) visit(v ir.Value) bool {
	f := w.Src
	in := f.Insts[v]
	var x ir.Value
	switch {
	case in.Op == ir.OpConst || in.Op == ir.OpUndef:
		in.Type = carried(in.Type)
		x = w.Emit(in)
	case in.Op == ir.OpLoad:
		x = w.load(&in)
	case in.Op == ir.OpStore:
		w.store(&in)
	case in.Op == ir.OpCall:
		var args []ir.Value
		for _, a := range f.Operands(v) {
			args = append(args, w.resized(w.Get(a), f.TypeOf(a)))
		}
		x = w.widened(w.EmitList(in, args...))
	case in.Op == ir.OpBuild:
		x = w.Build(w.NewOperands(v)...)
	case in.Op == ir.OpSplat:
		x = w.Splat(w.Get(in.Args[0]), in.Type.Len())
	case in.Op == ir.OpExtract:
		x = w.component(in.Args[0], int(in.Imm))
	case in.Op.Arity() > 0 && (isNarrow(in.Type) || isNarrow(f.TypeOf(in.Args[0]))):
		x = w.arithmetic(in)
	default:
		return false
	}
	w.Set(v, x)
	return true
}

func (w widener) arithmetic(in ir.Inst) ir.Value {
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
	in.Type = carried(t)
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
		in.Args[0] = w.BinaryInt(ir.OpOr, in.Args[0], 1<<bits)
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		signed := in.Op == ir.OpSExt
		if in.Op != ir.OpTrunc {
			extend(signed)
		}
		return w.Resize(in.Args[0], in.Type, signed)
	case ir.OpFToU:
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
		for isNarrow(piece) && 2*piece.Size() <= t.Size()-offset {
			piece = ir.IntType(2 * piece.Bits())
		}
		visit(piece, int64(offset), (align|offset)&-(align|offset))
		offset += piece.Size()
	}
}

func (w widener) load(in *ir.Inst) ir.Value {
	var parts []ir.Value
	eachPiece(in.Type, int(in.Imm), func(piece ir.Type, offset int64, align int) {
		word := w.widened(w.Load(piece, w.PtrOffset(w.Get(in.Args[0]), offset), align, in.Flags))
		parts = append(parts, word)
		for shift := in.Type.Bits(); shift < piece.Bits(); shift += in.Type.Bits() {
			parts = append(parts, w.BinaryInt(ir.OpShrU, word, int64(shift)))
		}
	})
	return w.Build(parts...)
}

func (w widener) store(in *ir.Inst) {
	t, next := w.Src.TypeOf(in.Args[1]), 0
	eachPiece(t, int(in.Imm), func(piece ir.Type, offset int64, align int) {
		word := ir.None
		for shift := 0; shift < piece.Bits(); shift += t.Bits() {
			part := w.component(in.Args[1], next)
			if next++; shift+t.Bits() < piece.Bits() {
				part = w.Binary(ir.OpAnd, part, w.Const(ir.I32, t.Mask()))
			}
			if shift > 0 {
				part = w.Binary(ir.OpOr, word, w.BinaryInt(ir.OpShl, part, int64(shift)))
			}
			word = part
		}
		w.Store(w.PtrOffset(w.Get(in.Args[0]), offset), w.resized(word, piece), align, in.Flags)
	})
}
