package machine

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// example is a file testdata/NAME.mir:
//
//	; registers: how many of each class
//	; What the test shows, in a sentence.
//	the function
//	; expected
//	what the emitter receives
type example struct {
	*toy
	file, input, want string
	registers         Registers
}

const separator = "; expected\n"

func readExample(t *testing.T, name string) example {
	e := example{toy: &toy{}, file: filepath.Join("testdata", name+".mir")}
	text, err := os.ReadFile(e.file)
	if err != nil {
		t.Fatal(err)
	}
	e.input, e.want, _ = strings.Cut(string(text), separator)
	var count int
	if _, err := fmt.Sscanf(e.input, "; registers: %d", &count); err != nil {
		t.Fatal(err)
	}
	e.registers = toyRegisters(count)
	return e
}

func eachExample(t *testing.T, test func(t *testing.T, e example)) {
	files, err := filepath.Glob("testdata/*.mir")
	if err != nil || len(files) == 0 {
		t.Fatal("no test files: ", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".mir")
		t.Run(name, func(t *testing.T) { test(t, readExample(t, name)) })
	}
}

func TestAllocations(t *testing.T) {
	eachExample(t, func(t *testing.T, e example) {
		Allocate(e.parse(e.input), e.registers, e.toy) // so that -update accepts nothing that the checker does not
		got := e.parse(e.input).AllocatedText(e.registers, e.toy)
		if *update {
			if err := os.WriteFile(e.file, []byte(e.input+separator+got), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(e.want, got); diff != "" {
			t.Errorf("(-want +got; -update accepts it)\n%s", diff)
		}
	})
}

func TestAFunctionPrintsAsItWasWritten(t *testing.T) {
	commentOrBlank := regexp.MustCompile(`(?m)^(;.*)?\n`)
	eachExample(t, func(t *testing.T, e example) {
		if diff := cmp.Diff(commentOrBlank.ReplaceAllString(e.input, ""), e.parse(e.input).Text(e.toy)); diff != "" {
			t.Errorf("(-written +printed)\n%s", diff)
		}
	})
}
