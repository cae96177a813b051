package icdhost

import "golang.org/x/sys/windows"

// open loads a shared library, and returns a function that finds a symbol or zero.
func open(name string) (func(symbol string) uintptr, error) {
	handle, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	return func(symbol string) uintptr {
		address, _ := windows.GetProcAddress(handle, symbol)
		return address
	}, err
}
