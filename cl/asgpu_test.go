package cl_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// Devices are found once, so the test runs itself again with the setting.
func TestTheCPUDeviceAsAGPU(t *testing.T) {
	c := must(cl.NewContext())(t)
	d := c.Devices()[0]
	rank := fmt.Sprintf("%.6g", d.FLOPS()/float64(max(d.ClockMHz, 1))) // the clock may differ between processes
	usualRank, isChild := os.LookupEnv("RANK_AS_CPU")
	if !isChild {
		child := exec.CommandContext(t.Context(), must(os.Executable())(t), "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "TREFOIL_AS_GPU=1", "RANK_AS_CPU="+rank)
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}

	equal(t, rank, usualRank)
	if d.Type != cl.GPU || !d.DedicatedLocal || !d.UnifiedMemory {
		t.Errorf("the default device is %#v", *d)
	}
	gpus := must(cl.Devices(cl.OfType(cl.GPU)))(t)
	cpus, _ := cl.Devices(cl.OfType(cl.CPU))
	if gpus[0] != d || slices.Contains(cpus, d) {
		t.Errorf("the GPUs are %v and the CPUs %v, want %v as the first GPU", gpus, cpus, d)
	}
	f, x := fixture{t, d, c, c.Queue()}, []int32{1, 2}
	f.run(must(c.Build(source))(t).Call("affine", cl.Global(2), 3, 1, x))
	equal(t, x, []int32{4, 7})
}
