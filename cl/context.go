package cl

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/driver/native"
)

// Context is some devices of one platform, with the programs, memory and
// queues that they share.
type Context struct {
	self    handle
	family  *family
	devices []*Device
	queue   *Queue
	output  *output

	// clearing zeroes new memory, without waiting for the program's own commands.
	clearing func() (*Queue, error)
}

// NewContext returns a context for devices of one platform. With none, it takes
// the default device: Trefoil's CPU device, unless TREFOIL_DEVICES names another.
func NewContext(devices ...*Device) (*Context, error) {
	if len(devices) == 0 {
		var err error
		devices, err = platformOf(native.Platform{}).devices(core.DeviceDefault)
		if len(devices) == 0 {
			return nil, cmp.Or(err, errorf(ErrDeviceNotFound, "there is no default device"))
		}
	}
	c := &Context{family: &family{members: map[*resource]struct{}{}}, output: &output{}}
	var own []driver.Device
	for _, d := range devices {
		switch {
		case d == nil || d.driver == nil:
			return nil, errorf(ErrInvalidDevice, "a device must come from Devices, Fastest or Partition")
		case d.Platform != devices[0].Platform:
			return nil, errorf(ErrInvalidDevice, "%s and %s are of different platforms, and need a context each", devices[0], d)
		case !slices.Contains(c.devices, d):
			c.devices, own = append(c.devices, d), append(own, d.driver)
		}
	}
	made, err := devices[0].Platform.driver.NewContext(own, c.output)
	if err != nil {
		return nil, fromDriver(err)
	}
	c.self = handle{c.family.adopt(&resource{kind: "context", object: made}), c}
	runtime.AddCleanup(c, collected((*family).close), c.family)
	c.clearing = sync.OnceValues(func() (*Queue, error) { return c.NewQueue(c.devices[0], 0) })
	c.queue, err = c.NewQueue(c.devices[0], 0)
	if err != nil {
		c.family.close()
		return nil, err
	}
	return c, nil
}

// Close closes the context and everything that it made. It does not wait for the commands, which go on.
func (c *Context) Close() error {
	c.family.close()
	return nil
}

// Devices returns the context's devices.
func (c *Context) Devices() []*Device { return slices.Clone(c.devices) }

// Queue returns the context's own queue, an in-order one on its first device.
func (c *Context) Queue() *Queue { return c.queue }

// create makes a handle for a new resource and what the driver makes, if the context is open.
func create[T driver.Object](c *Context, r *resource, newObject func(driver.Context) (T, error)) (*handle, error) {
	if err := c.self.use(); err != nil {
		return nil, err
	}
	defer c.self.done()
	if r.bytes > 0 {
		unmanaged.collectIfGrown()
	}
	object, err := newObject(c.self.object.(driver.Context))
	if err != nil {
		return nil, fromDriver(err)
	}
	r.object = object
	return c.newHandle(r), nil
}

// deviceIndex finds a device in the context, or else the nearest that it is a part of.
func (c *Context) deviceIndex(d *Device) (int, error) {
	for whole := d; whole != nil; whole = whole.Parent {
		if i := slices.Index(c.devices, whole); i >= 0 {
			return i, nil
		}
	}
	return 0, errorf(ErrInvalidDevice, "%v is not a device of the context", d)
}

// zero runs a command that clears new memory, unless that is zero already. If
// it fails, the memory is closed.
func (c *Context) zero(memory *handle, fill func() Command) error {
	if !slices.ContainsFunc(c.devices, func(d *Device) bool { return !d.driver.InHostMemory() }) {
		return nil
	}
	q, err := c.clearing()
	if err == nil {
		err = q.Run(context.Background(), fill())
	}
	if err != nil {
		memory.close()
	}
	return err
}
