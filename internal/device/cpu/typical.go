package cpu

// This file describes a typical launch of a kernel, for Explain, which has no real one.

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/ir"
)

// typicalVariant is what describe returns for most launches with a size of work-groups: those of small buffers that do not overlap.
func (k *kernel) typicalVariant(local [3]uint64) abi.Variant {
	d := k.program.device
	v := abi.Variant{Facts: abi.Facts{DistinctBuffers: true, Strategy: d.Strategy, Parts: d.Vectors, Plan: d.Plan}}
	if k.Flat && max(local[0], local[1], local[2]) == 1 {
		local = k.typicalRange()
		if k.Loops {
			v.Division = abi.GroupsOfOne
		}
	}
	for dim, n := range local {
		n = max(n, 1)
		v.Aligned[dim] = k.Flat || n%uint64(d.InstructionSet.lanes()) == 0
		v.Local[dim] = int32(n)
		if k.Flat && (n > 1 || dim == 0) {
			v.Local[dim] = largeRange
		}
	}
	v.SmallIDs, v.SmallBuffers, v.Streaming = !d.LargeBuffers, !d.LargeBuffers, d.Streaming
	if d.General {
		v.Facts = tune.Generalise(v.Facts, k.Flat)
	}
	return v
}

func (k *kernel) typicalGroup() [3]uint64 {
	if r := k.Kernel.RequiredSize; r[0] != 0 {
		return [3]uint64{uint64(r[0]), uint64(r[1]), uint64(r[2])}
	}
	return k.typicalRange()
}

// typicalRange guesses sizes from the dimensions that the kernel asks about.
func (k *kernel) typicalRange() [3]uint64 {
	highest := 0
	k.module.Walk(k.index, func(in *ir.Inst) {
		if in.Op == ir.OpWorkItem {
			_, dim := in.Query()
			highest = max(highest, dim)
		}
	})
	return [...][3]uint64{{256, 1, 1}, {16, 16, 1}, {16, 4, 4}}[highest]
}
