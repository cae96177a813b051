package spirv

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/ir/pass/passtest"
)

// A file may name any pass of passes.go, or "lowering" for all from "lay-out" on. Groups have 64 work-items,
// and these words change the launch for the passes that follow:
//
//	distinct    no buffers overlap
//	four:N      argument N is a multiple of four
//	exactly:N   argument N is 3
//	lavapipe    the driver has the faults of Mesa's software one
//	confined    the kernel is confined, and each line has two sites
//	clears      another context has used the device
//	height:N    limit-nesting keeps only constructs of that many levels
//
// The output is the IR, unless the last word is "facts", "routes" or "emit".
func TestPasses(t *testing.T) {
	passtest.Files(t, func(t *testing.T, m *ir.Module, words []string) string {
		kernel := func() *ir.Func { return m.Funcs[len(m.Funcs)-1] }
		k := &Kernel{Bounds: findBounds(analysis.Of(kernel()))}
		d, s, lay := testDevice, &Shader{}, newLayout(testDevice.Target, m, kernel())
		v := Variant{Local: [3]uint32{64, 1, 1}, Regrouped: true, Facts: make([]uint64, len(kernel().Params))}
		var overrides pass.Table
		apply := func(name string) {
			m = passtest.Apply(t, slices.Concat(overrides, k.passes(&d, &v, s, lay), clspvPasses), name, m)
		}
		for _, word := range words {
			name, digit, _ := strings.Cut(word, ":")
			n := strings.Index("0123456789", digit)
			switch name {
			case "distinct":
				v.Distinct = true
			case "four":
				v.Facts[n] = FourTimes
			case "exactly":
				v.Facts[n] = Exactly(3)
			case "lavapipe":
				lay.FoldsZeros, lay.MiscomparesLongs, lay.LoopsLeak = true, true, true
			case "confined":
				lay.isConfined = true
				write, _ := k.passes(&d, &v, s, lay).Find("write-checks")
				write.Run = pass.Simple(func(f *ir.Func) *ir.Func {
					return writeChecks(f, func(site, other int) bool { return site/2 == other/2 }, s.Items > 1)
				})
				overrides = pass.Table{write}
			case "clears":
				lay.clears = true
			case "height":
				overrides = pass.Table{{Name: "limit-nesting", Run: pass.Simple(func(f *ir.Func) *ir.Func { return limitNesting(f, lay, n) })}}
			case "lowering":
				apply("lay-out")
				for _, p := range lowering(lay) {
					apply(p.Name)
				}
			case "facts":
				f := analysis.Of(kernel())
				return fmt.Sprintf("flat: %v\nstrides: %v\nbounds: %v\n", !observesGroups(f.Func), findStrides(f), findBounds(f))
			case "routes":
				return describeRoutes(m, kernel())
			case "emit":
				out := spv.NewModule(d.Version)
				emit(out, m, kernel(), lay)
				return disassemble(t, out.Words())
			default:
				apply(name)
			}
		}
		return describeLayout(lay, s) + passtest.Text(m)
	})
}

func describeLayout(lay *layout, s *Shader) string {
	var out strings.Builder
	if s.Items != 0 {
		fmt.Fprintf(&out, "; items: %d\n", s.Items)
	}
	for _, in := range s.Inputs {
		what := [...]string{
			InputValue: "value", InputBuffer: "buffer", InputImage: "image", InputProgram: "program", InputPrintf: "printf", InputQuery: "query",
			InputRecords: "records", InputAlarm: "alarm",
		}
		fmt.Fprintf(&out, "; input at %d: %s %d, %d bytes\n", in.Offset, what[in.Kind], in.Index, in.Size)
	}
	for _, o := range lay.objects {
		class := [...]string{physical: "device memory", private: "private", workgroup: "local", pushConstants: "push constants"}[o.class]
		fmt.Fprintf(&out, "; object %d: %s", o.id, class)
		if o.class != physical && o.unit != ir.Void {
			fmt.Fprintf(&out, ", %d bytes of %s", o.size, o.unit)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// describeRoutes returns a function's text with a comment on each exit, and on each construct that is not emitted as it stands.
func describeRoutes(m *ir.Module, f *ir.Func) string {
	r, lines := findRoutes(f), strings.Split(m.FuncString(f, false), "\n")
	at, names := len(f.Slots), map[ir.Value]string{}
	for v := range f.Len() {
		if f.Op(v).IsInert() {
			continue
		}
		at++
		names[v] = strings.Fields(lines[at])[0]
		switch to := r.jumps[v]; {
		case r.falls[v]:
			lines[at] += "  ; falls"
		case to.restarts:
			lines[at] += "  ; jumps to the start of " + names[to.construct]
		case f.Op(v).IsExit():
			lines[at] += "  ; jumps to the end of " + names[to.construct]
		case r.wrapped[v]:
			lines[at] += "  ; wrapped in a loop"
		case r.staying[v] != ir.None:
			lines[at] += "  ; what follows moves into the arm that stays"
		}
	}
	return strings.Join(lines, "\n")
}

func TestEachPassHasWhatItNeeds(t *testing.T) {
	lay := &layout{}
	own := func(v Variant) pass.Table { return new(Kernel).passes(&testDevice, &v, &Shader{}, lay) }
	for name, table := range map[string]pass.Table{
		"own groups": own(Variant{}),
		"regrouped":  own(Variant{Regrouped: true}),
		"clspv":      slices.Concat(clspvPasses, pass.Table{{Name: "Compile's layout", Needs: forms{swept}, Leaves: forms{laidOut}}}, lowering(lay)),
	} {
		left, err := table.Check(slices.Concat(opt.Prepared, forms{general})...)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, form := range (forms{opt.Scalar, lowered, expanded, concealed, shallow}) {
			if !slices.Contains(left, form) {
				t.Errorf("%s: emit needs that %s", name, form)
			}
		}
	}
}
