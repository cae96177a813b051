package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestASignalStopsARunAndLeavesItsFilesAlone(t *testing.T) {
	// The first group prints and ends, which tells the test that the launch has begun. The others never end.
	const source = `kernel void k(global volatile int *x) { if (get_global_id(0) == 0) printf("begun\n"); else while (!x[get_group_id(0) & 1]) {} }`
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(sent.String(), func(t *testing.T) {
			if signal.Ignored(sent) {
				t.Skip("the command would inherit that this signal is ignored")
			}
			dir := t.TempDir()
			saved := filepath.Join(dir, "x.csv")
			if err := errors.Join(os.WriteFile(filepath.Join(dir, "k.cl"), []byte(source), 0o666), os.WriteFile(saved, []byte("old\n"), 0o666)); err != nil {
				t.Fatal(err)
			}
			cmd := exec.CommandContext(t.Context(), "trefoil", strings.Fields("run k.cl k --global 2 --local 1 x=0,0 --save x=x.csv --timeout 1m")...)
			var messages strings.Builder
			cmd.Dir, cmd.Stderr, cmd.Env = dir, &messages, append(os.Environ(), "OCL_ICD_VENDORS="+dir, "TREFOIL_CPU=interp")
			output, err := cmd.StdoutPipe()
			if err := errors.Join(err, cmd.Start()); err != nil {
				t.Fatal(err)
			}
			if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
				t.Fatal(err, cmd.Wait(), &messages)
			}
			if err := cmd.Process.Signal(sent); err != nil {
				t.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, output)
			err = cmd.Wait()
			if got := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(); got != sent || messages.String() != "trefoil: stopped by a signal: "+sent.String()+"\n" {
				t.Errorf("it ended with %v, and said %q", err, &messages)
			}
			files, _ := os.ReadDir(dir)
			if content, _ := os.ReadFile(saved); string(content) != "old\n" || len(files) != 2 {
				t.Errorf("the output file holds %q, and the folder %v", content, files)
			}
		})
	}
}
