//go:build tools

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOutputIsCurrent(t *testing.T) {
	for name, dir := range map[string]string{"vk": "../../device/vulkan/vk", "spv": "../../back/spirv/spv", "opencl": "../../runtime/opencl"} {
		want, err := generate(name, dir)
		if err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(filepath.Join(dir, outputFile))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("run go generate in %s:\n%s", dir, diff)
		}
	}
}
