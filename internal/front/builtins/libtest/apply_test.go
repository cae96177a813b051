package libtest

import (
	"fmt"
	"strings"
	"testing"
)

// operand is an argument whose values are taken width at a time.
type operand struct {
	column
	width int
}

// row returns the components that work-item i sees. The values repeat as needed.
func (o operand) row(i int) []uint64 {
	row := make([]uint64, o.width)
	for k := range row {
		row[k] = o.values[(i*o.width+k)%len(o.values)]
	}
	return row
}

func (o operand) String() string { return o.vector(o.width) }

// call is one overload of a built-in function, with its arguments.
type call struct {
	function    string
	result      scalar
	resultWidth int
	operands    []operand
}

// items returns enough work-items to use all of the widest operand's values.
func (c call) items() int {
	widest := c.operands[0]
	for _, o := range c.operands {
		if o.width > widest.width {
			widest = o
		}
	}
	return (len(widest.values) + widest.width - 1) / widest.width
}

// describe shows the arguments of work-item i.
func (c call) describe(i int) string {
	var args []string
	for _, o := range c.operands {
		var parts []string
		for _, v := range o.row(i) {
			parts = append(parts, o.format(v))
		}
		args = append(args, fmt.Sprintf("(%v)(%s)", o, strings.Join(parts, ", ")))
	}
	return fmt.Sprintf("%s(%s)", c.function, strings.Join(args, ", "))
}

// evaluate runs the call and returns each work-item's result.
func (c call) evaluate(t *testing.T) [][]uint64 {
	t.Helper()
	items, stride := c.items(), padded(c.resultWidth)
	out := make(memory, items*stride*c.result.bits/8)
	args := []any{out}
	var parameters, uses []string
	for n, o := range c.operands {
		laidOut := column{scalar: o.scalar}
		for i := range items {
			laidOut.values = append(laidOut.values, append(o.row(i), 0)[:padded(o.width)]...)
		}
		args = append(args, laidOut.bytes())
		parameters = append(parameters, fmt.Sprintf("global const %v *in%d", o, n))
		uses = append(uses, fmt.Sprintf("in%d[i]", n))
	}
	// The array has a negative size unless the overload's result is as large as expected.
	run(t, fmt.Sprintf(`kernel void test(global %[1]s *out, %[2]s) {
		size_t i = get_global_id(0);
		typedef char result_size[sizeof(%[3]s(%[4]s)) == sizeof(%[1]s) ? 1 : -1];
		out[i] = %[3]s(%[4]s);
	}`, c.result.vector(c.resultWidth), strings.Join(parameters, ", "), c.function, strings.Join(uses, ", ")),
		launch{global: []int{items}}, args...)

	values := decode(c.result, out).values
	results := make([][]uint64, items)
	for i := range results {
		results[i] = values[i*stride:][:c.resultWidth]
	}
	return results
}

// verdict judges component k of a result, given each argument's components. It
// returns what was wanted instead, or "" if got will do.
type verdict func(args [][]uint64, k int, got uint64) string

func (c call) check(t *testing.T, judge verdict) {
	t.Helper()
	args := make([][]uint64, len(c.operands))
	for i, result := range c.evaluate(t) {
		for n, o := range c.operands {
			args[n] = o.row(i)
		}
		for k, got := range result {
			if want := judge(args, k, got); want != "" {
				t.Errorf("%s[%d] = %s, want %s", c.describe(i), k, c.result.format(got), want)
				return
			}
		}
	}
}

// elementwise returns the call whose arguments and result all have n components.
func elementwise(function string, result scalar, n int, columns ...column) call {
	c := call{function: function, result: result, resultWidth: n}
	for _, values := range columns {
		c.operands = append(c.operands, operand{values, n})
	}
	return c
}

// withScalars narrows the arguments at the given positions to scalars.
func (c call) withScalars(positions ...int) call {
	for _, n := range positions {
		c.operands[n].width = 1
	}
	return c
}

// component picks component k of each argument; a scalar serves them all.
func component(args [][]uint64, k int) []uint64 {
	picked := make([]uint64, len(args))
	for n, arg := range args {
		picked[n] = arg[k%len(arg)]
	}
	return picked
}

func expect(s scalar, got, want uint64) string {
	if s.same(got, want) {
		return ""
	}
	return s.format(want)
}

// equals checks each component of the result against a scalar reference.
func (c call) equals(t *testing.T, reference func(x []uint64) uint64) {
	t.Helper()
	c.check(t, func(args [][]uint64, k int, got uint64) string {
		return expect(c.result, got, reference(component(args, k)))
	})
}

// forEach runs a parallel subtest for each type.
func forEach(t *testing.T, types []scalar, test func(t *testing.T, s scalar)) {
	t.Helper()
	for _, s := range types {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// compare reports the first difference between an array and what it should hold.
func compare(t *testing.T, what string, data memory, want column) {
	t.Helper()
	for i, got := range decode(want.scalar, data).values {
		if !want.same(got, want.values[i]) {
			t.Errorf("%s: element %d is %s, want %s", what, i, want.format(got), want.format(want.values[i]))
			return
		}
	}
}
