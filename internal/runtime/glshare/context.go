// Package glshare describes OpenGL buffers, textures and renderbuffers in
// OpenCL's terms, and copies their contents to and from host memory.
//
// A call works on the calling thread if the GL context is current there, and
// leaves GL's state as it was. It uses only the GL library that the program has
// loaded already. Errors carry OpenCL codes.
package glshare

import (
	"fmt"
	"slices"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// The error codes of cl_khr_gl_sharing.
const (
	InvalidObject     core.Code = -60
	InvalidMipLevel   core.Code = -62
	InvalidSharegroup core.Code = -1000
)

// Context is an OpenGL context.
type Context struct {
	system          *windowSystem
	handle, display uintptr
	deputy          *deputy // nil if the context must be current

	getError, getInteger, flush, finish, pixelStore, copyImage                       function
	isBuffer, bindBuffer, bufferParameter, getBufferData, setBufferData              function
	createBuffers, allocateBuffer, copyBuffer, deleteBuffers                         function
	isTexture, bindTexture, textureParameter, levelParameter, getPixels              function
	setPixels1D, setPixels2D, setPixels3D, setTextureParameter                       function
	createTextures, allocateTexture, deleteTextures, isRenderbuffer, renderParameter function
}

// Current returns the context that is current on this thread, for use only while it is.
func Current() (*Context, error) {
	system := currentSystem()
	if system == nil {
		return nil, core.Errorf(InvalidSharegroup, "no GLX or EGL context is current on this thread")
	}
	c := &Context{system: system, handle: system.current.call()}
	if err := c.load(); err != nil {
		return nil, err
	}
	return c, c.checkVersion()
}

// Open returns a context of EGL or else of GLX, for use on any thread. With no
// display, it must be current now.
func Open(egl bool, display, handle uintptr) (*Context, error) {
	c := &Context{system: loadedSystem(egl), handle: handle, display: display, deputy: &deputy{}}
	if s := currentSystem(); s != nil && s.current.call() == handle {
		c.system, c.display = s, s.function("GetCurrentDisplay").call()
		if display != 0 && (display != c.display || egl != s.egl) {
			return nil, core.Errorf(InvalidSharegroup, "the GL context belongs to another display")
		}
	}
	if c.system == nil || c.display == 0 || handle == 0 {
		return nil, core.Errorf(InvalidSharegroup, "the properties name no GL context with its display")
	}
	if err := c.load(); err != nil {
		return nil, err
	}
	defer c.dismissDeputy()
	return c, c.do(InvalidSharegroup, c.checkVersion)
}

// Same reports whether two are the same GL context.
func (c *Context) Same(other *Context) bool { return c.handle == other.handle }

// Close ends the use of a context from Open. GLX's display may have been closed
// by now, so what was made there is left to go with it.
func (c *Context) Close() {
	if c.system.egl {
		c.dismissDeputy()
	}
}

// do calls work where the context's objects can be reached, or fails with the code.
func (c *Context) do(unreachable core.Code, work func() error) error {
	switch {
	case c.system.current.call() == c.handle:
		return work()
	case c.deputy == nil:
		return core.Errorf(InvalidSharegroup, "the shared GL context is not current on this thread")
	case currentSystem() != nil:
		c.finish.call() // this thread's context may be of the same share group
	}
	return c.throughDeputy(unreachable, work)
}

// extensions are what is needed of OpenGL 4.5. NVIDIA's driver has them in every
// context, but reports only the version that was asked for.
var extensions = []string{
	"GL_ARB_buffer_storage", "GL_ARB_copy_image", "GL_ARB_direct_state_access", "GL_ARB_get_texture_sub_image", "GL_ARB_texture_buffer_range",
}

func (c *Context) checkVersion() error {
	var major, minor int
	version := c.system.lookUp("glGetString").text(glVersion)
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major*10+minor < 31 {
		return core.Errorf(InvalidSharegroup, "sharing needs OpenGL 3.1 or later, and the context has %q", version)
	}
	if major*10+minor >= 45 {
		return nil
	}
	lacking, getString := slices.Clone(extensions), c.system.lookUp("glGetStringi")
	for i := range c.getInteger.integer(glNumExtensions) {
		if j := slices.Index(lacking, getString.text(glExtensions, i)); j >= 0 {
			lacking = slices.Delete(lacking, j, j+1)
		}
	}
	if len(lacking) > 0 {
		return core.Errorf(InvalidSharegroup, "the context has OpenGL %q, and lacks %v", version, lacking)
	}
	return nil
}

func (c *Context) load() error {
	for name, f := range map[string]*function{
		"GetError": &c.getError, "GetIntegerv": &c.getInteger, "Flush": &c.flush, "Finish": &c.finish, "PixelStorei": &c.pixelStore,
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
		*f = c.system.lookUp("gl" + name)
		if *f == 0 {
			return core.Errorf(InvalidSharegroup, "the GL library lacks gl%s", name)
		}
	}
	return nil
}
