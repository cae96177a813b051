package main

import (
	"math"
	"math/big"
	"os"
	"testing"

	bm "github.com/trefoil/trefoil/internal/tools/bigmath"
)

func TestHeaderIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../lib/math_coefficients.h")
	if err != nil {
		t.Fatal(err)
	}
	if string(committed) != header() {
		t.Error("math_coefficients.h is stale: run go generate ./internal/front/builtins/polygen")
	}
}

// The best cubic for x^4 on [-1, 1] is x^4 less a Chebyshev polynomial: x^2 - 1/8.
func TestFitFindsTheMinimaxPolynomial(t *testing.T) {
	quartic := func(x *big.Float) (value, weight *big.Float) { return power(x, 4), one }
	grid := chebyshevGrid(quartic, -1, 1)
	p := remez(grid, 4)
	for degree, want := range []float64{-0.125, 0, 1, 0} {
		if got := bm.Float64(p[degree]); math.Abs(got-want) > 0.01 {
			t.Errorf("coefficient %d is %g, want %g", degree, got, want)
		}
	}
	if _, worst := fit(grid, 4, 24); math.Abs(worst-0.125) > 0.002 {
		t.Errorf("worst error is %g, want 0.125", worst)
	}
}
