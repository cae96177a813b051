package source

import (
	"strings"
	"testing"
)

func TestPositions(t *testing.T) {
	var set Set
	a := set.AddFile("a.cl", "one\ntwo\n#line 50\nfour\n#line 7\nsix", NoPos)
	b := set.AddFile("b.h", "", a.Pos(4))
	a.Renumber(16, 50, "other.cl")
	a.Renumber(29, 7, "")
	inMacro := set.Expanded(set.AddExpansion("M", a.Pos(5)), a.Pos(0))
	for pos, want := range map[Pos]string{
		NoPos: ":0:0", a.Pos(0): "a.cl:1:1", a.Pos(3): "a.cl:1:4", a.Pos(4): "a.cl:2:1", a.Pos(18): "other.cl:50:2",
		a.Pos(33): "other.cl:7:4", b.Pos(0): "b.h:1:1", inMacro: "a.cl:2:2",
	} {
		if got := set.Position(pos).String(); got != want {
			t.Errorf("position %d is %s, want %s", pos, got, want)
		}
	}
}

func TestLog(t *testing.T) {
	d := Diagnostics{Files: &Set{}}
	main := d.Files.AddFile("k.cl", "#define IN x\n#define OUT IN\n#include \"h.h\"", NoPos)
	header := d.Files.AddFile("h.h", "\t/*é\xe9\x00*/ OUT;\r\n", main.Pos(37))
	outer := d.Files.Expanded(d.Files.AddExpansion("OUT", header.Pos(10)), main.Pos(25))
	d.Errorf(d.Files.Expanded(d.Files.AddExpansion("IN", outer), main.Pos(11)), "no %s", "x")
	d.Notef(NoPos, "a hint")
	want := `In file included from k.cl:3:
h.h:1:11: error: no x
	/*é��*/ OUT;
	        ^
k.cl:2:13: note: expanded from macro 'OUT'
#define OUT IN
            ^
k.cl:1:12: note: expanded from macro 'IN'
#define IN x
           ^
note: a hint
`
	if got := d.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLongLineIsCut(t *testing.T) {
	d := Diagnostics{Files: &Set{}}
	d.Errorf(d.Files.AddFile("k.cl", strings.Repeat("a", 5000)+"@"+strings.Repeat("b", 5000), NoPos).Pos(5000), "here")
	lines := strings.Split(d.String(), "\n")
	if len(lines[1]) > 200 || strings.Index(lines[1], "@") != strings.Index(lines[2], "^") {
		t.Errorf("got\n%s", &d)
	}
}

func TestWarningOptions(t *testing.T) {
	for _, c := range []struct {
		d    Diagnostics
		want string
	}{
		{Diagnostics{}, "warning: w\nnote: n\n"},
		{Diagnostics{WarningsAreErrors: true}, "error: w\nnote: n\n"},
		{Diagnostics{NoWarnings: true, WarningsAreErrors: true}, ""},
	} {
		c.d.Files = &Set{}
		c.d.Warnf(NoPos, "w")
		c.d.Notef(NoPos, "n")
		if got := c.d.String(); got != c.want || c.d.HasErrors() != strings.HasPrefix(c.want, "error") {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestErrorCap(t *testing.T) {
	d := Diagnostics{Files: &Set{}}
	for range 2 * maxErrors {
		d.Errorf(NoPos, "e")
		d.Notef(NoPos, "n")
	}
	if want := strings.Repeat("error: e\nnote: n\n", maxErrors) + "error: too many errors, stopping now\n"; d.String() != want || !d.Stopped() {
		t.Errorf("got\n%s", &d)
	}
}
