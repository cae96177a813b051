package vulkan

import (
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

func TestSmallBoundsAreFactsUntilOneChanges(t *testing.T) {
	value := ir.KernelParam{Kind: ir.ParamValue}
	k := kernel{
		Kernel: &spirv.Kernel{Bounds: []bool{true, true, true, false}, Strides: []bool{false, true, false, false}},
		params: []ir.KernelParam{value, value, value, value},
	}
	three, eight := spirv.Exactly(3), spirv.Exactly(8)
	for _, launch := range []struct{ args, want []uint64 }{
		{[]uint64{3, 8, 100, 1}, []uint64{three, eight, 0, 0}},
		{[]uint64{3, 8, 2, 2}, []uint64{three, eight, 0, 0}},
		{[]uint64{4, 8, 2, 2}, []uint64{0, spirv.FourTimes, 0, 0}},
		{[]uint64{3, 8, 100, 1}, []uint64{0, spirv.FourTimes, 0, 0}},
	} {
		var args []core.Arg
		for _, word := range launch.args {
			args = append(args, core.Arg{Word: word})
		}
		if got := k.facts(args); !slices.Equal(got, launch.want) {
			t.Errorf("%v: got %v, want %v", launch.args, got, launch.want)
		}
	}
}
