//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// handle is a cl_context, cl_mem or the like: the address of a struct handle.
type handle uintptr

const (
	handleSize = C.sizeof_struct_handle
	maxHandles = 1 << 24
	pageSlots  = 1 << 10

	// quarantine is how many later handles must die before one is used again, so
	// that a stale handle gives an error rather than another object.
	quarantine = 1 << 12
)

type object interface {
	Header() *core.Object
	Retain() error
	Release() error
}

// entry is an object, with what only the C interface knows about it.
type entry struct {
	object     object
	properties []uint64 // the list that it was made with, and its terminator
}

// handleTable gives objects their handles. The loader reads through a handle
// before we can check it, so handles lie in one mapping that is never unmapped.
// Look-ups take no lock and never read through the handle, so any value is safe.
type handleTable struct {
	base  atomic.Uintptr
	pages [maxHandles / pageSlots]atomic.Pointer[[pageSlots]slot]

	mu                 sync.Mutex
	memory             []C.struct_handle
	used               uint32
	free               int
	oldest, latestFree uint32
	mostLive           int // since the last collection
	collection         *time.Timer
}

type slot struct {
	entry    atomic.Pointer[entry]
	nextFree uint32
}

var (
	roots   *C.struct_roots
	handles handleTable
)

func (t *handleTable) slot(i uint32) *slot { return &t.pages[i/pageSlots].Load()[i%pageSlots] }

// add gives a new object its handle, or releases it and gives up.
func (t *handleTable) add(o object, properties []uint64) handle {
	t.mu.Lock()
	i, ok := t.takeSlot()
	t.mu.Unlock()
	if !ok {
		check(o.Release())
		panic(refusal(core.OutOfHostMemory, "there is no room for another handle"))
	}
	h := t.base.Load() + uintptr(i)*handleSize
	o.Header().Handle = h
	t.slot(i).entry.Store(&entry{o, properties})
	return handle(h)
}

func (t *handleTable) takeSlot() (i uint32, ok bool) {
	if t.free > quarantine {
		i, t.oldest = t.oldest, t.slot(t.oldest).nextFree
		t.free--
		return i, true
	}
	if t.used == maxHandles || t.memory == nil && !t.reserve() {
		return 0, false
	}
	i = t.used
	t.used++
	if i%pageSlots == 0 {
		t.pages[i/pageSlots].Store(new([pageSlots]slot))
	}
	t.memory[i] = roots.platform
	return i, true
}

func (t *handleTable) reserve() bool {
	mapping, err := syscall.Mmap(-1, 0, maxHandles*handleSize, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS|syscall.MAP_NORESERVE)
	if err != nil {
		return false
	}
	_ = syscall.Madvise(mapping, syscall.MADV_NOHUGEPAGE) // only saves memory
	start := unsafe.Pointer(&mapping[0])
	t.memory = unsafe.Slice((*C.struct_handle)(start), maxHandles)
	t.base.Store(uintptr(start))
	return true
}

func (t *handleTable) remove(h handle) {
	i := uint32((uintptr(h) - t.base.Load()) / handleSize)
	t.slot(i).entry.Store(nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.free++
	if t.free == 1 {
		t.oldest = i
	} else {
		t.slot(t.latestFree).nextFree = i
	}
	t.latestFree = i
	t.collectIfShrunk()
}

// An object has about 500 bytes on the Go heap, so this many are worth a collection.
const manyObjects = 1 << 14

// collectIfShrunk gives memory back after the host has released most of many objects.
// The collector would wait for the heap to grow, and an idle driver allocates nothing.
func (t *handleTable) collectIfShrunk() {
	live := int(t.used) - t.free
	t.mostLive = max(t.mostLive, live)
	if t.mostLive-live < max(manyObjects, live) {
		return
	}
	t.mostLive = live
	if t.collection == nil {
		t.collection = time.AfterFunc(time.Second, debug.FreeOSMemory)
	}
	t.collection.Reset(time.Second) // the host is probably releasing more
}

// find returns the entry of a live handle, or nil.
func (t *handleTable) find(h handle) *entry {
	offset := uintptr(h) - t.base.Load()
	if offset >= maxHandles*handleSize || offset%handleSize != 0 {
		return nil
	}
	i := offset / handleSize
	if page := t.pages[i/pageSlots].Load(); page != nil {
		return page[i%pageSlots].entry.Load()
	}
	return nil
}

// resolve returns the object of a handle, or gives up with the code.
func resolve[T object](h handle, invalid core.Code) T {
	if e := handles.find(h); e != nil {
		if o, ok := e.object.(T); ok {
			return o
		}
	}
	panic(refusal(invalid, "a handle is null, released, of another type, or from before a fork"))
}

func (h handle) context() *core.Context { return resolve[*core.Context](h, core.InvalidContext) }
func (h handle) queue() *core.Queue     { return resolve[*core.Queue](h, core.InvalidCommandQueue) }
func (h handle) mem() *core.Mem         { return resolve[*core.Mem](h, core.InvalidMemObject) }
func (h handle) sampler() *core.Sampler { return resolve[*core.Sampler](h, core.InvalidSampler) }
func (h handle) program() *core.Program { return resolve[*core.Program](h, core.InvalidProgram) }
func (h handle) kernel() *core.Kernel   { return resolve[*core.Kernel](h, core.InvalidKernel) }
func (h handle) event() *core.Event     { return resolve[*core.Event](h, core.InvalidEvent) }

func (h handle) properties() []uint64 { return handles.find(h).properties }

// publish returns the handle for what a constructor of core's returned.
func publish[T object](o T, err error) handle { return handles.add(must(o, err), nil) }

// handleOf returns the handle of an object that may be nil.
func handleOf[T interface {
	comparable
	object
}](o T) handle {
	var none T
	if o == none {
		return 0
	}
	return handle(o.Header().Handle)
}
