//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/glshare"
)

// sharedMem is a memory object that holds a copy of a GL object while it is
// acquired. At other times no command uses it, and its host bytes are current.
type sharedMem struct {
	*glshare.Object
	mem         *core.Mem
	acquired    atomic.Bool
	transferred atomic.Bool // since it was acquired; access flags bind only kernels
}

var (
	sharedMems sync.Map    // *core.Mem to *sharedMem
	anyShared  atomic.Bool // spares other programs' commands the look-ups
)

//export icdCreateFromGLBuffer
func icdCreateFromGLBuffer(context handle, flags uint64, name uint32, status *int32) handle {
	defer guard(status)
	return share(context, flags, glshare.Source{Kind: glshare.Buffer, Name: name}, ir.NoImage)
}

//export icdCreateFromGLRenderbuffer
func icdCreateFromGLRenderbuffer(context handle, flags uint64, name uint32, status *int32) handle {
	defer guard(status)
	return share(context, flags, glshare.Source{Kind: glshare.Renderbuffer, Name: name}, ir.NoImage)
}

//export icdCreateFromGLTexture
func icdCreateFromGLTexture(context handle, flags uint64, target uint32, level int32, name uint32, status *int32) handle {
	defer guard(status)
	return share(context, flags, glshare.Source{Kind: glshare.Texture, Name: name, Target: target, Level: level}, ir.NoImage)
}

//export icdCreateFromGLTexture2D
func icdCreateFromGLTexture2D(context handle, flags uint64, target uint32, level int32, name uint32, status *int32) handle {
	defer guard(status)
	return share(context, flags, glshare.Source{Kind: glshare.Texture, Name: name, Target: target, Level: level}, ir.Image2D)
}

//export icdCreateFromGLTexture3D
func icdCreateFromGLTexture3D(context handle, flags uint64, target uint32, level int32, name uint32, status *int32) handle {
	defer guard(status)
	return share(context, flags, glshare.Source{Kind: glshare.Texture, Name: name, Target: target, Level: level}, ir.Image3D)
}

// share makes the memory object for a GL object, which must be an image of one kind unless only is ir.NoImage.
func share(context handle, bits uint64, source glshare.Source, only ir.ImageKind) handle {
	c, flags := context.context(), core.MemFlags(bits)
	gl := attachedGL(c)
	require(flags&^(core.MemReadWrite|core.MemReadOnly|core.MemWriteOnly) == 0, core.InvalidValue, "a GL object takes only flags of kernel access")
	s := &sharedMem{Object: must(gl.Describe(source))}
	desc := s.Image
	require(only == ir.NoImage || only == desc.Kind, core.InvalidValue, "the texture target has the wrong number of dimensions")
	if desc.Kind == ir.Image1DBuffer {
		desc.Buffer = must(c.NewBuffer(flags, s.Size, nil))
		publish(desc.Buffer, nil) // queries of the image name it
		defer func() { check(desc.Buffer.Release()) }()
	}
	if desc.Kind == ir.NoImage {
		s.mem = must(c.NewBuffer(flags, s.Size, nil))
	} else {
		s.mem = must(c.NewImage(flags, s.Format, desc, nil))
	}
	anyShared.Store(true)
	sharedMems.Store(s.mem, s)
	s.mem.AddDestructor(func() { sharedMems.Delete(s.mem) })
	return publish(s.mem, nil)
}

func (h handle) sharedMem() *sharedMem {
	s, found := sharedMems.Load(h.mem())
	require(found, glshare.InvalidObject, "the memory object was not made from a GL object")
	return s.(*sharedMem)
}

// requireAcquired returns the GL object that m, which may be nil, is or is a view of; else nil.
func requireAcquired(m *core.Mem) *sharedMem {
	for ; m != nil && anyShared.Load(); m = m.Parent {
		if found, ok := sharedMems.Load(m); ok {
			s := found.(*sharedMem)
			require(s.acquired.Load(), core.InvalidOperation, "a GL object is used without being acquired")
			return s
		}
	}
	return nil
}

// transferMem is mem, for a command other than a launch.
func (h handle) transferMem() *core.Mem {
	m := h.mem()
	if s := requireAcquired(m); s != nil {
		s.transferred.Store(true)
	}
	return m
}

// launchArgs returns a kernel's arguments, among which any GL objects must be acquired.
func launchArgs(k *core.Kernel) []core.Arg {
	args := k.Args()
	for i := range args {
		requireAcquired(args[i].Mem)
	}
	return args
}

//export icdGetGLObjectInfo
func icdGetGLObjectInfo(mem handle, kind, name *uint32) (status int32) {
	defer guard(&status)
	s := mem.sharedMem()
	store(name, s.Name)
	if s.Kind == glshare.Renderbuffer {
		store(kind, C.CL_GL_OBJECT_RENDERBUFFER)
		return
	}
	store(kind, [...]uint32{
		ir.NoImage: C.CL_GL_OBJECT_BUFFER, ir.Image1DBuffer: C.CL_GL_OBJECT_TEXTURE_BUFFER,
		ir.Image1D: C.CL_GL_OBJECT_TEXTURE1D, ir.Image1DArray: C.CL_GL_OBJECT_TEXTURE1D_ARRAY,
		ir.Image2D: C.CL_GL_OBJECT_TEXTURE2D, ir.Image2DArray: C.CL_GL_OBJECT_TEXTURE2D_ARRAY, ir.Image3D: C.CL_GL_OBJECT_TEXTURE3D,
	}[s.Image.Kind])
	return
}

//export icdGetGLTextureInfo
func icdGetGLTextureInfo(mem handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	s := mem.sharedMem()
	require(s.Kind == glshare.Texture, glshare.InvalidObject, "the memory object was not made from a GL texture")
	require(value != nil || sizeRet != nil, core.InvalidValue, "neither the answer nor its size is asked for")
	switch name {
	case C.CL_GL_TEXTURE_TARGET:
		answer(word(s.Target), size, value, sizeRet)
	case C.CL_GL_MIPMAP_LEVEL:
		answer(word(s.Level), size, value, sizeRet)
	default:
		panic(unknownQuery())
	}
	return
}

// sharedList checks the objects of an acquire or a release, before any is touched.
func (c *command) sharedList(n uint32, first *handle) ([]*sharedMem, []*core.Mem) {
	attachedGL(c.Context)
	shared := mapped(list(n, first, core.InvalidValue), handle.sharedMem)
	return shared, mapped(shared, func(s *sharedMem) *core.Mem {
		require(s.mem.Context == c.Context, core.InvalidContext, "the memory object and the queue belong to different contexts")
		check(s.Check())
		return s.mem
	})
}

// icdEnqueueAcquireGLObjects reads even write-only objects: what a kernel leaves alone must survive the release.
//
//export icdEnqueueAcquireGLObjects
func icdEnqueueAcquireGLObjects(queue handle, n uint32, objects *handle, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, 0, waits, waitList, event)
	shared, mems := c.sharedList(n, objects)
	for _, s := range shared {
		if !s.acquired.Load() {
			check(s.Read(s.mem.Host()))
			s.transferred.Store(false)
		}
	}
	c.enqueued(c.RunOnHost(core.CommandAcquireGLObjects, mems, func() error { return nil }, c.opts))
	for _, s := range shared {
		s.acquired.Store(true)
	}
	return
}

// icdEnqueueReleaseGLObjects waits for its command, since GL must have the results before this thread uses it again.
//
//export icdEnqueueReleaseGLObjects
func icdEnqueueReleaseGLObjects(queue handle, n uint32, objects *handle, waits uint32, waitList, event *handle) (status int32) {
	defer guard(&status)
	c := newCommand(queue, when(n > 0, uint32(C.CL_TRUE)), waits, waitList, event)
	shared, mems := c.sharedList(n, objects)
	for _, m := range mems {
		requireAcquired(m)
	}
	c.enqueued(c.RunOnHost(core.CommandReleaseGLObjects, mems, func() error { return nil }, c.opts))
	for _, s := range shared {
		if s.acquired.Swap(false) && (s.mem.Flags&core.MemReadOnly == 0 || s.transferred.Load()) {
			check(s.Write(s.mem.Host()))
		}
	}
	return
}
