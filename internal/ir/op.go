package ir

// Op is an operation. The numbers and their order mean nothing: ask the methods
// below for an operation's properties, and see numbering.go for how it is stored.
type Op uint8

// The operations. Their operands are called a, b and c here. A name in
// brackets, such as [Inst.Align], is the accessor of a further field.
const (
	OpNop Op = iota

	// Floating instructions.

	OpConst        // [Inst.Bits] in every component
	OpUndef        // any value of the type
	OpArg          // the function's parameter [Inst.ArgIndex]
	OpSlotAddr     // the address of the private variable [Inst.SlotIndex]
	OpGlobalAddr   // the address of the module's variable [Inst.GlobalIndex]
	OpWorkItem     // an i64 fact about the launch: see [Inst.Query] and [Builder.SmallWorkItem]
	OpPrintfBuffer // the global address of {uint32 used, capacity; records}

	// Control flow.

	OpBlock    // runs once, up to [Inst.End]
	OpIf       // on a, with a [Func.Else] before its end
	OpLoop     // the operands are its first parameters; see also [Inst.UnrollHint]
	OpElse     // of the if [Inst.Construct]
	OpEnd      // of [Inst.Construct]
	OpParam    // parameter [Inst.Ordinal] of the loop [Inst.Construct]
	OpResult   // result [Inst.Ordinal] of [Inst.Construct]
	OpBreak    // leave the construct [Inst.Target], whose results are the operands
	OpContinue // restart the loop [Inst.Target], whose parameters are the operands
	OpReturn   // with no operand or one
	OpUnreachable
	OpCall // of [Inst.Callee]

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
	OpExtract // [Inst.Component] of a

	// Memory.

	OpPtrAdd  // a plus b bytes; an i32 offset is signed
	OpInSpace // whether the generic pointer a points into [Inst.TestedSpace]
	OpLoad    // from a, which is a multiple of [Inst.Align]
	OpStore   // b to a
	OpAtomic  // a relaxed [Inst.AtomicKind] on a, with value b and expected value c; gives the old value
	OpFence   // a is a memory_order
	OpBarrier // for the work-group; a holds the CLK_*_MEM_FENCE flags
	OpSubgroupBarrier
	OpSubgroupShuffle // a, as the sub-group's work-item b (an i32) has it

	// Images.

	OpImageData   // the global address of the image's ImageDescriptor
	OpSamplerBits // an i32 of Sampler* bits
	OpMakeSampler
	OpUseCoordinate // b is about to index the image a, on the [Axis] c, a constant; for package confine to test

	// Confinement: see package confine.

	OpCheck // whether a is below b, unsigned; a is a place in the object c, an i32. Only accesses with FlagChecked use it.
	OpStray // reports that the access [Inst.Site] was to the place a in the object b, and did not happen

	// The rest appear only in vectorised code, where a vector has one
	// component a work-item and a mask is a vector of truth values.

	OpMaskedLoad    // from a, in the lanes b; the others are unspecified
	OpMaskedStore   // b to a, in the lanes c
	OpGather        // from a plus the signed byte offsets b, in the lanes c
	OpScatter       // operands: base, offsets, values, mask
	OpLookUp        // for each lane of b, the i32 of that number at a, modulo [Inst.TableWords]; it may read them all
	OpLoadQuads     // joins the 16 bytes at each operand
	OpStoreQuad     // to a, the 16 bytes of b that [Inst.Component] names
	OpShuffle       // lanes of a followed by b, chosen by the constant vector c, whose lanes must name one
	OpPermute       // lanes of a, chosen by b modulo the length
	OpAnyLane       // whether some lane of the mask is set
	OpAllLanes      // whether all are
	OpMaskBits      // an i32 with a bit a lane
	OpMulWideU      // the i64 product of the low halves of two i64
	OpSubword       // the [Subword] c, a constant, of the bytes or half words of two i32
	OpRsqrtEstimate // 1/sqrt(a) to at least 11 bits
	OpPrefetch      // a hint that the memory at a, if there is any, will soon be read; with FlagExclusive, written
	numOps
)

// Flags are the liberties and duties of one instruction.
type Flags uint16

// The flags.
const (
	FlagContract     Flags = 1 << iota // may fuse with a neighbour that has the flag too
	FlagReassociate                    // may be rearranged as a real number
	FlagFinite                         // no operand or result is NaN or infinite
	FlagNoSignedZero                   // the sign of a zero does not matter
	FlagApprox                         // a division or root needs only 11 bits, for normal numbers
	FlagVolatile                       // the access happens as written
	FlagExclusive                      // no other thread touches this memory, nor the lanes beside it
	FlagStreaming                      // the stored data will not be read soon; the address is a multiple of the vector's size
	FlagNoOverflow                     // the result of a left shift is never used if it overflows as a signed number
	FlagChecked                        // the load or store has a last operand, [Inst.Check]; unless that holds it is a stray, and a load gives zero
	FlagLikely                         // the if nearly always takes its first arm
	FlagNoEscape                       // no pointer is ever made from the result of the ptrtoint
)

var flagNames = [...]string{
	"contract", "reassociate", "finite", "nosignedzero", "approx", "volatile", "exclusive", "streaming", "nooverflow", "checked", "likely",
	"noescape",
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

var combiningOps = [numAtomicKinds]Op{
	AtomicAdd: OpAdd, AtomicAnd: OpAnd, AtomicOr: OpOr, AtomicXor: OpXor,
	AtomicMinS: OpMinS, AtomicMinU: OpMinU, AtomicMaxS: OpMaxS, AtomicMaxU: OpMaxU,
}

// Combines reports whether the atomic stores the result of an operation on the old value and its operand.
func (k AtomicKind) Combines() bool { return combiningOps[k] != OpNop }

// Op returns that operation, for a kind that combines.
func (k AtomicKind) Op() Op { return combiningOps[k] }

// The unroll hints of a loop. Any other number is a factor.
const (
	UnrollDefault = 0
	UnrollNever   = 1
	UnrollFully   = 1<<31 - 1
	// EachItem marks a loop of the vectoriser's, whose body runs once for each
	// work-item of a group. A break from it goes on with the next work-item.
	EachItem = UnrollFully + 1
)

// The values of memory_order that back ends tell apart.
const (
	OrderRelaxed = 0
	OrderSeqCst  = 5
)
