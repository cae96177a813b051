package mathtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

const (
	benchmarkItems = 1 << 14
	benchmarkCalls = 256 // by each work-item
)

const benchmarkSource = `
typedef %s T;
kernel void repeat(global float *out, int calls)
{
    T x = 0.1f + get_global_id(0) * 1e-5f, y = 1.3f + x, sum = 0;
    for (int i = 0; i < calls; i++, x += 1e-3f)
        sum += %s;
    out[get_global_id(0)] = sum;
}`

// BenchmarkFunctions reports the time of one call. Compare the lines of one run with each other;
// the expression x is the cost of the loop alone.
func BenchmarkFunctions(b *testing.B) {
	const everywhere = "x;exp(x);log(x);sin(x);sin(x)+cos(x);tan(x);pow(x,y);atan2(x,y);asin(x);tanh(x);erf(x);cbrt(x);" +
		"fmod(y,x);sqrt(x);rsqrt(x)"
	const floatOnly = ";native_exp(x);native_log(x);native_sin(x);native_powr(x,y);native_rsqrt(x);half_exp(x);half_log(x);half_sin(x)"
	for _, group := range [][2]string{{"float", everywhere + floatOnly}, {"double", everywhere}} {
		for expression := range strings.SplitSeq(group[1], ";") {
			b.Run(group[0]+"/"+expression, func(b *testing.B) {
				c, program := build(b, fmt.Sprintf(benchmarkSource, group[0], expression), "")
				launch := program.Call("repeat", cl.Global(benchmarkItems), make([]float32, benchmarkItems), benchmarkCalls)
				for b.Loop() {
					if err := c.Queue().Run(b.Context(), launch); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchmarkItems*benchmarkCalls), "ns/call")
			})
		}
	}
}
