// Nbody moves planets round a star, through the typed method and struct that
// "trefoil gen" makes of nbody.cl.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/trefoil/trefoil/cl"
)

//go:generate go run github.com/trefoil/trefoil/cmd/trefoil gen nbody.cl

// simulate keeps the bodies on the device from the first step to the last.
func simulate(ctx context.Context, bodies []Body, dt float32, steps int) (err error) {
	c, err := cl.NewContext()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	kernels, err := BuildNbody(c)
	if err != nil {
		return err
	}
	now, err := cl.NewBufferFrom(c, cl.ReadWrite, bodies)
	if err != nil {
		return err
	}
	next, err := cl.NewBuffer[Body](c, cl.ReadWrite, len(bodies))
	if err != nil {
		return err
	}
	for range steps {
		if err := c.Queue().Run(ctx, kernels.Advance(cl.Global(len(bodies)), dt, now, next)); err != nil {
			return err
		}
		now, next = next, now
	}
	return c.Queue().Run(ctx, now.Read(bodies, 0))
}

func main() {
	bodies := []Body{{Mass: 1}}
	for radius := 1.0; radius <= 15; radius++ { // circular orbits
		bodies = append(bodies, Body{Mass: 1e-7, Position: [4]float32{float32(radius)}, Velocity: [4]float32{1: float32(1 / math.Sqrt(radius))}})
	}
	const steps = 1000
	if err := simulate(context.Background(), bodies, math.Pi/steps, steps); err != nil {
		log.Fatal(err)
	}
	for _, planet := range []int{1, 4, 9} {
		x, y := float64(bodies[planet].Position[0]), float64(bodies[planet].Position[1])
		fmt.Printf("after half a year, planet %d is at distance %.1f and cosine %.2f\n", planet, math.Hypot(x, y), x/math.Hypot(x, y))
	}
}
