package interp

import "github.com/trefoil/trefoil/internal/ir"

// This file decodes the operations that appear only in vectorised code. Like short vectors, they
// become scalar instructions for each lane, so the loop that executes them needs to know nothing of masks:
//
//	%x = maskedload i32x8 %p %mask   =>   x0 = poison; if mask0 { x0 = load p+0 }
//	                                      x1 = poison; if mask1 { x1 = load p+4 } ...

// quadBytes is the size of the pieces that OpLoadQuads and OpStoreQuad move.
const quadBytes = 16

func (d *decoder) vectorOperation(v ir.Value) {
	in := d.f.At(v)
	var args []operand
	for _, a := range d.f.Operands(v) {
		args = append(args, d.operand(a))
	}
	result := operand{in.Type, d.define(v)}
	switch in.Op {
	case ir.OpMaskedLoad:
		d.fillWithPoison(result)
		d.inRunningLanes(args[1], func(i int) { d.load(result, i, args[0].first, result.offsetOf(i)) })
	case ir.OpMaskedStore:
		d.inRunningLanes(args[2], func(i int) { d.store(args[1], i, args[0].first, args[1].offsetOf(i)) })
	case ir.OpGather:
		d.fillWithPoison(result)
		d.inRunningLanes(args[2], func(i int) { d.load(result, i, d.laneAddress(args[0], args[1], i), 0) })
	case ir.OpScatter:
		d.inRunningLanes(args[3], func(i int) { d.store(args[2], i, d.laneAddress(args[0], args[1], i), 0) })
	case ir.OpLookUp:
		d.lookUp(result, args[0], args[1], in.TableWords())
	case ir.OpLoadQuads:
		for i := range result.t.Len() {
			offset := result.offsetOf(i)
			d.load(result, i, args[offset/quadBytes].first, offset%quadBytes)
		}
	case ir.OpStoreQuad:
		for i := range args[1].t.Len() {
			if offset := args[1].offsetOf(i); offset/quadBytes == in.Component() {
				d.store(args[1], i, args[0].first, offset%quadBytes)
			}
		}
	case ir.OpShuffle:
		d.shuffle(result, args[0], args[1], in.Args[2])
	case ir.OpPermute:
		for i := range result.t.Len() {
			d.emit(instruction{op: opPickLane, dst: result.lane(i), a: args[0].first, b: args[1].lane(i), imm: uint64(result.t.Len())})
		}
	case ir.OpAnyLane:
		d.reduce(opOr, result, args[0])
	case ir.OpAllLanes:
		d.reduce(opAnd, result, args[0])
	case ir.OpMaskBits:
		d.move(ir.Bool, result.first, args[0].first)
		for i := 1; i < args[0].t.Len(); i++ {
			d.emit(instruction{op: opDeposit, dst: result.first, a: result.first, b: args[0].lane(i), imm: 1<<8 | uint64(i)})
		}
	case ir.OpPrefetch: // only a hint, and its address may be wild
	default:
		panic("interp: no meaning is known for " + in.Op.String())
	}
}

// inRunningLanes decodes an action for each lane in order, behind a test of that lane of the mask.
func (d *decoder) inRunningLanes(mask operand, action func(lane int)) {
	for i := range mask.t.Len() {
		top := d.top
		skip := d.emit(instruction{op: opJumpUnless, a: mask.lane(i)})
		action(i)
		d.land(skip)
		d.top = top
	}
}

// laneAddress returns a register that holds a base plus one lane of some signed offsets.
func (d *decoder) laneAddress(base, offsets operand, lane int) register {
	sum := instruction{op: opAdd, dst: d.allocate(base.t), a: base.first, b: offsets.lane(lane), imm: base.t.Mask()}
	if offsets.t.Elem() == ir.I32 {
		sum.op = opPtrAdd32
	}
	d.emit(sum)
	return sum.dst
}

func (d *decoder) fillWithPoison(x operand) {
	for i := range x.t.Len() {
		d.poisonLane(x, i)
	}
}

func (d *decoder) poisonLane(x operand, lane int) {
	d.emit(instruction{op: opTrunc, dst: x.lane(lane), a: d.poisonRegister, imm: x.t.Mask()})
}

func (d *decoder) shuffle(result, low, high operand, choices ir.Value) {
	n := result.t.Len()
	for i := range n {
		switch choice, _ := d.f.ConstLane(choices, i); {
		case choice < uint64(n):
			d.move(result.t.Elem(), result.lane(i), low.lane(int(choice)))
		case choice < uint64(2*n):
			d.move(result.t.Elem(), result.lane(i), high.lane(int(choice)-n))
		default:
			d.poisonLane(result, i)
		}
	}
}

// lookUp reads the whole table, as a processor may.
func (d *decoder) lookUp(result, address, indices operand, words int) {
	table := operand{ir.I32, d.top}
	for i := range words {
		d.load(operand{ir.I32, d.allocate(ir.I32)}, 0, address.first, 4*i)
	}
	for i := range result.t.Len() {
		d.emit(instruction{op: opPickLane, dst: result.lane(i), a: table.first, b: indices.lane(i), imm: uint64(words)})
	}
	d.top = table.first
}

// reduce combines all the lanes of a mask.
func (d *decoder) reduce(op opcode, result, mask operand) {
	d.move(ir.Bool, result.first, mask.first)
	for i := 1; i < mask.t.Len(); i++ {
		d.emit(instruction{op: op, dst: result.first, a: result.first, b: mask.lane(i)})
	}
}
