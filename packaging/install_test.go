//go:build tools && linux

package packaging_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// run runs a command in the module's root and returns its standard output.
func run(t *testing.T, command ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var problems strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = "..", append(os.Environ(), "SUDO_USER=", "MAKEFLAGS="), &problems
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(command, " "), err, output, &problems)
	}
	return string(output)
}

func filesUnder(t *testing.T, root string) (files []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// checkPlatform runs clinfo and a kernel, each after the words of a launcher.
func checkPlatform(t *testing.T, launcher ...string) {
	t.Helper()
	list := run(t, append(launcher, "clinfo", "--list")...)
	if !strings.HasPrefix(list, "Platform #0: Trefoil\n") || strings.Count(list, "Platform #") != 1 {
		t.Errorf("clinfo lists\n%s", list)
	}
	const script = `import pyopencl as cl, pyopencl.array as array, numpy
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU)))
print((array.arange(queue, 4, dtype=numpy.int32) * 3).get())`
	if got := run(t, append(launcher, "env", "PYOPENCL_NO_CACHE=1", "/usr/bin/python3", "-c", script)...); got != "[0 3 6 9]\n" {
		t.Errorf("the kernel gave %q", got)
	}
}

func TestInstall(t *testing.T) {
	built := t.TempDir()
	run(t, "make", "all", "ICD_OUT="+built)
	makeTarget := func(t *testing.T, words ...string) {
		t.Helper()
		run(t, append([]string{"make", "-o", "all", "ICD_OUT=" + built}, words...)...)
	}

	t.Run("prefix", func(t *testing.T) {
		root := filepath.Join(t.TempDir(), "with space")
		prefix, vendors := filepath.Join(root, "opt"), filepath.Join(root, "vendors")
		makeTarget(t, "install", "PREFIX="+prefix, "VENDORS="+vendors)
		checkPlatform(t, "env", "OCL_ICD_VENDORS="+vendors)
		checkPlatform(t, filepath.Join(prefix, "bin", "trefoil"), "exec", "--")

		makeTarget(t, "uninstall", "PREFIX="+filepath.Join(root, "other"), "VENDORS="+vendors)
		if len(filesUnder(t, vendors)) != 1 {
			t.Error("uninstalling from another prefix removed the registration")
		}
		makeTarget(t, "uninstall", "PREFIX="+prefix, "VENDORS="+vendors)
		if left := filesUnder(t, root); len(left) > 0 {
			t.Errorf("uninstall left %q", left)
		}
	})

	t.Run("destdir", func(t *testing.T) {
		stage := t.TempDir()
		makeTarget(t, "install", "DESTDIR="+stage, "VENDORS=")
		want := []string{
			"usr/local/bin/trefoil",
			"usr/local/lib/trefoil/libtrefoil-driver.so",
			"usr/local/lib/trefoil/libtrefoil.so",
			"usr/local/share/bash-completion/completions/trefoil",
			"usr/local/share/fish/vendor_completions.d/trefoil.fish",
			"usr/local/share/zsh/site-functions/_trefoil",
		}
		if got := filesUnder(t, stage); !slices.Equal(got, want) {
			t.Errorf("installed %q, want %q", got, want)
		}
	})

	t.Run("deb", func(t *testing.T) {
		out, root := t.TempDir(), t.TempDir()
		makeTarget(t, "deb", "DEB_OUT="+out)
		deb := filepath.Join(out, "trefoil_"+core.Version+"_"+strings.TrimSpace(run(t, "dpkg", "--print-architecture"))+".deb")
		size := strings.TrimSpace(run(t, "dpkg-deb", "--field", deb, "Installed-Size"))
		if kib, err := strconv.Atoi(size); err != nil || kib*1024 >= 30e6 {
			t.Errorf("the package takes %s KiB installed, want under 30 MB", size)
		}
		t.Logf("%s KiB installed", size)
		run(t, "dpkg-deb", "--extract", deb, root)
		if got := run(t, "cat", root+"/etc/OpenCL/vendors/trefoil.icd"); got != "/usr/lib/trefoil/libtrefoil.so\n" {
			t.Errorf("the package registers %q", got)
		}
		checkPlatform(t, root+"/usr/bin/trefoil", "exec", "--")
	})

	t.Run("mpi", func(t *testing.T) {
		prefix := t.TempDir()
		makeTarget(t, "install", "PREFIX="+prefix, "VENDORS=")
		checkHalo(t, filepath.Join(prefix, "bin", "trefoil"))
	})
}
