package spmd

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/ir/pass/passtest"
)

// Four lanes keep the expected IR short.
var processor = target.Capabilities{Lanes: 4, Registers: 16, FastMaskedStores: true, TableWords: 8}

func usualVariant() abi.Variant {
	return abi.Variant{Facts: abi.Facts{Local: [3]int32{1024, 1, 1}, SmallIDs: true, SmallBuffers: true, DistinctBuffers: true, Aligned: [3]bool{true, true, true}}}
}

// A file's last function is a kernel. Its first line has, in order, any of:
//
//	group=WIDExHIGH, registers=N, known=PARAM:VALUE, or a strategy's name
//	the names of passes, or "sweep", which only removes dead code
//	show-shapes or show-plan, to expect those in place of the IR
//	"force", and then a plan
func TestPasses(t *testing.T) {
	passtest.Files(t, func(t *testing.T, m *ir.Module, words []string) string {
		if !m.Funcs[len(m.Funcs)-1].IsKernel() {
			t.Fatal("the last function must be a kernel")
		}
		has, v := processor, usualVariant()
		if i := slices.Index(words, "force"); i >= 0 {
			words, v.Plan = words[:i], strings.Join(words[i+1:], " ")
		}
		words = slices.DeleteFunc(words, func(word string) bool { return isSetting(word, &has, &v) })
		r := newResults(abi.NewSetting(m, len(m.Funcs)-1, make([]uint64, len(m.Globals)), has, v))
		table := append(r.passes(), pass.Pass{Name: "sweep", Run: pass.Simple(opt.Sweep)})
		for _, word := range words {
			switch word {
			case "show-shapes":
				return m.AnnotatedString(r.blueprint.AnyVector.F.Func, r.blueprint.AnyVector.Describe)
			case "show-plan":
				return fmt.Sprintf("%s\nrivals: %v\n", r.blueprint.Plan, r.rivals)
			}
			m = passtest.Apply(t, table, word, m)
		}
		return passtest.Text(m)
	})
}

func isSetting(word string, has *target.Capabilities, v *abi.Variant) bool {
	scans := func(format string, into ...any) bool {
		_, err := fmt.Sscanf(word, format, into...)
		return err == nil
	}
	var known abi.Known
	if scans("known=%d:%d", &known.Param, &known.Bits) {
		v.Known = append(v.Known, known)
		return true
	}
	for s := range abi.NumStrategies {
		if s.String() == word {
			v.Strategy = s
			return true
		}
	}
	return scans("group=%dx%d", &v.Local[0], &v.Local[1]) || scans("registers=%d", &has.Registers)
}

func TestEachPassHasWhatItNeeds(t *testing.T) {
	for _, turns := range []bool{false, true} {
		left, err := newResults(&abi.Setting{Traits: abi.Traits{Turns: turns}}).passes().Check(opt.Prepared...)
		if err != nil || !slices.Contains(left, target.Words) || !slices.Contains(left, target.NativeVectors) {
			t.Errorf("the table leaves %q: %v", left, err)
		}
	}
}

func vectorise(t *testing.T, body, plan string) (p *Program, err error) {
	m, err := ir.Parse("kernel @k global -> void\n%o = shl i64 global_id:0 i64:2\n%p = ptradd global arg:0 %o\n" + body + "\nreturn")
	if err != nil {
		t.Fatal(err)
	}
	defer pass.Catch(&err)
	v := usualVariant()
	v.Plan = plan
	return Vectorise(m, 0, nil, processor, v), nil
}

const chase = `%l = loop %p
%q = param global
%next = load i32 #4 %q
%done = eq bool %next i32:0
%t = if %done
break %l
else
break %t
end
%r = ptradd global arg:0 %next
store #4 %r i32:1
continue %l %r
end`

func TestAPrintedPlanGivesTheSameCode(t *testing.T) {
	for _, body := range []string{"store #4 %p i32:1", chase, "store #4 %p i32:1\nbarrier i32:2\n" + chase} {
		chosen, err := vectorise(t, body, "")
		if err != nil {
			t.Fatal(err)
		}
		forced, err := vectorise(t, body, chosen.Plan.String())
		if err != nil || forced.Module.String() != chosen.Module.String() {
			t.Errorf("%s gives other code when it is forced: %v", chosen.Plan, err)
		}
		if other, err := vectorise(t, body, "/ tile=1x1"); err != nil || other.Module.String() == chosen.Module.String() {
			t.Errorf("another plan gives the code of %s: %v", chosen.Plan, err)
		}
	}
}

func TestAPlanThatDoesNotFitIsRefused(t *testing.T) {
	const plain = "store #4 %p i32:1"
	for _, c := range []struct{ body, plan, why string }{
		{plain, "quickly /", "'quickly' means nothing"},
		{plain, "/ tile=4", "no proper number"},
		{plain, "lanes=3 /", "no dimension 3"},
		{plain, "lanes=0", "no phase"},
		{plain, "/ tile=2x1", "must be 'whole'"},
		{plain, "/ tile=16x1 whole", "too large"},
		{plain, "/ tile=3x1 whole", "powers of two"},
		{strings.NewReplacer("loop %p", "loop arg:0").Replace(chase), "/ serial=1", "does not diverge"},
		{plain, "/ tile=1x2 whole", "too large"},
		{plain, "serial / tile=1x1", "every phase"},
		{plain, "/ serial=1", "no construct 1"},
		{chase, "serial / tile=2x1 whole serial", "cannot be interleaved"},
		{chase, "/ serial=2", "not left only at its end"},
		{"store.volatile #4 %p i32:1", "/ serial", "in step"},
		{plain + "\nbarrier i32:2\n" + plain, "serial / serial", "in step"},
		{plain + "\nsubgroupbarrier\n" + plain, "lanes=1 /", "sub-groups"},
	} {
		if _, err := vectorise(t, c.body, c.plan); !strings.Contains(fmt.Sprint(err), c.why) {
			t.Errorf("%q: got %v, want %q", c.plan, err, c.why)
		}
	}
}
