package analysis

import (
	"iter"

	"github.com/trefoil/trefoil/internal/ir"
)

// Func is a finished function with the tables that have been built about it. One goroutine may use it at a time.
type Func struct {
	*ir.Func
	parents, loops []ir.Value
	// exits chains the breaks and continues of each construct, from the construct's own index to None.
	exits     []ir.Value
	uses      []int32
	intervals []Interval
}

// Of returns f, ready for questions.
func Of(f *ir.Func) *Func { return &Func{Func: f} }

// Parent returns the innermost construct around an instruction, or None. Brackets and results
// belong to the region around their construct, and parameters to their loop.
func (f *Func) Parent(v ir.Value) ir.Value {
	if f.parents == nil {
		f.parents = f.Parents()
	}
	return f.parents[v]
}

// Loop returns the innermost loop around an instruction, or None.
func (f *Func) Loop(v ir.Value) ir.Value {
	if f.loops == nil {
		f.findLoops()
	}
	return f.loops[v]
}

func (f *Func) findLoops() {
	f.loops = make([]ir.Value, f.Len())
	for v := range f.Len() {
		if c := f.Parent(v); f.Op(c) == ir.OpLoop {
			f.loops[v] = c
		} else {
			f.loops[v] = f.loops[c]
		}
	}
}

// Uses returns how often a value is an operand.
func (f *Func) Uses(v ir.Value) int {
	if f.uses == nil {
		f.uses = f.UseCounts()
	}
	return int(f.uses[v])
}

func (f *Func) firstExit(c ir.Value) ir.Value {
	if f.exits == nil {
		f.exits = make([]ir.Value, f.Len())
		for v := f.Len() - 1; v > 0; v-- {
			if in := f.At(v); in.Op.IsExit() {
				f.exits[v], f.exits[in.Target()] = f.exits[in.Target()], v
			}
		}
	}
	return f.exits[c]
}

// Exits yields the breaks and continues that name a construct, in order.
func (f *Func) Exits(c ir.Value) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		for exit := f.firstExit(c); exit != ir.None && yield(exit); {
			exit = f.exits[exit]
		}
	}
}

// Givers yields the instructions that give a parameter or result its value: for a
// parameter its loop and then the continues, and for a result the breaks.
func (f *Func) Givers(receiver ir.Value) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		c, isParam := f.At(receiver).Construct(), f.Op(receiver) == ir.OpParam
		if isParam && !yield(c) {
			return
		}
		for exit := f.firstExit(c); exit != ir.None; exit = f.exits[exit] {
			if (f.Op(exit) == ir.OpContinue) == isParam && !yield(exit) {
				return
			}
		}
	}
}

// Given returns the value that one of its givers gives a parameter or result.
func (f *Func) Given(giver, receiver ir.Value) ir.Value {
	return f.Operands(giver)[f.At(receiver).Ordinal()]
}

// EachSource calls visit with every value that a parameter or result may be given.
func (f *Func) EachSource(receiver ir.Value, visit func(source ir.Value)) {
	for giver := range f.Givers(receiver) {
		visit(f.Given(giver, receiver))
	}
}

// RegionEnd returns where the region that holds v stops: at an else, an end, or the end of the function.
func (f *Func) RegionEnd(v ir.Value) ir.Value {
	switch c := f.Parent(v); {
	case c == ir.None:
		return f.Len()
	case f.Op(c) == ir.OpIf && v < f.Else(c):
		return f.Else(c)
	default:
		return f.End(c)
	}
}

// Arm returns the instructions that an if runs when its condition has a value.
func Arm(f *ir.Func, c ir.Value, way bool) (from, to ir.Value) {
	if way {
		return c + 1, f.Else(c)
	}
	return f.Else(c) + 1, f.End(c)
}

// SkipInert returns the first instruction from v on that does something where it stands.
func SkipInert(f *ir.Func, v ir.Value) ir.Value {
	for f.Op(v).IsInert() {
		v++
	}
	return v
}

// BareArm returns the break that is all of an if's arm, or None if the arm does more.
func BareArm(f *ir.Func, c ir.Value, way bool) ir.Value {
	from, _ := Arm(f, c, way)
	if first := SkipInert(f, from); f.Op(first) == ir.OpBreak {
		return first
	}
	return ir.None
}

// Contains reports whether one of the instructions from one up to another has the operation.
func Contains(f *ir.Func, from, to ir.Value, op ir.Op) bool {
	for v := from; v < to; v++ {
		if f.Op(v) == op {
			return true
		}
	}
	return false
}

// LastWrite returns the last of the instructions from one up to another that may write memory, or None.
func LastWrite(f *ir.Func, from, to ir.Value) ir.Value {
	for v := to - 1; v >= from; v-- {
		if f.Op(v).Writes() {
			return v
		}
	}
	return ir.None
}

// Writes reports whether one of the instructions from one up to another may write memory.
func Writes(f *ir.Func, from, to ir.Value) bool { return LastWrite(f, from, to) != ir.None }
