package clc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/builtins"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/ir"
)

var fullTarget = options.Target{
	AddressBits: 64,
	Images:      true,
	Extensions:  []string{"cl_khr_fp64", "cl_khr_int64_base_atomics"},
	Features: []string{
		"__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables", "__opencl_c_read_write_images",
	},
}

// program is a part of a file in testdata. It starts with a line "//- NAME" or "//- NAME: OPTIONS".
// A line that must draw a message ends in "// error: TEXT" or "// warning: TEXT".
type program struct {
	name, options, source string
}

func corpus(t testing.TB) []program {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.cl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no corpus: %v", err)
	}
	var programs []program
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range strings.Split(string(content), "//- ")[1:] {
			header, source, _ := strings.Cut(part, "\n")
			name, flags, _ := strings.Cut(header, ": ")
			programs = append(programs, program{filepath.Base(path) + "/" + name, flags, strings.TrimSpace(source)})
		}
	}
	return programs
}

// expected returns the messages of one severity that p must draw, by line.
func (p program) expected(severity string) map[int]string {
	messages := map[int]string{}
	for i, line := range strings.Split(p.source, "\n") {
		if _, text, ok := strings.Cut(line, "// "+severity+": "); ok {
			messages[i+1] = text
		}
	}
	return messages
}

func (p program) compile(t testing.TB, target options.Target) (*ir.Module, front.Log, error) {
	t.Helper()
	parsed, err := options.Parse(p.options)
	if err != nil {
		t.Fatal(err)
	}
	return clc.Source{Name: "test.cl", Text: p.source}.Compile(front.Request{Options: parsed, Target: target})
}

// linkAndVerify fails the test unless m becomes a whole, valid program.
func linkAndVerify(t testing.TB, m *ir.Module) {
	t.Helper()
	if err := builtins.Link(m, nil); err != nil {
		t.Fatal(err)
	}
	if err := ir.Verify(m); err != nil {
		t.Fatal(err)
	}
	if undefined := m.Undefined(); len(undefined) > 0 {
		t.Fatalf("undefined: %v", undefined)
	}
}

func TestCorpus(t *testing.T) {
	for _, p := range corpus(t) {
		t.Run(p.name, func(t *testing.T) {
			m, log, err := p.compile(t, fullTarget)
			want := map[string]map[int]string{"error": p.expected("error"), "warning": p.expected("warning")}
			refused := len(want["error"]) > 0
			if (err != nil) != refused || (m == nil) != refused {
				t.Errorf("error is %v", err)
			}
			for _, d := range log.Diagnostics {
				messages := want[d.Severity.String()]
				if text, ok := messages[d.Position.Line]; ok && strings.Contains(d.Message, text) {
					delete(messages, d.Position.Line)
				} else {
					t.Errorf("unexpected: %s", d)
				}
			}
			for severity, messages := range want {
				for line, text := range messages {
					t.Errorf("line %d: missing %s: %s", line, severity, text)
				}
			}
			if m != nil {
				linkAndVerify(t, m)
			}
		})
	}
}
