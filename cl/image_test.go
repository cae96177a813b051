package cl_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

func onEachDeviceWithImages(t *testing.T, test func(fixture)) {
	onEachDevice(t, func(f fixture) {
		if f.device.Images {
			test(f)
		} else {
			checkError(f, errorOf(f.c.NewImage(cl.ImageConfig{Width: 1})), nil, "")
		}
	})
}

func TestPicturesSurviveTheRoundTrip(t *testing.T) {
	translucent, deep := image.NewNRGBA(image.Rect(0, 0, 4, 4)), image.NewNRGBA64(image.Rect(-1, -1, 2, 1))
	grey, paletted := image.NewGray(image.Rect(0, 0, 3, 2)), image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.NRGBA{200, 100, 7, 3}})
	for _, pix := range [][]byte{translucent.Pix, deep.Pix, grey.Pix} {
		for i := range pix {
			pix[i] = byte(7*i + 1)
		}
	}
	onEachDeviceWithImages(t, func(f fixture) {
		for _, src := range []image.Image{translucent.SubImage(image.Rect(1, 1, 3, 4)), deep, grey, paletted} {
			got := must(must(f.c.NewImageFrom(cl.ReadOnly, src))(f).Picture(f.Context(), f.q))(f)
			equal(f, got.Bounds().Size(), src.Bounds().Size())
			for y := range got.Bounds().Dy() {
				for x := range got.Bounds().Dx() {
					equal(f, got.At(x, y), got.ColorModel().Convert(src.At(src.Bounds().Min.X+x, src.Bounds().Min.Y+y)))
				}
			}
		}
	})
}

func TestImageTransfers(t *testing.T) {
	onEachDeviceWithImages(t, func(f fixture) {
		format := cl.Format{Order: cl.R, Type: cl.Int32}
		if !slices.Contains(must(f.c.Formats())(f), format) {
			f.Fatal("a required format is missing")
		}
		for _, config := range []cl.ImageConfig{
			{Width: 12}, {Width: 12, Buffer: bufferOf(f, make([]int32, 12)...)}, {Width: 4, Layers: 3},
			{Width: 4, Height: 3}, {Width: 2, Height: 3, Layers: 2}, {Width: 2, Height: 3, Depth: 2},
		} {
			config.Format = format
			m, got := must(f.c.NewImage(config))(f), count(12)
			f.run(m.Read(got, cl.Region{}))
			equal(f, got, make([]int32, 12))
			f.run(m.Write(count(12), cl.Region{}), m.Read(got, cl.Region{}))
			equal(f, got, count(12))
		}

		config := cl.ImageConfig{Width: 3, Height: 2, Format: format}
		a, b, out := must(f.c.NewImage(config))(f), must(f.c.NewImage(config))(f), bufferOf(f, make([]int32, 6)...)
		f.run(
			a.Write(bufferOf(f, count(6)...), cl.Region{}),
			b.Fill([4]float64{-7}, cl.Region{Origin: [3]int{0, 1}}),
			b.Copy(a, cl.Region{Origin: [3]int{2, 0}}, [3]int{1, 0}),
			b.Read(out, cl.Region{}))
		equal(f, contents(f, out), []int32{0, 2, 0, -7, 5, -7})

		f.fails(a.Read(count(5), cl.Region{}), cl.ErrInvalidValue, "have 24 bytes, and the []int32 has 20")
		f.fails(a.Read("text", cl.Region{}), cl.ErrInvalidValue, "not string")
		f.fails(b.Copy(a, cl.Region{}, [3]int{1}), cl.ErrInvalidValue, "outside")
		checkError(f, errorOf(a.Picture(f.Context(), f.q)), cl.ErrImageFormatNotSupported, "use Read")
		checkError(f, errorOf(f.c.NewImage(cl.ImageConfig{Width: 2, Depth: 2})), cl.ErrInvalidValue, "no kind of image")
		checkError(f, errorOf(f.c.NewImage(cl.ImageConfig{Width: 2, Format: cl.Format{Order: cl.BGRA, Type: cl.Float32}})), nil, "{BGRA Float32} is no")
		checkError(f, errorOf(f.c.NewImageFrom(cl.ReadOnly, image.Black)), nil, "larger than any device allows")
	})
}

func TestSamplers(t *testing.T) {
	onEachDeviceWithImages(t, func(f fixture) {
		p := must(f.c.Build(`kernel void look(read_only image2d_t m, sampler_t s, float x, global float *out) {
			*out = read_imagef(m, s, (float2)(x, 0.5f)).x;
		}`))(f)
		m, got := must(f.c.NewImage(cl.ImageConfig{Width: 2, Height: 1, Format: cl.Format{Order: cl.R, Type: cl.Float32}}))(f), []float32{0}
		f.run(m.Write([]float32{10, 20}, cl.Region{}))
		for _, c := range []struct {
			config  cl.SamplerConfig
			x, want float32
		}{
			{cl.SamplerConfig{}, 5, 20},
			{cl.SamplerConfig{Addressing: cl.ClampToBorder}, 5, 0},
			{cl.SamplerConfig{Linear: true}, 1, 15},
			{cl.SamplerConfig{Normalized: true, Addressing: cl.Repeat}, 1.25, 10},
			{cl.SamplerConfig{Normalized: true, Addressing: cl.MirroredRepeat}, 1.25, 20},
		} {
			s := must(f.c.NewSampler(c.config))(f)
			f.run(p.Call("look", cl.Global(1), m, s, c.x, got))
			if got[0] != c.want {
				f.Errorf("%+v read %v, want %v", c.config, got[0], c.want)
			}
			check(f, s.Close())
			f.fails(p.Call("look", cl.Global(1), m, s, c.x, got), cl.ErrClosed, "argument s: the sampler is closed")
		}
		f.fails(p.Call("look", cl.Global(1), got, nil, 0, got), nil, "it needs a *cl.Image")
		row, hidden := must(f.c.NewImage(cl.ImageConfig{Width: 2}))(f), must(f.c.NewImage(cl.ImageConfig{Width: 2, Height: 1, Access: cl.WriteOnly}))(f)
		f.fails(p.Call("look", cl.Global(1), row, nil, 0, got), nil, "is no image2d_t")
		f.fails(p.Call("look", cl.Global(1), hidden, nil, 0, got), nil, "Access forbids")
		checkError(f, errorOf(f.c.NewSampler(cl.SamplerConfig{Addressing: cl.Repeat})), cl.ErrInvalidValue, "normalized")
	})
}
