// Package system adds the platforms of the installed OpenCL drivers, such as
// NVIDIA's, AMD's, Intel's and PoCL, to package cl:
//
//	import _ "github.com/trefoil/trefoil/cl/system"
//
// It needs no cgo and no headers, but makes the program dynamically linked. The
// drivers are loaded by the first call of cl.Platforms, cl.Devices or cl.Fastest.
//
// Drivers replace the process's signal handlers, which would make a nil
// dereference fatal. On Linux, Go's are put back when each call of a driver returns.
package system

import (
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/driver/icdhost"
)

func init() { driver.Register(icdhost.Find) }
