// Balls shows balls that fall and bounce. Kernels move them, and write their
// triangles into a vertex buffer that is shared with OpenGL. Press q to quit.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	colours "image/color/palette"
	"image/gif"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/trefoil/trefoil/cl"
	_ "github.com/trefoil/trefoil/cl/vulkan"
)

const stepsPerFrame, maxBalls = 2, 4_000_000

var (
	count    = flag.Int("count", 300, "the number of balls")
	seed     = flag.Uint64("seed", 1, "chooses their sizes, colours and speeds")
	physics  = flag.String("physics", "cpu", "the `device` that moves the balls: cpu, gpu or a part of its name")
	vertices = flag.String("vertices", "cpu", "the `device` that makes their triangles")
	frames   = flag.Int("frames", 0, "render this many frames to --out, without a display")
	out      = flag.String("out", "", "a .png `file` for the last frame, or a .gif for all")
)

// A GL context belongs to a thread, and windows to the first.
func init() { runtime.LockOSThread() }

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal("balls: ", err)
	}
}

func run(ctx context.Context) error {
	switch kind := filepath.Ext(*out); {
	case *count < 1 || *count > maxBalls:
		return fmt.Errorf("--count must be from 1 to %d", maxBalls)
	case *frames == 0 && *out == "":
		return show(ctx)
	case *frames < 1 || kind != ".png" && kind != ".gif":
		return errors.New("--frames needs a positive number, and --out a .png or .gif file")
	}
	return record(ctx)
}

func contextOn(name string) (*cl.Context, error) {
	devices, err := cl.Devices(func(d *cl.Device) bool {
		return strings.EqualFold(d.Type.String(), name) || strings.Contains(strings.ToLower(d.Name), strings.ToLower(name))
	})
	if err != nil {
		return nil, fmt.Errorf("device %q: %w", name, err)
	}
	return cl.NewContext(devices[0])
}

// start returns the function that moves the balls on by a frame and draws them.
func start(ctx context.Context) (nextFrame func() error, err error) {
	mover, moverErr := contextOn(*physics)
	drawer, drawerErr := contextOn(*vertices)
	if err := errors.Join(moverErr, drawerErr); err != nil {
		return nil, err
	}
	balls, side := scatter(*count, *seed)
	w, worldErr := newWorld(mover, balls, side, gravityFor(side))
	s, sceneErr := newScene(drawer, balls, side)
	if err := errors.Join(worldErr, sceneErr); err != nil {
		return nil, err
	}
	log.Printf("physics on %v, vertices on %v, drawn by %s", mover.Devices()[0], drawer.Devices()[0], opengl.GetString(glRenderer))
	return func() error {
		if err := w.advance(ctx, stepsPerFrame, balls); err != nil {
			return err
		}
		return s.draw(ctx)
	}, nil
}

func show(ctx context.Context) error {
	window, err := openWindow()
	if err != nil {
		return err
	}
	nextFrame, err := start(ctx)
	if err != nil {
		return err
	}
	for shown, since := 0, time.Now(); !glfw.WindowShouldClose(window) && glfw.GetKey(window, 'Q') == 0; glfw.PollEvents() {
		if err := nextFrame(); err != nil {
			return err
		}
		glfw.SwapBuffers(window)
		shown++
		if time.Since(since) > time.Second {
			glfw.SetWindowTitle(window, fmt.Sprintf("%d balls, %.0f frames a second", *count, float64(shown)/time.Since(since).Seconds()))
			shown, since = 0, time.Now()
		}
	}
	return nil
}

func record(ctx context.Context) error {
	if err := openHeadless(); err != nil {
		return err
	}
	drawOffScreen()
	nextFrame, err := start(ctx)
	if err != nil {
		return err
	}
	var film gif.GIF
	animated, began := filepath.Ext(*out) == ".gif", time.Now()
	for range *frames {
		if err := nextFrame(); err != nil {
			return err
		}
		if animated {
			film.Image, film.Delay = append(film.Image, paletted(snapshot())), append(film.Delay, 2)
		}
	}
	log.Printf("%.1f frames a second", float64(*frames)/time.Since(began).Seconds())
	var file bytes.Buffer
	if animated {
		err = gif.EncodeAll(&file, &film)
	} else {
		err = png.Encode(&file, snapshot())
	}
	if err != nil {
		return err
	}
	return os.WriteFile(*out, file.Bytes(), 0o666)
}

// paletted searches the palette once for each colour; package draw would for each pixel.
func paletted(picture *image.RGBA) *image.Paletted {
	frame, nearest := image.NewPaletted(picture.Rect, colours.Plan9), map[[4]byte]uint8{}
	for i := range frame.Pix {
		pixel := [4]byte(picture.Pix[4*i:])
		index, known := nearest[pixel]
		if !known {
			index = uint8(frame.Palette.Index(color.RGBA{pixel[0], pixel[1], pixel[2], pixel[3]}))
			nearest[pixel] = index
		}
		frame.Pix[i] = index
	}
	return frame
}
