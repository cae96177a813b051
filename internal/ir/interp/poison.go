package interp

import "github.com/trefoil/trefoil/internal/ir"

// poison, cut to the width of a component, stands in vectorised code for what the IR leaves
// unspecified. Zero would hide a mistake, since it is often just what the mistaken code hopes for.
// This is a NaN in both precisions, an address that faults, a large negative number, and true.
const poison = 0xfff5_a5a5_ffa5_a5a5

// estimateBits is how many bits of its fraction an OpRsqrtEstimate keeps.
// Cutting off the rest errs by less than 2^-12, which is within the 11 bits that are promised.
const estimateBits = 12

// hasLatitude reports whether a lanewise instruction has more than one right result for some operands.
func hasLatitude(in *ir.Inst) bool {
	return in.Op.IsDivision() || in.Op == ir.OpFToS || in.Op == ir.OpFToU || in.Op == ir.OpRsqrtEstimate ||
		in.Op == ir.OpShl && in.Flags&ir.FlagNoOverflow != 0
}

// evalUnkindly is ir.Eval for an instruction that has latitude. Where
// several results are right, it gives one that no correct program could like.
func evalUnkindly(op ir.Op, t, from ir.Type, a, b uint64) uint64 {
	result, specified := ir.Predict(op, t, from, [3]uint64{a, b})
	switch op {
	case ir.OpRsqrtEstimate:
		fractionBits := 23
		if t == ir.F64 {
			fractionBits = 52
		}
		return result &^ (1<<(fractionBits-estimateBits) - 1)
	case ir.OpDivU, ir.OpRemU:
		if b == 0 {
			return a & poison // even this result is no more than a
		}
	case ir.OpDivS, ir.OpRemS:
		specified = b != 0 && (a != t.SignBit() || b != t.Mask())
	case ir.OpShl:
		specified = ir.Eval(ir.OpShrS, t, t, result, b, 0) == a
	}
	if !specified {
		return poison & t.Mask()
	}
	return result
}
