package core

import (
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// Context is a set of devices that share memory objects, programs and events.
type Context struct {
	Object
	Devices []*Device

	number      uint64 // see Launch.Owner
	opts        ContextOptions
	allocators  []Allocator // of the devices with memory of their own
	shared      sharedMemory
	destructors destructors

	// graph guards the state of all the context's events and queues.
	graph sync.Mutex
}

var contextsMade atomic.Uint64

// ContextOptions are the optional parts of a context.
type ContextOptions struct {
	Notify func(message string) // told why a command failed
	Output io.Writer            // for printf; standard output if nil
	// Tolerate, if set, is told of a launch's stray accesses, and the launch completes. Otherwise it fails with the same error.
	Tolerate func(*Program, *StrayError)
	// NeverCancels promises that no command will be cancelled, as in the C API, which has no way to.
	NeverCancels bool
}

// NewContext returns a context for the devices, of which repeats are ignored.
func NewContext(devices []*Device, opts ContextOptions) (*Context, error) {
	if len(devices) == 0 {
		return nil, Errorf(InvalidValue, "a context needs a device")
	}
	if opts.Output == nil {
		opts.Output = os.Stdout
	}
	c := &Context{number: contextsMade.Add(1), opts: opts}
	for _, d := range devices {
		if slices.Contains(c.Devices, d) {
			continue
		}
		if err := d.hold(); err != nil {
			c.destroy()
			return nil, err
		}
		c.Devices = append(c.Devices, d)
		if a, ok := d.backend.(Allocator); ok {
			c.allocators = append(c.allocators, a)
		}
	}
	c.init(c, InvalidContext)
	return c, nil
}

// AddDestructor registers a function to call when the context dies. The last
// one added is called first.
func (c *Context) AddDestructor(f func()) { c.destructors.add(f) }

func (c *Context) destroy() {
	c.destructors.run()
	for _, d := range c.Devices {
		d.drop()
	}
}

// indexOfDevice finds a device, or the nearest one that it is a part of; else -1.
func indexOfDevice(devices []*Device, d *Device) int {
	for ; d != nil; d = d.Parent {
		if i := slices.Index(devices, d); i >= 0 {
			return i
		}
	}
	return -1
}

// greatest returns the greatest value of a limit among the context's devices.
func (c *Context) greatest(limit func(*Device) uint64) (n uint64) {
	for _, d := range c.Devices {
		n = max(n, limit(d))
	}
	return n
}

func (c *Context) checkImageSupport() error {
	if !slices.ContainsFunc(c.Devices, func(d *Device) bool { return d.Images }) {
		return Errorf(InvalidOperation, "no device of the context supports images")
	}
	return nil
}

type destructors struct {
	mu    sync.Mutex
	funcs []func()
}

func (d *destructors) add(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.funcs = append(d.funcs, f)
}

func (d *destructors) run() {
	d.mu.Lock()
	funcs := d.funcs
	d.mu.Unlock()
	for _, f := range slices.Backward(funcs) {
		f()
	}
}
