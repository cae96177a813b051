package core

import "github.com/trefoil/trefoil/internal/ir"

// ImageDesc is a cl_image_desc. Sizes that the kind lacks are ignored.
type ImageDesc struct {
	Kind                            ir.ImageKind
	Width, Height, Depth, ArraySize uint64
	RowPitch, SlicePitch            uint64 // of the host memory; zero for tightly packed
	Buffer                          *Mem   // for ir.Image1DBuffer
}

// Image is the shape of an image, and how it lies in its Mem. Sizes that the
// kind lacks are 1.
type Image struct {
	Kind                            ir.ImageKind
	Format                          ImageFormat
	Width, Height, Depth, ArraySize uint64
	PixelSize                       uint64
	RowPitch, SlicePitch            uint64
}

// Layered reports whether the image has slices or is an array.
func (im *Image) Layered() bool {
	return im.Kind == ir.Image1DArray || im.Kind == ir.Image2DArray || im.Kind == ir.Image3D
}

// Descriptor returns what kernels know of the image, whose pixels they see at data.
func (im *Image) Descriptor(data uint64) ir.ImageDescriptor {
	return ir.ImageDescriptor{
		Data: data, RowPitch: im.RowPitch, SlicePitch: im.SlicePitch,
		Width: int32(im.Width), Height: int32(im.Height), Depth: int32(im.Depth), ArraySize: int32(im.ArraySize),
		Order: uint32(im.Format.Order), ChannelType: uint32(im.Format.Type),
	}
}

// extent returns the pixels, rows and slices of the whole image.
func (im *Image) extent() [3]uint64 { return [3]uint64{im.Width, im.Height, im.Depth * im.ArraySize} }

// NewImage makes an image. host is as for NewBuffer.
func (c *Context) NewImage(flags MemFlags, format ImageFormat, desc ImageDesc, host []byte) (*Mem, error) {
	if err := flags.Check(); err != nil {
		return nil, err
	}
	if err := c.checkImageSupport(); err != nil {
		return nil, err
	}
	im, err := c.shapeImage(format, desc)
	if err != nil {
		return nil, err
	}
	if err := checkHostPtr(flags, host, 0); err != nil {
		return nil, err
	}
	region := im.extent()
	region[0] *= im.PixelSize
	hostBox, err := im.hostBox(desc, region, host != nil)
	if err != nil {
		return nil, err
	}
	if err := checkHostPtr(flags, host, hostBox.span); err != nil {
		return nil, err
	}
	im.RowPitch, im.SlicePitch = region[0], region[0]*region[1]
	size := im.SlicePitch * region[2]
	if flags&MemUseHostPtr != 0 {
		im.RowPitch, im.SlicePitch, size = hostBox.rowPitch, hostBox.slicePitch, hostBox.span
	}
	var m *Mem
	switch {
	case desc.Buffer != nil:
		m, err = desc.Buffer.newImageView(c, flags, size)
	case size > c.greatest(func(d *Device) uint64 { return d.MaxAlloc }):
		err = Errorf(MemObjectAllocationFailure, "an image of %d bytes is larger than any device can allocate", size)
	default:
		m, err = c.newMem(flags, size, host)
	}
	if err != nil {
		return nil, err
	}
	m.Image = im
	if flags&MemCopyHostPtr != 0 {
		copyBox(m.Host(), box{rowPitch: im.RowPitch, slicePitch: im.SlicePitch}, host, hostBox, region)
		m.store.noteWrite(onHost, 0, size)
	}
	return m, nil
}

func (c *Context) shapeImage(format ImageFormat, desc ImageDesc) (*Image, error) {
	pixelSize, err := format.PixelSize()
	if err != nil {
		return nil, err
	}
	im := &Image{Kind: desc.Kind, Format: format, PixelSize: pixelSize, Width: desc.Width, Height: 1, Depth: 1, ArraySize: 1}
	limit := c.greatest(func(d *Device) uint64 { return d.MaxImage2D })
	switch desc.Kind {
	case ir.Image1D:
	case ir.Image1DBuffer:
		limit = c.greatest(func(d *Device) uint64 { return d.MaxImageBuffer })
	case ir.Image1DArray:
		im.ArraySize = desc.ArraySize
	case ir.Image2D:
		im.Height = desc.Height
	case ir.Image2DArray:
		im.Height, im.ArraySize = desc.Height, desc.ArraySize
	case ir.Image3D:
		im.Height, im.Depth = desc.Height, desc.Depth
		limit = c.greatest(func(d *Device) uint64 { return d.MaxImage3D })
	default:
		return nil, Errorf(InvalidImageDescriptor, "unknown kind of image")
	}
	switch {
	case desc.Buffer != nil && desc.Kind == ir.Image2D:
		return nil, Errorf(InvalidOperation, "a 2D image cannot be made from a buffer")
	case (desc.Buffer != nil) != (desc.Kind == ir.Image1DBuffer):
		return nil, Errorf(InvalidImageDescriptor, "a 1D buffer image, and no other, is made from a buffer")
	case min(im.Width, im.Height, im.Depth, im.ArraySize) == 0:
		return nil, Errorf(InvalidImageDescriptor, "an image cannot be empty")
	case max(im.Width, im.Height, im.Depth) > limit || im.ArraySize > c.greatest(func(d *Device) uint64 { return d.MaxImageArray }):
		return nil, Errorf(InvalidImageSize, "an image of %v pixels is larger than any device allows", im.extent())
	case !format.Supported():
		return nil, Errorf(ImageFormatNotSupported, "channel order %#x with type %#x is not supported", format.Order, format.Type)
	}
	return im, nil
}

func (im *Image) hostBox(desc ImageDesc, region [3]uint64, haveHost bool) (box, error) {
	rect := Rect{RowPitch: desc.RowPitch}
	if im.Layered() {
		rect.SlicePitch = desc.SlicePitch
	}
	if !haveHost && desc.Buffer == nil && rect != (Rect{}) {
		return box{}, Errorf(InvalidImageDescriptor, "pitches describe host memory, and none is given")
	}
	b, err := rect.resolveBuffer(region, ^uint64(0))
	if err != nil || b.rowPitch%im.PixelSize != 0 {
		return box{}, Errorf(InvalidImageDescriptor, "pitches %d and %d do not suit the image", desc.RowPitch, desc.SlicePitch)
	}
	return b, nil
}

func (m *Mem) newImageView(c *Context, flags MemFlags, size uint64) (*Mem, error) {
	if m.Image != nil || m.Context != c {
		return nil, Errorf(InvalidImageDescriptor, "the image's memory must be a buffer of the same context")
	}
	flags, err := flags.inherit(m.Flags)
	if err != nil {
		return nil, err
	}
	if size > m.Size {
		return nil, Errorf(InvalidImageSize, "an image of %d bytes does not fit a buffer of %d", size, m.Size)
	}
	return m.newView(flags, 0, size)
}

// locate checks an origin and a region in pixels, as the API gives them for
// this kind of image, and returns them as a box and its bytes, rows and slices.
func (im *Image) locate(origin, region [3]uint64) (box, [3]uint64, error) {
	if im.Kind == ir.Image1DArray {
		origin[1], origin[2] = origin[2], origin[1]
		region[1], region[2] = region[2], region[1]
	}
	for d, size := range im.extent() {
		if origin[d] > size || region[d] > size-origin[d] {
			return box{}, region, Errorf(InvalidValue, "region %v at %v lies outside an image of %v pixels", region, origin, im.extent())
		}
	}
	origin[0] *= im.PixelSize
	region[0] *= im.PixelSize
	b, err := Rect{origin, im.RowPitch, im.SlicePitch}.resolve(region, ^uint64(0))
	return b, region, err
}
