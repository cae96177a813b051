package clc_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/ir"
)

// compileAnything requires either errors of the input's own or a valid module.
func compileAnything(t *testing.T, source string, opts *options.Options) {
	m, log, err := clc.Source{Name: "fuzz.cl", Text: source, FS: fstest.MapFS{}}.Compile(front.Request{Options: opts, Target: fullTarget, Separate: true})
	for _, d := range log.Diagnostics {
		if strings.HasPrefix(d.Message, clc.InternalError) {
			t.Fatal(d.Message)
		}
	}
	if err == nil {
		if err := ir.Verify(m); err != nil {
			t.Fatal(err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, p := range corpus(f) {
		f.Add(p.source, strings.Contains(p.options, "CL3.0"))
	}
	f.Fuzz(func(t *testing.T, source string, version3 bool) {
		opts := &options.Options{Version: options.CL12}
		if version3 {
			opts.Version = options.CL30
		}
		compileAnything(t, source, opts)
	})
}

// FuzzOptions follows the options into a compilation that uses their macros and directories.
func FuzzOptions(f *testing.F) {
	const source = "#if __has_include(<a.h>)\n#endif\nkernel void k(global float *p) { *p = sin(*p) / 0.5 + A + F(1, 2); }"
	f.Add(`-D A='x' -I "a \" b" -cl-std=CL1.1 -Ua\ b "-DF(a,...)=a ## __VA_ARGS__"`)
	f.Add("-DA -DF=max -w -Werror -g -O0 -cl-fast-relaxed-math -cl-single-precision-constant -cl-std=CL3.0 -trefoil-check=races")
	f.Add("-create-library -enable-link-options -cl-denorms-are-zero")
	f.Fuzz(func(t *testing.T, text string) {
		if opts, err := options.ParseLink(text); (opts == nil) == (err == nil) {
			t.Fatalf("for linking: got %v and %v", opts, err)
		}
		if opts, err := options.Parse(text); err == nil {
			compileAnything(t, source, opts)
		}
	})
}
