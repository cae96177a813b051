// Package info has what Trefoil says of its platform and devices, so that the
// ICD and the Go API say the same.
//
// An answer has the size of its C type. It is a uint32, a uint64, a bool, a
// string, a []uint64 or a []Versioned; or nil, for a query that is unknown.
package info

import (
	"strings"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

const (
	platformName    = "Trefoil"
	profile         = "FULL_PROFILE"
	versionText     = "OpenCL 3.0 " + platformName + " " + core.Version
	timerResolution = 1 // that of core.Now, in nanoseconds
)

// Front is who is asked.
type Front struct {
	Extensions []string // that it adds to the platform and to each device
}

// Platform answers a cl_platform_info.
func (f Front) Platform(name uint32) any {
	switch name {
	case opencl.PlatformProfile:
		return profile
	case opencl.PlatformVersion:
		return versionText
	case opencl.PlatformNumericVersion:
		return version(3, 0)
	case opencl.PlatformName, opencl.PlatformVendor:
		return platformName
	case opencl.PlatformExtensions:
		return strings.Join(f.Extensions, " ")
	case opencl.PlatformExtensionsWithVersion:
		return versioned(version(1, 0), f.Extensions...)
	case opencl.PlatformHostTimerResolution:
		return uint64(timerResolution)
	case opencl.PlatformICDSuffixKHR:
		return "TREFOIL"
	}
	return nil
}

// Versioned is a cl_name_version.
type Versioned struct {
	Version uint32
	Name    string
}

func version(major, minor uint32) uint32 {
	return (major<<opencl.VersionMinorBits | minor) << opencl.VersionPatchBits
}

func versioned(version uint32, names ...string) (list []Versioned) {
	for _, name := range names {
		list = append(list, Versioned{version, name})
	}
	return list
}
