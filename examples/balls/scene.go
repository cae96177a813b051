package main

import (
	"context"
	"fmt"
	"image"
	"unsafe"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/cl/gl"
)

const (
	pictureSide = 640
	fanSize     = 32 // vertices

	vertexShader = `#version 330
layout(location = 0) in vec2 position;
layout(location = 1) in vec4 colour;
out vec4 shade;
void main() { gl_Position = vec4(position, 0, 1); shade = colour; }`

	fragmentShader = `#version 330
in vec4 shade;
out vec4 pixel;
void main() { pixel = shade; }`

	glVertexShader, glFragmentShader               = 0x8b31, 0x8b30
	glArrayBuffer, glStreamDraw, glTriangleFan     = 0x8892, 0x88e0, 6
	glFloat, glUnsignedByte, glRGBA, glRGBA8       = 0x1406, 0x1401, 0x1908, 0x8058
	glFramebuffer, glRenderbuffer, glColourTarget0 = 0x8d40, 0x8d41, 0x8ce0
	glColourBit, glRenderer                        = 0x4000, 0x1f01
)

type vertex struct {
	X, Y   float32
	Colour uint32
}

// scene draws balls in the current GL context.
type scene struct {
	queue          *cl.Queue
	vertices       *gl.Buffer[vertex]
	genVertices    cl.Command
	firsts, counts []int32
}

// newScene returns a scene that draws whatever is in balls at the time.
func newScene(c *cl.Context, balls []ball, side int) (*scene, error) {
	shaders := opengl.CreateProgram()
	for kind, text := range map[uint32]string{glVertexShader: vertexShader, glFragmentShader: fragmentShader} {
		shader, start := opengl.CreateShader(kind), &[]byte(text + "\x00")[0]
		opengl.ShaderSource(shader, 1, &start, nil)
		opengl.CompileShader(shader)
		opengl.AttachShader(shaders, shader)
	}
	opengl.LinkProgram(shaders)
	opengl.UseProgram(shaders)

	const stride = int32(unsafe.Sizeof(vertex{}))
	var array, buffer uint32
	opengl.CreateVertexArrays(1, &array)
	opengl.BindVertexArray(array)
	opengl.CreateBuffers(1, &buffer)
	opengl.BindBuffer(glArrayBuffer, buffer)
	opengl.BufferData(glArrayBuffer, len(balls)*fanSize*int(stride), nil, glStreamDraw)
	opengl.VertexAttribPointer(0, 2, glFloat, false, stride, 0)
	opengl.VertexAttribPointer(1, 4, glUnsignedByte, true, stride, unsafe.Offsetof(vertex{}.Colour))
	opengl.EnableVertexAttribArray(0)
	opengl.EnableVertexAttribArray(1)
	opengl.ClearColor(0.07, 0.08, 0.12, 1)
	if code := opengl.GetError(); code != 0 {
		return nil, fmt.Errorf("setting up the scene gave GL error %#x", code)
	}

	program, err := build(c)
	if err != nil {
		return nil, err
	}
	s := &scene{queue: c.Queue()}
	s.vertices, err = gl.NewBuffer[vertex](c, cl.WriteOnly, buffer)
	if err != nil {
		return nil, err
	}
	s.genVertices = program.Call("genVertices", cl.Global(len(balls)*fanSize).Local(fanSize), balls, side, s.vertices.CL)
	for i := range balls {
		s.firsts, s.counts = append(s.firsts, int32(i*fanSize)), append(s.counts, fanSize)
	}
	return s, nil
}

func (s *scene) draw(ctx context.Context) error {
	if err := gl.Acquire(ctx, s.queue, s.vertices); err != nil {
		return err
	}
	if err := s.queue.Run(ctx, s.genVertices); err != nil {
		return err
	}
	if err := gl.Release(ctx, s.queue, s.vertices); err != nil {
		return err
	}
	opengl.Clear(glColourBit)
	opengl.MultiDrawArrays(glTriangleFan, &s.firsts[0], &s.counts[0], int32(len(s.firsts)))
	return nil
}

// drawOffScreen gives a context without a window a renderbuffer to draw in, and returns its name.
func drawOffScreen() (pixels uint32) {
	var frame uint32
	opengl.CreateFramebuffers(1, &frame)
	opengl.BindFramebuffer(glFramebuffer, frame)
	opengl.CreateRenderbuffers(1, &pixels)
	opengl.NamedRenderbufferStorage(pixels, glRGBA8, pictureSide, pictureSide)
	opengl.FramebufferRenderbuffer(glFramebuffer, glColourTarget0, glRenderbuffer, pixels)
	opengl.Viewport(0, 0, pictureSide, pictureSide)
	return pixels
}

// snapshot returns what has been drawn. GL's rows go upwards.
func snapshot() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, pictureSide, pictureSide))
	for y := range pictureSide {
		opengl.ReadPixels(0, int32(pictureSide-1-y), pictureSide, 1, glRGBA, glUnsignedByte, &picture.Pix[y*picture.Stride])
	}
	return picture
}
