package mathtest

import (
	"math"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// A GPU flushes denormal numbers as the CPU device does under -cl-denorms-are-zero.
// The first of each case's results is the exact one, and a second is that of flushed operands.
func TestExactFunctionsWhereDenormalsAreFlushed(t *testing.T) {
	c, err := cl.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = c.Close() }()
	for _, test := range []struct {
		call    string
		x, y    float32
		allowed []float32
	}{
		{"fmod(x, y)", -0x1p-126, -0x1.000002p-126, []float32{-0x1p-126}},
		{"remainder(x, y)", 0x1.fffffcp-127, 0x1.000002p-126, []float32{-0x1p-148, 0}},
		{"(remquo(x, y, &n), n)", 0x1.268088p-5, 0x1.28c5fcp-126, []float32{49}},
		{"frexp(x, &n)", 0x1.008p-140, 0, []float32{0x1.008p-1, 0}},
		{"nextafter(x, y)", -0x1.fffffcp-127, -1, []float32{-0x1p-126}},
		{"maxmag(x, y)", -0x1.ffcp-139, -0x1.fffffcp-127, []float32{-0x1.fffffcp-127, 0}},
		{"minmag(x, y)", -0x1.fffffcp-127, -0x1.ffcp-139, []float32{-0x1.ffcp-139, 0}},
		{"half_powr(x, y)", 0x1.fffffep-1, -0x1p32, []float32{float32(math.Inf(1))}},
	} {
		p, err := c.Build("kernel void k(global float *out, float x, float y) { int n; *out = "+test.call+"; }", cl.Flags("-cl-denorms-are-zero"))
		got := []float32{1}
		if err == nil {
			err = c.Queue().Run(t.Context(), p.Call("k", cl.Global(1), got, test.x, test.y))
		}
		if err != nil || !slices.Contains(test.allowed, got[0]) {
			t.Errorf("%s of %x and %x: got %x, %v; want one of %x", test.call, test.x, test.y, got[0], err, test.allowed)
		}
	}
}

func TestDirectedConversionsWhereDenormalsAreFlushed(t *testing.T) {
	for _, test := range []struct {
		statement string
		x         float64
		want      uint32
	}{
		{"vstore_half_rtp(x, 0, (global half *)out)", 0x1.78p-767, 0x0001},
		{"vstore_half_rtn(x, 0, (global half *)out)", -0x1.7p-767, 0x8001},
		{"vstore_half_rtn(x, 0, (global half *)out)", 0x1p-140, 0x0000},
		{"vstore_half_rtz(x, 0, (global half *)out)", -0x1p-140, 0x8000},
		{"vstore_half_rtp(as_float((int)x), 0, (global half *)out)", 5, 0x0001},
		{"vstore_half_rtn(as_float((int)x | INT_MIN), 0, (global half *)out)", 5, 0x8001},
		{"*out = as_uint(convert_float_rtp(x))", 0x1.00001p-140, 0x201},
		{"*out = as_uint(convert_float_rtn(x))", -0x1p-767, 0x80000001},
		{"*out = as_uint(convert_float_rtz(x))", -0x1.ffffffffp-127, 0x807fffff},
		{"*out = as_uint(convert_float_rtp(x))", 0x1.ffffffffp-127, 0x800000},
	} {
		c, p := build(t, "kernel void k(global uint *out, double x) { "+test.statement+"; }", "-cl-denorms-are-zero")
		got := []uint32{0}
		if err := c.Queue().Run(t.Context(), p.Call("k", cl.Global(1), got, test.x)); err != nil || got[0] != test.want {
			t.Errorf("%s of %x: got %#x, %v; want %#x", test.statement, test.x, got[0], err, test.want)
		}
	}
}
