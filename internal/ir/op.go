package ir

// Op is an operation. The numbers are part of the binary format, so new
// operations go at the end.
type Op uint8

// The operations. Operands are a, b and c; Imm and Link are fields of Inst.
const (
	OpNop Op = iota

	// Floating instructions.

	OpConst        // Imm holds the bits, zero-extended; all components of a vector are equal
	OpUndef        // any value of the type
	OpArg          // the function's parameter number Imm
	OpSlotAddr     // the address of Func.Slots[Imm]
	OpGlobalAddr   // the address of Module.Globals[Imm]
	OpWorkItem     // an i64 fact about the launch: see Inst.Query and Builder.SmallWorkItem
	OpPrintfBuffer // the global address of {uint32 used, capacity; records}

	// Control flow.

	OpBlock    // Link is the end
	OpIf       // on a; Imm is the else, Link the end
	OpLoop     // operands are the first parameters; Imm is an unroll hint, Link the end
	OpElse     // Link is the if
	OpEnd      // Link is the opening instruction
	OpParam    // parameter number Imm of the loop Link
	OpResult   // result number Imm of the construct Link
	OpBreak    // leave the construct Link, whose results are the operands
	OpContinue // restart the loop Link, whose parameters are the operands
	OpReturn   // with no operand or one
	OpUnreachable
	OpCall // Module.Funcs[Imm]

	// Integers. And, Or and Xor also take truth values.

	OpAdd
	OpSub
	OpMul
	OpMulHiS
	OpMulHiU
	OpDivS // a zero divisor, or overflow, gives an unspecified value
	OpDivU // even then, it and OpRemU give no more than a
	OpRemS
	OpRemU
	OpAnd
	OpOr
	OpXor
	OpShl // both operands have one type
	OpShrS
	OpShrU
	OpRotl
	OpMinS
	OpMinU
	OpMaxS
	OpMaxU
	OpAbs
	OpClz // the width, for zero
	OpCtz
	OpPopcount

	// Floating point, rounding to nearest even.

	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFNeg
	OpFAbs
	OpFma
	OpSqrt
	OpRsqrt // within 2 ulp
	OpFMin  // a < b || isnan(b) ? a : b
	OpFMax  // a > b || isnan(b) ? a : b
	OpFloor
	OpCeil
	OpFTrunc
	OpRint

	// Comparisons give truth values. The integer ones also take pointers.

	OpEq
	OpNe
	OpLtS
	OpLeS
	OpLtU
	OpLeU
	OpFEq
	OpFNe // true of NaN; the other three are false
	OpFLt
	OpFLe
	OpSelect // a ? b : c, where a has the result's length

	// Conversions keep the length, except for Bitcast.

	OpTrunc
	OpZExt // also from truth values
	OpSExt
	OpFConvert
	OpSToF
	OpUToF
	OpFToS // toward zero; unspecified out of range
	OpFToU
	OpBitcast     // between number types of one size, little-endian
	OpHalfToFloat // i16 to f32
	OpFloatToHalf
	OpPtrCast // to another address space
	OpPtrToInt
	OpIntToPtr

	// Vectors.

	OpSplat
	OpBuild   // from one scalar a component
	OpExtract // component Imm

	// Memory.

	OpPtrAdd  // a plus b bytes; an i32 offset is signed
	OpInSpace // whether the generic pointer a points into the space Imm
	OpLoad    // from a, which is aligned to Imm bytes
	OpStore   // b to a
	OpAtomic  // the relaxed AtomicKind Imm on a, with value b and expected value c; gives the old value
	OpFence   // a is a memory_order
	OpBarrier // for the work-group; a holds the CLK_*_MEM_FENCE flags
	OpSubgroupBarrier
	OpSubgroupShuffle // a, as the sub-group's work-item b (an i32) has it

	// Images.

	OpImageData   // the global address of the image's ImageDescriptor
	OpSamplerBits // an i32 of Sampler* bits
	OpMakeSampler

	// The rest appear only in vectorised code, where a vector has one
	// component a work-item and a mask is a vector of truth values.

	OpMaskedLoad    // from a, in the lanes b; the others are unspecified
	OpMaskedStore   // b to a, in the lanes c
	OpGather        // from a plus the signed byte offsets b, in the lanes c
	OpScatter       // operands: base, offsets, values, mask
	OpLoadQuads     // joins the 16 bytes at each operand
	OpStoreQuad     // to a, the 16 bytes number Imm of b
	OpShuffle       // lanes of a followed by b, chosen by the constant vector c
	OpPermute       // lanes of a, chosen by b modulo the length
	OpAnyLane       // whether some lane of the mask is set
	OpAllLanes      // whether all are
	OpMaskBits      // an i32 with a bit a lane
	OpMulWideU      // the i64 product of the low halves of two i64
	OpRsqrtEstimate // 1/sqrt(a) to at least 11 bits
	OpPrefetch      // a hint that the memory at a, if there is any, will soon be read
	numOps
)

type opTraits uint16

const (
	floating   opTraits = 1 << iota
	pure                // depends on its operands alone, and may run where it is not needed
	lanewise            // applies to each component alone
	commutes            // a and b may be swapped
	variadic            // operands are in Func.Lists
	terminator          // ends a region
	opens               // begins a construct
	reads               // reads memory
	writes              // writes memory, or orders accesses to it

	computes = pure | lanewise
	abelian  = computes | commutes
)

// signature says how the types of an operation's operands and result relate.
type signature uint8

const (
	sigSpecial signature = iota // checked case by case
	sigInt                      // all one integer type
	sigLogic                    // all one integer or truth type
	sigFloat                    // all one floating-point type
	sigIntCompare
	sigFloatCompare
	sigConvert
)

var ops = [numOps]struct {
	name     string
	operands uint8
	sig      signature
	traits   opTraits
}{
	OpNop:          {name: "nop"},
	OpConst:        {"const", 0, sigSpecial, floating | pure},
	OpUndef:        {"undef", 0, sigSpecial, floating | pure},
	OpArg:          {"arg", 0, sigSpecial, floating | pure},
	OpSlotAddr:     {"slotaddr", 0, sigSpecial, floating | pure},
	OpGlobalAddr:   {"globaladdr", 0, sigSpecial, floating | pure},
	OpWorkItem:     {"workitem", 0, sigSpecial, floating | pure},
	OpPrintfBuffer: {"printfbuffer", 0, sigSpecial, floating | pure},

	OpBlock:       {"block", 0, sigSpecial, opens},
	OpIf:          {"if", 1, sigSpecial, opens},
	OpLoop:        {"loop", 0, sigSpecial, opens | variadic},
	OpElse:        {name: "else"},
	OpEnd:         {name: "end"},
	OpParam:       {name: "param"},
	OpResult:      {name: "result"},
	OpBreak:       {"break", 0, sigSpecial, terminator | variadic},
	OpContinue:    {"continue", 0, sigSpecial, terminator | variadic},
	OpReturn:      {"return", 0, sigSpecial, terminator | variadic},
	OpUnreachable: {"unreachable", 0, sigSpecial, terminator},
	OpCall:        {"call", 0, sigSpecial, variadic | reads | writes},

	OpAdd:      {"add", 2, sigInt, abelian},
	OpSub:      {"sub", 2, sigInt, computes},
	OpMul:      {"mul", 2, sigInt, abelian},
	OpMulHiS:   {"mulhis", 2, sigInt, abelian},
	OpMulHiU:   {"mulhiu", 2, sigInt, abelian},
	OpDivS:     {"divs", 2, sigInt, computes},
	OpDivU:     {"divu", 2, sigInt, computes},
	OpRemS:     {"rems", 2, sigInt, computes},
	OpRemU:     {"remu", 2, sigInt, computes},
	OpAnd:      {"and", 2, sigLogic, abelian},
	OpOr:       {"or", 2, sigLogic, abelian},
	OpXor:      {"xor", 2, sigLogic, abelian},
	OpShl:      {"shl", 2, sigInt, computes},
	OpShrS:     {"shrs", 2, sigInt, computes},
	OpShrU:     {"shru", 2, sigInt, computes},
	OpRotl:     {"rotl", 2, sigInt, computes},
	OpMinS:     {"mins", 2, sigInt, abelian},
	OpMinU:     {"minu", 2, sigInt, abelian},
	OpMaxS:     {"maxs", 2, sigInt, abelian},
	OpMaxU:     {"maxu", 2, sigInt, abelian},
	OpAbs:      {"abs", 1, sigInt, computes},
	OpClz:      {"clz", 1, sigInt, computes},
	OpCtz:      {"ctz", 1, sigInt, computes},
	OpPopcount: {"popcount", 1, sigInt, computes},

	OpFAdd:   {"fadd", 2, sigFloat, abelian},
	OpFSub:   {"fsub", 2, sigFloat, computes},
	OpFMul:   {"fmul", 2, sigFloat, abelian},
	OpFDiv:   {"fdiv", 2, sigFloat, computes},
	OpFNeg:   {"fneg", 1, sigFloat, computes},
	OpFAbs:   {"fabs", 1, sigFloat, computes},
	OpFma:    {"fma", 3, sigFloat, abelian},
	OpSqrt:   {"sqrt", 1, sigFloat, computes},
	OpRsqrt:  {"rsqrt", 1, sigFloat, computes},
	OpFMin:   {"fmin", 2, sigFloat, computes},
	OpFMax:   {"fmax", 2, sigFloat, computes},
	OpFloor:  {"floor", 1, sigFloat, computes},
	OpCeil:   {"ceil", 1, sigFloat, computes},
	OpFTrunc: {"ftrunc", 1, sigFloat, computes},
	OpRint:   {"rint", 1, sigFloat, computes},

	OpEq:     {"eq", 2, sigIntCompare, abelian},
	OpNe:     {"ne", 2, sigIntCompare, abelian},
	OpLtS:    {"lts", 2, sigIntCompare, computes},
	OpLeS:    {"les", 2, sigIntCompare, computes},
	OpLtU:    {"ltu", 2, sigIntCompare, computes},
	OpLeU:    {"leu", 2, sigIntCompare, computes},
	OpFEq:    {"feq", 2, sigFloatCompare, abelian},
	OpFNe:    {"fne", 2, sigFloatCompare, abelian},
	OpFLt:    {"flt", 2, sigFloatCompare, computes},
	OpFLe:    {"fle", 2, sigFloatCompare, computes},
	OpSelect: {"select", 3, sigSpecial, pure | lanewise},

	OpTrunc:       {"trunc", 1, sigConvert, computes},
	OpZExt:        {"zext", 1, sigConvert, computes},
	OpSExt:        {"sext", 1, sigConvert, computes},
	OpFConvert:    {"fconvert", 1, sigConvert, computes},
	OpSToF:        {"stof", 1, sigConvert, computes},
	OpUToF:        {"utof", 1, sigConvert, computes},
	OpFToS:        {"ftos", 1, sigConvert, computes},
	OpFToU:        {"ftou", 1, sigConvert, computes},
	OpBitcast:     {"bitcast", 1, sigSpecial, pure},
	OpHalfToFloat: {"halftofloat", 1, sigConvert, computes},
	OpFloatToHalf: {"floattohalf", 1, sigConvert, computes},
	OpPtrCast:     {"ptrcast", 1, sigConvert, computes},
	OpPtrToInt:    {"ptrtoint", 1, sigConvert, computes},
	OpIntToPtr:    {"inttoptr", 1, sigConvert, computes},

	OpSplat:   {"splat", 1, sigSpecial, pure},
	OpBuild:   {"build", 0, sigSpecial, pure | variadic},
	OpExtract: {"extract", 1, sigSpecial, pure},

	OpPtrAdd:          {"ptradd", 2, sigSpecial, computes},
	OpInSpace:         {"inspace", 1, sigSpecial, pure},
	OpLoad:            {"load", 1, sigSpecial, reads},
	OpStore:           {"store", 2, sigSpecial, writes},
	OpAtomic:          {"atomic", 3, sigSpecial, reads | writes},
	OpFence:           {"fence", 1, sigSpecial, reads | writes},
	OpBarrier:         {"barrier", 1, sigSpecial, reads | writes},
	OpSubgroupBarrier: {"subgroupbarrier", 0, sigSpecial, reads | writes},
	OpSubgroupShuffle: {"subgroupshuffle", 2, sigSpecial, 0},

	OpImageData:   {"imagedata", 1, sigSpecial, pure},
	OpSamplerBits: {"samplerbits", 1, sigSpecial, pure},
	OpMakeSampler: {"makesampler", 1, sigSpecial, pure},

	OpMaskedLoad:    {"maskedload", 2, sigSpecial, reads},
	OpMaskedStore:   {"maskedstore", 3, sigSpecial, writes},
	OpGather:        {"gather", 3, sigSpecial, reads},
	OpScatter:       {"scatter", 0, sigSpecial, writes | variadic},
	OpLoadQuads:     {"loadquads", 0, sigSpecial, reads | variadic},
	OpStoreQuad:     {"storequad", 2, sigSpecial, writes},
	OpShuffle:       {"shuffle", 3, sigSpecial, pure},
	OpPermute:       {"permute", 2, sigSpecial, pure},
	OpAnyLane:       {"anylane", 1, sigSpecial, pure},
	OpAllLanes:      {"alllanes", 1, sigSpecial, pure},
	OpMaskBits:      {"maskbits", 1, sigSpecial, pure},
	OpMulWideU:      {"mulwideu", 2, sigInt, abelian},
	OpRsqrtEstimate: {"rsqrtestimate", 1, sigFloat, computes},
	OpPrefetch:      {"prefetch", 1, sigSpecial, writes},
}

// OpNamed returns the operation with the name that the text form uses.
func OpNamed(name string) (Op, bool) {
	for op := range ops {
		if ops[op].name == name {
			return Op(op), true
		}
	}
	return OpNop, false
}

func (op Op) String() string { return ops[op].name }

// Arity returns the number of operands, or 0 if that varies.
func (op Op) Arity() int { return int(ops[op].operands) }

// IsFloating reports whether the instruction's place means nothing.
func (op Op) IsFloating() bool { return ops[op].traits&floating != 0 }

// IsPure reports whether the result depends on the operands alone, and
// computing it when it is not needed does no harm.
func (op Op) IsPure() bool { return ops[op].traits&pure != 0 }

// IsLanewise reports whether the operation applies to each component alone.
func (op Op) IsLanewise() bool { return ops[op].traits&lanewise != 0 }

func (op Op) commutes() bool { return ops[op].traits&commutes != 0 }

// IsTerminator reports whether the operation ends a region.
func (op Op) IsTerminator() bool { return ops[op].traits&terminator != 0 }

// IsExit reports whether the operation is a break or a continue.
func (op Op) IsExit() bool { return op == OpBreak || op == OpContinue }

// Opens reports whether the operation begins a construct.
func (op Op) Opens() bool { return ops[op].traits&opens != 0 }

// Reads reports whether the operation may read memory.
func (op Op) Reads() bool { return ops[op].traits&reads != 0 }

// Writes reports whether the operation may write memory or order accesses to it.
func (op Op) Writes() bool { return ops[op].traits&writes != 0 }

// IsCompare reports whether the operation is a comparison.
func (op Op) IsCompare() bool {
	return ops[op].sig == sigIntCompare || ops[op].sig == sigFloatCompare
}

func (op Op) isVariadic() bool { return ops[op].traits&variadic != 0 }

// Flags are the liberties and duties of one instruction.
type Flags uint8

// The flags.
const (
	FlagContract     Flags = 1 << iota // may fuse with a neighbour that has the flag too
	FlagReassociate                    // may be rearranged as a real number
	FlagFinite                         // no operand or result is NaN or infinite; a left shift that overflows is never used
	FlagNoSignedZero                   // the sign of a zero does not matter
	FlagApprox                         // a division or root needs only 11 bits, for normal numbers
	FlagVolatile                       // the access happens as written
	FlagExclusive                      // no other thread touches this memory, nor the lanes beside it
	FlagStreaming                      // the stored data will not be read soon
)

var flagNames = [...]string{
	"contract", "reassociate", "finite", "nosignedzero", "approx", "volatile", "exclusive", "streaming",
}

// Query is a question that a work-item asks about its launch.
type Query uint8

// The queries. Dimensions that the launch lacks have size 1 and id 0.
const (
	GlobalID Query = iota // includes the offset
	LocalID
	GroupID
	GlobalSize
	LocalSize // smaller than enqueued in the last group of a non-uniform launch
	EnqueuedLocalSize
	NumGroups
	GlobalOffset
	WorkDim
	SubgroupSize // of all but the last: sub-groups are consecutive runs of linear local ids
	numQueries
)

// AtomicKind is the operation of an OpAtomic.
type AtomicKind uint8

// The atomic operations, on 32- and 64-bit integers. Unused operands are undef.
const (
	AtomicLoad AtomicKind = iota
	AtomicStore
	AtomicExchange
	AtomicCompareExchange
	AtomicAdd
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicMinS
	AtomicMinU
	AtomicMaxS
	AtomicMaxU
	numAtomicKinds
)

// Op returns the operation that combines the old value with the operand, for
// the kinds from AtomicAdd on.
func (k AtomicKind) Op() Op {
	return [...]Op{OpAdd, OpAnd, OpOr, OpXor, OpMinS, OpMinU, OpMaxS, OpMaxU}[k-AtomicAdd]
}

// Unroll hints, in the Imm of a loop. Any other number is a factor.
const (
	UnrollDefault = 0
	UnrollNever   = 1
	UnrollFully   = 1<<31 - 1
)

// The values of memory_order that back ends tell apart.
const (
	OrderRelaxed = 0
	OrderSeqCst  = 5
)
