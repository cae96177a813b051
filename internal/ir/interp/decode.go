package interp

import (
	"fmt"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// decoder translates functions into a program, callers first.
type decoder struct {
	*program
	functions []function

	f          *ir.Func
	fn         *function
	pos        ir.Pos
	top        register // the first free one
	privateEnd int64
	open       []construct
}

// construct is an open block, if or loop. Its lists are of jumps that await their target.
type construct struct {
	opener            ir.Value
	top               register // after its results
	start             int
	breaks, continues []int
	converges         bool // a loop whose sub-group must keep in step
}

// operand is a value's type, and the first of the registers that hold its lanes, or components.
type operand struct {
	t     ir.Type
	first register
}

func (d *decoder) operand(v ir.Value) operand { return operand{d.f.TypeOf(v), d.fn.registers[v]} }

func (o operand) lane(i int) register { return o.first + register(i) }

// offsetOf returns how far into a vector in memory a lane lies.
func (o operand) offsetOf(lane int) int { return lane * o.t.Elem().Size() }

func (d *decoder) function(index int) error {
	d.f, d.fn = d.module.Funcs[index], &d.functions[index]
	d.top, d.privateEnd = d.fn.registerBase, d.placeSlots(d.f, d.fn)
	d.land(d.fn.calls...)
	for v := range d.f.Len() {
		in := d.f.At(v)
		d.pos = in.Pos
		switch {
		case d.isVectorised && needsLaunch(in.Op):
			return fmt.Errorf("function %s: cannot interpret %s in vectorised code", d.f.Name, in.Op)
		case !d.isVectorised && in.Op.IsVectorised():
			return fmt.Errorf("function %s: cannot interpret %s outside vectorised code", d.f.Name, in.Op)
		case in.Op.IsInert(), in.Op.IsReceiver():
		case in.Op.IsControl():
			d.control(v)
		case in.Op == ir.OpCall:
			d.call(v)
		case in.Op.IsVectorised() && !in.Op.IsLanewise():
			d.vectorOperation(v)
		default:
			d.operation(v)
		}
	}
	return nil
}

func (d *decoder) emit(in instruction) int {
	d.code, d.positions = append(d.code, in), append(d.positions, d.pos)
	return len(d.code) - 1
}

// land makes jumps go to the next instruction.
func (d *decoder) land(jumps ...int) {
	for _, at := range jumps {
		d.code[at].imm = uint64(len(d.code))
	}
}

func (d *decoder) allocate(t ir.Type) register {
	d.top += register(t.Len())
	d.numRegisters = max(d.numRegisters, d.top)
	return d.top - register(t.Len())
}

func (d *decoder) define(v ir.Value) register {
	d.fn.registers[v] = d.allocate(d.f.TypeOf(v))
	return d.fn.registers[v]
}

func (d *decoder) move(t ir.Type, dst, src register) {
	for i := register(0); i < register(t.Len()) && dst != src; i++ {
		d.emit(instruction{op: opMove, dst: dst + i, a: src + i})
	}
}

func (d *decoder) control(v ir.Value) {
	switch in := d.f.At(v); in.Op {
	case ir.OpBlock, ir.OpIf, ir.OpLoop:
		d.openConstruct(v)
	case ir.OpElse:
		c := &d.open[len(d.open)-1]
		d.land(c.start)
		d.top = c.top
	case ir.OpEnd:
		d.closeConstruct()
	case ir.OpBreak, ir.OpContinue:
		d.exit(v)
	case ir.OpReturn:
		for _, result := range d.f.Operands(v) {
			d.move(d.f.Result, d.fn.result, d.fn.registers[result])
		}
		d.emit(instruction{op: opReturn})
	default:
		d.emit(instruction{op: opUnreachable})
	}
}

func (d *decoder) openConstruct(v ir.Value) {
	f := d.f
	for result, next := f.End(v)+1, f.Next(v); result < next; result++ {
		d.define(result)
	}
	c := construct{opener: v, top: d.top}
	switch f.Op(v) {
	case ir.OpIf:
		c.start = d.emit(instruction{op: opJumpUnless, a: d.fn.registers[f.At(v).Cond()]})
	case ir.OpLoop:
		for i, first := range f.Operands(v) {
			d.move(f.TypeOf(first), d.define(f.Receiver(v, i)), d.fn.registers[first])
		}
		c.start = len(d.code)
		c.converges = d.fn.hasSubgroupOps &&
			slices.ContainsFunc(f.Insts[v:f.End(v)], func(in ir.Inst) bool { return d.awaitsSubgroup(&in) })
	}
	d.open = append(d.open, c)
}

func (d *decoder) closeConstruct() {
	c := d.open[len(d.open)-1]
	d.open, d.top = d.open[:len(d.open)-1], c.top
	if c.converges {
		// Waiting at the loop's far end puts those who continue ahead of those
		// who are still in this round.
		d.land(c.continues...)
		d.emit(instruction{op: opConverge})
		d.emit(instruction{op: opJump, imm: uint64(c.start)})
	}
	d.land(c.breaks...)
}

func (d *decoder) exit(v ir.Value) {
	f, in := d.f, d.f.At(v)
	at := len(d.open) - 1
	for d.open[at].opener != in.Target() {
		at--
	}
	c, values := &d.open[at], f.Operands(v)

	// A continue assigns all parameters at once, so save those that it would
	// overwrite before reading them.
	sources := make([]register, len(values))
	for i, value := range values {
		sources[i] = d.fn.registers[value]
		if in.Op == ir.OpContinue && sources[i] >= c.top && sources[i] < d.fn.registers[f.Receiver(v, i)] {
			sources[i] = d.allocate(f.TypeOf(value))
			d.move(f.TypeOf(value), sources[i], d.fn.registers[value])
		}
	}
	for i, value := range values {
		d.move(f.TypeOf(value), d.fn.registers[f.Receiver(v, i)], sources[i])
	}
	switch {
	case in.Op == ir.OpContinue:
		c.continues = append(c.continues, d.emit(instruction{op: opJump, imm: uint64(c.start)}))
	case v+1 != f.End(in.Target()) || c.converges:
		c.breaks = append(c.breaks, d.emit(instruction{op: opJump}))
	}
}

func (d *decoder) call(v ir.Value) {
	in := d.f.At(v)
	callee := &d.functions[in.Callee()]
	for i, arg := range d.f.Operands(v) {
		d.move(d.f.TypeOf(arg), callee.parameters[i], d.fn.registers[arg])
	}
	callee.registerBase, callee.privateBase = max(callee.registerBase, d.top), max(callee.privateBase, d.privateEnd)
	callee.calls = append(callee.calls, d.emit(instruction{op: opCall}))
	if in.Type != ir.Void {
		d.move(in.Type, d.define(v), callee.result)
	}
}

func (d *decoder) operation(v ir.Value) {
	in, registers := d.f.At(v), d.fn.registers
	operands := d.f.Operands(v)
	if in.Op == ir.OpBuild {
		dst := d.define(v)
		for i, part := range operands {
			d.move(in.Type.Elem(), dst+register(i), registers[part])
		}
		return
	}
	a, b, c := registers[in.Args[0]], registers[in.Args[1]], registers[in.Args[2]]
	switch in.Op {
	case ir.OpZExt, ir.OpPtrCast, ir.OpIntToPtr, ir.OpImageData, ir.OpSamplerBits, ir.OpMakeSampler:
		registers[v] = a
	case ir.OpExtract:
		registers[v] = a + register(in.Component())
	case ir.OpSplat:
		dst := d.define(v)
		for i := range register(in.Type.Len()) {
			d.move(in.Type.Elem(), dst+i, a)
		}
	case ir.OpBitcast:
		d.bitcast(v, d.f.TypeOf(operands[0]), a)
	case ir.OpInSpace:
		d.emit(instruction{op: opInSpace, dst: d.define(v), a: a, c: register(in.TestedSpace())})
	case ir.OpLoad:
		x := operand{in.Type, d.define(v)}
		if d.isVectorised && in.IsVolatile() && in.Type == ir.I32 && in.Align() == 4 {
			// It may be a poll of a word that another goroutine sets, which Go allows only with an atomic.
			d.emit(instruction{op: opAtomic, t: uint8(ir.I32), from: uint8(ir.AtomicLoad), dst: x.first, a: a})
			return
		}
		for i := range x.t.Len() {
			d.load(x, i, a, x.offsetOf(i))
		}
	case ir.OpStore:
		x := d.operand(in.Stored())
		d.checkBounds(in.Address(), x.t)
		for i := range x.t.Len() {
			d.store(x, i, a, x.offsetOf(i))
		}
	case ir.OpAtomic:
		d.checkBounds(in.Address(), in.Type)
		d.emit(instruction{op: opAtomic, t: uint8(in.Type), from: uint8(in.AtomicKind()), dst: d.define(v), a: a, b: b, c: c})
	case ir.OpUseCoordinate:
	case ir.OpStray:
		d.emit(instruction{op: opStray, a: a, b: b, imm: uint64(in.Site())})
	case ir.OpFence:
		d.emit(instruction{op: opFence})
	case ir.OpBarrier:
		d.hasBarrier = true
		d.emit(instruction{op: opBarrier})
	case ir.OpSubgroupBarrier:
		d.emit(instruction{op: opConverge})
	case ir.OpSubgroupShuffle:
		d.emit(instruction{op: opShuffle, dst: d.define(v), a: a, b: b})
	default:
		d.lanewise(v)
	}
}

// load reads one lane of x from an address plus an offset.
func (d *decoder) load(x operand, lane int, address register, offset int) {
	d.emit(instruction{op: loadsBySize[x.t.Elem().Size()], dst: x.lane(lane), a: address, imm: uint64(offset)})
}

// store writes one lane of x to an address plus an offset.
func (d *decoder) store(x operand, lane int, address register, offset int) {
	d.emit(instruction{op: storesBySize[x.t.Elem().Size()], a: address, b: x.lane(lane), imm: uint64(offset)})
}

// checkBounds guards Go's heap, where private and local memory lie, against a stray store.
func (d *decoder) checkBounds(pointer ir.Value, t ir.Type) {
	if d.isVectorised { // it keeps those in its caller's block
		return
	}
	in := d.f.At(pointer)
	if in.Op == ir.OpSlotAddr && d.f.Slots[in.SlotIndex()].Size >= int64(t.Size()) {
		return
	}
	if space := in.Type.Space(); space == ir.Private || space == ir.Local {
		d.emit(instruction{op: opCheckBounds, a: d.fn.registers[pointer], c: register(space), imm: uint64(t.Size())})
	}
}

// bitcast moves pieces that are as wide as the narrower components.
func (d *decoder) bitcast(v ir.Value, from ir.Type, src register) {
	to := d.f.TypeOf(v)
	if to.Bits() == from.Bits() {
		d.fn.registers[v] = src
		return
	}
	dst, piece := d.define(v), ir.IntType(min(to.Bits(), from.Bits()))
	for bit := 0; bit < 8*to.Size(); bit += piece.Bits() {
		in := instruction{
			op: opDeposit, dst: dst + register(bit/to.Bits()), a: zeroRegister,
			b: src + register(bit/from.Bits()), c: register(bit % from.Bits()),
			imm: piece.Mask()<<8 | uint64(bit%to.Bits()),
		}
		if bit%to.Bits() != 0 {
			in.a = in.dst
		}
		d.emit(in)
	}
}

func (d *decoder) lanewise(v ir.Value) {
	in, operands := d.f.At(v), d.f.Operands(v)
	from := d.f.TypeOf(operands[0]).Elem()
	op := shortCut(in.Op, from)
	if in.Op == ir.OpPtrAdd && d.f.TypeOf(operands[1]).Elem() == ir.I32 {
		op = opPtrAdd32
	}
	if d.isVectorised && hasLatitude(in) {
		op = opEvalUnkindly
	}
	dst := d.define(v)
	for i := range register(in.Type.Len()) {
		r := [3]register{2: register(64 - from.Bits())}
		if op == opEval {
			r[2] = zeroRegister
		}
		for n, operand := range operands {
			r[n] = d.fn.registers[operand] + i
		}
		d.emit(instruction{
			op: op, irOp: in.Op, t: uint8(in.Type.Elem()), from: uint8(from),
			dst: dst + i, a: r[0], b: r[1], c: r[2], imm: in.Type.Mask(),
		})
	}
}

var (
	shortCuts = [...]opcode{
		ir.OpAdd: opAdd, ir.OpSub: opSub, ir.OpMul: opMul, ir.OpAnd: opAnd, ir.OpOr: opOr, ir.OpXor: opXor,
		ir.OpShl: opShl, ir.OpShrS: opShrS, ir.OpShrU: opShrU, ir.OpEq: opEq, ir.OpNe: opNe,
		ir.OpLtS: opLtS, ir.OpLeS: opLeS, ir.OpLtU: opLtU, ir.OpLeU: opLeU, ir.OpSelect: opSelect,
		ir.OpTrunc: opTrunc, ir.OpPtrToInt: opTrunc, ir.OpSExt: opSExt, ir.OpPtrAdd: opAdd,
	}
	singleShortCuts = [...]opcode{
		ir.OpFAdd: opAdd32, ir.OpFSub: opSub32, ir.OpFMul: opMul32, ir.OpFDiv: opDiv32, ir.OpFLt: opLt32,
	}
	doubleShortCuts = [...]opcode{ir.OpFAdd: opAdd64, ir.OpFSub: opSub64, ir.OpFMul: opMul64}
)

func shortCut(op ir.Op, from ir.Type) opcode {
	table := shortCuts[:]
	switch from {
	case ir.F32:
		table = singleShortCuts[:]
	case ir.F64:
		table = doubleShortCuts[:]
	}
	if int(op) < len(table) {
		return table[op]
	}
	return opEval
}
