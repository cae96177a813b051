//go:build tools && linux

package packaging_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// The constants of examples/halo.
const plateWidth, plateHeight, plateSteps = 250, 203, 60

// checkHalo runs examples/halo on one rank and on four, each bound to one hardware thread.
func checkHalo(t *testing.T, trefoil string) {
	dir := t.TempDir()
	halo := filepath.Join(dir, "halo")
	run(t, "mpicc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", halo, "examples/halo/halo.c", "-lOpenCL")
	want := diffusedPlate()
	for _, ranks := range []int{1, 4} {
		path := filepath.Join(dir, strconv.Itoa(ranks)+".raw")
		output := run(t, "mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "hwthread:overload-allowed",
			"--mca", "btl", "self,vader", "--mca", "pml", "ob1", "--mca", "oob_tcp_if_include", "lo",
			"-n", strconv.Itoa(ranks), trefoil, "exec", "--", halo, path)
		if strings.Count(output, ": 1 compute units\n") != ranks {
			t.Errorf("%d ranks, each bound to one thread, printed\n%s", ranks, output)
		}
		got, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("the plate from %d ranks differs from the one computed in Go", ranks)
		}
	}
}

func diffusedPlate() []byte {
	var now, next [plateHeight + 2][plateWidth + 2]float32
	for y := range plateHeight {
		for x := range plateWidth {
			now[y+1][x+1] = float32((x*3 + y*5) % 101)
		}
	}
	for range plateSteps {
		for y := 1; y <= plateHeight; y++ {
			for x := 1; x <= plateWidth; x++ {
				next[y][x] = 0.2 * (now[y][x] + now[y][x-1] + now[y][x+1] + now[y-1][x] + now[y+1][x])
			}
		}
		now = next
	}
	var plate []byte
	for y := 1; y <= plateHeight; y++ {
		plate, _ = binary.Append(plate, binary.NativeEndian, now[y][1:plateWidth+1]) // floats always encode
	}
	return plate
}
