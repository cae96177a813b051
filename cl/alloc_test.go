//go:build !race

package cl_test

import (
	"testing"

	"github.com/trefoil/trefoil/internal/device/cpu"
)

// The race detector makes pools forget, and so allocate.
func TestLaunchAllocatesAtMostTwice(t *testing.T) {
	if must(cpu.ConfigFromEnvironment())(t).InstructionSet == cpu.Interpreter {
		t.Skip("the promise is for machine code")
	}
	if n := testing.AllocsPerRun(1000, launcher(t)); n > 2 {
		t.Errorf("a launch allocates %v times", n)
	}
}
