// Package glshare describes OpenGL buffers, textures and renderbuffers in
// OpenCL's terms, and copies their contents to and from host memory.
//
// Every call works on the calling thread, where the GL context must be current,
// and leaves GL's state as it was. It uses only the GL library that the program
// has loaded already. Errors carry OpenCL codes.
package glshare

import (
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/trefoil/trefoil/internal/core"
)

// The error codes of cl_khr_gl_sharing.
const (
	InvalidObject     core.Code = -60
	InvalidMipLevel   core.Code = -62
	InvalidSharegroup core.Code = -1000
)

// function is the address of a C function that takes integers and pointers.
type function uintptr

//go:uintptrescapes
func (f function) call(args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(f), args...)
	return result
}

// holds calls a function that returns a GLboolean.
func (f function) holds(arg uintptr) bool { return uint8(f.call(arg)) != 0 }

// integer calls a function that stores one integer of up to 64 bits through a last argument.
func (f function) integer(args ...uintptr) uintptr {
	var value uint64
	switch len(args) {
	case 1:
		f.call(args[0], uintptr(unsafe.Pointer(&value)))
	case 2:
		f.call(args[0], args[1], uintptr(unsafe.Pointer(&value)))
	default:
		f.call(args[0], args[1], args[2], uintptr(unsafe.Pointer(&value)))
	}
	return uintptr(value)
}

// Context is an OpenGL context.
type Context struct {
	Handle, Display uintptr
	EGL             bool // or else GLX

	current function

	getError, getInteger, flush, pixelStore, copyImage                               function
	isBuffer, bindBuffer, bufferParameter, getBufferData, setBufferData              function
	createBuffers, allocateBuffer, copyBuffer, deleteBuffers                         function
	isTexture, bindTexture, textureParameter, levelParameter, getPixels              function
	setPixels1D, setPixels2D, setPixels3D, setTextureParameter                       function
	createTextures, allocateTexture, deleteTextures, isRenderbuffer, renderParameter function
}

// Current returns the context that is current on this thread.
func Current() (*Context, error) {
	for _, system := range [...]struct{ library, prefix, lookUp string }{
		{"libEGL.so.1", "egl", "eglGetProcAddress"},
		{"libGLX.so.0", "glX", "glXGetProcAddressARB"},
		{"libGL.so.1", "glX", "glXGetProcAddressARB"},
	} {
		current := loadedFunction(system.library, system.prefix+"GetCurrentContext")
		if current == 0 || current.call() == 0 {
			continue
		}
		c := &Context{
			Handle: current.call(), Display: loadedFunction(system.library, system.prefix+"GetCurrentDisplay").call(),
			EGL: system.prefix == "egl", current: current,
		}
		if err := c.bind(loadedFunction(system.library, system.lookUp)); err != nil {
			return nil, err
		}
		return c, nil
	}
	return nil, core.Errorf(InvalidSharegroup, "no GLX or EGL context is current on this thread")
}

func (c *Context) bind(lookUp function) error {
	find := func(name string) function {
		return function(lookUp.call(uintptr(unsafe.Pointer(&[]byte("gl" + name + "\x00")[0]))))
	}
	var getString func(name uint32) string
	purego.RegisterFunc(&getString, uintptr(find("GetString")))
	var major, minor int
	version := getString(glVersion)
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major*10+minor < 45 {
		return core.Errorf(InvalidSharegroup, "sharing needs OpenGL 4.5 or later, and the context has %q", version)
	}
	for name, f := range map[string]*function{
		"GetError": &c.getError, "GetIntegerv": &c.getInteger, "Flush": &c.flush, "PixelStorei": &c.pixelStore,
		"CopyImageSubData": &c.copyImage, "IsBuffer": &c.isBuffer, "BindBuffer": &c.bindBuffer,
		"GetNamedBufferParameteri64v": &c.bufferParameter, "GetNamedBufferSubData": &c.getBufferData,
		"NamedBufferSubData": &c.setBufferData, "CreateBuffers": &c.createBuffers, "NamedBufferStorage": &c.allocateBuffer,
		"CopyNamedBufferSubData": &c.copyBuffer, "DeleteBuffers": &c.deleteBuffers, "IsTexture": &c.isTexture,
		"BindTexture": &c.bindTexture, "GetTextureParameteriv": &c.textureParameter,
		"GetTextureLevelParameteriv": &c.levelParameter, "GetTextureSubImage": &c.getPixels,
		"TextureSubImage1D": &c.setPixels1D, "TextureSubImage2D": &c.setPixels2D, "TextureSubImage3D": &c.setPixels3D,
		"CreateTextures": &c.createTextures, "TexImage2D": &c.allocateTexture, "TextureParameteri": &c.setTextureParameter, "DeleteTextures": &c.deleteTextures,
		"IsRenderbuffer": &c.isRenderbuffer, "GetNamedRenderbufferParameteriv": &c.renderParameter,
	} {
		if *f = find(name); *f == 0 {
			return core.Errorf(InvalidSharegroup, "the GL library lacks gl%s", name)
		}
	}
	return nil
}

func (c *Context) checkCurrent() error {
	if c.current.call() != c.Handle {
		return core.Errorf(core.InvalidContext, "the shared GL context is not current on this thread")
	}
	return nil
}
