package cl

import (
	"strings"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

// DeviceType is the kind of a device.
type DeviceType int

// The kinds of device.
const (
	CPU         DeviceType = 1 << 1
	GPU         DeviceType = 1 << 2
	Accelerator DeviceType = 1 << 3
	Custom      DeviceType = 1 << 4
)

func (t DeviceType) String() string {
	switch t {
	case CPU:
		return "CPU"
	case GPU:
		return "GPU"
	case Accelerator:
		return "accelerator"
	}
	return "custom"
}

// CacheType says what a device's cache of global memory holds.
type CacheType int

// The kinds of cache.
const (
	NoCache CacheType = iota
	ReadOnlyCache
	ReadWriteCache
)

// FloatFeatures is what a device's arithmetic does in one precision.
type FloatFeatures struct {
	Denormals, InfAndNaN, FMA               bool
	RoundToNearest, RoundToZero, RoundToInf bool
	ExactDivideSqrt                         bool
}

// VectorWidths is a number of components for each type. It is 0 for a type that the device lacks.
type VectorWidths struct{ Char, Short, Int, Long, Half, Float, Double int }

// Device is a processor that runs kernels. Sizes of memory are in bytes. A
// property that the driver does not know is zero. The fields must not be changed.
type Device struct {
	Platform *Platform
	Parent   *Device // nil unless made by Partition

	Type                             DeviceType
	Name, Vendor                     string
	VendorID                         uint32
	Version, CVersion, DriverVersion string
	Profile                          string
	Extensions                       []string
	Features                         []string // of OpenCL C 3.0, such as "__opencl_c_subgroups"
	Available, Compiler, Linker      bool

	ComputeUnits                  int
	ClockMHz                      int
	AddressBits                   int
	LittleEndian                  bool
	MaxGroupSize                  int    // work-items in a work-group
	MaxGroupExtent                [3]int // work-items in each dimension of one
	MaxSubGroups                  int    // in one
	NonUniformGroups              bool   // with Standard("3.0"), the local size need not divide the global one
	MaxParts                      int    // that Partition can make
	PreferredWidths, NativeWidths VectorWidths
	Half, Single, Double          FloatFeatures
	QueueFlags                    QueueFlags // those that the device supports
	TimerResolution               time.Duration

	GlobalMemory, MaxBuffer, ConstantMemory, LocalMemory int64
	PrintfBuffer                                         int64
	SubBufferAlign                                       int
	Cache                                                CacheType
	CacheSize                                            int64
	CacheLine                                            int
	DedicatedLocal                                       bool // local memory is not just a part of global memory
	UnifiedMemory                                        bool // global memory is the host's
	ECC                                                  bool

	// The limits on one kernel's arguments.
	MaxArgBytes, MaxConstantArgs, MaxSamplers         int
	MaxReadImages, MaxWriteImages, MaxReadWriteImages int

	Images         bool
	MaxImage2D     [2]int // pixels
	MaxImage3D     [3]int
	MaxImageLayers int
	MaxImageBuffer int // pixels of an image made from a buffer

	driver driver.Device
}

func describeDevice(p *Platform, d driver.Device) *Device {
	number := func(q uint32) int { return int(d.Number(q)) }
	holds := func(q uint32) bool { return d.Number(q) != 0 }
	bytes := func(q uint32) int64 { return int64(d.Number(q)) }
	features := func(q uint32) FloatFeatures {
		has := func(bit uint64) bool { return d.Number(q)&bit != 0 }
		return FloatFeatures{
			Denormals: has(opencl.FPDenorm), InfAndNaN: has(opencl.FPInfNaN), FMA: has(opencl.FPFMA),
			RoundToNearest: has(opencl.FPRoundToNearest), RoundToZero: has(opencl.FPRoundToZero), RoundToInf: has(opencl.FPRoundToInf),
			ExactDivideSqrt: has(opencl.FPCorrectlyRoundedDivideSqrt),
		}
	}
	widths := func(char, half uint32) VectorWidths { // the others follow char
		return VectorWidths{number(char), number(char + 1), number(char + 2), number(char + 3), number(half), number(char + 4), number(char + 5)}
	}
	extent := d.MaxItemSizes()
	types := DeviceType(d.Number(opencl.DeviceType) &^ uint64(core.DeviceDefault))
	return &Device{
		Platform: p, driver: d,

		Type:          types & -types, // some drivers claim several
		Name:          d.Text(opencl.DeviceName),
		Vendor:        d.Text(opencl.DeviceVendor),
		VendorID:      uint32(d.Number(opencl.DeviceVendorID)),
		Version:       d.Text(opencl.DeviceVersion),
		CVersion:      d.Text(opencl.DeviceOpenCLCVersion),
		DriverVersion: d.Text(opencl.DriverVersion),
		Profile:       d.Text(opencl.DeviceProfile),
		Extensions:    strings.Fields(d.Text(opencl.DeviceExtensions)),
		Features:      d.Features(),
		Available:     holds(opencl.DeviceAvailable),
		Compiler:      holds(opencl.DeviceCompilerAvailable),
		Linker:        holds(opencl.DeviceLinkerAvailable),

		ComputeUnits:     number(opencl.DeviceMaxComputeUnits),
		ClockMHz:         number(opencl.DeviceMaxClockFrequency),
		AddressBits:      number(opencl.DeviceAddressBits),
		MaxGroupSize:     number(opencl.DeviceMaxWorkGroupSize),
		MaxGroupExtent:   [3]int{int(extent[0]), int(extent[1]), int(extent[2])},
		MaxParts:         number(opencl.DevicePartitionMaxSubDevices),
		LittleEndian:     holds(opencl.DeviceEndianLittle),
		MaxSubGroups:     number(opencl.DeviceMaxNumSubGroups),
		NonUniformGroups: holds(opencl.DeviceNonUniformWorkGroupSupport),
		PreferredWidths:  widths(opencl.DevicePreferredVectorWidthChar, opencl.DevicePreferredVectorWidthHalf),
		NativeWidths:     widths(opencl.DeviceNativeVectorWidthChar, opencl.DeviceNativeVectorWidthHalf),
		Half:             features(opencl.DeviceHalfFPConfig),
		Single:           features(opencl.DeviceSingleFPConfig),
		Double:           features(opencl.DeviceDoubleFPConfig),
		QueueFlags:       QueueFlags(number(opencl.DeviceQueueOnHostProperties)) & (OutOfOrder | Profiling),
		TimerResolution:  time.Duration(number(opencl.DeviceProfilingTimerResolution)),

		GlobalMemory:   bytes(opencl.DeviceGlobalMemSize),
		MaxBuffer:      bytes(opencl.DeviceMaxMemAllocSize),
		ConstantMemory: bytes(opencl.DeviceMaxConstantBufferSize),
		LocalMemory:    bytes(opencl.DeviceLocalMemSize),
		PrintfBuffer:   bytes(opencl.DevicePrintfBufferSize),
		SubBufferAlign: number(opencl.DeviceMemBaseAddrAlign) / 8,
		Cache:          CacheType(number(opencl.DeviceGlobalMemCacheType)),
		CacheSize:      bytes(opencl.DeviceGlobalMemCacheSize),
		CacheLine:      number(opencl.DeviceGlobalMemCachelineSize),
		DedicatedLocal: number(opencl.DeviceLocalMemType) == opencl.Local,
		UnifiedMemory:  holds(opencl.DeviceHostUnifiedMemory),
		ECC:            holds(opencl.DeviceErrorCorrectionSupport),

		MaxArgBytes:        number(opencl.DeviceMaxParameterSize),
		MaxConstantArgs:    number(opencl.DeviceMaxConstantArgs),
		MaxSamplers:        number(opencl.DeviceMaxSamplers),
		MaxReadImages:      number(opencl.DeviceMaxReadImageArgs),
		MaxWriteImages:     number(opencl.DeviceMaxWriteImageArgs),
		MaxReadWriteImages: number(opencl.DeviceMaxReadWriteImageArgs),

		Images:     holds(opencl.DeviceImageSupport),
		MaxImage2D: [2]int{number(opencl.DeviceImage2DMaxWidth), number(opencl.DeviceImage2DMaxHeight)},
		MaxImage3D: [3]int{
			number(opencl.DeviceImage3DMaxWidth), number(opencl.DeviceImage3DMaxHeight), number(opencl.DeviceImage3DMaxDepth),
		},
		MaxImageLayers: number(opencl.DeviceImageMaxArraySize),
		MaxImageBuffer: number(opencl.DeviceImageMaxBufferSize),
	}
}

func (d *Device) String() string { return d.Name }

// Partition divides a device into parts with the given numbers of compute units.
func (d *Device) Partition(units ...int) ([]*Device, error) {
	found, err := d.driver.Partition(units)
	var parts []*Device
	for _, p := range found {
		part := describeDevice(d.Platform, p)
		part.Parent = d
		parts = append(parts, part)
	}
	return parts, fromDriver(err)
}
