package machine

// This file is the register allocator. It needs a Func, and passes each instruction, on physical
// registers, to an Emitter as it goes. With two registers:
//
//	                                      r1 = load
//	%0 = load                             r2 = load
//	%1 = load                             spill r1 [sp+0]
//	%2 = load                becomes      r1 = load
//	%3 = add tied=%1 %2                   r2 = add tied=r2 r1
//	store %3 %0                           r1 = reload [sp+0]
//	                                      store r2 r1
//
// It walks the code once, keeping a state: which value is in each register. When it needs a register
// it evicts the value whose next use is farthest (Belady's rule), so a value may be in several
// registers during its life. A value is stored only when evicted, and only once on a path; a constant
// never. At a loop's head, what the loop does not use leaves the registers (edges.go). This follows
// Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs" (2009).

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir/pass"
)

// state is the content of the registers. A live value in none is in memory.
type state struct {
	values [FirstVirtual]Reg
	used   uint64 // a bit for each register that holds a value
	dirty  uint64 // and for each whose value is not in memory too
}

func (s *state) put(p, r Reg, dirty bool) {
	s.values[p] = r
	s.used |= 1 << p
	s.dirty &^= 1 << p
	if dirty {
		s.dirty |= 1 << p
	}
}

func (s *state) remove(p Reg) {
	s.values[p] = None
	s.used &^= 1 << p
	s.dirty &^= 1 << p
}

func first(set uint64) Reg { return Reg(bits.TrailingZeros64(set)) }

// Allocator is an allocation in progress.
type Allocator struct {
	liveness
	Registers
	out Emitter

	state
	where     []Reg  // by value: its register now, or None
	wanted    []Reg  // by parameter: its register at its label
	at        int32  // the index of the current instruction
	current   Inst   // a copy of it to work on, kept here so as not to allocate one for each
	locked    uint64 // the registers that it uses, which may not be evicted
	reachable bool
	section   Section
	loops     []*loopInfo // around it, the innermost last

	frame frame
	moves []move
	stats Stats
}

// Stats is the outcome of an allocation.
type Stats struct {
	FrameSize int32
	// InnerSpills counts the stores of values in hot loops that hold no other.
	InnerSpills int
}

// Allocate assigns registers and passes the code to out. In tests, and with
// TREFOIL_DEBUG=verify or strict, it panics unless that code is proved right.
func Allocate(f *Func, registers Registers, out Emitter) Stats {
	pass.Dump("select", func() string { return f.Text(out) })
	pass.Dump("allocate", func() string { return f.AllocatedText(registers, out) })
	if !isChecking() {
		return allocate(f, registers, out)
	}
	c := newChecker(f, registers, out)
	stats := allocate(f, registers, c)
	c.finish(stats.FrameSize)
	return stats
}

func allocate(f *Func, registers Registers, out Emitter) Stats {
	a := &Allocator{
		liveness: analyse(f), Registers: registers, out: out, reachable: true,
		where: make([]Reg, len(f.Values)), wanted: make([]Reg, len(f.Values)),
	}
	for p := range FirstVirtual { // a physical register is always in itself
		a.where[p] = p
	}
	a.frame.init(&a.liveness, registers)
	for i := range f.Insts {
		a.at, a.current = int32(i), f.Insts[i]
		a.step(&a.current)
	}
	a.stats.FrameSize = a.frame.size
	return a.stats
}

// Dies reports whether the current instruction is the last to need r.
func (a *Allocator) Dies(r Reg) bool { return r >= FirstVirtual && a.lives[r].end <= a.at }

// InRegister reports whether r is in a register now.
func (a *Allocator) InRegister(r Reg) bool { return a.where[r] != None }

// Continues reports whether r is where the result of an instruction will be wanted.
func (a *Allocator) Continues(in *Inst, r Reg) bool {
	return r >= FirstVirtual && a.where[r] != None && a.where[r] == a.hint(in.Dst)
}

func (a *Allocator) step(in *Inst) {
	switch in.Op {
	case OpLabel, OpLoop:
		a.enterLabel(in)
	case OpLoopEnd:
		a.loops = a.loops[:len(a.loops)-1]
	case OpSection:
		a.section = Section(in.Imm)
		a.out.SetSection(a.section)
	default:
		if !a.reachable {
			return
		}
		switch in.Op {
		case OpJump, OpBranch:
			a.jump(in)
		case OpCall:
			for set := a.used; set != 0; set &= set - 1 {
				a.evict(first(set))
			}
			a.out.Emit(in)
		case OpReturn:
			a.out.Emit(in)
			a.reachable = false
		default:
			a.instruction(in)
		}
	}
}

func (a *Allocator) enterLabel(in *Inst) {
	label := &a.labels[in.Label]
	if label.loop != nil {
		a.loops = append(a.loops, label.loop)
	}
	if a.reachable {
		panic("machine: control falls into a label")
	}
	if label.state == nil { // nothing jumps to it
		return
	}
	for set := a.used; set != 0; set &= set - 1 {
		a.where[a.values[first(set)]] = None
	}
	a.state, a.reachable = *label.state, true
	for set := a.used; set != 0; set &= set - 1 {
		p := first(set)
		a.where[a.values[p]] = p
		a.releaseIfDead(a.values[p])
	}
	if label.loop != nil && !label.loop.holdsLoop {
		in.Imm = Innermost
	}
	a.out.Emit(in)
}

func (a *Allocator) releaseIfDead(r Reg) {
	if a.Dies(r) && a.where[r] != None {
		a.remove(a.where[r])
		a.where[r] = None
	}
}

func (a *Allocator) assign(p, r Reg, dirty bool) {
	a.put(p, r, dirty)
	a.where[r] = p
}

func (a *Allocator) store(r, from Reg) {
	a.out.Store(a.frame.home(r, a.at), from)
	a.noteSpill()
}

func (a *Allocator) noteSpill() {
	if len(a.loops) > 0 && !a.loops[len(a.loops)-1].holdsLoop && a.section == Hot {
		a.stats.InnerSpills++
	}
}

func (a *Allocator) evict(p Reg) {
	r := a.values[p]
	if a.dirty&(1<<p) != 0 && a.lives[r].end >= a.at {
		a.store(r, p)
	}
	a.remove(p)
	a.where[r] = None
}

// hint returns the register in which a value is going to be wanted, if that is known: where
// a label has the parameter that the value is passed to, perhaps by way of other parameters.
func (a *Allocator) hint(r Reg) Reg {
	const maxChain = 4
	for range maxChain {
		if r < FirstVirtual {
			break
		}
		r = a.lives[r].passedTo
		if a.wanted[r] != None {
			return a.wanted[r]
		}
	}
	return None
}

// take returns a register that is now empty and locked; one of prefer if it can.
func (a *Allocator) take(class Class, prefer ...Reg) Reg {
	candidates := a.Usable[class] &^ a.locked
	p := None
	if free := candidates &^ a.used; free != 0 {
		p = first(free)
		for i := len(prefer) - 1; i >= 0; i-- {
			if free&(1<<prefer[i]) != 0 {
				p = prefer[i]
			}
		}
	} else {
		if candidates == 0 {
			panic("machine: an instruction needs more registers than there are")
		}
		farthest := int64(-1)
		for set := candidates; set != 0; set &= set - 1 {
			distance := int64(a.needAfter(a.values[first(set)], a.at-1).at - a.at)
			if a.dirty&(1<<first(set)) == 0 {
				distance *= 2 // it costs a load, and no store
			}
			if distance > farthest {
				p, farthest = first(set), distance
			}
		}
		a.evict(p)
	}
	a.locked |= 1 << p
	return p
}

// fetch returns the register of a value, after loading it if it has none.
func (a *Allocator) fetch(r Reg) Reg {
	if a.where[r] == None {
		p := a.take(a.f.Values[r].Class, a.headRegister(r))
		a.out.Load(p, a.frame.home(r, a.at))
		a.assign(p, r, false)
	}
	return a.where[r]
}

// headRegister returns where the innermost loop keeps r at its head, or None.
func (a *Allocator) headRegister(r Reg) Reg {
	if len(a.loops) > 0 {
		head := a.labels[a.f.Insts[a.loops[len(a.loops)-1].start].Label].state
		for set := head.used &^ a.used; set != 0; set &= set - 1 {
			if head.values[first(set)] == r {
				return first(set)
			}
		}
	}
	return None
}

// reuseDistance is how soon a value must be needed again to be worth a
// register, when an instruction could read it from memory.
const reuseDistance = 24

// worthLoading reports whether r should get a register now, though this instruction could read it from memory.
func (a *Allocator) worthLoading(r Reg) bool {
	const spare = 2
	if life := &a.lives[r]; life.end <= a.at {
		return false
	}
	next := a.uses[a.lives[r].nextUse]
	for next.at <= a.at {
		next = a.uses[next.next]
	}
	free := bits.OnesCount64(a.Usable[a.f.Values[r].Class] &^ a.used)
	return next.weight != 0 && next.at-a.at < reuseDistance && free > spare
}

// instruction allocates for one of the target's instructions.
func (a *Allocator) instruction(in *Inst) {
	if i := a.out.Arrange(in, a); i >= 0 && !a.InRegister(in.Src[i]) && !a.worthLoading(in.Src[i]) {
		in.Mem, in.Src[i] = a.frame.home(in.Src[i], a.at), None
	}
	virtual := *in
	uses := in.Uses()
	// Lock all the operands that have registers first, or loading one might evict another.
	a.locked = 0
	for _, r := range uses {
		if *r >= FirstVirtual && a.where[*r] != None {
			a.locked |= 1 << a.where[*r]
		}
	}
	for _, r := range uses[1:] { // destination sees to the tied one
		if *r >= FirstVirtual {
			*r = a.fetch(*r)
		}
	}
	if in.Temp != None {
		in.Temp = a.take(a.f.Values[in.Temp].Class)
	}
	if in.Dst >= FirstVirtual {
		in.Dst = a.destination(&virtual)
		if in.Tied != None {
			in.Tied = in.Dst
		}
	}
	a.out.Emit(in)
	for _, r := range virtual.Uses() {
		a.releaseIfDead(*r)
	}
	if virtual.Dst >= FirstVirtual {
		if old := a.values[in.Dst]; old != None {
			a.where[old] = None
		}
		a.assign(in.Dst, virtual.Dst, true)
		a.releaseIfDead(virtual.Dst)
	}
}

// destination returns the register for an instruction's result, holding its tied operand.
func (a *Allocator) destination(in *Inst) Reg {
	class, hint := a.f.Values[in.Dst].Class, a.hint(in.Dst)
	if tied := in.Tied; tied != None {
		from := a.where[tied]
		if from != None && a.Dies(tied) {
			return from
		}
		p := a.take(class, hint)
		if from != None {
			a.out.Move(p, from)
		} else {
			a.out.Load(p, a.frame.home(tied, a.at))
		}
		return p
	}
	if in.Temp != None {
		return a.take(class, hint)
	}
	// Reusing the register of a dying operand keeps a chain of updates in one place.
	reuse := None
	for _, r := range in.Uses() {
		if a.Dies(*r) && a.f.Values[*r].Class == class && (reuse == None || a.where[*r] == hint) {
			reuse = a.where[*r]
		}
	}
	if hintFree := hint != None && a.used&(1<<hint) == 0; reuse != None && !hintFree {
		return reuse
	}
	return a.take(class, hint)
}
