//go:build unix && tools

package confine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/device/vulkan"
	"github.com/trefoil/trefoil/internal/device/vulkan/vktest"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

func TestVulkan(t *testing.T) {
	vktest.Validate(t)
	// A shader reports the work-item that strays first. With one thread, that is the one with the least id, as on the CPU.
	t.Setenv("LP_NUM_THREADS", "1")
	found, err := vulkan.Find(vulkan.Config{Software: true, Crowded: true, Cramped: true})
	i := slices.IndexFunc(found, func(b core.Backend) bool { return strings.HasPrefix(b.Info().Name, "llvmpipe") })
	if i < 0 {
		t.Fatalf("lavapipe is missing: %v", err)
	}
	testEachStray(t, found[i])
	testWorkItems(t, found[i], [][3]uint64{{16, 4, 1}})
}
