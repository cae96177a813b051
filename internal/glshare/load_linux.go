package glshare

import "github.com/ebitengine/purego"

const rtldNoLoad = 4

// loadedFunction finds a function in a library that the process has loaded, or returns 0.
func loadedFunction(library, name string) function {
	handle, err := purego.Dlopen(library, purego.RTLD_LAZY|rtldNoLoad)
	if err != nil {
		return 0
	}
	address, _ := purego.Dlsym(handle, name) // 0 on failure
	return function(address)
}
