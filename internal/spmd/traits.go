package spmd

import "github.com/trefoil/trefoil/internal/ir"

// Traits are the facts about a kernel that decide how it is launched.
type Traits struct {
	// Flat says that the kernel cannot tell which work-group it is in, so its
	// work-items may be taken in any batches.
	Flat bool

	Barriers, Subgroups, Printf bool
}

// TraitsOf returns the traits of a kernel.
func TraitsOf(m *ir.Module, kernel int) Traits {
	t := Traits{Flat: true}
	m.Walk(kernel, func(in *ir.Inst) {
		switch in.Op {
		case ir.OpBarrier:
			t.Barriers = true
		case ir.OpSubgroupBarrier, ir.OpSubgroupShuffle:
			t.Subgroups = true
		case ir.OpPrintfBuffer:
			t.Printf = true
		case ir.OpWorkItem:
			if q, _ := in.Query(); q == ir.LocalID || q == ir.GroupID || q == ir.LocalSize {
				t.Flat = false
			}
		case ir.OpArg, ir.OpGlobalAddr:
			t.Flat = t.Flat && in.Type != ir.PtrLocal
		}
	})
	t.Flat = t.Flat && !t.Barriers && !t.Subgroups
	return t
}
