package spirv

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Options are the choices that clspv's flags make. Target.DeviceAddresses is -physical-storage-buffers.
type Options struct {
	Target

	Pods             PodPlace
	Unclustered      bool
	MaxPushConstants int64
	MaxUniformSize   int64
	Std430Uniforms   bool
	// The widths of integer, in bytes, that the host cannot have in a uniform buffer or in
	// push constants. We read those in words, but the layout depends on it.
	NarrowNotUniform, NarrowNotPushed []int64

	ConstantArgsInUniforms bool
	ConstantsInBuffer      bool
	DistinctSets           bool
	ArgInfo                bool

	NonUniform       bool // the host may split a launch into regions
	GlobalOffset     bool
	PushGlobalOffset bool
	NoWorkDim        bool
	NativeMaths      bool
}

// IsNative reports whether a built-in should stay a declaration in a module for Compile.
func (o *Options) IsNative(symbol string) bool {
	_, found, permitted := nativeMaths(symbol)
	_, isQuery := subgroupQueries[builtInName(symbol)]
	return permitted || found && o.NativeMaths || isImageFunction(symbol) || isQuery && strings.HasSuffix(symbol, "()")
}

// entry is a kernel of a module for clspv's hosts.
type entry struct {
	m *ir.Module
	f *ir.Func
	*layout
	pushObject *object
	arguments  []argument // in the order of the reflection
	formats    []formatArgument
}

// clspvModule holds what the kernels of a module share.
type clspvModule struct {
	*Options
	m       *ir.Module
	entries []*entry

	nextSet, nextSpecID uint32
	pushed              []pushedValue
	pushedSize          int64
	queryIDs            map[ir.Query]uint32

	samplers    []uint32 // the bits of each literal sampler, by binding in set 0
	constants   ir.Segment
	table       object // holds the constants
	constantSet uint32
}

// Compile returns one module with all the kernels of m, and clspv's reflection
// of them. called has the built-ins that the program itself calls.
func Compile(m *ir.Module, called []string, options *Options) (words []uint32, err error) {
	defer pass.Catch(&err)
	c := &clspvModule{Options: options, m: m, nextSpecID: 3, queryIDs: map[ir.Query]uint32{}}
	for index, f := range m.Funcs {
		if f.IsKernel() {
			prepared := opt.Prepare(m, index, preparation)
			f = clspvPasses.On(prepared, prepared.Funcs[index])
			c.entries = append(c.entries, &entry{m: prepared, f: f, layout: newLayout(c.Target, m, f)})
		}
	}
	if len(c.entries) == 0 {
		return nil, errors.New("the program has no kernel")
	}
	c.findSamplers()
	c.findConstants()
	c.choosePushedValues(called)
	c.placeArguments()
	c.placeConstants()
	c.connectQueries()

	out := spv.NewModule(c.Version)
	functions := make([]spv.ID, len(c.entries))
	for i, e := range c.entries {
		functions[i] = emit(out, e.m, lowering(e.layout).On(e.m, e.f), e.layout)
	}
	c.reflect(out, functions)
	return out.Words(), nil
}

func (c *clspvModule) newSet() uint32 {
	c.nextSet++
	return c.nextSet - 1
}

// each calls visit on the instructions of all kernels that have an operation.
func (c *clspvModule) each(op ir.Op, visit func(e *entry, in *ir.Inst)) {
	for _, e := range c.entries {
		for v := range e.f.Len() {
			if in := e.f.At(v); in.Op == op {
				visit(e, in)
			}
		}
	}
}

// findSamplers gives literal samplers the first descriptor set.
func (c *clspvModule) findSamplers() {
	for _, e := range c.entries {
		e.literalSamplers = map[uint32]place{}
	}
	c.each(ir.OpMakeSampler, func(e *entry, in *ir.Inst) {
		wide, constant := e.f.ConstBits(in.Args[0])
		bits := uint32(wide)
		if !constant {
			unsupported(e.f, "a sampler must be an argument or a constant")
		}
		if !slices.Contains(c.samplers, bits) {
			c.samplers = append(c.samplers, bits)
		}
		if e.literalSamplers[bits].object == nil {
			e.literalSamplers[bits] = e.add(object{class: handle, binding: uint32(slices.Index(c.samplers, bits))})
		}
	})
	if len(c.samplers) > 0 {
		c.newSet()
	}
}

// findConstants gathers the constants that the optimiser has not folded away.
func (c *clspvModule) findConstants() {
	c.each(ir.OpPrintfBuffer, func(e *entry, _ *ir.Inst) { unsupported(e.f, "printf works only on Trefoil's own devices") })
	used := make([]bool, len(c.m.Globals))
	var use func(e *entry, index int)
	use = func(e *entry, index int) {
		g := c.m.Globals[index]
		if g.Space == ir.GlobalSpace {
			unsupported(e.f, "the variable '%s' at program scope must be constant", g.Name)
		}
		if g.Space == ir.Constant && !used[index] {
			used[index] = true
			for _, r := range g.Relocs {
				use(e, r.Global)
				if c.DeviceAddresses && c.ConstantsInBuffer {
					unsupported(e.f, "the constant '%s' holds a pointer, which -physical-storage-buffers cannot put in a buffer", g.Name)
				}
			}
		}
	}
	c.each(ir.OpGlobalAddr, func(e *entry, in *ir.Inst) { use(e, in.GlobalIndex()) })
	c.constants = c.m.LayOut(func(index int) bool { return used[index] })
	c.table = object{
		class: table, space: ir.Constant, size: c.constants.Size, align: c.constants.Align,
		data: make([]byte, c.constants.Size), constants: true,
	}
	for index, g := range c.m.Globals {
		if !used[index] {
			continue
		}
		data := c.table.data[c.constants.Offsets[index]:]
		copy(data, g.Init)
		for _, r := range g.Relocs {
			address := c.origin() + uint64(c.table.start()+c.constants.Offsets[r.Global]+r.Addend)
			copy(data[r.Offset:], binary.LittleEndian.AppendUint64(nil, address)[:c.AddressBits/8])
		}
	}
}

func (c *clspvModule) placeConstants() {
	all := c.table
	if c.ConstantsInBuffer && all.size > 0 && !c.DeviceAddresses {
		c.constantSet = c.newSet()
		all.class, all.set = storageBuffer, c.constantSet
	}
	shared := map[*entry]*object{}
	c.each(ir.OpGlobalAddr, func(e *entry, in *ir.Inst) {
		index := in.GlobalIndex()
		if g := c.m.Globals[index]; g.Space == ir.Local {
			e.globals[index] = e.addLocal(g)
			return
		}
		if shared[e] == nil {
			shared[e] = e.add(all).object
			if offset, ok := c.pushedOffset(spv.ReflectConstantDataPointerPushConstant); ok {
				shared[e].class, shared[e].address = physical, place{e.pushObject, offset}
			}
		}
		e.globals[index] = place{shared[e], c.constants.Offsets[index]}
	})
}

// pushedValue is one of the push constants that all kernels have ahead of their arguments.
type pushedValue struct {
	kind         uint32 // its reflection instruction
	offset, size int64
}

// choosePushedValues goes by what the program calls, as clspv does, and not by what survives optimisation.
func (c *clspvModule) choosePushedValues(called []string) {
	const tripleSize, tripleStride, addressSize = 12, 16, 8
	add := func(kind uint32, enabled bool, functions ...string) {
		if enabled && slices.ContainsFunc(called, func(symbol string) bool { return slices.Contains(functions, builtInName(symbol)) }) {
			c.pushed = append(c.pushed, pushedValue{kind, c.pushedSize, tripleSize})
			c.pushedSize += tripleStride
		}
	}
	add(spv.ReflectPushConstantGlobalOffset, c.GlobalOffset && c.NonUniform || c.PushGlobalOffset,
		"get_global_offset", "get_global_id", "get_global_linear_id")
	add(spv.ReflectPushConstantEnqueuedLocalSize, c.NonUniform, "get_enqueued_local_size")
	add(spv.ReflectPushConstantGlobalSize, c.NonUniform, "get_global_size", "get_global_linear_id")
	add(spv.ReflectPushConstantRegionOffset, c.NonUniform, "get_global_id", "get_global_linear_id")
	add(spv.ReflectPushConstantNumWorkgroups, c.NonUniform, "get_num_groups")
	add(spv.ReflectPushConstantRegionGroupOffset, c.NonUniform, "get_group_id")
	if c.ConstantsInBuffer && c.DeviceAddresses && c.table.size > 0 {
		c.pushed = append(c.pushed, pushedValue{spv.ReflectConstantDataPointerPushConstant, c.pushedSize, addressSize})
		c.pushedSize += addressSize
	}
}

func (c *clspvModule) pushedOffset(kind uint32) (int64, bool) {
	for _, value := range c.pushed {
		if value.kind == kind {
			return value.offset, true
		}
	}
	return 0, false
}

// connectQueries numbers the last specialisation constants, and tells the layouts how to answer.
func (c *clspvModule) connectQueries() {
	asked := map[ir.Query]bool{}
	c.each(ir.OpWorkItem, func(_ *entry, in *ir.Inst) {
		q, _ := in.Query()
		asked[q] = true
	})
	if asked[ir.WorkDim] && !c.NoWorkDim {
		c.queryIDs[ir.WorkDim] = c.nextSpecID
		c.nextSpecID++
	}
	if (asked[ir.GlobalID] || asked[ir.GlobalOffset]) && c.GlobalOffset && !c.NonUniform && !c.PushGlobalOffset {
		c.queryIDs[ir.GlobalOffset] = c.nextSpecID
	}
	for _, e := range c.entries {
		e.specIDs = c.queryIDs
		e.query = func(l *lowerer, q ir.Query, dim int) ir.Value { return c.answer(e, l, q, dim) }
		for dim, size := range e.f.Kernel.RequiredSize {
			if c.allSizesFixed() {
				e.groupSize[dim] = uint32(size)
			}
		}
	}
}

// allSizesFixed reports whether every kernel has a required size. If one lacks
// it, the specialisation constants set the size for all.
func (c *clspvModule) allSizesFixed() bool {
	return !slices.ContainsFunc(c.entries, func(e *entry) bool { return e.f.Kernel.RequiredSize[0] == 0 })
}

func (c *clspvModule) answer(e *entry, l *lowerer, q ir.Query, dim int) ir.Value {
	ask := func(q ir.Query) ir.Value { return c.answer(e, l, q, dim) }
	pushedOr := func(kind uint32, otherwise ir.Value) ir.Value {
		if offset, ok := c.pushedOffset(kind); ok {
			return l.read(place{e.pushObject, offset + int64(dim)*wordSize}, ir.I32)
		}
		return otherwise
	}
	own, zero := l.builtIn(q, dim), l.Int(ir.I32, 0)
	_, specialised := c.queryIDs[q]
	switch q {
	case ir.GlobalID:
		return l.Binary(ir.OpAdd, own, pushedOr(spv.ReflectPushConstantRegionOffset, ask(ir.GlobalOffset)))
	case ir.GroupID:
		return l.Binary(ir.OpAdd, own, pushedOr(spv.ReflectPushConstantRegionGroupOffset, zero))
	case ir.GlobalSize:
		return pushedOr(spv.ReflectPushConstantGlobalSize, l.Binary(ir.OpMul, ask(ir.NumGroups), ask(ir.LocalSize)))
	case ir.LocalSize:
		if size := e.groupSize[dim]; size != 0 {
			return l.Int(ir.I32, int64(size))
		}
	case ir.EnqueuedLocalSize:
		return pushedOr(spv.ReflectPushConstantEnqueuedLocalSize, ask(ir.LocalSize))
	case ir.NumGroups:
		return pushedOr(spv.ReflectPushConstantNumWorkgroups, own)
	case ir.GlobalOffset:
		if !specialised {
			return pushedOr(spv.ReflectPushConstantGlobalOffset, zero)
		}
	case ir.WorkDim:
		if !specialised {
			return l.Int(ir.I32, 3)
		}
	}
	return own
}
