//go:build tools && linux

package manual_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// A reader follows the manual in a fresh copy of the checkout, with a home of their own.
type reader struct {
	dir  string
	env  []string
	done map[string]bool
}

func newReader(t *testing.T) *reader {
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	r := &reader{dir: checkout, env: os.Environ(), done: map[string]bool{}}
	r.env = append(r.env, strings.Split(r.run(t, `for v in GOCACHE GOMODCACHE GOENV GOPATH; do echo $v=$(go env $v); done`), "\n")...)
	r.env = append(r.env,
		"HOME="+home, "XDG_CACHE_HOME="+home, "XDG_DATA_HOME="+home, "XDG_CONFIG_HOME="+home,
		"GOBIN="+home+"/bin", "DESTDIR="+home+"/root", "USER_MODULE="+home+"/user",
		"PATH="+home+"/trefoil/build:"+os.Getenv("PATH"), "SUDO_USER=", "MAKEFLAGS=",
		"GOFLAGS=-trimpath", // so that the build cache serves any copy
		"TREFOIL_CPU=", "TREFOIL_VULKAN=all",
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_btl=self,vader", "OMPI_MCA_pml=ob1", "OMPI_MCA_oob_tcp_if_include=lo")
	r.run(t, `go mod download
		mkdir ~/trefoil "$USER_MODULE"
		tar --create --exclude=./.git --exclude=./build . | tar --extract --directory ~/trefoil
		module=$(go list -m)
		cd "$USER_MODULE"
		go mod init example.test/user
		go mod edit -replace "$module=$HOME/trefoil"
		make -C ~/trefoil`)
	r.dir, r.env = home+"/trefoil", append(r.env, "GOPROXY=off", "GONOSUMDB=*")
	if t.Failed() {
		t.FailNow()
	}
	return r
}

// run runs a script that must succeed, and returns what a terminal would show.
func (r *reader) run(t *testing.T, script string) string {
	t.Helper()
	output, err := r.try(t, script)
	if err != nil {
		t.Errorf("%s: %v\n%s", script, err, output)
	}
	return output
}

func (r *reader) try(t *testing.T, script string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = r.dir, r.env, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	start := time.Now()
	output, err := cmd.CombinedOutput()
	t.Logf("%.1f s: %s", time.Since(start).Seconds(), script)
	return strings.TrimSpace(string(output)), err
}

var shellComment = regexp.MustCompile(`\s+# .*`)

// commands runs each line of a sample, unless an earlier one was the same.
func (r *reader) commands(t *testing.T, s sample) {
	for line := range strings.Lines(strings.ReplaceAll(s.text, "\\\n", "")) {
		if command := oneLine(shellComment.ReplaceAllString(line, "")); !r.done[command] {
			r.done[command] = true
			if output, err := r.try(t, rewrite(command)); err != nil {
				t.Errorf("line %d: %s: %v\n%s", s.line, command, err, output)
			}
		}
	}
}

// transcript runs the lines that start with "$ ", and expects the others as their output.
// A sample may show a failure, so the exit status is not looked at.
func (r *reader) transcript(t *testing.T, s sample) {
	for _, exchange := range strings.Split("\n"+s.text, "\n$ ")[1:] {
		command, want, _ := strings.Cut(exchange, "\n")
		got, _ := r.try(t, command)
		if oneLine(machineSpecific.ReplaceAllString(got, "")) != oneLine(machineSpecific.ReplaceAllString(want, "")) {
			t.Errorf("line %d: %s printed\n%s\n\nbut the page has\n%s", s.line, command, got, want)
		}
	}
}

var (
	marker  = regexp.MustCompile(`(?m)^\s*// SAMPLE (.*)$`)
	imports = regexp.MustCompile(`(?m)^import (\([^)]*\)|.*)$`)
)

// splice replaces each marker in a file with the sample that starts with the marker's words,
// and returns the other samples. A fragment's imports move to the top.
func splice(t *testing.T, file string, samples []sample) (string, []sample) {
	for _, match := range marker.FindAllStringSubmatch(file, -1) {
		i := slices.IndexFunc(samples, func(s sample) bool { return strings.HasPrefix(s.text, match[1]) })
		if i < 0 {
			t.Fatalf("no sample starts with %q", match[1])
		}
		code := samples[i].text
		if clause, rest, _ := strings.Cut(file, "\n"); strings.HasPrefix(clause, "package ") {
			file = clause + "\n" + strings.Join(imports.FindAllString(code, -1), "\n") + "\n" + rest
			code = imports.ReplaceAllString(code, "")
		}
		file, samples = strings.Replace(file, match[0], "\n"+code, 1), slices.Delete(samples, i, i+1)
	}
	return file, samples
}

// follow tests one page. Its archive in testdata, if it has one, holds the files that
// its samples assume, programs around its code fragments, and a script that runs those.
func (r *reader) follow(t *testing.T, path string) {
	archive, err := txtar.ParseFile("testdata/" + strings.TrimSuffix(filepath.Base(path), ".md") + ".txtar")
	if errors.Is(err, fs.ErrNotExist) {
		archive = &txtar.Archive{}
	} else if err != nil {
		t.Fatal(err)
	}
	samples := readPage(t, path).samples
	for _, file := range archive.Files {
		var text string
		text, samples = splice(t, string(file.Data), samples)
		name := filepath.Join(r.dir, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	printed := ""
	if len(archive.Comment) > 0 {
		printed = r.run(t, string(archive.Comment))
	}
	for _, s := range samples {
		switch {
		case strings.HasPrefix(s.text, "$ "):
			r.transcript(t, s)
		case inlineCommand.MatchString(s.text):
			r.commands(t, s)
		case !strings.Contains(oneLine(printed), oneLine(s.text)):
			t.Errorf("line %d is no known command, is in no program, and is not what the page's script printed:\n%s", s.line, printed)
		}
	}
}

func TestSamples(t *testing.T) {
	r := newReader(t)
	for _, path := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) { r.follow(t, path) })
	}
}
