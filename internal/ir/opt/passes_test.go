package opt

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trefoil/trefoil/internal/ir"
)

var update = flag.Bool("update", false, "rewrite the expected IR in testdata")

const (
	passesPrefix = "; passes: "
	separator    = "; expected\n"
)

// apply runs the named passes on a module's last function. "distinct" and
// "inline-all" set options for those that follow.
func apply(t *testing.T, m *ir.Module, names []string) string {
	last, opts := len(m.Funcs)-1, Options{}
	p := Passes{Module: m, Func: m.Funcs[last]}
	steps := map[string]func(){
		"distinct":   func() { opts.DistinctBuffers = true },
		"inline-all": func() { opts.InlineAll = true },
		"prepare":    func() { p.Module = Prepare(m, last, opts); p.Func = p.Module.Funcs[last] },
		"refine":     func() { p.Func = Refine(p.Module, p.Func, opts) },
		"promote":    p.Promote,
		"clean":      func() { p.Clean(opts) },
		"hoist":      func() { p.Hoist(opts) },
		"sink":       func() { p.Sink(opts) },
		"shorten":    p.Shorten,
		"majority":   p.ShareMajorities,
		"sweep":      func() { p.Run("sweep", Sweep) },
		"unroll":     func() { p.Unroll(Options{}) },
		"rotate":     func() { p.Run("rotate", rotate) },
		"fuse":       func() { p.Run("fuse", Fuse) },
		"relax":      func() { p.Run("relax", relax) },
	}
	for _, name := range names {
		if steps[name] == nil {
			t.Fatalf("there is no pass %s", name)
		}
		steps[name]()
		if err := ir.VerifyFunc(p.Module, p.Func); err != nil {
			t.Fatalf("after %s: %v", name, err)
		}
	}
	return p.Module.FuncString(p.Func, false)
}

// A file names its passes on the first line, and has the input and then the expected IR.
func TestPasses(t *testing.T) {
	files, err := filepath.Glob("testdata/*.ir")
	if err != nil || len(files) == 0 {
		t.Fatal("no test files: ", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".ir"), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			input, want, _ := strings.Cut(string(text), separator)
			m, err := ir.Parse(input)
			if err != nil {
				t.Fatal(err)
			}
			names, _, _ := strings.Cut(strings.TrimPrefix(input, passesPrefix), "\n")
			got := apply(t, m, strings.Fields(names))
			if *update {
				if err := os.WriteFile(file, []byte(input+separator+got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got; -update accepts it)\n%s", diff)
			}
		})
	}
}

// Under -cl-opt-disable the front end builds plain IR, in which the sign is still apart from the sum.
func TestANegatedProductIsFusedInPlainCode(t *testing.T) {
	b := ir.NewBuilder(&ir.Func{Params: []ir.Type{ir.F32, ir.F32}, Result: ir.F32})
	b.Plain, b.Math = true, ir.FlagContract
	b.Return(b.Binary(ir.OpFAdd, b.Arg(0), b.Unary(ir.OpFNeg, b.Binary(ir.OpFMul, b.Arg(0), b.Arg(1)))))
	if f := Fuse(b.Finish()); !slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.OpFma }) {
		t.Error("there is no fma")
	}
}
