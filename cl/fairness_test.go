package cl_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

// spinSource makes each work-item take a number of steps that cannot be skipped.
const spinSource = `kernel void spin(global uint *x, ulong rounds) {
	uint v = get_global_id(0) + 1;
	for (ulong r = 0; r < rounds; r++)
		v = (v ^ v >> 7) * 2654435761u + 1;
	if (v == 0x12345) x[0] = v;
}`

// latencies times a task some number of times, and returns the times in order. It sleeps before
// each, as a service does between requests, so the scheduler has no reason to favour it.
func latencies(count int, task func()) []time.Duration {
	times := make([]time.Duration, count)
	for i := range times {
		time.Sleep(time.Millisecond)
		start := time.Now()
		task()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times
}

func percentile(sorted []time.Duration, p int) float64 {
	return 1000 * sorted[(len(sorted)-1)*p/100].Seconds()
}

// BenchmarkBesideLongLaunches times small tasks with the cores idle, and then with all of them in
// kernels. It reports the second's percentiles, and its median as a multiple of the first's.
func BenchmarkBesideLongLaunches(b *testing.B) {
	c := must(cl.NewContext())(b)
	b.Cleanup(func() { check(b, c.Close()) })
	p, device := must(c.Build(spinSource))(b), c.Devices()[0]
	ownQueue := must(c.NewQueue(device, 0))(b)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	b.Cleanup(server.Close)

	short := p.Call("spin", cl.Global(1<<16), make([]uint32, 1), 20)
	tasks := []struct {
		name string
		do   func()
	}{
		{"short-launch", func() { check(b, ownQueue.Run(b.Context(), short)) }},
		{"health-check", func() {
			response := must(server.Client().Do(must(http.NewRequestWithContext(b.Context(), http.MethodGet, server.URL, nil))(b)))(b)
			_, err := io.Copy(io.Discard, response.Body)
			check(b, errors.Join(err, response.Body.Close()))
		}},
		{"collection", runtime.GC},
	}
	for _, load := range []struct {
		name          string
		items, rounds int
	}{
		{"short-items", 1 << 40, 2000},
		{"endless-items", 1 << 20, 1 << 60},
		{"many-launches", device.ComputeUnits << 13, 2000}, // a few milliseconds each
	} {
		long := must(c.Build(spinSource))(b).Call("spin", cl.Global(load.items), make([]uint32, 1), load.rounds)
		for _, task := range tasks {
			b.Run(load.name+"/"+task.name, func(b *testing.B) {
				task.do()
				idle := latencies(b.N, task.do)
				ctx, cancel := context.WithCancel(b.Context())
				ended := make(chan error, 1)
				go func() {
					var err error
					for err == nil {
						err = c.Queue().Run(ctx, long)
					}
					ended <- err
				}()
				time.Sleep(100 * time.Millisecond) // for it to be compiled
				busy := latencies(b.N, task.do)
				cancel()
				if err := <-ended; !errors.Is(err, context.Canceled) {
					b.Fatal(err)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(percentile(busy, 50), "p50-ms")
				b.ReportMetric(percentile(busy, 99), "p99-ms")
				b.ReportMetric(percentile(busy, 50)/percentile(idle, 50), "x-idle")
			})
		}
	}
}

// BenchmarkCancel reports how long after its deadline an endless launch returns. Before each, the same
// kernel runs briefly, so that the device expects too little of it and its threads keep their share of Go's scheduler.
func BenchmarkCancel(b *testing.B) {
	c := must(cl.NewContext())(b)
	b.Cleanup(func() { check(b, c.Close()) })
	p, x := must(c.Build(spinSource))(b), make([]uint32, 1)
	var late []time.Duration
	for b.Loop() {
		check(b, c.Queue().Run(b.Context(), p.Call("spin", cl.Global(1<<20), x, 1)))
		deadline := time.Now().Add(5 * time.Millisecond)
		ctx, cancel := context.WithDeadline(b.Context(), deadline)
		err := c.Queue().Run(ctx, p.Call("spin", cl.Global(1<<20), x, 1<<60))
		late = append(late, time.Since(deadline))
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			b.Fatal(err)
		}
	}
	slices.Sort(late)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(late, 50), "p50-ms")
	b.ReportMetric(percentile(late, 100), "max-ms")
}
