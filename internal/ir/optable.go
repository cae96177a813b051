package ir

// This file is the one table of operations, and the questions that it answers.

type opTraits uint32

const (
	floating   opTraits = 1 << iota
	pure                // depends on its operands alone, and may run where it is not needed
	lanewise            // applies to each component alone
	commutes            // a and b may be swapped
	associates          // (a op b) op c is a op (b op c), exactly
	variadic            // operands are in Func.Lists
	terminator          // ends a region
	opens               // begins a construct
	belongs             // is a later part of a construct
	exits               // jumps to a construct's end or start
	receives            // gets its value from exits
	reads               // reads memory
	writes              // writes memory, or orders accesses to it
	addresses           // accesses memory at a
	aligned             // has an alignment
	signed              // takes its integers as signed, and has a counterpart that does not
	orders              // says whether one integer is below another
	divides             // gives an integer quotient or remainder
	shifts              // moves the bits of a by b
	vectorised          // appears only in vectorised code

	computes = pure | lanewise
	abelian  = computes | commutes
	reduces  = abelian | associates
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
	OpElse:        {"else", 0, sigSpecial, belongs},
	OpEnd:         {"end", 0, sigSpecial, belongs},
	OpParam:       {"param", 0, sigSpecial, belongs | receives},
	OpResult:      {"result", 0, sigSpecial, belongs | receives},
	OpBreak:       {"break", 0, sigSpecial, terminator | variadic | exits},
	OpContinue:    {"continue", 0, sigSpecial, terminator | variadic | exits},
	OpReturn:      {"return", 0, sigSpecial, terminator | variadic},
	OpUnreachable: {"unreachable", 0, sigSpecial, terminator},
	OpCall:        {"call", 0, sigSpecial, variadic | reads | writes},

	OpAdd:      {"add", 2, sigInt, reduces},
	OpSub:      {"sub", 2, sigInt, computes},
	OpMul:      {"mul", 2, sigInt, reduces},
	OpMulHiS:   {"mulhis", 2, sigInt, abelian | signed},
	OpMulHiU:   {"mulhiu", 2, sigInt, abelian},
	OpDivS:     {"divs", 2, sigInt, computes | divides | signed},
	OpDivU:     {"divu", 2, sigInt, computes | divides},
	OpRemS:     {"rems", 2, sigInt, computes | divides | signed},
	OpRemU:     {"remu", 2, sigInt, computes | divides},
	OpAnd:      {"and", 2, sigLogic, reduces},
	OpOr:       {"or", 2, sigLogic, reduces},
	OpXor:      {"xor", 2, sigLogic, reduces},
	OpShl:      {"shl", 2, sigInt, computes | shifts},
	OpShrS:     {"shrs", 2, sigInt, computes | shifts | signed},
	OpShrU:     {"shru", 2, sigInt, computes | shifts},
	OpRotl:     {"rotl", 2, sigInt, computes | shifts},
	OpMinS:     {"mins", 2, sigInt, reduces | signed},
	OpMinU:     {"minu", 2, sigInt, reduces},
	OpMaxS:     {"maxs", 2, sigInt, reduces | signed},
	OpMaxU:     {"maxu", 2, sigInt, reduces},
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
	OpLtS:    {"lts", 2, sigIntCompare, computes | orders | signed},
	OpLeS:    {"les", 2, sigIntCompare, computes | orders | signed},
	OpLtU:    {"ltu", 2, sigIntCompare, computes | orders},
	OpLeU:    {"leu", 2, sigIntCompare, computes | orders},
	OpFEq:    {"feq", 2, sigFloatCompare, abelian},
	OpFNe:    {"fne", 2, sigFloatCompare, abelian},
	OpFLt:    {"flt", 2, sigFloatCompare, computes},
	OpFLe:    {"fle", 2, sigFloatCompare, computes},
	OpSelect: {"select", 3, sigSpecial, pure | lanewise},

	OpTrunc:       {"trunc", 1, sigConvert, computes},
	OpZExt:        {"zext", 1, sigConvert, computes},
	OpSExt:        {"sext", 1, sigConvert, computes | signed},
	OpFConvert:    {"fconvert", 1, sigConvert, computes},
	OpSToF:        {"stof", 1, sigConvert, computes | signed},
	OpUToF:        {"utof", 1, sigConvert, computes},
	OpFToS:        {"ftos", 1, sigConvert, computes | signed},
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
	OpLoad:            {"load", 1, sigSpecial, reads | addresses | aligned},
	OpStore:           {"store", 2, sigSpecial, writes | addresses | aligned},
	OpAtomic:          {"atomic", 3, sigSpecial, reads | writes | addresses},
	OpFence:           {"fence", 1, sigSpecial, reads | writes},
	OpBarrier:         {"barrier", 1, sigSpecial, reads | writes},
	OpSubgroupBarrier: {"subgroupbarrier", 0, sigSpecial, reads | writes},
	OpSubgroupShuffle: {"subgroupshuffle", 2, sigSpecial, 0},

	OpImageData:   {"imagedata", 1, sigSpecial, pure},
	OpSamplerBits: {"samplerbits", 1, sigSpecial, pure},
	OpMakeSampler: {"makesampler", 1, sigSpecial, pure},

	OpUseCoordinate: {"usecoordinate", 3, sigSpecial, writes},
	OpCheck:         {"check", 3, sigSpecial, pure},
	OpStray:         {"stray", 2, sigSpecial, writes},

	OpMaskedLoad:    {"maskedload", 2, sigSpecial, reads | addresses | aligned | vectorised},
	OpMaskedStore:   {"maskedstore", 3, sigSpecial, writes | addresses | aligned | vectorised},
	OpGather:        {"gather", 3, sigSpecial, reads | vectorised},
	OpScatter:       {"scatter", 0, sigSpecial, writes | variadic | vectorised},
	OpLookUp:        {"lookup", 2, sigSpecial, reads | vectorised},
	OpLoadQuads:     {"loadquads", 0, sigSpecial, reads | variadic | vectorised},
	OpStoreQuad:     {"storequad", 2, sigSpecial, writes | addresses | vectorised},
	OpShuffle:       {"shuffle", 3, sigSpecial, pure | vectorised},
	OpPermute:       {"permute", 2, sigSpecial, pure | vectorised},
	OpAnyLane:       {"anylane", 1, sigSpecial, pure | vectorised},
	OpAllLanes:      {"alllanes", 1, sigSpecial, pure | vectorised},
	OpMaskBits:      {"maskbits", 1, sigSpecial, pure | vectorised},
	OpMulWideU:      {"mulwideu", 2, sigInt, abelian | vectorised},
	OpSubword:       {"subword", 3, sigInt, computes | vectorised},
	OpRsqrtEstimate: {"rsqrtestimate", 1, sigFloat, computes | vectorised},
	OpPrefetch:      {"prefetch", 1, sigSpecial, writes | addresses | vectorised},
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

// Arity returns the number of operands, or 0 if that varies. FlagChecked adds one.
func (op Op) Arity() int { return int(ops[op].operands) }

// has reports whether the operation has any of the traits.
func (op Op) has(traits opTraits) bool { return ops[op].traits&traits != 0 }

// IsFloating reports whether the instruction's place means nothing.
func (op Op) IsFloating() bool { return op.has(floating) }

// IsPure reports whether the result depends on the operands alone, and
// computing it when it is not needed does no harm.
func (op Op) IsPure() bool { return op.has(pure) }

// IsLanewise reports whether the operation applies to each component alone.
func (op Op) IsLanewise() bool { return op.has(lanewise) }

func (op Op) commutes() bool { return op.has(commutes) }

// IsTerminator reports whether the operation ends a region.
func (op Op) IsTerminator() bool { return op.has(terminator) }

// IsExit reports whether the operation is a break or a continue.
func (op Op) IsExit() bool { return op.has(exits) }

// Opens reports whether the operation begins a construct.
func (op Op) Opens() bool { return op.has(opens) }

// Reads reports whether the operation may read memory.
func (op Op) Reads() bool { return op.has(reads) }

// Writes reports whether the operation may write memory or order accesses to it.
func (op Op) Writes() bool { return op.has(writes) }

// IsCompare reports whether the operation is a comparison.
func (op Op) IsCompare() bool {
	return ops[op].sig == sigIntCompare || ops[op].sig == sigFloatCompare
}

func (op Op) isVariadic() bool { return op.has(variadic) }

// IsInert reports whether the instruction does nothing where it stands: it is floating, or a nop.
func (op Op) IsInert() bool { return op == OpNop || op.has(floating) }

// IsControl reports whether the operation is part of a construct, or ends a region. A call is neither.
func (op Op) IsControl() bool { return op.has(opens | belongs | terminator) }

// IsBracket reports whether the operation begins or ends a region of a construct.
func (op Op) IsBracket() bool { return op.has(opens) || op == OpElse || op == OpEnd }

// IsReceiver reports whether the operation is a loop's parameter or a construct's result.
func (op Op) IsReceiver() bool { return op.has(receives) }

// IsLoadOrStore reports whether the operation is a load or store with no mask.
func (op Op) IsLoadOrStore() bool { return op == OpLoad || op == OpStore }

// IsVectorised reports whether the operation appears only in vectorised code.
func (op Op) IsVectorised() bool { return op.has(vectorised) }

// IsIntArithmetic reports whether the operands and the result all have one integer, or truth, type.
func (op Op) IsIntArithmetic() bool { return ops[op].sig == sigInt || ops[op].sig == sigLogic }

// IsBitwise reports whether the operation is and, or, or xor.
func (op Op) IsBitwise() bool { return ops[op].sig == sigLogic }

// IsDivision reports whether the operation gives an integer quotient or remainder.
func (op Op) IsDivision() bool { return op.has(divides) }

// IsShift reports whether the operation is a shift or a rotation.
func (op Op) IsShift() bool { return op.has(shifts) }

// IsResize reports whether the operation cuts or extends an integer.
func (op Op) IsResize() bool { return op == OpTrunc || op == OpZExt || op == OpSExt }

// IsAssociative reports whether the terms of a chain of the operation may be taken in any order, with the same result.
func (op Op) IsAssociative() bool { return op.has(associates) }

// IsEquality reports whether the operation says whether integers or pointers are equal, or unequal.
func (op Op) IsEquality() bool { return op == OpEq || op == OpNe }

// IsOrdering reports whether the operation says whether one integer or pointer is less than another, or at most it.
func (op Op) IsOrdering() bool { return op.has(orders) }

// IsSigned reports whether the operation takes integers as signed, where another takes them as unsigned.
func (op Op) IsSigned() bool { return op.has(signed) }

var unsignedOps = [numOps]Op{
	OpMulHiS: OpMulHiU, OpDivS: OpDivU, OpRemS: OpRemU, OpShrS: OpShrU, OpMinS: OpMinU, OpMaxS: OpMaxU,
	OpLtS: OpLtU, OpLeS: OpLeU, OpSExt: OpZExt, OpSToF: OpUToF, OpFToS: OpFToU,
}

// Unsigned returns the counterpart of a signed operation, and any other as it is.
func (op Op) Unsigned() Op {
	if op.IsSigned() {
		return unsignedOps[op]
	}
	return op
}

// Ordering returns the comparison a < b, or if inclusive a <= b.
func Ordering(isSigned, inclusive bool) Op {
	op := OpLtS
	if inclusive {
		op = OpLeS
	}
	if isSigned {
		return op
	}
	return op.Unsigned()
}

// IsInclusive reports whether an ordering holds for equal operands.
func (op Op) IsInclusive() bool { return op == OpLeS || op == OpLeU }
