//go:build tools

package vulkan_test

import (
	"math"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// A GPU may flush the denormal floats that tiny numbers pass through.
func TestDirectedConversionsOfEverySize(t *testing.T) {
	const modes = 3
	var doubles []float64
	var floats []float32
	for exponent := -1075; exponent <= 1024; exponent++ {
		for _, fraction := range []float64{1, -1, 0x1.78p0, -0x1.7p0, 0x1.0000000000001p0, -0x1.fffffffffffffp0} {
			doubles = append(doubles, math.Ldexp(fraction, exponent))
			floats = append(floats, float32(math.Ldexp(fraction, exponent)))
		}
	}
	r := newRig(t)
	p := must(r.Build(`#define MODE(m) vstore_half##m(d, 0, (global half *)out++); vstore_half##m(f, 0, (global half *)out++); *out++ = as_uint(convert_float##m(d));
		kernel void k(global uint *out, global const double *doubles, global const float *floats) {
			double d = doubles[get_global_id(0)];
			float f = floats[get_global_id(0)];
			out += 9 * get_global_id(0);
			MODE(_rtp) MODE(_rtn) MODE(_rtz)
		}`))
	agree(r, "conversions", func(q *cl.Queue) []uint32 {
		out := make([]uint32, 3*modes*len(doubles))
		r.run(q, p.Call("k", cl.Global(len(doubles)), out, doubles, floats))
		return out
	})
}
