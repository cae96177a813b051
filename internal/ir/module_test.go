package ir

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func mustParse(t testing.TB, text string) *Module {
	t.Helper()
	m, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func sampleText(t testing.TB) string {
	text, err := os.ReadFile("testdata/sample.ir")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// sample returns a module that uses every field of the binary form.
func sample(t testing.TB) *Module {
	m := mustParse(t, sampleText(t))
	m.Files = []string{"a.cl", "b.h"}
	f := m.Funcs[2]
	f.Slots[0].Name = "array"
	for v := range f.Len() {
		if in := f.At(v); in.Op != OpNop && !in.Op.IsFloating() {
			in.Pos = MakePos(int(v)%2, int(v))
		}
	}
	float := &Layout{Name: "float", Size: 4, Align: 4, Scalar: "float", Len: 1}
	f.Kernel.RequiredSize, f.Kernel.Attributes = [3]int{8, 4, 1}, "reqd_work_group_size(8,4,1)"
	f.Kernel.UniformGroups, f.Kernel.ArgInfo = true, true
	f.Kernel.Params[0] = KernelParam{
		Name: "out", TypeName: "U*", Kind: ParamBuffer, Access: ReadOnly, Image: Image2D, Const: true, Restrict: true, Volatile: true,
		Layout: &Layout{Name: "U", Size: 12, Align: 4, Union: true, Fields: []Field{
			{"one", 0, float}, {"many", 4, &Layout{Size: 8, Align: 4, Len: 2, Elem: float}},
		}},
	}
	return m
}

func TestTextRoundTrip(t *testing.T) {
	text := sampleText(t)
	if diff := cmp.Diff(text, mustParse(t, text).String()); diff != "" {
		t.Error(diff)
	}
}

func TestPointerlessFunctions(t *testing.T) {
	const text = `func @width image -> i32
func @f -> void pointerless
  %1 = call i32 @width i32:3
  %2 = load f32 object:0 %1
  store object:2 i64:4096 %2
  %3 = atomic i32 #add object:1 i32:0 %1 i32:undef
  return
`
	m := mustParse(t, text)
	if diff := cmp.Diff(text, m.String()); diff != "" {
		t.Error(diff)
	}
	for _, damage := range [][2]string{{"i64:4096", "global:4096"}, {"i64:4096", "f32:1"}, {"load f32", "load f32 #4"}, {"i32:3", "image:undef"}} {
		if _, err := Parse(strings.Replace(text, damage[0], damage[1], 1)); err == nil {
			t.Errorf("%s is accepted in place of %s", damage[1], damage[0])
		}
	}
	m.Funcs[1].Pointerless = false
	if Verify(m) == nil {
		t.Error("an ordinary function may take an integer for an address")
	}
}

func TestBinaryRoundTrip(t *testing.T) {
	m := sample(t)
	data := Encode(m)
	decoded, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(m, decoded, cmp.AllowUnexported(Inst{}), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	for n := range data {
		if _, err := Decode(data[:n]); err == nil {
			t.Errorf("the first %d of %d bytes decode", n, len(data))
		}
	}
	if _, err := Decode(append(data, 0)); err == nil {
		t.Error("a trailing byte is accepted")
	}
}

// useIfValid does with a damaged binary what the runtime would.
func useIfValid(t *testing.T, data []byte) {
	m, err := Decode(data)
	if err != nil || Verify(m) != nil {
		return
	}
	text := m.String()
	m.Undefined()
	m.Recursive()
	if segment := m.ProgramData(); segment.Size >= 0 && segment.Size < 1<<20 && m.Undefined() == nil {
		m.Initialise(segment, make([]byte, segment.Size), 0)
	}
	if linked, err := Link(m); err == nil {
		if err := Verify(linked); err != nil {
			t.Errorf("after linking: %v\n%s", err, text)
		}
	}
	for _, f := range m.Funcs {
		if f.IsDeclaration() {
			continue
		}
		if err := VerifyFunc(m, NewRewriter(f).Run()); err != nil {
			t.Errorf("after copying: %v\n%s", err, text)
		}
	}
}

func TestDamagedBinariesAreRefusedOrHarmless(t *testing.T) {
	data := Encode(sample(t))
	for at, old := range data {
		for _, b := range []byte{0, 1, 2, old - 1, old + 1, old ^ 4, old ^ 0x80, 0x7f} {
			damaged := bytes.Clone(data)
			damaged[at] = b
			func() {
				defer func() {
					if problem := recover(); problem != nil {
						t.Errorf("with byte %d changed from %#x to %#x: %v", at, old, b, problem)
					}
				}()
				useIfValid(t, damaged)
			}()
		}
	}
}

func TestVerifierRefuses(t *testing.T) {
	const header = "var @g global 4 4\nfunc @callee i32 -> i32\nfunc @f i32 global bool -> void\n"
	for body, want := range map[string]string{
		"%a = add i32 arg:0 i32:1":                                                         "not ended",
		"return; return":                                                                   "exactly one terminator",
		"%b = block; end; return":                                                          "exactly one terminator",
		"%b = block; return":                                                               "has no end",
		"%i = if arg:2; return; end; return":                                               "stray end",
		"%b = block; return; else; return; end; return":                                    "stray else",
		"%i = if arg:0; return; else; return; end; return":                                 "does not suit",
		"%b = block; break %b; end; break %b":                                              "does not enclose",
		"%b = block; continue %b; end; return":                                             "no loop",
		"%b = block; break %b arg:0; end; return":                                          "wrong number",
		"%b = block; break %b arg:0; end; %r = result i64; return":                         "wrong type",
		"%l = loop arg:0; return; end; return":                                             "parameter is missing",
		"%l = loop arg:0; %p = param i64; return; end; return":                             "another type",
		"%l = loop arg:0; %p = param i32; continue %l; end; return":                        "wrong number",
		"%b = block; %x = abs i32 arg:0; break %b; end; return %x":                         "out of scope",
		"%i = if arg:2; %x = clz i32 arg:0; return; else; barrier %x; return; end; return": "out of scope",
		"%b = block; %x = abs i32 %b; return; end; return":                                 "no earlier value",
		"return arg:0":                                    "does not suit",
		"%x = add i32 arg:0 i64:1; return":                "does not suit",
		"%x = fadd i32 arg:0 arg:0; return":               "does not suit",
		"%x = eq i32 arg:0 arg:0; return":                 "does not suit",
		"%x = trunc i64 arg:0; return":                    "does not suit",
		"%x = zext i64x2 arg:0; return":                   "does not suit",
		"%x = bitcast f64 arg:0; return":                  "does not suit",
		"%x = select i32x2 arg:2 i32x2:0 i32x2:1; return": "does not suit",
		"%x = build i32x3 arg:0 arg:0; return":            "does not suit",
		"%x = extract i32 #2 i32x2:0; return":             "does not suit",
		"%x = ptradd local arg:1 arg:0; return":           "does not suit",
		"%x = load i32 #3 arg:1; return":                  "does not suit",
		"%x = load i32 #4 arg:0; return":                  "does not suit",
		"%x = load i32 #4 slot:0; return":                 "does not suit",
		"%x = atomic i16 #add @g i16:0 i16:0; return":     "does not suit",
		"%x = call i32 @callee; return":                   "does not suit",
		"%x = call i32 @callee arg:2; return":             "wrong type for callee",
		"%x = call i32 @nobody; return":                   "out of range",
		"%x = add i32x17 arg:0 arg:0; return":             "invalid type",
		"%x = frobnicate i32; return":                     "line 4: unknown operation",
		"%x = add i32 arg:0; return":                      "line 4: add takes 2",
		"return %y":                                       "line 4: unknown value",
	} {
		if _, err := Parse(header + strings.ReplaceAll(body, ";", "\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
	for _, text := range []string{
		"var @g private 4 4", "var @g global 4 3", "var @g global 1 1 init:0102",
		"var @g global 8 8 reloc:6:0:0", "var @g global 8 8 reloc:0:1:0", "func @f void -> void",
	} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s: accepted", text)
		}
	}
}

func TestLink(t *testing.T) {
	user := mustParse(t, `var @shared global 0 0 extern
var @own constant 8 8 internal reloc:0:0:0
func @get -> i32
func @either -> i32 weak
  return i32:1
func @missing -> void
func @static -> void internal
  call @missing
  return
kernel @k -> void
  %1 = call i32 @get
  store #4 @shared %1
  call @static
  return
`)
	library := mustParse(t, `var @own constant 4 4 internal
var @shared global 4 4
func @static -> i32 internal
  %1 = load i32 #4 @own
  return %1
func @either -> i32
  return i32:2
func @get -> i32
  %1 = call i32 @static
  return %1
`)
	user.Files, library.Files = []string{"user.cl"}, []string{"library.cl"}
	library.Funcs[2].Insts[1].Pos = MakePos(0, 9)
	before := user.String() + library.String()
	m, err := Link(user, library)
	if err != nil {
		t.Fatal(err)
	}
	if err := Verify(m); err != nil {
		t.Fatal(err)
	}
	if user.String()+library.String() != before {
		t.Error("linking changed its input")
	}
	get := m.Funcs[m.FuncNamed("get")]
	if call := get.At(1); m.Funcs[call.imm].Result != I32 || m.Where(call.Pos) != "library.cl:9" {
		t.Errorf("get calls function %d from %s", call.imm, m.Where(call.Pos))
	}
	if either := m.FuncString(m.Funcs[m.FuncNamed("either")], false); !strings.Contains(either, "i32:2") {
		t.Errorf("the weak definition won:\n%s", either)
	}
	if target := m.Globals[m.Globals[1].Relocs[0].Global]; len(m.Globals) != 3 || target.Name != "shared" || target.Declaration {
		t.Errorf("globals are wrong:\n%s", m)
	}
	if got := m.Undefined(); !slices.Equal(got, []string{"missing"}) {
		t.Errorf("undefined: %v", got)
	}
}

func TestLinkRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"func @f -> void\nreturn", "func @f -> void\nreturn", "multiple definitions of 'f'"},
		{"func @f i32 -> void", "func @f i64 -> void\nreturn", "conflicting types for 'f'"},
		{"var @g global 4 4", "var @g global 4 4", "multiple definitions of 'g'"},
		{"var @g global 4 4", "var @g constant 0 0 extern", "conflicting address spaces for 'g'"},
	} {
		if _, err := Link(mustParse(t, c[0]), mustParse(t, c[1])); err == nil || err.Error() != c[2] {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func TestRecursive(t *testing.T) {
	const calls = "func @a -> void\ncall @b\ncall @b\nreturn\nfunc @b -> void\n"
	if f := mustParse(t, calls+"return").Recursive(); f != nil {
		t.Errorf("%s is taken to be recursive", f.Name)
	}
	if mustParse(t, calls+"call @a\nreturn").Recursive() == nil {
		t.Error("mutual recursion is missed")
	}
}
