//go:build !linux || !amd64

package jit

import "errors"

// Available reports whether this process may run generated code.
func Available() bool { return false }

// Code is executable memory.
type Code struct{}

// Load fails.
func Load([]byte) (*Code, error) { return nil, errors.ErrUnsupported }

// KeepForever does nothing.
func (*Code) KeepForever() {}

// Address returns where the code is.
func (*Code) Address() uintptr { return 0 }

// Call is never reached, since there is no Code.
func (*Code) Call(int, uintptr, uintptr, Mode) *Fault { panic(errors.ErrUnsupported) }

// ContainFaults does nothing.
func ContainFaults() {}
