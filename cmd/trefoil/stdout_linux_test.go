package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutputThatCannotBeWrittenFailsTheCommand(t *testing.T) {
	dir := t.TempDir()
	trefoil := func(line string, stdout *os.File) (status int, stderr string) {
		var messages strings.Builder
		cmd := exec.Command("trefoil", strings.Fields(line)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, &messages
		cmd.Env = append(os.Environ(), "OCL_ICD_VENDORS="+dir)
		if err := cmd.Run(); cmd.ProcessState == nil {
			t.Fatal(err)
		}
		return cmd.ProcessState.ExitCode(), messages.String()
	}
	full, fullErr := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	reader, closedPipe, pipeErr := os.Pipe()
	if err := errors.Join(fullErr, pipeErr, reader.Close(),
		os.WriteFile(filepath.Join(dir, "k.cl"), []byte(`kernel void k(global int *x) { ++*x; }`), 0o666),
		os.WriteFile(filepath.Join(dir, "say.cl"), []byte(`kernel void k(global int *x) { printf("%d\n", ++*x); }`), 0o666),
	); err != nil {
		t.Fatal(err)
	}
	if status, stderr := trefoil("compile k.cl -o k.spv", full); status != 0 {
		t.Fatal(stderr)
	}
	for cause, stdout := range map[string]*os.File{"no space left": full, "broken pipe": closedPipe} {
		for _, line := range []string{
			"run k.cl k --global 1 x=1 --print x", "run say.cl k --global 1 x=1 --save x=saved.csv", "explain k.cl", "devices",
			"compile k.cl -o -", "reflect k.spv", "reflect --json k.spv", "completion bash", "--version", "--help", "compile --help",
		} {
			if status, stderr := trefoil(line, stdout); status != 1 || !strings.Contains(stderr, cause) {
				t.Errorf("trefoil %s: got status %d and %q, want 1 and %q", line, status, stderr, cause)
			}
		}
		path := filepath.Join(dir, "saved.csv")
		if saved, err := os.ReadFile(path); errors.Join(err, os.Remove(path), stdout.Close()) != nil || string(saved) != "2\n" {
			t.Errorf("with %s, --save wrote %q: %v", cause, saved, err)
		}
	}
}
