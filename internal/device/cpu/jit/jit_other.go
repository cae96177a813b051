//go:build !linux || !amd64

package jit

import "errors"

// Supported says whether this system can run generated code.
const Supported = false

// Code is executable memory.
type Code struct{}

// Load fails.
func Load([]byte) (*Code, error) { return nil, errors.ErrUnsupported }

// Address returns where the code is.
func (*Code) Address() uintptr { return 0 }

// Call is never reached, since there is no Code.
func (*Code) Call(int, uintptr, uintptr, bool) *Fault { panic(errors.ErrUnsupported) }

// ContainFaults does nothing.
func ContainFaults() {}
