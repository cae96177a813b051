// Package machine is what all processors' back ends share, with no instruction set of its own: the
// Backend that the CPU device calls, the machine IR, and its register allocator.
//
// A back end selects instructions to make a Func, and gives that to Allocate. Its Emitter then
// receives the same instructions on physical registers, with moves, spills and reloads between them.
// In tests, a checker proves that each of them reads the values that it should.
//
// A Func is a list of instructions on virtual registers in SSA form: each is defined once. Control
// flow is labels and jumps, and a jump passes arguments to its label's parameters. Control never
// falls into a label. The list must be in the order of structured code: every jump goes forward,
// except to the label of an enclosing loop. This adds to %1 the numbers from %0 down to 1:
//
//	  jump L0 %0 %1
//	loop L0 %2 %3
//	  %4 = add tied=%3 %2
//	  %5 = dec tied=%2
//	  branch L0 #5 %5 %4
//	  jump L1 %4
//	endloop
//	label L1 %6
package machine

// This file defines the machine IR, and what the allocator asks of a target.

import "github.com/trefoil/trefoil/internal/ir"

// Reg is a register: None, a physical one below FirstVirtual, or a virtual one.
// Instructions may name physical registers that the allocator is not given.
type Reg int32

// The bounds of register numbers.
const (
	None         Reg = 0
	FirstVirtual Reg = 64
)

// Class is a register file.
type Class uint8

// The register files.
const (
	General Class = iota
	Vector
	Mask
	numClasses
)

// Label is a place in the code.
type Label int32

// Op is one of the operations below, or from FirstTargetOp on a target's own.
type Op uint16

// The operations that the allocator understands.
const (
	OpLabel   Op = iota // Label, with parameters in List
	OpLoop              // the same, for the head of a loop
	OpLoopEnd           // closes the innermost loop
	OpJump              // to Label, with arguments in List
	OpBranch            // the same, if the target's condition Imm holds
	OpSection           // what follows goes in the Section Imm
	OpCall              // of function Imm; no register survives
	OpReturn            // from the function
	FirstTargetOp
)

// IsLabel reports whether jumps may go to an instruction with the operation.
func (op Op) IsLabel() bool { return op == OpLabel || op == OpLoop }

// Innermost is the Imm with which the allocator emits a loop that holds no other.
const Innermost = 1

// Section is a stretch of code. Later ones are rarely run, and lie out of the way.
type Section uint8

// The sections.
const (
	Hot Section = iota
	Cold
	Edges // moves for conditional jumps
	Rare  // hardly ever runs, so it has no say in what is kept in registers
	NumSections
)

// Mem is a memory operand, present if Base is not None.
type Mem struct {
	Base, Index Reg
	Disp        int32
	Scale       uint8 // the logarithm
}

// Inst is an instruction.
type Inst struct {
	Op    Op
	Size  uint8 // of the operands, in bytes
	Flags uint8 // the target's
	Pos   ir.Pos

	Dst Reg
	// Tied is the value that Dst holds beforehand, for instructions that
	// overwrite an operand. After allocation it is Dst.
	Tied Reg
	Src  [3]Reg
	Mask Reg // the lanes that it applies to, on a target with mask registers
	// Temp is a register that the instruction may ruin. An instruction with
	// one shares neither it nor Dst with its operands.
	Temp Reg
	Mem  Mem
	Imm  int32

	Label Label
	List  [2]int32 // start and stop in Func.Lists
}

// Value describes a virtual register.
type Value struct {
	Class Class
	// Home, if present, is memory that always holds the value: it is a
	// constant, which no instruction defines. No two values have the same.
	Home Mem
}

// Func is a function.
type Func struct {
	Insts  []Inst
	Lists  []Reg
	Values []Value // by Reg; the first FirstVirtual are unused
	Labels int
}

// NewFunc returns an empty function.
func NewFunc(sizeHint int) *Func {
	return &Func{Values: make([]Value, FirstVirtual, int(FirstVirtual)+sizeHint)}
}

// NewReg returns a new virtual register.
func (f *Func) NewReg(class Class) Reg {
	f.Values = append(f.Values, Value{Class: class})
	return Reg(len(f.Values) - 1)
}

// NewLabel returns a new label.
func (f *Func) NewLabel() Label {
	f.Labels++
	return Label(f.Labels - 1)
}

// NewList stores the arguments or parameters of an instruction. An argument
// may be None, for any value.
func (f *Func) NewList(regs []Reg) [2]int32 {
	start := len(f.Lists)
	f.Lists = append(f.Lists, regs...)
	return [2]int32{int32(start), int32(len(f.Lists))}
}

func (f *Func) list(in *Inst) []Reg { return f.Lists[in.List[0]:in.List[1]] }

// Uses returns the fields of an instruction that may name a register that it reads. Tied is the first.
func (in *Inst) Uses() [7]*Reg {
	return [...]*Reg{&in.Tied, &in.Src[0], &in.Src[1], &in.Src[2], &in.Mask, &in.Mem.Base, &in.Mem.Index}
}

// Registers describes a target's register files.
type Registers struct {
	Usable       [numClasses]uint64 // a bit for each physical register that the allocator may use
	SpillSize    [numClasses]int32  // the size of a stack slot, and its alignment
	StackPointer Reg
}

// Emitter is the target's side of allocation. It receives physical registers.
type Emitter interface {
	Namer

	// Arrange may put an instruction, still on virtual registers, in an equal
	// form that suits where its operands are. It returns the index of the Src
	// that could be read from memory instead, or -1.
	Arrange(in *Inst, a *Allocator) int

	// Emit takes a target's instruction, or any of this package but the two
	// for loop ends and sections; their lists mean nothing.
	Emit(in *Inst)
	// SetSection says where the code that follows goes.
	SetSection(s Section)

	// These copy a whole register. They may come between a test
	// and its branch, so they must leave the condition flags alone.
	Move(to, from Reg)
	Load(to Reg, from Mem)
	Store(to Mem, from Reg)
}
