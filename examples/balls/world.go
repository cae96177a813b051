package main

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/trefoil/trefoil/cl"
)

//go:embed balls.cl
var source string

const (
	maxRadius = 1
	cell      = 2 * maxRadius // so that balls that touch are in neighbouring cells
	spacing   = 3             // of the balls at the start
	fallSpeed = 30            // after a fall from the top; a quarter of a radius in a step
	stepTime  = 1.0 / 120
)

// palette is in the byte order of GL_RGBA.
var palette = [...]uint32{0xff3c4ce7, 0xff1c9cf3, 0xff0fd4f1, 0xff71cc2e, 0xffdb9834, 0xffb6599b}

type ball struct {
	Position, Velocity [2]float32
	Radius             float32
	Colour             uint32
}

// scatter returns n balls that do not touch, and the side in cells of a box for them.
func scatter(n int, seed uint64) (balls []ball, side int) {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float32) float32 { return low + (high-low)*random.Float32() }
	columns := int(math.Ceil(math.Sqrt(float64(n))))
	for i := range n {
		balls = append(balls, ball{
			Position: [2]float32{(float32(i%columns) + 0.5) * spacing, (float32(i/columns) + 0.5) * spacing},
			Velocity: [2]float32{between(-8, 8), between(-8, 8)},
			Radius:   between(0.4, 1) * maxRadius,
			Colour:   palette[random.IntN(len(palette))],
		})
	}
	return balls, (columns*spacing + cell - 1) / cell
}

func build(c *cl.Context) (*cl.Program, error) {
	return c.Build(source, cl.Define("CELL", float32(cell)))
}

// world is the balls on the device that moves them.
type world struct {
	queue *cl.Queue
	balls *cl.Buffer[ball]
	step  []cl.Command
}

func newWorld(c *cl.Context, start []ball, side int, gravity float32) (*world, error) {
	program, buildErr := build(c)
	balls, ballsErr := cl.NewBufferFrom(c, cl.ReadWrite, start)
	first, firstErr := cl.NewBuffer[int32](c, cl.ReadWrite, side*side)
	next, nextErr := cl.NewBuffer[int32](c, cl.ReadWrite, len(start))
	partners, partnersErr := cl.NewBuffer[int32](c, cl.ReadWrite, len(start))
	if err := errors.Join(buildErr, ballsErr, firstErr, nextErr, partnersErr); err != nil {
		return nil, err
	}
	each := cl.Global(len(start))
	return &world{c.Queue(), balls, []cl.Command{
		program.Call("move", each, balls, gravity, float32(stepTime)),
		program.Call("collideWalls", each, balls, gravity, side),
		first.Fill(-1),
		program.Call("fillGrid", each, balls, side, first, next),
		program.Call("pickPartners", each, balls, side, first, next, partners),
		program.Call("collideBalls", each, balls, partners),
	}}, nil
}

// gravityFor keeps the balls slow enough not to pass through each other, however high the box.
func gravityFor(side int) float32 { return fallSpeed * fallSpeed / float32(2*side*cell) }

// advance takes some steps, and reads the balls.
func (w *world) advance(ctx context.Context, steps int, balls []ball) error {
	for range steps {
		if err := w.queue.Run(ctx, w.step...); err != nil {
			return err
		}
	}
	return w.queue.Run(ctx, w.balls.Read(balls, 0))
}
