package spirv

import (
	"math"
	"strings"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
)

// isImageFunction reports whether a built-in takes an image.
func isImageFunction(symbol string) bool {
	return movesPixels(symbol) || strings.HasPrefix(symbol, "get_image_")
}

func movesPixels(symbol string) bool {
	return strings.HasPrefix(symbol, "read_image") || strings.HasPrefix(symbol, "write_image")
}

// formatQuery is a question about an image's format, which only the host can answer.
type formatQuery struct {
	image    *ir.KernelParam
	function string
}

var imageKinds = [...]struct {
	dim              uint32
	axes, layered    int
	sampled, storage uint32 // capabilities
}{
	ir.Image1D:       {spv.Dim1D, 1, 0, spv.CapabilitySampled1D, spv.CapabilityImage1D},
	ir.Image1DBuffer: {spv.DimBuffer, 1, 0, spv.CapabilitySampledBuffer, spv.CapabilityImageBuffer},
	ir.Image1DArray:  {spv.Dim1D, 1, 1, spv.CapabilitySampled1D, spv.CapabilityImage1D},
	ir.Image2D:       {spv.Dim2D, 2, 0, spv.CapabilityShader, spv.CapabilityShader},
	ir.Image2DArray:  {spv.Dim2D, 2, 1, spv.CapabilityShader, spv.CapabilityShader},
	ir.Image3D:       {spv.Dim3D, 3, 0, spv.CapabilityShader, spv.CapabilityShader},
}

// loadHandle loads an image or a sampler as a t. An image has a variable for each type that it is used as.
func (e *emitter) loadHandle(o *object, t spv.ID) spv.ID {
	key := variableKey{o, t}
	if e.variables[key] == 0 {
		id := e.globalVariable(spv.StorageClassUniformConstant, t)
		e.bind(id, o)
		e.name(id, o)
		if o.param != nil && o.param.Access == ir.WriteOnly {
			e.Decorate(id, spv.DecorationNonReadable)
		} else if o.param != nil && o.param.Access == ir.ReadWrite {
			e.Decorate(id, spv.DecorationCoherent)
		}
		e.variables[key] = id
	}
	return e.Define(&e.body, spv.OpLoad, t, e.variables[key])
}

func (e *emitter) handleOf(arg ir.Value) *object { return e.layout.objects[e.f.At(arg).Bits()] }

// channelType returns the type of the channels that an image function moves.
func (e *emitter) channelType(name string) spv.ID {
	switch {
	case strings.HasSuffix(name, "imageui"):
		return e.typeOf(ir.I32)
	case strings.HasSuffix(name, "imagei"):
		return e.Type(spv.OpTypeInt, 32, 1)
	}
	return e.typeOf(ir.F32)
}

// anyChannelType returns a type that the kernel reads or writes an image as, since it must suit the format.
func (e *emitter) anyChannelType(image ir.Value) spv.ID {
	for v := range e.f.Len() {
		if in := e.f.At(v); in.Op == ir.OpCall && movesPixels(e.m.Funcs[in.Callee()].Name) && e.f.Operands(v)[0] == image {
			return e.channelType(builtInName(e.m.Funcs[in.Callee()].Name))
		}
	}
	return e.typeOf(ir.F32)
}

// image is a loaded image.
type image struct {
	id, t         spv.ID
	axes, layered int
	hasLevels     bool
}

func (e *emitter) loadImage(o *object, channel spv.ID) image {
	const sampled, storage = 1, 2
	kind := imageKinds[o.param.Image]
	use, capability := uint32(storage), kind.storage
	if o.param.Access == ir.ReadOnly {
		use, capability = sampled, kind.sampled
	}
	e.Require(capability)
	t := e.Type(spv.OpTypeImage, channel, kind.dim, 0, uint32(kind.layered), 0, use, spv.ImageFormatUnknown)
	return image{e.loadHandle(o, t), t, kind.axes, kind.layered, use == sampled && kind.dim != spv.DimBuffer}
}

func (e *emitter) imageFunction(name string, call *ir.Inst, args []ir.Value) spv.ID {
	o, t := e.handleOf(args[0]), call.Type
	if query, ok := strings.CutPrefix(name, "get_image_"); ok {
		return e.imageQuery(e.loadImage(o, e.anyChannelType(args[0])), query, t)
	}
	channel := e.channelType(name)
	im, texel := e.loadImage(o, channel), e.Type(spv.OpTypeVector, channel, 4)
	recast := func(id, to spv.ID) spv.ID {
		if !strings.HasSuffix(name, "imagei") {
			return id
		}
		return e.Define(&e.body, spv.OpBitcast, to, id)
	}
	var colour spv.ID
	switch {
	case t == ir.Void:
		e.Require(spv.CapabilityStorageImageWriteWithoutFormat)
		e.body.Add(spv.OpImageWrite, im.id, e.value(args[1]), recast(e.value(args[2]), texel))
		return 0
	case len(args) == 3:
		colour = e.sample(im, texel, e.handleOf(args[1]), args[2], call.Flags&flagRescale != 0)
	case o.param.Access != ir.ReadOnly:
		e.Require(spv.CapabilityStorageImageReadWithoutFormat)
		colour = e.Define(&e.body, spv.OpImageRead, texel, im.id, e.value(args[1]))
	case im.hasLevels:
		colour = e.Define(&e.body, spv.OpImageFetch, texel, im.id, e.value(args[1]), spv.ImageOperandsLod, e.Uint(0))
	default:
		colour = e.Define(&e.body, spv.OpImageFetch, texel, im.id, e.value(args[1]))
	}
	return recast(colour, e.typeOf(t))
}

func (e *emitter) sample(im image, texel spv.ID, sampler *object, coordinate ir.Value, rescale bool) spv.ID {
	at, t := e.value(coordinate), e.f.TypeOf(coordinate).With(ir.F32)
	if e.f.TypeOf(coordinate).IsInt() {
		at = e.op(spv.OpConvertSToF, t, at)
		if rescale { // from the middle of the pixel, as normaliseVolumeSamplers does for floats
			at = e.op(spv.OpFAdd, t, at, e.constant(t, uint64(math.Float32bits(0.5))))
		}
	}
	if rescale {
		at = e.op(spv.OpFDiv, t, at, e.op(spv.OpConvertSToF, t, e.imageQuery(im, "dim", t.With(ir.I32))))
	}
	both := e.Define(&e.body, spv.OpSampledImage, e.Type(spv.OpTypeSampledImage, im.t), im.id, e.loadHandle(sampler, e.Type(spv.OpTypeSampler)))
	return e.Define(&e.body, spv.OpImageSampleExplicitLod, texel, both, at, spv.ImageOperandsLod, e.constant(ir.F32, 0))
}

func (e *emitter) imageQuery(im image, query string, t ir.Type) spv.ID {
	e.Require(spv.CapabilityImageQuery)
	vector := ir.I32.Vec(im.axes + im.layered)
	var sizes spv.ID
	if im.hasLevels {
		sizes = e.op(spv.OpImageQuerySizeLod, vector, im.id, e.Uint(0))
	} else {
		sizes = e.op(spv.OpImageQuerySize, vector, im.id)
	}
	size := func(axis int) spv.ID {
		if !vector.IsVector() {
			return sizes
		}
		return e.op(spv.OpCompositeExtract, ir.I32, sizes, uint32(axis))
	}
	switch {
	case query == "width":
		return size(0)
	case query == "height":
		return size(1)
	case query == "depth":
		return size(2)
	case query == "array_size":
		return e.resize(size(im.axes), t, ir.I32, false)
	case t.Len() == 2:
		return e.op(spv.OpCompositeConstruct, t, size(0), size(1))
	}
	return e.op(spv.OpCompositeConstruct, t, sizes, e.Uint(0))
}
