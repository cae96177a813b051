package cpu

import (
	"github.com/trefoil/trefoil/internal/runtime/core"
)

const (
	maxGroupSize = 4096
	// maxGPUGroupSize is the limit of most GPUs. Kernels written for those may size their arrays for no more.
	maxGPUGroupSize = 1024
	// localMemory is about a second-level cache: programs size their tiles by it.
	localMemory = 256 << 10
	cacheLine   = 64
)

func describe(config Config) *core.DeviceInfo {
	p := host()
	variety, group := config.InstructionSet.String(), uint64(maxGroupSize)
	if config.AsGPU {
		// Programs cache binaries by the device's name, and must not find those that they built for a CPU.
		variety, group = variety+", as GPU", maxGPUGroupSize
	}
	return &core.DeviceInfo{
		Type:         core.DeviceCPU,
		AsGPU:        config.AsGPU,
		Name:         p.name + " (" + variety + ")",
		Vendor:       "Trefoil",
		ComputeUnits: config.Threads,
		ClockMHz:     p.clockMHz,
		VectorBytes:  4 * config.InstructionSet.lanes(),
		SubgroupSize: config.InstructionSet.lanes(),

		MaxGroupSize: group,
		MaxItemSizes: [3]uint64{group, group, group},

		GlobalMemory:    p.memory,
		MaxAlloc:        p.memory / 2 &^ (core.BaseAlign - 1),
		ConstantMemory:  1 << 20,
		LocalMemory:     localMemory,
		CacheSize:       p.cacheSize,
		CacheLine:       cacheLine,
		DedicatedLocal:  config.AsGPU, // some programs, such as Boost.Compute, want this too before they use their GPU kernels
		UnifiedMemory:   true,
		Denormals:       true,
		ExactDivideSqrt: true,

		Images:         true,
		MaxImage2D:     16384,
		MaxImage3D:     2048,
		MaxImageArray:  2048,
		MaxImageBuffer: 1 << 26,

		Extensions: []string{
			"cl_khr_3d_image_writes", "cl_khr_byte_addressable_store", "cl_khr_fp64",
			"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
			"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics",
			"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
			"cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative", "cl_khr_subgroups",
		},
		Features: []string{
			"__opencl_c_3d_image_writes", "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
			"__opencl_c_atomic_scope_all_devices", "__opencl_c_atomic_scope_device", "__opencl_c_fp64",
			"__opencl_c_generic_address_space", "__opencl_c_images", "__opencl_c_int64",
			"__opencl_c_program_scope_global_variables", "__opencl_c_read_write_images",
			"__opencl_c_subgroups", "__opencl_c_work_group_collective_functions",
		},
	}
}
