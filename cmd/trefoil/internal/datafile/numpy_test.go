//go:build tools

package datafile

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAgainstNumPy(t *testing.T) {
	dir := t.TempDir()
	python := func(script string) {
		cmd := exec.Command("/usr/bin/python3", "-c", "import numpy as np\nwant = np.arange(24).reshape(2, 4, 3) - 5\n"+script)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	python(`
for i, kind in enumerate(['<f4', '>f8', '<f2', '>i2', 'i1', '<i8']):
    np.save(f'c{i}.npy', want.astype(kind))
    np.save(f'f{i}.npy', np.asfortranarray(want.astype(kind)))
for version in 2, 3:
    with open(f'version{version}.npy', 'wb') as f:
        np.lib.format.write_array(f, want, version=(version, 0))
np.savetxt('table.csv', want.reshape(2, 12), delimiter=',', header='a header')
`)
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil || len(paths) != 15 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		a, err := Load(path, element(t, "int3"), Dialect{})
		if err == nil {
			err = Save(strings.TrimSuffix(path, filepath.Ext(path))+".out.npy", a)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	python(`
import glob
saved = [np.load(name) for name in glob.glob('*.out.npy')]
assert len(saved) == 15 and all(a.dtype == np.int32 and np.array_equal(a, want) for a in saved), saved
`)
}
