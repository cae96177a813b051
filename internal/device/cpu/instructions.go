package cpu

// This file is all that the device knows of a particular processor's instructions.

import (
	"golang.org/x/sys/cpu"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/back/machine/amd64"
	"github.com/trefoil/trefoil/internal/device/cpu/jit"
)

// BestInstructionSet returns the best that this machine can run. Every
// processor with AVX2, FMA and BMI2 also has F16C and LZCNT.
func BestInstructionSet() InstructionSet {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT || !jit.Available():
		return Interpreter
	case x.HasAVX512F && x.HasAVX512CD && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return AVX512
	}
	return AVX2
}

// backend returns the compiler for the instruction set, which is not the interpreter.
func (config Config) backend(flushDenormals bool) machine.Backend {
	return amd64.Target{
		AVX512: config.InstructionSet == AVX512, FastBitFields: config.ForAMD, SlowScatter: config.ForAMD,
		FlushDenormals: flushDenormals, FewRegisters: config.FewRegisters,
	}
}
