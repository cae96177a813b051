package libtest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// read returns the colours at the coordinates. sampler may be empty.
func (p *picture) read(t *testing.T, access, sampler string, at column) []uint64 {
	t.Helper()
	items, declaration, argument := len(at.values)/p.coordinateWidth(), "", ""
	if sampler != "" {
		declaration, argument = "constant sampler_t sampler = "+sampler+";", "sampler, "
	}
	out := make(memory, 16*items)
	run(t, fmt.Sprintf(`%s
	kernel void test(global %s4 *out, %s %s image, global const %s *at) {
		out[get_global_id(0)] = read_image%s(image, %sat[get_global_id(0)]);
	}`, declaration, p.colour.name, access, p.name, at.vector(p.coordinateWidth()), p.suffix(), argument),
		launch{global: []int{items}}, out, p, at.bytes())
	return decode(p.colour, out).values
}

// checkReads compares colours with the reference. Without filtering, 0 and ±1 must be exact.
func (p *picture) checkReads(t *testing.T, s sampling, at column, colours []uint64) {
	t.Helper()
	for i, got := range colours {
		var coordinate []float64
		for _, v := range at.values[i/4*p.coordinateWidth():][:len(p.size)] {
			coordinate = append(coordinate, at.value(v))
		}
		want, tolerance := p.sample(s, coordinate, i%4), 0.0
		if s.linear {
			tolerance = 1e-5
		} else if want != math.Trunc(want) {
			tolerance = 1.5 * f32.encoding().ulp(want)
		}
		if !(math.Abs(p.colour.value(got)-want) <= tolerance) {
			t.Errorf("%v with %v: component %d at %v is %v, want %v", p.shape, s, i%4, coordinate, p.colour.value(got), want)
			return
		}
	}
}

// grid returns the coordinate of every pixel, and of those up to margin outside.
func (s shape) grid(margin int) column {
	grown := slices.Clone(s.size)
	for d := range grown {
		grown[d] += 2 * margin
	}
	at := column{scalar: i32}
	for i := range volume(grown) {
		coordinate := make([]uint64, s.coordinateWidth())
		for d, size := range grown {
			coordinate[d], i = uint64(uint32(i%size-margin)), i/size
		}
		at.values = append(at.values, coordinate...)
	}
	return at
}

// scattered returns coordinates in and around the image. They are multiples of
// a small power of two, so addressing is exact, and never on the edge of a
// pixel, where mirroring may choose either side.
func (s shape) scattered(normalized bool) column {
	r := newRand()
	return generate(f32, 64*s.coordinateWidth(), func(i int) uint64 {
		if normalized && i%s.coordinateWidth() < s.axes {
			return f32.fromFloat(float64(2*r.IntN(256)-191) / 128)
		}
		return f32.fromFloat(float64(r.IntN(16*(s.size[i%s.coordinateWidth()%len(s.size)]+3))-24) / 16)
	})
}

// checkWrites writes every pixel, and a margin outside that must be dropped and reported.
func (p *picture) checkWrites(t *testing.T, access string) {
	t.Helper()
	at, r := p.grid(1), newRand()
	items, corners := len(at.values)/p.coordinateWidth(), p.colour.corners()
	colours := generate(p.colour, 4*items, func(int) uint64 {
		switch {
		case r.IntN(3) == 0:
			return corners[r.IntN(len(corners))]
		case p.colour.float:
			return f32.fromFloat(2.4*r.Float64() - 1.2)
		}
		return p.colour.random(r)
	})
	run(t, fmt.Sprintf(`kernel void test(%s %s image, global const %s *at, global const %s4 *colours) {
		write_image%s(image, at[get_global_id(0)], colours[get_global_id(0)]);
	}`, access, p.name, at.vector(p.coordinateWidth()), p.colour.name, p.suffix()),
		launch{global: []int{items}, strays: true}, p, at.bytes(), colours.bytes())

	for i := range items {
		var coordinate []int
		for _, v := range at.values[i*p.coordinateWidth():][:len(p.size)] {
			coordinate = append(coordinate, int(int32(v)))
		}
		index, inside := p.index(coordinate)
		if !inside {
			continue
		}
		for n, stored := range p.channels(index) {
			if colour := colours.values[4*i+strings.IndexByte("rgba", p.order.channels[n][0])]; !p.holds(stored, colour) {
				t.Errorf("%v: writing %s stored %#x in channel %d at %v", p.shape, p.colour.format(colour), stored, n, coordinate)
				return
			}
		}
	}
}

func TestImageFormats(t *testing.T) {
	for _, f := range formats() {
		t.Run(f.String(), func(t *testing.T) {
			t.Parallel()
			p, s, at := newPicture(plane, f), sampling{addressing: "CLAMP"}, plane.grid(1)
			p.checkReads(t, s, at, p.read(t, "read_only", s.String(), at))
			if f.colour.float {
				s.linear, at = true, plane.scattered(false)
				p.checkReads(t, s, at, p.read(t, "read_only", s.String(), at))
			}
			p.checkWrites(t, "write_only")
		})
	}
}

func samplings() []sampling {
	var out []sampling
	for _, linear := range []bool{false, true} {
		for _, addressing := range []string{"CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"} {
			out = append(out, sampling{true, linear, addressing})
			if strings.HasPrefix(addressing, "CLAMP") {
				out = append(out, sampling{false, linear, addressing})
			}
		}
	}
	return out
}

func TestImageShapes(t *testing.T) {
	for _, sh := range shapes {
		for _, c := range []channelType{singleFloat, signed16, unsigned32} {
			t.Run(fmt.Sprint(sh, c.name), func(t *testing.T) {
				t.Parallel()
				p := newPicture(sh, format{rgba, c})
				for _, s := range samplings() {
					if sh.name == buffer.name || s.linear && !c.colour.float {
						continue
					}
					at := sh.scattered(s.normalized)
					p.checkReads(t, s, at, p.read(t, "read_only", s.String(), at))
					if !s.normalized && !s.linear {
						p.checkReads(t, s, sh.grid(2), p.read(t, "read_only", s.String(), sh.grid(2)))
					}
				}
				for _, access := range []string{"read_only", "read_write"} {
					p.checkReads(t, sampling{}, sh.grid(0), p.read(t, access, "", sh.grid(0)))
				}
				p.checkWrites(t, "write_only")
				newPicture(sh, format{rgba, c}).checkWrites(t, "read_write")
			})
		}
	}
}

// Whatever an absurd coordinate reads, it is a pixel of the image or the border.
func TestImageReadsStayInside(t *testing.T) {
	for _, sh := range shapes {
		if sh.name == buffer.name {
			continue
		}
		p := newPicture(sh, format{rgba, unsigned32})
		allowed := append(decode(u32, p.data).values, 0)
		for _, coordinate := range []scalar{f32, i32} {
			r, corners := newRand(), coordinate.corners()
			at := generate(coordinate, 128*sh.coordinateWidth(), func(int) uint64 { return corners[r.IntN(len(corners))] })
			for _, s := range append(samplings(), sampling{addressing: "NONE"}) {
				for _, got := range p.read(t, "read_only", s.String(), at) {
					if !slices.Contains(allowed, got) {
						t.Fatalf("%v with %v read %#x, which is not in the image", sh, s, got)
					}
				}
			}
		}
	}
}

func TestImageQueries(t *testing.T) {
	for _, sh := range shapes {
		queries := []string{"get_image_channel_order(image)", "get_image_channel_data_type(image)"}
		want := []uint64{uint64(rgba.code), uint64(unorm8.code)}
		for d, size := range sh.size {
			name := "array_size"
			if d < sh.axes {
				name = []string{"width", "height", "depth"}[d]
			}
			queries, want = append(queries, "get_image_"+name+"(image)"), append(want, uint64(size))
			if sh.axes > 1 && d < sh.axes {
				queries, want = append(queries, fmt.Sprintf("get_image_dim(image).s%d", d)), append(want, uint64(size))
			}
		}
		for _, access := range []string{"read_only", "write_only", "read_write"} {
			out := make(memory, 4*len(want))
			run(t, fmt.Sprintf(`kernel void test(global int *out, %s %s image) { *out++ = %s; }`,
				access, sh.name, strings.Join(queries, "; *out++ = ")),
				launch{global: []int{1}}, out, newPicture(sh, format{rgba, unorm8}))
			compare(t, fmt.Sprint(access, sh, queries), out, column{u32, want})
		}
	}
}
