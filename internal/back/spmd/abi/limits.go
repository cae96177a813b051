package abi

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Limits are the tests, such as if (i < n), past which a kernel's work-items do nothing.
// A launch that leaves those out is shared evenly among threads, however many they are.
type Limits struct {
	f   *ir.Func
	all []limit
}

// limit says that only global ids below a bound have work, or up to it.
type limit struct {
	dim               int
	bound             ir.Value // follows from the arguments
	inclusive, signed bool
}

// maxBoundDepth bounds the arithmetic that each launch has to do.
const maxBoundDepth = 3

// LimitsOf follows a prepared kernel from its start, along the one path that work-items with work must take.
func LimitsOf(f *ir.Func) Limits {
	l := Limits{f: f}
	lastWrite := f.Len() - 1
	for lastWrite > 0 && !f.Op(lastWrite).Writes() {
		lastWrite--
	}
	isIdle := func(from, to ir.Value) bool {
		for v := from; v < to; v++ {
			if in := f.At(v); in.Op.Writes() || in.Op.IsExit() && in.Target() <= from && f.End(in.Target()) < lastWrite {
				return false
			}
		}
		return true
	}
	for v := ir.Value(1); v < lastWrite; v++ {
		switch in := f.At(v); {
		case in.Op == ir.OpIf && isIdle(f.Else(v), f.End(v)):
			l.add(in.Args[0], true, maxBoundDepth)
		case in.Op == ir.OpIf && isIdle(v, f.Else(v)):
			l.add(in.Args[0], false, maxBoundDepth)
			v = f.Else(v)
		case in.Op == ir.OpBreak:
			v = f.Next(in.Target()) - 1
		case !in.Op.IsPure() && !in.Op.IsFloating() && in.Op != ir.OpNop && in.Op != ir.OpLoad && in.Op != ir.OpBlock:
			return l
		}
	}
	return l
}

// add notes what follows from a condition's value.
func (l *Limits) add(cond ir.Value, value bool, depth int) {
	f, in := l.f, l.f.At(cond)
	if depth > 0 && (in.Op == ir.OpAnd && value || in.Op == ir.OpOr && !value) {
		l.add(in.Args[0], value, depth-1)
		l.add(in.Args[1], value, depth-1)
	}
	if !in.Op.IsOrdering() {
		return
	}
	id, bound := in.Args[0], in.Args[1]
	if !value {
		id, bound = bound, id
	}
	for op := f.Op(id); (op == ir.OpTrunc || op == ir.OpZExt || op == ir.OpSExt) && f.TypeOf(id).Bits() >= 32; op = f.Op(id) {
		id = f.At(id).Args[0]
	}
	if f.At(id).Asks(ir.GlobalID) && l.followsArguments(bound, maxBoundDepth) {
		_, dim := f.At(id).Query()
		l.all = append(l.all, limit{dim, bound, (in.Op == ir.OpLeS || in.Op == ir.OpLeU) == value, in.Op.IsSigned()})
	}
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
		end := l.evaluate(each.bound, argument)
		switch {
		case max(size[each.dim], offset[each.dim]) >= SmallID: // the kernel's ids may have wrapped
			continue
		case each.signed && l.f.TypeOf(each.bound).Signed(end) < 0:
			end = 0
		case each.inclusive:
			end = max(end, end+1)
		}
		clipped[each.dim] = min(clipped[each.dim], end-min(end, offset[each.dim]))
	}
	return clipped
}
