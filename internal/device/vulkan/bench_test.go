//go:build tools

package vulkan_test

import (
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

// BenchmarkBriefLaunches reports what confinement adds to a launch that does next to nothing: its time over that of the same launch unchecked.
func BenchmarkBriefLaunches(b *testing.B) {
	const source = `kernel void proved(global int *x, global const int *at, int by) { x[get_global_id(0) + by] = at[0]; }
		kernel void tested(global int *x, global const int *at, int by) { x[at[get_global_id(0) + by]] = 1; }`
	const items, size, burst = 64, 4096, 256
	gpu := must(cl.Devices())[1]
	c := must(cl.NewContext(gpu))
	b.Cleanup(func() { must(0, c.Close()) })
	q, x, at := c.Queue(), must(cl.NewBuffer[int32](c, cl.ReadWrite, size)), must(cl.NewBuffer[int32](c, cl.ReadWrite, size))
	for _, kind := range []struct {
		name, kernel string
		step         int // by which an argument grows
	}{{"proved", "proved", 0}, {"tested", "tested", 0}, {"ever-different", "proved", 1}} {
		for way, inFlight := range map[string]int{"alone": 1, "in-a-row": burst} {
			b.Run(kind.name+"/"+way, func(b *testing.B) {
				programs := [...]*cl.Program{must(c.Build(source)), must(c.Build(source, cl.Unchecked()))}
				by := 0
				run := func(p *cl.Program) time.Duration {
					start := time.Now()
					for i := 1; i <= burst; i++ {
						by = (by + kind.step) % (size - items)
						must(q.Start(p.Call(kind.kernel, cl.Global(items), x, at, by)))
						if i%inFlight == 0 {
							must(0, q.Finish(b.Context()))
						}
					}
					return time.Since(start)
				}
				run(programs[0]) // these compile
				run(programs[1])
				var confined, unchecked time.Duration
				for b.Loop() {
					confined += run(programs[0])
					unchecked += run(programs[1])
				}
				b.ReportMetric(float64(confined)/float64(b.N*burst), "ns/op")
				b.ReportMetric(float64(confined)/float64(unchecked), "x-unchecked")
			})
		}
	}
}
