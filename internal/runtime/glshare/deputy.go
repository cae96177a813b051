package glshare

import (
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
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

// Contexts share objects only if they agree on these attributes: see the window systems' extensions
// create_context_robustness, create_context_no_error, robustness_video_memory_purge and, for GLX,
// robustness_application_isolation. A context tells its own only where it is current, so each kind is tried.
var (
	eglKinds = [][]int32{
		{},
		{eglResetStrategy, eglLoseContext},
		{eglNoError, 1},
		{eglResetStrategy, eglLoseContext, eglNoError, 1},
		{eglResetStrategy, eglLoseContext, eglResetOnPurge, 1},
	}
	glxKinds = [][]int32{
		{},
		{glxResetStrategy, glxLoseContext},
		{glxNoError, 1},
		{glxResetStrategy, glxLoseContext, glxNoError, 1},
		{glxResetStrategy, glxLoseContext, glxResetOnPurge, 1},
		{glxResetStrategy, glxLoseContext, glxFlags, glxRobustAccess | glxResetIsolation},
	}
)

func (c *Context) newEGLContext() uintptr {
	if c.system.function("QueryContext").integer(c.display, c.handle, eglClientType) != eglOpenGLAPI {
		return 0
	}
	for _, kind := range eglKinds {
		// Mesa takes eglNoError only after a version of 2 or more.
		attributes := slices.Concat([]int32{eglMajorVersion, 2}, kind, []int32{eglNone})
		if handle := c.system.function("CreateContext").call(c.display, 0, c.handle, uintptr(unsafe.Pointer(&attributes[0]))); handle != 0 {
			return handle
		}
	}
	return 0
}

func (c *Context) newGLXContext() uintptr {
	xlib := func(name string) function { return loadedFunction("libX11.so.6", name) }
	// Xlib ends the process at an error, such as a context that is none.
	defer xlib("XSetErrorHandler").call(xlib("XSetErrorHandler").call(doNothing()))
	defer xlib("XSync").call(c.display, 0)
	screen, n := int32(-1), int32(0)
	c.system.function("QueryContext").call(c.display, c.handle, glxScreen, uintptr(unsafe.Pointer(&screen)))
	if screen < 0 {
		return 0
	}
	configs := c.system.function("GetFBConfigs").call(c.display, uintptr(screen), uintptr(unsafe.Pointer(&n)))
	defer xlib("XFree").call(configs)
	if n == 0 {
		return 0
	}
	const direct = 1
	create, config := c.system.lookUp("glXCreateContextAttribsARB"), **(**uintptr)(unsafe.Pointer(&configs))
	for _, kind := range glxKinds {
		attributes := slices.Concat(kind, []int32{glxMajorVersion, 3, glxMinorVersion, 2, 0}) // the first that needs no surface everywhere
		if handle := create.call(c.display, config, c.handle, direct, uintptr(unsafe.Pointer(&attributes[0]))); handle != 0 {
			return handle
		}
	}
	return 0
}
