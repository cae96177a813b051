//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/info"
)

var front = info.Front{Extensions: []string{"cl_khr_icd", "cl_khr_gl_sharing"}}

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
	answer(encodeAnswer(front.Platform(name)), size, value, sizeRet)
	return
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
