package mathtest

import (
	"fmt"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

const kernelSource = `
typedef %s T;
kernel void evaluate(global T *out, global const T *xs, global const T *ys, global const int *ns)
{
    size_t i = get_global_id(0);
    T x = xs[i], y = ys[i], t;
    int n = ns[i], k;
    out[i] = %s;
}`

// evaluate returns an expression's value at each point. It may use the type T, the arguments x and
// y, n for y as an int, and the spare variables t and k.
func evaluate(t *testing.T, f format, expression, options string, p points) []float64 {
	t.Helper()
	source := fmt.Sprintf(kernelSource, f.name, expression)
	if f == single {
		return run[float32](t, source, options, p)
	}
	return run[float64](t, source, options, p)
}

func build(t testing.TB, source, options string) (*cl.Context, *cl.Program) {
	t.Helper()
	c, err := cl.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	program, err := c.Build(source, cl.Flags(options))
	if err != nil {
		t.Fatal(err)
	}
	return c, program
}

func run[T float32 | float64](t *testing.T, source, options string, p points) []float64 {
	t.Helper()
	c, program := build(t, source, options)
	out := make([]T, len(p.x))
	launch := program.Call("evaluate", cl.Global(len(out)), out, convert[T](p.x), convert[T](p.y), convert[int32](p.y))
	if err := c.Queue().Run(t.Context(), launch); err != nil {
		t.Fatal(err)
	}
	return convert[float64](out)
}

func convert[To, From int32 | float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}
