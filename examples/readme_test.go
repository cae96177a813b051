package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheReadmeShowsTheTestedExample(t *testing.T) {
	_, program, _ := strings.Cut(read(t, "saxpy/main.go"), "\n")
	if !strings.Contains(read(t, "../README.md"), "```go\n"+program+"```") {
		t.Error("README.md does not have examples/saxpy/main.go")
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	link := regexp.MustCompile(`\]\(([\w./-]*[./][\w./-]*)(#[\w-]+)?\)`)
	for _, page := range append(pages, "../README.md") {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			}
		}
	}
}
