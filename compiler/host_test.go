//go:build tools

package compiler_test

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/trefoil/trefoil/compiler"
	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
	"github.com/trefoil/trefoil/internal/ir"
)

// host is a Vulkan program that knows nothing of a module but its reflection. It runs on lavapipe.
type host struct {
	t      *testing.T
	device vk.Device
	queue  vk.Queue
	undo   []func() // of one launch
}

// hostArg is an argument. What a kernel writes comes back in data.
type hostArg struct {
	data    []byte    // of a local argument only the length counts
	image   [3]uint32 // the size of an image of four floats a pixel
	sampler uint32
}

type hostRange struct {
	dims                  uint32
	global, local, offset [3]uint32
}

func (h *host) check(result vk.Result) {
	h.t.Helper()
	if result != vk.Success {
		h.t.Fatal(result)
	}
}

func newHost(t *testing.T) *host {
	if err := vk.Load(); err != nil {
		t.Fatal(err)
	}
	h := &host{t: t}
	var instance vk.Instance
	h.check(vk.CreateInstance(&vk.InstanceCreateInfo{
		SType:            vk.StructureTypeInstanceCreateInfo,
		PApplicationInfo: &vk.ApplicationInfo{SType: vk.StructureTypeApplicationInfo, ApiVersion: vk.Version(1, 3)},
	}, &instance))
	all, err := vk.List(func(n *uint32, items *vk.PhysicalDevice) vk.Result {
		return vk.EnumeratePhysicalDevices(instance, n, items)
	})
	found := slices.IndexFunc(all, func(p vk.PhysicalDevice) bool {
		var properties vk.PhysicalDeviceProperties
		vk.GetPhysicalDeviceProperties(p, &properties)
		return strings.HasPrefix(vk.GoString(properties.DeviceName[:]), "llvmpipe")
	})
	if found < 0 {
		t.Fatalf("lavapipe is missing: %v", err)
	}
	v12 := vk.PhysicalDeviceVulkan12Features{SType: vk.StructureTypePhysicalDeviceVulkan12Features}
	v11 := vk.PhysicalDeviceVulkan11Features{SType: vk.StructureTypePhysicalDeviceVulkan11Features, PNext: unsafe.Pointer(&v12)}
	features := vk.PhysicalDeviceFeatures2{SType: vk.StructureTypePhysicalDeviceFeatures2, PNext: unsafe.Pointer(&v11)}
	vk.GetPhysicalDeviceFeatures2(all[found], &features)
	h.check(vk.CreateDevice(all[found], &vk.DeviceCreateInfo{
		SType: vk.StructureTypeDeviceCreateInfo, PNext: unsafe.Pointer(&features), QueueCreateInfoCount: 1,
		PQueueCreateInfos: &vk.DeviceQueueCreateInfo{SType: vk.StructureTypeDeviceQueueCreateInfo, QueueCount: 1, PQueuePriorities: new(float32(1))},
	}, &h.device))
	vk.GetDeviceQueue(h.device, 0, 0, &h.queue)
	return h
}

// create makes an object that lasts for the launch.
func create[Info, Handle any](h *host, make func(vk.Device, *Info, *Handle) vk.Result, destroy func(vk.Device, Handle), info Info) (handle Handle) {
	h.t.Helper()
	h.check(make(h.device, &info, &handle))
	h.undo = append(h.undo, func() { destroy(h.device, handle) })
	return handle
}

// memory returns memory that starts as data, and is copied back to it after the launch.
func (h *host) memory(size uint64, data []byte) vk.DeviceMemory {
	memory := create(h, vk.AllocateMemory, vk.FreeMemory, vk.MemoryAllocateInfo{
		SType: vk.StructureTypeMemoryAllocateInfo, AllocationSize: size,
		PNext: unsafe.Pointer(&vk.MemoryAllocateFlagsInfo{SType: vk.StructureTypeMemoryAllocateFlagsInfo, Flags: vk.MemoryAllocateDeviceAddressBit}),
	})
	var address unsafe.Pointer
	h.check(vk.MapMemory(h.device, memory, 0, size, 0, &address))
	mapped := unsafe.Slice((*byte)(address), size)
	copy(mapped, data)
	h.undo = append(h.undo, func() { copy(data, mapped) })
	return memory
}

func (h *host) buffer(data []byte) vk.Buffer {
	size := uint64(len(data)+3) &^ 3
	buffer := create(h, vk.CreateBuffer, vk.DestroyBuffer, vk.BufferCreateInfo{
		SType: vk.StructureTypeBufferCreateInfo, Size: size,
		Usage: vk.BufferUsageStorageBufferBit | vk.BufferUsageUniformBufferBit | vk.BufferUsageShaderDeviceAddressBit,
	})
	h.check(vk.BindBufferMemory(h.device, buffer, h.memory(size, data), 0))
	return buffer
}

func (h *host) address(data []byte) []byte {
	info := vk.BufferDeviceAddressInfo{SType: vk.StructureTypeBufferDeviceAddressInfo, Buffer: h.buffer(data)}
	return binary.LittleEndian.AppendUint64(nil, vk.GetBufferDeviceAddress(h.device, &info))
}

var wholeImage = vk.ImageSubresourceRange{AspectMask: vk.ImageAspectColorBit, LevelCount: 1, LayerCount: 1}

// view needs a width and height that are multiples of 4, for which lavapipe pads nothing.
func (h *host) view(commands vk.CommandBuffer, a hostArg) vk.ImageView {
	shape, viewShape := uint32(vk.ImageType2D), uint32(vk.ImageViewType2D)
	if a.image[2] > 1 {
		shape, viewShape = vk.ImageType3D, vk.ImageViewType3D
	}
	image := create(h, vk.CreateImage, vk.DestroyImage, vk.ImageCreateInfo{
		SType: vk.StructureTypeImageCreateInfo, ImageType: shape, Format: vk.FormatR32G32B32A32Sfloat,
		Extent: vk.Extent3D{Width: a.image[0], Height: a.image[1], Depth: a.image[2]}, MipLevels: 1, ArrayLayers: 1, Samples: 1,
		Tiling: vk.ImageTilingLinear, Usage: vk.ImageUsageSampledBit | vk.ImageUsageStorageBit, InitialLayout: vk.ImageLayoutPreinitialized,
	})
	var needs vk.MemoryRequirements
	vk.GetImageMemoryRequirements(h.device, image, &needs)
	h.check(vk.BindImageMemory(h.device, image, h.memory(needs.Size, a.data), 0))
	vk.CmdPipelineBarrier(commands, vk.PipelineStageHostBit, vk.PipelineStageComputeShaderBit, 0, 0, nil, 0, nil, 1, &vk.ImageMemoryBarrier{
		SType: vk.StructureTypeImageMemoryBarrier, OldLayout: vk.ImageLayoutPreinitialized, NewLayout: vk.ImageLayoutGeneral,
		Image: image, SubresourceRange: wholeImage,
	})
	return create(h, vk.CreateImageView, vk.DestroyImageView, vk.ImageViewCreateInfo{
		SType: vk.StructureTypeImageViewCreateInfo, Image: image, ViewType: viewShape, Format: vk.FormatR32G32B32A32Sfloat, SubresourceRange: wholeImage,
	})
}

// sampler clamps to the edge.
func (h *host) sampler(mask uint32) vk.Sampler {
	filter := mask & ir.SamplerLinear / ir.SamplerLinear
	return create(h, vk.CreateSampler, vk.DestroySampler, vk.SamplerCreateInfo{
		SType: vk.StructureTypeSamplerCreateInfo, MagFilter: filter, MinFilter: filter, UnnormalizedCoordinates: ^mask & ir.SamplerNormalized,
		AddressModeU: vk.SamplerAddressModeClampToEdge, AddressModeV: vk.SamplerAddressModeClampToEdge, AddressModeW: vk.SamplerAddressModeClampToEdge,
	})
}

// bindings is what a launch gives a kernel.
type bindings struct {
	writes []vk.WriteDescriptorSet // whose DstSet is the set's number
	pushed []byte
	spec   map[uint32]uint32
}

func put(block *[]byte, offset uint32, data []byte) {
	*block = append(*block, make([]byte, max((int(offset)+len(data)+3)&^3-len(*block), 0))...)
	copy((*block)[offset:], data)
}

func wordBytes(words ...uint32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, words)
	return data
}

var descriptorTypes = map[compiler.ArgKind]uint32{
	compiler.Buffer: vk.DescriptorTypeStorageBuffer, compiler.Pod: vk.DescriptorTypeStorageBuffer,
	compiler.BufferUniform: vk.DescriptorTypeUniformBuffer, compiler.PodUniform: vk.DescriptorTypeUniformBuffer,
	compiler.PointerUniform: vk.DescriptorTypeUniformBuffer, compiler.SamplerArg: vk.DescriptorTypeSampler,
	compiler.SampledImage: vk.DescriptorTypeSampledImage, compiler.StorageImage: vk.DescriptorTypeStorageImage,
}

func (h *host) bind(commands vk.CommandBuffer, r *compiler.Reflection, k compiler.Kernel, launch hostRange, args []hostArg) (b bindings) {
	write := func(at compiler.Descriptor, kind compiler.ArgKind, a hostArg) {
		w := vk.WriteDescriptorSet{
			SType: vk.StructureTypeWriteDescriptorSet, DstSet: vk.DescriptorSet(at.Set), DstBinding: at.Binding,
			DescriptorCount: 1, DescriptorType: descriptorTypes[kind],
		}
		switch kind {
		case compiler.SamplerArg:
			w.PImageInfo = &vk.DescriptorImageInfo{Sampler: h.sampler(a.sampler)}
		case compiler.SampledImage, compiler.StorageImage:
			w.PImageInfo = &vk.DescriptorImageInfo{ImageView: h.view(commands, a), ImageLayout: vk.ImageLayoutGeneral}
		default:
			w.PBufferInfo = &vk.DescriptorBufferInfo{Buffer: h.buffer(a.data), Range: vk.WholeSize}
		}
		b.writes = append(b.writes, w)
	}
	b.spec = map[uint32]uint32{}
	blocks, kinds := map[compiler.Descriptor]*[]byte{}, map[compiler.Descriptor]compiler.ArgKind{}
	for _, a := range k.Args {
		data := args[a.Ordinal].data
		if a.Kind == compiler.PointerPushConstant || a.Kind == compiler.PointerUniform {
			data = h.address(data)
		}
		switch {
		case a.Kind == compiler.Local:
			b.spec[a.SpecID] = uint32(len(data)) / a.ElementSize
		case a.Size == 0:
			write(*a.Descriptor, a.Kind, args[a.Ordinal])
		case a.Descriptor == nil:
			put(&b.pushed, a.Offset, data[:a.Size])
		default:
			if blocks[*a.Descriptor] == nil {
				blocks[*a.Descriptor], kinds[*a.Descriptor] = new([]byte), a.Kind
			}
			put(blocks[*a.Descriptor], a.Offset, data[:a.Size])
		}
	}
	for at, block := range blocks {
		write(at, kinds[at], hostArg{data: *block})
	}
	for _, s := range r.Samplers {
		write(s.Descriptor, compiler.SamplerArg, hostArg{sampler: s.Mask})
	}
	for _, c := range r.Constants {
		if c.Descriptor != nil {
			write(*c.Descriptor, c.Kind, hostArg{data: c.Data})
		} else {
			put(&b.pushed, c.Offset, h.address(c.Data))
		}
	}
	const rgba, float = 0x10b5, 0x10de
	groups := launch.groups()
	facts := map[string][]uint32{
		"global_offset": launch.offset[:], "region_offset": launch.offset[:], "region_group_offset": {0, 0, 0},
		"enqueued_local_size": launch.local[:], "workgroup_size": launch.local[:], "global_size": launch.global[:],
		"num_workgroups": groups[:], "channel_order": {rgba}, "channel_data_type": {float},
	}
	for _, p := range slices.Concat(r.PushConstants, k.PushConstants) {
		put(&b.pushed, p.Offset, wordBytes(facts[p.Name]...)[:p.Size])
	}
	for _, s := range r.SpecConstants {
		b.spec[s.ID] = launch.dims
		if s.Name != "work_dim" {
			b.spec[s.ID] = facts[s.Name[:len(s.Name)-2]][s.Name[len(s.Name)-1]-'x']
		}
	}
	return b
}

func (r hostRange) groups() [3]uint32 {
	return [3]uint32{r.global[0] / r.local[0], r.global[1] / r.local[1], r.global[2] / r.local[2]}
}

// descriptorSets makes the sets that the writes name, and does the writes.
func (h *host) descriptorSets(writes []vk.WriteDescriptorSet) (layouts []vk.DescriptorSetLayout, sets []vk.DescriptorSet) {
	if len(writes) == 0 {
		return nil, nil
	}
	var members [][]vk.DescriptorSetLayoutBinding
	var sizes []vk.DescriptorPoolSize
	for _, w := range writes {
		members = append(members, make([][]vk.DescriptorSetLayoutBinding, max(int(w.DstSet)+1-len(members), 0))...)
		members[w.DstSet] = append(members[w.DstSet], vk.DescriptorSetLayoutBinding{
			Binding: w.DstBinding, DescriptorType: w.DescriptorType, DescriptorCount: 1, StageFlags: vk.ShaderStageComputeBit,
		})
		sizes = append(sizes, vk.DescriptorPoolSize{Type: w.DescriptorType, DescriptorCount: 1})
	}
	for _, list := range members {
		layouts = append(layouts, create(h, vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout, vk.DescriptorSetLayoutCreateInfo{
			SType: vk.StructureTypeDescriptorSetLayoutCreateInfo, BindingCount: uint32(len(list)), PBindings: unsafe.SliceData(list),
		}))
	}
	pool := create(h, vk.CreateDescriptorPool, vk.DestroyDescriptorPool, vk.DescriptorPoolCreateInfo{
		SType: vk.StructureTypeDescriptorPoolCreateInfo, MaxSets: uint32(len(layouts)), PoolSizeCount: uint32(len(sizes)), PPoolSizes: &sizes[0],
	})
	sets = make([]vk.DescriptorSet, len(layouts))
	h.check(vk.AllocateDescriptorSets(h.device, &vk.DescriptorSetAllocateInfo{
		SType: vk.StructureTypeDescriptorSetAllocateInfo, DescriptorPool: pool, DescriptorSetCount: uint32(len(sets)), PSetLayouts: &layouts[0],
	}, &sets[0]))
	for i := range writes {
		writes[i].DstSet = sets[writes[i].DstSet]
	}
	vk.UpdateDescriptorSets(h.device, uint32(len(writes)), &writes[0], 0, nil)
	return layouts, sets
}

func (h *host) pipeline(m *compiler.Module, kernel string, layout vk.PipelineLayout, spec map[uint32]uint32) vk.Pipeline {
	var entries []vk.SpecializationMapEntry
	var values []uint32
	for id, value := range spec {
		entries, values = append(entries, vk.SpecializationMapEntry{ConstantID: id, Offset: uint32(4 * len(values)), Size: 4}), append(values, value)
	}
	module := create(h, vk.CreateShaderModule, vk.DestroyShaderModule, vk.ShaderModuleCreateInfo{
		SType: vk.StructureTypeShaderModuleCreateInfo, CodeSize: uintptr(4 * len(m.Code)), PCode: &m.Code[0],
	})
	one := func(d vk.Device, info *vk.ComputePipelineCreateInfo, p *vk.Pipeline) vk.Result {
		return vk.CreateComputePipelines(d, 0, 1, info, p)
	}
	return create(h, one, vk.DestroyPipeline, vk.ComputePipelineCreateInfo{
		SType: vk.StructureTypeComputePipelineCreateInfo, Layout: layout,
		Stage: vk.PipelineShaderStageCreateInfo{
			SType: vk.StructureTypePipelineShaderStageCreateInfo, Stage: vk.ShaderStageComputeBit, Module: module, PName: vk.CString(kernel),
			PSpecializationInfo: &vk.SpecializationInfo{
				MapEntryCount: uint32(len(entries)), PMapEntries: unsafe.SliceData(entries),
				DataSize: uintptr(4 * len(values)), PData: unsafe.Pointer(unsafe.SliceData(values)),
			},
		},
	})
}

func (h *host) run(m *compiler.Module, kernel string, launch hostRange, args []hostArg) {
	defer func() {
		for _, undo := range slices.Backward(h.undo) {
			undo()
		}
		h.undo = nil
	}()
	pool := create(h, vk.CreateCommandPool, vk.DestroyCommandPool, vk.CommandPoolCreateInfo{SType: vk.StructureTypeCommandPoolCreateInfo})
	var commands vk.CommandBuffer
	h.check(vk.AllocateCommandBuffers(h.device, &vk.CommandBufferAllocateInfo{
		SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: pool, CommandBufferCount: 1,
	}, &commands))
	h.check(vk.BeginCommandBuffer(commands, &vk.CommandBufferBeginInfo{SType: vk.StructureTypeCommandBufferBeginInfo}))

	kernels := m.Reflection.Kernels
	b := h.bind(commands, m.Reflection, kernels[slices.IndexFunc(kernels, func(k compiler.Kernel) bool { return k.Name == kernel })], launch, args)
	layouts, sets := h.descriptorSets(b.writes)
	layout := create(h, vk.CreatePipelineLayout, vk.DestroyPipelineLayout, vk.PipelineLayoutCreateInfo{
		SType: vk.StructureTypePipelineLayoutCreateInfo, SetLayoutCount: uint32(len(layouts)), PSetLayouts: unsafe.SliceData(layouts),
		PushConstantRangeCount: uint32(min(len(b.pushed), 1)),
		PPushConstantRanges:    &vk.PushConstantRange{StageFlags: vk.ShaderStageComputeBit, Size: uint32(len(b.pushed))},
	})
	vk.CmdBindPipeline(commands, vk.PipelineBindPointCompute, h.pipeline(m, kernel, layout, b.spec))
	if len(sets) > 0 {
		vk.CmdBindDescriptorSets(commands, vk.PipelineBindPointCompute, layout, 0, uint32(len(sets)), &sets[0], 0, nil)
	}
	if len(b.pushed) > 0 {
		vk.CmdPushConstants(commands, layout, vk.ShaderStageComputeBit, 0, uint32(len(b.pushed)), unsafe.Pointer(&b.pushed[0]))
	}
	groups := launch.groups()
	vk.CmdDispatch(commands, groups[0], groups[1], groups[2])
	h.check(vk.EndCommandBuffer(commands))
	done := create(h, vk.CreateFence, vk.DestroyFence, vk.FenceCreateInfo{SType: vk.StructureTypeFenceCreateInfo})
	h.check(vk.QueueSubmit(h.queue, 1, &vk.SubmitInfo{SType: vk.StructureTypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &commands}, done))
	h.check(vk.WaitForFences(h.device, 1, &done, vk.True, math.MaxUint64))
}
