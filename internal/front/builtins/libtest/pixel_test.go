package libtest

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

// order is a channel order: which of r, g, b and a each stored channel gives.
type order struct {
	name     string
	code     uint32
	channels []string
}

var (
	rgba   = order{"RGBA", 0x10B5, []string{"r", "g", "b", "a"}}
	orders = []order{
		rgba,
		{"R", 0x10B0, []string{"r"}},
		{"A", 0x10B1, []string{"a"}},
		{"RG", 0x10B2, []string{"r", "g"}},
		{"BGRA", 0x10B6, []string{"b", "g", "r", "a"}},
		{"ARGB", 0x10B7, []string{"a", "r", "g", "b"}},
		{"INTENSITY", 0x10B8, []string{"rgba"}},
		{"LUMINANCE", 0x10B9, []string{"rgb"}},
	}
)

// channelType says how a channel is stored, and as what a kernel sees it.
type channelType struct {
	name           string
	code           uint32
	stored, colour scalar
}

var (
	unorm8       = channelType{"UNORM_INT8", 0x10D2, u8, f32}
	signed16     = channelType{"SIGNED_INT16", 0x10D8, i16, i32}
	unsigned32   = channelType{"UNSIGNED_INT32", 0x10DC, u32, u32}
	halfFloat    = channelType{"HALF_FLOAT", 0x10DD, u16, f32}
	singleFloat  = channelType{"FLOAT", 0x10DE, f32, f32}
	channelTypes = []channelType{
		unorm8, signed16, unsigned32, halfFloat, singleFloat,
		{"SNORM_INT8", 0x10D0, i8, f32},
		{"SNORM_INT16", 0x10D1, i16, f32},
		{"UNORM_INT16", 0x10D3, u16, f32},
		{"SIGNED_INT8", 0x10D7, i8, i32},
		{"SIGNED_INT32", 0x10D9, i32, i32},
		{"UNSIGNED_INT8", 0x10DA, u8, u32},
		{"UNSIGNED_INT16", 0x10DB, u16, u32},
	}
)

// suffix returns the ending of the read_image and write_image that suit the type.
func (c channelType) suffix() string {
	return map[scalar]string{f32: "f", i32: "i", u32: "ui"}[c.colour]
}

func (s scalar) value(v uint64) float64 {
	if s.float {
		return s.toFloat(v)
	}
	x, _ := s.toInt(v).Float64()
	return x
}

func (c channelType) decode(v uint64) float64 {
	switch {
	case c == halfFloat:
		return halfValue(v)
	case strings.Contains(c.name, "NORM"):
		return max(-1, c.stored.value(v)/c.stored.value(c.stored.highest()))
	}
	return c.stored.value(v)
}

// holds reports whether a stored channel is what writing the colour must give.
func (c channelType) holds(stored, colour uint64) bool {
	switch {
	case c == singleFloat:
		return f32.same(stored, colour)
	case c == halfFloat:
		return f64.same(f64.fromFloat(halfValue(stored)), f64.fromFloat(roundToHalf(f32.toFloat(colour), "_rte")))
	case c.colour == f32:
		scaled := f32.fromFloat(f32.toFloat(colour) * c.stored.value(c.stored.highest()))
		want, _ := converted(c.stored, f32, scaled, true, "_rte")
		return stored == want
	}
	return stored == c.stored.saturate(c.colour.toInt(colour))
}

type format struct {
	order order
	channelType
}

func (f format) String() string { return f.order.name + "_" + f.name }

// formats returns the combinations that the specification allows.
func formats() []format {
	var out []format
	for _, o := range orders {
		for _, c := range channelTypes {
			bytesOnly, floatsOnly := o.name == "BGRA" || o.name == "ARGB", len(o.channels[0]) > 1
			if (!bytesOnly || c.stored.bits == 8) && (!floatsOnly || c.colour == f32) {
				out = append(out, format{o, c})
			}
		}
	}
	return out
}

// shape is a type of image, at the size that the tests use. Its first axes can
// be filtered; an array has one more, for the layer.
type shape struct {
	name string
	axes int
	size []int
}

var (
	plane  = shape{"image2d_t", 2, []int{7, 5}}
	buffer = shape{"image1d_buffer_t", 1, []int{21}}
	shapes = []shape{
		plane, buffer,
		{"image1d_t", 1, []int{19}},
		{"image1d_array_t", 1, []int{7, 3}},
		{"image2d_array_t", 2, []int{7, 5, 3}},
		{"image3d_t", 3, []int{7, 1, 3}},
		{"image3d_t", 3, []int{4, 5, 3}},
	}
)

func (s shape) String() string { return fmt.Sprint(s.name, s.size) }

// coordinateWidth returns the number of components in a coordinate.
func (s shape) coordinateWidth() int { return padded(len(s.size)) }

// index returns the number of the pixel, or false if it is outside.
func (s shape) index(at []int) (int, bool) {
	index := 0
	for d := len(s.size) - 1; d >= 0; d-- {
		if at[d] < 0 || at[d] >= s.size[d] {
			return 0, false
		}
		index = index*s.size[d] + at[d]
	}
	return index, true
}

// picture is an image on the host, with no padding.
type picture struct {
	shape
	format
	data memory
}

// newPicture fills an image with the type's extremes, then at random. Floats stay finite.
func newPicture(s shape, f format) *picture {
	r, corners := newRand(), f.stored.corners()
	channels := generate(f.stored, volume(s.size)*len(f.order.channels), func(i int) uint64 {
		switch {
		case f.channelType == singleFloat:
			return f32.fromFloat(2*r.Float64() - 1)
		case f.channelType == halfFloat:
			return r.Uint64() & 0xBBFF
		case i < len(corners):
			return corners[i]
		}
		return f.stored.random(r)
	})
	return &picture{s, f, channels.bytes()}
}

// channels returns the stored channels of a pixel.
func (p *picture) channels(index int) []uint64 {
	size := len(p.order.channels) * p.stored.bits / 8
	return decode(p.stored, p.data[index*size:][:size]).values
}

// component returns component k of a pixel's colour, or of the border colour.
func (p *picture) component(at []int, k int) float64 {
	index, inside := p.index(at)
	for n, gives := range p.order.channels {
		if !strings.Contains(gives, "rgba"[k:k+1]) {
			continue
		}
		if !inside {
			return 0
		}
		return p.decode(p.channels(index)[n])
	}
	return float64(k / 3)
}

// sampling is the state of a sampler.
type sampling struct {
	normalized, linear bool
	addressing         string
}

func (s sampling) String() string {
	return fmt.Sprintf("CLK_NORMALIZED_COORDS_%s | CLK_FILTER_%s | CLK_ADDRESS_%s",
		[]string{"FALSE", "TRUE"}[number(s.normalized)], []string{"NEAREST", "LINEAR"}[number(s.linear)], s.addressing)
}

// address maps a pixel's position, in a plane tiled without end, to the image.
func (s sampling) address(i, size int) int {
	modulo := func(n int) int { return (i%n + n) % n }
	switch s.addressing {
	case "CLAMP":
		return i
	case "REPEAT":
		return modulo(size)
	case "MIRRORED_REPEAT":
		return min(modulo(2*size), 2*size-1-modulo(2*size))
	}
	return min(max(i, 0), size-1)
}

// sample returns component k of the colour at a coordinate. chosen holds the
// pixel's position along the axes already dealt with.
func (p *picture) sample(s sampling, at []float64, k int, chosen ...int) float64 {
	d := len(chosen)
	if d == len(p.size) {
		return p.component(chosen, k)
	}
	next := func(i int) float64 { return p.sample(s, at, k, append(chosen, i)...) }
	u, size := at[d], p.size[d]
	if d == p.axes {
		return next(min(max(int(roundToInteger(big.NewFloat(u), "_rte").Int64()), 0), size-1))
	}
	if s.normalized {
		u *= float64(size)
	}
	if !s.linear {
		return next(s.address(int(math.Floor(u)), size))
	}
	first := math.Floor(u - 0.5)
	weight := u - 0.5 - first
	return (1-weight)*next(s.address(int(first), size)) + weight*next(s.address(int(first)+1, size))
}
