package plan

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A small table fits in a few vectors, and shuffles can pick from those. For 256 words
// that takes 0.45 of a gather's time on a Zen 5, and for 256 bytes far less.

// Table is a load at Root + (Start + Index) << Shift + Offset, where only Index differs between lanes.
type Table struct {
	Root, Start, Index ir.Value // Start may be None
	Shift, Offset      int64
	// All that the lanes can want is in Words words, which begin Before bytes below the place of index 0.
	Words  int
	Before int64
	// IsReadable says that they all lie in the table's variable. Else that takes a test.
	IsReadable bool
}

// tableOf returns nil unless a load's lanes look up a small table.
func tableOf(s *abi.Setting, shapes *shape.Shapes, load ir.Value) *Table {
	f := shapes.F.Func
	address, size := shapes.AddressOf(load)
	base, offset := analysis.SplitOffset(f, f.At(load).Address())
	if address.Kind != shape.Varying || size > 4 || f.At(load).IsVolatile() || f.Op(base) != ir.OpPtrAdd {
		return nil
	}
	t := &Table{Root: f.At(base).Args[0], Index: f.At(base).Args[1], Offset: offset}
	if !shapes.Of[t.Root].IsScalar() || f.TypeOf(t.Index) != ir.I32 {
		return nil
	}
	if in := f.At(t.Index); in.Op == ir.OpShl && f.Op(in.Args[1]) == ir.OpConst && f.At(in.Args[1]).Bits() <= 2 {
		t.Index, t.Shift = in.Args[0], int64(f.At(in.Args[1]).Bits())
	}
	if in := f.At(t.Index); in.Op == ir.OpAdd {
		for i, term := range in.Args[:2] {
			if shapes.Of[term].IsScalar() {
				t.Start, t.Index = term, in.Args[1-i]
			}
		}
	}
	if unit := uint64(size-1) >> t.Shift; f.KnownZeros(t.Index)&unit != unit { // it might straddle two words
		return nil
	}
	bytes, variable := int64(analysis.RangeOf(f, t.Index).Max)<<t.Shift+size, int64(0)
	if root := f.At(t.Root); root.Op == ir.OpGlobalAddr && t.Start == ir.None {
		variable = s.Variables[root.GlobalIndex()].Size
	}
	if variable > 0 && variable < bytes && offset%size == 0 && offset >= 0 && offset < variable {
		bytes, t.Before = variable, offset>>t.Shift<<t.Shift
	}
	if bytes > 4*int64(s.TableWords) {
		return nil
	}
	t.Words = s.Lanes
	for 4*int64(t.Words) < bytes {
		t.Words *= 2
	}
	t.IsReadable = offset >= t.Before && offset-t.Before+4*int64(t.Words) <= variable
	return t
}
