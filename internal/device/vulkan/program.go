package vulkan

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// maxPrivateMemory is the limit for the private arrays of one work-item. Vulkan
// states none, and drivers crash some way past this.
const maxPrivateMemory = 256 << 10

// program is a linked module with its constant and global variables.
type program struct {
	d          *device
	kernels    []*kernel // by index of function
	isConfined bool

	memory  *allocation // nil if there are no variables
	address uint64      // of the variables, aligned within memory
	offsets []int64     // from that address, by index of global
	initial []byte      // their first values, which printf takes its strings from
}

func (d *device) Load(m *ir.Module, opts core.LoadOptions) (core.Executable, error) {
	p := &program{d: d, kernels: make([]*kernel, len(m.Funcs)), isConfined: !opts.Unchecked && !d.config.Unchecked}
	for index, f := range m.Funcs {
		if !f.IsKernel() {
			continue
		}
		prepared, err := spirv.Prepare(m, index, p.isConfined)
		if err != nil {
			return nil, err
		}
		if prepared.PrivateMemory > maxPrivateMemory {
			return nil, &pass.LimitError{Func: f.Name, Limit: fmt.Sprintf("private memory, %d bytes a work-item", maxPrivateMemory)}
		}
		p.kernels[index] = &kernel{
			program: p, Kernel: prepared, name: f.Name, params: f.Kernel.Params,
			localMemory: uint64(m.LocalData(index).Size), pipelines: map[string]*pipeline{},
		}
	}
	if err := p.placeVariables(m); err != nil {
		p.Close()
		return nil, fmt.Errorf("cannot allocate program-scope variables: %w", err)
	}
	return p, nil
}

func (p *program) placeVariables(m *ir.Module) error {
	segment := m.ProgramData()
	if segment.Size == 0 {
		return nil
	}
	memory, err := p.d.allocate(uint64(segment.Size + segment.Align))
	if err != nil {
		return err
	}
	padding := -memory.deviceAddress() % uint64(segment.Align)
	p.memory, p.address, p.initial = memory, memory.deviceAddress()+padding, make([]byte, segment.Size)
	p.offsets = segment.Offsets
	m.Initialise(segment, p.initial, p.address)
	return memory.Write(padding, p.initial)
}

func (p *program) Kernel(index int) (core.KernelCode, error) { return p.kernels[index], nil }

func (p *program) Close() {
	for _, k := range p.kernels {
		if k != nil {
			for _, compiled := range k.pipelines {
				vk.DestroyPipeline(p.d.handle, compiled.handle)
			}
		}
	}
	if p.memory != nil {
		p.memory.Free()
	}
}

// kernel is a kernel with the variants of it that have been compiled.
type kernel struct {
	*program
	*spirv.Kernel
	name        string
	params      []ir.KernelParam
	localMemory uint64
	confiner    confiner

	mu        sync.Mutex
	pipelines map[string]*pipeline
	history
}

type pipeline struct {
	*spirv.Shader
	handle vk.Pipeline
}

func (k *kernel) Info() core.KernelInfo {
	return core.KernelInfo{
		MaxGroupSize: k.d.info.MaxGroupSize, GroupMultiple: uint64(k.d.target.SubgroupSize), SubgroupSize: uint64(k.d.info.SubgroupSize),
		LocalMemory: k.localMemory, PrivateMemory: uint64(k.PrivateMemory),
	}
}

// pipelineFor returns the pipeline for a variant of a form, compiling it the first time.
func (k *kernel) pipelineFor(f form, v spirv.Variant) (*pipeline, error) {
	var room [128]byte
	key := v.AppendKey(binary.AppendUvarint(room[:0], uint64(f.number)))
	k.mu.Lock()
	defer k.mu.Unlock()
	if p := k.pipelines[string(key)]; p != nil {
		return p, nil
	}
	shader, err := f.Shader(k.d.target, v)
	if err != nil {
		return nil, core.Errorf(core.OutOfResources, "%w", err)
	}
	if pass.Debugging("spirv") {
		if err := os.WriteFile(fmt.Sprintf("%s.%d.spv", k.name, len(k.pipelines)), spv.Bytes(shader.Code), 0o644); err != nil {
			return nil, err
		}
	}
	handle, result := k.d.newPipeline(k.name, shader.Code)
	if result != vk.Success {
		return nil, failure("compiling", result)
	}
	shader.Code = nil
	if len(k.pipelines) >= k.d.maxPipelines() {
		k.forgetPipeline()
	}
	k.pipelines[string(key)] = &pipeline{shader, handle}
	return k.pipelines[string(key)], nil
}

// maxPipelines bounds a kernel whose groups or local arguments keep changing
// size. On lavapipe each pipeline takes 90 KiB and two mappings.
func (d *device) maxPipelines() int {
	if d.config.Cramped {
		return 2
	}
	return 512
}

// forgetPipeline drops any one. It is destroyed once no stream's script leads to it, and so no launch can be using it.
func (k *kernel) forgetPipeline() {
	device := k.d.handle
	for key, p := range k.pipelines {
		delete(k.pipelines, key)
		runtime.AddCleanup(p, func(handle vk.Pipeline) { vk.DestroyPipeline(device, handle) }, p.handle)
		return
	}
}

func (d *device) newPipeline(name string, code []uint32) (handle vk.Pipeline, result vk.Result) {
	var module vk.ShaderModule
	result = vk.CreateShaderModule(d.handle, &vk.ShaderModuleCreateInfo{
		SType: vk.StructureTypeShaderModuleCreateInfo, CodeSize: uintptr(len(code)) * unsafe.Sizeof(code[0]), PCode: &code[0],
	}, &module)
	if result != vk.Success {
		return 0, result
	}
	defer vk.DestroyShaderModule(d.handle, module)
	result = vk.CreateComputePipelines(d.handle, 0, 1, &vk.ComputePipelineCreateInfo{
		SType: vk.StructureTypeComputePipelineCreateInfo, Layout: d.layout,
		Stage: vk.PipelineShaderStageCreateInfo{
			SType: vk.StructureTypePipelineShaderStageCreateInfo, Stage: vk.ShaderStageComputeBit, Module: module, PName: vk.CString(name),
		},
	}, &handle)
	return handle, result
}
