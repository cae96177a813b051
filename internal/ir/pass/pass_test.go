package pass

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

func parse(t *testing.T) *ir.Module {
	m, err := ir.Parse("func @callee -> void\n return\nkernel @k -> void\n call @callee\n return\n")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// logged returns a pass that notes each visit, and changes something in the first few.
func logged(log *[]string, name string, changes int) Pass {
	return Pass{Name: name, Run: Simple(func(f *ir.Func) *ir.Func {
		*log = append(*log, name+":"+f.Name)
		if changes == 0 {
			return f
		}
		changes--
		return ir.NewRewriter(f).Run()
	})}
}

func TestTheOrderOfPasses(t *testing.T) {
	var log []string
	repeated, bounded, kernelOnly := logged(&log, "repeated", 2), logged(&log, "bounded", 9), logged(&log, "kernel", 0)
	repeated.Repeats, repeated.Then, repeated.KernelOnly = UntilDone, Table{logged(&log, "tidy", 0)}, true
	bounded.Repeats = 1
	kernelOnly.KernelOnly = true
	m := parse(t)
	original := m.Funcs[1]
	out := Table{repeated, bounded, logged(&log, "off", 0).If(false), kernelOnly}.OnKernel(m, 1)
	const want = "repeated:k tidy:k repeated:k tidy:k repeated:k bounded:callee bounded:callee bounded:k bounded:k kernel:k"
	if got := strings.Join(log, " "); got != want {
		t.Errorf("ran %s\nwant %s", got, want)
	}
	if m.Funcs[1] != original || out.Funcs[1] == original {
		t.Error("the result belongs in a copy of the module")
	}
}

func TestCheckFollowsForms(t *testing.T) {
	run := Simple(func(f *ir.Func) *ir.Func { return f })
	neat := []Form{"all is neat"}
	makes, breaks, needs := Pass{Leaves: neat, Run: run}, Pass{Ends: neat, Run: run}, Pass{Name: "fussy", Needs: neat, Run: run}
	for i, c := range []struct {
		table Table
		ok    bool
	}{
		{Table{makes, needs}, true},
		{Table{needs, makes}, false},
		{Table{makes, breaks, needs}, false},
		{Table{makes, {Ends: neat, Run: run, Then: Table{makes}}, needs}, true},
		{Table{{Run: run, Then: Table{makes}}, needs}, false},
		{Table{{Then: Table{makes}}, needs}, true},
		{Table{{Run: run, Then: Table{needs}}}, false},
	} {
		if _, err := c.table.Check(); (err == nil) != c.ok || err != nil && !strings.Contains(err.Error(), "fussy") {
			t.Errorf("table %d: %v", i, err)
		}
	}
	if forms, _ := (Table{makes}).Check(); !slices.Equal(forms, neat) {
		t.Errorf("the table leaves %q", forms)
	}
}

func TestPanicsBecomeErrors(t *testing.T) {
	m := parse(t)
	failWith := func(problem any) (err error) {
		defer Catch(&err)
		Pass{Name: "broken", Run: Simple(func(*ir.Func) *ir.Func { panic(problem) })}.On(m, m.Funcs[1])
		return nil
	}
	var fault *Fault
	if err := failWith("oops"); !errors.As(err, &fault) || *fault != (Fault{"broken", "k", "oops"}) {
		t.Errorf("a fault gives %v", err)
	}
	limit := &LimitError{"k", "size"}
	if err := failWith(limit); !errors.Is(err, limit) || errors.As(err, &fault) {
		t.Errorf("a refusal gives %v", err)
	}
}
