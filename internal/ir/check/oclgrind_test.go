//go:build tools

package check_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/device/cpu"
)

// oclgrind runs a launch, given in oclgrind-kernel's format less the file's name, and returns its messages.
func oclgrind(t testing.TB, source, launch string, flags ...string) (string, error) {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "k.cl"), []byte(source), 0o666))
	must(0, os.WriteFile(filepath.Join(dir, "k.sim"), []byte("k.cl\n"+launch+"\n"), 0o666))
	command := exec.Command(must(exec.LookPath("oclgrind-kernel")), append(flags, "k.sim")...)
	command.Dir = dir
	messages, err := command.CombinedOutput()
	return string(messages), err
}

var oclgrindLine = regexp.MustCompile(`At line (\d+) `)

// TestAgainstOclgrind requires that Oclgrind finds no mistake in a kernel that we pass, and logs how
// it does on the others.
func TestAgainstOclgrind(t *testing.T) {
	const (
		macros = "#define KERNEL(name) kernel void name(" + parameters + ")\n" +
			"#define I ((int)get_global_id(0))\n#define L ((int)get_local_id(0))\n#line 1\n"
		launch = "%s\n64 1 1\n32 1 1\n<size=256 fill=0>\n<size=256 range=0:1:63 ro>\n<size=128>\n<size=4> 64"
	)
	tally := map[string][]string{}
	for _, file := range must(filepath.Glob("testdata/*.cl")) {
		source := string(must(os.ReadFile(file)))
		// Optimisation would remove some mistakes before Oclgrind saw them. It has no sub-groups, and
		// runs few kernels in OpenCL C 2.0, whose generic pointers it lacks.
		options := "-cl-opt-disable -w -Dsub_group_barrier=barrier"
		if strings.Contains(source, "work_group_reduce") || strings.Contains(source, "work_group_scan") {
			options += " -cl-std=CL2.0"
		}
		flags := []string{"--uninitialized", "--build-options", options}
		if strings.HasPrefix(source, "// Races") {
			flags = append(flags, "--data-races")
		}
		wanted := expectations(file, source)
		for _, match := range regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`).FindAllStringSubmatch(source, -1) {
			name, outcome := match[1], "missed"
			messages, err := oclgrind(t, macros+source, fmt.Sprintf(launch, name), flags...)
			lines := oclgrindLine.FindAllStringSubmatch(messages, -1)
			switch {
			case strings.Contains(messages, "FATAL ERROR") || err != nil && lines == nil:
				outcome = "could not run"
			case slices.ContainsFunc(lines, func(line []string) bool {
				return slices.ContainsFunc(wanted[name], func(e expectation) bool { return e.where == file+":"+line[1]+": " })
			}):
				outcome = "found at the same line"
			case lines != nil:
				outcome = "found at another line"
			}
			if len(wanted[name]) > 0 {
				tally[outcome] = append(tally[outcome], name)
			} else if strings.HasPrefix(outcome, "found") {
				t.Errorf("in %s Oclgrind finds\n%.1000s", name, messages)
			}
		}
	}
	for outcome, names := range tally {
		t.Logf("%s: %d %v", outcome, len(names), names)
	}
	if len(tally["found at the same line"]) == 0 {
		t.Error("Oclgrind found nothing")
	}
}

// BenchmarkOclgrind reports Oclgrind's time for a 256x256 matrix product over ours. Its start-up
// and compilation, measured on one work-group, are left out, as ours are.
func BenchmarkOclgrind(b *testing.B) {
	for name, mode := range map[string]struct {
		option string
		flags  []string
	}{"checked": {checked, nil}, "races": {races, []string{"--data-races"}}} {
		b.Run(name, func(b *testing.B) {
			const file = "../../../bench/yardstick/kernels/sgemm_naive.cl"
			w := readWorkload(b, newQueue(b, cpu.BestInstructionSet()), file, map[string]string{"N": "256.0"})
			theirs := func(n int) time.Duration {
				launch := fmt.Sprintf("sgemm\n%d %[1]d 1\n16 16 1\n<size=4> %[1]d", n) + strings.Repeat(fmt.Sprintf("\n<size=%d fill=1>", 4*n*n), 3)
				start := time.Now()
				if messages, err := oclgrind(b, w.source, launch, append(mode.flags, "--num-threads", "2")...); err != nil || strings.TrimSpace(messages) != "" {
					b.Fatal(err, messages)
				}
				return time.Since(start)
			}
			ours := w.launcher(b, mode.option)
			least := ours()
			for b.Loop() {
				least = min(least, ours())
			}
			slow := theirs(256) - theirs(16)
			b.ReportMetric(slow.Seconds(), "oclgrind-s")
			b.ReportMetric(float64(slow)/float64(least), "times")
		})
	}
}
