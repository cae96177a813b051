package plan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A sum of floats must keep its order, but its terms can be computed in any. So a strip computes them
// as vectors, and then adds them up one by one. That pays when the terms are most of the work, as forces are:
//
//	for (j = 0; j < n; j++) if (near(j)) sum += force(j);   =>   terms = near(j) ? force(j) : -0;  sum += terms[0]; sum += terms[1]; ...

// OrderedSum is a parameter of floats, to which each trip adds terms. Nothing in the loop looks at the sum so far.
type OrderedSum struct {
	Param ir.Value
	Terms []Term
}

// Term is one addition to an OrderedSum.
type Term struct {
	Add ir.Value // an OpFAdd, OpFSub or OpFma
	Sum int      // which of its operands is the sum so far
	// Kept is Add, or a select between that and the sum before it.
	Kept ir.Value
}

// sumFollower goes through a trip, and knows at each place which value is the sum so far.
type sumFollower struct {
	f    *analysis.Func
	sum  OrderedSum
	uses map[ir.Value]int // by value of the sum: those that have been accounted for
	// By construct: the sum where it begins, and the result that takes the sum out of it, if there is one.
	before, after map[ir.Value]ir.Value
}

// orderedSum reports whether a parameter is such a sum.
func orderedSum(f *analysis.Func, l analysis.CountedLoop, param ir.Value) (OrderedSum, bool) {
	s := &sumFollower{f: f, sum: OrderedSum{Param: param}, uses: map[ir.Value]int{param: 0}, before: map[ir.Value]ir.Value{}, after: map[ir.Value]ir.Value{}}
	now, ok := param, f.TypeOf(param).IsFloat()
	for v := f.Body(l.Loop); v < l.Test && ok; v++ {
		now, ok = s.follow(v, now)
	}
	if !ok || f.Given(l.BackEdge, param) != now {
		return s.sum, false
	}
	for v := l.Test; v <= l.BackEdge; v++ {
		s.account(v, now)
	}
	for value, uses := range s.uses {
		ok = ok && uses == f.Uses(value)
	}
	return s.sum, ok
}

func (s *sumFollower) account(user, sum ir.Value) (count int) {
	for _, a := range s.f.Operands(user) {
		if a == sum {
			count++
		}
	}
	s.uses[sum] += count
	return count
}

// follow returns the sum after an instruction.
func (s *sumFollower) follow(v, now ir.Value) (_ ir.Value, ok bool) {
	f, in := s.f, s.f.At(v)
	switch place := slices.Index(f.Operands(v), now); {
	case in.Op.Opens():
		s.before[v] = now
	case in.Op == ir.OpElse:
		return s.before[in.Construct()], true
	case in.Op == ir.OpEnd:
		after := s.after[in.Construct()]
		if f.Op(after) == ir.OpResult && f.At(after).Construct() == in.Construct() {
			s.uses[after] = 0
		}
		return after, after != ir.None
	case in.Op == ir.OpBreak:
		return now, s.leave(v, now)
	case place < 0 || !s.isTerm(in, place):
	default:
		term := Term{Add: v, Sum: place, Kept: s.keptBy(v, now)}
		if s.account(v, now) != 1 || term.Kept != v && s.account(term.Kept, now) != 1 {
			return now, false
		}
		s.sum.Terms, s.uses[term.Kept] = append(s.sum.Terms, term), 0
		return term.Kept, true
	}
	return now, true
}

func (*sumFollower) isTerm(in *ir.Inst, place int) bool {
	return in.Op == ir.OpFAdd || in.Op == ir.OpFSub && place == 0 || in.Op == ir.OpFma && place == 2
}

// keptBy returns the select that is an addition's only use and chooses between it and the sum before, in the same straight run; or the addition.
func (s *sumFollower) keptBy(add, before ir.Value) ir.Value {
	f := s.f
	for v := add + 1; f.Uses(add) == 1 && !f.Op(v).IsControl(); v++ {
		if in := f.At(v); in.Op == ir.OpSelect && (in.Args[1] == add && in.Args[2] == before || in.Args[1] == before && in.Args[2] == add) {
			return v
		}
	}
	return add
}

// leave reports whether a break takes the sum to the same result as the others do.
func (s *sumFollower) leave(exit, now ir.Value) bool {
	f, target := s.f, s.f.At(exit).Target()
	after := now
	if place := slices.Index(f.Operands(exit), now); place >= 0 {
		after = f.Receiver(exit, place)
	} else if now != s.before[target] {
		return false
	}
	if s.after[target] == ir.None {
		s.after[target] = after
	}
	return s.account(exit, now) <= 1 && s.after[target] == after
}
