//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"strings"
	"unsafe"

	"github.com/trefoil/trefoil/internal/core"
)

const (
	platformName = "Trefoil"
	profile      = "FULL_PROFILE"
	versionText  = "OpenCL 3.0 " + platformName + " " + core.Version
)

var platformExtensions = []string{"cl_khr_icd", "cl_khr_gl_sharing"}

func platformHandle() handle { return handle(unsafe.Pointer(&roots.platform)) }

// checkPlatform accepts our platform, and null, which the specification leaves to us.
func (h handle) checkPlatform() {
	require(h == 0 || h == platformHandle(), C.CL_INVALID_PLATFORM, "the platform is not Trefoil")
}

func checkListQuery(capacity uint32, to *handle, count *uint32) {
	require(to == nil || capacity > 0, core.InvalidValue, "the array has no room")
	require(to != nil || count != nil, core.InvalidValue, "neither the list nor its length is asked for")
}

//export icdGetPlatformIDs
func icdGetPlatformIDs(capacity uint32, platforms *handle, count *uint32) (status int32) {
	defer guard(&status)
	checkListQuery(capacity, platforms, count)
	storeList([]handle{platformHandle()}, capacity, platforms, count)
	return
}

//export icdGetPlatformInfo
func icdGetPlatformInfo(platform handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	platform.checkPlatform()
	answer(platformInfo(name), size, value, sizeRet)
	return
}

func platformInfo(name uint32) []byte {
	switch name {
	case C.CL_PLATFORM_PROFILE:
		return text(profile)
	case C.CL_PLATFORM_VERSION:
		return text(versionText)
	case C.CL_PLATFORM_NUMERIC_VERSION:
		return word(version(3, 0))
	case C.CL_PLATFORM_NAME, C.CL_PLATFORM_VENDOR:
		return text(platformName)
	case C.CL_PLATFORM_EXTENSIONS:
		return text(strings.Join(platformExtensions, " "))
	case C.CL_PLATFORM_EXTENSIONS_WITH_VERSION:
		return namesWithVersion(version(1, 0), platformExtensions...)
	case C.CL_PLATFORM_HOST_TIMER_RESOLUTION:
		return long(timerResolution)
	case C.CL_PLATFORM_ICD_SUFFIX_KHR:
		return text("TREFOIL")
	}
	panic(unknownQuery())
}

// version makes a cl_version.
func version(major, minor uint32) uint32 {
	return (major<<C.CL_VERSION_MINOR_BITS | minor) << C.CL_VERSION_PATCH_BITS
}

// namesWithVersion encodes an array of cl_name_version.
func namesWithVersion(version uint32, names ...string) (encoded []byte) {
	for _, name := range names {
		var padded [C.CL_NAME_VERSION_MAX_NAME_SIZE]byte
		copy(padded[:len(padded)-1], name)
		encoded = append(append(encoded, word(version)...), padded[:]...)
	}
	return encoded
}

// The compiler is part of the driver, so the hints to unload it change nothing.

//export icdUnloadCompiler
func icdUnloadCompiler() int32 { return C.CL_SUCCESS }

//export icdUnloadPlatformCompiler
func icdUnloadPlatformCompiler(platform handle) (status int32) {
	defer guard(&status)
	require(platform == platformHandle(), C.CL_INVALID_PLATFORM, "the platform is not Trefoil")
	return
}
