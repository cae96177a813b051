package glshare

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

const (
	eglOpenGLAPI, eglClientType, eglMajorVersion, eglNone = 0x30a2, 0x3097, 0x3098, 0x3038
	eglResetStrategy, eglLoseContext, eglResetOnPurge     = 0x31bd, 0x31bf, 0x334c
	eglNoError                                            = 0x31b3

	glxScreen, glxMajorVersion, glxMinorVersion              = 0x800c, 0x2091, 0x2092
	glxResetStrategy, glxLoseContext, glxResetOnPurge        = 0x8256, 0x8252, 0x20f7
	glxNoError, glxFlags, glxRobustAccess, glxResetIsolation = 0x31b3, 0x2094, 0x4, 0x8

	glVersion, glExtensions, glNumExtensions = 0x1f02, 0x1f03, 0x821d

	glBufferSize, glBufferMapped, glBufferAccessFlags, glBufferImmutable = 0x8764, 0x88bc, 0x911f, 0x821f
	glMapPersistent                                                      = 0x40

	glTexture2D, glTextureCube, glFirstCubeFace, glRenderbuffer = 0x0de1, 0x8513, 0x8515, 0x8d41

	glTextureWidth, glTextureHeight, glTextureDepth, glTextureFormat = 0x1000, 0x1001, 0x8071, 0x1003
	glTextureBaseLevel, glTextureMaxLevel, glMaxTextureSize          = 0x813c, 0x813d, 0x0d33
	glTextureBufferName, glTextureBufferOffset                       = 0x8c2d, 0x919d

	glRenderWidth, glRenderHeight, glRenderFormat, glRenderSamples = 0x8d42, 0x8d43, 0x8d44, 0x8cab

	glRGBA, glRGBA8 = 0x1908, 0x8058

	glTexture2DBinding, glMagFilter, glMinFilter, glNearest = 0x8069, 0x2800, 0x2801, 0x2600
)

// target is a kind of texture.
type target struct {
	name, binding uintptr
	kind          ir.ImageKind
	dimensions    int // of the call that sets its pixels
	mipmapped     bool
}

var targets = [...]target{
	{0x0de0, 0x8068, ir.Image1D, 1, true},
	{0x8c18, 0x8c1c, ir.Image1DArray, 2, true},
	{0x8c2a, 0x8c2c, ir.Image1DBuffer, 0, false},
	{glTexture2D, glTexture2DBinding, ir.Image2D, 2, true},
	{0x84f5, 0x84f6, ir.Image2D, 2, false}, // rectangle
	{glTextureCube, 0x8514, ir.Image2D, 3, true},
	{0x8c1a, 0x8c1d, ir.Image2DArray, 3, true},
	{0x806f, 0x806a, ir.Image3D, 3, true},
}

// layouts are the channel orders, with GL's pixel formats for them.
var layouts = [...]struct {
	order          core.ChannelOrder
	plain, integer uintptr
}{{core.OrderR, 0x1903, 0x8d94}, {core.OrderRG, 0x8227, 0x8228}, {core.OrderRGBA, glRGBA, 0x8d99}}

// channels are the channel types, with GL's pixel type and its internal format for each layout.
var channels = [...]struct {
	channel   core.ChannelType
	pixelType uintptr
	integer   bool
	internal  [len(layouts)]uintptr
}{
	{core.UnormInt8, 0x1401, false, [...]uintptr{0x8229, 0x822b, glRGBA8}},
	{core.UnormInt16, 0x1403, false, [...]uintptr{0x822a, 0x822c, 0x805b}},
	{core.SnormInt8, 0x1400, false, [...]uintptr{0x8f94, 0x8f95, 0x8f97}},
	{core.SnormInt16, 0x1402, false, [...]uintptr{0x8f98, 0x8f99, 0x8f9b}},
	{core.HalfFloat, 0x140b, false, [...]uintptr{0x822d, 0x822f, 0x881a}},
	{core.Float, 0x1406, false, [...]uintptr{0x822e, 0x8230, 0x8814}},
	{core.SignedInt8, 0x1400, true, [...]uintptr{0x8231, 0x8237, 0x8d8e}},
	{core.UnsignedInt8, 0x1401, true, [...]uintptr{0x8232, 0x8238, 0x8d7c}},
	{core.SignedInt16, 0x1402, true, [...]uintptr{0x8233, 0x8239, 0x8d88}},
	{core.UnsignedInt16, 0x1403, true, [...]uintptr{0x8234, 0x823a, 0x8d76}},
	{core.SignedInt32, 0x1404, true, [...]uintptr{0x8235, 0x823b, 0x8d82}},
	{core.UnsignedInt32, 0x1405, true, [...]uintptr{0x8236, 0x823c, 0x8d70}},
}

// pixelState is the state that bends a transfer of pixels in one direction.
type pixelState struct {
	buffer, binding, alignment uintptr
	zeros                      [6]uintptr // byte swapping, row length, image height and the three skips
}

var (
	packing   = pixelState{0x88eb, 0x88ed, 0x0d05, [...]uintptr{0x0d00, 0x0d02, 0x806c, 0x0d03, 0x0d04, 0x806b}}
	unpacking = pixelState{0x88ec, 0x88ef, 0x0cf5, [...]uintptr{0x0cf0, 0x0cf2, 0x806e, 0x0cf3, 0x0cf4, 0x806d}}
)
