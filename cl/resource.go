package cl

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// resource is a driver's object, which is released once it is closed and no
// call is using it. It leads to no handle, or that could never be collected.
type resource struct {
	kind   string // for messages
	object driver.Object
	family *family
	closed atomic.Bool
	users  atomic.Int64 // the calls under way, the views of it, and one until it is closed

	whole  *resource   // of which this is a view, or nil
	bytes  int64       // of memory that it has to itself
	withGL atomic.Bool // it stands for a GL object that is not acquired
}

// family is the open resources of one context.
type family struct {
	mu      sync.Mutex
	members map[*resource]struct{} // nil once the context is closed
}

// adopt opens a new resource, which starts out closed if the context is. Its
// whole, if any, must be in use.
func (f *family) adopt(r *resource) *resource {
	r.family = f
	r.users.Store(1)
	if r.whole != nil {
		r.whole.users.Add(1)
	}
	unmanaged.add(r.bytes)
	f.mu.Lock()
	open := f.members != nil
	if open {
		f.members[r] = struct{}{}
	}
	f.mu.Unlock()
	if !open {
		r.close()
	}
	return r
}

func (f *family) close() {
	f.mu.Lock()
	members := f.members
	f.members = nil
	f.mu.Unlock()
	for r := range members {
		r.close()
	}
}

// use keeps the object from being released until done is called.
func (r *resource) use() error {
	for {
		n := r.users.Load()
		if n == 0 || r.closed.Load() {
			return fmt.Errorf("cl: the %s is %w", r.kind, ErrClosed)
		}
		if r.users.CompareAndSwap(n, n+1) {
			return nil
		}
	}
}

func (r *resource) done() {
	if r.users.Add(-1) != 0 {
		return
	}
	r.object.Release()
	r.object = nil
	unmanaged.add(-r.bytes)
	if r.whole != nil {
		r.whole.done()
	}
}

func (r *resource) close() {
	if r.closed.Swap(true) {
		return
	}
	r.family.mu.Lock()
	delete(r.family.members, r)
	r.family.mu.Unlock()
	r.done()
}

// handle is the program's hold on a resource, which is closed when the handle
// is collected. It keeps the context alive.
type handle struct {
	*resource
	context *Context
}

func (c *Context) newHandle(r *resource) *handle {
	h := &handle{c.family.adopt(r), c}
	runtime.AddCleanup(h, collected((*resource).close), r)
	return h
}

// useIn is use, for an object that must belong to the given context.
func (h *handle) useIn(c *Context) error {
	if h.context != c {
		return errorf(ErrInvalidContext, "the %s belongs to another context", h.kind)
	}
	return h.use()
}

// done, unlike the resource's own, keeps the handle alive until it is called.
func (h *handle) done() {
	h.resource.done()
	runtime.KeepAlive(h)
}

// useAll uses all the handles that are not nil, or none.
func useAll(c *Context, handles []*handle) error {
	for i, h := range handles {
		if h == nil {
			continue
		}
		if err := h.useIn(c); err != nil {
			doneAll(handles[:i])
			return err
		}
	}
	return nil
}

func doneAll(handles []*handle) {
	for _, h := range handles {
		if h != nil {
			h.done()
		}
	}
}
