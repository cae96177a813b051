package main

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// disassemble lists x86-64 instructions in Intel's syntax, each after its offset.
func disassemble(code []byte) string {
	var out strings.Builder
	for at := 0; at < len(code); {
		text, size := instructionAt(code, at)
		fmt.Fprintf(&out, "%#6x  %s\n", at, text)
		at += size
	}
	return out.String()
}

// instructionAt works round two faults of x86asm: it takes the byte after
// vzeroupper for an operand, and leaves rip out of a vector instruction's address.
func instructionAt(code []byte, at int) (text string, size int) {
	if vzeroupper := []byte{0xc5, 0xf8, 0x77}; bytes.HasPrefix(code[at:], vzeroupper) {
		return "vzeroupper", len(vzeroupper)
	}
	inst, err := x86asm.Decode(code[at:], 64)
	if err != nil || inst.Op == 0 {
		return fmt.Sprintf(".byte %#02x", code[at]), 1
	}
	for i, arg := range inst.Args {
		if m, ok := arg.(x86asm.Mem); ok && m.Base == 0 && m.Scale == 0 {
			m.Base = x86asm.RIP
			inst.Args[i] = m
		}
	}
	if jump, ok := inst.Args[0].(x86asm.Rel); ok { // which x86asm shows as relative at offset 0
		inst.Args[0] = x86asm.Imm(at + inst.Len + int(jump))
	}
	return x86asm.IntelSyntax(inst, 0, nil), inst.Len
}
