package ir

// This file has the Builder's methods for operations that only vectorised code uses.

// MaskedLoad reads the lanes of a t that are set in the mask. The others are unspecified.
func (b *Builder) MaskedLoad(t Type, ptr, mask Value, flags Flags) Value {
	return b.Emit(Inst{Op: OpMaskedLoad, Flags: flags, Type: t, Args: [3]Value{ptr, mask}, imm: 1})
}

// MaskedStore writes the lanes of x that are set in the mask.
func (b *Builder) MaskedStore(ptr, x, mask Value, flags Flags) {
	b.Emit(Inst{Op: OpMaskedStore, Flags: flags, Args: [3]Value{ptr, x, mask}, imm: 1})
}

// Gather reads each lane of a t that is set in the mask, from base plus the lane's signed offset in bytes.
func (b *Builder) Gather(t Type, base, offsets, mask Value, flags Flags) Value {
	return b.Emit(Inst{Op: OpGather, Flags: flags, Type: t, Args: [3]Value{base, offsets, mask}})
}

// Scatter writes each lane of x that is set in the mask, in order, to base plus the lane's signed offset in bytes.
func (b *Builder) Scatter(base, offsets, x, mask Value) {
	b.EmitList(Inst{Op: OpScatter}, base, offsets, x, mask)
}

// StoreQuad writes one quad of x: its 16 bytes of the given number.
func (b *Builder) StoreQuad(ptr, x Value, quad int) {
	b.Emit(Inst{Op: OpStoreQuad, Args: [3]Value{ptr, x}, imm: uint32(quad)})
}

// LookUp reads a table of words, whose length is a power of two and at least that of the vector of indices.
func (b *Builder) LookUp(table, indices Value, words int) Value {
	return b.Emit(Inst{Op: OpLookUp, Type: b.TypeOf(indices), Args: [3]Value{table, indices}, imm: uint32(words)})
}
