package spirv

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// lower takes a kernel with no calls but those of native built-ins, and a layout that has a place for
// all that it uses. It leaves a kernel that is ir.Func.Pointerless:
//
//   - a pointer is an offset into its object, or an address if its object is not known: see pointers.go;
//   - an access names an object of the layout, and takes a device address or an index of units;
//   - an argument is a load from the object that holds it;
//   - a call names images and samplers by constants, the ids of their objects;
//   - a work-item query is an i32, and means Vulkan's built-in of that name.
//
// For example, with %p at the start of the local array that is object 3:
//
//	load f32 (ptradd %p %offset)   =>   load f32 object:3 (shru (trunc i32 %offset) 2)
func lower(m *ir.Module, f *ir.Func, lay *layout) *ir.Func {
	l := &lowerer{Rewriter: ir.NewRewriter(f), p: analyse(lay, f), m: m}
	l.Visit, l.Pointerless, l.Slots = l.visit, true, nil
	// A floating instruction is visible everywhere, so the loads that replace one must come first.
	for v := range f.Len() {
		if op := f.Op(v); op.IsFloating() && op != ir.OpConst && op != ir.OpUndef {
			l.Get(v)
		}
	}
	return l.Run()
}

type lowerer struct {
	*ir.Rewriter
	p *pointers
	m *ir.Module
}

func (l *lowerer) visit(v ir.Value) bool {
	f := l.Src
	switch in := f.At(v); in.Op {
	case ir.OpLoop:
		l.OpenLoop(v, l.passed(v))
		l.Regions(v)
		l.SetResults(v, l.End())
	case ir.OpBreak:
		l.Break(l.Label(in.Target()), l.passed(v)...)
	case ir.OpContinue:
		l.Continue(l.Label(in.Target()), l.passed(v)...)
	default:
		x := l.reference(v)
		if x == ir.None {
			return false
		}
		l.Set(v, x)
	}
	return true
}

// passed returns the operands of a loop or an exit, in the forms that their receivers have.
func (l *lowerer) passed(v ir.Value) []ir.Value {
	var values []ir.Value
	for i, a := range l.Src.Operands(v) {
		values = append(values, l.like(l.Src.Receiver(v, i), a))
	}
	return values
}

// loweredType returns the type that an old value has now.
func (l *lowerer) loweredType(v ir.Value) ir.Type {
	switch t := l.Src.TypeOf(v); {
	case l.p.sole(v) != nil:
		return ir.I32
	case l.p.isReference(t):
		return l.p.addressType()
	default:
		return l.p.numberType(t)
	}
}

// like returns the old value x as it must be to flow into another, the model. An offset becomes
// an address if the model may also point into other objects.
func (l *lowerer) like(model, x ir.Value) ir.Value {
	switch {
	case !l.p.isReference(l.Src.TypeOf(x)):
		return l.Get(x)
	case len(l.p.pointees[x]) == 0:
		return l.Undef(l.loweredType(model))
	case l.p.sole(model) != nil:
		return l.Get(x)
	}
	return l.address(x)
}

// address returns an old pointer as an address, and any other value as it is.
func (l *lowerer) address(v ir.Value) ir.Value {
	if o := l.p.sole(v); o != nil {
		return l.BinaryInt(ir.OpAdd, l.Resize(l.Get(v), l.p.addressType(), true), int64(l.p.base(o)))
	}
	return l.Get(v)
}

// pointerTo returns a place's offset, or its address if its object is physical.
func (l *lowerer) pointerTo(at place) ir.Value {
	if at.class != physical {
		return l.Int(ir.I32, at.offset)
	}
	return l.BinaryInt(ir.OpAdd, l.read(at.address, ir.I64), at.offset)
}

// read loads a value that the host has put at a place.
func (l *lowerer) read(at place, t ir.Type) ir.Value {
	// The alignment is the lowest bit that is set in the offset.
	align := int((at.offset | maxChunkSize) & -(at.offset | maxChunkSize))
	return l.Build(l.load(location{at.object, l.pointerTo(at)}, t, align, 0)...)
}

// builtIn returns one of Vulkan's own answers about the work-item.
func (l *lowerer) builtIn(q ir.Query, dim int) ir.Value {
	return l.SmallWorkItem(q, dim, math.MaxUint32)
}

// reference lowers an instruction that concerns pointers or the layout, and gives None for others.
func (l *lowerer) reference(v ir.Value) ir.Value {
	f, p := l.Src, l.p
	in := f.At(v)
	x := in.Args[0]
	if p.isReference(in.Type) {
		if at, ok := p.root(v); ok && (at.class == physical || p.hasOffsets(at.object)) {
			return l.pointerTo(at)
		} else if ok {
			return l.Const(p.addressType(), p.base(at.object)+uint64(at.offset))
		}
	}
	switch in.Op {
	case ir.OpConst:
		return l.Const(l.loweredType(v), in.Bits())
	case ir.OpUndef:
		return l.Undef(l.loweredType(v))
	case ir.OpArg:
		return l.read(p.args[in.ArgIndex()], p.numberType(in.Type))
	case ir.OpWorkItem:
		q, dim := in.Query()
		return l.Resize(p.query(l, q, dim), ir.I64, false)
	case ir.OpPtrCast, ir.OpImageData, ir.OpSamplerBits, ir.OpMakeSampler:
		return l.Get(x)
	case ir.OpPtrAdd:
		return l.Binary(ir.OpAdd, l.Get(x), l.Resize(l.Get(in.Args[1]), l.loweredType(v), true))
	case ir.OpPtrToInt:
		return l.Resize(l.address(x), in.Type, false)
	case ir.OpIntToPtr:
		return l.Resize(l.Get(x), p.addressType(), false)
	case ir.OpSelect:
		return l.Select(l.Get(x), l.like(v, in.Args[1]), l.like(v, in.Args[2]))
	case ir.OpLoad, ir.OpStore, ir.OpAtomic, ir.OpInSpace:
		return l.access(v)
	case ir.OpCall:
		return l.call(v)
	}
	if in.Op.IsCompare() && f.TypeOf(x).IsPtr() {
		return l.comparePointers(in.Op, x, in.Args[1])
	}
	return ir.None
}

func (l *lowerer) comparePointers(op ir.Op, x, y ir.Value) ir.Value {
	o := l.p.sole(x)
	if o == nil || o != l.p.sole(y) {
		return l.Compare(op, l.address(x), l.address(y))
	}
	// A loop that walks backward ends on a pointer below its object, which must not wrap round
	// to a large offset. A buffer may need more of the range than any other object.
	slack := int64(1 << 31)
	if o.class == storageBuffer {
		slack = 1 << 28
	}
	return l.Compare(op, l.BinaryInt(ir.OpAdd, l.Get(x), slack), l.BinaryInt(ir.OpAdd, l.Get(y), slack))
}

// dispatch emits an action for each object that an old pointer may point
// into, given the location there, and runs the right one.
// It returns nothing if there is no such object.
func (l *lowerer) dispatch(pointer ir.Value, action func(at location) []ir.Value) []ir.Value {
	x := l.Get(pointer)
	if o := l.p.sole(pointer); o != nil {
		return action(location{o, x})
	}
	// One access serves all the objects in device memory, since it takes the address as it is.
	// It comes last, for an address that has none of the tags.
	objects := l.p.reach(pointer)
	var device *object
	objects = slices.DeleteFunc(objects, func(o *object) bool {
		if o.class == physical && (device == nil || o.coherent) {
			device = o
		}
		return o.class == physical
	})
	if device != nil {
		objects = append(objects, device)
	}
	// Confinement only knows that the address is in some object. If that is none of these, the access gives zero.
	testsAll := l.p.isConfined && l.p.mayBeElsewhere(pointer)
	done := l.Block()
	var zeros []ir.Value
	for i, o := range objects {
		isTested := testsAll || i < len(objects)-1
		if isTested {
			l.If(l.isAddressIn(x, o))
		}
		offset := x
		if o.class != physical {
			offset = l.BinaryInt(ir.OpSub, l.Resize(x, ir.I32, false), int64(l.p.base(o)))
		}
		values := action(location{o, offset})
		if testsAll && l.Reachable() {
			zeros = ir.MapValues(values, func(v ir.Value) ir.Value { return l.Const(l.TypeOf(v), 0) })
		}
		l.Break(done, values...)
		if isTested {
			l.End()
		}
	}
	l.Break(done, zeros...)
	return slices.Clone(l.End())
}

// isAddressIn returns whether an address has a logical object's tag or, for a physical object, is not made up.
func (l *lowerer) isAddressIn(address ir.Value, o *object) ir.Value {
	if o.class == physical {
		return l.CompareInt(ir.OpNe, l.BinaryInt(ir.OpAnd, address, -wideOrigin), wideOrigin)
	}
	return l.CompareInt(ir.OpEq, l.BinaryInt(ir.OpShrU, address, int64(l.p.tagShift)), int64(l.p.base(o)>>l.p.tagShift))
}

// valueOf joins the components that dispatch gave.
func (l *lowerer) valueOf(t ir.Type, components []ir.Value) ir.Value {
	if len(components) == 0 {
		return l.Undef(t)
	}
	return l.Build(components...)
}

// components returns the scalars of a value, which may be void.
func (l *lowerer) components(x ir.Value) []ir.Value {
	if l.TypeOf(x) == ir.Void {
		return nil
	}
	return l.Components(x)
}

// call lowers a call of a native built-in. Vulkan must know which image and sampler an instruction
// uses, so there is a copy of the call for each that its arguments may be.
func (l *lowerer) call(v ir.Value) ir.Value {
	in, old := *l.Src.At(v), l.Src.Operands(v)
	var from func(args []ir.Value) []ir.Value
	from = func(args []ir.Value) []ir.Value {
		if len(args) == len(old) {
			return l.components(l.EmitList(in, args...))
		}
		next := old[len(args)]
		if !l.p.isReference(l.Src.TypeOf(next)) {
			return from(append(args, l.Get(next)))
		}
		return l.dispatch(next, func(o location) []ir.Value {
			if at, ok := l.p.imageFormats[formatQuery{o.param, builtInName(l.m.Funcs[in.Callee()].Name)}]; ok {
				return []ir.Value{l.read(at, ir.I32)}
			}
			return from(append(args, l.Int(ir.I32, int64(o.id))))
		})
	}
	return l.valueOf(in.Type, from(nil))
}
