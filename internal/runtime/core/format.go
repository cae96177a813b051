package core

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// ChannelOrder is a cl_channel_order, and ChannelType a cl_channel_type.
type (
	ChannelOrder uint32
	ChannelType  uint32
)

// The channel orders.
const (
	OrderR ChannelOrder = 0x10b0 + iota
	OrderA
	OrderRG
	OrderRA
	OrderRGB
	OrderRGBA
	OrderBGRA
	OrderARGB
	OrderIntensity
	OrderLuminance
	OrderRx
	OrderRGx
	OrderRGBx
	OrderDepth
	_ // depth and stencil
	OrderSRGB
	OrderSRGBx
	OrderSRGBA
	OrderSBGRA
	OrderABGR
)

// The channel types.
const (
	SnormInt8 ChannelType = 0x10d0 + iota
	SnormInt16
	UnormInt8
	UnormInt16
	UnormShort565
	UnormShort555
	UnormInt101010
	SignedInt8
	SignedInt16
	SignedInt32
	UnsignedInt8
	UnsignedInt16
	UnsignedInt32
	HalfFloat
	Float
	_ // 24 bits, for depth
	UnormInt1010102
)

// ImageFormat is a cl_image_format.
type ImageFormat struct {
	Order ChannelOrder
	Type  ChannelType
}

// channels returns which of red, green, blue and alpha (0 to 3) each channel in memory holds.
func (o ChannelOrder) channels() []int {
	switch o {
	case OrderR, OrderIntensity, OrderLuminance, OrderDepth:
		return []int{0}
	case OrderA:
		return []int{3}
	case OrderRG, OrderRx:
		return []int{0, 1}
	case OrderRA:
		return []int{0, 3}
	case OrderRGB, OrderRGx, OrderSRGB:
		return []int{0, 1, 2}
	case OrderRGBA, OrderRGBx, OrderSRGBx, OrderSRGBA:
		return []int{0, 1, 2, 3}
	case OrderBGRA, OrderSBGRA:
		return []int{2, 1, 0, 3}
	case OrderARGB:
		return []int{3, 0, 1, 2}
	case OrderABGR:
		return []int{3, 2, 1, 0}
	}
	return nil
}

// size returns the bytes of one channel, or 0 for a packed or unknown type.
func (t ChannelType) size() int {
	switch t {
	case SnormInt8, UnormInt8, SignedInt8, UnsignedInt8:
		return 1
	case SnormInt16, UnormInt16, SignedInt16, UnsignedInt16, HalfFloat:
		return 2
	case SignedInt32, UnsignedInt32, Float:
		return 4
	}
	return 0
}

func (t ChannelType) isInteger() bool { return t >= SignedInt8 && t <= UnsignedInt32 }

// PixelSize returns the bytes of a pixel, or an error if the specification has no such format.
func (f ImageFormat) PixelSize() (uint64, error) {
	size := len(f.Order.channels()) * f.Type.size()
	switch f.Order {
	case OrderRGB, OrderRGBx:
		size = map[ChannelType]int{UnormShort565: 2, UnormShort555: 2, UnormInt101010: 4}[f.Type]
	case OrderRGBA:
		if f.Type == UnormInt1010102 {
			size = 4
		}
	case OrderBGRA, OrderARGB, OrderABGR:
		if f.Type.size() != 1 {
			size = 0
		}
	case OrderIntensity, OrderLuminance:
		if f.Type.isInteger() {
			size = 0
		}
	}
	if size == 0 {
		return 0, Errorf(InvalidImageFormatDescriptor, "channel order %#x with type %#x is no image format", f.Order, f.Type)
	}
	return uint64(size), nil
}

var supportedOrders = []ChannelOrder{OrderR, OrderA, OrderRG, OrderRGBA, OrderBGRA, OrderARGB, OrderIntensity, OrderLuminance}

// Supported reports whether images can have the format, for any kind and access.
func (f ImageFormat) Supported() bool {
	_, err := f.PixelSize()
	return err == nil && f.Type.size() != 0 && slices.Contains(supportedOrders, f.Order)
}

// ImageFormats returns the supported formats.
func ImageFormats() []ImageFormat {
	var formats []ImageFormat
	for _, order := range supportedOrders {
		for t := SnormInt8; t <= Float; t++ {
			if f := (ImageFormat{order, t}); f.Supported() {
				formats = append(formats, f)
			}
		}
	}
	return formats
}

// pixel encodes a colour, given as the bits of four floats or integers, as write_image would.
func (f ImageFormat) pixel(colour [4]uint32) []byte {
	var pixel []byte
	for _, channel := range f.Order.channels() {
		bits := f.Type.encode(colour[channel])
		for i := range f.Type.size() {
			pixel = append(pixel, byte(bits>>(8*i)))
		}
	}
	return pixel
}

func (t ChannelType) encode(bits uint32) uint32 {
	greatest := int64(1)<<(8*t.size()) - 1
	normalise := func(least float32, scale int64) uint32 {
		x := math.Float32frombits(bits)
		if math.IsNaN(float64(x)) {
			return 0
		}
		return uint32(int32(math.RoundToEven(float64(min(max(x, least), 1) * float32(scale)))))
	}
	switch t {
	case SnormInt8, SnormInt16:
		return normalise(-1, greatest/2)
	case UnormInt8, UnormInt16:
		return normalise(0, greatest)
	case SignedInt8, SignedInt16:
		return uint32(min(max(int64(int32(bits)), -greatest/2-1), greatest/2))
	case UnsignedInt8, UnsignedInt16:
		return uint32(min(int64(bits), greatest))
	case HalfFloat:
		return uint32(ir.Eval(ir.OpFloatToHalf, ir.I16, ir.F32, uint64(bits), 0, 0))
	}
	return bits
}
