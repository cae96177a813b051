package safety

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/trefoil/trefoil/cl"
)

func TestReportsNameFilesAndLines(t *testing.T) {
	files := fstest.MapFS{
		"lib/put.h": {Data: []byte("#define PUT(at) x[at] = 1\n\nvoid put(global int *x) { x[1] = 1; }\n")},
		"main.cl": {Data: []byte(`#include "lib/put.h"
			kernel void k(global int *x) {
				put(x);
				PUT(2);
				#line 70000 "template.in"
				x[3] = 1;
				#line 9
				x[4] = 1;
			}`)},
	}
	onEachDevice(t, func(f fixture) {
		p := must(f.c.BuildFS(files, "main.cl"))
		for _, p := range []*cl.Program{p, must(f.c.BuildBinary(must(p.MarshalBinary())))} {
			var got []string
			for _, s := range f.strays(p.Call("k", cl.Global(1), f.zeros(1))) {
				got = append(got, fmt.Sprint(s.Index, " ", s.File, ":", s.Line))
			}
			slices.Sort(got)
			if want := []string{"1 lib/put.h:3", "2 main.cl:4", "3 template.in:70000", "4 template.in:9"}; !slices.Equal(got, want) {
				f.Errorf("got %q, want %q", got, want)
			}
		}
	})
}
