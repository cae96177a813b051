//go:build !linux

package glshare

// loadedFunction finds nothing: GLX and EGL are supported on Linux alone.
func loadedFunction(_, _ string) function { return 0 }

func doNothing() uintptr { return 0 }
