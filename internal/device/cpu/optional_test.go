package cpu

import (
	"testing"

	"github.com/trefoil/trefoil/internal/ir/pass"
)

func TestOnlyFaultsOfAnOptionalCompilationFailATest(t *testing.T) {
	for name, test := range map[string]struct {
		compile func() error
		fatal   bool
	}{
		"a limit":        {func() error { return &pass.LimitError{} }, false},
		"a fault":        {func() error { return &pass.Fault{} }, true},
		"a stray panic ": {func() error { panic("stray") }, true},
	} {
		func() {
			defer func() {
				if panicked := recover() != nil; panicked != test.fatal {
					t.Errorf("%s: panicked is %v", name, panicked)
				}
			}()
			if optionally(test.compile) == nil {
				t.Errorf("%s: there was no error", name)
			}
		}()
	}
}
