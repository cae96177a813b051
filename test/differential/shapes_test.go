//go:build unix

package differential

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/builtins"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/tools/kernelgen"
)

// shapeKernel makes one kernel in five stray.
func shapeKernel(seed uint64) *kernelgen.Kernel {
	kernel := kernelgen.GenerateShapes(seed, kernelgen.Lax)
	if seed%5 == 4 {
		kernel.CutShort()
	}
	return kernel
}

// Some shapes are for serial code, and some for accesses that need no check. So those variants take more turns.
func TestRandomShapes(t *testing.T) {
	subjects := newSubjects(t)[cpu.AVX2:]
	favoured := slices.DeleteFunc(subjects.all(), func(d *device) bool {
		return !strings.HasSuffix(d.name, "-serial-kernel") && !strings.HasSuffix(d.name, "-unchecked")
	})
	runRandomKernels(t, func(seed uint64) []*device {
		if len(favoured) == 0 || *allVariants {
			return subjects.forSeed(seed)
		}
		return append(subjects.forSeed(seed), favoured[seed%uint64(len(favoured))])
	}, shapeKernel)
}

func TestShapesReachTheirOptimisations(t *testing.T) {
	const seeds, wanted = 150, 3 // of the kernels that an ordinary run tries
	missing := map[*regexp.Regexp]int{}
	for _, sign := range []string{
		"load goes through a buffer", "store goes through a buffer", "from a small table",
		"load takes the array's elements", "store takes the array's elements", "load is repeated",
		`= subword i32x`, `= div[su] i64x\d+ %\d+ %`, `inttoptr.*\n(.*\n){0,9}.*loadquads`, `inttoptr.*\n(.*\n)?.*storequad`,
	} {
		missing[regexp.MustCompile(sign)] = wanted
	}
	config := cpu.Config{InstructionSet: cpu.AVX512}
	for seed := uint64(0); seed < seeds && len(missing) > 0; seed++ {
		report := explain(t, config, shapeKernel(seed).Case())
		for sign := range missing {
			if sign.MatchString(report) {
				missing[sign]--
			}
			if missing[sign] == 0 {
				delete(missing, sign)
			}
		}
	}
	for sign, count := range missing {
		t.Errorf("only %d kernels show %q", wanted-count, sign)
	}
}

// explain returns the vectoriser's notes on a case, and its vector IR.
func explain(t *testing.T, config cpu.Config, c kernelgen.Case) string {
	parsed, err := options.Parse(c.Options())
	if err != nil {
		t.Fatal(err)
	}
	m, log, err := clc.Source{Name: "case.cl", Text: c.Source}.Compile(front.Request{Options: parsed, Target: cpu.New(config).Info().Target()})
	if err != nil || builtins.Link(m, nil) != nil {
		t.Fatal(err, log.Text)
	}
	var local [3]uint64
	if c.Local != nil {
		local = triple(append(slices.Clone(c.Local), 1, 1)[:3])
	}
	e, err := config.Explain(m, m.FuncNamed(kernelgen.KernelName), local)
	if err != nil {
		t.Fatal(err)
	}
	report := e.IR
	for _, note := range e.Notes {
		report += note.Text + "\n"
	}
	return report
}
