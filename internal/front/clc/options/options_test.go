package options

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trefoil/trefoil/internal/front/clc/source"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Options{
		"  ":                        {},
		"-cl-std=CL3.0 -w\t-Werror": {Version: CL30, NoWarnings: true, WarningsAreErrors: true},
		"-DA -D B=2 -DC= -U D":      {Macros: []Macro{{Name: "A", Value: "1"}, {Name: "B", Value: "2"}, {Name: "C"}, {Name: "D", Value: "1", Undefine: true}}},
		`-D T="unsigned int" "-DF(x)=x==1" -DS=\"s\" -DC='x' -DW='a b'`: {Macros: []Macro{
			{Name: "T", Value: "unsigned int"}, {Name: "F(x)", Value: "x==1"}, {Name: "S", Value: `"s"`}, {Name: "C", Value: "'x'"}, {Name: "W", Value: "a b"},
		}},
		`-I. -I "My Kernels" -Ia\ b -I C:\cl\new`:                 {IncludeDirs: []string{".", "My Kernels", "a b", `C:\cl\new`}},
		`-I o'clock -I x'y'z -I'a b' -I d/'e f' -I 'tis -I "g\\"`: {IncludeDirs: []string{"o'clock", "x'y'z", "a b", "d/e f", "'tis", `g\`}},
		`-DA=('a'+' ') -DB='\\' -DC='\x41' -DD='\''`: {Macros: []Macro{
			{Name: "A", Value: "('a'+' ')"}, {Name: "B", Value: `'\\'`}, {Name: "C", Value: `'\x41'`}, {Name: "D", Value: `'\''`},
		}},
		"-Werror -Wshadow -Werror=format -Wno-unused -Wno-error": {WarningRules: []source.WarningRule{{Name: "unused", Treatment: source.Ignore}}},
		"-cl-unsafe-math-optimizations":                          {UnsafeMath: true, NoSignedZeros: true},
		"-cl-fast-relaxed-math":                                  {FastRelaxedMath: true, FiniteMathOnly: true, UnsafeMath: true, NoSignedZeros: true},
		"-cl-strict-aliasing -cl-no-subgroup-ifp":                {},
	} {
		if want.Version == 0 {
			want.Version = CL12
		}
		got, err := Parse(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff(want, *got); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestParseLink(t *testing.T) {
	got, err := ParseLink("-create-library -enable-link-options -cl-no-signed-zeroes")
	if err != nil || !got.CreateLibrary || !got.NoSignedZeros {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		parse      func(string) (*Options, error)
		text, want string
	}{
		{Parse, "-cl-fast", "unknown build option '-cl-fast'"},
		{Parse, "-create-library", "unknown build option"},
		{Parse, "-cl-std=x.1", "the versions are"},
		{Parse, "-w -I", "'-I' needs a value"},
		{Parse, "-D -w", "must be an identifier"},
		{Parse, `-I "a b`, "no closing quote"},
		{ParseLink, "-DA", "unknown link option '-DA'"},
		{ParseLink, "-enable-link-options", "needs '-create-library'"},
	} {
		if _, err := c.parse(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzQuote(f *testing.F) {
	for _, word := range []string{"", "1", "a b", `"text"`, "'c'", `C:\dir name\x`, `C:\dir\`, `"a\"b\\"`, "a\r-w"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if got, err := split(Quote(word) + " -w"); err != nil || !slices.Equal(got, []string{word, "-w"}) {
			t.Fatalf("%q became %q, %v", word, got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`-D A='x' -I "a \" b" -cl-std=CL1.1 -Ua\ b`)
	f.Fuzz(func(t *testing.T, text string) {
		if o, err := Parse(text); (o == nil) == (err == nil) {
			t.Fatalf("got %v and %v", o, err)
		}
		if strings.ContainsAny(text, `"'\`) {
			return
		}
		want := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(spaces, r) })
		if got, err := split(text); err != nil || !slices.Equal(got, want) {
			t.Fatalf("split gives %q, %v", got, err)
		}
	})
}
