package spirv

import (
	"encoding/binary"
	"math"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
)

// variableKey names one of an object's variables, or with no object a built-in's.
type variableKey struct {
	*object
	variant uint32
}

var storageClasses = [...]uint32{
	physical:      spv.StorageClassPhysicalStorageBuffer,
	private:       spv.StorageClassFunction,
	workgroup:     spv.StorageClassWorkgroup,
	table:         spv.StorageClassPrivate,
	storageBuffer: spv.StorageClassStorageBuffer,
	uniformBuffer: spv.StorageClassUniform,
	pushConstants: spv.StorageClassPushConstant,
	handle:        spv.StorageClassUniformConstant,
}

func (e *emitter) localVariable(t spv.ID) spv.ID {
	return e.Variable(&e.locals, spv.StorageClassFunction, t)
}

func (e *emitter) globalVariable(storage uint32, t spv.ID, initial ...spv.ID) spv.ID {
	id := e.Variable(&e.locals, storage, t, initial...)
	if storage == spv.StorageClassInput || e.Version >= spv.Version(1, 4) {
		e.inputs = append(e.inputs, id)
	}
	return id
}

// storedType returns the type that a t has in memory of a class.
func (e *emitter) storedType(c class, t ir.Type) spv.ID {
	switch {
	case !isNarrow(t):
		return e.typeOf(t)
	case c == workgroup && t == ir.I8:
		e.Require(spv.CapabilityInt8)
	case c == workgroup:
		e.Require(spv.CapabilityInt16)
	case t == ir.I8:
		e.Require(spv.CapabilityStorageBuffer8BitAccess)
		e.Extend("SPV_KHR_8bit_storage", 5)
	default:
		e.Require(spv.CapabilityStorageBuffer16BitAccess)
		e.Extend("SPV_KHR_16bit_storage", 3)
	}
	return e.Type(spv.OpTypeInt, uint32(t.Bits()), 0)
}

// array returns the type of enough units for an object.
func (e *emitter) array(o *object, unit spv.ID, unitSize int64) spv.ID {
	if o.size > math.MaxInt32 {
		unsupported(e.f, "the variable '%s' has %d bytes, and must have less than 2 GiB", o.name, o.size)
	}
	length := e.Uint(uint32(max((o.size+unitSize-1)/unitSize, 1)))
	if o.lengthID != 0 {
		step := func(op uint32, n int64) {
			length = e.Constant(spv.OpSpecConstantOp, e.typeOf(ir.I32), op, length, e.Uint(uint32(n)))
		}
		length = e.specConstant(o.lengthID, 1)
		if o.elementSize != unitSize {
			step(spv.OpIMul, o.elementSize)
			step(spv.OpIAdd, unitSize-1)
			step(spv.OpUDiv, unitSize)
		}
	}
	return e.Type(spv.OpTypeArray, unit, length)
}

// stridedArray returns an array for a buffer. A length of zero is given at run time.
func (e *emitter) stridedArray(unit spv.ID, stride, length uint32) spv.ID {
	return e.Once([]uint32{keyArray, unit, length}, func(id spv.ID) {
		if length == 0 {
			e.Globals.Add(spv.OpTypeRuntimeArray, id, unit)
		} else {
			e.Globals.Add(spv.OpTypeArray, id, unit, e.Uint(length))
		}
		e.Decorate(id, spv.DecorationArrayStride, stride)
	})
}

// bufferStruct returns the struct, decorated as a Block, that Vulkan wants around the content of a buffer.
// If it has several members, they must be words.
func (e *emitter) bufferStruct(member spv.ID, count uint32, decorations ...uint32) spv.ID {
	return e.Once(append([]uint32{keyStruct, member, count}, decorations...), func(id spv.ID) {
		operands := []uint32{id}
		for i := range count {
			operands = append(operands, member)
			e.Annotations.Add(spv.OpMemberDecorate, id, i, spv.DecorationOffset, i*wordSize)
		}
		e.Globals.Add(spv.OpTypeStruct, operands...)
		e.Decorate(id, spv.DecorationBlock)
		for _, d := range decorations {
			e.Annotations.Add(spv.OpMemberDecorate, id, 0, d)
		}
	})
}

func (o *object) words() uint32 { return uint32((o.size + wordSize - 1) / wordSize) }

// variable returns a logical object's variable, declaring it the first time.
func (e *emitter) variable(o *object) spv.ID {
	key := variableKey{object: o}
	if id := e.variables[key]; id != 0 {
		return id
	}
	unit, size, storage := e.storedType(o.class, o.unit), int64(o.unit.Size()), storageClasses[o.class]
	var id spv.ID
	switch o.class {
	case private:
		id = e.localVariable(e.array(o, unit, size))
	case workgroup:
		id = e.globalVariable(storage, e.array(o, unit, size))
	case table:
		t := e.array(o, unit, size)
		id = e.globalVariable(storage, t, e.Constant(spv.OpConstantComposite, t, e.tableUnits(o)...))
	case pushConstants:
		id = e.globalVariable(storage, e.bufferStruct(unit, o.words()))
	case storageBuffer:
		e.Extend("SPV_KHR_storage_buffer_storage_class", 3)
		id = e.globalVariable(storage, e.bufferStruct(e.stridedArray(unit, uint32(size), 0), 1))
		e.bind(id, o)
	case uniformBuffer:
		// The elements of a uniform array are 16 bytes apart.
		if size < maxChunkSize {
			unit = e.typeOf(o.unit.Vec(4))
		}
		length := uint32((o.size + maxChunkSize - 1) / maxChunkSize)
		id = e.globalVariable(storage, e.bufferStruct(e.stridedArray(unit, maxChunkSize, length), 1))
		e.bind(id, o)
	}
	e.name(id, o)
	e.variables[key] = id
	return id
}

func (e *emitter) name(id spv.ID, o *object) {
	if o.name != "" {
		e.Names.Add(spv.OpName, append([]uint32{id}, spv.Text(o.name)...)...)
	}
}

// bind gives a variable its descriptor, and the qualifiers of its argument.
func (e *emitter) bind(id spv.ID, o *object) {
	e.Decorate(id, spv.DecorationDescriptorSet, o.set)
	e.Decorate(id, spv.DecorationBinding, o.binding)
	p := o.param
	if p == nil || o.class != storageBuffer {
		return
	}
	decorateIf := func(holds bool, decoration uint32) {
		if holds {
			e.Decorate(id, decoration)
		}
	}
	decorateIf(p.Restrict, spv.DecorationRestrict)
	decorateIf(!p.Restrict && o.writable(), spv.DecorationAliased)
	decorateIf((p.Const || !o.writable()) && !o.written, spv.DecorationNonWritable)
	decorateIf(p.Volatile, spv.DecorationVolatile)
	decorateIf(o.coherent, spv.DecorationCoherent)
}

func (e *emitter) tableUnits(o *object) []spv.ID {
	t := o.unit
	data := append(o.data[:len(o.data):len(o.data)], make([]byte, 2*maxChunkSize)...)
	var units []spv.ID
	for at := 0; at < max(len(o.data), 1); {
		var components []spv.ID
		for range t.Len() {
			components = append(components, e.constant(t.Elem(), binary.LittleEndian.Uint64(data[at:])&t.Mask()))
			at += t.Elem().Size()
		}
		if t.IsVector() {
			components[0] = e.Constant(spv.OpConstantComposite, e.typeOf(t), components...)
		}
		units = append(units, components[0])
	}
	if len(units) > spv.MaxWords-3 {
		unsupported(e.f, "%d bytes of constants do not fit in a module: use -module-constants-in-storage-buffer", len(o.data))
	}
	return units
}

// pushedArray returns a private copy of the push constants, which Vulkan does
// not let work-items index differently.
func (e *emitter) pushedArray(o *object) spv.ID {
	key := variableKey{o, 1}
	if e.variables[key] == 0 {
		word := e.typeOf(ir.I32)
		pointer := e.Type(spv.OpTypePointer, spv.StorageClassPushConstant, word)
		var words []spv.ID
		for i := range o.words() {
			words = append(words, e.Define(&e.prologue, spv.OpLoad, word, e.Define(&e.prologue, spv.OpAccessChain, pointer, e.variable(o), e.Uint(i))))
		}
		t := e.array(o, word, wordSize)
		e.variables[key] = e.localVariable(t)
		e.prologue.Add(spv.OpStore, e.variables[key], e.Define(&e.prologue, spv.OpCompositeConstruct, t, words...))
	}
	return e.variables[key]
}

// pointer returns a pointer to the unit, of type t, that a lowered access names.
func (e *emitter) pointer(in *ir.Inst, t ir.Type) spv.ID {
	o, at := e.layout.objects[in.Object()], e.value(in.Address())
	unit, storage := e.storedType(o.class, t), storageClasses[o.class]
	var chain []spv.ID
	switch index, constant := e.f.ConstBits(in.Address()); {
	case o.class == physical:
		e.Require(spv.CapabilityPhysicalStorageBufferAddresses)
		e.Extend("SPV_KHR_physical_storage_buffer", 5)
		holder := e.bufferStruct(unit, 1)
		if o.coherent {
			holder = e.bufferStruct(unit, 1, spv.DecorationCoherent)
		}
		chain = []spv.ID{e.Define(&e.body, spv.OpConvertUToPtr, e.Type(spv.OpTypePointer, storage, holder), at), e.Uint(0)}
	case o.class == pushConstants && (!constant || index >= uint64(o.words())):
		storage, chain = spv.StorageClassFunction, []spv.ID{e.pushedArray(o), at}
	case o.class == uniformBuffer && t.Size() == wordSize && constant:
		chain = []spv.ID{e.variable(o), e.Uint(0), e.Uint(uint32(index / 4)), e.Uint(uint32(index % 4))}
	case o.class == uniformBuffer && t.Size() == wordSize:
		row, column := e.op(spv.OpShiftRightLogical, ir.I32, at, e.Uint(2)), e.op(spv.OpBitwiseAnd, ir.I32, at, e.Uint(3))
		chain = []spv.ID{e.variable(o), e.Uint(0), row, column}
	case o.class == uniformBuffer || o.class == storageBuffer:
		chain = []spv.ID{e.variable(o), e.Uint(0), at}
	default:
		chain = []spv.ID{e.variable(o), at}
	}
	return e.Define(&e.body, spv.OpAccessChain, e.Type(spv.OpTypePointer, storage, unit), chain...)
}

func (e *emitter) access(in *ir.Inst) spv.ID {
	o, t := e.layout.objects[in.Object()], in.Type
	if in.Op == ir.OpStore {
		t = e.f.TypeOf(in.Stored())
	}
	how := []uint32{spv.MemoryAccessNone}
	if o.class == physical {
		how = []uint32{spv.MemoryAccessAligned, uint32(t.Size())}
	}
	if in.IsVolatile() && o.class != private {
		how[0] |= spv.MemoryAccessVolatile
	}
	pointer, stored := e.pointer(in, t), e.storedType(o.class, t)
	if in.Op == ir.OpLoad {
		id := e.Define(&e.body, spv.OpLoad, stored, append([]uint32{pointer}, how...)...)
		if isNarrow(t) {
			return e.op(spv.OpUConvert, t, id)
		}
		return id
	}
	x := e.value(in.Stored())
	if isNarrow(t) {
		x = e.Define(&e.body, spv.OpUConvert, stored, x)
	}
	e.body.Add(spv.OpStore, append([]uint32{pointer, x}, how...)...)
	return 0
}

var atomicOps = [...]uint32{
	ir.AtomicLoad: spv.OpAtomicLoad, ir.AtomicStore: spv.OpAtomicExchange, ir.AtomicExchange: spv.OpAtomicExchange,
	ir.AtomicCompareExchange: spv.OpAtomicCompareExchange, ir.AtomicAdd: spv.OpAtomicIAdd,
	ir.AtomicAnd: spv.OpAtomicAnd, ir.AtomicOr: spv.OpAtomicOr, ir.AtomicXor: spv.OpAtomicXor,
	ir.AtomicMinS: spv.OpAtomicSMin, ir.AtomicMinU: spv.OpAtomicUMin,
	ir.AtomicMaxS: spv.OpAtomicSMax, ir.AtomicMaxU: spv.OpAtomicUMax,
}

func (e *emitter) atomic(in *ir.Inst) spv.ID {
	scope, relaxed := e.Uint(spv.ScopeDevice), e.Uint(spv.MemorySemanticsRelaxed)
	if e.layout.objects[in.Object()].class == workgroup {
		scope = e.Uint(spv.ScopeWorkgroup)
	}
	if in.Type == ir.I64 {
		e.Require(spv.CapabilityInt64Atomics)
	}
	operands := []spv.ID{e.pointer(in, in.Type), scope, relaxed}
	switch in.AtomicKind() {
	case ir.AtomicLoad:
	case ir.AtomicCompareExchange:
		operands = append(operands, relaxed, e.value(in.Stored()), e.value(in.Expected()))
	default:
		operands = append(operands, e.value(in.Stored()))
	}
	return e.op(atomicOps[in.AtomicKind()], in.Type, operands...)
}
