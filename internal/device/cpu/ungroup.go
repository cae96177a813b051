package cpu

import (
	"github.com/trefoil/trefoil/internal/back/spmd"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// inGroupsOf returns the kernel to launch for a size of work-groups. Programs
// that are tuned for processors often use groups of one work-item, which would
// leave nothing to run side by side.
func (k *kernel) inGroupsOf(local [3]uint64) *kernel {
	if local != [3]uint64{1, 1, 1} || k.Flat || k.program.device.InstructionSet == Interpreter {
		return k
	}
	if flat := k.ungrouped(); flat != nil {
		return flat
	}
	return k
}

// PrefersGroupsOfOne serves launches whose size has no convenient divisor.
func (k *kernel) PrefersGroupsOfOne() bool { return k.inGroupsOf([3]uint64{1, 1, 1}) != k }

// ungroup returns nil if it fails, since the kernel can run as it is.
func (k *kernel) ungroup() (flat *kernel) {
	_ = optionally(func() (err error) {
		defer pass.Catch(&err)
		if m := spmd.Ungroup(k.module, k.index); m != nil {
			flat = k.program.newKernel(m, k.index)
		}
		return nil
	})
	return flat
}
