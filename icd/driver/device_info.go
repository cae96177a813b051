//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/trefoil/trefoil/internal/core"
)

//export icdGetDeviceInfo
func icdGetDeviceInfo(device handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	d := device.device()
	for _, group := range [...]func(*core.Device, uint32) ([]byte, bool){
		identityInfo, executionInfo, arithmeticInfo, memoryInfo, imageLimitInfo, partitionInfo, absentFeatureInfo,
	} {
		if encoded, known := group(d, name); known {
			answer(encoded, size, value, sizeRet)
			return
		}
	}
	panic(unknownQuery())
}

func hasFeature(d *core.Device, name string) bool {
	return slices.Contains(d.Features, "__opencl_c_"+name)
}

func identityInfo(d *core.Device, name uint32) (encoded []byte, known bool) {
	switch name {
	case C.CL_DEVICE_TYPE:
		encoded = long(d.Type)
	case C.CL_DEVICE_PLATFORM:
		encoded = encode(platformHandle())
	case C.CL_DEVICE_NAME:
		encoded = text(d.Name)
	case C.CL_DEVICE_VENDOR:
		encoded = text(d.Vendor)
	case C.CL_DEVICE_VENDOR_ID:
		encoded = word(d.VendorID)
	case C.CL_DRIVER_VERSION:
		encoded = text(core.Version)
	case C.CL_DEVICE_PROFILE:
		encoded = text(profile)
	case C.CL_DEVICE_VERSION:
		encoded = text(versionText)
	case C.CL_DEVICE_NUMERIC_VERSION:
		encoded = word(version(3, 0))
	case C.CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
		encoded = text("v0000-01-01-00") // none has been submitted
	case C.CL_DEVICE_OPENCL_C_VERSION:
		encoded = text("OpenCL C 1.2 " + platformName) // 2.0 would promise all of its features
	case C.CL_DEVICE_OPENCL_C_ALL_VERSIONS:
		for _, v := range []uint32{version(1, 0), version(1, 1), version(1, 2), version(3, 0)} {
			encoded = append(encoded, namesWithVersion(v, "OpenCL C")...)
		}
	case C.CL_DEVICE_OPENCL_C_FEATURES:
		encoded = namesWithVersion(version(3, 0), d.Features...)
	case C.CL_DEVICE_EXTENSIONS:
		encoded = text(strings.Join(slices.Concat(d.Extensions, platformExtensions), " "))
	case C.CL_DEVICE_EXTENSIONS_WITH_VERSION:
		encoded = namesWithVersion(version(1, 0), slices.Concat(d.Extensions, platformExtensions)...)
	case C.CL_DEVICE_AVAILABLE, C.CL_DEVICE_COMPILER_AVAILABLE, C.CL_DEVICE_LINKER_AVAILABLE,
		C.CL_DEVICE_ENDIAN_LITTLE, C.CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
		encoded = boolean(true)
	default:
		return nil, false
	}
	return encoded, true
}

func executionInfo(d *core.Device, name uint32) (encoded []byte, known bool) {
	switch name {
	case C.CL_DEVICE_MAX_COMPUTE_UNITS:
		encoded = word(d.ComputeUnits)
	case C.CL_DEVICE_MAX_CLOCK_FREQUENCY:
		encoded = word(d.ClockMHz)
	case C.CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
		encoded = word(len(d.MaxItemSizes))
	case C.CL_DEVICE_MAX_WORK_ITEM_SIZES:
		encoded = encode(d.MaxItemSizes)
	case C.CL_DEVICE_MAX_WORK_GROUP_SIZE:
		encoded = long(d.MaxGroupSize)
	case C.CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		encoded = long(max(d.SubgroupSize, 1))
	case C.CL_DEVICE_MAX_NUM_SUB_GROUPS:
		encoded = word(subgroupCount(d.MaxGroupSize, uint64(when(hasFeature(d, "subgroups"), d.SubgroupSize))))
	case C.CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
		encoded = boolean(false)
	case C.CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
		encoded = boolean(true)
	case C.CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
		encoded = boolean(hasFeature(d, "work_group_collective_functions"))
	case C.CL_DEVICE_EXECUTION_CAPABILITIES:
		encoded = long(C.CL_EXEC_KERNEL | when(d.Type == core.DeviceCPU, C.CL_EXEC_NATIVE_KERNEL))
	case C.CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
		encoded = long(core.QueueOutOfOrder | core.QueueProfiling)
	case C.CL_DEVICE_PROFILING_TIMER_RESOLUTION:
		encoded = long(timerResolution)
	case C.CL_DEVICE_MAX_PARAMETER_SIZE:
		encoded = long(core.MaxParameterSize)
	case C.CL_DEVICE_PRINTF_BUFFER_SIZE:
		encoded = long(core.PrintfBufferSize)
	default:
		return nil, false
	}
	return encoded, true
}

func arithmeticInfo(d *core.Device, name uint32) (encoded []byte, known bool) {
	const basic = C.CL_FP_INF_NAN | C.CL_FP_ROUND_TO_NEAREST | C.CL_FP_FMA
	doubles := d.HasExtension("cl_khr_fp64")
	switch name {
	case C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
		C.CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
		C.CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
		// Work-items are the lanes, so scalar code fills the vectors. Programs
		// such as hashcat widen their types to these answers, and would spill.
		encoded = word(1)
	case C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
		encoded = word(when(doubles, 1))
	case C.CL_DEVICE_SINGLE_FP_CONFIG:
		encoded = long(basic | when(d.Denormals, C.CL_FP_DENORM) | when(d.ExactDivideSqrt, C.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
	case C.CL_DEVICE_DOUBLE_FP_CONFIG:
		// OpenCL C reaches the directed roundings through conversions alone, and 1.x programs expect them listed.
		encoded = long(when(doubles, basic|C.CL_FP_DENORM|C.CL_FP_ROUND_TO_ZERO|C.CL_FP_ROUND_TO_INF))
	case C.CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
		encoded = long(atomicCapabilities(d))
	case C.CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
		encoded = long(atomicCapabilities(d) | C.CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
			when(hasFeature(d, "read_write_images"), C.CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM))
	case C.CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, C.CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
		C.CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
		encoded = word(0) // the type's own
	default:
		return nil, false
	}
	return encoded, true
}

func atomicCapabilities(d *core.Device) int {
	return C.CL_DEVICE_ATOMIC_ORDER_RELAXED | C.CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
		when(hasFeature(d, "atomic_order_acq_rel"), C.CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
		when(hasFeature(d, "atomic_order_seq_cst"), C.CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
		when(hasFeature(d, "atomic_scope_device"), C.CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
		when(hasFeature(d, "atomic_scope_all_devices"), C.CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)
}

// maxArgsOfKind is the limit on constant buffers, images and samplers. Only the
// size of all arguments limits them, and this many fit with room to spare.
const maxArgsOfKind = 128

func memoryInfo(d *core.Device, name uint32) (encoded []byte, known bool) {
	switch name {
	case C.CL_DEVICE_ADDRESS_BITS:
		encoded = word(d.Target().AddressBits)
	case C.CL_DEVICE_GLOBAL_MEM_SIZE:
		encoded = long(d.GlobalMemory)
	case C.CL_DEVICE_MAX_MEM_ALLOC_SIZE:
		encoded = long(d.MaxAlloc)
	case C.CL_DEVICE_MEM_BASE_ADDR_ALIGN:
		encoded = word(8 * core.BaseAlign)
	case C.CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
		encoded = word(core.BaseAlign)
	case C.CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
		encoded = word(when(d.CacheSize > 0, C.CL_READ_WRITE_CACHE))
	case C.CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
		encoded = long(d.CacheSize)
	case C.CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
		encoded = word(d.CacheLine)
	case C.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
		encoded = long(d.ConstantMemory)
	case C.CL_DEVICE_MAX_CONSTANT_ARGS:
		encoded = word(maxArgsOfKind)
	case C.CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, C.CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
		encoded = long(when(hasFeature(d, "program_scope_global_variables"), d.ConstantMemory))
	case C.CL_DEVICE_LOCAL_MEM_TYPE:
		encoded = word(C.CL_GLOBAL)
		if d.DedicatedLocal {
			encoded = word(C.CL_LOCAL)
		}
	case C.CL_DEVICE_LOCAL_MEM_SIZE:
		encoded = long(d.LocalMemory)
	case C.CL_DEVICE_ERROR_CORRECTION_SUPPORT:
		encoded = boolean(d.ECC)
	case C.CL_DEVICE_HOST_UNIFIED_MEMORY:
		encoded = boolean(d.UnifiedMemory)
	case C.CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
		encoded = boolean(hasFeature(d, "generic_address_space"))
	default:
		return nil, false
	}
	return encoded, true
}

func imageLimitInfo(d *core.Device, name uint32) (encoded []byte, known bool) {
	switch name {
	case C.CL_DEVICE_IMAGE_SUPPORT:
		encoded = boolean(d.Images)
	case C.CL_DEVICE_MAX_READ_IMAGE_ARGS, C.CL_DEVICE_MAX_WRITE_IMAGE_ARGS, C.CL_DEVICE_MAX_SAMPLERS:
		encoded = word(when(d.Images, maxArgsOfKind))
	case C.CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
		encoded = word(when(hasFeature(d, "read_write_images"), maxArgsOfKind))
	case C.CL_DEVICE_IMAGE2D_MAX_WIDTH, C.CL_DEVICE_IMAGE2D_MAX_HEIGHT:
		encoded = long(d.MaxImage2D)
	case C.CL_DEVICE_IMAGE3D_MAX_WIDTH, C.CL_DEVICE_IMAGE3D_MAX_HEIGHT, C.CL_DEVICE_IMAGE3D_MAX_DEPTH:
		encoded = long(d.MaxImage3D)
	case C.CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
		encoded = long(d.MaxImageBuffer)
	case C.CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
		encoded = long(d.MaxImageArray)
	default:
		return nil, false
	}
	return encoded, true
}

func partitionInfo(d *core.Device, name uint32) (encoded []byte, known bool) {
	switch name {
	case C.CL_DEVICE_PARENT_DEVICE:
		encoded = encode(handleOf(d.Parent))
	case C.CL_DEVICE_REFERENCE_COUNT:
		encoded = word(d.RefCount())
	case C.CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
		encoded = word(d.MaxSubDevices())
	case C.CL_DEVICE_PARTITION_PROPERTIES:
		encoded = long(0)
		if d.MaxSubDevices() > 0 {
			encoded = encode[uint64](C.CL_DEVICE_PARTITION_EQUALLY, C.CL_DEVICE_PARTITION_BY_COUNTS)
		}
	case C.CL_DEVICE_PARTITION_TYPE:
		if d.Parent != nil {
			encoded = encode(handleOf(d).properties()...)
		}
	default:
		return nil, false
	}
	return encoded, true
}

// absentFeatureInfo answers for what no device has: shared virtual memory, pipes,
// queues on the device, intermediate languages, built-in kernels, half arithmetic,
// affinity domains and 2D images made from buffers.
func absentFeatureInfo(_ *core.Device, name uint32) (encoded []byte, known bool) {
	switch name {
	case C.CL_DEVICE_SVM_CAPABILITIES, C.CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, C.CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
		C.CL_DEVICE_HALF_FP_CONFIG, C.CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
		encoded = long(0)
	case C.CL_DEVICE_PIPE_SUPPORT, C.CL_DEVICE_MAX_PIPE_ARGS, C.CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, C.CL_DEVICE_PIPE_MAX_PACKET_SIZE,
		C.CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, C.CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
		C.CL_DEVICE_MAX_ON_DEVICE_QUEUES, C.CL_DEVICE_MAX_ON_DEVICE_EVENTS,
		C.CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, C.CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
		C.CL_DEVICE_IMAGE_PITCH_ALIGNMENT, C.CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
		encoded = word(0)
	case C.CL_DEVICE_IL_VERSION, C.CL_DEVICE_BUILT_IN_KERNELS:
		encoded = text("")
	case C.CL_DEVICE_ILS_WITH_VERSION, C.CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
	default:
		return nil, false
	}
	return encoded, true
}
