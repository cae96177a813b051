package spirv

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A fact is what a variant knows about an argument: see Variant.Facts. Zero is no fact.

// FourTimes is the fact that an integer is a multiple of four.
const FourTimes = 1

// Exactly returns the fact that an integer is n.
func Exactly(n uint64) uint64 { return n + FourTimes + 1 }

// ImageFact returns the fact of an image's format.
func ImageFact(order, channelType uint32) uint64 { return uint64(order) | uint64(channelType)<<32 }

// tracer marks the integer parameters that values are computed from.
type tracer struct {
	f            *analysis.Func
	params, seen []bool
}

func newTracer(f *analysis.Func) *tracer {
	return &tracer{f, make([]bool, len(f.Params)), make([]bool, f.Len())}
}

func (t *tracer) trace(v ir.Value) {
	if t.seen[v] {
		return
	}
	t.seen[v] = true
	switch in := t.f.At(v); in.Op {
	case ir.OpArg:
		t.params[in.ArgIndex()] = in.Type.IsInt() && !in.Type.IsVector()
	case ir.OpParam:
		t.f.EachSource(v, t.trace)
	case ir.OpPtrAdd, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpSExt, ir.OpZExt, ir.OpTrunc:
		for _, a := range t.f.Operands(v) {
			t.trace(a)
		}
	}
}

// findStrides marks the parameters whose being multiples of four may let quadruple unroll a loop, or align prove something.
func findStrides(f *analysis.Func) []bool {
	t := newTracer(f)
	for v := range f.Len() {
		if l, ok := smallCountedLoop(f, v); ok {
			t.trace(l.Counter)
			t.trace(l.Limit)
			for inner := l.Test; inner < l.BackEdge; inner++ {
				if scansWords(f, inner, v) {
					t.trace(f.At(inner).Address())
				}
			}
		} else if isLooseVectorAccess(f.Func, v) {
			t.trace(f.At(v).Address())
		}
	}
	return t.params
}

// scansWords reports whether an instruction loads the next word of a buffer in each trip of a loop.
func scansWords(f *analysis.Func, v, loop ir.Value) bool {
	if !isBufferAccess(f.Func, v) || f.TypeOf(v).Size() != wordSize {
		return false
	}
	growth, grows := f.GrowthOf(f.At(v).Address(), loop)
	return grows && growth == analysis.Growth{Constant: wordSize}
}

// isLooseVectorAccess reports whether an instruction moves a vector that is known to be
// aligned only as its components are, as vload4 does.
func isLooseVectorAccess(f *ir.Func, v ir.Value) bool {
	t := f.AccessType(v)
	return isBufferAccess(f, v) && f.At(v).Align() < min(t.Size(), maxChunkSize) && t.Len() != 3
}

// maxRecompiled is the size of a kernel that a driver compiles in about a
// tenth of a second. A larger one is not compiled for a guess that may prove wrong.
const maxRecompiled = 1000

// findBounds marks the parameters that say how often loops run: those on either side of an exit test that looks at a counter.
func findBounds(f *analysis.Func) []bool {
	t := newTracer(f)
	for loop := ir.None; loop < f.Len() && f.Len() <= maxRecompiled; loop++ {
		if f.Op(loop) != ir.OpLoop {
			continue
		}
		counts := func(v ir.Value) bool {
			growth, grows := f.GrowthOf(v, loop)
			return f.Op(v) == ir.OpParam || grows && growth != analysis.Growth{} // a parameter may also double or halve
		}
		for _, test := range analysis.ExitTests(f.Func, loop) {
			if cond := f.At(f.At(test.If).Cond()); cond.Op.IsCompare() && (counts(cond.Args[0]) || counts(cond.Args[1])) {
				t.trace(cond.Args[0])
				t.trace(cond.Args[1])
			}
		}
	}
	return t.params
}
