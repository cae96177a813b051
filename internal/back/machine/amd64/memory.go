package amd64

// This file selects for accesses to memory and for calls. It also lets arithmetic absorb a load that
// nothing else uses, if no store or branch lies between them:
//
//	%x = load i32 %p
//	%y = add i32 %x i32:1     becomes     add [%p] #1
//	store %p %y
//
// Lanes of 8 or 16 bits are widened to 32 by the load, and narrowed again by the store.

import (
	"math"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
)

// movableLoad reports whether v is a load that its only user may do instead.
func (s *selector) movableLoad(v ir.Value) bool {
	return s.absorbs(v, ir.OpLoad) && !s.At(v).IsVolatile() && s.context[v].stretch == s.context[s.at].stretch
}

// foldableLoad returns the load that an instruction can do to get v, or None. It
// may be of a scalar, if the instruction can broadcast a lane of that width.
func (s *selector) foldableLoad(v ir.Value, op machine.Op) ir.Value {
	if s.absorbs(v, ir.OpSplat) {
		v = s.At(v).Args[0]
	}
	t, traits := s.TypeOf(v), table[op].traits
	laneMatches := (traits&(w1|evexW1) != 0) == (t.Bits() == 64)
	if s.movableLoad(v) && t.Bits() >= 32 && (t.IsVector() || s.AVX512 && traits&broadcasts != 0 && laneMatches) {
		return v
	}
	return ir.None
}

// lastOperand makes one register of v the operand that may be in memory.
func (s *selector) lastOperand(out *inst, index int, v ir.Value, h int) {
	switch load := s.foldableLoad(v, out.Op); {
	case load == ir.None:
		out.Src[index] = s.pair(v)[h]
	case s.TypeOf(load).IsVector():
		out.Mem = s.halfAddress(s.At(load).Args[0], h)
	default:
		out.Mem, out.Flags = s.address(s.At(load).Args[0]), out.Flags|flagBroadcast
	}
}

// halfAddress returns where one register of a vector lies in memory.
func (s *selector) halfAddress(ptr ir.Value, h int) machine.Mem {
	m, beyond := s.address(ptr), int32(h)*int32(s.size)
	if m.Disp > math.MaxInt32-beyond {
		m = machine.Mem{Base: s.reg(ptr)}
	}
	m.Disp += beyond
	return m
}

// memory selects for an instruction that reads or writes memory, and returns the registers of its result.
func (s *selector) memory(v ir.Value) pair {
	in := s.At(v)
	ptr := in.Args[0]
	switch in.Op {
	case ir.OpLoad:
		return s.load(in.Type, ptr, pair{})
	case ir.OpMaskedLoad:
		return s.load(in.Type, ptr, s.halfMasks(s.mask(in.Args[1]), in.Type))
	case ir.OpStore:
		s.store(in, pair{})
	case ir.OpMaskedStore:
		s.store(in, s.halfMasks(s.mask(in.Args[2]), s.TypeOf(in.Args[1])))
	case ir.OpGather:
		return s.indexed(opVPGATHERDD, in.Type, ptr, in.Args[1], in.Args[2], pair{})
	case ir.OpScatter:
		args := s.Operands(v)
		s.indexed(opVPSCATTERDD, s.TypeOf(args[2]), args[0], args[1], args[3], s.pair(args[2]))
	case ir.OpLookUp:
		return pair{s.lookUp(ptr, s.reg(in.Args[1]), in.TableWords())}
	case ir.OpLoadQuads:
		quads := s.Operands(v)
		r := s.result(machine.Vector, inst{Op: opVMOVUPS, Size: 16, Mem: s.address(quads[0])})
		for i := 1; i < len(quads); i++ {
			r = s.result(machine.Vector, inst{Op: opVINSERT128, Size: s.size, Src: sources(r), Mem: s.address(quads[i]), Imm: int32(i)})
		}
		return pair{r}
	case ir.OpStoreQuad:
		out := inst{Op: opVEXTRACT128, Size: s.size, Src: sources(s.reg(in.Args[1])), Mem: s.address(ptr), Imm: int32(in.Component())}
		if in.Component() == 0 {
			out.Op, out.Size = opVMOVUPSSt, 16
		}
		s.emit(out)
	case ir.OpAtomic:
		return pair{s.atomic(v)}
	case ir.OpFence:
		// The processor keeps every order but that of a store before a load.
		if order, ok := s.ConstBits(ptr); !ok || order == ir.OrderSeqCst {
			s.namesRAX = true
			s.emit(inst{Op: opMFENCE, Dst: rax})
		}
	case ir.OpPrefetch:
		s.emit(inst{Op: opPREFETCHT0 + machine.Op(bit(in.Flags&ir.FlagExclusive != 0)), Mem: s.address(ptr)})
	case ir.OpCall:
		s.emit(inst{Op: machine.OpCall, Imm: int32(in.Callee())})
	case ir.OpSubgroupBarrier: // lanes are always in step
	default:
		panic("amd64: no instruction for " + in.Op.String())
	}
	return pair{}
}

// load reads a value, in the lanes of masks unless those are None.
func (s *selector) load(t ir.Type, ptr ir.Value, masks pair) pair {
	bits := t.Bits()
	if !inVectorRegister(t) {
		op := opMOV
		if bits < 32 {
			op = opMOVZXB + machine.Op(bits/16)
		}
		return pair{s.general(inst{Op: op, Size: scalarSize(t), Mem: s.address(ptr)})}
	}
	return s.eachHalf(t, func(h int) reg {
		out := inst{Op: opVMOVUPS + wide(t), Size: s.size, Mem: s.halfAddress(ptr, h)}
		switch {
		case !t.IsVector():
			out.Op = opVBROADCASTSS + wide(t)
		case bits < 32:
			out.Op = opVPMOVZXBD + machine.Op(bits/16)
		}
		if masks[h] != machine.None && s.AVX512 {
			out.Mask, out.Flags = masks[h], flagZeroing
		} else if masks[h] != machine.None {
			out.Op, out.Src[0] = opVMASKMOVPS, masks[h]
		}
		return s.result(machine.Vector, out)
	})
}

func (s *selector) store(in *ir.Inst, masks pair) {
	ptr, x := in.Args[0], in.Args[1]
	t := s.TypeOf(x)
	bytes := t.Elem().Size()
	if !t.IsVector() {
		s.storeScalar(ptr, x)
		return
	}
	for h := range s.halves(t) {
		out := inst{Op: opVMOVUPSSt + wide(t), Size: s.size, Src: sources(s.pair(x)[h]), Mem: s.halfAddress(ptr, h)}
		switch {
		case bytes < 4 && s.AVX512:
			out.Op = opVPMOVDB + machine.Op(bytes/2)
		case bytes < 4:
			out.Op, out.Size, out.Src[0] = [...]machine.Op{opVMOVQOut, opVMOVUPSSt}[bytes/2], 16, s.pack(out.Src[0], bytes)
		case in.Flags&ir.FlagStreaming != 0 && in.Op == ir.OpStore:
			out.Op = opVMOVNTPS
		}
		if s.AVX512 {
			out.Mask = masks[h]
		} else if masks[h] != machine.None {
			out.Op, out.Src[1] = opVMASKMOVPSSt, masks[h]
		}
		s.emit(out)
	}
}

func (s *selector) storeScalar(ptr, x ir.Value) {
	value := s.At(x)
	out := inst{Op: opMOVSt, Size: uint8(value.Type.Size()), Mem: s.address(ptr)}
	switch old := value.Args[0]; {
	case value.Type.IsFloat():
		out.Op, out.Size = opVMOVDOut+wide(value.Type), 16
	case out.Size == 1:
		out.Op = opMOVBSt
	case s.absorbs(x, ir.OpAdd) && s.movableLoad(old) && s.At(old).Args[0] == ptr:
		s.addToMemory(out, value.Args[1])
		return
	}
	out.Src[0] = s.reg(x)
	s.emit(out)
}

func (s *selector) addToMemory(out inst, x ir.Value) {
	if n, ok := s.immediate(x); ok {
		out.Op, out.Imm = opADDISt, n
	} else {
		out.Op, out.Src[0] = opADDSt, s.reg(x)
	}
	s.emit(out)
}

// splitScale takes from an offset a shift that loses no bits, and that an address can do.
func splitScale(f *ir.Func, offset ir.Value) (index ir.Value, scale uint8) {
	in := f.At(offset)
	if in.Op != ir.OpShl {
		return offset, 0
	}
	n, ok := f.ConstBits(in.Args[1])
	top := in.Type.Mask() &^ (in.Type.Mask() >> (n + 1))
	if ok && n <= 3 && (in.Flags&ir.FlagNoOverflow != 0 || f.KnownZeros(in.Args[0])&top == top) {
		return in.Args[0], uint8(n)
	}
	return offset, 0
}

// indexed selects a gather, or with values a scatter.
func (s *selector) indexed(op machine.Op, t ir.Type, base, offsets, mask ir.Value, values pair) pair {
	m, index := s.address(base), s.At(offsets)
	if m.Index != machine.None { // the offsets need that field
		m = machine.Mem{Base: s.reg(base)}
	}
	offsets, m.Scale = splitScale(s.Func, offsets)
	op += wide(t) + 2*wide(index.Type) // the rows are DD, DQ, QD, QQ: the width of the index, then of the data
	// If either has 64-bit lanes, one instruction does only half of them, and the narrower operands are split to match.
	indices, steps := s.pair(offsets), max(s.halves(t), s.halves(index.Type))
	split := func(p *pair) {
		if steps == 2 && p[1] == machine.None && p[0] != machine.None {
			p[1] = s.upperHalf(p[0])
		}
	}
	split(&indices)
	split(&values)
	masks := pair{s.mask(mask)}
	switch {
	case s.IsConst(mask, 1):
		masks[1] = masks[0]
	case s.AVX512 && steps == 2 || s.halves(t) == 2:
		masks = s.halfMasks(masks[0], ir.I64.Vec(s.lanes()))
	default:
		split(&masks)
	}

	var out pair
	for h := range steps {
		m.Index = indices[h]
		// The instruction clears its mask as it goes, so the emitter copies that into Temp.
		access := inst{Op: op, Size: s.size, Mem: m, Src: sources(values[h]), Temp: s.out.NewReg(s.classOf(s.TypeOf(mask)))}
		if s.AVX512 {
			access.Mask = masks[h]
		} else {
			access.Src[0] = masks[h]
		}
		if values[h] != machine.None {
			s.emit(access)
		} else {
			out[h] = s.result(machine.Vector, access)
		}
	}
	if steps > s.halves(t) && values[0] == machine.None {
		return pair{s.join(out[0], out[1])}
	}
	return out
}

func (s *selector) atomic(v ir.Value) reg {
	in := s.At(v)
	ptr, x := in.Args[0], in.Args[1]
	out := inst{Size: scalarSize(in.Type), Mem: s.address(ptr), Flags: flagLock}
	switch kind := in.AtomicKind(); {
	case kind == ir.AtomicLoad:
		return s.load(in.Type, ptr, pair{})[0]
	case kind == ir.AtomicStore:
		s.storeScalar(ptr, x)
		return s.reg(x)
	case kind == ir.AtomicCompareExchange: // cmpxchg takes the expected value in rax, and leaves the old one there
		s.namesRAX = true
		s.emit(inst{Op: opMOV, Size: out.Size, Dst: rax, Src: sources(s.reg(in.Args[2]))})
		out.Op, out.Src[0] = opCMPXCHG, s.reg(x)
		s.emit(out)
		return s.general(inst{Op: opMOV, Size: out.Size, Src: sources(rax)})
	case kind == ir.AtomicExchange:
		out.Op, out.Flags = opXCHG, 0 // it is always locked
	case s.regs[v][0] == machine.None: // legalise has left only additions, and nothing wants this one's result
		s.addToMemory(out, x)
		return machine.None
	default:
		out.Op = opXADD
	}
	out.Tied = s.reg(x)
	return s.general(out)
}
