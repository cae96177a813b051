package cpu

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Time steps over grids of several sizes, back to back or with a pause in which the workers fall asleep.
func BenchmarkTimeSteps(b *testing.B) {
	on := newBench(b, Config{Threads: Cores}, `kernel void k(global float *from, global float *to) {
		int i = get_global_id(0) + 512;
		to[i] = 0.25f * (from[i - 512] + from[i - 1] + from[i + 1] + from[i + 512]);
	}`)
	for _, pause := range []time.Duration{0, time.Millisecond} {
		for _, cells := range []int{1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24} {
			b.Run(fmt.Sprintf("pause=%v/cells=%d", pause, cells), func(b *testing.B) {
				from, to := on.ints(cells+1024), on.ints(cells+1024)
				var times []time.Duration
				for b.Loop() {
					start := time.Now()
					if err := on.start(cells, from, to).Wait(); err != nil {
						b.Fatal(err)
					}
					times, from, to = append(times, time.Since(start)), to, from
					for end := time.Now().Add(pause); time.Now().Before(end); {
						continue
					}
				}
				slices.Sort(times)
				b.ReportMetric(float64(times[len(times)/2])/1000, "µs/step")
			})
		}
	}
}

// BenchmarkVaryingSizes reports the time of launches whose size keeps changing over that of launches of the largest size.
func BenchmarkVaryingSizes(b *testing.B) {
	varying, steady := newBench(b, Config{}, reverseGroups), newBench(b, Config{}, reverseGroups)
	out := [2]*core.Mem{varying.ints(4096), steady.ints(4096)}
	var took [2]time.Duration
	for b.Loop() {
		for i, on := range []bench{varying, steady} {
			start := time.Now()
			if err := on.start(4096-(1-i)*rand.IntN(2048), out[i]).Wait(); err != nil {
				b.Fatal(err)
			}
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[0])/float64(took[1]), "ratio")
}
