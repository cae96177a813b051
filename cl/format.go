package cl

import (
	"fmt"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// Format is how an image stores a pixel.
type Format struct {
	Order ChannelOrder
	Type  ChannelType
}

// ChannelOrder is a pixel's channels, in the order of memory.
type ChannelOrder uint32

// The channel orders, with the numbers of OpenCL.
const (
	R         ChannelOrder = 0x10b0
	A         ChannelOrder = 0x10b1
	RG        ChannelOrder = 0x10b2
	RGBA      ChannelOrder = 0x10b5
	BGRA      ChannelOrder = 0x10b6
	ARGB      ChannelOrder = 0x10b7
	Intensity ChannelOrder = 0x10b8
	Luminance ChannelOrder = 0x10b9
)

// ChannelType is how a channel is stored.
type ChannelType uint32

// The channel types, with the numbers of OpenCL. Kernels see Snorm as floats
// from -1 to 1, and Unorm as floats from 0 to 1.
const (
	Snorm8  ChannelType = 0x10d0
	Snorm16 ChannelType = 0x10d1
	Unorm8  ChannelType = 0x10d2
	Unorm16 ChannelType = 0x10d3
	Int8    ChannelType = 0x10d7
	Int16   ChannelType = 0x10d8
	Int32   ChannelType = 0x10d9
	Uint8   ChannelType = 0x10da
	Uint16  ChannelType = 0x10db
	Uint32  ChannelType = 0x10dc
	Float16 ChannelType = 0x10dd
	Float32 ChannelType = 0x10de
)

var (
	orderNames = map[ChannelOrder]string{
		R: "R", A: "A", RG: "RG", RGBA: "RGBA", BGRA: "BGRA", ARGB: "ARGB", Intensity: "Intensity", Luminance: "Luminance",
	}
	typeNames = map[ChannelType]string{
		Snorm8: "Snorm8", Snorm16: "Snorm16", Unorm8: "Unorm8", Unorm16: "Unorm16", Int8: "Int8", Int16: "Int16", Int32: "Int32",
		Uint8: "Uint8", Uint16: "Uint16", Uint32: "Uint32", Float16: "Float16", Float32: "Float32",
	}
)

func nameIn[T ~uint32](names map[T]string, value T) string {
	if name, ok := names[value]; ok {
		return name
	}
	return fmt.Sprintf("%#x", uint32(value))
}

func (o ChannelOrder) String() string { return nameIn(orderNames, o) }

func (t ChannelType) String() string { return nameIn(typeNames, t) }

func (f Format) core() core.ImageFormat {
	return core.ImageFormat{Order: core.ChannelOrder(f.Order), Type: core.ChannelType(f.Type)}
}

// Formats returns the formats that the context's 2D images can have.
func (c *Context) Formats() ([]Format, error) {
	if err := c.self.use(); err != nil {
		return nil, err
	}
	defer c.self.done()
	own, err := c.self.object.(driver.Context).ImageFormats()
	var formats []Format
	for _, f := range own {
		formats = append(formats, Format{ChannelOrder(f.Order), ChannelType(f.Type)})
	}
	return formats, fromDriver(err)
}
