//go:build tools && linux

package main

import (
	"errors"
	"image/color"
	"runtime"
	"testing"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/cl/gl"
)

// TestSharing draws a ball from a shared buffer, and changes the picture through a shared image.
func TestSharing(t *testing.T) {
	t.Setenv("TREFOIL_VULKAN", "all")
	runtime.LockOSThread()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(openHeadless())
	for _, device := range []string{"cpu", "gpu"} {
		c, err := contextOn(device)
		check(err)
		ctx, q, screen := t.Context(), c.Queue(), drawOffScreen()
		s, err := newScene(c, []ball{{Position: [2]float32{1, 1}, Radius: 1, Colour: 0xff0000ff}}, 2)
		check(err)
		check(s.draw(ctx))
		picture, err := gl.NewRenderbuffer(c, cl.ReadWrite, screen)
		check(err)
		check(gl.Acquire(ctx, q, picture))
		check(q.Run(ctx, picture.CL.Fill([4]float64{0, 1, 0, 1}, cl.Region{Size: [3]int{1, 1, 1}})))
		check(gl.Release(ctx, q, picture))

		got := snapshot()
		inside, outside, corner := got.RGBAAt(160, 480), got.RGBAAt(160, 160), got.RGBAAt(0, pictureSide-1)
		if inside.R != 255 || inside.G > 70 || outside.R > 30 || corner != (color.RGBA{0, 255, 0, 255}) {
			t.Errorf("%s: the ball is %v, the background %v and the corner %v", device, inside, outside, corner)
		}
		if err := gl.Release(ctx, q, picture); !errors.Is(err, cl.ErrInvalidOperation) {
			t.Errorf("a second release gave %v", err)
		}
		part, err := s.vertices.CL.Sub(0, 1)
		check(err)
		for _, command := range []cl.Command{s.genVertices, part.Fill(vertex{}), picture.CL.Fill([4]float64{}, cl.Region{})} {
			if err := q.Run(ctx, command); !errors.Is(err, cl.ErrInvalidOperation) {
				t.Errorf("a command on what is not acquired gave %v", err)
			}
		}
		elsewhere := make(chan error)
		go func() { elsewhere <- gl.Acquire(ctx, q, picture) }()
		if err := <-elsewhere; !errors.Is(err, gl.ErrNoContext) {
			t.Errorf("acquiring on another thread gave %v", err)
		}
		check(errors.Join(picture.Close(), s.vertices.Close()))
		if err := gl.Acquire(ctx, q, picture); !errors.Is(err, cl.ErrClosed) {
			t.Errorf("acquiring a closed image gave %v", err)
		}
		if _, err := gl.NewTexture(c, cl.ReadOnly, 0x0de1, 0, 999); !errors.Is(err, gl.ErrInvalidObject) {
			t.Errorf("sharing a missing texture gave %v", err)
		}
	}
}
