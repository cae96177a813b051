package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file adds up a strip's terms in order: see plan/ordered.go. The vectors of the sums themselves are dead code.

// heldTerm is where a term waits, in scratch memory.
type heldTerm struct {
	plan.Term
	places [3]int64 // by operand
	adding ir.Value // a variable of its sum: the lanes that have any term
}

// neutral returns an operand with which a term changes no sum, not even the sign of a zero.
func (z *vectoriser) neutral(t plan.Term, operand int) ir.Value {
	in := z.src.At(t.Add)
	if in.Op == ir.OpFSub || in.Op == ir.OpFma && operand == 1 {
		return z.Const(z.wideType(in.Type), 0)
	}
	return z.Const(z.wideType(in.Type), in.Type.SignBit())
}

// eachOperand visits those of a term that are not the sum.
func (z *vectoriser) eachOperand(t *heldTerm, visit func(i int, old, address ir.Value)) {
	for i, a := range z.src.Operands(t.Add) {
		if i != t.Sum {
			visit(i, a, z.PtrOffset(z.workspace, t.places[i]))
		}
	}
}

// clearTerms begins a strip. A term under a branch that no lane takes must add nothing.
func (z *vectoriser) clearTerms(s *plan.Strip) {
	z.terms = map[ir.Value]*heldTerm{}
	for _, sum := range s.Ordered {
		adding := newVariable(z.Builder, z.Const(z.maskType(), 0))
		z.define(sum.Param, 0, z.Undef(z.wideType(z.src.TypeOf(sum.Param))))
		for _, term := range sum.Terms {
			t := &heldTerm{Term: term, adding: adding}
			for i := range z.src.Operands(t.Add) {
				t.places[i] = z.scratch.Allocate(int64(z.wideType(z.src.TypeOf(t.Add)).Size()), 1)
			}
			z.eachOperand(t, func(i int, _, address ir.Value) { z.Store(address, z.neutral(term, i), 1, 0) })
			z.terms[t.Kept] = t
		}
	}
}

func (z *vectoriser) holdTerm(t *heldTerm) {
	mask := z.mask[0]
	if kept := z.src.At(t.Kept); t.Kept != t.Add {
		chosen := z.vector(kept.Cond(), 0)
		if kept.Args[1] != t.Add {
			chosen = z.Not(chosen)
		}
		mask = z.Binary(ir.OpAnd, mask, chosen)
	}
	z.write(t.adding, z.Binary(ir.OpOr, z.read(t.adding, z.maskType()), mask))
	z.eachOperand(t, func(i int, old, address ir.Value) {
		z.Store(address, z.Select(mask, z.vector(old, 0), z.neutral(t.Term, i)), 1, 0)
	})
}

// addTerms ends a strip, and brings the sums among a loop's parameters up to date.
func (z *vectoriser) addTerms(s *plan.Strip, values []ir.Value) {
	for _, sum := range s.Ordered {
		if len(sum.Terms) == 0 {
			continue
		}
		slot := z.src.At(sum.Param).Ordinal()
		total := values[slot]
		// Where denormals are flushed, even a neutral term would change one.
		values[slot] = z.branch(z.any(z.read(z.terms[sum.Terms[0].Kept].adding, z.maskType())), func() []ir.Value {
			total := total
			for lane := range int64(z.Lanes) {
				for _, term := range sum.Terms {
					add := z.src.Insts[term.Add]
					add.Args[term.Sum] = total
					z.eachOperand(z.terms[term.Kept], func(i int, _, address ir.Value) {
						add.Args[i] = z.Load(add.Type, z.PtrOffset(address, lane*int64(add.Type.Size())), 1, 0)
					})
					total = z.Emit(add)
				}
			}
			return []ir.Value{total}
		}, func() []ir.Value { return []ir.Value{total} })[0]
	}
	z.terms = nil
}
