package ir

// This file names the fields of an instruction. Each accessor is for the
// operations that its comment lists, and panics on any other: reading a load's
// alignment from a call would otherwise be a silent mistake.

type noSuchField struct {
	op    Op
	field string
}

func (e noSuchField) Error() string { return "ir: " + e.op.String() + " has no " + e.field }

func (in *Inst) expect(hasIt bool, field string) {
	if !hasIt {
		panic(noSuchField{in.Op, field})
	}
}

// Bits returns the value of an OpConst, zero-extended. All components of a vector are equal.
func (in *Inst) Bits() uint64 {
	in.expect(in.Op == OpConst, "bits")
	return in.bits()
}

func (in *Inst) bits() uint64 { return uint64(in.imm) | uint64(in.link)<<32 }

func (in *Inst) setBits(bits uint64) { in.imm, in.link = uint32(bits), Value(bits>>32) }

// ArgIndex returns which of the function's parameters an OpArg is.
func (in *Inst) ArgIndex() int {
	in.expect(in.Op == OpArg, "argument index")
	return int(in.imm)
}

// SlotIndex returns the index into Func.Slots of an OpSlotAddr.
func (in *Inst) SlotIndex() int {
	in.expect(in.Op == OpSlotAddr, "slot")
	return int(in.imm)
}

// GlobalIndex returns the index into Module.Globals of an OpGlobalAddr.
func (in *Inst) GlobalIndex() int {
	in.expect(in.Op == OpGlobalAddr, "global")
	return int(in.imm)
}

// SetGlobalIndex points an OpGlobalAddr at another global.
func (in *Inst) SetGlobalIndex(index int) {
	in.expect(in.Op == OpGlobalAddr, "global")
	in.imm = uint32(index)
}

// Callee returns the index into Module.Funcs of an OpCall.
func (in *Inst) Callee() int {
	in.expect(in.Op == OpCall, "callee")
	return int(in.imm)
}

// SetCallee points an OpCall at another function.
func (in *Inst) SetCallee(index int) {
	in.expect(in.Op == OpCall, "callee")
	in.imm = uint32(index)
}

// An OpWorkItem packs a dimension and a question.
const (
	queryShift = 2
	dimMask    = 1<<queryShift - 1
)

func packQuery(q Query, dim int) uint32 { return uint32(q)<<queryShift | uint32(dim) }

// Query returns the question and the dimension of an OpWorkItem.
func (in *Inst) Query() (q Query, dim int) {
	in.expect(in.Op == OpWorkItem, "query")
	return Query(in.imm >> queryShift), int(in.imm & dimMask)
}

// Asks reports whether the instruction, which may be any, is an OpWorkItem with that question.
func (in *Inst) Asks(q Query) bool {
	return in.Op == OpWorkItem && Query(in.imm>>queryShift) == q
}

// Limit returns the greatest answer to an OpWorkItem that Builder.SmallWorkItem has made.
func (in *Inst) Limit() uint64 {
	in.expect(in.Op == OpWorkItem && in.Type == I32, "limit")
	return uint64(uint32(in.link))
}

// End returns the OpEnd of an OpBlock, OpIf or OpLoop.
func (in *Inst) End() Value {
	in.expect(in.Op.Opens(), "end")
	return in.link
}

// Construct returns the block, if or loop that an OpElse, OpEnd, OpParam or OpResult belongs to.
func (in *Inst) Construct() Value {
	in.expect(in.Op.has(belongs), "construct")
	return in.link
}

// Target returns the construct that an OpBreak leaves, or the loop that an OpContinue restarts.
func (in *Inst) Target() Value {
	in.expect(in.Op.IsExit(), "target")
	return in.link
}

// Ordinal returns the place of an OpParam or OpResult among those of its construct, from 0.
func (in *Inst) Ordinal() int {
	in.expect(in.Op.IsReceiver(), "ordinal")
	return int(in.imm)
}

// UnrollHint returns what an OpLoop asks for: UnrollDefault, UnrollNever, UnrollFully or a factor.
func (in *Inst) UnrollHint() int {
	in.expect(in.Op == OpLoop, "unroll hint")
	return int(in.imm)
}

// IsEachItem reports whether the instruction, which may be any, is a loop with the hint EachItem.
func (in *Inst) IsEachItem() bool { return in.Op == OpLoop && in.imm == EachItem }

// Cond returns the condition of an OpIf or OpSelect.
func (in *Inst) Cond() Value {
	in.expect(in.Op == OpIf || in.Op == OpSelect, "condition")
	return in.Args[0]
}

// Component returns which component an OpExtract takes, or which 16 bytes an OpStoreQuad stores.
func (in *Inst) Component() int {
	in.expect(in.Op == OpExtract || in.Op == OpStoreQuad, "component")
	return int(in.imm)
}

// TableWords returns the length of an OpLookUp's table.
func (in *Inst) TableWords() int {
	in.expect(in.Op == OpLookUp, "table")
	return int(in.imm)
}

// TestedSpace returns the address space that an OpInSpace asks about.
func (in *Inst) TestedSpace() Space {
	in.expect(in.Op == OpInSpace, "space")
	return Space(in.imm)
}

// AtomicKind returns the operation of an OpAtomic.
func (in *Inst) AtomicKind() AtomicKind {
	in.expect(in.Op == OpAtomic, "atomic kind")
	return AtomicKind(in.imm)
}

// Address returns the pointer of an access to one place: a load or store, masked
// or not, an OpAtomic, an OpStoreQuad or an OpPrefetch.
func (in *Inst) Address() Value {
	in.expect(in.Op.has(addresses), "address")
	return in.Args[0]
}

// Stored returns the value that a store, masked or not, an OpStoreQuad or an OpAtomic takes to memory.
func (in *Inst) Stored() Value {
	in.expect(in.Op.has(addresses) && in.Op.Writes() && in.Op != OpPrefetch, "stored value")
	return in.Args[1]
}

// Expected returns the value that an OpAtomic compares with, if it is a compare-exchange.
func (in *Inst) Expected() Value {
	in.expect(in.Op == OpAtomic, "expected value")
	return in.Args[2]
}

// Align returns the number of bytes that the address of a load or store, masked or not, is a multiple of.
func (in *Inst) Align() int {
	in.expect(in.Op.has(aligned), "alignment")
	return int(in.imm)
}

// Object returns the number of the memory that an access of a Pointerless function is to. Its Address is an index into that.
func (in *Inst) Object() int {
	in.expect(in.Op.has(addresses), "object")
	return int(in.link)
}

// IsVolatile reports whether the instruction, which may be any, is an access that must happen as written.
func (in *Inst) IsVolatile() bool { return in.Flags&FlagVolatile != 0 }

// IsChecked reports whether the instruction, which may be any, is a load or store with FlagChecked.
func (in *Inst) IsChecked() bool { return in.Flags&FlagChecked != 0 }

// MayStray reports whether the instruction, which may be any, may report a stray access.
func (in *Inst) MayStray() bool { return in.IsChecked() || in.Op == OpStray }

// Check returns the OpCheck of a load or store, or None if it is not checked.
func (in *Inst) Check() Value {
	in.expect(in.Op.IsLoadOrStore(), "check")
	if !in.IsChecked() {
		return None
	}
	return in.Args[in.Op.Arity()]
}

// Site returns the number by which a checked access, or an OpStray, is reported.
func (in *Inst) Site() int {
	in.expect(in.MayStray(), "site")
	return int(in.link)
}

// WithCheck returns a load or store that has the given check and site, or with None, neither.
func (in *Inst) WithCheck(check Value, site int) Inst {
	in.expect(in.Op.IsLoadOrStore(), "check")
	out := *in
	out.Flags, out.Args[in.Op.Arity()], out.link = in.Flags|FlagChecked, check, Value(site)
	if check == None {
		out.Flags, out.link = in.Flags&^FlagChecked, 0
	}
	return out
}

// IsLikely reports whether the instruction, which may be any, is an if with FlagLikely.
func (in *Inst) IsLikely() bool { return in.Flags&FlagLikely != 0 }

func (in *Inst) arity() int {
	if in.IsChecked() {
		return in.Op.Arity() + 1
	}
	return in.Op.Arity()
}
