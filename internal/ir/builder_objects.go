package ir

// This file has the Builder's methods for the accesses of a function that is Pointerless.
// What an object's number and an index into it mean is up to the back end.

// LoadObject reads a t at an index into an object.
func (b *Builder) LoadObject(t Type, object int, index Value, flags Flags) Value {
	return b.Emit(Inst{Op: OpLoad, Flags: flags, Type: t, link: Value(object), Args: [3]Value{index}})
}

// StoreObject writes x at an index into an object.
func (b *Builder) StoreObject(object int, index, x Value, flags Flags) {
	b.Emit(Inst{Op: OpStore, Flags: flags, link: Value(object), Args: [3]Value{index, x}})
}

// AtomicObject is Atomic at an index into an object.
func (b *Builder) AtomicObject(kind AtomicKind, object int, index, x, expected Value) Value {
	return b.Emit(Inst{Op: OpAtomic, Type: b.TypeOf(x), link: Value(object), Args: [3]Value{index, x, expected}, imm: uint32(kind)})
}
