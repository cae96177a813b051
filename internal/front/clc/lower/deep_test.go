package lower_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

func deepestNesting(m *ir.Module) (deepest, instructions int) {
	for _, f := range m.Funcs {
		depth := 0
		for _, in := range f.Insts {
			switch in.Op {
			case ir.OpBlock, ir.OpIf, ir.OpLoop:
				depth++
			case ir.OpEnd:
				depth--
			}
			deepest = max(deepest, depth)
		}
		instructions += len(f.Insts)
	}
	return deepest, instructions
}

// Each function is made of many copies of a line, in which # is the copy's number and @ another's.
func TestGeneratedCodeIsShallowAndLinear(t *testing.T) {
	const copies, maxDepth, maxInstructionsEach = 3000, 24, 60
	other := func(i uint32) uint32 { return (i*7 + 3) % copies }
	square := func(x uint32) uint32 { return x * x }
	fallFrom := func(x uint32) (r uint32) {
		for ; x < copies; x++ {
			r = r*3 + x
		}
		return r
	}
	for name, c := range map[string]struct {
		before, each, after string
		want                func(x uint32) uint32
	}{
		"else if":            {"", "if (x == #) r = # * #; else ", "r = 1;", square},
		"else if with gotos": {"", "if (x == #) { r = # * #; goto end; } else ", "; r = 1; end:", square},
		"choice":             {"r = ", "x == # ? # * # : ", "1;", square},
		"choice of effects":  {"", "x == # ? (void)(r = # * #) : ", "(void)0;", square},
		"choice of records":  {"struct S { uint v; } s = ", "x == # ? (struct S){# * #} : ", "(struct S){1}; r = s.v;", square},
		"falling cases":      {"switch (x) {", "case #: r = r * 3 + #;", "}", fallFrom},
		"cases with gotos":   {"switch (x) {", "case #: r = # * #; goto end;", "} r = 1; end:", square},
		"gotos to the next":  {"r = x;", "if (x != #) goto l#; r *= r; l#:", "", square},
		"state machine": {"int steps = 0; switch (x) {", "case #: l#: if (steps++ == 3) return #; goto l@;", "}",
			func(x uint32) uint32 { return other(other(other(x))) }},
	} {
		t.Run(name, func(t *testing.T) {
			var lines strings.Builder
			for i := range uint32(copies) {
				lines.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(other(i))).Replace(c.each) + "\n")
			}
			m := compile(t, "k.cl", "uint f(uint x) { uint r = 0;"+c.before+lines.String()+c.after+` return r; }
				kernel void k(global uint *out, int zero) { for (int i = 0; i < 30; i++) out[i] = f(i * 103); }`, "")
			if depth, size := deepestNesting(m); depth > maxDepth || size > copies*maxInstructionsEach {
				t.Errorf("%d instructions nest %d deep", size, depth)
			}
			out, _ := launch(t, m, "k")
			for i := range uint32(30) {
				if want := c.want(i * 103); out[i] != want {
					t.Fatalf("f(%d) is %d, want %d", i*103, out[i], want)
				}
			}
		})
	}
}
