//go:build !windows

package icdhost

import "github.com/ebitengine/purego"

// open loads a shared library, and returns a function that finds a symbol or zero.
func open(name string) (func(symbol string) uintptr, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return func(symbol string) uintptr {
		address, _ := purego.Dlsym(handle, symbol)
		return address
	}, err
}
