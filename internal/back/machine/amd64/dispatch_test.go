package amd64

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

// tablesFor selects a chain of ifs, each of which returns for one value.
func tablesFor(t *testing.T, cases ...int) []*jumpTable {
	text := "func @f i32 -> i32\n"
	for i, n := range cases {
		text += fmt.Sprintf("%%is%d = eq bool arg:0 i32:%d\n%%if%[1]d = if %%is%[1]d\nreturn i32:%[1]d\nelse\nbreak %%if%[1]d\nend\n", i, n)
	}
	m, err := ir.Parse(text + "return i32:-1")
	if err != nil {
		t.Fatal(err)
	}
	e := &emitter{pooled: map[string]int32{}}
	selectInstructions(Target{}, e, m.Funcs[0])
	return e.tables
}

func TestCloseCasesShareAJumpTable(t *testing.T) {
	tables := tablesFor(t, 4, -1, 0, 1, 5)
	if len(tables) != 1 {
		t.Fatalf("there are %d tables", len(tables))
	}
	// 2 and 3 are not cases, and so lead to the same place.
	if got := tables[0]; got.low != -1 || !slices.Equal(got.entries, []int{0, 1, 2, 3, 3, 4, 5}) {
		t.Errorf("from %d, the entries are %v", got.low, got.entries)
	}
}

func TestFewOrFarCasesGetNoJumpTable(t *testing.T) {
	for _, cases := range [][]int{{0, 1, 2}, {0, 1000, 2000, 3000, 4000, 5000}} {
		if len(tablesFor(t, cases...)) != 0 {
			t.Errorf("%v have a table", cases)
		}
	}
}
