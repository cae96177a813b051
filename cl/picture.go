package cl

import (
	"context"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// NewImageFrom makes a 2D image that starts as a copy of src. Its format is
// RGBA, not premultiplied, with Unorm16 channels if src has 16 bits and Unorm8 otherwise.
func (c *Context) NewImageFrom(access Access, src image.Image) (*Image, error) {
	bounds := src.Bounds()
	if bounds.Empty() {
		return nil, errorf(ErrInvalidValue, "an image cannot be empty")
	}
	if !slices.ContainsFunc(c.devices, func(d *Device) bool { return bounds.Dx() <= d.MaxImage2D[0] && bounds.Dy() <= d.MaxImage2D[1] }) {
		return nil, errorf(Code(core.InvalidImageSize), "an image of %v pixels is larger than any device allows", bounds.Size())
	}
	config := ImageConfig{Width: bounds.Dx(), Height: bounds.Dy(), Access: access}
	switch src.(type) {
	case *image.NRGBA64, *image.RGBA64, *image.Gray16, *image.Alpha16:
		config.Format = Format{RGBA, Unorm16}
		return c.newImage(config, bytesOf(deepPixels(src)))
	}
	return c.newImage(config, pixels(src))
}

// pixels avoids package draw for translucent images, since it premultiplies.
func pixels(src image.Image) []byte {
	bounds := src.Bounds()
	if opaque, ok := src.(interface{ Opaque() bool }); ok && opaque.Opaque() {
		dst := image.NewRGBA(bounds)
		draw.Draw(dst, bounds, src, bounds.Min, draw.Src)
		return dst.Pix
	}
	dst := image.NewNRGBA(bounds)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		if same, ok := src.(*image.NRGBA); ok {
			copy(dst.Pix[dst.PixOffset(bounds.Min.X, y):][:dst.Stride], same.Pix[same.PixOffset(bounds.Min.X, y):])
			continue
		}
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			dst.Set(x, y, src.At(x, y))
		}
	}
	return dst.Pix
}

func deepPixels(src image.Image) []color.NRGBA64 {
	bounds := src.Bounds()
	dst := make([]color.NRGBA64, 0, bounds.Dx()*bounds.Dy())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			dst = append(dst, color.NRGBA64Model.Convert(src.At(x, y)).(color.NRGBA64))
		}
	}
	return dst
}

// Picture reads a 2D image into an [*image.NRGBA], [*image.NRGBA64],
// [*image.Gray] or [*image.Gray16]. The format must be RGBA, or R or Luminance
// for grey, with unsigned channels of 8 or 16 bits.
func (m *Image) Picture(ctx context.Context, q *Queue) (image.Image, error) {
	bounds, format := image.Rect(0, 0, m.config.Width, m.config.Height), m.config.Format
	grey := format.Order == R || format.Order == Luminance
	deep := format.Type == Unorm16 || format.Type == Uint16
	if bounds.Empty() || m.extent[2] > 1 || !grey && format.Order != RGBA || !deep && format.Type != Unorm8 && format.Type != Uint8 {
		return nil, errorf(ErrImageFormatNotSupported, "a picture needs a 2D image of RGBA, R or Luminance with 8 or 16 unsigned bits; use Read")
	}
	stride := m.config.Width * m.pixelSize
	pix := make([]byte, stride*m.config.Height)
	if err := q.Run(ctx, m.Read(pix, Region{})); err != nil {
		return nil, err
	}
	for i := 0; deep && i < len(pix); i += 2 {
		binary.BigEndian.PutUint16(pix[i:], binary.NativeEndian.Uint16(pix[i:]))
	}
	switch {
	case grey && deep:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}, nil
	case grey:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, nil
	case deep:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}, nil
	}
	return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}, nil
}
