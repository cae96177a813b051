package widen

import "github.com/trefoil/trefoil/internal/ir"

// This file follows values that are sums of multiples of a loop's counters.

// maxStepDepth bounds the arithmetic between a loop's counter and an address.
const maxStepDepth = 8

func (s *vectoriser) isFixedIn(loop, v ir.Value) bool { return v < loop || s.F.Op(v).IsFloating() }

// counterStep returns the uniform value that every trip adds to a loop's parameter, or None.
func (s *vectoriser) counterStep(param ir.Value) ir.Value {
	f, loop := s.F, s.F.At(param).Construct()
	step, steady, isInitial := ir.None, true, true
	f.EachSource(param, func(next ir.Value) {
		if isInitial {
			isInitial = false
			return
		}
		sum := f.At(next)
		other := sum.Args[0] + sum.Args[1] - param
		steady = steady && (sum.Op == ir.OpAdd || sum.Op == ir.OpPtrAdd) && (sum.Args[0] == param || sum.Args[1] == param) &&
			(step == ir.None || step == other) && s.isFixedIn(loop, other) && s.Of[other].IsUniform()
		step = other
	})
	if !steady {
		return ir.None
	}
	return step
}

// stepOf returns a way to compute what a value gains each time round a loop, modulo 2^32; or nil.
func (z *vectoriser) stepOf(v, loop ir.Value, depth int) func() ir.Value {
	in := z.src.At(v)
	number := func(x ir.Value) ir.Value { return z.Resize(z.first(x, 0), ir.I32, false) }
	x, y := in.Args[0], in.Args[1]
	switch {
	case z.isFixedIn(loop, v):
		return func() ir.Value { return z.Int(ir.I32, 0) }
	case depth == 0 || in.Type.Bits() < 32:
		return nil
	}
	switch in.Op {
	case ir.OpParam:
		if step := z.counterStep(v); step != ir.None {
			return func() ir.Value { return number(step) }
		}
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		return z.stepOf(x, loop, depth-1)
	case ir.OpAdd, ir.OpPtrAdd, ir.OpSub:
		op, first, second := ir.OpAdd, z.stepOf(x, loop, depth-1), z.stepOf(y, loop, depth-1)
		if in.Op == ir.OpSub {
			op = ir.OpSub
		}
		if first != nil && second != nil {
			return func() ir.Value { return z.Binary(op, first(), second()) }
		}
	case ir.OpMul, ir.OpShl:
		if in.Op == ir.OpMul && z.isFixedIn(loop, x) {
			x, y = y, x
		}
		count, constant := z.src.ConstBits(y)
		scales := in.Op == ir.OpMul || in.Type == ir.I32 || constant && count < 32
		if first := z.stepOf(x, loop, depth-1); first != nil && scales && z.isFixedIn(loop, y) && z.Of[y].IsUniform() {
			return func() ir.Value { return z.Binary(in.Op, first(), number(y)) }
		}
	}
	return nil
}

// inFirstTrip returns, before a loop, the lanes that a value with a step will first have.
func (z *vectoriser) inFirstTrip(v, loop ir.Value, part int) ir.Value {
	in := z.src.Insts[v]
	switch {
	case z.isFixedIn(loop, v):
		return z.vector(v, part)
	case in.Op == ir.OpParam:
		return z.vector(z.F.Given(loop, v), part)
	}
	for i := range in.Op.Arity() {
		in.Args[i] = z.inFirstTrip(in.Args[i], loop, part)
	}
	in.Type, in.Flags = z.wideType(in.Type), 0
	return z.Emit(in)
}

// countsByLane reports whether a value with a step follows a counter whose lanes have no known stride.
func (s *vectoriser) countsByLane(v, loop ir.Value) bool {
	if s.isFixedIn(loop, v) || !s.Of[v].IsVector() {
		return false
	}
	for _, a := range s.F.Operands(v) {
		if s.countsByLane(a, loop) {
			return true
		}
	}
	return s.F.Op(v) == ir.OpParam
}
