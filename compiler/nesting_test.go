//go:build tools

package compiler_test

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/compiler"
)

// nest repeats the text before and after an innermost statement, with the level for each @.
type nest struct{ before, after string }

func (n nest) around(depth int, innermost string) string {
	var before, after strings.Builder
	for level := range depth {
		before.WriteString(strings.ReplaceAll(n.before, "@", strconv.Itoa(level)))
		after.WriteString(strings.ReplaceAll(n.after, "@", strconv.Itoa(depth-1-level)))
	}
	return before.String() + innermost + after.String()
}

const nestingKernel = `%s
kernel void k(global uint *out, global const uint *in) {
	local uint box[8];
	uint i = get_global_id(0), x = in[i], r = i;
	%s
	out[i] += r;
}`

// Each level holds a store, so that it stays a branch. Work-items leave at different levels.
func deepKernels(depth int) map[string]string {
	calls := "uint f0(global uint *p, uint x) { return *p += x; }\n"
	for level := range depth {
		calls += fmt.Sprintf("uint f%d(global uint *p, uint x) { if (x == %d) return ++*p; uint r = f%[2]d(p, x); if (r & 1) return r; return *p ^= r; }\n", level+1, level)
	}
	kernels := map[string]string{"calls": fmt.Sprintf(nestingKernel, calls, fmt.Sprintf("r = f%d(out + i, x);", depth))}
	for name, body := range map[string]string{
		"ifs":      nest{"if (x > @) { uchar c@ = r += @; bool b@ = r & 2; float f@ = r & 63;", "r += b@ ? c@ : f@; } else out[i] = @;"}.around(depth, "r *= 3;"),
		"else ifs": nest{"if (x == @) out[i] = @; else ", ""}.around(depth, "r = 5;"),
		"returns":  nest{"if (x == @) { out[i] = r; return; } r = 3 * r + x;", ""}.around(depth, ""),
		"continues": "for (uint k = 0; k < x % 4; k++) {" +
			nest{"if (x + k == @) { out[i] ^= r; continue; } r = 3 * r + k;", ""}.around(depth, "") + "}",
		"loops":    nest{"for (uint k@ = 0; k@ < 1 + (x == @); k@++) { if (x + 3 == @) break;", "r = 3 * r + k@; }"}.around(depth, "if (x == 118) { out[i] = r; return; }"),
		"switches": nest{"switch (x - @) { case 0: out[i] = r; break; case 1: r++; default: r *= 3;", "r += @; }"}.around(depth, ""),
		"barriers": nest{"if (in[31] > @) { r += @;", "r *= 3; } else out[i] = @;"}.around(depth, `for (uint k = 0; k < in[1]; k++) {
			box[i % 8] = r; barrier(CLK_LOCAL_MEM_FENCE); r += box[7 - i % 8]; barrier(CLK_LOCAL_MEM_FENCE); }`),
	} {
		kernels[name] = fmt.Sprintf(nestingKernel, "", body)
	}
	return kernels
}

// Lavapipe goes wrong past 80 levels.
func testNesting(t *testing.T, h *host) {
	newArgs := func() []hostArg {
		args := randomArgs(128, 128)
		for i := range uint32(32) {
			binary.LittleEndian.PutUint32(args[1].data[4*i:], 4*i+i%3)
		}
		return args
	}
	for name, text := range deepKernels(*nestingDepth) {
		got, want := newArgs(), newArgs()
		h.run(compileValid(t, text, "-physical-storage-buffers -arch=spirv64"), "k", smallLaunch, got)
		onCPU(t, text, "", "k", smallLaunch, want)
		if !sameData(got, want) {
			t.Errorf("%s gives\n%x, and the CPU\n%x", name, got[0].data, want[0].data)
		}
	}
}

func TestNestingPastWhatSPIRVAllows(t *testing.T) {
	body := nest{"if (x > @) if (r++ != x) ", ""}.around(520, "out[i] = 1;")
	compileValid(t, fmt.Sprintf(nestingKernel, "", body), "")
}

func TestLimitsAreErrors(t *testing.T) {
	barriers := nest{"for (uint k@ = 0; k@ < x; k@++) {", "}"}.around(90, "barrier(CLK_LOCAL_MEM_FENCE);")
	for _, test := range []struct{ text, flag, want string }{
		{fmt.Sprintf(nestingKernel, "", barriers), "-w", "loops that hold a barrier nest"},
		{"kernel void " + strings.Repeat("k", 300_000) + "() {}", "-w", "limit of 65535 words"},
		{"typedef struct { int x[20000]; } S; kernel void k(global int *p, S s) { *p = s.x[1]; }", "-max-pushconstant-size=100000", "limit of 16383 words"},
	} {
		if _, err := compiler.Compile(compiler.Source{Text: test.text}, test.flag); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %.200v, want %q", err, test.want)
		}
	}
}
