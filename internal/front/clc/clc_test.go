package clc_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

func compileSeparately(t testing.TB, source string, target options.Target) *ir.Module {
	t.Helper()
	m, log, err := clc.Source{Name: "test.cl", Text: source}.Compile(front.Request{Target: target, Separate: true})
	if err != nil {
		t.Fatal(log.Text)
	}
	return m
}

func variableV(t *testing.T, m *ir.Module) *ir.Global {
	t.Helper()
	i := slices.IndexFunc(m.Globals, func(g *ir.Global) bool { return g.Name == "v" })
	if i < 0 {
		t.Fatal("no variable v")
	}
	return m.Globals[i]
}

// staticData returns the initial bytes of the variable v.
func staticData(t *testing.T, source string) []byte {
	t.Helper()
	g := variableV(t, compileSeparately(t, source, fullTarget))
	return append(g.Init, make([]byte, g.Size-int64(len(g.Init)))...)
}

func TestStaticData(t *testing.T) {
	const prelude = "struct p { char x, y; }; union u { char c; short s; }; constant char t[] = {5, 6, 7};\n"
	for source, want := range map[string]string{
		`constant short v[] = {1, -2, [3] = 0x1234, 'a'};`:                                 "0100 feff 0000 3412 6100",
		`constant char v[2][3] = {1, 2, 3, 4};`:                                            "010203 040000",
		`constant char v[2][3] = {{1}, "ab"};`:                                             "010000 616200",
		`constant char v[2][2] = {[0][1] = 1, 2, [0][0] = 3};`:                             "0301 0200",
		`constant struct p v[] = {[1].y = 1, [1] = {2}, 3};`:                               "0000 0200 0300",
		`constant struct { char a; struct { char b, c; }; char d; } v = {.c = 1, 2};`:      "00 00 01 02",
		`constant union u v[] = {1, {.s = 0x203}, 4};`:                                     "0100 0302 0400",
		`constant union { struct p a; short s; } v = {.a.x = 1, .a.y = 2};`:                "0102",
		`constant union u v = {.s = 0x203, .c = 1};`:                                       "0100",
		`constant struct p a = {1, 2}; constant struct p v[] = {a, (struct p){3}};`:        "0102 0300",
		`constant char3 v[] = {(char3)(1, 2, 3), 4};`:                                      "01020300 04040400",
		`constant char4 v = -(char4)((char2)(1, 2).yx, 3, t[1]) << 1;`:                     "fcfefaf4",
		`constant char2 a = {1, 2}; constant char2 v = a > (char)1 ? a.yx : a;`:            "0101",
		`constant char2 v = (char2)(true);`:                                                "0101",
		`constant char2 v = true;`:                                                         "ffff",
		`constant uchar4 v = as_uchar4(1.0f);`:                                             "0000803f",
		`constant float v[] = {1 / 3.0f, -0.0f, 16777217, 0.1, INFINITY};`:                 "abaaaa3e 00000080 0000804b cdcccc3d 0000807f",
		`constant float v = 0x8000008000000001ul;`:                                         "0100005f",
		`constant double v = 0.1f;`:                                                        "000000a09999b93f",
		`constant char v[] = {-2.9f, 1e9f, -1e9f, NAN};`:                                   "fe7f8000",
		`constant char v[] = {t[0] > 5 ? 1 : 2, t[0] <= 5.0f ? 3 : 4, t[1] && !t[2], {}};`: "02030000",
		`constant char2 v = (char2)(-1, 0) ? (char2)(1, 2) : (char2)(3, 4);`:               "0104",
		`constant bool v[] = {0.5f, 256, 0};`:                                              "010100",
		`constant char v = &t[2] - t + (long)&((struct p *)0)->y;`:                         "03",
	} {
		if got := hex.EncodeToString(staticData(t, prelude+source)); got != strings.ReplaceAll(want, " ", "") {
			t.Errorf("%s\ngot %s, want %s", source, got, want)
		}
	}
}

func TestStaticPointers(t *testing.T) {
	m := compileSeparately(t, `
		constant struct { int pad, a[4]; } s = {0};
		constant int *constant second = s.a + 1;
		constant void *constant v[] = {0, &s.a[3], second + 1, "text" + 2, [1] = &s};`, fullTarget)
	var got []string
	for _, r := range variableV(t, m).Relocs {
		target := m.Globals[r.Global]
		got = append(got, fmt.Sprintf("%d: byte %d of %d", r.Offset, r.Addend, target.Size))
	}
	slices.Sort(got)
	if diff := cmp.Diff([]string{"16: byte 12 of 20", "24: byte 2 of 5", "8: byte 0 of 20"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestStaticCopiesKeepPointers(t *testing.T) {
	m := compileSeparately(t, `
		constant struct link { long n; constant char *text; } links[] = {{1, "a"}, {2, "four" + 1}};
		constant struct { constant char *text; struct link copy; } v = {links[1].text, links[1]};`, fullTarget)
	v := variableV(t, m)
	text := slices.IndexFunc(m.Globals, func(g *ir.Global) bool { return string(g.Init) == "four\x00" })
	want := []ir.Reloc{{Offset: 0, Global: text, Addend: 1}, {Offset: 16, Global: text, Addend: 1}}
	if !slices.Equal(v.Relocs, want) || v.Init[8] != 2 {
		t.Errorf("got %v in %x, want %v", v.Relocs, v.Init, want)
	}
}

// TestSymbols pins the names that stored program binaries refer to.
func TestSymbols(t *testing.T) {
	for call, want := range map[string]string{
		"fmin(x, 1)":               "fmin(float,float)",
		"sin((float4)x)":           "sin(float)",
		"vload4(1, p)":             "vload4(ulong,const generic uint*)",
		"atomic_add(p, 1)":         "atomic_add(volatile generic uint*,uint)",
		"get_image_width(image)":   "get_image_width(read_only image2d_t)",
		"own((size_t)1, p)":        "own(ulong,global uint*)",
		"__builtin_fabsf(x)":       "fabs(float)",
		"((float)cos(x), (void)0)": "cos(float)",
	} {
		m := compileSeparately(t, `void own(size_t, global uint *) __attribute__((overloadable)); float cos(float);
			kernel void k(float x, global uint *p, image2d_t image) { `+call+`; }`, fullTarget)
		if m.FuncNamed(want) < 0 {
			t.Errorf("%s does not call %s:\n%s", call, want, m)
		}
	}
}

func TestRelaxedMathsChoosesFasterBuiltins(t *testing.T) {
	const source = "kernel void k(global float4 *f, global double *d) { *f = floor(sin(*f)); *d = sin(*d); }"
	for flags, want := range map[string][]string{
		"":                              {"floor(float)", "k", "sin(double)", "sin(float)"},
		"-cl-unsafe-math-optimizations": {"__relaxed_sin(float)", "floor(float)", "k", "sin(double)"},
	} {
		m, _, err := program{options: flags, source: source}.compile(t, fullTarget)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range m.Funcs {
			got = append(got, f.Name)
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%q: functions are %v, want %v", flags, got, want)
		}
	}
}

func TestSmallTarget(t *testing.T) {
	small := options.Target{AddressBits: 32}
	linkAndVerify(t, compileSeparately(t, `
		_Static_assert(sizeof(size_t) == 4 && sizeof(void *) == 4 && sizeof(get_global_id(0)) == 4, "");
		_Static_assert(sizeof(event_t) == sizeof(long), "an event is stored as an i64 on every target");
		_Static_assert(sizeof(1.0) == 4 && sizeof(sqrt(2)) == 4, "");
		kernel void k(global float *p) { vstore2(vload2(get_global_id(0), p) * 0.5, p - p, p); }`, small))
	for source, want := range map[string]string{
		"void f(double2 x);":           "requires cl_khr_fp64",
		"void f(image2d_t x);":         "requires a device with image support",
		"typedef char huge[1L << 32];": "array is too large",
		"global int x;":                "must reside in constant address space",
	} {
		_, _, err := program{options: "-cl-std=CL3.0", source: source}.compile(t, small)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestLog(t *testing.T) {
	_, log, err := program{source: "kernel void k(global int *p) {\n  const int c = 1;\n  c = *p\n}\n"}.compile(t, fullTarget)
	want := `test.cl:3:9: error: expected ';' after expression
  c = *p
        ^
test.cl:3:5: error: cannot assign to variable 'c' with const-qualified type 'const __private int'
  c = *p
    ^
test.cl:2:13: note: variable 'c' declared const here
  const int c = 1;
            ^
`
	if diff := cmp.Diff(want, log.Text); diff != "" {
		t.Error(diff)
	}
	if want := "test.cl:3:9: expected ';' after expression"; err == nil || err.Error() != want {
		t.Errorf("error is %v, want %s", err, want)
	}
}

type panickingFS struct{}

func (panickingFS) Open(string) (fs.File, error) { panic("out of order") }

func TestPanicBecomesError(t *testing.T) {
	_, _, err := clc.Source{Text: `#include "a.h"`, FS: panickingFS{}}.Compile(front.Request{Target: fullTarget})
	if want := "internal compiler error in the preprocessor: out of order"; err == nil || err.Error() != want {
		t.Errorf("error is %v, want %s", err, want)
	}
}

func TestLimits(t *testing.T) {
	around := func(before, open, middle, closing, after string) func(int) string {
		return func(n int) string {
			return "kernel void k(global int *p, int z) {" + before + strings.Repeat(open, n) + middle + strings.Repeat(closing, n) + after + "}"
		}
	}
	for name, c := range map[string]struct {
		source func(int) string
		limit  int
	}{
		"parentheses":  {around("*p = ", "(", "z", ")", ";"), syntax.MaxNesting},
		"blocks":       {around("", "{", "*p = z;", "}", ""), syntax.MaxNesting},
		"prefixes":     {around("*p = ", "~", "z", "", ";"), syntax.MaxNesting},
		"assignments":  {around("", "z = ", "1", "", ";"), syntax.MaxNesting},
		"conditionals": {around("*p = ", "z ? 1 : ", "z", "", ";"), syntax.MaxChain},
		"else if":      {around("", "if (*p) z++; else ", ";", "", ""), syntax.MaxChain},
		"braces":       {around("int x = ", "{", "1", "}", ";"), syntax.MaxNesting},
		"declarators":  {around("int ", "(", "x", ")", ";"), syntax.MaxNesting},
		"typeof":       {around("", "typeof(", "int", ")", " x;"), syntax.MaxNesting},
		"sum":          {around("*p = ", "z + ", "z", "", ";"), syntax.MaxOperators},
		"sum of sums": {func(n int) string {
			return around("*p = (", "z + ", "z)", " + z", ";")(n / 2)
		}, syntax.MaxOperators},
		"swizzles":    {around("*p = ((int2)z)", ".yx", ".x", "", ";"), syntax.MaxOperators},
		"pointers":    {around("int ", "*", "x", "", ";"), types.MaxTypeNesting},
		"records":     {around("", "struct {", "int x;", "} x;", ""), types.MaxTypeNesting},
		"static data": {func(n int) string { return fmt.Sprintf("constant char v[] = {[%d] = 1};", n) }, types.MaxStaticData},
	} {
		t.Run(name, func(t *testing.T) {
			if _, _, err := (program{source: c.source(c.limit - 8)}).compile(t, fullTarget); err != nil {
				t.Errorf("under the limit: %v", err)
			}
			if _, _, err := (program{source: c.source(2 * c.limit)}).compile(t, fullTarget); err == nil || !strings.Contains(err.Error(), "limit of") {
				t.Errorf("over the limit: %v", err)
			}
		})
	}
}

// Generators write tables in any order, and sums of very many products.
func TestLargeGeneratedCodeIsWithinTheLimits(t *testing.T) {
	const n = 20_000
	var table strings.Builder
	for i := range n {
		fmt.Fprintf(&table, "[%d] = {%[1]d},", i*7919%n)
	}
	data := staticData(t, "constant ushort v[][2] = {[0 ... 19999] = {1, 1}, "+table.String()+"};")
	for i := range n {
		if got := binary.LittleEndian.Uint32(data[4*i:]); got != uint32(i) {
			t.Fatalf("row %d is %#x", i, got)
		}
	}
	sum := "kernel void k(global int *p, int z) { *p = z" + strings.Repeat(" + z * z * p[1]", syntax.MaxOperators/2) + "; }"
	if _, _, err := (program{source: sum}).compile(t, fullTarget); err != nil {
		t.Error(err)
	}
}

func TestEffortIsLimited(t *testing.T) {
	repeat := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i*7919%n)
		}
		return text.String()
	}
	for want, source := range map[string]string{
		"strings":           `constant char s[] = "` + strings.Repeat("x", 7<<20) + `";`,
		"initialised again": "constant int v[][1 << 26] = {" + strings.Repeat("[0] = {1, [(1 << 26) - 1] = 1},", 8) + "};",
		"range designators": "constant char v[] = {[0 ... 1 << 23] = 1};",
		"overloads":         repeat(6000, "void f(int (*)[%d]) __attribute__((overloadable));"),
	} {
		_, _, err := program{source: source}.compile(t, fullTarget)
		if err == nil || !strings.Contains(err.Error(), want+" take more than the limit") {
			t.Errorf("%s: error is %v", want, err)
		}
	}
}

// BenchmarkCompile shows how the cost grows: the rate should not fall with the size.
func BenchmarkCompile(b *testing.B) {
	for _, statements := range []int{10, 1000, 100_000} {
		source := "kernel void k(global float4 *p, int n) { size_t i = get_global_id(0);\n" +
			strings.Repeat("if (i < n) p[i].xy = fmax(p[i + 1].zw * 2.0f, (float2)(n, 1));\n", statements) + "}"
		b.Run(fmt.Sprint(statements), func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				compileSeparately(b, source, fullTarget)
			}
		})
	}
}

func TestHasAttributeAgreesWithTheChecker(t *testing.T) {
	for attribute, known := range map[string]bool{
		"aligned(8)": true, "__noinline__": true, "const": true, "noreturn": true, `visibility("default")`: true,
		"_noinline": false, "__noinline": false, "____noinline____": false, "elementwise": false, "weak": true, "sparkly": false,
	} {
		name, _, _ := strings.Cut(attribute, "(")
		text := fmt.Sprintf("#if __has_attribute(%s)\n#warning has it\n#endif\n__attribute__((%s)) void f(void) {}", name, attribute)
		_, log, err := clc.Source{Text: text}.Compile(front.Request{Target: fullTarget})
		if err != nil || strings.Contains(log.Text, "has it") != known || strings.Contains(log.Text, "unknown attribute") == known {
			t.Errorf("%s: known should be %v, but the log is:\n%s", attribute, known, log.Text)
		}
	}
}
