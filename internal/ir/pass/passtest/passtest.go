// Package passtest runs tests that are text in, text out.
//
// Each file testdata/NAME.ir of a package is one test:
//
//	; passes: WORD ...
//	; What the test shows, in a sentence.
//	the input, as IR
//	; expected
//	the output
//
// The words are the names of passes, and any settings that the package's test knows.
// go test -update writes the expected part; read the diff before you accept it.
package passtest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

const (
	wordsPrefix = "; passes: "
	separator   = "; expected\n"
)

// Files compares what run returns for each file's module and words with what the file expects.
func Files(t *testing.T, run func(t *testing.T, m *ir.Module, words []string) string) {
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
			words, _, _ := strings.Cut(strings.TrimPrefix(input, wordsPrefix), "\n")
			got := run(t, m, strings.Fields(words))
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

// Apply runs one of a table's passes on the module's last function and all that it calls, and verifies the result.
func Apply(t *testing.T, table pass.Table, name string, m *ir.Module) *ir.Module {
	t.Helper()
	p, found := table.Find(name)
	if !found {
		t.Fatalf("there is no pass %s", name)
	}
	last := len(m.Funcs) - 1
	m = pass.Table{p}.OnKernel(m, last)
	for _, index := range m.Reach(last) {
		if f := m.Funcs[index]; !f.IsDeclaration() {
			if err := ir.VerifyFunc(m, f); err != nil {
				t.Fatalf("after %s: %v", name, err)
			}
		}
	}
	return m
}

// Text returns the module's last function, after all that it still calls.
func Text(m *ir.Module) string {
	var out strings.Builder
	for _, index := range m.Reach(len(m.Funcs) - 1) {
		out.WriteString(m.FuncString(m.Funcs[index], false))
	}
	return out.String()
}
