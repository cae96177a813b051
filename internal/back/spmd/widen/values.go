package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file says what old values become, and translates arithmetic.

// lanes is a value in one part of a tile. What it holds depends on its shape:
//
//	affine:  lane 0 is base + delta
//	others:  vec + base + delta, where only an i32 has a base;
//	         or, for a pointer with a root, root + (vec + base) + delta
//
// A field that is None or 0 adds nothing. Keeping the sum apart lets parts
// share vec or base, and lets delta end up in an instruction's displacement.
type lanes struct {
	vec, base, root ir.Value
	delta           int64
}

// partValues has a value for each part.
type partValues [abi.MaxParts]ir.Value

func (z *vectoriser) set(v ir.Value, part int, l lanes) { z.values[int(v)*z.maxParts+part] = l }

// get returns what an old value is in a part. Floating values are made when they are asked for.
func (z *vectoriser) get(v ir.Value, part int) lanes {
	if z.strip != nil && analysis.IsInvariant(z.src, z.strip.Loop, v) {
		return lanes{base: z.copier.Get(v)}
	}
	switch in := z.src.At(v); in.Op {
	case ir.OpConst:
		return lanes{base: z.Const(plain(in.Type), in.Bits())}
	case ir.OpUndef:
		return lanes{base: z.Undef(plain(in.Type))}
	case ir.OpSlotAddr:
		return lanes{base: z.workspace, delta: z.arrays[in.SlotIndex()]}
	case ir.OpGlobalAddr:
		address := z.setting.Globals[in.GlobalIndex()]
		if in.Type == ir.PtrLocal {
			return lanes{base: z.localMemory(), delta: int64(address)}
		}
		return lanes{base: z.Const(in.Type, address)}
	case ir.OpPrintfBuffer:
		return lanes{base: z.printfBuffer}
	case ir.OpWorkItem:
		return z.workItemLanes(in, part)
	case ir.OpArg:
		if z.Source != shape.Callers {
			return lanes{base: z.args[in.ArgIndex()]}
		}
	}
	return z.values[int(v)*z.maxParts+z.Owner(z.Of[v].Dims, part)]
}

func (z *vectoriser) workItemLanes(in *ir.Inst, part int) lanes {
	q, dim := in.Query()
	perPart := z.perPart()
	switch {
	case dim == abi.TileDim:
		return lanes{base: z.Int(ir.I32, 0), delta: int64(part) * perPart}
	case !z.IsID(q):
		return lanes{base: z.Resize(z.answers[question{q, dim}], in.Type, false)}
	case dim == z.LaneDim:
		return lanes{base: z.ids[dim], delta: int64(part%z.Wide) * perPart}
	case z.IDDims[dim] != 0:
		return lanes{base: z.ids[dim], delta: int64(part / z.Wide)}
	}
	return lanes{base: z.ids[dim]}
}

// plus adds a constant to an integer or a pointer.
func (z *vectoriser) plus(x ir.Value, n int64) ir.Value {
	switch {
	case n == 0:
		return x
	case z.TypeOf(x).IsPtr():
		return z.PtrOffset(x, n)
	}
	return z.BinaryInt(ir.OpAdd, x, n)
}

// first returns lane 0 of an affine value.
func (z *vectoriser) first(v ir.Value, part int) ir.Value {
	l := z.get(v, part)
	return z.plus(l.base, l.delta)
}

func (z *vectoriser) splat(x ir.Value) ir.Value { return z.Splat(x, z.Lanes) }

func (z *vectoriser) wideType(t ir.Type) ir.Type { return plain(t).Vec(z.Lanes) }

// ramp returns the vector start, start+step, and so on.
func (z *vectoriser) ramp(t ir.Type, start, step int64) ir.Value {
	return z.ConstVector(z.wideType(t), func(i int) uint64 { return uint64(start + int64(i)*step) })
}

// vector returns all the lanes of a value.
func (z *vectoriser) vector(v ir.Value, part int) ir.Value {
	l, s, t := z.get(v, part), z.Of[v], z.src.TypeOf(v)
	switch {
	case s.IsScalar():
		return z.splat(z.plus(l.base, l.delta))
	case s.Kind == shape.Affine && t.IsPtr():
		return z.PtrAdd(z.splat(l.base), z.ramp(ir.I64, l.delta, s.Stride))
	case s.Kind == shape.Affine:
		return z.Binary(ir.OpAdd, z.splat(l.base), z.ramp(t, l.delta, s.Stride))
	case l.root != ir.None:
		return z.PtrAdd(z.splat(z.plus(l.root, l.delta)), z.offsets(l))
	case l.base != ir.None:
		return z.Binary(ir.OpAdd, l.vec, z.splat(z.plus(l.base, l.delta)))
	}
	return z.plus(l.vec, l.delta)
}

// offsets returns vec + base.
func (z *vectoriser) offsets(l lanes) ir.Value {
	if l.base == ir.None {
		return l.vec
	}
	return z.Binary(ir.OpAdd, l.vec, z.splat(l.base))
}

// inShapeOf returns a value in the form that another's shape has: a scalar or a vector.
func (z *vectoriser) inShapeOf(v, other ir.Value, part int) ir.Value {
	if !z.Of[other].IsVector() {
		return z.first(v, part)
	}
	return z.vector(v, part)
}

// define sets a value from its scalar or vector form.
func (z *vectoriser) define(v ir.Value, part int, x ir.Value) {
	if z.TypeOf(x).IsVector() {
		z.set(v, part, lanes{vec: x})
	} else {
		z.set(v, part, lanes{base: x})
	}
}

// formType returns the type of a value's scalar or vector form.
func (z *vectoriser) formType(v ir.Value) ir.Type {
	if !z.Of[v].IsVector() {
		return plain(z.src.TypeOf(v))
	}
	return z.wideType(z.src.TypeOf(v))
}

// plain returns the type that stands for an image or a sampler, or any other type itself.
func plain(t ir.Type) ir.Type {
	switch t {
	case ir.Image:
		return ir.PtrGlobal
	case ir.Sampler:
		return ir.I32
	}
	return t
}

// compute translates a pure instruction.
func (z *vectoriser) compute(v ir.Value) {
	if z.PackOf(v) != nil {
		z.computePacked(v)
		return
	}
	for part := range z.Owners(z.Of[v].Dims) {
		if l, ok := z.keepApart(v, part); ok {
			z.set(v, part, l)
			continue
		}
		in := z.src.Insts[v]
		in.Type = z.formType(v)
		for i := range in.Op.Arity() {
			in.Args[i] = z.inShapeOf(in.Args[i], v, part)
		}
		z.define(v, part, z.emitPlain(in))
	}
}

// emitPlain emits an instruction, or what stands for it where spaces, images and samplers are only numbers.
func (z *vectoriser) emitPlain(in ir.Inst) ir.Value {
	switch in.Op {
	case ir.OpInSpace:
		return z.inSpace(in.Args[0], in.TestedSpace())
	case ir.OpImageData, ir.OpSamplerBits, ir.OpMakeSampler:
		return in.Args[0]
	}
	return z.Emit(in)
}

// keepApart translates a sum or a multiple without adding up its parts, if it can.
func (z *vectoriser) keepApart(v ir.Value, part int) (out lanes, ok bool) {
	in := z.src.At(v)
	x, y, t := in.Args[0], in.Args[1], in.Type
	switch {
	case in.Op == ir.OpPtrAdd:
		return z.addToPointer(v, part)
	case in.Op == ir.OpPtrCast && z.get(x, part).root != ir.None:
		out = z.get(x, part)
		out.root = z.Convert(ir.OpPtrCast, t, out.root)
		return out, true
	case z.Of[v].Kind != shape.Affine && in.Op == ir.OpShl && in.Flags&ir.FlagNoOverflow != 0: // an index becomes an offset
		if a := z.get(x, part); z.Of[x].Kind != shape.Affine {
			c, flags := z.get(y, part).base, in.Flags
			if a.base != ir.None {
				out.base, flags = z.Binary(ir.OpShl, a.base, c), 0
			}
			if max(a.delta, -a.delta) > abi.MaxDisplacement/abi.MaxScale {
				return out, false
			}
			out.vec = z.Emit(ir.Inst{Op: ir.OpShl, Flags: flags, Type: z.TypeOf(a.vec), Args: [3]ir.Value{a.vec, z.splat(c)}})
			out.delta = a.delta << z.src.At(y).Bits()
			return out, true
		}
	case z.Of[v].Kind != shape.Affine: // a vector plus a scalar
		if t == ir.I32 && z.Of[v].Kind == shape.Likely && (in.Op == ir.OpSub || in.Op == ir.OpAdd && !z.Of[x].IsScalar() && !z.Of[y].IsScalar()) {
			return z.combine(in.Op, x, y, part)
		}
		if in.Op != ir.OpAdd || t != ir.I32 {
			return out, false
		}
		if z.Of[x].IsScalar() {
			x, y = y, x
		}
		if z.Of[x].Kind == shape.Affine || !z.Of[y].IsScalar() {
			return out, false
		}
		out, addend := z.get(x, part), z.get(y, part)
		if n, constant := z.ConstInt(addend.base); constant {
			out.delta += n
		} else if out.base == ir.None {
			out.base = addend.base
		} else {
			out.base = z.Binary(ir.OpAdd, out.base, addend.base)
		}
		out.delta += addend.delta
		return out, true
	case in.Op == ir.OpAdd, in.Op == ir.OpSub: // from here on all is affine
		a, b := z.get(x, part), z.get(y, part)
		return lanes{base: z.Binary(in.Op, a.base, b.base), delta: t.Signed(ir.Eval(in.Op, t, t, uint64(a.delta)&t.Mask(), uint64(b.delta)&t.Mask(), 0))}, true
	case (in.Op == ir.OpMul || in.Op == ir.OpShl) && z.src.Op(y) == ir.OpConst:
		a, c := z.get(x, part), z.src.At(y).Bits()
		flags := in.Flags
		if max(a.delta, -a.delta) > abi.MaxDisplacement/abi.MaxScale {
			flags = 0
		}
		base := z.Emit(ir.Inst{Op: in.Op, Flags: flags, Type: t, Args: [3]ir.Value{a.base, z.Const(t, c)}})
		return lanes{base: base, delta: t.Signed(ir.Eval(in.Op, t, t, uint64(a.delta)&t.Mask(), c, 0))}, true
	case in.Op == ir.OpTrunc && t == ir.I32:
		a := z.get(x, part)
		return lanes{base: z.Convert(ir.OpTrunc, t, a.base), delta: int64(int32(a.delta))}, true
	}
	return out, false
}

// combine adds or subtracts two i32s, if one is a vector with a base: vector with vector, and base with base.
func (z *vectoriser) combine(op ir.Op, x, y ir.Value, part int) (lanes, bool) {
	hasBase := func(v ir.Value) bool { return z.Of[v].IsVector() && z.get(v, part).base != ir.None }
	if !hasBase(x) && !hasBase(y) {
		return lanes{}, false
	}
	split := func(v ir.Value) (vec, base ir.Value) {
		if l := z.get(v, part); hasBase(v) {
			return l.vec, z.plus(l.base, l.delta)
		}
		return z.vector(v, part), z.Int(ir.I32, 0)
	}
	xVec, xBase := split(x)
	yVec, yBase := split(y)
	return lanes{vec: z.Binary(op, xVec, yVec), base: z.Binary(op, xBase, yBase)}, true
}

// keepCountersApart takes a loop that is about to open. Each counter with a likely stride and a uniform step becomes its
// first vector plus a scalar, so that tests of how its lanes lie can leave the loop. It returns what must begin each trip.
func (z *vectoriser) keepCountersApart(loop ir.Value) (beginTrip func()) {
	var counters, distances []ir.Value
	var firsts []partValues
	for p := loop + 1; p < z.src.Body(loop); p++ {
		if z.Of[p].Kind != shape.Likely || z.src.TypeOf(p) != ir.I32 || z.PackOf(p) != nil || z.F.Step(p) == ir.None || !z.Of[z.F.Step(p)].IsUniform() {
			continue
		}
		var first partValues
		for part := range z.Owners(z.Of[p].Dims) {
			first[part] = z.vector(z.F.Given(loop, p), part)
		}
		counters, distances, firsts = append(counters, p), append(distances, newVariable(z.Builder, z.Int(ir.I32, 0))), append(firsts, first)
	}
	return func() {
		for i, p := range counters {
			distance := z.read(distances[i], ir.I32)
			z.write(distances[i], z.Binary(ir.OpAdd, distance, z.first(z.F.Step(p), 0)))
			for part := range z.Owners(z.Of[p].Dims) {
				z.set(p, part, lanes{vec: firsts[i][part], base: distance})
			}
		}
	}
}

func (z *vectoriser) addToPointer(v ir.Value, part int) (lanes, bool) {
	x, y := z.src.At(v).Args[0], z.src.At(v).Args[1]
	ptr, offset := z.get(x, part), z.get(y, part)
	if n, constant := z.src.ConstInt(y); constant && z.Of[v].Kind == z.Of[x].Kind {
		ptr.delta += n
		return ptr, true
	}
	if z.Of[x].IsVector() {
		return ptr, false
	}
	if z.Of[v].Kind == shape.Affine {
		if max(offset.delta, -offset.delta) > abi.MaxDisplacement {
			offset = lanes{base: z.first(y, part)}
		}
		return lanes{base: z.PtrAdd(ptr.base, offset.base), delta: ptr.delta + offset.delta}, true
	}
	if !z.Of[y].IsVector() || max(offset.delta, -offset.delta) > abi.MaxDisplacement {
		offset = lanes{vec: z.vector(y, part)}
	}
	if stride := z.Of[x].Stride; stride != 0 {
		offset.vec = z.Binary(ir.OpAdd, offset.vec, z.ramp(z.src.TypeOf(y), 0, stride))
	}
	offset.root, offset.delta = ptr.base, offset.delta+ptr.delta
	return offset, true
}

// toWords returns the one or two vectors of i32 that hold a vector's bits.
func (z *vectoriser) toWords(x ir.Value) []ir.Value {
	t := z.TypeOf(x)
	if t.IsPtr() {
		x = z.Convert(ir.OpPtrToInt, t.With(ir.I64), x)
	}
	x = z.Convert(ir.OpBitcast, t.AsInt(), x)
	if t.Bits() == 32 {
		return []ir.Value{x}
	}
	return []ir.Value{z.Resize(x, ir.I32, false), z.Resize(z.BinaryInt(ir.OpShrU, x, 32), ir.I32, false)}
}

func (z *vectoriser) fromWords(words []ir.Value, t ir.Type) ir.Value {
	x := words[0]
	if t.Bits() == 64 {
		x = z.Binary(ir.OpOr, z.Resize(x, ir.I64, false), z.BinaryInt(ir.OpShl, z.Resize(words[1], ir.I64, false), 32))
	}
	if t.IsPtr() {
		return z.Convert(ir.OpIntToPtr, z.wideType(t), x)
	}
	return z.Convert(ir.OpBitcast, z.wideType(t), x)
}
