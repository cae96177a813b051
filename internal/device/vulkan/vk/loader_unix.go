//go:build !windows

package vk

import (
	"runtime"

	"github.com/ebitengine/purego"
)

func openLoader() (lookUp func(name string) (uintptr, error), err error) {
	name := "libvulkan.so.1"
	if runtime.GOOS == "darwin" {
		name = "libvulkan.1.dylib"
	}
	library, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	return func(name string) (uintptr, error) { return purego.Dlsym(library, name) }, err
}
