package cpu

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

func TestEveryVariantGivesTheSameBits(t *testing.T) {
	const items = 64
	for _, test := range []struct {
		result, options string
		n               int
	}{
		{"n * 0.1f + x", "", 7},
		{"mad(n, 0.1f, x)", "", 7},
		{"rsqrt((float)n) + x", "", 7},
		{"native_divide(x, n)", "", 7},
		{"x / n", "-cl-fast-relaxed-math", 7},
		{"x * 0 * (n - 7) + (n - 7)", "-cl-fast-relaxed-math", 7},
		{"sum", "-cl-fast-relaxed-math", 100},
		{"x * 1e-39f * n", "-cl-denorms-are-zero", 1},
		{"as_float(i + 1) * n", "-cl-denorms-are-zero", 1},
		{"n * 1e-39f", "-cl-denorms-are-zero", 2},
		{"as_float((int)(n * 1e10f))", "", 7},
		{"(i + 9) / (n - 7) + (i + 9) % (n - 7)", "", 7},
	} {
		source := `kernel void k(global float *out, int n) {
			int i = get_global_id(0);
			float x = out[i], sum = 0;
			for (int k = 0; k < n; k++) sum += x * 1.1f + k;
			out[i] = ` + test.result + "; out[i + 64] = sum; }"
		var first []byte
		for _, config := range []Config{{}, {Steady: true}, {Strategy: abi.SerialKernel}, {Steady: true, Strategy: abi.SerialKernel}} {
			config.InstructionSet = BestInstructionSet()
			b := newBenchOn(t, config, source, test.options)
			out := b.ints(2 * items)
			for i := range items {
				binary.LittleEndian.PutUint32(out.Host()[4*i:], math.Float32bits(-0.7+float32(i)*0x1p-20))
			}
			if err := b.start(items, out, test.n).Wait(); err != nil {
				t.Fatal(err)
			}
			if first == nil {
				first = bytes.Clone(out.Host())
			} else if !bytes.Equal(out.Host(), first) {
				t.Errorf("%s %s differs with steady arguments %v and strategy %v", test.result, test.options, config.Steady, config.Strategy)
			}
		}
	}
}
