package safety

import (
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// The CPU device keeps one copy of a value that a whole group loads, though later work-items may have loaded another.
func TestARaceDoesNotDefeatATest(t *testing.T) {
	for _, word := range []string{"int", "short"} {
		onEachDevice(t, func(f fixture) {
			p := f.build(`kernel void k(global WORD *start, global int *out, int n) {
				int lid = get_local_id(0), first = start[0];
				if (lid == 100) start[0] = 1000;
				if (first < 0 || first > 2000 || first + lid >= n) return;
				barrier(CLK_GLOBAL_MEM_FENCE);
				out[first + lid] = 1;
			}`, cl.Define("WORD", word))
			start := any([]int32{0})
			if word == "short" {
				start = []int16{0}
			}
			out := f.zeros(256)
			f.expect(p.Call("k", cl.Global(256).Local(256), start, out, len(out)))
			f.holds(out[:64], func(int) int { return 1 })
		})
	}
}
