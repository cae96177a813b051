package cpu

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// describe returns what code for the launch may assume, in work-groups of a size. Launches that are described alike share their code.
func (l *launch) describe(local [3]uint64) abi.Variant {
	k, d := l.kernel, l.kernel.program.device
	lanes := uint64(d.InstructionSet.lanes())
	v := abi.Variant{Facts: abi.Facts{SmallIDs: true, Strategy: d.Strategy, Parts: d.Vectors, Plan: d.Plan}, Known: l.known[:0]}
	for dim, size := range local {
		v.Local[dim] = int32(size)
		if k.Flat {
			v.Local[dim] = roughSize(size, lanes)
		}
		v.SmallIDs = v.SmallIDs && max(l.Global[dim], l.Offset[dim]) < abi.SmallID/2 && !d.LargeBuffers
		v.Aligned[dim] = l.Offset[dim]%lanes == 0 && (k.Flat || l.Local[dim]%lanes == 0)
	}
	v.Division = l.division(lanes)
	if v.Division == abi.FewItems {
		v.Local, v.Aligned = [3]int32{2, 1, 1}, [3]bool{} // one variant serves all such sizes
	}
	v.SmallBuffers, v.DistinctBuffers = !d.LargeBuffers && k.program.segment.Size <= abi.SmallBuffer && l.Shared <= abi.SmallBuffer, true
	var footprint uint64
	for i := range l.Args {
		arg, param := &l.Args[i], &k.Kernel.Params[i]
		switch param.Kind {
		case ir.ParamSampler:
			v.Known = append(v.Known, abi.Known{Param: i, Bits: arg.Word})
		case ir.ParamImage:
			format := arg.Mem.Image.Format
			v.Known = append(v.Known, abi.Known{Param: i, Bits: uint64(format.Order) | uint64(format.Type)<<32})
		}
		if arg.Mem != nil {
			footprint += arg.Mem.Size
			if k.Tallies>>i&1 != 0 && arg.Word == 0 && l.isWorthOwning(arg.Mem) {
				v.OwnTallies |= 1 << i
			}
			v.SmallBuffers = v.SmallBuffers && arg.Mem.Size <= abi.SmallBuffer
			v.DistinctBuffers = v.DistinctBuffers && !slices.ContainsFunc(l.Args[:i], func(other core.Arg) bool { return overlap(arg.Mem, other.Mem) })
		}
	}
	if !v.DistinctBuffers || l.Shared != 0 { // a pointer kept in shared memory may reach any buffer there
		v.OwnTallies = 0
	}
	v.Streaming = footprint > d.info.CacheSize || d.Streaming
	for _, param := range k.alwaysKnown {
		v.Known = append(v.Known, abi.Known{Param: param, Bits: l.argument(param)})
	}
	if d.General {
		v.Facts = tune.Generalise(v.Facts, k.Flat)
	}
	return v
}

// argument returns the value of an integer argument.
func (l *launch) argument(param int) uint64 { return l.Args[param].Word }

// division says whether the launch has so few work-items, or groups so small, that each is probably long and best run as serial code.
func (l *launch) division(lanes uint64) abi.Division {
	const few = 2
	k, items, alone := l.kernel, l.Global[0]*l.Global[1]*l.Global[2], l.Local == [3]uint64{1, 1, 1}
	switch {
	case !k.Flat || !k.Loops || l.staysInStep():
	case items <= few*uint64(l.Units):
		return abi.FewItems
	case alone && items < few*lanes*uint64(l.Units):
		return abi.FewVectors
	case alone:
		return abi.GroupsOfOne
	}
	return abi.Fine
}

// staysInStep reports whether a group's work-items may count on moving together, which rules out serial code.
func (l *launch) staysInStep() bool { return l.kernel.Volatile && l.Local != [3]uint64{1, 1, 1} }

// largeRange stands for any size of a flat launch that fills vectors.
const largeRange = 1 << 10

// roughSize rounds down the size of a flat launch, so that few variants serve all sizes.
func roughSize(size, lanes uint64) int32 {
	switch {
	case size >= lanes/2:
		return largeRange
	case size >= 2:
		return 2
	}
	return 1
}

func overlap(a, b *core.Mem) bool {
	if b == nil {
		return false
	}
	p, q := uint64(hostmem.Address(a.Host())), uint64(hostmem.Address(b.Host()))
	return p < q+b.Size && q < p+a.Size
}
