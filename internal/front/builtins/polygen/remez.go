package main

import (
	"math"
	"math/big"
	"slices"

	bm "github.com/trefoil/trefoil/internal/tools/bigmath"
)

// gridSize is the number of points at which a fit is judged. Twelve or more lie between any two
// extremes of the longest polynomial's error, so the grid misses its peaks by under 1%.
const gridSize = 300

// A sample asks that weight * |p(x) - value| be small.
type sample struct{ x, value, weight *big.Float }

// A target gives the wanted value at x, and the factor that turns an error there into the error of
// the function that the polynomial serves.
type target func(x *big.Float) (value, weight *big.Float)

// chebyshevGrid samples f inside (lo, hi), more densely near the ends. It never samples the
// midpoint or the ends, where targets have removable singularities.
func chebyshevGrid(f target, lo, hi float64) []sample {
	grid := make([]sample, gridSize)
	middle, radius := bm.New((lo+hi)/2), bm.New((hi-lo)/2)
	for i := range grid {
		x := bm.Sub(middle, bm.Mul(radius, bm.CosPi(bm.New((float64(i)+0.5)/gridSize))))
		value, weight := f(x)
		grid[i] = sample{x, value, bm.Abs(weight)}
	}
	return grid
}

// refits is how many of the lowest coefficients have their rounding made up for by the others. The
// rounding of the higher ones is too small to matter.
const refits = 3

// fit returns coefficients of the given number of bits, lowest degree first, and their worst
// weighted error.
func fit(grid []sample, terms int, bits uint) (coefficients []*big.Float, worst float64) {
	rest := slices.Clone(grid)
	var exact []*big.Float
	for degree := range terms {
		if degree <= refits {
			exact = remez(rest, terms-degree)
		}
		c := new(big.Float).SetPrec(bits).Set(exact[0])
		coefficients, exact = append(coefficients, c), exact[1:]
		for i, s := range rest {
			rest[i] = sample{s.x, bm.Quo(bm.Sub(s.value, c), s.x), bm.Mul(s.weight, bm.Abs(s.x))}
		}
	}
	_, worst = worstError(grid, coefficients)
	return coefficients, math.Abs(worst)
}

// remez returns the polynomial with the least worst weighted error over the grid, by exchanging
// one reference point at a time. Every exchange raises the levelled error, so it ends.
func remez(grid []sample, terms int) []*big.Float {
	reference := make([]int, terms+1)
	for i := range reference {
		reference[i] = i * (len(grid) - 1) / terms
	}
	for {
		p, level := levelled(grid, reference)
		at, worst := worstError(grid, p)
		if math.Abs(worst) <= math.Abs(level)*1.01 {
			return p
		}
		reference = exchange(reference, at, (worst < 0) == (level < 0))
	}
}

// exchange brings point into the reference so that the errors' signs still alternate. likeFirst
// says whether its error has the same sign as that of the first reference point.
func exchange(reference []int, point int, likeFirst bool) []int {
	next, _ := slices.BinarySearch(reference, point)
	if (next%2 == 0) != likeFirst {
		next--
	}
	switch next {
	case -1:
		return append([]int{point}, reference[:len(reference)-1]...)
	case len(reference):
		return append(reference[1:], point)
	}
	reference[next] = point
	return reference
}

// levelled returns the polynomial whose weighted error is level, -level, level, ... at the
// reference points.
func levelled(grid []sample, reference []int) (p []*big.Float, level float64) {
	var xs, values, wobble []*big.Float
	for i, at := range reference {
		s := grid[at]
		xs, values = append(xs, s.x), append(values, s.value)
		wobble = append(wobble, bm.Quo(bm.New(float64(1-i%2*2)), s.weight))
	}
	divideDifferences(xs, values)
	divideDifferences(xs, wobble)

	// The level is the multiple of the wobble that cancels the highest Newton coefficient.
	terms := len(xs) - 1
	h := bm.Neg(bm.Quo(values[terms], wobble[terms]))
	for i := terms - 1; i >= 0; i-- {
		p = slices.Insert(p, 0, bm.Add(values[i], bm.Mul(h, wobble[i])))
		for j := range len(p) - 1 {
			p[j] = bm.Sub(p[j], bm.Mul(xs[i], p[j+1]))
		}
	}
	return p, bm.Float64(h)
}

// divideDifferences replaces ys by the coefficients of their interpolant in Newton's form.
func divideDifferences(xs, ys []*big.Float) {
	for order := 1; order < len(xs); order++ {
		for i := len(xs) - 1; i >= order; i-- {
			ys[i] = bm.Quo(bm.Sub(ys[i], ys[i-1]), bm.Sub(xs[i], xs[i-order]))
		}
	}
}

// worstError returns the index and the signed weighted error of the sample that p fits worst.
func worstError(grid []sample, p []*big.Float) (at int, worst float64) {
	sum, product := bm.New(0), bm.New(0)
	for i, s := range grid {
		sum.SetInt64(0)
		for _, c := range slices.Backward(p) {
			sum.Add(product.Mul(sum, s.x), c)
		}
		e := bm.Float64(sum.Mul(product.Sub(sum, s.value), s.weight))
		if math.Abs(e) > math.Abs(worst) {
			at, worst = i, e
		}
	}
	return at, worst
}
