package main

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

// The example needs so little of GL, EGL and GLFW that it binds them itself.

// opengl is filled in once a context is current.
var opengl struct {
	CreateProgram           func() uint32
	CreateShader            func(kind uint32) uint32
	ShaderSource            func(shader uint32, n int32, texts **byte, lengths *int32)
	AttachShader            func(program, shader uint32)
	CompileShader           func(name uint32)
	LinkProgram             func(name uint32)
	UseProgram              func(name uint32)
	BindVertexArray         func(name uint32)
	EnableVertexAttribArray func(index uint32)
	CreateBuffers           func(n int32, names *uint32)
	CreateVertexArrays      func(n int32, names *uint32)
	CreateFramebuffers      func(n int32, names *uint32)
	CreateRenderbuffers     func(n int32, names *uint32)
	BindBuffer              func(target, name uint32)
	BindFramebuffer         func(target, name uint32)
	BufferData              func(target uint32, size int, data *byte, usage uint32)
	VertexAttribPointer     func(index uint32, size int32, kind uint32, normalise bool, stride int32, offset uintptr)

	NamedRenderbufferStorage func(name, format uint32, width, height int32)
	FramebufferRenderbuffer  func(target, attachment, kind, name uint32)
	Viewport                 func(x, y, width, height int32)
	ClearColor               func(r, g, b, a float32)
	Clear                    func(mask uint32)
	MultiDrawArrays          func(mode uint32, firsts, counts *int32, n int32)
	ReadPixels               func(x, y, width, height int32, format, kind uint32, to *byte)
	GetError                 func() uint32
	GetString                func(name uint32) string
}

// bind sets each field of a struct of functions to the C function of that name, with a prefix.
func bind(functions any, prefix string, find func(name string) uintptr) error {
	for field, value := range reflect.ValueOf(functions).Elem().Fields() {
		address := find(prefix + field.Name)
		if address == 0 {
			return fmt.Errorf("cannot find %s%s", prefix, field.Name)
		}
		purego.RegisterFunc(value.Addr().Interface(), address)
	}
	return nil
}

// openHeadless makes a context current on the first EGL device that works.
func openHeadless() error {
	var loader struct{ GetProcAddress func(name string) uintptr }
	var egl struct {
		QueryDevicesEXT       func(capacity int32, devices *uintptr, n *int32) bool
		GetPlatformDisplayEXT func(platform uint32, device uintptr, attributes *int32) uintptr
		Initialize            func(display uintptr, major, minor *int32) bool
		BindAPI               func(api uint32) bool
		CreateContext         func(display, config, share uintptr, attributes *int32) uintptr
		MakeCurrent           func(display, draw, read, context uintptr) bool
	}
	if err := load("libEGL.so.1", &loader, "egl"); err != nil {
		return err
	}
	if err := bind(&egl, "egl", loader.GetProcAddress); err != nil {
		return err
	}
	const platformDevice, openGLAPI = 0x313f, 0x30a2
	var devices [16]uintptr
	var n int32
	egl.QueryDevicesEXT(int32(len(devices)), &devices[0], &n)
	for _, device := range devices[:n] {
		display := egl.GetPlatformDisplayEXT(platformDevice, device, nil)
		if !egl.Initialize(display, nil, nil) || !egl.BindAPI(openGLAPI) {
			continue
		}
		if context := egl.CreateContext(display, 0, 0, nil); context != 0 && egl.MakeCurrent(display, 0, 0, context) {
			return bind(&opengl, "gl", loader.GetProcAddress)
		}
	}
	return errors.New("no EGL device gives an OpenGL context")
}

var glfw struct {
	Init               func() bool
	WindowHint         func(hint, value int32)
	CreateWindow       func(width, height int32, title string, monitor, share uintptr) uintptr
	MakeContextCurrent func(window uintptr)
	GetProcAddress     func(name string) uintptr
	SetWindowTitle     func(window uintptr, title string)
	SetInputMode       func(window uintptr, mode, value int32)
	SwapInterval       func(frames int32)
	SwapBuffers        func(window uintptr)
	PollEvents         func()
	GetKey             func(window uintptr, key int32) int32
	WindowShouldClose  func(window uintptr) bool
}

// openWindow makes a window's context current.
func openWindow() (uintptr, error) {
	if err := load("libglfw.so.3", &glfw, "glfw"); err != nil {
		return 0, err
	}
	if !glfw.Init() {
		return 0, errors.New("cannot open the display; --frames and --out need none")
	}
	const resizable, stickyKeys = 0x20003, 0x33002
	glfw.WindowHint(resizable, 0)
	window := glfw.CreateWindow(pictureSide, pictureSide, "Balls", 0, 0)
	if window == 0 {
		return 0, errors.New("cannot open an OpenGL window")
	}
	glfw.MakeContextCurrent(window)
	glfw.SwapInterval(1)
	glfw.SetInputMode(window, stickyKeys, 1)
	return window, bind(&opengl, "gl", glfw.GetProcAddress)
}
