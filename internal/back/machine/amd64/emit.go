package amd64

// This file is the machine.Emitter. It takes instructions on physical registers from the allocator,
// and leaves one program: the sections of all functions, hot code first, then the pool of constants.
// Jumps always have 32-bit offsets, which link fills in. The only rewrites are of needless jumps:
//
//	   branch if less to L1
//	   jump to L2               becomes        branch if not less to L2
//	L1:                                     L1:
//
// The same pair changes places if L2 is a loop's head, since the way back is the likely one.

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
)

const (
	// stackAlign is the alignment of the stack pointer at every call.
	stackAlign = 64
	loopAlign  = 32
)

// place is a position in the code before its sections are joined.
type place struct {
	section machine.Section
	offset  int32
}

type labelPlace struct {
	place
	jumps  int   // to the label, so far
	isHead bool  // of a loop that has begun
	next   int32 // if its code is only a jump: that one's label, plus one
}

// fixup is a 32-bit field that is relative to its own end.
type fixup struct {
	place
	target int32 // a label, a function, or for the pool nothing
}

// emitter collects the code of all the functions of a program.
type emitter struct {
	vectorSize uint8
	sections   [machine.NumSections][]byte
	section    machine.Section
	positions  [machine.NumSections][]machine.Position
	// emitted is where the last instruction ended. The allocator's moves after that serve the next one.
	emitted [machine.NumSections]int32

	labels            []labelPlace
	firstLabel        int32   // of this function
	entries           []place // by function
	jumps             [machine.NumSections][]fixup
	calls, poolFields []fixup
	tables            []*jumpTable
	table             *jumpTable // whose places are being named
	// newLabels were placed since the last instruction of the section.
	newLabels   [machine.NumSections][]int32
	frameFields []place // of this function
	// lastLabel bounds how far back the peephole optimisations may look.
	lastLabel [machine.NumSections]int32

	constants []byte
	pooled    map[string]int32
}

func (e *emitter) here() place { return place{e.section, int32(len(e.sections[e.section]))} }

func (e *emitter) bytes(b ...byte) { e.sections[e.section] = append(e.sections[e.section], b...) }

// constant returns the place of some bytes in the pool, aligned to their size.
func (e *emitter) constant(data []byte) machine.Mem {
	offset, ok := e.pooled[string(data)]
	if !ok {
		offset = int32(ir.AlignUp(int64(len(e.constants)), int64(len(data))))
		e.constants = append(append(e.constants, make([]byte, int(offset)-len(e.constants))...), data...)
		e.pooled[string(data)] = offset
	}
	return machine.Mem{Base: pool, Disp: offset}
}

func (e *emitter) label(index int32) *labelPlace {
	for int(index) >= len(e.labels) {
		e.labels = append(e.labels, labelPlace{})
	}
	return &e.labels[index]
}

func (*emitter) OpName(op machine.Op) string {
	if op == opDispatch {
		return "dispatch"
	}
	name, _, _ := strings.Cut(table[op].name, " ")
	return name
}

// RegName gives a vector register no size, since the instruction has that.
func (*emitter) RegName(r machine.Reg) string {
	switch {
	case r == pool:
		return "pool"
	case r >= k0:
		return fmt.Sprint("k", number(r))
	case r >= zmm0:
		return fmt.Sprint("v", number(r))
	case r > rdi:
		return fmt.Sprint("r", number(r))
	}
	return [...]string{rax: "rax", rcx: "rcx", rdx: "rdx", rbx: "rbx", rsp: "rsp", rbp: "rbp", rsi: "rsi", rdi: "rdi"}[r]
}

func (e *emitter) SetSection(s machine.Section) { e.section = s }

func (e *emitter) encode(in machine.Inst) {
	code, poolField := encode(e.sections[e.section], &in)
	e.sections[e.section] = code
	if poolField != 0 {
		e.poolFields = append(e.poolFields, fixup{place: place{e.section, int32(poolField)}})
	}
}

// relative emits a jump or call, and lists its offset for link to fill in.
func (e *emitter) relative(list *[]fixup, target int32, opcode ...byte) {
	e.bytes(opcode...)
	*list = append(*list, fixup{e.here(), target})
	e.bytes(0, 0, 0, 0)
}

// The ModRM bytes for adjustStack.
const subRSP, addRSP = 0xec, 0xc4

// adjustStack adds or subtracts the frame's size, which endFunc fills in.
func (e *emitter) adjustStack(modRM byte) {
	e.bytes(0x48, 0x81, modRM)
	e.frameFields = append(e.frameFields, e.here())
	e.bytes(0, 0, 0, 0)
}

func (e *emitter) beginFunc(index int) {
	e.section, e.firstLabel, e.frameFields = machine.Hot, int32(len(e.labels)), e.frameFields[:0]
	e.align(loopAlign)
	e.entries[index] = e.here()
	e.notePosition(0)
	e.adjustStack(subRSP)
	e.emitted[e.section] = e.here().offset
}

// endFunc returns the stack that the function itself needs.
func (e *emitter) endFunc(frameSize int32) int {
	size := ir.AlignUp(int64(frameSize), stackAlign) + stackAlign
	for _, p := range e.frameFields {
		binary.LittleEndian.PutUint32(e.sections[p.section][p.offset:], uint32(size-8)) // the call has pushed 8
	}
	return int(size)
}

// align pads with as few no-ops as it can.
func (e *emitter) align(to int32) {
	nops := [...]string{"\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
		"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00"}
	for gap := -e.here().offset & (to - 1); gap > 0; gap = -e.here().offset & (to - 1) {
		e.bytes([]byte(nops[min(int(gap), len(nops))-1])...)
	}
}

// notePosition says that the code since the last instruction, and what follows, comes from a source line.
func (e *emitter) notePosition(pos ir.Pos) {
	known, start := e.positions[e.section], e.emitted[e.section]
	for len(known) > 0 && known[len(known)-1].Offset >= start { // its only code was a jump that has been removed
		known = known[:len(known)-1]
	}
	if n := len(known); n == 0 || known[n-1].Pos != pos {
		known = append(known, machine.Position{Offset: start, Pos: pos})
	}
	e.positions[e.section] = known
}

func (e *emitter) Emit(in *machine.Inst) {
	label := e.firstLabel + int32(in.Label)
	if !in.Op.IsLabel() {
		e.notePosition(in.Pos)
	}
	switch in.Op {
	case machine.OpLabel, machine.OpLoop:
		e.shortenJumpsTo(label)
		if in.Imm == machine.Innermost && e.section == machine.Hot {
			e.align(loopAlign)
		}
		// A label that nothing jumps to any more is no obstacle to shortening the jumps before it.
		l := e.label(label)
		l.place, l.isHead, e.newLabels[e.section] = e.here(), in.Op == machine.OpLoop, append(e.newLabels[e.section], label)
		if l.jumps > 0 || l.isHead {
			e.lastLabel[e.section] = e.here().offset
		}
	case machine.OpJump:
		e.forward(label)
		e.label(label).jumps++
		if e.label(label).isHead {
			label = e.branchBackInstead(label)
		}
		e.relative(&e.jumps[e.section], label, 0xe9)
	case machine.OpBranch:
		e.label(label).jumps++
		if in.Imm >= ccPlace {
			e.table.labels[in.Imm-ccPlace] = label
		} else {
			e.relative(&e.jumps[e.section], label, 0x0f, 0x80|byte(in.Imm))
		}
	case opDispatch:
		e.dispatch(in)
	case machine.OpCall:
		e.relative(&e.calls, in.Imm, 0xe8)
	case machine.OpReturn:
		e.adjustStack(addRSP)
		e.bytes(0xc3)
	default:
		if in.Temp != machine.None {
			e.gatherOrScatter(*in)
		} else {
			e.encode(*in)
		}
	}
	e.emitted[e.section] = e.here().offset
}

// forward comes before a jump. Whatever goes to a label that stands right here can go straight to the jump's own.
func (e *emitter) forward(to int32) {
	for _, label := range e.newLabels[e.section] {
		if l := e.label(label); l.place == e.here() && !l.isHead {
			l.next = to + 1
			e.label(to).jumps += l.jumps
		}
	}
	e.newLabels[e.section] = e.newLabels[e.section][:0]
}

// gatherOrScatter gives the instruction a copy of its mask, which it clears.
func (e *emitter) gatherOrScatter(in machine.Inst) {
	if in.Temp >= k0 {
		e.Move(in.Temp, in.Mask)
		in.Mask = in.Temp
	} else {
		e.Move(in.Temp, in.Src[0])
		in.Src[0] = in.Temp
	}
	if in.Dst != machine.None { // so as not to wait for its old value
		e.encode(machine.Inst{Op: opVPXOR, Size: 16, Dst: in.Dst, Src: [3]machine.Reg{in.Dst, in.Dst}})
	}
	e.encode(in)
}

// jumpSize is that of an unconditional jump. A branch has one more byte before it.
const jumpSize = 5

// recentJump finds the jump or branch that ends at an offset of this section, if no label is past its opcode. Else it returns nil.
func (e *emitter) recentJump(end int32) *fixup {
	jumps := e.jumps[e.section]
	for i := len(jumps) - 1; i >= max(len(jumps)-2, 0) && e.lastLabel[e.section] < end-4; i-- {
		if jumps[i].offset == end-4 {
			return &jumps[i]
		}
	}
	return nil
}

// branchBackInstead comes before a jump to a loop's head. If the last instruction is a
// branch, it gives that the opposite condition and the head. It returns where to jump now.
func (e *emitter) branchBackInstead(head int32) int32 {
	code, end := e.sections[e.section], e.here().offset
	branch := e.recentJump(end)
	if branch == nil || code[end-jumpSize] == 0xe9 {
		return head
	}
	code[end-jumpSize] ^= 1 // the low bit of the condition
	other := branch.target
	branch.target = head
	return other
}

// shortenJumpsTo removes a jump to the label that is about to follow it, and
// turns a branch over a jump into the opposite branch.
func (e *emitter) shortenJumpsTo(label int32) {
	code, end := e.sections[e.section], e.here().offset
	jump := e.recentJump(end)
	if jump == nil || code[end-jumpSize] != 0xe9 {
		return
	}
	if target := jump.target; target != label {
		branch := e.recentJump(end - jumpSize)
		if branch == nil || branch.target != label || code[end-2*jumpSize] == 0xe9 {
			return
		}
		code[end-2*jumpSize] ^= 1 // the low bit of the condition
		branch.target = target
	}
	e.label(label).jumps--
	e.sections[e.section], e.jumps[e.section] = code[:end-jumpSize], e.jumps[e.section][:len(e.jumps[e.section])-1]
}

// transfer returns the instructions that load and store a register, and their size.
func (e *emitter) transfer(r machine.Reg) (load, store machine.Op, size uint8) {
	switch {
	case r >= k0:
		return opKMOVW, opKMOVWSt, 0
	case r >= zmm0:
		return opVMOVUPS, opVMOVUPSSt, e.vectorSize
	}
	return opMOV, opMOVSt, 8
}

func (e *emitter) Move(to, from machine.Reg) {
	op, _, size := e.transfer(to)
	e.encode(machine.Inst{Op: op, Size: size, Dst: to, Src: [3]machine.Reg{from}})
}

// Load makes a small integer, or a vector of zeros, without reading the pool. It does not
// clear a general register by xor, which would change the flags that a branch may be about to test.
func (e *emitter) Load(to machine.Reg, from machine.Mem) {
	op, _, size := e.transfer(to)
	if op == opMOV && from.Base == pool {
		if n := binary.LittleEndian.Uint64(e.constants[from.Disp:]); n>>32 == 0 || int64(n) == int64(int32(n)) {
			e.encode(machine.Inst{Op: opMOVI, Size: 4 << bit(n>>32 != 0), Dst: to, Imm: int32(n)})
			return
		}
	}
	if op == opVMOVUPS && from.Base == pool && !slices.ContainsFunc(e.constants[from.Disp:][:size], func(b byte) bool { return b != 0 }) {
		e.encode(machine.Inst{Op: opVPXOR, Size: 16, Dst: to, Src: [3]machine.Reg{to, to}})
		return
	}
	e.encode(machine.Inst{Op: op, Size: size, Dst: to, Mem: from})
}

func (e *emitter) Store(to machine.Mem, from machine.Reg) {
	_, op, size := e.transfer(from)
	e.encode(machine.Inst{Op: op, Size: size, Src: [3]machine.Reg{from}, Mem: to})
}

// link joins the sections and the pool, and fills in the relative fields.
func (e *emitter) link() (code []byte, textSize int, positions []machine.Position) {
	var starts [machine.NumSections]int32
	for s, section := range e.sections {
		starts[s] = int32(len(code))
		code = append(code, section...)
		for _, p := range e.positions[s] {
			if int(p.Offset) < len(section) {
				positions = append(positions, machine.Position{Offset: starts[s] + p.Offset, Pos: p.Pos})
			}
		}
	}
	textSize = len(code)
	poolStart := int32(ir.AlignUp(int64(textSize), stackAlign))
	code = append(append(code, make([]byte, int(poolStart)-textSize)...), e.constants...)
	patch := func(fixups []fixup, address func(target int32) int32) {
		for _, f := range fixups {
			at := starts[f.section] + f.offset
			binary.LittleEndian.PutUint32(code[at:], binary.LittleEndian.Uint32(code[at:])+uint32(address(f.target)-at))
		}
	}
	addressOf := func(label int32) int32 {
		for e.labels[label].next != 0 { // no chain passes a loop's head, so each ends
			label = e.labels[label].next - 1
		}
		return starts[e.labels[label].section] + e.labels[label].offset
	}
	patch(slices.Concat(e.jumps[:]...), func(label int32) int32 { return addressOf(label) - 4 })
	e.fillTables(code[poolStart:], func(label int32) int32 { return addressOf(label) - poolStart })
	patch(e.calls, func(index int32) int32 { return e.entries[index].offset - 4 })
	patch(e.poolFields, func(int32) int32 { return poolStart })
	return code, textSize, positions
}
