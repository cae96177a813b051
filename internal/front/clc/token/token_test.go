package token

import (
	"strconv"
	"strings"
	"testing"
)

func TestNamesAreDenseAndStable(t *testing.T) {
	names := NewNames([]string{"if", "else"})
	for range 2 {
		for i := range 5000 {
			if text := strconv.Itoa(i); names.Intern(text) != Name(i+3) || names.Text(Name(i+3)) != text {
				t.Fatalf("%s has the name %d", text, names.Intern(text))
			}
		}
	}
	if names.Intern("else") != 2 || names.Intern("") != 0 || names.Len() != 5003 {
		t.Error("the reserved names have moved")
	}
}

func TestUnquote(t *testing.T) {
	for text, want := range map[string]string{
		`""`: "", `"a\n\t\\\"\?"`: "a\n\t\\\"?", `"\0\1018\x041g"`: "\x00A8Ag", `"\u00e9\U0001F600"`: "é😀",
		`"\x{41}1\o{101}1\u{e9}1"`: "A1A1é1",
	} {
		if got, err := Unquote(text); got != want || err != nil {
			t.Errorf("%s gives %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		`"\400"`: "out of range", `"\x100"`: "out of range", `"\xg"`: "no following hex", `"\u12"`: "universal character", `L"a"`: "wide",
		`"\x{41"`: "no following hex", `"\u{}"`: "universal character",
	} {
		if _, err := Unquote(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v", text, err)
		}
	}
}

func TestCharValue(t *testing.T) {
	for text, want := range map[string]int32{`'a'`: 97, `'\xff'`: -1, `'ab'`: 0x6162} {
		if got, err := CharValue(text); got != want || err != nil {
			t.Errorf("%s gives %d, %v", text, got, err)
		}
	}
	if _, err := CharValue("''"); err == nil {
		t.Error("'' is accepted")
	}
}
