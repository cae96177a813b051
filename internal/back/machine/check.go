package machine

// This file is the first half of the checker of allocations. It stands between the allocator and
// the target's emitter, and knows nothing of the allocator but what passes through. It pairs each
// instruction with the function's own, checks what can be seen there alone, and notes its effects:
//
//	%2 = add tied=%0 %1    emitted as    r1 = move r2                 r1 gets what r2 holds
//	                                     r1 = add tied=r1 [sp+8]      r1 must hold %0, and [sp+8] %1
//	                                                                  r1 gets %2
//
// The second half, in checkflow.go, proves from those that each operand is where it is read.
// Neither knows what an instruction means, so what selection does with the registers that it
// names itself, and how Arrange makes up for a swap, are left to the tests that run code.

import (
	"fmt"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/trefoil/trefoil/internal/ir/pass"
)

// isChecking reports whether allocations are checked: on request, and in
// every test of this module. The tests of programs that import it do not pay.
var isChecking = sync.OnceValue(func() bool {
	if pass.Debugging("verify") || pass.Debugging("strict") {
		return true
	}
	if !testing.Testing() {
		return false
	}
	build, ok := debug.ReadBuildInfo()
	return ok && strings.HasPrefix(reflect.TypeFor[Func]().PkgPath(), build.Main.Path+"/")
})

// wrongAllocation is what the checker panics with.
type wrongAllocation string

func (e wrongAllocation) Error() string { return "wrong allocation: " + string(e) }

// checker is an Emitter that passes everything on to another.
type checker struct {
	Emitter
	flow
	registers Registers
	constants map[Mem]Reg
	slotAt    map[int32]place // by offset

	at            int32 // the function's instruction that must come next
	arranged      Inst  // that one, as the target has arranged it
	memoryOperand int   // which Src of it may be read from memory, or -1

	reachable bool    // control can get to the next thing that is emitted
	jumpedTo  []bool  // by label
	section   Section // where the next thing goes
	running   Section // where control is

	// A branch may go by a detour: to a new label in another section, then through moves to its own label.
	inDetour    bool
	detour      Label
	afterDetour Section // where control is if the branch is not taken
}

func newChecker(f *Func, registers Registers, out Emitter) *checker {
	c := &checker{
		Emitter: out, flow: flow{printer: printer{f, out}, effects: make([]effect, 0, 4*len(f.Insts))},
		registers: registers, constants: map[Mem]Reg{}, slotAt: map[int32]place{},
		at: -1, detour: -1, reachable: true, jumpedTo: make([]bool, f.Labels),
	}
	for r, value := range f.Values {
		if value.Home.Base != None {
			c.constants[value.Home] = Reg(r)
		}
	}
	c.advance()
	return c
}

func (c *checker) fail(format string, args ...any) { c.failAt(c.at, format, args...) }

// advance moves on to the next instruction that must be emitted. Those that cannot run need not be.
func (c *checker) advance() {
	for c.at++; int(c.at) < len(c.f.Insts); c.at++ {
		in := &c.f.Insts[c.at]
		if in.Op != OpLoopEnd && in.Op != OpSection && (c.reachable || in.Op.IsLabel() && c.jumpedTo[in.Label]) {
			c.arranged, c.memoryOperand = *in, -1
			return
		}
	}
}

// finish follows the last instruction, and completes the check.
func (c *checker) finish(frameSize int32) {
	if int(c.at) < len(c.f.Insts) || c.reachable {
		c.fail("the code ends too soon")
	}
	end := int32(0)
	for _, offset := range slices.Sorted(maps.Keys(c.slotAt)) {
		s := c.slots[c.slotAt[offset]-firstSlot]
		size := c.registers.SpillSize[s.class]
		if offset < end || offset%size != 0 || offset+size > frameSize {
			c.fail("the slot %s overlaps another, is not aligned, or is outside the frame", c.mem(s.Mem))
		}
		end = offset + size
	}
	c.solve()
}

func (c *checker) note(e effect) {
	e.at = c.at
	c.effects = append(c.effects, e)
}

func (c *checker) expectToRun() {
	if !c.reachable || c.section != c.running {
		c.fail("code is emitted where control does not go")
	}
}

// classOf returns the class of a register that the allocator may use, and whether it may.
func (c *checker) classOf(r Reg) (_ Class, isUsable bool) {
	for class, usable := range c.registers.Usable {
		if usable>>r&1 != 0 {
			return Class(class), true
		}
	}
	return General, false
}

// register returns the place of a register that the allocator has chosen for a value of a class.
func (c *checker) register(r Reg, class Class) place {
	if c.registers.Usable[class]>>r&1 == 0 {
		c.fail("%s is not a usable register of the right class", c.reg(r))
	}
	return place(r)
}

// slot returns the place of memory that the allocator has chosen for a value of a class.
func (c *checker) slot(m Mem, class Class) place {
	p, isKnown := c.slotAt[m.Disp]
	if !isKnown {
		p = firstSlot + place(len(c.slots))
		c.slotAt[m.Disp], c.slots = p, append(c.slots, slot{Mem{Base: c.registers.StackPointer, Disp: m.Disp}, class})
	}
	if c.slots[p-firstSlot] != (slot{m, class}) {
		c.fail("%s is not a slot of the right class", c.mem(m))
	}
	return p
}

func (c *checker) Arrange(in *Inst, a *Allocator) int {
	// sorted is what an arrangement must keep.
	sorted := func(in *Inst) Inst {
		operands := [...]Reg{in.Tied, in.Src[0], in.Src[1], in.Src[2]}
		slices.Sort(operands[:])
		return Inst{Dst: in.Dst, Tied: operands[0], Src: [3]Reg(operands[1:]), Mask: in.Mask, Temp: in.Temp, Mem: in.Mem}
	}
	if *in != c.arranged {
		c.fail("%s comes in its place", c.inst(in))
	}
	c.memoryOperand = c.Emitter.Arrange(in, a)
	if *in != c.arranged && sorted(in) != sorted(&c.arranged) {
		c.fail("it is arranged as %s, with other operands", c.inst(in))
	}
	c.arranged = *in
	return c.memoryOperand
}

func (c *checker) SetSection(s Section) {
	c.section = s
	c.Emitter.SetSection(s)
}

// copyTo notes a move or a store. A register that the allocator may not use always holds just itself.
func (c *checker) copyTo(to place, from Reg, class Class) {
	c.expectToRun()
	if _, isUsable := c.classOf(from); isUsable {
		c.note(effect{kind: copies, place: to, from: c.register(from, class)})
	} else {
		c.note(effect{kind: writes, place: to, value: from})
	}
}

func (c *checker) Move(to, from Reg) {
	class, _ := c.classOf(to)
	c.copyTo(c.register(to, class), from, class)
	c.Emitter.Move(to, from)
}

func (c *checker) Store(to Mem, from Reg) {
	class, _ := c.classOf(from)
	c.copyTo(c.slot(to, class), from, class)
	c.Emitter.Store(to, from)
}

func (c *checker) Load(to Reg, from Mem) {
	c.expectToRun()
	class, _ := c.classOf(to)
	if from.Base == c.registers.StackPointer {
		c.note(effect{kind: copies, place: c.register(to, class), from: c.slot(from, class)})
	} else { // from memory that is no constant's, it gets None, which nothing can need
		c.note(effect{kind: writes, place: c.register(to, class), value: c.constants[from]})
	}
	c.Emitter.Load(to, from)
}

func (c *checker) Emit(out *Inst) {
	switch in := &c.arranged; {
	case int(c.at) == len(c.f.Insts):
		c.fail("%s is left over", c.inst(out))
	case c.inDetour:
		c.continueDetour(out)
	case in.Op == OpBranch && out.Op == OpBranch && out.Imm == in.Imm && int(out.Label) >= len(c.jumpedTo):
		c.beginDetour(out)
	case in.Op < FirstTargetOp:
		c.control(in, out)
		c.advance()
	default:
		c.instruction(in, out)
		c.advance()
	}
	c.Emitter.Emit(out)
}

// control checks an operation of this package, which must be emitted as it is.
func (c *checker) control(in, out *Inst) {
	if out.Op != in.Op || out.Label != in.Label || out.Imm != in.Imm && !in.Op.IsLabel() {
		c.fail("%s comes in its place", c.inst(out))
	}
	if in.Op.IsLabel() {
		if c.reachable {
			c.fail("control falls into it")
		}
		c.reachable, c.running = true, c.section
		c.note(effect{kind: begins, label: in.Label})
		return
	}
	c.expectToRun()
	switch in.Op {
	case OpCall:
		c.note(effect{kind: calls})
	case OpJump, OpBranch:
		c.noteJump()
	}
	if in.Op == OpJump || in.Op == OpReturn {
		c.note(effect{kind: stops})
		c.reachable = false
	}
}

func (c *checker) noteJump() {
	label := c.arranged.Label
	c.note(effect{kind: jumps, label: label, isFirst: !c.jumpedTo[label]})
	c.jumpedTo[label] = true
}

// beginDetour notes the effects as if the moves were in line, and the branch went round them:
//
//	branch to the detour's label, if the condition fails
//	moves
//	jump to the real label
//	the detour's label:
func (c *checker) beginDetour(out *Inst) {
	c.expectToRun()
	if out.Label <= c.detour {
		c.fail("the label L%d is not new", out.Label)
	}
	c.inDetour, c.detour, c.afterDetour, c.reachable = true, out.Label, c.running, false
	c.note(effect{kind: jumps, label: c.detour, isFirst: true})
}

func (c *checker) continueDetour(out *Inst) {
	switch {
	case !c.reachable && out.Op == OpLabel && out.Label == c.detour && c.section != c.afterDetour:
		c.reachable, c.running = true, c.section
	case out.Op == OpJump && out.Label == c.arranged.Label:
		c.expectToRun()
		c.noteJump()
		c.note(effect{kind: stops})
		c.note(effect{kind: begins, label: c.detour})
		c.inDetour, c.running = false, c.afterDetour
		c.advance()
	default:
		c.fail("%s spoils its detour", c.inst(out))
	}
}

// instruction checks one of the target's instructions, which must differ only in where its operands are.
func (c *checker) instruction(in, out *Inst) {
	c.expectToRun()
	want := *in // becomes what out must be, as its choices are accepted
	if in.Temp != None {
		// These are written while the operands are still needed, and so are noted before those are read.
		want.Temp = c.operand(ruins, in.Temp, out.Temp)
		if in.Tied == None {
			c.operand(ruins, in.Dst, out.Dst)
		}
		if out.Temp == out.Dst {
			c.fail("its result is in its temporary register")
		}
	}
	if i := c.memoryOperand; i >= 0 && in.Src[i] != None && out.Src[i] == None && in.Mem.Base == None {
		if value := c.f.Values[in.Src[i]]; value.Home.Base == None || out.Mem != value.Home {
			c.note(effect{kind: reads, place: c.slot(out.Mem, value.Class), value: in.Src[i]})
		}
		want.Src[i], want.Mem = None, out.Mem
	}
	if in.Tied != None { // the processor reads it from Dst, whatever Tied says
		c.note(effect{kind: reads, place: c.register(out.Dst, c.f.Values[in.Dst].Class), value: in.Tied})
		want.Tied = out.Dst
	}
	wanted, got := want.Uses(), out.Uses()
	for i := 1; i < len(wanted); i++ { // all but Tied
		*wanted[i] = c.operand(reads, *wanted[i], *got[i])
	}
	want.Dst = c.operand(writes, in.Dst, out.Dst)
	if want != *out {
		c.fail("%s comes in its place", c.inst(out))
	}
}

// operand notes that an instruction uses the register chosen for r, and returns what it should name.
// A physical register must stay as it is, and be one in which the allocator keeps nothing.
func (c *checker) operand(kind effectKind, r, chosen Reg) Reg {
	if r >= FirstVirtual {
		c.note(effect{kind: kind, place: c.register(chosen, c.f.Values[r].Class), value: r})
		return chosen
	}
	if _, isUsable := c.classOf(r); isUsable {
		c.fail("it names %s, which is the allocator's", c.reg(r))
	}
	return r
}

// failAt panics, naming one of the function's instructions.
func (p printer) failAt(at int32, format string, args ...any) {
	panic(wrongAllocation(p.describe(at) + ": " + fmt.Sprintf(format, args...)))
}

func (p printer) describe(at int32) string {
	if int(at) == len(p.f.Insts) {
		return "at the end"
	}
	return fmt.Sprintf("at instruction %d (%s)", at, p.inst(&p.f.Insts[at]))
}
