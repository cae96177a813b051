package main

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

func testWorld(t testing.TB, balls []ball, side int, gravity float32) (advance func(steps int), w *world) {
	c, err := cl.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	w, err = newWorld(c, balls, side, gravity)
	if err != nil {
		t.Fatal(err)
	}
	return func(steps int) {
		if err := w.advance(t.Context(), steps, balls); err != nil {
			t.Fatal(err)
		}
	}, w
}

// totals returns the momentum in x and y, and the energy.
func totals(balls []ball, gravity float32) (sums [3]float64) {
	for _, b := range balls {
		mass, x, y := float64(b.Radius*b.Radius), float64(b.Velocity[0]), float64(b.Velocity[1])
		sums = [3]float64{sums[0] + mass*x, sums[1] + mass*y, sums[2] + mass*((x*x+y*y)/2+float64(gravity*b.Position[1]))}
	}
	return sums
}

func TestCollisionsKeepMomentumAndEnergy(t *testing.T) {
	balls := []ball{ // the outer two strike the middle one together
		{Position: [2]float32{48, 50.3}, Velocity: [2]float32{5, 0}, Radius: 0.5},
		{Position: [2]float32{50, 50}, Velocity: [2]float32{0, 0.1}, Radius: 1},
		{Position: [2]float32{52.2, 49.7}, Velocity: [2]float32{-5, 0}, Radius: 0.7},
	}
	before := totals(balls, 0)
	advance, _ := testWorld(t, balls, 50, 0)
	advance(120)
	if balls[0].Velocity[0] >= 0 || balls[2].Velocity[0] <= -4 {
		t.Errorf("the balls did not bounce: %v", balls)
	}
	for i, after := range totals(balls, 0) {
		if math.Abs(after-before[i]) > 1e-4 {
			t.Errorf("total %d went from %v to %v", i, before[i], after)
		}
	}
}

func TestBallsStayInTheBox(t *testing.T) {
	balls, side := scatter(100, 1)
	gravity := gravityFor(side)
	before := totals(balls, gravity)[2]
	advance, _ := testWorld(t, balls, side, gravity)
	for step := range 10_000 {
		advance(1)
		for _, b := range balls {
			for _, x := range b.Position {
				if inside := x >= b.Radius && x <= float32(side*cell)-b.Radius; !inside {
					t.Fatalf("at step %d, %v is outside the box", step, b)
				}
			}
		}
	}
	if after := totals(balls, gravity)[2]; math.Abs(after/before-1) > 0.01 {
		t.Errorf("the energy went from %v to %v", before, after)
	}
}

// BenchmarkStep compares the median steps of 100,000 and 10,000 balls at one density.
func BenchmarkStep(b *testing.B) {
	var worlds [2]*world
	for i, n := range [...]int{10_000, 100_000} {
		balls, side := scatter(n, 1)
		advance, w := testWorld(b, balls, side, gravityFor(side))
		advance(60) // until they collide
		worlds[i] = w
	}
	var times [2][]time.Duration
	for b.Loop() {
		for i, w := range worlds {
			start := time.Now()
			if err := w.queue.Run(b.Context(), w.step...); err != nil {
				b.Fatal(err)
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() }
	b.ReportMetric(median(1)*1000, "ms/large-step")
	b.ReportMetric(median(1)/median(0), "large/small")
}
