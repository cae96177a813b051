package check

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// The pass "pin" keeps private variables from promotion, which would hide their mistakes:
// once a variable is a value, there is no access left to test. It spares the variables that plainly
// have none, which are first stored whole, and then accessed only in that store's region, in bounds and aligned.
//
// It needs a flattened kernel. It leaves a pin, which is an unused ptrtoint, on each other
// variable. Promotion then takes that variable's address to escape.
//
//	                              ptrtoint y
//	store x 1                     store x 1
//	if c { store y 2 }       =>   if c { store y 2 }
//	load x; load y                load x; load y
func pinDoubtfulSlots(f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	for slot, isDoubtful := range findDoubtfulSlots(analysis.Of(f)) {
		if isDoubtful {
			r.Emit(ir.Inst{Op: ir.OpPtrToInt, Flags: ir.FlagNoEscape, Type: ir.I64, Args: [3]ir.Value{r.SlotAddr(slot)}})
		}
	}
	return r.Run()
}

func findDoubtfulSlots(f *analysis.Func) []bool {
	doubtful := make([]bool, len(f.Slots))
	initialisedUntil := make([]ir.Value, len(f.Slots)) // None until the slot has been stored whole
	for v := range f.Len() {
		in := f.At(v)
		if in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast { // what counts is how the result is used
			continue
		}
		for i, a := range f.Operands(v) {
			root := f.At(analysis.Root(f.Func, a))
			if root.Op != ir.OpSlotAddr {
				continue
			}
			index := root.SlotIndex()
			if isAddress := i == 0 && in.Op.IsLoadOrStore(); !isAddress {
				doubtful[index] = true
				continue
			}
			at, size := analysis.LocationOf(f.Func, v), f.Slots[index].Size
			storesWhole := in.Op == ir.OpStore && at.Size == size && f.Op(in.Stored()) != ir.OpUndef
			if storesWhole && initialisedUntil[index] == ir.None {
				initialisedUntil[index] = f.RegionEnd(v)
			}
			inBounds := at.Base == at.Root && at.Offset >= 0 && at.Offset <= size-at.Size
			if v > initialisedUntil[index] || !inBounds || at.Offset%alignmentOf(in) != 0 {
				doubtful[index] = true
			}
		}
	}
	return doubtful
}

// unpin drops the pins. From then on, opt.Prepare keeps in memory any variable with a plain stray.
func unpin(f *ir.Func) *ir.Func {
	r, uses := ir.NewRewriter(f), f.UseCounts()
	r.Visit = func(v ir.Value) bool { return f.Op(v) == ir.OpPtrToInt && uses[v] == 0 }
	return r.Run()
}
