package emulator

// This file executes the instructions on general and mask registers, and jumps. Add one to scalarInstructions.

import (
	"math/big"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
)

type execution = func(*processor, *instruction)

// conditions are in the order of their encoding; an odd one negates the one before.
var conditions = []string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

func (p *processor) holds(condition int) bool {
	less := p.sign != p.overflow
	return [...]bool{p.overflow, p.carry, p.zero, p.carry || p.zero, p.sign, false, less, less || p.zero}[condition/2] != (condition%2 == 1)
}

// scalarInstruction returns the meaning of an instruction on general or mask registers, or nil.
func scalarInstruction(name string) execution {
	if execute := scalarInstructions[name]; execute != nil {
		return execute
	}
	for prefix, action := range conditionalInstructions {
		suffix, ok := strings.CutPrefix(name, prefix)
		if condition := slices.Index(conditions, suffix); ok && condition >= 0 && !strings.HasSuffix(name, "p") {
			return func(p *processor, in *instruction) { action(p, in.operands, p.holds(condition)) }
		}
	}
	return nil
}

var conditionalInstructions = map[string]func(p *processor, o []operand, holds bool){
	"j": func(p *processor, o []operand, holds bool) {
		if holds {
			p.rip = p.read(&o[0])
		}
	},
	"set": func(p *processor, o []operand, holds bool) { p.write(&o[0], truth(holds)) },
	// Either way it reads its source, and clears the top of a 32-bit destination.
	"cmov": func(p *processor, o []operand, holds bool) {
		p.write(&o[0], [...]uint64{p.read(&o[0]), p.read(&o[1])}[truth(holds)])
	},
}

// arithmetic computes a result of size bytes from operands cut to that size, and may set flags.
type arithmetic func(p *processor, a, b uint64, size int) uint64

// flags sets those that describe a result. Where the manual leaves one undefined, any value will do.
func (p *processor) flags(result uint64, size int, carry, overflow bool) uint64 {
	result &= ones(size)
	p.zero, p.sign, p.carry, p.overflow = result == 0, signed(result, size) < 0, carry, overflow
	return result
}

func add(p *processor, a, b uint64, size int) uint64 {
	sum := (a + b) & ones(size)
	return p.flags(sum, size, sum < a, signed((a^sum)&(b^sum), size) < 0)
}

func subtract(p *processor, a, b uint64, size int) uint64 {
	return p.flags(a-b, size, a < b, signed((a^b)&(a^(a-b)), size) < 0)
}

// clobbering returns arithmetic whose carry and overflow are clear or of no use.
func clobbering(f func(a, b uint64, size int) uint64) arithmetic {
	return func(p *processor, a, b uint64, size int) uint64 { return p.flags(f(a, b, size), size, false, false) }
}

func flagless(f func(a, b uint64, size int) uint64) arithmetic {
	return func(_ *processor, a, b uint64, size int) uint64 { return f(a, b, size) }
}

func and(a, b uint64, _ int) uint64      { return a & b }
func andNot(a, b uint64, _ int) uint64   { return ^a & b }
func or(a, b uint64, _ int) uint64       { return a | b }
func xor(a, b uint64, _ int) uint64      { return a ^ b }
func multiply(a, b uint64, _ int) uint64 { return a * b }

func count(b uint64, size int) uint64          { return b % uint64(8*max(size, 4)) }
func shiftLeft(a, b uint64, size int) uint64   { return a << count(b, size) }
func shiftRight(a, b uint64, size int) uint64  { return a >> count(b, size) }
func shiftSigned(a, b uint64, size int) uint64 { return uint64(signed(a, size) >> count(b, size)) }

func rotate(a, b uint64, size int) uint64 {
	width := uint64(8 * size)
	return a<<(b%width) | a>>(width-b%width)
}

func leadingZeros(_, b uint64, size int) uint64 { return uint64(8*size - bits.Len64(b)) }

// sources returns the last two operands, cut to the first one's size.
func (p *processor) sources(o []operand) (a, b uint64) {
	all := ones(o[0].size)
	return p.read(&o[len(o)-2]) & all, p.read(&o[len(o)-1]) & all
}

func assigning(f arithmetic) execution {
	return func(p *processor, in *instruction) {
		o := in.operands
		if in.locked {
			p.update(in, func(old uint64) uint64 { return f(p, old, p.read(&o[1])&ones(o[0].size), o[0].size) })
			return
		}
		a, b := p.sources(o)
		p.write(&o[0], f(p, a, b, o[0].size))
	}
}

func comparing(f arithmetic) execution {
	return func(p *processor, in *instruction) {
		a, b := p.sources(in.operands)
		f(p, a, b, in.operands[0].size)
	}
}

// update changes the first operand, atomically if the instruction is locked, and returns its old value.
func (p *processor) update(in *instruction, change func(old uint64) uint64) uint64 {
	for o := &in.operands[0]; ; {
		old := p.read(o)
		switch next := change(old); {
		case !in.locked:
			p.write(o, next)
			return old
		case o.kind != memory || o.size < 4:
			panic("cannot lock this operand")
		case o.size == 4 && atomic.CompareAndSwapUint32(at[uint32](p.address(o)), uint32(old), uint32(next)),
			o.size == 8 && atomic.CompareAndSwapUint64(at[uint64](p.address(o)), old, next):
			return old
		}
	}
}

func compareExchange(p *processor, in *instruction) {
	accumulator := operand{kind: generalRegister, size: in.operands[0].size, number: rax}
	old := p.update(in, func(old uint64) uint64 {
		if subtract(p, p.read(&accumulator), old, accumulator.size) == 0 {
			return p.read(&in.operands[1])
		}
		return old
	})
	if !p.zero {
		p.write(&accumulator, old)
	}
}

// pair returns rax and rdx, at a size of at least 2.
func pair(size int) (low, high *operand) {
	return &operand{kind: generalRegister, size: size, number: rax}, &operand{kind: generalRegister, size: size, number: rdx}
}

func integer(x uint64, size int, isSigned bool) *big.Int {
	if isSigned {
		return big.NewInt(signed(x, size))
	}
	return new(big.Int).SetUint64(x)
}

func lowWord(x *big.Int) uint64 { return new(big.Int).And(x, integer(ones(8), 8, false)).Uint64() }

func (p *processor) multiplyWide(o *operand, isSigned bool) {
	low, high := pair(o.size)
	product := integer(p.read(low), o.size, isSigned)
	product.Mul(product, integer(p.read(o), o.size, isSigned))
	p.write(low, p.flags(lowWord(product), o.size, false, false))
	p.write(high, lowWord(product.Rsh(product, uint(8*o.size))))
}

func (p *processor) divide(o *operand, isSigned bool) {
	low, high := pair(o.size)
	x, divisor := integer(p.read(high), o.size, isSigned), integer(p.read(o), o.size, isSigned)
	if divisor.Sign() == 0 {
		panic("division by zero")
	}
	x.Add(x.Lsh(x, uint(8*o.size)), integer(p.read(low), o.size, false))
	quotient, remainder := x.QuoRem(x, divisor, new(big.Int))
	if integer(lowWord(quotient)&ones(o.size), o.size, isSigned).Cmp(quotient) != 0 {
		panic("overflow in division")
	}
	p.write(low, p.flags(lowWord(quotient), o.size, false, false))
	p.write(high, lowWord(remainder))
}

func move(p *processor, in *instruction) { p.write(&in.operands[0], p.read(&in.operands[1])) }

func moveSigned(p *processor, in *instruction) {
	from := &in.operands[1]
	p.write(&in.operands[0], uint64(signed(p.read(from), from.size)))
}

func spreadSign(size int) execution {
	return func(p *processor, _ *instruction) {
		low, high := pair(size)
		p.write(high, uint64(signed(p.read(low), size)>>63))
	}
}

// onMasks returns an instruction on 16-bit masks.
func onMasks(f func(a, b uint64, size int) uint64) execution {
	return assigning(flagless(func(a, b uint64, _ int) uint64 { return uint64(uint16(f(a&0xffff, b&0xffff, 2))) }))
}

func nothing(*processor, *instruction) {}

var fence atomic.Uint32

var scalarInstructions = map[string]execution{
	"mov": move, "movzx": move, "movsx": moveSigned, "movsxd": moveSigned,
	"lea": func(p *processor, in *instruction) { p.write(&in.operands[0], p.address(&in.operands[1])) },
	"cdq": spreadSign(4), "cqo": spreadSign(8),

	"add": assigning(add), "sub": assigning(subtract), "cmp": comparing(subtract), "test": comparing(clobbering(and)),
	"and": assigning(clobbering(and)), "or": assigning(clobbering(or)), "xor": assigning(clobbering(xor)),
	"shl": assigning(clobbering(shiftLeft)), "shlx": assigning(flagless(shiftLeft)),
	"shr": assigning(clobbering(shiftRight)), "shrx": assigning(flagless(shiftRight)),
	"sar": assigning(clobbering(shiftSigned)), "sarx": assigning(flagless(shiftSigned)),
	"bextr":  assigning(clobbering(func(a, field uint64, _ int) uint64 { return a >> uint8(field) & (1<<uint8(field>>8) - 1) })),
	"rol":    assigning(clobbering(rotate)),
	"lzcnt":  assigning(clobbering(leadingZeros)),
	"tzcnt":  assigning(clobbering(func(_, b uint64, size int) uint64 { return uint64(min(8*size, bits.TrailingZeros64(b))) })),
	"popcnt": assigning(clobbering(func(_, b uint64, _ int) uint64 { return uint64(bits.OnesCount64(b)) })),

	"mul":  func(p *processor, in *instruction) { p.multiplyWide(&in.operands[0], false) },
	"div":  func(p *processor, in *instruction) { p.divide(&in.operands[0], false) },
	"idiv": func(p *processor, in *instruction) { p.divide(&in.operands[0], true) },
	"imul": func(p *processor, in *instruction) {
		if len(in.operands) == 1 {
			p.multiplyWide(&in.operands[0], true)
		} else {
			assigning(clobbering(multiply))(p, in)
		}
	},

	"cmpxchg": compareExchange,
	"xchg": func(p *processor, in *instruction) {
		p.write(&in.operands[1], p.update(in, func(uint64) uint64 { return p.read(&in.operands[1]) }))
	},
	"xadd": func(p *processor, in *instruction) {
		o := &in.operands[1]
		p.write(o, p.update(in, func(old uint64) uint64 { return add(p, old, p.read(o), o.size) }))
	},
	"mfence": func(*processor, *instruction) { fence.Add(1) },
	"nop":    nothing, "prefetcht0": nothing, "prefetchw": nothing,

	"jmp": func(p *processor, in *instruction) { p.rip = p.read(&in.operands[0]) },
	"call": func(p *processor, in *instruction) {
		p.push(p.rip)
		p.rip = p.read(&in.operands[0])
	},
	"ret": func(p *processor, _ *instruction) {
		p.rip = load(p.general[rsp], 8)
		p.general[rsp] += 8
	},

	"kmovw": onMasks(func(_, b uint64, _ int) uint64 { return b }),
	"knotw": onMasks(func(_, b uint64, _ int) uint64 { return ^b }),
	"kandw": onMasks(and), "kandnw": onMasks(andNot), "korw": onMasks(or), "kxorw": onMasks(xor),
	"kshiftrw": onMasks(func(a, b uint64, _ int) uint64 { return a >> b }),
	"kunpckbw": onMasks(func(a, b uint64, _ int) uint64 { return a<<8 | b&0xff }),
	"kmovb":    onMasks(func(_, b uint64, _ int) uint64 { return b & 0xff }),
	"kortestw": testMasks(0xffff), "kortestb": testMasks(0xff),
}

func testMasks(lanes uint64) execution {
	return comparing(func(p *processor, a, b uint64, _ int) uint64 {
		p.zero, p.carry, p.sign, p.overflow = (a|b)&lanes == 0, (a|b)&lanes == lanes, false, false
		return 0
	})
}
