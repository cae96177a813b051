package cl

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/signature"
)

// ImageConfig is the shape of an image. The sizes that are not zero decide its
// kind: Width and Height make an image2d_t, Width and Layers an image1d_array_t.
type ImageConfig struct {
	Width, Height, Depth, Layers int
	Format                       Format // RGBA for a zero Order, and Unorm8 for a zero Type
	Access                       Access
	Buffer                       AnyBuffer // holds the pixels of an image1d_buffer_t
}

// Image is an image in the memory of a context.
type Image struct {
	memory
	config    ImageConfig
	extent    [3]int
	pixelSize int
}

// Region is a box of pixels. The layers of an array are the dimension after
// the image's last. A size of 0 reaches to the edge, so the zero Region is the whole image.
type Region struct{ Origin, Size [3]int }

func (c ImageConfig) shape() (kind ir.ImageKind, extent [3]int) {
	switch {
	case c.Width < 1 || min(c.Height, c.Depth, c.Layers) < 0:
	case c.Buffer != nil:
		if c.Height == 0 && c.Depth == 0 && c.Layers == 0 {
			return ir.Image1DBuffer, [3]int{c.Width, 1, 1}
		}
	case c.Depth > 0:
		if c.Height > 0 && c.Layers == 0 {
			return ir.Image3D, [3]int{c.Width, c.Height, c.Depth}
		}
	case c.Height > 0 && c.Layers > 0:
		return ir.Image2DArray, [3]int{c.Width, c.Height, c.Layers}
	case c.Height > 0:
		return ir.Image2D, [3]int{c.Width, c.Height, 1}
	case c.Layers > 0:
		return ir.Image1DArray, [3]int{c.Width, c.Layers, 1}
	default:
		return ir.Image1D, [3]int{c.Width, 1, 1}
	}
	return ir.NoImage, extent
}

// NewImage makes an image whose channels are zero, or are those of config.Buffer.
func (c *Context) NewImage(config ImageConfig) (*Image, error) {
	m, err := c.newImage(config, nil)
	if err == nil && config.Buffer == nil {
		err = c.zero(m.handle, func() Command { return m.fill(make([]byte, 16), Region{}) })
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (c *Context) newImage(config ImageConfig, host []byte) (*Image, error) {
	config.Format = Format{cmp.Or(config.Format.Order, RGBA), cmp.Or(config.Format.Type, Unorm8)}
	kind, extent := config.shape()
	if kind == ir.NoImage {
		return nil, errorf(ErrInvalidValue, "no kind of image has width %d, height %d, depth %d and %d layers",
			config.Width, config.Height, config.Depth, config.Layers)
	}
	pixelSize, err := config.Format.core().PixelSize()
	if err != nil {
		return nil, errorf(Code(core.CodeOf(err)), "%v is no image format", config.Format)
	}
	flags, err := config.Access.memFlags(host)
	if err != nil {
		return nil, err
	}
	var buffer driver.Mem
	r := &resource{kind: "image", bytes: int64(extent[0]*extent[1]*extent[2]) * int64(pixelSize)}
	if config.Buffer != nil {
		b := config.Buffer.storage()
		if b == nil {
			return nil, errorf(ErrInvalidValue, "the image's buffer is nil")
		}
		if err := b.handle.useIn(c); err != nil {
			return nil, err
		}
		defer b.handle.done()
		buffer, r.whole, r.bytes = b.mem, b.handle.resource, 0
	}
	desc := core.ImageDesc{
		Kind: kind, Width: uint64(config.Width), Height: uint64(config.Height), Depth: uint64(config.Depth), ArraySize: uint64(config.Layers),
	}
	m := &Image{config: config, extent: extent, pixelSize: int(pixelSize)}
	m.handle, err = create(c, r, func(own driver.Context) (driver.Mem, error) {
		m.mem, err = own.NewImage(flags, config.Format.core(), desc, buffer, host)
		return m.mem, err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Config returns the image's shape and format.
func (m *Image) Config() ImageConfig { return m.config }

// Close releases the image.
func (m *Image) Close() error {
	m.handle.close()
	return nil
}

// suits checks an image against a parameter, which vendors' drivers may not.
func (m *Image) suits(p *ir.KernelParam) error {
	switch kind, _ := m.config.shape(); {
	case p.Image != ir.NoImage && p.Image != kind:
		return fmt.Errorf("an image of width %d, height %d, depth %d and %d layers is no %s",
			m.config.Width, m.config.Height, m.config.Depth, m.config.Layers, p.TypeName)
	case p.Access == ir.ReadOnly && m.config.Access == WriteOnly, p.Access == ir.WriteOnly && m.config.Access == ReadOnly:
		return errors.New("the image's Access forbids the kernel's")
	}
	return nil
}

func (m *Image) locate(r Region) (end driver.End, size [3]uint64, err error) {
	end = m.end()
	for d, limit := range m.extent {
		n := cmp.Or(r.Size[d], limit-r.Origin[d])
		if r.Origin[d] < 0 || n < 1 || n > limit-r.Origin[d] {
			return end, size, errorf(ErrInvalidValue, "%v pixels at %v lie outside an image of %v", r.Size, r.Origin, m.extent)
		}
		end.Origin[d], size[d] = uint64(r.Origin[d]), uint64(n)
	}
	return end, size, nil
}

// Read returns the command that copies a region's pixels, row after row, to
// dst: a slice or a [*Buffer] of exactly as many bytes.
func (m *Image) Read(dst any, r Region) Command {
	c := m.exchange(core.CommandReadImage, core.CommandCopyImageToBuffer, dst, r)
	if c.err == nil {
		c.transfer.From, c.transfer.To = c.transfer.To, c.transfer.From
	}
	return c
}

// Write returns the command that does the reverse of [Image.Read].
func (m *Image) Write(src any, r Region) Command {
	return m.exchange(core.CommandWriteImage, core.CommandCopyBufferToImage, src, r)
}

// exchange returns a command, of one type or the other, that leads from pixels to the image.
func (m *Image) exchange(withSlice, withBuffer core.CommandType, pixels any, r Region) Command {
	end, region, err := m.locate(r)
	if err != nil {
		return Command{err: err}
	}
	var c Command
	var size int
	if b, ok := pixels.(AnyBuffer); ok && b.storage() != nil {
		c, size = transfer(withBuffer, b.storage().end(), end, region, m.handle, b.storage().handle), b.storage().size
	} else if v := reflect.ValueOf(pixels); v.Kind() == reflect.Slice && signature.CheckPlain(v.Type().Elem()) == nil {
		size = v.Len() * int(v.Type().Elem().Size())
		c = transfer(withSlice, driver.End{Host: unsafe.Slice((*byte)(v.UnsafePointer()), size)}, end, region, m.handle)
	} else {
		return Command{err: errorf(ErrInvalidValue, "pixels are a slice of numbers or a *cl.Buffer, not %T", pixels)}
	}
	if needed := int(region[0]*region[1]*region[2]) * m.pixelSize; size != needed {
		return Command{err: errorf(ErrInvalidValue, "%v pixels have %d bytes, and the %T has %d", region, needed, pixels, size)}
	}
	return c
}

// Copy returns the command that copies a region of src, which has the same
// format, to a place in this image.
func (m *Image) Copy(src *Image, from Region, to [3]int) Command {
	source, region, err := src.locate(from)
	if err != nil {
		return Command{err: err}
	}
	target, _, err := m.locate(Region{to, [3]int{int(region[0]), int(region[1]), int(region[2])}})
	if err != nil {
		return Command{err: err}
	}
	return transfer(core.CommandCopyImage, source, target, region, src.handle, m.handle)
}

// Fill returns the command that sets a region to red, green, blue and alpha, as
// a kernel would write them: from 0 to 1 for Unorm channels, say.
func (m *Image) Fill(rgba [4]float64, r Region) Command {
	channels := make([]uint32, len(rgba))
	for i, x := range rgba {
		switch m.config.Format.Type {
		case Int8, Int16, Int32:
			channels[i] = uint32(int32(min(max(x, math.MinInt32), math.MaxInt32)))
		case Uint8, Uint16, Uint32:
			channels[i] = uint32(min(max(x, 0), math.MaxUint32))
		default:
			channels[i] = math.Float32bits(float32(x))
		}
	}
	return m.fill(bytesOf(channels), r)
}

func (m *Image) fill(colour []byte, r Region) Command {
	end, region, err := m.locate(r)
	if err != nil {
		return Command{err: err}
	}
	return transfer(core.CommandFillImage, driver.End{Host: colour}, end, region, m.handle)
}
