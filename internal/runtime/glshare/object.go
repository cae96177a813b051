package glshare

import (
	"math/bits"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Kind is a kind of GL object.
type Kind int

// The kinds of object.
const (
	Buffer Kind = iota
	Texture
	Renderbuffer
)

// Source names a GL object, and for a texture one of its images.
type Source struct {
	Kind   Kind
	Name   uint32
	Target uint32
	Level  int32
}

// Object is the shape of a GL object's contents, which are tightly packed in host memory.
type Object struct {
	Source
	Size   uint64
	Image  core.ImageDesc // of kind ir.NoImage for a buffer
	Format core.ImageFormat

	context                          *Context
	buffer, offset                   uintptr // of a buffer or a buffer texture
	dimensions                       int
	face                             uintptr
	extent                           [3]uintptr
	internal, pixelFormat, pixelType uintptr
}

// Describe looks at a GL object.
func (c *Context) Describe(s Source) (o *Object, err error) {
	err = c.do(core.InvalidContext, func() error {
		o, err = c.describe(s)
		return err
	})
	return o, err
}

func (c *Context) describe(s Source) (*Object, error) {
	o := &Object{Source: s, context: c}
	describe := [...]func() error{o.describeBuffer, o.describeTexture, o.describeRenderbuffer}[s.Kind]
	if err := describe(); err != nil {
		return nil, err
	}
	return o, nil
}

func (o *Object) describeBuffer() error {
	c := o.context
	o.buffer = uintptr(o.Name)
	if c.isBuffer.holds(o.buffer) {
		o.Size = uint64(c.bufferParameter.integer(o.buffer, glBufferSize))
	}
	if o.Size == 0 {
		return core.Errorf(InvalidObject, "%d names no GL buffer that has storage", o.Name)
	}
	return nil
}

func (o *Object) describeTexture() error {
	c, name, level, bound := o.context, uintptr(o.Name), uintptr(o.Level), uintptr(o.Target)
	if face := bound - glFirstCubeFace; face < 6 {
		o.face, bound = face, glTextureCube
	}
	i := slices.IndexFunc(targets[:], func(t target) bool { return t.name == bound })
	if i < 0 || o.Target == glTextureCube {
		return core.Errorf(core.InvalidValue, "texture target %#x cannot be shared", o.Target)
	}
	t := targets[i]
	if !c.isTexture.holds(name) || !c.hasTarget(name, t) {
		return core.Errorf(InvalidObject, "%d names no GL texture of target %#x", o.Name, o.Target)
	}
	var lowest, highest uintptr
	if t.mipmapped {
		lowest = c.textureParameter.integer(name, glTextureBaseLevel)
		highest = min(c.textureParameter.integer(name, glTextureMaxLevel), uintptr(bits.Len(uint(c.getInteger.integer(glMaxTextureSize)))-1))
	}
	if level < lowest || level > highest {
		return core.Errorf(InvalidMipLevel, "level %d lies outside the texture's levels, %d to %d", o.Level, lowest, highest)
	}
	query := func(what uintptr) uintptr { return c.levelParameter.integer(name, level, what) }
	o.dimensions, o.extent = t.dimensions, [3]uintptr{query(glTextureWidth), query(glTextureHeight), query(glTextureDepth)}
	if t.kind == ir.Image1DBuffer {
		o.buffer, o.offset = query(glTextureBufferName), query(glTextureBufferOffset)
	}
	return o.describePixels(t.kind, query(glTextureFormat))
}

// hasTarget tries a binding, since Mesa answers GL_TEXTURE_TARGET only in core profiles.
func (c *Context) hasTarget(texture uintptr, t target) bool {
	defer c.bindTexture.call(t.name, c.getInteger.integer(t.binding))
	c.bindTexture.call(t.name, texture)
	if c.getInteger.integer(t.binding) != texture {
		c.getError.call()
		return false
	}
	return true
}

func (o *Object) describeRenderbuffer() error {
	c, name := o.context, uintptr(o.Name)
	if !c.isRenderbuffer.holds(name) {
		return core.Errorf(InvalidObject, "%d names no GL renderbuffer", o.Name)
	}
	query := func(what uintptr) uintptr { return c.renderParameter.integer(name, what) }
	if query(glRenderSamples) > 0 {
		return core.Errorf(core.InvalidOperation, "a multisampled renderbuffer cannot be shared")
	}
	o.dimensions, o.extent = 2, [3]uintptr{query(glRenderWidth), query(glRenderHeight), 1}
	return o.describePixels(ir.Image2D, query(glRenderFormat))
}

func (o *Object) describePixels(kind ir.ImageKind, internal uintptr) error {
	width, height, depth := uint64(o.extent[0]), uint64(o.extent[1]), uint64(o.extent[2])
	if width*height*depth == 0 {
		return core.Errorf(InvalidObject, "GL object %d has no pixels at level %d", o.Name, o.Level)
	}
	o.Image = core.ImageDesc{Kind: kind, Width: width}
	switch kind {
	case ir.Image1DArray:
		o.Image.ArraySize = height
	case ir.Image2D:
		o.Image.Height = height
	case ir.Image2DArray:
		o.Image.Height, o.Image.ArraySize = height, depth
	case ir.Image3D:
		o.Image.Height, o.Image.Depth = height, depth
	}
	o.internal = internal
	if internal == glRGBA {
		internal = glRGBA8
	}
	for _, row := range channels {
		if i := slices.Index(row.internal[:], internal); i >= 0 {
			o.Format, o.pixelFormat, o.pixelType = core.ImageFormat{Order: layouts[i].order, Type: row.channel}, layouts[i].plain, row.pixelType
			if row.integer {
				o.pixelFormat = layouts[i].integer
			}
			pixelSize, err := o.Format.PixelSize()
			o.Size = width * height * depth * pixelSize
			return err
		}
	}
	return core.Errorf(core.InvalidImageFormatDescriptor, "GL format %#x matches no supported image format", internal)
}
