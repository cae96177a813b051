package amd64

import (
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass/passtest"
)

// A file names passes of the back end. They are for AVX2, unless they follow the word "avx512".
func TestPasses(t *testing.T) {
	passtest.Files(t, func(t *testing.T, m *ir.Module, words []string) string {
		var set Target
		for _, word := range words {
			if word == "avx512" {
				set.AVX512 = true
			} else {
				m = passtest.Apply(t, set.Passes(), word, m)
			}
		}
		return passtest.Text(m)
	})
}

func TestThePassesLeaveWhatSelectionNeeds(t *testing.T) {
	left, err := Target{}.Passes().Check(machine.Vectorised...)
	if err != nil || !slices.Contains(left, legal) {
		t.Errorf("the passes leave %q: %v", left, err)
	}
}
