package analysis

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir"
)

// Alignments has, for each integer and pointer of a function, how many of its low bits are sure to be clear.
type Alignments []uint8

// IsMultiple reports whether a value is a multiple of a power of two.
func (a Alignments) IsMultiple(v ir.Value, n int64) bool {
	return int(a[v]) >= bits.TrailingZeros64(uint64(n))
}

// Alignments finds them all, given what the caller knows of the floating instructions other than constants.
//
// It starts by assuming that everything is zero, and weakens that until nothing changes.
// So it sees that a counter which starts at 0 and steps by 4 stays a multiple of 4.
func (f *Func) Alignments(given func(in *ir.Inst) uint8) Alignments {
	const all = 63
	zeros := make(Alignments, f.Len())
	for v := range zeros {
		zeros[v] = all
	}
	for changed := true; changed; {
		changed = false
		for v := range f.Len() {
			in, n := f.At(v), uint8(0)
			of := func(operand int) uint8 { return zeros[in.Args[operand]] }
			switch in.Op {
			case ir.OpConst:
				n = uint8(bits.TrailingZeros64(in.Bits()))
			case ir.OpAdd, ir.OpSub, ir.OpPtrAdd, ir.OpOr, ir.OpXor:
				n = min(of(0), of(1))
			case ir.OpSelect:
				n = min(of(1), of(2))
			case ir.OpAnd:
				n = max(of(0), of(1))
			case ir.OpMul:
				n = of(0) + of(1)
			case ir.OpShl:
				n = of(0)
				if count, constant := f.ConstBits(in.Args[1]); constant {
					n += uint8(count % uint64(in.Type.Bits()))
				}
			case ir.OpSExt, ir.OpZExt, ir.OpTrunc, ir.OpPtrCast:
				n = of(0)
			case ir.OpParam, ir.OpResult:
				n = all
				f.EachSource(v, func(source ir.Value) { n = min(n, zeros[source]) })
			default:
				if in.Op.IsFloating() {
					n = given(in)
				}
			}
			if n < zeros[v] {
				zeros[v], changed = n, true
			}
		}
	}
	return zeros
}
