//go:build unix

package differential

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/back/machine/amd64/emulator"
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/tools/kernelgen"
)

// The verdicts of blame.
const (
	vectoriserAtFault = "at fault: the vectoriser"
	backEndAtFault    = "at fault: the machine back end"
)

// blame adds to the failure of a device that runs machine code which half of its compiler is at fault.
// It runs the case again with the vector IR interpreted. If that fails too, the back end was given wrong IR.
func blame(t testing.TB, c kernelgen.Case, reference, subject *device, failure error) error {
	if subject.config == nil || subject.config.InstructionSet == cpu.Interpreter || subject.config.InterpretVectors {
		return failure
	}
	for _, twin := range interpretingTwins(t, subject) {
		if culprit, err := check(c, reference, twin); err != nil {
			return fmt.Errorf("%w\n%s, or a step before it, since %s fails too: %v", failure, vectoriserAtFault, culprit.name, err)
		}
	}
	return fmt.Errorf("%w\n%s, since the vector IR is right in the interpreter", failure, backEndAtFault)
}

// interpretingTwins returns devices that between them interpret all the vector IR that a subject may have compiled.
func interpretingTwins(t testing.TB, subject *device) []*device {
	twinOf := func(d *device, suffix string, config cpu.Config) *device {
		config.InterpretVectors = true
		return newCPU(t, d.name+suffix+interpretedSuffix, d.options, config)
	}
	twins := []*device{twinOf(subject, "", *subject.config)}
	if alone := *subject.config; alone.Trials {
		// The clock decides which rival runs which work-items, so let each run them all.
		alone.Trials = false
		for alone.Strategy = range abi.NumStrategies {
			twins = append(twins, twinOf(subject, "-"+alone.Strategy.String(), alone))
		}
	}
	// A Relaxed case is judged by the usual device, which may be the subject itself. The
	// interpreter may round such a case otherwise than the processor, so it must run both sides.
	usual := cmp.Or(subject.usual, subject)
	usual = twinOf(usual, "", *usual.config)
	for _, twin := range twins {
		twin.usual = usual
	}
	return twins
}

// subtractInstead is a fault to plant in vector IR: each addition of floats becomes a subtraction.
func subtractInstead(m *ir.Module, kernel int) *ir.Module {
	f := *m.Funcs[kernel]
	f.Insts = slices.Clone(f.Insts)
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpFAdd {
			in.Op = ir.OpFSub
		}
	}
	m = m.Clone()
	m.Funcs[kernel] = &f
	return m
}

// runTwice is a fault to plant after the vector IR: machine code that does its work twice.
func runTwice(entry, stackTop, arg uintptr) error {
	return errors.Join(emulator.Run(entry, stackTop, arg), emulator.Run(entry, stackTop, arg))
}

func TestPlantedFaultsArePinned(t *testing.T) {
	c := kernelgen.Case{
		Global: []int{37},
		Args:   []kernelgen.Arg{{Name: "x", Kind: kernelgen.Buffer, Scalar: "float", PerItem: 1}},
		Source: "kernel void " + kernelgen.KernelName + "(global float *x) { x[get_global_id(0)] += get_global_id(0); }",
	}
	oracle := newDevice(t, "reference", "", reference{})
	for _, planted := range []struct {
		name    string
		config  cpu.Config
		relaxed bool
		want    string
	}{
		{"vector IR", cpu.Config{Tamper: subtractInstead}, false, vectoriserAtFault},
		{"vector IR, relaxed", cpu.Config{Tamper: subtractInstead}, true, vectoriserAtFault},
		{"machine code", cpu.Config{Emulate: runTwice}, false, backEndAtFault},
		{"machine code, relaxed", cpu.Config{Emulate: runTwice}, true, backEndAtFault},
		{"machine code, in trials", cpu.Config{Emulate: runTwice, Trials: true}, false, backEndAtFault},
	} {
		for _, set := range []cpu.InstructionSet{cpu.AVX2, cpu.AVX512} {
			c.Relaxed, planted.config.InstructionSet = planted.relaxed, set
			subject := newCPU(t, "faulty", "", planted.config)
			subject.usual = newCPU(t, "sound", "", cpu.Config{InstructionSet: set})
			_, failure := check(c, oracle, subject)
			if failure == nil {
				t.Errorf("%s, %s: the fault was not seen", planted.name, set)
			} else if verdict := blame(t, c, oracle, subject, failure); !strings.Contains(verdict.Error(), planted.want) {
				t.Errorf("%s, %s: want %q in:\n%v", planted.name, set, planted.want, verdict)
			}
		}
	}
}
