//go:build unix && tools

package differential

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/device/vulkan"
	"github.com/trefoil/trefoil/internal/device/vulkan/vktest"
	"github.com/trefoil/trefoil/internal/tools/kernelgen"
)

var (
	gpuCases     = flag.Bool("gpu", false, "run TestVulkan's -cases and planted strays on the first GPU, and not on lavapipe")
	strayKernels = flag.Uint64("strays", 50, "how many kernels with planted strays TestVulkan runs")
)

// lavapipe returns Mesa's software driver, which unlike a GPU keeps denormals
// and divides exactly, as the kernels need.
func lavapipe(t *testing.T, name string, config vulkan.Config) *device {
	config.Software = true
	found, err := vulkan.Find(config)
	for _, backend := range found {
		if strings.HasPrefix(backend.Info().Name, "llvmpipe") {
			return newDevice(t, name, "", backend)
		}
	}
	t.Fatalf("lavapipe is missing: %v", err)
	return nil
}

func TestVulkan(t *testing.T) {
	vktest.Validate(t)
	if *gpuCases {
		found, err := vulkan.Find(vulkan.Config{Crowded: true})
		if len(found) == 0 {
			t.Fatalf("there is no GPU: %v", err)
		}
		gpu := []*device{newDevice(t, "gpu", "", found[0])}
		// In these one work-group waits for another, which can lose a GPU.
		files := slices.DeleteFunc(regressions(t), func(file string) bool { return strings.Contains(file, "waiting-for-an-earlier") })
		t.Run("regressions", func(t *testing.T) { runRegressions(t, gpu, files) })
		t.Run("strays", func(t *testing.T) { runPlantedStrays(t, gpu, *strayKernels) })
		return
	}
	family := []*device{
		lavapipe(t, "vulkan", vulkan.Config{Crowded: true}),
		lavapipe(t, "vulkan-cramped", vulkan.Config{Cramped: true}),
	}
	t.Run("regressions", func(t *testing.T) { runRegressions(t, family, regressions(t)) })
	// The driver's own compiler takes most of the time, so the two devices take turns.
	// Threes, since some kinds of kernel have only odd seeds.
	inTurn := func(seed uint64) []*device { return family[seed/3%2:][:1] }
	if *allVariants {
		inTurn = func(uint64) []*device { return family }
	}
	t.Run("random", func(t *testing.T) {
		runRandomKernels(t, inTurn, func(seed uint64) *kernelgen.Kernel { return kernelgen.Generate(seed, kernelgen.Extended) })
	})
	t.Run("strays", func(t *testing.T) { runPlantedStrays(t, family, *strayKernels) })
}
