package amd64

// This file selects what moves data between lanes, or changes their width or type. Lanes of 8 or
// 16 bits are kept in 32, with unspecified bits above. Lanes of 64 bits take two registers, so:
//
//	                                    %low = vpmovzxdq %x
//	%y = zext i64x8 %x     becomes      %upper = vextractf128 %x #1
//	                                    %high = vpmovzxdq %upper

import (
	"cmp"
	"math/bits"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
)

// broadcast copies a general register to every lane.
func (s *selector) broadcast(t ir.Type, x reg) reg {
	if s.AVX512 {
		return s.vector(opVPBROADCASTDFromGPR+wide(t), x)
	}
	return s.vector(opVBROADCASTSS+wide(t), s.result(machine.Vector, inst{Op: opVMOVD + wide(t), Size: 16, Src: sources(x)}))
}

// spreadLane copies one lane of a value to every lane of a register.
func (s *selector) spreadLane(x ir.Value, lane int) reg {
	words, n := 1+int(wide(s.TypeOf(x))), int(s.size/4)
	r, first := s.pair(x)[lane*words/n], lane*words%n
	return s.shuffle(r, r, func(i int) int { return first + i%words })
}

func (s *selector) upperHalf(x reg) reg {
	if s.AVX512 {
		return s.vectorImm(opVEXTRACT256, 1, x)
	}
	return s.vectorImm(opVEXTRACT128, 1, x)
}

// widen applies an instruction that doubles the width of lanes.
func (s *selector) widen(op machine.Op, x reg) pair {
	if s.isHalved {
		return pair{s.vector(op, x)}
	}
	return pair{s.vector(op, x), s.vector(op, s.upperHalf(x))}
}

// join puts together the low halves of two registers.
func (s *selector) join(low, high reg) reg {
	if s.isHalved {
		return low
	}
	if s.AVX512 {
		return s.vectorImm(opVINSERT256, 1, low, high)
	}
	return s.vectorImm(opVINSERT128, 1, low, high)
}

// narrow keeps the low 32 bits of 64-bit lanes.
func (s *selector) narrow(x pair) reg {
	return s.shuffle(x[0], cmp.Or(x[1], x[0]), func(i int) int { return 2 * i })
}

// pack brings the low bytes of each lane together at the bottom of a register.
func (s *selector) pack(x reg, bytes int) reg {
	if s.AVX512 {
		return s.vector(opVPMOVDB+machine.Op(bytes/2), x)
	}
	x = s.shuffleBytes(x, func(i int) int { return i%(4*bytes)/bytes*4 + i%bytes })
	return s.shuffle(x, x, func(i int) int { return i/bytes%2*4 + i%bytes })
}

// shuffleBytes rearranges each 16 bytes of a register alike.
func (s *selector) shuffleBytes(x reg, source func(i int) int) reg {
	return s.vector(opVPSHUFB, x, s.literal(ir.I32.Vec(s.lanes()), func(i int) (word uint64) {
		for b := range 4 {
			word |= uint64(source(i%4*4+b)) << (8 * b)
		}
		return word
	}))
}

// shuffle returns the 32-bit lanes of x followed by y that source names. It tries the cheapest
// instructions first: those that stay within each 16 bytes, and need no register of indices.
func (s *selector) shuffle(x, y reg, source func(i int) int) reg {
	n := int(s.size / 4)
	matches := func(pattern func(i int) int) bool {
		for i := range n {
			if source(i) != pattern(i) {
				return false
			}
		}
		return true
	}
	for high, op := range [...]machine.Op{opVUNPCKLPS, opVUNPCKHPS} {
		if matches(func(i int) int { return i&^3 + 2*high + i%4/2 + i%2*n }) {
			return s.vector(op, x, y)
		}
	}
	if matches(func(i int) int { return i&^3 + source(i%4)%4 + i%4/2*n }) {
		return s.vectorImm(opVSHUFPS, int32(source(0)%4|source(1)%4<<2|source(2)%4<<4|source(3)%4<<6), x, y)
	}
	indices := func() reg { return s.literal(ir.I32.Vec(n), func(i int) uint64 { return uint64(source(i % n)) }) }
	switch {
	case matches(func(i int) int { return i }):
		return x
	case x == y:
		return s.vector(opVPERMD, indices(), x)
	case s.AVX512:
		return s.result(machine.Vector, inst{Op: opVPERMT2D, Size: s.size, Tied: x, Src: sources(indices(), y)})
	case matches(func(i int) int { return source(i&^3)&^3 + i%4 }):
		return s.vectorImm(opVPERM2F128, int32(source(0)/4|source(4)/4<<4), x, y)
	case matches(func(i int) int { return 2*i + source(0)%2 }):
		return s.vectorImm(opVPERMQ, 0xd8, s.vectorImm(opVSHUFPS, int32(0x88+0x55*source(0)), x, y))
	}
	// AVX2 permutes one vector at a time, so permute each and blend. The lanes from x may be in place already.
	var fromY int32
	for i := range n {
		fromY |= int32(source(i) / n << i)
	}
	if !matches(func(i int) int { return max(i, source(i)/n*source(i)) }) {
		x = s.vector(opVPERMD, indices(), x)
	}
	return s.vectorImm(opVPBLENDD, fromY, x, s.vector(opVPERMD, indices(), y))
}

// lookUp permutes each vector of a table, or with AVX-512 each two. The higher bits of the indices then choose among the results.
func (s *selector) lookUp(table ir.Value, indices reg, words int) reg {
	var picked []reg
	each := min(s.lanes()<<bit(s.AVX512), words)
	for h := 0; h*s.lanes() < words; h += each / s.lanes() {
		out := inst{Op: opVPERMD, Size: s.size, Src: sources(indices), Mem: s.halfAddress(table, h)}
		if each > s.lanes() {
			out.Tied = s.result(machine.Vector, inst{Op: opVMOVUPS, Size: s.size, Mem: out.Mem})
			out.Op, out.Mem = opVPERMT2D, s.halfAddress(table, h+1)
		}
		picked = append(picked, s.result(machine.Vector, out))
	}
	for ; len(picked) > 1; each *= 2 {
		var isUpper reg
		if s.AVX512 {
			isUpper = s.result(machine.Mask, inst{Op: opVPTESTMD, Size: s.size, Src: sources(indices, s.splat(ir.I32, uint64(each)))})
		} else { // a blend looks only at sign bits
			isUpper = s.vectorImm(opVPSLLDI, int32(bits.LeadingZeros32(uint32(each))), indices)
		}
		for i := range len(picked) / 2 {
			picked[i] = s.blend(isUpper, ir.I32, picked[2*i+1], picked[2*i])
		}
		picked = picked[:len(picked)/2]
	}
	return picked[0]
}

// floatConversions is indexed by the operation, and by whether its source and its result are 64 bits wide.
var floatConversions = [...][2][2]machine.Op{
	ir.OpFConvert: {{0, opVCVTPS2PD}, {opVCVTPD2PS, 0}},
	ir.OpSToF:     {{opVCVTDQ2PS, opVCVTDQ2PD}, {opVCVTQQ2PS, opVCVTQQ2PD}},
	ir.OpUToF:     {{opVCVTUDQ2PS, opVCVTUDQ2PD}, {opVCVTUQQ2PS, opVCVTUQQ2PD}},
	ir.OpFToS:     {{opVCVTTPS2DQ, opVCVTTPS2QQ}, {opVCVTTPD2DQ, opVCVTTPD2QQ}},
	ir.OpFToU:     {{opVCVTTPS2UDQ, opVCVTTPS2UQQ}, {opVCVTTPD2UDQ, opVCVTTPD2UQQ}},
}

// conversion selects for an instruction whose result has other lanes than its operand.
func (s *selector) conversion(v ir.Value) pair {
	in := s.At(v)
	x, t := in.Args[0], in.Type
	from := s.TypeOf(x)
	switch in.Op {
	case ir.OpSplat, ir.OpBitcast:
		if from.IsVector() {
			return s.pair(x)
		}
		r := s.splatScalar(x)
		return pair{r, r}
	case ir.OpExtract:
		if in.Component() == 0 {
			return pair{s.vector(opVBROADCASTSS+wide(t), s.reg(x))}
		}
		return pair{s.spreadLane(x, in.Component())}
	case ir.OpTrunc, ir.OpPtrCast, ir.OpPtrToInt:
		if wide(from) > wide(t) {
			return pair{s.narrow(s.pair(x))}
		}
		return s.pair(x)
	case ir.OpZExt, ir.OpSExt, ir.OpIntToPtr:
		return s.extendVector(in.Op == ir.OpSExt, t, x)
	case ir.OpHalfToFloat:
		return pair{s.vector(opVCVTPH2PS, s.pack(s.reg(x), 2))}
	case ir.OpFloatToHalf:
		return pair{s.vector(opVPMOVZXWD, s.vector(opVCVTPS2PH, s.reg(x)))}
	case ir.OpFConvert, ir.OpSToF, ir.OpUToF, ir.OpFToS, ir.OpFToU:
		op := floatConversions[in.Op][wide(from)][wide(t)]
		switch {
		case op == opVCVTTPS2DQ && s.absorbs(x, ir.OpRint):
			return s.lanewise(opVCVTPS2DQ, 0, s.At(x).Args[0])
		case wide(from) < wide(t):
			return s.widen(op, s.reg(x))
		case wide(from) > wide(t):
			converted := s.lanewise(op, 0, x)
			return pair{s.join(converted[0], converted[1])}
		}
		return s.lanewise(op, 0, x)
	}
	panic("amd64: no vector instruction for " + in.Op.String())
}

// splatScalar returns a register with x in every lane, going through a general register only if it must.
func (s *selector) splatScalar(x ir.Value) reg {
	switch t := s.TypeOf(x); {
	case t.IsFloat():
		return s.reg(x)
	case s.Op(x) == ir.OpExtract && s.At(x).Component() == 0 && s.nearby(x):
		return s.vector(opVBROADCASTSS+wide(t), s.reg(s.At(x).Args[0]))
	case t.Bits() >= 32 && s.movableLoad(x):
		return s.result(machine.Vector, inst{Op: opVBROADCASTSS + wide(t), Size: s.size, Mem: s.address(s.At(x).Args[0])})
	default:
		return s.broadcast(t, s.reg(x))
	}
}

func (s *selector) extendVector(signed bool, t ir.Type, x ir.Value) pair {
	from := s.TypeOf(x)
	width := int32(from.Bits())
	var r reg
	switch {
	case width == 64:
		return s.pair(x)
	case width == 1:
		truth := uint64(1)
		if signed {
			truth = t.Mask()
		}
		yes := s.splat(t, truth)
		return s.choose(x, t, pair{yes, yes}, pair{})
	case width == 32 || !signed && (s.Op(x) == ir.OpLoad || s.Op(x) == ir.OpMaskedLoad): // loads fill with zeros
		r = s.reg(x)
	case !signed:
		r = s.vector(opVPAND, s.reg(x), s.splat(ir.I32, from.Mask()))
	case s.movableLoad(x):
		r = s.result(machine.Vector, inst{Op: opVPMOVSXBD + machine.Op(width/16), Size: s.sizeOf(from), Mem: s.address(s.At(x).Args[0])})
	default:
		r = s.vectorImm(opVPSRADI, 32-width, s.vectorImm(opVPSLLDI, 32-width, s.reg(x)))
	}
	if t.Bits() == 64 {
		return s.widen(opVPMOVZXDQ+machine.Op(bit(signed)), r)
	}
	return pair{r}
}
