// Package gl lets kernels work on OpenGL buffers, textures and renderbuffers.
//
// It takes GL's own names for objects, so it suits any GL binding, and works
// with any [cl.Context]. It needs Linux, and a GLX or EGL context whose
// driver has OpenGL 4.5. Call it on the thread where that context is current
// (see [runtime.LockOSThread]). GL's state is left as it was.
//
// A kernel sees a copy of the GL object: [Acquire] makes it, and [Release] gives
// it back unless it is [cl.ReadOnly]. At other times a command on it fails with
// [cl.ErrInvalidOperation].
package gl

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/glshare"
)

// The codes of cl_khr_gl_sharing that a program is most likely to act on.
const (
	ErrNoContext     cl.Code = -1000 // no suitable GL context is current on this thread
	ErrInvalidObject cl.Code = -60   // the GL object is missing, mapped, or has changed its shape
)

// Object is a [*Buffer] or an [*Image].
type Object interface{ shared() *link }

// link ties a GL object to its copy.
type link struct {
	object *glshare.Object
	access cl.Access
	withGL *atomic.Bool // it is not acquired
	visit  visitor
}

// visitor calls use with the copy's bytes, to read or to replace them.
type visitor func(ctx context.Context, q *cl.Queue, access cl.Access, use func([]byte) error) error

func newLink(object *glshare.Object, access cl.Access, shared any, visit visitor) link {
	withGL := driver.WithGL(shared)
	withGL.Store(true)
	return link{object, access, withGL, visit}
}

func (l *link) shared() *link { return l }

// Buffer is a shared GL buffer.
type Buffer[T any] struct {
	CL *cl.Buffer[T] // for kernels, between Acquire and Release
	link
}

// Image is a shared texture or renderbuffer.
type Image struct {
	CL *cl.Image // as for a Buffer
	link
}

// Close ends the sharing, and closes CL. The GL buffer remains.
func (b *Buffer[T]) Close() error { return b.CL.Close() }

// Close ends the sharing, and closes CL. The GL object remains.
func (m *Image) Close() error { return m.CL.Close() }

// coded makes an error of glshare's match its [cl.Code].
func coded(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("gl: %v: %w", err, cl.Code(core.CodeOf(err)))
}

func describe(source glshare.Source) (*glshare.Object, error) {
	current, err := glshare.Current()
	if err != nil {
		return nil, coded(err)
	}
	object, err := current.Describe(source)
	return object, coded(err)
}

// NewBuffer shares a GL buffer, whose size must be a multiple of T's.
func NewBuffer[T any](c *cl.Context, access cl.Access, name uint32) (*Buffer[T], error) {
	object, err := describe(glshare.Source{Kind: glshare.Buffer, Name: name})
	if err != nil {
		return nil, err
	}
	element := reflect.TypeFor[T]()
	size := uint64(element.Size())
	if size == 0 || object.Size%size != 0 {
		return nil, coded(core.Errorf(core.InvalidValue, "a GL buffer of %d bytes is no array of %v", object.Size, element))
	}
	buffer, err := cl.NewBuffer[T](c, access, int(object.Size/size))
	if err != nil {
		return nil, err
	}
	visit := func(ctx context.Context, q *cl.Queue, access cl.Access, use func([]byte) error) error {
		return buffer.Map(ctx, q, access, func(data []T) error {
			return use(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), object.Size))
		})
	}
	return &Buffer[T]{buffer, newLink(object, access, buffer, visit)}, nil
}

// NewTexture shares one level of a texture. target is such as GL_TEXTURE_2D, or
// a face of a cube map. For a buffer texture, share its buffer.
func NewTexture(c *cl.Context, access cl.Access, target uint32, level int32, name uint32) (*Image, error) {
	return newImage(c, access, glshare.Source{Kind: glshare.Texture, Name: name, Target: target, Level: level})
}

// NewRenderbuffer shares a renderbuffer.
func NewRenderbuffer(c *cl.Context, access cl.Access, name uint32) (*Image, error) {
	return newImage(c, access, glshare.Source{Kind: glshare.Renderbuffer, Name: name})
}

func newImage(c *cl.Context, access cl.Access, source glshare.Source) (*Image, error) {
	object, err := describe(source)
	if err != nil {
		return nil, err
	}
	shape := object.Image
	if shape.Kind == ir.Image1DBuffer {
		return nil, coded(core.Errorf(core.InvalidValue, "a buffer texture is shared through its buffer"))
	}
	image, err := c.NewImage(cl.ImageConfig{
		Width: int(shape.Width), Height: int(shape.Height), Depth: int(shape.Depth), Layers: int(shape.ArraySize), Access: access,
		Format: cl.Format{Order: cl.ChannelOrder(object.Format.Order), Type: cl.ChannelType(object.Format.Type)},
	})
	if err != nil {
		return nil, err
	}
	visit := func(ctx context.Context, q *cl.Queue, access cl.Access, use func([]byte) error) error {
		pixels := make([]byte, object.Size)
		if access == cl.ReadOnly {
			if err := q.Run(ctx, image.Read(pixels, cl.Region{})); err != nil {
				return err
			}
			return use(pixels)
		}
		if err := use(pixels); err != nil {
			return err
		}
		return q.Run(ctx, image.Write(pixels, cl.Region{}))
	}
	return &Image{image, newLink(object, access, image, visit)}, nil
}

// Acquire gives kernels what GL's earlier commands have left in the objects.
func Acquire(ctx context.Context, q *cl.Queue, objects ...Object) error {
	for _, o := range objects {
		l := o.shared()
		if !l.withGL.Swap(false) {
			continue
		}
		if err := l.visit(ctx, q, cl.WriteOnly, func(data []byte) error { return coded(l.object.Read(data)) }); err != nil {
			l.withGL.Store(true)
			return err
		}
	}
	return nil
}

// Release waits for the queue's earlier commands, and gives the objects back to GL.
func Release(ctx context.Context, q *cl.Queue, objects ...Object) error {
	if err := q.Run(ctx, cl.Command{}); err != nil {
		return err
	}
	for _, o := range objects {
		l := o.shared()
		if l.withGL.Load() {
			return coded(core.Errorf(core.InvalidOperation, "GL object %d is released without being acquired", l.object.Name))
		}
		if l.access != cl.ReadOnly {
			if err := l.visit(ctx, q, cl.ReadOnly, func(data []byte) error { return coded(l.object.Write(data)) }); err != nil {
				return err
			}
		}
		l.withGL.Store(true)
	}
	return nil
}
