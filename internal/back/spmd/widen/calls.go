package widen

import (
	"slices"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// frame is where a function that is really called finds its mask and
// arguments and leaves its result, a vector for each component. There is no
// recursion, so the place in scratch memory is fixed. It runs one part a call.
type frame struct {
	mask, args, result int64
	mayStray           bool // so it must be told which work-items it runs
}

func (z *vectoriser) componentAddress(start int64, i int) ir.Value {
	return z.PtrOffset(z.workspace, start+int64(8*z.Lanes*i))
}

// putValue stores a scalar or a vector of any type, for takeValue.
func putValue(b *ir.Builder, ptr, x ir.Value) {
	t := b.TypeOf(x)
	b.Store(ptr, b.Convert(ir.OpZExt, abi.InMemory(t), x), 1, 0)
}

func takeValue(b *ir.Builder, ptr ir.Value, t ir.Type) ir.Value {
	x := b.Load(abi.InMemory(t), ptr, 1, 0)
	if t.IsBool() {
		return b.CompareInt(ir.OpNe, x, 0)
	}
	return x
}

func (z *vectoriser) putComponent(start int64, i int, x ir.Value) {
	putValue(z.Builder, z.componentAddress(start, i), x)
}

func (z *vectoriser) takeComponent(start int64, i int, t ir.Type) ir.Value {
	return takeValue(z.Builder, z.componentAddress(start, i), z.wideType(t))
}

// component returns the lanes of one component of a call's result, or of what is returned.
func (z *vectoriser) component(v ir.Value, i, part int) ir.Value {
	switch in := z.src.Insts[v]; {
	case !in.Type.IsVector():
		return z.vector(v, part)
	case in.Op == ir.OpBuild || in.Op == ir.OpSplat:
		operands := z.src.Operands(v)
		return z.vector(operands[i%len(operands)], part)
	case in.Op == ir.OpConst || in.Op == ir.OpUndef:
		in.Type = z.wideType(in.Type)
		return z.Emit(in)
	default:
		return z.components[v][part*in.Type.Len()+i]
	}
}

func (z *vectoriser) call(v ir.Value) {
	z.components[v] = nil
	for part := range z.Parts() {
		// The test also gives the back end an arm to move out of the way.
		results := z.ifAny(shape.Across|shape.Down, part, func() []ir.Value {
			return z.callWith(v, part, z.mask[part], func(i int) ir.Value { return z.vector(z.src.Operands(v)[i], part) })
		})
		z.components[v] = append(z.components[v], results...)
		if len(results) == 1 {
			z.define(v, part, results[0])
		}
	}
}

// callWith makes an old call for some lanes of a part, and returns the components of its result.
func (z *vectoriser) callWith(v ir.Value, part int, mask ir.Value, arg func(i int) ir.Value) (results []ir.Value) {
	in := z.src.At(v)
	fr := z.frames[z.m.Funcs[in.Callee()]]
	z.putComponent(fr.mask, 0, mask)
	if fr.mayStray && z.Source != shape.Callers {
		z.storeWorkItem(int64(unsafe.Offsetof(abi.Header{}.Caller)), z.workItemIn(z.Int(ir.I32, int64(part)*z.perPart())))
	}
	for i := range z.src.Operands(v) {
		z.putComponent(fr.args, i, arg(i))
	}
	z.Call(in.Callee(), ir.Void, z.workspace)
	for i := 0; i < in.Type.Len() && in.Type != ir.Void; i++ {
		results = append(results, z.takeComponent(fr.result, i, in.Type.Elem()))
	}
	return results
}

// scalarCall makes an old call for one work-item, in the first lane.
func (z *vectoriser) scalarCall(v ir.Value, args []ir.Value) ir.Value {
	results := z.callWith(v, 0, z.firstLanes(1), func(i int) ir.Value { return z.splat(args[i]) })
	if len(results) == 0 {
		return ir.None
	}
	for i, x := range results {
		if z.TypeOf(x).IsBool() {
			results[i] = z.any(z.Binary(ir.OpAnd, x, z.firstLanes(1)))
		} else {
			results[i] = z.Extract(x, 0)
		}
	}
	return z.Build(results...)
}

func (z *vectoriser) returnFrom(v ir.Value) {
	for _, a := range z.src.Operands(v) {
		for i := range z.src.TypeOf(a).Len() {
			z.putComponent(z.result, i, z.component(a, i, 0))
		}
	}
	z.Break(z.skip)
}

func (w *Writer) callee(f *ir.Func) *ir.Func {
	place := func(components int) int64 { return w.scratch.Allocate(int64(8*w.setting.Lanes*components), 1) }
	fr := frame{mask: place(1), args: place(len(f.Params)), result: place(f.Result.Len())}
	fr.mayStray = slices.ContainsFunc(f.Insts, func(in ir.Inst) bool {
		return in.MayStray() || in.Op == ir.OpCall && w.frames[w.m.Funcs[in.Callee()]].mayStray
	})
	w.frames[f] = fr

	z := w.newVectoriser(f, plan.ForCallee(w.setting.Setting, f), 1)
	z.result, z.noting = fr.result, true
	z.mask[0] = z.takeComponent(fr.mask, 0, ir.Bool)
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpArg {
			z.define(v, 0, z.takeComponent(fr.args, in.ArgIndex(), in.Type))
		}
	}
	z.maskedRegion(func() { z.sequence(1, f.Len()) })
	return z.Finish()
}
