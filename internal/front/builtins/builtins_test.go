package builtins

import (
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/front/builtins/table"
	"github.com/trefoil/trefoil/internal/ir"
)

// declaring returns a module that only declares library functions.
func declaring(symbols ...string) *ir.Module {
	m := &ir.Module{}
	var l linker
	for _, symbol := range symbols {
		if piece := l.load(symbol); len(piece.Funcs) > 0 {
			f := piece.Funcs[0]
			m.Funcs = append(m.Funcs, &ir.Func{Name: f.Name, Params: f.Params, Result: f.Result})
		}
	}
	return m
}

func TestWholeLibraryLinks(t *testing.T) {
	m := declaring(slices.Collect(table.Table(definitions).Keys())...)
	declared := len(m.Funcs)
	if err := Link(m, nil); err != nil {
		t.Fatal(err)
	}
	if err := ir.Verify(m); err != nil {
		t.Fatal(err)
	}
	if len(m.Funcs) != declared || declared == 0 || slices.ContainsFunc(m.Funcs, (*ir.Func).IsDeclaration) {
		t.Errorf("%d declarations became %d functions, or some are undefined", declared, len(m.Funcs))
	}
}

func TestLinkTakesOnlyWhatIsReached(t *testing.T) {
	const outer, inner = "__builtin_bswap64(ulong)", "__builtin_bswap32(uint)"
	m := declaring(outer)
	m.Funcs = append(m.Funcs, &ir.Func{Name: "elsewhere"})
	if err := Link(m, func(symbol string) bool { return symbol == inner }); err != nil {
		t.Fatal(err)
	}
	for symbol, defined := range map[string]bool{outer: true, inner: false, "elsewhere": false} {
		if i := m.FuncNamed(symbol); i < 0 || m.Funcs[i].IsDeclaration() == defined {
			t.Errorf("%s: want it in the module, with defined = %v", symbol, defined)
		}
	}
	if m.FuncNamed("rotate(uint,uint)") >= 0 {
		t.Error("a callee of the skipped function was linked")
	}
}

func TestLinkRefusesWrongTypes(t *testing.T) {
	m := &ir.Module{Funcs: []*ir.Func{{Name: "fmin(float,float)"}}}
	if err := Link(m, nil); err == nil || !strings.Contains(err.Error(), "conflicting types") {
		t.Errorf("error is %v", err)
	}
}
