// Package amd64 compiles vectorised IR to x86-64 machine code, for AVX2 with
// FMA or for AVX-512 (F, CD, BW, DQ and VL).
//
// Vectors must have one native register's worth of 32-bit lanes; one of 64-bit
// lanes takes two registers. A scalar floating-point value is kept in every
// lane of a vector register, so there is no scalar floating-point code and a
// splat is free. Functions take their one argument in rdi, which they keep,
// return nothing, leave r15 alone, and save no other register. The stack pointer must be a
// multiple of 64 before the call. The code is position-independent.
package amd64

import (
	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Target is an instruction set.
type Target struct {
	AVX512 bool
	// FastBitFields says that bextr takes one cycle, as on AMD's processors. On Intel's it takes up to six.
	FastBitFields bool
	// FlushDenormals says that the code will run with denormals taken as zero.
	FlushDenormals bool
	// FewRegisters forces spills, for tests.
	FewRegisters bool
}

// Code is a compiled program.
type Code struct {
	Bytes     []byte // instructions, then constants; place them at a multiple of 64
	TextSize  int
	Entry     int
	StackSize int
	Positions []Position // of the instructions that access memory, in order
	// InnerSpills counts the stores of spilled values in the entry's innermost loops.
	InnerSpills int
}

// Position says that the code from an offset on comes from a source line.
type Position struct {
	Offset int32
	Pos    ir.Pos
}

func (t Target) lanes() int {
	if t.AVX512 {
		return 16
	}
	return 8
}

func (t Target) registers() machine.Registers {
	span := func(from machine.Reg, count int) uint64 { return (1<<count - 1) << from }
	general, vectors, masks := 15, 2*t.lanes(), 7
	if t.FewRegisters {
		general, vectors, masks = 9, 6, 3
	}
	r := machine.Registers{StackPointer: rsp}
	// Division and atomics need rax and rdx for themselves.
	r.Usable[machine.General] = span(rax, general) &^ (1<<rax | 1<<rdx | 1<<rsp | 1<<rdi)
	r.Usable[machine.Vector] = span(zmm0, vectors)
	r.Usable[machine.Mask] = span(k0+1, masks) // k0 cannot mask an instruction
	r.SpillSize[machine.General], r.SpillSize[machine.Vector], r.SpillSize[machine.Mask] = 8, int32(4*t.lanes()), 8
	return r
}

// Compile compiles a function of m and all that it calls. Like the optimiser,
// it panics with an *pass.Fault.
func (t Target) Compile(m *ir.Module, entry int) *Code {
	e := &emitter{vectorSize: uint8(4 * t.lanes()), entries: make([]place, len(m.Funcs)), pooled: map[string]int32{}}
	code := &Code{}
	for _, index := range m.Reach(entry) {
		f := pass.Table{{Name: "legalise", Run: pass.Simple(t.legalise)}, opt.Hoist(opt.Options{})}.On(m, m.Funcs[index])
		var selected *machine.Func
		pass.Stage("select", f, func() { selected = selectInstructions(t, e, f) })
		pass.Stage("allocate", f, func() {
			e.beginFunc(index)
			stats := machine.Allocate(selected, t.registers(), e)
			code.StackSize += e.endFunc(stats.FrameSize)
			code.InnerSpills = stats.InnerSpills
		})
	}
	code.Entry = int(e.entries[entry].offset)
	code.Bytes, code.TextSize, code.Positions = e.link()
	return code
}
