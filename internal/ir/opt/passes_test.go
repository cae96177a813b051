package opt

import (
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/ir/pass/passtest"
)

// A file may name any pass of the optimiser, "prepare", or "sweep", which only removes dead code.
// "distinct" and "inline-all" set options for those that follow.
func TestPasses(t *testing.T) {
	passtest.Files(t, func(t *testing.T, m *ir.Module, words []string) string {
		var opts Options
		for _, word := range words {
			switch word {
			case "distinct":
				opts.DistinctBuffers = true
			case "inline-all":
				opts.InlineAll = true
			case "prepare":
				m = Prepare(m, len(m.Funcs)-1, opts)
			default:
				all := append(pass.Table{Clean(opts)}, preparation(opts, nil)...)
				all = append(all, Refine(opts), Sink(opts), pass.Pass{Name: "sweep", Run: pass.Simple(Sweep)})
				m = passtest.Apply(t, all, word, m)
			}
		}
		return passtest.Text(m)
	})
}

func TestEachPassHasWhatItNeeds(t *testing.T) {
	left, err := preparation(Options{}, nil).Check(AsWritten, TestsFirst)
	if err != nil || slices.ContainsFunc(Prepared, func(form pass.Form) bool { return !slices.Contains(left, form) }) {
		t.Errorf("preparation leaves %q: %v", left, err)
	}
	if _, err := (pass.Table{Refine(Options{})}).Check(Prepared...); err != nil {
		t.Error(err)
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
