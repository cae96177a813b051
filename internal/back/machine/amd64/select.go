package amd64

// This file is the frame of instruction selection. It needs legal IR, and leaves a machine.Func:
//
//	%i = shl i64 %n i64:2
//	%a = ptradd global %p %i     becomes     %y = vaddps %x [%p+%n*4]
//	%v = load f32x8 %a
//	%y = fadd f32x8 %x %v
//
// It walks backward, and selects for a value only if a later instruction has asked for its register.
// So a user absorbs an operand (a comparison, an address, a load) just by not asking, and dead code
// vanishes. The cases are in control.go, memory.go, scalar.go, vector.go, lanes.go and mask.go.

import (
	"encoding/binary"
	"slices"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
)

type (
	reg  = machine.Reg
	inst = machine.Inst
	// pair is the registers of a value; only a vector of 64-bit lanes has two.
	pair [2]reg
)

// selector is the selection for one function, in progress.
type selector struct {
	Target
	*ir.Func
	out  *machine.Func
	pool *emitter
	size uint8 // of the vectors that the instruction being selected works on

	uses     []int32             // by value: how often it is an operand
	context  []context           // by instruction
	inverted []bool              // by mask: its register holds the complement
	regs     []pair              // by value: None until something asks
	aliases  []reg               // by register that was asked for: the one that turned out to hold the value
	labels   [][2]machine.Label  // by construct: its end, and its loop head or else arm; plus one
	literals map[machine.Mem]reg // the constants, by their place in the pool

	tables   map[ir.Value]*jumpTable    // by the first if of a tree
	isInTree map[ir.Value]bool          // the ifs that a table jumps past
	landings map[ir.Value]machine.Label // by the instruction that follows
	// namesRAX says that some instruction works on rax or rdx, so that the allocator cannot have those.
	namesRAX bool

	at  ir.Value // the instruction being selected
	seq []inst   // what it has become so far, in forward order
	// branchLoad is the last load that a branch has absorbed: see branchesOnLoad.
	branchLoad ir.Value
}

// context is where an instruction runs.
type context struct {
	loop ir.Value // the innermost, or None
	// stretch changes at each branch, label and write to memory, so a load may move anywhere within its own.
	stretch int32
	section machine.Section
}

func selectInstructions(t Target, pool *emitter, f *ir.Func) (_ *machine.Func, namesRAX bool) {
	n := len(f.Insts)
	s := &selector{
		Target: t, Func: f, out: machine.NewFunc(2 * n), pool: pool,
		uses: f.UseCounts(), context: make([]context, n), inverted: make([]bool, n), regs: make([]pair, n),
		labels: make([][2]machine.Label, n), literals: map[machine.Mem]reg{},
		tables: map[ir.Value]*jumpTable{}, isInTree: map[ir.Value]bool{}, landings: map[ir.Value]machine.Label{},
	}
	s.survey()
	code := make([]inst, 0, n+n/4)
	for s.at = f.Len() - 1; s.at > 0; s.at-- {
		s.seq = s.seq[:0]
		if landing, ok := s.landings[s.at]; ok {
			s.emit(inst{Op: machine.OpJump, Label: landing})
			s.place(machine.OpLabel, landing, 0, 0)
		}
		s.size = s.sizeAt(s.at)
		s.selectAt(s.at)
		for i := len(s.seq) - 1; i >= 0; i-- {
			code = append(code, s.seq[i])
		}
	}
	slices.Reverse(code)
	// Users were selected before their operands, so they name registers that only stand in: see define.
	for i := range code {
		for _, r := range code[i].Uses() {
			*r = s.resolve(*r)
		}
	}
	for i, r := range s.out.Lists {
		s.out.Lists[i] = s.resolve(r)
	}
	s.out.Insts = code
	return s.out, s.namesRAX
}

// survey finds, walking forward, what the backward walk could not know yet.
func (s *selector) survey() {
	var now context
	for v := range s.Len() {
		in := s.At(v)
		if in.Op == ir.OpEnd || in.Op == ir.OpElse {
			now.loop, now.section = s.context[in.Construct()].loop, s.context[in.Construct()].section
		}
		s.context[v] = now
		if in.Op == ir.OpIf {
			s.findTable(v)
		}
		switch {
		case in.Op == ir.OpLoop:
			now.loop = v
		case in.Op == ir.OpElse && s.At(in.Construct()).IsLikely() && s.bareExit(v) == ir.None:
			now.section = machine.Rare
		case in.Op == ir.OpIf && s.isCold(v, v, s.Else(v)), in.Op == ir.OpElse && s.isCold(in.Construct(), v, s.End(in.Construct())):
			now.section = max(now.section, machine.Cold)
		case in.Type.IsBool() && in.Type.IsVector():
			s.inverted[v] = s.selectsInverted(v)
		}
		if in.Op.Writes() && in.Op != ir.OpPrefetch || in.Op.IsBracket() {
			now.stretch++
		}
	}
}

func (s *selector) resolve(r reg) reg {
	for int(r) < len(s.aliases) && s.aliases[r] != machine.None {
		r = s.aliases[r]
	}
	return r
}

func (s *selector) selectAt(v ir.Value) {
	in := s.At(v)
	switch {
	case in.Op.IsInert() || in.Op.IsReceiver(): // constants have no instruction, and labels define the receivers
	case in.Type == ir.Void && !in.Op.Writes():
		s.control(v)
	case s.regs[v][0] == machine.None && !in.Op.Writes() && !in.IsVolatile(), v == s.branchLoad: // dead, or absorbed
	case in.Op.Reads() || in.Op.Writes():
		s.define(v, s.memory(v))
	case in.Op == ir.OpBuild: // always of constants, so a literal: see pair
	case in.Type.IsVector() && in.Type.IsBool():
		s.define(v, pair{s.maskOp(v)})
	case inVectorRegister(in.Type):
		s.define(v, s.vectorOp(v))
	default:
		s.define(v, pair{s.scalarOp(v)})
	}
}

// sizeOf returns the bytes of a register that a type takes, if it is in vector registers.
func (s *selector) sizeOf(t ir.Type) uint8 {
	if s.isHalved && (!inVectorRegister(t) || t.Bits() < 64) {
		return s.registerSize() / 2
	}
	return s.registerSize()
}

// sizeAt returns that of an instruction's result or its largest operand.
func (s *selector) sizeAt(v ir.Value) uint8 {
	size := s.sizeOf(s.TypeOf(v))
	for i := 0; s.isHalved && i < len(s.Operands(v)); i++ {
		size = max(size, s.sizeOf(s.TypeOf(s.Operands(v)[i])))
	}
	return size
}

func inVectorRegister(t ir.Type) bool { return t.IsVector() || t.IsFloat() }

// wide is 1 for 64-bit lanes, and else 0. Added to an instruction
// for 32-bit lanes it gives the right form, which is the next row of the table.
func wide(t ir.Type) machine.Op { return machine.Op(t.Bits() / 64) }

// halves returns how many registers a value takes.
func (s *selector) halves(t ir.Type) int {
	if t.IsVector() && !s.isHalved {
		return 1 + int(wide(t))
	}
	return 1
}

func (s *selector) classOf(t ir.Type) machine.Class {
	switch {
	case !inVectorRegister(t):
		return machine.General
	case t.IsBool() && s.AVX512:
		return machine.Mask
	}
	return machine.Vector
}

// define says which registers hold v. Those that its users were given become aliases
// of them, so an operation that changes no bits, such as a truncation, needs no move.
func (s *selector) define(v ir.Value, p pair) {
	for h, asked := range s.regs[v] {
		if asked != machine.None {
			if missing := int(asked) + 1 - len(s.aliases); missing > 0 {
				s.aliases = append(s.aliases, make([]reg, missing)...)
			}
			s.aliases[asked] = p[h]
		}
	}
}

// pair asks for the registers of a value. A mask may be inverted in them.
func (s *selector) pair(v ir.Value) pair {
	if s.regs[v][0] != machine.None {
		return s.regs[v]
	}
	in := s.At(v)
	for h := range s.halves(in.Type) {
		switch in.Op {
		case ir.OpArg:
			s.regs[v][h] = rdi
		case ir.OpConst, ir.OpUndef, ir.OpBuild:
			s.regs[v][h] = s.literal(in.Type, func(i int) uint64 {
				bits, _ := s.ConstLane(v, min(i+h*s.lanes()/2, in.Type.Len()-1))
				return bits
			})
		default:
			s.regs[v][h] = s.out.NewReg(s.classOf(in.Type))
		}
	}
	return s.regs[v]
}

func (s *selector) reg(v ir.Value) reg { return s.pair(v)[0] }

// literal returns one register of constants of a type. No instruction
// defines it: the allocator loads it from the pool wherever it is needed.
func (s *selector) literal(t ir.Type, lane func(i int) uint64) reg {
	var buffer [64]byte
	data, class := buffer[:0], s.classOf(t)
	switch class {
	case machine.General:
		data = binary.LittleEndian.AppendUint64(data, lane(0))
	case machine.Mask:
		var set uint16
		for i := range s.lanes() {
			set |= uint16(lane(i)) << i
		}
		data = binary.LittleEndian.AppendUint16(data, set)
	default:
		for i := 0; len(data) < int(s.registerSize()); i++ {
			if t.IsBool() {
				data = binary.LittleEndian.AppendUint32(data, -uint32(lane(i)))
			} else if t.Bits() == 64 {
				data = binary.LittleEndian.AppendUint64(data, lane(i))
			} else {
				data = binary.LittleEndian.AppendUint32(data, uint32(lane(i)))
			}
		}
	}
	home := s.pool.constant(data)
	r, ok := s.literals[home]
	if !ok {
		r = s.out.NewReg(class)
		s.out.Values[r].Home, s.literals[home] = home, r
	}
	return r
}

// splat returns a vector register with the bits in every lane of t's width.
func (s *selector) splat(t ir.Type, bits uint64) reg {
	return s.literal(t.Vec(s.lanes()), func(int) uint64 { return bits })
}

func (s *selector) emit(in inst) {
	in.Pos = s.At(s.at).Pos
	s.seq = append(s.seq, in)
}

// result emits an instruction with a new destination, and returns that.
func (s *selector) result(class machine.Class, in inst) reg {
	in.Dst = s.out.NewReg(class)
	s.emit(in)
	return in.Dst
}

func sources(regs ...reg) (src [3]reg) {
	copy(src[:], regs)
	return src
}

// absorbs reports whether v has the operation, and may be made part of its only user.
func (s *selector) absorbs(v ir.Value, op ir.Op) bool {
	return s.Op(v) == op && s.uses[v] == 1 && s.nearby(v)
}

// nearby reports whether doing v's work here instead would do it no more often.
func (s *selector) nearby(v ir.Value) bool { return s.context[v].loop == s.context[s.at].loop }
