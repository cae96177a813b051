//go:build tools && linux

package icd_test

import (
	"context"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// run runs a command in the module's root and returns what it printed.
func run(t *testing.T, env []string, command ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env = "..", append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, output)
	}
	return string(output)
}

func TestDriver(t *testing.T) {
	dir := t.TempDir()
	if err := os.Chmod(filepath.Dir(dir), 0o755); err != nil { // one case gives up being root
		t.Fatal(err)
	}
	library, client := filepath.Join(dir, "libtrefoil.so"), filepath.Join(dir, "client")
	run(t, nil, "make", "-f", "icd/icd.mk", "icd", "ICD_OUT="+dir)
	run(t, nil, "cc", "-O1", "-Wall", "-Wextra", "-Werror", "-o", client,
		"icd/testdata/client.c", "icd/testdata/api.c", "icd/testdata/as_gpu.c", "icd/testdata/empty.c", "icd/testdata/guest.c",
		"icd/testdata/limits.c", "icd/testdata/options.c", "icd/testdata/resources.c", "icd/testdata/shared.c", "icd/testdata/strays.c",
		"-lOpenCL", "-lpthread", "-lm")
	env := []string{"OCL_ICD_VENDORS=" + library}

	for name := range strings.FieldsSeq(run(t, nil, client)) {
		t.Run(name, func(t *testing.T) {
			if output := run(t, env, client, name); output != "ok\n" {
				t.Errorf("the process printed %q", output)
			}
		})
	}

	t.Run("gl_sharing", func(t *testing.T) {
		program := filepath.Join(dir, "gl")
		run(t, nil, "cc", "-Wall", "-Wextra", "-Werror", "-o", program, "icd/testdata/gl.c", "-lOpenCL", "-lGL", "-lEGL", "-lX11", "-lpthread")
		for _, command := range [][]string{
			{program, "egl"},
			{program, "egl", "robust"},
			{program, "egl", "no-error"},
			{"xvfb-run", "-a", program, "glx"},
			{"xvfb-run", "-a", program, "glx", "robust"},
			{"xvfb-run", "-a", program, "glx", "no-error"},
			{"env", "MESA_GL_VERSION_OVERRIDE=3.3COMPAT", program, "egl"},
		} {
			output := run(t, append(env, "TREFOIL_VULKAN=all"), command...)
			if !strings.HasSuffix(output, " devices\n") || strings.HasSuffix(output, "1 devices\n") {
				t.Errorf("%v printed %q, want the CPU and a Vulkan device", command, output)
			}
		}
	})

	t.Run("go_host", func(t *testing.T) {
		run(t, nil, "go", "run", "./icd/testdata/gohost", library)
	})

	t.Run("clinfo", func(t *testing.T) {
		output := run(t, env, "clinfo")
		if !strings.Contains(output, "Trefoil") || strings.Contains(output, ": error ") || strings.Contains(output, "size mismatch") {
			t.Error(output)
		}
	})

	t.Run("exports", func(t *testing.T) {
		want := []string{"clGetExtensionFunctionAddress", "clGetPlatformInfo", "clIcdGetPlatformIDsKHR"}
		if got := exports(t, library); !slices.Equal(got, want) {
			t.Errorf("the library exports %q, want %q", got, want)
		}
	})

	// The front answers for whatever the driver lacks, so a misspelt name would go unnoticed.
	t.Run("entry_points", func(t *testing.T) {
		leftToFront := regexp.MustCompile(`EGL|GLsync|EXT$|^GetExtensionFunction|` +
			`^(CreatePipe|CreateProgramWithIL|SetDefaultDeviceCommandQueue|SetProgram.*)$`)
		defined := exports(t, filepath.Join(dir, "libtrefoil-driver.so"))
		for line := range strings.Lines(run(t, nil, "cat", filepath.Join(dir, "icd", "entries.h"))) {
			name := strings.Split(line, ", ")[1]
			if slices.Contains(defined, "icd"+name) == leftToFront.MatchString(name) {
				t.Errorf("cl%s: the driver defines it: %v", name, leftToFront.MatchString(name))
			}
		}
	})

	t.Run("missing_driver", func(t *testing.T) {
		alone := filepath.Join(t.TempDir(), "libtrefoil.so")
		run(t, nil, "cp", library, alone)
		if output := run(t, []string{"OCL_ICD_VENDORS=" + alone, "TREFOIL_ICD_LOG=0"}, "clinfo", "--list"); output != "" {
			t.Errorf("clinfo printed %q, want no platform", output)
		}
		output := run(t, []string{"OCL_ICD_VENDORS=" + alone, "TREFOIL_ICD_LOG=1"}, "clinfo", "--list")
		if !strings.Contains(output, "libtrefoil-driver.so") {
			t.Errorf("the log %q does not name the missing file", output)
		}
	})
}

func exports(t *testing.T, library string) []string {
	file, err := elf.Open(library)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}
