package cpu

// This file describes a kernel's machine code to perf. Go's own profiler needs no files: see kernel.labeller.

import (
	"fmt"
	"os"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/device/cpu/jit"
	"github.com/trefoil/trefoil/internal/device/cpu/profile"
)

// announce tells perf of code that has just been loaded, if the user has
// asked for that. A kernel can run without being profiled, so a failure only warns.
func (k *kernel) announce(code *machine.Code, memory *jit.Code) {
	perf := k.program.device.Perf
	if perf == nil {
		return
	}
	memory.KeepForever()
	described := profile.Code{Name: k.Name, Address: memory.Address(), Text: code.Bytes[:code.TextSize]}
	for _, p := range code.Positions {
		// Code from no line, such as the loops over work-items, is line 0 of a file named after the kernel.
		line := profile.Line{Offset: int(p.Offset), File: k.Name}
		if p.Pos != 0 && p.Pos.File() < len(k.module.Files) {
			line.File, line.Number = k.module.Files[p.Pos.File()], p.Pos.Line()
		}
		described.Lines = append(described.Lines, line)
	}
	if err := perf.Add(described); err != nil {
		fmt.Fprintln(os.Stderr, "trefoil: TREFOIL_PROFILE:", err)
	}
}
