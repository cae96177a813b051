package confine

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// The pass "confine" adds a test to each site that has no proof. It needs prepared functions, and leaves them so.
//
// A load or store becomes checked, and is otherwise as it was: it can still be unrolled, hoisted or joined with its
// neighbours, and the back end chooses the code for the test. Anything else goes under an if.
//
//	load a+4*i          =>   load.checked a+4*i (check i length)
//	atomic a+4*i x      =>   if.likely i < length { atomic a+4*i x } else { stray i }

// instrumenter is the state of the pass, for all functions.
type instrumenter struct {
	*Confined
	needs       map[*function]*needs
	exposed     []exposure
	extraParams map[extra]int
	siteNumbers map[report]int
}

// needs is what a function's tests must be told, which its callers pass in further parameters.
type needs struct {
	extents []bool // by pointer that is not made from another by arithmetic
	params  []bool // those of the parameters among them
	lookups bool   // it or a callee looks up a pointer of unknown origin
	changes bool
}

func newInstrumenter(s *survey, tests []test) *instrumenter {
	c := &instrumenter{
		Confined: &Confined{Module: s.module.Clone(), survey: s, tests: tests},
		needs:    map[*function]*needs{}, extraParams: map[extra]int{}, siteNumbers: map[report]int{},
	}
	if s.traced != nil {
		c.reports = slices.Clone(s.traced.reports)
	}
	c.findExposed()
	return c
}

func instrument(s *survey, tests []test) *Confined {
	c := newInstrumenter(s, tests)
	for _, f := range s.functions {
		c.needs[f] = c.findNeeds(f)
		if !c.needs[f].changes {
			continue
		}
		rewrite := pass.Pass{
			Name: "confine", Run: pass.Simple(func(*ir.Func) *ir.Func { return c.newWriter(f).Run() }),
			Then: pass.Table{opt.Promote}, // of the variables that carry extents, and of those that only a stray kept in memory
		}
		c.Module.Funcs[f.index] = rewrite.On(c.Module, f.Func.Func)
	}
	if kernel, isFar := c.Module.Funcs[s.kernel], c.hasFarPointers(); len(c.reports) > 0 || isFar {
		changed, signature := *kernel, *kernel.Kernel
		changed.Kernel, signature.Sites, signature.HasFarPointers = &signature, len(c.reports), isFar
		c.Module.Funcs[s.kernel] = &changed
	}
	return c.Confined
}

func (c *instrumenter) hasFarPointers() bool {
	for i, at := range c.sites {
		if at.kind == passing && c.tests[i] != proved {
			return true
		}
	}
	return slices.ContainsFunc(c.exposed, func(e exposure) bool { return e.wanders })
}

func (c *instrumenter) findNeeds(f *function) *needs {
	n := &needs{extents: make([]bool, f.Len()), params: make([]bool, len(f.Params))}
	var work []ir.Value
	need := func(ptr ir.Value) {
		root := rootOf(f, ptr)
		if !n.extents[root] {
			n.extents[root], work = true, append(work, root)
		}
	}
	for i := f.firstSite; i < f.endSite; i++ {
		if at := &c.sites[i]; at.kind <= writing && c.tests[i] != proved {
			need(at.place)
		}
	}
	c.eachPointerPassed(f, func(callee *function, param int, ptr ir.Value) {
		if c.needs[callee].params[param] {
			need(ptr)
		}
	})
	for _, call := range f.calls {
		n.lookups = n.lookups || c.needs[c.byIndex[f.At(call).Callee()]].lookups
	}
	n.changes = len(work) > 0 || n.lookups || slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.OpUseCoordinate || in.Op == ir.OpStray || in.IsLikely() })
	for len(work) > 0 {
		root := work[len(work)-1]
		work = work[:len(work)-1]
		switch in := f.At(root); {
		case in.Op == ir.OpSelect:
			need(in.Args[1])
			need(in.Args[2])
		case in.Op.IsReceiver():
			f.EachSource(root, need)
		case in.Op == ir.OpIntToPtr && pointerIn(f.Func.Func, in.Args[0]) != ir.None:
			need(pointerIn(f.Func.Func, in.Args[0]))
		case in.Op == ir.OpArg && f.index != c.kernel:
			n.params[in.ArgIndex()] = true
		}
		n.lookups = n.lookups || f.mayBeUnknown(root)
	}
	return n
}

// writer rewrites one function. Its methods take values of the old one, and return values of the new.
type writer struct {
	*ir.Rewriter
	*instrumenter
	f         *function
	own       *needs
	extents   map[ir.Value]extent // by root
	variables map[ir.Value]extent // by parameter or result: those that carry its extent
	scope     scope
}

func (c *instrumenter) newWriter(f *function) *writer {
	w := &writer{
		Rewriter: ir.NewRewriter(f.Func.Func), instrumenter: c, f: f, own: c.needs[f],
		extents: map[ir.Value]extent{}, variables: map[ir.Value]extent{},
	}
	w.Params = slices.Clone(f.Params)
	if f.index == c.kernel {
		signature := *f.Kernel
		w.Kernel, signature.Params = &signature, slices.Clone(signature.Params)
	}
	w.receiveExtents()
	if w.own.lookups {
		w.openScope()
	}
	w.Visit = w.visit
	return w
}

func (w *writer) visit(v ir.Value) bool {
	in := w.Src.At(v)
	if in.Op.IsFloating() {
		return false
	}
	first, end := w.sitesAt(w.f, v)
	switch isTested := first < end && w.sites[first].kind.canBeTested() && w.tests[first] != proved; {
	case in.Op.Opens():
		w.construct(v, in.IsLikely() && !isTested)
	case isTested && in.Op == ir.OpUseCoordinate:
		w.testCoordinate(&w.sites[first])
	case isTested:
		w.testAccess(&w.sites[first], w.tests[first])
	case in.Op == ir.OpUseCoordinate:
	case in.Op == ir.OpStray:
		w.stray(in.Site(), w.Get(in.Args[0]), w.Get(in.Args[1]))
	case in.Op == ir.OpCall && w.byIndex[in.Callee()] != nil:
		w.call(v)
	case in.Op.IsExit():
		w.passExtents(v)
		w.Copy(v)
	default:
		w.Copy(v)
	}
	if w.own.extents[v] && w.Reachable() {
		w.extents[v] = w.findExtent(v)
	}
	return true
}

// number returns the one by which the device reports a stray. Copies of an access, as by inlining, share it.
func (w *writer) number(r report) int {
	r.pos = w.Pos
	if _, known := w.siteNumbers[r]; !known {
		w.siteNumbers[r], w.reports = len(w.reports), append(w.reports, r)
	}
	return w.siteNumbers[r]
}

func (w *writer) testCoordinate(at *site) {
	x := w.Get(at.place)
	limit := w.extra(extra{kind: imageExtent, param: w.objects[at.image].index, axis: at.axis % ir.AxisWrites})
	number := w.number(report{isCoordinate: true, writes: at.axis >= ir.AxisWrites, axis: at.axis % ir.AxisWrites, scale: 1, index: signedWord, object: at.image})
	w.Guarded(w.Compare(ir.OpLtU, x, limit), ir.Void, func() ir.Value { return ir.None }, func() { w.stray(number, x, w.Int(ir.I32, int64(at.image))) })
}

func (w *writer) testAccess(at *site, how test) {
	r := report{writes: at.kind == writing, bytes: at.bytes, scale: 1, index: wholeOffset}
	var index, limit, place, object ir.Value
	if how == byIndex {
		from, x := w.f.origins[at.place][0], at.index
		index, limit, object = w.indexOf(x), w.limitOf(w.objects[from], x, at.bytes), w.Int(ir.I32, int64(from))
		place, r.scale, r.remainder, r.index, r.object = index, x.scale, x.remainder, w.kindOfIndex(x), from
	} else {
		e := w.extentOf(at.place)
		index, limit = w.fits(e, at)
		place, object, r.object = e[placeInObject], e[objectNumber], w.f.origins[at.place][0]
	}
	v, in, number := at.inst, *w.Src.At(at.inst), w.number(r)
	if in.Op != ir.OpAtomic && !w.f.mayBeUnknown(at.place) && (!w.keepsLedger() || w.isShadow(r.object)) {
		copy(in.Args[:], w.NewOperands(v))
		w.Set(v, w.Emit(in.WithCheck(w.Check(index, limit, object), number)))
		return
	}
	isInside := w.Compare(ir.OpLtU, index, limit)
	if w.f.mayBeUnknown(at.place) {
		isInside = w.Binary(ir.OpOr, isInside, w.isInWanderer(at))
	}
	w.Set(v, w.Guarded(isInside, in.Type, func() ir.Value { return w.EmitList(in, w.NewOperands(v)...) }, func() { w.stray(number, place, object) }))
}

// indexOf computes the low 32 bits of a subscript's index.
func (w *writer) indexOf(x *subscript) ir.Value {
	sum := w.Int(ir.I32, 0)
	for _, t := range slices.Backward(x.terms) { // those of the outer loops come first, and can be hoisted
		value := w.Get(t.value)
		if w.TypeOf(value).IsPtr() {
			value = w.extentOf(t.value)[placeInObject]
		}
		sum = w.Binary(ir.OpAdd, sum, w.BinaryInt(ir.OpMul, w.Resize(value, ir.I32, false), t.factor))
	}
	return w.BinaryInt(ir.OpAdd, sum, x.constant)
}

func (w *writer) limitOf(o *object, x *subscript, bytes int64) ir.Value {
	if o.isSizedByLaunch() {
		return w.extra(extra{kind: indexLimit, param: o.index, scale: x.scale, spill: x.spill(bytes)})
	}
	return w.Int(ir.I32, max(o.size/x.scale-x.spill(bytes), 0))
}

// kindOfIndex says how a report should read the 32 bits.
func (w *writer) kindOfIndex(x *subscript) indexKind {
	if len(x.terms) == 1 && x.terms[0].factor > 0 && x.constant >= 0 && w.Src.Op(x.terms[0].value) == ir.OpZExt {
		return unsignedWord
	}
	return signedWord
}

// call passes the callee what it needs.
func (w *writer) call(v ir.Value) {
	in := w.Src.At(v)
	callee, args := w.needs[w.byIndex[in.Callee()]], slices.Clone(w.NewOperands(v))
	for i, a := range w.Src.Operands(v) {
		if callee.params[i] {
			e := w.extentOf(a)
			args = append(args, e[:]...)
		}
	}
	if callee.lookups {
		args = append(args, w.scope.values()...)
	}
	w.Set(v, w.Call(in.Callee(), in.Type, args...))
}

// newParam adds one to a called function.
func (w *writer) newParam(t ir.Type) ir.Value {
	w.Params = append(w.Params, t)
	return w.Arg(len(w.Params) - 1)
}
