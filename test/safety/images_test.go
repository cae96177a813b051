package safety

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

func TestImages(t *testing.T) {
	// The helper shows that an image is followed through calls.
	const source = `__attribute__((noinline)) void put(write_only IMAGE m, int4 at) { write_imagei(m, at.AT, 1); }
		kernel void write(write_only IMAGE m, int4 at) { put(m, at); }
		kernel void read(read_only IMAGE m, int4 at, global int *out) { *out = read_imagei(m, at.AT).x; }
		kernel void both(read_write IMAGE m, global int4 *at) { write_imagei(m, at->AT, read_imagei(m, at->AT)); }
		#ifndef UNSAMPLED
		kernel void sample(read_only IMAGE m, int4 at, global int *out, sampler_t s) { *out = read_imagei(m, s, at.AT).x; }
		#endif`
	shapes := []struct {
		name, coordinate, axes string
		config                 cl.ImageConfig
	}{
		{"image1d_t", "x", "x", cl.ImageConfig{Width: 2}},
		{"image1d_buffer_t", "x", "x", cl.ImageConfig{Width: 2}},
		{"image1d_array_t", "xy", "x layer", cl.ImageConfig{Width: 2, Layers: 3}},
		{"image2d_t", "xy", "x y", cl.ImageConfig{Width: 2, Height: 3}},
		{"image2d_array_t", "xyzw", "x y layer", cl.ImageConfig{Width: 2, Height: 3, Layers: 4}},
		{"image3d_t", "xyzw", "x y z", cl.ImageConfig{Width: 2, Height: 3, Depth: 4}},
	}
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			onEachDevice(t, func(f fixture) {
				axes, config, one := strings.Fields(shape.axes), shape.config, cl.Global(1)
				options := []cl.BuildOption{cl.Define("IMAGE", shape.name), cl.Define("AT", shape.coordinate)}
				config.Format = cl.Format{Order: cl.R, Type: cl.Int32}
				if shape.name == "image1d_buffer_t" {
					config.Buffer, options = must(cl.NewBuffer[int32](f.c, cl.ReadWrite, 64)), append(options, cl.Define("UNSAMPLED", 1))
				}
				p, m, out := f.build(source, options...), must(f.c.NewImage(config)), f.zeros(1)
				pixels := make([]int32, [...]int{2, 6, 24}[len(axes)-1])
				f.expect(m.Write(series(len(pixels), always(5)), cl.Region{}))

				last := [4]int32{1, 2, 3, 99} // the components that the shape lacks count for nothing
				f.expect(p.Call("read", one, m, last, out))
				f.holds(out, always(5))
				f.expect(p.Call("write", one, m, last))
				for i, axis := range axes {
					for _, outside := range []int32{-1, last[i] + 1, 1 << 30} {
						at, where := last, fmt.Sprintf("m[%s = %d of %d]", axis, outside, last[i]+1)
						at[i] = outside
						f.expect(p.Call("write", one, m, at), "1: write "+where)
						f.expect(p.Call("read", one, m, at, out), "3: read "+where)
						f.holds(out, always(0))
						f.expect(p.Call("both", one, m, at[:]), "4: read "+where, "4: write "+where)
						for _, addressing := range []cl.Addressing{cl.ClampToEdge, cl.ClampToBorder} {
							if config.Buffer == nil {
								f.expect(p.Call("sample", one, m, at, out, must(f.c.NewSampler(cl.SamplerConfig{Addressing: addressing}))))
							}
						}
					}
				}
				f.expect(m.Read(pixels, cl.Region{}))
				f.holds(pixels, func(i int) int { return 5 - 4*((i+1)/len(pixels)) })
			})
		})
	}
}
