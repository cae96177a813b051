package confine

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// extent is what travels beside a pointer, through branches and calls, to say where it is in which object.
// Tests are on these offsets and not on addresses, since back ends lay out memory as they like.
//
// As a rule its three offsets are one value, and what no test uses is dead code. They differ only for a
// pointer that was looked up, and lay where two objects meet: it may then reach both.
type extent [numParts]ir.Value

// The parts of an extent. All but the last are i64s.
const (
	placeInObject = iota
	readOffset
	writeOffset
	readSize
	writeSize
	objectNumber // an i32: an origin, or past those an index into the Table
	numParts
)

func typeOfPart(part int) ir.Type {
	if part == objectNumber {
		return ir.I32
	}
	return ir.I64
}

func eachPart(value func(part int) ir.Value) (e extent) {
	for part := range e {
		e[part] = value(part)
	}
	return e
}

func rootOf(f *function, ptr ir.Value) ir.Value { return analysis.Root(f.Func.Func, ptr) }

func (w *writer) moved(e extent, by ir.Value) extent {
	for part := range readSize {
		e[part] = w.Binary(ir.OpAdd, e[part], by)
	}
	return e
}

// extentOf returns the extent of an old pointer, whose root findNeeds has marked.
func (w *writer) extentOf(ptr ir.Value) extent {
	var steps []ir.Value
	for in := w.Src.At(ptr); in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast; in = w.Src.At(ptr) {
		// One step of a long chain starts from the one before.
		if e, known := w.extents[ptr]; known && w.Visible(e[placeInObject]) && w.Visible(e[readOffset]) && w.Visible(e[writeOffset]) {
			break
		}
		steps, ptr = append(steps, ptr), in.Args[0]
	}
	e, known := w.extents[ptr]
	if !known { // it is floating
		e = w.findExtent(ptr)
	}
	for i := len(steps) - 1; i >= 0; i-- {
		if in := w.Src.At(steps[i]); in.Op == ir.OpPtrAdd {
			e = w.moved(e, w.Resize(w.Get(in.Args[1]), ir.I64, true))
		}
		w.extents[steps[i]] = e
	}
	return e
}

// findExtent is for a root that no exit and no caller gives its extent to.
func (w *writer) findExtent(root ir.Value) extent {
	in := w.Src.At(root)
	if in.Op == ir.OpSelect {
		cond, yes, no := w.Get(in.Cond()), w.extentOf(in.Args[1]), w.extentOf(in.Args[2])
		return eachPart(func(part int) ir.Value { return w.Select(cond, yes[part], no[part]) })
	}
	if in.Op == ir.OpIntToPtr {
		if source := pointerIn(w.Src, in.Args[0]); source != ir.None {
			return w.moved(w.extentOf(source), w.Binary(ir.OpSub, w.Get(in.Args[0]), w.addressOf(w.Get(source))))
		}
	}
	switch from := w.f.origins[root][0]; {
	case from.isObject():
		return w.extentOfObject(from)
	case from == unknown:
		return w.lookUp(w.Get(root))
	}
	return w.newExtent(w.Int(ir.I64, 0), w.Int(ir.I64, 0), w.Int(ir.I64, 0), null)
}

func (w *writer) addressOf(ptr ir.Value) ir.Value {
	return w.Emit(ir.Inst{Op: ir.OpPtrToInt, Flags: ir.FlagNoEscape, Type: ir.I64, Args: [3]ir.Value{ptr}})
}

func (w *writer) newExtent(offset, size, writable ir.Value, object origin) extent {
	return extent{offset, offset, offset, size, writable, w.Int(ir.I32, int64(object))}
}

// extentOfObject returns that of an object's own address.
func (w *writer) extentOfObject(number origin) extent {
	o := w.objects[number]
	before, size := w.Int(ir.I64, 0), w.Int(ir.I64, o.size)
	writable := size
	if o.isSizedByLaunch() {
		size = w.extra(extra{kind: bytesInAll, param: o.index})
		writable = size
	}
	if o.isSizedByLaunch() && o.space != ir.Local {
		before = w.extra(extra{kind: bytesBefore, param: o.index})
	}
	if o.space == ir.Constant {
		writable = w.Int(ir.I64, 0)
	} else if o.isSizedByLaunch() && o.space == ir.GlobalSpace {
		writable = w.extra(extra{kind: bytesWritable, param: o.index})
	}
	return w.newExtent(before, size, writable, number)
}

// fits returns an offset, and the limit that it is below just if a site's access is inside an extent.
func (w *writer) fits(e extent, at *site) (offset, limit ir.Value) {
	offset, size := e[readOffset], e[readSize]
	if at.kind == writing {
		offset, size = e[writeOffset], e[writeSize]
	}
	if at.bytes == 1 {
		return offset, size
	}
	return offset, w.BinaryInt(ir.OpMaxS, w.BinaryInt(ir.OpSub, size, at.bytes-1), 0)
}

// receiveExtents adds the parameters in which a called function is given those of its own.
func (w *writer) receiveExtents() {
	given := make([]extent, len(w.own.params))
	for i, isNeeded := range w.own.params {
		if isNeeded {
			given[i] = eachPart(func(part int) ir.Value { return w.newParam(typeOfPart(part)) })
		}
	}
	for v := range w.Src.Len() {
		if in := w.Src.At(v); w.own.extents[v] && in.Op == ir.OpArg && w.own.params[in.ArgIndex()] {
			w.extents[v] = given[in.ArgIndex()]
		}
	}
}

// construct copies one, with variables for the extents of its parameters and results.
func (w *writer) construct(c ir.Value, isProvedAssertion bool) {
	f := w.Src
	each := func(from, to ir.Value, visit func(ptr ir.Value)) {
		for ptr := from; ptr < to && w.Reachable(); ptr++ {
			if w.own.extents[ptr] {
				visit(ptr)
			}
		}
	}
	declare := func(ptr ir.Value) {
		w.variables[ptr] = eachPart(func(part int) ir.Value {
			variable := w.NewVariable()
			w.Store(variable, w.Undef(typeOfPart(part)), 1, 0) // so that promotion carries it no further out
			return variable
		})
	}
	receive := func(ptr ir.Value) {
		w.extents[ptr] = eachPart(func(part int) ir.Value { return w.Load(typeOfPart(part), w.variables[ptr][part], 1, 0) })
	}
	each(c+1, f.Body(c), declare)
	each(f.End(c)+1, f.Next(c), declare)
	if f.Op(c) == ir.OpLoop {
		w.passExtents(c)
	}
	if isProvedAssertion {
		w.SetLabel(c, w.If(w.Truth(true)))
	} else {
		w.Open(c)
	}
	each(c+1, f.Body(c), receive)
	w.Regions(c)
	w.SetResults(c, w.End())
	each(f.End(c)+1, f.Next(c), receive)
}

// passExtents hands on those of the operands of an exit or a loop.
func (w *writer) passExtents(v ir.Value) {
	for i, a := range w.Src.Operands(v) {
		if to := w.Src.Receiver(v, i); w.own.extents[to] {
			for part, x := range w.extentOf(a) {
				w.Store(w.variables[to][part], x, 1, 0)
			}
		}
	}
}
