package cl

import (
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// Access is how kernels use a buffer or an image, or the host a mapping.
type Access int

// The kinds of access.
const (
	ReadWrite Access = iota
	ReadOnly
	WriteOnly
)

// memFlags returns the flags for memory that starts as a copy of host, unless that is nil.
func (a Access) memFlags(host []byte) (core.MemFlags, error) {
	if a < ReadWrite || a > WriteOnly {
		return 0, errorf(ErrInvalidValue, "unknown access %d", a)
	}
	flags := [...]core.MemFlags{core.MemReadWrite, core.MemReadOnly, core.MemWriteOnly}[a]
	if host != nil {
		flags |= core.MemCopyHostPtr
	}
	return flags, nil
}

// memory is a buffer or an image.
type memory struct {
	handle *handle    // first, for bindObject
	mem    driver.Mem // valid while the handle is in use
	size   int        // in bytes
}

func (m *memory) end() driver.End { return driver.End{Mem: m.mem} }
