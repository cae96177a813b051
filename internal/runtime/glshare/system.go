package glshare

import "unsafe"

// windowSystem is EGL or GLX.
type windowSystem struct {
	egl             bool
	library, prefix string
	lookUpName      string
	current         function
}

// loadedSystem returns EGL or else GLX, or nil if the program has not loaded it.
func loadedSystem(egl bool) *windowSystem {
	for _, s := range [...]windowSystem{
		{true, "libEGL.so.1", "egl", "GetProcAddress", 0},
		{false, "libGLX.so.0", "glX", "GetProcAddressARB", 0},
		{false, "libGL.so.1", "glX", "GetProcAddressARB", 0},
	} {
		if s.egl != egl {
			continue
		}
		s.current = s.function("GetCurrentContext")
		if s.current != 0 {
			return &s
		}
	}
	return nil
}

// currentSystem returns the one that has a context current on this thread, or nil.
func currentSystem() *windowSystem {
	for _, egl := range [...]bool{true, false} {
		if s := loadedSystem(egl); s != nil && s.current.call() != 0 {
			return s
		}
	}
	return nil
}

// function finds one of the system's own, by its name without the prefix.
func (s *windowSystem) function(name string) function {
	return loadedFunction(s.library, s.prefix+name)
}

// lookUp finds a function of GL or of an extension.
func (s *windowSystem) lookUp(name string) function {
	return function(s.function(s.lookUpName).call(uintptr(unsafe.Pointer(&[]byte(name + "\x00")[0]))))
}
