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
	for name, launch := range launchers(t) {
		if n := testing.AllocsPerRun(1000, launch); n > 2 {
			t.Errorf("%s: a launch allocates %v times", name, n)
		}
	}
}
