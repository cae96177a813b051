package compiler

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/back/spirv/spv"
)

// Reflection is what a host must know to run a module's kernels. Kinds and
// names are spelt as in clspv's descriptor map.
type Reflection struct {
	Kernels       []Kernel       `json:"kernels"`
	Samplers      []Sampler      `json:"samplers,omitempty"`
	Constants     []Constants    `json:"constants,omitempty"`
	PushConstants []PushConstant `json:"pushConstants,omitempty"` // that all kernels have
	SpecConstants []SpecConstant `json:"specConstants,omitempty"`
}

// Kernel is an entry point.
type Kernel struct {
	Name string `json:"name"`
	// RequiredSize is the work-group size, or zeros if the host chooses.
	RequiredSize [3]uint32 `json:"requiredSize,omitzero"`
	// Args lacks the arguments that the kernel does not use, and is not in their order.
	Args []Arg `json:"args"`
	// PushConstants are channel_order and channel_data_type, of the image arguments that are asked.
	PushConstants []PushConstant `json:"pushConstants,omitempty"`
}

// ArgKind says how an argument is passed.
type ArgKind string

// The kinds of argument.
const (
	Buffer              ArgKind = "buffer"               // a storage buffer
	BufferUniform       ArgKind = "buffer_ubo"           // a uniform buffer
	Pod                 ArgKind = "pod"                  // a value in a storage buffer
	PodUniform          ArgKind = "pod_ubo"              // a value in a uniform buffer
	PodPushConstant     ArgKind = "pod_pushconstant"     // a value in the push constants
	PointerUniform      ArgKind = "pointer_ubo"          // a device address in a uniform buffer
	PointerPushConstant ArgKind = "pointer_pushconstant" // a device address in the push constants
	Local               ArgKind = "local"                // local memory, whose length is a specialisation constant
	SampledImage        ArgKind = "ro_image"
	StorageImage        ArgKind = "wo_image"
	UniformTexelBuffer  ArgKind = "uniform_texel_buffer"
	StorageTexelBuffer  ArgKind = "storage_texel_buffer"
	SamplerArg          ArgKind = "sampler"
)

// Descriptor is a place in the descriptor sets.
type Descriptor struct {
	Set     uint32 `json:"descriptorSet"`
	Binding uint32 `json:"binding"`
}

// Arg is a kernel's argument.
type Arg struct {
	Name       string      `json:"name"`
	Ordinal    uint32      `json:"ordinal"`
	Kind       ArgKind     `json:"kind"`
	Descriptor *Descriptor `json:"descriptor,omitempty"` // nil in push constants and local memory
	// Offset and Size place a value or a device address in its block.
	Offset uint32 `json:"offset"`
	Size   uint32 `json:"size,omitempty"`
	// A local argument has as many elements of ElementSize bytes as the constant SpecID says.
	ElementSize uint32 `json:"elementSize,omitempty"`
	SpecID      uint32 `json:"specId,omitempty"`

	// These need -cl-kernel-arg-info, and are as clGetKernelArgInfo gives them.
	TypeName         string `json:"typeName,omitempty"`
	AddressQualifier uint32 `json:"addressQualifier,omitempty"`
	AccessQualifier  uint32 `json:"accessQualifier,omitempty"`
	TypeQualifier    uint32 `json:"typeQualifier,omitempty"`
}

// Sampler is a constant sampler, which the host makes and binds.
type Sampler struct {
	Descriptor Descriptor `json:"descriptor"`
	Mask       uint32     `json:"mask"` // of CLK_ constants
}

// Constants is a program's constant data, which the host puts in a buffer.
type Constants struct {
	Kind       ArgKind     `json:"kind"` // Buffer, BufferUniform or PointerPushConstant
	Descriptor *Descriptor `json:"descriptor,omitempty"`
	Offset     uint32      `json:"offset"` // of the buffer's address in the push constants
	Data       []byte      `json:"data"`
}

// PushConstant is a fact about a launch that the host pushes, such as global_offset.
type PushConstant struct {
	Name    string `json:"name"`
	Ordinal uint32 `json:"ordinal,omitempty"` // of the argument that it concerns, if it is a kernel's own
	Offset  uint32 `json:"offset"`
	Size    uint32 `json:"size"`
}

// SpecConstant is a fact about a launch that the host specialises for, such as workgroup_size_x.
type SpecConstant struct {
	Name string `json:"name"`
	ID   uint32 `json:"specId"`
}

var argKinds = map[uint32]ArgKind{
	spv.ReflectArgumentStorageBuffer: Buffer, spv.ReflectArgumentUniform: BufferUniform,
	spv.ReflectArgumentPodStorageBuffer: Pod, spv.ReflectArgumentPodUniform: PodUniform, spv.ReflectArgumentPodPushConstant: PodPushConstant,
	spv.ReflectArgumentPointerUniform: PointerUniform, spv.ReflectArgumentPointerPushConstant: PointerPushConstant,
	spv.ReflectArgumentWorkgroup: Local, spv.ReflectArgumentSampler: SamplerArg,
	spv.ReflectArgumentSampledImage: SampledImage, spv.ReflectArgumentStorageImage: StorageImage,
	spv.ReflectArgumentUniformTexelBuffer: UniformTexelBuffer, spv.ReflectArgumentStorageTexelBuffer: StorageTexelBuffer,
}

var pushConstantNames = map[uint32]string{
	spv.ReflectPushConstantGlobalOffset: "global_offset", spv.ReflectPushConstantEnqueuedLocalSize: "enqueued_local_size",
	spv.ReflectPushConstantGlobalSize: "global_size", spv.ReflectPushConstantRegionOffset: "region_offset",
	spv.ReflectPushConstantNumWorkgroups: "num_workgroups", spv.ReflectPushConstantRegionGroupOffset: "region_group_offset",
}

var specConstantNames = map[uint32][]string{
	spv.ReflectSpecConstantWorkgroupSize:   {"workgroup_size_x", "workgroup_size_y", "workgroup_size_z"},
	spv.ReflectSpecConstantGlobalOffset:    {"global_offset_x", "global_offset_y", "global_offset_z"},
	spv.ReflectSpecConstantWorkDim:         {"work_dim"},
	spv.ReflectSpecConstantSubgroupMaxSize: {"subgroup_max_size"},
}

func (k ArgKind) isPushed() bool { return k == PodPushConstant || k == PointerPushConstant }

func (k ArgKind) hasSize() bool {
	return k.isPushed() || k == Pod || k == PodUniform || k == PointerUniform
}

// Reflect reads the reflection in a .spv file's bytes, whether ours or clspv's.
func Reflect(module []byte) (*Reflection, error) {
	words := make([]uint32, len(module)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(module[4*i:])
	}
	r := reader{strings: map[spv.ID]string{}, numbers: map[spv.ID]uint32{}, kernels: map[spv.ID]int{}, infos: map[spv.ID]Arg{}}
	switch err := spv.Walk(words, r.instruction); {
	case err != nil:
		return nil, err
	case r.damaged || len(module)%4 != 0:
		return nil, errors.New("the module's reflection is damaged")
	case len(r.Kernels) == 0:
		return nil, fmt.Errorf("the module has no %s of any kernel", strings.TrimSuffix(spirv.ReflectionSet, "."))
	}
	return &r.Reflection, nil
}

type reader struct {
	Reflection
	sets    []spv.ID
	strings map[spv.ID]string
	numbers map[spv.ID]uint32
	kernels map[spv.ID]int
	infos   map[spv.ID]Arg

	operands []uint32 // that are still to be read
	damaged  bool
}

func next[T any](r *reader, defined map[spv.ID]T) (value T) {
	ok := len(r.operands) > 0
	if ok {
		value, ok = defined[r.operands[0]]
		r.operands = r.operands[1:]
	}
	r.damaged = r.damaged || !ok
	return value
}

func (r *reader) number() uint32 { return next(r, r.numbers) }

func (r *reader) descriptor() *Descriptor { return &Descriptor{r.number(), r.number()} }

func (r *reader) kernel() *Kernel {
	if i := next(r, r.kernels); !r.damaged {
		return &r.Kernels[i]
	}
	return &Kernel{}
}

func (r *reader) data() []byte {
	data, err := hex.DecodeString(next(r, r.strings))
	r.damaged = r.damaged || err != nil
	return data
}

func (r *reader) instruction(op uint32, operands []uint32) {
	switch {
	case op == spv.OpExtInstImport && len(operands) > 1 && strings.HasPrefix(spv.ReadText(operands[1:]), spirv.ReflectionSet):
		r.sets = append(r.sets, operands[0])
	case op == spv.OpString && len(operands) > 1:
		r.strings[operands[0]] = spv.ReadText(operands[1:])
	case op == spv.OpConstant && len(operands) == 3:
		r.numbers[operands[1]] = operands[2]
	case op == spv.OpExtInst && len(operands) > 4 && slices.Contains(r.sets, operands[2]):
		r.operands = operands[4:]
		r.reflection(operands[1], operands[3])
	}
}

func (r *reader) reflection(id spv.ID, instruction uint32) {
	switch instruction {
	case spv.ReflectKernel:
		r.kernels[id], r.operands = len(r.Kernels), r.operands[1:]
		r.Kernels = append(r.Kernels, Kernel{Name: next(r, r.strings), Args: []Arg{}})
	case spv.ReflectArgumentInfo:
		info := Arg{Name: next(r, r.strings)}
		if len(r.operands) >= 4 {
			info.TypeName = next(r, r.strings)
			info.AddressQualifier, info.AccessQualifier, info.TypeQualifier = r.number(), r.number(), r.number()
		}
		r.infos[id] = info
	case spv.ReflectPropertyRequiredWorkgroupSize:
		k := r.kernel()
		k.RequiredSize = [3]uint32{r.number(), r.number(), r.number()}
	case spv.ReflectImageArgumentInfoChannelOrderPushConstant:
		r.kernelPushConstant("channel_order")
	case spv.ReflectImageArgumentInfoChannelDataTypePushConstant:
		r.kernelPushConstant("channel_data_type")
	case spv.ReflectLiteralSampler:
		r.Samplers = append(r.Samplers, Sampler{*r.descriptor(), r.number()})
	case spv.ReflectConstantDataStorageBuffer:
		r.Constants = append(r.Constants, Constants{Kind: Buffer, Descriptor: r.descriptor(), Data: r.data()})
	case spv.ReflectConstantDataUniform:
		r.Constants = append(r.Constants, Constants{Kind: BufferUniform, Descriptor: r.descriptor(), Data: r.data()})
	case spv.ReflectConstantDataPointerPushConstant:
		offset, _ := r.number(), r.number()
		r.Constants = append(r.Constants, Constants{Kind: PointerPushConstant, Offset: offset, Data: r.data()})
	}
	if kind, ok := argKinds[instruction]; ok {
		r.argument(kind)
	}
	if name, ok := pushConstantNames[instruction]; ok {
		r.PushConstants = append(r.PushConstants, PushConstant{Name: name, Offset: r.number(), Size: r.number()})
	}
	for _, name := range specConstantNames[instruction] {
		r.SpecConstants = append(r.SpecConstants, SpecConstant{name, r.number()})
	}
}

func (r *reader) kernelPushConstant(name string) {
	k := r.kernel()
	k.PushConstants = append(k.PushConstants, PushConstant{name, r.number(), r.number(), r.number()})
}

func (r *reader) argument(kind ArgKind) {
	k, a := r.kernel(), Arg{Ordinal: r.number(), Kind: kind}
	if kind == Local {
		a.SpecID, a.ElementSize = r.number(), r.number()
	} else if !kind.isPushed() {
		a.Descriptor = r.descriptor()
	}
	if kind.hasSize() {
		a.Offset, a.Size = r.number(), r.number()
	}
	if len(r.operands) > 0 {
		info := next(r, r.infos)
		a.Name, a.TypeName = info.Name, info.TypeName
		a.AddressQualifier, a.AccessQualifier, a.TypeQualifier = info.AddressQualifier, info.AccessQualifier, info.TypeQualifier
	}
	k.Args = append(k.Args, a)
}
