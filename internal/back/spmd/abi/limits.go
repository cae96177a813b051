package abi

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Limits are the tests, such as if (i < n), past which a kernel's work-items do nothing.
// A launch that leaves those out is shared evenly among threads, however many they are.
type Limits struct {
	f   *ir.Func
	all []analysis.IDBound // whose bounds follow from the arguments
}

// maxBoundDepth bounds the arithmetic that each launch has to do.
const maxBoundDepth = 3

// LimitsOf takes a prepared kernel.
func LimitsOf(f *ir.Func) Limits {
	l := Limits{f: f}
	l.all = slices.DeleteFunc(analysis.IDBounds(f, 1, f.Len(), ir.GlobalID), func(b analysis.IDBound) bool {
		return !l.followsArguments(b.Bound, maxBoundDepth)
	})
	return l
}

func (l *Limits) followsArguments(v ir.Value, depth int) bool {
	in := l.f.At(v)
	return in.Type.IsInt() && !in.Type.IsVector() && (in.Op == ir.OpConst || in.Op == ir.OpArg || in.Op.IsLanewise() && depth > 0 &&
		!slices.ContainsFunc(l.f.Operands(v), func(a ir.Value) bool { return !l.followsArguments(a, depth-1) }))
}

func (l *Limits) evaluate(v ir.Value, argument func(param int) uint64) uint64 {
	switch in := l.f.At(v); in.Op {
	case ir.OpConst:
		return in.Bits()
	case ir.OpArg:
		return argument(in.ArgIndex()) & in.Type.Mask()
	default:
		var x [3]uint64
		for i, a := range l.f.Operands(v) {
			x[i] = l.evaluate(a, argument)
		}
		return ir.Eval(in.Op, in.Type, l.f.TypeOf(in.Args[0]), x[0], x[1], x[2])
	}
}

// Clip returns how much of a launch's size may have work, in each dimension.
func (l *Limits) Clip(size, offset [3]uint64, argument func(param int) uint64) [3]uint64 {
	clipped := size
	for _, each := range l.all {
		_, dim := l.f.At(each.ID).Query()
		end := l.evaluate(each.Bound, argument)
		switch {
		case max(size[dim], offset[dim]) >= SmallID: // the kernel's ids may have wrapped
			continue
		case each.IsSigned && l.f.TypeOf(each.Bound).Signed(end) < 0:
			end = 0
		case each.IsInclusive:
			end = max(end, end+1)
		}
		clipped[dim] = min(clipped[dim], end-min(end, offset[dim]))
	}
	return clipped
}
