package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
)

// Where clspv puts arguments. Its hosts may have these numbers written into
// them, so its habits are kept even where they look like accidents: an unused
// argument gets nothing, and push constants use up a binding.

// PodPlace says where plain-data arguments go.
type PodPlace uint8

// The places.
const (
	PodsAnywhere PodPlace = iota // the first of the others that can hold them
	PodsPushed
	PodsInUniform
	PodsInStorage
)

// argument is what the reflection says of an argument.
type argument struct {
	ordinal  int
	kind     uint32 // its reflection instruction
	operands []uint32
}

// formatArgument is a push constant that answers a question about an image's format.
type formatArgument struct {
	ordinal int
	kind    uint32
	offset  int64
}

// pod is a plain-data argument: a value, or a pointer that is a device address.
type pod struct {
	ordinal      int
	cType        *ir.Layout
	offset, size int64
}

// binder hands out descriptors and specialisation constants.
type binder struct {
	*clspvModule
	set      int64          // that kernels share; -1 until one needs it
	bindings map[int]uint32 // by position in the clustered list of arguments
	lengths  map[string][]uint32

	*entry
	used        []bool
	usedLengths []uint32
}

func (c *clspvModule) placeArguments() {
	b := binder{clspvModule: c, set: -1, bindings: map[int]uint32{}, lengths: map[string][]uint32{}}
	for _, b.entry = range c.entries {
		if c.DistinctSets {
			b.set, b.bindings = int64(c.newSet()), map[int]uint32{}
		}
		b.used, b.usedLengths = slices.Repeat([]bool{c.ArgInfo}, len(b.f.Params)), nil
		for _, in := range b.f.Insts {
			if in.Op == ir.OpArg {
				b.used[in.ArgIndex()] = true
			}
		}
		b.placeKernel()
	}
}

func (b *binder) binding(position int) uint32 {
	if _, ok := b.bindings[position]; !ok {
		b.bindings[position] = uint32(len(b.bindings))
	}
	return b.bindings[position]
}

// describe adds an object with a descriptor.
func (b *binder) describe(o object, position int) place {
	if b.set < 0 {
		b.set = int64(b.newSet())
	}
	o.set, o.binding = uint32(b.set), b.binding(position)
	return b.add(o)
}

func (b *binder) note(ordinal int, kind uint32, operands ...uint32) {
	b.arguments = append(b.arguments, argument{ordinal, kind, operands})
}

func (b *binder) placeKernel() {
	push := b.add(object{class: pushConstants, space: ir.Constant, size: b.pushedSize}).object
	b.pushObject = push
	pods, formats := b.findPods(), findFormatQueries(b.entry.m, b.f)
	where := b.choosePodPlace(pods, len(formats))
	position := 0
	var locals []int
	for i := range b.f.Params {
		switch at := slices.IndexFunc(pods, func(p pod) bool { return p.ordinal == i }); {
		case at >= 0 && !b.Unclustered:
			continue
		case !b.used[i]:
		case at >= 0:
			b.placePods(pods[at:at+1], where, position)
		case b.f.Kernel.Params[i].Kind != ir.ParamLocal:
			b.placeResource(i, position)
		case b.Unclustered:
			locals = append(locals, i)
		default:
			b.placeLocal(i)
		}
		position++
	}
	for _, i := range locals {
		b.placeLocal(i)
	}
	if !b.Unclustered && len(pods) > 0 {
		// clspv treats the struct as one more argument, which may be unused and takes up a binding,
		// unless it has to share the push constants with other values.
		awkward := containsType(pods, func(l *ir.Layout) bool { return l.Elem != nil || isOneOf(l, b.NarrowNotPushed) })
		alone := where != PodsPushed || b.Pods == PodsPushed || b.pushedSize == 0 && len(formats) == 0 && !awkward
		if !alone || slices.ContainsFunc(pods, func(p pod) bool { return b.used[p.ordinal] }) {
			b.placePods(pods, where, position)
			if alone {
				b.binding(position)
			}
		}
	}

	b.imageFormats = map[formatQuery]place{}
	for _, q := range formats {
		q.offset = ir.AlignUp(push.size, wordSize)
		b.formats, push.size = append(b.formats, q), q.offset+wordSize
		b.imageFormats[formatQuery{&b.f.Kernel.Params[q.ordinal], formatFunctions[q.kind]}] = place{push, q.offset}
	}
	if push.size > b.MaxPushConstants {
		unsupported(b.f, "it needs %d bytes of push constants, and -max-pushconstant-size is %d", push.size, b.MaxPushConstants)
	}
}

func (b *binder) inUniform(ordinal int) bool {
	return b.ConstantArgsInUniforms && b.f.Params[ordinal] == ir.PtrConstant
}

func (b *binder) findPods() (pods []pod) {
	for i, p := range b.f.Kernel.Params {
		switch {
		case p.Kind == ir.ParamValue:
			pods = append(pods, pod{ordinal: i, cType: p.Layout, size: int64(b.f.Params[i].Size())})
		case p.Kind == ir.ParamStruct:
			pods = append(pods, pod{ordinal: i, cType: p.Layout, size: p.Layout.Size})
		case p.Kind == ir.ParamBuffer && b.Options.DeviceAddresses && !b.inUniform(i):
			pods = append(pods, pod{ordinal: i, cType: &ir.Layout{Size: 8, Align: 8, Scalar: "pointer", Len: 1}, size: 8})
		}
	}
	return pods
}

// cluster lays pods out as a struct, and returns its size and alignment.
func cluster(pods []pod, structAlign int64) (size, align int64) {
	for i := range pods {
		l := pods[i].cType
		pods[i].offset = ir.AlignUp(size, l.Align)
		if l.Scalar == "" {
			pods[i].offset = ir.AlignUp(pods[i].offset, structAlign)
		}
		size, align = pods[i].offset+l.Size, max(align, l.Align)
	}
	return ir.AlignUp(size, align), align
}

// choosePodPlace leaves a word of the push constants for each question about an image's format.
func (b *binder) choosePodPlace(pods []pod, formats int) PodPlace {
	size, align := cluster(pods, 1)
	if formats > 0 && len(pods) > 0 {
		last := pods[len(pods)-1]
		size = max(size, last.offset+last.size+int64(formats)*wordSize)
	}
	switch {
	case b.Pods != PodsAnywhere:
		return b.Pods
	case !b.Unclustered && ir.AlignUp(ir.AlignUp(b.pushedSize, align)+size, wordSize) <= b.MaxPushConstants:
		return PodsPushed
	case containsType(pods, func(l *ir.Layout) bool { return isOneOf(l, b.NarrowNotUniform) || !b.Std430Uniforms && breaksStd140(l) }):
		return PodsInStorage
	}
	return PodsInUniform
}

// containsType reports whether a test holds of some pod's type, or of a type within one.
func containsType(pods []pod, test func(*ir.Layout) bool) bool {
	seen := map[*ir.Layout]bool{}
	var within func(l *ir.Layout) bool
	within = func(l *ir.Layout) bool {
		if seen[l] {
			return false
		}
		seen[l] = true
		return test(l) || l.Elem != nil && within(l.Elem) || slices.ContainsFunc(l.Fields, func(f ir.Field) bool { return within(f.Layout) })
	}
	return slices.ContainsFunc(pods, func(p pod) bool { return within(p.cType) })
}

// isOneOf reports whether a type is numbers with one of some sizes.
func isOneOf(l *ir.Layout, sizes []int64) bool {
	components := int64(max(l.Len, 1))
	if components == 3 {
		components = 4
	}
	return l.Scalar != "" && slices.Contains(sizes, l.Size/components)
}

// breaksStd140 reports whether a uniform buffer could not hold a type's own
// elements or members: arrays and structs there start and end at multiples of 16.
func breaksStd140(l *ir.Layout) bool {
	if l.Elem != nil {
		return l.Elem.Size%maxChunkSize != 0
	}
	free := int64(0)
	for _, f := range l.Fields {
		aggregate := f.Layout.Scalar == ""
		if f.Offset < free && !l.Union || f.Offset%f.Layout.Align != 0 || aggregate && f.Offset%maxChunkSize != 0 {
			return true
		}
		if aggregate {
			free = ir.AlignUp(f.Offset+f.Layout.Size, maxChunkSize)
		}
	}
	return false
}

func (b *binder) placePods(pods []pod, where PodPlace, position int) {
	structAlign := int64(1)
	if where == PodsInUniform && !b.Std430Uniforms {
		structAlign = maxChunkSize
	}
	_, align := cluster(pods, structAlign)
	end := pods[len(pods)-1].offset + pods[len(pods)-1].size
	var holder place
	valueKind, pointerKind := uint32(spv.ReflectArgumentPodStorageBuffer), uint32(spv.ReflectArgumentPointerUniform)
	switch where {
	case PodsPushed:
		holder = place{b.pushObject, ir.AlignUp(b.pushedSize, align)}
		holder.size, valueKind, pointerKind = holder.offset+end, spv.ReflectArgumentPodPushConstant, spv.ReflectArgumentPointerPushConstant
	case PodsInUniform:
		holder, valueKind = b.describe(object{class: uniformBuffer, space: ir.Constant, size: end}, position), spv.ReflectArgumentPodUniform
	default:
		holder = b.describe(object{class: storageBuffer, space: ir.Constant, size: end}, position)
	}
	holder.inWords = true
	for _, p := range pods {
		at, kind := place{holder.object, holder.offset + p.offset}, valueKind
		b.args[p.ordinal] = at
		if b.f.Kernel.Params[p.ordinal].Kind == ir.ParamBuffer {
			kind = pointerKind
			if where == PodsInStorage {
				unsupported(b.f, "with -physical-storage-buffers its arguments must fit push constants or a uniform buffer")
			}
			b.args[p.ordinal] = b.add(object{class: physical, space: b.f.Params[p.ordinal].Space(), address: at})
		}
		if where == PodsPushed {
			b.note(p.ordinal, kind, uint32(at.offset), uint32(p.size))
		} else {
			b.note(p.ordinal, kind, holder.set, holder.binding, uint32(at.offset), uint32(p.size))
		}
	}
}

func (b *binder) placeResource(ordinal, position int) {
	p := &b.f.Kernel.Params[ordinal]
	o, kind := object{name: p.Name, class: handle, param: p}, uint32(spv.ReflectArgumentSampler)
	switch {
	case p.Kind == ir.ParamBuffer && b.inUniform(ordinal):
		o.class, o.space, o.size, kind = uniformBuffer, ir.Constant, b.MaxUniformSize, spv.ReflectArgumentUniform
	case p.Kind == ir.ParamBuffer:
		o.class, o.space, kind = storageBuffer, b.f.Params[ordinal].Space(), spv.ReflectArgumentStorageBuffer
	case p.Image == ir.Image1DBuffer && p.Access == ir.ReadOnly:
		kind = spv.ReflectArgumentUniformTexelBuffer
	case p.Image == ir.Image1DBuffer:
		kind = spv.ReflectArgumentStorageTexelBuffer
	case p.Kind == ir.ParamImage && p.Access == ir.ReadOnly:
		kind = spv.ReflectArgumentSampledImage
	case p.Kind == ir.ParamImage:
		kind = spv.ReflectArgumentStorageImage
	}
	at := b.describe(o, position)
	b.args[ordinal] = at
	b.note(ordinal, kind, at.set, at.binding)
}

// placeLocal gives a local argument the id of its length. Kernels share those of one type.
func (b *binder) placeLocal(ordinal int) {
	p := &b.f.Kernel.Params[ordinal]
	element := &ir.Layout{Size: 1}
	if p.Layout != nil {
		element = p.Layout
	}
	ids := b.lengths[element.Name]
	at := slices.IndexFunc(ids, func(id uint32) bool { return !slices.Contains(b.usedLengths, id) })
	if at < 0 {
		at, ids = len(ids), append(ids, b.nextSpecID)
		b.lengths[element.Name] = ids
		b.nextSpecID++
	}
	b.usedLengths = append(b.usedLengths, ids[at])
	b.args[ordinal] = b.add(object{name: p.Name, class: workgroup, space: ir.Local, lengthID: ids[at], elementSize: element.Size})
	b.note(ordinal, spv.ReflectArgumentWorkgroup, ids[at], uint32(element.Size))
}

var formatFunctions = map[uint32]string{
	spv.ReflectImageArgumentInfoChannelOrderPushConstant:    "get_image_channel_order",
	spv.ReflectImageArgumentInfoChannelDataTypePushConstant: "get_image_channel_data_type",
}

// findFormatQueries returns what a kernel asks about its images' formats, in order of argument.
func findFormatQueries(m *ir.Module, f *ir.Func) (found []formatArgument) {
	for ordinal, p := range f.Kernel.Params {
		for _, kind := range [...]uint32{spv.ReflectImageArgumentInfoChannelOrderPushConstant, spv.ReflectImageArgumentInfoChannelDataTypePushConstant} {
			for v := ir.Value(1); v < f.Len() && p.Kind == ir.ParamImage; v++ {
				if in := f.At(v); in.Op == ir.OpCall && builtInName(m.Funcs[in.Callee()].Name) == formatFunctions[kind] {
					if image := f.At(f.Operands(v)[0]); image.Op != ir.OpArg || image.ArgIndex() == ordinal {
						found = append(found, formatArgument{ordinal: ordinal, kind: kind})
						break
					}
				}
			}
		}
	}
	return found
}
