package opt

import "github.com/trefoil/trefoil/internal/ir"

// scalarise is a Visit function that splits operations on vectors, and the
// vectors that pass through exits. A vector becomes a build of its components,
// from which the next extract takes them for nothing.
//
//	%2 = add i32x2 %0 %1   =>   build (add (extract #0 %0) (extract #0 %1)) (add ...)
func scalarise(r *ir.Rewriter, v ir.Value) bool {
	f := r.Src
	switch in := f.Insts[v]; {
	case in.Op.Opens():
		scalariseConstruct(r, v)
	case in.Op == ir.OpBreak:
		r.Break(r.Label(in.Target()), r.Components(r.NewOperands(v)...)...)
	case in.Op == ir.OpContinue:
		r.Continue(r.Label(in.Target()), r.Components(r.NewOperands(v)...)...)
	case in.Op == ir.OpBitcast && (in.Type.IsVector() || f.TypeOf(in.Args[0]).IsVector()):
		pieces := r.Components(r.Get(in.Args[0]))
		r.Set(v, r.Build(Repack(r.Builder, pieces, in.Type)...))
	case in.Op.IsLanewise() && in.Type.IsVector():
		var parts [ir.MaxLen]ir.Value
		part := in
		part.Type = in.Type.Elem()
		for i := range in.Type.Len() {
			for j := range in.Op.Arity() {
				part.Args[j] = r.Extract(r.Get(in.Args[j]), i)
			}
			parts[i] = r.Emit(part)
		}
		r.Set(v, r.Build(parts[:in.Type.Len()]...))
	default:
		return false
	}
	return true
}

func scalariseConstruct(r *ir.Rewriter, c ir.Value) {
	f := r.Src
	regroup := func(first, stop ir.Value, scalars []ir.Value) {
		for v := first; v < stop && r.Reachable(); v++ {
			n := f.TypeOf(v).Len()
			r.Set(v, r.Build(scalars[:n]...))
			scalars = scalars[n:]
		}
	}
	if f.Op(c) == ir.OpLoop {
		params := r.Components(r.NewOperands(c)...)
		label := r.Loop(f.At(c).UnrollHint(), params...)
		r.SetLabel(c, label)
		for i := range params {
			params[i] = r.Param(label, i)
		}
		regroup(c+1, f.Body(c), params)
	} else {
		r.Open(c)
	}
	r.Regions(c)
	regroup(f.End(c)+1, f.Next(c), r.End())
}

// Repack returns the components of a t that has the bytes of the given
// scalars, laid end to end.
func Repack(b *ir.Builder, pieces []ir.Value, t ir.Type) []ir.Value {
	parts := make([]ir.Value, t.Len())
	elem, size := t.Elem(), t.Elem().Size()
	start := 0 // of pieces[0]
	for i := range parts {
		low := i * size
		for start+b.TypeOf(pieces[0]).Size() <= low {
			start += b.TypeOf(pieces[0]).Size()
			pieces = pieces[1:]
		}
		if start == low && b.TypeOf(pieces[0]).Size() == size {
			parts[i] = reinterpret(b, pieces[0], elem)
			continue
		}
		word := b.Const(elem.AsInt(), 0)
		for at, rest := start, pieces; at < low+size; at, rest = at+b.TypeOf(rest[0]).Size(), rest[1:] {
			x := reinterpret(b, rest[0], b.TypeOf(rest[0]).AsInt())
			x = b.BinaryInt(ir.OpShrU, x, int64(8*max(low-at, 0)))
			x = b.BinaryInt(ir.OpShl, b.Resize(x, elem.AsInt(), false), int64(8*max(at-low, 0)))
			word = b.Binary(ir.OpOr, word, x)
		}
		parts[i] = reinterpret(b, word, elem)
	}
	return parts
}

// reinterpret gives a scalar's bits another type of the same size.
func reinterpret(b *ir.Builder, x ir.Value, t ir.Type) ir.Value {
	switch from := b.TypeOf(x); {
	case from == t:
		return x
	case from.IsPtr():
		return reinterpret(b, b.Convert(ir.OpPtrToInt, ir.I64, x), t)
	case t.IsPtr():
		return b.Convert(ir.OpIntToPtr, t, reinterpret(b, x, ir.I64))
	}
	return b.Convert(ir.OpBitcast, t, x)
}
