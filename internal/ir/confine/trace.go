package confine

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Tracer copies a kernel for a pass that adds tests of its own, and tells it where each access is in which object.
// It confines nothing: the result is prepared and confined like any kernel, and a launch has one report of all its mistakes.
// A test should be a likely if, which is then dropped where a launch proves its condition.
type Tracer struct {
	*ir.Rewriter
	Objects []Object

	w      *writer
	traced *Traced
}

// Object is a variable, or what an argument points into.
type Object struct {
	Space ir.Space
	Param int   // whose argument gives the size, or -1
	Size  int64 // otherwise
}

// Shadow names all the variables that such a pass adds. An access strays from one only if
// it has strayed from the program's own variable too, so that is not reported.
const Shadow = "(shadow)"

func (s *survey) isShadow(o origin) bool { return o.isObject() && s.objects[o].name == Shadow }

// Traced is what a Tracer has added to a kernel. AppendExtras gives the values of its further parameters.
type Traced struct {
	*Confined
	// OwnMemory lists those whose value is a size. The device passes the address of so many zeroed bytes instead.
	OwnMemory []int
}

// Analyse is the function of that name for the traced kernel, once that has been prepared.
func (t *Traced) Analyse(prepared *ir.Module) *Kernel { return analyse(prepared, t.kernel, t) }

// NewTracer takes a kernel that passes no pointer to a call. It need not be prepared.
func NewTracer(m *ir.Module, kernel int) *Tracer {
	s := newSurvey(m, []int{kernel}, nil)
	f, tests := s.functions[0], make([]test, len(s.sites))
	for i, at := range s.sites { // this asks for the pointer's extent
		if at.kind <= writing && !f.mayBeUnknown(at.place) {
			tests[i] = byOffset
		}
	}
	c := newInstrumenter(s, tests)
	c.needs[f] = c.findNeeds(f)
	w := c.newWriter(f)
	clear(tests) // so that the writer adds none
	t := &Tracer{Rewriter: w.Rewriter, w: w, traced: &Traced{Confined: c.Confined}}
	for _, o := range s.objects {
		t.Objects = append(t.Objects, Object{o.space, -1, o.size})
		if o.isSizedByLaunch() {
			t.Objects[len(t.Objects)-1].Param = o.index
		}
	}
	return t
}

// Run is Rewriter.Run. It offers each instruction to visit, which returns true if it has dealt with it.
func (t *Tracer) Run(visit func(v ir.Value) bool) (*ir.Func, *Traced) {
	t.Visit = func(v ir.Value) bool { return visit(v) || t.Src.Op(v) != ir.OpUseCoordinate && t.w.visit(v) }
	f := t.Rewriter.Run()
	f.Kernel.Sites = len(t.w.reports)
	return f, t.traced
}

// IsTrusted reports whether an old pointer is into memory that only the library reaches, such as printf's buffer.
func (t *Tracer) IsTrusted(ptr ir.Value) bool { return slices.Contains(t.w.f.origins[ptr], trusted) }

// Targets returns the objects that an old pointer may be into. If its origin is unknown, it may also be into other global memory.
func (t *Tracer) Targets(ptr ir.Value) (objects []int) {
	w := t.w
	from := w.f.origins[ptr]
	if w.f.mayBeUnknown(ptr) {
		for number, o := range w.objects {
			isExposed := slices.ContainsFunc(w.exposed, func(e exposure) bool { return e.origin == origin(number) })
			if (isExposed || o.isSizedByLaunch() && o.space == ir.GlobalSpace) && mayReach(t.Src.TypeOf(ptr).Space(), o) {
				from = union(from, []origin{origin(number)})
			}
		}
	}
	for _, o := range from {
		if o.isObject() {
			objects = append(objects, int(o))
		}
	}
	return objects
}

// Place says, in new values, whether a pointer is into an object, and at which i64 offset.
type Place struct {
	Object       int
	IsIt, Offset ir.Value
}

// Places locates an old access in each of its Targets. Its address, an i64, is None unless only that can tell the object.
func (t *Tracer) Places(access ir.Value) (places []Place, address ir.Value) {
	w, ptr := t.w, t.Src.At(access).Address()
	if !w.f.mayBeUnknown(ptr) {
		e := w.extentOf(ptr)
		for _, o := range t.Targets(ptr) {
			isIt := t.Binary(ir.OpOr, t.CompareInt(ir.OpEq, e[objectNumber], int64(o)), t.Truth(len(w.f.origins[ptr]) == 1))
			places = append(places, Place{o, isIt, e[placeInObject]})
		}
		return places, ir.None
	}
	address, isFound := w.addressOf(t.Get(ptr)), t.Truth(false)
	for _, o := range t.Targets(ptr) {
		e := w.moved(w.extentOfObject(origin(o)), t.Binary(ir.OpSub, address, w.addressOf(w.objects[o].emit(t.Builder))))
		isIt := t.Binary(ir.OpAnd, t.Compare(ir.OpLtU, e[placeInObject], e[readSize]), t.Not(isFound))
		places, isFound = append(places, Place{o, isIt, e[placeInObject]}), t.Binary(ir.OpOr, isFound, isIt)
	}
	return places, address
}

// Fits returns whether so many bytes at a place are inside its object.
func (t *Tracer) Fits(p Place, bytes int64) ir.Value {
	offset, limit := t.w.fits(extent{readOffset: p.Offset, readSize: t.w.extentOfObject(origin(p.Object))[readSize]}, &site{bytes: bytes})
	return t.Compare(ir.OpLtU, offset, limit)
}

// Number returns a new i32 parameter, whose value the host works out.
func (t *Tracer) Number(value func(*Launch) uint64) ir.Value { return t.w.extra(extra{given: &value}) }

// LocalMemory returns a new parameter that points at so many bytes of local memory.
func (t *Tracer) LocalMemory(name string, size func(*Launch) uint64) ir.Value {
	t.w.extras, t.Kernel.Params = append(t.w.extras, extra{given: &size}), append(t.Kernel.Params, ir.KernelParam{Kind: ir.ParamLocal, Name: name})
	return t.w.newParam(ir.PtrLocal)
}

// GlobalMemory returns a pointer to so many zeroed bytes. Accesses to them are not confined.
func (t *Tracer) GlobalMemory(size func(*Launch) uint64) ir.Value {
	t.traced.OwnMemory = append(t.traced.OwnMemory, len(t.Params))
	// Back ends take a buffer to be small enough for 32-bit offsets, but not an integer's address.
	return t.Convert(ir.OpIntToPtr, ir.PtrGlobal, t.w.extra(extra{kind: tableAddress, given: &size}))
}

// Mistake is what a test has found.
type Mistake struct {
	Cause            Cause
	Writes           bool
	Bytes, Alignment int64
	// Object is an index into Tracer.Objects, or -1. Offset is an i32 or an i64, and Mark an i64 or None.
	Object       int
	Offset, Mark ir.Value
}

// Report emits the code that tells the device of a mistake.
func (t *Tracer) Report(m Mistake) {
	r := report{cause: m.Cause, writes: m.Writes, bytes: m.Bytes, alignment: m.Alignment, scale: 1, object: origin(m.Object), hasMark: m.Mark != ir.None}
	if t.TypeOf(m.Offset) == ir.I32 {
		r.index = signedWord
	}
	t.Stray(t.w.number(r), m.Offset, t.Int(ir.I32, int64(m.Object)))
	if r.hasMark {
		r.isMark = true
		t.Stray(t.w.number(r), m.Mark, t.Int(ir.I32, int64(m.Object)))
	}
}
