package amd64

// This file picks among equal forms of an instruction, when the allocator has reached it and knows
// where its operands are. It needs virtual registers and leaves the same ones, in another order.
// If %a is needed later and %b is not, the first of these would cost a copy of %a:
//
//	%c = add tied=%a %b     becomes     %c = add tied=%b %a

import "github.com/trefoil/trefoil/internal/back/machine"

// Arrange swaps operands, so that the one to be overwritten is one that dies
// and the one that may be in memory is one that is.
func (e *emitter) Arrange(in *machine.Inst, a *machine.Allocator) int {
	if in.Op == opDispatch {
		return -1
	}
	r := &table[in.Op]
	reusable := func(x machine.Reg) bool { return a.Dies(x) && a.InRegister(x) }
	inMemory := in.Mem.Base != machine.None
	switch {
	case in.Op >= opFirstFMA && in.Mask == machine.None:
		arrangeFMA(in, a, reusable)
	case in.Op == opVPTERNLOGD:
		arrangeTernary(in, reusable)
	case r.traits&commutes == 0 || inMemory:
	case r.layout == load:
		if !reusable(in.Tied) && reusable(in.Src[0]) || reusable(in.Src[0]) && a.Continues(in, in.Src[0]) {
			in.Tied, in.Src[0] = in.Src[0], in.Tied
		}
	case !a.InRegister(in.Src[0]):
		in.Src[0], in.Src[1] = in.Src[1], in.Src[0]
	}
	if rm := r.layout.rm; !inMemory && r.traits&regOnly == 0 && rm >= src0 && rm <= src2 {
		return int(rm - src0)
	}
	return -1
}

// arrangeFMA chooses among the three orders. Selection gives 231, or 213 if
// the addend is the memory operand.
func arrangeFMA(in *machine.Inst, a *machine.Allocator, reusable func(machine.Reg) bool) {
	order, signs, wide := fmaParts(in.Op)
	if order == fma213 {
		if !reusable(in.Tied) {
			in.Tied, in.Src[0] = in.Src[0], in.Tied
		}
		return
	}
	x, y, addend := in.Src[0], in.Src[1], in.Tied
	if y != machine.None && (!a.InRegister(x) || !reusable(x) && reusable(y) || a.Continues(in, y)) {
		x, y = y, x
	}
	switch {
	case !reusable(x) || reusable(addend) && !a.Continues(in, x):
		in.Src[0], in.Src[1] = x, y
	case y == machine.None || !a.InRegister(y):
		in.Op, in.Tied, in.Src[0], in.Src[1] = fmaOp(fma132, signs, wide), x, addend, y
	default:
		in.Op, in.Tied, in.Src[0], in.Src[1] = fmaOp(fma213, signs, wide), x, y, addend
	}
}

// arrangeTernary overwrites an operand that dies, if there is one.
func arrangeTernary(in *machine.Inst, reusable func(machine.Reg) bool) {
	for i, distance := range [...]int{2, 1} {
		if reusable(in.Tied) || !reusable(in.Src[i]) {
			continue
		}
		// Swap the rows of the truth table in which the two operands differ.
		in.Tied, in.Src[i] = in.Src[i], in.Tied
		rows := [...]int32{0x0c, 0x0a}[i]
		differ := (in.Imm>>(4-distance) ^ in.Imm) & rows
		in.Imm ^= differ | differ<<(4-distance)
	}
}
