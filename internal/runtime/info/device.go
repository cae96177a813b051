package info

import (
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

// Device answers a cl_device_info, but for those that concern handles.
func (f Front) Device(d *core.Device, name uint32) any {
	for _, group := range [...]func(*core.Device, uint32) any{
		f.identity, execution, arithmetic, memory, imageLimits, partition, absentFeatures,
	} {
		if answer := group(d, name); answer != nil {
			return answer
		}
	}
	return nil
}

// SubgroupCount returns how many sub-groups some work-items make; 0 without sub-groups.
func SubgroupCount(items, subgroupSize uint64) uint64 {
	if subgroupSize == 0 {
		return 0
	}
	return (items + subgroupSize - 1) / subgroupSize
}

// HasFeature reports whether a device has a feature of OpenCL C, such as "subgroups".
func HasFeature(d *core.Device, name string) bool {
	return slices.Contains(d.Features, "__opencl_c_"+name)
}

func (f Front) identity(d *core.Device, name uint32) any {
	switch name {
	case opencl.DeviceType:
		return uint64(d.PresentedType())
	case opencl.DeviceName:
		return d.Name
	case opencl.DeviceVendor:
		return d.Vendor
	case opencl.DeviceVendorID:
		return d.VendorID
	case opencl.DriverVersion:
		return core.Version
	case opencl.DeviceProfile:
		return profile
	case opencl.DeviceVersion:
		return versionText
	case opencl.DeviceNumericVersion:
		return version(3, 0)
	case opencl.DeviceLatestConformanceVersionPassed:
		return "v0000-01-01-00" // none has been submitted
	case opencl.DeviceOpenCLCVersion:
		return "OpenCL C 1.2 " + platformName // 2.0 would promise all of its features
	case opencl.DeviceOpenCLCAllVersions:
		const language = "OpenCL C"
		return []Versioned{{version(1, 0), language}, {version(1, 1), language}, {version(1, 2), language}, {version(3, 0), language}}
	case opencl.DeviceOpenCLCFeatures:
		return versioned(version(3, 0), d.Features...)
	case opencl.DeviceExtensions:
		return strings.Join(slices.Concat(d.Extensions, f.Extensions), " ")
	case opencl.DeviceExtensionsWithVersion:
		return versioned(version(1, 0), slices.Concat(d.Extensions, f.Extensions)...)
	case opencl.DeviceAvailable, opencl.DeviceCompilerAvailable, opencl.DeviceLinkerAvailable,
		opencl.DeviceEndianLittle, opencl.DevicePreferredInteropUserSync:
		return true
	}
	return nil
}

func execution(d *core.Device, name uint32) any {
	switch name {
	case opencl.DeviceMaxComputeUnits:
		return uint32(d.ComputeUnits)
	case opencl.DeviceMaxClockFrequency:
		return uint32(d.ClockMHz)
	case opencl.DeviceMaxWorkItemDimensions:
		return uint32(len(d.MaxItemSizes))
	case opencl.DeviceMaxWorkItemSizes:
		return d.MaxItemSizes[:]
	case opencl.DeviceMaxWorkGroupSize:
		return d.MaxGroupSize
	case opencl.DevicePreferredWorkGroupSizeMultiple:
		return uint64(max(d.SubgroupSize, 1))
	case opencl.DeviceMaxNumSubGroups:
		return uint32(SubgroupCount(d.MaxGroupSize, uint64(when(HasFeature(d, "subgroups"), d.SubgroupSize))))
	case opencl.DeviceSubGroupIndependentForwardProgress:
		return slices.Contains(d.Extensions, "cl_khr_subgroups")
	case opencl.DeviceNonUniformWorkGroupSupport:
		return true
	case opencl.DeviceWorkGroupCollectiveFunctionsSupport:
		return HasFeature(d, "work_group_collective_functions")
	case opencl.DeviceExecutionCapabilities:
		return uint64(opencl.ExecKernel | when(d.Type == core.DeviceCPU, opencl.ExecNativeKernel))
	case opencl.DeviceSVMCapabilities:
		return uint64(when(d.SharesMemory(), opencl.DeviceSVMCoarseGrainBuffer))
	case opencl.DeviceQueueOnHostProperties:
		return uint64(core.QueueOutOfOrder | core.QueueProfiling)
	case opencl.DeviceProfilingTimerResolution:
		return uint64(timerResolution)
	case opencl.DeviceMaxParameterSize:
		return uint64(core.MaxParameterSize)
	case opencl.DevicePrintfBufferSize:
		return uint64(core.PrintfBufferSize)
	}
	return nil
}

func arithmetic(d *core.Device, name uint32) any {
	const basic = opencl.FPInfNaN | opencl.FPRoundToNearest | opencl.FPFMA
	doubles := d.HasExtension("cl_khr_fp64")
	switch name {
	case opencl.DevicePreferredVectorWidthChar, opencl.DevicePreferredVectorWidthShort, opencl.DevicePreferredVectorWidthInt,
		opencl.DevicePreferredVectorWidthLong, opencl.DevicePreferredVectorWidthFloat,
		opencl.DeviceNativeVectorWidthChar, opencl.DeviceNativeVectorWidthShort, opencl.DeviceNativeVectorWidthInt,
		opencl.DeviceNativeVectorWidthLong, opencl.DeviceNativeVectorWidthFloat:
		// Work-items are the lanes, so scalar code fills the vectors. Programs
		// such as hashcat widen their types to these answers, and would spill.
		return uint32(1)
	case opencl.DevicePreferredVectorWidthDouble, opencl.DeviceNativeVectorWidthDouble:
		return uint32(when(doubles, 1))
	case opencl.DeviceSingleFPConfig:
		return uint64(basic | when(d.Denormals, opencl.FPDenorm) | when(d.ExactDivideSqrt, opencl.FPCorrectlyRoundedDivideSqrt))
	case opencl.DeviceDoubleFPConfig:
		// OpenCL C reaches the directed roundings through conversions alone, and 1.x programs expect them listed.
		return uint64(when(doubles, basic|opencl.FPDenorm|opencl.FPRoundToZero|opencl.FPRoundToInf))
	case opencl.DeviceAtomicMemoryCapabilities:
		return uint64(atomicCapabilities(d))
	case opencl.DeviceAtomicFenceCapabilities:
		return uint64(atomicCapabilities(d) | opencl.DeviceAtomicOrderAcqRel |
			when(HasFeature(d, "read_write_images"), opencl.DeviceAtomicScopeWorkItem))
	case opencl.DevicePreferredPlatformAtomicAlignment, opencl.DevicePreferredGlobalAtomicAlignment,
		opencl.DevicePreferredLocalAtomicAlignment:
		return uint32(0) // the type's own
	}
	return nil
}

func atomicCapabilities(d *core.Device) int {
	return opencl.DeviceAtomicOrderRelaxed | opencl.DeviceAtomicScopeWorkGroup |
		when(HasFeature(d, "atomic_order_acq_rel"), opencl.DeviceAtomicOrderAcqRel) |
		when(HasFeature(d, "atomic_order_seq_cst"), opencl.DeviceAtomicOrderSeqCst) |
		when(HasFeature(d, "atomic_scope_device"), opencl.DeviceAtomicScopeDevice) |
		when(HasFeature(d, "atomic_scope_all_devices"), opencl.DeviceAtomicScopeAllDevices)
}

// maxArgsOfKind is the limit on constant buffers, images and samplers. Only the
// size of all arguments limits them, and this many fit with room to spare.
const maxArgsOfKind = 128

func memory(d *core.Device, name uint32) any {
	switch name {
	case opencl.DeviceAddressBits:
		return uint32(d.Target().AddressBits)
	case opencl.DeviceGlobalMemSize:
		return d.GlobalMemory
	case opencl.DeviceMaxMemAllocSize:
		return d.MaxAlloc
	case opencl.DeviceMemBaseAddrAlign:
		return uint32(8 * core.BaseAlign)
	case opencl.DeviceMinDataTypeAlignSize:
		return uint32(core.BaseAlign)
	case opencl.DeviceGlobalMemCacheType:
		return uint32(when(d.CacheSize > 0, opencl.ReadWriteCache))
	case opencl.DeviceGlobalMemCacheSize:
		return d.CacheSize
	case opencl.DeviceGlobalMemCachelineSize:
		return uint32(d.CacheLine)
	case opencl.DeviceMaxConstantBufferSize:
		return d.ConstantMemory
	case opencl.DeviceMaxConstantArgs:
		return uint32(maxArgsOfKind)
	case opencl.DeviceMaxGlobalVariableSize, opencl.DeviceGlobalVariablePreferredTotalSize:
		return uint64(when(HasFeature(d, "program_scope_global_variables"), d.ConstantMemory))
	case opencl.DeviceLocalMemType:
		if d.DedicatedLocal {
			return uint32(opencl.Local)
		}
		return uint32(opencl.Global)
	case opencl.DeviceLocalMemSize:
		return d.LocalMemory
	case opencl.DeviceErrorCorrectionSupport:
		return d.ECC
	case opencl.DeviceHostUnifiedMemory:
		return d.UnifiedMemory
	case opencl.DeviceGenericAddressSpaceSupport:
		return HasFeature(d, "generic_address_space")
	}
	return nil
}

func imageLimits(d *core.Device, name uint32) any {
	switch name {
	case opencl.DeviceImageSupport:
		return d.Images
	case opencl.DeviceMaxReadImageArgs, opencl.DeviceMaxWriteImageArgs, opencl.DeviceMaxSamplers:
		return uint32(when(d.Images, maxArgsOfKind))
	case opencl.DeviceMaxReadWriteImageArgs:
		return uint32(when(HasFeature(d, "read_write_images"), maxArgsOfKind))
	case opencl.DeviceImage2DMaxWidth, opencl.DeviceImage2DMaxHeight:
		return d.MaxImage2D
	case opencl.DeviceImage3DMaxWidth, opencl.DeviceImage3DMaxHeight, opencl.DeviceImage3DMaxDepth:
		return d.MaxImage3D
	case opencl.DeviceImageMaxBufferSize:
		return d.MaxImageBuffer
	case opencl.DeviceImageMaxArraySize:
		return d.MaxImageArray
	}
	return nil
}

func partition(d *core.Device, name uint32) any {
	switch name {
	case opencl.DeviceReferenceCount:
		return uint32(d.RefCount())
	case opencl.DevicePartitionMaxSubDevices:
		return uint32(d.MaxSubDevices())
	case opencl.DevicePartitionProperties:
		if d.MaxSubDevices() > 0 {
			return []uint64{opencl.DevicePartitionEqually, opencl.DevicePartitionByCounts}
		}
		return []uint64{0}
	}
	return nil
}

// absentFeatures answers for what no device has: pipes,
// queues on the device, intermediate languages, built-in kernels, half arithmetic,
// affinity domains and 2D images made from buffers.
func absentFeatures(_ *core.Device, name uint32) any {
	switch name {
	case opencl.DeviceDeviceEnqueueCapabilities, opencl.DeviceQueueOnDeviceProperties,
		opencl.DeviceHalfFPConfig, opencl.DevicePartitionAffinityDomain:
		return uint64(0)
	case opencl.DevicePipeSupport, opencl.DeviceMaxPipeArgs, opencl.DevicePipeMaxActiveReservations, opencl.DevicePipeMaxPacketSize,
		opencl.DeviceQueueOnDevicePreferredSize, opencl.DeviceQueueOnDeviceMaxSize,
		opencl.DeviceMaxOnDeviceQueues, opencl.DeviceMaxOnDeviceEvents,
		opencl.DevicePreferredVectorWidthHalf, opencl.DeviceNativeVectorWidthHalf,
		opencl.DeviceImagePitchAlignment, opencl.DeviceImageBaseAddressAlignment:
		return uint32(0)
	case opencl.DeviceILVersion, opencl.DeviceBuiltInKernels:
		return ""
	case opencl.DeviceILSWithVersion, opencl.DeviceBuiltInKernelsWithVersion:
		return []Versioned{}
	}
	return nil
}

// when returns n if the condition holds, and else 0.
func when[T int | uint64](condition bool, n T) T {
	if condition {
		return n
	}
	return 0
}
