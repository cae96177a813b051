// Package manual_test runs every command and code sample of README.md and docs/,
// and follows their links. docs/testing.md says how to add a sample.
package manual_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const root = "../.."

// A page is what a Markdown file has to test.
type page struct {
	samples        []sample
	links, anchors []string
}

// A sample is a code block, or a command in running text.
type sample struct {
	line int
	text string
}

// inlineCommand tells a command from the names and fragments that are also set as code.
var inlineCommand = regexp.MustCompile(`^(\w+=\S+ )*(make(\n|$)|(trefoil|go|make|sudo|apt|git|taskset|clinfo|clpeak|hashcat|mpicc|mpirun|(\.|build|bench|test)/\S+) )`)

func parsePage(source []byte) (p page) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	add := func(offset int, code string) {
		p.samples = append(p.samples, sample{1 + bytes.Count(source[:offset], []byte("\n")), strings.TrimSpace(code)})
	}
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			add(node.Lines().At(0).Start, string(node.Lines().Value(source)))
		case *ast.CodeSpan:
			start, stop := node.FirstChild().(*ast.Text).Segment.Start, node.LastChild().(*ast.Text).Segment.Stop
			if code := oneLine(string(source[start:stop])); inlineCommand.MatchString(code) {
				add(start, code)
			}
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			id, _ := node.AttributeString("id")
			p.anchors = append(p.anchors, string(id.([]byte)))
		}
		return ast.WalkContinue, nil
	}
	_ = ast.Walk(markdown.Parser().Parse(text.NewReader(source)), visit) // visit has no errors
	return p
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func readPage(t *testing.T, path string) page {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(source)
}

// pages returns the manual's files, the README first.
func pages(t *testing.T) []string {
	t.Helper()
	docs, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatalf("no pages in docs: %v", err)
	}
	return append([]string{root + "/README.md"}, docs...)
}

func TestEveryFormOfSampleIsFound(t *testing.T) {
	got := parsePage([]byte("Run `go\nvet`, not `cl.Run`.\n\n    make\n\n- A list\n  ```c\n  f();\n  ```\n\n| a |\n|---|\n| `A=1 make b` |\n")).samples
	if want := []sample{{1, "go vet"}, {4, "make"}, {8, "f();"}, {13, "A=1 make b"}}; !slices.Equal(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, path := range append(pages(t), root+"/CHANGELOG.md") {
		for _, link := range readPage(t, path).links {
			if strings.Contains(link, "://") {
				continue
			}
			target := path
			file, anchor, _ := strings.Cut(link, "#")
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", path, link, err)
			} else if anchor != "" && !slices.Contains(readPage(t, target).anchors, anchor) {
				t.Errorf("%s links to %s, but there is no such heading", path, link)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	all := pages(t)
	links := readPage(t, all[0]).links
	for _, path := range all[1:] {
		if link := "docs/" + filepath.Base(path); !slices.Contains(links, link) {
			t.Errorf("README.md has no link to %s", link)
		}
	}
}
