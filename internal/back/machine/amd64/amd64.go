// Package amd64 is the machine.Backend for x86-64, with AVX2 and FMA or with
// AVX-512 (F, CD, BW, DQ and VL). It takes vectorised IR and returns machine code.
//
// Each function goes through four steps:
//
//	legalise  IR to IR that the instruction set has   legalise.go, divide.go, convert.go
//	select    to instructions on virtual registers    select.go, then by kind of instruction
//	allocate  to physical registers                   package machine
//	emit      to bytes                                emit.go, encode.go, table.go
//
// A vector has one register's worth of 32-bit lanes, so one of 64-bit lanes takes two registers,
// its halves. A scalar float is kept in every lane of a vector register, so there is no scalar
// floating-point code and a splat is free.
//
// Functions take their one argument in rdi, which they keep. They return nothing, leave r15 alone,
// and save no other register. The stack pointer must be a multiple of 64 before the call.
package amd64

import (
	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Target is an instruction set, and the machine.Backend for it.
type Target struct {
	AVX512 bool
	// FastBitFields says that bextr takes one cycle, as on AMD's processors. On Intel's it takes up to six.
	FastBitFields bool
	// SlowScatter says that a scatter takes longer than a store for each lane, as on AMD's processors,
	// which run it from microcode. GCC's tuning for Zen 4 and Zen 5 avoids it too.
	SlowScatter bool
	// FlushDenormals says that the code will run with denormals taken as zero.
	FlushDenormals bool
	// FewRegisters forces spills, for tests.
	FewRegisters bool

	isHalved bool // see Halved
}

// Capabilities is part of machine.Backend. It ignores FewRegisters, so that the vectoriser asks for too many.
func (t Target) Capabilities() target.Capabilities {
	if !t.AVX512 {
		return target.Capabilities{Lanes: t.lanes(), Registers: 16, TableWords: 32}
	}
	return target.Capabilities{
		CanHalve: true,
		Lanes:    t.lanes(), Registers: 32, MaskRegisters: 7, // k0 cannot mask an instruction
		FastMaskedStores: true, NarrowMasks: true, Scatter: !t.SlowScatter, WideShuffles: true, TableWords: 256,
	}
}

// Halved is part of machine.Backend. Vectors of 32-bit lanes then take half a register, and masks its low 8 bits.
func (t Target) Halved() machine.Backend {
	t.isHalved = true
	return t
}

func (t Target) lanes() int { return 8 << bit(t.AVX512 && !t.isHalved) }

// registerSize is in bytes.
func (t Target) registerSize() uint8 { return 32 << bit(t.AVX512) }

// registers returns those that the allocator may use.
func (t Target) registers(namesRAX bool) machine.Registers {
	span := func(from machine.Reg, count int) uint64 { return (1<<count - 1) << from }
	has := t.Capabilities()
	general, vectors, masks := 15, has.Registers, has.MaskRegisters // r15 is the caller's
	if t.FewRegisters {
		general, vectors, masks = 9, 6, min(masks, 3)
	}
	r := machine.Registers{StackPointer: rsp}
	r.Usable[machine.General] = span(rax, general) &^ (1<<rsp | 1<<rdi)
	if namesRAX {
		r.Usable[machine.General] &^= 1<<rax | 1<<rdx
	}
	r.Usable[machine.Vector] = span(zmm0, vectors)
	r.Usable[machine.Mask] = span(k0+1, masks)
	r.SpillSize[machine.General], r.SpillSize[machine.Vector], r.SpillSize[machine.Mask] = 8, int32(t.registerSize()), 8
	return r
}

// legal is the form that selection needs.
const legal pass.Form = "the instruction set has every operation"

// Passes is part of machine.Backend.
func (t Target) Passes() pass.Table {
	return pass.Table{
		{Name: "legalise", Needs: []pass.Form{target.Words, target.NativeVectors}, Leaves: []pass.Form{legal}, Run: pass.Simple(t.legalise)},
		opt.Hoist(opt.Options{}), // part of an expansion, such as a divisor's reciprocal, may be invariant
		{Name: "delay", Optional: true, Run: pass.Simple(delaySteps)},
	}
}

// Compile is part of machine.Backend.
func (t Target) Compile(m *ir.Module, entry int) *machine.Code {
	e := &emitter{vectorSize: t.registerSize(), entries: make([]place, len(m.Funcs)), pooled: map[string]int32{}}
	code, passes := &machine.Code{}, t.Passes()
	for _, index := range m.Reach(entry) {
		f := passes.On(m, m.Funcs[index])
		var selected *machine.Func
		var namesRAX bool
		pass.Stage("select", f, func() { selected, namesRAX = selectInstructions(t, e, f) })
		pass.Stage("allocate", f, func() {
			e.beginFunc(index)
			stats := machine.Allocate(selected, t.registers(namesRAX), e)
			code.StackSize += e.endFunc(stats.FrameSize)
			code.InnerSpills = stats.InnerSpills
		})
	}
	code.Entry = int(e.entries[entry].offset)
	code.Bytes, code.TextSize, code.Positions = e.link()
	return code
}
