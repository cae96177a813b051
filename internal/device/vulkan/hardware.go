package vulkan

import (
	"cmp"
	"runtime"
	"slices"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// hardware is what a driver says of a device.
type hardware struct {
	physical vk.PhysicalDevice
	family   int    // of the queue; -1 if none computes
	tickBits uint32 // of that queue's timestamps
	memory   vk.PhysicalDeviceMemoryProperties

	properties   vk.PhysicalDeviceProperties2
	properties11 vk.PhysicalDeviceVulkan11Properties
	properties12 vk.PhysicalDeviceVulkan12Properties
	properties13 vk.PhysicalDeviceVulkan13Properties
	nvidia       vk.PhysicalDeviceShaderSMBuiltinsPropertiesNV
	amd          vk.PhysicalDeviceShaderCorePropertiesAMD

	features features
}

type features struct {
	vk.PhysicalDeviceFeatures2
	v11 vk.PhysicalDeviceVulkan11Features
	v12 vk.PhysicalDeviceVulkan12Features
}

func (f *features) chain() *vk.PhysicalDeviceFeatures2 {
	f.SType, f.PNext = vk.StructureTypePhysicalDeviceFeatures2, unsafe.Pointer(&f.v11)
	f.v11.SType, f.v11.PNext = vk.StructureTypePhysicalDeviceVulkan11Features, unsafe.Pointer(&f.v12)
	f.v12.SType = vk.StructureTypePhysicalDeviceVulkan12Features
	return &f.PhysicalDeviceFeatures2
}

func inspect(physical vk.PhysicalDevice) *hardware {
	h := &hardware{physical: physical, family: -1}
	vk.GetPhysicalDeviceProperties(physical, &h.properties.Properties)
	version := h.properties.Properties.ApiVersion
	if version < vk.Version(1, 2) {
		return h
	}
	// Without the list, the device only lacks a count of its compute units.
	extensions, _ := vk.List(func(count *uint32, items *vk.ExtensionProperties) vk.Result {
		return vk.EnumerateDeviceExtensionProperties(physical, nil, count, items)
	})
	has := func(name string) bool {
		return slices.ContainsFunc(extensions, func(e vk.ExtensionProperties) bool { return vk.GoString(e.ExtensionName[:]) == name })
	}
	h.properties.SType = vk.StructureTypePhysicalDeviceProperties2
	ask := func(known bool, sType *uint32, next *unsafe.Pointer, kind uint32) {
		if known {
			*sType, *next, h.properties.PNext = kind, h.properties.PNext, unsafe.Pointer(sType)
		}
	}
	ask(true, &h.properties11.SType, &h.properties11.PNext, vk.StructureTypePhysicalDeviceVulkan11Properties)
	ask(true, &h.properties12.SType, &h.properties12.PNext, vk.StructureTypePhysicalDeviceVulkan12Properties)
	ask(version >= vk.Version(1, 3), &h.properties13.SType, &h.properties13.PNext, vk.StructureTypePhysicalDeviceVulkan13Properties)
	ask(has("VK_NV_shader_sm_builtins"), &h.nvidia.SType, &h.nvidia.PNext, vk.StructureTypePhysicalDeviceShaderSMBuiltinsPropertiesNV)
	ask(has("VK_AMD_shader_core_properties"), &h.amd.SType, &h.amd.PNext, vk.StructureTypePhysicalDeviceShaderCorePropertiesAMD)
	vk.GetPhysicalDeviceProperties2(physical, &h.properties)
	vk.GetPhysicalDeviceFeatures2(physical, h.features.chain())
	vk.GetPhysicalDeviceMemoryProperties(physical, &h.memory)

	families, _ := vk.List(func(count *uint32, items *vk.QueueFamilyProperties) vk.Result {
		vk.GetPhysicalDeviceQueueFamilyProperties(physical, count, items)
		return vk.Success
	})
	// NVIDIA's queue that also draws answers up to 35 µs later than one that only computes.
	for _, unwanted := range []uint32{vk.QueueGraphicsBit, 0} {
		h.family = slices.IndexFunc(families, func(f vk.QueueFamilyProperties) bool {
			return f.QueueFlags&(vk.QueueComputeBit|unwanted) == vk.QueueComputeBit
		})
		if h.family >= 0 {
			h.tickBits = families[h.family].TimestampValidBits
			break
		}
	}
	return h
}

func (h *hardware) name() string { return vk.GoString(h.properties.Properties.DeviceName[:]) }

func (h *hardware) limits() *vk.PhysicalDeviceLimits { return &h.properties.Properties.Limits }

func (h *hardware) isSoftware() bool {
	return h.properties.Properties.DeviceType == vk.PhysicalDeviceTypeCPU
}

// suffices reports whether the device has what every kernel needs.
func (h *hardware) suffices() bool {
	return h.family >= 0 && h.features.Features.ShaderInt64 != 0 && h.features.v12.BufferDeviceAddress != 0
}

// wantedFeatures returns those of the device's features that kernels use. Others, such as robust access, cost time.
func (h *hardware) wantedFeatures() *vk.PhysicalDeviceFeatures2 {
	has := &h.features
	wanted := &features{
		v11: vk.PhysicalDeviceVulkan11Features{StorageBuffer16BitAccess: has.v11.StorageBuffer16BitAccess},
		v12: vk.PhysicalDeviceVulkan12Features{
			BufferDeviceAddress: vk.True, TimelineSemaphore: vk.True, HostQueryReset: vk.True,
			StorageBuffer8BitAccess: has.v12.StorageBuffer8BitAccess, ShaderInt8: has.v12.ShaderInt8,
			ShaderBufferInt64Atomics: has.v12.ShaderBufferInt64Atomics, ShaderSharedInt64Atomics: has.v12.ShaderSharedInt64Atomics,
			ShaderSubgroupExtendedTypes: has.v12.ShaderSubgroupExtendedTypes,
		},
	}
	wanted.Features = vk.PhysicalDeviceFeatures{
		ShaderInt64: vk.True, ShaderInt16: has.Features.ShaderInt16, ShaderFloat64: has.Features.ShaderFloat64,
	}
	return wanted.chain()
}

// maxPushConstants is more than most kernels' arguments, and what NVIDIA has.
const maxPushConstants = 256

// Lavapipe makes each access to memory a loop over its lanes, and LLVM's time grows faster than
// their number: 512 in a row take 8 s to compile.
const lavapipeUnrolledAccesses = 32

func (h *hardware) target() spirv.Device {
	f, p := &h.features, &h.properties12
	d := spirv.Device{
		Target: spirv.Target{
			Version: spv.Version(1, 5), AddressBits: 64, DeviceAddresses: true,
			Int8: f.v12.ShaderInt8 != 0, Int16: f.Features.ShaderInt16 != 0,
			Storage8: f.v12.StorageBuffer8BitAccess != 0, Storage16: f.v11.StorageBuffer16BitAccess != 0,
			KeepsSpecials: p.ShaderSignedZeroInfNanPreserveFloat32 != 0 &&
				(p.ShaderSignedZeroInfNanPreserveFloat64 != 0 || f.Features.ShaderFloat64 == 0),
		},
		PushConstants: int(min(h.limits().MaxPushConstantsSize, maxPushConstants)),
		SubgroupSize:  int(h.properties11.SubgroupSize),
	}
	if p.DriverID == vk.DriverIDMesaLlvmpipe {
		d.NoFences, d.LoopsLeak, d.FoldsZeros, d.MiscomparesLongs = true, true, true, true
		d.MaxUnrolledAccesses = lavapipeUnrolledAccesses
	}
	return d
}

// hasSubgroups reports whether sub-groups can shuffle, and always have one size.
func (h *hardware) hasSubgroups() bool {
	size := h.properties11.SubgroupSize
	return h.properties11.SubgroupSupportedOperations&vk.SubgroupFeatureShuffleBit != 0 &&
		h.features.v12.ShaderSubgroupExtendedTypes != 0 &&
		h.properties13.MinSubgroupSize == size && h.properties13.MaxSubgroupSize == size
}

// memoryType returns the first of the allowed types that has the best of some sets of flags, or -1.
func (h *hardware) memoryType(allowed uint32, choices ...uint32) int {
	for _, flags := range choices {
		for i, t := range h.memory.MemoryTypes[:h.memory.MemoryTypeCount] {
			if allowed&(1<<i) != 0 && t.PropertyFlags&flags == flags {
				return i
			}
		}
	}
	return -1
}

func (h *hardware) computeUnits() int {
	if h.isSoftware() {
		return runtime.NumCPU()
	}
	amd := h.amd.ShaderEngineCount * h.amd.ShaderArraysPerEngineCount * h.amd.ComputeUnitsPerShaderArray
	return int(max(h.nvidia.ShaderSMCount, amd, 1))
}

func (h *hardware) describe(doubles bool) *core.DeviceInfo {
	limits, kind := h.limits(), h.properties.Properties.DeviceType
	memory := h.memory.MemoryHeaps[h.memory.MemoryTypes[h.memoryType(^uint32(0), vk.MemoryPropertyDeviceLocalBit)].HeapIndex].Size
	largest := min(h.properties11.MaxMemoryAllocationSize, cmp.Or(h.properties13.MaxBufferSize, memory))
	group := uint64(limits.MaxComputeWorkGroupInvocations)
	info := &core.DeviceInfo{
		Type: core.DeviceGPU, Name: h.name() + " (Vulkan)", Vendor: "Trefoil", VendorID: h.properties.Properties.VendorID,
		ComputeUnits: h.computeUnits(), VectorBytes: 4, MaxGroupSize: group,

		GlobalMemory: memory, MaxAlloc: min(memory/2, largest-allocationUnit) &^ (allocationUnit - 1), ConstantMemory: 1 << 20,
		LocalMemory: uint64(limits.MaxComputeSharedMemorySize), CacheLine: core.BaseAlign,
		DedicatedLocal: kind != vk.PhysicalDeviceTypeCPU,

		// Images are plain memory, so these are not the driver's limits.
		Images: true, MaxImage2D: 16384, MaxImage3D: 2048, MaxImageArray: 2048, MaxImageBuffer: 1 << 26,

		Extensions: []string{
			"cl_khr_3d_image_writes", "cl_khr_byte_addressable_store",
			"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
			"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
		},
		Features: []string{
			"__opencl_c_3d_image_writes", "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_scope_device",
			"__opencl_c_generic_address_space", "__opencl_c_images", "__opencl_c_int64",
			"__opencl_c_program_scope_global_variables", "__opencl_c_read_write_images",
		},
	}
	for dim, size := range limits.MaxComputeWorkGroupSize {
		info.MaxItemSizes[dim] = min(uint64(size), group)
	}
	if doubles {
		info.Extensions, info.Features = append(info.Extensions, "cl_khr_fp64"), append(info.Features, "__opencl_c_fp64")
	}
	if f := &h.features.v12; f.ShaderBufferInt64Atomics != 0 && f.ShaderSharedInt64Atomics != 0 {
		info.Extensions = append(info.Extensions, "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics")
	}
	if h.hasSubgroups() {
		info.SubgroupSize = int(h.properties11.SubgroupSize)
		info.Extensions = append(info.Extensions, "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative")
		info.Features = append(info.Features, "__opencl_c_subgroups", "__opencl_c_work_group_collective_functions")
	}
	slices.Sort(info.Extensions)
	slices.Sort(info.Features)
	return info
}
