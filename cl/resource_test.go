package cl

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestForgottenContextIsReleased(t *testing.T) {
	var resources []*resource
	func() {
		c, err := NewContext()
		if err != nil {
			t.Fatal(err)
		}
		b, bufferErr := NewBuffer[int32](c, ReadWrite, 1<<20)
		p, buildErr := c.Build("kernel void k(global int *p) { *p = 1; }")
		if bufferErr != nil || buildErr != nil {
			t.Fatal(bufferErr, buildErr)
		}
		if err := c.Queue().Run(t.Context(), p.Call("k", Global(1), b)); err != nil {
			t.Fatal(err)
		}
		resources = []*resource{c.self.resource, c.queue.handle.resource, b.handle.resource, p.handle.resource}
	}()
	deadline := time.Now().Add(time.Minute)
	for _, r := range resources {
		for r.users.Load() != 0 {
			runtime.GC()
			if time.Now().After(deadline) {
				t.Fatalf("the %s was not released", r.kind)
			}
		}
	}
}

func TestForgottenBuffersMakeTheCollectorRun(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	c, err := NewContext()
	if err != nil {
		t.Fatal(err)
	}
	const size, limit = 64 << 20, 100
	first, err := NewBuffer[byte](c, ReadWrite, size)
	if err != nil {
		t.Fatal(err)
	}
	forgotten := first.handle.resource
	for n := 0; !forgotten.closed.Load(); n++ {
		if _, err := NewBuffer[byte](c, ReadWrite, size); err != nil || n == limit {
			t.Fatalf("the first buffer is still open after %d more; error %v", n, err)
		}
		time.Sleep(time.Duration(n) * time.Millisecond)
	}
}
