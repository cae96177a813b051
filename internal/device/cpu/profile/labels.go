// Package profile tells profilers which kernel a piece of generated code belongs to.
//
// Go's profiler gets a label on each sample (labels.go). That is all it can be given. It drops the
// address of a sample outside Go's own code, unless cgo is linked or the runtime's private tables
// of functions are forged, so neither a frame nor a source line can be had. Linux's perf keeps
// addresses, and is given files that say which kernel and line each is from (perf_linux.go).
package profile

import (
	"context"
	"reflect"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"unsafe"
)

// KernelKey is the key of the label whose value is a kernel's name.
const KernelKey = "cl_kernel"

// Labels is a goroutine's set of profiler labels, which never changes. The zero value is none.
type Labels struct{ set unsafe.Pointer }

// Package pprof can replace a goroutine's labels, but not read them or put them back, unless it is
// given the context that they came from. The runtime has promised to keep these two: go.dev/issue/67401.

//go:linkname getLabels runtime/pprof.runtime_getProfLabel
func getLabels() unsafe.Pointer

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(set unsafe.Pointer)

// Current returns this goroutine's labels.
func Current() Labels { return Labels{getLabels()} }

// Apply gives this goroutine the labels, in place of its own.
func (l Labels) Apply() { setLabels(l.set) }

// Labeller makes the labels for one kernel's launches. The zero value is ready, and is safe for concurrent use.
type Labeller struct{ last atomic.Pointer[merger] }

// merger keeps the caller's labels alive, so their address cannot come to mean others.
type merger struct{ callers, withKernel Labels }

// Labels returns this goroutine's labels and the kernel's together.
// It allocates only if the goroutine's differ from those of the last call.
func (l *Labeller) Labels(kernel string) Labels {
	callers := Current()
	last := l.last.Load()
	if last == nil || last.callers != callers {
		last = &merger{callers, callers.with(KernelKey, kernel)}
		l.last.Store(last)
	}
	return last.withKernel
}

// with adds a label. How a set is laid out is private, and has changed between releases of Go. So
// this never looks inside one: it shows the set to pprof.WithLabels as if a context held it.
func (l Labels) with(key, value string) Labels {
	var held any
	if l.set != nil {
		if setType() == nil {
			return l // the caller's labels matter more than ours
		}
		held = reflect.NewAt(setType(), l.set).Interface()
	}
	holder := answering{context.Background(), func(any) any { return held }}
	return labelsOf(pprof.WithLabels(holder, pprof.Labels(key, value)))
}

// labelsOf returns the labels that a context would give to a goroutine.
func labelsOf(ctx context.Context) Labels {
	defer Current().Apply()
	pprof.SetGoroutineLabels(ctx)
	return Current()
}

// answering is a context whose values come from a function.
type answering struct {
	context.Context
	answer func(key any) any
}

func (a answering) Value(key any) any { return a.answer(key) }

// setType returns the type of a set of labels, by watching pprof take one from a context. It
// returns nil if what a context holds is not, as it is today, the very pointer that a goroutine gets.
var setType = sync.OnceValue(func() reflect.Type {
	sample := pprof.WithLabels(context.Background(), pprof.Labels(KernelKey, ""))
	var held reflect.Value
	given := labelsOf(answering{sample, func(key any) any {
		held = reflect.ValueOf(sample.Value(key))
		return sample.Value(key)
	}})
	if held.Kind() != reflect.Pointer || held.UnsafePointer() != given.set {
		return nil
	}
	return held.Type().Elem()
})
