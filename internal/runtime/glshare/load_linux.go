package glshare

import (
	"sync"

	"github.com/ebitengine/purego"
)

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

// doNothing returns the address of a C function that does nothing.
var doNothing = sync.OnceValue(func() uintptr { return purego.NewCallback(func() uintptr { return 0 }) })
