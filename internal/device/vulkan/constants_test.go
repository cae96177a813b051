//go:build tools

package vulkan_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// Drivers rewrite arithmetic whose operands they know. The results must be those of unknown operands.
func TestFloatOperationsOnWhatTheDriverKnows(t *testing.T) {
	operations := []string{
		"a + b", "a - b", "-a + b", "a * b", "a / b", "fma(a, b, b)", "fma(a, -3, b)", "fma(a, b, 1)", "a == b", "a != b", "a < b", "a <= b",
		"fabs(a) >= b", "!(a > b)", "a < b ? a : b", "a > b ? a : b", "fabs(fmin(a, b))", "fabs(fmax(a, b))", "sqrt(a) * b", "floor(a) - b",
		"fabs(fmin(fmax(a, b), 1))",
	}
	constants := []string{"0.0f", "-0.0f", "1", "-1", "INFINITY", "-INFINITY", "NAN", "x"}
	var body strings.Builder
	for _, operation := range operations {
		fmt.Fprintf(&body, "{ T a = x, b = c; PUT(%s); a = c; b = x; PUT(%[1]s); }", operation)
	}
	// Only the driver sees through these: it unrolls what has a pragma against it, and tracks arrays.
	hidden := map[string]string{
		"a counter":  "_Pragma(\"nounroll\") for (int k = 0; k < 2; k++) { T c = k; BODY }",
		"a sum":      "T c = 1; _Pragma(\"nounroll\") for (int k = 0; k < 2; k++, c -= 1) { BODY }",
		"a variable": "T table[2] = {0, 0}, c = table[i % 3 / 3]; BODY",
		"an integer": "T c = (3 * i - i - i - i) * 5; BODY",
	}
	for _, c := range constants {
		hidden[c] = "T c = " + c + "; BODY"
	}
	inputs := []float64{0, math.Copysign(0, -1), 1, -1, 0.75, -2.5, math.Inf(1), math.Inf(-1), math.NaN()}
	r := newRig(t)
	r.gpus = r.gpus[:1]
	for name, text := range hidden {
		// Quotients and roots are inexact on a GPU, so only their classes and signs are compared.
		source := `#define PUT(e) { T y = e; *out++ = y != y ? 4 : signbit(y) + 2 * (y == 0) + 8 * isinf(y) + 16 * (fabs(y) > 0.9f); }
			#define BODY ` + body.String() + `
			kernel void k(global int *out, global const double *in) { uint i = get_global_id(0); T x = in[i]; out += 100 * i; ` + text + "}"
		for _, precision := range []string{"float", "double"} {
			p := must(r.Build(source, cl.Flags("-w -DT="+precision)))
			agree(r, precision+" operations on "+name, func(q *cl.Queue) []int32 {
				out := make([]int32, 100*len(inputs))
				r.run(q, p.Call("k", cl.Global(len(inputs)), out, inputs))
				return out
			})
		}
	}
}

// The first launch is compiled for n, and after n has changed, launches are compiled for any n.
func TestKnownBoundsChangeNoBits(t *testing.T) {
	r := newRig(t)
	for _, body := range []string{
		"for (int k = 1; k < n; k++) x = fmax(x, in[k]); x = n * 0.1f + x - 0.7f;",
		"for (int k = 1; k < n; k++) x += x / k + k * 0.1f;",
		"for (int k = 0; k < n; k++) x += 1 / (float)(as_int(x) * (n - 7) + k + 3) + (k + 1) * 1e-39f * 1e30f;",
		"float y = 0.3f; for (int k = 0; k < n; k++) y = y * 1.1f + 0.7f; x = x / y + sqrt(y);",
		"for (int k = 0; k < n; k++) x += mad(weights[k], 0.1f, -0.03f) + native_sin(weights[k]);",
		"float w[8] = {0.1f, 0.3f, 0.7f}; for (int k = 0; k < n; k++) w[k + 1] = w[k] * 1.3f + 0.1f; x /= w[n];",
	} {
		for _, options := range []string{"", "-cl-fast-relaxed-math"} {
			p := must(r.Build(`constant float weights[] = {0.3f, 0.31f, 0.29f, 0.7f, 1.1f, 1.3f, 1.7f};
				kernel void k(global float *out, global const float *in, int n) { float x = in[get_global_id(0)]; `+body+" out[get_global_id(0)] = x; }",
				cl.Flags(options)))
			in := make([]float32, 64)
			for i := range in {
				in[i] = float32(i) / 37
			}
			var outs [3][64]float32
			for i, n := range []int{7, 6, 7} {
				r.run(r.gpus[0], p.Call("k", cl.Global(len(in)), outs[i][:], in, n))
			}
			if outs[0] != outs[2] || outs[0] == outs[1] {
				t.Errorf("%s %s: got\n%x, then\n%x", body, options, outs[0], outs[2])
			}
		}
	}
}
