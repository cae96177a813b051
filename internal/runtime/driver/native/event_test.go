package native

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// stalledGPU is a device, with its one program, kernel and batch. A batch runs until it is released.
type stalledGPU struct {
	running, release chan struct{}
	given            atomic.Int32 // launches
}

type stalledKernel struct{}

func (*stalledGPU) Info() *core.DeviceInfo {
	return &core.DeviceInfo{Type: core.DeviceGPU, MaxGroupSize: 1, MaxItemSizes: [3]uint64{1, 1, 1}}
}

func (*stalledGPU) Implements(string) bool                                       { return false }
func (g *stalledGPU) Load(*ir.Module, core.LoadOptions) (core.Executable, error) { return g, nil }
func (*stalledGPU) Kernel(int) (core.KernelCode, error)                          { return stalledKernel{}, nil }
func (*stalledGPU) Close()                                                       {}
func (g *stalledGPU) NewBatch(bool) (core.Batch, error)                          { return g, nil }
func (*stalledGPU) Submit()                                                      {}
func (stalledKernel) Info() core.KernelInfo {
	return core.KernelInfo{MaxGroupSize: 1, GroupMultiple: 1}
}
func (stalledKernel) Run(*core.Launch) error { return errors.New("run outside a batch") }

func (g *stalledGPU) Add(core.KernelCode, *core.Launch) error {
	g.given.Add(1)
	return nil
}

func (g *stalledGPU) Wait() ([]core.Interval, error) {
	g.running <- struct{}{}
	<-g.release
	return nil, nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestALaunchThatAGPUHasNotBeenGivenIsDroppedAtOnce(t *testing.T) {
	gpu := &stalledGPU{running: make(chan struct{}, 2), release: make(chan struct{})}
	device := core.NewDevice(gpu)
	c := must(core.NewContext([]*core.Device{device}, core.ContextOptions{}))
	q, p := must(c.NewQueue(device, 0)), must(c.NewProgram(clc.Source{Text: "kernel void k() {}"}))
	if err := p.Build(nil, ""); err != nil {
		t.Fatal(err)
	}
	k := must(p.NewKernel("k"))
	first := must(q.Task(k, nil, core.Enqueue{Event: true}))
	<-gpu.running

	second := must(q.Task(k, nil, core.Enqueue{Event: true}))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := (event{second}).Wait(ctx); !errors.Is(err, core.ErrCancelled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	close(gpu.release)
	if err := first.Wait(); err != nil || !errors.Is(second.Wait(), core.ErrCancelled) || gpu.given.Load() != 1 {
		t.Errorf("the launches ended with %v and %v, and the GPU was given %d", err, second.Err(), gpu.given.Load())
	}
}
