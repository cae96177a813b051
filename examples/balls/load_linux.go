package main

import "github.com/ebitengine/purego"

// load binds a struct of functions to those of a library.
func load(library string, functions any, prefix string) error {
	handle, err := purego.Dlopen(library, purego.RTLD_LAZY)
	if err != nil {
		return err
	}
	return bind(functions, prefix, func(name string) uintptr {
		address, _ := purego.Dlsym(handle, name) // 0 on failure
		return address
	})
}
