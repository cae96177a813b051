//go:build tools

package vulkan_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/internal/device/vulkan"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

func TestABurstOfTransfersLeavesFewStagingBuffers(t *testing.T) {
	r := newRig(t)
	for range 2 { // the second time with streams that have lost theirs
		r.check(vulkan.TransferAtOnce(backends[0], 100))
		if held, most := vulkan.StagingBuffers(backends[0]); held != most {
			t.Errorf("%d staging buffers are left, want %d", held, most)
		}
	}
}

func TestFreedDeviceMemoryServesOtherSizes(t *testing.T) {
	newRig(t)
	const total = 80 << 20 // two slabs and a half
	for _, size := range []uint64{512, 40 << 10, 4 << 20} {
		allocations := make([]core.DeviceMemory, total/size)
		for i := range allocations {
			allocations[i] = must(backends[0].(core.Allocator).Alloc(size))
		}
		if n := vulkan.Slabs(allocations); n > 4 {
			t.Errorf("allocations of %d bytes lie in %d slabs", size, n)
		}
		for first := range 2 {
			for i := first; i < len(allocations); i += 2 {
				allocations[i].Free()
			}
		}
	}
}

// The cramped device keeps two pipelines, and the validation layer objects if one is destroyed while in use.
func TestForgottenPipelinesOutliveTheirLaunches(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(global int *sums, local int *tile, int last) {
		tile[last] = last;
		barrier(CLK_LOCAL_MEM_FENCE);
		sums[0] += tile[last];
	}`))
	q, sums := r.gpus[len(r.gpus)-1], must(cl.NewBuffer[int32](r.Context, cl.ReadWrite, 1))
	for i := range 12 {
		must(q.Start(p.Call("k", cl.Global(1), sums, cl.Local[int32](1+i%6), i%6)))
		runtime.GC()
	}
	got := make([]int32, 1)
	r.run(q, sums.Read(got, 0))
	if !slices.Equal(got, []int32{30}) {
		t.Errorf("the sum is %v, want 30", got)
	}
}
