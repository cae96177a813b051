package cpu

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// worthKnowing returns the integer parameters whose values would be worth compiling in: those that a loop, a product
// or a quotient depends on. Sizes and counts rarely change, and as constants they let loops unroll,
// divisions become multiplications and strides be known.
func worthKnowing(kernel *ir.Func) (params []int) {
	f := analysis.Of(kernel)
	matters := make([]bool, f.Len())
	// Operands come before their users, so one walk backward reaches all that something depends on.
	for v := f.Len() - 1; v > 0; v-- {
		in := f.At(v)
		multiplies := in.Op == ir.OpMul || in.Op.Unsigned() == ir.OpMulHiU
		if multiplies || in.Op.IsDivision() || in.Op == ir.OpLoop || in.Op.IsCompare() && f.Loop(v) != ir.None {
			matters[v] = true
		}
		if !matters[v] || in.Op.Reads() { // knowing an address does not tell what is there
			continue
		}
		if in.Op == ir.OpArg && in.Type.IsInt() && !in.Type.IsVector() {
			params = append(params, in.ArgIndex())
		}
		for _, operand := range f.Operands(v) {
			matters[operand] = true
		}
	}
	return params
}
