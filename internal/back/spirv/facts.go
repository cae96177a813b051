package spirv

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// FourTimes is the fact that an integer is a multiple of four.
const FourTimes = 1

// Exactly returns the fact that an integer is n.
func Exactly(n uint64) uint64 { return n + FourTimes + 1 }

// ImageFact returns the fact of an image's format.
func ImageFact(order, channelType uint32) uint64 { return uint64(order) | uint64(channelType)<<32 }

// tracer marks the integer parameters that values are computed from.
type tracer struct {
	f            *ir.Func
	structure    *analysis.Func
	params, seen []bool
}

func newTracer(f *ir.Func) *tracer {
	return &tracer{f, analysis.Of(f), make([]bool, len(f.Params)), make([]bool, f.Len())}
}

func (t *tracer) trace(v ir.Value) {
	if t.seen[v] {
		return
	}
	t.seen[v] = true
	switch in := t.f.At(v); in.Op {
	case ir.OpArg:
		t.params[in.Imm] = in.Type.IsInt() && !in.Type.IsVector()
	case ir.OpParam:
		t.structure.EachSource(v, t.trace)
	case ir.OpPtrAdd, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpSExt, ir.OpZExt, ir.OpTrunc:
		for _, a := range t.f.Operands(v) {
			t.trace(a)
		}
	}
}

// findStrides marks the parameters on which unrolling and widening may depend.
func findStrides(f *ir.Func) []bool {
	t := newTracer(f)
	for v := range f.Len() {
		if l, ok := findCountedLoop(f, t.structure, v); ok {
			t.trace(l.counter)
			t.trace(l.limit)
			for _, load := range l.scans {
				t.trace(f.At(load).Args[0])
			}
		} else if access := f.AccessType(v); isBufferAccess(f, v) && int(f.At(v).Imm) < min(access.Size(), maxChunkSize) && access.Len() != 3 {
			t.trace(f.At(v).Args[0])
		}
	}
	return t.params
}

// maxRecompiled is the size of a kernel that a driver compiles in about a
// tenth of a second. A larger one is not compiled for a guess that may prove wrong.
const maxRecompiled = 1000

// findBounds marks the parameters that say how often loops run.
func findBounds(f *ir.Func) []bool {
	t := newTracer(f)
	for v := ir.None; v < f.Len() && f.Len() <= maxRecompiled; v++ {
		if in := f.At(v); in.Op.IsCompare() && (f.Op(in.Args[0]) == ir.OpParam || f.Op(in.Args[1]) == ir.OpParam) {
			t.trace(in.Args[0])
			t.trace(in.Args[1])
		}
	}
	return t.params
}
