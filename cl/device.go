package cl

import (
	"strings"
	"time"

	"github.com/trefoil/trefoil/internal/core"
	"github.com/trefoil/trefoil/internal/driver"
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

// VectorWidths is a number of components for each type. Double is 0 without doubles.
type VectorWidths struct{ Char, Short, Int, Long, Float, Double int }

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

	ComputeUnits    int
	ClockMHz        int
	AddressBits     int
	MaxGroupSize    int    // work-items in a work-group
	MaxGroupExtent  [3]int // work-items in each dimension of one
	MaxParts        int    // that Partition can make
	PreferredWidths VectorWidths
	Single, Double  FloatFeatures
	QueueFlags      QueueFlags // those that the device supports
	TimerResolution time.Duration

	GlobalMemory, MaxBuffer, ConstantMemory, LocalMemory int64
	MaxArguments, PrintfBuffer                           int64
	SubBufferAlign                                       int
	Cache                                                CacheType
	CacheSize                                            int64
	CacheLine                                            int
	DedicatedLocal                                       bool // local memory is not just a part of global memory
	UnifiedMemory                                        bool // global memory is the host's
	ECC                                                  bool

	Images         bool
	MaxImage2D     [2]int // pixels
	MaxImage3D     [3]int
	MaxImageLayers int
	MaxImageBuffer int // pixels of an image made from a buffer

	driver driver.Device
}

func describeDevice(p *Platform, d driver.Device) *Device {
	number := func(q driver.Query) int { return int(d.Number(q)) }
	bytes := func(q driver.Query) int64 { return int64(d.Number(q)) }
	features := func(q driver.Query) FloatFeatures {
		has := func(bit int) bool { return d.Number(q)>>bit&1 != 0 }
		return FloatFeatures{
			Denormals: has(0), InfAndNaN: has(1), RoundToNearest: has(2), RoundToZero: has(3), RoundToInf: has(4),
			FMA: has(5), ExactDivideSqrt: has(7),
		}
	}
	extent := d.MaxItemSizes()
	types := DeviceType(d.Number(driver.DeviceType) &^ uint64(core.DeviceDefault))
	return &Device{
		Platform: p, driver: d,

		Type:          types & -types, // some drivers claim several
		Name:          d.Text(driver.DeviceName),
		Vendor:        d.Text(driver.DeviceVendor),
		VendorID:      uint32(d.Number(driver.DeviceVendorID)),
		Version:       d.Text(driver.DeviceVersion),
		CVersion:      d.Text(driver.DeviceOpenCLCVersion),
		DriverVersion: d.Text(driver.DriverVersion),
		Profile:       d.Text(driver.DeviceProfile),
		Extensions:    strings.Fields(d.Text(driver.DeviceExtensions)),

		ComputeUnits:   number(driver.DeviceMaxComputeUnits),
		ClockMHz:       number(driver.DeviceMaxClockFrequency),
		AddressBits:    number(driver.DeviceAddressBits),
		MaxGroupSize:   number(driver.DeviceMaxWorkGroupSize),
		MaxGroupExtent: [3]int{int(extent[0]), int(extent[1]), int(extent[2])},
		MaxParts:       number(driver.DevicePartitionMaxSubDevices),
		PreferredWidths: VectorWidths{
			number(driver.DevicePreferredVectorWidthChar), number(driver.DevicePreferredVectorWidthShort),
			number(driver.DevicePreferredVectorWidthInt), number(driver.DevicePreferredVectorWidthLong),
			number(driver.DevicePreferredVectorWidthFloat), number(driver.DevicePreferredVectorWidthDouble),
		},
		Single:          features(driver.DeviceSingleFPConfig),
		Double:          features(driver.DeviceDoubleFPConfig),
		QueueFlags:      QueueFlags(number(driver.DeviceQueueOnHostProperties)) & (OutOfOrder | Profiling),
		TimerResolution: time.Duration(number(driver.DeviceProfilingTimerResolution)),

		GlobalMemory:   bytes(driver.DeviceGlobalMemSize),
		MaxBuffer:      bytes(driver.DeviceMaxMemAllocSize),
		ConstantMemory: bytes(driver.DeviceMaxConstantBufferSize),
		LocalMemory:    bytes(driver.DeviceLocalMemSize),
		MaxArguments:   bytes(driver.DeviceMaxParameterSize),
		PrintfBuffer:   bytes(driver.DevicePrintfBufferSize),
		SubBufferAlign: number(driver.DeviceMemBaseAddrAlign) / 8,
		Cache:          CacheType(number(driver.DeviceGlobalMemCacheType)),
		CacheSize:      bytes(driver.DeviceGlobalMemCacheSize),
		CacheLine:      number(driver.DeviceGlobalMemCachelineSize),
		DedicatedLocal: number(driver.DeviceLocalMemType) == 1,
		UnifiedMemory:  number(driver.DeviceHostUnifiedMemory) != 0,
		ECC:            number(driver.DeviceErrorCorrectionSupport) != 0,

		Images:     number(driver.DeviceImageSupport) != 0,
		MaxImage2D: [2]int{number(driver.DeviceImage2DMaxWidth), number(driver.DeviceImage2DMaxHeight)},
		MaxImage3D: [3]int{
			number(driver.DeviceImage3DMaxWidth), number(driver.DeviceImage3DMaxHeight), number(driver.DeviceImage3DMaxDepth),
		},
		MaxImageLayers: number(driver.DeviceImageMaxArraySize),
		MaxImageBuffer: number(driver.DeviceImageMaxBufferSize),
	}
}

func (d *Device) String() string { return d.Name }

// The PCI vendor IDs of GPUs.
const (
	vendorAMD    = 0x1002
	vendorNVIDIA = 0x10de
)

// FLOPS estimates the peak single-precision operations a second. OpenCL does
// not say how wide a compute unit is, so the figure serves only to rank devices.
func (d *Device) FLOPS() float64 {
	lanes := 8 // Intel's execution units, and the least of the others
	switch {
	case d.Type != GPU:
		lanes = 2 * max(1, int(d.driver.Number(driver.DeviceNativeVectorWidthFloat))) // two FMA units a core
	case d.VendorID == vendorNVIDIA:
		lanes = 128
	case d.VendorID == vendorAMD:
		lanes = 64
	}
	clock := d.ClockMHz
	if clock == 0 {
		clock = 1000
	}
	return 2e6 * float64(clock) * float64(lanes*d.ComputeUnits)
}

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
