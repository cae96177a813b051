//go:build tools

package safety

import (
	"os"
	"testing"

	_ "github.com/trefoil/trefoil/cl/vulkan"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

func TestMain(m *testing.M) {
	must(0, os.Setenv("TREFOIL_VULKAN", "all"))
	os.Exit(m.Run())
}

func TestAVulkanDeviceIsAmongThoseTested(t *testing.T) {
	if found, err := core.Devices(core.DeviceGPU); len(found) == 0 {
		t.Errorf("lavapipe is missing: %v", err)
	}
}
