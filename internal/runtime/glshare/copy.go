package glshare

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Check reports why the object's contents cannot be copied now.
func (o *Object) Check() error { return o.ifIntact(func() {}) }

// Read copies the object's contents, after GL's earlier commands, to the first Size bytes of to.
func (o *Object) Read(to []byte) error {
	data := unsafe.Pointer(&to[:o.Size][0])
	return o.ifIntact(func() { o.read(data) })
}

// Write replaces the object's contents with the first Size bytes of from.
func (o *Object) Write(from []byte) error {
	data := unsafe.Pointer(&from[:o.Size][0])
	return o.ifIntact(func() { o.write(data) })
}

func (o *Object) ifIntact(work func()) error {
	return o.context.do(core.InvalidContext, func() error {
		err := o.check()
		if err == nil {
			work()
		}
		return err
	})
}

func (o *Object) check() error {
	c := o.context
	now, err := c.describe(o.Source)
	switch {
	case err != nil:
		return err
	case *now != *o:
		return core.Errorf(InvalidObject, "GL object %d has changed its size or format since it was shared", o.Name)
	case o.buffer != 0 && c.bufferParameter.integer(o.buffer, glBufferMapped) != 0 &&
		c.bufferParameter.integer(o.buffer, glBufferAccessFlags)&glMapPersistent == 0:
		return core.Errorf(InvalidObject, "GL buffer %d is mapped", o.buffer)
	}
	return nil
}

func (o *Object) read(data unsafe.Pointer) {
	c, size := o.context, uintptr(o.Size)
	if o.buffer != 0 {
		c.getBufferData.call(o.buffer, o.offset, size, uintptr(data))
		return
	}
	defer c.packTightly(&packing)()
	texture := uintptr(o.Name)
	if o.Kind == Renderbuffer {
		texture = o.newStandIn()
		defer c.deleteTextures.discard(texture)
		o.copyImage(uintptr(o.Name), glRenderbuffer, texture, glTexture2D)
	}
	c.getPixels.call(texture, uintptr(o.Level), 0, 0, o.face, o.extent[0], o.extent[1], o.extent[2], o.pixelFormat, o.pixelType, size, uintptr(data))
}

func (o *Object) write(data unsafe.Pointer) {
	c := o.context
	switch {
	case o.buffer != 0:
		o.writeBuffer(data)
	case o.Kind == Renderbuffer:
		texture := o.newStandIn()
		o.writeTexture(texture, data)
		o.copyImage(texture, glTexture2D, uintptr(o.Name), glRenderbuffer)
		c.deleteTextures.discard(texture)
	default:
		o.writeTexture(uintptr(o.Name), data)
	}
	c.flush.call() // for the other contexts of the share group
}

func (o *Object) writeBuffer(data unsafe.Pointer) {
	c, size := o.context, uintptr(o.Size)
	if c.bufferParameter.integer(o.buffer, glBufferImmutable) == 0 {
		c.setBufferData.call(o.buffer, o.offset, size, uintptr(data))
		return
	}
	// Immutable storage may refuse data from the host, but never from another buffer.
	staging := c.createBuffers.integer(1)
	c.allocateBuffer.call(staging, size, uintptr(data), 0)
	c.copyBuffer.call(staging, o.buffer, 0, o.offset, size)
	c.deleteBuffers.discard(staging)
}

func (o *Object) writeTexture(texture uintptr, data unsafe.Pointer) {
	c, level, e := o.context, uintptr(o.Level), o.extent
	defer c.packTightly(&unpacking)()
	switch o.dimensions {
	case 1:
		c.setPixels1D.call(texture, level, 0, e[0], o.pixelFormat, o.pixelType, uintptr(data))
	case 2:
		c.setPixels2D.call(texture, level, 0, 0, e[0], e[1], o.pixelFormat, o.pixelType, uintptr(data))
	default:
		c.setPixels3D.call(texture, level, 0, 0, o.face, e[0], e[1], e[2], o.pixelFormat, o.pixelType, uintptr(data))
	}
}

// newStandIn makes a texture like the renderbuffer, whose own pixels only a framebuffer could reach.
// An unsized format copies only to the same, which glTextureStorage2D does not take.
func (o *Object) newStandIn() uintptr {
	c := o.context
	texture := c.createTextures.integer(glTexture2D, 1)
	defer c.bindTexture.call(glTexture2D, c.getInteger.integer(glTexture2DBinding))
	defer c.packTightly(&unpacking)()
	c.bindTexture.call(glTexture2D, texture)
	c.allocateTexture.call(glTexture2D, 0, o.internal, o.extent[0], o.extent[1], 0, o.pixelFormat, o.pixelType, 0)
	c.setTextureParameter.call(texture, glMinFilter, glNearest) // or it would be incomplete
	c.setTextureParameter.call(texture, glMagFilter, glNearest)
	return texture
}

func (o *Object) copyImage(from, fromTarget, to, toTarget uintptr) {
	o.context.copyImage.call(from, fromTarget, 0, 0, 0, 0, to, toTarget, 0, 0, 0, 0, o.extent[0], o.extent[1], 1)
}

// packTightly makes pixel transfers use packed host memory, until restore is called.
func (c *Context) packTightly(s *pixelState) (restore func()) {
	buffer, alignment := c.getInteger.integer(s.binding), c.getInteger.integer(s.alignment)
	var saved [len(s.zeros)]uintptr
	for i, name := range s.zeros {
		saved[i] = c.getInteger.integer(name)
	}
	set := func(buffer, alignment uintptr, values [len(s.zeros)]uintptr) {
		c.bindBuffer.call(s.buffer, buffer)
		c.pixelStore.call(s.alignment, alignment)
		for i, name := range s.zeros {
			c.pixelStore.call(name, values[i])
		}
	}
	set(0, 1, [len(s.zeros)]uintptr{})
	return func() { set(buffer, alignment, saved) }
}
