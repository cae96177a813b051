//go:build tools

package cl_test

import (
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/trefoil/trefoil/cl"
	_ "github.com/trefoil/trefoil/cl/system"
	_ "github.com/trefoil/trefoil/cl/vulkan"
)

func TestMain(m *testing.M) {
	if os.Getenv("TREFOIL_VULKAN") == "" { // count Vulkan in software too
		if err := os.Setenv("TREFOIL_VULKAN", "all"); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// TestRequiredDrivers keeps the suite from passing on fewer devices than "make test" installs.
func TestRequiredDrivers(t *testing.T) {
	devices := must(cl.Devices())(t)
	for name, is := range map[string]cl.Filter{
		"Vulkan": func(d *cl.Device) bool { return d.Platform.Name == "Trefoil" && d.Type == cl.GPU },
		"PoCL":   func(d *cl.Device) bool { return d.Platform.Name == "Portable Computing Language" },
	} {
		if !slices.ContainsFunc(devices, is) {
			t.Errorf("%s is not among %v", name, devices)
		}
	}
}

func TestSignalsRemainGos(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		x := count(4)
		f.run(must(f.c.Build(source, cl.Define("UNCACHED", os.Getpid())))(f).Call("affine", cl.Global(4), 1, 1, x))
		func() {
			defer func() {
				if _, ok := recover().(runtime.Error); !ok {
					f.Error("a nil dereference did not panic")
				}
			}()
			*nowhere = x[0]
		}()
		for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			caught := make(chan os.Signal, 1)
			signal.Notify(caught, s)
			check(f, must(os.FindProcess(os.Getpid()))(f).Signal(s))
			equal(f, <-caught, s)
			signal.Stop(caught)
		}
	})
}

var nowhere *int32

// Our front end, which knows the layouts of structs, refuses this source.
func TestKernelsInAVendorsDialect(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		if f.ours() {
			return
		}
		p := must(f.c.Build(`typedef struct { int a, b, c; } triple;
			kernel void k(triple t, float2 v, global const int *in, global int *out, local int *tile) {
				_Complex float unknown;
				*tile = *in;
				*out = t.c + v.y + *tile;
			}`))(f)
		out := []int32{0}
		f.run(p.Call("k", cl.Global(1), [3]int32{0, 0, 100}, [2]float32{0, 20}, []int32{3}, out, cl.Local[int32](1)))
		equal(f, out[0], 123)
		f.fails(p.Call("k", cl.Global(1), [3]int32{}, 1.5), nil, "argument v: float2 needs Go's [2]float32")
	})
}
