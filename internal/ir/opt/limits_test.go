package opt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

func TestInliningLimits(t *testing.T) {
	for _, c := range []struct {
		depth, calls int
		want         string
	}{
		{maxCallDepth, 1, "<nil>"},
		{maxCallDepth + 1, 1, "depth of calls"},
		{8, 2, "<nil>"},
		{70, 2, "inlined size"},
	} {
		text := "func @f0 -> void\nbarrier i32:1\nreturn\n"
		for i := range c.depth {
			text += fmt.Sprintf("func @f%d -> void\n%sreturn\n", i+1, strings.Repeat(fmt.Sprintf("call @f%d\n", i), c.calls))
		}
		m, err := ir.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		func() {
			defer pass.Catch(&err)
			Prepare(m, c.depth, Options{})
		}()
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%d levels of %d calls: got %v, want %s", c.depth, c.calls, err, c.want)
		}
	}
}

func TestSharedCallsDoNotEachFillTheBudget(t *testing.T) {
	const depth = 60
	text := "func @f0 global -> void\nstore #4 arg:0 i32:1\nreturn\n"
	for i := range depth {
		text += fmt.Sprintf("func @f%d global -> void\ncall @f%d arg:0\n%%p = load global #8 arg:0\ncall @f%[2]d %%p\nreturn\n", i+1, i)
	}
	m, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	m = Prepare(m, depth, Options{})
	var total ir.Value
	for _, index := range m.Reach(depth) {
		total += m.Funcs[index].Len()
	}
	if total < inlineBudget || total > keptBudget+3*inlineBudget {
		t.Errorf("%d instructions are left to compile", total)
	}
}
