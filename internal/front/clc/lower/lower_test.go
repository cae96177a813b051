package lower_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/builtins"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/interp"
	"github.com/trefoil/trefoil/internal/runtime/printf"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// compilation is a source with all that is needed to compile it.
type compilation struct {
	clc.Source
	front.Request
}

func (c compilation) run() (*ir.Module, front.Log, error) { return c.Compile(c.Request) }

func input(t testing.TB, name, text, optionText string) compilation {
	t.Helper()
	parsed, err := options.Parse(optionText)
	if err != nil {
		t.Fatal(err)
	}
	return compilation{clc.Source{Name: name, Text: text}, front.Request{Options: parsed, Target: options.Target{
		AddressBits: 64, Images: true, Extensions: []string{"cl_khr_fp64"},
		Features: []string{"__opencl_c_fp64", "__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables"},
	}}}
}

func compileInput(t testing.TB, in compilation) *ir.Module {
	t.Helper()
	m, log, err := in.run()
	if err != nil {
		t.Fatalf("%s\n%s", log.Text, in.Text)
	}
	if err := ir.Verify(m); err != nil {
		t.Fatal(err)
	}
	return m
}

func compile(t testing.TB, name, text, optionText string) *ir.Module {
	t.Helper()
	return compileInput(t, input(t, name, text, optionText))
}

// The memory of a launch: the kernel's out buffer, the printf buffer, then the program's data.
const (
	outBytes    = 1024
	printfBytes = 256
	memoryAlign = 128
)

// launch interprets one work-item of kernel(global int *out, int zero), and
// returns out and what was printed.
func launch(t *testing.T, m *ir.Module, kernel string) (out [outBytes / 4]uint32, printed string) {
	t.Helper()
	index := m.FuncNamed(kernel)
	data, local := m.ProgramData(), m.LocalData(index)
	memory := make([]byte, outBytes+printfBytes+data.Size+memoryAlign)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&memory[0])
	start := uint64(uintptr(unsafe.Pointer(&memory[0])))
	memory, start = memory[-start%memoryAlign:], start+-start%memoryAlign

	buffer, programData, dataStart := memory[outBytes:][:printfBytes], memory[outBytes+printfBytes:], start+outBytes+printfBytes
	printf.Reset(buffer)
	m.Initialise(data, programData, dataStart)
	l := &interp.Launch{
		Module: m, Kernel: index, Args: [][]byte{binary.LittleEndian.AppendUint64(nil, start), make([]byte, 4)},
		LocalSize: local.Size, Dims: 1, Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}, PrintfBuffer: start + outBytes,
	}
	for i, offset := range data.Offsets {
		if offset >= 0 {
			l.GlobalAddr = append(l.GlobalAddr, dataStart+uint64(offset))
		} else {
			l.GlobalAddr = append(l.GlobalAddr, uint64(local.Offsets[i]))
		}
	}
	if err := interp.NewMachine().RunGroup(l, [3]uint64{}); err != nil {
		t.Fatal(err)
	}
	if _, err := binary.Decode(memory, binary.LittleEndian, &out); err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	err := printf.Write(&text, buffer, func(address uint64) (string, bool) { return printf.StringAt(programData, address-dataStart) })
	if err != nil {
		text.WriteString(" and a loss")
	}
	return out, text.String()
}

func eachFile(t *testing.T, pattern string, test func(t *testing.T, path, text string)) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, filepath.ToSlash(path), string(text)) })
	}
}

func TestSelfCheckingKernels(t *testing.T) {
	eachFile(t, "testdata/run/*.cl", func(t *testing.T, path, text string) {
		for _, optionText := range []string{"", "-cl-opt-disable", "-cl-std=CL3.0"} {
			m := compile(t, path, text, optionText)
			if err := builtins.Link(m, nil); err != nil {
				t.Fatal(err)
			}
			for _, f := range m.Funcs {
				if f.Kernel == nil || f.Kernel.Params[1].Name != "zero" {
					continue
				}
				if out, _ := launch(t, m, f.Name); out[0] != 0 || out[1] == 0 {
					t.Errorf("%s:%d: %s fails with %q, having made %d checks", path, out[0], f.Name, optionText, out[1])
				}
			}
			narrow := input(t, path, text, optionText)
			narrow.Target.AddressBits = 32
			compileInput(t, narrow)
		}
	})
}

func TestGolden(t *testing.T) {
	eachFile(t, "testdata/golden/*.cl", func(t *testing.T, path, text string) {
		got, golden := compile(t, path, text, "").String(), strings.TrimSuffix(path, ".cl")+".ir"
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(golden)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestMathFlags(t *testing.T) {
	for optionText, want := range map[string]ir.Flags{
		"":                      ir.FlagContract,
		"-cl-finite-math-only":  ir.FlagContract | ir.FlagFinite,
		"-cl-no-signed-zeros":   ir.FlagContract | ir.FlagNoSignedZero,
		"-cl-fast-relaxed-math": ir.FlagContract | ir.FlagFinite | ir.FlagNoSignedZero | ir.FlagReassociate,
	} {
		var got ir.Flags
		compile(t, "k.cl", "kernel void k(global float *p) { *p += p[1]; }", optionText).Walk(0, func(in *ir.Inst) { got |= in.Flags })
		if got != want {
			t.Errorf("%q gives the flags %b, want %b", optionText, got, want)
		}
	}
}

func TestOnlyTermsOfASumMayFuse(t *testing.T) {
	for _, c := range []struct {
		body, options string
		want          bool
	}{
		{"*p = a * b + c;", "", true},
		{"*p = c - (a * b);", "", true},
		{"*p = -(a * b) + c;", "", true},
		{"*p -= a * b;", "", true},
		{"*p /= a * b;", "", false},
		{"float t = a * b; *p = t + c;", "", false},
		{"*p = (a = a * b) + c;", "", false},
		{"a *= b; *p = a + c;", "", false},
		{"a *= b; *p = a + c;", "-cl-unsafe-math-optimizations", true},
	} {
		got, text := false, "kernel void k(global float *p, float a, float b, float c) {"+c.body+"}"
		compile(t, "k.cl", text, c.options).Walk(0, func(in *ir.Inst) {
			got = got || in.Op == ir.OpFMul && in.Flags&ir.FlagContract != 0
		})
		if got != c.want {
			t.Errorf("%s with %q: the product may fuse: %t, want %t", c.body, c.options, got, c.want)
		}
	}
}

func TestPrintf(t *testing.T) {
	out, printed := launch(t, compile(t, "k.cl", `kernel void k(global int *out, int zero) {
		out[0] = printf("%d %s %.1f %v3hd|", (char)-3, zero ? "a" : "b", 1.5f, (short3)(1, 2, 3));
		for (int i = 1; i < 9; i++) out[i] = printf("%lu", (ulong)i);
	}`, ""), "k")
	if want := "-3 b 1.5 1,2,3|12345 and a loss"; printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
	const full = 1<<32 - 1
	if diff := cmp.Diff([]uint32{0, 0, 0, 0, 0, 0, full, full, full}, out[:9]); diff != "" {
		t.Error(diff)
	}
}

func TestGenericPointers(t *testing.T) {
	out, _ := launch(t, compile(t, "k.cl", `global int counter = 5;
	int where(int *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }
	kernel void k(global int *out, int zero) {
		local int shared;
		out[0] = where(out), out[1] = where(&shared), out[2] = where(&zero);
		int *p = zero ? (int *)&zero : &counter;
		out[3] = ++*p;
	}`, "-cl-std=CL3.0"), "k")
	if diff := cmp.Diff([]uint32{1, 2, 4, 6}, out[:4]); diff != "" {
		t.Error(diff)
	}
}

func TestKernelDescription(t *testing.T) {
	m := compile(t, "k.cl", `typedef struct { char c; float2 v[3]; } S;
	__attribute__((reqd_work_group_size(4, 2, 1)))
	kernel void k(constant unsigned *a, volatile local void *restrict b, S s, write_only image2d_t i, sampler_t p) {}`, "")
	float2 := &ir.Layout{Name: "float2", Size: 8, Align: 8, Scalar: "float", Len: 2}
	want := &ir.Kernel{
		RequiredSize: [3]int{4, 2, 1}, Attributes: "reqd_work_group_size(4,2,1)", UniformGroups: true,
		Params: []ir.KernelParam{
			{Name: "a", TypeName: "uint*", Kind: ir.ParamBuffer, Const: true, Layout: &ir.Layout{Name: "uint", Size: 4, Align: 4, Scalar: "uint", Len: 1}},
			{Name: "b", TypeName: "void*", Kind: ir.ParamLocal, Volatile: true, Restrict: true},
			{Name: "s", TypeName: "S", Kind: ir.ParamStruct, Layout: &ir.Layout{Name: "S", Size: 32, Align: 8, Fields: []ir.Field{
				{Name: "c", Layout: &ir.Layout{Name: "char", Size: 1, Align: 1, Scalar: "char", Len: 1}},
				{Name: "v", Offset: 8, Layout: &ir.Layout{Name: "float2[3]", Size: 24, Align: 8, Len: 3, Elem: float2}},
			}}},
			{Name: "i", TypeName: "image2d_t", Kind: ir.ParamImage, Access: ir.WriteOnly, Image: ir.Image2D},
			{Name: "p", TypeName: "sampler_t", Kind: ir.ParamSampler},
		},
	}
	if diff := cmp.Diff(want, m.Funcs[0].Kernel); diff != "" {
		t.Error(diff)
	}
}

func TestEmptyStructArgumentHasALayout(t *testing.T) {
	m := compile(t, "k.cl", "typedef struct {} Empty; kernel void k(Empty e) {}", "")
	if diff := cmp.Diff(&ir.Layout{Name: "Empty", Align: 1}, m.Funcs[0].Kernel.Params[0].Layout); diff != "" {
		t.Error(diff)
	}
}

func TestSeparateUnitsLink(t *testing.T) {
	var modules []*ir.Module
	for _, text := range []string{
		`typedef struct { int x; } S;
		extern constant int base; kernel void put(global int *out, S s); static int own(void) { return 1; }
		kernel void k(global int *out, int zero) { put(out, (S){base + own()}); }`,
		`typedef struct { int x; } S;
		constant int base = 40; static int own(void) { return 100; }
		kernel void put(global int *out, S s) { *out = s.x + own(); }`,
	} {
		in := input(t, "k.cl", text, "")
		in.Separate = true
		modules = append(modules, compileInput(t, in))
	}
	m, err := ir.Link(modules...)
	if err != nil {
		t.Fatal(err)
	}
	if out, _ := launch(t, m, "k"); out[0] != 141 {
		t.Errorf("got %d, want 141", out[0])
	}
}

func TestUnitsMayEachDefine(t *testing.T) {
	const overload = " __attribute__((overloadable)) int "
	// In each case g, of the first unit, must see 1 and the kernel 20.
	for _, c := range []struct{ first, second, use string }{
		{"inline int f(void) { return 1; }", "inline int f(void) { return 20; }", "f()"},
		{"inline int f(void) { return 1; }", "int f(void) { return 20; }", "f()"},
		{"inline int f(char c) { return 1; }", "inline int f(float x) { return 20; }", "f(0)"},
		{"__attribute__((internal_linkage)) int f(void) { return 1; }", "int f(void) { return 20; }", "f()"},
		{"__attribute__((internal_linkage)) constant int c = 1;", "constant int c = 20;", "c"},
		{"__attribute__((selectany)) constant int c[] = {1, 20}; enum { I };", "__attribute__((selectany)) constant int c[] = {1, 20}; enum { I = 1 };", "c[I]"},
		{
			"typedef struct { int a; } A;" + overload + "f(A *a) { return 1; } typedef A T;",
			"typedef struct { int a; } B;" + overload + "f(B *b) { return 20; } typedef struct { int a; } C;" + overload + "f(C *c) { return 300; } typedef B T;",
			"f((T *)0)",
		},
	} {
		const header = "constant sampler_t s = CLK_FILTER_NEAREST; int g(void);"
		var modules []*ir.Module
		for _, text := range []string{
			c.first + "int g(void) { return " + c.use + "; }",
			c.second + "kernel void k(global int *out, int zero) { *out = g() + " + c.use + "; }",
		} {
			in := input(t, "k.cl", header+text, "")
			in.Separate = true
			modules = append(modules, compileInput(t, in))
		}
		// The second link is that of a library into a program.
		m, err := ir.Link(modules...)
		if err == nil {
			m, err = ir.Link(m)
		}
		if err != nil {
			t.Errorf("%s: %v", c.first, err)
		} else if out, _ := launch(t, m, "k"); out[0] != 21 {
			t.Errorf("%s: got %d, want 21", c.first, out[0])
		}
	}
}

func TestDeadCodeNeedsNoDefinitions(t *testing.T) {
	const text = `typedef struct { int x; } S;
		int missing(void); static int own(void); S make(void); kernel void other(S s);
		extern constant int absent; extern constant S record;
		enum { OFF }; constant int debug = 0; constant float scale = 0.0f;
		void trace(void) { missing(); }
		kernel void k(global int *out, int zero) {
			int verbose = 0;
			if (0) missing();
			if (1) *out = 1; else own();
			if (OFF) trace();
			if (debug || verbose || scale > 1) *out = absent;
			if (zero && sizeof(int) == 2) other(make());
			while (0) missing();
			switch (2) { case 1: missing(); break; case 2: *out += 2; break; default: own(); }
			S s = 0 ? record : 0 ? make() : (S){4};
			*out += s.x + (0 && missing()) + (1 ? 8 : own());
			return;
			missing();
		}`
	for _, flags := range []string{"", "-cl-opt-disable"} {
		for _, separate := range []bool{false, true} {
			in := input(t, "k.cl", text, flags)
			in.Separate = separate
			m := compileInput(t, in)
			if undefined := m.Undefined(); undefined != nil {
				t.Fatalf("%q, separate %v: %v are needed", flags, separate, undefined)
			}
			if out, _ := launch(t, m, "k"); out[0] != 15 {
				t.Errorf("%q, separate %v: got %d, want 15", flags, separate, out[0])
			}
		}
	}
}

// The checker refuses other such jumps. This one starts in the value of the same statement expression.
func TestJumpIntoExpression(t *testing.T) {
	_, _, err := input(t, "k.cl", "kernel void k(global int *out) { *out = ({ in: ; *out ? ({ goto in; 1; }) : 2; }); }", "").run()
	if err == nil || !strings.Contains(err.Error(), "statement expression") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkCompile shows that ten times the statements take ten times as long.
func BenchmarkCompile(b *testing.B) {
	for _, c := range []struct{ name, before, each, after string }{
		{"straight", "", "x = x * 3 + out[%d];\n", ""},
		{"switch", "switch (x) {", "case %d: x += 3; break;\n", "}"},
		{"goto", "", "if (x & 1) goto l%[1]d; x += 3; l%[1]d:;\n", ""},
	} {
		for _, statements := range []int{2000, 20000} {
			var text strings.Builder
			for i := range statements {
				fmt.Fprintf(&text, c.each, i)
			}
			in := input(b, "k.cl", "kernel void k(global int *out, int x) {"+c.before+text.String()+c.after+"*out = x; }", "")
			b.Run(fmt.Sprint(c.name, statements), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, _, err := in.run(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
