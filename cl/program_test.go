package cl_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trefoil/trefoil/cl"
)

func files(namesAndTexts ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func TestBuildWithHeadersAndOptions(t *testing.T) {
	type metres float32
	fsys := files(
		"kernels/main.cl", `#include "near.h"
			#include <far.h>
			/*
			#include "near.h"
			*/
			#warning look here
			kernel void k(global float *out) { out[0] = near() + FAR, out[1] = HALF / 2, out[2] = ON * MONTH, out[3] = __FAST_RELAXED_MATH__; }`,
		"kernels/near.h", "#include \"../lib/far.h\"\nfloat near(void) { return 100; }",
		"lib/far.h", "#pragma once\nenum { FAR = 20 };\n")
	onEachDevice(t, func(f fixture) {
		p := must(f.c.BuildFS(fsys, "kernels/main.cl",
			cl.IncludeDir("lib"), cl.Define("HALF", metres(1)), cl.Define("ON", true), cl.Define("MONTH", time.March),
			cl.FastMath(), cl.Standard("1.2")))(f)
		out := make([]float32, 4)
		f.run(p.Call("k", cl.Global(1), out))
		equal(f, out, []float32{120, 0.5, 3, 1})
		equal(f, must(p.KernelNames())(f), []string{"k"})
		if log := p.Log(f.device); f.ours() && !strings.Contains(log, "look here") {
			f.Errorf("the log lacks the warning: %q", log)
		}
		checkError(f, errorOf(f.c.BuildFS(fsys, "absent.cl")), fs.ErrNotExist, "absent.cl")
	})
}

func TestBuildErrorsHaveDiagnostics(t *testing.T) {
	fsys := files("main.cl", "#include \"a.h\"\n#if 0\n#include \"a.h\"\n#endif\nkernel void k(global int *p) {\n  *p = absent;\n}\n", "a.h", "// one\n// two\n")
	onEachDevice(t, func(f fixture) {
		err := errorOf(f.c.BuildFS(fsys, "main.cl"))
		refusal, ok := errors.AsType[*cl.BuildError](err)
		if !ok || refusal.Device != f.device || len(refusal.Diagnostics) == 0 {
			f.Fatalf("got %#v: %[1]v", err)
		}
		if d := refusal.Diagnostics[0]; d.File != "main.cl" || d.Line != 6 || d.Column != 8 || d.Warning || !strings.Contains(d.Message, "absent") {
			f.Errorf("got %+v from\n%s", d, refusal.Log)
		}
		checkError(f, errorOf(f.c.Build("#warning no\nkernel void k(void) {}", cl.WarningsAsErrors())), nil, "no")
	})
}

func TestBuildInBackground(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		good := must(f.c.Build("kernel void k(global int *p) { *p = 7; }", cl.InBackground()))(f)
		bad := must(f.c.Build("kernel void k(void) { absent; }", cl.InBackground()))(f)
		out := []int32{0}
		f.run(good.Call("k", cl.Global(1), out))
		equal(f, out[0], 7)
		check(f, good.Wait(f.Context()))
		checkError(f, bad.Wait(f.Context()), nil, "absent")
		f.fails(bad.Call("k", cl.Global(1)), nil, "absent")
	})
}

func TestWrongBinariesAreRefused(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		data := must(f.program().MarshalBinary())(f)
		changed := slices.Clone(data)
		changed[len(data)/2] ^= 1
		for _, wrong := range [][]byte{nil, data[:len(data)-1], changed, []byte(source)} {
			checkError(f, errorOf(f.c.BuildBinary(wrong)), cl.ErrInvalidBinary, "damaged")
		}
		if cpu := onCPU(f.T); cpu.device != f.device {
			checkError(f, errorOf(cpu.c.BuildBinary(data)), cl.ErrInvalidBinary, "not saved for Trefoil")
		}
	})
}
