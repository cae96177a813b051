package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTablesAreUpToDate(t *testing.T) {
	outputs, err := generate(os.DirFS("../lib"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range outputs {
		got, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		if string(got) != want {
			t.Errorf("%s is stale: run go generate ./internal/front/builtins", name)
		}
	}
}

func library(a, b string) fstest.MapFS {
	return fstest.MapFS{"a.cl": {Data: []byte(a)}, "b.cl": {Data: []byte(b)}}
}

func TestFaultsAcrossFiles(t *testing.T) {
	const a = "int f(int x) { return g(x); }"
	for b, want := range map[string]string{
		"int g(int x) { return y; }":                                            "b.cl:1:23: error",
		"int g(int x) { return f(x); }":                                         "is recursive",
		"int g(float x) { return 0; } int f(int x) { return 0; }":               "multiple definitions",
		"int g(int x) { return x; } struct s { int x; }; void i(struct s x) {}": "cannot take or return",
	} {
		if outputs, err := generate(library(a, b)); outputs != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", b, err, want)
		}
	}
}
