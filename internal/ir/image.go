package ir

// ImageKind is the shape of an image.
type ImageKind uint8

// The shapes.
const (
	NoImage ImageKind = iota
	Image1D
	Image1DBuffer
	Image1DArray
	Image2D
	Image2DArray
	Image3D
)

// Axis names one of an image's sizes, in the order of ImageDescriptor's, and says whether the access writes.
type Axis uint8

// The axes. The built-in library's sources use the same numbers.
const (
	AxisWidth Axis = iota
	AxisHeight
	AxisDepth
	AxisLayers
	AxisWrites // is added to one of the others
)

// ImageDescriptor is what OpImageData points at, for the library's image
// functions. Sizes that an image lacks are 1. It does not change during a
// launch, and a device may compile a kernel for one Order and ChannelType.
type ImageDescriptor struct {
	Data        uint64 // the global address of the first pixel
	RowPitch    uint64 // bytes
	SlicePitch  uint64 // bytes between the slices of a 3D image, or the layers of any array
	Width       int32
	Height      int32
	Depth       int32
	ArraySize   int32
	Order       uint32 // a cl_channel_order
	ChannelType uint32 // a cl_channel_type
}

// The bits of a sampler, as the CLK_* constants of OpenCL C have them.
const (
	SamplerNormalized     = 0x01
	SamplerClampToEdge    = 0x02
	SamplerClamp          = 0x04
	SamplerRepeat         = 0x06
	SamplerMirroredRepeat = 0x08
	SamplerNearest        = 0x10
	SamplerLinear         = 0x20
)
