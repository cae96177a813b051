//go:build unix

package differential

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/tools/kernelgen"
)

var (
	first       = flag.Uint64("first", 0, "the first seed")
	kernels     = flag.Uint64("kernels", 150, "how many random kernels to run")
	maxFailures = flag.Int("failures", 3, "stop after this many kernels have failed")
	shrink      = flag.Bool("shrink", true, "shrink kernels that fail")
	save        = flag.String("save", "", "a folder for the kernels that fail, instead of printing them")
	casePattern = flag.String("cases", "testdata/*.cl", "the files that TestRegressions runs")
)

// patience is how long a case may take before it is taken to loop for ever.
const patience = time.Minute

// invalidCase is a failure of the reference itself.
type invalidCase struct{ error }

// check runs a case on the reference and on the subjects, and returns the first that fails.
// For a Relaxed case, a variant's usual device takes the place of the reference.
func check(c kernelgen.Case, reference *device, subjects ...*device) (*device, error) {
	before := c.Data()
	results, built := map[*device][][]byte{}, binaries{}
	for _, subject := range subjects {
		oracle := reference
		if c.Relaxed {
			oracle = subject.usual
		} else if c.Strays {
			oracle = reference.confined
		}
		if oracle == nil || c.Strays && !subject.confines() {
			continue
		}
		want, known := results[oracle]
		if !known {
			var err error
			want, err = oracle.run(c, before, built)
			if err != nil {
				return oracle, invalidCase{err}
			}
			results[oracle] = want
		}
		watchdog := time.AfterFunc(patience, func() { panic(fmt.Sprintf("%s does not finish seed %d:\n%s", subject.name, c.Seed, c)) })
		got, err := subject.run(c, before, built)
		watchdog.Stop()
		if err == nil {
			err = c.Compare(got, want)
			if err != nil {
				err = fmt.Errorf("results: %w", err)
			}
		}
		if err != nil {
			return subject, err
		}
	}
	return nil, nil
}

// report fails the test with the smallest form of a kernel that fails at the same stage.
func report(t *testing.T, kernel *kernelgen.Kernel, reference, subject *device, failure error) {
	t.Helper()
	c := kernel.Case()
	if *shrink && !errors.As(failure, new(invalidCase)) {
		stage, _, _ := strings.Cut(failure.Error(), ":")
		c = kernel.Shrink(func(smaller kernelgen.Case) bool {
			_, err := check(smaller, reference, subject)
			if err == nil || errors.As(err, new(invalidCase)) || !strings.HasPrefix(err.Error(), stage) {
				return false
			}
			failure = err
			return true
		})
	}
	shown := c.String()
	if *save != "" {
		shown = filepath.Join(*save, fmt.Sprintf("%s-%d.cl", subject.name, c.Seed))
		if err := os.WriteFile(shown, []byte(c.String()), 0o644); err != nil {
			t.Error(err)
		}
	}
	t.Errorf("seed %d on %s: %v\n%s", c.Seed, subject.name, blame(t, c, reference, subject, failure), shown)
}

func TestRandomKernels(t *testing.T) {
	runRandomKernels(t, newSubjects(t).forSeed, func(seed uint64) *kernelgen.Kernel { return kernelgen.Generate(seed, kernelgen.Lax) })
}

// newOracle returns the reference, which leaves cases that stray to the CPU device's interpreter.
func newOracle(t *testing.T) *device {
	oracle := newDevice(t, "reference", "", reference{})
	oracle.confined = newCPU(t, "confined reference", "", cpu.Config{InstructionSet: cpu.Interpreter})
	return oracle
}

func runRandomKernels(t *testing.T, devicesFor func(seed uint64) []*device, generate func(seed uint64) *kernelgen.Kernel) {
	oracle, failures := newOracle(t), 0
	seed := *first
	for ; seed < *first+*kernels && failures < *maxFailures; seed++ {
		kernel := generate(seed)
		if subject, err := check(kernel.Case(), oracle, devicesFor(seed)...); err != nil {
			failures++
			report(t, kernel, oracle, subject, err)
		}
	}
	t.Logf("%d of %d kernels failed", failures, seed-*first)
}

func TestRegressions(t *testing.T) { runRegressions(t, newSubjects(t).all(), regressions(t)) }

func regressions(t *testing.T) []string {
	files, err := filepath.Glob(*casePattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no file matches %s: %v", *casePattern, err)
	}
	return files
}

func runRegressions(t *testing.T, devices []*device, files []string) {
	oracle := newOracle(t)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		c, err := kernelgen.Parse(string(text))
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, subject := range devices {
			if culprit, err := check(c, oracle, subject); err != nil {
				t.Errorf("%s on %s: %v", file, culprit.name, blame(t, c, oracle, culprit, err))
			}
		}
	}
}
