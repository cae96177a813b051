package spirv

import "github.com/trefoil/trefoil/internal/ir"

// SPIR-V lets constructs nest 1,023 deep, and Mesa's software driver silently ignores ifs and
// loops past 80 levels of each. The emitter and the driver add some levels of their own.
const (
	// maxHeight is the most levels that a construct may hold and stay as it is.
	maxHeight = 44
	// maxKeptLoops is how many nested loops that are higher than that stay loops. The rest
	// share the innermost of those, unless their work-items must meet.
	maxKeptLoops = 16
	// maxLoopDepth is what the emitter refuses to pass.
	maxLoopDepth = 78
)

// limitNesting takes a lowered kernel, and leaves one that drivers can compile however deeply the source
// nests. Constructs that hold more levels than a limit are cut into stretches, which follow each other.
// A jump notes in a variable where to resume, and the stretches before that place are skipped:
//
//	if c { A } else { B }; C   =>   if !c { resume = 2 }
//	                                if resume <= 1 { A; resume = 3 }
//	                                if resume <= 2 { B }
//	                                if resume <= 3 { C }
//
// Places are the indices of the old instructions. A jump backward adds the function's length to
// its place, and so skips to the end of a loop, which goes round. Values pass between stretches
// in variables. The cost is linear.
func limitNesting(f *ir.Func, lay *layout, limit int) *ir.Func {
	heights := make([]int, f.Len())
	if height, _ := measureRegion(f, 1, f.Len(), heights); height <= limit {
		return f
	}
	l := &cutter{
		Rewriter: ir.NewRewriter(f), layout: lay, limit: limit, heights: heights,
		lastUse: make([]ir.Value, f.Len()), loadedAt: make([]ir.Value, f.Len()), variables: make([]*object, f.Len()),
	}
	for v := range f.Len() {
		for _, a := range f.Operands(v) {
			l.lastUse[a] = v
		}
	}
	l.Visit = l.leave
	l.resumeAt(0)
	l.region(1, f.Len(), 0)
	return l.Finish()
}

// measureRegion fills in how many levels each construct holds, itself included. It returns the
// region's own height, and the outermost construct that it restarts, or None if it returns.
// Drivers get rid of a continue or a return by nesting all that follows its if, so each counts as a level.
func measureRegion(f *ir.Func, from, to ir.Value, heights []int) (height int, restarted ir.Value) {
	restarted = f.Len()
	nested := 0
	for v := from; v < to; v = f.Next(v) {
		switch in := f.At(v); {
		case in.Op == ir.OpReturn:
			restarted = ir.None
		case in.Op == ir.OpContinue:
			restarted = min(restarted, in.Target())
		case in.Op.Opens():
			start, outermost := f.Body(v), f.Len()
			if in.Op == ir.OpIf {
				heights[v], outermost = measureRegion(f, start, f.Else(v), heights)
				start = f.Else(v) + 1
			}
			inner, other := measureRegion(f, start, f.End(v), heights)
			heights[v], outermost = 1+max(heights[v], inner), min(outermost, other)
			height, restarted = max(height, nested+heights[v]), min(restarted, outermost)
			if outermost < v {
				nested++
			}
		}
	}
	return height, restarted
}

type cutter struct {
	*ir.Rewriter
	layout  *layout
	limit   int
	stretch ir.Label

	// By old value. The variable of None holds the place at which to resume.
	heights   []int
	lastUse   []ir.Value
	loadedAt  []ir.Value // the start of the last stretch that has read its variable
	variables []*object
}

func (l *cutter) isCut(v ir.Value) bool { return l.heights[v] > l.limit }

// region copies old instructions that lie inside some kept loops.
func (l *cutter) region(from, to ir.Value, loops int) {
	f := l.Src
	for from < to {
		stop := from
		for stop < to && !l.isCut(stop) {
			stop = f.Next(stop)
		}
		l.openStretch(from, min(stop+1, to))
		l.copyAndSave(from, stop)
		if stop == to {
			l.End()
			return
		}
		l.enter(stop)
		l.End()
		l.construct(stop, loops)
		from = f.Next(stop)
	}
}

func (l *cutter) construct(c ir.Value, loops int) {
	f := l.Src
	switch {
	case f.Op(c) == ir.OpIf:
		l.region(c+1, f.Else(c), loops)
		l.region(f.Else(c)+1, f.End(c), loops)
	case f.Op(c) == ir.OpLoop && (loops < maxKeptLoops || synchronises(f, c, f.End(c))):
		loop := l.Loop(ir.UnrollNever)
		l.region(f.Body(c), f.End(c), loops+1)
		place := l.BinaryInt(ir.OpSub, l.read(ir.None, ir.I32), int64(f.Len()))
		l.BreakIf(l.CompareInt(ir.OpLeS, place, int64(c)), loop)
		l.write(ir.None, place)
		l.Continue(loop)
		l.End()
	default:
		l.region(f.Body(c), f.End(c), loops)
	}
}

// openStretch opens the if for a run of instructions, and reads the older values that they use.
func (l *cutter) openStretch(from, to ir.Value) {
	f := l.Src
	l.stretch = l.If(l.CompareInt(ir.OpLeS, l.read(ir.None, ir.I32), int64(from)))
	for v := from; v < to; v++ {
		for _, a := range f.Operands(v) {
			if a < from && !f.Op(a).IsFloating() && l.loadedAt[a] != from {
				l.loadedAt[a] = from
				l.Set(a, l.read(a, f.TypeOf(a)))
			}
		}
	}
}

// copyAndSave copies instructions, and writes those that later stretches use to their variables.
func (l *cutter) copyAndSave(from, to ir.Value) {
	f := l.Src
	for v := from; v < to; v = f.Next(v) {
		l.Range(v, f.Next(v))
		defined := v
		if f.Op(v).Opens() {
			defined = f.End(v) + 1
		}
		for ; defined < f.Next(v) && l.Reachable(); defined++ {
			if l.lastUse[defined] > to && !f.Op(defined).IsFloating() {
				l.write(defined, l.Get(defined))
			}
		}
	}
}

// enter ends a stretch with the start of a construct that is cut.
func (l *cutter) enter(c ir.Value) {
	f := l.Src
	switch {
	case !l.Reachable():
	case f.Op(c) == ir.OpLoop:
		l.pass(c)
	case f.Op(c) == ir.OpIf:
		l.write(ir.None, l.Select(l.Get(f.At(c).Cond()), l.Int(ir.I32, int64(c)), l.Int(ir.I32, int64(f.Else(c)))))
	}
}

// leave rewrites the exits that go beyond their stretch.
func (l *cutter) leave(v ir.Value) bool {
	f := l.Src
	switch in := f.At(v); {
	case in.Op == ir.OpReturn:
		l.resumeAt(f.Len())
	case in.Op == ir.OpBreak && l.isCut(in.Target()):
		l.pass(v)
		l.resumeAt(f.End(in.Target()))
	case in.Op == ir.OpContinue && l.isCut(in.Target()):
		l.pass(v)
		l.resumeAt(f.Len() + f.Body(in.Target()))
	default:
		return false
	}
	l.Break(l.stretch)
	return true
}

// pass gives the operands of a loop or an exit to their receivers.
func (l *cutter) pass(v ir.Value) {
	for i, a := range l.Src.Operands(v) {
		l.write(l.Src.Receiver(v, i), l.Get(a))
	}
}

func (l *cutter) resumeAt(place ir.Value) { l.write(ir.None, l.Int(ir.I32, int64(place))) }

// variable returns the object that holds an old value of some type, in at least a word.
func (l *cutter) variable(v ir.Value, t ir.Type) *object {
	if l.variables[v] == nil {
		if t.Bits() < 32 {
			t = ir.I32
		}
		l.variables[v] = l.layout.add(object{class: private, unit: t, size: int64(t.Size())}).object
	}
	return l.variables[v]
}

func (l *cutter) write(v, x ir.Value) {
	o := l.variable(v, l.TypeOf(x))
	if l.TypeOf(x) != o.unit {
		x = l.Convert(ir.OpZExt, o.unit, x)
	}
	l.StoreObject(o.id, l.Int(ir.I32, 0), x, 0)
}

func (l *cutter) read(v ir.Value, t ir.Type) ir.Value {
	o := l.variable(v, t)
	x := l.LoadObject(o.unit, o.id, l.Int(ir.I32, 0), 0)
	switch t {
	case o.unit:
		return x
	case ir.Bool:
		return l.CompareInt(ir.OpNe, x, 0)
	}
	return l.Resize(x, t, false)
}
