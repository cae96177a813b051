package cl_test

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

// launchers returns, by name, functions that launch one work-item and wait for
// it. But for "ready", each first makes a command with new arguments.
func launchers(t testing.TB) map[string]func() {
	c := must(cl.NewContext())(t)
	t.Cleanup(func() { check(t, c.Close()) })
	p := must(c.Build("kernel void k(float a, int n, float4 v, global const float *x, global float *y) { *y = a * n + v.y * *x; }"))(t)
	x, y := must(cl.NewBuffer[float32](c, cl.ReadOnly, 1))(t), must(cl.NewBuffer[float32](c, cl.ReadWrite, 1))(t)
	xs, ys, n := []float32{1}, []float32{2}, 1000
	run := func(ctx context.Context, command cl.Command) {
		n++
		if err := c.Queue().Run(ctx, command); err != nil {
			t.Fatal(err)
		}
	}
	never, cancellable, one := context.Background(), t.Context(), cl.Global(1)
	ready := p.Call("k", one, float32(1), 2, [4]float32{}, x, y)
	return map[string]func(){
		"ready":       func() { run(never, ready) },
		"buffers":     func() { run(never, p.Call("k", one, float32(n), n, [4]float32{1: float32(n)}, x, y)) },
		"slices":      func() { run(never, p.Call("k", one, float32(n), n, [4]float32{1: float32(n)}, xs, ys)) },
		"cancellable": func() { run(cancellable, p.Call("k", one, float32(n), n, [4]float32{1: float32(n)}, x, y)) },
		"named":       func() { run(never, p.Call("k", one, float32(n), n, [4]float32{}, cl.Named("y", y), cl.Named("x", x))) },
		"started": func() {
			e, err := c.Queue().Start(p.Call("k", one, float32(n), n, [4]float32{}, x, y))
			n++
			if err != nil || e.Wait(never) != nil {
				t.Fatal(err, e.Err())
			}
		},
	}
}

func BenchmarkLaunchAndWait(b *testing.B) {
	all := launchers(b)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		b.Run(name, func(b *testing.B) {
			launch := all[name]
			launch()
			b.ReportAllocs()
			for b.Loop() {
				launch()
			}
		})
	}
}

// workload is one computation, as a kernel k(in, out) and as a Go loop over part of out.
type workload struct {
	name, source string
	size         int
	loop         func(in, out []float32, from, to int)
}

var workloads = []workload{
	{"mandelbrot", `kernel void k(global const float *in, global float *out) {
		int i = get_global_id(0), n = 0;
		float cx = i % 512 / 256.0f - 1.5f, cy = i / 512 / 256.0f - 1, x = 0, y = 0;
		for (; n < 256 && x * x + y * y < 4; n++) {
			float next = x * x - y * y + cx;
			y = 2 * x * y + cy, x = next;
		}
		out[i] = n;
	}`, 512 * 512, func(_, out []float32, from, to int) {
		for i := from; i < to; i++ {
			cx, cy, n := float32(i%512)/256-1.5, float32(i/512)/256-1, 0
			for x, y := float32(0), float32(0); n < 256 && x*x+y*y < 4; n++ {
				x, y = x*x-y*y+cx, 2*x*y+cy
			}
			out[i] = float32(n)
		}
	}},
	{"potential", `kernel void k(global const float *in, global float *out) {
		float x = in[get_global_id(0)], sum = 0;
		for (int j = 0; j < get_global_size(0); j++)
			sum += rsqrt((in[j] - x) * (in[j] - x) + 1);
		out[get_global_id(0)] = sum;
	}`, 4096, func(in, out []float32, from, to int) {
		for i := from; i < to; i++ {
			x, sum := in[i], float32(0)
			for _, other := range in {
				sum += 1 / float32(math.Sqrt(float64((other-x)*(other-x)+1)))
			}
			out[i] = sum
		}
	}},
	{"scale", `kernel void k(global const float *in, global float *out) {
		out[get_global_id(0)] = 3 * in[get_global_id(0)] + 1;
	}`, 1 << 24, func(in, out []float32, from, to int) {
		for i, x := range in[from:to] {
			out[from+i] = 3*x + 1
		}
	}},
}

// inGo shares the work among goroutines in small parts, as the device does.
func (w *workload) inGo(goroutines int, in, out []float32) {
	const parts = 64
	var all sync.WaitGroup
	for g := range goroutines {
		all.Go(func() {
			for part := g; part < parts; part += goroutines {
				w.loop(in, out, part*w.size/parts, (part+1)*w.size/parts)
			}
		})
	}
	all.Wait()
}

// BenchmarkAgainstGo reports the best time of the Go loop over that of the kernel.
func BenchmarkAgainstGo(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			c := must(cl.NewContext())(b)
			in, got, want := make([]float32, w.size), make([]float32, w.size), make([]float32, w.size)
			for i := range in {
				in[i] = float32(i % 101)
			}
			command := must(c.Build(w.source))(b).Call("k", cl.Global(w.size), in, got)
			kernel, loop := time.Hour, time.Hour
			for b.Loop() {
				start := time.Now()
				check(b, c.Queue().Run(b.Context(), command))
				middle := time.Now()
				w.inGo(c.Queue().Device().ComputeUnits, in, want)
				kernel, loop = min(kernel, middle.Sub(start)), min(loop, time.Since(middle))
			}
			var difference, total float64
			for i := range got {
				difference, total = difference+math.Abs(float64(got[i]-want[i])), total+float64(want[i])
			}
			if !(difference < total/100) { // fused operations move a few points of the fractal
				b.Errorf("the results differ by %g in %g", difference, total)
			}
			b.ReportMetric(float64(kernel), "ns/op")
			b.ReportMetric(float64(loop), "go-ns/op")
			b.ReportMetric(float64(loop)/float64(kernel), "times-faster")
			check(b, c.Close())
		})
	}
}
