package opt

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// maxSpeculation is the cost of the largest construct that is run whole rather
// than branched through: about that of a mispredicted branch.
const maxSpeculation = 14

// Cost estimates the time of a pure operation, in simple operations.
func Cost(op ir.Op) int {
	switch op {
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		return 20
	case ir.OpFDiv, ir.OpSqrt, ir.OpRsqrt:
		return 8
	case ir.OpBitcast, ir.OpExtract, ir.OpBuild, ir.OpPtrCast:
		return 0
	}
	return 1
}

// canSpeculate reports whether a construct only computes, is cheap, is not for rare values, and is left only at its end.
func canSpeculate(r *ir.Rewriter, c ir.Value) bool {
	f, cost, hasTiny := r.Src, 0, false
	for v := c + 1; v < f.End(c) && cost <= maxSpeculation; v++ {
		hasTiny = hasTiny || passesTinyFloat(f, v)
		switch in := f.At(v); {
		case hasTiny && (in.Op == ir.OpFMul || in.Op == ir.OpFma):
			return false
		case r.Drop[v] && in.Op.Opens():
			v = f.End(v)
		case in.Op == ir.OpBreak && in.Target() >= c, in.Op.IsFloating(), in.Op == ir.OpUnreachable:
		case in.Op == ir.OpLoop || in.Op.IsTerminator():
			return false
		case r.Drop[v]:
		case in.Op.IsPure() || in.Op.Opens() || in.Op == ir.OpResult:
			cost += Cost(in.Op)
		default:
			return false
		}
	}
	return cost <= maxSpeculation
}

// passesTinyFloat reports whether an instruction multiplies by, or chooses, a constant whose square is about denormal.
// Code that scales by one is meant for rare, extreme values. On ordinary ones it would make denormals, which are slow.
func passesTinyFloat(f *ir.Func, v ir.Value) bool {
	if op := f.Op(v); op != ir.OpFMul && op != ir.OpSelect && op != ir.OpBreak {
		return false
	}
	return slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool {
		bits, isConstant := f.ConstBits(a)
		t := f.TypeOf(a)
		if !isConstant || !t.IsFloat() {
			return false
		}
		size := math.Abs(t.Float(bits))
		return size != 0 && (size < 0x1p-500 || size < 0x1p-60 && t.Bits() == 32)
	})
}

// speculate copies such a construct as straight code with selects.
//
//	if %c { break %a } else { break %b }; %x = result   =>   %x = select %c %a %b
func speculate(r *ir.Rewriter, c ir.Value) {
	s := speculator{Rewriter: r}
	s.construct(c)
}

type speculator struct {
	*ir.Rewriter
	taken []takenExit
}

// takenExit is a break, which happens if its condition holds and no earlier one has happened.
type takenExit struct {
	inst, cond ir.Value
}

// construct copies c, and leaves in taken the breaks that go past it.
func (s *speculator) construct(c ir.Value) {
	f, mark := s.Src, len(s.taken)
	if f.Op(c) == ir.OpIf {
		s.region(c+1, f.Else(c))
		cond := s.Get(f.At(c).Cond())
		for i := mark; i < len(s.taken); i++ {
			s.taken[i].cond = s.Binary(ir.OpAnd, s.taken[i].cond, cond)
		}
		s.region(f.Else(c)+1, f.End(c))
	} else {
		s.region(c+1, f.End(c))
	}

	for i := range f.NumResults(c) {
		result := f.ResultOf(c, i)
		if s.Drop[result] {
			continue
		}
		x := s.Undef(f.TypeOf(result))
		for j := len(s.taken) - 1; j >= mark; j-- {
			if exit := s.taken[j]; f.At(exit.inst).Target() == c {
				x = s.Select(exit.cond, s.Get(f.Operands(exit.inst)[i]), x)
			}
		}
		s.Set(result, x)
	}
	// A break that goes further out is taken only if no earlier one has ended this construct.
	passing, stayed := s.taken[:mark], s.Truth(false)
	for _, exit := range s.taken[mark:] {
		if f.At(exit.inst).Target() == c {
			stayed = s.Binary(ir.OpOr, stayed, exit.cond)
		} else {
			passing = append(passing, takenExit{exit.inst, s.Binary(ir.OpAnd, exit.cond, s.Not(stayed))})
		}
	}
	s.taken = passing
}

func (s *speculator) region(from, to ir.Value) {
	f := s.Src
	for v := from; v < to; v = f.Next(v) {
		switch op := f.Op(v); {
		case s.Drop[v] || op.IsFloating() || op == ir.OpUnreachable:
		case op.Opens():
			s.construct(v)
		case op == ir.OpBreak:
			s.taken = append(s.taken, takenExit{v, s.Truth(true)})
		default:
			s.Copy(v)
		}
	}
}
