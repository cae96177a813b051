package safety

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

// The files in testdata hold kernels, with a blank line between one and the next. Each has 64 work-items, an
// array out of 64 zeros, a const array in of the numbers 0 to 63, a local array tile of 32, and a number over.
//
// With over = 0 every kernel is correct. With over = 1 it makes just the strays that the comments on its lines
// name, and "sum N" is then the total of out. The macro LAST is over in the last work-item, and 0 in the others.
const items = 64

var macros = []cl.BuildOption{
	cl.Define("KERNEL(name)", "kernel void name(global int *out, global const int *in, local int *tile, int over)"),
	cl.Define("I", "((int)get_global_id(0))"),
	cl.Define("L", "((int)get_local_id(0))"),
	cl.Define("LAST", "(I == 63 ? over : 0)"),
	cl.Flags("-w"),
}

type kernelCase struct {
	name   string
	sum    int
	strays []string
}

var kernelStart = regexp.MustCompile(`^KERNEL\((\w+)\) \{ // sum (\d+)$`)

func casesOf(source string) (cases []kernelCase) {
	var current kernelCase
	for i, line := range strings.Split(source+"\n", "\n") {
		if m := kernelStart.FindStringSubmatch(line); m != nil {
			current.name, current.sum = m[1], must(strconv.Atoi(m[2]))
		}
		for _, want := range strings.Split(line, "// want ")[1:] {
			current.strays = append(current.strays, fmt.Sprintf("%d: %s", i+1, strings.TrimSpace(want)))
		}
		if line == "" && current.name != "" {
			cases, current = append(cases, current), kernelCase{}
		}
	}
	return cases
}

func TestLanguage(t *testing.T) {
	ways := []struct {
		name, options string
		group         int
		isSaved       bool
	}{
		{name: "usual", group: 32},
		{name: "unoptimised binary", options: "-cl-opt-disable", group: 32, isSaved: true},
		{name: "groups of one", group: 1},
		{name: "non-uniform groups", group: 24},
	}
	for _, file := range must(filepath.Glob("testdata/*.cl")) {
		source := string(must(os.ReadFile(file)))
		for _, way := range ways {
			if way.group != 32 && filepath.Base(file) == "groups.cl" {
				continue
			}
			t.Run(filepath.Base(file)+"/"+way.name, func(t *testing.T) {
				t.Parallel()
				onEachDevice(t, func(f fixture) {
					p := f.build(source, append([]cl.BuildOption{cl.Flags(way.options)}, macros...)...)
					if way.isSaved {
						p = must(f.c.BuildBinary(must(p.MarshalBinary())))
					}
					cases := casesOf(source)
					if names := must(p.KernelNames()); len(names) != len(cases) {
						f.Fatalf("%d of the kernels %q say what they expect", len(cases), names)
					}
					for _, c := range cases {
						f.Run(c.name, func(t *testing.T) { c.check(fixture{t, f.device, f.c}, p, way.group) })
					}
				})
			})
		}
	}
}

func (c kernelCase) check(f fixture, p *cl.Program, group int) {
	out, in := f.zeros(items), fenced(f, series(items, func(i int) int { return i }), secret)
	call := func(over int) cl.Command {
		clear(out)
		return p.Call(c.name, cl.Global(items).Local(group), out, in, cl.Local[int32](32), over)
	}
	f.expect(call(0))
	f.expect(call(1), c.strays...)
	sum := 0
	for _, n := range out {
		sum += int(n)
	}
	if sum != c.sum {
		f.Errorf("the sum is %d, want %d: %d", sum, c.sum, out)
	}
	f.holds(in, func(i int) int { return i })
}
