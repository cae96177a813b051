package icdhost

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/portable"
)

func TestALogThatIgnoresLineDirectivesStillNamesTheFiles(t *testing.T) {
	headers := fstest.MapFS{"a.h": {Data: []byte("// one\nwrong header\n")}}
	text, err := portable.Inline(headers, "main.cl", "#include \"a.h\"\n#if 0\n#include \"a.h\"\n#endif\n\nwrong source\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]source.Position{
		"wrong header": {File: "a.h", Line: 2, Column: 8},
		"wrong source": {File: "main.cl", Line: 6, Column: 8},
	} {
		number := slices.Index(strings.Split(text, "\n"), line) + 1
		got := parseLog("<kernel>:"+strconv.Itoa(number)+":8: error: no\n", text)
		if len(got) != 1 || got[0].Position != want {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}
