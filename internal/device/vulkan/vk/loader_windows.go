package vk

import "golang.org/x/sys/windows"

func openLoader() (lookUp func(name string) (uintptr, error), err error) {
	library, err := windows.LoadLibraryEx("vulkan-1.dll", 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	return func(name string) (uintptr, error) { return windows.GetProcAddress(library, name) }, err
}
