package preprocess

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

var testFiles = fstest.MapFS{
	"a.h":           {Data: []byte("from_a")},
	"once.h":        {Data: []byte("#pragma once\nonce")},
	"guard.h":       {Data: []byte("// comment\n#ifndef G\n#define G\nguarded\n#endif\n")},
	"after.h":       {Data: []byte("#ifndef A\n#define A\n#endif\nafter")},
	"else.h":        {Data: []byte("#ifndef E\n#define E\nfirst\n#else\nsecond\n#endif")},
	"self.h":        {Data: []byte(`#include "self.h"`)},
	"bad.h":         {Data: []byte("\n@")},
	"open.h":        {Data: []byte("#if 1\n")},
	"my dir/in.h":   {Data: []byte("\xef\xbb\xbf#include \"a.h\"\r\n")},
	"my dir/a.h":    {Data: []byte("beside")},
	"shadowed.h":    {Data: []byte("from_file")},
	"sub/file.h":    {},
	"it's.h":        {Data: []byte("__FILE_NAME__ __BASE_FILE__ __INCLUDE_LEVEL__")},
	"my dir/next.h": {Data: []byte("#if __has_include_next(<next.h>)\nouter\n#include_next \"next.h\"\n#endif")},
	"next.h":        {Data: []byte("#if !__has_include_next(<next.h>)\ninner\n#endif")},
	"quiet.h":       {Data: []byte(`#pragma GCC diagnostic ignored "-W#warnings"`)},
	"warns.h":       {Data: []byte("#warning")},
}

func testConfig(t testing.TB, optionText string) Config {
	t.Helper()
	parsed, err := options.Parse(optionText)
	if err != nil {
		t.Fatal(err)
	}
	return Config{
		Options:     parsed,
		Target:      &options.Target{AddressBits: 64, Extensions: []string{"cl_khr_fp64"}, Features: []string{"__opencl_c_fp64"}},
		Headers:     map[string]string{"shadowed.h": "embedded", "lib/x.h": `#include "y.h"`, "./lib//y.h": "y"},
		FS:          testFiles,
		Names:       token.NewNames(nil),
		Diagnostics: &source.Diagnostics{Files: &source.Set{}},
	}
}

// spell runs the preprocessor and returns its tokens, separated by spaces.
func spell(text string, config Config) string {
	tokens := Run("k.cl", text, config).Tokens
	var words []string
	for _, t := range tokens[:len(tokens)-1] {
		words = append(words, config.Names.Spelling(t))
	}
	return strings.Join(words, " ")
}

func expect(t *testing.T, optionText, text, want string) {
	t.Helper()
	config := testConfig(t, optionText)
	if got := spell(text, config); got != want || config.Diagnostics.String() != "" {
		t.Errorf("%q\n got %s\nwant %s\n%s", text, got, want, config.Diagnostics)
	}
}

func TestTokens(t *testing.T) {
	for _, c := range [][2]string{
		{"a+++b-->c...d..e", "a ++ + b -- > c ... d . . e"},
		{"<<=>>=<=>===!=&&||&=|=^=%=*=/=->", "<<= >>= <= >= == != && || &= |= ^= %= *= /= ->"},
		{"1e+3f 0x1p-2 .5.x 1+2 0xe+1", "1e+3f 0x1p-2 .5.x 1 + 2 0xe+1"},
		{`"a\"//b" '\'' L"w"`, `"a\"//b" '\'' L"w"`},
		{"a/* x\n */b// c\nd", "a b d"},
		{"<::><%%>", "<: :> <% %>"},
		{"a??(1??) ??? ??/\nb", "a [ 1 ] ? ? ? b"},
		{"ab\\\ncd +\\\r\n= // x\\\ny\nz\\ \nz", "abcd += zz"},
		{"größe $x", "größe $x"},
		{"#define größe 1\ngr\\u00f6\\U000000dfe \\u00e9t", "1 ét"},
		{"\xef\xbb\xbf#define A 1\r\nA /* caf\xe9 */\x00", "1"},
		{"#define A 1\rA", "1"},
		{"\xff\xfea\x00+\x00", "a +"},
		{"\xfe\xff\x00a\x00+", "a +"},
		{"a\x00b;\x00\x00\x00\x00", "a b ;"},
	} {
		expect(t, "", c[0], c[1])
	}
}

func TestMacros(t *testing.T) {
	const str = "#define S(...) #__VA_ARGS__\n#define X(...) S(__VA_ARGS__)\n"
	for _, c := range [][2]string{
		{"#define A A B\n#define B A\nA B", "A A A B"},
		{"#define F(x) [x]\nF F(F(1)) F\n(2) F()", "F [ [ 1 ] ] [ 2 ] [ ]"},
		{"#define F() 1\n#define G (x)\nF() G", "1 ( x )"},
		{"#define F(a,b) b a\nF((1,2),3)", "3 ( 1 , 2 )"},
		{"#define F(a) a*G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G"},
		{"#define I(x) x\n#define R I(R\nR)", "R"},
		{"#define I(x) x\nI(I)(1)", "I ( 1 )"},
		{"#define C(a,b) a##b\nC(x,1) C(,y) C(z,) C(,) C(<,<=) C(1 2,3 4)", "x1 y z <<= 1 23 4"},
		{"#define C(a,b,c) 0 a##b##c\nC(1,,3) C(,,3) C(,,)", "0 13 0 3 0"},
		{"#define N 4\n#define C(a,b) a##b\n#define D(a,b) C(a,b)\nC(int,N) D(int,N)", "intN int4"},
		{"#define xy 7\n#define P x ## y\nP", "7"},
		{"#define H # ## #\n" + str + "X(a H b)", `"a ## b"`},
		{str + `S(  a  +"b\n"  '"', c ) S()`, `"a +\"b\\n\" '\"', c" ""`},
		{str + "#define E\n#define F(x) x\nX(a E+ F( b)F(c))", `"a + bc"`},
		{"#define P(f,...) p(f, ##__VA_ARGS__)\nP(1) P(1,2,3)", "p ( 1 ) p ( 1 , 2 , 3 )"},
		{"#define P(rest...) [rest]\nP() P(1,2)", "[ ] [ 1 , 2 ]"},
		{"#define E\n#define P(a,...) a __VA_OPT__((,) __VA_ARGS__);\nP(1) P(1,E) P(1,2)", "1 ; 1 ; 1 ( , ) 2 ;"},
		{"#define N 4\n#define P(a,...) __VA_OPT__(a)##f a##f\nP(N,1)", "4f Nf"},
		{"#define F(x) [x]\nF(\n#if 0\n1\n#else\n#define V 2\nV\n#endif\n)", "[ 2 ]"},
		{"#define A 1\n#define A  1\n#undef A\nA", "A"},
		{"#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"},
		{"#define L __LINE__\n\nL __FILE__ __COUNTER__ __COUNTER__", `3 "k.cl" 0 1`},
		{"#line 40 \"a\\\\b\"\n__LINE__ __FILE__\n#line 7\n\n__LINE__ __FILE__\n# 3 \"z\" 1\n__LINE__", `40 "a\\b" 8 "a\\b" 3`},
		{"#define A \\\n 1\n#\n__LINE__", "4"},
	} {
		expect(t, "", c[0], c[1])
	}
}

func TestConditions(t *testing.T) {
	for _, condition := range []string{
		"1+2*3 == 7", "-1 < 0", "-1 > 0u", "-7/2 == -3 && -7%2 == -1", "1 || 1/0", "!(0 && 1/0)", "(0 ? 1/0 : 2) == 2",
		"(1 ? -1 : 0u) > 0", "-8 >> 1 == -4", "1 << 62 > 0", "0xffffffffffffffff > 0", "010 == 8 && 0b11 == 3 && 1ULL",
		"(6&3|8^1) == 11", "~0 == -1", `'a' == 97 && '\377' < 0`, "2 >= 2 && 2 <= 2 && 1 != 2", "!unknown", "true && !false",
		"defined D && defined(D) && !defined U", "VIA", "defined __LINE__", "defined(cl_khr_fp64) && !defined cl_khr_fp16",
		`__has_include("a.h") && __has_include(<lib/x.h>) && !__has_include("sub")`, "__has_attribute(ext_vector_type) && __has_attribute(__packed__) && !__has_builtin(x)",
	} {
		expect(t, "-DD", "#define VIA defined(D)\n#if "+condition+"\nyes\n#else\nno\n#endif", "yes")
	}
	expect(t, "", "#if 0\n#if 1\na\n#else\nb\n#endif\n#bad don't\n/*\n#endif */\n#elif 1\nc\n#elif 1/0\nd\n#else\ne\n#endif", "c")
	expect(t, "", "#ifdef A\na\n#elifndef A\nb\n#endif", "b")
}

func TestPredefinedMacros(t *testing.T) {
	expect(t, "", "__OPENCL_C_VERSION__ CL_VERSION_1_1 CLK_RGBA CLK_FLOAT __opencl_c_fp64 __FAST_RELAXED_MATH__ HALF_MAX",
		"120 110 4277 4318 __opencl_c_fp64 __FAST_RELAXED_MATH__ HALF_MAX")
	expect(t, "-cl-std=CL3.0 -cl-fast-relaxed-math", "__OPENCL_C_VERSION__ __opencl_c_fp64 __FAST_RELAXED_MATH__ ATOMIC_VAR_INIT(2)", "300 1 1 ( 2 )")
	expect(t, "", "#define F(value) M_PI_F INT_MIN\nF(1)", "3.141592653589793238463f ( - 2147483647 - 1 )")
	expect(t, `-D A -DB=2 -D "F(x)=x + 1" -DE= -U NULL -DS=\"s\"`, "A B F(3) E NULL S", `1 2 3 + 1 NULL "s"`)
}

func TestIncludes(t *testing.T) {
	twice := func(name string) string { return strings.Repeat("#include \""+name+"\"\n", 2) }
	for _, c := range [][2]string{
		{twice("a.h") + "end", "from_a from_a end"},
		{twice("once.h") + twice("./once.h"), "once"},
		{twice("guard.h") + "#undef G\n" + twice("guard.h"), "guarded guarded"},
		{twice("after.h") + twice("else.h"), "after after first second"},
		{"#define H <in.h>\n#include H\n#include <a.h>", "beside beside"},
		{"#include <.//it's.h>\n#if __has_include(<.//it's.h>)\nyes\n#endif", `"it's.h" "k.cl" 1 yes`},
		{"#include <next.h>", "outer inner"},
		{"#import \"a.h\"\n#import \"a.h\"\n#include \"a.h\"", "from_a"},
		{"#include <shadowed.h>\n#include \"lib/x.h\"", "embedded y"},
	} {
		expect(t, `-I "my dir" -I "my dir/"`, c[0], c[1])
	}
}

func TestIncludeFromDisk(t *testing.T) {
	header := filepath.Join(t.TempDir(), "h.h")
	if err := os.WriteFile(header, []byte("disk"), 0o600); err != nil {
		t.Fatal(err)
	}
	config := testConfig(t, `-I "`+filepath.Dir(header)+`"`)
	config.FS = nil
	if got := spell("#include <h.h>\n#include \""+header+`"`, config); got != "disk disk" {
		t.Errorf("got %q\n%s", got, config.Diagnostics)
	}
}

func TestIncludeThroughLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(
		os.MkdirAll("real/deep", 0o700), os.Symlink("real/deep", "link"),
		os.WriteFile("real/deep/once.h", []byte("#pragma once\nonce\n#include \"../up.h\""), 0o600),
		os.WriteFile("real/up.h", []byte("right"), 0o600), os.WriteFile("up.h", []byte("wrong"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	config := testConfig(t, "")
	config.FS = nil
	if got := spell("#include <link/once.h>\n#include <real/deep/once.h>", config); got != "once right" {
		t.Errorf("got %q\n%s", got, config.Diagnostics)
	}
}

func TestQueries(t *testing.T) {
	expect(t, "-DA=packed", `__has_attribute(A) __has_extension(c_alignas) __has_feature(c_alignas) __has_warning("-Wall") __has_include`,
		"1 1 0 0 __has_include")
	expect(t, "", "#if defined as_uint4 && !defined as_uint5\nas_uint4(x)\n#endif", "as_uint4 ( x )")
}

func TestMacrosAboutTypes(t *testing.T) {
	expect(t, "", "__INT8_MAX__ __UINT16_MAX__ __UINT32_MAX__ __LONG_MAX__ __SIZE_MAX__ __SHRT_WIDTH__ __SIZEOF_SIZE_T__ __UINTPTR_TYPE__ __LP64__",
		"127 65535 4294967295U 9223372036854775807L 18446744073709551615UL 16 8 unsigned long 1")
}

func TestWarningsAsErrors(t *testing.T) {
	const redefine, ignore = "#define A 1\n#define A 2\n", "#pragma clang diagnostic ignored \"-Wmacro-redefined\"\n"
	for _, c := range []struct {
		options, text string
		fails         bool
	}{
		{"", "#pragma ivdep\n#pragma region a\n#pragma warning(disable: 1)\n#pragma OPENCL EXTENSION x : begin", false},
		{"", "#pragma OPENCL EXTENSION made_up : enable", true},
		{"", "#pragma message(\"m\")\n#pragma OPENCL EXTENSION cl_x : enable\n#define NULL ((void*)0)", false},
		{"", redefine, true},
		{"", ignore + redefine, false},
		{"", ignore + "#warning", true},
		{"", "#pragma GCC diagnostic push\n" + ignore + "#pragma GCC diagnostic pop\n" + redefine, true},
		{"", "#pragma clang diagnostic ignored \"-Weverything\"\n#include <warns.h>", false},
		{"", "#include <quiet.h>\n#warning", false},
		{"-Wno-macro-redefined -DA=3 -DA=4", redefine, false},
		{"-Wno-macro-redefined", "#pragma GCC diagnostic error \"-Wmacro-redefined\"\n" + redefine, true},
		{"", "#pragma GCC diagnostic warning \"-Wmacro-redefined\"\n" + redefine, false},
		{"-Wno-error=macro-redefined", redefine, false},
		{"-Wno-cpp", "#warning", false},
		{"-Wno-everything", "#pragma GCC diagnostic error \"-Wcpp\"\n#warning", true},
	} {
		config := testConfig(t, c.options)
		config.Diagnostics.WarningsAreErrors = true
		Run("k.cl", c.text, config)
		if config.Diagnostics.HasErrors() != c.fails {
			t.Errorf("%s %q gives\n%s", c.options, c.text, config.Diagnostics)
		}
	}
}

func TestPragmas(t *testing.T) {
	config := testConfig(t, "-DN=4")
	got := Run("k.cl", `#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma
a
#pragma unroll N * 2
#pragma unroll width
#define NO(x) _Pragma(#x)
b NO(nounroll) c
#pragma OPENCL FP_CONTRACT OFF
#pragma pack(2)
#pragma pack(push, N)
#pragma pack(pop)
#pragma pack()
#pragma pack(push, outer, 1)
#pragma pack(push, 8)
#pragma pack(pop, outer)
#pragma options align=packed
#pragma align=reset
#pragma clang loop vectorize(enable) unroll_count(N)
#pragma GCC unroll 2
#pragma clang fp reassociate(on) contract(off)`, config).Pragmas
	want := []token.Pragma{
		{Kind: token.PragmaUnroll, Before: 1, Count: 8},
		{Kind: token.PragmaUnroll, Before: 1},
		{Kind: token.PragmaUnroll, Before: 2, Count: 1},
		{Kind: token.PragmaContract, Before: 3},
		{Kind: token.PragmaPack, Before: 3, Count: 2},
		{Kind: token.PragmaPack, Before: 3, Count: 4},
		{Kind: token.PragmaPack, Before: 3, Count: 2},
		{Kind: token.PragmaPack, Before: 3},
		{Kind: token.PragmaPack, Before: 3, Count: 1},
		{Kind: token.PragmaPack, Before: 3, Count: 8},
		{Kind: token.PragmaPack, Before: 3},
		{Kind: token.PragmaPack, Before: 3, Count: 1},
		{Kind: token.PragmaPack, Before: 3},
		{Kind: token.PragmaUnroll, Before: 3, Count: 4},
		{Kind: token.PragmaUnroll, Before: 3, Count: 2},
		{Kind: token.PragmaContract, Before: 3},
	}
	if diff := cmp.Diff(want, got); diff != "" || config.Diagnostics.String() != "" {
		t.Error(diff, config.Diagnostics)
	}
}

// doubling defines M0 as leaf and each further Mi by step, then uses the last.
func doubling(leaf, step string) string {
	text := "#define M0 " + leaf + "\n"
	for i := 1; i <= 40; i++ {
		text += fmt.Sprintf("#define M%d %s\n", i, strings.ReplaceAll(step, "M", fmt.Sprint("M", i-1)))
	}
	return text + "M40"
}

func TestMessages(t *testing.T) {
	for _, c := range [][2]string{
		{"a\\\n @", "k.cl:2:2: error: unexpected character U+0040 '@'"},
		{"“a”", "1:1: error: curly quote"},
		{"a\u00a0b", "1:2: warning: treating a non-breaking space"},
		{"a \xe9", "byte 0xE9 is not valid UTF-8"},
		{"\xff\xfek", "UTF-16"},
		{"x 'a", "1:3: error: missing terminating ' character"},
		{"/* a", "unterminated /* comment"},
		{"#error don't  go", "1:2: error: don't  go"},
		{"#warning hm", "warning: hm"},
		{"#defin A", "invalid preprocessing directive '#defin'"},
		{"#define 1", "macro name must be an identifier"},
		{"#define F(a,a)", "duplicate macro parameter"},
		{"#define F(a b)", "missing ')'"},
		{"#define F(a) #b", "'#' is not followed by a macro parameter"},
		{"#define F a ##", "'##' cannot appear"},
		{"#define F(...) __VA_OPT__(", "'__VA_OPT__' must be followed"},
		{"#define A 1\n#define A 2", "k.cl:1:9: note: previous definition"},
		{"#define F(a) a\nF(1,2)", "too many arguments to the macro 'F'"},
		{"#define F(a,b) a\nF(1)", "too few arguments"},
		{"#define F(a) a\nF(1", "unterminated call"},
		{"#define C(a,b) a##b\nC(/,/)", "pasting formed '//'"},
		{"#if\n#endif", "expected a value"},
		{"#if 1/0\n#endif", "division by zero"},
		{"#if 1.0\n#endif", "'1.0' is not a 64-bit integer"},
		{"#if 1 2\n#endif", "'2' is not a valid binary operator"},
		{"#if defined(\n#endif", "'defined' needs a name"},
		{"#if 1\n#else\n#else\n#endif", "#else after #else"},
		{"joined\n\xff\xfea\x00", "2:1: error: UTF-16 text starts within"},
		{"#endif", "#endif without #if"},
		{"#include \"open.h\"\n#endif", "open.h:1:2: error: unterminated conditional"},
		{"#include \"bad.h\"", "In file included from k.cl:1:\nbad.h:2:1: error"},
		{"#include <none.h>", "1:10: error: 'none.h' file not found"},
		{"#include", `expected "FILENAME"`},
		{"#line x", "#line needs a decimal"},
		{"_Pragma(1)", "_Pragma takes a string"},
		{"#pragma pack(3)", "warning: expected pack("},
		{"#pragma message(\"in \" __FILE__)", "warning: in k.cl"},
		{"#pragma GCC error \"stop\"", "error: stop"},
		{"k\x00e\x00r\x00", "UTF-16 without a byte order mark"},
		{"#pragma OPENCL EXTENSION cl_x : enable", "warning: unsupported OpenCL extension 'cl_x'"},
		{"#include \"self.h\"", "depth limit of 200"},
		{strings.Repeat("#include <once.h>\n", maxIncludes+1), "limit of 50000 #include"},
		{strings.Repeat(" ", maxSourceBytes+1), "source size limit of 32 MiB"},
		{doubling("0", "(M + M)"), "exceeds the limit of"},
		{doubling("", "M M"), "macro expansion exceeds the limit"},
		{numbersUpTo(maxNames), "different names and literals"},
		{doubling(`"`+strings.Repeat("x", 1000)+`"`, "M M"), "source size limit"},
		{"#define C(a) a##a\n#define D(a) C(a)\n" + doubling("x", "D(M)"), "macro expansion exceeds the limit"},
		{"#define I(x) x\n" + strings.Repeat("I(", 2000) + strings.Repeat(")", 2000), "nesting limit of 1000"},
		{"#if " + strings.Repeat("(", 2000), "nesting limit of 1000"},
	} {
		config := testConfig(t, "")
		Run("k.cl", c[0], config)
		if !strings.Contains(config.Diagnostics.String(), c[1]) {
			t.Errorf("%.80q: want %q in\n%s", c[0], c[1], config.Diagnostics)
		}
	}
}

func numbersUpTo(last int64) string {
	var text []byte
	for n := range last + 1 {
		text = append(strconv.AppendInt(text, n, 10), ' ')
	}
	return string(text)
}

func FuzzRun(f *testing.F) {
	f.Add("#define F(a,...) #a a##1 __VA_OPT__(,) , ## __VA_ARGS__\nF(x,F(y))")
	f.Add("#if defined(A) || 'a' ? 1/2 : __has_include(<a.h>)\n#include \"guard.h\"\n#elif 1\n#else\n#endif")
	f.Add("#line 3 \"f\"\n_Pragma(\"unroll 2\") a\\\nb ??= /* c */ \"d\\x41\" __LINE__ \xc2\xa0")
	f.Fuzz(func(t *testing.T, text string) {
		config := testConfig(t, "")
		tokens := Run("k.cl", text, config).Tokens
		for i, tok := range tokens {
			if tok.Kind > token.HashHash || tok.Kind == token.Other || (tok.Kind == token.EOF) != (i == len(tokens)-1) {
				t.Fatalf("token %d of %d has kind %d", i, len(tokens), tok.Kind)
			}
			if tok.Kind == token.String || tok.Kind == token.Char {
				// An error is an answer too; only a panic is wrong.
				_, _ = token.Unquote(config.Names.Text(tok.Name))
			}
			if tok.Kind != token.EOF && config.Diagnostics.Files.Position(tok.Pos).Column == 0 {
				t.Fatalf("token %d has no position", i)
			}
		}
		if strings.Contains(config.Diagnostics.String(), "\x00") {
			t.Fatal("the log holds a NUL")
		}
	})
}

func BenchmarkRun(b *testing.B) {
	const statement = "sum = MAD(sum, in[index + 17], 0.5f); // accumulate\n"
	for name, text := range map[string]string{
		"small":    "kernel void k(global float *o) { o[get_global_id(0)] = M_PI_F; }",
		"2000":     "#define MAD(a, b, c) ((a) * (b) + (c))\n" + strings.Repeat(statement, 2000),
		"20000":    "#define MAD(a, b, c) ((a) * (b) + (c))\n" + strings.Repeat(statement, 20000),
		"doubling": doubling("0", "(M + M)"),
		"empty":    doubling("", "M M"),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Run("k.cl", text, testConfig(b, ""))
			}
		})
	}
}
