// Package native puts Trefoil's own devices, which package core manages,
// behind the driver interface. It adds no rules of its own.
package native

import (
	"io"
	"strings"

	"github.com/trefoil/trefoil/internal/core"
	_ "github.com/trefoil/trefoil/internal/device/cpu" // registers the CPU device
	"github.com/trefoil/trefoil/internal/driver"
)

const (
	version = "OpenCL 3.0 Trefoil " + core.Version
	profile = "FULL_PROFILE"
)

// Platform is the platform "Trefoil".
type Platform struct{}

// Text returns a property of the platform.
func (Platform) Text(q driver.Query) string {
	switch q {
	case driver.PlatformName, driver.PlatformVendor:
		return "Trefoil"
	case driver.PlatformVersion:
		return version
	case driver.PlatformProfile:
		return profile
	}
	return ""
}

// Devices returns the devices of some types.
func (Platform) Devices(types core.DeviceType) ([]driver.Device, error) {
	return wrapDevices(core.Devices(types))
}

// NewContext returns a context for devices of the platform.
func (Platform) NewContext(devices []driver.Device, printf io.Writer) (driver.Context, error) {
	var own []*core.Device
	for _, d := range devices {
		own = append(own, d.(device).core)
	}
	c, err := core.NewContext(own, core.ContextOptions{Output: printf})
	return deviceContext{c}, err
}

type device struct{ core *core.Device }

func wrapDevices(own []*core.Device, err error) ([]driver.Device, error) {
	var devices []driver.Device
	for _, d := range own {
		devices = append(devices, device{d})
	}
	return devices, err
}

func (d device) MaxItemSizes() [3]uint64 { return d.core.MaxItemSizes }

func (d device) InHostMemory() bool { return d.core.Type == core.DeviceCPU }

func (d device) Partition(counts []int) ([]driver.Device, error) {
	return wrapDevices(d.core.Partition(counts))
}

func (d device) Text(q driver.Query) string {
	switch q {
	case driver.DeviceName:
		return d.core.Name
	case driver.DeviceVendor:
		return d.core.Vendor
	case driver.DeviceVersion:
		return version
	case driver.DeviceProfile:
		return profile
	case driver.DriverVersion:
		return core.Version
	case driver.DeviceOpenCLCVersion:
		return "OpenCL C 1.2 Trefoil"
	case driver.DeviceExtensions:
		return strings.Join(d.core.Extensions, " ")
	}
	return ""
}

// The specification's values for cl_device_fp_config, cl_device_mem_cache_type
// and cl_device_local_mem_type.
const (
	fpDenormals   = 1 << 0
	fpBasic       = 1<<1 | 1<<2 | 1<<5 // infinities and NaNs, rounding to nearest, FMA
	fpDirected    = 1<<3 | 1<<4
	fpExactDivide = 1 << 7

	cacheReadWrite = 2
	localDedicated = 1
	localGlobal    = 2
)

func when(condition bool, n uint64) uint64 {
	if condition {
		return n
	}
	return 0
}

func (d device) Number(q driver.Query) uint64 {
	info := d.core
	lanes := func(size int) uint64 { return max(1, when(info.Type == core.DeviceCPU, uint64(info.VectorBytes/size))) }
	switch q {
	case driver.DeviceType:
		return uint64(info.Type)
	case driver.DeviceVendorID:
		return uint64(info.VendorID)
	case driver.DeviceMaxComputeUnits:
		return uint64(info.ComputeUnits)
	case driver.DeviceMaxClockFrequency:
		return uint64(info.ClockMHz)
	case driver.DeviceMaxWorkGroupSize:
		return info.MaxGroupSize
	case driver.DevicePartitionMaxSubDevices:
		return uint64(info.MaxSubDevices())
	case driver.DevicePreferredVectorWidthChar:
		return lanes(1)
	case driver.DevicePreferredVectorWidthShort:
		return lanes(2)
	case driver.DevicePreferredVectorWidthInt, driver.DevicePreferredVectorWidthFloat, driver.DeviceNativeVectorWidthFloat:
		return lanes(4)
	case driver.DevicePreferredVectorWidthLong:
		return lanes(8)
	case driver.DevicePreferredVectorWidthDouble:
		return when(info.HasExtension("cl_khr_fp64"), lanes(8))
	case driver.DeviceSingleFPConfig:
		return fpBasic | when(info.Denormals, fpDenormals) | when(info.ExactDivideSqrt, fpExactDivide)
	case driver.DeviceDoubleFPConfig:
		return when(info.HasExtension("cl_khr_fp64"), fpBasic|fpDenormals|fpDirected)
	case driver.DeviceAddressBits:
		return 64
	case driver.DeviceProfilingTimerResolution:
		return 1
	case driver.DeviceQueueOnHostProperties:
		return uint64(core.QueueOutOfOrder | core.QueueProfiling)
	case driver.DeviceMaxParameterSize:
		return core.MaxParameterSize
	case driver.DevicePrintfBufferSize:
		return core.PrintfBufferSize
	}
	return memoryProperty(info.DeviceInfo, q)
}

func memoryProperty(info *core.DeviceInfo, q driver.Query) uint64 {
	switch q {
	case driver.DeviceGlobalMemSize:
		return info.GlobalMemory
	case driver.DeviceMaxMemAllocSize:
		return info.MaxAlloc
	case driver.DeviceMaxConstantBufferSize:
		return info.ConstantMemory
	case driver.DeviceLocalMemSize:
		return info.LocalMemory
	case driver.DeviceLocalMemType:
		if info.DedicatedLocal {
			return localDedicated
		}
		return localGlobal
	case driver.DeviceGlobalMemCacheType:
		return when(info.CacheSize > 0, cacheReadWrite)
	case driver.DeviceGlobalMemCacheSize:
		return info.CacheSize
	case driver.DeviceGlobalMemCachelineSize:
		return info.CacheLine
	case driver.DeviceMemBaseAddrAlign:
		return 8 * core.BaseAlign
	case driver.DeviceErrorCorrectionSupport:
		return when(info.ECC, 1)
	case driver.DeviceHostUnifiedMemory:
		return when(info.UnifiedMemory, 1)
	case driver.DeviceImageSupport:
		return when(info.Images, 1)
	case driver.DeviceImage2DMaxWidth, driver.DeviceImage2DMaxHeight:
		return info.MaxImage2D
	case driver.DeviceImage3DMaxWidth, driver.DeviceImage3DMaxHeight, driver.DeviceImage3DMaxDepth:
		return info.MaxImage3D
	case driver.DeviceImageMaxArraySize:
		return info.MaxImageArray
	case driver.DeviceImageMaxBufferSize:
		return info.MaxImageBuffer
	}
	return 0
}
