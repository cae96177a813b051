package glshare

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/core"
)

// deputy is a context of our own in the program's share group, for calls from
// a thread where the program's is not current. It is made at the first.
type deputy struct {
	sync.Mutex
	handle uintptr
}

// throughDeputy calls work with the deputy current. It takes another thread,
// so as not to disturb what is current on the caller's.
func (c *Context) throughDeputy(unreachable core.Code, work func() error) error {
	c.deputy.Lock()
	defer c.deputy.Unlock()
	outcome := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if !c.enterDeputy() {
			outcome <- core.Errorf(unreachable, "the GL context is not current on this thread, and no other can share its objects")
			return
		}
		err := work()
		c.finish.call()
		c.makeCurrent(0)
		outcome <- err
	}()
	return <-outcome
}

func (c *Context) enterDeputy() bool {
	create := c.newGLXContext
	if c.system.egl {
		c.system.function("BindAPI").call(eglOpenGLAPI)
		create = c.newEGLContext
	}
	if c.deputy.handle == 0 {
		c.deputy.handle = create()
	}
	return c.deputy.handle != 0 && c.makeCurrent(c.deputy.handle)
}

func (c *Context) dismissDeputy() {
	c.deputy.Lock()
	defer c.deputy.Unlock()
	if c.deputy.handle != 0 {
		c.system.function("DestroyContext").call(c.display, c.deputy.handle)
		c.deputy.handle = 0
	}
}

// makeCurrent binds a context, or none, without a surface.
func (c *Context) makeCurrent(handle uintptr) bool {
	name := "MakeContextCurrent"
	if c.system.egl {
		name = "MakeCurrent"
	}
	return uint32(c.system.function(name).call(c.display, 0, 0, handle)) != 0
}

func (c *Context) newEGLContext() uintptr {
	if c.system.function("QueryContext").integer(c.display, c.handle, eglClientType) != eglOpenGLAPI {
		return 0
	}
	return c.system.function("CreateContext").call(c.display, 0, c.handle, 0)
}

func (c *Context) newGLXContext() uintptr {
	xlib := func(name string) function { return loadedFunction("libX11.so.6", name) }
	// Xlib ends the process at an error, such as a context that is none.
	defer xlib("XSetErrorHandler").call(xlib("XSetErrorHandler").call(doNothing()))
	defer xlib("XSync").call(c.display, 0)
	screen, n := int32(-1), int32(0)
	if c.system.function("QueryContext").call(c.display, c.handle, glxScreen, uintptr(unsafe.Pointer(&screen))); screen < 0 {
		return 0
	}
	configs := c.system.function("GetFBConfigs").call(c.display, uintptr(screen), uintptr(unsafe.Pointer(&n)))
	defer xlib("XFree").call(configs)
	if n == 0 {
		return 0
	}
	const direct = 1
	version := [...]int32{glxMajorVersion, 3, glxMinorVersion, 2, 0} // the first that needs no surface everywhere
	return c.system.lookUp("glXCreateContextAttribsARB").call(
		c.display, **(**uintptr)(unsafe.Pointer(&configs)), c.handle, direct, uintptr(unsafe.Pointer(&version)))
}
