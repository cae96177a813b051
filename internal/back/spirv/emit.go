package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// emitter writes one lowered kernel as an entry point of a module.
//
// Integers of 8 and 16 bits are zero-extended words except in memory. That
// needs no capability, and is what GPUs do anyway.
type emitter struct {
	*spv.Module
	layout *layout
	m      *ir.Module
	f      *ir.Func
	routes *routes

	locals, prologue, body spv.Section
	reachable              bool
	loops                  []*openLoop
	selections             int // that are open

	ids       []spv.ID // by value
	carriers  []spv.ID // by parameter or result: its variable
	variables map[variableKey]spv.ID
	inputs    []spv.ID // the entry point's interface
	floats    [2]bool  // whether it computes in single, and in double, precision
}

// Keys of spv.Module.Once start with one of these, which are no opcodes.
const (
	keyArray = 1<<16 + iota
	keyStruct
	keySpecConstant
	keyGroupSize
)

// emit writes a kernel that has been through the passes of lowering as an entry point of out, and returns its id.
// The kernel's calls are of declarations in m.
func emit(out *spv.Module, m *ir.Module, f *ir.Func, lay *layout) (id spv.ID) {
	pass.Stage("emit", f, func() {
		e := emitter{
			Module: out, layout: lay, m: m, f: f, routes: findRoutes(f), reachable: true,
			ids: make([]spv.ID, f.Len()), carriers: make([]spv.ID, f.Len()), variables: map[variableKey]spv.ID{},
		}
		id = e.entryPoint()
	})
	return id
}

// dismissIdleLanes works round Mesa's software driver, which runs a group's row in SIMD lanes. The spare lanes past
// the end of a row go round loops too, and if such a loop has a barrier the real ones never finish. So they return at once.
func (e *emitter) dismissIdleLanes() {
	const widestVector = 16
	width := e.layout.groupSize[0]
	if width%widestVector != 0 && slices.ContainsFunc(e.f.Insts, func(in ir.Inst) bool { return in.Op == ir.OpBarrier }) {
		e.selection(e.op(spv.OpULessThanEqual, ir.Bool, e.Uint(width), e.builtIn(ir.LocalID, 0)), e.leave, nil)
	}
}

func (e *emitter) leave() {
	e.body.Add(spv.OpReturn)
	e.reachable = false
}

func (e *emitter) entryPoint() spv.ID {
	e.dismissIdleLanes()
	e.region(1, e.f.Len())
	if e.reachable {
		e.leave()
	}
	void := e.typeOf(ir.Void)
	id := e.Define(&e.Functions, spv.OpFunction, void, spv.FunctionControlNone, e.Type(spv.OpTypeFunction, void))
	e.Functions.Add(spv.OpLabel, e.NewID())
	e.Functions = append(append(append(e.Functions, e.locals...), e.prologue...), e.body...)
	e.Functions.Add(spv.OpFunctionEnd)

	e.EntryPoints.Add(spv.OpEntryPoint, append(append([]uint32{spv.ExecutionModelGLCompute, id}, spv.Text(e.f.Name)...), e.inputs...)...)
	if size := e.layout.groupSize; size[0] != 0 {
		e.ExecutionModes.Add(spv.OpExecutionMode, id, spv.ExecutionModeLocalSize, size[0], size[1], size[2])
	} else {
		e.Once([]uint32{keyGroupSize}, func(id spv.ID) {
			x, y, z := e.specConstant(0, 1), e.specConstant(1, 1), e.specConstant(2, 1)
			e.Globals.Add(spv.OpSpecConstantComposite, e.typeOf(ir.I32.Vec(3)), id, x, y, z)
			e.Decorate(id, spv.DecorationBuiltIn, spv.BuiltInWorkgroupSize)
		})
	}
	for i, used := range e.floats {
		if used && e.layout.KeepsSpecials {
			e.Require(spv.CapabilitySignedZeroInfNanPreserve)
			e.ExecutionModes.Add(spv.OpExecutionMode, id, spv.ExecutionModeSignedZeroInfNanPreserve, 32<<i)
		}
	}
	return id
}

func (e *emitter) specConstant(specID, initial uint32) spv.ID {
	return e.Once([]uint32{keySpecConstant, specID}, func(id spv.ID) {
		e.Globals.Add(spv.OpSpecConstant, e.typeOf(ir.I32), id, initial)
		e.Decorate(id, spv.DecorationSpecId, specID)
	})
}

func isNarrow(t ir.Type) bool { return t == ir.I8 || t == ir.I16 }

// typeOf returns the type of a value.
func (e *emitter) typeOf(t ir.Type) spv.ID {
	switch t {
	case ir.Void:
		return e.Type(spv.OpTypeVoid)
	case ir.Bool:
		return e.Type(spv.OpTypeBool)
	case ir.I8, ir.I16, ir.I32:
		return e.Type(spv.OpTypeInt, 32, 0)
	case ir.I64:
		e.Require(spv.CapabilityInt64)
		return e.Type(spv.OpTypeInt, 64, 0)
	case ir.F32:
		e.floats[0] = true
		return e.Type(spv.OpTypeFloat, 32)
	case ir.F64:
		e.floats[1] = true
		e.Require(spv.CapabilityFloat64)
		return e.Type(spv.OpTypeFloat, 64)
	}
	if !t.IsVector() || t.Len() > 4 {
		panic("no SPIR-V type for " + t.String())
	}
	return e.Type(spv.OpTypeVector, e.typeOf(t.Elem()), uint32(t.Len()))
}

// constant returns the t whose components have the bits.
func (e *emitter) constant(t ir.Type, bits uint64) spv.ID {
	switch {
	case t.IsVector():
		return e.Constant(spv.OpConstantComposite, e.typeOf(t), repeated(e.constant(t.Elem(), bits), t.Len())...)
	case t == ir.Bool && bits != 0:
		return e.Constant(spv.OpConstantTrue, e.typeOf(t))
	case t == ir.Bool:
		return e.Constant(spv.OpConstantFalse, e.typeOf(t))
	case t.Bits() == 64:
		return e.Constant(spv.OpConstant, e.typeOf(t), uint32(bits), uint32(bits>>32))
	}
	return e.Constant(spv.OpConstant, e.typeOf(t), uint32(bits))
}

func repeated(id spv.ID, n int) []spv.ID { return []spv.ID{id, id, id, id}[:n] }

// op writes an instruction with a result.
func (e *emitter) op(op uint32, t ir.Type, operands ...uint32) spv.ID {
	return e.Define(&e.body, op, e.typeOf(t), operands...)
}

func (e *emitter) glsl(op uint32, t ir.Type, operands ...uint32) spv.ID {
	return e.op(spv.OpExtInst, t, append([]uint32{e.Import("GLSL.std.450"), op}, operands...)...)
}

func (e *emitter) value(v ir.Value) spv.ID {
	if e.ids[v] == 0 {
		switch in := e.f.At(v); in.Op {
		case ir.OpConst:
			e.ids[v] = e.constant(in.Type, in.Bits())
		case ir.OpUndef:
			// SPIR-V's undefined values may differ at each use, and spread.
			e.ids[v] = e.constant(in.Type, 0)
		case ir.OpWorkItem:
			e.ids[v] = e.builtIn(in.Query())
		default:
			panic("use of a value that was not written: " + in.Op.String())
		}
	}
	return e.ids[v]
}

func (e *emitter) values(list []ir.Value) []spv.ID {
	ids := make([]spv.ID, len(list))
	for i, v := range list {
		ids[i] = e.value(v)
	}
	return ids
}

func (e *emitter) builtIn(q ir.Query, dim int) spv.ID {
	var name uint32
	switch q {
	case ir.GlobalID:
		name = spv.BuiltInGlobalInvocationId
	case ir.LocalID:
		name = spv.BuiltInLocalInvocationId
	case ir.GroupID:
		name = spv.BuiltInWorkgroupId
	case ir.NumGroups:
		name = spv.BuiltInNumWorkgroups
	case ir.LocalSize:
		return e.specConstant(uint32(dim), 1)
	case ir.WorkDim:
		return e.specConstant(e.layout.specIDs[q], 3)
	default:
		return e.specConstant(e.layout.specIDs[q]+uint32(dim), 0)
	}
	return e.Define(&e.prologue, spv.OpCompositeExtract, e.typeOf(ir.I32), e.loadBuiltIn(name, e.typeOf(ir.I32.Vec(3))), uint32(dim))
}

// loadBuiltIn returns the value of one of Vulkan's built-in variables, which is loaded once.
func (e *emitter) loadBuiltIn(name uint32, t spv.ID) spv.ID {
	key := variableKey{variant: name}
	if e.variables[key] == 0 {
		variable := e.globalVariable(spv.StorageClassInput, t)
		e.Decorate(variable, spv.DecorationBuiltIn, name)
		e.variables[key] = e.Define(&e.prologue, spv.OpLoad, t, variable)
	}
	return e.variables[key]
}

// instruction writes anything but control flow, and returns its result.
func (e *emitter) instruction(v ir.Value) spv.ID {
	const (
		ordered      = spv.MemorySemanticsAcquireRelease
		localMemory  = spv.MemorySemanticsWorkgroupMemory
		globalMemory = spv.MemorySemanticsUniformMemory | spv.MemorySemanticsImageMemory
	)
	switch in := e.f.At(v); in.Op {
	case ir.OpLoad, ir.OpStore:
		return e.access(in)
	case ir.OpAtomic:
		return e.atomic(in)
	case ir.OpCall:
		return e.native(v)
	case ir.OpBarrier:
		semantics := uint32(ordered | localMemory)
		if ordersGlobalMemory(e.f, v) {
			semantics |= globalMemory
		}
		e.body.Add(spv.OpControlBarrier, e.Uint(spv.ScopeWorkgroup), e.Uint(spv.ScopeWorkgroup), e.Uint(semantics))
	case ir.OpSubgroupBarrier:
		e.requireSubgroups(spv.CapabilityGroupNonUniform)
		e.body.Add(spv.OpControlBarrier, e.Uint(spv.ScopeSubgroup), e.Uint(spv.ScopeWorkgroup), e.Uint(ordered|localMemory|globalMemory))
	case ir.OpFence:
		if !e.layout.NoFences {
			e.body.Add(spv.OpMemoryBarrier, e.Uint(spv.ScopeDevice), e.Uint(ordered|localMemory|globalMemory))
		}
	case ir.OpSubgroupShuffle:
		e.requireSubgroups(spv.CapabilityGroupNonUniformShuffle)
		return e.op(spv.OpGroupNonUniformShuffle, in.Type, e.Uint(spv.ScopeSubgroup), e.value(in.Args[0]), e.value(in.Args[1]))
	case ir.OpBuild:
		return e.op(spv.OpCompositeConstruct, in.Type, e.values(e.f.Operands(v))...)
	case ir.OpSplat:
		return e.op(spv.OpCompositeConstruct, in.Type, repeated(e.value(in.Args[0]), in.Type.Len())...)
	case ir.OpExtract:
		return e.op(spv.OpCompositeExtract, in.Type, e.value(in.Args[0]), uint32(in.Component()))
	default:
		return e.arithmetic(v)
	}
	return 0
}
