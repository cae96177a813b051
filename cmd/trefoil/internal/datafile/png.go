package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
)

const pngMagic = "\x89PNG\r\n\x1a\n"

// maxPixelsPerByte is the most that a PNG can pack: one bit a pixel, and DEFLATE's best ratio.
const maxPixelsPerByte = 8 * 1032

// decodePNG gives a vector the channels that it has room for. A number gets one
// for each pixel of a grey picture, and red, green, blue and alpha otherwise.
// Floating point runs from 0 to 1.
func decodePNG(data []byte, e Element) (*Array, error) {
	s, err := e.uniform()
	if err != nil {
		return nil, err
	}
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if float64(config.Width)*float64(config.Height) > float64(len(data))*maxPixelsPerByte {
		return nil, fmt.Errorf("it is too short for %dx%d pixels", config.Width, config.Height)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	model, channels := picture.ColorModel(), len(e.fields)
	deep := model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
	shape := []int{config.Height, config.Width, channels}
	switch {
	case deep && s.size == 1:
		return nil, fmt.Errorf("its channels have 16 bits, which do not fit in %v", s)
	case channels == 1 && (model == color.GrayModel || model == color.Gray16Model):
		shape = shape[:2]
	case channels == 1:
		channels, shape[2] = 4, 4
	case channels != 3 && channels != 4:
		return nil, fmt.Errorf("a pixel needs 1, 3 or 4 numbers, and %s has %d", e.Name, channels)
	}
	a, err := newArray(e, shape...)
	if err != nil {
		return nil, err
	}
	if channels > len(e.fields) {
		a.Notes = append(a.Notes, "each pixel became four numbers: red, green, blue and alpha")
	}
	for i := range config.Width * config.Height {
		rgba := channelsOf(picture.At(i%config.Width, i/config.Width))
		for c, level := range rgba[:channels] {
			n := number{magnitude: uint64(level)}
			if s.kind == floating {
				n = floatNumber(float64(level) / math.MaxUint16)
			} else if !deep {
				n.magnitude >>= 8
			}
			if err := a.set(i*channels+c, n); err != nil {
				return nil, err
			}
		}
	}
	return a, nil
}

// channelsOf widens a colour without premultiplying it, which would lose bits.
func channelsOf(c color.Color) [4]uint16 {
	if c, ok := c.(color.NRGBA); ok {
		return [4]uint16{uint16(c.R) * 0x101, uint16(c.G) * 0x101, uint16(c.B) * 0x101, uint16(c.A) * 0x101}
	}
	wide := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return [4]uint16{wide.R, wide.G, wide.B, wide.A}
}

// encodePNG is the reverse of decodePNG. It clamps floating point, and uses 16
// bits for ushort and for integers that 8 cannot hold.
func encodePNG(a *Array) ([]byte, error) {
	s, err := a.uniform()
	if err != nil {
		return nil, err
	}
	if len(a.Shape) < 2 {
		return nil, errors.New("a picture needs a width and a height: give zeros:WIDTHxHEIGHT, or a global size of two dimensions that matches")
	}
	bounds := image.Rect(0, 0, a.Shape[1], a.Shape[0])
	channels := a.count() / (bounds.Dx() * bounds.Dy())
	if channels != 1 && channels != 3 && channels != 4 {
		return nil, fmt.Errorf("a pixel needs 1, 3 or 4 numbers, and here it has %d", channels)
	}
	levels, deep, err := levelsOf(a, s)
	if err != nil {
		return nil, err
	}
	picture, pix := blankPicture(bounds, channels == 1, deep)
	for i, level := range levels {
		if channels == 3 {
			i += i / 3
		}
		if deep {
			pix[2*i], pix[2*i+1] = byte(level>>8), byte(level)
		} else {
			pix[i] = byte(level)
		}
	}
	var data bytes.Buffer
	err = png.Encode(&data, picture)
	return data.Bytes(), err
}

func levelsOf(a *Array, s scalar) (levels []uint16, deep bool, err error) {
	levels, deep = make([]uint16, a.count()), s == scalar{unsigned, 2}
	for i := range levels {
		switch n := a.get(i); {
		case n.float > 0:
			levels[i] = uint16(math.Round(min(n.float, 1) * math.MaxUint8))
		case n.negative || n.magnitude > math.MaxUint16:
			return nil, false, fmt.Errorf("number %d is %v, and a channel runs from 0 to 65535 at most; packed pixels need the type uchar4", i, n)
		default:
			levels[i], deep = uint16(n.magnitude), deep || n.magnitude > math.MaxUint8
		}
	}
	return levels, deep, nil
}

// blankPicture returns an opaque picture and its bytes.
func blankPicture(bounds image.Rectangle, grey, deep bool) (image.Image, []byte) {
	opaque := func(pixelSize int) ([]byte, int) {
		return bytes.Repeat([]byte{0xff}, pixelSize*bounds.Dx()*bounds.Dy()), pixelSize * bounds.Dx()
	}
	switch {
	case grey && deep:
		pix, stride := opaque(2)
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}, pix
	case grey:
		pix, stride := opaque(1)
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, pix
	case deep:
		pix, stride := opaque(8)
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}, pix
	}
	pix, stride := opaque(4)
	return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}, pix
}
