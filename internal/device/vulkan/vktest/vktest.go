// Package vktest runs tests under Khronos's validation layer, which checks
// each Vulkan call and puts each shader through spirv-val.
package vktest

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

var (
	starting sync.Once
	logPath  string
	log      *os.File // stays readable when its folder has gone
)

// Validate fails a test if the layer is missing, or complains during it. The
// first test to call it must go on to start Vulkan, and none may be parallel.
func Validate(t testing.TB) {
	starting.Do(func() {
		dir := t.TempDir()
		logPath = filepath.Join(dir, "log")
		settings := filepath.Join(dir, "vk_layer_settings.txt")
		text := "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n" +
			"khronos_validation.report_flags = error,warn\n" +
			"khronos_validation.log_filename = " + logPath + "\n" +
			"khronos_validation.disables = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT\n"
		if err := errors.Join(os.WriteFile(settings, []byte(text), 0o600), os.Setenv("VK_LAYER_SETTINGS_PATH", settings),
			os.Setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")); err != nil {
			t.Fatal(err)
		}
	})
	t.Cleanup(func() {
		if log == nil {
			var err error
			log, err = os.Open(logPath)
			if err != nil {
				t.Fatalf("the validation layer did not run: %v", err)
			}
		}
		if news, err := io.ReadAll(log); err != nil || len(news) > 0 {
			t.Errorf("the validation layer says (%v):\n%s", err, news)
		}
	})
}
