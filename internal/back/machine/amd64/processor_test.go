//go:build linux && amd64

package amd64

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/back/machine/amd64/emulator"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// The memory at rdi, from which a test function loads all registers before
// one instruction, and to which it stores them afterwards.
const (
	generalsAt = 0
	masksAt    = generalsAt + 16*8
	flagsAt    = masksAt + 8*8
	vectorsAt  = flagsAt + 64
	dataAt     = vectorsAt + 32*64
	stateSize  = dataAt + 1024
	operandAt  = dataAt + 512
	savedAt    = stateSize // the caller's registers
	stackAt    = 4096      // the emulator's top of stack
)

// flagConditions show carry, zero, sign and overflow.
var flagConditions = []int32{ccB, ccE, 0x8, 0x0}

// bench runs single instructions on the processor and on the emulator.
type bench struct {
	former
	code, memory []byte
}

func newBench(t *testing.T) *bench {
	b := &bench{former: former{
		Rand:     rand.New(rand.NewPCG(2, 2)),
		avx512:   cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL,
		generals: slices.DeleteFunc(registerRange(rax, 16), func(r machine.Reg) bool { return r == rsp || r == rdi }),
	}}
	for _, page := range []*[]byte{&b.code, &b.memory} {
		var err error
		*page, err = unix.Mmap(-1, 0, 4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err != nil {
			t.Fatal(err)
		}
	}
	return b
}

// function returns code that runs an instruction between loading and storing all registers.
func (b *bench) function(in machine.Inst) []byte {
	e := emitter{vectorSize: 32 << bit(b.avx512)}
	at := func(offset int) machine.Mem { return machine.Mem{Base: rdi, Disp: int32(offset)} }
	eachRegister := func(visit func(r machine.Reg, home machine.Mem)) {
		for _, r := range b.generals {
			visit(r, at(generalsAt+8*int(r-rax)))
		}
		for i := range int(e.vectorSize) / 2 {
			visit(zmm0+machine.Reg(i), at(vectorsAt+64*i))
		}
		for i := range 8 * int(bit(b.avx512)) {
			visit(k0+machine.Reg(i), at(masksAt+8*i))
		}
	}
	for i, r := range b.generals {
		e.Store(at(savedAt+8*i), r)
	}
	eachRegister(e.Load)
	e.encode(machine.Inst{Op: opCMP, Size: 4, Src: [3]machine.Reg{rbx, rcx}})
	e.encode(in)
	for i, cc := range flagConditions {
		e.encode(machine.Inst{Op: opSET, Imm: cc, Mem: at(flagsAt + i)})
	}
	eachRegister(func(r machine.Reg, home machine.Mem) { e.Store(home, r) })
	for i, r := range b.generals {
		e.Load(r, at(savedAt+8*i))
	}
	return append(e.sections[machine.Hot], 0xc3)
}

// word returns 8 bytes that make awkward integers, floats or doubles.
func (b *bench) word() uint64 {
	float := func() float64 {
		special := pick(b.Rand, 0, 0.5, 1, 2.5, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 1e-40, 65520, math.Inf(1), math.NaN())
		return pick(b.Rand, special, -special, b.NormFloat64()*100)
	}
	half := func() uint64 {
		return uint64(pick(b.Rand, b.Uint32(), b.Uint32N(70), -b.Uint32N(3), 1<<31, math.Float32bits(float32(float()))))
	}
	return pick(b.Rand, half()<<32|half(), half()<<32|half(), b.Uint64N(70), math.Float64bits(float()))
}

// state returns registers and memory on which an instruction does not trap. It may change the instruction.
func (b *bench) state(in *machine.Inst) []byte {
	state := make([]byte, 0, stateSize)
	for len(state) < stateSize {
		state = binary.LittleEndian.AppendUint64(state, b.word())
	}
	set := func(r machine.Reg, x uint64) { binary.LittleEndian.PutUint64(state[generalsAt+8*(r-rax):], x) }
	switch in.Op {
	case opDIV, opIDIV:
		in.Mem, in.Src[0] = machine.Mem{}, rsi
		set(rsi, uint64(pick(b.Rand, 1, -1)*(1<<20+b.IntN(1<<30))))
		set(rdx, uint64(b.IntN(99)-49*int(bit(in.Op == opIDIV))))
	case opCMPXCHG:
		if b.IntN(2) == 0 {
			copy(state[operandAt:], state[generalsAt:][:8])
		}
	case opVROUNDPS, opVROUNDPD:
		in.Imm &= 15
	case opVCVTPS2PH:
		in.Imm &= 4
	case opVRSQRTPS, opVRSQRT14PS: // estimates differ, but not for these
		for i := vectorsAt; i < stateSize; i += 4 {
			binary.LittleEndian.PutUint32(state[i:], pick[uint32](b.Rand, 0, 1<<31, 0x7f800000, 0xbf800000))
		}
	}
	m := in.Mem
	base := uint64(hostmem.Address(b.memory)) + operandAt - uint64(m.Disp)
	if isIndexed(in.Op) {
		size := 4 << bit(table[in.Op].code&1 != 0)
		for i := 0; i < 64; i += size {
			copy(state[vectorsAt+64*int(m.Index-zmm0)+i:][:size], binary.LittleEndian.AppendUint64(nil, uint64(b.IntN(100)-50)))
		}
	} else if m.Index != machine.None {
		index := b.Uint64()
		set(m.Index, index)
		base -= index << m.Scale
	}
	if m.Base != machine.None {
		set(m.Base, base)
	}
	return state
}

// run returns the state after a call, less the flags that the emulator need not get right.
func (b *bench) run(op machine.Op, state []byte, call func(entry, arg uintptr)) []byte {
	copy(b.memory, state)
	call(hostmem.Address(b.code), hostmem.Address(b.memory))
	after := bytes.Clone(b.memory[:stateSize])
	if slices.Contains([]string{"imul", "mul", "div", "idiv", "shl", "shr", "sar", "rol", "bextr", "lzcnt", "tzcnt", "popcnt"}, table[op].name) {
		clear(after[flagsAt:vectorsAt])
	}
	return after
}

func (b *bench) install(t *testing.T, code []byte) {
	for _, protection := range []int{unix.PROT_WRITE, unix.PROT_EXEC} {
		if err := unix.Mprotect(b.code, unix.PROT_READ|protection); err != nil {
			t.Fatal(err)
		}
		code = code[copy(b.code, code):]
	}
}

// The emulator must run every row of the table, and agree with the processor on those that it has too.
func TestEmulatorAgreesWithProcessor(t *testing.T) {
	b := newBench(t)
	for _, native := range []bool{cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2, false} {
		instances := 5 + 35*int(bit(native))
		for op := machine.FirstTargetOp; op < numOps; op++ {
			for i := 0; i < instances && b.exists(op) && b.agree(t, b.instance(op), native); i++ {
			}
		}
		if b.avx512 {
			return
		}
		b.avx512 = true
	}
}

func (b *bench) agree(t *testing.T, in machine.Inst, native bool) bool {
	state, ok := b.state(&in), true
	b.install(t, b.function(in))
	got := b.run(in.Op, state, func(entry, arg uintptr) {
		if err := emulator.Run(entry, arg+stackAt, arg); err != nil {
			ok = false
			t.Errorf("%s %+v: %v", table[in.Op].name, in, err)
		}
	})
	if !ok || !native {
		return ok
	}
	want := b.run(in.Op, state, func(entry, arg uintptr) { purego.SyscallN(entry, arg) })
	for i := 0; i < stateSize; i += 8 {
		if x, y := binary.LittleEndian.Uint64(got[i:]), binary.LittleEndian.Uint64(want[i:]); x != y {
			t.Errorf("%s %+v: the state at %d is %#x, want %#x", table[in.Op].name, in, i, x, y)
			return false
		}
	}
	return true
}
