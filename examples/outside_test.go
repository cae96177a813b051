//go:build tools

// Package examples_test checks the examples as a user outside the project gets them.
package examples_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/trefoil/trefoil"

// TestOutsideModule gets this module through git, from a local repository of
// the work tree. Without cgo, it builds the README's example and installs the command.
func TestOutsideModule(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	repository, user, env := t.TempDir(), t.TempDir(), os.Environ()
	run := func(dir string, words ...string) string {
		t.Helper()
		var problems strings.Builder
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &problems
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v: %v\n%s", words, err, &problems)
		}
		return strings.TrimSpace(string(output))
	}
	run(repository, "git", "init", "-q")
	run(repository, "git", "--work-tree", checkout, "add", "-A")
	run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-qm", "test")
	run(repository, "git", "tag", "v0.1.0")

	// The dependencies come from the module cache, so no network is needed.
	cache := filepath.Join(run(checkout, "go", "env", "GOMODCACHE"), "cache", "download")
	goCommand := filepath.Join(run(checkout, "go", "env", "GOROOT"), "bin", "go")
	run(checkout, "go", "mod", "download")
	env = append(env, "CGO_ENABLED=0", "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "GOTOOLCHAIN=local",
		"GOPRIVATE="+module, "GONOPROXY="+module, "GOPROXY=file://"+cache, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	if err := os.CopyFS(user, os.DirFS("saxpy")); err != nil {
		t.Fatal(err)
	}
	run(user, goCommand, "mod", "init", "example.test/user")
	run(user, goCommand, "mod", "edit", "-require", module+"@v0.1.0")
	run(user, goCommand, "build", "-mod=mod")
	if got := run(user, "./user"); got != "[10.5 21 31.5 42]" {
		t.Errorf("the example printed %q", got)
	}

	env = append(env, "GOBIN="+user)
	run(user, goCommand, "install", module+"/cmd/trefoil@v0.1.0")
	if err := os.WriteFile(filepath.Join(user, "twice.cl"), []byte("kernel void twice(global int *x) { *x *= 2; }"), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := run(user, "./trefoil", "run", "twice.cl", "twice", "--global", "1", "x=21", "--print", "x"); got != "42" {
		t.Errorf("the installed command printed %q", got)
	}

	binary, err := elf.Open(filepath.Join(user, "user"))
	if err != nil {
		t.Fatal(err)
	}
	if binary.Section(".interp") != nil {
		t.Error("the example is dynamically linked")
	}
	if err := binary.Close(); err != nil {
		t.Fatal(err)
	}
}
