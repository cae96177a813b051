package ir

import (
	"math"
	"slices"
)

// Builder appends instructions to a function. It folds what it can, and gives
// an equal pure instruction that is still visible instead of a new one, so a
// method's result may be any value. Where control cannot reach, as after a
// break, nothing is appended and results are undef.
type Builder struct {
	*Func

	Pos   Pos   // given to new instructions
	Math  Flags // given to the floating-point arithmetic of Unary, Binary, Fma and Compare
	Plain bool  // append instructions exactly as asked: no folding or numbering

	dead   bool
	opened []openConstruct
	exits  []exitNote
	scopes []scopeState
	scope  scopeID
	notes  []valueNote // by Value

	table    []Value // open addressing, by hash of the instruction
	numbered int
}

// scopeID names a region under construction.
type scopeID int32

type scopeState struct {
	merged scopeID // itself, or the region that took over its instructions
	closed bool
}

type valueNote struct {
	scope scopeID
	// A condition is known inside the region that it guards: factScope is
	// that region plus one, negated if the condition is false there.
	factScope scopeID
	// lowHalf is what truncOperands made of the value, so that a long chain is not walked again for each link.
	lowHalf Value
}

// NewBuilder starts the body of f, which must have none.
func NewBuilder(f *Func) *Builder { return NewSizedBuilder(f, 48) }

// NewSizedBuilder is NewBuilder for about that many instructions.
func NewSizedBuilder(f *Func, sizeHint int) *Builder {
	tableSize := 64
	for tableSize < sizeHint*3/2 {
		tableSize *= 2
	}
	f.Insts = make([]Inst, 1, sizeHint+16)
	return &Builder{
		Func:   f,
		scopes: make([]scopeState, 1, 8),
		notes:  make([]valueNote, 1, sizeHint+16),
		table:  make([]Value, tableSize),
	}
}

// Finish ends the function, returning if control reaches here.
func (b *Builder) Finish() *Func {
	if len(b.opened) != 0 {
		panic("ir: a construct is still open")
	}
	if b.Result == Void {
		b.Return()
	} else {
		b.Return(b.Undef(b.Result))
	}
	return b.Func
}

// Reachable reports whether control can reach the next instruction.
func (b *Builder) Reachable() bool { return !b.dead }

// Visible reports whether v may be used by the next instruction.
func (b *Builder) Visible(v Value) bool { return b.isOpen(b.notes[v].scope) }

func (b *Builder) resolve(s scopeID) scopeID {
	for b.scopes[s].merged != s {
		next := b.scopes[s].merged
		b.scopes[s].merged = b.scopes[next].merged
		s = next
	}
	return s
}

func (b *Builder) isOpen(s scopeID) bool { return !b.scopes[b.resolve(s)].closed }

func (b *Builder) push(in Inst) Value {
	scope := b.scope
	if in.Op.IsFloating() {
		scope = 0
	} else {
		in.Pos = b.Pos
	}
	b.Insts = append(b.Insts, in)
	b.notes = append(b.notes, valueNote{scope: scope})
	return b.Len() - 1
}

func (b *Builder) pushList(in Inst, operands []Value) Value {
	in.Args = [3]Value{Value(len(b.Lists)), Value(len(operands))}
	b.Lists = append(b.Lists, operands...)
	return b.push(in)
}

func hashInst(in *Inst, list []Value) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := (uint64(in.Op) | uint64(in.Type)<<8 | uint64(in.Flags)<<24) * odd
	h = (h>>29 ^ h ^ in.bits()) * odd
	if !in.Op.isVariadic() {
		list = in.Args[:]
	}
	for _, a := range list {
		h = (h>>29 ^ h ^ uint64(a)) * odd
	}
	return h >> 32
}

// number returns a visible instruction equal to in, appending one if need be.
func (b *Builder) number(in Inst, list []Value) Value {
	mask := uint64(len(b.table) - 1)
	at := hashInst(&in, list) & mask
	for ; b.table[at] != None; at = (at + 1) & mask {
		v := b.table[at]
		old := &b.Insts[v]
		if old.Op != in.Op || old.Type != in.Type || old.bits() != in.bits() || old.Flags != in.Flags {
			continue
		}
		if in.Op.isVariadic() && slices.Equal(b.Operands(v), list) || !in.Op.isVariadic() && old.Args == in.Args {
			if b.Visible(v) {
				return v
			}
			b.numbered--
			break
		}
	}
	var v Value
	if in.Op.isVariadic() {
		v = b.pushList(in, list)
	} else {
		v = b.push(in)
	}
	b.table[at] = v
	b.numbered++
	if b.numbered*3 > len(b.table)*2 {
		b.growTable()
	}
	return v
}

func (b *Builder) growTable() {
	old := b.table
	b.table = make([]Value, 2*len(old))
	mask := uint64(len(b.table) - 1)
	for _, v := range old {
		if v == None {
			continue
		}
		at := hashInst(&b.Insts[v], b.Operands(v)) & mask
		for b.table[at] != None {
			at = (at + 1) & mask
		}
		b.table[at] = v
	}
}

// Emit adds an instruction that has a fixed number of operands and is not
// control flow. The methods below are shorter ways to call it.
func (b *Builder) Emit(in Inst) Value {
	switch {
	case in.Op.IsFloating():
		return b.number(in, nil)
	case b.dead:
		return b.Undef(in.Type)
	case b.Plain || !in.Op.IsPure():
		if v := b.foldEffect(&in); v != None {
			return v
		}
		return b.push(in)
	}
	if v := b.fold(&in); v != None {
		return v
	}
	return b.number(in, nil)
}

// EmitList is Emit for any number of operands, which it does not keep.
func (b *Builder) EmitList(in Inst, operands ...Value) Value {
	switch {
	case !in.Op.isVariadic():
		in.Args = [3]Value{}
		copy(in.Args[:], operands)
		return b.Emit(in)
	case b.dead:
		return b.Undef(in.Type)
	case b.Plain || !in.Op.IsPure():
		return b.pushList(in, operands)
	}
	if v := b.foldBuild(in.Type, operands); v != None {
		return v
	}
	return b.number(in, operands)
}

// Const returns the constant with the given bits in each component.
func (b *Builder) Const(t Type, bits uint64) Value {
	in := Inst{Op: OpConst, Type: t}
	in.setBits(bits & t.Mask())
	return b.number(in, nil)
}

// Int returns an integer constant.
func (b *Builder) Int(t Type, n int64) Value { return b.Const(t, uint64(n)) }

// Float returns a floating-point constant.
func (b *Builder) Float(t Type, x float64) Value {
	if t.Elem() == F32 {
		return b.Const(t, uint64(math.Float32bits(float32(x))))
	}
	return b.Const(t, math.Float64bits(x))
}

// Truth returns true or false.
func (b *Builder) Truth(truth bool) Value { return b.Const(Bool, truthBits(truth)) }

// Undef returns an unspecified value.
func (b *Builder) Undef(t Type) Value { return b.number(Inst{Op: OpUndef, Type: t}, nil) }

// Arg returns the function's parameter i.
func (b *Builder) Arg(i int) Value {
	return b.number(Inst{Op: OpArg, Type: b.Params[i], imm: uint32(i)}, nil)
}

// NewSlot adds a private variable and returns its address.
func (b *Builder) NewSlot(s Slot) Value {
	b.Slots = append(b.Slots, s)
	return b.SlotAddr(len(b.Slots) - 1)
}

// NewVariable adds a slot that holds one value of any type, such as a mask, and is only
// ever loaded and stored whole. The optimiser's pass "promote" always removes it.
func (b *Builder) NewVariable() Value { return b.NewSlot(Slot{Align: 1}) }

// SlotAddr returns the address of a private variable.
func (b *Builder) SlotAddr(index int) Value {
	return b.number(Inst{Op: OpSlotAddr, Type: PtrPrivate, imm: uint32(index)}, nil)
}

// GlobalAddr returns the address of the module's global, which is in the given space.
func (b *Builder) GlobalAddr(index int, space Space) Value {
	return b.number(Inst{Op: OpGlobalAddr, Type: space.Ptr(), imm: uint32(index)}, nil)
}

// WorkItem returns the answer to a query about dimension 0, 1 or 2.
func (b *Builder) WorkItem(q Query, dim int) Value {
	return b.number(Inst{Op: OpWorkItem, Type: I64, imm: packQuery(q, dim)}, nil)
}

// SmallWorkItem is WorkItem as an i32, for a back end that knows a limit to
// the answer, under 2^32. It may use dimension 3 for a question of its own.
func (b *Builder) SmallWorkItem(q Query, dim int, limit int64) Value {
	return b.number(Inst{Op: OpWorkItem, Type: I32, imm: packQuery(q, dim), link: Value(limit)}, nil)
}

func (b *Builder) mathFlags(op Op) Flags {
	if sig := ops[op].sig; sig == sigFloat || sig == sigFloatCompare {
		return b.Math
	}
	return 0
}

// Unary applies an operation whose result has its operand's type.
func (b *Builder) Unary(op Op, x Value) Value {
	return b.Emit(Inst{Op: op, Flags: b.mathFlags(op), Type: b.TypeOf(x), Args: [3]Value{x}})
}

// Binary applies an operation whose result has x's type.
func (b *Builder) Binary(op Op, x, y Value) Value {
	return b.Emit(Inst{Op: op, Flags: b.mathFlags(op), Type: b.TypeOf(x), Args: [3]Value{x, y}})
}

// BinaryInt is Binary with a constant second operand.
func (b *Builder) BinaryInt(op Op, x Value, n int64) Value {
	return b.Binary(op, x, b.Int(b.TypeOf(x), n))
}

// Fma returns x*y+z, rounded once.
func (b *Builder) Fma(x, y, z Value) Value {
	return b.Emit(Inst{Op: OpFma, Flags: b.Math, Type: b.TypeOf(x), Args: [3]Value{x, y, z}})
}

// Not returns the complement of a truth value or an integer.
func (b *Builder) Not(x Value) Value { return b.BinaryInt(OpXor, x, -1) }

// Neg returns the negative of an integer.
func (b *Builder) Neg(x Value) Value { return b.Binary(OpSub, b.Const(b.TypeOf(x), 0), x) }

// Compare applies a comparison. For "greater", swap the operands.
func (b *Builder) Compare(op Op, x, y Value) Value {
	return b.Emit(Inst{Op: op, Flags: b.mathFlags(op), Type: b.TypeOf(x).With(Bool), Args: [3]Value{x, y}})
}

// CompareInt is Compare with a constant second operand.
func (b *Builder) CompareInt(op Op, x Value, n int64) Value {
	return b.Compare(op, x, b.Int(b.TypeOf(x), n))
}

// Select returns cond ? yes : no. A scalar condition chooses whole vectors.
func (b *Builder) Select(cond, yes, no Value) Value {
	t := b.TypeOf(yes)
	if !b.TypeOf(cond).IsVector() {
		cond = b.Splat(cond, t.Len())
	}
	return b.Emit(Inst{Op: OpSelect, Type: t, Args: [3]Value{cond, yes, no}})
}

// Convert applies an operation with one operand and a result of type t. A
// cast to the type that x has already gives x.
func (b *Builder) Convert(op Op, t Type, x Value) Value {
	if t == b.TypeOf(x) {
		return x
	}
	return b.Emit(Inst{Op: op, Type: t, Args: [3]Value{x}})
}

// Resize cuts or extends an integer to the components of t.
func (b *Builder) Resize(x Value, t Type, signed bool) Value {
	from := b.TypeOf(x)
	op := OpZExt
	if t.Bits() < from.Bits() {
		op = OpTrunc
	} else if signed {
		op = OpSExt
	}
	return b.Convert(op, from.With(t), x)
}

// Splat returns the vector of n copies of x, or x if n is 1.
func (b *Builder) Splat(x Value, n int) Value { return b.Convert(OpSplat, b.TypeOf(x).Vec(n), x) }

// Build returns the vector of the scalars, or the scalar if there is just one.
func (b *Builder) Build(parts ...Value) Value {
	if len(parts) == 1 {
		return parts[0]
	}
	return b.EmitList(Inst{Op: OpBuild, Type: b.TypeOf(parts[0]).Vec(len(parts))}, parts...)
}

// Extract returns component i of x. A scalar is its own component 0.
func (b *Builder) Extract(x Value, i int) Value {
	t := b.TypeOf(x)
	if !t.IsVector() {
		return x
	}
	return b.Emit(Inst{Op: OpExtract, Type: t.Elem(), Args: [3]Value{x}, imm: uint32(i)})
}

// Components returns the scalars of some values, in order.
func (b *Builder) Components(values ...Value) []Value {
	var scalars []Value
	for _, v := range values {
		for i := range b.TypeOf(v).Len() {
			scalars = append(scalars, b.Extract(v, i))
		}
	}
	return scalars
}

// PtrAdd returns ptr plus a signed number of bytes, an i32 or i64.
func (b *Builder) PtrAdd(ptr, offset Value) Value { return b.Binary(OpPtrAdd, ptr, offset) }

// PtrOffset returns ptr plus a constant number of bytes.
func (b *Builder) PtrOffset(ptr Value, offset int64) Value {
	if offset == 0 {
		return ptr
	}
	return b.PtrAdd(ptr, b.Int(b.TypeOf(ptr).With(I64), offset))
}

// InSpace returns whether a generic pointer points into an address space.
func (b *Builder) InSpace(ptr Value, space Space) Value {
	return b.Emit(Inst{Op: OpInSpace, Type: Bool, Args: [3]Value{ptr}, imm: uint32(space)})
}

// Load reads a t from ptr, which is aligned to align bytes.
func (b *Builder) Load(t Type, ptr Value, align int, flags Flags) Value {
	return b.Emit(Inst{Op: OpLoad, Flags: flags, Type: t, Args: [3]Value{ptr}, imm: uint32(align)})
}

// Store writes x to ptr. Truth values are not kept in memory: extend them first.
func (b *Builder) Store(ptr, x Value, align int, flags Flags) {
	b.Emit(Inst{Op: OpStore, Flags: flags, Args: [3]Value{ptr, x}, imm: uint32(align)})
}

// Atomic applies an atomic operation to the integer of x's type at ptr, and
// returns the old value. Only compare-exchange needs expected; else pass None.
func (b *Builder) Atomic(kind AtomicKind, ptr, x, expected Value) Value {
	if expected == None {
		expected = b.Undef(b.TypeOf(x))
	}
	return b.Emit(Inst{Op: OpAtomic, Type: b.TypeOf(x), Args: [3]Value{ptr, x, expected}, imm: uint32(kind)})
}

// Call calls the module's function of the given index and result type.
func (b *Builder) Call(index int, result Type, args ...Value) Value {
	return b.EmitList(Inst{Op: OpCall, Type: result, imm: uint32(index)}, args...)
}
