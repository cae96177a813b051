package cl_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

// useEverything makes a context with objects of every kind, leaves a command waiting, and closes only the context.
func useEverything(t *testing.T, d *cl.Device) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := must(cl.NewContext(d))(t)
	q := must(c.NewQueue(d, cl.OutOfOrder))(t)
	p := must(c.Build("kernel void k(global int *x) { x[get_global_id(0)] += 1; }"))(t)
	whole := must(cl.NewBuffer[int32](c, cl.ReadWrite, 20000))(t)
	part := must(whole.Sub(1024, 64))(t)
	must(c.NewImage(cl.ImageConfig{Width: 8, Height: 8}))(t)
	must(c.NewSampler(cl.SamplerConfig{}))(t)
	check(t, q.Run(ctx, p.Call("k", cl.Global(64), part), p.Call("k", cl.Global(64), make([]int32, 64))))
	check(t, whole.Map(ctx, q, cl.ReadWrite, func([]int32) error { return nil }))

	gate, finish, err := c.NewUserEvent()
	check(t, err)
	failed := must(q.Start(part.Fill(1), gate))(t)
	failed.AfterFunc(func(error) {})
	finish(errors.New("given up"))
	<-failed.Done()

	never, _, err := c.NewUserEvent()
	check(t, err)
	must(q.Start(part.Fill(2), never))(t).AfterFunc(func(error) {})
	check(t, c.Close())
}

func TestClosedContextsLeaveNothingBehind(t *testing.T) {
	const rounds = 60
	census := func() (objects, goroutines int) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapObjects), runtime.NumGoroutine()
	}
	onEachDevice(t, func(f fixture) {
		if !f.ours() {
			return
		}
		useEverything(f.T, f.device)
		objectsBefore, goroutinesBefore := census()
		for range rounds {
			useEverything(f.T, f.device)
		}
		// A context that stayed would keep dozens of objects. Cleanups take a few collections.
		for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
			objects, goroutines := census()
			if objects-objectsBefore < 5*rounds && goroutines-goroutinesBefore < rounds/2 {
				return
			}
			if time.Now().After(deadline) {
				f.Fatalf("%d more objects and %d more goroutines are left", objects-objectsBefore, goroutines-goroutinesBefore)
			}
		}
	})
}
