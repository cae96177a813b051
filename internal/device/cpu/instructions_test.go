package cpu

import (
	"testing"

	"github.com/trefoil/trefoil/internal/back/machine"
)

func TestEachBackendFitsTheDevice(t *testing.T) {
	for set := Interpreter + 1; int(set) < len(instructionSets); set++ {
		backend := Config{InstructionSet: set}.backend(false)
		if lanes := backend.Capabilities().Lanes; lanes != set.lanes() {
			t.Errorf("%s has %d lanes, but the device reports sub-groups of %d", set, lanes, set.lanes())
		}
		if _, err := backend.Passes().Check(machine.Vectorised...); err != nil {
			t.Errorf("%s: %v", set, err)
		}
	}
}
