package ir

import "math"

// The stored form has numbers of its own for operations, types and the like, so that the IR's
// may change freely. A stored number is an index into one of the lists below. Users keep program
// binaries, so no entry ever moves or goes: a new one is added at the end of its list.
//
// What only a back end makes, such as an OpGather, has no number and cannot be stored.

var storedOps = newNumbering(
	OpNop, OpConst, OpUndef, OpArg, OpSlotAddr, OpGlobalAddr, OpWorkItem, OpPrintfBuffer,
	OpBlock, OpIf, OpLoop, OpElse, OpEnd, OpParam, OpResult, OpBreak, OpContinue, OpReturn, OpUnreachable, OpCall,
	OpAdd, OpSub, OpMul, OpMulHiS, OpMulHiU, OpDivS, OpDivU, OpRemS, OpRemU, OpAnd, OpOr, OpXor,
	OpShl, OpShrS, OpShrU, OpRotl, OpMinS, OpMinU, OpMaxS, OpMaxU, OpAbs, OpClz, OpCtz, OpPopcount,
	OpFAdd, OpFSub, OpFMul, OpFDiv, OpFNeg, OpFAbs, OpFma, OpSqrt, OpRsqrt, OpFMin, OpFMax, OpFloor, OpCeil, OpFTrunc, OpRint,
	OpEq, OpNe, OpLtS, OpLeS, OpLtU, OpLeU, OpFEq, OpFNe, OpFLt, OpFLe, OpSelect,
	OpTrunc, OpZExt, OpSExt, OpFConvert, OpSToF, OpUToF, OpFToS, OpFToU, OpBitcast, OpHalfToFloat, OpFloatToHalf,
	OpPtrCast, OpPtrToInt, OpIntToPtr, OpSplat, OpBuild, OpExtract,
	OpPtrAdd, OpInSpace, OpLoad, OpStore, OpAtomic, OpFence, OpBarrier, OpSubgroupBarrier, OpSubgroupShuffle,
	OpImageData, OpSamplerBits, OpMakeSampler, OpUseCoordinate,
)

var (
	storedScalars = newNumbering(Void, Bool, I8, I16, I32, I64, F32, F64, PtrPrivate, PtrGlobal, PtrConstant, PtrLocal, PtrGeneric, Image, Sampler)
	storedSpaces  = newNumbering(Private, GlobalSpace, Constant, Local, Generic)
	storedQueries = newNumbering(GlobalID, LocalID, GroupID, GlobalSize, LocalSize, EnqueuedLocalSize, NumGroups, GlobalOffset, WorkDim, SubgroupSize)
	storedAtomics = newNumbering(AtomicLoad, AtomicStore, AtomicExchange, AtomicCompareExchange,
		AtomicAdd, AtomicAnd, AtomicOr, AtomicXor, AtomicMinS, AtomicMinU, AtomicMaxS, AtomicMaxU)
	storedLinkages   = newNumbering(External, Internal, Weak, PerModule)
	storedInlinings  = newNumbering(InlineDefault, InlineAlways, InlineNever)
	storedParamKinds = newNumbering(ParamValue, ParamStruct, ParamBuffer, ParamLocal, ParamImage, ParamSampler)
	storedAccesses   = newNumbering(AccessNone, ReadOnly, WriteOnly, ReadWrite)
	storedImageKinds = newNumbering(NoImage, Image1D, Image1DBuffer, Image1DArray, Image2D, Image2DArray, Image3D)

	// For flags the number is that of a bit.
	storedFlags = [...]Flags{FlagContract, FlagReassociate, FlagFinite, FlagNoSignedZero, FlagApprox, FlagVolatile}
)

// StoredQuery returns the query with a stored number, by which the built-in library's sources name it too.
func StoredQuery(number uint64) Query { return storedQueries.values[number] }

// StoredAtomicKind is StoredQuery for the kinds of atomic.
func StoredAtomicKind(number uint64) AtomicKind { return storedAtomics.values[number] }

// numbering maps between the values of a small type and their stored numbers.
type numbering[T ~uint8 | ~uint16] struct {
	values  []T
	numbers [256]uint8 // by value: its number plus one, or 0 if it has none
}

func newNumbering[T ~uint8 | ~uint16](values ...T) *numbering[T] {
	n := &numbering[T]{values: values}
	for number, value := range values {
		n.numbers[value] = uint8(number + 1)
	}
	return n
}

func (n *numbering[T]) numberOf(value T) uint64 {
	if n.numbers[value] == 0 {
		panic("ir: the module holds something that has no stored number")
	}
	return uint64(n.numbers[value] - 1)
}

// valueOf fails the codec if the number is not in use.
func (n *numbering[T]) valueOf(c *codec, number uint64) (value T) {
	if number >= uint64(len(n.values)) {
		c.fail()
		return value
	}
	return n.values[number]
}

// code reads or writes one value.
func (n *numbering[T]) code(c *codec, p *T) {
	if c.reading {
		*p = n.valueOf(c, c.read())
	} else {
		c.write(n.numberOf(*p))
	}
}

// typ codes a type as the number of its scalar, plus 256 for each component after the first.
func (c *codec) typ(t *Type) {
	if !c.reading {
		c.write(storedScalars.numberOf(t.Elem()) + 256*uint64(t.Len()-1))
		return
	}
	number := c.read()
	if number/256 >= MaxLen {
		c.fail()
		return
	}
	*t = storedScalars.valueOf(c, number%256).Vec(int(number/256) + 1)
}

func (c *codec) instFlags(flags *Flags) {
	if c.reading {
		bits := c.read()
		if bits>>len(storedFlags) != 0 {
			c.fail()
		}
		for bit, flag := range storedFlags {
			*flags |= flag * Flags(bits>>bit&1)
		}
		return
	}
	bits, left := uint64(0), *flags
	for bit, flag := range storedFlags {
		bits, left = bits|truthBits(left&flag != 0)<<bit, left&^flag
	}
	if left != 0 {
		panic("ir: the module holds a flag that has no stored number")
	}
	c.write(bits)
}

// immediate codes the one number that an instruction has besides its operands. A query is
// four times the number of its question, plus the dimension.
func (c *codec) immediate(in *Inst) {
	if !c.reading {
		switch in.Op {
		case OpWorkItem:
			q, dim := in.Query()
			c.write(4*storedQueries.numberOf(q) + uint64(dim))
		case OpConst:
			c.write(in.bits())
		case OpAtomic:
			c.write(storedAtomics.numberOf(in.AtomicKind()))
		case OpInSpace:
			c.write(storedSpaces.numberOf(in.TestedSpace()))
		default:
			c.write(uint64(in.imm))
		}
		return
	}
	switch number := c.read(); in.Op {
	case OpWorkItem:
		in.imm = packQuery(storedQueries.valueOf(c, number/4), int(number%4))
	case OpAtomic:
		in.imm = uint32(storedAtomics.valueOf(c, number))
	case OpInSpace:
		in.imm = uint32(storedSpaces.valueOf(c, number))
	case OpConst:
		in.setBits(number)
	default:
		in.imm = uint32(number)
		if number > math.MaxUint32 {
			c.fail()
		}
	}
}
