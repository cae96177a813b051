//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/glshare"
)

// glLink is a context that was made from a GL context.
type glLink struct {
	context *core.Context
	gl      *glshare.Context
}

var glLinks struct {
	sync.Mutex
	list []glLink // oldest first
}

func isGLProperty(name uint64) bool {
	return name >= C.CL_GL_CONTEXT_KHR && name <= C.CL_CGL_SHAREGROUP_KHR
}

// glContextOf returns the GL context that a property list names, or nil.
func glContextOf(properties []uint64) *glshare.Context {
	value := func(name uint64) uintptr {
		for pair := range slices.Chunk(properties, 2) {
			if pair[0] == name {
				return uintptr(pair[1])
			}
		}
		return 0
	}
	context, glx, egl := value(C.CL_GL_CONTEXT_KHR), value(C.CL_GLX_DISPLAY_KHR), value(C.CL_EGL_DISPLAY_KHR)
	require(value(C.CL_WGL_HDC_KHR)|value(C.CL_CGL_SHAREGROUP_KHR) == 0, core.InvalidOperation, "only GLX and EGL are supported")
	require(glx == 0 || egl == 0, core.InvalidOperation, "both a GLX and an EGL display are given")
	if context|glx|egl == 0 {
		return nil
	}
	return must(glshare.Open(egl != 0, glx|egl, context))
}

func attachGL(c *core.Context, gl *glshare.Context) {
	if gl == nil {
		return
	}
	glLinks.Lock()
	defer glLinks.Unlock()
	glLinks.list = append(glLinks.list, glLink{c, gl})
	c.AddDestructor(func() {
		gl.Close()
		glLinks.Lock()
		defer glLinks.Unlock()
		glLinks.list = slices.DeleteFunc(glLinks.list, func(l glLink) bool { return l.context == c })
	})
}

func newestLink(matches func(glLink) bool) (glLink, bool) {
	glLinks.Lock()
	defer glLinks.Unlock()
	for _, l := range slices.Backward(glLinks.list) {
		if matches(l) {
			return l, true
		}
	}
	return glLink{}, false
}

func attachedGL(c *core.Context) *glshare.Context {
	l, found := newestLink(func(l glLink) bool { return l.context == c })
	require(found, core.InvalidContext, "the context was not made from a GL context")
	return l.gl
}

// deviceOf returns the device that shares with a GL context now. With none it
// is the default one: every device copies, so none is nearer to GL.
func deviceOf(gl *glshare.Context) *core.Device {
	if l, found := newestLink(func(l glLink) bool { return l.gl.Same(gl) }); found {
		return l.context.Devices[0]
	}
	return findDevices(C.CL_DEVICE_TYPE_DEFAULT)[0]
}

//export icdGetGLContextInfoKHR
func icdGetGLContextInfoKHR(properties *uint64, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	gl := glContextOf(readContextProperties(properties, core.InvalidValue))
	require(gl != nil, glshare.InvalidSharegroup, "no GL context is given")
	switch name {
	case C.CL_DEVICES_FOR_GL_CONTEXT_KHR:
		answer(encode(deviceHandles(findDevices(C.CL_DEVICE_TYPE_ALL))...), size, value, sizeRet)
	case C.CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR:
		answer(encode(handleOf(deviceOf(gl))), size, value, sizeRet)
	default:
		panic(unknownQuery())
	}
	return
}
